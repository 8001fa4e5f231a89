//! `#[fsm(serde)]`: names each value for `runtime::snapshot`, which owns the format.

use super::Lowering;
use super::blocks::add_loan;
use super::slots::Timer;
use crate::ids::FieldId;
use crate::model::EventType;
use crate::program::{
    Deferrable, Do, Head, Mode, Op, Ops, Part, Saving, Snapshot, Storage, Stored,
};
use crate::program::{Since, TimerKey, Variable};
use crate::rust::flat_text;
use fsm_chart::{MACHINE, NodeId, Tree};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn snapshot(&mut self, snapshot: &mut Snapshot<'m>) {
        for field in &self.layout.fields {
            let (name, state) = (field.name, self.model.name(field.state));
            let key =
                if field.state == MACHINE { name.text.clone() } else { format!("{state}.{name}") };
            snapshot.fields.push(Stored { key, member: field.local.clone(), ty: field.ty });
        }
        self.add_deferrable(snapshot);
        for &timer in &self.plan.slots.timers {
            snapshot.timers.push(self.timer_key(timer));
        }
        self.for_active_states(&mut snapshot.save, MACHINE, &|lowering, ops, state| {
            let (fields, mut loans) = (lowering.model[state].fields, Vec::new());
            for field in fields {
                add_loan(&mut loans, Part::Field(field), Mode::Shared, false);
            }
            lowering.borrow(ops, loans);
            for field in fields {
                ops.add(Do::Snapshot(Saving::Put(field)));
            }
        });
        if self.layout.storage != Storage::LeafId {
            super::loans::bind_in_arms(self.layout, &mut snapshot.save, false);
        }
        self.restore(&mut snapshot.restore);
    }

    fn add_deferrable(&self, snapshot: &mut Snapshot<'m>) {
        if let (EventType::Foreign(ty), true) = (&self.model.event_type, self.layout.defers) {
            snapshot.payloads.push(Stored { key: "_".to_owned(), member: "event".to_owned(), ty });
            snapshot.deferrable.push(Deferrable { event: None, payload: 0..1 });
        }
        for event in fsm_chart::EventIds::new(0, self.layout.events.len()) {
            let (variant, start) = (self.layout[event].variant, snapshot.payloads.len());
            if !self.layout[event].is_deferrable {
                continue;
            }
            for (index, field) in variant.fields.iter().enumerate() {
                let name: &dyn std::fmt::Display =
                    if let Some(name) = &field.name { name } else { &index };
                let (key, member) =
                    (format!("{}.{name}", variant.name), format!("event_{}_{index}", event.0));
                snapshot.payloads.push(Stored { key, member, ty: &field.ty });
            }
            snapshot
                .deferrable
                .push(Deferrable { event: Some(event), payload: start..snapshot.payloads.len() });
        }
    }

    /// Without spaces, a key doesn't depend on how tokens are printed.
    fn timer_key(&self, timer: Timer) -> TimerKey {
        let (transition, mut to) = (&self.model[timer.transition], String::new());
        for branch in &transition.branches {
            let names: Vec<&str> =
                branch.targets().iter().map(|&node| &*self.model.name(node).text).collect();
            to += if to.is_empty() { "" } else { "|" };
            to += &match names[..] {
                [] => "stay".to_owned(),
                [only] => only.to_owned(),
                _ => format!("({})", names.join(",")),
            };
        }
        let after =
            transition.delay.map_or_else(String::new, |delay| flat_text(&self.code(delay).tokens));
        TimerKey { state: transition.source, after, to, slot: timer.slot }
    }

    fn restore(&mut self, ops: &mut Vec<Op<'m>>) {
        for field in self.model[MACHINE].fields {
            ops.wrap(Do::Let(Variable::Field(field)), self.restored_field(field));
        }
        ops.wrap(
            Do::Let(Variable::Machine),
            Op::around(Do::NewMachine, self.restored_child(MACHINE)),
        );
        ops.add(Do::Snapshot(Saving::FinishFields));
        for &history in &self.layout.histories {
            ops.add(Do::Snapshot(Saving::Recall(history)));
        }
        for (number, &timer) in self.plan.slots.timers.iter().enumerate() {
            let mut afresh = Vec::new();
            if self.delay_names_context(timer) {
                afresh.add(Do::Snapshot(Saving::StartLater(timer.slot)));
            } else {
                self.start_timer_since(&mut afresh, timer, Since::Step);
            }
            ops.nest(Do::Snapshot(Saving::Resume { timer: number, slot: timer.slot }), afresh);
        }
        if !self.layout.finishing_regions.is_empty() {
            ops.add(Do::RecallFinished);
        }
    }

    /// A field that is newer than the snapshot gets its default, if that is all that could apply.
    fn restored_field(&self, field: FieldId) -> Op<'m> {
        let (mut take, mut is_given) = (Op::of(Do::Snapshot(Saving::Take(field))), false);
        let state = self.model[field].state;
        // Only an `initial` or a history around the state can name it.
        for owner in self.tree.outward(state).chain(self.tree.histories()) {
            if let Some(initial) = &self.model[owner].initial {
                initial.each_value(&mut |value| is_given |= value.field == Some(field));
            }
        }
        // A single child that is newer than the snapshot would have had to be started.
        is_given |=
            matches!(self.model[field].child, Some(child) if self.model[child].key.is_none());
        match self.model[field].default {
            Some(default) if is_given || self.model[default].names_context => {}
            Some(default) if state == MACHINE => take.body.push(self.machine_default(default)),
            Some(default) => take.body.push(self.evaluate(default, MACHINE)),
            None => {}
        }
        take
    }

    fn restored_child(&self, state: NodeId) -> Op<'m> {
        let mut choice = Op::of(Do::Snapshot(Saving::MatchChild(state)));
        for child in self.tree.children(state) {
            let is_last = self.tree.span(child).end == self.tree.span(state).end;
            let head = if is_last { Head::Otherwise } else { Head::Id(child) };
            choice.body.wrap(Do::Arm(head), self.restored_state(child));
        }
        choice
    }

    fn restored_state(&self, state: NodeId) -> Op<'m> {
        let (mut scope, mut members) = (Op::of(Do::Scope), Vec::new());
        for &part in &self.inner_parts(state) {
            let value = if let Part::Region(region) = part {
                self.restored_state(region)
            } else {
                self.restored_child(state)
            };
            members.wrap(Do::Member(part), value);
        }
        for field in self.model[state].fields {
            let local = Variable::Local(Part::Field(field));
            scope.body.wrap(Do::Let(local), self.restored_field(field));
            members.wrap(Do::Member(Part::Field(field)), Op::of(Do::Variable(local)));
        }
        let value = self.composed(state, members);
        if scope.body.is_empty() {
            return value;
        }
        scope.body.push(value);
        scope
    }
}
