//! The procedural macro behind `fsm_core::state_machine!`. Depend on `fsm-core`, not on this crate.
//!
//! `fsm-core` picks the macro for its own features. This crate's may come from another in the build.

use fsm_compiler::{Features, expand};
use proc_macro::TokenStream;

/// Takes `[path of fsm-core] [cfg predicates known so far] charts…`.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    expand(input.into(), Features { run: false, check: false }).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn compile_with_check(input: TokenStream) -> TokenStream {
    expand(input.into(), Features { run: false, check: true }).into()
}

#[cfg(feature = "run")]
#[doc(hidden)]
#[proc_macro]
pub fn compile_with_run(input: TokenStream) -> TokenStream {
    expand(input.into(), Features { run: true, check: false }).into()
}

#[cfg(feature = "run")]
#[doc(hidden)]
#[proc_macro]
pub fn compile_with_run_and_check(input: TokenStream) -> TokenStream {
    expand(input.into(), Features { run: true, check: true }).into()
}
