//! Which events a pattern names.

use super::options::Levels;
use super::{Event, Model};
use crate::diagnostics::{Applies, Diagnostics, closest, suggest};
use crate::rust::{Coverage, Pattern, Token, text, token};
use crate::syntax::ast::{Name, Shape};
use proc_macro2::Ident;

#[derive(Clone)]
pub struct EventMatch {
    pub event: usize,
    /// Whether the pattern accepts every payload, if its bare words bind.
    pub is_certain: bool,
    pub bare_words: Vec<Ident>,
}

impl EventMatch {
    fn whole(event: usize) -> Self {
        EventMatch { event, is_certain: true, bare_words: Vec::new() }
    }
}

impl Model<'_> {
    /// The events that a pattern names, and whether a mistake leaves that in doubt.
    pub(super) fn match_events(
        &mut self,
        pattern: &Pattern,
        in_defer: bool,
        found: &mut Diagnostics,
    ) -> (Vec<EventMatch>, bool) {
        let mut matches = Vec::new();
        let mut is_doubtful = false;
        if self.ast.headers.events.is_none() {
            if !self.ast.lost.events {
                let message = "the machine has no events; declare them with `events { … }`";
                found.error(pattern.site(), message);
            }
            return (matches, true);
        }
        for alternative in pattern.written_alternatives() {
            let reported = found.0.len();
            let named = match alternative {
                [] => {
                    found.error(
                        pattern.site(),
                        "an alternative of this pattern is empty; remove the `|` or `@`",
                    );
                    Vec::new()
                }
                _ if self.has_foreign_events() => self.match_foreign(alternative, found),
                [any] if any.is("_") => (0..self.events.len()).map(EventMatch::whole).collect(),
                _ => Vec::from_iter(self.match_variant(alternative, in_defer, found)),
            };
            self.doubts.used_events |= named.is_empty();
            is_doubtful |= named.is_empty() || found.0.len() > reported;
            matches.extend(named);
        }
        for binding in pattern.bindings.iter().filter(|_| in_defer && !is_doubtful) {
            let words = Vec::from_iter((!binding.is_sure).then(|| binding.name.ident.clone()));
            let message = "`defer` keeps the whole event and binds nothing; write `_`";
            found.error_if(Applies::IfAllBind(words), (&binding.name).into(), message.to_owned());
        }
        (matches, is_doubtful)
    }

    fn match_foreign(&mut self, alternative: &[Token], found: &mut Diagnostics) -> Vec<EventMatch> {
        let name = text(alternative);
        if matches!(alternative, [lone] if lone.name().is_some_and(|name| !name.looks_constant())) {
            let message =
                format!("a lone name never binds; for the whole event write `{name} @ _`");
            found.error(token::site(alternative), message);
        }
        let event = self.events.iter().position(|event| event.name == name).unwrap_or_else(|| {
            self.events.push(Event { name, variant: None, levels: Levels::SILENT });
            self.events.len() - 1
        });
        vec![EventMatch::whole(event)]
    }

    fn match_variant(
        &self,
        alternative: &[Token],
        in_defer: bool,
        found: &mut Diagnostics,
    ) -> Option<EventMatch> {
        let (event, payload) = self.variant_use(alternative, found)?;
        let variant = self.events[event].variant?;
        let name = &variant.name;
        let site = token::site(alternative);
        if in_defer {
            if payload.is_some() {
                found.error(site, format!("`defer` names whole events; write `defer {name};`"));
            }
        } else if shape_of(payload) != variant.shape && name.text == alternative[0].word() {
            let message = match variant.shape {
                Shape::Unit => format!("`{name}` carries no data; write `{name}` alone"),
                Shape::Tuple => format!("`{name}` carries data; write `{name}(..)` or bind it"),
                Shape::Struct => {
                    format!("`{name}` has fields; write `{name} {{ .. }}` or bind them")
                }
            };
            found.error(site, message);
        }
        Some(match payload.map(Pattern::coverage_of) {
            None => EventMatch::whole(event),
            Some(Coverage::All(bare_words)) => EventMatch { event, is_certain: true, bare_words },
            Some(Coverage::Some) => EventMatch { is_certain: false, ..EventMatch::whole(event) },
        })
    }

    /// Reads `Variant`, `Variant(…)` or `Variant { … }`, in a pattern or in `raise!`.
    pub fn variant_use<'t>(
        &self,
        tokens: &'t [Token],
        found: &mut Diagnostics,
    ) -> Option<(usize, Option<&'t Token>)> {
        let payload = tokens.last().filter(|last| last.is_parens() || last.is_braces());
        let path = &tokens[..tokens.len() - usize::from(payload.is_some())];
        let name = path.last().and_then(Token::name);
        let (Some(name), [_] | [.., _, _, _]) = (name, path) else {
            found.error(token::site(tokens), "expected an event, such as `Start` or `Coin(value)`");
            return None;
        };
        if path.len() > 1 {
            let message = match path[path.len() - 2].is("::") {
                true => format!("events are named bare here; write `{name}`"),
                false => "expected one event here; join several with `|`".to_owned(),
            };
            found.error(token::site(path), message);
            return None;
        }
        let event = self.event(&name.text).or_else(|| self.report_unknown_event(&name, found))?;
        Some((event, payload))
    }

    pub fn event(&self, name: &str) -> Option<usize> {
        self.events.iter().position(|event| event.name == name)
    }

    fn report_unknown_event(&self, name: &Name, found: &mut Diagnostics) -> Option<usize> {
        if self.ast.lost.events {
            return None;
        }
        let declared = self.events.iter().map(|event| event.name.as_str());
        let guess = closest(&name.text, declared.chain(["update", "done"]));
        let advice = match name.text.starts_with(char::is_lowercase) {
            true => format!("a lone name never binds, so for the whole event write `{name} @ _`"),
            false => "add it to `events { … }`".to_owned(),
        };
        found.error(name, format!("no event `{name}`; {}", suggest(guess, &advice)));
        guess.and_then(|guess| self.event(guess))
    }
}

fn shape_of(payload: Option<&Token>) -> Shape {
    match payload {
        None => Shape::Unit,
        Some(group) if group.is_parens() => Shape::Tuple,
        Some(_) => Shape::Struct,
    }
}
