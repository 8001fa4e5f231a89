//! Which events a pattern names.

use super::options::Levels;
use super::{Deferral, Event, EventType, Model};
use crate::diagnostics::{Applies, Diagnostics, Suggestion, closest};
use crate::rust::calls::leading_name;
use crate::rust::{Coverage, Name, Pattern, Shape, Token, Variant, text, token};
use fsm_chart::{Accepts, EventId, Named};
use proc_macro2::Ident;
use std::collections::BTreeSet;

/// The item that an event's pattern is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    On,
    Defer,
    Forward,
}

/// The events that one pattern names.
#[derive(Default)]
pub(super) struct Matched {
    pub events: Vec<Named>,
    pub bare_words: Vec<Ident>,
    /// Whether a mistake in the pattern makes `events` unreliable.
    pub is_doubtful: bool,
}

impl Matched {
    fn add(&mut self, event: EventId, accepts: Accepts) {
        self.events.push(Named { event, accepts });
    }
}

impl Model {
    pub(super) fn add_event(&mut self, event: Event) -> EventId {
        self.event_names.insert(event.name.clone(), EventId::at(self.events.len()));
        self.events.push(event);
        EventId::at(self.events.len() - 1)
    }

    pub fn has_events(&self) -> bool {
        !matches!(self.event_type, EventType::None)
    }

    pub fn has_outputs(&self) -> bool {
        !matches!(self.output_type, EventType::None)
    }

    /// The variants of the declared events.
    pub fn event_variants(&self) -> impl Iterator<Item = &Variant> {
        self.events.iter().filter_map(|event| event.variant.as_ref())
    }

    /// The declared event that these tokens start with.
    pub fn leading_event(&self, tokens: &[Token]) -> Option<&Variant> {
        self[self.event(leading_name(tokens)?.word())?].variant.as_ref()
    }

    /// Every `defer` in the chart.
    pub fn deferrals(&self) -> impl Iterator<Item = &Deferral> {
        self.states.iter().flat_map(|state| &state.deferrals)
    }

    /// The declared events that may wait in the queue of deferred events. With `serde`, that
    /// includes every event with no payload, because a snapshot of an older chart may hold one.
    pub fn deferrable_events(&self) -> impl Iterator<Item = EventId> {
        let deferred: BTreeSet<_> = self.states.iter().flat_map(|state| &state.defers).collect();
        self.all_events().filter(move |event| {
            let variant = self[*event].variant.as_ref();
            variant.is_some_and(|variant| {
                deferred.contains(event) || self.options.serde && variant.fields.is_empty()
            })
        })
    }

    pub fn variant(&self, event: EventId) -> &Variant {
        let Some(variant) = &self[event].variant else {
            panic!("only declared events have variants")
        };
        variant
    }

    pub(super) fn match_events(
        &mut self,
        pattern: &Pattern,
        usage: Usage,
        found: &mut Diagnostics,
    ) -> Matched {
        let mut matched = Matched::default();
        if let EventType::None = self.event_type {
            let word = pattern.alternatives().first().and_then(|tokens| leading_name(tokens));
            let guess = word.and_then(|word| closest(word.word(), &self.trigger_words()));
            if !self.lost.events {
                let advice = format_args!("declare them with `events {{ … }}`");
                error!(
                    found,
                    pattern.site(),
                    "the machine has no events; {}",
                    Suggestion(guess, advice)
                );
            }
            matched.is_doubtful = true;
            return matched;
        }
        for &alternative in &pattern.alternatives() {
            let (reported, known) = (found.0.len(), matched.events.len());
            match alternative {
                [] => error!(
                    found,
                    pattern.site(),
                    "an alternative of this pattern is empty; remove the `|` or `@`"
                ),
                _ if self.has_foreign_events() => {
                    matched.add(self.foreign_event(alternative, found), Accepts::All)
                }
                [any] if any.is("_") => {
                    for event in self.all_events() {
                        matched.add(event, Accepts::All);
                    }
                }
                _ => self.match_variant(alternative, usage, &mut matched, found),
            }
            self.doubts.used_events |= matched.events.len() == known;
            matched.is_doubtful |= matched.events.len() == known || found.0.len() > reported;
        }
        for binding in &pattern.bindings {
            if usage != Usage::On && !matched.is_doubtful {
                let what = if usage == Usage::Defer { "`defer` keeps" } else { "`forward` offers" };
                let words =
                    if binding.is_sure { &[] } else { std::slice::from_ref(&binding.name.ident) };
                found.error_if(
                    Applies::IfAllBind,
                    words,
                    binding.name.site(),
                    format_args!("{what} the whole event and binds nothing; write `_`"),
                );
            }
        }
        matched
    }

    fn foreign_event(&mut self, alternative: &[Token], found: &mut Diagnostics) -> EventId {
        let name = text(alternative);
        if matches!(alternative, [lone] if matches!(lone.name(), Some(name) if !name.looks_constant()))
        {
            let site = token::site(alternative);
            if self.fields.iter().any(|field| field.name.is(&name)) {
                error!(
                    found,
                    site,
                    "a pattern can't compare with a field; write `event @ _ if event == *{name}`"
                );
            } else {
                error!(
                    found,
                    site, "a lone name never binds; for the whole event write `{name} @ _`"
                );
            }
        }
        match self.event(&name) {
            Some(event) => event,
            None => self.add_event(Event { name, variant: None, levels: Levels::SILENT }),
        }
    }

    fn match_variant(
        &self,
        alternative: &[Token],
        usage: Usage,
        matched: &mut Matched,
        found: &mut Diagnostics,
    ) {
        let Some(event) = self.variant_use(alternative, found) else { return };
        let Variant { name, shape, .. } = self.variant(event);
        let (written, coverage) = match alternative {
            [_, group] if group.is_parens() => (Shape::Tuple, Pattern::coverage_of(group)),
            [_, group] => (Shape::Struct, Pattern::coverage_of(group)),
            _ => (Shape::Unit, Coverage::All(Vec::new())),
        };
        let site = token::site(alternative);
        match shape {
            _ if usage != Usage::On && written == Shape::Unit => {}
            _ if usage == Usage::Defer => {
                error!(found, site, "`defer` names whole events; write `defer {name};`")
            }
            _ if written == *shape || !name.is(alternative[0].word()) => {}
            Shape::Unit => error!(found, site, "`{name}` carries no data; write `{name}` alone"),
            Shape::Tuple => {
                error!(found, site, "`{name}` carries data; write `{name}(..)` or bind it")
            }
            Shape::Struct => {
                error!(found, site, "`{name}` has fields; write `{name} {{ .. }}` or bind them")
            }
        }
        match coverage {
            Coverage::Some => matched.add(event, Accepts::Some),
            Coverage::All(words) if words.is_empty() => matched.add(event, Accepts::All),
            Coverage::All(mut words) => {
                matched.add(event, Accepts::AllIfWordsBind);
                matched.bare_words.append(&mut words);
            }
        }
    }

    /// Reads `Variant`, `Variant(…)` or `Variant { … }`.
    pub(super) fn variant_use(&self, tokens: &[Token], found: &mut Diagnostics) -> Option<EventId> {
        let path = match tokens {
            [path @ .., group] if group.is_parens() || group.is_braces() => path,
            _ => tokens,
        };
        match path {
            [only] if only.is_name() => {
                let event = self.event(only.word());
                return if event.is_some() {
                    event
                } else {
                    self.report_unknown_event(&only.name()?, found)
                };
            }
            [_, .., colons, last] if last.is_name() && colons.is("::") => {
                error!(
                    found,
                    token::site(path),
                    "events are named bare here; write `{}`",
                    last.word()
                );
            }
            [_, _, .., last] if last.is_name() => {
                error!(found, token::site(path), "expected one event here; join several with `|`");
            }
            _ => error!(
                found,
                token::site(tokens),
                "expected an event, such as `Start` or `Coin(value)`"
            ),
        }
        None
    }

    /// What may follow `on` in place of an event.
    fn trigger_words(&self) -> Vec<&'static str> {
        ["update", "done"].into_iter().chain(self.is_fallible().then_some("error")).collect()
    }

    pub fn report_unknown_event(&self, name: &Name, found: &mut Diagnostics) -> Option<EventId> {
        if self.lost.events {
            return None;
        }
        let mut known = Vec::from_iter(self.events.iter().map(|event| event.name.as_str()));
        known.extend(self.trigger_words());
        let guess = closest(&name.text, &known);
        let mut report = |advice: std::fmt::Arguments<'_>| {
            error!(found, name.site(), "no event `{name}`; {}", Suggestion(guess, advice));
        };
        if name.looks_constant() {
            report(format_args!("add it to `events {{ … }}`"));
        } else {
            report(format_args!(
                "a lone name never binds, so for the whole event write `{name} @ _`"
            ));
        }
        self.event(guess?)
    }
}
