//! `can_reach`: from every state, at every instant, some run leads to the goal.
//!
//! A path of the graph may be open to only some of a node's values. So a node with no path to the
//! goal is surely stuck, but a node with a path may be stuck too. Most nodes have a way that all
//! their values can take. For the rest, the values that have a way are traced back from the goal.

use super::automaton::{Action, Automaton};
use super::fairness::{Duty, Fairness};
use super::graph::{Arrow, Graph};
use super::zone::Zone;
use super::{Searchable, Suspect, Verdict, count_states, verdict_at};
use crate::check::goal::Goal;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::{format, vec, vec::Vec};

/// Tracing back gives up after this many zones, and as many more for each node.
const MOST_ZONES: usize = 2000;
const ZONES_PER_NODE: usize = 8;

/// Checks the goals of `can_reach` and `can_finish`. Returns for each the number of states for
/// which it can't tell.
///
/// A node that wasn't followed is taken to lead to the goal. So a problem in a part of the graph is
/// a problem in the whole.
pub(super) fn judge_possible_goals<W: Searchable>(
    automaton: &Automaton<'_, W>,
    graph: &Graph<W>,
    goals: &[Goal<'_, W>],
) -> Result<Vec<Option<usize>>, Verdict> {
    let (reach, unfollowed) =
        (Reach::new(automaton, graph), BTreeSet::from_iter(graph.unfollowed()));
    let judge = |goal: &Goal<'_, W>| {
        let mut reached = Vec::new();
        for node in graph.all().filter(|&node| !automaton.timing(graph.location(node)).is_in_move) {
            let is_reached = automaton.ask(graph.location(node), &goal.is_reached);
            reached
                .extend(is_reached.map_err(|halt| verdict_at(graph, node, halt))?.then_some(node));
        }
        let mut doubtful =
            reach.doubtful(&Vec::from_iter(reached.iter().chain(&unfollowed).copied()));
        if let Some((node, values)) =
            doubtful.iter().find_map(|(node, zone)| Some((*node, zone.clone()?)))
        {
            let (verb, aim) = goal.claim.words();
            let problem = format!("after this run, it {verb} no longer {aim}");
            return Err(Verdict::Suspect(Suspect { values, ..graph.suspect(node, problem) }));
        }
        if graph.is_cut_off() {
            return Ok(None);
        }
        if !unfollowed.is_empty() {
            doubtful = reach.doubtful(&reached);
        }
        let nodes =
            doubtful.iter().map(|&(node, _)| node).filter(|node| !unfollowed.contains(node));
        Ok(Some(count_states(automaton, graph, nodes)))
    };
    goals.iter().map(|goal| if goal.claim.is_certain() { Ok(None) } else { judge(goal) }).collect()
}

/// Searches a graph backwards from a goal.
struct Reach<'a, W: Searchable> {
    automaton: &'a Automaton<'a, W>,
    graph: &'a Graph<W>,
    /// The graph's arrows, in the order of `to`.
    backwards: Vec<Arrow>,
}

/// The nodes that aren't known to lead to a goal. Each comes with values that surely don't, if any
/// are known.
type Doubtful = Vec<(u32, Option<Zone>)>;

impl<'a, W: Searchable> Reach<'a, W> {
    fn new(automaton: &'a Automaton<'a, W>, graph: &'a Graph<W>) -> Self {
        let mut backwards = graph.arrows.clone();
        backwards.sort_unstable_by_key(|arrow| arrow.to);
        Self { automaton, graph, backwards }
    }

    fn doubtful(&self, goals: &[u32]) -> Doubtful {
        let graph = self.graph;
        let has_path = self.leading_to(goals.to_vec(), |_| true);
        let has_expiries = graph.arrows.iter().any(|arrow| self.is_expiry(arrow));
        let is_sure = if has_expiries { self.with_sure_way(goals) } else { has_path.clone() };
        let (ways, is_exact) = self.trace_back(&is_sure);
        let judge = |node: u32| {
            let whole = graph.zone(node).clone();
            let ways = ways.get(&node).into_iter().flatten();
            let without =
                |rest: Vec<Zone>, way| rest.into_iter().flat_map(|zone| zone.minus(way)).collect();
            let stuck = ways.fold(vec![whole], without).into_iter().next()?;
            Some((node, (is_exact || !has_path[node as usize]).then_some(stuck)))
        };
        let is_between_moves =
            |&node: &u32| !self.automaton.timing(graph.location(node)).is_in_move;
        graph
            .all()
            .filter(|&node| !is_sure[node as usize])
            .filter(is_between_moves)
            .filter_map(judge)
            .collect()
    }

    fn arrows_to(&self, node: u32) -> &[Arrow] {
        let place = |node| self.backwards.partition_point(|arrow| arrow.to < node);
        &self.backwards[place(node)..place(node + 1)]
    }

    fn is_expiry(&self, arrow: &Arrow) -> bool {
        matches!(self.automaton.action(arrow.label), Action::Expire(..))
    }

    /// By node: whether it is one of these, or arrows that pass the test lead from it to one.
    fn leading_to(&self, nodes: Vec<u32>, passes: impl FnMut(&Arrow) -> bool) -> Vec<bool> {
        let mut marks = vec![false; self.graph.nodes.len()];
        self.mark_backwards(nodes, &mut marks, passes);
        marks
    }

    fn mark_backwards(
        &self,
        mut open: Vec<u32>,
        marks: &mut [bool],
        mut passes: impl FnMut(&Arrow) -> bool,
    ) {
        while let Some(node) = open.pop() {
            if !core::mem::replace(&mut marks[node as usize], true) {
                let arrows =
                    self.arrows_to(node).iter().filter(|arrow| !marks[arrow.from as usize]);
                open.extend(arrows.filter(|arrow| passes(arrow)).map(|arrow| arrow.from));
            }
        }
    }

    /// By node: whether all its values have a way to a goal. Such a node is called sure. A node is
    /// sure if a move leads to a sure node, or if waiting does so whichever timers fire.
    fn with_sure_way(&self, goals: &[u32]) -> Vec<bool> {
        let graph = self.graph;
        let mut open_expiries = vec![0_u32; graph.nodes.len()];
        for arrow in graph.arrows.iter().filter(|arrow| self.is_expiry(arrow)) {
            open_expiries[arrow.from as usize] += 1;
        }
        let (mut is_sure, mut found) = (vec![false; graph.nodes.len()], goals.to_vec());
        while !found.is_empty() {
            self.mark_backwards(found, &mut is_sure, |arrow| {
                !self.is_expiry(arrow) || {
                    open_expiries[arrow.from as usize] -= 1;
                    open_expiries[arrow.from as usize] == 0
                }
            });
            let may_stay = self.may_stay_unsure(&is_sure);
            found = graph
                .all()
                .filter(|&node| !is_sure[node as usize] && !may_stay[node as usize])
                .collect();
        }
        is_sure
    }

    /// By node: whether a run that only waits may never come to a sure node. Such a run can't go
    /// round a cycle for ever while a timer keeps running.
    fn may_stay_unsure(&self, is_sure: &[bool]) -> Vec<bool> {
        let (automaton, graph) = (self.automaton, self.graph);
        let is_wait = |arrow: &Arrow| !matches!(automaton.action(arrow.label), Action::Move(_));
        let stays = |arrow: &Arrow| {
            is_wait(arrow) && !is_sure[arrow.from as usize] && !is_sure[arrow.to as usize]
        };
        let fairness = Fairness { automaton, graph, duty: &|_| None::<Duty> };
        let parts = fairness.endless(
            (0..graph.arrows.len()).filter(|&index| stays(&graph.arrows[index])).collect(),
        );
        let cannot_wait = |&node: &u32| {
            !is_sure[node as usize] && !graph.arrows[graph.arrows_from(node)].iter().any(is_wait)
        };
        let traps = parts
            .iter()
            .flat_map(|part| fairness.nodes(part))
            .chain(graph.all().filter(cannot_wait));
        self.leading_to(traps.collect(), stays)
    }

    /// For each node that isn't sure, finds values that have a way to a goal. Also says whether it
    /// has found all such values.
    fn trace_back(&self, is_sure: &[bool]) -> (BTreeMap<u32, Vec<Zone>>, bool) {
        let (automaton, graph) = (self.automaton, self.graph);
        let is_unsure = |arrow: &&Arrow| !is_sure[arrow.from as usize];
        let borders =
            graph.arrows.iter().filter(is_unsure).filter(|arrow| is_sure[arrow.to as usize]);
        let mut open =
            VecDeque::from_iter(borders.map(|&arrow| (arrow, graph.zone(arrow.to).clone())));
        let (mut ways, mut is_exact) = (BTreeMap::<u32, Vec<Zone>>::new(), true);
        let mut room = MOST_ZONES + ZONES_PER_NODE * graph.nodes.len();
        while let Some((arrow, later)) = open.pop_front() {
            let (location, whole) = (graph.location(arrow.from), graph.zone(arrow.from));
            let guarded = automaton.guarded(location, whole.clone(), automaton.action(arrow.label));
            let Some(mut way) =
                guarded.and_then(|zone| later.before(automaton.sources(arrow.label), zone))
            else {
                continue;
            };
            let counting = automaton.timing(location).counting;
            if whole.counts_exactly(counting) {
                way = way.counted_up(counting);
            } else {
                is_exact = false;
            }
            let known = ways.entry(arrow.from).or_default();
            let is_new = |way: &Zone| known.iter().all(|zone| !zone.includes(way));
            let Some(way) = way.intersection(whole).filter(is_new) else { continue };
            let Some(rest) = room.checked_sub(1) else { return (ways, false) };
            room = rest;
            open.extend(
                self.arrows_to(arrow.from)
                    .iter()
                    .filter(is_unsure)
                    .map(|&arrow| (arrow, way.clone())),
            );
            known.retain(|zone| !way.includes(zone));
            known.push(way);
        }
        (ways, is_exact)
    }
}
