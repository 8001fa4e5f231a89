//! The compiler behind `fsm_core::state_machine!`. Its interface is not stable: depend on
//! `fsm-core`.
//!
//! Data flows one way, through these stages:
//!
//! [`syntax`] parses the tokens. [`model`] resolves every name to an id. [`checks`] reports
//! mistakes and proves claims. `plan` decides how the machine is stored and how it finds a
//! transition. `flow` puts the work of each step in order. `emit` writes the tokens.
//!
//! The user's Rust passes through all stages in the types of [`rust`]. `editor` writes what
//! rust-analyzer gets in place of the functions' bodies.

#[macro_use]
pub mod diagnostics;

pub mod checks;
mod editor;
mod emit;
mod flow;
mod ids;
pub mod model;
mod plan;
pub mod rust;
mod spans;
pub mod syntax;
#[cfg(test)]
mod tests;

use diagnostics::Diagnostics;
use emit::Emitter;
use plan::Plan;
use proc_macro2::TokenStream;
use syntax::Purpose;
use syntax::ast::Machine;

/// The features of `fsm-core` that change the generated code, and whether the code is for an
/// editor.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub run: bool,
    pub check: bool,
    pub editor: bool,
}

/// Expands a call of `state_machine!`. The input is
/// `[path of fsm-core] [cfg predicates known so far] charts…`.
pub fn expand(input: TokenStream, features: Features) -> TokenStream {
    let file = syntax::parse(input.clone(), Purpose::Build);
    if !file.unknown_cfg.is_empty() {
        return emit::ask_cfg(&file);
    }
    let drafts = features.editor.then(|| syntax::parse(input, Purpose::Editor).machines);
    let mut drafts = drafts.into_iter().flatten();
    let machines = file
        .machines
        .into_iter()
        .map(|machine| compile(machine, drafts.next(), &file.core, features));
    [emit::diagnostics(&file.stray.0)].into_iter().chain(machines).collect()
}

/// `draft` is the same machine as an editor sees it, with its unfinished transitions.
fn compile(
    machine: Machine,
    draft: Option<Machine>,
    core: &TokenStream,
    features: Features,
) -> TokenStream {
    let mut found = Diagnostics::default();
    let model = model::build(machine, features, &mut found);
    model.with_chart(|chart| {
        let is_sound = checks::check(&model, chart, &mut found);
        let plan =
            if is_sound { Plan::new(&model, features.run) } else { Plan::of_unsound(&model) };
        let emitter = Emitter::new(core, features, &model, chart, &plan);
        let items = emitter.items(&found.0);
        let Some(draft) = draft else { return items };
        let view = editor::view(&draft, &model, &plan, &emitter.names);
        TokenStream::from_iter([view, editor::without_bodies(items)])
    })
}
