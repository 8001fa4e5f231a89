//! Plan and flow → tokens. Each module writes one feature of a machine, from top to bottom.
//!
//! Code inside a function is written through a `Body`, which hands out the tokens for the context,
//! the queue and the like, and notes that the function needs them. In all these modules, `f` is
//! that `Body`, `cx` is the `Emitter`, and `rt` is the path of `fsm_core::runtime`.
//!
//! Identifiers made here are invisible to users' code, because `state_machine!` is a `macro_rules!`
//! around this macro.

mod actions;
mod activities;
mod body;
mod borrows;
mod chart;
mod checking;
mod children;
mod code;
mod deferred;
mod derives;
mod diagnostics;
mod docs;
mod errors;
mod feeding;
mod generics;
mod helpers;
mod hosting;
mod lifecycle;
mod limits;
mod messages;
mod methods;
mod names;
mod patterns;
mod pauses;
mod placeholders;
mod queries;
mod readers;
mod recording;
#[cfg(feature = "run")]
mod runner;
mod settling;
#[cfg(feature = "serde")]
mod snapshot;
mod state_id;
mod step;
mod table;
mod timers;
mod trace;
mod traits;
mod types;
mod typestate;
mod values;
mod walk;

pub use diagnostics::diagnostics;
pub(crate) use names::Names;

use crate::Features;
use crate::diagnostics::Diagnostic;
use crate::flow::Flow;
use crate::model::Model;
use crate::plan::{Completeness, Layout, Plan, Uses};
use crate::rust::token;
use crate::spans;
use crate::syntax::ast::File;
use fsm_chart::{Chart, MACHINE, Node};
use helpers::Helpers;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// Everything that is known about the machine being written. Most functions in `emit` take this as
/// `cx`.
pub struct Emitter<'a> {
    model: &'a Model,
    chart: &'a Chart<'a>,
    tree: &'a [Node],
    plan: &'a Plan<'a>,
    layout: &'a Layout,
    uses: &'a Uses,
    flow: Flow<'a>,
    features: Features,
    pub(crate) names: Names<'a>,
    helpers: Helpers,
}

impl<'a> Emitter<'a> {
    /// `core` is the path of `fsm-core`.
    pub fn new(
        core: &TokenStream,
        features: Features,
        model: &'a Model,
        chart: &'a Chart<'a>,
        plan: &'a Plan<'a>,
    ) -> Self {
        Emitter {
            model,
            chart,
            tree: &model.tree,
            plan,
            layout: &plan.layout,
            uses: &plan.uses,
            flow: Flow::new(model, plan),
            features,
            names: Names::new(core, model, &plan.layout),
            helpers: Helpers::default(),
        }
    }

    /// The machine's items. What the user wrote comes first, and what is alike in every machine last.
    pub fn items(&self, found: &[Diagnostic]) -> TokenStream {
        if self.plan.completeness == Completeness::Names {
            return placeholders::items(self, found);
        }
        TokenStream::from_iter([
            diagnostics(found),
            types::machine_struct(self),
            types::state_types(self),
            types::event_enum(self),
            types::output_enum(self),
            self.impls(),
            typestate::wrappers(self),
            types::parts_struct(self),
            state_id::items(self),
            children::checks(self),
            self.missing_run(),
            self.missing_durable(),
            recording::missing_feature(self),
        ])
    }

    /// Gives a call the position of the machine's name, so that a backtrace leads to the user's
    /// chart. The macro's own tokens have positions in `fsm-core`.
    ///
    /// Use this only for calls. rustc would suggest edits to any other token that lies in the
    /// user's file.
    fn on_machine_name(&self, call: TokenStream) -> TokenStream {
        spans::moved(call, self.model.name(MACHINE).ident.span())
    }

    fn impls(&self) -> TokenStream {
        let (new, driving) = (lifecycle::new(self), methods::driving(self));
        let (queries, lifecycle) = (queries::methods(self), lifecycle::methods(self));
        let (traits, family) = (traits::impls(self), children::member_impls(self, new.needs));
        let (readers, snapshot) = (readers::methods(self), self.snapshot());
        // All that calls a helper has been written by now.
        let (helpers, table) = (helpers::definitions(self), table::constant(self));
        let (new, header, chart) = (new.tokens, traits::inherent_impl(self), chart::constant(self));
        let impls = quote! {
            #header { #new #driving #helpers #table #readers #queries #lifecycle #chart }
            #traits #family #snapshot
        };
        let rt = &self.names.rt;
        if self.layout.can_be_poisoned() {
            quote!(const _: () = { use #rt::StateOption as _; #impls };)
        } else {
            impls
        }
    }

    /// The `serde` impls. This crate may have the feature `serde` only because another crate in the
    /// build asks for it. So a macro of `fsm-core` chooses between the impls and an error.
    fn snapshot(&self) -> Option<TokenStream> {
        if !(self.model.options.serde && self.plan.is_whole()) {
            return None;
        }
        let message = "`serde` needs the feature of that name; add `features = [\"serde\"]` to the \
                       `fsm-core` dependency";
        let (core, error) = (&self.names.core, self.error_on_option("serde", message));
        #[cfg(feature = "serde")]
        let impls = snapshot::impls(self);
        #[cfg(not(feature = "serde"))]
        let impls = TokenStream::new();
        Some(quote!(#core::__with_serde! { { #error } #impls }))
    }

    /// An error on the machine's option of this name, if the chart sets that option. A chart with
    /// other errors gets none.
    fn error_on_option(&self, option: &str, message: &str) -> Option<TokenStream> {
        let setting = self.model[MACHINE].attrs.setting(option).filter(|_| self.plan.is_whole())?;
        Some(diagnostics::error(setting.name.site(), message))
    }

    fn missing_durable(&self) -> TokenStream {
        let message =
            "`durable` needs the feature of that name; depend on `fsm-durable`, which turns it on";
        let (core, error) = (&self.names.core, self.error_on_option("durable", message));
        error.map(|error| quote!(#core::__with_durable! { { #error } })).unwrap_or_default()
    }

    fn missing_run(&self) -> TokenStream {
        let message = "`run` needs the feature of that name, or `tokio` or `embassy`; add one to the \
                       `features` of the `fsm-core` dependency";
        self.error_on_option("run", message).filter(|_| !self.features.run).unwrap_or_default()
    }
}

/// Has rustc decide a `cfg` predicate. The expansion calls the macro again, once under each answer.
pub fn ask_cfg(File { core, known_cfg, unknown_cfg, source, .. }: &File) -> TokenStream {
    let (known, predicate) = (token::stream(known_cfg), token::stream(unknown_cfg));
    quote! {
        #[cfg(#predicate)]
        #core::runtime::compile! { [#core] [#known (#predicate) true] #source }
        #[cfg(not(#predicate))]
        #core::runtime::compile! { [#core] [#known (#predicate) false] #source }
    }
}

/// An integer with no suffix.
fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// The tokens if the condition holds, and else none.
pub(crate) fn when(condition: bool, tokens: impl FnOnce() -> TokenStream) -> TokenStream {
    if condition { tokens() } else { TokenStream::new() }
}

/// `if #test { #body }`, unless the body is empty.
fn if_any(test: impl FnOnce() -> TokenStream, body: TokenStream) -> TokenStream {
    when(!body.is_empty(), || {
        let test = test();
        quote!(if #test { #body })
    })
}

/// The items with a separator that `quote!` can't take in a repetition, such as `&&`.
fn joined(items: impl IntoIterator<Item = TokenStream>, separator: &TokenStream) -> TokenStream {
    let mut items = items.into_iter();
    let first = items.next();
    quote!(#first #(#separator #items)*)
}
