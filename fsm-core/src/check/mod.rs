//! A model checker for tests. It runs the real machine, with its guards and its data.
//!
//! [`check!`](crate::check!) checks one machine with its children, and [`Check::new`] a [`World`] of
//! several.
//!
//! ```
//! fsm_core::state_machine! {
//!     #[derive(Clone, PartialEq, Eq, Hash)]
//!     machine Stock {
//!         let left: i32 = 3;
//!         events { Take(i32) }
//!         initial Open;
//!         state Open { on Take(count) if *left > 0 do { *left -= count; } }
//!     }
//! }
//!
//! let failure = fsm_core::check!(Stock::new(), [StockEvent::Take(1), StockEvent::Take(2)])
//!     .always("nothing is owed", |stock| stock.left >= 0)
//!     .search()
//!     .unwrap_err();
//! assert_eq!(failure.moves(), ["StockEvent::Take(2)", "StockEvent::Take(2)"]);
//! ```

mod alone;
mod coverage;
pub(crate) mod hooks;
mod progress;
mod random;
mod report;
mod search;
#[doc(hidden)]
pub mod setup;
mod walk;
pub(crate) mod world;

pub use alone::{Alone, Call, Discard};
pub use hooks::to_child;
pub use report::{Failure, Report};
pub use setup::at_once;
pub use world::{Machines, World};

use core::fmt::{self, Display};
use core::hash::Hash;
use hooks::Checking;
use search::Explored;
use std::{borrow::ToOwned, boxed::Box, format, println, string::String, vec::Vec};

type Test<'c, W> = Box<dyn Fn(&W) -> bool + 'c>;
/// Says what is wrong, if anything.
type Property<'c, W> = Box<dyn Fn(&W) -> Result<(), String> + 'c>;
type Explore<'c, W> = fn(&Check<'c, W>, &[<W as World>::Move]) -> Result<Explored, Failure>;
type WriteCalls<'c, W> = Box<dyn Fn(&[<W as World>::Move]) -> Vec<String> + 'c>;

/// What to check, and how far. It always looks for panics and broken `invariant`s.
#[must_use = "nothing is checked until `prove`, `search`, `sample` or `replay`"]
pub struct Check<'c, W: World> {
    start: Box<dyn Fn() -> W + 'c>,
    properties: Vec<Property<'c, W>>,
    /// Each with a phrase such as `finish`.
    goals: Vec<(String, Test<'c, W>)>,
    /// Set with the first goal, where the world is known to be fit for a search.
    explore: Option<Explore<'c, W>>,
    bounds: Vec<Test<'c, W>>,
    limit: usize,
    runs: usize,
    run_length: usize,
    seed: u64,
    write_calls: Option<WriteCalls<'c, W>>,
}

impl<'c, W: World + 'c> Check<'c, W> {
    /// Checks the world that `start` makes, which must be the same each time.
    pub fn new(start: impl Fn() -> W + 'c) -> Self {
        Self {
            start: Box::new(start),
            properties: Vec::new(),
            goals: Vec::new(),
            explore: None,
            bounds: Vec::new(),
            limit: 1_000_000,
            runs: 1000,
            run_length: 200,
            seed: 0,
            write_calls: None,
        }
    }

    /// This must hold at the start and after every move.
    pub fn always(mut self, name: &str, holds: impl Fn(&W) -> bool + 'c) -> Self {
        let name = name.to_owned();
        self.properties.push(Box::new(move |world| {
            if holds(world) { Ok(()) } else { Err(format!("{name:?} is false")) }
        }));
        self
    }

    /// After every move, a snapshot of this part of the world must open equal to it.
    pub fn reopens_part<M: PartialEq, Saved, SaveError: Display, OpenError: Display>(
        mut self,
        part: impl Fn(&W) -> &M + 'c,
        save: impl Fn(&M) -> Result<Saved, SaveError> + 'c,
        open: impl Fn(&Saved) -> Result<M, OpenError> + 'c,
    ) -> Self {
        self.properties.push(Box::new(move |world| {
            let saved = save(part(world)).map_err(|error| format!("saving fails: {error}"))?;
            let opened =
                open(&saved).map_err(|error| format!("the snapshot doesn't open: {error}"))?;
            if opened == *part(world) {
                Ok(())
            } else {
                Err("the snapshot doesn't reopen equal".into())
            }
        }));
        self
    }

    /// Makes no move from a state where this is false. That keeps a counter from growing for ever.
    pub fn within(mut self, is_inside: impl Fn(&W) -> bool + 'c) -> Self {
        self.bounds.push(Box::new(is_inside));
        self
    }

    /// Stops a search once it has seen more states than this. The default is 1,000,000.
    pub fn limit(self, states: usize) -> Self {
        Self { limit: states.min(u32::MAX as usize / 2), ..self }
    }

    /// Sets how many random runs there are, and their most moves. The defaults are 1,000 and 200.
    pub fn runs(self, runs: usize, moves: usize) -> Self {
        Self { runs, run_length: moves, ..self }
    }

    /// Picks other random runs. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes only random runs, so the world needn't be `Clone`. One that fails is shrunk.
    pub fn sample(self) -> Result<Report, Failure> {
        let checking = Checking::begin();
        let moves = self.run_at_random()?;
        Ok(Report::new(&self, None, Some(moves), checking.coverage()))
    }

    /// Makes these moves, as a [`Failure`] prints them. If there are goals, it then searches on.
    ///
    /// # Panics
    ///
    /// If a move isn't possible when its turn comes.
    #[track_caller]
    pub fn replay<const COUNT: usize>(self, moves: [&str; COUNT]) -> Result<(), Failure> {
        let checking = Checking::begin();
        let run = match self.walk_by_name(&moves)? {
            Ok(run) => run,
            Err(mistake) => {
                drop(checking);
                panic!("{mistake}")
            }
        };
        self.explore.map_or(Ok(()), |explore| explore(&self, &run).map(drop))
    }

    fn is_inside(&self, world: &W) -> bool {
        self.bounds.iter().all(|is_inside| is_inside(world))
    }

    /// Every state that is reached goes through here.
    fn judge(&self, world: &W) -> Result<(), String> {
        world::each_machine(world, &mut |_, machine| hooks::note_active(machine));
        self.properties.iter().try_for_each(|property| property(world))
    }
}

impl<'c, W: World + Clone + Eq + Hash + 'c> Check<'c, W> {
    /// From every state, some moves must still lead to one where this is true.
    pub fn can_reach(self, name: &str, is_reached: impl Fn(&W) -> bool + 'c) -> Self {
        self.goal(format!("reach {name:?}"), Box::new(is_reached))
    }

    /// From every state, some moves must still lead to one where all machines have finished.
    pub fn can_finish(self) -> Self {
        self.goal("finish".into(), Box::new(world::has_finished))
    }

    fn goal(mut self, phrase: String, is_reached: Test<'c, W>) -> Self {
        self.goals.push((phrase, is_reached));
        Self { explore: Some(Self::explore), ..self }
    }

    /// Tries every order of moves, breadth first. At the limit, random runs take over.
    pub fn search(self) -> Result<Report, Failure> {
        let checking = Checking::begin();
        let explored = self.explore(&[])?;
        let moves = if explored.is_cut_off { Some(self.run_at_random()?) } else { None };
        Ok(Report::new(&self, Some(explored), moves, checking.coverage()))
    }

    /// Searches, and prints the report.
    ///
    /// # Panics
    ///
    /// On a failure, and unless the report [is a proof](Report::is_proof).
    #[track_caller]
    pub fn prove(self) -> Report {
        let report = match self.search() {
            Ok(report) => report,
            Err(failure) => panic!("{failure}"),
        };
        assert!(
            report.is_proof(),
            "{report}\nraise `limit`, narrow `within`, or settle for `search`"
        );
        println!("{report}");
        report
    }
}

impl<W: World> fmt::Debug for Check<'_, W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check")
            .field("limit", &self.limit)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}
