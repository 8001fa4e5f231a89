//! The zone graph: each location with the values that its timers can have there, breadth first.

use super::automaton::{Automaton, Edge, Halt, Numbered};
use super::cycles::Cycle;
use super::schedule::{Hints, Schedule};
use super::zone::{TimerSet, Zone};
use super::{Searchable, Suspect};
use crate::check::progress::Progress;
use crate::check::{Test, World};
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use std::collections::{BTreeMap, BTreeSet};
use std::vec::Vec;

/// No node, or no label.
pub const NONE: u32 = u32::MAX;

/// A new zone is compared with this many others at most. Missing the one that includes it only costs
/// time.
const MOST_COMPARED: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// A timer that runs through many rounds of a short cycle may have any time left. That may add
    /// states, and loses none.
    Widened,
    /// Every node can be reached. Beside going round a short cycle, the search jumps many rounds ahead.
    Exact,
    /// Like `Exact`, but a zone never stands for a smaller one. So each cycle of the graph is real.
    Distinct,
}

/// What to search, and how.
pub struct Plan<'p, W> {
    pub precision: Precision,
    /// The most nodes that the search may make.
    pub limit: usize,
    pub keeps_arrows: bool,
    /// No run is followed beyond a state where this holds.
    pub end: Option<&'p Test<'p, W>>,
    /// The problem that a widened search has found. This search ends where it meets that problem
    /// again.
    pub sought: Option<&'p Sought>,
}

/// Where an exact search should look for the problem that a widened search has found.
pub struct Sought {
    /// The location and the values that have the problem. `None` for a failing step, which shows
    /// itself.
    pub place: Option<(u32, Zone)>,
    pub hints: Hints,
}

/// A location, together with the values that its timers can have there.
#[derive(Clone, Copy)]
pub struct Node {
    pub location: u32,
    /// The index in `Graph::zones` of the values that the timers pass through here.
    zone: u32,
    pub parent: u32,
    /// The label of the edge from the parent. It is `NONE` for the first node and for the end of a
    /// jump.
    pub label: u32,
}

/// An edge of the automaton, as it runs between two nodes of the graph.
#[derive(Clone, Copy)]
pub struct Arrow {
    pub from: u32,
    /// A node that has all the values which the edge leads to, and perhaps more.
    pub to: u32,
    pub label: u32,
}

/// The nodes that a search has found. They are numbered in the order in which they were found.
pub struct Graph<W: World> {
    pub nodes: Vec<Node>,
    zones: Numbered<Zone>,
    /// By location: the first node that has it.
    first_at: Vec<u32>,
    /// For locations with timers: the node of each location and zone.
    by_zone: IndexMap<(u32, u32), u32, FixedState>,
    /// By location: the nodes whose zones no other node there includes.
    widest: IndexMap<u32, Vec<u32>, FixedState>,
    /// In the order of `from`.
    pub arrows: Vec<Arrow>,
    /// The next node to follow. All before it were followed, except those in the next two lists.
    pub next: u32,
    pub out_of_bounds: Vec<u32>,
    pub at_end: Vec<u32>,
    /// By node: the timers that were widened as it was entered.
    pub widened: BTreeMap<u32, TimerSet>,
    /// By location: the shortest cycle that far timers were widened for.
    pub shortest_cycles: BTreeMap<u32, Cycle>,
    /// By node: the real run to the end of a jump.
    pub landings: BTreeMap<u32, Schedule<W::Move>>,
    /// By node: how many rounds of a cycle before it have tried a jump.
    pub jump_tries: BTreeMap<u32, u8>,
    /// The nodes from which it would take too long to go on round by round. They count as out of bounds.
    pub abandoned: BTreeSet<u32>,
}

/// Why a search has ended early.
pub enum Stop {
    Halt(Halt),
    Sought(Zone),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Stop::Halt(halt)
    }
}

impl<W: Searchable> Graph<W> {
    /// Builds the graph. If the search stops early, it has stopped at the node `next`.
    pub fn search(
        automaton: &mut Automaton<'_, W>,
        plan: &Plan<'_, W>,
    ) -> (Self, Result<(), Stop>) {
        let mut graph = Graph {
            nodes: Vec::new(),
            zones: Numbered::from_iter([Zone::point(&[])]),
            first_at: Vec::new(),
            by_zone: IndexMap::default(),
            widest: IndexMap::default(),
            arrows: Vec::new(),
            next: 0,
            out_of_bounds: Vec::new(),
            at_end: Vec::new(),
            widened: BTreeMap::new(),
            shortest_cycles: BTreeMap::new(),
            landings: BTreeMap::new(),
            jump_tries: BTreeMap::new(),
            abandoned: BTreeSet::new(),
        };
        graph.add(0, Some(automaton.resting(0, Zone::point(&automaton.start))), NONE, NONE);
        let result = graph.follow_all(automaton, plan);
        (graph, result)
    }

    pub fn zone(&self, node: u32) -> &Zone {
        &self.zones[self.nodes[node as usize].zone as usize]
    }

    pub fn location(&self, node: u32) -> u32 {
        self.nodes[node as usize].location
    }

    pub fn all(&self) -> core::ops::Range<u32> {
        0..self.nodes.len() as u32
    }

    pub fn is_cut_off(&self) -> bool {
        self.next < self.nodes.len() as u32
    }

    /// The nodes that the search didn't follow, and that may therefore lead anywhere.
    pub fn unfollowed(&self) -> impl Iterator<Item = u32> {
        (self.next..self.all().end).chain(self.out_of_bounds.iter().copied())
    }

    pub fn arrows_from(&self, node: u32) -> core::ops::Range<usize> {
        let place = |node| self.arrows.partition_point(|arrow| arrow.from < node);
        place(node)..place(node + 1)
    }

    /// A problem that shows in all of a node's values.
    pub fn suspect(&self, node: u32, problem: std::string::String) -> Suspect {
        let (values, ending) = (self.zone(node).clone(), super::Ending::Rests(Vec::new()));
        Suspect { problem, node, values, ending }
    }

    fn follow_all(
        &mut self,
        automaton: &mut Automaton<'_, W>,
        plan: &Plan<'_, W>,
    ) -> Result<(), Stop> {
        let (mut edges, mut progress, check) = (Vec::new(), Progress::new(), automaton.check);
        while self.is_cut_off() && self.nodes.len() <= plan.limit {
            let (from, location) = (self.next, self.location(self.next));
            let is_in_move = automaton.timing(location).is_in_move;
            let place = plan.sought.and_then(|sought| sought.place.as_ref());
            if let Some((_, values)) = place.filter(|(sought, _)| *sought == location) {
                if let Some(values) = values.clone().intersection(self.zone(from)) {
                    return Err(Stop::Sought(values));
                }
            }
            if !is_in_move && plan.end.map_or(Ok(false), |end| automaton.ask(location, end))? {
                self.at_end.push(from);
            } else if automaton.timing(location).is_far_behind || self.abandoned.contains(&from) {
                self.abandoned.insert(from);
                self.out_of_bounds.push(from);
            } else if is_in_move || automaton.ask(location, |world| check.is_inside(world))? {
                automaton.add_edges(location, self.zone(from), plan.end.is_some(), &mut edges)?;
            } else {
                self.out_of_bounds.push(from);
            }
            for edge in edges.drain(..) {
                let to = self.follow(automaton, plan, from, edge);
                let arrow = to.filter(|_| plan.keeps_arrows).map(|to| Arrow {
                    from,
                    to,
                    label: edge.label,
                });
                self.arrows.extend(arrow);
            }
            self.next += 1;
            let seen = self.all().end;
            progress.show(format_args!("{seen} states, {} still to follow", seen - self.next));
        }
        Ok(())
    }

    #[inline]
    fn follow(
        &mut self,
        automaton: &Automaton<'_, W>,
        plan: &Plan<'_, W>,
        from: u32,
        edge: Edge,
    ) -> Option<u32> {
        let Edge { label, to } = edge;
        let is_new_location = self.first_at.get(to as usize).is_none_or(|&first| first == NONE);
        if automaton.sources(label).is_empty() {
            return Some(if is_new_location {
                self.add(to, None, from, label)
            } else {
                self.first_at[to as usize]
            });
        }
        let entry = automaton.follow(self.location(from), self.zone(from).clone(), label)?;
        let resting = automaton.resting(to, entry.clone());
        if let Some(known) = self.known(to, &resting, plan.precision) {
            return Some(known);
        }
        let cycle =
            (!is_new_location).then(|| self.far_cycles(automaton, from, edge, &resting).next());
        let cycle = cycle.flatten();
        let may_widen = plan.precision == Precision::Widened;
        if let Some(far) = may_widen.then(|| self.timers_to_widen(to, cycle, &resting)).flatten() {
            let widened = automaton.resting(to, entry.until_due(far));
            return Some(self.known(to, &widened, plan.precision).unwrap_or_else(|| {
                self.widened.insert(self.all().end, far);
                self.add(to, Some(widened), from, label)
            }));
        }
        let node = self.add(to, Some(resting), from, label);
        let Some(cycle) = cycle else { return Some(node) };
        for landing in self.jumps(automaton, plan, node, cycle) {
            let resting = automaton.resting(to, Zone::point(landing.last_values()));
            if self.known(to, &resting, plan.precision).is_none() {
                let end = self.add(to, Some(resting), node, NONE);
                self.landings.insert(end, landing);
            }
        }
        Some(node)
    }

    /// The node that stands for these values already.
    fn known(&self, location: u32, zone: &Zone, precision: Precision) -> Option<u32> {
        let equal = self
            .zones
            .get_index_of(zone)
            .and_then(|zone| self.by_zone.get(&(location, zone as u32)));
        let widest = self.widest.get(&location).filter(|_| precision != Precision::Distinct);
        let including = || widest?.iter().rfind(|&&other| self.zone(other).includes(zone));
        equal.or_else(including).copied()
    }

    #[inline]
    fn add(&mut self, location: u32, zone: Option<Zone>, parent: u32, label: u32) -> u32 {
        let (node, place) = (self.all().end, location as usize);
        let zone = zone.map_or(0, |zone| self.zones.insert_full(zone).0 as u32);
        self.nodes.push(Node { location, zone, parent, label });
        if self.first_at.len() <= place {
            self.first_at.resize(place + 1, NONE);
        }
        self.first_at[place] = self.first_at[place].min(node);
        if zone != 0 {
            self.by_zone.insert((location, zone), node);
            let mut widest = core::mem::take(self.widest.entry(location).or_default());
            widest.retain(|&other| !self.zone(node).includes(self.zone(other)));
            widest.push(node);
            widest.drain(..widest.len().saturating_sub(MOST_COMPARED));
            self.widest[&location] = widest;
        }
        node
    }
}
