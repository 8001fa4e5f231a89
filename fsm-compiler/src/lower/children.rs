//! A parent's side of its children: starting them, having them do chores, and taking their `done`.

use super::Lowering;
use super::blocks::add_loan;
use super::slots::Slots;
use crate::ids::{FieldId, SlotId};
use crate::model::Model;
use crate::model::options::Lint;
use crate::program::{
    Arm, ChildLayout, Chore, Do, Function, Key, Loan, Mode, Op, Ops, Output, Param,
};
use crate::program::{Part, Purpose, Receiver, Test};
use crate::rust::calls::lone_variant;
use crate::rust::{Role, Token};
use fsm_chart::{ChildId, MACHINE, NodeId, Rules, Trigger};

pub fn layouts<'m>(model: &'m Model, slots: &Slots) -> Vec<ChildLayout<'m>> {
    let mut layouts = Vec::new();
    for id in model.all_children() {
        let child = &model[id];
        let mut layout = ChildLayout {
            field: child.field,
            ty: &child.ty,
            key: None,
            context: child.context.map(|place| &model[place].code),
            lender: child.lender,
            emits: child.emits,
            arms: Vec::new(),
            slot: SlotId::at(slots.count() + id.index()),
            earlier_slots: slots.below(model.child_state(id)).start,
            finals: Vec::new(),
            update_level: model[child.field].levels.of(Lint::UpdateUnderRunner),
            is_in_view: is_in_view(model, child.field),
        };
        for arm in &child.arms {
            let guard = arm.guard.map(|guard| &model[guard].code);
            layout.arms.push(Arm { pattern: &arm.pattern, guard, code: &model[arm.code].code });
        }
        if let Some(key) = &child.key {
            let (name, mut is_named_by_arms) = (&key.name, false);
            for arm in &layout.arms {
                is_named_by_arms |= arm.code.names(&name.text)
                    || matches!(arm.guard, Some(guard) if guard.names(&name.text));
            }
            let growable = if key.room.is_empty() { Some(key.site) } else { None };
            layout.key = Some(Key { name, ty: &key.ty, growable, is_named_by_arms });
        }
        layouts.push(layout);
    }
    for transition in &model.transitions {
        if let (Trigger::ChildDone, Some(child), Some(pattern)) =
            (transition.trigger, transition.child, &transition.pattern)
        {
            for &alternative in &pattern.alternatives() {
                if let Some(name) = lone_variant(alternative) {
                    layouts[child.index()].finals.push(name);
                }
            }
        }
    }
    layouts
}

/// Whether any code may see the timers of the children in this field. Telling each child the time
/// whenever a timer fires is slow for thousands, so code that only counts or calls them doesn't count.
fn is_in_view(model: &Model, field: FieldId) -> bool {
    let mut naming = model.snippets.iter().filter(|snippet| snippet.fields.contains(&field));
    naming.any(|snippet| looks_inside(&snippet.code.tokens, &model[field].name.text, false))
}

fn looks_inside(tokens: &[Token], holder: &str, is_call: bool) -> bool {
    tokens.iter().enumerate().any(|(index, token)| {
        if token.inner.is_some() {
            let is_call = matches!(&tokens[..index], [.., name, _] if matches!(name.role.get(), Role::Call(_) | Role::IgnoredSend));
            return looks_inside(token.children(), holder, is_call);
        }
        let is_harmless = match &tokens[index + 1..] {
            [dot, method, ..] if dot.is(".") && method.is_any(&["len", "is_empty", "is_full", "is_in"]) => true,
            [dot, get, _, _, test, ..] if dot.is(".") && get.is("get") => test.is_any(&["is_some", "is_none"]),
            _ => is_call && index == 0,
        };
        let may_capture = token.is_literal() && token.text.contains(holder);
        token.word() == holder && !is_harmless || may_capture
    })
}

impl<'m> Lowering<'_, 'm> {
    /// One sink type for all calls of a child, so that the child's code is compiled once.
    pub(super) fn child_functions(&mut self) {
        for child in self.model.all_children() {
            let (own, name) = (&self.layout[child], self.model.child_name(child));
            let mut sink = None;
            if own.emits.is_some() {
                let mut function = Function::new(
                    format_args!("__sink_{name}"),
                    Purpose::Sink(child),
                    &[],
                    Output::Sink(child),
                );
                if matches!(own.key, Some(key) if key.is_named_by_arms) {
                    function.params.push(Param::Key(child));
                }
                function.receiver = Receiver::None;
                function.body.add(Do::MatchOutput(child));
                sink = Some(self.add_function(function));
            }
            self.sinks.push(sink);
            let params = [Param::Order(child), Param::ChangedField(own.field)];
            let mut function = Function::new(
                format_args!("__run_{name}"),
                Purpose::Action,
                &params,
                Output::Nothing,
            );
            if let Some(lender) = own.lender {
                function.params.push(Param::ChangedField(lender));
            }
            function.receiver = Receiver::None;
            function.body.add(Do::ServeOrder(child));
            let function = self.add_function(function);
            self.chores.push(function);
        }
    }

    /// What a call of the child borrows.
    pub(super) fn child_loans(&self, child: ChildId) -> Vec<Loan> {
        let (own, mut loans) = (&self.model[child], Vec::new());
        add_loan(&mut loans, Part::Field(own.field), Mode::Mutable, false);
        if let Some(lender) = own.lender {
            add_loan(&mut loans, Part::Field(lender), Mode::Mutable, false);
        }
        loans
    }

    pub(super) fn start_children(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for child in self.model[state].children {
            let (own, mut loans) = (&self.model[child], self.child_loans(child));
            if own.key.is_none() {
                self.add_loans(&mut loans, own.arguments, Mode::Mutable);
                self.borrow(ops, loans);
                let arguments = own.arguments.map(|id| self.code(id));
                ops.add(Do::StartChild(child, arguments));
            }
        }
    }

    pub(super) fn run_child(&self, ops: &mut Vec<Op<'m>>, child: ChildId, chore: Chore) {
        self.borrow(ops, self.child_loans(child));
        ops.add(Do::RunChild(child, chore));
    }

    /// In reverse written order, as states are left.
    pub(super) fn stop_children(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        let mut children = self.model[state].children;
        while let Some(child) = children.pop() {
            self.run_child(ops, child, Chore::Leave);
        }
    }

    /// The machine's own rest once it has finished.
    pub(super) fn run_children(&self, ops: &mut Vec<Op<'m>>, state: NodeId, chore: Chore) {
        let mut body = Vec::new();
        for child in self.model[state].children {
            self.run_child(&mut body, child, chore);
        }
        if state == MACHINE && self.tree.can_be_done(MACHINE) {
            ops.nest_any(Do::If(Test::NotFinished), body);
        } else {
            ops.append(&mut body);
        }
    }

    /// One round of settling takes the first child that has finished.
    pub(super) fn offer_finished(&mut self, round: &mut Vec<Op<'m>>) {
        let mut steps = Vec::new();
        for child in self.model.all_children() {
            steps.push(self.finished_function(child));
        }
        self.for_active_states(round, MACHINE, &|lowering, ops, state| {
            for child in lowering.model[state].children {
                lowering.borrow(ops, lowering.child_loans(child));
                ops.add(Do::OfferFinished(child, steps[child.index()]));
            }
        });
    }
}
