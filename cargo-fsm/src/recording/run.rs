//! The numbered run of a false claim or a failed check.
//!
//! ```text
//! "all decide alike" is false
//!   1. start -> a: Online (Flight: Sent); b: Idle
//!   2. Send(3) -> a panic
//! ```

use super::{Key, Kind, Recording, Report, Vocabulary};
use fsm_chart::Tree;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

struct Move<'t> {
    call: &'t str,
    /// The machines after the move. Nothing is known after a panic.
    configurations: Option<Vec<Configuration<'t>>>,
    /// What the move assumes, and the fields that it changes.
    notes: Vec<&'t str>,
}

/// The active states of one machine after a move.
struct Configuration<'t> {
    /// Such as `a`, or `a.Flight#2` for the second such child.
    path: String,
    /// For a child: its parent's path, and the name of its own machine.
    child_of: Option<(String, &'t str)>,
    leaves: Vec<&'t str>,
}

/// Records the first run in the text, and says whether there was one.
pub fn read(text: &str, machines: &[Arc<Vocabulary>], recording: &mut Recording) -> bool {
    let (problem, moves) = moves(text);
    let (mut paths, mut by_path) = (Vec::new(), BTreeMap::<&str, Vec<&Configuration<'_>>>::new());
    for configuration in moves.iter().flat_map(|made| &made.configurations).flatten() {
        paths.extend((!by_path.contains_key(&*configuration.path)).then_some(&*configuration.path));
        by_path.entry(&configuration.path).or_default().push(configuration);
    }
    let mut ids = BTreeMap::new();
    for path in paths {
        let configurations = &by_path[path];
        let Some(machine) = machine_of(configurations, machines, recording) else { continue };
        let key = Key::Name(recording.texts.share(path));
        let id = recording.instance(&machine.name, key);
        let parent =
            configurations[0].child_of.as_ref().and_then(|(parent, _)| ids.get(parent.as_str()));
        recording.describe(id, parent.map(|&(id, _, _)| id), "", "");
        ids.insert(path, (id, machine, String::new()));
    }
    for (number, made) in moves.iter().enumerate() {
        let is_last = number + 1 == moves.len();
        let panic = made.configurations.is_none().then_some("It panics.");
        let notes = made.notes.iter().copied().chain(panic).chain(problem.filter(|_| is_last));
        let notes = Vec::from_iter(notes).join("\n");
        let kind = if is_last && problem.or(panic).is_some() { Kind::Fail } else { Kind::Move };
        for (path, (id, machine, active)) in &mut ids {
            if let Some(configurations) = &made.configurations {
                let leaves = configurations
                    .iter()
                    .filter(|seen| seen.path == *path)
                    .flat_map(|seen| &seen.leaves);
                let states = leaves
                    .filter_map(|leaf| machine.state(leaf))
                    .flat_map(|leaf| machine.tree.outward(leaf));
                *active = machine.active_text(BTreeSet::from_iter(states));
            }
            recording.push(
                *id,
                &Report {
                    kind,
                    is_polled: false,
                    seconds: None,
                    line: made.call,
                    active,
                    notes: &notes,
                },
            );
        }
    }
    recording.is_run = !moves.is_empty();
    recording.is_run
}

/// The line that says what is wrong, and the moves.
fn moves(text: &str) -> (Option<&str>, Vec<Move<'_>>) {
    let (mut problem, mut moves) = (None, Vec::<Move<'_>>::new());
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let numbered = line.strip_prefix(&format!("{}. ", moves.len() + 1));
        let numbered = numbered.filter(|rest| !moves.is_empty() || rest.starts_with("start ->"));
        match (numbered.and_then(|rest| rest.rsplit_once(" ->")), moves.last_mut()) {
            (Some((call, end)), _) => {
                let configurations =
                    (end.trim() != "a panic").then(|| end.split(';').flat_map(family).collect());
                moves.push(Move { call, configurations, notes: Vec::new() });
            }
            (None, None) => problem = Some(line),
            (None, Some(last)) if line.starts_with("assuming ") || line.contains(" = ") => {
                last.notes.push(line)
            }
            (None, Some(_)) => break,
        }
    }
    (problem, moves)
}

/// Reads one machine with its children, such as `a: Online (Flight: Sent) (Flight: Lost)`.
fn family(text: &str) -> Vec<Configuration<'_>> {
    let (mut configurations, mut around) = (Vec::<Configuration<'_>>::new(), Vec::<String>::new());
    for part in text.split('(') {
        let trimmed = part.trim().trim_end_matches(')');
        let (name, leaves) = trimmed.rsplit_once(':').unwrap_or(("", trimmed));
        let child_of = around.last().map(|parent| (parent.clone(), name));
        let namesakes = configurations.iter().filter(|seen| seen.child_of == child_of).count();
        let path = match around.last() {
            Some(parent) => {
                format!("{parent}.{name}#{}", namesakes + 1).trim_start_matches('.').to_owned()
            }
            None => name.to_owned(),
        };
        around.push(path.clone());
        around.truncate(around.len().saturating_sub(part.matches(')').count()));
        let leaves = leaves.split(',').map(str::trim).filter(|leaf| !leaf.is_empty()).collect();
        configurations.push(Configuration { path, child_of, leaves });
    }
    configurations
}

/// Finds the chart for one machine of a run. A run names only the charts of children. For any other
/// machine, this takes the first chart that has all its states.
fn machine_of<'m>(
    configurations: &[&Configuration<'_>],
    machines: &'m [Arc<Vocabulary>],
    recording: &mut Recording,
) -> Option<&'m Vocabulary> {
    let leaves =
        BTreeSet::from_iter(configurations.iter().flat_map(|seen| seen.leaves.iter().copied()));
    let mut fitting = machines.iter().filter(|machine| {
        configurations[0].child_of.as_ref().is_none_or(|&(_, name)| name == machine.name)
            && leaves
                .iter()
                .all(|leaf| machine.state(leaf).is_some_and(|state| machine.tree.is_leaf(state)))
    });
    let (first, states) = (fitting.next(), Vec::from_iter(leaves.iter().copied()).join(", "));
    recording.remarks.extend(match (first, fitting.next()) {
        (None, _) => Some(format!("No machine here has the states {states}.")),
        (Some(first), Some(second)) => Some(format!(
            "The states {states} are shown in `{}`, but `{}` has them too. To see them there, choose that machine and replay.",
            first.name, second.name
        )),
        (Some(_), None) => None,
    });
    first.map(Arc::as_ref)
}
