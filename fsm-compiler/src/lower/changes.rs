//! The middle of a transition: its `do`, and the new state, built from what the old one held.

use super::Lowering;
use super::blocks::{Placed, add_loan};
use super::moves::Move;
use super::values::Building;
use crate::ids::SnippetId;
use crate::program::{Do, Loan, Memory, Mode, Op, Ops, Part, Step, Storage, Variable};
use fsm_chart::{MACHINE, NodeId, Rules, Scope, TransitionId, Tree};

impl<'m> Lowering<'_, 'm> {
    /// What lies between a branch's exits and its enters.
    pub(super) fn change(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        id: TransitionId,
        number: usize,
        planned: &Move<'m>,
    ) {
        let (mut action, within) = (self.model[id].branches[number].action, planned.scope.within);
        self.trace(ops, Step::Transition(id, number));
        if planned.owns_fields && self.run_in_place(ops, action, planned.scope) {
            action = None;
        }
        let (reads, mut loans, mut work) = (self.reads(&planned.entered), Vec::new(), Vec::new());
        let mut runs_code = reads.runs_code;
        self.add_loans(&mut loans, action, Mode::Mutable);
        planned.target.each_value(&mut |value| {
            self.add_loans(&mut loans, Some(value.code), Mode::Mutable);
            runs_code |=
                !matches!(&self.code(value.code).tokens[..], [only] if only.inner.is_none());
        });
        for &field in &reads.fields {
            add_loan(&mut loans, Part::Field(field), Mode::Mutable, false);
        }
        if let Some(snippet) = action {
            self.block(&mut work, &Placed { snippet, failure: None, is_last: false });
        }
        let is_hoisted = self.hoist(&mut work, planned, &reads);
        let mut value = self
            .inside(&planned.entered, Building { within, memory: Memory::InMachine, is_hoisted });
        if runs_code && (planned.stops_timers || self.layout.defers) {
            work.wrap(
                Do::Let(Variable::Next),
                std::mem::replace(&mut value, Op::of(Do::Variable(Variable::Next))),
            );
        }
        planned.each_stopped(&self.plan.slots, &mut |slots| work.add(Do::StopTimers(slots)));
        if self.layout.defers {
            work.add(Do::WakeDeferred);
        }
        if planned.owns_fields {
            self.rebuild(ops, planned.scope, &loans, work, value);
        } else {
            self.assign(ops, planned.scope, loans, work, value);
        }
    }

    /// A `do` that names only fields which stay runs before the state is taken out. Lending them
    /// from the value taken out would force a copy of it, however large.
    fn run_in_place(
        &self,
        ops: &mut Vec<Op<'m>>,
        action: Option<SnippetId>,
        scope: &Scope,
    ) -> bool {
        let Some(snippet) = action else { return false };
        let (&[.., innermost], []) =
            (&self.model[snippet].fields[..], &self.model[snippet].unpacked[..])
        else {
            return false;
        };
        let state = self.model[innermost].state;
        if state == MACHINE || self.tree.is_left(state, scope.extent()) {
            return false;
        }
        let (mut loans, mut body) = (Vec::new(), Vec::new());
        self.add_loans(&mut loans, action, Mode::Mutable);
        self.block(&mut body, &Placed { snippet, failure: None, is_last: false });
        ops.nest(Do::InPlace(loans), body);
        true
    }

    /// The parts of `scope.within` that get a new value.
    fn changed_parts(&self, scope: &Scope) -> Vec<Part> {
        let mut changed = Vec::new();
        for &part in &self.inner_parts(scope.within) {
            if !matches!(part, Part::Region(region) if !region.is_among(&scope.regions)) {
                changed.push(part);
            }
        }
        changed
    }

    /// Overwrites the old states in place. They stay whole until then, whatever panics.
    fn assign(
        &self,
        ops: &mut Vec<Op<'m>>,
        scope: &Scope,
        mut loans: Vec<Loan>,
        mut work: Vec<Op<'m>>,
        mut value: Op<'m>,
    ) {
        let mut is_bare = true;
        for state in self.tree.outward(scope.within) {
            is_bare &= state == MACHINE
                || self.model[state].fields.size() == 0 && !self.tree.is_parallel(state);
        }
        if is_bare {
            for state in self.tree.outward(scope.within) {
                if state != MACHINE && self.layout.storage != Storage::LeafId {
                    value = Op::around(
                        Do::Build(state),
                        Op::around(Do::Member(Part::Child(state)), value),
                    );
                }
            }
            work.wrap(Do::SetState, value);
        } else {
            let changed = self.changed_parts(scope);
            for &part in &changed {
                add_loan(&mut loans, part, Mode::Mutable, false);
            }
            if !changed.is_empty() {
                work.wrap(Do::SetParts(changed), value);
            }
        }
        self.borrow(ops, loans);
        ops.append(&mut work);
    }

    /// Takes the whole state out, so that the left states' fields can be had by value, and puts
    /// what stays back around the new states. The optimiser leaves that part where it is.
    fn rebuild(
        &self,
        ops: &mut Vec<Op<'m>>,
        scope: &Scope,
        named: &[Loan],
        mut work: Vec<Op<'m>>,
        mut value: Op<'m>,
    ) {
        let (mut taken, mut own, mut lending) = (Vec::new(), Vec::new(), Vec::new());
        for loan in named {
            let (state, Part::Field(field)) = (self.layout.owner(loan.part), loan.part) else {
                continue;
            };
            if state == MACHINE {
                own.push(*loan);
            } else if self.tree.is_left(state, scope.extent()) {
                taken.push(Loan { mode: Mode::Moved, is_passed: false, ..*loan });
            } else {
                add_loan(&mut taken, loan.part, Mode::KeptMutable, false);
                lending.add(Do::LendKept(field));
            }
        }
        let (mut members, mut changed) = (Vec::new(), self.changed_parts(scope));
        if changed.len() == 1 {
            members.wrap(Do::Member(changed[0]), value);
        } else {
            for &part in &changed {
                members.wrap(Do::Member(part), Op::of(Do::Variable(Variable::Local(part))));
            }
            work.wrap(Do::LetParts(std::mem::take(&mut changed)), value);
        }
        let mut state = scope.within;
        loop {
            self.keep(state, scope, &mut taken, &mut members);
            value = self.composed(state, std::mem::take(&mut members));
            if state == MACHINE {
                break;
            }
            let part = if self.tree.is_region(state) {
                Part::Region(state)
            } else {
                Part::Child(self.tree.parent(state))
            };
            members.wrap(Do::Member(part), value);
            state = self.tree.parent(state);
        }
        let mut body = lending;
        self.borrow(&mut body, own);
        body.append(&mut work);
        body.wrap(Do::PutState, value);
        ops.nest(Do::TakeState(taken), body);
    }

    /// What of `state` is taken out and put back as it is.
    fn keep(&self, state: NodeId, scope: &Scope, taken: &mut Vec<Loan>, members: &mut Vec<Op<'m>>) {
        let mut keep = |part: Part| {
            add_loan(taken, part, Mode::Kept, false);
            members.wrap(Do::Member(part), Op::of(Do::Variable(Variable::Local(part))));
        };
        if state == MACHINE {
            return;
        }
        for field in self.model[state].fields {
            keep(Part::Field(field));
        }
        for &part in &self.inner_parts(state) {
            if matches!(part, Part::Region(region) if !self.tree.holds(region, scope.within) && !region.is_among(&scope.regions))
            {
                keep(part);
            }
        }
    }
}
