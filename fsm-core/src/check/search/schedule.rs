//! Real durations for a path of the graph.
//!
//! The zones along the path are found forwards, and narrowed backwards to the values that lead to its
//! end. A run that keeps inside them is then made from the start.

use super::Searchable;
use super::automaton::{Action, Automaton, Edge};
use super::graph::{Graph, NONE};
use super::zone::{Pick, TimerSet, Zone};
use crate::check::step::Step;
use core::time::Duration;
use std::{vec, vec::Vec};

/// Wherever timers were widened on a path: the location, and values with which the path goes on.
pub type Hints = Vec<(u32, Vec<Duration>)>;

/// A run with real durations.
#[derive(Clone)]
pub struct Schedule<Move> {
    pub steps: Vec<Step<Move>>,
    /// One arrival for each location on the way.
    pub arrivals: Vec<Arrival>,
    /// If there are any hints, timers were widened on the way, and the run isn't real.
    pub hints: Hints,
}

/// The moment at which a run enters a location.
#[derive(Clone)]
pub struct Arrival {
    pub node: u32,
    pub values: Vec<Duration>,
    /// How many steps came before this moment.
    pub steps: usize,
    /// How much time passed before this moment.
    pub time: Duration,
}

/// One location of a path.
struct Leg {
    node: u32,
    location: u32,
    entry: Zone,
    widened: TimerSet,
    /// The label of the edge that leaves the location.
    way_out: u32,
}

/// Those of a leg's values that lead to the end: after any widening, and as it is left.
type Passage = [Zone; 2];

impl<Move> Schedule<Move> {
    pub fn last_arrival(&self) -> &Arrival {
        self.arrivals.last().expect("a run has its start")
    }

    pub fn last_values(&self) -> &[Duration] {
        &self.last_arrival().values
    }

    pub fn add_arrival(&mut self, node: u32, values: Vec<Duration>, waited: Duration) {
        let time = self.last_arrival().time.saturating_add(waited);
        self.arrivals.push(Arrival { node, values, steps: self.steps.len(), time });
    }
}

impl<W: Searchable> Graph<W> {
    /// Finds a run to `node`, and from there along the `further` edges. With an `end`, the run goes
    /// on until the timers have some of those values and the action, if any, has happened.
    pub fn schedule(
        &self,
        automaton: &Automaton<'_, W>,
        node: u32,
        further: &[Edge],
        end: Option<(&Zone, Option<Action>)>,
        pick: Pick,
    ) -> Option<Schedule<W::Move>> {
        let (mut run, legs) = self.legs(automaton, node, further)?;
        let last = legs.last()?;
        let ending = match end {
            None => last.entry.clone().until_due(last.widened),
            Some((values, None)) => last.resting(automaton).intersection(values)?,
            Some((values, Some(action))) => {
                let resting = last.resting(automaton).intersection(values)?;
                automaton.guarded(last.location, resting, action)?
            }
        };
        let later = |values: &[Duration], timers, among: &Zone| {
            Zone::point(values).counted_down(timers).intersection(among)?.pick(pick)
        };
        let passages = trace_back(automaton, &legs, ending)?;
        for (at, (leg, [begun, left])) in legs.iter().zip(&passages).enumerate() {
            let timing = automaton.timing(leg.location);
            let begun = later(run.last_values(), leg.widened, begun)?;
            let left = later(&begun, timing.counting, left)?;
            let waited = timing.counting.iter().next().map(|timer| begun[timer] - left[timer]);
            let waited = waited.unwrap_or_default();
            let action = legs.get(at + 1).map(|_| automaton.action(leg.way_out));
            let action = action.or(end.and_then(|(_, action)| action));
            // The step for the move itself already covers all that happens in the middle of it.
            if !timing.is_in_move {
                let waits = !waited.is_zero() && !matches!(action, Some(Action::Expire(..)));
                run.steps.extend(waits.then_some(Step::Wait(waited)));
                run.steps.extend(action.map(|action| automaton.step(leg.location, action)));
            }
            run.hints.extend((leg.widened != TimerSet::NONE).then_some((leg.location, begun)));
            if let Some(next) = legs.get(at + 1) {
                let entered =
                    automaton.sources(leg.way_out).iter().map(|source| source.value(&left));
                run.add_arrival(next.node, entered.collect(), waited);
            }
        }
        Some(run)
    }

    /// The run to the last node on the way whose values are known, and the legs from there.
    fn legs(
        &self,
        automaton: &Automaton<'_, W>,
        mut node: u32,
        further: &[Edge],
    ) -> Option<(Schedule<W::Move>, Vec<Leg>)> {
        let mut path = Vec::from_iter(further.iter().rev().map(|&edge| (NONE, edge)));
        while let Some(current) = self.nodes.get(node as usize).filter(|node| node.label != NONE) {
            path.push((node, Edge { label: current.label, to: current.location }));
            node = current.parent;
        }
        let mut run = self.landings.get(&node).cloned().unwrap_or_else(|| {
            let start =
                Arrival { node, values: automaton.start.clone(), steps: 0, time: Duration::ZERO };
            Schedule { steps: Vec::new(), arrivals: vec![start], hints: Vec::new() }
        });
        run.arrivals.last_mut()?.node = node;
        let (location, entry) = (self.location(node), Zone::point(run.last_values()));
        let mut legs = vec![Leg { node, location, entry, widened: TimerSet::NONE, way_out: NONE }];
        for (node, edge) in path.into_iter().rev() {
            let last = legs.last_mut()?;
            last.way_out = edge.label;
            let entry = automaton.follow(last.location, last.resting(automaton), edge.label)?;
            let widened = self.widened.get(&node).copied().unwrap_or_default();
            legs.push(Leg { node, location: edge.to, entry, widened, way_out: NONE });
        }
        Some((run, legs))
    }
}

impl Leg {
    fn resting<W: Searchable>(&self, automaton: &Automaton<'_, W>) -> Zone {
        automaton.resting(self.location, self.entry.clone().until_due(self.widened))
    }
}

/// Finds each leg's values, backwards from those with which the last leg is left. With a paused
/// timer, a zone may have too many values. Then this function or the run through its result may
/// fail.
fn trace_back<W: Searchable>(
    automaton: &Automaton<'_, W>,
    legs: &[Leg],
    end: Zone,
) -> Option<Vec<Passage>> {
    let (mut passages, mut next_entry) = (Vec::new(), None::<Zone>);
    for leg in legs.iter().rev() {
        let left = match next_entry {
            None => end.clone(),
            Some(next) => {
                let action = automaton.action(leg.way_out);
                let guarded = automaton.guarded(leg.location, leg.resting(automaton), action)?;
                next.before(automaton.sources(leg.way_out), guarded)?
            }
        };
        let earlier = left.clone().counted_up(automaton.timing(leg.location).counting);
        let begun = earlier.intersection(&leg.entry.clone().until_due(leg.widened))?;
        next_entry = Some(begun.clone().counted_up(leg.widened).intersection(&leg.entry)?);
        passages.push([begun, left]);
    }
    passages.reverse();
    Some(passages)
}
