//! The items in a machine or a state, and recovery from a broken one.

use super::ast::{Body, Defer, Field, Headers, Part, Pause, State, UpdateBlock};
use super::cursor::ITEM_WORDS;
use super::headers::HEADER_WORDS;
use super::{Parsed, Parser, Purpose};
use crate::diagnostics::{Suggestion, closest};
use crate::rust::{Attrs, Pattern, Token, text, token};
use fsm_chart::Kind;

const DEEPEST_STATE: usize = 64;
/// This limit keeps every id within a `NodeId`.
pub(super) const MOST_STATES: usize = 60_000;

const ONLY_ONCE: [&str; 10] = [
    "initial", "enter", "exit", "update", "context", "events", "outputs", "states", "error",
    "trace",
];
const DECLARE_NOTHING: [&str; 16] = [
    "pause",
    "invariant",
    "every",
    "task",
    "listen",
    "on",
    "forward",
    "after",
    "always",
    "initial",
    "enter",
    "exit",
    "update",
    "defer",
    "never",
    "reachable",
];

/// A body while it is being read.
struct Open<'b, 't> {
    body: &'b mut Body,
    depth: usize,
    headers: Option<&'b mut Headers>,
    /// The words so far that may stand only once.
    given: Vec<&'t Token>,
}

impl<'t> Parser<'t> {
    pub(super) fn body(
        &mut self,
        braces: &'t Token,
        depth: usize,
        headers: Option<&mut Headers>,
    ) -> Body {
        let mut body = Body::default();
        // Borrowing them again lets `Open` have one lifetime.
        let headers = headers.map(|headers| &mut *headers);
        let open = &mut Open { body: &mut body, depth, headers, given: Vec::new() };
        let _ = self.inside(braces, &mut |parser| {
            while !parser.is_at_end() {
                if !parser.eat(";") {
                    parser.item_or_skip(open);
                }
            }
            Ok(())
        });
        body
    }

    fn item_or_skip(&mut self, open: &mut Open<'_, 't>) {
        let (start, mut attrs) = (self.position(), Attrs::default());
        let is_enabled = self.attrs(&mut attrs);
        let first_word =
            if let (Ok(_), [first, ..]) = (&is_enabled, self.rest()) { &first.text } else { "" };
        let parsed = match is_enabled {
            Ok(true) => self.item(attrs, open),
            Ok(false) => self.skip_disabled_item(open.depth),
            Err(reported) => Err(reported),
        };
        if parsed.is_ok() {
            return self.note(Part::Item, start);
        }
        self.skip_to_next_item(start);
        self.lose(self.since(start));
        open.body.is_damaged = true;
        let swallows_one = token::position(self.since(start), &["state"]).is_some();
        self.lost.declarations |= swallows_one || !token::is_among(first_word, &DECLARE_NOTHING);
        self.lost.events |= closest(first_word, &["events"]).is_some();
        self.lost.outputs |= closest(first_word, &["outputs"]).is_some();
        // The macros for outputs and children shouldn't be called unknown only because their
        // declaration was skipped.
        self.declared.for_outputs |= self.lost.outputs;
        self.declared.for_children |= closest(first_word, &["child"]).is_some();
    }

    /// Parses an item that `cfg` has removed, only to find its end.
    fn skip_disabled_item(&mut self, depth: usize) -> Parsed {
        let (errors, unknown_cfg) = (self.errors.0.len(), self.unknown_cfg);
        let (lost, states, declared) = (std::mem::take(&mut self.lost), self.states, self.declared);
        let (body, headers) = (&mut Body::default(), &mut Headers::default());
        let headers = Some(headers);
        let parsed =
            self.item(Attrs::default(), &mut Open { body, depth, headers, given: Vec::new() });
        (self.lost, self.unknown_cfg) = (lost, unknown_cfg);
        (self.states, self.declared) = (states, declared);
        // Only the mistake that hides its end matters.
        while self.errors.0.len() > errors + parsed.is_err() as usize {
            self.errors.0.remove(errors);
        }
        parsed
    }

    fn item(&mut self, attrs: Attrs, open: &mut Open<'_, 't>) -> Parsed {
        let vis = self.visibility();
        if self.is_at_any(&["let", "child"]) {
            return self.field(attrs, vis, open);
        }
        let is_named_timer = matches!(self.rest(), [word, _, equals, ..]
            if word.is_any(&["after", "every"]) && equals.is("="));
        if !vis.is_empty() && self.is_at_any(&["after", "every"]) && !is_named_timer {
            error!(
                self.errors,
                token::site(vis),
                "a timer's reader needs a name; give it one, as in `pub after cooldown = 5s`"
            );
        } else if !vis.is_empty() && !is_named_timer {
            error!(
                self.errors,
                token::site(vis),
                "only a field, a child or a named timer takes a visibility; remove it"
            );
        }
        let Some(word) = self.eat_if(|token| token.is_any(&ITEM_WORDS)) else {
            return self.unknown_item();
        };
        let is_first = self.check_once(word, open);
        match word.text.as_bytes() {
            b"on" | b"after" | b"every" | b"always" | b"forward" => {
                self.transition(word, attrs, vis, &mut open.body.transitions)
            }
            b"task" | b"listen" => self.activity(word, attrs, &mut open.body.activities),
            b"state" | b"final" | b"parallel" | b"history" | b"deep" => {
                self.state(word, attrs, open)
            }
            _ if word.is_any(&HEADER_WORDS) => match &mut open.headers {
                Some(headers) if is_first => self.header(word, attrs, headers),
                Some(_) => self.header(word, attrs, &mut Headers::default()),
                None => fail!(
                    self,
                    word.site(),
                    "`{}` belongs to the machine; move it there",
                    word.text
                ),
            },
            _ => {
                self.reject_forwarded(&attrs, &word.text);
                self.reject_settings(&attrs);
                self.behaviour(word, open.body)
            }
        }
    }

    fn check_once(&mut self, word: &'t Token, open: &mut Open<'_, 't>) -> bool {
        if !word.is_any(&ONLY_ONCE) || self.purpose == Purpose::Formatter {
            return true;
        }
        for first in &open.given {
            if first.is(&word.text) {
                error!(self.errors, word.site(), "`{}` is given twice; keep one", word.text);
                other_side!(self.errors, first.site(), "the first `{}` is here", word.text);
                self.lost.declarations |= word.is_any(&HEADER_WORDS);
                self.lost.events |= word.is("events");
                self.lost.outputs |= word.is("outputs");
                return false;
            }
        }
        open.given.push(word);
        true
    }

    fn behaviour(&mut self, word: &Token, body: &mut Body) -> Parsed {
        match word.text.as_bytes() {
            b"enter" => body.enter = Some(self.block("enter")?),
            b"exit" => body.exit = Some(self.block("exit")?),
            b"update" => {
                let mut dt = None;
                if matches!(self.peek(), Some(next) if next.is_parens()) {
                    dt = self.parameter("one name, as in `update(dt) { … }`")?.name();
                }
                let block = self.block("update")?;
                body.update = Some(UpdateBlock { site: word.site(), dt, block });
            }
            b"invariant" => {
                let code = self.code("a condition, as in `invariant *count < 10;`", &[])?;
                if token::position(&code.tokens, &["let"]).is_some() {
                    fail!(self, code.site(), "an invariant binds nothing; test with `matches!`");
                }
                body.invariants.push(code);
                self.semicolon()?;
            }
            b"pause" => self.pause(word, &mut body.pause)?,
            b"initial" if body.initial.is_some() => {
                // The second is reported already; its states shouldn't be called unreachable.
                let start = self.position();
                self.target(&mut None)?;
                self.lose(self.since(start));
                self.semicolon()?;
            }
            b"initial" => {
                self.target(&mut body.initial)?;
                self.semicolon()?;
            }
            _ => {
                let pattern = Pattern::of_event(self.pattern("an event to defer", &["if"])?);
                let mut guard = None;
                if self.eat("if") {
                    self.guard(&mut guard)?;
                }
                body.defers.push(Defer { pattern, guard });
                self.semicolon()?;
            }
        }
        Ok(())
    }

    fn pause(&mut self, word: &Token, pause: &mut Option<Pause>) -> Parsed {
        self.expect("while", "`while`, as in `pause while Stunned;`")?;
        let start = self.position();
        let tokens = self.until("a condition on states", &[])?;
        self.note(Part::Expression, start);
        let (condition, site) = (self.condition(tokens)?, word.site().to(self.last_site()));
        if let Some(first) = pause.as_ref().filter(|_| self.purpose != Purpose::Formatter) {
            error!(
                self.errors,
                site, "a state has one `pause while`; join the conditions with `||`"
            );
            other_side!(self.errors, first.site, "the first is here");
        }
        *pause = Some(Pause { site, condition, text: text(tokens) });
        self.semicolon()
    }

    fn field(&mut self, attrs: Attrs, vis: &[Token], open: &mut Open<'_, 't>) -> Parsed {
        if self.eat("child") {
            return self.child(attrs, vis, &mut open.body.fields);
        }
        self.expect("let", "`let`")?;
        if let Some(word) = self.eat_if(|token| token.is("mut")) {
            error!(self.errors, word.site(), "blocks can change every field; remove `mut`");
        }
        let name = self.name("a field's name")?;
        if !self.eat(":") {
            fail!(self, name.site(), "a field needs its type: `let {name}: Type`");
        }
        let (ty, mut default) = (self.ty()?, None);
        if self.eat("=") {
            default = Some(self.code("a default value", &[])?);
        }
        open.body.fields.push(Field { attrs, vis: vis.to_vec(), name, ty, default, child: None });
        self.semicolon()
    }

    /// A state or a history.
    fn state(&mut self, word: &Token, attrs: Attrs, open: &mut Open<'_, 't>) -> Parsed {
        let (kind, second, what) = match word.text.as_bytes() {
            b"final" => (Kind::Final, "state", "`state`, as in `final state Name`"),
            b"parallel" => (Kind::Parallel, "state", "`state`, as in `parallel state Name`"),
            b"deep" => (Kind::DeepHistory, "history", "`history`, as in `deep history Name;`"),
            b"history" => (Kind::History, "", ""),
            _ => (Kind::Plain, "", ""),
        };
        if !second.is_empty() {
            self.expect(second, what)?;
        }
        let name =
            self.name(if kind.is_history() { "the history's name" } else { "a state's name" })?;
        let mut body = Body::default();
        self.states += 1;
        if kind.is_history() {
            if self.eat("=>") {
                self.target(&mut body.initial)?;
            }
            self.semicolon()?;
        } else if open.depth >= DEEPEST_STATE {
            fail!(self, name.site(), "states nest at most {DEEPEST_STATE} deep; move `{name}` out");
        } else if let Some(braces) = self.eat_if(Token::is_braces) {
            body = self.body(braces, open.depth + 1, None);
        } else if matches!(self.peek(), Some(next) if next.is_parens()) {
            let site = self.rest()[0].site();
            fail!(
                self,
                site,
                "a state's data goes in fields: `state {name} {{ let field: Type; }}`"
            );
        } else {
            self.semicolon()?;
        }
        open.body.states.push(State { attrs, kind, name, body });
        Ok(())
    }

    fn unknown_item(&mut self) -> Parsed {
        let word = match self.peek() {
            Some(word) if word.ident().is_some() => word,
            _ => return Err(self.expected("an item, such as `state`, `on` or `let`")),
        };
        let guess = if word.is("entry") { Some("enter") } else { closest(&word.text, &ITEM_WORDS) };
        fail!(
            self,
            word.site(),
            "unknown item `{}`; {}",
            word.text,
            Suggestion(
                guess,
                format_args!("items start with a word such as `state`, `on` or `let`")
            )
        )
    }

    fn skip_to_next_item(&mut self, start: usize) {
        if self.position() == start {
            self.advance();
        }
        while let Some(last) = self.last() {
            let is_sure_item = matches!(self.rest(), [word, next, ..]
                if word.is_any(&["on", "state"]) && next.ident().is_some());
            let is_next = (last.is_braces() || is_sure_item) && self.is_at_next_item();
            if last.is(";") || is_next || self.advance().is_none() {
                return;
            }
        }
    }
}
