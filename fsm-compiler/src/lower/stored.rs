//! The keys of a snapshot's values, and what identifies its timers and tasks.

use super::Lowering;
use super::slots::Timer;
use crate::ids::{FieldIds, SnippetId};
use crate::model::EventType;
use crate::model::stored::{flat, parse_type};
use crate::program::{Deferrable, Head, Snapshot, Stored, StoredKey, Values};
use crate::rust::{Attrs, Token, Type, flat_text};
use fsm_chart::{ActivityId, Tree};

/// FNV-1a over code's tokens. Snapshots hold the result, so it must never change.
struct Action(u32);

impl Action {
    const NONE: Self = Action(0x811c_9dc5);

    fn add(&mut self, word: &str, tokens: &[Token]) {
        for byte in word.bytes().chain(flat_text(tokens).bytes()) {
            self.0 = (self.0 ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        }
    }
}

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
                let is_foreign = self.model.has_foreign_events();
                let head = if is_foreign {
                    Head::EventPattern(&deferral.pattern)
                } else {
                    Head::Events(deferral.events.clone())
                };
                snapshot.deferrals.push((head, state));
            }
        }
        self.add_deferrable(snapshot);
        for &timer in &self.plan.slots.timers {
            snapshot.timers.push(self.timer_key(timer));
        }
        for task in self.model.all_activities().filter(|&own| !self.model[own].listens) {
            snapshot.tasks.push(self.task_key(task));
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

    /// Without spaces, a key doesn't depend on how tokens are printed.
    fn timer_key(&self, timer: Timer) -> StoredKey {
        let (own, mut action) = (&self.model[timer.transition], Action::NONE);
        let tokens = |code: Option<SnippetId>| code.map_or(&[][..], |code| &self.code(code).tokens);
        action.add(own.words(), &[]);
        for (word, code) in [("if", own.guard_test()), ("try", own.attempt), ("match", own.choice)]
        {
            action.add(word, tokens(code));
        }
        for branch in &own.branches {
            action.add("|", branch.pattern.as_ref().map_or(&[], |pattern| &pattern.tokens));
            action.add("if", tokens(branch.guard));
            action.add("do", tokens(branch.action));
        }
        StoredKey {
            state: own.source,
            name: self
                .chart
                .named_timer(timer.transition)
                .map_or("", |named| named.name)
                .to_owned(),
            trigger: flat_text(tokens(own.delay)),
            to: self.model.stored_targets(own),
            action: action.0,
            was: former(&own.attrs),
            place: timer.slot.index(),
            repeats: own.repeats,
        }
    }

    fn task_key(&self, task: ActivityId) -> StoredKey {
        let (own, mut action) = (&self.model[task], Action::NONE);
        action.add("task", &self.code(own.future).tokens);
        let mut was = former(&own.attrs);
        was.extend(
            own.event.into_iter().flat_map(|event| former(&self.model.variant(event).attrs)),
        );
        StoredKey {
            state: own.state,
            name: String::new(),
            trigger: if own.path.is_empty() { "_".to_owned() } else { flat_text(&own.path) },
            to: String::new(),
            action: action.0,
            was,
            place: task.index(),
            repeats: false,
        }
    }
}
