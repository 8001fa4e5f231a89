//! Finishes a function: works out what it needs from its own operations and its callees.

use super::Lowering;
use crate::ids::FunctionId;
use crate::program::{Do, Function, Head, Needs, Op, Output, Param, Purpose, Receiver, Returns};
use crate::program::{Since, Storage, Subject, Test};
use crate::rust::{Code, Verb};
use fsm_chart::ChildId;

/// What is found on the way through a function's operations.
#[derive(Default)]
pub(super) struct Found {
    pub needs: Needs,
    /// Whether its context may be named only among an unknown macro's arguments.
    uses_context_for_sure: bool,
}

impl<'m> Function<'m> {
    pub(super) fn new(
        name: std::fmt::Arguments<'_>,
        purpose: Purpose<'m>,
        params: &[Param<'m>],
        output: Output,
    ) -> Self {
        Function {
            name: std::fmt::format(name),
            purpose,
            receiver: Receiver::Mutable,
            params: params.to_vec(),
            output,
            can_fail: false,
            is_const: false,
            needs: Needs::default(),
            body: Vec::new(),
        }
    }
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn add_function(&mut self, mut function: Function<'m>) -> FunctionId {
        let found = self.needs_of(&function.body);
        function.needs = found.needs;
        match function.purpose {
            Purpose::Value | Purpose::Check => function.needs.awaits = false,
            Purpose::Trace(_) => function.needs.awaits = self.trace_awaits(),
            _ => {}
        }
        if let (Some(context), true) =
            (self.layout.context, found.needs.context && !found.uses_context_for_sure)
        {
            function.body.insert(0, Op::of(Do::TouchParameter(context.name)));
        }
        if self.layout.storage != Storage::LeafId {
            // Held across an `.await`, a shared borrow would keep the future from being `Send`.
            let is_mutable = function.needs.awaits && function.receiver != Receiver::Shared;
            super::loans::bind_in_arms(self.layout, &mut function.body, is_mutable);
        }
        self.functions.push(function);
        FunctionId::at(self.functions.len() - 1)
    }

    pub(super) fn needs_of(&self, ops: &[Op<'_>]) -> Found {
        let mut found = Found::default();
        self.add_needs(ops, &mut found);
        found
    }

    /// Whatever isn't listed counts as needing it.
    pub(super) fn needs_machine(&self, ops: &[Op<'_>]) -> bool {
        ops.iter().any(|op| {
            !matches!(op.kind, Do::Block(_) | Do::Trace(_) | Do::Cover(_) | Do::QueueDone(_))
        })
    }

    fn add_needs(&self, ops: &[Op<'_>], found: &mut Found) {
        for op in ops {
            self.add_own_needs(&op.kind, found);
            self.add_needs(&op.body, found);
        }
    }

    fn add_own_needs(&self, kind: &Do<'_>, found: &mut Found) {
        match *kind {
            Do::Statements(code)
            | Do::Expression(code)
            | Do::Tail(code)
            | Do::CheckGuard(code)
            | Do::Confined(code, _)
            | Do::Given(_, code)
            | Do::Match(Subject::Choice(code))
            | Do::Arm(Head::Choice(_, Some(code))) => self.add_code(code, found),
            // It can't await, whatever macros it has.
            Do::Invariant(_, code, _) => {
                let awaits = found.needs.awaits;
                self.add_code(code, found);
                found.needs.awaits = awaits;
            }
            Do::Block(block) => {
                self.add_code(block.code, found);
                found.needs.errors |= block.returns == Returns::Result;
            }
            Do::Attempt(ref attempt) | Do::Ask(ref attempt) => {
                if let Some(guard) = attempt.guard {
                    self.add_code(guard, found);
                }
                self.add_needs(&attempt.before, found);
                self.add_needs(&attempt.if_refused, found);
            }
            Do::Call(function)
            | Do::CallWithin(function, _)
            | Do::Evaluate(function)
            | Do::FireTimer(function)
            | Do::OfferUnheard(function)
            | Do::TakeAlways(function) => self.add_call(Some(function), found),
            Do::OfferEvent(function) | Do::OfferDeferred(function) => {
                self.add_call(Some(function), found);
                self.add_call(if self.layout.defers { self.trace } else { None }, found);
            }
            Do::OfferAhead(function, _) => {
                self.add_call(Some(function), found);
                self.add_call(self.trace, found);
                found.needs.queue = true;
            }
            Do::OfferRaised { event, done } => {
                self.add_call(event, found);
                self.add_call(done, found);
                self.add_call(if event.is_some() { self.trace } else { None }, found);
                found.needs.queue = true;
            }
            Do::Trace(_) | Do::DropDeferred | Do::DropOldResult(_) => {
                self.add_call(self.trace, found)
            }
            Do::DropRaised => {
                self.add_call(self.trace, found);
                found.needs.queue = true;
            }
            Do::Future(activity) => self.add_code(self.layout[activity].future, found),
            #[cfg(feature = "run")]
            Do::Runner(crate::program::Running::Deliver(child)) => self.add_child(child, found),
            #[cfg(feature = "run")]
            Do::Runner(crate::program::Running::Receive(step)) => {
                self.add_call(Some(step), found);
                self.add_call(self.trace, found);
            }
            Do::If(Test::IsRequested(..)) | Do::NoteExiting(_) | Do::BeginVisit(_) => {
                found.needs.requests = true
            }
            Do::StartTimer(_, Since::LastAwait) => found.needs.watch = true,
            Do::EndTask(_) | Do::StopTask(_) => found.needs.watch |= self.layout.is_watched,
            Do::QueueDone(_) => found.needs.queue = true,
            Do::StartChild(child, arguments) => {
                self.add_child(child, found);
                if let Some(arguments) = arguments {
                    self.add_code(arguments, found);
                }
            }
            Do::RunChild(child, _) | Do::Forward(child, ..) | Do::ServeOrder(child) => {
                self.add_child(child, found)
            }
            Do::OfferFinished(child, step) => {
                self.add_child(child, found);
                self.add_call(step, found);
            }
            Do::MatchOutput(child) => {
                for arm in &self.layout[child].arms {
                    self.add_own_macros(arm.code, found);
                    if let Some(guard) = arm.guard {
                        self.add_own_macros(guard, found);
                    }
                }
            }
            Do::ResetIfPoisoned => {
                self.add_any_call(self.layout.context.is_some(), found);
                found.needs.sink |= self.layout.has_outputs();
            }
            Do::NoteSite(_) | Do::If(Test::AnyError) => found.needs.errors = true,
            _ => {}
        }
    }

    /// A call of a whole machine, which may fail or await whenever this one may.
    fn add_any_call(&self, takes_context: bool, found: &mut Found) {
        found.needs.context |= takes_context;
        found.uses_context_for_sure |= takes_context;
        found.needs.errors |= self.model.is_fallible();
        found.needs.awaits |= self.model.is_async;
    }

    fn add_child(&self, child: ChildId, found: &mut Found) {
        self.add_any_call(
            self.layout.context.is_some() && self.layout[child].lender.is_none(),
            found,
        );
        found.needs.watch |= self.layout.is_watched;
        self.add_call(self.sinks[child.index()], found);
        self.add_call(self.trace, found);
    }

    fn add_own_macros(&self, code: &Code, found: &mut Found) {
        for call in &code.facts.calls {
            found.needs.queue |= call.verb == Verb::Raise;
            found.needs.sink |= call.verb == Verb::Emit;
            found.needs.requests |= call.verb.names_a_timer();
            if let (true, Some(child)) =
                (call.verb.calls_a_child(), self.model.called_child(&call.arguments))
            {
                self.add_child(child, found);
            }
        }
    }

    fn add_code(&self, code: &Code, found: &mut Found) {
        self.add_own_macros(code, found);
        found.needs.awaits |= self.model.is_async && code.may_await();
        let Some(context) = self.layout.context else { return };
        if let Some(own) = code.use_of(&context.name.text) {
            found.needs.context = true;
            found.uses_context_for_sure |= own.is_sure;
        }
    }

    fn add_call(&self, function: Option<FunctionId>, found: &mut Found) {
        let Some(function) = function else { return };
        let callee = &self.functions[function.index()];
        found.needs.add(callee.needs);
        found.uses_context_for_sure |= callee.needs.context;
        if callee.can_fail {
            found.needs.errors = true;
            self.add_call(self.trace, found);
        }
    }
}
