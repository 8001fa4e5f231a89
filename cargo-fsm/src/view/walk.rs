//! A person's moves, followed by the prover's rules.

use crate::picture::branch_key;
use fsm_chart::search::walk::{Outcome, Walk};
use fsm_chart::search::{Assumption, Stimulus};
use fsm_chart::{BranchId, Chart, EventIds, MACHINE, NodeId, TransitionId, Trigger};
use serde::{Deserialize, Serialize};

/// One move of a walk. It is kept by its wording, so that a walk outlasts an edit of the chart as
/// far as it still fits.
#[derive(Deserialize)]
pub struct Move {
    stimulus: String,
    answers: Vec<String>,
}

/// Where a walk has led, and what can be done next.
#[derive(Default, Serialize)]
pub struct Position {
    /// One frame for each move that is complete.
    frames: Vec<Frame>,
    /// The answers to choose from, if the next move needs another.
    answers: Vec<String>,
    /// Each of the chart's events, whether or not it is possible now.
    events: Vec<String>,
    offers: Vec<Offer>,
    /// Why the next move can't be made.
    problem: Option<String>,
}

/// A move that is possible now.
#[derive(Serialize)]
struct Offer {
    stimulus: String,
    /// The branches that the move may set off, so that a click on their lines can make it.
    branches: Vec<String>,
}

#[derive(Serialize)]
struct Frame {
    text: String,
    assumed: Vec<String>,
    /// The active states, by their numbers in the picture.
    active: Vec<u16>,
    taken: Vec<String>,
}

pub fn follow(chart: &Chart<'_>, max_steps: usize, moves: &[Move]) -> Position {
    let (mut walk, mut position) = (Walk::new(chart, max_steps), Position::default());
    let events = EventIds::new(0, chart.events.len());
    position.events = events.map(|event| wording(chart, Stimulus::Event(event))).collect();
    for next in moves {
        match make(chart, &mut walk, next) {
            Ok(frame) => position.frames.push(frame),
            Err(Stop::Asks(answers)) => return Position { answers, ..position },
            Err(Stop::Fails(why)) => {
                position.problem = Some(format!("`{}` {why}.", next.stimulus));
                break;
            }
        }
    }
    let active = position.frames.last().map_or(&[][..], |frame| &frame.active);
    for (text, stimulus) in stimuli(chart, &walk) {
        let is_live = |source: NodeId| source == MACHINE || active.contains(&source.0);
        let ids = (0..chart.transitions.len()).map(TransitionId::at);
        let matching = ids.filter(|&id| {
            is_live(chart.transitions[id.index()].source) && sets_off(chart, stimulus, id)
        });
        let branches = matching.flat_map(|transition| {
            let numbers = 0..chart.transitions[transition.index()].branches.all().len();
            numbers.map(move |number| branch_key(BranchId { transition, number }))
        });
        position.offers.push(Offer { stimulus: text, branches: branches.collect() });
    }
    position
}

enum Stop {
    Asks(Vec<String>),
    Fails(&'static str),
}

fn make(chart: &Chart<'_>, walk: &mut Walk<'_>, next: &Move) -> Result<Frame, Stop> {
    const STALE: Stop = Stop::Fails("no longer fits the chart, so the walk ends before it");
    let (_, stimulus) =
        stimuli(chart, walk).into_iter().find(|(text, _)| *text == next.stimulus).ok_or(STALE)?;
    let mut answers = Vec::new();
    loop {
        match walk.go(stimulus, &answers) {
            Outcome::Asks(choices) => {
                let choices = distinct(choices.into_iter().map(|assumption| {
                    assumption.map_or("otherwise".into(), |assumption| phrase(chart, assumption))
                }));
                let Some(given) = next.answers.get(answers.len()) else {
                    return Err(Stop::Asks(choices));
                };
                answers.push(choices.iter().position(|choice| choice == given).ok_or(STALE)?);
            }
            Outcome::Settled(stage, taken) => {
                return Ok(Frame {
                    text: next.stimulus.clone(),
                    assumed: stage
                        .assumptions
                        .into_iter()
                        .map(|assumption| phrase(chart, assumption))
                        .collect(),
                    active: stage.active.iter().map(|state| state.0).collect(),
                    taken: taken.into_iter().map(branch_key).collect(),
                });
            }
            Outcome::Panics => {
                return Err(Stop::Fails(
                    "would panic: a queue overflows, or the machine never settles",
                ));
            }
            Outcome::DoesNotFit => return Err(STALE),
        }
    }
}

fn stimuli(chart: &Chart<'_>, walk: &Walk<'_>) -> Vec<(String, Stimulus)> {
    let all = walk.stimuli();
    distinct(all.iter().map(|&stimulus| wording(chart, stimulus))).into_iter().zip(all).collect()
}

fn wording(chart: &Chart<'_>, stimulus: Stimulus) -> String {
    let mut text = String::new();
    let _ = stimulus.write(chart, &mut text);
    text
}

fn phrase(chart: &Chart<'_>, assumption: Assumption) -> String {
    let mut text = String::new();
    let _ = assumption.write(chart, &mut text);
    text
}

/// Adds a number to each text that repeats an earlier one.
fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let texts = Vec::from_iter(texts);
    let numbered = |(place, text): (usize, &String)| match texts[..place]
        .iter()
        .filter(|other| *other == text)
        .count()
    {
        0 => text.clone(),
        earlier => format!("{text} ({})", earlier + 1),
    };
    texts.iter().enumerate().map(numbered).collect()
}

fn sets_off(chart: &Chart<'_>, stimulus: Stimulus, id: TransitionId) -> bool {
    let transition = &chart.transitions[id.index()];
    match stimulus {
        Stimulus::Event(event) => transition.events.all().iter().any(|named| named.event == event),
        Stimulus::Timer(timer) => timer == id,
        Stimulus::Update => transition.trigger == Trigger::Update,
        Stimulus::Children => transition.trigger == Trigger::ChildDone,
        Stimulus::Recheck => transition.trigger == Trigger::Always,
        _ => false,
    }
}
