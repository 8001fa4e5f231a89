//! Binds fields and active children in the arm that has matched their state already, instead of
//! matching the state a second time.
//!
//! An arm's binding borrows the state until its last use. So it serves only as long as nothing on
//! the way has used the machine as a whole, as a call does.

use crate::program::{Do, Head, Layout, Loan, Mode, Op, Part, Source, Subject, Test};
use fsm_chart::{MACHINE, NodeId, Tree};

struct Binder<'l> {
    layout: &'l Layout<'l>,
    lends_only_mutably: bool,
    /// The states of the arms around, each matched on what the one before has lent.
    chain: Vec<NodeId>,
    /// Whether the bindings of those arms can still be used.
    is_usable: bool,
    /// What those arms are to bind.
    wanted: Vec<Loan>,
}

pub fn bind_in_arms(layout: &Layout<'_>, ops: &mut [Op<'_>], lends_only_mutably: bool) {
    Binder { layout, lends_only_mutably, chain: Vec::new(), is_usable: false, wanted: Vec::new() }
        .visit_all(ops);
}

impl Binder<'_> {
    fn visit_all(&mut self, ops: &mut [Op<'_>]) {
        for op in ops {
            self.visit(op);
        }
    }

    fn visit(&mut self, op: &mut Op<'_>) {
        match &mut op.kind {
            Do::MatchChild { of, is_bound } => {
                *is_bound = self.is_usable
                    && matches!(self.chain[..], [.., last] if last == self.arm_of(*of));
                return self.visit_match(*of, *is_bound, &mut op.body);
            }
            Do::Borrow(loans) => self.borrow(loans),
            Do::Attempt(attempt) | Do::Ask(attempt) => {
                let asks_machine =
                    matches!(attempt.guard, Some(guard) if !guard.facts.is_in.is_empty());
                self.is_usable &= !asks_machine && attempt.passed_over_in.is_empty();
                self.visit_all(&mut attempt.before);
            }
            kind => self.is_usable &= leaves_the_state_alone(kind),
        }
        let was_usable = self.is_usable;
        self.visit_all(&mut op.body);
        if op.ends_with_return() {
            self.is_usable = was_usable;
        }
    }

    /// The state whose arm binds what `state` holds. A region has no arm of its own.
    fn arm_of(&self, mut state: NodeId) -> NodeId {
        while self.layout.tree.is_region(state) {
            state = self.layout.tree.parent(state);
        }
        state
    }

    fn borrow(&mut self, loans: &mut [Loan]) {
        let mut can_bind = self.is_usable;
        for loan in &*loans {
            can_bind &= match loan.part {
                Part::Field(_) => loan.unpack.is_none(),
                Part::Child(state) => self.arm_of(state).is_among(&self.chain),
                // The arm may have lent what lies inside the region.
                Part::Region(_) => false,
            };
        }
        for loan in loans {
            if self.layout.owner(loan.part) == MACHINE {
                continue;
            }
            if can_bind {
                let is_moved = loan.is_passed && loan.mode == Mode::Mutable;
                loan.source = if is_moved { Source::ArmReborrowed } else { Source::Arm };
                self.wanted.push(*loan);
            } else {
                self.is_usable = false;
            }
        }
    }

    fn visit_match(&mut self, of: NodeId, is_bound: bool, arms: &mut [Op<'_>]) {
        let outer_chain = if is_bound { Vec::new() } else { std::mem::take(&mut self.chain) };
        let (mut mode, mut stays_usable) = (self.weakest(), is_bound);
        for arm in arms {
            let Do::InState(state, own) = &mut arm.kind else { continue };
            let mut next = self.wanted.len();
            self.chain.push(*state);
            self.is_usable = true;
            self.visit_all(&mut arm.body);
            self.chain.pop();
            while next < self.wanted.len() {
                let loan = self.wanted[next];
                if is_bound && !self.layout.tree.holds(*state, self.layout.owner(loan.part)) {
                    next += 1;
                    continue;
                }
                self.wanted.remove(next);
                mode = if loan.mode == Mode::Mutable { loan.mode } else { mode };
                self.add_to_pattern(loan, own);
            }
            reborrow_shared(&mut arm.body, own);
            stays_usable &= self.is_usable || arm.ends_with_return();
        }
        if is_bound {
            self.wanted.push(Loan {
                part: Part::Child(of),
                mode,
                is_passed: false,
                source: Source::Arm,
                unpack: None,
            });
        } else {
            self.chain = outer_chain;
        }
        self.is_usable = stays_usable;
    }

    fn weakest(&self) -> Mode {
        if self.lends_only_mutably { Mode::Mutable } else { Mode::Shared }
    }

    fn add_to_pattern(&self, loan: Loan, pattern: &mut Vec<Loan>) {
        let mode = if loan.mode == Mode::Mutable { loan.mode } else { self.weakest() };
        for known in &mut *pattern {
            if known.part == loan.part {
                known.mode = if mode == Mode::Mutable { mode } else { known.mode };
                return;
            }
        }
        pattern.push(Loan { mode, ..loan });
    }
}

/// Code that is to see a field as `&T` gets that, though the arm lends it as `&mut T`.
fn reborrow_shared(ops: &mut [Op<'_>], pattern: &[Loan]) {
    if pattern.is_empty() {
        return;
    }
    for op in ops {
        match &mut op.kind {
            Do::Attempt(attempt) | Do::Ask(attempt) => {
                reborrow_shared(&mut attempt.before, pattern)
            }
            Do::Borrow(loans) => {
                for loan in loans {
                    for lent in pattern {
                        if lent.part == loan.part
                            && lent.mode != loan.mode
                            && loan.source == Source::Arm
                        {
                            loan.source = Source::ArmReborrowed;
                        }
                    }
                }
            }
            _ => {}
        }
        reborrow_shared(&mut op.body, pattern);
    }
}

/// Whatever isn't listed counts as using the whole machine.
fn leaves_the_state_alone(kind: &Do<'_>) -> bool {
    #[cfg(feature = "serde")]
    if let Do::Snapshot(_) = kind {
        return true;
    }
    #[cfg(feature = "run")]
    if let Do::Runner(_) = kind {
        return true;
    }
    matches!(
        kind,
        Do::Scope
            | Do::If(Test::True | Test::IsSlot(_) | Test::SearchGoesOn)
            | Do::Match(Subject::Event | Subject::LentEvent | Subject::Choice(_))
            | Do::Arm(Head::Otherwise | Head::Events(_) | Head::EventPattern(_) | Head::Choice(..))
            | Do::Return(_)
            | Do::DeclareBound(_)
            | Do::UnpackBound(..)
            | Do::DeclareArm
            | Do::ChooseArm
            | Do::Let(_)
            | Do::Block(_)
            | Do::Statements(_)
            | Do::ReborrowContext
            | Do::NameDt(_)
            | Do::Trace(_)
            | Do::NoteSite(_)
            | Do::StartTimer(..)
            | Do::AskForRoom
            | Do::Duration(_)
            | Do::Future(_)
            | Do::WakeGuarded
            | Do::NoteDeferrer { .. }
            | Do::RunChild(..)
            | Do::OfferFinished(..)
            | Do::Forward(..)
            | Do::ShowChild { .. }
    )
}
