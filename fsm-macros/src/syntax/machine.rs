//! The outside of a machine: `pub async machine Name<T> where … { … }`.

use super::Parser;
use super::ast::{Attrs, Headers, Machine, State};
use super::cursor::{Cursor, Parsed, error};
use crate::diagnostics::{Diagnostics, closest};
use crate::rust::token::{self, Token};
use fsm_explore::Kind;
use proc_macro2::TokenStream;
use std::mem::take;

impl Parser {
    pub(super) fn machines(&mut self, cursor: &mut Cursor<'_>) -> (Vec<Machine>, Diagnostics) {
        let mut machines = Vec::new();
        let mut stray = Diagnostics::default();
        if cursor.peek().is_none() {
            stray.error(cursor.last_site(), "expected a chart: `machine Name { … }`");
        }
        while cursor.peek().is_some() {
            let start = cursor.position;
            let parsed = self.attrs(cursor).and_then(|attrs| match attrs {
                Some(attrs) => self.machine(cursor, attrs).map(Some),
                None => Ok(None),
            });
            match parsed {
                Ok(Some(machine)) => machines.push(machine),
                skipped => {
                    if let Err(error) = skipped {
                        self.report(error);
                    }
                    cursor.position = start;
                    while cursor.advance().is_some_and(|token| !token.is_braces()) {}
                    stray.0.append(&mut self.errors.0);
                }
            }
            cursor.eat(";");
        }
        (machines, stray)
    }

    fn machine(&mut self, cursor: &mut Cursor<'_>, attrs: Attrs) -> Parsed<Machine> {
        let vis = visibility(cursor);
        let is_public = cursor.since(0).last().is_some_and(|last| last.is("pub"));
        let is_async = cursor.eat("async");
        if !cursor.eat("machine") {
            let Some(typo) = cursor.eat_if(|t| closest(&t.text, ["machine"]).is_some()) else {
                return cursor.expected("`machine Name { … }`");
            };
            self.errors.error(typo.site(), "unknown keyword; did you mean `machine`?");
        }
        let name = cursor.name("the machine's name")?;
        let mut generics = generics(cursor)?;
        if cursor.at("where") {
            let start = cursor.position;
            while cursor.eat_if(|token| !token.is_braces()).is_some() {}
            generics.where_clause = Some(with_syn(cursor.since(start))?);
        }
        let Some(braces) = cursor.eat_if(|token| token.is_braces()) else {
            return cursor.expected("`{` and the machine's states");
        };
        let mut headers = Headers::default();
        let body = self.body(braces, 0, Some(&mut headers));
        let root = State { attrs, kind: Kind::Plain, name, body };
        let (lost, syntax_errors) = (take(&mut self.lost), take(&mut self.errors));
        Ok(Machine { vis, is_public, is_async, generics, headers, root, lost, syntax_errors })
    }
}

pub(super) fn visibility(cursor: &mut Cursor<'_>) -> TokenStream {
    let start = cursor.position;
    if cursor.eat("pub") {
        cursor.eat_if(|token| token.is_parens());
    }
    token::stream(cursor.since(start))
}

pub(super) fn generics(cursor: &mut Cursor<'_>) -> Parsed<syn::Generics> {
    let start = cursor.position;
    let mut open = usize::from(cursor.eat("<"));
    while open > 0 {
        let Some(token) = cursor.eat_if(|token| !token.is(";")) else {
            return error(cursor.tokens[start].site(), "this `<` is never closed; add `>`");
        };
        open = open + usize::from(token.is("<")) - usize::from(token.is(">"));
    }
    with_syn(cursor.since(start))
}

fn with_syn<T: syn::parse::Parse>(tokens: &[Token]) -> Parsed<T> {
    crate::rust::keep_grouping(tokens);
    syn::parse2(token::stream(tokens)).or_else(|e| error(token::site(tokens), e.to_string()))
}
