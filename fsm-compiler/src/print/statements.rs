//! Hands each operation to its printer, and prints those that only change the machine.

use super::Printer;
use super::paths::Reach;
use crate::program::{Do, Loan, Mode, Op, Param, Part, Reply, Returns, Source, Storage, Variable};
use crate::writer::{Writer, when};
use fsm_chart::{Extent, Kind, MACHINE, NodeId, Tree};

impl Printer<'_> {
    pub(super) fn ops(&self, out: &mut Writer, ops: &[Op<'_>]) {
        for op in ops {
            self.op(out, op);
        }
    }

    /// `open`, the operations, and `close`.
    pub(super) fn around(&self, out: &mut Writer, open: &str, ops: &[Op<'_>], close: &str) {
        put!(out, open);
        self.ops(out, ops);
        put!(out, close);
    }

    pub(super) fn op(&self, out: &mut Writer, op: &Op<'_>) {
        let (layout, body) = (self.layout, op.body.as_slice());
        match op.kind {
            Do::Scope => self.around(out, "{", body, "}"),
            Do::If(ref test) => self.if_test(out, test, body),
            Do::FirstOf => self.first_of(out, body),
            Do::Match(ref subject) => self.match_subject(out, subject, body),
            Do::Arm(ref head) => self.arm(out, head, body),
            Do::MatchChild { of, is_bound } => self.match_child(out, of, is_bound, body),
            Do::InState(..) => unreachable!("its `match` prints it"),
            Do::Loop(each) => self.each(out, each, body),
            Do::Call(function) => {
                let argument = match self.callee(function).params[..] {
                    [Param::Dt] => "dt",
                    [Param::Slot] => "slot",
                    _ => "",
                };
                self.call(out, function, argument);
                put!(out, ";");
            }
            Do::CallWithin(function, state) => {
                self.open_call(out, function);
                self.ids_below(out, state);
                put!(out, ",");
                self.close_call(out, function);
                put!(out, ";");
            }
            Do::Return(Reply::Continue) => put!(out, "continue;"),
            Do::Return(Reply::EndOfTurn) => put!(out, "break 'region;"),
            Do::Return(reply) => {
                put!(out, "return");
                self.reply(out, reply);
                put!(out, ";");
            }
            Do::Give(reply) => self.reply(out, reply),
            Do::Finish { is_noted } => self.finish(out, is_noted, body),
            Do::Stub => put!(out, "loop {}"),

            Do::Attempt(ref attempt) => self.attempt(out, attempt, body),
            Do::DeclareRefusal => put!(out, "let mut refusal = $rt::Refusal::NONE;"),
            Do::DeclareTrigger => put!(out, "let trigger = Self::__trigger(&event);"),
            Do::DeclareBound(id) => {
                put!(out, "let mut #bound = $None;", super::user_code::bound(id))
            }
            Do::UnpackBound(id, bindings, ref is_used) => {
                self.unpack_bound(out, id, bindings, is_used)
            }
            Do::LookUpName { name, is_generic: true } => {
                put!(out, "let _ = [&#name, &event];", *name)
            }
            Do::LookUpName { name, .. } => put!(out, "let _ = #name;", *name),
            Do::LookUpEvent { falls_back } => self.look_up_event(out, falls_back),
            Do::Select(id, Extent::Inside(state)) if state != MACHINE => {
                let state = &layout[state].variant;
                put!(out, "step.select_inside(#transition, $Id::#state);", id.index(), *state);
            }
            Do::Select(id, extent) => {
                put!(out, "step.select(#transition,", id.index());
                self.extent(out, extent);
            }
            Do::DeclareTurns(count) => {
                put!(out, "let mut step = $rt::Turns::<#count>::NONE;", count)
            }
            Do::Turn => self.around(out, "'region: {", body, "}"),
            Do::Pick { turn, number, moves } => {
                put!(out, "step.pick(#turn, #number, #moves);", turn, number, moves)
            }
            Do::DeferInSearch => put!(out, "step.defer();"),
            Do::NoteLeft(extent) => {
                put!(out, "step.left(");
                self.extent(out, extent);
            }
            Do::RequireCopy(name) => {
                put!(out, "$rt::copy_or_ref(");
                out.put_at(name.ident.span(), "&#name", &[name]);
                put!(out, ");");
            }
            Do::Touch(binding) => super::user_code::touch(out, binding),

            Do::Ask(ref attempt) => self.ask(out, attempt),
            Do::AskForRoom => self.ask_for_room(out),
            Do::DeclareEnded => put!(out, "let mut has_ended = false;"),
            Do::AskRegions => self.ask_regions(out, body),

            Do::Borrow(ref loans) => self.borrow(out, loans, None),
            Do::Block(block) => self.block(out, block, body),
            Do::Statements(code) => self.open_block(out, code),
            Do::KeepFields(ref fields) => self.keep_fields(out, fields, body),
            Do::ReborrowContext => self.reborrow_context(out),
            Do::TouchParameter(name) => put!(out, "let _ = &#name;", *name),
            Do::NameDt(name) => put!(out, "let #name = dt;", *name),
            Do::LendVariable(field) => {
                put!(out, "let #name = &#name;", *layout[field].name, *layout[field].name)
            }
            Do::Trace(step) => self.trace(out, step),
            Do::NoteSite(step) => {
                put!(out, "errors.site =");
                self.step(out, step);
                put!(out, ";");
            }

            Do::Let(variable) => self.let_variable(out, variable, body),
            Do::LetParts(ref parts) => self.set_parts(out, "let", "", parts, body),
            Do::DeclareArm => put!(out, "let arm;"),
            Do::ChooseArm => self.around(out, "arm =", body, ";"),
            Do::PutState if layout.can_be_poisoned() => {
                self.around(out, "$self.state.put(", body, ");")
            }
            Do::PutState | Do::SetState => self.around(out, "$state_mut =", body, ";"),
            Do::SetParts(ref parts) => self.set_parts(out, "", "*", parts, body),
            Do::TakeState(ref loans) => {
                put!(out, "if let");
                self.child_pattern(out, MACHINE, Reach { goal: MACHINE, loans });
                put!(out, "= self.state.take_out() {");
                self.unpack(out, loans);
                self.around(out, "", body, "}");
            }
            Do::LendKept(field) => {
                put!(out, "let #name = &mut #local;", *layout[field].name, layout[field].local)
            }
            Do::InPlace(ref loans) => {
                put!(out, "let mut cut = self.state.poison_if_cut();");
                self.borrow(out, loans, Some("*cut.state()"));
                self.around(out, "", body, "cut.finish();");
            }
            Do::CheckPoison => put!(out, "self.state.check($name);"),

            Do::StartTimer(slot, since) => self.start_timer(out, slot, since, body),
            Do::StopTimers(slots) => {
                put!(out, "$self.$timers.stop(#start..#end);", slots.start, slots.end)
            }
            Do::RetryTimers => put!(out, "self.$timers.retry_failed();"),
            Do::NoteExiting(is_exiting) => put!(out, "requests.is_exiting = #value;", is_exiting),
            Do::BeginVisit(timer) => put!(out, "requests.begin_visit(#timer);", timer.index()),
            Do::StartClock { may_stall } => self.start_clock(out, may_stall),
            Do::CheckStall => self.check_stall(out),
            Do::SpendTimer => self.spend_timer(out, body),
            Do::FireTimer(function) => self.fire_timer(out, function, body),
            Do::MissTime => put!(out, "$child::family::miss(self, dt);"),
            Do::EndTask(task) | Do::StopTask(task) => put!(
                out,
                "#open $self.$activities.#method(#task) #close;",
                when(layout.is_watched, "watch.cancel("),
                if let Do::EndTask(_) = op.kind { "end" } else { "stop" },
                task.index(),
                when(layout.is_watched, ")")
            ),
            Do::EndAllTasks => {
                let mut own = 0;
                for activity in self.program.chart.activities {
                    own += (activity.state == MACHINE) as usize;
                }
                put!(out, "self.$activities.end_from(#first);", own);
            }
            Do::DropOldResult(task) => self.drop_old_result(out, task),
            Do::Remember(history) => self.remember(out, history, "$self.is_in(id)"),
            Do::Forget(history) => {
                put!(out, "self.#history = $rt::History::EMPTY;", layout[history].holder)
            }
            Do::NoteFinished(flag, value) => {
                put!(out, "$self.$finished[#flag] = #value;", flag, value)
            }
            Do::ForgetFinished => put!(out, "self.$finished.fill(false);"),
            Do::RecallFinished => {
                put!(out, "machine.$finished = [");
                for &region in &layout.finishing_regions {
                    self.is_in_final(out, "$state", region);
                    put!(out, ",");
                }
                put!(out, "];");
            }
            Do::QueueDone(state) => put!(out, "raised.done($Id::#state);", layout[state].variant),
            Do::WakeDeferred => put!(out, "self.$deferred.wake();"),
            Do::WakeGuarded => put!(out, "self.$deferred.wake_guarded();"),
            Do::NoteDeferrer { by_guard } => {
                put!(
                    out,
                    "self.$deferred.note($rt::Reason::#reason);",
                    if by_guard { "Guard" } else { "State" }
                );
            }
            Do::DropDeferred => self.drop_deferred(out),
            Do::DropRaised => self.drop_raised(out),

            Do::StartChild(child, arguments) => self.start_child(out, child, arguments),
            Do::RunChild(child, chore) => self.run_child(out, child, chore),
            Do::OfferFinished(child, step) => self.offer_finished(out, child, step),
            Do::Forward(child, id, pattern) => self.forward(out, (child, id), pattern, body),
            Do::ServeOrder(child) => self.serve_order(out, child),
            Do::MatchOutput(child) => self.match_output(out, child),
            Do::ShowChild { child, is_touched } => self.show_child(out, child, is_touched),
            Do::ShowTimers { is_touched: true } => put!(out, "touch.timers(&mut self.$timers);"),
            Do::ShowTimers { is_touched: false } => put!(out, "look.timers(&self.$timers);"),
            Do::ShowActivities => put!(out, "look.activities(&self.$activities);"),
            Do::TellTime => put!(out, "$child::family::tell_time(self);"),
            Do::ResetIfPoisoned => self.reset_if_poisoned(out),
            Do::Report(step) => self.report(out, step),
            Do::OfferEvent(step) => self.offer_event(out, step),
            Do::TakeAlways(step) => self.take_always(out, step),
            Do::OfferAhead(step, ref heads) => self.offer_ahead(out, step, heads),
            Do::OfferRaised { event, done } => self.offer_raised(out, event, done),
            Do::OfferUnheard(step) => {
                put!(out, "if let $Some(state) = self.$unheard.take() {");
                self.call(out, step, "state");
                put!(out, "; continue; }");
            }
            Do::DropUnheard => put!(out, "self.$unheard = $rt::Unheard::NONE;"),
            Do::OfferDeferred(step) => self.offer_deferred(out, step),
            Do::Future(activity) => self.future(out, activity),
            Do::Invariant(state, code, text) => self.invariant(out, state, code, text),
            Do::Cover(step) => self.cover(out, step),
            Do::IfGivenResult => self.if_given_result(out, body),
            Do::CheckGuard(guard) => {
                put!(out, "let _: bool =");
                self.code(out, &guard.tokens, Returns::AsWritten);
                put!(out, ";");
            }
            #[cfg(feature = "run")]
            Do::Runner(ref running) => self.running(out, running, body),
            #[cfg(feature = "serde")]
            Do::Snapshot(ref saving) => self.saving(out, saving, body),
            _ => self.value(out, op),
        }
    }

    fn reply(&self, out: &mut Writer, reply: Reply) {
        let value = match reply {
            Reply::Nothing | Reply::Continue | Reply::EndOfTurn => when(self.can_fail, "()"),
            Reply::Taken(true) => "true",
            Reply::Taken(false) => "false",
            Reply::Transitioned => "$Outcome::Transitioned",
            Reply::Stayed => "$Outcome::Stayed",
            Reply::Unhandled => "$Outcome::Unhandled(event)",
            Reply::Refused => "refusal.outcome(event)",
            Reply::Full => "$Outcome::Full(event)",
            Reply::AsMoved => "step.outcome()",
        };
        self.success(out, value);
    }

    pub(super) fn success(&self, out: &mut Writer, value: &str) {
        put!(out, if self.can_fail { "$Ok(#value)" } else { "#value" }, value);
    }

    fn finish(&self, out: &mut Writer, is_noted: bool, value: &[Op<'_>]) {
        let open = match (self.can_fail, self.has_errors) {
            (false, _) => return self.ops(out, value),
            (true, false) => "$Ok(",
            (true, true) if is_noted => "errors.or_noted(",
            (true, true) => "errors.or(",
        };
        self.around(out, open, value, if value.is_empty() { "())" } else { ")" });
    }

    /// Brings fields into scope under their own names, from the machine's state or from `place`.
    /// `ref` patterns keep the borrows apart from each other.
    fn borrow(&self, out: &mut Writer, loans: &[Loan], place: Option<&str>) {
        let (mut open, mut is_matched, mut is_mutable) = ("let Self {", false, false);
        for &loan in loans {
            if self.layout.owner(loan.part) == MACHINE {
                put!(out, std::mem::take(&mut open));
                self.binding(out, loan);
                put!(out, ",");
            } else if loan.source == Source::Matched {
                (is_matched, is_mutable) = (true, is_mutable || loan.mode != Mode::Shared);
            }
        }
        put!(out, when(open.is_empty(), ".. } = *$self;"));
        if is_matched {
            put!(out, "let");
            self.child_pattern(out, MACHINE, Reach { goal: MACHINE, loans });
            let state = if is_mutable { "$state_mut" } else { "$state" };
            put!(out, "= #place else { $unreachable };", place.unwrap_or(state));
        }
        self.unpack(out, loans);
        for loan in loans {
            if let (Source::ArmReborrowed, Part::Field(field)) = (loan.source, loan.part) {
                let name = self.layout[field].name;
                put!(
                    out,
                    "let #name = &#mutable *#name;",
                    *name,
                    when(loan.mode == Mode::Mutable, "mut"),
                    *name
                );
            }
        }
    }

    fn let_variable(&self, out: &mut Writer, variable: Variable, value: &[Op<'_>]) {
        put!(out, "let #mutable", when(matches!(variable, Variable::Machine), "mut"));
        self.variable(out, variable);
        if let Variable::Field(field) | Variable::Local(Part::Field(field)) = variable {
            put!(out, ": #ty", *self.layout[field].ty);
        }
        self.around(out, "=", value, ";");
    }

    /// One part stands alone, and any other number in a tuple.
    fn set_parts(
        &self,
        out: &mut Writer,
        word: &str,
        prefix: &str,
        parts: &[Part],
        value: &[Op<'_>],
    ) {
        let is_tuple = parts.len() != 1;
        put!(out, "#word #open", word, when(is_tuple, "("));
        for &part in parts {
            put!(out, "#prefix #local #comma", prefix, *self.local(part), when(is_tuple, ","));
        }
        self.around(out, if is_tuple { ") =" } else { "=" }, value, ";");
    }

    /// `ALL` leaves the machine out.
    fn ids_below(&self, out: &mut Writer, state: NodeId) {
        let inner = self.tree.below(state);
        put!(out, "&$Id::ALL[#start..#end]", inner.start - 1, inner.end - 1);
    }

    /// Has a history remember each `id` that passes the test.
    pub(super) fn remember(&self, out: &mut Writer, history: NodeId, test: &str) {
        let state = self.tree.parent(history);
        put!(out, "$self.#history = $rt::History::of(", self.layout[history].holder);
        if self.tree.kind(history) == Kind::DeepHistory {
            self.ids_below(out, state);
        } else {
            put!(out, "&[");
            for child in self.tree.children(state) {
                put!(out, "$Id::#child,", self.layout[child].variant);
            }
            put!(out, "]");
        }
        put!(out, ", |id| #test);", test);
    }

    pub(super) fn is_leaf_id(&self) -> bool {
        self.layout.storage == Storage::LeafId
    }
}
