//! A subscriber that holds each recorded step against the active states that come with it.

use std::collections::BTreeMap;
use std::fmt::Debug;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

pub struct Audit;

impl Subscriber for Audit {
    fn event(&self, event: &Event<'_>) {
        let mut fields = BTreeMap::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            fields.insert(field.name(), format!("{value:?}").replace('"', ""));
        });
        let Some(state) = fields.get("fsm.state").filter(|named| **named != fields["fsm.machine"])
        else {
            return;
        };
        let is_active = fields["fsm.active"].split(',').any(|active| active == state);
        let is_sound = match &*fields["fsm.kind"] {
            "enter" | "update" | "guard" => is_active,
            "exit" => !is_active,
            _ => true,
        };
        if !is_sound {
            super::world::log(format!("the recorded states don't fit the step: {fields:?}"));
        }
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn enter(&self, _: &Id) {}

    fn exit(&self, _: &Id) {}
}
