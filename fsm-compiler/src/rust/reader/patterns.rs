//! Patterns. Each function says whether what it read accepts every value, if its bare words bind.

use super::operands::is_path;
use super::{Read, Reader, Value, scope};
use crate::rust::{Binding, Gives, Role, Token, token};
use proc_macro2::Delimiter;

impl<'t> Reader<'t> {
    pub(super) fn pattern(&mut self) -> Read<bool> {
        self.eat("|");
        let mut accepts_all = self.single_pattern()?;
        let (fresh, mut is_first) = (self.fresh.len(), true);
        while self.eat("|") {
            self.single_pattern()?;
            (accepts_all, is_first) = (false, false);
        }
        // The other alternatives bind the same names.
        let mut index = fresh;
        while !is_first && index < self.fresh.len() {
            if scope::find(&self.fresh[..index], &self.fresh[index].name).is_some() {
                self.fresh.remove(index);
            } else {
                index += 1;
            }
        }
        Some(accepts_all)
    }

    /// A pattern without alternatives.
    pub(super) fn single_pattern(&mut self) -> Read<bool> {
        let value = self.deeper(&mut |reader| Some(as_value(reader.prefixed_pattern()?)))?;
        Some(is_accepting(&value))
    }

    fn prefixed_pattern(&mut self) -> Read<bool> {
        let start = self.at;
        while self.eat("&") || self.eat("&&") {
            self.eat("mut");
        }
        let token = self.peek()?;
        if token.is_invisible_group() && !is_path(token) && !self.is_range_ahead(1) {
            self.at += 1;
            let inner = token.children();
            let loose: &[&str] =
                if self.at > start + 1 { &["|", "..", "..=", "mut"] } else { &["|"] };
            if token::position(inner, loose).is_some() {
                self.mark(token, Role::Wrapped(Delimiter::Parenthesis));
            }
            return Some(self.field_patterns(token));
        }
        if token.is_parens() || token.is_brackets() {
            self.at += 1;
            return Some(self.field_patterns(token) && token.is_parens());
        }
        if self.eat("_") {
            return Some(true);
        }
        if self.is_range_ahead(0) {
            let is_rest = self.is_at("..");
            return Some(!self.range_pattern_end()? && is_rest);
        }
        let continues = matches!(self.text_ahead(1), b"::" | b"!")
            || self.is_range_ahead(1)
            || self.is_ahead(1, |next| next.is_parens() || next.is_braces());
        if token.is_any(&["ref", "mut"]) || token.is_name() && !continues {
            return self.binding();
        }
        if self.range_bound()? && !self.is_range_ahead(0) {
            self.after_pattern_path();
        } else if self.is_range_ahead(0) {
            self.range_pattern_end()?;
        }
        Some(false)
    }

    fn after_pattern_path(&mut self) {
        if self.is_at_macro_call() {
            self.at += 2;
            let arguments = self.tokens[self.at - 1].children();
            self.mark_fragments(arguments);
            self.use_every_word(arguments);
        } else if let Some(fields) = self.eat_if(|next| next.is_parens() || next.is_braces()) {
            self.field_patterns(fields);
        }
    }

    fn binding(&mut self) -> Read<bool> {
        let (by_ref, mutable) = (self.eat("ref"), self.eat("mut"));
        let name = self.peek()?.name()?;
        self.at += 1;
        let has_pattern = self.eat("@");
        let binding = Binding { name, by_ref, mutable, is_sure: by_ref || mutable || has_pattern };
        let looks_constant = binding.looks_constant();
        self.fresh.push(binding);
        if has_pattern { self.single_pattern() } else { Some(!looks_constant) }
    }

    fn is_range_ahead(&self, count: usize) -> bool {
        matches!(self.text_ahead(count), b".." | b"..=")
    }

    /// Says whether a bound follows the dots.
    fn range_pattern_end(&mut self) -> Read<bool> {
        self.at += 1;
        self.eat(".");
        let Some(token) = self.peek() else { return Some(false) };
        let has_bound = token.is_literal()
            || token.is_name()
            || token.is_invisible_group()
            || token.is_any(&["-", "::", "<", "Self", "crate", "self", "super", "$crate"]);
        if has_bound {
            self.range_bound()?;
        }
        Some(has_bound)
    }

    /// A literal or a path. Says whether it was a path.
    fn range_bound(&mut self) -> Read<bool> {
        self.eat("-");
        let token = self.peek()?;
        let is_fragment = token.is_invisible_group() && !is_path(token);
        if token.is_literal() || token.is_any(&["true", "false"]) || is_fragment {
            self.at += 1;
            return Some(false);
        }
        if self.eat("const") {
            self.block()?;
            return Some(false);
        }
        self.value_path()?;
        Some(true)
    }

    /// The patterns in a group: with names in braces, and else as a list.
    pub(super) fn field_patterns(&mut self, group: &'t Token) -> bool {
        let read = if group.is_braces() { Reader::named_patterns } else { Reader::patterns };
        is_accepting(&self.inside(group, read))
    }

    fn patterns(&mut self) -> Read<Value> {
        let mut accepts_all = true;
        while !self.is_at_end() {
            accepts_all &= self.pattern()?;
            if !self.eat(",") {
                break;
            }
        }
        Some(as_value(accepts_all))
    }

    fn named_patterns(&mut self) -> Read<Value> {
        let mut accepts_all = true;
        while !self.is_at_end() {
            self.skip_attributes();
            if self.eat("..") {
                break;
            }
            accepts_all &= if self.text_ahead(1) == b":" {
                self.at += 2;
                self.pattern()?
            } else {
                self.binding()?
            };
            if !self.eat(",") {
                break;
            }
        }
        Some(as_value(accepts_all))
    }
}

/// A pattern that accepts every value leaves nothing over. What can't be read is unknown.
fn as_value(accepts_all: bool) -> Value {
    Value::of(if accepts_all { Gives::Nothing } else { Gives::Unknown })
}

fn is_accepting(value: &Value) -> bool {
    value.gives == Gives::Nothing
}
