//! The procedural macro behind `fsm_core::state_machine!`. Depend on `fsm-core`, not on this crate.

use proc_macro::TokenStream;

/// Takes `[path of fsm-core] [cfg predicates known so far] charts…`.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    fsm_compiler::expand(input.into(), false).into()
}

/// The same for an `fsm-core` that has the feature `run`. This crate may have it only because
/// another crate in the build asks for it.
#[cfg(feature = "run")]
#[doc(hidden)]
#[proc_macro]
pub fn compile_with_run(input: TokenStream) -> TokenStream {
    fsm_compiler::expand(input.into(), true).into()
}
