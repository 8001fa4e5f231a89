//! The operations that are expressions.

use super::Printer;
use crate::program::{Do, Memory, Op, Storage, Variable};
use crate::writer::{Piece, Writer};
use fsm_chart::MACHINE;
use std::time::Duration;

impl Printer<'_> {
    pub(super) fn value(&self, out: &mut Writer, op: &Op<'_>) {
        let (layout, body) = (self.layout, op.body.as_slice());
        match op.kind {
            Do::Expression(code) => code.tokens.write(out),
            Do::Tail(code) => super::user_code::tail(out, code),
            Do::Confined(code, field) if layout.is_async => {
                put!(
                    out,
                    "async { let value: #ty = #code; value }.await",
                    *layout[field].ty,
                    code.tokens
                );
            }
            Do::Confined(code, field) => {
                put!(out, "$rt::confined::<#ty>(|| #code)", *layout[field].ty, code.tokens)
            }
            Do::Evaluate(function) => {
                self.open_call(out, function);
                self.list(out, body);
                self.close_call(out, function);
            }
            Do::Variable(variable) => self.variable(out, variable),
            Do::Lent(variable) => {
                put!(out, "&");
                self.variable(out, variable);
            }
            Do::Memory(history, Memory::InMachine) => {
                put!(out, "&self.#history", layout[history].holder)
            }
            Do::Memory(history, Memory::InParameter) => layout[history].holder.write(out),
            Do::Memory(_, Memory::Empty) => put!(out, "&$rt::History::EMPTY"),
            Do::Number(number) => number.write(out),
            Do::Duration(duration) => write_duration(out, duration),
            Do::Id(state) => self.id(out, state),
            Do::Build(state) => {
                self.constructor(out, state);
                if !body.is_empty() {
                    put!(out, "{");
                    self.list(out, body);
                    put!(out, "}");
                }
            }
            Do::Member(part) => {
                self.member(out, part);
                self.around(out, ":", body, "");
            }
            Do::Given(name, code) if matches!(&code.tokens[..], [only] if name.is(only.word())) => {
                code.tokens.write(out)
            }
            Do::Given(name, code) => put!(out, "#name: #value", *name, code.tokens),
            Do::Tuple => {
                put!(out, "(");
                self.list(out, body);
                put!(out, ")");
            }
            Do::NewMachine => self.new_machine(out, body),
            Do::IncomingState if self.is_leaf_id() => {
                put!(out, "match state");
                self.leaf_arms(out, None);
            }
            Do::IncomingState => put!(out, "state"),
            Do::UnpackParts => {
                put!(out, "let $PartsStruct { state,");
                self.own_fields(out);
                put!(out, "} = parts;");
            }
            Do::IntoParts => put!(out, "self.into_parts()"),
            _ => unreachable!("a statement has a printer of its own"),
        }
    }

    fn list(&self, out: &mut Writer, values: &[Op<'_>]) {
        for value in values {
            self.op(out, value);
            put!(out, ",");
        }
    }

    pub(super) fn variable(&self, out: &mut Writer, variable: Variable) {
        match variable {
            Variable::Field(field) => self.layout[field].name.write(out),
            Variable::Local(part) => self.local(part).write(out),
            Variable::Next => put!(out, "next"),
            Variable::Arm => put!(out, "arm"),
            Variable::Machine => put!(out, "machine"),
            Variable::Outcome => put!(out, "outcome"),
            Variable::Full => put!(out, "full"),
        }
    }

    fn own_fields(&self, out: &mut Writer) {
        for field in self.layout[MACHINE].fields {
            put!(out, "#name,", *self.layout[field].name);
        }
    }

    /// The machine's own fields are in scope under their names.
    fn new_machine(&self, out: &mut Writer, body: &[Op<'_>]) {
        let (state, timers) = body.split_at(1);
        match (self.layout.storage, state) {
            (Storage::Enums, [Op { kind: Do::IncomingState, .. }]) => put!(out, "Self { state,"),
            (Storage::Enums | Storage::LeafId, _) => self.around(out, "Self { state:", state, ","),

            (Storage::Option, _) => self.around(out, "Self { state: $Some(", state, "),"),
        }
        self.own_fields(out);
        if self.layout.timer_slots > 0 {
            put!(out, "$timers: $rt::Timers::");
            self.timer_arguments(out);
            put!(out, "::stopped()");
            for timer in timers {
                let Do::StartTimer(slot, _) = timer.kind else { continue };
                put!(out, ".with(#slot,", slot.index());
                self.around(out, "", &timer.body, ")");
            }
            put!(out, ",");
        }
        self.bookkeeping(out, false);
        put!(out, "}");
    }
}

fn write_duration(out: &mut Writer, duration: Duration) {
    let (seconds, nanos, millis) =
        (duration.as_secs(), duration.subsec_nanos() as u64, duration.as_millis());
    if nanos == 0 {
        put!(out, "$Duration::from_secs(#seconds)", seconds);
    } else if nanos % 1_000_000 == 0 && millis <= u64::MAX as u128 {
        put!(out, "$Duration::from_millis(#millis)", millis as u64);
    } else {
        put!(out, "$Duration::new(#seconds, #nanos)", seconds, nanos);
    }
}
