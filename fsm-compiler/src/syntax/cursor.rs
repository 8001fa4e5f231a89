//! The small steps of parsing.

use super::ast::Part;
use super::{Cursor, Parsed, Parser};
use crate::diagnostics::{Site, closest};
use crate::rust::{self, Braces, Code, Name, Token, Type, text, token};

/// The words that can start an item or a header.
#[rustfmt::skip]
pub const ITEM_WORDS: [&str; 30] = [
    "on", "after", "always", "state", "final", "parallel", "initial", "let", "pub", "enter", "exit",
    "update", "history", "deep", "defer", "context", "events", "states", "error", "trace", "never",
    "reachable", "outputs", "child", "forward", "every", "task", "listen", "invariant", "pause",
];

impl<'t> Parser<'t> {
    /// Runs `parse` on a group's contents.
    pub(super) fn inside(
        &mut self,
        group: &'t Token,
        parse: &mut dyn FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        let outer = self.cursor;
        self.cursor = Cursor { tokens: group.contents(), position: 0, around: group.site() };
        let parsed = parse(self);
        self.cursor = outer;
        parsed
    }

    pub(super) fn position(&self) -> usize {
        self.cursor.position
    }

    pub(super) fn rest(&self) -> &'t [Token] {
        self.cursor.tokens.split_at(self.cursor.position).1
    }

    pub(super) fn since(&self, start: usize) -> &'t [Token] {
        &self.cursor.tokens[start..self.cursor.position]
    }

    pub(super) fn peek(&self) -> Option<&'t Token> {
        let Cursor { tokens, position, .. } = self.cursor;
        if position < tokens.len() { Some(&tokens[position]) } else { None }
    }

    pub(super) fn last(&self) -> Option<&'t Token> {
        let Cursor { tokens, position, .. } = self.cursor;
        if position > 0 { Some(&tokens[position - 1]) } else { None }
    }

    pub(super) fn last_site(&self) -> Site {
        if let Some(last) = self.last() { last.site() } else { self.cursor.around }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.cursor.position == self.cursor.tokens.len()
    }

    pub(super) fn is_at(&self, text: &str) -> bool {
        matches!(self.peek(), Some(token) if token.is(text))
    }

    pub(super) fn is_at_any(&self, texts: &[&str]) -> bool {
        matches!(self.peek(), Some(token) if token.is_any(texts))
    }

    pub(super) fn advance(&mut self) -> Option<&'t Token> {
        self.eat_if(|_| true)
    }

    pub(super) fn eat_if(&mut self, test: fn(&Token) -> bool) -> Option<&'t Token> {
        let token = self.peek()?;
        if !test(token) {
            return None;
        }
        self.cursor.position += 1;
        Some(token)
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is_at(text);
        self.cursor.position += is_there as usize;
        is_there
    }

    pub(super) fn expected(&mut self, what: &str) -> super::Reported {
        let site = self.last_site();
        match self.peek() {
            Some(found) if found.inner.is_some() => {
                let bracket = text(std::slice::from_ref(found)).chars().next().unwrap_or(' ');
                error!(self.errors, found.site(), "expected {what}, found `{bracket}`");
            }
            Some(found) => {
                error!(self.errors, found.site(), "expected {what}, found `{}`", found.text)
            }
            None if self.position() == 0 => error!(self.errors, site, "expected {what} in here"),
            None => error!(self.errors, site, "expected {what} after this"),
        }
        super::Reported
    }

    pub(super) fn expect(&mut self, text: &str, what: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.expected(what)) }
    }

    pub(super) fn end_of_list_item(&mut self, what: &str) -> Parsed {
        if self.is_at_end() { Ok(()) } else { self.expect(",", what) }
    }

    /// Ends an item. A missing `;` is reported, but costs nothing else.
    pub(super) fn semicolon(&mut self) -> Parsed {
        if self.eat(";") {
            return Ok(());
        }
        if self.eat(",") {
            error!(
                self.errors,
                self.cursor.tokens[self.position() - 1].site(),
                "items end with `;`, not `,`"
            );
            return Ok(());
        }
        if let Some(next) = self.peek() {
            if !next.is("#") && (next.text.len() < 2 || closest(&next.text, &ITEM_WORDS).is_none())
            {
                return Err(self.expected("`;`"));
            }
        }
        let site = self.last_site();
        error!(self.errors, site, "expected `;` after this");
        Ok(())
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<Name> {
        if let Some(word) = self.peek() {
            if let (Some(name), false) = (word.name(), word.is("gen")) {
                self.cursor.position += 1;
                return Ok(name);
            }
        }
        Err(self.expected(what))
    }

    pub(super) fn block(&mut self, after: &str) -> Parsed<Code> {
        match self.eat_if(Token::is_braces) {
            Some(block) => {
                self.note(Part::Block, self.position() - 1);
                Ok(Code::block(block, self.macros))
            }
            None => Err(self.expected(&format!("a block, as in `{after} {{ … }}`"))),
        }
    }

    /// The block after this word, if the word is here.
    pub(super) fn block_after(&mut self, word: &str, block: &mut Option<Code>) -> Parsed {
        if self.eat(word) {
            *block = Some(self.block(word)?);
        }
        Ok(())
    }

    /// Whether an item starts here, right after an operand: the sign of a missing `;`.
    pub(super) fn is_at_next_item(&self) -> bool {
        let Some(last) = self.last() else { return false };
        let starts = match self.rest() {
            [pound, ..] if pound.is("#") => true,
            [word, next, ..] if last.is(">") => {
                let continues = next.is_any(&["if", "try", "do", "as"]);
                word.is_any(&ITEM_WORDS) && next.ident().is_some() && !continues
            }
            [word, ..] => word.is_any(&ITEM_WORDS),
            [] => false,
        };
        starts && (last.ends_operand() || last.is(">"))
    }

    /// At least one token, up to `;`, the next item, or one of `stops`.
    pub(super) fn until(&mut self, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        let start = self.position();
        while !self.is_at_end() && !self.is_at(";") && !self.is_at_any(stops) {
            if self.position() > start && self.is_at_next_item() {
                break;
            }
            self.cursor.position += 1;
        }
        if self.position() == start { Err(self.expected(what)) } else { Ok(self.since(start)) }
    }

    /// Takes the `len` tokens that syn has accepted, if the chart can go on after them. Otherwise
    /// the code is half typed or wrong. Then this takes the tokens up to one of `stops`, and leaves
    /// them for rustc to explain.
    fn rust(&mut self, len: Option<usize>, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        let start = self.position();
        if let Some(len) = len {
            self.cursor.position += len;
            let ends_item = self.is_at_end() || self.is_at_any(&[";", ",", "#"]);
            if ends_item || self.is_at_any(stops) || self.is_at_any(&ITEM_WORDS) {
                return Ok(self.since(start));
            }
            self.cursor.position = start;
        }
        self.until(what, stops)
    }

    pub(super) fn expression(&mut self, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        let start = self.position();
        let tokens = self.rust(rust::expression_len(self.rest(), Braces::MakeStructs), what, stops);
        self.note(Part::Expression, start);
        tokens
    }

    pub(super) fn code(&mut self, what: &str, stops: &[&str]) -> Parsed<Code> {
        Ok(Code::expression(self.expression(what, stops)?, self.macros))
    }

    pub(super) fn pattern(&mut self, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        let start = self.position();
        let tokens = self.rust(rust::pattern_len(self.rest()), what, stops);
        self.note(Part::Pattern, start);
        let tokens = tokens?;
        let starts_pattern = |at: usize| at == 0 || tokens[at - 1].is_any(&["@", "|"]);
        if let Some(at) = (0..tokens.len()).find(|&at| tokens[at].is("!") && starts_pattern(at)) {
            fail!(
                self,
                tokens[at].site(),
                "a pattern can't be negated; match what you want to leave out first, and then `_`"
            );
        }
        Ok(tokens)
    }

    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.position();
        let Some(len) = rust::type_len(self.rest()) else {
            let tokens = self.until("a type", &["=", ","])?;
            fail!(self, token::site(tokens), "expected a type");
        };
        self.cursor.position += len;
        self.note(Part::Type, start);
        Ok(Type::new(self.since(start)))
    }
}
