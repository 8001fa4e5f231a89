//! Tokens → syntax tree. After a mistake, the parser skips to the next item and goes on.

/// Reports a mistake that ends the item being read.
macro_rules! fail {
    ($parser:expr, $site:expr, $($message:tt)*) => {{
        error!($parser.errors, $site, $($message)*);
        return Err($crate::syntax::Reported);
    }};
}

mod activity;
pub mod ast;
mod attrs;
mod child;
mod condition;
mod cursor;
mod duration;
mod headers;
mod items;
mod machine;
mod transition;

use crate::diagnostics::{Diagnostics, Site};
use crate::rust::{OwnMacros, Token, token};
use ast::{File, Lost, Part};
use proc_macro2::{Span, TokenStream};

/// A mistake, which is among the parser's errors already.
struct Reported;

type Parsed<T = ()> = Result<T, Reported>;

/// Who the chart is parsed for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Build,
    /// The parser keeps the transitions that are still being typed.
    Editor,
    /// The parser notes the parts, and reads the items under every `cfg`.
    Formatter,
}

struct Parser<'t> {
    core: &'t [Token],
    purpose: Purpose,
    parts: Vec<(Part, Site)>,
    cursor: Cursor<'t>,
    /// Each `(predicate)`, then whether it holds.
    known_cfg: &'t [Token],
    unknown_cfg: &'t [Token],
    errors: Diagnostics,
    lost: Lost,
    states: usize,
    /// The chart's own macros that code is being read with.
    macros: OwnMacros,
    /// The macros that the items so far give the machine. If these differ from `macros` in the end,
    /// the machine is read again.
    declared: OwnMacros,
    /// Whether the machine may have `error:`.
    may_fail: bool,
}

#[derive(Clone, Copy)]
struct Cursor<'t> {
    tokens: &'t [Token],
    position: usize,
    /// Where to point when there is no token at all.
    around: Site,
}

pub fn parse(input: TokenStream, purpose: Purpose) -> File {
    let tokens = token::lex(input.clone());
    let (core, known_cfg, charts): (&[Token], &[Token], &[Token]) = match &tokens[..] {
        [core, known_cfg, charts @ ..] => (core.contents(), known_cfg.contents(), charts),
        _ => (&[], &[], &[]),
    };
    let mut parser = Parser {
        core,
        purpose,
        parts: Vec::new(),
        macros: OwnMacros::default(),
        declared: OwnMacros::default(),
        may_fail: false,
        cursor: Cursor { tokens: charts, position: 0, around: Site::of(Span::call_site()) },
        known_cfg,
        unknown_cfg: &[],
        errors: Diagnostics::default(),
        lost: Lost::default(),
        states: 0,
    };
    let (machines, stray) = parser.machines();
    File {
        core: token::stream(core),
        known_cfg: known_cfg.to_vec(),
        unknown_cfg: parser.unknown_cfg.to_vec(),
        source: input.into_iter().skip(2).collect(),
        machines,
        stray,
        parts: parser.parts,
    }
}

impl Parser<'_> {
    /// Notes what has been read since `start`.
    fn note(&mut self, part: Part, start: usize) {
        if self.purpose == Purpose::Formatter && self.position() > start {
            self.parts.push((part, token::site(self.since(start))));
        }
    }

    /// Notes the tokens that a mistake has made unreadable.
    fn lose(&mut self, tokens: &[Token]) {
        token::walk(tokens, &mut |token| _ = self.lost.words.insert(token.word().to_owned()));
    }
}
