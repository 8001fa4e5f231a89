//! The `match`es and `if`s that find a transition.

use super::StepWriter;
use crate::emit::names::{NONE, SOME};
use crate::emit::patterns::{self, Reach};
use crate::emit::{borrows, children, code, errors, joined, limits, pauses, trace, when};
use crate::flow::{Attempt, Head, InnerMatch, Mode, Op, Ops};
use crate::model::{Guard, Occasion, Transition};
use crate::plan::Part;
use crate::rust::token::stream;
use crate::rust::{Binding, Pattern};
use fsm_chart::{MACHINE, NodeId, TransitionId, Tree};
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};

impl<'a> StepWriter<'a> {
    pub(super) fn match_inner(self, inner_match: &InnerMatch<'_>) -> TokenStream {
        let (f, &InnerMatch { of, is_bound, ref arms }) = (self.f, inner_match);
        let place = if is_bound {
            let inner = f.names.local(Part::Inner(of));
            quote!(*#inner)
        } else if arms
            .iter()
            .flat_map(|arm| arm.borrows.iter())
            .any(|borrow| borrow.mode == Mode::Mutable)
        {
            f.state_mut()
        } else {
            f.state()
        };
        let patterns = arms.iter().map(|arm| {
            let reach = Reach { goal: arm.state, borrows: &arm.borrows };
            if is_bound { patterns::active_inner(f, of, reach) } else { patterns::stored(f, reach) }
        });
        let bodies = arms.iter().map(|arm| self.ops(&arm.body));
        if arms.len() == 1 {
            return quote!(#(if let #patterns = #place { #bodies })*);
        }
        let is_exhaustive = arms.len() == f.tree.inner_states(of).count()
            && (is_bound || of == MACHINE && !f.layout.is_leaf_id());
        // If every arm may return, `_` keeps what follows from being called unreachable.
        let goes_on = arms.iter().any(|arm| {
            matches!(arm.body.last(), Some(Op::MatchEvent(_) | Op::EachByte(_) | Op::Run(..)))
        });
        let others = when(!(is_exhaustive && goes_on), || {
            let others = patterns::others(f, arms.iter().map(|arm| arm.state));
            quote!(#others => {})
        });
        quote!(match #place { #(#patterns => { #bodies })* #others })
    }

    /// This is a `match` even for one arm. An `if let` would make its test on the transition's
    /// line, so a breakpoint there would stop for every event.
    pub(super) fn match_event(self, attempts: &[Attempt<'_>]) -> TokenStream {
        let (deref, arms) =
            (when(self.is_asking, || quote!(*)), attempts.iter().map(|attempt| self.arm(attempt)));
        let variables = attempts.iter().map(declare_guard_variable);
        quote!(#(#variables)* match #deref event { #(#arms)* _ => {} })
    }

    fn transition(self, attempt: &Attempt<'_>) -> Option<(TransitionId, &'a Transition)> {
        let Head::Transition(id) = attempt.head else { return None };
        Some((id, &self.f.model[id]))
    }

    fn head(self, attempt: &Attempt<'_>) -> TokenStream {
        match &attempt.head {
            Head::Transition(id) => self.f.model[*id]
                .pattern
                .as_ref()
                .map_or_else(|| quote!(_), |pattern| self.pattern(pattern)),
            Head::Events(events) => patterns::any_event(self.f, events),
            Head::Pattern(pattern) => self.pattern(pattern),
        }
    }

    pub(super) fn pattern(self, pattern: &Pattern) -> TokenStream {
        match self.occasion {
            Some(Occasion::ChildDone(child)) => children::done_pattern(self.f, child, pattern),
            Some(Occasion::Error) => quote!(#pattern),
            _ => patterns::event(self.f, pattern),
        }
    }

    /// A transition's attributes, such as an `allow`, apply to its arm.
    fn attrs(self, attempt: &Attempt<'_>) -> TokenStream {
        self.transition(attempt)
            .map(|(_, transition)| transition.attrs.without("doc"))
            .unwrap_or_default()
    }

    fn arm(self, attempt: &Attempt<'_>) -> TokenStream {
        let (attrs, pattern) = (self.attrs(attempt), self.head(attempt));
        if let Some((_, transition)) = self.transition(attempt).filter(|_| self.is_asking) {
            let asking = self.asking_arm(attempt, transition, pattern);
            return quote!(#attrs #asking);
        }
        let (condition, body) = (self.condition(attempt).into_iter(), self.ops(&attempt.body));
        quote!(#attrs #pattern #(if #condition)* => { #body })
    }

    pub(super) fn attempt_alone(self, attempt: &Attempt<'_>) -> TokenStream {
        // `if true` keeps what follows from being called unreachable.
        let condition = self.condition(attempt).unwrap_or_else(|| quote!(true));
        let (variable, attrs) = (declare_guard_variable(attempt), self.attrs(attempt));
        let body = self.ops(&attempt.body);
        quote!(#variable #attrs if #condition { #body })
    }

    fn condition(self, attempt: &Attempt<'_>) -> Option<TokenStream> {
        let (f, transition) = (self.f, self.transition(attempt));
        let targets =
            transition.map_or(&[][..], |(_, transition)| f.model.passed_over_in(transition));
        let are_active = joined(targets.iter().map(|&state| f.is_in(state)), &quote!(&&));
        let would_change = match targets.len() {
            0 => None,
            1 => Some(quote!(!#are_active)),
            _ => Some(quote!(!(#are_active))),
        };
        let tests = Vec::from_iter(self.is_unpaused(attempt).into_iter().chain(would_change));
        let guard = self.guard(attempt).map(|guard| {
            match transition.and_then(|(id, _)| self.refusal(id)) {
                None => guard,
                Some(refusal) if tests.is_empty() => quote!(#guard || #refusal),
                Some(refusal) => quote!((#guard || #refusal)),
            }
        });
        Some(joined(tests.into_iter().chain(guard), &quote!(&&))).filter(|all| !all.is_empty())
    }

    fn is_unpaused(self, attempt: &Attempt<'_>) -> Option<TokenStream> {
        let is_paused = pauses::is_paused(self.f, attempt.unless_paused?)?;
        Some(quote!(!#is_paused))
    }

    /// What runs when a transition's guard is false. Its value is `false`.
    fn refusal(self, transition: TransitionId) -> Option<TokenStream> {
        let report = trace::report(self.f, trace::Step::Rejected(transition));
        match (self.occasion == Some(Occasion::Event), report.is_empty()) {
            (true, true) => Some(quote!(refusal.note())),
            (true, false) => Some(quote!({ #report refusal.note() })),
            (false, true) => None,
            (false, false) => Some(quote!({ #report false })),
        }
    }

    /// The guard as one operand of `&&` or `||`.
    fn guard(self, attempt: &Attempt<'_>) -> Option<TokenStream> {
        let (f, guard) = (self.f, attempt.guard?);
        let (snippet, mut before) = (&f.model[guard.test], borrows::borrow(f, &attempt.borrows));
        f.runs(&snippet.code);
        if !self.is_asking {
            before.extend(code::reborrow_context(f, &snippet.code));
            before.extend(when(f.model.may_fail(Some(guard.test)), || {
                errors::note_site(f, snippet.state, "guard")
            }));
        }
        if !guard.chain.is_empty() {
            let (chain, variable) = (self.let_chain(guard), guard_variable(guard));
            return Some(quote!({ #before #chain #variable.is_some() }));
        }
        let test = code::operand(f, guard.test, &snippet.code.tokens);
        Some(if before.is_empty() { test } else { quote!({ #before #test }) })
    }

    /// Nested `if`s, which every edition and compiler accepts. The innermost leaves the bindings in
    /// the guard's variable.
    fn let_chain(self, guard: &Guard) -> TokenStream {
        let touches = guard
            .bindings
            .iter()
            .filter(|binding| binding.mutable && !binding.by_ref)
            .map(code::touch);
        let (variable, names) =
            (guard_variable(guard), guard.bindings.iter().map(|binding| &binding.name));
        let innermost = quote!(#(#touches)* #variable = #SOME((#(#names,)*)););
        guard.chain.iter().rfold(innermost, |inner, link| {
            let (pattern, value) =
                (stream(&link.pattern), code::operand(self.f, guard.test, &link.value));
            if pattern.is_empty() {
                quote!(if #value { #inner })
            } else {
                quote!(if let #pattern = #value { #inner })
            }
        })
    }

    pub(super) fn unpack_guard(self, id: TransitionId) -> TokenStream {
        let Some(guard) = &self.f.model[id].guard else { return TokenStream::new() };
        let bindings = guard.bindings.iter().map(|Binding { name, by_ref, mutable, .. }| {
            let is_used = self.f.model.is_used_after_guard(id, name);
            let name = if is_used { name.ident.clone() } else { name.unlinted() };
            if *mutable && !by_ref { quote!(mut #name) } else { quote!(#name) }
        });
        let (variable, impossible) = (guard_variable(guard), limits::impossible(self.f));
        quote!(let #SOME((#(#bindings,)*)) = #variable else { #impossible };)
    }

    /// A `done` may have waited in the queue, so each arm checks that its state is still done.
    pub(super) fn match_done(self, arms: &[(NodeId, Ops<'_>)]) -> TokenStream {
        let f = self.f;
        let arms = arms.iter().map(|(state, body)| {
            let deciding = f.model.deciding(*state).into_iter();
            let is_done = joined(
                deciding.map(|region| patterns::is_in_final(f, &f.state(), region)),
                &quote!(&&),
            );
            let (id, guard) =
                (f.names.id_of(*state), when(!is_done.is_empty(), || quote!(if #is_done)));
            let body = self.ops(body);
            quote!(#id #guard => { #body })
        });
        quote!(match done_state { #(#arms)* _ => {} })
    }

    /// A transition's arm in `can`. The arm returns from inside its guard, because a binding moves
    /// only after the guard. That way the user's guard sees its bindings with the same types as in
    /// `handle`.
    fn asking_arm(
        self,
        attempt: &Attempt<'_>,
        transition: &Transition,
        pattern: TokenStream,
    ) -> TokenStream {
        let bound = transition.bindings().iter().filter(|_| transition.run.is_none());
        let (pattern, names) = (without_mut(pattern), bound.map(|binding| &binding.name));
        let guard = self.is_unpaused(attempt).into_iter().chain(self.guard(attempt));
        let yes = self.f.ok(quote!(is_taken));
        // Clippy objects to an operand that does nothing but return, even in a macro's tokens.
        quote! {
            #pattern if { #(let _ = &#names;)* true }
                #(&& #guard)*
                && { let is_taken = true; return #yes } => {}
        }
    }

    pub(super) fn ask_for_room(self) -> TokenStream {
        let (deferred, yes) = (self.f.deferred(), self.f.ok(quote!(true)));
        quote!(if !#deferred.is_full() { return #yes; } has_ended = true;)
    }

    pub(super) fn ask_regions(self, regions: &[Ops<'_>]) -> TokenStream {
        let regions = regions.iter().map(|region| self.ops(region));
        quote!({
            let mut all_have_ended = true;
            #(has_ended = false; #regions all_have_ended &= has_ended;)*
            has_ended = all_have_ended;
        })
    }
}

/// The variable that carries an `if let` guard's bindings out of it.
fn guard_variable(guard: &Guard) -> Ident {
    format_ident!("bound_{}", guard.test.index())
}

fn declare_guard_variable(attempt: &Attempt<'_>) -> Option<TokenStream> {
    let variable = guard_variable(attempt.guard.filter(|guard| !guard.chain.is_empty())?);
    Some(quote!(let mut #variable = #NONE;))
}

/// Keeps only the `mut` of a `&mut` pattern.
fn without_mut(pattern: TokenStream) -> TokenStream {
    let mut follows_and = false;
    let keep = |tree: TokenTree| {
        let is_and = matches!(&tree, TokenTree::Punct(punct) if punct.as_char() == '&');
        let is_reference = std::mem::replace(&mut follows_and, is_and);
        match &tree {
            TokenTree::Ident(word) if word == "mut" && !is_reference => None,
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), without_mut(group.stream()));
                inner.set_span(group.span());
                Some(inner.into())
            }
            _ => Some(tree),
        }
    };
    pattern.into_iter().filter_map(keep).collect()
}
