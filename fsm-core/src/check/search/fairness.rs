//! The parts of a graph in which a run can stay for ever, and still be fair.
//!
//! A run that comes to a node again and again owes each fair move that is possible there. Unless it
//! keeps to urgent nodes, it must also spend endless time in some node, and so owes an end to each timer
//! that counts down there. The nodes of a strongly connected part whose debts no arrow in it pays are
//! taken out, and what is left is split again.

use super::Searchable;
use super::automaton::{Automaton, Numbered};
use super::graph::Graph;
use petgraph::{algo::kosaraju_scc, graphmap::DiGraphMap, unionfind::UnionFind};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::{vec, vec::Vec};

/// Something that a fair run must do sooner or later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duty {
    /// To make a fair move, which has this number.
    Move(usize),
    /// To give this machine a call that is overdue.
    Call(u32),
    /// To end a timer, by firing, stopping or restarting it.
    Timer(usize),
    /// To come by this node, where time passes.
    Wait(u32),
}

/// Finds the fair parts of a graph. Arrows go by their indices in `Graph::arrows`.
pub struct Fairness<'a, W: Searchable> {
    pub automaton: &'a Automaton<'a, W>,
    pub graph: &'a Graph<W>,
    /// The duty that an arrow does, unless that is a timer's.
    pub duty: &'a dyn Fn(usize) -> Option<Duty>,
}

/// A strongly connected set of arrows.
pub struct Part {
    pub arrows: Vec<usize>,
    /// Each node's timers. Two are in one set if an arrow keeps the one running as the other.
    timers: Numbered<(u32, usize)>,
    sets: Vec<usize>,
    /// A node in which a run that stays in the part can spend endless time.
    waits_at: Option<u32>,
}

impl<W: Searchable> Fairness<'_, W> {
    /// The parts of these arrows in which a fair run can stay.
    pub fn endless(&self, arrows: Vec<usize>) -> Vec<Part> {
        let (mut open, mut found) = (vec![arrows], Vec::new());
        while let Some(arrows) = open.pop() {
            for mut part in self.parts(arrows) {
                let paid = BTreeSet::from_iter(
                    part.arrows.iter().flat_map(|&arrow| self.paid(&part, arrow)),
                );
                let mut unfair = BTreeSet::from_iter(self.nodes(&part));
                let may_wait =
                    |&node: &u32| !self.automaton.timing(self.graph.location(node)).is_urgent;
                let is_paid = |duty: Duty| paid.contains(&duty);
                part.waits_at = unfair
                    .iter()
                    .copied()
                    .filter(may_wait)
                    .find(|&node| self.owed_for_time(&part, node).all(is_paid));
                unfair.retain(|node| {
                    !self.owed(*node).all(is_paid) || part.waits_at.is_none() && may_wait(node)
                });
                if unfair.is_empty() {
                    found.push(part);
                } else {
                    part.arrows.retain(|&arrow| !unfair.contains(&self.graph.arrows[arrow].from));
                    open.push(part.arrows);
                }
            }
        }
        found
    }

    /// The nodes of a part. A node may come more than once.
    pub fn nodes(&self, part: &Part) -> impl Iterator<Item = u32> {
        part.arrows.iter().map(|&arrow| self.graph.arrows[arrow].from)
    }

    fn parts(&self, arrows: Vec<usize>) -> Vec<Part> {
        let ends = |&arrow: &usize| (self.graph.arrows[arrow].from, self.graph.arrows[arrow].to);
        let components = kosaraju_scc(&DiGraphMap::<u32, ()>::from_edges(arrows.iter().map(ends)));
        let numbered = components.iter().enumerate();
        let of_node = BTreeMap::from_iter(
            numbered.flat_map(|(number, all)| all.iter().map(move |&node| (node, number))),
        );
        let mut inside: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for arrow in arrows {
            let (from, to) = ends(&arrow);
            if of_node[&from] == of_node[&to] {
                inside.entry(of_node[&from]).or_default().push(arrow);
            }
        }
        inside.into_values().map(|arrows| self.part(arrows)).collect()
    }

    fn part(&self, arrows: Vec<usize>) -> Part {
        let all = || arrows.iter().map(|&index| self.graph.arrows[index]);
        let timers_at = |node| (0..self.graph.zone(node).timers()).map(move |timer| (node, timer));
        let timers = Numbered::from_iter(all().flat_map(|arrow| timers_at(arrow.from)));
        let mut sets = UnionFind::new(timers.len());
        for arrow in all() {
            for (timer, source) in self.automaton.sources(arrow.label).iter().enumerate() {
                let before =
                    source.kept().and_then(|kept| timers.get_index_of(&(arrow.from, kept)));
                if let (Some(before), Some(after)) =
                    (before, timers.get_index_of(&(arrow.to, timer)))
                {
                    sets.union(before, after);
                }
            }
        }
        Part { arrows, timers, sets: sets.into_labeling(), waits_at: None }
    }

    fn owed(&self, node: u32) -> impl Iterator<Item = Duty> {
        self.graph.arrows_from(node).filter_map(self.duty)
    }

    fn owed_for_time(&self, part: &Part, node: u32) -> impl Iterator<Item = Duty> {
        let counting = self.automaton.timing(self.graph.location(node)).counting;
        counting.iter().map(move |timer| part.duty_to_end(node, timer)).chain([Duty::Wait(node)])
    }

    fn paid(&self, part: &Part, place: usize) -> impl Iterator<Item = Duty> {
        let arrow = self.graph.arrows[place];
        let sources = self.automaton.sources(arrow.label);
        let timers = 0..self.graph.zone(arrow.from).timers();
        let ended =
            timers.filter(|&timer| sources.iter().all(|source| source.kept() != Some(timer)));
        let ended = ended.map(move |timer| part.duty_to_end(arrow.from, timer));
        ended.chain((self.duty)(place)).chain([Duty::Wait(arrow.from)])
    }

    /// A short loop in a fair part, from `start` back to it, that does every duty that it owes.
    pub fn short_loop(&self, part: &Part, start: u32) -> Vec<usize> {
        let (mut walk, mut at) = (Vec::new(), start);
        let for_time = part.waits_at.into_iter().flat_map(|node| self.owed_for_time(part, node));
        let (mut owed, mut paid) =
            (BTreeSet::from_iter(self.owed(start).chain(for_time)), BTreeSet::new());
        loop {
            let leg = match owed.difference(&paid).next() {
                Some(duty) => {
                    self.way(part, at, &|arrow| self.paid(part, arrow).any(|paid| paid == *duty))
                }
                None if at == start && !walk.is_empty() => return walk,
                None => self.way(part, at, &|arrow| self.graph.arrows[arrow].to == start),
            };
            for arrow in leg {
                at = self.graph.arrows[arrow].to;
                paid.extend(self.paid(part, arrow));
                owed.extend(self.owed(at));
                walk.push(arrow);
            }
        }
    }

    /// The shortest way in a part that ends with an arrow for which `is_last` holds.
    fn way(&self, part: &Part, start: u32, is_last: &dyn Fn(usize) -> bool) -> Vec<usize> {
        let (mut open, mut way_in) = (VecDeque::from([start]), BTreeMap::from([(start, None)]));
        let last = 'search: loop {
            let node =
                open.pop_front().expect("the part is strongly connected, and pays all it owes");
            let arrows = self.graph.arrows_from(node);
            for arrow in arrows.filter(|index| part.arrows.binary_search(index).is_ok()) {
                if is_last(arrow) {
                    break 'search arrow;
                }
                way_in.entry(self.graph.arrows[arrow].to).or_insert_with_key(|&to| {
                    open.push_back(to);
                    Some(arrow)
                });
            }
        };
        let back =
            core::iter::successors(Some(last), |&arrow| way_in[&self.graph.arrows[arrow].from]);
        let mut way = Vec::from_iter(back);
        way.reverse();
        way
    }
}

impl Part {
    fn duty_to_end(&self, node: u32, timer: usize) -> Duty {
        Duty::Timer(
            self.sets[self.timers.get_index_of(&(node, timer)).expect("the part has the node")],
        )
    }
}
