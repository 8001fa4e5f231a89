//! The list of a recording's instances, as they were at one moment.

use super::watched::Watched;
use crate::recording::{Instance, InstanceId, Kind, Recording, StepNumber, Vocabulary};
use fsm_chart::Tree;
use serde::Serialize;

const MOST_LISTED: usize = 100;

#[derive(Serialize)]
pub struct Listed {
    id: InstanceId,
    name: String,
    /// The instance's recorded fields, and its place in its parent or its engine.
    details: String,
    /// Its innermost active states, or why it has none.
    states: String,
}

/// The first instances that match the filter, and how many match in all.
pub fn list(
    recording: &Recording,
    watched: &Watched,
    filter: &str,
    moment: Option<StepNumber>,
) -> (Vec<Listed>, usize) {
    let filter = filter.to_lowercase();
    let mut matching = recording.instances.iter().filter(|(_, instance)| {
        filter.is_empty() || {
            let (details, active) =
                (details(recording, instance, moment), recording.active_at(instance, moment));
            has_words(&format!("{} {details} {active}", instance.name).to_lowercase(), &filter)
        }
    });
    let listed = Vec::from_iter(matching.by_ref().take(MOST_LISTED).map(|(&id, instance)| {
        let machine =
            watched.recorded(&instance.machine, &instance.active, "").map(|(_, machine)| machine);
        let (details, states) =
            (details(recording, instance, moment), states(recording, instance, machine, moment));
        Listed { id, name: instance.name.to_string(), details, states }
    }));
    let count = listed.len() + matching.count();
    (listed, count)
}

/// Whether the text has all the words. A word that ends in a digit must end there in the text too,
/// so that `id=7` doesn't find `id=70`.
fn has_words(text: &str, words: &str) -> bool {
    let is_digit = |letter: char| letter.is_ascii_digit();
    words.split_whitespace().all(|word| {
        let ends_here = |at: usize| {
            !(word.ends_with(is_digit) && text[at + word.len()..].starts_with(is_digit))
        };
        text.match_indices(word).any(|(at, _)| ends_here(at))
    })
}

fn details(recording: &Recording, instance: &Instance, moment: Option<StepNumber>) -> String {
    // If an instance has fields, the notes of its steps are those.
    let step =
        recording.steps_until(instance, moment).next().filter(|_| !instance.fields.is_empty());
    format!("{} {}", step.map_or(&instance.fields, |step| &step.notes), instance.place)
        .trim()
        .to_owned()
}

fn states(
    recording: &Recording,
    instance: &Instance,
    machine: Option<&Vocabulary>,
    moment: Option<StepNumber>,
) -> String {
    let is_leaf = |name: &&str| {
        machine.is_none_or(|machine| {
            machine.state(name).is_none_or(|state| machine.tree.is_leaf(state))
        })
    };
    let leaves = |active: &str| Vec::from_iter(active.split(',').filter(is_leaf)).join(", ");
    let (active, mut steps) =
        (recording.active_at(instance, moment), recording.steps_until(instance, moment));
    match steps.next() {
        None if active.is_empty() && instance.dropped == 0 => "not seen yet".into(),
        Some(last)
            if last.kind == Kind::Exit && last.is_of_machine(instance) && active.is_empty() =>
        {
            let before =
                steps.find(|step| step.kind != Kind::Exit && !leaves(&step.active).is_empty());
            before.map_or("ended".into(), |step| format!("ended in {}", leaves(&step.active)))
        }
        _ => leaves(active),
    }
}
