//! A position in a run of tokens, and the small steps of parsing.

use super::ast::Name;
use crate::diagnostics::Site;
use crate::rust::token::{self, Token};
use crate::rust::{self, Braces, Code, Type, text};

pub struct SyntaxError {
    pub site: Site,
    pub message: String,
}

pub type Parsed<T> = Result<T, SyntaxError>;

pub fn error<T>(site: impl Into<Site>, message: impl Into<String>) -> Parsed<T> {
    Err(SyntaxError { site: site.into(), message: message.into() })
}

/// The words that can start an item or a header.
pub const ITEM_WORDS: [&str; 22] = [
    "on",
    "after",
    "always",
    "state",
    "final",
    "parallel",
    "initial",
    "let",
    "pub",
    "enter",
    "exit",
    "update",
    "history",
    "deep",
    "defer",
    "context",
    "events",
    "states",
    "error",
    "trace",
    "never",
    "reachable",
];

#[derive(Clone)]
pub struct Cursor<'t> {
    pub tokens: &'t [Token],
    pub position: usize,
    /// Where to point when there is no token at all.
    around: Site,
}

impl<'t> Cursor<'t> {
    pub fn new(tokens: &'t [Token], around: Site) -> Self {
        Cursor { tokens, position: 0, around }
    }

    pub fn inside(group: &'t Token) -> Self {
        Cursor::new(group.children(), group.site())
    }

    pub fn rest(&self) -> &'t [Token] {
        &self.tokens[self.position..]
    }

    pub fn peek(&self) -> Option<&'t Token> {
        self.rest().first()
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek().is_some_and(|token| token.is(text))
    }

    pub fn advance(&mut self) -> Option<&'t Token> {
        let token = self.peek()?;
        self.position += 1;
        Some(token)
    }

    pub fn eat_if(&mut self, test: impl Fn(&Token) -> bool) -> Option<&'t Token> {
        self.peek().filter(|token| test(token)).and_then(|_| self.advance())
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.eat_if(|token| token.is(text)).is_some()
    }

    pub fn since(&self, start: usize) -> &'t [Token] {
        &self.tokens[start..self.position]
    }

    pub fn last_site(&self) -> Site {
        self.since(0).last().map_or(self.around, Token::site)
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.peek() {
            Some(found) => error(found.site(), format!("expected {what}, found {}", quoted(found))),
            None if self.position == 0 => error(self.around, format!("expected {what} in here")),
            None => error(self.last_site(), format!("expected {what} after this")),
        }
    }

    pub fn expect(&mut self, text: &str, what: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(what) }
    }

    pub fn end_of_list_item(&mut self, what: &str) -> Parsed<()> {
        if self.rest().is_empty() { Ok(()) } else { self.expect(",", what) }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        match self.peek().and_then(Token::name) {
            Some(name) => {
                self.position += 1;
                Ok(name)
            }
            None => self.expected(what),
        }
    }

    pub fn block(&mut self, after: &str) -> Parsed<Code> {
        match self.eat_if(|token| token.is_braces()) {
            Some(block) => Ok(Code::block(block)),
            None => self.expected(&format!("a block, as in `{after} {{ … }}`")),
        }
    }

    /// Whether an item starts here, right after an operand: the sign of a missing `;`.
    pub fn at_next_item(&self) -> bool {
        let after_operand = self.since(0).last().is_some_and(|t| t.ends_operand() || t.is(">"));
        let starts = match self.rest() {
            [pound, ..] if pound.is("#") => true,
            [word, next, ..] if self.since(0).last().is_some_and(|t| t.is(">")) => {
                let continues = next.is_any(&["if", "try", "do", "as"]);
                word.is_any(&ITEM_WORDS) && next.ident().is_some() && !continues
            }
            [word, ..] => word.is_any(&ITEM_WORDS),
            [] => false,
        };
        after_operand && starts
    }

    /// At least one token, up to `;`, the next item, or one of `stops`.
    pub fn until(&mut self, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        let start = self.position;
        while self.peek().is_some_and(|token| !token.is(";") && !token.is_any(stops)) {
            if self.position > start && self.at_next_item() {
                break;
            }
            self.position += 1;
        }
        if self.position == start { self.expected(what) } else { Ok(self.since(start)) }
    }

    /// The `len` tokens that the reader found, if the chart can go on after them. What is half
    /// typed or wrong runs up to one of `stops`, for rustc to explain.
    fn rust(&mut self, len: Option<usize>, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        let start = self.position;
        if let Some(len) = len {
            self.position += len;
            let goes_on = |next: &Token| {
                next.is_any(&[";", ",", "#"]) || next.is_any(stops) || next.is_any(&ITEM_WORDS)
            };
            if self.peek().is_none_or(goes_on) {
                return Ok(self.since(start));
            }
            self.position = start;
        }
        self.until(what, stops)
    }

    pub fn expression(&mut self, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        self.rust(rust::expression_len(self.rest(), Braces::MakeStructs), what, stops)
    }

    pub fn pattern(&mut self, what: &str, stops: &[&str]) -> Parsed<&'t [Token]> {
        self.rust(rust::pattern_len(self.rest()), what, stops)
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        let start = self.position;
        let Some(len) = rust::type_len(self.rest()) else {
            let tokens = self.until("a type", &["=", ","])?;
            return error(token::site(tokens), "expected a type");
        };
        self.position += len;
        Ok(Type::new(self.since(start)))
    }
}

fn quoted(token: &Token) -> String {
    match text(std::slice::from_ref(token)).chars().next() {
        Some(bracket) if token.inner.is_some() => format!("`{bracket}`"),
        _ => format!("`{}`", token.text),
    }
}
