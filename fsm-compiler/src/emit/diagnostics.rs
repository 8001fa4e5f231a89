//! Errors and warnings, as items that make rustc say them.

use crate::diagnostics::{Applies, Diagnostic, Site, Warning};
use crate::spans;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

pub fn diagnostics(found: &[Diagnostic]) -> TokenStream {
    let item = |diagnostic: &Diagnostic| match diagnostic.warning {
        Some(details) => warning(details, diagnostic),
        None if diagnostic.words.is_empty() => error(diagnostic.site, &diagnostic.message),
        None => conditional_error(diagnostic),
    };
    found.iter().map(item).collect()
}

/// A `compile_error!` at this site. It can stand in place of an item or an expression.
pub fn error(site: Site, message: &str) -> TokenStream {
    let (name, message) =
        (quote_spanned!(site.start=> ::core::compile_error!), text_at(site.end, message));
    quote_spanned!(site.end=> #name { #message })
}

/// A panic in a constant, which rustc reports on this site.
pub fn panic(site: Site, message: &str) -> TokenStream {
    let (name, message) = (quote_spanned!(site.start=> ::core::panic!), text_at(site.end, message));
    quote_spanned!(site.end=> #name("{}", #message))
}

fn text_at(span: Span, text: &str) -> Literal {
    let mut literal = Literal::string(text);
    literal.set_span(span);
    literal
}

/// Using something deprecated is the only way for a macro to warn on stable Rust.
fn warning(warning: Warning, diagnostic: &Diagnostic) -> TokenStream {
    let (name, note) = (warning.lint.to_uppercase(), &diagnostic.message);
    let (declared, used) =
        (Ident::new(&name, Span::call_site()), Ident::new(&name, diagnostic.site.start));
    quote! {
        const _: () = {
            #[deprecated(note = #note)]
            const #declared: () = ();
            #used
        };
    }
}

/// An error that rustc raises or not, depending on whether some bare words are constants.
///
/// Each word is matched against a value of unknown type. A constant gives the value its own type.
/// With a binding, the type falls back to one of no size.
fn conditional_error(diagnostic: &Diagnostic) -> TokenStream {
    let words = diagnostic
        .words
        .iter()
        .map(|word| spans::respanned(word.to_token_stream(), Span::call_site()));
    let wanted = matches!(diagnostic.applies, Applies::IfAnyIsConstant);
    let panic = panic(diagnostic.site, &diagnostic.message);
    quote! {
        const _: () = {
            const fn __has_size<T>(_: fn(T)) -> bool { ::core::mem::size_of::<T>() > 0 }
            if (false #(
                || __has_size(|__value| match if true { __value } else { loop {} } { #words => {} _ => {} })
            )*) == #wanted {
                #panic
            }
        };
    }
}
