//! Which words are variables from outside the code.

use super::Reader;
use crate::rust::{Name, Token, Use};
use proc_macro2::{Ident, Span, TokenTree};
use syn::{Lit, LitStr};

/// Whether two words name one variable.
pub(super) fn is_same(one: &Name, other: &Name) -> bool {
    one.text == other.text && share_hygiene(one.ident.span(), other.ident.span())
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
        add_keys(token.contents(), keys);
    }
}

impl Reader<'_> {
    pub(super) fn use_variable(&mut self, word: &Ident, is_passed: bool) {
        let is_sure = !self.place.is_unsure;
        if let (Some(index), true) =
            (self.use_word(&Name::of(word).text, word.span(), is_sure, is_passed), is_sure)
        {
            self.facts.uses[index].places.push(word.span());
        }
    }

    /// The operand of a `*`.
    pub(super) fn note_dereferenced(&mut self, word: &Ident) {
        if self.place.is_unsure {
            return;
        }
        if let Some(index) = self.use_word(&Name::of(word).text, word.span(), true, false) {
            self.facts.uses[index].dereferenced.get_or_insert(word.span());
        }
    }

    /// Notes a use of the word, and returns its index in `Facts::uses`. Returns `None` if the word
    /// can't be a variable from outside the code.
    fn use_word(
        &mut self,
        word: &str,
        span: Span,
        is_sure: bool,
        is_passed: bool,
    ) -> Option<usize> {
        let mut locals = self.scope.iter().map(|local| &local.name);
        if self.place.in_item
            || locals.any(|name| name.text == word && share_hygiene(name.ident.span(), span))
        {
            return None;
        }
        let uses = &mut self.facts.uses;
        let index = uses.iter().position(|known| known.name == word).unwrap_or_else(|| {
            let (name, places) = (word.to_owned(), Vec::new());
            uses.push(Use {
                name,
                places,
                is_sure,
                is_passed,
                is_only_a_key: true,
                dereferenced: None,
            });
            uses.len() - 1
        });
        let used = &mut uses[index];
        used.is_sure |= is_sure;
        used.is_passed |= is_passed;
        used.is_only_a_key &= self.json_keys.contains(&word);
        Some(index)
    }

    /// In tokens that aren't Rust, any word may be a variable unless it is a member or a label.
    pub(super) fn use_every_word(&mut self, tokens: &[Token]) {
        let mut is_member = false;
        for token in tokens {
            if token.is_name() && !is_member {
                self.use_word(token.word(), token.span(), false, true);
            } else if let TokenTree::Literal(literal) = &token.tree {
                if let Lit::Str(format) = Lit::new(literal.clone()) {
                    self.use_captures(&format, &[], false);
                }
            }
            self.use_every_word(token.contents());
            is_member = token.is_any(&[".", "'", "$"]);
        }
    }

    /// The variables that a format string captures: `{name}`, `{name:?}` and `{:width$}`.
    pub(super) fn use_captures(&mut self, literal: &LitStr, given: &[String], is_sure: bool) {
        let text = literal.value();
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
                && !given.iter().any(|name| name == word)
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
