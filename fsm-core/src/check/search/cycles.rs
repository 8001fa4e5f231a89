//! Short cycles beside long timers, such as an `every 1ms` beside an `after 24h`.
//!
//! Each round of such a cycle leaves the long timers with new values, so the search can't go round
//! by round. A search for a proof widens the long timers to any value. A search that confirms a
//! problem jumps many rounds ahead.

use super::Searchable;
use super::automaton::{Automaton, Edge};
use super::graph::{Graph, NONE, Node, Plan};
use super::schedule::Schedule;
use super::zone::{Pick, TimerSet, Zone};
use crate::check::step::Step;
use core::time::Duration;
use std::{boxed::Box, vec::Vec};

/// A timer is far if it outlasts this many rounds.
const ROUNDS: i128 = 32;
/// Takes the place of `ROUNDS` for a cycle that has many rounds of a shorter one inside it.
const OUTER_ROUNDS: i128 = 2;
/// The search for a cycle goes back this many steps at most.
const LONGEST_CYCLE: usize = 4096;
/// Two timers that repeat may take this many rounds to be in step again.
const MOST_JUMP_TRIES: u8 = 64;
/// An exact search follows a cycle to its end if that comes within this many rounds.
const MOST_ROUNDS_FOLLOWED: i128 = 5000;
/// An exact search follows a longer cycle for this many rounds after a jump, which is beyond where
/// any jump aims.
const ROUNDS_AFTER_JUMP: u8 = 8;

/// A stretch of the path to a node that begins at the node's own location.
#[derive(Clone, Copy)]
pub struct Cycle {
    pub start: u32,
    /// The timers that have run all through the cycle. Each is far.
    pub far: TimerSet,
    /// The far timers, and those that were paused all through the cycle.
    kept: TimerSet,
    /// The time that a round takes, in nanoseconds.
    round: i128,
}

impl Cycle {
    fn is_outlasted(&self, rounds: i128, now: &Zone) -> bool {
        self.far.iter().all(|timer| now.range(timer)[1] > rounds * self.round)
    }
}

impl<W: Searchable> Graph<W> {
    /// The cycles that end with this edge, where the timers rest with `now`. The shortest is first.
    pub fn far_cycles<'g>(
        &'g self,
        automaton: &'g Automaton<'_, W>,
        from: u32,
        edge: Edge,
        now: &'g Zone,
    ) -> impl Iterator<Item = Cycle> + 'g {
        let longest = (0..now.timers()).map(|timer| now.range(timer)[1]).max().unwrap_or(0);
        let may_be_far = longest > ROUNDS * automaton.shortest.as_nanos() as i128;
        // By timer: its number at the ancestor, if it has been running since.
        let mut origins =
            Vec::from_iter(automaton.sources(edge.label).iter().map(|source| source.kept()));
        let (mut ancestor, mut rounds) = (if may_be_far { from } else { NONE }, ROUNDS);
        let ancestors = core::iter::from_fn(move || {
            let Node { location, parent, label, .. } = *self.nodes.get(ancestor as usize)?;
            origins.iter().flatten().next()?;
            let kept = (0..origins.len()).filter(|&timer| origins[timer].is_some());
            let is_cycle =
                location == edge.to && kept.clone().all(|timer| origins[timer] == Some(timer));
            let found = is_cycle.then(|| (ancestor, kept.collect(), rounds));
            if self.widened.contains_key(&ancestor) || self.landings.contains_key(&ancestor) {
                rounds = OUTER_ROUNDS;
            }
            for origin in origins.iter_mut().filter(|_| label != NONE) {
                *origin = origin.and_then(|timer| automaton.sources(label)[timer].kept());
            }
            ancestor = parent;
            Some(found)
        });
        let counting = automaton.timing(edge.to).counting;
        ancestors.take(LONGEST_CYCLE).flatten().filter_map(
            move |(start, kept, rounds): (u32, TimerSet, i128)| {
                let loss = |timer| {
                    let ([least, most], [old_least, old_most]) =
                        (now.range(timer), self.zone(start).range(timer));
                    (old_least - least).max(old_most - most)
                };
                let round = kept.iter().map(loss).max().filter(|&round| round > 0)?;
                let far: TimerSet =
                    kept.iter().filter(|&timer| counting.has(timer) || loss(timer) > 0).collect();
                Some(Cycle { start, far, kept, round })
                    .filter(|cycle| cycle.is_outlasted(rounds, now))
            },
        )
    }

    /// The timers to widen as a location is entered. A cycle that is known at the location counts
    /// for every way into it. Otherwise each way would go round first, and leave a sliver of a zone
    /// for each step of the round.
    pub fn timers_to_widen(
        &mut self,
        location: u32,
        found: Option<Cycle>,
        now: &Zone,
    ) -> Option<TimerSet> {
        let known = self.shortest_cycles.get(&location).copied();
        if let Some(found) =
            found.filter(|cycle| known.is_none_or(|known| cycle.round < known.round))
        {
            self.shortest_cycles.insert(location, found);
        }
        Some(found.or(known.filter(|cycle| cycle.is_outlasted(ROUNDS, now)))?.far)
    }

    /// Real runs that go on from a node by repeating a cycle: until a far timer is nearly due, and until
    /// it has the time left that a hint asks for. `shortest` is the shortest cycle to the node.
    pub fn jumps(
        &mut self,
        automaton: &Automaton<'_, W>,
        plan: &Plan<'_, W>,
        node: u32,
        shortest: Cycle,
    ) -> Vec<Schedule<W::Move>> {
        let tries = self.jump_tries.get(&shortest.start).map_or(0, |tries| tries.saturating_add(1));
        if tries > MOST_JUMP_TRIES + ROUNDS_AFTER_JUMP
            && shortest.is_outlasted(MOST_ROUNDS_FOLLOWED, self.zone(node))
        {
            self.abandoned.insert(node);
        }
        let Node { location, parent, label, .. } = self.nodes[node as usize];
        let may_try = tries < MOST_JUMP_TRIES && !automaton.timing(location).is_in_move;
        let run =
            may_try.then(|| self.schedule(automaton, node, &[], None, Pick::Middle)).flatten();
        let round = run.as_ref().and_then(|run| {
            let edge = Edge { label, to: location };
            self.far_cycles(automaton, parent, edge, self.zone(node))
                .find_map(|cycle| Round::of(run, &cycle))
        });
        // Later rounds would only jump to the same place.
        self.jump_tries.insert(node, if round.is_some() { MOST_JUMP_TRIES } else { tries });
        let (Some(run), Some(round)) = (run, round) else { return Vec::new() };
        let hints = plan
            .sought
            .iter()
            .flat_map(|sought| &sought.hints)
            .filter(|(place, _)| *place == location);
        let most = round.count_until(run.last_values(), &[]);
        let counts =
            hints.map(|(_, values)| round.count_until(run.last_values(), values).min(most));
        counts
            .chain([most])
            .filter(|&times| times > 1)
            .map(|times| round.repeat(&run, times))
            .collect()
    }
}

/// A cycle at the end of a real run that can be repeated exactly.
struct Round {
    steps: usize,
    /// By timer: the time that it loses in each round.
    losses: Vec<Duration>,
    length: Duration,
}

impl Round {
    fn of<Move>(run: &Schedule<Move>, cycle: &Cycle) -> Option<Self> {
        let start = run.arrivals.iter().rfind(|arrival| arrival.node == cycle.start)?;
        let values = start.values.iter().zip(run.last_values());
        let loss = |(timer, (then, now)): (usize, (&Duration, &Duration))| {
            (cycle.kept.has(timer) || then == now).then(|| then.saturating_sub(*now))
        };
        let losses: Vec<_> = values.enumerate().map(loss).collect::<Option<_>>()?;
        let takes_time = losses.iter().any(|loss| !loss.is_zero());
        let length = run.last_arrival().time - start.time;
        takes_time.then(|| Round { steps: run.steps.len() - start.steps, losses, length })
    }

    /// How often the round can be repeated, with one to spare, before a timer is down to its floor
    /// or to zero.
    fn count_until(&self, values: &[Duration], floors: &[Duration]) -> u64 {
        let counts = self.losses.iter().enumerate().filter_map(|(timer, loss)| {
            let room = values[timer].saturating_sub(floors.get(timer).copied().unwrap_or_default());
            room.as_nanos().saturating_sub(1).checked_div(loss.as_nanos())
        });
        u64::try_from(counts.min().unwrap_or(0)).unwrap_or(u64::MAX).saturating_sub(1)
    }

    fn repeat<Move: Clone>(&self, run: &Schedule<Move>, times: u64) -> Schedule<Move> {
        let lost =
            |loss: &Duration| super::zone::duration(loss.as_nanos() as i128 * i128::from(times));
        let values = Vec::from_iter(
            run.last_values().iter().zip(&self.losses).map(|(&left, loss)| left - lost(loss)),
        );
        let round = &run.steps[run.steps.len() - self.steps..];
        // If nothing happens but one machine's timers, all that is one long wait.
        let step = if round.iter().all(is_waiting) {
            Step::Wait(lost(&self.length))
        } else {
            Step::Repeat { steps: self.steps, times }
        };
        let mut run = run.clone();
        run.steps.push(Step::Shortcut(Box::new(step), values.clone()));
        run.add_arrival(NONE, values, lost(&self.length));
        run
    }
}

fn is_waiting<Move>(step: &Step<Move>) -> bool {
    match step {
        Step::NextTimer(None) | Step::Wait(_) => true,
        Step::Shortcut(step, _) => is_waiting(step),
        Step::Move(_) | Step::NextTimer(Some(_)) | Step::Settle(_) | Step::Repeat { .. } => false,
    }
}
