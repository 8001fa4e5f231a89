//! Transitions: trigger, guard, `try`, and where they lead.

use super::ast::{Arm, Attrs, Branch, Entry, FieldValue, Guard, Target, Transition, Trigger};
use super::cursor::{Cursor, Parsed, error};
use super::{Parser, duration};
use crate::rust::token::{self, Token};
use crate::rust::{self, Braces, Code, Pattern};

/// `->` is here so that the arrow of other languages gets a precise error.
const AFTER_PATTERN: [&str; 5] = ["if", "try", "do", "=>", "->"];
const AFTER_GUARD: [&str; 3] = ["try", "do", "=>"];

impl Parser {
    pub(super) fn transition(
        &mut self,
        word: &Token,
        cursor: &mut Cursor<'_>,
        attrs: Attrs,
    ) -> Parsed<Transition> {
        let trigger = trigger(word, cursor)?;
        let site = word.site().to(cursor.last_site());
        let guard = cursor.eat("if").then(|| guard(cursor)).transpose()?;
        let attempt = cursor.eat("try").then(|| cursor.block("try")).transpose()?;
        let mut transition =
            Transition { attrs, site, trigger, guard, attempt, choice: None, branches: Vec::new() };

        if matches!(cursor.rest(), [arrow, word, ..] if arrow.is("=>") && word.is("match")) {
            cursor.position += 2;
            let (choice, arms) = choice(cursor)?;
            transition.choice = Some(choice);
            transition.branches = self.arms(arms)?;
            return Ok(transition);
        }
        let action = cursor.eat("do").then(|| cursor.block("do")).transpose()?;
        if action.is_some() && !cursor.at("=>") && !cursor.at("->") {
            transition.branches.push(Branch { arm: None, action, target: None });
            return Ok(transition);
        }
        transition.branches.push(Branch { arm: None, action, target: destination(cursor)? });
        let ends_in_brace = cursor.since(0).last().is_some_and(|last| last.is_braces());
        if let Some(late) = cursor.peek().filter(|token| token.is_any(&["if", "do"])) {
            let message = format!("`{}` comes before the `=>`; move it there", late.text);
            return error(late.site(), message);
        }
        if !ends_in_brace || cursor.at(",") {
            self.semicolon(cursor)?;
        }
        Ok(transition)
    }

    fn arms(&mut self, braces: &Token) -> Parsed<Vec<Branch>> {
        let cursor = &mut Cursor::inside(braces);
        let mut branches = Vec::new();
        loop {
            let enabled = self.attrs(cursor)?.inspect(|attrs| self.reject_attrs(attrs, "an arm"));
            let pattern = Pattern::new(cursor.pattern("an arm's pattern", &AFTER_PATTERN)?);
            let guard = cursor.eat("if").then(|| cursor.expression("a guard", &AFTER_GUARD));
            let arm = Some(Arm { pattern, guard: guard.transpose()?.map(Code::expression) });
            let action = cursor.eat("do").then(|| cursor.block("do")).transpose()?;
            let target = destination(cursor)?;
            branches.extend(enabled.map(|_| Branch { arm, action, target }));
            cursor.end_of_list_item("`,` between arms")?;
            if cursor.peek().is_none() {
                break;
            }
        }
        if branches.is_empty() {
            return error(braces.site(), "`cfg` removes every arm; keep at least one");
        }
        Ok(branches)
    }
}

fn trigger(word: &Token, cursor: &mut Cursor<'_>) -> Parsed<Trigger> {
    if word.is("always") {
        return Ok(Trigger::Always);
    }
    if word.is("after") {
        let tokens = cursor.expression("a duration, such as `250ms`", &AFTER_PATTERN)?;
        return duration::delay(tokens).map(Trigger::After);
    }
    let tokens = cursor.pattern("an event, `update` or `done`", &AFTER_PATTERN)?;
    Ok(match tokens {
        [only] if only.is("update") => Trigger::Update,
        [only] if only.is("done") => Trigger::Done,
        _ => Trigger::Event(Pattern::of_event(tokens)),
    })
}

fn guard(cursor: &mut Cursor<'_>) -> Parsed<Guard> {
    let tokens = cursor.expression("a condition after `if`", &AFTER_GUARD)?;
    let guard = Guard::new(tokens);
    let is_empty = guard.chain.iter().any(|link| link.value.is_empty());
    if tokens[0].is("let") && (guard.chain.is_empty() || is_empty) {
        return error(token::site(tokens), "expected `let pattern = expression`");
    }
    Ok(guard)
}

/// The expression after `match`, and the braces around the arms.
fn choice<'t>(cursor: &mut Cursor<'t>) -> Parsed<(Code, &'t Token)> {
    let rest = cursor.rest();
    let len = rust::expression_len(rest, Braces::EndIt);
    let len = len.filter(|&len| rest.get(len).is_some_and(Token::is_braces));
    // What is half typed runs up to the first braces.
    let len = len.or_else(|| rest.iter().position(|token| token.is_braces() || token.is(";")));
    cursor.position += len.unwrap_or(rest.len());
    let value = &rest[..len.unwrap_or(rest.len())];
    match cursor.eat_if(Token::is_braces) {
        Some(arms) if value.is_empty() => error(arms.site(), "expected a value to match"),
        Some(arms) => Ok((Code::expression(value), arms)),
        None => cursor.expected("`{` and the arms of the `match`"),
    }
}

/// `=> target` or `=> stay`.
fn destination(cursor: &mut Cursor<'_>) -> Parsed<Option<Target>> {
    cursor.expect("=>", "`=> State`, `=> stay` or `do { … }`")?;
    if let Some(word) = cursor.eat_if(|token| token.is("match")) {
        let message = "`match` can't follow `do` or stand in an arm; give each arm its own `do`, \
                       or use `try { … }` for work that comes first";
        return error(word.site(), message);
    }
    if cursor.eat("stay") { Ok(None) } else { target(cursor).map(Some) }
}

pub(super) fn target(cursor: &mut Cursor<'_>) -> Parsed<Target> {
    let start = cursor.position;
    let mut entries = Vec::new();
    if let Some(parens) = cursor.eat_if(|token| token.is_parens()) {
        let inner = &mut Cursor::inside(parens);
        while entries.is_empty() || inner.peek().is_some() {
            entries.push(entry(inner)?);
            inner.end_of_list_item("`,` between the target's states")?;
        }
    } else {
        entries.push(entry(cursor)?);
    }
    Ok(Target { site: token::site(cursor.since(start)), entries })
}

fn entry(cursor: &mut Cursor<'_>) -> Parsed<Entry> {
    let name = cursor.name("a state's name")?;
    if let Some(path) = cursor.peek().filter(|token| token.is_any(&["::", "."])) {
        return error(path.site(), "states' names are unique; name the inner state alone");
    }
    if let Some(parens) = cursor.peek().filter(|token| token.is_parens()) {
        return error(parens.site(), format!("give fields by name: `{name} {{ field: value }}`"));
    }
    let mut values = Vec::new();
    if let Some(braces) = cursor.eat_if(|token| token.is_braces()) {
        let inner = &mut Cursor::inside(braces);
        while inner.peek().is_some() {
            values.push(field_value(inner)?);
            inner.end_of_list_item("`,` between the fields' values")?;
        }
    }
    Ok(Entry { name, values })
}

fn field_value(cursor: &mut Cursor<'_>) -> Parsed<FieldValue> {
    if let Some(dots) = cursor.eat_if(|token| token.is("..")) {
        return error(dots.site(), "a field that is left out gets its default; remove the `..`");
    }
    let start = cursor.position;
    let name = cursor.name("a field's name")?;
    if cursor.peek().is_none() || cursor.at(",") {
        return Ok(FieldValue { name, code: Code::expression(cursor.since(start)) });
    }
    cursor.expect(":", "`:` and the field's value")?;
    Ok(FieldValue { name, code: Code::expression(cursor.expression("the field's value", &[","])?) })
}
