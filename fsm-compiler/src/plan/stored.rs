//! What `#[fsm(serde)]` saves and restores, and under which names.

pub use super::spelling::Spelling;

use super::spelling::{self, Renames};
use super::{Plan, Timer};
use crate::ids::{FieldId, FieldIds};
use crate::model::stored::{flat, parse_type};
use crate::model::{EventType, Model};
use crate::rust::{Attrs, Type};
use fsm_chart::{ActivityId, EventId, NodeId, Raised, Tree};
use std::ops::Range;

/// Everything that a snapshot of this machine can hold. `emit/snapshot` writes code from it.
#[derive(Default)]
pub struct Stored<'m> {
    pub fields: Values<'m>,
    /// The payloads of the events that may be deferred.
    pub payloads: Values<'m>,
    pub deferrable: Vec<Deferrable>,
    pub timers: Vec<Identity>,
    pub tasks: Vec<Identity>,
    /// For each task and listener, the names by which a deferred result may refer to it. The
    /// present name comes first. The list is empty if the machine defers nothing.
    pub sources: Vec<Vec<String>>,
    /// Each name in a `removed`, with its state.
    pub removed: Vec<(NodeId, String)>,
}

/// The fields, or the payloads, in a snapshot. The kept values are numbered first, and then the
/// dropped ones.
#[derive(Default)]
pub struct Values<'m> {
    pub kept: Vec<Value<'m>>,
    /// The values that are read only to be dropped, each with its type if that is known.
    pub dropped: Vec<Option<Type>>,
    /// The keys of the dropped values and the former keys of the kept ones, each with its value's
    /// number.
    pub former_keys: Vec<(String, usize)>,
}

pub struct Value<'m> {
    pub key: String,
    /// `None` for a payload.
    pub field: Option<FieldId>,
    pub ty: &'m Type,
    /// The module after `with`.
    pub module: Option<Type>,
}

/// An event that a snapshot may hold as deferred.
pub struct Deferrable {
    /// `None` with `events: Type;`.
    pub event: Option<EventId>,
    /// The numbers of its values among the payloads.
    pub payload: Range<usize>,
}

/// All by which a stored timer or task can be recognised in a changed chart.
pub struct Identity {
    pub state: NodeId,
    pub name: String,
    /// A timer's targets.
    pub to: String,
    /// The present spelling, and then the spellings under former names.
    pub spellings: Vec<Spelling>,
    pub was: Vec<String>,
    /// A timer's slot, or a task's number.
    pub place: usize,
    pub repeats: bool,
    /// Whether `cancel!` or a duration of `None` may stop the timer.
    pub may_be_off: bool,
}

impl<'m> Stored<'m> {
    pub fn new(model: &'m Model, plan: &Plan<'_>) -> Self {
        let renames = Renames::of(model);
        let mut stored = Stored {
            fields: fields(model),
            timers: plan
                .slots
                .timers
                .iter()
                .map(|&planned| timer(model, planned, &renames))
                .collect(),
            tasks: model.all_tasks().map(|activity| task(model, activity, &renames)).collect(),
            ..Stored::default()
        };
        for state in model.tree.states() {
            for removed in model.removed(state) {
                let ty = removed.ty.and_then(|ty| parse_type(ty, removed.site));
                stored.fields.drop_keys(model.keys(state, removed.name), ty);
                stored.removed.push((state, flat(removed.name)));
            }
        }
        if plan.uses.defers {
            stored.add_deferrable(model);
            stored.sources =
                model.all_activities().map(|activity| source_names(model, activity)).collect();
        }
        stored
    }

    fn add_deferrable(&mut self, model: &'m Model) {
        let Values { kept, former_keys, .. } = &mut self.payloads;
        if let EventType::Foreign(ty) = &model.event_type {
            kept.push(Value { key: "_".to_owned(), field: None, ty, module: None });
            return self.deferrable.push(Deferrable { event: None, payload: 0..1 });
        }
        for event in model.deferrable_events() {
            let (variant, start) = (model.variant(event), kept.len());
            for (index, field) in variant.fields.iter().enumerate() {
                let name = field.name.as_ref().map_or(index.to_string(), |name| name.text.clone());
                let formers = former(&variant.attrs).into_iter();
                former_keys.extend(formers.map(|former| (format!("{former}.{name}"), kept.len())));
                let key = format!("{}.{name}", variant.name);
                kept.push(Value { key, field: None, ty: &field.ty, module: None });
            }
            self.deferrable.push(Deferrable { event: Some(event), payload: start..kept.len() });
        }
    }
}

impl Values<'_> {
    /// The number of a field's value. `None` if the field is skipped.
    pub fn number(&self, field: FieldId) -> Option<usize> {
        self.kept.binary_search_by_key(&Some(field), |value| value.field).ok()
    }

    /// Adds a value that is read and dropped. Call this only after all kept values have been added.
    fn drop_keys(&mut self, keys: Vec<String>, ty: Option<Type>) {
        let number = self.kept.len() + self.dropped.len();
        self.former_keys.extend(keys.into_iter().map(|key| (key, number)));
        self.dropped.push(ty);
    }
}

fn former(attrs: &Attrs) -> Vec<String> {
    attrs.texts("was").iter().map(|(text, _)| flat(text)).collect()
}

fn fields(model: &Model) -> Values<'_> {
    let (mut values, all) = (Values::default(), FieldIds::new(0, model.fields.len()));
    let keys_of = |field| model.field_keys(field).into_iter().map(|(key, _)| key);
    for field in all.filter(|&field| !model.is_skipped(field)) {
        let (declared, mut keys, number) = (&model[field], keys_of(field), values.kept.len());
        let module =
            declared.attrs.texts("with").first().and_then(|&(path, at)| parse_type(path, at));
        let key = keys.next().unwrap_or_default();
        values.kept.push(Value { key, field: Some(field), ty: &declared.ty, module });
        values.former_keys.extend(keys.map(|key| (key, number)));
    }
    for field in all.filter(|&field| model.is_skipped(field)) {
        values.drop_keys(keys_of(field).collect(), None);
    }
    values
}

fn timer(model: &Model, timer: Timer, renames: &Renames<'_>) -> Identity {
    let (transition, named) = (&model[timer.transition], model.timer_name(timer.transition));
    let is_cancelled = |named| {
        let mut raises = model.snippets.iter().flat_map(|snippet| &snippet.raises);
        raises.any(|raise| matches!(raise.what, Raised::Cancel(timer) if timer == named))
    };
    Identity {
        state: timer.state,
        name: named.map(|named| model[named].name.text.clone()).unwrap_or_default(),
        to: model.stored_targets(transition),
        spellings: renames.spellings(&|respell| spelling::of_timer(model, transition, respell)),
        was: former(&transition.attrs),
        place: timer.slot,
        repeats: transition.repeats,
        may_be_off: named.is_some_and(|named| model[named].is_optional || is_cancelled(named)),
    }
}

fn task(model: &Model, task: ActivityId, renames: &Renames<'_>) -> Identity {
    Identity {
        state: model[task].state,
        name: String::new(),
        to: String::new(),
        spellings: renames.spellings(&|respell| spelling::of_task(model, &model[task], respell)),
        was: former_events(model, task),
        place: task.index(),
        repeats: false,
        may_be_off: false,
    }
}

fn former_events(model: &Model, activity: ActivityId) -> Vec<String> {
    let declared = &model[activity];
    let of_variant =
        declared.event.into_iter().flat_map(|event| former(&model.variant(event).attrs));
    former(&declared.attrs).into_iter().chain(of_variant).collect()
}

/// The names by which a deferred result refers to this activity, such as `task Loading.Got`. If a
/// state has several alike, each after the first gets a number.
fn source_names(model: &Model, activity: ActivityId) -> Vec<String> {
    let declared = &model[activity];
    let earlier = model[declared.state].activities.take_while(|&other| other != activity);
    let twins = earlier.filter(|&other| {
        model[other].listens == declared.listens && model[other].path_text == declared.path_text
    });
    let number = match twins.count() {
        0 => String::new(),
        count => format!(" {}", count + 1),
    };
    let word = if declared.listens { "listen" } else { "task" };
    let events = [spelling::event_of(declared)].into_iter().chain(former_events(model, activity));
    // A dot in the event would make it a whole key, and a path has none.
    let keys = events.flat_map(|event| model.keys(declared.state, &event));
    keys.map(|key| format!("{word} {key}{number}")).collect()
}
