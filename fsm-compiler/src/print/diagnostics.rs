//! Errors and warnings, as items that make rustc say them.

use crate::diagnostics::{Applies, Diagnostic, Site, Warning};
use crate::writer::{Text, Writer};
use proc_macro2::{Ident, Span};

pub fn diagnostics(out: &mut Writer, found: &[Diagnostic]) {
    for diagnostic in found {
        match diagnostic.warning {
            Some(own) => warning(out, own, diagnostic),
            None if diagnostic.words.is_empty() => {
                compile_error(out, diagnostic.site, &diagnostic.message)
            }
            None => conditional_error(out, diagnostic),
        }
    }
}

/// It may stand for an item or an expression.
pub fn compile_error(out: &mut Writer, site: Site, message: &str) {
    out.put_at(site.start, "::core::compile_error!", &[]);
    out.put_at(site.end, "{ #message }", &[&Text(message)]);
}

/// Using something deprecated is the only way for a macro to warn on stable Rust.
fn warning(out: &mut Writer, warning: Warning, diagnostic: &Diagnostic) {
    let name = warning.lint.to_uppercase();
    let (note, used) = (Text(&diagnostic.message), Ident::new(&name, diagnostic.site.start));
    put!(
        out,
        "const _: () = { #[deprecated(note = #note)] const #name: () = (); #used };",
        note,
        name,
        used
    );
}

/// A constant gives its type to what it is matched against. Against a binding, the type falls back
/// to one of no size.
fn conditional_error(out: &mut Writer, diagnostic: &Diagnostic) {
    put!(
        out,
        "const _: () = { const fn __has_size<T>(_: fn(T)) -> bool { ::core::mem::size_of::<T>() > 0 } if (false"
    );
    for word in &diagnostic.words {
        let mut word = word.clone();
        word.set_span(Span::call_site());
        put!(
            out,
            "|| __has_size(|__value| match if true { __value } else { loop {} } { #word => {} _ => {} })",
            word
        );
    }
    put!(out, ") == #wanted {", matches!(diagnostic.applies, Applies::IfAnyIsConstant));
    out.put_at(diagnostic.site.start, "::core::panic!", &[]);
    out.put_at(diagnostic.site.end, "(\"{}\", #message)", &[&Text(&diagnostic.message)]);
    put!(out, "} };");
}
