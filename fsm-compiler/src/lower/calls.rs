//! The public methods that drive a machine, and the settling around their steps.

use super::Lowering;
use super::steps::Occasion;
use super::transitions::Then;
use crate::ids::FunctionId;
use crate::model::{EventType, Key};
use crate::program::{Api, Do, Each, Function, Op, Ops, Output, Param, Purpose, Receiver, Reply};
use crate::program::{Chore, Step, Test, Variable};
use fsm_chart::{MACHINE, NodeId, Rules, SETTLING, Settling, Tree, Trigger};

const API: [Api; 10] = [
    Api::CatchUp,
    Api::Can,
    Api::New,
    Api::Handle,
    Api::Update,
    Api::Advance,
    Api::Reset,
    Api::Stop,
    Api::ChangeState,
    Api::FromParts,
];

/// The steps that both the public methods and a parent's calls are made of.
#[derive(Default)]
pub(super) struct Shared {
    pub handle: Option<FunctionId>,
    /// Opens the children's calls.
    pub open: Option<FunctionId>,
    pub fire: Option<FunctionId>,
    poll: Option<FunctionId>,
    update: Option<FunctionId>,
}

impl<'m> Lowering<'_, 'm> {
    /// A public method with no body yet.
    pub(super) fn api(&self, api: Api) -> Function<'m> {
        let (name, receiver, params, output): (_, _, &[Param<'m>], _) = match api {
            Api::New => ("new", Receiver::None, &[], Output::Machine),
            Api::Handle => (
                "handle",
                Receiver::Mutable,
                &[Param::Event { is_mutable: false }],
                Output::Outcome,
            ),
            Api::Update => ("update", Receiver::Mutable, &[Param::Dt], Output::Nothing),
            Api::Advance => ("advance", Receiver::Mutable, &[Param::Dt], Output::Nothing),
            Api::CatchUp => ("catch_up", Receiver::Mutable, &[Param::Dt], Output::Nothing),
            Api::Can => ("can", Receiver::Shared, &[Param::LentEvent], Output::Taken),
            Api::Reset => ("reset", Receiver::Mutable, &[], Output::Nothing),
            Api::Stop => ("stop", Receiver::Owned, &[], Output::Parts),
            Api::ChangeState => {
                ("change_state", Receiver::Mutable, &[Param::State], Output::Nothing)
            }
            Api::FromParts => ("from_parts", Receiver::None, &[Param::Parts], Output::Machine),
        };
        let mut function = Function::new(format_args!("{name}"), Purpose::Api(api), params, output);
        function.receiver = receiver;
        for field in self.model[MACHINE].fields {
            if api == Api::New && self.model[field].default.is_none() {
                function.params.push(Param::Field(field));
            }
        }
        function
    }

    /// Ends a public method with this value, or with none.
    pub(super) fn add_api(&mut self, mut function: Function<'m>, value: Option<Do<'m>>) {
        match value {
            Some(value) => function.body.wrap(Do::Finish { is_noted: false }, Op::of(value)),
            None => function.body.add(Do::Finish { is_noted: false }),
        }
        self.add_function(function);
    }

    pub(super) fn stubs(&mut self) {
        for &api in &API {
            let is_wanted = match api {
                Api::Handle => !matches!(self.model.event_type, EventType::None),
                Api::CatchUp => self.model.options.catch_up,
                Api::Can => self.model.options.can,
                _ => true,
            };
            if is_wanted {
                let mut function = self.api(api);
                function.body.add(Do::Stub);
                self.functions.push(function);
            }
        }
    }

    pub(super) fn calls(&mut self) {
        let uses = self.plan.uses;
        let takes_steps =
            uses.always || uses.raises || uses.done || uses.defers || self.layout.is_parent();
        let settles = takes_steps || uses.requests;
        let mut handle = None;
        if !matches!(self.model.event_type, EventType::None) {
            let step = self.event_step();
            // A future is costly to compile, so a step that never awaits stays out of it.
            let needs_no_future = self.model.is_async && !self.needs_of(&step.body).needs.awaits;
            let is_shared = self.takes_given_results()
                || !self.chart.invariants.is_empty()
                || self.layout.is_watched
                || self.has_run && !self.model.activities.is_empty();
            if settles || self.model.is_fallible() || needs_no_future || is_shared {
                handle = Some(self.add_function(step));
            } else {
                self.handle_directly(step);
            }
        }
        if settles {
            self.settle_function(handle, takes_steps);
        }
        self.check_invariants();
        if let Some(step) = handle {
            self.handle_and_settle(step);
        }
        let advance = self.advance_function();
        if uses.polled {
            self.shared.poll = Some(self.polled_function(Trigger::Update));
        }
        (self.shared.handle, self.shared.update) = (handle, self.update_function());
        for &api in &[Api::Update, Api::Advance] {
            let mut function = self.api(api);
            self.settle_first(&mut function.body);
            if let Some(advance) = advance {
                function.body.add(Do::Call(advance));
            }
            if api == Api::Update {
                self.frame(&mut function.body);
            }
            self.add_api(function, None);
        }
        if self.model.options.catch_up {
            self.catch_up_function();
        }
    }

    fn handle_directly(&mut self, mut step: Function<'m>) {
        let mut function = self.api(Api::Handle);
        function.params[0] = step.params[0];
        self.check_poison(&mut function.body);
        function.body.append(&mut step.body);
        self.add_function(function);
    }

    fn handle_and_settle(&mut self, step: FunctionId) {
        let mut function = self.api(Api::Handle);
        self.offer_and_settle(&mut function.body, step);
        let is_noted = self.functions[step.index()].can_fail;
        function.body.wrap(Do::Finish { is_noted }, Op::of(Do::Variable(Variable::Outcome)));
        self.add_function(function);
    }

    pub(super) fn offer_and_settle(&self, ops: &mut Vec<Op<'m>>, step: FunctionId) {
        self.settle_first(ops);
        ops.add(Do::OfferEvent(step));
        // A child that gave the event back may have moved all the same, as it settled.
        if self.layout.forwards {
            self.wake_guarded(ops);
        }
        self.settle(ops);
    }

    /// What `update` does after the timers.
    pub(super) fn frame(&self, ops: &mut Vec<Op<'m>>) {
        for &step in &[self.shared.poll, self.shared.update] {
            if let Some(step) = step {
                ops.add(Do::Call(step));
                self.settle(ops);
            }
        }
    }

    fn update_function(&mut self) -> Option<FunctionId> {
        let mut function =
            Function::new(format_args!("__update"), Purpose::Step, &[Param::Dt], Output::Nothing);
        self.for_active_states(&mut function.body, MACHINE, &|lowering, ops, state| {
            lowering.update_block(ops, state);
            lowering.run_children(ops, state, Chore::Frame);
        });
        if function.body.is_empty() {
            return None;
        }
        self.wake_guarded(&mut function.body);
        Some(self.add_function(function))
    }

    pub(super) fn wake_guarded(&self, ops: &mut Vec<Op<'m>>) {
        if self.layout.defers_by_guard {
            ops.add(Do::WakeGuarded);
        }
    }

    fn update_block(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        let (own, mut body) = (&self.model[state], Vec::new());
        if own.update.is_none() {
            return;
        }
        self.trace(&mut body, Step::Update(state));
        if let Some(dt) = &own.dt {
            body.add(Do::NameDt(dt));
        }
        self.own_block(&mut body, own.update, (state, "update"), false);
        if state == MACHINE && self.tree.can_be_done(MACHINE) {
            ops.nest(Do::If(Test::NotFinished), body);
        } else if self.has_arm(state) && self.tree.is_leaf(state) && own.children.size() == 0 {
            ops.append(&mut body);
        } else {
            ops.nest(Do::Scope, body);
        }
    }

    pub(super) fn check_poison(&self, ops: &mut Vec<Op<'m>>) {
        if self.layout.can_be_poisoned() {
            ops.add(Do::CheckPoison);
        }
    }

    pub(super) fn settle(&self, ops: &mut Vec<Op<'m>>) {
        if let Some(settle) = self.settle {
            ops.add(Do::Call(settle));
        }
    }

    /// The context may have changed since the last call, or that call may have been cut short.
    pub(super) fn settle_first(&self, ops: &mut Vec<Op<'m>>) {
        self.check_poison(ops);
        self.wake_guarded(ops);
        let may_wait = self.plan.uses.defers || self.layout.unheard_room > 0;
        if self.plan.uses.always || may_wait || self.layout.is_parent() {
            self.settle(ops);
        }
    }

    fn settle_function(&mut self, handle: Option<FunctionId>, takes_steps: bool) {
        let (uses, mut round) = (self.plan.uses, Vec::new());
        self.return_if_finished(&mut round, Reply::Nothing);
        self.serve_requests(&mut round);
        for source in &SETTLING {
            match (source, handle) {
                (Settling::Always, _) if uses.always => self.take_always(&mut round),
                (Settling::Raised, _) if uses.raises || uses.done => {
                    let done = if uses.done { Some(self.done_function()) } else { None };
                    if let (Some(done), 1..) = (done, self.layout.unheard_room) {
                        round.add(Do::OfferUnheard(done));
                    }
                    if let (Some(handle), true) =
                        (handle, uses.raises && self.layout.defers_by_guard)
                    {
                        round.add(Do::OfferAhead(handle, self.guarded_deferral_heads()));
                    }
                    round.add(Do::OfferRaised {
                        event: if uses.raises { handle } else { None },
                        done,
                    });
                }
                (Settling::Finished, _) => self.offer_finished(&mut round),
                (Settling::Deferred, Some(handle)) if uses.defers => {
                    round.add(Do::OfferDeferred(handle))
                }
                _ => {}
            }
        }
        let mut function =
            Function::new(format_args!("__settle"), Purpose::Step, &[], Output::Nothing);
        if takes_steps {
            round.add(Do::Return(Reply::Nothing));
            function.body.nest(Do::Loop(Each::RoundOfSettling), round);
        } else {
            function.body = round;
        }
        self.settle = Some(self.add_function(function));
    }

    fn take_always(&mut self, round: &mut Vec<Op<'m>>) {
        if self.can_fail(Trigger::Always) || self.plan.routes.is_searched(Key::ALWAYS) {
            let always = self.polled_function(Trigger::Always);
            round.add(Do::TakeAlways(always));
        } else {
            self.offer(round, Occasion::of(Trigger::Always), Then::Reply(Reply::Continue));
        }
    }
}
