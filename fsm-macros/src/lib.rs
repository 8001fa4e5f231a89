//! The procedural macro behind `fsm_core::state_machine!`. Depend on `fsm-core`, not on this crate.

use proc_macro::TokenStream;

/// Takes `[path of fsm-core] [cfg predicates known so far] charts…`.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    fsm_compiler::expand(input.into()).into()
}
