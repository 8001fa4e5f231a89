//! A run of one machine as Rust, to paste into a test.

use super::alone::{Call, Verb, one_line};
use super::step::Step;
use crate::runtime::FamilyMember;
use crate::runtime::child::RunnerKind;
use core::time::Duration;
use std::{format, string::String, vec, vec::Vec};

/// Writes a failed run as calls of the machine's methods.
pub(super) struct Writer {
    /// The statements that make the context and the machine.
    opening: Vec<String>,
    /// The context and the sink, each after a comma.
    lent: String,
    awaits: bool,
}

impl Writer {
    /// `context` is the source text of the context's name and value. `new` is the source text that
    /// makes the machine.
    pub fn new<M: FamilyMember>(context: Option<[&str; 2]>, new: &str) -> Self {
        let declared = context.map(|[name, value]| format!("let {name} = {value};"));
        let opening = declared.into_iter().chain([format!("let mut machine = {new};")]).collect();
        let sink = (!M::CHART.outputs().is_empty()).then_some("&mut fsm_core::check::Discard");
        let lent = context
            .map(|[name, _]| name)
            .into_iter()
            .chain(sink)
            .flat_map(|argument| [", ", argument]);
        Self { opening, lent: lent.collect(), awaits: <M::Kind as RunnerKind>::AWAITS }
    }

    pub fn lines(&self, run: &[Step<Call>]) -> Vec<String> {
        let opening = self.opening.iter().map(|line| one_line(line));
        opening.chain((0..run.len()).flat_map(|at| self.step(&run[at], &run[..at]))).collect()
    }

    fn step(&self, step: &Step<Call>, earlier: &[Step<Call>]) -> Vec<String> {
        let call = match step {
            Step::Move(Call(Verb::Event(_, text))) => self.call("handle", &one_line(text)),
            Step::Move(Call(Verb::Update(dt))) => self.call("update", &duration(*dt)),
            Step::Move(Call(Verb::ForChild { text, nth, .. })) => self.for_child(text, *nth),
            Step::NextTimer(_) => self.call("advance", "machine.next_timeout().unwrap()"),
            Step::Settle(_) => self.call("advance", &duration(Duration::ZERO)),
            Step::Wait(dt) => self.call("advance", &duration(*dt)),
            Step::Shortcut(step, _) => return self.step(step, earlier),
            Step::Repeat { steps, times } => {
                let places = earlier.len() - steps..earlier.len();
                let body = places.flat_map(|at| self.step(&earlier[at], &earlier[..at]));
                let body = body.map(|line| format!("    {line}"));
                let head = format!("for _ in 0..{times}_u64 {{");
                return [head].into_iter().chain(body).chain(["}".into()]).collect();
            }
        };
        vec![format!("let _ = {call};")]
    }

    fn call(&self, method: &str, argument: &str) -> String {
        let awaits = if self.awaits { ".await" } else { "" };
        format!("machine.{method}({argument}{}){awaits}", self.lent)
    }

    fn for_child(&self, event: &str, nth: usize) -> String {
        let mut advance = format!("machine.advance({}{})", duration(Duration::ZERO), self.lent);
        if self.awaits {
            advance = format!("fsm_core::check::at_once({advance})");
        }
        format!("fsm_core::check::to_child({nth}, {}, || _ = {advance})", one_line(event))
    }
}

fn duration(dt: Duration) -> String {
    let value = match (dt.as_secs(), dt.subsec_nanos()) {
        (0, 0) => "ZERO".into(),
        (seconds, 0) => format!("from_secs({seconds})"),
        (..60, nanos) if nanos % 1_000_000 == 0 => format!("from_millis({})", dt.as_millis()),
        (seconds, nanos) => format!("new({seconds}, {nanos})"),
    };
    format!("core::time::Duration::{value}")
}
