//! What the page shows of a recording: some of its instances, and a window on one's steps.
//!
//! A step's *number* counts the steps of all instances before it, and its *position* only those of
//! its own. Both count the steps that have been dropped. The *moment* is the number of the step on show.

use super::instances::{self, Listed};
use super::sequence::{self, Sequence};
use super::watched::Watched;
use crate::picture::branch_key;
use crate::recording::{Instance, InstanceId, Kind, Recording, Step, StepNumber, Vocabulary};
use serde::{Deserialize, Serialize};

const WINDOW: usize = 200;

#[derive(Deserialize)]
pub struct Query {
    /// The label of the machine on show.
    machine: Option<String>,
    /// Words that a listed instance must have.
    filter: String,
    /// The instance to show. The default is the first instance of the machine on show, or else the
    /// first of all.
    instance: Option<InstanceId>,
    /// The position of a step to go to.
    at: Option<usize>,
    /// The moment to stay at, if there is no `at`. With neither, the page follows the newest step.
    moment: Option<StepNumber>,
    /// Where the page's window begins. It stays there while it holds the step on show.
    from: Option<usize>,
    sequence: bool,
    unreached: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Playback<'p> {
    remarks: Vec<String>,
    status: Option<&'p str>,
    step_count: usize,
    other_lines: u64,
    instance_count: usize,
    matching: usize,
    listed: Vec<Listed>,
    chosen: Option<Chosen<'p>>,
}

impl Playback<'_> {
    /// Where the page has stopped, unless it follows the newest step.
    pub fn moment(&self) -> Option<StepNumber> {
        self.chosen.as_ref()?.moment
    }
}

/// The instance on show.
#[derive(Serialize)]
struct Chosen<'c> {
    id: InstanceId,
    /// The label of its chart, if that is in the files.
    machine: Option<&'c str>,
    moment: Option<StepNumber>,
    /// The position of the instance's oldest step that is kept.
    first: usize,
    /// The position of the next step to come.
    end: usize,
    /// The position of the step on show, unless the moment is before the instance's first step.
    at: Option<usize>,
    steps: Vec<Row<'c>>,
    /// This field and the next are for the step on show.
    active: Vec<u16>,
    branches: Vec<String>,
    sequence: Option<Sequence<'c>>,
    unreached: Option<Unreached>,
}

/// What no instance of the machine has reached, by the numbers and keys of the picture.
#[derive(Serialize)]
struct Unreached {
    states: Vec<u16>,
    branches: Vec<String>,
    /// The states that have any of those inside them. The page marks the ones that are folded.
    around: Vec<u16>,
}

#[derive(Serialize)]
struct Row<'r> {
    position: usize,
    kind: Kind,
    text: &'r str,
    seconds: Option<f64>,
    count: u32,
    /// The recorded fields are here only if they have changed.
    notes: &'r str,
}

pub fn answer<'p>(recording: &'p Recording, watched: &'p Watched, query: &Query) -> Playback<'p> {
    let on_show = query.machine.as_deref().unwrap_or_default();
    let is_on_show = |instance: &Instance| {
        watched
            .recorded(&instance.machine, &instance.active, on_show)
            .is_some_and(|(label, _)| label == on_show)
    };
    let asked = query.instance.filter(|id| recording.instances.contains_key(id));
    let first = || {
        recording
            .instances
            .iter()
            .find(|(_, instance)| is_on_show(instance))
            .or(recording.instances.first_key_value())
    };
    let mut remarks = recording.remarks();
    let chosen = asked
        .or_else(|| Some(*first()?.0))
        .map(|id| choose(recording, watched, query, id, &mut remarks));
    let moment = chosen.as_ref().and_then(|chosen| chosen.moment);
    let (listed, matching) = instances::list(recording, watched, &query.filter, moment);
    Playback {
        remarks,
        status: recording.status.as_deref(),
        step_count: recording.step_count(),
        other_lines: recording.other_lines,
        instance_count: recording.instances.len(),
        matching,
        listed,
        chosen,
    }
}

fn choose<'c>(
    recording: &'c Recording,
    watched: &'c Watched,
    query: &Query,
    id: InstanceId,
    remarks: &mut Vec<String>,
) -> Chosen<'c> {
    let instance = &recording.instances[&id];
    let (first, end) = (instance.dropped, instance.dropped + instance.steps.len());
    let wanted = query
        .at
        .and_then(|at| instance.steps.get(at.saturating_sub(first)).or(instance.steps.back()));
    let moment = wanted.map(|&number| recording.last_of_move(number)).or(query.moment);
    let mut so_far = recording.steps_until(instance, moment);
    let (at, step) = (so_far.len().checked_sub(1).map(|last| first + last), so_far.next());
    let from = match (moment, query.from, at.unwrap_or(first)) {
        (None, ..) => end.saturating_sub(WINDOW),
        (_, Some(from), at) if (from..from + WINDOW).contains(&at) => from,
        (.., at) => at.saturating_sub(WINDOW / 2),
    };
    let active = recording.active_at(instance, moment);
    let (label, machine) = watched
        .recorded(&instance.machine, active, query.machine.as_deref().unwrap_or_default())
        .unzip();
    match machine {
        None => remarks.push(format!("There is no machine `{}` in these files.", instance.machine)),
        Some(machine) if !recording.coverage.fits(machine) => remarks.push(
            "The recording has states or transitions that the chart lacks. That may have been edited since.".into(),
        ),
        Some(_) => {}
    }
    let meaning = step.zip(machine).and_then(|(step, machine)| machine.lines.get(&*step.line));
    Chosen {
        id,
        machine: label,
        moment,
        first,
        end,
        at,
        steps: rows(recording, instance, from.max(first)..end.min(from + WINDOW)),
        active: machine
            .iter()
            .flat_map(|machine| machine.active(active))
            .flatten()
            .map(|state| state.0)
            .collect(),
        branches: meaning
            .iter()
            .flat_map(|meaning| &meaning.branches)
            .copied()
            .map(branch_key)
            .collect(),
        sequence: query.sequence.then(|| sequence::around(recording, id, moment)),
        unreached: machine
            .filter(|_| query.unreached)
            .and_then(|machine| unreached(recording, machine, remarks)),
    }
}

fn rows<'r>(
    recording: &'r Recording,
    instance: &Instance,
    positions: std::ops::Range<usize>,
) -> Vec<Row<'r>> {
    let mut last_notes = "";
    let rows = positions.map(|position| {
        let Step { kind, line, seconds, count, notes, .. } =
            recording.step(instance.steps[position - instance.dropped]);
        let is_repeated =
            std::mem::replace(&mut last_notes, notes) == &**notes && !instance.fields.is_empty();
        Row {
            position,
            kind: *kind,
            text: line,
            seconds: *seconds,
            count: *count,
            notes: if is_repeated { "" } else { notes },
        }
    });
    rows.collect()
}

fn unreached(
    recording: &Recording,
    machine: &Vocabulary,
    remarks: &mut Vec<String>,
) -> Option<Unreached> {
    let Some(unreached) = recording.coverage.unreached(machine) else {
        remarks.push(
            "This recording doesn't show every step, so it can't tell what was never reached."
                .into(),
        );
        return None;
    };
    Some(Unreached {
        states: unreached.states.iter().map(|state| state.0).collect(),
        branches: unreached.branches.into_iter().map(branch_key).collect(),
        around: unreached.around.iter().map(|state| state.0).collect(),
    })
}
