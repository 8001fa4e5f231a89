//! The steps that machines have taken, as read from a log or from the text of a failure.
//!
//! A recording holds names and no ids, so it outlasts an edit of the chart.

mod coverage;
pub mod follow;
mod json;
mod log;
mod plain;
mod run;
#[cfg(test)]
mod tests;
mod texts;
mod vocabulary;

pub use coverage::Coverage;
pub use vocabulary::Vocabulary;

use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use texts::{Text, Texts};

const MOST_STEPS: usize = 1_000_000;
const MOST_INSTANCES: usize = 50_000;
const MOST_TEXT_BYTES: usize = 64 << 20;
/// A polled step is merged only with one of this many steps before it.
const MOST_POLLED: usize = 64;

/// The kinds of steps that the page tells apart. It is read from the field `fsm.kind`, which has more.
#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Receive,
    Emit,
    Enter,
    Exit,
    Update,
    Transition,
    Guard,
    /// An event that came to nothing.
    #[serde(alias = "unhandled", alias = "rejected", alias = "full")]
    Drop,
    Fail,
    Start,
    /// A whole call, in the run of a failed check or a false claim.
    Move,
    #[serde(other)]
    Other,
}

/// Counts the instances in the order in which they appear. It is not the field `fsm.instance`.
pub type InstanceId = u64;
/// Counts the steps of all instances together.
pub type StepNumber = u64;

/// What tells the instances of one machine apart.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// The field `fsm.instance`.
    Number(u64),
    /// What stays the same when a machine is restored: the user's field `id`, or its place in its
    /// parent.
    Identity(Text),
    /// The instance's name in the run of a failure. In a plain trace this is empty.
    Name(Text),
}

/// One running machine.
pub struct Instance {
    pub machine: Text,
    /// Such as `Guard #3` or `Manager 2`, after the key that it first had.
    pub name: Text,
    key: Key,
    identity: Option<Key>,
    pub parent: Option<InstanceId>,
    /// The instance's name and key in its parent, or its id in an engine.
    pub place: Text,
    /// This field and the next are from the instance's last step.
    pub fields: Text,
    pub active: Text,
    /// The numbers of its steps, oldest first.
    pub steps: VecDeque<StepNumber>,
    /// How many steps it took before those.
    pub dropped: usize,
}

pub struct Step {
    pub instance: InstanceId,
    pub kind: Kind,
    /// Whether the step may come in every frame, even though nothing changes.
    pub is_polled: bool,
    /// How often the step came with only polled steps between. `seconds` is the time of the last.
    pub count: u32,
    pub seconds: Option<f64>,
    pub line: Text,
    /// The names of the states that are active after the step, with commas between them.
    pub active: Text,
    /// The user's fields, what a run assumes, and the like. Each is a line.
    pub notes: Text,
}

/// A step as a reader hands it in.
struct Report<'r> {
    kind: Kind,
    is_polled: bool,
    seconds: Option<f64>,
    line: &'r str,
    active: &'r str,
    notes: &'r str,
}

/// The instances and steps that have been read so far. The oldest are dropped to bound the memory.
#[derive(Default)]
pub struct Recording {
    /// In the order in which they first appeared.
    pub instances: BTreeMap<InstanceId, Instance>,
    by_key: HashMap<(Text, Key), InstanceId>,
    /// The instances that have no steps, and so may be forgotten.
    stepless: BTreeSet<InstanceId>,
    steps: VecDeque<Step>,
    texts: Texts,
    pub coverage: Coverage,
    /// Whether this is the numbered run of a failure, rather than a log.
    is_run: bool,
    /// A polled step that comes again is merged into its earlier step, but only from this number on.
    /// The steps before it must not change, since a stopped page may be showing them.
    first_open: StepNumber,
    dropped_steps: u64,
    forgotten_instances: u64,
    /// How many lines were no step.
    pub other_lines: u64,
    /// What the readers have to tell the user, each once.
    remarks: BTreeSet<String>,
    /// What the reader of a file is doing, if it isn't reading.
    pub status: Option<String>,
}

/// A recording that one thread reads into while another shows it.
#[derive(Clone, Default)]
pub struct Shared(Arc<Mutex<Recording>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the numbered run in this text, or else its lines as a log. In doubt, a step belongs to the
    /// first of the machines.
    pub fn of_text(text: &str, machines: Vec<Arc<Vocabulary>>) -> Self {
        let (shared, text) = (Shared::default(), anstream::adapter::strip_str(text).to_string());
        if !run::read(&text, &machines, &mut shared.lock()) {
            // A text can't fail to be read.
            let _ = log::Reader::new(&shared, machines).read(text.as_bytes(), || None);
        }
        shared
    }
}

impl Step {
    /// Whether this entry or exit is that of the whole machine.
    pub fn is_of_machine(&self, instance: &Instance) -> bool {
        self.line.split_once(' ').is_some_and(|(_, name)| name == &*instance.machine)
    }
}

impl Recording {
    /// An instance's steps up to the one of this number, or all of them. The newest comes first.
    pub fn steps_until<'s>(
        &'s self,
        instance: &'s Instance,
        moment: Option<StepNumber>,
    ) -> impl ExactSizeIterator<Item = &'s Step> {
        let count =
            instance.steps.partition_point(|&number| moment.is_none_or(|moment| number <= moment));
        instance.steps.range(..count).rev().map(|&number| self.step(number))
    }

    /// An instance's active states after the step of this number, or else now.
    pub fn active_at<'a>(&'a self, instance: &'a Instance, moment: Option<StepNumber>) -> &'a str {
        match moment {
            Some(_) => self.steps_until(instance, moment).next().map_or("", |step| &step.active),
            None => &instance.active,
        }
    }

    /// The step of this number, which an instance lists.
    pub fn step(&self, number: StepNumber) -> &Step {
        &self.steps[(number - self.dropped_steps) as usize]
    }

    /// The last step that belongs to the same move as this one. A run has a step of every instance
    /// for each move. In a log, this is the step itself.
    pub fn last_of_move(&self, number: StepNumber) -> StepNumber {
        let count = if self.is_run { self.instances.len() as u64 } else { 1 };
        number - number % count + count - 1
    }

    /// Keeps the steps up to this one as they are, since a page has stopped there.
    ///
    /// The later steps that have come so far are kept as they are too. Otherwise some steps of the next
    /// frame would be merged and others added, which would mix up their order.
    pub fn freeze(&mut self, moment: StepNumber) {
        if moment >= self.first_open {
            self.first_open = self.next_step();
        }
    }

    fn next_step(&self) -> StepNumber {
        self.dropped_steps + self.steps.len() as u64
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn remarks(&self) -> Vec<String> {
        let dropped = |count: u64, what: &str| {
            (count > 0)
                .then(|| format!("To bound the memory, the oldest {what} were dropped: {count}."))
        };
        let steps = dropped(self.dropped_steps, "steps");
        let instances = dropped(self.forgotten_instances, "instances");
        steps.into_iter().chain(instances).chain(self.remarks.iter().cloned()).collect()
    }

    fn find(&mut self, machine: &str, key: Key) -> Option<InstanceId> {
        self.by_key.get(&(self.texts.share(machine), key)).copied()
    }

    /// Finds the instance, or adds it.
    fn instance(&mut self, machine: &str, key: Key) -> InstanceId {
        let machine = self.texts.share(machine);
        *self.by_key.entry((machine.clone(), key.clone())).or_insert_with(|| {
            let (id, empty) =
                (self.forgotten_instances + self.instances.len() as u64, self.texts.share(""));
            let name = match &key {
                Key::Number(number) => format!("{machine} #{number}"),
                Key::Identity(name) | Key::Name(name) => format!("{machine} {name}"),
            };
            let instance = Instance {
                machine,
                name: self.texts.share(name.trim_end()),
                key,
                identity: None,
                parent: None,
                place: empty.clone(),
                fields: empty.clone(),
                active: empty,
                steps: VecDeque::new(),
                dropped: 0,
            };
            self.instances.insert(id, instance);
            self.stepless.insert(id);
            id
        })
    }

    /// Gives an instance another key, or another identity.
    fn rekey(&mut self, id: InstanceId, key: Key) {
        let Some(instance) = self.instances.get_mut(&id) else { return };
        let old = match key {
            Key::Identity(_) => instance.identity.replace(key.clone()),
            Key::Number(_) | Key::Name(_) => {
                Some(std::mem::replace(&mut instance.key, key.clone()))
            }
        };
        if old.as_ref() != Some(&key) {
            let machine = instance.machine.clone();
            old.into_iter().for_each(|old| self.unlist(id, &machine, old));
            self.by_key.insert((machine, key), id);
        }
    }

    /// Removes the key from `by_key`, unless a later instance has taken it over.
    fn unlist(&mut self, id: InstanceId, machine: &Text, key: Key) {
        let key = (machine.clone(), key);
        if self.by_key.get(&key) == Some(&id) {
            self.by_key.remove(&key);
        }
    }

    fn describe(&mut self, id: InstanceId, parent: Option<InstanceId>, place: &str, fields: &str) {
        if let Some(instance) = self.instances.get_mut(&id) {
            (instance.parent, instance.place, instance.fields) =
                (parent, self.texts.share(place), self.texts.share(fields));
        }
    }

    fn push(&mut self, id: InstanceId, report: &Report<'_>) {
        let number = self.next_step();
        let Some(instance) = self.instances.get_mut(&id) else { return };
        self.coverage.note(&instance.machine, report, *instance.active != *report.active);
        instance.active = self.texts.share(report.active);
        let step = Step {
            instance: id,
            kind: report.kind,
            is_polled: report.is_polled,
            count: 1,
            seconds: report.seconds,
            line: self.texts.share(report.line),
            active: instance.active.clone(),
            notes: self.texts.share(report.notes),
        };
        let open = instance.steps.iter().rev().take_while(|&&earlier| earlier >= self.first_open);
        let mut polled = open
            .map(|earlier| (earlier - self.dropped_steps) as usize)
            .take(MOST_POLLED)
            .take_while(|&index| step.is_polled && self.steps[index].is_polled);
        if let Some(index) = polled.find(|&index| self.steps[index].line == step.line) {
            self.steps[index] = Step { count: self.steps[index].count.saturating_add(1), ..step };
        } else {
            instance.steps.push_back(number);
            self.steps.push_back(step);
            self.stepless.remove(&id);
        }
        self.trim();
    }

    fn trim(&mut self) {
        if self.steps.len() > MOST_STEPS {
            self.drop_oldest_step();
        }
        while self.instances.len() > MOST_INSTANCES {
            self.drop_oldest();
        }
        if self.texts.bytes() > MOST_TEXT_BYTES {
            // A sweep looks at every text, so it has to leave room for many more.
            while self.texts.sweep() > MOST_TEXT_BYTES / 2 {
                (0..=(self.steps.len() + self.instances.len()) / 8)
                    .for_each(|_| self.drop_oldest());
            }
        }
    }

    fn drop_oldest(&mut self) {
        let Some((id, instance)) =
            self.stepless.pop_first().and_then(|id| self.instances.remove_entry(&id))
        else {
            return self.drop_oldest_step();
        };
        instance
            .identity
            .into_iter()
            .chain([instance.key])
            .for_each(|key| self.unlist(id, &instance.machine, key));
        self.forgotten_instances += 1;
    }

    fn drop_oldest_step(&mut self) {
        let Some(step) = self.steps.pop_front() else { return };
        self.dropped_steps += 1;
        let Some(instance) = self.instances.get_mut(&step.instance) else { return };
        instance.steps.pop_front();
        instance.dropped += 1;
        if instance.steps.len() < instance.steps.capacity() / 4 {
            instance.steps.shrink_to_fit();
        }
        if instance.steps.is_empty() {
            self.stepless.insert(step.instance);
        }
    }
}

/// Whether a step of this kind and trigger may come in every frame, though nothing changes.
fn is_polled(kind: Kind, trigger: &str, has_target: bool) -> bool {
    match kind {
        Kind::Update => true,
        Kind::Guard => matches!(trigger, "on update" | "always"),
        Kind::Transition => trigger == "on update" && !has_target,
        _ => false,
    }
}
