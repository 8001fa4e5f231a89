//! Attributes. `cfg` and `cfg_attr` are decided here, so that later stages never see them.

use super::Parser;
use super::ast::{Attr, Attrs, Setting};
use super::cursor::{Cursor, Parsed};
use crate::rust::token::{self, Token};
use crate::rust::{keep_grouping, text};
use proc_macro2::TokenStream;
use quote::quote;

impl Parser {
    /// The attributes here, or `None` if a `cfg` removes what they are on.
    pub(super) fn attrs(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Option<Attrs>> {
        let mut attrs = Attrs::default();
        let mut enabled = true;
        while let Some(pound) = cursor.eat_if(|token| token.is("#")) {
            let Some(brackets) = cursor.eat_if(|t| t.is_brackets()) else {
                return cursor.expected("`[`, as in `#[derive(Debug)]`");
            };
            keep_grouping(brackets.children());
            enabled &= self.attr(brackets.children(), quote!(#pound #brackets), &mut attrs);
        }
        Ok(enabled.then_some(attrs))
    }

    fn attr(&mut self, meta: &[Token], tokens: TokenStream, attrs: &mut Attrs) -> bool {
        let meta = token::unwrapped(meta);
        match meta {
            [name, list] if name.is("cfg") => return self.cfg(list.children()),
            [name, list] if name.is("cfg_attr") => {
                let parts = token::list(list.children());
                let Some((predicate, inner)) = parts.split_first() else { return true };
                if self.cfg(predicate) {
                    return inner.iter().all(|meta| self.attr(meta, quote!(#[#(#meta)*]), attrs));
                }
            }
            [name, list] if name.is("fsm") && list.is_parens() => self.settings(list, attrs),
            [name, ..] if name.is("fsm") => {
                self.errors.error(name.site(), "write options as `#[fsm(queue = 16, serde)]`");
            }
            _ => attrs.forwarded.push(Attr { meta: meta.to_vec(), tokens }),
        }
        true
    }

    fn cfg(&mut self, predicate: &[Token]) -> bool {
        let key = text(predicate);
        let known = self.known_cfg.iter().find(|(known, _)| *known == key);
        if known.is_none() {
            self.unknown_cfg.get_or_insert_with(|| token::stream(predicate));
        }
        known.is_some_and(|&(_, value)| value)
    }

    fn settings(&mut self, list: &Token, attrs: &mut Attrs) {
        for part in token::list(list.children()) {
            let mut cursor = Cursor::new(part, list.site());
            match cursor.name("an option, such as `allow(dead_end)`") {
                Ok(name) => attrs.settings.push(Setting { name, value: cursor.rest().to_vec() }),
                Err(error) => self.report(error),
            }
        }
    }

    /// For items that no attribute can be passed on from.
    pub(super) fn reject_attrs(&mut self, attrs: &Attrs, item: &str) {
        for attr in attrs.forwarded.iter().filter(|attr| !attr.is("doc")) {
            let message = format!("`{item}` takes only `#[cfg]` and doc comments; remove this");
            self.errors.error(token::site(&attr.meta), message);
        }
        self.reject_settings(attrs);
    }

    pub(super) fn reject_settings(&mut self, attrs: &Attrs) {
        for setting in &attrs.settings {
            let message = "`#[fsm(…)]` goes on the machine, a state, a history, a transition or \
                           an event; move it there";
            self.errors.error(&setting.name, message);
        }
    }
}
