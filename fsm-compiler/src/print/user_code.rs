//! Users' blocks, guards and expressions, with the chart's own macros expanded.

use super::Printer;
use super::paths::Reach;
use crate::ids::{FieldId, UnpackId};
use crate::program::{Attempt, Block, EventType, Loan, Messages, Mode, Op, Part, Returns, Source};
use crate::program::{Do, FieldLayout};
use crate::rust::calls::leading_name;
use crate::rust::{Binding, Code, Gives, Role, Token, Variant, Verb, token};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{MACHINE, TransitionId};

impl Printer<'_> {
    pub(super) fn code(&self, out: &mut Writer, mut tokens: &[Token], returns: Returns) {
        let mut index = 0;
        while index < tokens.len() {
            let (token, role) = (&tokens[index], tokens[index].role.get());
            if !matches!(role, Role::Call(_) | Role::IgnoredSend | Role::Return(..))
                && !token.holds_role()
            {
                index += 1;
                continue;
            }
            for before in tokens.split_at(index).0 {
                before.write(out);
            }
            let rest = tokens.split_at(index + 1).1;
            let used = match role {
                Role::Call(Verb::IsIn) => {
                    put!(out, "$self.is_in($Id::#state)", rest[1].children());
                    2
                }
                Role::Call(verb @ (Verb::Raise | Verb::Emit)) => {
                    self.hand_over(out, verb, &rest[1], returns);
                    2
                }
                Role::Call(verb @ (Verb::Restart | Verb::Cancel)) => {
                    self.request(out, verb, &rest[1]);
                    2
                }
                Role::Call(_) | Role::IgnoredSend => {
                    self.child_call(out, role, &rest[1], returns);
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

    /// `raise!` or `emit!`.
    fn hand_over(&self, out: &mut Writer, verb: Verb, arguments: &Token, returns: Returns) {
        let (layout, value) = (self.layout, token::unwrapped(arguments.children()));
        // A block's own `macro_rules!` fills in a variant.
        let mut is_variant = matches!(value, [first, ..] if first.is("$"));
        let (messages, open, close) = match verb {
            Verb::Emit => (&layout.output_type, "$rt::emit::<$AnyOutput>(", ", out)"),
            // What is inside may need the queue too.
            _ if arguments.holds_role() => {
                (&layout.event_type, "(match (", ",) { (event,) => raised.raise(event) })")
            }
            _ => (&layout.event_type, "raised.raise(", ")"),
        };
        if let (Verb::Emit, Some(name)) = (verb, leading_name(value)) {
            for output in layout.outputs {
                is_variant |= output.name.is(name.word());
            }
        }
        // Written with braces, it may be a statement with no `;`.
        put!(out, "#block #open", when(arguments.is_braces(), "{"), open);
        if is_variant || verb == Verb::Raise && self.declared_event(value).is_some() {
            prefix(out, messages, value);
        }
        self.code(out, value, returns);
        put!(out, "#close #block", close, when(arguments.is_braces(), "}"));
    }

    /// `restart!` or `cancel!`.
    fn request(&self, out: &mut Writer, verb: Verb, arguments: &Token) {
        let method = if verb == Verb::Restart { "restart" } else { "cancel" };
        let template = if arguments.is_braces() {
            "{ requests.#method(#timer) }"
        } else {
            "requests.#method(#timer)"
        };
        for timer in 0..self.layout.named_timers.len() {
            if matches!(arguments.children(), [name] if self.layout.named_timers[timer].is(name.word()))
            {
                put!(out, template, method, timer);
            }
        }
    }

    /// The variant that these tokens start with.
    pub(super) fn declared_event(&self, tokens: &[Token]) -> Option<&Variant> {
        let name = leading_name(tokens)?.word();
        for event in &self.layout.events {
            if event.variant.name.is(name) {
                return Some(event.variant);
            }
        }
        None
    }

    /// Gives the final states' fields among these the names that `on done(…)` has for them.
    pub(super) fn unpack(&self, out: &mut Writer, loans: &[Loan]) {
        for loan in loans {
            let Some(unpack) = loan.unpack else { continue };
            let (own, local) = (&self.layout[unpack], self.local(loan.part));
            let template =
                if own.is_shorthand { "let #pattern = #local" } else { "let (#pattern) = #local" };
            put!(out, template, own.pattern.tokens, *local);
            put!(out, if own.is_shorthand { ";" } else { "else { $unreachable };" });
            for binding in &own.pattern.bindings {
                if loan.mode == Mode::Moved && !binding.by_ref {
                    put!(out, "let mut #name = #name;", binding.name, binding.name);
                }
                put!(out, "let _ = &#name;", binding.name);
            }
        }
    }

    pub(super) fn test_unpack(&self, out: &mut Writer, unpack: UnpackId) {
        let (own, part) = (&self.layout[unpack], Part::Field(self.layout[unpack].field));
        let loan = Loan {
            part,
            mode: Mode::Shared,
            is_passed: false,
            source: Source::Matched,
            unpack: Some(unpack),
        };
        put!(out, "match $state {");
        self.child_pattern(out, MACHINE, Reach { goal: MACHINE, loans: &[loan] });
        // A string literal doesn't match through a reference.
        let place = when(own.pattern.bindings.is_empty(), "*");
        put!(
            out,
            "=> match #place #local { #pattern => {",
            place,
            *self.local(part),
            own.pattern.tokens
        );
        for binding in &own.pattern.bindings {
            put!(out, "let _ = &#name;", binding.name);
        }
        put!(out, "true } _ => false } _ => false }");
    }

    pub(super) fn reborrow_context(&self, out: &mut Writer) {
        if let Some(context) = self.layout.context {
            put!(out, "let #name = &mut *#name;", *context.name, *context.name);
        }
    }

    pub(super) fn block(&self, out: &mut Writer, block: Block<'_>, if_failed: &[Op<'_>]) {
        let (code, can_fail) = (block.code, block.returns == Returns::Result);
        // A call of a child notes its errors too, so the block has to end before its own is noted.
        let shares_errors = code.has_call(Verb::calls_a_child);
        if can_fail {
            put!(
                out,
                "#word #open",
                when(!if_failed.is_empty(), "if"),
                if shares_errors { "({ let result =" } else { "errors.note(" }
            );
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
        put!(out, when(can_fail && shares_errors, "; errors.note(result) }"));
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

    /// Only rustc can see a `let` that a macro makes. The code may have moved a field's reference, so
    /// the check assigns to it, and doesn't read it.
    pub(super) fn keep_fields(&self, out: &mut Writer, fields: &[FieldId], body: &[Op<'_>]) {
        for &field in fields {
            put!(
                out,
                "let mut #name = &mut *#name;",
                *self.layout[field].name,
                *self.layout[field].name
            );
        }
        self.ops(out, body);
        let [Op { kind: Do::Statements(code), .. }] = body else { return };
        for &field in fields {
            let FieldLayout { name, ty, .. } = self.layout[field];
            put!(out, "if false { #name = $rt::", *name);
            out.put_at(code.site().start, "still_the_field::<#ty, _>()", &[ty]);
            put!(out, "; let _ = &#name; }", *name);
        }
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

/// `DoorEvent::` or `DoorOutput::`, placed on the variant so that errors point there.
pub(super) fn prefix(out: &mut Writer, messages: &Messages<'_>, variant: &[Token]) {
    if let EventType::Declared { .. } = messages.ty {
        put_at!(out, token::site(variant).start, &messages.name);
        put!(out, "::");
    }
}

/// An expression for the end of a block, where `match x { … } + 1` would be two statements.
pub(super) fn tail(out: &mut Writer, code: &Code) {
    let is_loose = matches!(&code.tokens[..], [before @ .., _] if has_braces(before));
    put!(out, if is_loose { "(#code)" } else { "#code" }, code.tokens);
}

fn has_braces(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.is_braces())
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
