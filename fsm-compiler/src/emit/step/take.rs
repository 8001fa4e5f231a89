//! The parts of a transition that is taken.

use super::StepWriter;
use crate::emit::code::{self, Expansion};
use crate::emit::helpers::Helper;
use crate::emit::patterns::{self, Reach};
use crate::emit::{actions, borrows, checking, deferred, errors, number, pauses, timers, trace};
use crate::emit::{values, when};
use crate::flow::{Borrows, Choice, Mode, Ops};
use crate::ids::SnippetId;
use crate::plan::{Action, Part};
use crate::spans;
use fsm_chart::{Block, BranchId, MACHINE, TransitionId};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

impl StepWriter<'_> {
    /// A `try` block's statements share their scope with the rest of the transition.
    pub(super) fn try_block(self, id: TransitionId) -> TokenStream {
        let (f, transition) = (self.f, &self.f.model[id]);
        let Some(block) = transition.try_block else { return TokenStream::new() };
        let (code, rt) = (&f.model[block].code, &f.names.rt);
        f.runs(code);
        let site =
            when(f.model.may_fail(Some(block)), || errors::note_site(f, transition.source, "try"));
        let statements = code::expand(f, code.statements(), Expansion::of(f, block));
        let end = when(code.statements().last().is_some_and(|last| !last.is(";")), || quote!(;));
        // Only rustc can see a `let` that a macro makes. The code may have moved a field's reference,
        // so the check assigns to it, and doesn't read it.
        let hidden = f.model.fields_a_macro_may_hide(transition, block);
        let names: Vec<_> = hidden.iter().map(|&field| &f.model[field].name).collect();
        let checks = hidden.iter().map(|&field| {
            let ty = &f.model[field].ty;
            quote_spanned!(code.site().start=> still_the_field::<#ty, _>())
        });
        quote! {
            #site
            #(let mut #names = &mut *#names;)*
            #statements #end
            #(if false { #names = #rt::#checks; let _ = &#names; })*
        }
    }

    pub(super) fn choose(self, choice: &Choice<'_>) -> TokenStream {
        let Choice { transition, before, arms, after } = choice;
        let (f, declared) = (self.f, &self.f.model[*transition]);
        let may_fail = f.model.may_fail(declared.choice)
            || declared.branches.iter().any(|branch| f.model.may_fail(branch.guard));
        let (before, site) =
            (self.ops(before), when(may_fail, || errors::note_site(f, declared.source, "match")));
        let scrutinee = declared.choice.map(|choice| code::scrutinee(f, choice));
        let arms = declared.branches.iter().zip(arms).enumerate().map(|(index, (branch, body))| {
            let (pattern, guard) =
                (&branch.pattern, branch.guard.iter().map(|&snippet| code::expression(f, snippet)));
            let (body, index) = (self.ops(body), (!after.is_empty()).then(|| number(index)));
            quote!(#pattern #(if #guard)* => { #body #index })
        });
        let choosing = quote!(match #scrutinee { #(#arms)* });
        let Some((last, others)) = after.split_last() else {
            return quote!(#before #site #choosing);
        };
        let (numbers, others) =
            ((0..others.len()).map(number), others.iter().map(|ops| self.ops(ops)));
        let last = self.ops(last);
        let after = quote!(match arm { #(#numbers => { #others })* _ => { #last } });
        if declared.try_block.is_some() || declared.has_let_guard() {
            quote!(let arm; { #before #site arm = #choosing; } #after)
        } else {
            quote!(#before #site let arm = #choosing; #after)
        }
    }

    /// The call is placed on the transition that causes it, for backtraces.
    pub(super) fn run(self, action: Action, cause: Option<TransitionId>) -> TokenStream {
        let call = actions::run(self.f, action);
        match cause {
            Some(cause) => spans::moved(call, self.f.model[cause].site.start),
            None => call,
        }
    }

    pub(super) fn arrive(self, id: TransitionId) -> TokenStream {
        spans::moved(self.f.run(Helper::Arrival(id), []), self.f.model[id].site.start)
    }

    pub(super) fn announce(self, branch: BranchId) -> TokenStream {
        let (mark, check) = (trace::mark(self.f, branch), checking::note_taken(self.f, branch));
        // A branch that stays goes on with the fields that the transition has borrowed.
        let (model, transition) = (self.f.model, &self.f.model[branch.transition]);
        let stays = transition.branches[branch.number].target.is_none();
        let code = transition.code_before_leaving().filter(|_| stays);
        let borrowed = Vec::from_iter(code.flat_map(|code| model[code].fields.iter().copied()));
        let report = trace::report_with(self.f, trace::Step::Transition(branch), &borrowed);
        quote!(#mark #check #report)
    }

    /// Only a `do` that stays may fail.
    pub(super) fn do_block(self, branch: BranchId) -> TokenStream {
        let transition = &self.f.model[branch.transition];
        let declared = &transition.branches[branch.number];
        let failure = declared.target.is_none().then_some(Block::Do);
        declared.action.map(|block| code::block(self.f, block, failure, false)).unwrap_or_default()
    }

    pub(super) fn do_in_place(self, block: SnippetId, borrows: &Borrows) -> TokenStream {
        let (f, this) = (self.f, self.f.this());
        let borrow = borrows::borrow_from(f, borrows, &|| quote!(*cut.state()));
        let block = code::block(f, block, None, false);
        quote!(let mut cut = #this.state.poison_if_cut(); #borrow #block cut.finish();)
    }

    pub(super) fn take_state(self, borrows: &Borrows, body: &Ops<'_>) -> TokenStream {
        let (f, this) = (self.f, self.f.this());
        let lent = borrows.iter().filter_map(|borrow| {
            let (Mode::KeptMutable, Part::Field(field)) = (borrow.mode, borrow.part) else {
                return None;
            };
            let (name, local) = (&f.model[field].name, f.names.field_local(field));
            Some(quote!(let #name = &mut #local;))
        });
        let pattern = patterns::active_inner(f, MACHINE, Reach::lending(borrows));
        let checks = borrows.iter().filter_map(|borrow| borrows::check_dereference(f, borrow));
        let (unpacked, body) = (borrows::unpack(f, borrows), self.ops(body));
        quote!(if let #pattern = #this.state.take_out() { #unpacked #(#lent)* #(#checks)* #body })
    }

    /// The timers stop only once the new states are built, so a panic before that leaves them running.
    pub(super) fn store(self, branch: BranchId) -> TokenStream {
        let f = self.f;
        let Some(planned) = f.plan.moves.of(branch.transition, branch.number) else {
            return TokenStream::new();
        };
        let (mut statements, mut value) = values::of_move(f, planned);
        let stops = planned.stopped.iter().map(|slots| timers::stop(f, slots));
        let bookkeeping: TokenStream = stops.chain([deferred::wake(f)]).collect();
        let is_one_token = |code: SnippetId| matches!(&f.model[code].code.tokens[..], [only] if only.inner.is_none());
        let may_panic = planned.reads.runs_code
            || !planned.target.values().all(|value| is_one_token(value.code));
        if may_panic && !bookkeeping.is_empty() {
            statements.extend(quote!(let next = #value;));
            value = quote!(next);
        }
        let store = values::store(f, planned, value);
        let (note_move, note_pauses) = (errors::note_move(f, planned), pauses::note_change(f));
        quote!(#statements #bookkeeping #store #note_move #note_pauses)
    }
}
