//! A parent and its children as a sequence diagram: a lane for each, and a row for each step.

use crate::recording::{Instance, InstanceId, Kind, Recording, Step, StepNumber};
use serde::Serialize;
use std::collections::{BTreeSet, HashMap};

/// How many rows come up to the step on show, and how many after it.
const BEFORE: usize = 60;
const AFTER: usize = 20;
const PARENT_LANE: usize = 1;

#[derive(Serialize)]
pub struct Sequence<'s> {
    /// The lanes' names. The first lane stands for whatever calls the parent.
    lanes: Vec<String>,
    rows: Vec<Row<'s>>,
    /// The row of the step on show, or the last before that.
    current: Option<usize>,
}

/// An arrow between two lanes, or a note on one.
#[derive(Serialize)]
struct Row<'r> {
    from: usize,
    to: usize,
    kind: Kind,
    text: &'r str,
    seconds: Option<f64>,
}

/// The diagram of the chosen instance and its children. If it has no children, this is the diagram
/// of its parent. `moment` is the number of the step on show, unless that is the newest.
pub fn around<'s>(
    recording: &'s Recording,
    chosen: InstanceId,
    moment: Option<StepNumber>,
) -> Sequence<'s> {
    let mut children = HashMap::<_, Vec<_>>::new();
    for (&id, instance) in &recording.instances {
        children.entry(instance.parent).or_default().push(id);
    }
    let parent = recording.instances[&chosen]
        .parent
        .filter(|parent| recording.instances.contains_key(parent));
    let root = parent.filter(|_| !children.contains_key(&Some(chosen))).unwrap_or(chosen);
    // Each list is taken out, so even a log in which a machine is its own ancestor comes to an end.
    let (mut family, mut open) = (BTreeSet::new(), vec![root]);
    while let Some(id) = open.pop() {
        family.insert(id);
        open.extend(children.remove(&Some(id)).unwrap_or_default());
    }
    let (numbers, current) = window(recording, &family, moment.unwrap_or(StepNumber::MAX));
    let steps = Vec::from_iter(numbers.into_iter().map(|number| recording.step(number)));
    let callers = steps.iter().filter_map(|step| recording.instances[&step.instance].parent);
    let involved = steps.iter().map(|step| step.instance).chain(callers);
    let others = BTreeSet::from_iter(involved.filter(|id| *id != root && family.contains(id)));
    let members = Vec::from_iter([root].into_iter().chain(others));
    let lane_of = |id: Option<InstanceId>| {
        members.iter().position(|&member| Some(member) == id).map_or(0, |at| at + 1)
    };
    let rows = steps.into_iter().map(|step| {
        let instance = &recording.instances[&step.instance];
        row(step, lane_of(Some(step.instance)), lane_of(instance.parent))
    });
    let caller =
        recording.instances[&root].parent.filter(|parent| recording.instances.contains_key(parent));
    let lanes = [caller].into_iter().chain(members.iter().copied().map(Some));
    let lanes = lanes.map(|instance| lane_name(instance.map(|id| &recording.instances[&id])));
    Sequence { lanes: lanes.collect(), rows: rows.collect(), current }
}

/// The numbers of the family's steps that get a row, and the place of the last up to the moment.
fn window(
    recording: &Recording,
    family: &BTreeSet<InstanceId>,
    moment: StepNumber,
) -> (Vec<StepNumber>, Option<usize>) {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for instance in family.iter().map(|id| &recording.instances[id]) {
        let split = instance.steps.partition_point(|&number| number <= moment);
        let has_row = |&&number: &&StepNumber| has_row(recording.step(number), instance);
        before.extend(instance.steps.range(..split).rev().filter(has_row).take(BEFORE));
        after.extend(instance.steps.range(split..).filter(has_row).take(AFTER));
    }
    before.sort_unstable();
    after.sort_unstable();
    before.drain(..before.len().saturating_sub(BEFORE));
    after.truncate(AFTER);
    let current = before.len().checked_sub(1);
    ([before, after].concat(), current)
}

/// Whether the diagram shows a step. A transition's row stands for its exits and entries.
fn has_row(step: &Step, instance: &Instance) -> bool {
    !step.is_polled
        && (!matches!(step.kind, Kind::Enter | Kind::Exit) || step.is_of_machine(instance))
}

fn row(step: &Step, lane: usize, caller: usize) -> Row<'_> {
    let name = step.line.split_once(' ').map_or("", |(_, name)| name);
    let (from, to, text) = match step.kind {
        Kind::Receive => (caller, lane, name),
        Kind::Emit => (lane, caller, name),
        Kind::Enter => (caller, lane, "start"),
        Kind::Exit => (lane, lane, "end"),
        _ => (lane, lane, &*step.line),
    };
    // A child counts its time from its own start.
    Row { from, to, kind: step.kind, text, seconds: step.seconds.filter(|_| lane == PARENT_LANE) }
}

fn lane_name(instance: Option<&Instance>) -> String {
    match instance {
        None => "outside".to_owned(),
        Some(instance) if instance.parent.is_some() && !instance.place.is_empty() => {
            format!("{}: {}", instance.place, instance.machine)
        }
        Some(instance) => instance.name.to_string(),
    }
}
