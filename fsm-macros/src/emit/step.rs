//! One step: finding the transition for a trigger, with a `match` on the state first.

use super::names::ident;
use super::transition::Then;
use super::user_code::Access;
use super::{Emitter, when};
use crate::model::{Key, Transition};
use crate::plan::Route;
use crate::rust::{Pattern, token};
use crate::syntax::ast::{Events, Shape, Trigger};
use fsm_explore::{Kind, MACHINE, Scope};
use proc_macro2::TokenStream;
use quote::quote;

/// The triggers that are offered to every active state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Offer {
    Event,
    Always,
    Update,
}

impl Offer {
    pub(super) fn fits(self, transition: &Transition<'_>) -> bool {
        matches!(
            (self, &transition.ast.trigger),
            (Offer::Event, Trigger::Event(_))
                | (Offer::Always, Trigger::Always)
                | (Offer::Update, Trigger::Update)
        )
    }

    pub(super) fn has_key(self, key: Key) -> bool {
        match key {
            Key::Variant(_) | Key::AnyEvent => self == Offer::Event,
            Key::Always => self == Offer::Always,
            Key::Update => self == Offer::Update,
        }
    }
}

impl Emitter<'_> {
    /// Whether `handle` is nothing but the step, which then needs no function of its own.
    pub(super) fn handles_directly(&self) -> bool {
        !self.plan.needs.settling() && !self.model.is_fallible()
    }

    pub(super) fn outcome(&self, variant: TokenStream) -> TokenStream {
        let core = self.core;
        quote!(#core::Outcome::#variant)
    }

    pub(super) fn event_param(&self) -> TokenStream {
        let patterns = self.model.transitions.iter().filter_map(|t| event_pattern(t));
        let is_changed =
            patterns.flat_map(|pattern| &pattern.bindings).any(|b| b.by_ref && b.mutable);
        let (mutable, ty) = (when(is_changed, || quote!(mut)), self.event_type());
        quote!(#mutable event: #ty)
    }

    pub(super) fn step_functions(&self) -> TokenStream {
        let (core, needs) = (self.core, self.plan.needs);
        let mut tokens =
            when(self.model.ast.headers.events.is_some() && !self.handles_directly(), || {
                let event = self.event_type();
                let returns = self.returns(Some(quote!(#core::Outcome<#event>)));
                self.helper(
                    &ident("__handle"),
                    Some(self.event_param()),
                    returns,
                    self.event_step(),
                )
            });
        for (is_needed, name, offer) in
            [(needs.always, "__always", Offer::Always), (needs.polled, "__poll", Offer::Update)]
        {
            tokens.extend(when(is_needed, || {
                let (steps, nothing) = (self.offer(offer), self.ok(quote!(false)));
                self.helper(
                    &ident(name),
                    None,
                    self.returns(Some(quote!(bool))),
                    quote!(#steps #nothing),
                )
            }));
        }
        tokens.extend(when(needs.done, || self.done_function()));
        tokens
    }

    /// The step on `event`. An event to be deferred comes back as `Full`.
    pub(super) fn event_step(&self) -> TokenStream {
        let mut tokens =
            self.plan.table.as_ref().map(|table| self.table_step(table)).unwrap_or_default();
        if self.plan.table.as_ref().is_some_and(|table| !table.falls_back()) {
            return tokens;
        }
        let can_reject =
            self.model.transitions.iter().any(|t| Offer::Event.fits(t) && t.ast.guard.is_some());
        let (rejected, unhandled) =
            (self.outcome(quote!(Rejected(event))), self.outcome(quote!(Unhandled(event))));
        tokens.extend(self.check_lone_names());
        tokens.extend([
            self.declare_trigger(),
            when(can_reject, || quote!(let mut rejected = false;)),
        ]);
        tokens.extend(self.offer(Offer::Event));
        tokens.extend(self.ok(if can_reject {
            quote!(if rejected { #rejected } else { #unhandled })
        } else {
            unhandled
        }));
        tokens
    }

    /// With `events: Type;`, a lone name that isn't in scope would silently match everything.
    fn check_lone_names(&self) -> TokenStream {
        let model = self.model;
        let defers = model.tree.states().flat_map(|state| &model.body(state).defers);
        let patterns = model.transitions.iter().filter_map(|t| event_pattern(t)).chain(defers);
        let alternatives =
            patterns.filter(|_| model.has_foreign_events()).flat_map(Pattern::alternatives);
        let names = alternatives.filter(|tokens| matches!(tokens, [lone] if lone.is_name()));
        let names = names.map(token::stream);
        // A variant of a generic enum, such as `None`, needs the event to infer its type from.
        let is_generic = matches!(&model.ast.headers.events, Some(Events::Foreign(ty))
   if !ty.bare()[0].is("&") && ty.bare().iter().any(|token| token.is("<")));
        if is_generic {
            quote!(#(let _ = [&#names, &event];)*)
        } else {
            quote!(#(let _ = #names;)*)
        }
    }

    fn offer(&self, offer: Offer) -> TokenStream {
        let model = self.model;
        let machine_reacts = model.transitions_of(MACHINE).any(|t| offer.fits(t))
            || offer == Offer::Event && !model.states[MACHINE].defers.is_empty();
        let mut tokens = when(machine_reacts && offer != Offer::Always, || {
            let nothing = if offer == Offer::Event {
                self.outcome(quote!(Unhandled(event)))
            } else {
                quote!(false)
            };
            self.return_if_finished(self.ok(nothing))
        });

        tokens.extend([self.try_inner_first(MACHINE, offer), self.search(offer)]);
        tokens
    }

    /// The plain `match`. A transition returns, so what falls through goes on to the state around.
    fn try_inner_first(&self, state: usize, offer: Offer) -> TokenStream {
        let pattern = |child: usize| {
            let own = self.model.states[child]
                .transitions
                .iter()
                .filter(|&&index| self.sees_arm_fields(index));
            let own = own.map(|&index| &self.model.transitions[index]).filter(|t| offer.fits(t));
            let fields = self
                .model
                .named_fields(child, own.flat_map(|t| &t.ast.guard).map(|guard| &guard.code));
            match self.plan.needs.leaf_only {
                true => self.pattern(child),
                false => self.stored(self.path_with(child, &fields, Access::Shared)),
            }
        };
        let inner = self.match_children(state, &pattern, offer != Offer::Event, |child| {
            self.try_inner_first(child, offer)
        });
        [inner, self.try_state(state, offer, false)].into_iter().collect()
    }

    /// Whether a transition stands in an arm whose pattern can bind the fields that its guard
    /// names.
    /// Held across another guard's `.await`, they would keep the future from being `Send`.
    pub(super) fn sees_arm_fields(&self, index: usize) -> bool {
        let Transition { source, ast, .. } = self.model.transitions[index];
        let is_offered = !matches!(ast.trigger, Trigger::After(_) | Trigger::Done);
        let has_arm = source != MACHINE && !self.model.tree.is_region(source);
        is_offered
            && has_arm
            && self.plan.routes.of[index] == Route::Plain
            && !self.model.ast.is_async
    }

    pub(super) fn return_if_finished(&self, value: TokenStream) -> TokenStream {
        when(
            self.model.tree.below(MACHINE).any(|state| self.model.finishes(state)),
            || quote!(if self.is_finished() { return #value; }),
        )
    }

    /// Tries one state's transitions: those of the plain `match`, or those of the search.
    pub(super) fn try_state(&self, state: usize, offer: Offer, in_search: bool) -> TokenStream {
        let routes = &self.plan.routes.of;
        let is_here = |&index: &usize| {
            offer.fits(&self.model.transitions[index])
                && routes[index] != Route::Table
                && (routes[index] != Route::Plain) == in_search
        };
        let indices: Vec<usize> =
            self.model.states[state].transitions.iter().copied().filter(is_here).collect();
        let finish = |scope: Option<&Scope>| {
            let value = self.ok(match (offer, scope) {
                (Offer::Event, Some(_)) => self.outcome(quote!(Transitioned)),
                (Offer::Event, None) => self.outcome(quote!(Stayed)),
                _ => quote!(true),
            });
            quote!(return #value;)
        };
        let body = |index| match routes[index] {
            Route::Shared => self.select(index),
            _ => self.take(index, &finish),
        };
        if offer != Offer::Event {
            let has_arm = in_search || state != MACHINE && !self.model.tree.is_region(state);
            return self.attempts(&indices, has_arm, &body);
        }
        let arms = indices.iter().filter_map(|&index| {
            let transition = &self.model.transitions[index];
            let attrs = transition.ast.attrs.forwarded.iter().filter(|attr| !attr.is("doc"));
            let pattern = self.event_pattern(event_pattern(transition)?);
            let (guard, body) = (self.condition(index).map(|test| quote!(if #test)), body(index));
            Some(quote!(#(#attrs)* #pattern #guard => { #body }))
        });
        let arms: Vec<_> = arms.chain(self.defer_arm(state, in_search)).collect();
        let bound = indices.iter().map(|&index| self.declare_bound(index));
        when(!arms.is_empty(), || quote!(#(#bound)* match event { #(#arms)* _ => {} }))
    }

    /// Tries transitions without an event in turn. `ends_arm` if nothing follows them in their
    /// block.
    pub(super) fn attempts(
        &self,
        indices: &[usize],
        ends_arm: bool,
        body: &dyn Fn(usize) -> TokenStream,
    ) -> TokenStream {
        let is_last = |index| ends_arm && indices.last() == Some(&index);
        indices.iter().map(|&index| self.attempt(index, is_last(index), body(index))).collect()
    }

    fn attempt(&self, index: usize, is_last: bool, body: TokenStream) -> TokenStream {
        let attrs =
            self.model.transitions[index].ast.attrs.forwarded.iter().filter(|attr| !attr.is("doc"));
        let (bound, attrs) = (self.declare_bound(index), quote!(#(#attrs)*));
        match self.condition(index) {
            None if is_last && attrs.is_empty() => body,
            // `if true` keeps what follows from being called unreachable.
            None => quote!(#attrs if true { #body }),
            Some(test) => quote!(#bound #attrs if #test { #body }),
        }
    }

    fn condition(&self, index: usize) -> Option<TokenStream> {
        let transition = &self.model.transitions[index];
        let is_needed = self.model.passed_over_in(transition).map(|targets| {
            let active: Vec<_> = targets
                .iter()
                .map(|&target| self.id(target))
                .map(|id| quote!(self.is_in(#id)))
                .collect();
            if let [only] = active.as_slice() { quote!(!#only) } else { quote!(!(#(#active)&&*)) }
        });
        let Some(guard) = &transition.ast.guard else { return is_needed };
        let mut test = self.guard(index, guard);
        let mut refusal = when(Offer::Event.fits(transition), || quote!(rejected = true;));
        refusal.extend(self.trace_rejection(transition, &guard.code));
        if !refusal.is_empty() {
            test = quote!(#test || { #refusal false });
        }
        Some(match is_needed {
            Some(is_needed) if refusal.is_empty() => quote!(#is_needed && #test),
            Some(is_needed) => quote!(#is_needed && (#test)),
            None => test,
        })
    }

    pub(super) fn event_pattern(&self, pattern: &Pattern) -> TokenStream {
        pattern.with_prefix(&|alternative| {
            let is_wildcard = matches!(alternative, [only] if only.is("_"));
            when(!is_wildcard, || self.event_prefix(alternative))
        })
    }

    /// Matches a declared event, whatever its payload.
    pub(super) fn variant_pattern(&self, event: usize) -> TokenStream {
        let variant = self.model.events[event].variant.expect("only declared events have variants");
        let (ty, name) = (&self.names.event, &variant.name);
        match variant.shape {
            Shape::Unit => quote!(#ty::#name),
            Shape::Tuple => quote!(#ty::#name(..)),
            Shape::Struct => quote!(#ty::#name { .. }),
        }
    }

    fn defer_arm(&self, state: usize, in_search: bool) -> Option<TokenStream> {
        let model = self.model;
        let is_here = |key| self.plan.routes.searches(state, key) == in_search;
        let patterns: Vec<_> = if model.has_foreign_events() {
            let patterns = model.body(state).defers.iter().filter(|_| is_here(Key::AnyEvent));
            patterns.map(|pattern| self.event_pattern(pattern)).collect()
        } else {
            let defers =
                model.states[state].defers.iter().filter(|named| is_here(model.key(named)));
            defers.map(|named| self.variant_pattern(named.event)).collect()
        };
        let full = self.ok(self.outcome(quote!(Full(event))));
        let action = if in_search { quote!(step.defer()) } else { quote!(return #full) };
        (!patterns.is_empty()).then(|| quote!(#(#patterns)|* => #action,))
    }

    fn done_function(&self) -> TokenStream {
        let model = self.model;
        let finished = when(model.is_fallible(), || self.ok(quote!(())));
        let then: Then<'_> = &|_| quote!(return #finished;);
        let arms = model.tree.states().filter_map(|state| {
            let own = model.states[state]
                .transitions
                .iter()
                .filter(|&&t| matches!(model.transitions[t].ast.trigger, Trigger::Done));
            let attempts = self
                .attempts(&own.copied().collect::<Vec<_>>(), true, &|index| self.take(index, then));
            (!attempts.is_empty()).then(|| {
                let (id, is_done) = (self.id(state), self.is_done(state));
                quote!(#id if #is_done => { #attempts })
            })
        });
        let id = &self.names.id;
        let body = quote!(match done { #(#arms)* _ => {} } #finished);
        self.helper(&ident("__done"), Some(quote!(done: #id)), self.returns(None), body)
    }

    pub(super) fn is_done(&self, state: usize) -> TokenStream {
        let children = self.model.tree[state].children.iter().copied();
        if !self.model.tree.is_parallel(state) {
            return self.is_in_any(children.filter(|&child| self.model.kind(child) == Kind::Final));
        }
        let regions = children.map(|region| self.is_done(region));
        quote!(#(#regions)&&*)
    }
}

pub(super) fn event_pattern<'a>(transition: &Transition<'a>) -> Option<&'a Pattern> {
    match &transition.ast.trigger {
        Trigger::Event(pattern) => Some(pattern),
        _ => None,
    }
}
