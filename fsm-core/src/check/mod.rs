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
mod calls;
mod coverage;
mod failure;
mod gap;
mod goal;
pub(crate) mod hooks;
mod progress;
mod random;
mod report;
mod search;
#[doc(hidden)]
pub mod setup;
mod step;
mod timeline;
mod walk;
mod world;

pub use alone::{Alone, Call, Discard};
pub use failure::Failure;
pub use hooks::to_child;
pub use report::Report;
pub use setup::at_once;
pub use timeline::Timeline;
pub use world::{Machines, World};

use crate::runtime::checking::ShowField;
use core::fmt::{self, Debug, Display};
use core::hash::Hash;
use goal::{Claim, Goal};
use hooks::Checking;
use search::Explored;
use std::{borrow::ToOwned, boxed::Box, format, println, string::String, vec::Vec};
use step::Step;

type Test<'c, T> = Box<dyn Fn(&T) -> bool + 'c>;
/// A test of the world. Its error says what is wrong.
type Property<'c, W> = Box<dyn Fn(&W) -> Result<(), String> + 'c>;
type ShowValue<'c, W> = Box<dyn Fn(&W, ShowField<'_>) + 'c>;
type Explore<W> = fn(&Check<'_, W>, &[Step<<W as World>::Move>]) -> Result<Explored, Failure>;
type WriteCalls<'c, W> = Box<dyn Fn(&[Step<<W as World>::Move>]) -> Vec<String> + 'c>;

/// What to check, and how far. Every check also looks for panics and broken `invariant`s.
#[must_use = "nothing is checked until `prove`, `search`, `sample` or `replay`"]
pub struct Check<'c, W: World> {
    start: Box<dyn Fn() -> W + 'c>,
    properties: Vec<Property<'c, W>>,
    goals: Vec<Goal<'c, W>>,
    fair: Vec<Test<'c, W::Move>>,
    /// The search that `replay` ends with. Adding a goal sets it, because only there is the world
    /// known to be `Clone + Eq + Hash`.
    explore: Option<Explore<W>>,
    bounds: Vec<Test<'c, W>>,
    limit: usize,
    runs: usize,
    run_length: usize,
    seed: u64,
    covers_every_instant: bool,
    needs_updates: bool,
    /// What a failure shows beside the machines' fields.
    values: Vec<ShowValue<'c, W>>,
    /// Writes a run as Rust. This field and the next two differ from their defaults only for
    /// [`Alone`].
    write_calls: Option<WriteCalls<'c, W>>,
    /// Makes a move. See `Alone::begin`.
    begin: fn(&mut W, W::Move, bool) -> bool,
    /// Whether the world is in the middle of a move that takes time. See `Alone::is_in_frame`.
    is_in_move: fn(&W) -> bool,
}

impl<'c, W: World + 'c> Check<'c, W> {
    /// Checks the world that `start` makes, which must be the same each time.
    pub fn new(start: impl Fn() -> W + 'c) -> Self {
        Self {
            start: Box::new(start),
            properties: Vec::new(),
            goals: Vec::new(),
            fair: Vec::new(),
            explore: None,
            bounds: Vec::new(),
            limit: 1_000_000,
            runs: 1000,
            run_length: 200,
            seed: 0,
            covers_every_instant: true,
            needs_updates: true,
            values: Vec::new(),
            write_calls: None,
            begin: |world, next, _| {
                world.make(next);
                true
            },
            is_in_move: |_| false,
        }
    }

    /// Checks that `holds` is true at the start and after every move.
    pub fn always(mut self, name: &str, holds: impl Fn(&W) -> bool + 'c) -> Self {
        let name = name.to_owned();
        self.properties.push(Box::new(move |world| {
            if holds(world) { Ok(()) } else { Err(format!("{name:?} is false")) }
        }));
        self
    }

    /// Checks after every move that saving this part of the world and opening the snapshot gives an
    /// equal value.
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

    /// Makes no move from a state where `is_inside` is false. Use it to keep a counter from growing
    /// for ever.
    pub fn within(mut self, is_inside: impl Fn(&W) -> bool + 'c) -> Self {
        self.bounds.push(Box::new(is_inside));
        self
    }

    /// Adds a value to the printed run of a failure. The run shows it after each move that changes
    /// it.
    pub fn showing<T: Debug>(mut self, name: &str, value: impl Fn(&W) -> T + 'c) -> Self {
        let name = name.to_owned();
        self.values.push(Box::new(move |world, show| show(&name, Some(&value(world)))));
        self
    }

    /// Makes moves only at the instant of a timer or of another move, and still counts the result
    /// as a proof. Use it for a world whose own moves pass time, such as one that goes frame by
    /// frame.
    pub fn only_at_timers(self) -> Self {
        Self { covers_every_instant: false, ..self }
    }

    /// Counts the result as a proof even though the charts' code for `update` never runs.
    pub fn without_updates(self) -> Self {
        Self { needs_updates: false, ..self }
    }

    /// Stops a search once it has seen more states than this. The default is 1,000,000. Here a state
    /// counts once for each range of times that its timers are seen with.
    pub fn limit(self, states: usize) -> Self {
        Self { limit: states.min(u32::MAX as usize / 2), ..self }
    }

    /// Sets the number of random runs, and the most moves in each. The defaults are 1,000 and 200.
    pub fn runs(self, runs: usize, moves: usize) -> Self {
        Self { runs, run_length: moves, ..self }
    }

    /// Sets the seed of the random runs. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Makes only random runs, so the world needn't be `Clone`. A run that fails is shrunk before
    /// it is reported.
    pub fn sample(self) -> Result<Report, Failure> {
        let checking = Checking::begin();
        let moves = self.run_at_random()?;
        Ok(Report::new(&self, None, Some(moves), checking.coverage()))
    }

    /// Makes these moves, which are named as a [`Failure`] prints them. If the check has goals, it
    /// then searches from where the moves end.
    ///
    /// # Panics
    ///
    /// If a move isn't possible when its turn comes.
    #[track_caller]
    pub fn replay<'m>(self, moves: impl IntoIterator<Item = &'m str>) -> Result<(), Failure> {
        let checking = Checking::begin();
        let run = match self.walk_by_name(&Vec::from_iter(moves))? {
            Ok(run) => run,
            Err(mistake) => {
                drop(checking);
                panic!("{mistake}")
            }
        };
        self.explore.map_or(Ok(()), |explore| explore(&self, &run).map(drop))
    }
}

impl<W: World> Check<'_, W> {
    fn is_inside(&self, world: &W) -> bool {
        self.bounds.iter().all(|is_inside| is_inside(world))
    }

    /// Notes the active states as reached, and tests the properties. Every state that a check
    /// reaches goes through here.
    fn judge(&self, world: &W) -> Result<(), String> {
        world::each_machine(world, &mut |_, machine| hooks::note_active(machine));
        self.properties.iter().try_for_each(|property| property(world))
    }
}

impl<'c, W: World + Clone + Eq + Hash + 'c> Check<'c, W> {
    /// Checks that from every state, some moves still lead to a state where `is_reached` is true.
    pub fn can_reach(self, name: &str, is_reached: impl Fn(&W) -> bool + 'c) -> Self {
        self.goal(Claim::CanReach(name.into()), Box::new(is_reached))
    }

    /// Checks that from every state, some moves still lead to a state where all machines have
    /// finished.
    pub fn can_finish(self) -> Self {
        self.goal(Claim::CanFinish, Box::new(world::has_finished))
    }

    /// Checks that every run comes to a state where `is_reached` is true.
    ///
    /// Time passes in a run, so a timer that keeps running fires. A run needn't make any move that
    /// isn't [`fair`](Self::fair), unless the world [may not wait](World::may_wait).
    pub fn eventually(self, name: &str, is_reached: impl Fn(&W) -> bool + 'c) -> Self {
        self.goal(Claim::WillReach(name.into()), Box::new(is_reached))
    }

    /// Marks these moves as fair, for [`eventually`](Self::eventually). If a fair move is possible
    /// again and again in a run, the run must also make it again and again.
    ///
    /// Name the moves as a printed run does. The name of a sample for children stands for the move
    /// to each child.
    pub fn fair<'m>(self, moves: impl IntoIterator<Item = &'m str>) -> Self {
        let names = Vec::from_iter(moves.into_iter().map(String::from));
        self.fair_if(move |action| {
            let whole = format!("{action:?}");
            let sample = whole.rsplit_once(" to child ").map_or(&*whole, |(sample, _)| sample);
            names.iter().any(|name| step::are_alike(name, &whole) || step::are_alike(name, sample))
        })
    }

    /// Marks each move that passes the test as [`fair`](Self::fair).
    pub fn fair_if(mut self, is_fair: impl Fn(&W::Move) -> bool + 'c) -> Self {
        self.fair.push(Box::new(is_fair));
        self
    }

    fn goal(mut self, claim: Claim, is_reached: Test<'c, W>) -> Self {
        self.goals.push(Goal { claim, is_reached });
        Self { explore: Some(|check, earlier| check.explore(earlier)), ..self }
    }

    /// Tries every order of moves and timers, breadth first. Random runs take over if the search
    /// reaches its limit, or can't cover every instant.
    pub fn search(self) -> Result<Report, Failure> {
        let checking = Checking::begin();
        let explored = self.explore(&[])?;
        let moves = if explored.needs_random_runs() { Some(self.run_at_random()?) } else { None };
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
        assert!(report.is_proof(), "{report}\n{}", report.advice());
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
