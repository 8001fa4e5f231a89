//! Tokens → syntax tree. After a mistake it skips to the next item and goes on.

pub mod ast;
mod attrs;
mod condition;
mod cursor;
mod duration;
mod headers;
mod items;
mod machine;
mod transition;

use crate::diagnostics::{Diagnostics, closest};
use crate::rust::{Token, text, token};
use ast::{File, Lost};
use cursor::{Cursor, Parsed, SyntaxError};
use proc_macro2::{Span, TokenStream};

/// What parsing collects on the side.
#[derive(Default)]
struct Parser {
    known_cfg: Vec<(String, bool)>,
    unknown_cfg: Option<TokenStream>,
    errors: Diagnostics,
    lost: Lost,
}

pub fn parse(input: TokenStream) -> File {
    let tokens = token::lex(input.clone());
    let prelude = |index: usize| tokens.get(index).map_or(&[][..], Token::children);
    let mut parser = Parser::default();
    for pair in prelude(1).chunks_exact(2) {
        parser.known_cfg.push((text(pair[0].children()), pair[1].is("true")));
    }
    let mut cursor = Cursor::new(tokens.get(2..).unwrap_or_default(), Span::call_site().into());
    let (machines, stray) = parser.machines(&mut cursor);
    File {
        core: token::stream(prelude(0)),
        known_cfg: token::stream(prelude(1)),
        source: input.into_iter().skip(2).collect(),
        unknown_cfg: parser.unknown_cfg,
        machines,
        stray,
    }
}

impl Parser {
    fn report(&mut self, error: SyntaxError) {
        self.errors.error(error.site, error.message);
    }

    /// Reports a failure, and notes the tokens that it makes unreadable.
    fn or_lose<T>(&mut self, parsed: Parsed<T>, tokens: &[Token]) -> Option<T> {
        let error = match parsed {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        self.report(error);
        token::walk(tokens, &mut |token| _ = self.lost.words.insert(token.word().to_owned()));
        None
    }

    /// Ends an item. A missing `;` is reported, but costs nothing else.
    fn semicolon(&mut self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        if cursor.eat(";") {
            return Ok(());
        }
        let has_comma = cursor.eat(",");
        let at_item = |t: &Token| {
            t.is("#") || t.text.len() > 1 && closest(&t.text, cursor::ITEM_WORDS).is_some()
        };
        if !has_comma && !cursor.peek().is_none_or(at_item) {
            return cursor.expected("`;`");
        }
        let advice =
            if has_comma { "items end with `;`, not `,`" } else { "expected `;` after this" };
        self.errors.error(cursor.last_site(), advice);
        Ok(())
    }
}
