//! The parts of `can`, which has only a `&` of the event.

use super::Printer;
use crate::program::{Attempt, Op};
use crate::writer::{Writer, when};
use proc_macro2::{Group, TokenStream, TokenTree};

impl Printer<'_> {
    /// A binding moves only once its guard has said yes. This one returns instead, so guards see
    /// their bindings with the same types as in `handle`.
    pub(super) fn ask(&self, out: &mut Writer, attempt: &Attempt<'_>) {
        let Some(pattern) = attempt.pattern else { return };
        super::selecting::lint_attrs(out, attempt);
        let start = out.mark();
        self.event_pattern(out, pattern);
        let written = out.take_from(start);
        put!(out, "#pattern if {", without_mut(written));
        for binding in &pattern.bindings {
            put!(out, "let _ = &#name;", binding.name);
        }
        put!(out, "true } &&");
        self.guard(out, attempt);
        // Clippy objects to an operand that does nothing but return, even in a macro's tokens.
        put!(out, "#and { let is_taken = true; return", when(attempt.guard.is_some(), "&&"));
        self.success(out, "is_taken");
        put!(out, "} => {}");
    }

    pub(super) fn ask_for_room(&self, out: &mut Writer) {
        put!(out, "if !self.$deferred.is_full() { return");
        self.success(out, "true");
        put!(out, "; } has_ended = true;");
    }

    pub(super) fn ask_regions(&self, out: &mut Writer, regions: &[Op<'_>]) {
        put!(out, "{ let mut all_have_ended = true;");
        for region in regions {
            self.around(out, "has_ended = false;", &region.body, "all_have_ended &= has_ended;");
        }
        put!(out, "has_ended = all_have_ended; }");
    }
}

/// Keeps only the `mut` of a `&mut` pattern.
fn without_mut(pattern: TokenStream) -> TokenStream {
    let (mut kept, mut after_and) = (Writer::bare(), false);
    for tree in pattern {
        let is_and = matches!(&tree, TokenTree::Punct(punct) if punct.as_char() == '&');
        match &tree {
            TokenTree::Ident(word) if !after_and && word == "mut" => {}
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), without_mut(group.stream()));
                inner.set_span(group.span());
                kept.push(TokenTree::Group(inner));
            }
            _ => kept.push(tree),
        }
        after_and = is_and;
    }
    kept.finish()
}
