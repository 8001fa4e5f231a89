//! Seeded random runs, for what is too large to search.

use super::progress::Progress;
use super::step::Step;
use super::walk::Run;
use super::{Check, Failure, World, timeline};
use core::time::Duration;
use std::{format, string::String};

impl<W: World> Check<'_, W> {
    /// Makes the random runs, and returns how many moves they made in all.
    pub(super) fn run_at_random(&self) -> Result<usize, Failure> {
        let (mut rng, mut progress, mut made) =
            (fastrand::Rng::with_seed(self.seed), Progress::new(), 0);
        for number in 0..self.runs {
            // Some runs repeat themselves a lot, which fills queues and counters.
            let (mut left, mut last, repeats) = (self.run_length, None, rng.u32(..4) * 30);
            let (run, problem) = self.walk(&mut |world, moves, _| {
                left =
                    left.checked_sub(1).filter(|_| !moves.is_empty() && self.is_inside(world))?;
                progress.show(format_args!("random run {number} of {}", self.runs));
                if let Some(dt) = self.random_wait(world, &mut rng) {
                    return Some(Step::Wait(dt));
                }
                let again =
                    last.take().filter(|last| rng.u32(..100) < repeats && moves.contains(last));
                last =
                    again.or_else(|| Some(moves[rng.u32(..moves.len() as u32) as usize].clone()));
                last.clone()
            });
            made += run.len();
            if let Some(problem) = problem {
                let (run, problem) = self.shrink(run, problem);
                return Err(self.failure(problem, &run).with_notes([format!(
                    "this is a random run from seed {}, shrunk; there may be a shorter one",
                    self.seed
                )]));
            }
        }
        Ok(made)
    }

    /// Now and then, picks a wait that ends before the next timer is due.
    fn random_wait(&self, world: &mut W, rng: &mut fastrand::Rng) -> Option<Duration> {
        let may_wait = self.covers_every_instant && world.may_wait();
        let left = timeline::next_due(world, |_| true).filter(|_| may_wait && rng.u32(..4) == 0)?;
        Some(left / 10 * rng.u32(1..10)).filter(|dt| !dt.is_zero())
    }

    /// Shortens a failing run. It leaves out ever shorter stretches, until no single move can go.
    /// The problem's text may change, since a panic's message often holds the data.
    fn shrink(&self, mut run: Run<W>, mut problem: String) -> (Run<W>, String) {
        let mut stretch = run.len();
        while stretch > 0 {
            let (before, mut start) = (run.len(), 0);
            while start + stretch <= run.len() {
                let mut kept = run[..start].iter().chain(&run[start + stretch..]);
                match self.walk(&mut |world, moves, made| {
                    kept.find(|next| moves.contains(next) || next.needs_no_listing(world, made))
                        .filter(|_| self.is_inside(world))
                        .cloned()
                }) {
                    (shorter, Some(found)) => (run, problem) = (shorter, found),
                    (_, None) => start += 1 + stretch / 8,
                }
            }
            // Leaving out one move may let others go, even in pairs. So a success starts again with
            // long stretches.
            stretch = match stretch {
                _ if run.len() < before => run.len(),
                ..=4 => stretch - 1,
                _ => stretch / 2,
            };
        }
        (run, problem)
    }
}
