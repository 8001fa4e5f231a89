//! Taking one transition: `try`, `match`, exits, `do`, the new state, enters.

use super::construct::{Memory, Site};
use super::paths::Members;
use super::user_code::{Access, Block};
use super::{Emitter, number, tuple, when};
use crate::model::{FieldId, Target};
use crate::plan::Move;
use crate::rust::Code;
use crate::rust::token;
use fsm_explore::{MACHINE, Scope};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// What follows a branch, given what it left.
pub(super) type Then<'t> = &'t dyn Fn(Option<&Scope>) -> TokenStream;

impl<'a> Emitter<'a> {
    /// A whole transition, whose guard has said yes.
    pub(super) fn take(&self, index: usize, then: Then<'_>) -> TokenStream {
        let transition = &self.model.transitions[index];
        let (ast, source) = (transition.ast, transition.source);
        // What runs before anything is left shares one borrow of the fields.

        let staying = ast.branches.iter().filter(|b| b.target.is_none()).flat_map(|b| &b.action);
        let early = ast.attempt.iter().chain(&ast.choice).chain(ast.arm_guards()).chain(staying);
        let mut tokens = self.unpack_bound(index);
        tokens.extend(self.borrow(&self.model.named_fields(source, early), Access::Mutable));
        if let Some(attempt) = &ast.attempt {
            tokens.extend([self.note_site(attempt, source, "try"), self.open_block(attempt)]);
        }
        let enters = |number: usize| {
            self.plan.moves[index][number].as_ref().map_or(&[][..], |step| &step.enters)
        };
        let after = |number: usize| {
            let scope = self.plan.moves[index][number].as_ref().map(|step| &step.scope);
            TokenStream::from_iter([self.run(enters(number)), then(scope)])
        };
        // What the transition still holds, such as a lock, is dropped before any `enter`.
        let has_enters = (0..ast.branches.len()).any(|number| !enters(number).is_empty());
        let Some(choice) = &ast.choice else {
            tokens.extend(self.branch(index, 0));
            let holds = ast.attempt.is_some() || ast.guard.iter().any(|g| !g.chain.is_empty());
            let after = after(0);
            return if holds && has_enters {
                quote!({ #tokens } #after)
            } else {
                quote!(#tokens #after)
            };
        };
        let may_fail = ast.arm_guards().chain([choice]).find(|code| code.may_fail());
        tokens.extend(may_fail.map(|code| self.note_site(code, source, "match")));
        let arms = ast.branches.iter().enumerate().filter_map(|(at, branch)| {
            let arm = branch.arm.as_ref()?;
            let (pattern, guard) =
                (token::stream(&arm.pattern.tokens), arm.guard.as_ref().map(|g| quote!(if #g)));
            let end = if has_enters { number(at).into_token_stream() } else { after(at) };
            let body = self.branch(index, at);
            Some(quote!(#pattern #guard => { #body #end }))
        });
        let has_braces = choice.tokens.iter().any(|token| token.is_braces());
        let choice = if has_braces { quote!((#choice)) } else { quote!(#choice) };
        let choosing = quote!(match #choice { #(#arms)* });
        if !has_enters {
            return quote!(#tokens #choosing);
        }
        let last = ast.branches.len() - 1;
        let (numbers, afters, last) = ((0..last).map(number), (0..last).map(after), after(last));
        quote! {
            let arm;
            { #tokens arm = #choosing; }
            match arm { #(#numbers => { #afters })* _ => { #last } }
        }
    }

    /// A branch up to its enters.
    fn branch(&self, index: usize, number: usize) -> TokenStream {
        let transition = &self.model.transitions[index];
        let Some(step) = &self.plan.moves[index][number] else {
            let action = transition.ast.branches[number].action.as_ref();
            let action = action.map(|code| {
                self.block(&Block {
                    code,
                    state: transition.source,
                    fails_as: Some("do"),
                    is_last: false,
                })
            });
            let parts = [self.trace_transition(transition, None), action.unwrap_or_default()];
            return parts.into_iter().collect();
        };
        let mut tokens = self.run(&step.exits);
        tokens.extend(self.change(index, number));
        tokens
    }

    /// What lies between a branch's exits and its enters.
    pub(super) fn change(&self, index: usize, number: usize) -> TokenStream {
        let (model, transition) = (self.model, &self.model.transitions[index]);
        let (Some(step), Some(target)) =
            (&self.plan.moves[index][number], &transition.targets[number])
        else {
            unreachable!("a branch that leaves states has a target")
        };
        let branch = &transition.ast.branches[number];
        let reads = self.reads(step.scope.within, &step.entered);
        let action = branch.action.as_ref().map(|code| Block {
            code,
            state: transition.source,
            fails_as: None,
            is_last: false,
        });
        let in_place = action
            .as_ref()
            .filter(|_| step.owns_fields)
            .and_then(|block| self.run_in_place(block, &step.scope));
        let action = action.filter(|_| in_place.is_none());
        let code = action.iter().map(|block| block.code).chain(target.ast.code());
        let mut fields = model.named_fields(transition.source, code);
        fields.extend(reads.fields.iter().filter(|id| !fields.contains(id)).collect::<Vec<_>>());
        let hoisted = self.hoist(target, &step.entered, &reads);
        let site = Site {
            within: step.scope.within,
            memory: Memory::InMachine,
            is_hoisted: !hoisted.is_empty(),
        };
        let mut work = action.map(|block| self.block(&block)).unwrap_or_default();
        work.extend(hoisted);

        let mut value = self.construct(step.scope.within, &step.entered, site);
        let commit = self.commit(step);
        if !commit.is_empty() && (reads.runs_code || runs_code(target)) {
            work.extend(quote!(let next = #value;));
            value = quote!(next);
        }
        work.extend(commit);
        let mut tokens = self.trace_transition(transition, branch.target.as_ref());
        tokens.extend(in_place);
        tokens.extend(match step.owns_fields {
            true => self.rebuild(&step.scope, &fields, &work, value),
            false => self.assign(&step.scope, &fields, &work, value),
        });
        tokens
    }

    /// A `do` that names only fields which stay runs before the state is taken out. Lending them
    /// from the value taken out would force a copy of it, however large.
    fn run_in_place(&self, block: &Block<'_>, scope: &Scope) -> Option<TokenStream> {
        let (core, fields) = (self.core, self.model.named_fields(block.state, [block.code]));
        let innermost = fields.iter().map(|id| id.state).max()?;
        if innermost == MACHINE || self.model.tree.leaves(scope, innermost) {
            return None;
        }
        let borrow =
            self.destructure(self.path_with(innermost, &fields, Access::Mutable), quote!(*cut.0));
        let (own, block) = (self.borrow_own(&fields, Access::Mutable), self.block(block));
        Some(quote! {
            let cut = #core::runtime::PoisonIfCut(&mut self.state);
            #own #borrow #block
            cut.finish();
        })
    }

    /// The bookkeeping that goes with a change of state.
    fn commit(&self, step: &Move<'_>) -> TokenStream {
        let timers = &self.names.timers;
        let stops = step.stopped_timers.iter().map(|slots| {
            let (start, end) = (number(slots.start), number(slots.end));
            quote!(self.#timers.stop(#start..#end);)
        });
        stops.chain([self.wake_deferred()]).collect()
    }

    pub(super) fn wake_deferred(&self) -> TokenStream {
        let deferred = &self.names.deferred;
        when(self.plan.needs.defers, || quote!(self.#deferred.wake();))
    }

    /// The slots of `scope.within` that get a new value, each with a variable.
    fn changed_slots(&self, scope: &Scope) -> Vec<(proc_macro2::Ident, TokenStream)> {
        let changed = self
            .slots(scope.within)
            .into_iter()
            .filter(|slot| slot.region.is_none_or(|r| scope.regions.contains(&r)));
        changed.map(|slot| (slot.name, self.slot_variable(slot.region))).collect()
    }

    /// Overwrites the old states in place. They stay whole until then, whatever panics.
    fn assign(
        &self,
        scope: &Scope,
        fields: &[FieldId],
        work: &TokenStream,
        value: TokenStream,
    ) -> TokenStream {
        let (model, within) = (self.model, scope.within);
        let own = self.borrow_own(fields, Access::Mutable);
        let is_bare = |state| {
            state == MACHINE
                || model.body(state).fields.is_empty() && !model.tree.is_parallel(state)
        };
        if model.tree.outward(within).all(is_bare) {
            let slot = |state| Members {
                slots: Vec::from_iter(
                    (state == within).then(|| (super::names::ident("state"), value.clone())),
                ),
                ..Members::default()
            };
            let whole = if within == MACHINE || self.plan.needs.leaf_only {
                value.clone()
            } else {
                self.path_to(within, &slot)
            };
            let whole = self.stored(whole);
            return quote!(#own #work self.state = #whole;);
        }
        let slots = self.changed_slots(scope);
        let members = |state| Members {
            before: self.refs(fields, state, Access::Mutable),
            slots: slots
                .iter()
                .filter(|_| state == within)
                .map(|(name, slot)| (name.clone(), quote!(ref mut #slot)))
                .collect(),
            after: Vec::new(),
        };
        let borrow = self.destructure(self.path_to(within, &members), quote!(self.state));
        let places = tuple(&slots.iter().map(|(_, slot)| quote!(*#slot)).collect::<Vec<_>>());
        let write = when(!slots.is_empty(), || quote!(#places = #value;));
        quote!(#own #borrow #work #write)
    }

    /// Takes the whole state out, so that the left states' fields can be had by value, and puts
    /// what stays back around the new states. The optimiser leaves that part where it is.
    fn rebuild(
        &self,
        scope: &Scope,
        fields: &[FieldId],
        work: &TokenStream,
        value: TokenStream,
    ) -> TokenStream {
        let (model, tree, within) = (self.model, &self.model.tree, scope.within);
        let kept = |state: usize, in_pattern: bool| -> Vec<TokenStream> {
            let own = model.fields(state).map(|id| {
                let (name, local) = (&model.field(id).name, self.names.local(id));
                let mutable = when(in_pattern && fields.contains(&id), || quote!(mut));
                quote!(#name: #mutable #local)
            });
            let beside = self.slots(state).into_iter().filter_map(|slot| {
                let region =
                    slot.region.filter(|&r| !tree.holds(r, within) && !tree.leaves(scope, r))?;
                let (name, variable) = (slot.name, self.slot_variable(Some(region)));
                Some(quote!(#name: #variable))
            });
            own.chain(beside).collect()
        };
        let taken = |state| {
            let moved =
                fields.iter().filter(|id| id.state == state).map(|&id| &model.field(id).name);
            let before = if tree.leaves(scope, state) {
                moved.map(|name| quote!(mut #name)).collect()
            } else {
                kept(state, true)
            };
            Members { before, ..Members::default() }
        };
        let innermost = fields.iter().map(|id| id.state).max().unwrap_or(within);
        let unpack = self.destructure(self.path_to(innermost, &taken), quote!(old));
        let borrowed = fields
            .iter()
            .filter(|id| id.state != MACHINE && !tree.leaves(scope, id.state))
            .map(|&id| {
                let (name, local) = (&model.field(id).name, self.names.local(id));
                quote!(let #name = &mut #local;)
            });
        let own = self.borrow_own(fields, Access::Mutable);

        let mut slots = self.changed_slots(scope);
        let mut split = TokenStream::new();
        if let [(_, only)] = slots.as_mut_slice() {
            *only = value.clone();
        } else {
            let pattern =
                tuple(&slots.iter().map(|(_, variable)| variable.clone()).collect::<Vec<_>>());
            split = quote!(let #pattern = #value;);
        }
        let put_back = |state| Members {
            slots: if state == within { slots.clone() } else { Vec::new() },
            after: kept(state, false),
            ..Members::default()
        };
        let whole =
            self.stored(if within == MACHINE { value } else { self.path_to(within, &put_back) });
        // The braces drop what wasn't moved before any `enter` runs.
        quote!({
            let old = self.state.take();
            #unpack #(#borrowed)* #own #work #split
            self.state = #whole;
        })
    }
}

fn runs_code(target: &Target<'_>) -> bool {
    !target.ast.code().all(|code: &Code| code.tokens.len() == 1 && code.tokens[0].inner.is_none())
}
