//! Users' blocks, guards and expressions, with the chart's own macros expanded.

use super::Printer;
use crate::program::{Attempt, Block, Op, Returns};
use crate::rust::{Binding, Code, Gives, Role, Token, token};
use crate::writer::{Piece, Writer, when};
use fsm_chart::TransitionId;
use proc_macro2::Span;

impl Printer<'_> {
    fn code(&self, out: &mut Writer, mut tokens: &[Token], returns: Returns) {
        let mut index = 0;
        while index < tokens.len() {
            let (token, role) = (&tokens[index], tokens[index].role.get());
            if !matches!(role, Role::Raise | Role::IsIn | Role::Return(..)) && !token.holds_role() {
                index += 1;
                continue;
            }
            for before in tokens.split_at(index).0 {
                before.write(out);
            }
            let rest = tokens.split_at(index + 1).1;
            let used = match role {
                Role::Raise => {
                    let event = token::unwrapped(rest[1].children());
                    put!(out, "raised.raise(");
                    self.event_prefix(out, event);
                    self.code(out, event, returns);
                    put!(out, ")");
                    2
                }
                Role::IsIn => {
                    put!(out, "self.is_in($Id::#state)", rest[1].children());
                    2
                }
                Role::Return(len, gives) => {
                    self.return_value(out, token, rest.split_at(len).0, gives, returns);
                    len
                }
                _ => {
                    token.open(out);
                    self.code(out, token.children(), returns);
                    token.close(out);
                    0
                }
            };
            (tokens, index) = (rest.split_at(used).1, 0);
        }
        tokens.write(out);
    }

    fn return_value(
        &self,
        out: &mut Writer,
        word: &Token,
        value: &[Token],
        gives: Gives,
        returns: Returns,
    ) {
        let (open, close) = match returns {
            Returns::Result if value.is_empty() => ("$Ok(()", ")"),
            Returns::Result if !gives.needs_its_type() => ("$rt::block_result(", ")"),
            Returns::Nothing if gives.is_a_value() => ("$rt::Returned(", ")."),
            _ => ("", ""),
        };
        put!(out, "#word #open", *word, open);
        self.code(out, value, returns);
        put!(out, close);
        if close.len() > 1 {
            // The warning is to point at the `return`.
            out.put_at(word.span(), "end", &[]);
            put!(out, "()");
        }
    }

    /// `DoorEvent::`, placed on the variant so that errors point there.
    pub(super) fn event_prefix(&self, out: &mut Writer, variant: &[Token]) {
        if !self.has_foreign_events() {
            let span = Span::call_site().located_at(token::site(variant).start);
            out.put_at(span, &self.layout.event_enum, &[]);
            put!(out, "::");
        }
    }

    pub(super) fn reborrow_context(&self, out: &mut Writer) {
        if let Some(context) = self.layout.context {
            put!(out, "let #name = &mut *#name;", *context.name, *context.name);
        }
    }

    pub(super) fn block(&self, out: &mut Writer, block: Block<'_>, if_failed: &[Op<'_>]) {
        let (code, can_fail) = (block.code, block.returns == Returns::Result);
        if can_fail {
            put!(out, "#word errors.note(", when(!if_failed.is_empty(), "if"));
        }
        if block.is_apart {
            put!(out, if block.awaits { "async {" } else { "(|| {" });
        }
        let is_scoped = block.hides_divergence || block.reborrows_context;
        put!(
            out,
            "#condition #open",
            when(block.hides_divergence, "if true"),
            when(is_scoped, "{")
        );
        if block.reborrows_context {
            self.reborrow_context(out);
        }
        let is_bare = code.facts.is_self_contained;
        self.code(out, if is_bare { code.statements() } else { &code.tokens }, block.returns);
        put!(out, "#end #close", when(!is_bare, ";"), when(is_scoped, "}"));
        put!(out, when(can_fail, "$Result::<(), $Error>::Ok(())"));
        if block.is_apart {
            put!(out, if block.awaits { "}.await" } else { "})()" });
        }
        match (can_fail, if_failed) {
            (false, _) => put!(out, when(block.is_apart, ";")),
            (true, []) => put!(out, ");"),
            (true, _) => self.around(out, ").is_none() {", if_failed, "}"),
        }
    }

    pub(super) fn open_block(&self, out: &mut Writer, code: &Code) {
        self.code(out, code.statements(), Returns::AsWritten);
        put!(out, when(matches!(code.statements(), [.., last] if !last.is(";")), ";"));
    }

    /// A guard as one operand of `&&` or `||`. An `if let` leaves its bindings in [`bound`].
    pub(super) fn guard(&self, out: &mut Writer, attempt: &Attempt<'_>) {
        let Some(code) = attempt.guard else { return };
        let mut is_block = !attempt.chain.is_empty();
        for op in &attempt.before {
            is_block |= !op.is_silent();
        }
        put!(out, when(is_block, "{"));
        self.ops(out, &attempt.before);
        if attempt.chain.is_empty() {
            self.operand(out, &code.tokens)
        } else {
            self.let_chain(out, attempt)
        }
        put!(out, when(is_block, "}"));
    }

    fn operand(&self, out: &mut Writer, tokens: &[Token]) {
        let (open, close) = match tokens {
            // Braces keep the parser's complaint about half-typed code from spreading.
            [.., last] if !last.ends_operand() && !last.is_any(&[">", ".."]) => ("{", "}"),
            _ if has_braces(tokens) || token::position(tokens, &["||"]).is_some() => ("(", ")"),
            _ => ("", ""),
        };
        put!(out, open);
        self.code(out, tokens, Returns::AsWritten);
        put!(out, close);
    }

    /// Nested `if`s, which every edition and compiler accepts.
    fn let_chain(&self, out: &mut Writer, attempt: &Attempt<'_>) {
        for link in attempt.chain {
            if link.pattern.is_empty() {
                put!(out, "if")
            } else {
                put!(out, "if let #pattern =", link.pattern)
            }
            self.operand(out, &link.value);
            put!(out, "{");
        }
        for binding in attempt.bindings {
            if binding.mutable && !binding.by_ref {
                touch(out, binding);
            }
        }
        let bound = bound(attempt.transition);
        put!(out, "#bound = $Some((", bound);
        for binding in attempt.bindings {
            put!(out, "#name,", binding.name);
        }
        put!(out, "));");
        for _ in attempt.chain {
            put!(out, "}");
        }
        put!(out, "#bound.is_some()", bound);
    }

    pub(super) fn unpack_bound(
        &self,
        out: &mut Writer,
        id: TransitionId,
        bindings: &[Binding],
        is_used: &[bool],
    ) {
        put!(out, "let $Some((");
        for index in 0..bindings.len() {
            let Binding { name, by_ref, mutable, .. } = &bindings[index];
            let name = if is_used[index] { name.ident.clone() } else { name.unlinted() };
            put!(out, "#mutable #name,", when(*mutable && !by_ref, "mut"), name);
        }
        put!(out, ")) = #bound else { $unreachable };", bound(id));
    }

    /// The expression after `match`, where a struct's braces would be taken for the arms.
    pub(super) fn scrutinee(&self, out: &mut Writer, code: &Code) {
        put!(out, if has_braces(&code.tokens) { "(#code)" } else { "#code" }, code.tokens);
    }
}

/// An expression for the end of a block, where `match x { … } + 1` would be two statements.
pub(super) fn tail(out: &mut Writer, code: &Code) {
    let is_loose = matches!(&code.tokens[..], [before @ .., _] if has_braces(before));
    put!(out, if is_loose { "(#code)" } else { "#code" }, code.tokens);
}

fn has_braces(tokens: &[Token]) -> bool {
    for token in tokens {
        if token.is_braces() {
            return true;
        }
    }
    false
}

/// The variable that carries an `if let` guard's bindings out of it.
pub(super) fn bound(id: TransitionId) -> String {
    format!("bound_{}", id.0)
}

pub(super) fn touch(out: &mut Writer, binding: &Binding) {
    put!(
        out,
        "let _ = &#mutable #name;",
        when(binding.mutable && !binding.by_ref, "mut"),
        binding.name
    );
}
