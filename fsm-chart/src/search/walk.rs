//! One run, in which a person picks the stimuli and answers the unknowns.

use super::config::Config;
use super::index::Index;
use super::run::{Cut, Run};
use super::{Assumption, Options, Stage, Stimulus};
use crate::{BranchId, Chart, MACHINE, TransitionId, Tree};
use alloc::vec::Vec;

/// A run that goes one stimulus at a time. The page of `cargo fsm` uses it to let a person walk
/// through a chart.
pub struct Walk<'a> {
    index: Index<'a>,
    config: Config,
    max_steps: usize,
}

/// What comes of a stimulus and the answers so far.
pub enum Outcome {
    /// The machine has settled, after taking these branches.
    Settled(Stage, Vec<BranchId>),
    /// The walk needs the answer to another unknown. The list has what each answer would assume, if
    /// anything.
    Asks(Vec<Option<Assumption>>),
    /// A queue overflows, or the machine never settles.
    Panics,
    /// The answers are for another chart.
    DoesNotFit,
}

impl<'a> Walk<'a> {
    /// The first stimulus of a new walk must be `Start`.
    pub fn new(chart: &'a Chart<'a>, max_steps: usize) -> Self {
        let options = Options {
            limit: 0,
            tries_errors: true,
            tries_reset: true,
            words_bind: true,
            relates_patterns: true,
            folds_queue: false,
            order: None,
        };
        let index = Index::new(chart, options);
        Walk { config: Config::unstarted(index.bits), index, max_steps }
    }

    pub fn stimuli(&self) -> Vec<Stimulus> {
        if self.config.has(MACHINE) {
            self.index.stimuli(&self.config)
        } else {
            [Stimulus::Start].into()
        }
    }

    /// Applies a stimulus with these answers. The walk moves on only if the outcome is `Settled`.
    pub fn go(&mut self, first: Stimulus, mut answers: &[usize]) -> Outcome {
        let mut stage = Stage { stimulus: first, assumptions: Vec::new(), active: Vec::new() };
        let (mut config, mut stimulus, mut taken) = (self.config.clone(), first, Vec::new());
        for _ in 0..=self.max_steps {
            // An answer that is out of range must never be read, so they are given one by one.
            let mut given = 0;
            let (result, next) = loop {
                let mut prefix = answers[..given].to_vec();
                let mut run = self.run(&config, &mut prefix);
                let result = run.apply(stimulus);
                match (run.counts.get(given), answers.get(given)) {
                    (None, _) => {
                        stage.assumptions.extend(
                            run.assumptions.iter().flatten().map(|&(_, assumption)| assumption),
                        );
                        taken.extend(run.taken.iter().map(|&number| self.branch(number)));
                        break (result, run.config);
                    }
                    (Some(&count), None) => return self.ask(&config, stimulus, answers, count),
                    (Some(count), Some(answer)) if answer >= count => return Outcome::DoesNotFit,
                    _ => given += 1,
                }
            };
            if let Err(Cut::RunEnds) = result {
                return Outcome::Panics;
            }
            (config, answers) = (next, &answers[given..]);
            if config.is_at_rest() {
                if !answers.is_empty() {
                    return Outcome::DoesNotFit;
                }
                config.add_active(self.index.tree.below(MACHINE), &mut stage.active);
                self.config = config;
                return Outcome::Settled(stage, taken);
            }
            stimulus = if config.is_settled { Stimulus::UpdateBlocks } else { Stimulus::Settling };
        }
        Outcome::Panics
    }

    fn run<'r>(&'r self, config: &Config, answers: &'r mut Vec<usize>) -> Run<'r> {
        let mut run = Run::new(&self.index, config, answers);
        run.assumptions = Some(Vec::new());
        run
    }

    fn ask(&self, config: &Config, stimulus: Stimulus, earlier: &[usize], count: usize) -> Outcome {
        let assumed = |answer: usize| {
            let mut answers = [earlier, &[answer]].concat();
            let mut run = self.run(config, &mut answers);
            let _ = run.apply(stimulus);
            Some(run.assumptions?.into_iter().find(|&(read, _)| read == earlier.len() + 1)?.1)
        };
        Outcome::Asks((0..count).map(assumed).collect())
    }

    fn branch(&self, number: usize) -> BranchId {
        let transition = self.index.first_branch.partition_point(|&first| first <= number) - 1;
        let number = number - self.index.first_branch[transition];
        BranchId { transition: TransitionId::at(transition), number }
    }
}
