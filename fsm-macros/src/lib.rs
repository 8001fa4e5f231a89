//! The procedural macro behind `fsm_core::state_machine!`. Depend on `fsm-core`, not on this crate.
//!
//! There is one macro for each mix of the features `run` and `check`, and `fsm-core` picks the one
//! that fits its own features. This crate's features can't decide, because another crate in the
//! build may have turned them on.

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

/// Whether rust-analyzer is running the macro. The answer changes only what an editor is shown,
/// never a build.
///
/// `cfg(rust_analyzer)` can't tell us: it would be an unknown `cfg` in the user's crate, and it
/// isn't set in this crate.
fn is_in_editor() -> bool {
    let Ok(program) = std::env::current_exe() else { return false };
    matches!(program.file_name(), Some(name) if name.as_encoded_bytes().starts_with(b"rust-analyzer"))
}
