//! The items in a machine or a state, and recovery from a broken one.

use super::ast::{Attrs, Body, Field, Headers, State, UpdateBlock};
use super::cursor::{Cursor, ITEM_WORDS, Parsed, error};
use super::headers::{HEADER_WORDS, parameter};
use super::{Parser, machine, transition};
use crate::diagnostics::{Site, closest, suggest};
use crate::rust::token::{self, Token};
use crate::rust::{Code, Pattern};
use fsm_explore::Kind;

const DEEPEST_STATE: usize = 64;

const ONLY_ONCE: [&str; 9] =
    ["initial", "enter", "exit", "update", "context", "events", "states", "error", "trace"];

/// A body while it is being read.
struct Open<'h> {
    body: Body,
    depth: usize,
    headers: Option<&'h mut Headers>,
    given: Vec<(String, Site)>,
}

impl Parser {
    pub(super) fn body(
        &mut self,
        braces: &Token,
        depth: usize,
        headers: Option<&mut Headers>,
    ) -> Body {
        let mut open = Open { body: Body::default(), depth, headers, given: Vec::new() };
        let cursor = &mut Cursor::inside(braces);
        while cursor.peek().is_some() {
            if cursor.eat(";") {
                continue;
            }
            let start = cursor.position;
            let mut first_word = None;
            let parsed = self.attrs(cursor).and_then(|attrs| {
                first_word = cursor.peek();
                match attrs {
                    Some(attrs) => self.item(cursor, attrs, &mut open),
                    None => self.skip_disabled_item(cursor, depth),
                }
            });
            if parsed.is_err() {
                skip_to_next_item(cursor, start);
                self.or_lose(parsed, cursor.since(start));
                open.body.is_damaged = true;
                let swallows_one = cursor.since(start).iter().any(|token| token.is("state"));
                self.lost.declarations |= swallows_one || !first_word.is_some_and(declares_nothing);
                self.lost.events |=
                    first_word.is_some_and(|w| closest(&w.text, ["events"]).is_some());
            }
        }
        open.body
    }

    /// Parses an item that `cfg` has removed, only to find its end.
    fn skip_disabled_item(&mut self, cursor: &mut Cursor<'_>, depth: usize) -> Parsed<()> {
        let mut unused = Headers::default();
        let headers = Some(&mut unused);
        let mut scratch = Open { body: Body::default(), depth, headers, given: Vec::new() };
        Parser::default().item(cursor, Attrs::default(), &mut scratch)
    }

    fn item(&mut self, cursor: &mut Cursor<'_>, attrs: Attrs, open: &mut Open<'_>) -> Parsed<()> {
        if cursor.at("pub") || cursor.at("let") {
            let field = self.field(cursor, attrs, open.depth)?;
            open.body.fields.push(field);
            return self.semicolon(cursor);
        }
        let Some(word) = cursor.eat_if(|token| token.is_any(&ITEM_WORDS)) else {
            return unknown_item(cursor);
        };
        self.check_once(word, open);
        let body = &mut open.body;
        match word.text.as_str() {
            "on" | "after" | "always" => {
                body.transitions.push(self.transition(word, cursor, attrs)?)
            }
            "state" | "final" | "parallel" => {
                body.children.push(self.state(word, cursor, attrs, open.depth + 1)?);
            }
            "history" | "deep" => body.children.push(self.history(word, cursor, attrs)?),
            _ if word.is_any(&HEADER_WORDS) => {
                let Some(headers) = &mut open.headers else {
                    let message = format!("`{}` belongs to the machine; move it there", word.text);
                    return error(word.site(), message);
                };
                self.header(word, cursor, attrs, headers)?;
            }
            _ => {
                self.reject_attrs(&attrs, &word.text);
                self.behaviour(word, cursor, body)?;
            }
        }
        Ok(())
    }

    fn check_once(&mut self, word: &Token, open: &mut Open<'_>) {
        if !word.is_any(&ONLY_ONCE) {
            return;
        }
        match open.given.iter().find(|(given, _)| word.is(given)) {
            Some((text, first)) => {
                self.errors.error(word.site(), format!("`{text}` is given twice; keep one"));
                self.errors.other_side(*first, &format!("the first `{text}` is here"));
                self.lost.declarations |= word.is_any(&HEADER_WORDS);
                self.lost.events |= word.is("events");
            }
            None => open.given.push((word.text.clone(), word.site())),
        }
    }

    fn behaviour(&mut self, word: &Token, cursor: &mut Cursor<'_>, body: &mut Body) -> Parsed<()> {
        match word.text.as_str() {
            "enter" => body.enter = Some(cursor.block("enter")?),
            "exit" => body.exit = Some(cursor.block("exit")?),
            "update" => {
                let mut dt = None;
                if cursor.peek().is_some_and(|token| token.is_parens()) {
                    let name = parameter(cursor, "one name, as in `update(dt) { … }`")?;
                    dt = name.name();
                }
                let block = cursor.block("update")?;
                body.update = Some(UpdateBlock { site: word.site(), dt, block });
            }
            "initial" => {
                let target = transition::target(cursor)?;
                if let Some(first) = body.initial.replace(target) {
                    // The second is reported already; its states shouldn't be called unreachable.
                    let second = body.initial.replace(first).into_iter().flat_map(|t| t.entries);
                    self.lost.words.extend(second.map(|entry| entry.name.text));
                }
                self.semicolon(cursor)?;
            }
            _ => {
                body.defers.push(Pattern::of_event(cursor.pattern("an event to defer", &[])?));
                self.semicolon(cursor)?;
            }
        }
        Ok(())
    }

    fn field(&mut self, cursor: &mut Cursor<'_>, attrs: Attrs, depth: usize) -> Parsed<Field> {
        self.reject_settings(&attrs);
        let start = cursor.position;
        let vis = machine::visibility(cursor);
        if !vis.is_empty() && (depth > 0 || !cursor.at("let")) {
            let message = "only the machine's own fields take a visibility; remove it";
            return error(token::site(cursor.since(start)), message);
        }
        cursor.expect("let", "`let`")?;
        if let Some(word) = cursor.eat_if(|token| token.is("mut")) {
            self.errors.error(word.site(), "blocks can change every field; remove `mut`");
        }
        let name = cursor.name("a field's name")?;
        if !cursor.eat(":") {
            return error(&name, format!("a field needs its type: `let {name}: Type`"));
        }
        let ty = cursor.ty()?;
        let default = cursor.eat("=").then(|| cursor.expression("a default value", &[]));
        Ok(Field { attrs, vis, name, ty, default: default.transpose()?.map(Code::expression) })
    }

    fn state(
        &mut self,
        word: &Token,
        cursor: &mut Cursor<'_>,
        attrs: Attrs,
        depth: usize,
    ) -> Parsed<State> {
        let kind = match word.text.as_str() {
            "final" => Kind::Final,
            "parallel" => Kind::Parallel,
            _ => Kind::Plain,
        };
        if kind != Kind::Plain {
            cursor.expect("state", &format!("`state`, as in `{} state Name`", word.text))?;
        }
        let name = cursor.name("a state's name")?;
        if depth > DEEPEST_STATE {
            let message = format!("states nest at most {DEEPEST_STATE} deep; move `{name}` out");
            return error(&name, message);
        }
        let body = match cursor.eat_if(|token| token.is_braces()) {
            Some(braces) => self.body(braces, depth, None),
            None if cursor.peek().is_some_and(|token| token.is_parens()) => {
                let message =
                    format!("a state's data goes in fields: `state {name} {{ let field: Type; }}`");
                return error(cursor.rest()[0].site(), message);
            }
            None => {
                self.semicolon(cursor)?;
                Body::default()
            }
        };
        Ok(State { attrs, kind, name, body })
    }

    fn history(&mut self, word: &Token, cursor: &mut Cursor<'_>, attrs: Attrs) -> Parsed<State> {
        let mut kind = Kind::History;
        if word.is("deep") {
            cursor.expect("history", "`history`, as in `deep history Name;`")?;
            kind = Kind::DeepHistory;
        }
        let name = cursor.name("the history's name")?;
        let initial = cursor.eat("=>").then(|| transition::target(cursor)).transpose()?;
        self.semicolon(cursor)?;
        Ok(State { attrs, kind, name, body: Body { initial, ..Body::default() } })
    }
}

fn declares_nothing(first_word: &Token) -> bool {
    let words = ["on", "after", "always", "initial", "enter", "exit", "update", "defer", "never"];
    first_word.is_any(&words) || first_word.is("reachable")
}

fn unknown_item(cursor: &Cursor<'_>) -> Parsed<()> {
    let Some(word) = cursor.peek().filter(|token| token.ident().is_some()) else {
        return cursor.expected("an item, such as `state`, `on` or `let`");
    };
    let guess = if word.is("entry") { Some("enter") } else { closest(&word.text, ITEM_WORDS) };
    let advice = suggest(guess, "items start with a word such as `state`, `on` or `let`");
    error(word.site(), format!("unknown item `{}`; {advice}", word.text))
}

fn skip_to_next_item(cursor: &mut Cursor<'_>, start: usize) {
    cursor.position = cursor.position.max(start + 1);
    while let Some(last) = cursor.since(0).last() {
        let after_group = last.is_braces() && cursor.at_next_item();
        let at_sure_item = matches!(cursor.rest(), [word, next, ..]
            if word.is_any(&["on", "state"]) && next.ident().is_some() && cursor.at_next_item());
        if last.is(";") || after_group || at_sure_item || cursor.advance().is_none() {
            return;
        }
    }
}
