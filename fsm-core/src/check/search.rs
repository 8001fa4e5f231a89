//! Every state, breadth first.

use super::hooks::catching;
use super::progress::Progress;
use super::{Check, Failure, World};
use core::hash::Hash;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use std::{format, string::String, vec, vec::Vec};

pub(super) struct Explored {
    pub states: usize,
    pub is_cut_off: bool,
    pub out_of_bounds: usize,
    /// By goal: how many states lead to it only if one that wasn't followed does.
    pub undecided: Vec<usize>,
}

/// A state, and a place among its moves.
type Edge = (u32, u32);

/// States go by their numbers, in the order of their finding.
struct Graph<W> {
    states: IndexSet<W, FixedState>,
    /// For each state but the first.
    ways_in: Vec<Edge>,
    /// Those before this one were followed, unless they are out of bounds.
    next: usize,
    out_of_bounds: Vec<u32>,
    /// Each to a state, from a state. Only goals need them.
    arrows: Vec<(u32, u32)>,
    /// What is to blame if something fails now.
    being_made: Option<u32>,
}

impl<'c, W: World + Clone + Eq + Hash + 'c> Check<'c, W> {
    /// Searches on from the end of a run.
    pub(super) fn explore(&self, earlier: &[W::Move]) -> Result<Explored, Failure> {
        let mut graph = Graph {
            states: IndexSet::default(),
            ways_in: Vec::new(),
            next: 0,
            out_of_bounds: Vec::new(),
            arrows: Vec::new(),
            being_made: None,
        };
        let result = catching(|| {
            let mut world = (self.start)();
            earlier.iter().for_each(|next| world.make(next.clone()));
            self.judge(&world)?;
            graph.states.insert(world);
            self.follow_all(&mut graph)?;
            let (is_cut_off, out_of_bounds) =
                (graph.next < graph.states.len(), graph.out_of_bounds.len());
            let undecided = self.check_goals(&mut graph)?;
            Ok(Explored { states: graph.states.len(), is_cut_off, out_of_bounds, undecided })
        });
        result.map_err(|problem| self.failure(problem, &[earlier, &graph.run_to_blame()].concat()))
    }

    fn follow_all(&self, graph: &mut Graph<W>) -> Result<(), String> {
        let (mut moves, mut progress) = (Vec::new(), Progress::new());
        while graph.next < graph.states.len() && graph.states.len() <= self.limit {
            let from = graph.next;
            match self.is_inside(&graph.states[from]) {
                true => graph.states[from].moves(&mut moves),
                false => graph.out_of_bounds.push(from as u32),
            }
            for (place, next) in (0..).zip(moves.drain(..)) {
                graph.being_made = Some(place);
                let mut world = graph.states[from].clone();
                world.make(next);
                // Most moves change nothing, and comparing is cheaper than looking up.
                if world == graph.states[from] {
                    continue;
                }
                let (to, is_new) = graph.states.insert_full(world);
                if is_new {
                    graph.ways_in.push((from as u32, place));
                    self.judge(&graph.states[to])?;
                }
                if !self.goals.is_empty() {
                    graph.arrows.push((to as u32, from as u32));
                }
            }
            (graph.next, graph.being_made) = (from + 1, None);
            let seen = graph.states.len();
            progress.show(format_args!("{seen} states, {} still to follow", seen - graph.next));
        }
        Ok(())
    }

    /// A state that wasn't followed may lead anywhere, so what is found is true of a part too.
    fn check_goals(&self, graph: &mut Graph<W>) -> Result<Vec<usize>, String> {
        let (count, mut undecided) = (graph.states.len(), Vec::new());
        let unfollowed = Vec::from_iter(
            (graph.next as u32..count as u32).chain(graph.out_of_bounds.iter().copied()),
        );
        graph.arrows.sort_unstable();
        for (phrase, is_reached) in &self.goals {
            let (mut leads_there, mut goals) = (vec![false; count], Vec::new());
            for state in 0..count {
                graph.next = state;
                goals.extend(is_reached(&graph.states[state]).then_some(state as u32));
            }
            graph.mark_backwards(goals, &mut leads_there);
            let beyond = unfollowed.iter().filter(|&&state| !leads_there[state as usize]).count();
            undecided.push(graph.mark_backwards(unfollowed.clone(), &mut leads_there) - beyond);
            if let Some(stuck) = leads_there.iter().position(|leads_there| !leads_there) {
                graph.next = stuck;
                return Err(format!("after this run, it can no longer {phrase}"));
            }
        }
        Ok(undecided)
    }
}

impl<W: World> Graph<W> {
    /// Marks these states and all that lead to them, and says how many had no mark yet.
    fn mark_backwards(&self, mut open: Vec<u32>, marks: &mut [bool]) -> usize {
        let mut count = 0;
        while let Some(state) = open.pop() {
            if !core::mem::replace(&mut marks[state as usize], true) {
                let first = self.arrows.partition_point(|&(to, _)| to < state);
                let ways_in = self.arrows[first..].iter().take_while(|&&(to, _)| to == state);
                open.extend(ways_in.map(|&(_, from)| from).filter(|&from| !marks[from as usize]));
                count += 1;
            }
        }
        count
    }

    fn run_to_blame(&self) -> Vec<W::Move> {
        let way_in = |state: u32| Some(self.ways_in[state.checked_sub(1)? as usize]);
        let last = self.being_made.map(|place| (self.next as u32, place));
        let edges =
            core::iter::successors(last.or(way_in(self.next as u32)), |&(from, _)| way_in(from));
        let mut run = Vec::from_iter(edges.filter_map(|(from, place)| {
            let mut moves = Vec::new();
            self.states[from as usize].moves(&mut moves);
            moves.into_iter().nth(place as usize)
        }));
        run.reverse();
        run
    }
}
