//! What the page shows of a recording: some of its instances, and a stretch of one's steps.

use super::sequence::{self, Sequence};
use super::watched::Watched;
use crate::picture::branch_key;
use crate::recording::{Instance, InstanceId, Kind, Recording, Step, Vocabulary};
use fsm_chart::Tree;
use serde::{Deserialize, Serialize};

const MOST_LISTED: usize = 100;
const STRETCH: usize = 200;

/// A step's position counts the instance's steps before it, with those that were dropped.
#[derive(Deserialize)]
pub struct Query {
    /// The label of the machine on show.
    machine: String,
    /// Words that a listed instance must have.
    filter: String,
    /// Without one, it is the first of the machine on show, or else the first of all.
    instance: Option<InstanceId>,
    /// The position of the step on show. Without one, it is the newest.
    at: Option<usize>,
    /// The instance that this position is of, if the user has just chosen another.
    previous: Option<InstanceId>,
    /// Where the page's stretch begins. It stays there while it holds the step on show.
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

#[derive(Serialize)]
struct Listed {
    id: InstanceId,
    name: String,
    /// Its fields and its place.
    more: String,
    leaves: String,
}

#[derive(Serialize)]
struct Chosen<'c> {
    id: InstanceId,
    name: String,
    /// The label of its chart, if that is in the files.
    machine: Option<&'c str>,
    /// The positions of its oldest step that is kept, of the step on show, and of the next to come.
    first: usize,
    at: usize,
    end: usize,
    /// The number of the step on show in the whole recording, unless the page follows the newest.
    #[serde(skip)]
    cursor: Option<u64>,
    steps: Vec<Row<'c>>,
    /// These two are of the step on show.
    active: Vec<u16>,
    branches: Vec<String>,
    sequence: Option<Sequence<'c>>,
    /// States and branches.
    unreached: Option<(Vec<u16>, Vec<String>)>,
}

#[derive(Serialize)]
struct Row<'r> {
    position: usize,
    kind: Kind,
    text: &'r str,
    seconds: Option<f64>,
    count: u32,
    notes: &'r str,
}

pub fn answer<'p>(recording: &'p Recording, watched: &'p Watched, query: &Query) -> Playback<'p> {
    let chart_of = |own: &Instance| watched.recorded(&own.machine, &own.active, &query.machine);
    let (filter, all) = (query.filter.to_lowercase(), || recording.instances.iter());
    let mut matching = all().filter(|(_, own)| matches(own, &filter));
    let chosen = query.instance.and_then(|id| recording.instances.get_key_value(&id));
    let chosen = chosen.or_else(|| {
        all().find(|own| chart_of(own.1).is_some_and(|chart| chart.0 == query.machine))
    });
    let mut remarks = recording.remarks();
    let chosen =
        chosen.or(all().next()).map(|(&id, _)| choose(recording, watched, query, id, &mut remarks));
    let cursor = chosen.as_ref().and_then(|own| own.cursor);
    let listed = matching.by_ref().take(MOST_LISTED).map(|(&id, own)| Listed {
        id,
        name: own.name.to_string(),
        more: format!("{} {}", own.fields, own.place).trim().to_owned(),
        leaves: leaves(active_at(recording, own, cursor), chart_of(own).map(|chart| chart.1)),
    });
    let listed = Vec::from_iter(listed);
    Playback {
        remarks,
        status: recording.status.as_deref(),
        step_count: recording.step_count(),
        other_lines: recording.other_lines,
        instance_count: recording.instances.len(),
        matching: listed.len() + matching.count(),
        listed,
        chosen,
    }
}

/// A word that ends in a digit must end there in the text too, so that `id=7` doesn't find `id=70`.
fn matches(instance: &Instance, filter: &str) -> bool {
    if filter.is_empty() {
        return true;
    }
    let text =
        format!("{} {} {} {}", instance.name, instance.place, instance.fields, instance.active)
            .to_lowercase();
    let is_digit = |own: char| own.is_ascii_digit();
    filter.split_whitespace().all(|word| {
        text.match_indices(word).any(|(at, _)| {
            !(word.ends_with(is_digit) && text[at + word.len()..].starts_with(is_digit))
        })
    })
}

/// Its states at the time of this step of any instance, or else now.
fn active_at<'a>(recording: &'a Recording, own: &'a Instance, cursor: Option<u64>) -> &'a str {
    let Some(cursor) = cursor else { return &own.active };
    let later = own.steps.partition_point(|&number| number <= cursor);
    later.checked_sub(1).map_or("", |last| &recording.step(own.steps[last]).active)
}

fn leaves(active: &str, machine: Option<&Vocabulary>) -> String {
    let has_inside = |name: &str| {
        machine.is_some_and(|own| own.state(name).is_some_and(|state| !own.tree.is_leaf(state)))
    };
    Vec::from_iter(active.split(',').filter(|name| !has_inside(name))).join(", ")
}

/// The position that an instance had come to at the step on show of the previous instance.
fn same_moment(recording: &Recording, own: &Instance, query: &Query) -> Option<usize> {
    let previous = recording.instances.get(&query.previous?)?;
    let cursor =
        recording.last_of_move(*previous.steps.get(query.at?.checked_sub(previous.dropped)?)?);
    Some(own.dropped + own.steps.partition_point(|&number| number <= cursor).saturating_sub(1))
}

fn choose<'c>(
    recording: &'c Recording,
    watched: &'c Watched,
    query: &Query,
    id: InstanceId,
    remarks: &mut Vec<String>,
) -> Chosen<'c> {
    let own = &recording.instances[&id];
    let (first, end) = (own.dropped, own.dropped + own.steps.len());
    let at = same_moment(recording, own, query).or(query.at).unwrap_or(end);
    let at = at.min(end.saturating_sub(1)).max(first);
    let from = match (query.at, query.from) {
        (None, _) => end.saturating_sub(STRETCH),
        (Some(_), Some(from)) if (from..from + STRETCH).contains(&at) => from,
        (Some(_), _) => at.saturating_sub(STRETCH / 2),
    };
    let rows = (from.max(first)..end.min(from + STRETCH)).map(|position| {
        let Step { kind, line, seconds, count, notes, .. } =
            recording.step(own.steps[position - first]);
        Row { position, kind: *kind, text: line, seconds: *seconds, count: *count, notes }
    });
    let number = own.steps.get(at - first).copied();
    let step = number.map(|number| recording.step(number));
    let active = step.filter(|_| query.at.is_some()).map_or(&own.active, |step| &step.active);
    let (label, machine) = watched.recorded(&own.machine, active, &query.machine).unzip();
    let states = Vec::from_iter(machine.iter().flat_map(|machine| machine.active(active)));
    if machine.is_none() {
        remarks.push(format!("There is no machine `{}` in these files.", own.machine));
    } else if states.contains(&None) {
        remarks.push(
            "The chart lacks states that the recording has. It may have been edited since.".into(),
        );
    }
    let meaning = step.zip(machine).and_then(|(step, machine)| machine.lines.get(&*step.line));
    let unreached =
        machine.filter(|_| query.unreached).and_then(|own| recording.coverage.unreached(own));
    if query.unreached && machine.is_some() && unreached.is_none() {
        remarks.push(
            "This recording doesn't show every step, so it can't tell what was never reached."
                .into(),
        );
    }
    let cursor = number.filter(|_| query.at.is_some()).map(|number| recording.last_of_move(number));
    Chosen {
        id,
        name: own.name.to_string(),
        machine: label,
        first,
        at,
        end,
        cursor,
        steps: rows.collect(),
        active: states.into_iter().flatten().map(|state| state.0).collect(),
        branches: meaning.iter().flat_map(|own| &own.branches).copied().map(branch_key).collect(),
        sequence: query.sequence.then(|| sequence::around(recording, watched, id, cursor)),
        unreached: unreached.map(|(states, branches)| {
            (
                states.iter().map(|state| state.0).collect(),
                branches.into_iter().map(branch_key).collect(),
            )
        }),
    }
}
