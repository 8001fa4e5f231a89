//! Finds every configuration that a chart can reach, those with the fewest stimuli first.
//!
//! A "stimulus" is something that comes from outside, such as an event or a timer. An "unknown" is
//! a question that the chart can't answer, such as whether a guard is true. The search follows each
//! stimulus with every combination of answers.
//!
//! Every user's build compiles this, and the macro runs it unoptimised. So the code keeps to plain
//! loops and few kinds of vector.

mod causes;
mod children;
mod config;
mod entering;
mod errors;
mod folding;
mod index;
mod order;
mod path;
mod patterns;
mod queues;
mod run;
mod select;
mod stimuli;
mod timers;
mod verdicts;
#[cfg(feature = "walk")]
pub mod walk;

pub use causes::Cause;
pub use order::Order;
pub use path::{Assumption, Stage, Stimulus};
pub use verdicts::Finding;

use crate::Chart;
use alloc::{vec, vec::Vec};
use config::Config;
use index::Index;
use run::{Cut, Run};

/// Unknown guards multiply the steps from one configuration, so these are limited too.
const STEPS_PER_CONFIGURATION: usize = 32;
const UNSETTLED_PER_CONFIGURATION: usize = 8;
/// No edge, or no place.
const NONE: usize = usize::MAX;

/// Which runs to search.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The search stops once it has seen more settled configurations.
    pub limit: usize,
    pub tries_errors: bool,
    pub tries_reset: bool,
    /// Whether a word in a pattern that looks like a binding is taken for one.
    pub words_bind: bool,
    /// Whether equal patterns agree, disjoint ones don't both match, and exhaustive ones don't all fail.
    pub relates_patterns: bool,
    /// Whether the search may forget a part of a long queue, which may leave a finding in doubt.
    /// See `folding.rs`.
    pub folds_queue: bool,
    pub order: Option<Order<'a>>,
}

/// The graph of a chart's configurations. `new` builds it. The compiler asks it whether claims
/// hold, and `fsm-core` asks it for test paths.
pub struct Search<'a> {
    index: Index<'a>,
    /// The nodes of the graph. The first is the machine before it starts.
    places: Vec<Place>,
    edges: Vec<Edge>,
    /// The answers of all edges, end to end.
    answers: Vec<usize>,
    /// By hash, the latest place that has it. There is no `HashMap` without `std`.
    buckets: Vec<usize>,
    /// By branch, the first edge that takes it.
    first_taken: Vec<usize>,
    /// The edge that breaks the `before` or `after` claim.
    broken: usize,
    /// Whether a run that has folded the queue breaks that claim.
    may_be_broken: bool,
    settled: usize,
    steps: usize,
}

/// A configuration that has been reached.
struct Place {
    config: Config,
    /// The edge by which the search first got here.
    way_in: usize,
    /// The edges from here.
    ways_out: (usize, usize),
    same_bucket: usize,
    /// Whether the run to this place has folded the queue. The same configuration may have a second
    /// place that isn't in doubt.
    is_in_doubt: bool,
}

/// One stimulus or round of settling, with one combination of answers.
struct Edge {
    from: usize,
    to: usize,
    stimulus: Stimulus,
    answers: (usize, usize),
    folds: bool,
}

impl<'a> Search<'a> {
    pub fn new(chart: &'a Chart<'a>, options: Options<'a>) -> Self {
        let index = Index::new(chart, options);
        let config = Config::unstarted(index.bits);
        let mut search = Search {
            places: Vec::new(),
            edges: Vec::new(),
            answers: Vec::new(),
            buckets: vec![NONE; if options.limit < 1 << 16 { options.limit + 1 } else { 1 << 16 }],
            first_taken: vec![NONE; index.scopes.len()],
            broken: NONE,
            may_be_broken: false,
            settled: 0,
            steps: 0,
            index,
        };
        search.places.push(Place {
            config,
            way_in: NONE,
            ways_out: (0, 0),
            same_bucket: NONE,
            is_in_doubt: false,
        });
        search.expand(0, Stimulus::Start);
        let mut layer = 1;
        while layer < search.places.len() && search.goes_on() {
            // Whatever follows without a new stimulus belongs to the same layer.
            let mut place = layer;
            while place < search.places.len() && search.goes_on() {
                let config = &search.places[place].config;
                if !config.is_settled {
                    search.expand(place, Stimulus::Settling);
                } else if config.owes_updates {
                    search.expand(place, Stimulus::UpdateBlocks);
                }
                place += 1;
            }
            let next_layer = search.places.len();
            for place in layer..next_layer {
                if search.places[place].config.is_at_rest() && search.goes_on() {
                    for &stimulus in &search.index.stimuli(&search.places[place].config) {
                        search.expand(place, stimulus);
                    }
                }
            }
            layer = next_layer;
        }
        search
    }

    fn goes_on(&self) -> bool {
        self.broken == NONE && self.is_complete()
    }

    /// Whether the search ended within its limit.
    pub fn is_complete(&self) -> bool {
        let limit = self.index.options.limit;
        self.settled <= limit
            && self.places.len() / UNSETTLED_PER_CONFIGURATION <= limit
            && self.steps / STEPS_PER_CONFIGURATION <= limit
    }

    /// Whether a search that doesn't fold the queue would differ.
    pub fn has_folded(&self) -> bool {
        self.may_be_broken || self.edges.iter().any(|edge| edge.folds)
    }

    /// Follows a stimulus with every combination of answers to its unknowns.
    fn expand(&mut self, from: usize, stimulus: Stimulus) {
        if self.places[from].ways_out.1 == 0 {
            self.places[from].ways_out.0 = self.edges.len();
        }
        let mut answers = Vec::new();
        while self.goes_on() {
            let counts = self.follow(from, stimulus, &mut answers);
            // Go on to the next combination of answers, as an odometer does.
            let mut last = answers.len();
            while last > 0 && answers[last - 1] + 1 == counts[last - 1] {
                last -= 1;
            }
            if last == 0 {
                break;
            }
            answers.truncate(last);
            answers[last - 1] += 1;
        }
        self.places[from].ways_out.1 = self.edges.len();
    }

    /// Adds the edge for one combination of answers. Returns how many answers each unknown had to
    /// choose from.
    fn follow(&mut self, from: usize, stimulus: Stimulus, answers: &mut Vec<usize>) -> Vec<usize> {
        self.steps += 1;
        let mut run = Run::new(&self.index, &self.places[from].config, answers);
        let result = run.apply(stimulus);
        let Run { config, taken, counts, has_folded: folds, .. } = run;
        let (edge, is_in_doubt) = (self.edges.len(), folds || self.places[from].is_in_doubt);
        match result {
            Err(Cut::RunEnds) => return counts,
            Err(Cut::ClaimBroken) if is_in_doubt => {
                self.may_be_broken = true;
                return counts;
            }
            Err(Cut::ClaimBroken) => self.broken = edge,
            Ok(()) | Err(Cut::Failed) => {}
        }
        for &branch in &taken {
            if self.first_taken[branch] == NONE {
                self.first_taken[branch] = edge;
            }
        }
        let (to, start) = (self.find_or_add_place(config, edge, is_in_doubt), self.answers.len());
        for &answer in &*answers {
            self.answers.push(answer);
        }
        self.edges.push(Edge { from, to, stimulus, answers: (start, self.answers.len()), folds });
        counts
    }

    fn find_or_add_place(&mut self, config: Config, way_in: usize, is_in_doubt: bool) -> usize {
        let bucket = config.hash() % self.buckets.len();
        let mut place = self.buckets[bucket];
        while place != NONE {
            if self.places[place].config == config
                && (is_in_doubt || !self.places[place].is_in_doubt)
            {
                return place;
            }
            place = self.places[place].same_bucket;
        }
        let same_bucket = core::mem::replace(&mut self.buckets[bucket], self.places.len());
        self.settled += config.is_settled as usize;
        self.places.push(Place { config, way_in, ways_out: (0, 0), same_bucket, is_in_doubt });
        self.places.len() - 1
    }
}
