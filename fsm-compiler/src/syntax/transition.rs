//! Transitions: trigger, guard, `try`, and where they lead.

use super::ast::{Branch, Entry, FieldValue, Part, Target, Transition};
use super::{Parsed, Parser, Purpose};
use crate::rust::{self, Attrs, Braces, Code, Guard, Name, Pattern, Token, token};
use fsm_chart::Trigger;
use proc_macro2::{Ident, Span};

/// `->` is here so that the arrow of other languages gets a precise error.
const AFTER_PATTERN: [&str; 5] = ["=>", "if", "do", "try", "->"];
const AFTER_GUARD: [&str; 3] = ["=>", "do", "try"];

impl<'t> Parser<'t> {
    pub(super) fn transition(
        &mut self,
        word: &Token,
        attrs: Attrs,
        vis: &[Token],
        all: &mut Vec<Transition>,
    ) -> Parsed {
        let mut transition = Transition {
            attrs,
            site: word.site(),
            trigger: Trigger::Always,
            pattern: None,
            run: None,
            child: None,
            done_text: String::new(),
            delay: None,
            guard: None,
            try_block: None,
            choice: None,
            branches: Vec::new(),
        };
        let forwards = word.is("forward");
        let parsed = if forwards {
            self.forward(&mut transition)
        } else {
            self.parts(word, &mut transition)
        };
        if let Some(delay) = &mut transition.delay {
            delay.vis = vis.to_vec();
        }
        if parsed.is_ok() || self.purpose == Purpose::Editor {
            all.push(transition);
        }
        if forwards && parsed.is_ok() { self.semicolon() } else { parsed }
    }

    fn parts(&mut self, word: &Token, transition: &mut Transition) -> Parsed {
        self.trigger(word, transition)?;
        transition.site = word.site().to(self.last_site());
        if self.eat("if") {
            self.guard(&mut transition.guard)?;
        }
        self.block_after("try", &mut transition.try_block)?;
        if matches!(self.rest(), [arrow, word, ..] if arrow.is("=>") && word.is("match")) {
            self.cursor.position += 2;
            let arms = self.choice(&mut transition.choice)?;
            self.inside(arms, &mut |parser| parser.arms(&mut transition.branches))
        } else {
            transition.branches.push(Branch::default());
            self.only_branch(&mut transition.branches[0])
        }
    }

    fn trigger(&mut self, word: &Token, transition: &mut Transition) -> Parsed {
        if word.is_any(&["after", "every"]) {
            let mut name = None;
            if matches!(self.rest(), [first, equals, ..] if first.is_name() && equals.is("=")) {
                (name, self.declared.for_timers) = (Some(self.name("a timer's name")?), true);
                self.advance();
            } else if let [first, colon, ..] = self.rest() {
                if first.is_name() && colon.is(":") {
                    fail!(self, colon.site(), "a timer's name is followed by `=`; replace the `:`");
                }
            }
            let tokens = self.expression("a duration, such as `250ms`", &AFTER_PATTERN)?;
            let delay = self.delay(name, word.is("every"), tokens)?;
            (transition.trigger, transition.delay) = (Trigger::After, Some(delay));
        } else if word.is("on") && self.is_at_child_done() {
            self.child_done(transition)?;
        } else if word.is("on") && self.is_at_many() {
            self.many(transition)?;
        } else if word.is("on")
            && self.purpose == Purpose::Editor
            && (self.is_at_end() || self.is_at_any(&AFTER_PATTERN))
        {
            (transition.trigger, transition.pattern) = (Trigger::Event, Some(Pattern::new(&[])));
        } else if word.is("on") {
            transition.trigger =
                match self.pattern("an event, `update` or `done`", &AFTER_PATTERN)? {
                    [only] if only.is("update") => Trigger::Update,
                    [only] if only.is("done") => Trigger::Done,
                    tokens => {
                        transition.pattern = Some(Pattern::of_event(tokens));
                        Trigger::Event
                    }
                };
        }
        Ok(())
    }

    /// No pattern has a name or a literal right after a word, so `many` may still name an event.
    fn is_at_many(&self) -> bool {
        matches!(self.rest(), [word, next, ..] if word.is("many")
            && (next.ident().is_some() || next.is_literal()) && !next.is_any(&AFTER_PATTERN))
    }

    fn many(&mut self, transition: &mut Transition) -> Parsed {
        self.advance();
        if !matches!(self.rest(), [name, at, ..] if name.is_name() && at.is("@")) {
            let site = self.rest()[0].site();
            fail!(
                self,
                site,
                "`on many` binds the bytes that it takes; write `on many run @ pattern`, or to skip \
                 them `on pattern => stay;` with `#[fsm(feed)]`"
            );
        }
        let run = self.name("a name for the bytes")?;
        self.advance();
        let pattern =
            Pattern::of_run(&run, self.pattern("a pattern for each byte", &AFTER_PATTERN)?);
        (transition.trigger, transition.pattern) = (Trigger::Event, Some(pattern));
        transition.run = Some(run);
        Ok(())
    }

    pub(super) fn guard(&mut self, place: &mut Option<Guard>) -> Parsed {
        let tokens = self.expression("a condition after `if`", &AFTER_GUARD)?;
        let guard = Guard::new(tokens, self.macros);
        let mut is_incomplete = guard.chain.is_empty() && tokens[0].is("let");
        for link in &guard.chain {
            is_incomplete |= link.value.is_empty();
        }
        if is_incomplete {
            fail!(self, token::site(tokens), "expected `let pattern = expression`");
        }
        *place = Some(guard);
        Ok(())
    }

    fn only_branch(&mut self, branch: &mut Branch) -> Parsed {
        self.block_after("do", &mut branch.action)?;
        if branch.action.is_none() || self.is_at("=>") || self.is_at("->") {
            self.destination(&mut branch.target)?;
            if let (true, [late, ..]) = (self.is_at_any(&["if", "do"]), self.rest()) {
                fail!(self, late.site(), "`{}` comes before the `=>`; move it there", late.text);
            }
            if !matches!(self.last(), Some(last) if last.is_braces()) || self.is_at(",") {
                self.semicolon()?;
            }
        }
        Ok(())
    }

    /// Reads the expression after `match`, and gives the braces around the arms.
    fn choice(&mut self, choice: &mut Option<Code>) -> Parsed<&'t Token> {
        let (start, rest) = (self.position(), self.rest());
        match rust::expression_len(rest, Braces::EndIt) {
            Some(len) if len < rest.len() && rest[len].is_braces() => self.cursor.position += len,
            // What is half typed runs up to the first braces.
            _ => while self.eat_if(|token| !token.is_braces() && !token.is(";")).is_some() {},
        }
        self.note(Part::Expression, start);
        let value = self.since(start);
        let Some(arms) = self.eat_if(Token::is_braces) else {
            return Err(self.expected("`{` and the arms of the `match`"));
        };
        if value.is_empty() {
            fail!(self, arms.site(), "expected a value to match");
        }
        *choice = Some(Code::expression(value, self.macros));
        Ok(arms)
    }

    fn arms(&mut self, branches: &mut Vec<Branch>) -> Parsed {
        while self.position() == 0 || !self.is_at_end() {
            let (mut attrs, mut branch) = (Attrs::default(), Branch::default());
            let is_enabled = self.attrs(&mut attrs)?;
            if is_enabled {
                self.reject_forwarded(&attrs, "an arm");
                self.reject_settings(&attrs);
            }
            let parsed = self.arm(&mut branch);
            if is_enabled {
                branches.push(branch);
            }
            parsed?;
            self.end_of_list_item("`,` between arms")?;
        }
        if branches.is_empty() {
            fail!(self, self.cursor.around, "`cfg` removes every arm; keep at least one");
        }
        Ok(())
    }

    fn arm(&mut self, branch: &mut Branch) -> Parsed {
        branch.pattern = Some(Pattern::new(self.pattern("an arm's pattern", &AFTER_PATTERN)?));
        if self.eat("if") {
            branch.guard = Some(self.code("a guard", &AFTER_GUARD)?);
        }
        self.block_after("do", &mut branch.action)?;
        self.destination(&mut branch.target)
    }

    /// `=> target` or `=> stay`.
    fn destination(&mut self, target: &mut Option<Target>) -> Parsed {
        self.expect("=>", "`=> State`, `=> stay` or `do { … }`")?;
        if let Some(word) = self.eat_if(|token| token.is("match")) {
            fail!(
                self,
                word.site(),
                "`match` can't follow `do` or stand in an arm; give each arm its own `do`, or use \
                 `try {{ … }}` for work that comes first"
            );
        }
        if self.eat("stay") { Ok(()) } else { self.target(target) }
    }

    pub(super) fn target(&mut self, target: &mut Option<Target>) -> Parsed {
        let (start, mut entries) = (self.position(), Vec::new());
        if let Some(parens) = self.eat_if(Token::is_parens) {
            self.inside(parens, &mut |parser| {
                while entries.is_empty() || !parser.is_at_end() {
                    parser.entry(&mut entries)?;
                    parser.end_of_list_item("`,` between the target's states")?;
                }
                Ok(())
            })?;
        } else {
            self.entry(&mut entries)?;
        }
        *target = Some(Target { site: token::site(self.since(start)), entries });
        Ok(())
    }

    fn entry(&mut self, entries: &mut Vec<Entry>) -> Parsed {
        let is_missing = !matches!(self.peek(), Some(next) if next.is_name());
        let name = match self.purpose == Purpose::Editor && is_missing {
            true => Name { ident: Ident::new("_", Span::call_site()), text: String::new() },
            false => self.name("a state's name")?,
        };
        let mut entry = Entry { name, values: Vec::new() };
        match self.peek() {
            Some(path) if path.is_any(&["::", "."]) => {
                fail!(self, path.site(), "states' names are unique; name the inner state alone")
            }
            Some(parens) if parens.is_parens() => {
                fail!(
                    self,
                    parens.site(),
                    "give fields by name: `{} {{ field: value }}`",
                    entry.name
                )
            }
            _ => {}
        }
        if let Some(braces) = self.eat_if(Token::is_braces) {
            self.inside(braces, &mut |parser| parser.field_values(&mut entry.values))?;
        }
        entries.push(entry);
        Ok(())
    }

    fn field_values(&mut self, values: &mut Vec<FieldValue>) -> Parsed {
        while !self.is_at_end() {
            if let Some(dots) = self.eat_if(|token| token.is("..")) {
                fail!(
                    self,
                    dots.site(),
                    "a field that is left out gets its default; remove the `..`"
                );
            }
            let start = self.position();
            let name = self.name("a field's name")?;
            let mut value = self.since(start);
            if !self.is_at_end() && !self.is_at(",") {
                self.expect(":", "`:` and the field's value")?;
                value = self.expression("the field's value", &[","])?;
            }
            values.push(FieldValue { name, code: Code::expression(value, self.macros) });
            self.end_of_list_item("`,` between the fields' values")?;
        }
        Ok(())
    }
}
