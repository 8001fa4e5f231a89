//! The procedural macro behind `fsm_core::state_machine!`. Depend on `fsm-core`, not on this crate.
//!
//! `fsm-core` picks the macro for its own features. This crate's may come from another in the build.

use fsm_compiler::Features;
use proc_macro::TokenStream;

/// Takes `[path of fsm-core] [cfg predicates known so far] charts…`.
#[doc(hidden)]
#[proc_macro]
pub fn compile(input: TokenStream) -> TokenStream {
    expand(input, Features { run: false, check: false, editor: is_in_editor() })
}

#[doc(hidden)]
#[proc_macro]
pub fn compile_with_check(input: TokenStream) -> TokenStream {
    expand(input, Features { run: false, check: true, editor: is_in_editor() })
}

#[cfg(feature = "run")]
#[doc(hidden)]
#[proc_macro]
pub fn compile_with_run(input: TokenStream) -> TokenStream {
    expand(input, Features { run: true, check: false, editor: is_in_editor() })
}

#[cfg(feature = "run")]
#[doc(hidden)]
#[proc_macro]
pub fn compile_with_run_and_check(input: TokenStream) -> TokenStream {
    expand(input, Features { run: true, check: true, editor: is_in_editor() })
}

fn expand(input: TokenStream, features: Features) -> TokenStream {
    fsm_compiler::expand(input.into(), features).into()
}

/// `cfg(rust_analyzer)` would be an unknown `cfg` in the user's crate, and isn't set in ours. The
/// answer changes only what an editor is shown, never a build.
fn is_in_editor() -> bool {
    let Ok(program) = std::env::current_exe() else { return false };
    matches!(program.file_name(), Some(name) if name.as_encoded_bytes().starts_with(b"rust-analyzer"))
}
