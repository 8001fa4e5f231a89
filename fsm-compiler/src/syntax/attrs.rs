//! Attributes. `cfg` and `cfg_attr` are decided here, so that later stages never see them.

use super::ast::Part;
use super::{Cursor, Parsed, Parser, Purpose};
use crate::rust::{Attr, Attrs, Setting, Token, keep_grouping, text, token};

impl<'t> Parser<'t> {
    /// Reads the attributes here. Returns false if a `cfg` removes the item that they are on.
    pub(super) fn attrs(&mut self, attrs: &mut Attrs) -> Parsed<bool> {
        let mut is_enabled = true;
        while self.eat("#") {
            let Some(brackets) = self.eat_if(Token::is_brackets) else {
                return Err(self.expected("`[`, as in `#[derive(Debug)]`"));
            };
            self.note(Part::Attribute, self.position() - 2);
            keep_grouping(brackets.contents());
            is_enabled &= self.attr(brackets.contents(), self.since(self.position() - 2), attrs);
        }
        Ok(is_enabled)
    }

    fn attr(&mut self, meta: &'t [Token], written: &[Token], attrs: &mut Attrs) -> bool {
        let meta = token::unwrapped(meta);
        match meta {
            [name, list] if name.is("cfg") => return self.cfg(list.contents()),
            [name, list] if name.is("cfg_attr") => {
                let parts = token::list(list.contents());
                let [predicate, inner @ ..] = &parts[..] else { return true };
                if self.cfg(predicate) {
                    for meta in inner {
                        if !self.attr(meta, &[], attrs) {
                            return false;
                        }
                    }
                }
            }
            [name, list] if name.is("fsm") && list.is_parens() => self.settings(list, attrs),
            [name, ..] if name.is("fsm") => {
                error!(self.errors, name.site(), "write options as `#[fsm(queue = 16, serde)]`");
            }
            _ => attrs.forwarded.push(Attr { meta: meta.to_vec(), written: written.to_vec() }),
        }
        true
    }

    fn cfg(&mut self, predicate: &'t [Token]) -> bool {
        let (key, mut known) = (text(predicate), self.known_cfg);
        while let [asked, answer, rest @ ..] = known {
            if text(asked.contents()) == key {
                return answer.is("true");
            }
            known = rest;
        }
        if predicate.is_empty() {
            let site = self.last_site();
            error!(self.errors, site, "`cfg` takes a predicate, as in `#[cfg(test)]`");
        } else if self.purpose == Purpose::Formatter {
            return true;
        } else if self.unknown_cfg.is_empty() {
            self.unknown_cfg = predicate;
        }
        false
    }

    fn settings(&mut self, list: &'t Token, attrs: &mut Attrs) {
        let outer = self.cursor;
        for &tokens in &token::list(list.contents()) {
            self.cursor = Cursor { tokens, position: 0, around: list.site() };
            if let Ok(name) = self.name("an option, such as `allow(dead_end)`") {
                attrs.settings.push(Setting { name, value: self.rest().to_vec() });
            }
        }
        self.cursor = outer;
    }

    /// Reports the attributes on an item that has no generated code to pass them on to.
    pub(super) fn reject_forwarded(&mut self, attrs: &Attrs, item: &str) {
        for attr in &attrs.forwarded {
            if !attr.is("doc") {
                let site = token::site(&attr.meta);
                error!(
                    self.errors,
                    site, "`{item}` takes only `#[cfg]` and doc comments; remove this"
                );
            }
        }
    }

    pub(super) fn reject_settings(&mut self, attrs: &Attrs) {
        for setting in &attrs.settings {
            error!(
                self.errors,
                setting.name.site(),
                "`#[fsm(…)]` goes on the machine, a state, a history, a field, a transition, a task or \
                 an event; move it there"
            );
        }
    }
}
