//! Calls of the `trace` block.

use super::Printer;
use crate::program::{EventType, Step};
use crate::writer::{Text, Writer};
use fsm_chart::{NodeId, TransitionId};

impl Printer<'_> {
    pub(super) fn trace(&self, out: &mut Writer, step: Step) {
        let Some(trace) = self.program.trace else { return };
        self.open_call(out, trace);
        self.step(out, step);
        put!(out, ",");
        self.close_call(out, trace);
        put!(out, ";");
    }

    pub(super) fn step(&self, out: &mut Writer, step: Step) {
        let name = |state: NodeId| Text(&self.layout[state].name.text);
        let transition = |id: TransitionId| &self.program.chart.transitions[id.index()];
        match step {
            Step::Enter(state) => put!(out, "$core::Step::Enter { state: #state }", name(state)),
            Step::Exit(state) => put!(out, "$core::Step::Exit { state: #state }", name(state)),
            Step::Update(state) => put!(out, "$core::Step::Update { state: #state }", name(state)),
            Step::Failed(state, block) => put!(
                out,
                "$core::Step::Failed { state: #state, block: #block }",
                name(state),
                Text(block)
            ),
            Step::ChildFailed(child) => {
                let own = &self.program.chart.children[child.index()];
                put!(
                    out,
                    "$core::Step::Failed { state: #state, block: #block }",
                    name(own.state),
                    Text(&format!("child {}", own.name))
                );
            }
            Step::Start(child) => put!(
                out,
                "$core::Step::Start { child: #child }",
                Text(&self.child_name(child).text)
            ),
            Step::Stop(child) => {
                put!(out, "$core::Step::Stop { child: #child }", Text(&self.child_name(child).text))
            }
            Step::Request(timer, restarts) => put!(
                out,
                "$core::Step::#variant { timer: #timer }",
                if restarts { "Restart" } else { "Cancel" },
                Text(&self.layout.named_timers[timer.index()].text)
            ),
            Step::StartTask(task) | Step::CancelTask(task) => put!(
                out,
                "$core::Step::#variant { task: #task }",
                if let Step::StartTask(_) = step { "StartTask" } else { "CancelTask" },
                Text(self.program.chart.activities[task.index()].name())
            ),
            Step::Transition(id, branch) => {
                put!(
                    out,
                    "$core::Step::Transition { source: #source, target:",
                    name(transition(id).source)
                );
                match transition(id).branches.all()[branch].targets.all() {
                    [] => put!(out, "$None,"),
                    targets => put!(out, "$Some(#target),", Text(&self.target_text(targets))),
                }
                self.trigger(out, id);
            }
            Step::Rejected(id) => {
                let guard = match (transition(id).guard, transition(id).child) {
                    (None, Some(child)) => &self.child_name(child).text,
                    (guard, _) => guard.unwrap_or(""),
                };
                let (source, guard) = (name(transition(id).source), Text(guard));
                put!(out, "$core::Step::Rejected { source: #source, guard: #guard,", source, guard);
                self.trigger(out, id);
            }
        }
    }

    /// A step's last field.
    fn trigger(&self, out: &mut Writer, id: TransitionId) {
        let (chart, transition) = (self.program.chart, &self.program.chart.transitions[id.index()]);
        let text = match transition.events.all() {
            [only] if !chart.events_overlap => chart.events[only.event.index()],
            [_, _, ..] if !chart.events_overlap && !transition.forwards() => {
                return put!(out, "trigger }");
            }
            _ => transition.text,
        };
        put!(out, "trigger: #trigger }", Text(&format!("{}{text}", transition.words())));
    }

    /// For what isn't one of the machine's own events.
    pub(super) fn trace_drop(&self, out: &mut Writer, name: &str) {
        let Some(trace) = self.program.trace else { return };
        self.open_call(out, trace);
        put!(out, "$core::Step::Dropped { event: #name },", Text(name));
        self.close_call(out, trace);
        put!(out, ";");
    }

    /// `variant` is `Deferred` or `Dropped`, and `event` is in scope.
    pub(super) fn trace_event(&self, out: &mut Writer, variant: &str) {
        let Some(trace) = self.program.trace else { return };
        self.open_call(out, trace);
        put!(out, "$core::Step::#variant { event:", variant);
        match self.layout.event_type.ty {
            EventType::Foreign(ty) => put!(out, "#name },", Text(&ty.text())),
            _ => put!(out, "$rt::event_name(Self::__trigger(&event)) },"),
        }
        self.close_call(out, trace);
        put!(out, ";");
    }

    pub(super) fn trigger_function(&self, out: &mut Writer) {
        let (Some(_), EventType::Declared { .. }) = (self.program.trace, self.layout.event_type.ty)
        else {
            return;
        };
        put!(out, "fn __trigger");
        self.declare_event_lifetimes(out);
        put!(out, "(event: &$Event) -> &'static str { match *event {");
        for event in &self.layout.events {
            let name = &event.variant.name;
            put!(out, "$EventEnum::#name { .. } => #trigger,", *name, Text(&format!("on {name}")));
        }
        put!(out, "} }");
    }
}
