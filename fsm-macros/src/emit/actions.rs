//! One function for entering or leaving each state that has something to do then.

use super::user_code::{Access, Block};
use super::{Emitter, number, when};
use crate::plan::Action;
use crate::rust::Code;
use fsm_explore::{Kind, MACHINE};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

impl Emitter<'_> {
    fn action_name(&self, action: Action) -> Ident {
        match action {
            Action::Enter(state) => self.names.function("enter", state),
            Action::Exit(state) => self.names.function("exit", state),
            Action::EnterInside(state) => self.names.function("enter_inside", state),
            Action::ExitInside(state) => self.names.function("exit_inside", state),
        }
    }

    pub(super) fn run(&self, actions: &[Action]) -> TokenStream {
        self.run_on(&quote!(self), actions)
    }

    pub(super) fn run_on(&self, receiver: &TokenStream, actions: &[Action]) -> TokenStream {
        let with_work =
            actions.iter().filter(|&&action| self.plan.actions.has_work(self.model, action));
        let calls =
            with_work.map(|&action| self.call_on(receiver, &self.action_name(action), None));
        quote!(#(#calls;)*)
    }

    pub(super) fn action_functions(&self) -> TokenStream {
        let all = [Action::Enter, Action::EnterInside, Action::ExitInside, Action::Exit];
        let actions = self.model.tree.states().flat_map(|state| all.map(|action| action(state)));
        let functions =
            self.plan.actions.with_work(self.model, actions).into_iter().map(|action| {
                let body = match action {
                    Action::Enter(state) => self.enter(state),
                    Action::Exit(state) => self.exit(state),
                    Action::EnterInside(state) => self.for_active_children(state, |child| {
                        self.run(&[Action::Enter(child), Action::EnterInside(child)])
                    }),
                    Action::ExitInside(state) => self.exit_inside(state),
                };
                self.helper(&self.action_name(action), None, TokenStream::new(), body)
            });
        functions.collect()
    }

    fn exit_inside(&self, state: usize) -> TokenStream {
        let leave = |child| self.run(&[Action::ExitInside(child), Action::Exit(child)]);
        match self.model.tree.is_parallel(state) {
            true => {
                self.model.tree[state].children.iter().rev().map(|&region| leave(region)).collect()
            }
            false => self.for_active_children(state, leave),
        }
    }

    fn enter(&self, state: usize) -> TokenStream {
        let timers = &self.names.timers;
        let finishes = self.model.finishes(state);
        let mut tokens = self.trace_state(quote!(Enter), state);
        tokens.extend(when(finishes && !self.plan.timers.of(MACHINE).is_empty(), || {
            let count = number(self.plan.timers.count());
            quote!(self.#timers.stop(0..#count);)
        }));
        let mut after = self.start_timers(&quote!(self), state);
        after.extend([
            self.note_finish(state, true),
            self.announce(state),
            when(finishes, || self.drop_queued()),
        ]);
        tokens.extend([
            self.own_block(state, self.model.body(state).enter.as_ref(), "enter", after.is_empty()),
            after,
        ]);
        tokens
    }

    fn exit(&self, state: usize) -> TokenStream {
        let histories =
            self.model.tree[state].histories.iter().filter(|h| self.plan.histories.contains(h));
        let mut tokens: TokenStream = histories.map(|&history| self.record(history)).collect();
        let after = self.note_finish(state, false);
        let block =
            self.own_block(state, self.model.body(state).exit.as_ref(), "exit", after.is_empty());
        tokens.extend([self.trace_state(quote!(Exit), state), block, after]);
        tokens
    }

    /// A state's `enter`, `exit` or `update` block.
    pub(super) fn own_block(
        &self,
        state: usize,
        code: Option<&Code>,
        word: &'static str,
        is_last: bool,
    ) -> TokenStream {
        let Some(code) = code else { return TokenStream::new() };
        let is_last = is_last && !(self.model.is_fallible() && code.may_end_early());
        let mut tokens = self.borrow(&self.model.named_fields(state, [code]), Access::Mutable);
        tokens.extend(self.block(&Block { code, state, fails_as: Some(word), is_last }));
        tokens
    }

    fn record(&self, history: usize) -> TokenStream {
        let (core, holder, candidates) =
            (self.core, &self.names.of(history).holder, self.history_candidates(history));
        quote!(self.#holder = #core::runtime::History::of(#candidates, |id| self.is_in(id));)
    }

    pub(super) fn history_candidates(&self, history: usize) -> TokenStream {
        let (tree, id) = (&self.model.tree, &self.names.id);
        let state = tree.parent(history);
        if self.model.kind(history) == Kind::DeepHistory {
            // `ALL` leaves the machine out.
            let (start, end) = (number(state), number(tree[state].end - 1));
            return quote!(&#id::ALL[#start..#end]);
        }
        let children = tree[state].children.iter().map(|&child| self.id(child));
        quote!(&[#(#children),*])
    }

    fn finish_flag(&self, region: usize) -> Option<TokenStream> {
        let index = number(self.plan.actions.finishing_regions.binary_search(&region).ok()?);
        let finished = &self.names.finished;
        Some(quote!(self.#finished[#index]))
    }

    fn note_finish(&self, state: usize, value: bool) -> TokenStream {
        let flag = self
            .finish_flag(self.model.tree.parent(state))
            .filter(|_| self.model.kind(state) == Kind::Final);
        flag.map(|flag| quote!(#flag = #value;)).unwrap_or_default()
    }

    fn announce(&self, state: usize) -> TokenStream {
        let announcements = self.plan.actions.announcements[state].iter().map(|done| {
            let (id, flags) =
                (self.id(done.state), done.regions.iter().map(|&r| self.finish_flag(r)));
            match done.regions.is_empty() {
                true => quote!(raised.done(#id);),
                false => quote!(if #(#flags)&&* { raised.done(#id); }),
            }
        });
        announcements.collect()
    }

    /// Forgets the deferred events, which a trace reports one by one.
    pub(super) fn drop_deferred(&self) -> TokenStream {
        let (core, deferred) = (self.core, &self.names.deferred);
        when(self.plan.needs.defers, || {
            let (trace, event) = (self.trace_event(quote!(Dropped)), super::some(quote!(event)));
            match self.is_traced() {
                true => quote!(while let #event = self.#deferred.take_oldest() { #trace }),
                false => quote!(self.#deferred = #core::runtime::Deferred::EMPTY;),
            }
        })
    }

    /// Raised events end with the call anyway; only a trace needs to see them go.
    pub(super) fn drop_raised(&self) -> TokenStream {
        when(self.is_traced() && self.plan.needs.raises, || {
            let (core, trace, signal) =
                (self.core, self.trace_event(quote!(Dropped)), super::some(quote!(signal)));
            quote! {
                while let #signal = raised.pop() {
                    if let #core::runtime::Signal::Event(event) = signal { #trace }
                }
            }
        })
    }

    fn drop_queued(&self) -> TokenStream {
        [self.drop_raised(), self.drop_deferred()].into_iter().collect()
    }
}
