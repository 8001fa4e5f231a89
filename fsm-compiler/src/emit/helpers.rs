//! A machine's private functions. Each is written when it is first called, so its callers know what
//! it needs, and a machine has only those that it uses.

use super::body::{Body, Needs, event_lifetimes};
use super::names::{RESULT, SOME, ident};
use super::{Emitter, actions, activities, checking, children, deferred, methods, settling};
use super::{errors, feeding, pauses, recording, step, table, timers, trace, values, when};
use crate::ids::{FieldId, SnippetId};
use crate::model::Occasion;
use crate::plan::{Action, Scan, Verb};
use fsm_chart::{ActivityId, ChildId, NodeId, TransitionId};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use std::cell::RefCell;
use std::collections::BTreeMap;

/// Clippy warns of a function with more parameters than this.
const MOST_PARAMS: usize = 7;

/// Identifies one private function or constant of the machine. `define` says which module writes
/// each. The variants are in the order of the expansion, where those with the user's code come
/// first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    /// The step on an event, where it may take the bytes that follow too.
    ByteStep,
    Step(Occasion),
    Arrival(TransitionId),
    FireTimer,
    UpdateBlocks,
    Action(Action),
    EntryValue(FieldId, SnippetId),
    Duration(TransitionId),
    CheckFuture(ActivityId),
    ChildSink(ChildId),
    Trace,
    TraceOutputs,
    RecordReceived,
    /// A step for the recorder alone.
    #[cfg(feature = "run")]
    Record,
    IsPaused(NodeId),
    SettleAndCheck,
    Settle,
    OfferErrors,
    FinishEntering,
    /// A flag for each timer's slot and each child.
    Paused,
    NotePauses,
    Advance,
    Restore(NodeId),
    RunChild(ChildId),
    OpenChildren,
    /// `Verb::Enter` or `Verb::Exit`, for any run of states.
    ActOnEach(Verb),
    /// `ByteSet` and `ShiftTable` are constants, not functions.
    ByteSet(Scan),
    ShiftTable,
    TableMarks,
    TriggerName,
    OutputName,
    Detach,
}

/// The helpers that have been written so far.
#[derive(Default)]
pub struct Helpers(RefCell<BTreeMap<Helper, Function>>);

/// A helper that has been written.
pub struct Function {
    callee: Callee,
    definition: TokenStream,
}

/// What a caller has to know of a helper.
#[derive(Clone)]
pub struct Callee {
    pub name: Ident,
    pub needs: Needs,
    pub can_fail: bool,
    /// Whether the helper takes all that it needs as one tuple, to stay within `MOST_PARAMS`.
    takes_tuple: bool,
}

/// A helper's signature, apart from what its body needs.
pub struct Signature {
    pub attrs: TokenStream,
    pub name: Ident,
    /// Whether `self`, if the body needs it, is `&` rather than `&mut`.
    pub only_reads: bool,
    /// Whether a parameter names the event's type.
    pub takes_event: bool,
    pub params: Vec<TokenStream>,
    pub output: Option<TokenStream>,
}

impl Signature {
    /// The name gets a `__` before it.
    pub fn new(name: &str) -> Self {
        let (attrs, name) = (quote!(#[inline]), ident(&format!("__{name}")));
        Signature {
            attrs,
            name,
            only_reads: false,
            takes_event: false,
            params: Vec::new(),
            output: None,
        }
    }

    pub fn taking(self, params: impl IntoIterator<Item = TokenStream>) -> Self {
        Signature { params: params.into_iter().collect(), ..self }
    }

    pub fn giving(self, output: TokenStream) -> Self {
        Signature { output: Some(output), ..self }
    }
}

fn define(cx: &Emitter<'_>, helper: Helper) -> Function {
    match helper {
        Helper::ByteStep => feeding::step_function(cx),
        Helper::Step(Occasion::Event) if cx.plan.feeding.reads_on() => {
            feeding::single_step_function(cx)
        }
        Helper::Step(occasion) => step::function(cx, occasion),
        Helper::Arrival(transition) => step::arrival_function(cx, transition),
        Helper::FireTimer => timers::fire_function(cx),
        Helper::UpdateBlocks => methods::update_function(cx),
        Helper::Action(action) => actions::function(cx, action),
        Helper::EntryValue(field, value) => values::entry_function(cx, field, value),
        Helper::Duration(transition) => timers::duration_function(cx, transition),
        Helper::CheckFuture(activity) => activities::check_function(cx, activity),
        Helper::ChildSink(child) => children::sink_function(cx, child),
        Helper::Trace => trace::function(cx),
        Helper::TraceOutputs => trace::outputs_function(cx),
        Helper::RecordReceived => recording::received_function(cx),
        #[cfg(feature = "run")]
        Helper::Record => recording::step_function(cx),
        Helper::IsPaused(state) => pauses::test_function(cx, state),
        Helper::OfferErrors => errors::offer_all_function(cx),
        Helper::FinishEntering => errors::finish_entering_function(cx),
        Helper::Paused => pauses::flags_function(cx),
        Helper::NotePauses => pauses::note_function(cx),
        Helper::SettleAndCheck => checking::invariants_function(cx),
        Helper::Settle => settling::function(cx),
        Helper::Advance => timers::advance_function(cx),
        Helper::Restore(history) => values::restore_function(cx, history),
        Helper::RunChild(child) => children::run_function(cx, child),
        Helper::OpenChildren => children::open_function(cx),
        Helper::ActOnEach(verb) => actions::loop_function(cx, verb),
        Helper::ByteSet(scan) => feeding::set_constant(cx, scan),
        Helper::ShiftTable => feeding::table_constant(cx),
        Helper::TableMarks => table::marks_function(cx),
        Helper::TriggerName => trace::trigger_function(cx),
        Helper::OutputName => trace::output_name_function(cx),
        Helper::Detach => deferred::detach_function(cx),
    }
}

/// Writes the helper unless that is done already.
pub fn callee(cx: &Emitter<'_>, helper: Helper) -> Callee {
    if let Some(known) = cx.helpers.0.borrow().get(&helper) {
        return known.callee.clone();
    }
    let function = define(cx, helper);
    cx.helpers.0.borrow_mut().entry(helper).or_insert(function).callee.clone()
}

/// All the helpers. Those for fields' values and for the trace are there even if nothing calls them,
/// so that rustc checks the user's code in them.
pub fn definitions(cx: &Emitter<'_>) -> TokenStream {
    if cx.plan.is_whole() {
        for helper in
            values::entry_helpers(cx).into_iter().chain(cx.uses.trace.then_some(Helper::Trace))
        {
            callee(cx, helper);
        }
    }
    cx.helpers.0.borrow().values().map(|function| function.definition.clone()).collect()
}

impl Function {
    /// A helper that needs nothing, and is given whole.
    pub fn plain(name: Ident, definition: TokenStream) -> Self {
        Function {
            callee: Callee { name, needs: Needs::default(), can_fail: false, takes_tuple: false },
            definition,
        }
    }
}

impl Body<'_> {
    /// Makes a helper of these statements.
    pub fn finish(self, signature: Signature, statements: TokenStream) -> Function {
        let Signature { attrs, name, only_reads, takes_event, params, output } = signature;
        let needs = self.needs();
        let lifetimes = when(needs.queue || takes_event, || event_lifetimes(&self));
        let receiver = if only_reads { quote!(&self) } else { quote!(&mut self) };
        let mut params =
            Vec::from_iter(needs.machine.then_some(receiver).into_iter().chain(params));
        let needed = self.needed_params();
        let takes_tuple = params.len() + needed.len() > MOST_PARAMS;
        if takes_tuple {
            let (names, types): (Vec<_>, Vec<_>) = needed.into_iter().unzip();
            params.push(quote!((#(#names,)*): (#(#types,)*)));
        } else {
            params.extend(needed.iter().map(|(name, ty)| quote!(#name: #ty)));
        }
        let head = quote!(fn #name #lifetimes(#(#params),*));
        let (returns, body) = (self.returns(output.clone()), self.braced(statements));
        let definition = if !needs.awaits {
            quote!(#attrs #head #returns #body)
        } else if self.has_users_code() && !self.features.editor {
            // Coverage counts the user's code in an `async` block, but not in a macro's `async fn`.
            let output = self.return_type(output).unwrap_or_else(|| quote!(()));
            quote!(#attrs #head -> impl ::core::future::Future<Output = #output> { async move #body })
        } else {
            quote!(#attrs async #head #returns #body)
        };
        Function {
            definition,
            callee: Callee { name, needs, can_fail: self.can_fail, takes_tuple },
        }
    }

    /// The output, in a `Result` if the function can fail.
    fn return_type(&self, output: Option<TokenStream>) -> Option<TokenStream> {
        if !self.can_fail {
            return output;
        }
        let (output, error) = (output.unwrap_or_else(|| quote!(())), &self.names.error);
        Some(quote!(#RESULT<#output, #error>))
    }

    /// The end of a signature.
    pub fn returns(&self, output: Option<TokenStream>) -> TokenStream {
        self.return_type(output).map(|ty| quote!(-> #ty)).unwrap_or_default()
    }

    /// A call as an expression, with the helper's own result.
    pub fn bare_call(
        &self,
        helper: Helper,
        arguments: impl IntoIterator<Item = TokenStream>,
    ) -> TokenStream {
        let Callee { name, needs, takes_tuple, .. } = callee(self, helper);
        let needed = self.needed_arguments(needs);
        let needed = if takes_tuple { vec![quote!((#(#needed,)*))] } else { needed };
        let arguments = arguments.into_iter().chain(needed);
        let dot_await = needs.awaits.then(|| self.dot_await());
        self.on_machine_name(if needs.machine {
            let this = self.this();
            quote!(#this.#name(#(#arguments),*) #dot_await)
        } else {
            quote!(Self::#name(#(#arguments),*) #dot_await)
        })
    }

    /// Like `bare_call`. But if the helper can fail, its error is noted in `errors`, and the value
    /// is an `Option`.
    pub fn call(
        &self,
        helper: Helper,
        arguments: impl IntoIterator<Item = TokenStream>,
    ) -> TokenStream {
        let call = self.bare_call(helper, arguments);
        if !callee(self, helper).can_fail {
            return call;
        }
        let errors = self.errors();
        if !self.uses.trace {
            return quote!({ let result = #call; #errors.note(result) });
        }
        let report = trace::call(self, quote!(#errors.site), &[]);
        quote!({
            let result = #call;
            let noted = #errors.note(result);
            if noted.is_none() { #report }
            noted
        })
    }

    /// A call as a statement.
    pub fn run(
        &self,
        helper: Helper,
        arguments: impl IntoIterator<Item = TokenStream>,
    ) -> TokenStream {
        let call = self.call(helper, arguments);
        quote!(#call;)
    }

    /// The value of a [`call`](Self::call) that succeeded, or a pattern for it.
    pub fn succeeded(&self, helper: Helper, value: TokenStream) -> TokenStream {
        if callee(self, helper).can_fail { quote!(#SOME(#value)) } else { value }
    }
}
