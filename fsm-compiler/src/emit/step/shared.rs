//! A step that regions share, through the runtime's `SharedStep` or `Turns`.

use super::StepWriter;
use crate::emit::names::{NONE, SOME};
use crate::emit::{Names, chart, code, limits, number, when};
use crate::flow::{Ops, Work};
use fsm_chart::{BranchId, Extent, MACHINE, NodeId, TransitionId, Tree};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

impl StepWriter<'_> {
    pub(super) fn search(self, arms: &[(NodeId, Ops<'_>)]) -> TokenStream {
        let (Names { rt, id, .. }, tree, this) = (&self.f.names, self.f.tree, self.f.this());
        let states = number(tree.states().size());
        let leaves = number(tree.most_at_once(MACHINE, &|state| usize::from(tree.is_leaf(state))));
        let arms = arms.iter().map(|(state, body)| {
            let (id, body) = (self.f.names.id_of(*state), self.ops(body));
            if *state == MACHINE {
                quote!(#NONE => { #body })
            } else {
                quote!(#SOME(#id) => { #body })
            }
        });
        quote! {
            let mut step = #rt::SharedStep::<#id, #states, #leaves>::new(#id::__TREE);
            while let #SOME(state) = step.next_state(|id| #this.is_in(id)) {
                match state { #(#arms)* _ => {} }
            }
        }
    }

    pub(super) fn select(self, id: TransitionId) -> TokenStream {
        let (declared, transition) = (&self.f.model[id], number(id.index()));
        let note = when(self.f.plan.may_lose_selection(declared), || {
            let (errors, source) = (self.f.errors(), self.f.names.id_of(declared.source));
            quote!(#errors.select_from(#source);)
        });
        match if declared.decides_late() {
            Extent::Undecided
        } else {
            declared.branches[0].extent()
        } {
            Extent::Inside(state) if state != MACHINE => {
                let state = self.f.names.id_of(state);
                quote!(step.select_inside(#transition, #state);)
            }
            extent => {
                let exits = self.exits(extent);
                quote!(step.select(#transition, #exits); #note)
            }
        }
    }

    pub(super) fn note_left(self, branch: BranchId) -> TokenStream {
        let exits = self.exits(self.f.model[branch.transition].branches[branch.number].extent());
        quote!(step.left(#exits);)
    }

    fn exits(self, extent: Extent<'_>) -> TokenStream {
        let rt = &self.f.names.rt;
        match extent {
            Extent::Nothing => quote!(#rt::Exits::Nothing),
            Extent::Undecided => quote!(#rt::Exits::Undecided),
            Extent::Inside(MACHINE) => quote!(#rt::Exits::Everything),
            Extent::Inside(state) => {
                let state = self.f.names.id_of(state);
                quote!(#rt::Exits::Inside(#state))
            }
            Extent::Regions(regions) => {
                let regions = chart::nodes(regions);
                quote!(#rt::Exits::Regions({ use #rt::chart::NodeId; #regions }))
            }
        }
    }

    pub(super) fn take_selected(self, arms: &[(Work, Ops<'_>)]) -> TokenStream {
        let (names, this) = (&self.f.names, self.f.this());
        let arms = arms.iter().map(|(work, body)| {
            let (variant, argument) = match *work {
                Work::Exit(state) => (quote!(Exit), names.id_of(state)),
                Work::Take(id) => (quote!(Take), number(id.index()).into_token_stream()),
                Work::Enter(state) => (quote!(Enter), names.id_of(state)),
            };
            let (rt, body) = (&names.rt, self.ops(body));
            quote!(#rt::Work::#variant(#argument) => { #body })
        });
        quote! {
            while let #SOME(work) = step.next_work(|id| #this.is_in(id)) {
                match work { #(#arms)* _ => {} }
            }
        }
    }

    pub(super) fn turns(self, turns: &[Ops<'_>]) -> TokenStream {
        let (rt, count) = (&self.f.names.rt, number(turns.len()));
        let turns = turns.iter().map(|turn| self.ops(turn));
        quote!(let mut step = #rt::Turns::<#count>::NONE; #('region: { #turns })*)
    }

    pub(super) fn match_pick(self, turn: usize, arms: &[(usize, Ops<'_>)]) -> TokenStream {
        let (turn, picked) = (number(turn), arms.iter().map(|arm| number(arm.0)));
        let bodies = arms.iter().map(|arm| self.ops(&arm.1));
        quote!(match step.picked(#turn) { #(#picked => { #bodies })* _ => {} })
    }

    pub(super) fn require_copy(self, id: TransitionId, is_bound_again: bool) -> TokenStream {
        let (model, rt) = (self.f.model, &self.f.names.rt);
        let checks = model[id].bindings().iter().map(|binding| {
            let name = &binding.name;
            let borrowed = quote_spanned!(name.ident.span()=> &#name);
            let check = when(!binding.by_ref, || quote!(#rt::copy_or_ref(#borrowed);));
            // A binding that nothing names is left to warn in this copy of the pattern.
            let is_used = is_bound_again && model.is_used_after_guard(id, name);
            let touch =
                when(is_used && (binding.by_ref || binding.mutable), || code::touch(binding));
            quote!(#check #touch)
        });
        checks.collect()
    }

    pub(super) fn bind_again(self, id: TransitionId, body: &Ops<'_>) -> TokenStream {
        let model = self.f.model;
        let unused = model[id]
            .bindings()
            .iter()
            .filter(|binding| !model.is_used_after_guard(id, &binding.name));
        let pattern = model[id].pattern.as_ref().map(|pattern| self.pattern(pattern));
        let (touches, body) = (unused.map(code::touch), self.ops(body));
        let impossible = limits::impossible(self.f);
        quote!(match event { #pattern => { #(#touches)* #body } _ => #impossible })
    }
}

pub fn pick(turn: usize, picked: usize, moves: bool) -> TokenStream {
    let (turn, picked) = (number(turn), number(picked));
    quote!(step.pick(#turn, #picked, #moves);)
}
