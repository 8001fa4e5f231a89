//! What only the machine itself declares: `context`, `events`, `states`, `error`, `trace`, claims.

use super::ast::{
    Attrs, Claim, ClaimKind, Context, Events, Headers, Payload, Shape, Trace, Variant,
};
use super::cursor::{Cursor, Parsed, error};
use super::{Parser, condition, machine};
use crate::rust::token::{self, Token};
use crate::rust::{Code, text};

pub(super) const HEADER_WORDS: [&str; 7] =
    ["context", "events", "states", "error", "trace", "never", "reachable"];

impl Parser {
    pub(super) fn header(
        &mut self,
        word: &Token,
        cursor: &mut Cursor<'_>,
        attrs: Attrs,
        headers: &mut Headers,
    ) -> Parsed<()> {
        self.reject_settings(&attrs);
        match word.text.as_str() {
            "events" if !cursor.at(":") => {
                let events = self.events(cursor, attrs)?;
                headers.events.get_or_insert(events);
                return Ok(());
            }
            "trace" => {
                let step = parameter(cursor, "`(step)`, as in `trace(step) { … }`")?;
                let step = step.ident().cloned().expect("a parameter is an identifier");
                headers.trace.get_or_insert(Trace {
                    attrs,
                    step,
                    block: cursor.block("trace(step)")?,
                });
                return Ok(());
            }
            "states" => {
                headers.state_attrs = attrs;
                return self.semicolon(cursor);
            }
            "context" => _ = headers.context.get_or_insert(self.context(cursor)?),
            "events" | "error" => {
                cursor.expect(":", "`:` and a type")?;
                let ty = cursor.ty()?;
                if word.is("error") {
                    headers.error.get_or_insert(ty);
                } else {
                    headers.events.get_or_insert(Events::Foreign(ty));
                }
            }
            _ => headers.claims.push(claim(word, cursor)?),
        }
        self.reject_attrs(&Attrs { settings: Vec::new(), ..attrs }, &word.text);
        self.semicolon(cursor)
    }

    fn context(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Context> {
        let name = cursor.name("a name, as in `context world: &mut World;`")?;
        cursor.expect(":", "`:` and a type, as in `context world: &mut World;`")?;
        let whole = cursor.ty()?;
        let Some((ty, mutable)) = whole.referent() else {
            let ty = whole.text();
            let message = format!("the context is a reference; write `&mut {ty}` or `&{ty}`");
            return error(whole.site(), message);
        };
        if ty.tokens[0].is("'") {
            let message = "the context is borrowed anew for each call; remove this lifetime";
            return error(ty.tokens[0].site(), message);
        }
        if let Some(word) = ty.bare().first().filter(|first| first.is("impl")) {
            let message = "use `dyn Trait` here, or a type parameter: `machine Name<T: Trait>`";
            return error(word.site(), message);
        }
        Ok(Context { name, mutable, ty })
    }

    fn events(&mut self, cursor: &mut Cursor<'_>, attrs: Attrs) -> Parsed<Events> {
        let start = cursor.position;
        let generics = machine::generics(cursor)?;
        let lifetimes: Vec<_> = generics.lifetimes().cloned().collect();
        if lifetimes.len() < generics.params.len() {
            let message = "`events` adds only lifetimes; declare other parameters on the machine";
            return error(token::site(cursor.since(start)), message);
        }
        let Some(braces) = cursor.eat_if(|token| token.is_braces()) else {
            return cursor.expected("`{ Variant, … }` or `: Type;`");
        };
        let mut variants = Vec::new();
        let cursor = &mut Cursor::inside(braces);
        while cursor.peek().is_some() {
            let start = cursor.position;
            let variant = self.variant(cursor);
            while variant.is_err() && cursor.advance().is_some_and(|token| !token.is(",")) {}
            let variant = self.or_lose(variant, cursor.since(start));
            self.lost.events |= variant.is_none();
            variants.extend(variant.flatten());
        }
        Ok(Events::Declared { attrs, lifetimes, variants })
    }

    fn variant(&mut self, cursor: &mut Cursor<'_>) -> Parsed<Option<Variant>> {
        let attrs = self.attrs(cursor)?;
        let name = cursor.name("an event's name")?;
        let mut fields = Vec::new();
        let mut shape = Shape::Unit;
        if let Some(group) = cursor.eat_if(|t| t.is_parens() || t.is_braces()) {
            shape = if group.is_parens() { Shape::Tuple } else { Shape::Struct };
            let inner = &mut Cursor::inside(group);
            while inner.peek().is_some() {
                fields.extend(self.payload(inner, shape)?);
                inner.end_of_list_item("`,` between an event's fields")?;
            }
        }
        let discriminant = cursor.eat("=").then(|| cursor.expression("a discriminant", &[","]));
        let discriminant = discriminant.transpose()?.map(Code::expression);
        cursor.end_of_list_item("`,` between events")?;
        Ok(attrs.map(|attrs| Variant { attrs, name, shape, fields, discriminant }))
    }

    fn payload(&mut self, cursor: &mut Cursor<'_>, shape: Shape) -> Parsed<Option<Payload>> {
        let attrs = self.attrs(cursor)?;
        attrs.iter().for_each(|attrs| self.reject_settings(attrs));
        let mut name = None;
        if shape == Shape::Struct {
            name = Some(cursor.name("a field's name")?);
            cursor.expect(":", "`:` and a type")?;
        }
        let ty = cursor.ty()?;
        Ok(attrs.map(|attrs| Payload { attrs, name, ty }))
    }
}

/// The name in `trace(step)` or `update(dt)`.
pub(super) fn parameter<'t>(cursor: &mut Cursor<'t>, what: &str) -> Parsed<&'t Token> {
    match cursor.peek().filter(|token| token.is_parens()).map(Token::children) {
        Some([name]) if name.is("_") || name.is_name() => {
            cursor.advance();
            Ok(name)
        }
        _ => cursor.expected(what),
    }
}

fn claim(word: &Token, cursor: &mut Cursor<'_>) -> Parsed<Claim> {
    let start = cursor.position;
    let kind = if word.is("reachable") {
        ClaimKind::Reachable(cursor.name("a state's name")?)
    } else {
        let condition = condition::of_claim(cursor.until("a condition on states", &["before"])?)?;
        let before = cursor.eat("before").then(|| cursor.name("a state's name")).transpose()?;
        ClaimKind::Never { condition, before }
    };
    let text = format!("{} {}", word.text, text(cursor.since(start)));
    Ok(Claim { site: word.site().to(cursor.last_site()), text, kind })
}
