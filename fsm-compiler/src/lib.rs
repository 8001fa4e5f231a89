//! The compiler behind `fsm_core::state_machine!`. Its interface is not stable: depend on
//! `fsm-core`.
//!
//! Data flows one way: [`syntax`] → [`model`] → [`checks`] → [`lower`] → [`print`](mod@print). What
//! `lower` hands to `print` is a [`program`], and users' Rust travels through them all as [`rust`].

#[macro_use]
pub mod diagnostics;
#[macro_use]
pub mod writer;

pub mod checks;
mod editor;
mod ids;
pub mod lower;
pub mod model;
mod names;
pub mod print;
pub mod program;
pub mod rust;
pub mod syntax;
#[cfg(test)]
mod tests;

use diagnostics::Diagnostics;
use proc_macro2::TokenStream;
use syntax::Purpose;
use writer::Writer;

/// Those features of `fsm-core` that change the generated code, and whether it is for an editor.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub run: bool,
    pub check: bool,
    pub editor: bool,
}

/// Takes `[path of fsm-core] [cfg predicates known so far] charts…`.
pub fn expand(input: TokenStream, features: Features) -> TokenStream {
    let mut file = syntax::parse(input.clone(), Purpose::Build);
    let mut drafts =
        if features.editor { syntax::parse(input, Purpose::Editor).machines } else { Vec::new() };
    let mut out = Writer::new(&file.core);
    out.is_for_editor = features.editor;
    if !file.unknown_cfg.is_empty() {
        print::ask_cfg(&mut out, &file.unknown_cfg, &file.known_cfg, &file.source);
        return out.finish();
    }
    print::diagnostics(&mut out, &file.stray.0);
    while !file.machines.is_empty() {
        let mut found = Diagnostics::default();
        let model = model::build(file.machines.remove(0), features, &mut found);
        model.with_chart(&mut |chart| {
            let is_sound = checks::check(&model, chart, &mut found);
            let (program, start) =
                (lower::lower(&model, chart, is_sound, features.run), out.mark());
            print::program(&mut out, &program, &found.0);
            if !drafts.is_empty() {
                let machine = out.take_from(start);
                editor::view(&mut out, &drafts.remove(0), &model, &program);
                editor::without_bodies(&mut out, machine);
            }
        });
    }
    out.finish()
}
