//! Which words are variables from outside the code.

use super::Reader;
use crate::rust::{Binding, Name, Token, Use};
use proc_macro2::Span;

/// The binding that `name` refers to.
pub(super) fn find<'b>(bindings: &'b [Binding], name: &Name) -> Option<&'b Binding> {
    find_word(bindings, &name.text, name.ident.span())
}

fn find_word<'b>(bindings: &'b [Binding], word: &str, span: Span) -> Option<&'b Binding> {
    bindings.iter().find(|own| own.name.text == word && share_hygiene(own.name.ident.span(), span))
}

/// A `let` in a `macro_rules!` doesn't hide a variable from the macro's caller. Stable Rust shows a
/// span's hygiene only through `Debug`; if that ever told too much, a word would merely count as
/// used.
fn share_hygiene(one: Span, other: Span) -> bool {
    let nowhere = Span::call_site();
    format!("{:?}", one.located_at(nowhere)) == format!("{:?}", other.located_at(nowhere))
}

/// The words before a `:`, at any depth.
pub(super) fn add_keys<'t>(tokens: &'t [Token], keys: &mut Vec<&'t str>) {
    for (index, token) in tokens.iter().enumerate() {
        if token.is(":") && index > 0 {
            keys.push(tokens[index - 1].word());
        }
        add_keys(token.children(), keys);
    }
}

impl Reader<'_> {
    /// Brings what the patterns read since `start` bind into scope.
    pub(super) fn declare_from(&mut self, start: usize) {
        let mut bound = self.fresh.split_off(start);
        self.scope.append(&mut bound);
    }

    pub(super) fn use_variable(&mut self, token: &Token, is_passed: bool) {
        let is_sure = !self.place.is_unsure;
        if let (Some(own), true) =
            (self.use_word(token.word(), token.span(), is_sure, is_passed), is_sure)
        {
            self.facts.uses[own].places.push(token.span());
        }
    }

    /// Gives its place among the uses, if it comes from around the code.
    fn use_word(
        &mut self,
        word: &str,
        span: Span,
        is_sure: bool,
        is_passed: bool,
    ) -> Option<usize> {
        if self.place.in_item || find_word(&self.scope, word, span).is_some() {
            return None;
        }
        let is_only_a_key = self.json_keys.contains(&word);
        for index in 0..self.facts.uses.len() {
            let known = &mut self.facts.uses[index];
            if known.name == word {
                known.is_sure |= is_sure;
                known.is_passed |= is_passed;
                known.is_only_a_key &= is_only_a_key;
                return Some(index);
            }
        }
        let (name, places) = (word.to_owned(), Vec::new());
        self.facts.uses.push(Use { name, places, is_sure, is_passed, is_only_a_key });
        Some(self.facts.uses.len() - 1)
    }

    /// In tokens that aren't Rust, any word may be a variable unless it is a member or a label.
    pub(super) fn use_every_word(&mut self, tokens: &[Token]) {
        let mut is_member = false;
        for token in tokens {
            if token.is_name() && !is_member {
                self.use_word(token.word(), token.span(), false, true);
            } else if token.is_literal() {
                self.use_captures(token, &[], false);
            }
            self.use_every_word(token.children());
            is_member = token.is_any(&[".", "'", "$"]);
        }
    }

    /// The variables that a format string captures: `{name}`, `{name:?}` and `{:width$}`.
    pub(super) fn use_captures(&mut self, literal: &Token, given: &[&str], is_sure: bool) {
        // An escape may spell a brace or a letter, and its own braces are none of the format's.
        let Ok(text) = syn::parse_str::<syn::LitStr>(&literal.text) else { return };
        let text = text.value();
        let (mut in_placeholder, mut is_first) = (false, false);
        let (mut start, mut previous) = (0, ' ');
        for (index, mut c) in text.char_indices() {
            let is_word = c.is_alphanumeric() || c == '_';
            if is_word && (c != '0' || start < index) {
                previous = c;
                continue;
            }
            let word = &text[start..index];
            if in_placeholder
                && !word.is_empty()
                && (is_first || c == '$')
                && !given.contains(&word)
            {
                self.use_word(word, literal.span(), is_sure, false);
            }
            match c {
                '{' if in_placeholder && previous == '{' => (in_placeholder, c) = (false, ' '),
                '{' => (in_placeholder, is_first) = (true, true),
                '}' => in_placeholder = false,
                _ => is_first &= c == ' ' && word.is_empty(),
            }
            (start, previous) = (index + c.len_utf8(), c);
        }
    }
}
