//! `eventually`: no run ends, or goes on for ever, before it has reached the goal.

use super::automaton::{Action, Automaton, Edge};
use super::fairness::{Duty, Fairness};
use super::graph::Graph;
use super::{Ending, Searchable, Suspect};
use std::{format, string::String, vec::Vec};

/// Looks for a run that never reaches the goal. The graph must end wherever the goal is reached.
pub fn find_miss<W: Searchable>(
    automaton: &Automaton<'_, W>,
    graph: &Graph<W>,
    goal_name: &str,
) -> Option<Suspect> {
    let is_listed = |list: &[u32], node| list.binary_search(&node).is_ok();
    let duties = duties(automaton, graph);
    let may_rest = |node| {
        let timing = automaton.timing(graph.location(node));
        !timing.is_urgent
            && timing.counting.len() == 0
            && graph.arrows_from(node).all(|arrow| duties[arrow].is_none())
    };
    let mut followed = (0..graph.next)
        .filter(|&node| !is_listed(&graph.at_end, node) && !is_listed(&graph.out_of_bounds, node));
    if let Some(node) = followed.find(|&node| graph.arrows_from(node).is_empty() || may_rest(node))
    {
        let unmade = Vec::from_iter(
            graph.arrows_from(node).filter_map(|arrow| name_of_move(automaton, graph, arrow)),
        );
        let problem = match unmade.is_empty() {
            true => format!("after this run nothing can happen, so it never reaches {goal_name:?}"),
            false => {
                format!("after this run nothing has to happen, so it may never reach {goal_name:?}")
            }
        };
        return Some(Suspect { ending: Ending::Rests(unmade), ..graph.suspect(node, problem) });
    }
    let fairness = Fairness { automaton, graph, duty: &|arrow| duties[arrow] };
    let parts = fairness.endless((0..graph.arrows.len()).collect());
    let is_between_moves = |&node: &u32| !automaton.timing(graph.location(node)).is_in_move;
    let starts =
        parts.iter().filter_map(|part| Some((fairness.nodes(part).find(is_between_moves)?, part)));
    let (start, part) = starts.min_by_key(|&(start, _)| start)?;
    let arrows = fairness.short_loop(part, start);
    let edge = |&arrow: &usize| Edge {
        label: graph.arrows[arrow].label,
        to: graph.location(graph.arrows[arrow].to),
    };
    let ending =
        Ending::Loops(arrows.iter().map(edge).collect(), unmade_moves(automaton, graph, &arrows));
    Some(Suspect {
        ending,
        ..graph.suspect(start, format!("this run never reaches {goal_name:?}"))
    })
}

/// For each arrow of the graph, the duty that a run does by taking it.
fn duties<W: Searchable>(automaton: &Automaton<'_, W>, graph: &Graph<W>) -> Vec<Option<Duty>> {
    let (tests, mut fair, mut duties) = (&automaton.check.fair, Vec::new(), Vec::new());
    for arrows in graph.arrows.chunk_by(|one, other| one.from == other.from) {
        let moves = automaton.moves(graph.location(arrows[0].from));
        duties.extend(arrows.iter().map(|arrow| match automaton.action(arrow.label) {
            Action::Move(place) => {
                let action = &moves[place as usize];
                if !fair.contains(action) && tests.iter().any(|is_fair| is_fair(action)) {
                    fair.push(action.clone());
                }
                fair.iter().position(|known| known == action).map(Duty::Move)
            }
            Action::Fire(machine) | Action::Settle(machine) => Some(Duty::Call(machine)),
            Action::Expire(..) => None,
        }));
    }
    duties
}

fn name_of_move<W: Searchable>(
    automaton: &Automaton<'_, W>,
    graph: &Graph<W>,
    arrow: usize,
) -> Option<String> {
    let (from, action) = (graph.arrows[arrow].from, automaton.action(graph.arrows[arrow].label));
    matches!(action, Action::Move(_)).then(|| automaton.step(graph.location(from), action).name())
}

/// The names of the moves that are possible somewhere in a loop, and that it never makes.
fn unmade_moves<W: Searchable>(
    automaton: &Automaton<'_, W>,
    graph: &Graph<W>,
    arrows: &[usize],
) -> Vec<String> {
    let name = |arrow| name_of_move(automaton, graph, arrow);
    let mut names = super::automaton::Numbered::from_iter(arrows.iter().copied().filter_map(name));
    let made = names.len();
    names.extend(
        arrows
            .iter()
            .flat_map(|&arrow| graph.arrows_from(graph.arrows[arrow].from))
            .filter_map(name),
    );
    names.into_iter().skip(made).collect()
}
