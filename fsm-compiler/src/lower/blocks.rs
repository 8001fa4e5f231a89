//! Users' blocks: which fields they borrow, and what may end them.

use super::Lowering;
use crate::ids::{FieldId, SnippetId};
use crate::program::{Block, Do, Function, Loan, Mode, Op, Ops, Output, Param, Part, Purpose};
use crate::program::{Receiver, Returns, Source, Step};
use crate::rust::{Code, token};
use fsm_chart::NodeId;

/// A block, and what may happen in it.
pub(super) struct Placed {
    pub snippet: SnippetId,
    /// The step that a trace reports if the block fails. `None` where it must not fail.
    pub failure: Option<Step>,
    /// Whether nothing follows it in its function, so that a `return` needs no closure.
    pub is_last: bool,
}

pub(super) fn add_loan(loans: &mut Vec<Loan>, part: Part, mode: Mode, is_passed: bool) {
    for known in &mut *loans {
        if known.part == part {
            known.is_passed |= is_passed;
            known.mode = if known.mode == Mode::Shared { mode } else { known.mode };
            return;
        }
    }
    loans.push(Loan { part, mode, is_passed, source: Source::Matched, unpack: None });
}

impl<'m> Lowering<'_, 'm> {
    pub(super) fn code(&self, snippet: SnippetId) -> &'m Code {
        &self.model[snippet].code
    }

    /// Adds the fields that this code names.
    pub(super) fn add_loans(&self, loans: &mut Vec<Loan>, snippet: Option<SnippetId>, mode: Mode) {
        let Some(snippet) = snippet else { return };
        for &field in &self.model[snippet].fields {
            let Some(own) = self.code(snippet).use_of(&self.model[field].name.text) else {
                continue;
            };
            let mode = if own.is_only_a_key { Mode::Shared } else { mode };
            add_loan(loans, Part::Field(field), mode, own.is_passed);
        }
        for &unpack in &self.model[snippet].unpacked {
            let part = Part::Field(self.model[unpack].field);
            add_loan(loans, part, mode, false);
            for loan in &mut *loans {
                loan.unpack = if loan.part == part { Some(unpack) } else { loan.unpack };
            }
        }
    }

    pub(super) fn borrow(&self, ops: &mut Vec<Op<'m>>, loans: Vec<Loan>) {
        if !loans.is_empty() {
            ops.add(Do::Borrow(loans));
        }
    }

    pub(super) fn borrow_for(&self, ops: &mut Vec<Op<'m>>, snippet: SnippetId, mode: Mode) {
        let mut loans = Vec::new();
        self.add_loans(&mut loans, Some(snippet), mode);
        self.borrow(ops, loans);
    }

    /// Whether the code may move a `&mut` context.
    pub(super) fn passes_context(&self, code: &Code) -> bool {
        let Some(context) = self.layout.context else { return false };
        context.is_mutable && matches!(code.use_of(&context.name.text), Some(own) if own.is_passed)
    }

    /// Has parameters count as used that only an unknown macro may use.
    pub(super) fn touch_unsure(&self, ops: &mut Vec<Op<'m>>, code: &Code, fields: &[FieldId]) {
        for &field in fields {
            let name = &self.model[field].name;
            if matches!(code.use_of(&name.text), Some(own) if !own.is_sure) {
                ops.add(Do::TouchParameter(name));
            }
        }
    }

    /// The fields that it names are in scope already.
    pub(super) fn block(&self, ops: &mut Vec<Op<'m>>, placed: &Placed) {
        let code = self.code(placed.snippet);
        let can_fail = self.model.is_fallible() && placed.failure.is_some() && code.may_end_early();
        let is_last = placed.is_last && !can_fail;
        let is_apart = !is_last && code.may_end_early();
        let block = Block {
            code,
            returns: if can_fail {
                Returns::Result
            } else if code.returns_share_a_type() {
                Returns::AsWritten
            } else {
                Returns::Nothing
            },
            is_apart,
            awaits: self.model.is_async && code.may_await(),
            reborrows_context: !is_last && self.passes_context(code),
            hides_divergence: code.facts.may_diverge && (can_fail || !is_last && !is_apart),
        };
        let mut if_failed = Vec::new();
        if let (Some(step), true) = (placed.failure, can_fail) {
            self.trace(&mut if_failed, step);
        }
        ops.nest(Do::Block(block), if_failed);
    }

    /// A state's `enter`, `exit` or `update` block.
    pub(super) fn own_block(
        &self,
        ops: &mut Vec<Op<'m>>,
        snippet: Option<SnippetId>,
        (state, word): (NodeId, &'static str),
        is_last: bool,
    ) {
        let Some(snippet) = snippet else { return };
        self.borrow_for(ops, snippet, Mode::Mutable);
        self.block(ops, &Placed { snippet, failure: Some(Step::Failed(state, word)), is_last });
    }

    pub(super) fn trace(&self, ops: &mut Vec<Op<'m>>, step: Step) {
        if self.model.options.check && matches!(step, Step::Exit(_) | Step::Transition(..)) {
            ops.add(Do::Cover(step));
        }
        if self.trace.is_some() {
            ops.add(Do::Trace(step));
        }
    }

    /// An error here ends the whole step, so its caller is told beforehand what to report.
    pub(super) fn note_site(&self, ops: &mut Vec<Op<'m>>, may_fail: bool, step: Step) {
        if self.trace.is_some() && may_fail {
            ops.add(Do::NoteSite(step));
        }
    }

    pub(super) fn trace_function(&mut self) {
        let Some(trace) = &self.model.trace else { return };
        let (purpose, params) = (Purpose::Trace(&trace.attrs), [Param::Step(&trace.step)]);
        let mut function =
            Function::new(format_args!("__trace"), purpose, &params, Output::Nothing);
        function.receiver = Receiver::None;
        self.block(
            &mut function.body,
            &Placed { snippet: trace.block, failure: None, is_last: true },
        );
        self.trace = Some(self.add_function(function));
    }

    /// A logging macro would else make every function `async`, so here an `.await` has to show.
    pub(super) fn trace_awaits(&self) -> bool {
        let mut awaits = false;
        if let (Some(trace), true) = (&self.model.trace, self.model.is_async) {
            token::walk(&self.code(trace.block).tokens, &mut |token| awaits |= token.is("await"));
        }
        awaits
    }
}
