//! The timed automaton of a world, found piece by piece by running the real machines.
//!
//! A location is the world with a [mark](checking::mark) in each timer that has time left. A step
//! takes no time, so afterwards each timer either has its mark still, or has just started with a known
//! duration. The machines' code so runs once for a location, whatever values its timers may have.

use super::Searchable;
use super::timing::{Timing, number_of};
use super::zone::{Source, TimerSet, Zone};
use crate::check::gap::Obstacle;
use crate::check::hooks::catching;
use crate::check::step::{self, Step, Whose};
use crate::check::{Check, World, timeline, world};
use crate::runtime::{Time, Timer, checking};
use core::cell::{Cell, RefCell};
use core::time::Duration;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use std::{rc::Rc, string::String, vec::Vec};

/// Gives each distinct value a number.
pub type Numbered<T> = IndexSet<T, FixedState>;

/// What happens on an edge. Machines go by their numbers on the timeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    /// A move, by its index among the location's moves.
    Move(u32),
    /// Time passes until exactly these timers are due, and this machine goes first.
    Expire(TimerSet, u32),
    /// This machine's next timer fires. The search uses it where the timers have real values or one
    /// is due already, so no zone has to say which is next.
    Fire(u32),
    /// This machine gets an `advance` by zero with no timer due.
    Settle(u32),
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// The index in `Automaton::labels` of the edge's action and its timers' sources.
    pub label: u32,
    pub to: u32,
}

/// Why a location's edges can't be given.
pub enum Halt {
    Obstacle(Obstacle),
    /// A panic or a broken property, with the action that leads to it. There is no action if the
    /// problem lies in the location itself.
    Problem(String, Option<Action>),
}

/// The locations and edges that have been found so far. The search in `graph` asks it for more.
pub struct Automaton<'a, W: World> {
    pub check: &'a Check<'a, W>,
    /// Without marks, timers keep their real values, and time passes only to the next of them.
    has_marks: bool,
    pub locations: Numbered<W>,
    /// For each location, the index of its timing in `timings`.
    timing_numbers: Vec<u32>,
    timings: Numbered<Timing>,
    labels: Numbered<(Action, Vec<Source>)>,
    /// The edges found so far, by location and by the timers that expire. A location with no timers
    /// is followed only once, so its edges aren't kept.
    known: IndexMap<(u32, TimerSet), Rc<[Edge]>, FixedState>,
    /// The values of the timers in the first location.
    pub start: Vec<Duration>,
    /// The least duration that a timer has started with.
    pub shortest: Duration,
    /// Without marks: the most time that a timer has had left.
    longest: Cell<Duration>,
    /// Whether a machine that isn't on the timeline has had a running timer.
    pub has_own_time: bool,
    /// Whether timers that expire together are tried before those that expire alone.
    ///
    /// A run with no tie is easier to read. But the stretch beside a tie may be too short to hold a
    /// whole nanosecond. So a search that comes after a false suspect tries ties first.
    pub tries_ties_first: bool,
    /// A buffer for a location's moves, which is kept so that each location needn't allocate one.
    moves: Vec<W::Move>,
}

impl<'a, W: Searchable> Automaton<'a, W> {
    /// Makes an automaton whose first location is the world after `run`.
    pub fn new(
        check: &'a Check<'a, W>,
        run: &[Step<W::Move>],
        has_marks: bool,
    ) -> Result<Self, Halt> {
        let mut automaton = Automaton {
            check,
            has_marks,
            locations: Numbered::default(),
            timing_numbers: Vec::new(),
            timings: Numbered::from_iter([Timing::default()]),
            labels: Numbered::default(),
            known: IndexMap::default(),
            start: Vec::new(),
            shortest: Duration::MAX,
            longest: Cell::default(),
            has_own_time: false,
            tries_ties_first: false,
            moves: Vec::new(),
        };
        watched(None, || {
            let mut world = (check.start)();
            (1..=run.len()).for_each(|end| step::make_last(&mut world, &run[..end]));
            let (sources, machines) = automaton.mark(&mut world)?;
            for source in &sources {
                let Source::Started(left) = *source else {
                    return Err(Obstacle::TimeIsGiven.into());
                };
                automaton.start.push(left);
            }
            automaton.locate(world, sources.len(), machines)
        })?;
        Ok(automaton)
    }

    pub fn timing(&self, location: u32) -> &Timing {
        &self.timings[self.timing_numbers[location as usize] as usize]
    }

    pub fn action(&self, label: u32) -> Action {
        let (action, _) = self.labels[label as usize];
        action
    }

    pub fn sources(&self, label: u32) -> &[Source] {
        let (_, sources) = &self.labels[label as usize];
        sources
    }

    /// The values that the timers pass through in a location, from those with which it is entered.
    pub fn resting(&self, location: u32, entry: Zone) -> Zone {
        entry.until_due(self.timing(location).counting)
    }

    /// Those of a location's `resting` values with which the action can happen.
    pub fn guarded(&self, location: u32, resting: Zone, action: Action) -> Option<Zone> {
        let Action::Expire(due, _) = action else { return Some(resting) };
        let counting = self.timing(location).counting;
        counting.iter().try_fold(resting.counted_down(counting), |zone, timer| {
            if due.has(timer) { zone.where_due(timer) } else { zone.where_not_due(timer) }
        })
    }

    /// The values with which an edge enters its target.
    pub fn follow(&self, location: u32, resting: Zone, label: u32) -> Option<Zone> {
        Some(self.guarded(location, resting, self.action(label))?.after(self.sources(label)))
    }

    pub fn moves(&self, location: u32) -> Vec<W::Move> {
        let mut moves = Vec::new();
        self.locations[location as usize].moves(&mut moves);
        moves
    }

    /// The action as a step of a real run.
    pub fn step(&self, location: u32, action: Action) -> Step<W::Move> {
        match action {
            Action::Move(place) => Step::Move(self.moves(location).swap_remove(place as usize)),
            Action::Expire(_, machine) | Action::Fire(machine) => {
                Step::NextTimer(self.whose(location, machine))
            }
            Action::Settle(machine) => Step::Settle(self.whose(location, machine)),
        }
    }

    fn whose(&self, location: u32, machine: u32) -> Whose {
        step::whose(machine as usize, self.timing(location).machines)
    }

    /// Runs one of the user's tests on a location.
    pub fn ask(&self, location: u32, test: impl FnOnce(&W) -> bool) -> Result<bool, Halt> {
        watched(None, || Ok(test(&self.locations[location as usize])))
    }

    /// Adds the edges that some of the `resting` values can take. A move that changes nothing is
    /// left out, unless `needs_loops` is set and a machine has taken notice of the move.
    pub fn add_edges(
        &mut self,
        location: u32,
        resting: &Zone,
        needs_loops: bool,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Halt> {
        if resting.timers() == 0 {
            return self.add_instant_edges(location, needs_loops, edges);
        }
        let mut expiries = next_due(resting, self.timing(location).counting);
        expiries.sort_by_key(|due| (due.len() > 1) != self.tries_ties_first);
        for due in [TimerSet::NONE].into_iter().chain(expiries) {
            if !self.known.contains_key(&(location, due)) {
                let mut found = Vec::new();
                match due {
                    TimerSet::NONE => self.add_instant_edges(location, true, &mut found)?,
                    _ => self.add_expiries(location, due, &mut found)?,
                }
                self.known.insert((location, due), found.into());
            }
            edges.extend(&*self.known[&(location, due)]);
        }
        Ok(())
    }

    fn add_instant_edges(
        &mut self,
        from: u32,
        needs_loops: bool,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Halt> {
        let mut moves = core::mem::take(&mut self.moves);
        watched(None, || {
            self.locations[from as usize].moves(&mut moves);
            Ok(())
        })?;
        let (begin, in_parts) = (self.check.begin, self.has_marks);
        for (place, next) in (0..).zip(moves.drain(..)) {
            let make = |world: &mut W| begin(world, next.clone(), in_parts) && needs_loops;
            edges.extend(self.edge(from, Action::Move(place), make)?);
        }
        self.moves = moves;
        for action in self.timing(from).first.clone() {
            edges.extend(self.edge(from, action, |world| {
                match action {
                    Action::Fire(machine) => step::fire_next(world, machine as usize),
                    Action::Settle(machine) => {
                        timeline::advance(world, machine as usize, Duration::ZERO)
                    }
                    Action::Move(_) | Action::Expire(..) => {}
                }
                true
            })?);
        }
        Ok(())
    }

    fn add_expiries(
        &mut self,
        from: u32,
        due: TimerSet,
        edges: &mut Vec<Edge>,
    ) -> Result<(), Halt> {
        let mut machines =
            Vec::from_iter(due.iter().filter_map(|timer| self.timing(from).owners[timer]));
        machines.dedup();
        for machine in machines {
            edges.extend(self.edge(from, Action::Expire(due, machine), |world| {
                timeline::edit(world, &|timer| match number_of(timer) {
                    Some(number) if due.has(number) => Timer::Running(Time::ZERO),
                    _ => timer,
                });
                timeline::advance(world, machine as usize, Duration::ZERO);
                true
            })?);
        }
        Ok(())
    }

    /// Runs `make` on a copy of the location, and returns the edge to the result. `make` says
    /// whether the edge is wanted even if nothing changes.
    #[inline]
    fn edge(
        &mut self,
        from: u32,
        action: Action,
        make: impl Fn(&mut W) -> bool,
    ) -> Result<Option<Edge>, Halt> {
        watched(Some(action), || {
            let mut world = self.locations[from as usize].clone();
            let is_wanted = make(&mut world);
            // Most moves change nothing, and comparing is cheaper than looking up.
            if !is_wanted && checking::unnoted(|| world == self.locations[from as usize]) {
                return Ok(None);
            }
            let (sources, machines) = self.mark(&mut world)?;
            let known = self.timing_numbers.len() as u32;
            let to = self.locate(world, sources.len(), machines)?;
            if to == known && self.has_marks && !self.timing(from).owners.is_empty() {
                self.check_copies(from, &make, to)?;
            }
            self.check_calls(from, action, to)?;
            Ok(Some(Edge { label: self.labels.insert_full((action, sources)).0 as u32, to }))
        })
    }

    /// Checks that a step hasn't copied a mark out of its timer, as into a snapshot. Such a copy
    /// would later pass for a timer that has kept running. The step is made again with other marks,
    /// and must end in the same world.
    fn check_copies(
        &mut self,
        from: u32,
        make: &dyn Fn(&mut W) -> bool,
        to: u32,
    ) -> Result<(), Obstacle> {
        let mut world = self.locations[from as usize].clone();
        timeline::edit(&mut world, &|timer| {
            let other = |number| Timer::Running(Time::of(checking::mark(number + TimerSet::ROOM)));
            number_of(timer).map_or(timer, other)
        });
        make(&mut world);
        self.mark(&mut world)?;
        let is_same = checking::unnoted(|| world == self.locations[to as usize]);
        if is_same { Ok(()) } else { Err(Obstacle::TimeIsCopied) }
    }

    /// Checks that it doesn't matter how time is cut into calls of `advance`. The automaton makes
    /// one call for each timer, but a program may make one call for many timers, or many for one.
    fn check_calls(&self, from: u32, action: Action, to: u32) -> Result<(), Obstacle> {
        let (Action::Expire(_, machine) | Action::Fire(machine) | Action::Settle(machine)) = action
        else {
            return Ok(());
        };
        let (stands_still, from, to) = (from == to, self.timing(from), self.timing(to));
        let has_work = to.first.contains(&Action::Settle(machine));
        match action {
            _ if !self.has_marks => Ok(()),
            Action::Fire(_) if stands_still => Err(Obstacle::StaysDue),
            Action::Settle(_) if from.has_failed_every => Err(Obstacle::LateTimer),
            _ if has_work && to.has_failed_every => Err(Obstacle::LateTimer),
            _ if has_work && !to.owners.is_empty() => Err(Obstacle::WorkInEachCall),
            _ => Ok(()),
        }
    }

    /// Puts a fresh mark in each running timer. Returns the timers' sources, and how many machines
    /// are on the timeline.
    #[inline]
    fn mark(&mut self, world: &mut W) -> Result<(Vec<Source>, usize), Obstacle> {
        if !self.has_marks {
            return Ok((Vec::new(), timeline::count_machines(world)));
        }
        let (sources, obstacle) = (RefCell::new(Vec::new()), Cell::new(None));
        let machines = timeline::edit(world, &|timer| {
            if let Timer::Late { .. } = timer {
                obstacle.set(Some(Obstacle::LateTimer));
            }
            let (Some(left), mut sources) = (timeline::time_left(timer), sources.borrow_mut())
            else {
                return timer;
            };
            match checking::number_in(left) {
                _ if sources.len() == TimerSet::ROOM => obstacle.set(Some(Obstacle::ManyTimers)),
                Some(number) => sources.push(Source::Kept(number)),
                None if checking::is_worn_mark(left) => obstacle.set(Some(Obstacle::TimeIsGiven)),
                None => sources.push(Source::Started(left)),
            }
            Timer::Running(Time::of(checking::mark(sources.len().saturating_sub(1))))
        });
        let sources = sources.into_inner();
        for source in &sources {
            if let Source::Started(duration) = *source {
                self.shortest = self.shortest.min(duration);
            }
        }
        obstacle.take().map_or(Ok((sources, machines)), Err)
    }

    /// Returns the number of the world's location, and tests the properties if the location is new.
    /// A location that fails isn't kept, so it fails again in another search.
    #[inline]
    fn locate(&mut self, world: W, timers: usize, machines: usize) -> Result<u32, Halt> {
        self.locations.truncate(self.timing_numbers.len());
        if checking::was_mark_read() {
            return Err(Obstacle::TimeIsRead.into());
        }
        let (location, is_new) = checking::unnoted(|| self.locations.insert_full(world));
        if is_new {
            let world = &self.locations[location];
            let is_in_move = (self.check.is_in_move)(world);
            if !is_in_move {
                self.check.judge(world).map_err(|problem| Halt::Problem(problem, None))?;
            }
            self.has_own_time = self.has_own_time || self.has_marks && has_unmarked_timer(world);
            let has_timing = machines > 0 || !world.may_wait();
            let timing = has_timing.then(|| Timing {
                is_in_move,
                ..Timing::of(world, machines, timers, self.has_marks, &self.longest)
            });
            self.timing_numbers
                .push(timing.map_or(0, |timing| self.timings.insert_full(timing).0 as u32));
        }
        Ok(location as u32)
    }
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Halt::Obstacle(obstacle)
    }
}

/// Runs the user's code, and catches its panics. If the code reads a mark, what it does afterwards
/// means nothing, even a panic.
#[inline]
fn watched<T>(action: Option<Action>, work: impl FnOnce() -> Result<T, Halt>) -> Result<T, Halt> {
    let result = catching(|| Ok(work())).unwrap_or_else(|panic| Err(Halt::Problem(panic, None)));
    match result {
        _ if checking::was_mark_read() => Err(Obstacle::TimeIsRead.into()),
        Err(Halt::Problem(problem, _)) => Err(Halt::Problem(problem, action)),
        other => other,
    }
}

fn has_unmarked_timer(world: &impl World) -> bool {
    let any = Cell::new(false);
    world::each_timer(world, &|timer| {
        any.set(any.get() || timeline::time_left(timer).is_some() && number_of(timer).is_none());
    });
    any.get()
}

/// Each set of the counting timers that can be the next to come due together.
fn next_due(resting: &Zone, counting: TimerSet) -> Vec<TimerSet> {
    let mut cases = std::vec![(TimerSet::NONE, resting.clone().counted_down(counting))];
    for timer in counting.iter() {
        let split = cases.into_iter().flat_map(|(due, zone)| {
            [(due.with(timer), zone.clone().where_due(timer)), (due, zone.where_not_due(timer))]
        });
        cases = split.filter_map(|(due, zone)| Some((due, zone?))).collect();
    }
    cases.into_iter().map(|(due, _)| due).filter(|&due| due != TimerSet::NONE).collect()
}
