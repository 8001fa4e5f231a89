//! The search of every state, at every instant.
//!
//! The real machines give an [`automaton`]. The search of its [`graph`] keeps the values of timers as
//! [`zone`]s. What it finds is only a suspect until a [`schedule`] has given it real durations.

mod automaton;
mod cycles;
mod eventually;
mod fairness;
mod graph;
mod reach;
mod schedule;
mod timing;
mod zone;

use super::gap::{Gap, Obstacle};
use super::goal::{Claim, Goal};
use super::hooks;
use super::step::{self, Step};
use super::{Check, Failure, Test, World};
use automaton::{Action, Automaton, Edge, Halt};
use core::hash::Hash;
use graph::{Graph, Plan, Precision, Sought, Stop};
use std::{format, string::String, vec, vec::Vec};
use zone::{Pick, Zone};

/// How many rounds of a loop get real durations. Only the first is printed. The others keep it from
/// ending with values that can't go on.
const ROUNDS_SCHEDULED: usize = 3;
/// The limit for the search at timers alone, once an exact search has failed to confirm a problem.
/// It could add little but rounds of a cycle.
const LIMIT_AFTER_EXACT_SEARCH: usize = 10_000;
/// A loop whose zones still change after this many rounds counts as unconfirmed.
const MOST_ROUNDS: usize = 1000;

pub(super) trait Searchable: World + Clone + Eq + Hash {}

impl<W: World + Clone + Eq + Hash> Searchable for W {}

/// How far a search got that found nothing wrong.
pub(super) struct Explored {
    pub states: usize,
    pub is_cut_off: bool,
    pub out_of_bounds: usize,
    /// By goal: the number of states for which the search can't tell whether the goal is met.
    /// `None` if that number isn't known either.
    pub undecided: Vec<Option<usize>>,
    pub gaps: Vec<Gap>,
}

/// A problem that a graph shows. It may not be real, since the graph may allow values that the real
/// timers never have.
struct Suspect {
    problem: String,
    node: u32,
    /// Those of the node's values that have the problem.
    values: Zone,
    ending: Ending,
}

/// What a run does at a suspect's node.
#[derive(Clone)]
enum Ending {
    /// The run has missed a goal already, or misses it if it never makes these moves.
    Rests(Vec<String>),
    /// The run panics or breaks a property, in this action or else at the node itself.
    Fails(Option<Action>),
    /// The run goes round these edges for ever, and never makes these moves.
    Loops(Vec<Edge>, Vec<String>),
}

/// Why there is no result.
enum Abort {
    Obstacle(Obstacle),
    Failure(Failure),
}

/// Looks at a whole graph, and gives a result or a suspect.
type Judge<'j, W, T> = &'j dyn Fn(&Automaton<'_, W>, &Graph<W>) -> Result<T, Verdict>;

enum Verdict {
    Obstacle(Obstacle),
    Suspect(Suspect),
}

struct Search<'a, W: World> {
    automaton: Automaton<'a, W>,
    /// The run to where the search begins.
    earlier: &'a [Step<W::Move>],
    limit: usize,
}

impl Explored {
    pub fn needs_random_runs(&self) -> bool {
        self.is_cut_off || self.gaps.iter().any(|gap| matches!(gap, Gap::BetweenTimers(_)))
    }
}

impl<W: World + Clone + Eq + Hash> Check<'_, W> {
    /// Searches from the end of the run `earlier`.
    ///
    /// If the search can't cover every instant, it starts again and makes moves only at timers. The
    /// goals are then left undecided, because a move at another instant might still reach them.
    pub(super) fn explore(&self, earlier: &[Step<W::Move>]) -> Result<Explored, Failure> {
        let obstacle =
            match Search::run(self, earlier, self.covers_every_instant, self.limit, &self.goals) {
                Ok(explored) => return Ok(explored),
                Err(Abort::Failure(failure)) => return Err(failure),
                Err(Abort::Obstacle(obstacle)) => obstacle,
            };
        hooks::forget_coverage();
        let is_unconfirmed = matches!(obstacle, Obstacle::Unconfirmed(_));
        let limit =
            if is_unconfirmed { self.limit.min(LIMIT_AFTER_EXACT_SEARCH) } else { self.limit };
        match Search::run(self, earlier, false, limit, &[]) {
            Ok(explored) => Ok(Explored {
                undecided: vec![None; self.goals.len()],
                gaps: [vec![Gap::BetweenTimers(obstacle)], explored.gaps].concat(),
                ..explored
            }),
            Err(Abort::Failure(failure)) => Err(failure),
            Err(Abort::Obstacle(_)) => panic!(
                "a run that failed in the search doesn't fail when it is made again; all that can \
                 change must be in the world, and `Eq` must see it"
            ),
        }
    }
}

impl<'a, W: Searchable> Search<'a, W> {
    fn run(
        check: &'a Check<'a, W>,
        earlier: &'a [Step<W::Move>],
        has_marks: bool,
        limit: usize,
        goals: &[Goal<'_, W>],
    ) -> Result<Explored, Abort> {
        let automaton = Automaton::new(check, earlier, has_marks).map_err(|halt| match halt {
            Halt::Obstacle(obstacle) => Abort::Obstacle(obstacle),
            Halt::Problem(problem, _) => Abort::Failure(check.failure(problem, earlier)),
        })?;
        let mut search = Search { automaton, earlier, limit };
        let keeps_arrows = goals.iter().any(|goal| !goal.claim.is_certain());
        let mut explored = search.verify(None, keeps_arrows, &|automaton, graph| {
            Ok(Explored {
                states: count_states(automaton, graph, graph.all()),
                is_cut_off: graph.is_cut_off(),
                out_of_bounds: count_states(automaton, graph, graph.out_of_bounds.iter().copied()),
                undecided: reach::judge_possible_goals(automaton, graph, goals)?,
                gaps: Vec::from_iter((!graph.abandoned.is_empty()).then_some(Gap::FailingEvery)),
            })
        })?;
        for (goal, undecided) in goals.iter().zip(&mut explored.undecided) {
            if let Claim::WillReach(name) = &goal.claim {
                *undecided = search.verify_certain(name, &goal.is_reached)?;
            }
        }
        explored.gaps.extend(search.automaton.has_own_time.then_some(Gap::OwnTime));
        Ok(explored)
    }

    /// Checks a goal of `eventually`. Returns the number of states for which it can't tell.
    fn verify_certain(
        &mut self,
        name: &str,
        is_reached: &Test<'_, W>,
    ) -> Result<Option<usize>, Abort> {
        let mut world = (self.automaton.check.start)();
        for end in 1..=self.earlier.len() {
            if is_reached(&world) {
                return Ok(Some(0));
            }
            step::make_last(&mut world, &self.earlier[..end]);
        }
        self.verify(Some(is_reached), true, &|automaton, graph| {
            if let Some(suspect) = eventually::find_miss(automaton, graph, name) {
                return Err(Verdict::Suspect(suspect));
            }
            Ok((!graph.is_cut_off()).then(|| count_states(automaton, graph, graph.unfollowed())))
        })
    }

    /// Searches with ever more precision, until there is no suspect, or one is confirmed.
    fn verify<T>(
        &mut self,
        end: Option<&Test<'_, W>>,
        keeps_arrows: bool,
        judge: Judge<'_, W, T>,
    ) -> Result<T, Abort> {
        let mut doubt: Option<(Suspect, Sought)> = None;
        let finest = end.map(|_| Precision::Distinct);
        for precision in [Precision::Widened, Precision::Exact].into_iter().chain(finest) {
            let sought =
                doubt.as_ref().filter(|_| precision == Precision::Exact).map(|(_, sought)| sought);
            self.automaton.tries_ties_first = doubt.is_some();
            let plan = Plan { precision, limit: self.limit, keeps_arrows, end, sought };
            let (graph, result) = Graph::search(&mut self.automaton, &plan);
            let verdict = match (result, &doubt) {
                (Err(Stop::Halt(halt)), _) => verdict_at(&graph, graph.next, halt),
                (Err(Stop::Sought(values)), Some((Suspect { problem, ending, .. }, _))) => {
                    let (problem, ending) = (problem.clone(), ending.clone());
                    Verdict::Suspect(Suspect { problem, node: graph.next, values, ending })
                }
                _ => match judge(&self.automaton, &graph) {
                    Ok(_)
                        if doubt.is_some()
                            && (graph.is_cut_off() || !graph.abandoned.is_empty()) =>
                    {
                        break;
                    }
                    Ok(result) => return Ok(result),
                    Err(verdict) => verdict,
                },
            };
            let suspect = match verdict {
                Verdict::Obstacle(obstacle) => return Err(Abort::Obstacle(obstacle)),
                Verdict::Suspect(suspect) => suspect,
            };
            // The earliest times read best. The middle ones give the hints, as they leave the most room.
            let confirm = |pick| self.confirm(&graph, &suspect, pick).map_err(Abort::Failure);
            let hints = confirm(Pick::Most)
                .and_then(|_| confirm(Pick::Least))
                .and_then(|_| confirm(Pick::Middle))?;
            let is_for_goal = !matches!(suspect.ending, Ending::Fails(_));
            let place = is_for_goal.then(|| (graph.location(suspect.node), suspect.values.clone()));
            doubt = Some((suspect, Sought { place, hints }));
        }
        let problem = doubt.map(|(suspect, _)| suspect.problem).unwrap_or_default();
        Err(Abort::Obstacle(Obstacle::Unconfirmed(problem)))
    }

    /// Looks for a real run that has the suspect's problem, and returns that run as the error. If
    /// there is none, it returns hints for an exact search. There are hints only if timers were
    /// widened on the way.
    fn confirm(
        &self,
        graph: &Graph<W>,
        suspect: &Suspect,
        pick: Pick,
    ) -> Result<schedule::Hints, Failure> {
        let (automaton, check) = (&self.automaton, self.automaton.check);
        let Suspect { problem, node, values, ending } = suspect;
        let run = match ending {
            Ending::Rests(_) => graph.schedule(automaton, *node, &[], Some((values, None)), pick),
            Ending::Fails(action) => {
                graph.schedule(automaton, *node, &[], Some((values, *action)), pick)
            }
            Ending::Loops(edges, _) => {
                graph.schedule(automaton, *node, &edges.repeat(ROUNDS_SCHEDULED), None, pick)
            }
        };
        let Some(run) = run else { return Ok(Vec::new()) };
        if !run.hints.is_empty() {
            return Ok(run.hints);
        }
        let steps = [self.earlier, &run.steps].concat();
        match ending {
            Ending::Rests(unmade) => {
                Err(check.failure(problem.clone(), &steps).with_notes(fairness_note(unmade)))
            }
            Ending::Fails(_) => match check.walk(&mut |_, _, made| steps.get(made).cloned()) {
                (steps, Some(problem)) => Err(check.failure(problem, &steps)),
                (_, None) => Ok(Vec::new()),
            },
            Ending::Loops(edges, _) if !self.is_endless(graph, *node, edges) => Ok(Vec::new()),
            Ending::Loops(edges, unmade) => {
                let first = run.arrivals.len() - 1 - ROUNDS_SCHEDULED * edges.len();
                let steps_before =
                    |arrival: usize| self.earlier.len() + run.arrivals[arrival].steps;
                let (start, end) = (steps_before(first), steps_before(first + edges.len()));
                let failure = check.failure(problem.clone(), &steps[..end]);
                Err(failure.with_notes([loop_note(start, end)]).with_notes(fairness_note(unmade)))
            }
        }
    }

    /// Whether some of a node's values can go round these edges for ever.
    fn is_endless(&self, graph: &Graph<W>, node: u32, edges: &[Edge]) -> bool {
        let round = |zone: &Zone| {
            let start = (graph.location(node), zone.clone());
            let end = edges.iter().try_fold(start, |(location, zone), edge| {
                let entry = self.automaton.follow(location, zone, edge.label)?;
                Some((edge.to, self.automaton.resting(edge.to, entry)))
            });
            end.map(|(_, zone)| zone)
        };
        let mut seen = automaton::Numbered::default();
        let rounds = core::iter::successors(Some(graph.zone(node).clone()), round);
        rounds.take(MOST_ROUNDS).any(|zone| !seen.insert(zone))
    }
}

/// The loop is the steps after the first `start` and up to `end`. A printed run counts its start too.
fn loop_note(start: usize, end: usize) -> String {
    match (start + 2, end + 1) {
        (first, last) if first == last => format!("step {first} can repeat for ever"),
        (first, last) => format!("steps {first} to {last} can repeat for ever"),
    }
}

fn fairness_note(unmade: &[String]) -> Option<String> {
    (!unmade.is_empty())
        .then(|| format!("if one of {unmade:?} must come at last, list it in `fair`"))
}

fn verdict_at<W: Searchable>(graph: &Graph<W>, node: u32, halt: Halt) -> Verdict {
    match halt {
        Halt::Obstacle(obstacle) => Verdict::Obstacle(obstacle),
        Halt::Problem(problem, action) => Verdict::Suspect(Suspect {
            ending: Ending::Fails(action),
            ..graph.suspect(node, problem)
        }),
    }
}

fn count_states<W: Searchable>(
    automaton: &Automaton<'_, W>,
    graph: &Graph<W>,
    nodes: impl Iterator<Item = u32>,
) -> usize {
    let mut is_counted = vec![false; automaton.locations.len()];
    let locations = nodes
        .map(|node| graph.location(node))
        .filter(|&location| !automaton.timing(location).is_in_move);
    locations
        .filter(|&location| !core::mem::replace(&mut is_counted[location as usize], true))
        .count()
}
