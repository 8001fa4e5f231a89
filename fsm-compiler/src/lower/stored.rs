//! The keys of a snapshot's values, and what identifies its timers and tasks.

use super::Lowering;
use super::slots::Timer;
use super::spelling::{self, Renames};
use crate::ids::FieldIds;
use crate::model::EventType;
use crate::model::stored::{flat, parse_type};
use crate::program::{Deferrable, Snapshot, Stored, StoredKey, Values};
use crate::rust::{Attrs, Type};
use fsm_chart::{ActivityId, Raise, Raised, Tree};

fn former(attrs: &Attrs) -> Vec<String> {
    attrs.texts("was").iter().map(|(text, _)| flat(text)).collect()
}

impl Values<'_> {
    /// Comes after all that are kept.
    fn drop_keys(&mut self, keys: Vec<String>, ty: Option<Type>) {
        let number = self.kept.len() + self.dropped.len();
        self.former_keys.extend(keys.into_iter().map(|key| (key, number)));
        self.dropped.push(ty);
    }
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn stored_keys(&self, snapshot: &mut Snapshot<'m>) {
        self.add_fields(&mut snapshot.fields);
        for state in self.tree.states() {
            for removed in self.model.removed(state) {
                let ty = removed.ty.and_then(|ty| parse_type(ty, removed.site));
                snapshot.fields.drop_keys(self.model.keys(state, removed.name), ty);
                snapshot.removed.push((state, flat(removed.name)));
            }
            for deferral in self.model[state].deferrals.iter().filter(|own| own.guard.is_none()) {
                snapshot.deferrals.push((self.deferral_head(deferral), state));
            }
        }
        self.add_deferrable(snapshot);
        let renames = Renames::of(self.model);
        for &timer in &self.plan.slots.timers {
            snapshot.timers.push(self.timer_key(timer, &renames));
        }
        for task in self.model.all_activities().filter(|&own| !self.model[own].listens) {
            snapshot.tasks.push(self.task_key(task, &renames));
        }
        if self.layout.defers {
            snapshot.sources.extend(self.model.all_activities().map(|own| self.source_names(own)));
        }
    }

    fn add_fields(&self, values: &mut Values<'m>) {
        let (model, all) = (self.model, FieldIds::new(0, self.model.fields.len()));
        for field in all.filter(|&field| !model.is_skipped(field)) {
            let mut keys = model.field_keys(field).into_iter().map(|(key, _)| key);
            let (key, number) = (keys.next().unwrap_or_default(), values.kept.len());
            let module = model[field]
                .attrs
                .texts("with")
                .first()
                .and_then(|&(path, site)| parse_type(path, site));
            values.kept.push(Stored {
                key,
                member: self.layout[field].local.clone(),
                ty: &model[field].ty,
                module,
            });
            values.former_keys.extend(keys.map(|key| (key, number)));
        }
        for field in all.filter(|&field| model.is_skipped(field)) {
            values
                .drop_keys(model.field_keys(field).into_iter().map(|(key, _)| key).collect(), None);
        }
    }

    fn add_deferrable(&self, snapshot: &mut Snapshot<'m>) {
        let Values { kept, former_keys, .. } = &mut snapshot.payloads;
        if let (EventType::Foreign(ty), true) = (&self.model.event_type, self.layout.defers) {
            kept.push(Stored { key: "_".to_owned(), member: "event".to_owned(), ty, module: None });
            snapshot.deferrable.push(Deferrable { event: None, payload: 0..1 });
        }
        for event in fsm_chart::EventIds::new(0, self.layout.events.len()) {
            let (variant, start) = (self.layout[event].variant, kept.len());
            if !self.layout[event].is_deferrable {
                continue;
            }
            for (index, field) in variant.fields.iter().enumerate() {
                let name: &dyn std::fmt::Display =
                    if let Some(name) = &field.name { name } else { &index };
                for former in former(&variant.attrs) {
                    former_keys.push((format!("{former}.{name}"), kept.len()));
                }
                let (key, member) =
                    (format!("{}.{name}", variant.name), format!("event_{}_{index}", event.0));
                kept.push(Stored { key, member, ty: &field.ty, module: None });
            }
            snapshot.deferrable.push(Deferrable { event: Some(event), payload: start..kept.len() });
        }
    }

    fn timer_key(&self, timer: Timer, renames: &Renames<'_>) -> StoredKey {
        let (own, named) =
            (&self.model[timer.transition], self.chart.named_timer(timer.transition));
        let cancels = |raise: &Raise| matches!(raise.what, Raised::Cancel(id) if self.chart.named_timers[id.index()].transition == timer.transition);
        let is_cancelled =
            || self.model.snippets.iter().flat_map(|snippet| &snippet.raises).any(cancels);
        StoredKey {
            state: own.source,
            name: named.map_or("", |named| named.name).to_owned(),
            to: self.model.stored_targets(own),
            spellings: renames.spellings(&|names| spelling::of_timer(self.model, own, names)),
            was: former(&own.attrs),
            place: timer.slot.index(),
            repeats: own.repeats,
            may_be_off: named.is_some_and(|named| named.is_optional || is_cancelled()),
        }
    }

    fn task_key(&self, task: ActivityId, renames: &Renames<'_>) -> StoredKey {
        let own = &self.model[task];
        StoredKey {
            state: own.state,
            name: String::new(),
            to: String::new(),
            spellings: renames.spellings(&|names| spelling::of_task(self.model, own, names)),
            was: self.former_events(task),
            place: task.index(),
            repeats: false,
            may_be_off: false,
        }
    }

    fn former_events(&self, activity: ActivityId) -> Vec<String> {
        let own = &self.model[activity];
        let of_variant =
            own.event.into_iter().flat_map(|event| former(&self.model.variant(event).attrs));
        former(&own.attrs).into_iter().chain(of_variant).collect()
    }

    /// Such as `task Loading.Got`, with a number for the second and later of those that are alike.
    fn source_names(&self, activity: ActivityId) -> Vec<String> {
        let (model, own) = (self.model, &self.model[activity]);
        let earlier = model[own.state].activities.take_while(|&other| other != activity);
        let twins = earlier.filter(|&other| {
            model[other].listens == own.listens && model[other].path_text == own.path_text
        });
        let number = match twins.count() {
            0 => String::new(),
            count => format!(" {}", count + 1),
        };
        let (word, mut events) =
            (self.chart.activities[activity.index()].word(), self.former_events(activity));
        events.insert(0, spelling::event_of(own));
        // A dot in the event would make it a whole key, and a path has none.
        let keys = events.iter().flat_map(|event| model.keys(own.state, event));
        keys.map(|key| format!("{word} {key}{number}")).collect()
    }
}
