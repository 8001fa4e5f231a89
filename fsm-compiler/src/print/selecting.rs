//! The `if`s and `match`es that find what to do.

use super::Printer;
use super::paths::Reach;
use super::user_code::prefix;
use crate::program::{Attempt, Do, Head, Loan, Mode, Op, Source, Subject, Test};
use crate::rust::{Pattern, Shape};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{EventId, Extent, MACHINE, NodeId, Tree};

impl Printer<'_> {
    pub(super) fn if_test(&self, out: &mut Writer, test: &Test<'_>, body: &[Op<'_>]) {
        let layout = self.layout;
        put!(out, if let Test::Rebinds(_) = test { "match event {" } else { "if" });
        match *test {
            Test::True => put!(out, "true"),
            Test::Finished => put!(out, "$self.is_finished()"),
            Test::NotFinished => put!(out, "!$self.is_finished()"),
            Test::NotPoisoned => put!(out, "!self.state.is_poisoned()"),
            Test::HasFinished => put!(out, "!self.state.is_poisoned() && self.is_finished()"),
            Test::ChecksInvariants => {
                put!(out, "::core::cfg!(debug_assertions) || $rt::is_checking()")
            }
            Test::AnyError => put!(out, "errors.any()"),
            Test::IsIn(state) => put!(out, "$self.is_in($Id::#state)", layout[state].variant),
            Test::IsSlot(slot) => put!(out, "slot == #slot", slot.index()),
            Test::IsUnstarted(slot) => put!(out, "self.$timers.is_unstarted(#slot)", slot.index()),
            Test::AnyTimerIsDue => {
                put!(out, "let $Some(slot) =");
                self.next_due(out, false);
            }
            Test::IsRequested(timer, restarts) => {
                put!(
                    out,
                    "requests.#take(#timer)",
                    if restarts { "take_restart" } else { "take_cancel" },
                    timer.index()
                )
            }
            Test::IsRunning(task) => put!(out, "$self.$activities.is_running(#task)", task.index()),
            Test::AnyDeferredIsDue => put!(out, "self.$deferred.has_due()"),
            Test::SearchGoesOn => put!(out, "!has_ended"),
            Test::IsChore(chore) => put!(out, "let #chore = chore", chore),
            Test::Unpacks(unpack) => self.test_unpack(out, unpack),
            Test::AllFinished(ref flags) => {
                for (index, &flag) in flags.iter().enumerate() {
                    put!(out, "#and $self.$finished[#flag]", when(index > 0, "&&"), flag);
                }
            }
            Test::IsAnyEvent(ref events) => {
                put!(out, "let");
                self.any_event(out, events);
                put!(out, "= event");
            }
            Test::AnySelected => put!(out, "step.any_selected()"),
            Test::IsDeferred => put!(out, "step.is_deferred()"),
            Test::Remembers(history, state) => put!(
                out,
                "#history.has($Id::#state)",
                layout[history].holder,
                layout[state].variant
            ),
            Test::Rebinds(pattern) => {
                self.event_pattern(out, pattern);
                return self.around(out, "=> {", body, "} _ => $unreachable }");
            }
        }
        self.around(out, "{", body, "}");
    }

    pub(super) fn first_of(&self, out: &mut Writer, chain: &[Op<'_>]) {
        for (index, link) in chain.iter().enumerate() {
            put!(out, when(index > 0, "else"));
            self.op(out, link);
        }
    }

    pub(super) fn match_subject(&self, out: &mut Writer, subject: &Subject<'_>, arms: &[Op<'_>]) {
        if let [Op { kind: Do::Arm(Head::Events(events)), body }, _] = arms {
            if matches!(subject, Subject::Event) && events.len() < self.layout.events.len() {
                put!(out, "if let");
                self.any_event(out, events);
                return self.around(out, "= event {", body, "}");
            }
        }
        if let [Op { kind: Do::Attempt(only), body }, _] = arms {
            if let (Some(pattern), None, []) = (only.pattern, only.guard, only.attrs) {
                let named = self.program.chart.transitions[only.transition.index()].events.all();
                if !named.is_empty() && named.len() < self.layout.events.len() {
                    put!(out, "if let");
                    self.event_pattern(out, pattern);
                    return self.around(out, "= event {", body, "}");
                }
            }
        }
        put!(out, "match");
        match subject {
            Subject::Event => put!(out, "event"),
            Subject::LentEvent => put!(out, "*event"),
            Subject::Choice(code) => self.scrutinee(out, code),
            Subject::Arm => put!(out, "arm"),
            Subject::Done => put!(out, "done_state"),
            Subject::Id => put!(out, "id"),
            Subject::Searched => put!(out, "state"),
            Subject::Work => put!(out, "work"),
            Subject::Picked(turn) => put!(out, "step.picked(#turn)", *turn),
        }
        self.around(out, "{", arms, "}");
    }

    pub(super) fn arm(&self, out: &mut Writer, head: &Head<'_>, body: &[Op<'_>]) {
        let name = |state: NodeId| &self.layout[state].variant;
        match *head {
            Head::Otherwise => put!(out, "_"),
            Head::Number(number) => number.write(out),
            Head::Id(state) => self.id(out, state),
            Head::Done(state, ref deciding) => {
                self.id(out, state);
                for (index, &region) in deciding.iter().enumerate() {
                    put!(out, if index == 0 { "if" } else { "&&" });
                    self.is_in_final(out, "$state", region);
                }
            }
            Head::Events(ref events) => self.any_event(out, events),
            Head::EventPattern(pattern) => self.event_pattern(out, pattern),
            Head::Choice(pattern, guard) => {
                pattern.tokens.write(out);
                if let Some(guard) = guard {
                    put!(out, "if #guard", guard.tokens);
                }
            }
            Head::Searched(MACHINE) => put!(out, "$None"),
            Head::Searched(state) => put!(out, "$Some($Id::#state)", *name(state)),
            Head::Exit(state) => put!(out, "$rt::Work::Exit($Id::#state)", *name(state)),
            Head::Take(transition) => put!(out, "$rt::Work::Take(#number)", transition.index()),
            Head::Enter(state) => put!(out, "$rt::Work::Enter($Id::#state)", *name(state)),
        }
        self.arm_body(out, body);
    }

    /// What is one call or one `return` needs no braces.
    fn arm_body(&self, out: &mut Writer, body: &[Op<'_>]) {
        match body {
            [Op { kind: Do::Call(function), .. }]
                if !self.callee(*function).can_fail && self.callee(*function).params.is_empty() =>
            {
                put!(out, "=>");
                self.call(out, *function, "");
                put!(out, ",");
            }
            _ => self.around(out, "=> {", body, "}"),
        }
    }

    pub(super) fn match_child(
        &self,
        out: &mut Writer,
        of: NodeId,
        is_bound: bool,
        arms: &[Op<'_>],
    ) {
        if let [only] = arms {
            put!(out, "if let");
            self.in_state(out, of, is_bound, only);
            put!(out, "=");
            self.child_place(out, of, is_bound, arms);
            return self.around(out, "{", &only.body, "}");
        }
        put!(out, "match");
        self.child_place(out, of, is_bound, arms);
        put!(out, "{");
        let mut children = 0;
        for _ in self.tree.children(of) {
            children += 1;
        }
        // If every arm may return, `_` keeps what follows from being called unreachable.
        let mut goes_on = false;
        for arm in arms {
            self.in_state(out, of, is_bound, arm);
            self.arm_body(out, &arm.body);
            goes_on |= matches!(
                arm.body[..],
                [.., Op { kind: Do::Match(Subject::Event) | Do::Call(_), .. }]
            );
        }
        let is_exhaustive =
            arms.len() == children && (is_bound || of == MACHINE && !self.is_leaf_id());
        put!(out, if is_exhaustive && goes_on { "}" } else { "_ => {} }" });
    }

    fn child_place(&self, out: &mut Writer, of: NodeId, is_bound: bool, arms: &[Op<'_>]) {
        if is_bound {
            return put!(out, "*#child", self.layout[of].inner);
        }
        for arm in arms {
            let Do::InState(_, loans) = &arm.kind else { continue };
            for loan in loans {
                if loan.mode == Mode::Mutable {
                    return put!(out, "$state_mut");
                }
            }
        }
        put!(out, "$state");
    }

    fn in_state(&self, out: &mut Writer, of: NodeId, is_bound: bool, arm: &Op<'_>) {
        let Do::InState(goal, lent) = &arm.kind else { return };
        let mut loans = Vec::new();
        for &loan in lent {
            loans.push(Loan { source: Source::Matched, ..loan });
        }
        let reach = Reach { goal: *goal, loans: &loans };
        if is_bound { self.child_pattern(out, of, reach) } else { self.stored_pattern(out, reach) }
    }

    pub(super) fn attempt(&self, out: &mut Writer, attempt: &Attempt<'_>, body: &[Op<'_>]) {
        lint_attrs(out, attempt);
        match attempt.pattern {
            Some(pattern) if attempt.events.is_empty() => self.event_pattern(out, pattern),
            _ => self.any_event(out, &attempt.events),
        }
        let (passed_over, is_guarded) = (attempt.passed_over_in, attempt.guard.is_some());
        // `if true` keeps what follows from being called unreachable.
        put!(
            out,
            match (is_guarded || !passed_over.is_empty(), attempt.pattern) {
                (true, _) => "if",
                (false, None) => "if true",
                (false, Some(_)) => "",
            }
        );
        for index in 0..passed_over.len() {
            let start = if passed_over.len() == 1 {
                "!"
            } else if index == 0 {
                "!("
            } else {
                "&&"
            };
            put!(
                out,
                "#start self.is_in($Id::#state)",
                start,
                self.layout[passed_over[index]].variant
            );
        }
        put!(out, when(passed_over.len() > 1, ")"));
        if is_guarded {
            let has_refusal = attempt.notes_refusal || !attempt.if_refused.is_empty();
            let is_nested = has_refusal && !passed_over.is_empty();
            put!(out, "#and #open", when(!passed_over.is_empty(), "&&"), when(is_nested, "("));
            self.guard(out, attempt);
            let refusal = if attempt.notes_refusal { "refusal.note()" } else { "false" };
            if !attempt.if_refused.is_empty() {
                self.around(out, "|| {", &attempt.if_refused, refusal);
                put!(out, "}");
            } else if has_refusal {
                put!(out, "|| #refusal", refusal);
            }
            put!(out, when(is_nested, ")"));
        }
        self.around(out, if attempt.pattern.is_some() { "=> {" } else { "{" }, body, "}");
    }

    pub(super) fn event_pattern(&self, out: &mut Writer, pattern: &Pattern) {
        if let Some(child) = self.finished {
            return self.done_pattern(out, child, pattern);
        }
        pattern.write_with(out, &|out, alternative| {
            if !matches!(alternative, [only] if only.is("_")) {
                prefix(out, &self.layout.event_type, alternative);
            }
            alternative.write(out);
            // `forward` may name a variant without its payload.
            if self.layout.forwards && alternative.len() == 1 {
                let variant = self.declared_event(alternative);
                put!(
                    out,
                    when(
                        matches!(variant, Some(variant) if variant.shape != Shape::Unit),
                        "{ .. }"
                    )
                );
            }
        });
    }

    /// Matches what a `defer` names.
    pub(super) fn deferred_pattern(&self, out: &mut Writer, head: &Head<'_>) {
        match head {
            Head::Events(events) => self.any_event(out, events),
            Head::EventPattern(pattern) => self.event_pattern(out, pattern),
            _ => unreachable!("a `defer` names events"),
        }
    }

    /// Matches these declared events, whatever their payloads.
    pub(super) fn any_event(&self, out: &mut Writer, events: &[EventId]) {
        for (index, &event) in events.iter().enumerate() {
            let variant = self.layout[event].variant;
            let fields = match variant.shape {
                Shape::Unit => "",
                Shape::Tuple => "(..)",
                Shape::Struct => "{ .. }",
            };
            put!(out, "#or $EventEnum::#name #fields", when(index > 0, "|"), variant.name, fields);
        }
    }

    /// The last argument of a call, and its end.
    pub(super) fn extent(&self, out: &mut Writer, extent: Extent<'_>) {
        match extent {
            Extent::Nothing => put!(out, "$rt::Exits::Nothing"),
            Extent::Undecided => put!(out, "$rt::Exits::Undecided"),
            Extent::Inside(MACHINE) => put!(out, "$rt::Exits::Everything"),
            Extent::Inside(state) => {
                put!(out, "$rt::Exits::Inside($Id::#state)", self.layout[state].variant)
            }
            Extent::Regions(regions) => {
                put!(out, "$rt::Exits::Regions({ use $rt::chart::NodeId; #regions })", regions)
            }
        }
        put!(out, ");");
    }
}

pub(super) fn lint_attrs(out: &mut Writer, attempt: &Attempt<'_>) {
    for attr in attempt.attrs {
        if !attr.is("doc") {
            attr.write(out);
        }
    }
}
