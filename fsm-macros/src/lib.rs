//! The compiler behind `fsm_core::state_machine!`. Depend on `fsm-core`, not on this crate.
//!
//! Data flows one way: `syntax` → `model` → `checks` → `plan` → `emit`.

mod checks;
mod diagnostics;
mod emit;
mod model;
mod plan;
mod rust;
mod syntax;
#[cfg(test)]
mod tests;

use proc_macro2::TokenStream;

/// Takes `[path of fsm-core] [cfg predicates known so far] charts…`.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input.into()).into()
}

fn expand(input: TokenStream) -> TokenStream {
    let file = syntax::parse(input);
    if let Some(predicate) = &file.unknown_cfg {
        return emit::ask_cfg(&file, predicate);
    }
    let mut output = file.stray.to_tokens();
    for machine in &file.machines {
        output.extend(match analyse(machine) {
            (model, found, true) => {
                let machine = emit::machine(&file.core, &model, &plan::build(&model));
                [found.to_tokens(), machine].into_iter().collect()
            }
            (model, found, false) => emit::broken_machine(&file.core, &model, found),
        });
    }
    output
}

/// The model, all that is wrong with it, and whether it can be generated all the same.
fn analyse(machine: &syntax::ast::Machine) -> (model::Model<'_>, diagnostics::Diagnostics, bool) {
    let mut found = machine.syntax_errors.clone();
    let model = model::build(machine, &mut found);
    checks::check(&model, &mut found);
    let is_sound = !found.has_errors();
    checks::lint(&model, &mut found);
    if is_sound {
        checks::prove(&model, &mut found);
    }
    (model, found, is_sound)
}
