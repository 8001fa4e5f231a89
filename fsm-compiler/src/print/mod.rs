//! Program → tokens. One printer serves sync, async, fallible and traced machines alike.
//!
//! Identifiers made here are invisible to users' code, because `state_machine!` is a `macro_rules!`
//! around this macro, and Rust's lints pass over them.

mod activities;
mod asking;
mod chart;
mod checking;
mod child_calls;
mod children;
mod derives;
mod diagnostics;
mod docs;
mod functions;
mod generics;
mod member;
mod paths;
mod placeholders;
mod queries;
#[cfg(feature = "run")]
mod runner;
mod selecting;
mod settling;
#[cfg(feature = "serde")]
mod snapshot;
mod state_id;
mod statements;
#[cfg(feature = "serde")]
mod stored;
mod tables;
mod timers;
mod trace;
mod traits;
mod types;
mod typestate;
mod user_code;
mod values;

pub use diagnostics::diagnostics;

use crate::diagnostics::Diagnostic;
use crate::program::{Completeness, Layout, Program, Storage};
use crate::rust::{Name, Token};
use crate::writer::{Text, Writer, when};
use fsm_chart::{ChildId, MACHINE, Node};
use proc_macro2::TokenStream;

/// Its abbreviations are listed in [`Printer::define_abbreviations`].
#[derive(Clone, Copy)]
struct Printer<'p> {
    program: &'p Program<'p>,
    layout: &'p Layout<'p>,
    tree: &'p [Node],
    machine: &'p Name,
    /// Whether the function being printed returns a `Result` of its own, and whether it collects
    /// errors.
    can_fail: bool,
    has_errors: bool,
    /// The child whose `done` that function takes for its event.
    finished: Option<ChildId>,
}

pub fn program(out: &mut Writer, program: &Program<'_>, found: &[Diagnostic]) {
    let layout = &program.layout;
    let machine = layout[MACHINE].name;
    let printer = Printer {
        program,
        layout,
        tree: layout.tree,
        machine,
        can_fail: false,
        has_errors: false,
        finished: None,
    };
    printer.define_abbreviations(out);
    if let Completeness::Names { has_events, has_outputs, has_wrappers } = program.completeness {
        return printer.placeholders(out, found, has_events, has_outputs, has_wrappers);
    }
    diagnostics(out, found);
    printer.items(out);
}

/// Has the compiler decide a `cfg` predicate, by calling the macro again under each answer.
pub fn ask_cfg(out: &mut Writer, predicate: &[Token], known: &[Token], source: &TokenStream) {
    put!(
        out,
        "#[cfg(#predicate)] $rt::compile! { [$core] [#known (#predicate) true] #source }",
        predicate,
        known,
        predicate,
        *source
    );
    put!(
        out,
        "#[cfg(not(#predicate))] $rt::compile! { [$core] [#known (#predicate) false] #source }",
        predicate,
        known,
        predicate,
        *source
    );
}

impl Printer<'_> {
    fn define_abbreviations(&self, out: &mut Writer) {
        let (layout, machine) = (self.layout, self.machine);
        out.define("name", &Text(&machine.text));
        out.define("vis", &layout.vis);
        out.define("async", &when(layout.is_async, "async"));
        out.define("await", &when(layout.is_async, ".await"));
        // Generated code has to name what the user has deprecated.
        out.define("allow", &when(layout.has_deprecated, "#[allow(deprecated)]"));
        out.define("Id", &format!("{machine}StateId"));
        out.define("EventEnum", &layout.event_type.name);
        out.define("PartsStruct", &format!("{machine}Parts"));
        out.define("timers", &layout.names.timers);
        out.define("activities", &layout.names.activities);
        out.define("unheard", &layout.names.unheard);
        out.define("deferred", &layout.names.deferred);
        out.define("finished", &layout.names.finished);
        self.define_receiver(out, "self");

        let start = out.mark();
        put!(out, "#name", machine.unlinted());
        self.arguments(out, &layout.generics.set(true));
        out.define_since("Machine", start);
        put!(out, "$PartsStruct");
        self.arguments(out, &layout[MACHINE].params);
        out.define_since("Parts", start);
        self.children_type(out, MACHINE);
        out.define_since("State", start);
        self.event_type(out, "");
        out.define_since("Event", start);
        self.output_type(out, "'_");
        out.define_since("AnyOutput", start);
        self.sink_bound(out);
        out.define_since("Sink", start);
        if !layout.generics.predicates.is_empty() {
            put!(out, "where #predicates", layout.generics.predicates);
        }
        out.define_since("where", start);
        if let Some(error) = layout.error {
            put!(out, "#error", *error);
        }
        out.define_since("Error", start);
    }

    /// `$self` is the machine, and `$state` the place of its state.
    fn define_receiver(&self, out: &mut Writer, receiver: &'static str) {
        out.define("self", &receiver);
        let (shared, mutable) = match self.layout.storage {
            Storage::Enums | Storage::LeafId => ("$self.state", "$self.state"),
            Storage::Option => ("*$self.state.live()", "*$self.state.live_mut()"),
        };
        out.define("state", &shared);
        out.define("state_mut", &mutable);
    }

    /// What a reader looks for comes first, and what is alike in every machine last.
    fn items(&self, out: &mut Writer) {
        self.machine_struct(out);
        self.state_types(out);
        self.event_enum(out);
        self.output_enum(out);
        self.parts_struct(out);
        let is_option = self.layout.storage == Storage::Option;
        put!(out, when(is_option, "const _: () = { use $rt::StateOption as _;"));
        put!(out, "$allow impl");
        self.declare(out, "", "");
        put!(out, "$Machine $where {");
        self.functions(out);
        self.chart(out);
        put!(out, "}");
        self.trait_impls(out);
        self.member_impls(out);
        self.snapshot_or_error(out);
        put!(out, when(is_option, "};"));
        self.state_id(out);
        self.wrappers(out);
        self.child_checks(out);
        if let Some(site) = self.program.lacks_run {
            let message = "`run` needs the feature of that name, or `tokio` or `embassy`; add one to the \
                           `features` of the `fsm-core` dependency";
            diagnostics::compile_error(out, site, message);
        }
    }

    /// The macro may have the feature because another crate in the build asks for it.
    fn snapshot_or_error(&self, out: &mut Writer) {
        let Some(site) = self.program.serde else { return };
        put!(out, "$core::__with_serde! { {");
        let message = "`serde` needs the feature of that name; add `features = [\"serde\"]` to the \
                       `fsm-core` dependency";
        diagnostics::compile_error(out, site, message);
        put!(out, "}");
        #[cfg(feature = "serde")]
        self.snapshot(out);
        put!(out, "}");
    }

    fn is_fallible(&self) -> bool {
        self.layout.error.is_some()
    }
}
