//! Plan → tokens. One emitter serves sync, async, fallible and traced machines alike.
//!
//! Identifiers made here are invisible to users' code, because `state_machine!` is a `macro_rules!`
//! around this macro, and Rust's lints pass over them.

mod actions;
mod api;
mod chart;
mod construct;
mod docs;
mod fallback;
mod functions;
mod generics;
mod lifecycle;
mod names;
mod paths;
mod search;
mod settle;
mod snapshot;
mod state_id;
mod step;
mod table;
mod timers;
mod trace;
mod traits;
mod transition;
mod types;
mod typestate;
mod user_code;

pub use fallback::broken_machine;

use crate::model::{FieldId, Model};
use crate::plan::Plan;
use crate::syntax::ast::File;
use generics::Generics;
use names::Names;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

struct Emitter<'a> {
    /// The path of `fsm-core`.
    core: &'a TokenStream,
    model: &'a Model<'a>,
    plan: &'a Plan<'a>,
    names: Names,
    generics: Generics<'a>,
    /// The fields that a default or an `initial` reads.
    read_while_entering: BTreeSet<FieldId>,
    /// Whether any of the user's code names the context.
    names_context: bool,
    /// Whether some mention of it may be no use of it.
    doubts_context: bool,
    /// Whether only the types and signatures are wanted, because the chart has errors.
    is_stub: bool,
}

pub fn machine(core: &TokenStream, model: &Model<'_>, plan: &Plan<'_>) -> TokenStream {
    let emitter = Emitter::new(core, model, plan, false);
    [emitter.items(), emitter.typestate(), emitter.snapshot()].into_iter().collect()
}

/// Has the compiler decide a `cfg` predicate, by calling the macro again under each answer.
pub fn ask_cfg(file: &File, predicate: &TokenStream) -> TokenStream {
    let File { core, known_cfg, source, .. } = file;
    quote! {
        #[cfg(#predicate)]
        #core::runtime::compile! { [#core] [#known_cfg (#predicate) true] #source }
        #[cfg(not(#predicate))]
        #core::runtime::compile! { [#core] [#known_cfg (#predicate) false] #source }
    }
}

impl<'a> Emitter<'a> {
    fn new(core: &'a TokenStream, model: &'a Model<'a>, plan: &'a Plan<'a>, is_stub: bool) -> Self {
        let (names, generics) = (Names::new(model), Generics::new(model));
        let read_while_entering = construct::read_while_entering(model);
        let names_context = model.all_code().any(|code| model.names_context(code));
        let context = model.ast.headers.context.as_ref().map_or("", |context| &context.name.text);
        let doubts_context = model.all_code().any(|code| {
            let mut is_mentioned = false;
            crate::rust::token::walk(&code.tokens, &mut |token| {
                is_mentioned |= token.text.contains(context)
            });
            is_mentioned && code.use_of(context).is_none_or(|own| !own.is_sure)
        });
        Emitter {
            core,
            model,
            plan,
            names,
            generics,
            read_while_entering,
            names_context,
            doubts_context,
            is_stub,
        }
    }

    /// What a reader looks for comes first, and what is alike in every machine last.
    fn items(&self) -> TokenStream {
        let methods = [self.constructor(), self.calls(), self.queries(), self.lifecycle()];

        let (internals, chart) = (when(!self.is_stub, || self.internals()), self.chart());
        let mut tokens = TokenStream::new();
        tokens.extend([self.machine_struct(), self.state_types(), self.event_enum()]);
        tokens.extend([self.parts_struct(), self.in_impl(quote!(#(#methods)* #internals #chart))]);
        tokens.extend([self.state_id_enum(), self.state_id_impls(), self.trait_impls()]);
        tokens
    }

    fn internals(&self) -> TokenStream {
        let functions = [
            self.table(),
            self.step_functions(),
            self.settle_function(),
            self.timer_functions(),
            self.action_functions(),
            self.value_functions(),
            self.trace_functions(),
        ];
        functions.into_iter().collect()
    }

    /// Generated code has to name what the user has deprecated.
    fn allowances(&self) -> TokenStream {
        when(self.model.has_deprecated(), || quote!(#[allow(deprecated)]))
    }

    fn in_impl(&self, items: TokenStream) -> TokenStream {
        let (generics, _, where_clause) = self.model.ast.generics.split_for_impl();
        let machine = self.machine_type();
        let allow = self.allowances();
        quote!(#allow impl #generics #machine #where_clause { #items })
    }
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

fn some(value: impl quote::ToTokens) -> TokenStream {
    quote!(::core::option::Option::Some(#value))
}

fn none() -> TokenStream {
    quote!(::core::option::Option::None)
}

fn unreachable() -> TokenStream {
    quote!(::core::unreachable!())
}

/// A tuple, except that one item stands alone.
fn tuple(items: &[TokenStream]) -> TokenStream {
    match items {
        [only] => only.clone(),
        _ => quote!((#(#items),*)),
    }
}

/// The tokens if `condition` holds, or else nothing.
fn when(condition: bool, tokens: impl FnOnce() -> TokenStream) -> TokenStream {
    if condition { tokens() } else { TokenStream::new() }
}
