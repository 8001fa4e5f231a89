//! The events of `#[fsm(tracing)]`, as tracing-subscriber's JSON has them.

use super::{InstanceId, Key, Kind, Recording, Report, is_polled};
use serde::Deserialize;
use serde_json::Value;

/// With `flatten_event`, the user's fields stand among these.
const NOT_THE_USERS: [&str; 10] = [
    "message",
    "timestamp",
    "level",
    "target",
    "span",
    "spans",
    "filename",
    "line_number",
    "threadName",
    "threadId",
];

/// One line of JSON.
pub struct Event(Value);

impl Event {
    /// Parses the JSON in a line. Docker and the like may have put something before it.
    pub fn parse(line: &str) -> Option<Self> {
        line[line.find('{')?..].parse().ok().map(Self)
    }

    fn fields(&self) -> &Value {
        self.0.get("fields").unwrap_or(&self.0)
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.fields()[field].as_str()
    }

    pub fn message(&self) -> Option<&str> {
        self.text("message")
    }

    /// Adds the event to the recording. Returns `None` if the event isn't a machine's step.
    pub fn record(&self, recording: &mut Recording) -> Option<()> {
        let (machine, number) =
            (self.text("fsm.machine")?, self.fields()["fsm.instance"].as_u64()?);
        let (kind, fields) =
            (Kind::deserialize(&self.fields()["fsm.kind"]).ok()?, self.user_fields());
        let trigger = self.text("fsm.trigger").unwrap_or_default();
        let report = Report {
            kind,
            is_polled: is_polled(kind, trigger, self.text("fsm.target").is_some()),
            seconds: self.fields()["fsm.time"].as_f64(),
            line: self.message()?,
            active: self.text("fsm.active")?,
            notes: &fields,
        };
        let (parent, place) = match self.child_span(machine, number) {
            Some(span) => (parent(span, recording), place(span)),
            None => (None, self.text("fsm.engine_id").unwrap_or_default().to_owned()),
        };
        let identity = match parent {
            Some(parent) => Some(format!("{place} of {parent}")),
            None => self.fields().get("id").map(Value::to_string),
        };
        // A clone has its original's identity, and may run beside it.
        let identity = identity.filter(|_| self.fields().get("fsm.clone_of").is_none());
        let identity = identity.map(|text| Key::Identity(recording.texts.share(&text)));
        // Only the machine's own entry leaves no state active.
        if kind == Kind::Enter && report.active.is_empty() {
            part_from_earlier_run(recording, machine, number, report.seconds);
        } else if let Some(identity) = identity.clone() {
            join_restored(recording, machine, number, identity);
        }
        let id = recording.instance(machine, Key::Number(number));
        identity.into_iter().for_each(|key| recording.rekey(id, key));
        recording.describe(id, parent, &place, &fields);
        recording.push(id, &report);
        Some(())
    }

    /// Such as `id=7 name=Bob`.
    fn user_fields(&self) -> String {
        let is_flat = self.0.get("fields").is_none();
        let is_users = |name: &str| {
            !name.starts_with("fsm.")
                && name != "message"
                && !(is_flat && NOT_THE_USERS.contains(&name))
        };
        let all =
            self.fields().as_object().into_iter().flatten().filter(|(name, _)| is_users(name));
        Vec::from_iter(all.map(|(name, value)| format!("{name}={}", bare(value)))).join(" ")
    }

    /// The span in which this machine's parent has called it. A parent's own steps may lie in the
    /// span of a child that it is calling. A child with no `tracing` makes no span for its own
    /// children.
    fn child_span(&self, machine: &str, number: u64) -> Option<&Value> {
        let spans =
            self.0["spans"].as_array().map_or(std::slice::from_ref(&self.0["span"]), Vec::as_slice);
        let calls = spans.iter().filter(|span| span.get("fsm.parent").is_some());
        let around = calls.take_while(|span| span["fsm.parent"] != number);
        around.last().filter(|span| span["fsm.child_machine"] == machine)
    }
}

/// Notices that the program has been started again, and then forgets the earlier instances' keys.
///
/// Each process counts its machines from 1, so a known number is entered again. A `reset` enters
/// the machine again too, but only after it has left its states, and with no time going back.
fn part_from_earlier_run(
    recording: &mut Recording,
    machine: &str,
    number: u64,
    seconds: Option<f64>,
) {
    let Some(id) = recording.find(machine, Key::Number(number)) else { return };
    let earlier = &recording.instances[&id];
    if !earlier.active.is_empty()
        || recording.steps_until(earlier, None).next().is_some_and(|last| last.seconds > seconds)
    {
        recording.by_key.clear();
        recording.remarks.insert(
            "The log holds several runs of the program, and lists the instances of each.".into(),
        );
    }
}

/// Lets a restored machine continue the instance that has the same identity. A machine gets a new
/// number when it is restored. Numbers only grow, so a lower number is another machine.
fn join_restored(recording: &mut Recording, machine: &str, number: u64, identity: Key) {
    if recording.find(machine, Key::Number(number)).is_none()
        && let Some(id) = recording.find(machine, identity)
        && matches!(recording.instances[&id].key, Key::Number(earlier) if earlier < number)
    {
        recording.rekey(id, Key::Number(number));
    }
}

fn parent(span: &Value, recording: &mut Recording) -> Option<InstanceId> {
    let (machine, number) = (span["fsm.parent_machine"].as_str()?, span["fsm.parent"].as_u64()?);
    Some(recording.instance(machine, Key::Number(number)))
}

/// Such as `link` or `flights[3]`.
fn place(span: &Value) -> String {
    let key = span.get("fsm.key").map(|key| format!("[{}]", bare(key)));
    bare(&span["fsm.child"]) + &key.unwrap_or_default()
}

fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
