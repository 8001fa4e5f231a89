//! What only the machine itself declares: `context`, `events`, `outputs`, `states`, `error`, `trace`
//! and claims.

use super::ast::{Claim, ClaimKind, Context, Events, Headers, Part, Trace};
use super::{Parsed, Parser};
use crate::rust::generics::ParamKind;
use crate::rust::{Attrs, Payload, Shape, Token, Variant, text, token};

pub(super) const HEADER_WORDS: [&str; 8] =
    ["context", "events", "outputs", "states", "error", "trace", "never", "reachable"];

impl<'t> Parser<'t> {
    pub(super) fn header(&mut self, word: &Token, attrs: Attrs, headers: &mut Headers) -> Parsed {
        self.reject_settings(&attrs);
        self.declared.for_outputs |= word.is("outputs");
        let messages = if word.is("outputs") { &mut headers.outputs } else { &mut headers.events };
        match word.text.as_bytes() {
            b"events" | b"outputs" if !self.is_at(":") => {
                *messages = Some(self.variants(word, attrs)?);
                return Ok(());
            }
            b"trace" => {
                let step = self.parameter("`(step)`, as in `trace(step) { … }`")?.clone();
                headers.trace = Some(Trace { attrs, step, block: self.block("trace(step)")? });
                return Ok(());
            }
            b"states" => {
                headers.state_attrs = attrs;
                return self.semicolon();
            }
            b"context" => headers.context = Some(self.context()?),
            b"events" | b"outputs" | b"error" => {
                self.expect(":", "`:` and a type")?;
                let ty = self.ty()?;
                if word.is("error") {
                    headers.error = Some(ty);
                } else {
                    *messages = Some(Events::Foreign(ty));
                }
            }
            _ => self.claim(word, &mut headers.claims)?,
        }
        self.reject_forwarded(&attrs, &word.text);
        self.semicolon()
    }

    fn context(&mut self) -> Parsed<Context> {
        let name = self.name("a name, as in `context world: &mut World;`")?;
        self.expect(":", "`:` and a type, as in `context world: &mut World;`")?;
        let whole = self.ty()?;
        let Some((ty, mutable)) = whole.referent() else {
            let ty = whole.text();
            fail!(self, whole.site(), "the context is a reference; write `&mut {ty}` or `&{ty}`");
        };
        match ty.bare() {
            [tick, ..] if tick.is("'") => {
                fail!(
                    self,
                    tick.site(),
                    "the context is borrowed anew for each call; remove this lifetime"
                )
            }
            [word, ..] if word.is("impl") => {
                fail!(
                    self,
                    word.site(),
                    "use `dyn Trait` here, or a type parameter: `machine Name<T: Trait>`"
                )
            }
            _ => Ok(Context { name, mutable, ty }),
        }
    }

    /// After the word `events` or `outputs`.
    fn variants(&mut self, word: &Token, attrs: Attrs) -> Parsed<Events> {
        let start = self.position();
        let lifetimes = self.generics()?;
        for param in &lifetimes.params {
            if param.kind != ParamKind::Lifetime {
                let site = token::site(self.since(start));
                fail!(
                    self,
                    site,
                    "`{}` adds only lifetimes; declare other parameters on the machine",
                    word.text
                );
            }
        }
        let Some(braces) = self.eat_if(Token::is_braces) else {
            return Err(self.expected("`{ Variant, … }` or `: Type;`"));
        };
        let mut variants = Vec::new();
        self.inside(braces, &mut |parser| {
            while !parser.is_at_end() {
                let start = parser.position();
                if parser.variant(word, &mut variants).is_err() {
                    while matches!(parser.advance(), Some(token) if !token.is(",")) {}
                    parser.lose(parser.since(start));
                    parser.lost.events |= word.is("events");
                    parser.lost.outputs |= word.is("outputs");
                }
            }
            Ok(())
        })?;
        Ok(Events::Declared { attrs, lifetimes, variants })
    }

    fn variant(&mut self, word: &Token, variants: &mut Vec<Variant>) -> Parsed {
        let (mut attrs, noun) = (Attrs::default(), &word.text[..word.text.len() - 1]);
        let is_enabled = self.attrs(&mut attrs)?;
        if word.is("outputs") {
            self.reject_settings(&attrs);
        }
        let start = self.position();
        let name =
            self.name(if word.is("outputs") { "an output's name" } else { "an event's name" })?;
        let mut variant =
            Variant { attrs, name, shape: Shape::Unit, fields: Vec::new(), discriminant: None };
        if let Some(group) = self.eat_if(|token| token.is_parens() || token.is_braces()) {
            variant.shape = if group.is_parens() { Shape::Tuple } else { Shape::Struct };
            self.inside(group, &mut |parser| parser.payloads(noun, &mut variant))?;
        }
        if self.eat("=") {
            variant.discriminant = Some(self.code("a discriminant", &[","])?);
        }
        self.note(Part::Variant, start);
        self.end_of_list_item(if word.is("outputs") {
            "`,` between outputs"
        } else {
            "`,` between events"
        })?;
        if is_enabled {
            variants.push(variant);
        }
        Ok(())
    }

    fn payloads(&mut self, noun: &str, variant: &mut Variant) -> Parsed {
        while !self.is_at_end() {
            let (mut attrs, mut name) = (Attrs::default(), None);
            let is_enabled = self.attrs(&mut attrs)?;
            self.reject_settings(&attrs);
            if variant.shape == Shape::Struct {
                name = Some(self.name("a field's name")?);
                self.expect(":", "`:` and a type")?;
            }
            let ty = self.ty()?;
            if is_enabled {
                variant.fields.push(Payload { attrs, name, ty });
            }
            self.end_of_list_item(&format!("`,` between an {noun}'s fields"))?;
        }
        Ok(())
    }

    /// The name in `trace(step)` or `update(dt)`.
    pub(super) fn parameter(&mut self, what: &str) -> Parsed<&'t Token> {
        if let [parens, ..] = self.rest() {
            if let ([name], true) = (parens.contents(), parens.is_parens()) {
                if name.is("_") || name.is_name() {
                    self.advance();
                    return Ok(name);
                }
            }
        }
        Err(self.expected(what))
    }

    fn claim(&mut self, word: &Token, claims: &mut Vec<Claim>) -> Parsed {
        let start = self.position();
        let is_never = word.is("never");
        let tokens =
            self.until("a condition on states", if is_never { &["before"] } else { &[] })?;
        self.note(Part::Expression, start);
        let condition = self.condition(tokens)?;
        // After a missing `;`, that word may start a timer.
        let is_after = match self.rest() {
            [_, next, ..] if next.is(";") => true,
            [_, name] => name.is_name(),
            [_, name, next, ..] => name.is_name() && next.is(";"),
            _ => false,
        };
        let kind = if !is_never {
            ClaimKind::Reachable
        } else if self.eat("before") {
            ClaimKind::NeverBefore(self.name("a state's name")?)
        } else if is_after && self.eat("after") {
            ClaimKind::NeverAfter(self.name("a state's name")?)
        } else {
            ClaimKind::Never
        };
        let text = format!("{} {}", word.text, text(self.since(start)));
        claims.push(Claim { site: word.site().to(self.last_site()), text, condition, kind });
        Ok(())
    }
}
