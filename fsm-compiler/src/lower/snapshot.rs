//! `#[fsm(serde)]`: hands each value to `runtime::snapshot`, which owns the format, and takes it back.

use super::Lowering;
use super::blocks::add_loan;
use crate::ids::{FieldId, FieldIds};
use crate::program::{Do, Head, Mode, Op, Ops, Part, Saving, Since, Snapshot, Storage, Variable};
use fsm_chart::{MACHINE, NodeId, Tree};

impl<'m> Lowering<'_, 'm> {
    pub(super) fn snapshot(&mut self, snapshot: &mut Snapshot<'m>) {
        self.stored_keys(snapshot);
        self.for_active_states(&mut snapshot.save, MACHINE, &|lowering, ops, state| {
            let (fields, mut loans) = (lowering.model[state].fields, Vec::new());
            let kept = fields.filter(|&field| !lowering.model.is_skipped(field));
            for field in kept.clone() {
                add_loan(&mut loans, Part::Field(field), Mode::Shared, false);
            }
            lowering.borrow(ops, loans);
            for field in kept {
                ops.add(Do::Snapshot(Saving::Put(field, lowering.stored_number(field))));
            }
        });
        if self.layout.storage != Storage::LeafId {
            super::loans::bind_in_arms(self.layout, &mut snapshot.save, false);
        }
        self.restore(&mut snapshot.restore);
    }

    fn stored_number(&self, field: FieldId) -> usize {
        FieldIds::new(0, field.index()).filter(|&earlier| !self.model.is_skipped(earlier)).count()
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
            ops.nest(Do::Snapshot(Saving::Resume { timer: number }), afresh);
        }
        if !self.layout.finishing_regions.is_empty() {
            ops.add(Do::RecallFinished);
        }
    }

    /// A field that is newer than the snapshot gets its default, if that is all that could apply.
    fn restored_field(&self, field: FieldId) -> Op<'m> {
        let (state, mut is_given) = (self.model[field].state, false);
        let default_of = |default| {
            if state == MACHINE {
                self.machine_default(default)
            } else {
                self.evaluate(default, MACHINE)
            }
        };
        if let (true, Some(default)) = (self.model.is_skipped(field), self.model[field].default) {
            return default_of(default);
        }
        let mut take = Op::of(Do::Snapshot(Saving::Take(self.stored_number(field))));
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
            Some(default) => take.body.push(default_of(default)),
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
