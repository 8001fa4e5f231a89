//! `CHART`: the machine as static data, through `fsm-chart`'s constructors.

use super::Printer;
use crate::program::Completeness;
use crate::writer::{Piece, Text, Writer, when};
use fsm_chart::{
    Accepts, Branch, Chart, EventId, Kind, Lending, Logic, MACHINE, NodeId, Raise, Raised, Related,
    State, Times, Transition, Trigger,
};

/// Test paths can do without the rest: they then list more assumptions.
const MOST_RELATED: usize = 256;

impl Printer<'_> {
    pub(super) fn chart(&self, out: &mut Writer) {
        let chart = self.program.chart;
        put!(
            out,
            r##"#[doc = " The states and transitions as data, for diagrams and tests."]
            pub const CHART: &'static $core::Chart ="##
        );
        put!(out, when(self.layout.is_parent(), "&$rt::chart::parent("));
        put!(out, "{ use $rt::chart::*; const DATA: Data = Data::new(&[");
        for state in chart.states {
            write_state(out, state);
        }
        put!(out, "], &[");
        for &event in chart.events {
            put!(out, "#event,", Text(event));
        }
        put!(out, "], &[");
        let (mut branches, mut queues) = (0, self.layout.defers);
        let is_whole = self.program.completeness == Completeness::Whole;
        if is_whole {
            for transition in chart.transitions {
                write_transition(out, chart, transition);
                branches += transition.branches.all().len();
            }
        }
        put!(out, "])");
        if chart.events_overlap {
            put!(out, ".of_patterns()");
        }
        for function in &self.program.functions {
            queues |= function.needs.queue;
        }
        if queues {
            put!(out, ".with_room(#queue, #deferred)", chart.queue, chart.deferred);
        }
        if is_whole {
            write_lists(out, chart);
        }
        put!(
            out,
            "; &chart(&DATA, &states::<#states>(&DATA), &transitions::<#branches>(&DATA)) }",
            chart.states.len() - 1,
            branches
        );
        // Users' types stay outside the block that imports the constructors.
        if self.layout.is_parent() {
            put!(out, ", &[");
            for child in &self.layout.children {
                put_at!(out, child.ty.site().start, "<#ty as $rt::Member>::OWN_CHART,", *child.ty);
            }
            put!(out, "])");
        }
        put!(out, ";");
    }
}

/// Those that most charts lack.
fn write_lists(out: &mut Writer, chart: &Chart<'_>) {
    put!(out, when(chart.has_coverage, ".with_coverage()"));
    put!(out, when(chart.has_updates, ".with_updates()"));
    if !chart.invariants.is_empty() {
        put!(out, ".with_invariants(&[");
        for own in chart.invariants {
            put!(
                out,
                "Invariant { state: NodeId(#state), text: #text },",
                own.state.index(),
                Text(own.text)
            );
        }
        put!(out, "])");
    }
    if !chart.related.is_empty() {
        put!(out, ".relating(&[");
        for related in &chart.related[..chart.related.len().min(MOST_RELATED)] {
            let (name, one, other) = match *related {
                Related::Equal(one, other) => ("Equal", one, other),
                Related::Disjoint(one, other) => ("Disjoint", one, other),
            };
            put!(out, "Related::#name(#one, #other),", name, one as usize, other as usize);
        }
        put!(out, "])");
    }
    if !chart.outputs.is_empty() {
        put!(out, ".emitting(&[");
        for &output in chart.outputs {
            put!(out, "#output,", Text(output));
        }
        put!(out, "])");
    }
    if !chart.guarded_defers.is_empty() {
        put!(out, ".deferring(&[");
        for defer in chart.guarded_defers {
            put!(
                out,
                "GuardedDefer { state: NodeId(#state), events: #events, guard: #guard, logic: #logic, may_fail: #may_fail },",
                defer.state.index(),
                defer.events,
                Text(defer.guard),
                defer.logic,
                defer.may_fail
            );
        }
        put!(out, "])");
    }
    if !chart.children.is_empty() {
        put!(out, ".with_children(&[");
        for child in chart.children {
            put!(
                out,
                "Child { state: NodeId(#state), name: #name, raises: #raises, key: #key, is_unlimited: #unlimited, lending: #lending },",
                child.state.index(),
                Text(child.name),
                child.raises,
                child.key,
                child.is_unlimited,
                child.lending
            );
        }
        put!(out, "])");
    }
    if !chart.named_timers.is_empty() {
        put!(out, ".with_named_timers(&[");
        for timer in chart.named_timers {
            put!(
                out,
                "NamedTimer { name: #name, transition: TransitionId(#transition), is_optional: #is_optional },",
                Text(timer.name),
                timer.transition.index(),
                timer.is_optional
            );
        }
        put!(out, "])");
    }
    if !chart.activities.is_empty() {
        put!(out, ".with_activities(&[");
        for own in chart.activities {
            put!(
                out,
                "Activity { state: NodeId(#state), listens: #listens, event: #event, future: #future, guard: #guard, borrows_context: #borrows },",
                own.state.index(),
                own.listens,
                own.event,
                Text(own.future),
                own.guard,
                own.borrows_context
            );
        }
        put!(out, "])");
    }
}

impl Piece for Lending {
    fn write(&self, out: &mut Writer) {
        let names = ["SharedContext", "MutableContext", "Field", "ListenedField"];
        put!(out, "Lending::#name", names[*self as usize]);
    }
}

impl Piece for Option<&str> {
    fn write(&self, out: &mut Writer) {
        match self {
            Some(text) => put!(out, "$Some(#text)", Text(text)),
            None => put!(out, "$None"),
        }
    }
}

fn write_state(out: &mut Writer, state: &State<'_>) {
    put!(out, "State::new(#name)", Text(state.name));
    put!(
        out,
        match state.node.kind {
            Kind::Plain => "",
            Kind::Parallel => ".of_kind(Kind::Parallel)",
            Kind::Final => ".of_kind(Kind::Final)",
            Kind::History => ".of_kind(Kind::History)",
            Kind::DeepHistory => ".of_kind(Kind::DeepHistory)",
        }
    );
    if state.node.parent != MACHINE {
        put!(out, ".inside(#parent)", state.node.parent.index());
    }
    if state.node.holds > 0 {
        put!(out, ".holding(#states)", state.node.holds as usize);
    }
    match state.initial.all() {
        [] => {}
        [only] => put!(out, ".starting_in(#state)", only.index()),
        all => put!(out, ".starting_in_all(#states)", all),
    }
    if !state.defers.is_empty() {
        put!(out, ".deferring(#events)", state.defers);
    }
    if state.enter.len() + state.exit.len() + state.update.len() > 0 {
        put!(out, ".raising(#enter, #exit, #update)", state.enter, state.exit, state.update);
    }
    put!(out, ",");
}

fn write_transition(out: &mut Writer, chart: &Chart<'_>, transition: &Transition<'_>) {
    let (source, branches) = (transition.source.index(), transition.branches.all());
    let plain_target =
        if let [only @ Branch { arm: None, .. }] = branches { plain_target(only) } else { None };
    let (target, events) = (plain_target.unwrap_or(0), transition.events.all());
    match transition.trigger {
        Trigger::Event => {
            let first = if events.is_empty() { 0 } else { events[0].event.index() };
            put!(out, "Transition::on(#source, #event, #target)", source, first, target);
            if events.len() != 1 || chart.events[first] != transition.text {
                put!(out, ".written(#text)", Text(transition.text));
            }
            write_events(out, transition);
        }
        Trigger::After => put!(
            out,
            "Transition::after(#source, #text, #target)",
            source,
            Text(transition.text),
            target
        ),
        Trigger::Always => {
            put!(out, "Transition::new(#source, Trigger::Always, #target)", source, target)
        }
        Trigger::Update => {
            put!(out, "Transition::new(#source, Trigger::Update, #target)", source, target)
        }
        Trigger::Done => {
            put!(out, "Transition::new(#source, Trigger::Done, #target)", source, target)
        }
        Trigger::ChildDone => {
            put!(out, "Transition::new(#source, Trigger::ChildDone, #target)", source, target)
        }
    }
    put!(out, when(transition.repeats, ".repeating()"));
    write_ending(out, transition);
    if let Some(guard) = transition.guard {
        put!(out, ".guarded(#guard)", Text(guard));
    }
    if !transition.logic.is_empty() {
        put!(out, ".decided_by(#logic)", transition.logic);
    }
    if let Some(raises) = transition.attempt {
        put!(out, ".trying(#raises)", raises);
    }
    if transition.guard_may_fail || transition.choice_may_fail {
        put!(
            out,
            ".failing(#guard, #choice)",
            transition.guard_may_fail,
            transition.choice_may_fail
        );
    }
    if plain_target.is_none() {
        put!(out, ".branching(&[");
        for branch in branches {
            write_branch(out, branch);
        }
        put!(out, "])");
    }
    put!(out, ",");
}

/// Test paths take a word that looks like a binding for one.
fn write_events(out: &mut Writer, transition: &Transition<'_>) {
    if matches!(transition.events.all(), [only] if only.accepts != Accepts::Some) {
        return;
    }
    put!(out, ".naming(&[");
    for named in transition.events.all() {
        let accepts = if named.accepts == Accepts::Some { "Some" } else { "All" };
        put!(
            out,
            "Named { event: EventId(#event), accepts: Accepts::#accepts },",
            named.event.index(),
            accepts
        );
    }
    put!(out, "])");
}

/// What concerns a child or final states.
fn write_ending(out: &mut Writer, transition: &Transition<'_>) {
    if let Some(child) = transition.child {
        put!(out, ".with_child(#child)", child.index());
    }
    if transition.trigger == Trigger::ChildDone || !transition.finals.is_empty() {
        put!(out, ".written(#text)", Text(transition.text));
    }
    if !transition.finals.is_empty() {
        put!(out, ".ending_in(#finals)", transition.finals);
    }
    put!(out, when(transition.accepts == Accepts::Some, ".accepting_some()"));
}

impl Piece for &[EventId] {
    fn write(&self, out: &mut Writer) {
        put!(out, "&[");
        for event in *self {
            put!(out, "EventId(#event),", event.index());
        }
        put!(out, "]");
    }
}

impl Piece for &[Logic] {
    fn write(&self, out: &mut Writer) {
        put!(out, "&[");
        for term in *self {
            match *term {
                Logic::In(state) => put!(out, "Logic::In(NodeId(#state)),", state.index()),
                Logic::Unknown => put!(out, "Logic::Unknown,"),
                Logic::Not => put!(out, "Logic::Not,"),
                Logic::All(count) => put!(out, "Logic::All(#count),", count as usize),
                Logic::Any(count) => put!(out, "Logic::Any(#count),", count as usize),
            }
        }
        put!(out, "]");
    }
}

/// The one number that says all about a branch but its arm, if there is one.
fn plain_target(branch: &Branch<'_>) -> Option<usize> {
    match (branch.targets.all(), branch.raises) {
        ([], []) => Some(MACHINE.index()),
        ([only], []) => Some(only.index()),
        _ => None,
    }
}

fn write_branch(out: &mut Writer, branch: &Branch<'_>) {
    let (targets, raises) = (branch.targets.all(), branch.raises);
    match (branch.arm, plain_target(branch)) {
        (Some(arm), Some(target)) => put!(out, "Branch::arm(#arm, #target),", Text(arm), target),
        (Some(arm), None) => {
            put!(out, "Branch::new($Some(#arm), #targets, #raises),", Text(arm), targets, raises)
        }
        (None, _) => put!(out, "Branch::new($None, #targets, #raises),", targets, raises),
    }
}

impl Piece for &[NodeId] {
    fn write(&self, out: &mut Writer) {
        put!(out, "&[");
        for node in *self {
            put!(out, "NodeId(#node),", node.index());
        }
        put!(out, "]");
    }
}

impl Piece for &[Raise] {
    fn write(&self, out: &mut Writer) {
        put!(out, "&[");
        for raise in *self {
            match raise.what {
                Raised::Event(event) => {
                    put!(out, "Raise { what: Raised::Event(EventId(#event)),", event.index())
                }
                Raised::AnyEvent => put!(out, "Raise { what: Raised::AnyEvent,"),
                Raised::Restart(timer) => {
                    put!(out, "Raise { what: Raised::Restart(NamedTimerId(#timer)),", timer.index())
                }
                Raised::Cancel(timer) => {
                    put!(out, "Raise { what: Raised::Cancel(NamedTimerId(#timer)),", timer.index())
                }
                Raised::ByChild(child) => {
                    put!(out, "Raise { what: Raised::ByChild(ChildId(#child)),", child.index())
                }
            }
            put!(
                out,
                match raise.times {
                    Times::Once => "times: Times::Once },",
                    Times::AtMostOnce => "times: Times::AtMostOnce },",
                    Times::Any => "times: Times::Any },",
                }
            );
        }
        put!(out, "]");
    }
}
