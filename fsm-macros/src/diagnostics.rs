//! Errors and warnings, collected so that one build reports them all.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{quote, quote_spanned};

/// A run of tokens. Stable Rust can't join spans, so both ends are kept.
#[derive(Clone, Copy)]
pub struct Site {
    pub start: Span,
    pub end: Span,
}

impl Site {
    pub fn to(self, last: Site) -> Site {
        Site { start: self.start, end: last.end }
    }
}

impl From<Span> for Site {
    fn from(span: Span) -> Self {
        Site { start: span, end: span }
    }
}

impl From<&Ident> for Site {
    fn from(ident: &Ident) -> Self {
        ident.span().into()
    }
}

#[derive(Clone)]
pub struct Diagnostic {
    pub site: Site,
    pub message: String,
    /// The lint's name, if this is only a warning.
    pub warning: Option<&'static str>,
    pub applies: Applies,
}

/// Whether a bare word in a pattern binds or is a constant, only rustc can tell. An error that
/// depends on it is left for rustc to raise.
#[derive(Clone)]
pub enum Applies {
    Always,
    IfAllBind(Vec<Ident>),
    IfAnyIsConstant(Vec<Ident>),
}

#[derive(Clone, Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn error(&mut self, site: impl Into<Site>, message: impl Into<String>) {
        self.error_if(Applies::Always, site.into(), message.into());
    }

    pub fn error_if(&mut self, applies: Applies, site: Site, message: String) {
        let applies = match applies {
            Applies::IfAllBind(words) if words.is_empty() => Applies::Always,
            Applies::IfAnyIsConstant(words) if words.is_empty() => return,
            applies => applies,
        };
        self.0.push(Diagnostic { site, message, warning: None, applies });
    }

    pub fn warn(&mut self, lint: &'static str, site: Site, message: String) {
        self.0.push(Diagnostic { site, message, warning: Some(lint), applies: Applies::Always });
    }

    /// Marks the other side of the conflict just reported.
    pub fn other_side(&mut self, site: impl Into<Site>, note: &str) {
        let Some(last) = self.0.last() else { return };
        let (site, message) = (site.into(), format!("note: {note}"));
        self.0.push(Diagnostic { site, message, ..last.clone() });
    }

    /// Whether there is an error for sure.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_sure_error)
    }

    pub fn to_tokens(&self) -> TokenStream {
        self.0.iter().map(Diagnostic::to_item).collect()
    }
}

impl Diagnostic {
    pub fn is_sure_error(&self) -> bool {
        self.warning.is_none() && matches!(self.applies, Applies::Always)
    }

    /// The `compile_error!` call, which may stand for an item or an expression.
    pub fn to_error(&self) -> TokenStream {
        let mut message = Literal::string(&self.message);
        message.set_span(self.site.end);
        let mut call = quote_spanned!(self.site.start=> ::core::compile_error!);
        call.extend(quote_spanned!(self.site.end=> { #message }));
        call
    }

    fn to_item(&self) -> TokenStream {
        let lint = match (&self.applies, self.warning) {
            (Applies::IfAllBind(words), _) => return self.to_test(words, false),
            (Applies::IfAnyIsConstant(words), _) => return self.to_test(words, true),
            (Applies::Always, None) => return self.to_error(),
            (Applies::Always, Some(lint)) => lint,
        };
        // Using something deprecated is the only way for a macro to warn on stable Rust.
        let message = &self.message;
        let name = lint.to_uppercase();
        let declared = Ident::new(&name, Span::call_site());
        let used = Ident::new(&name, self.site.start);
        quote! { const _: () = { #[deprecated(note = #message)] const #declared: () = (); #used }; }
    }

    /// A constant gives its type to what it is matched against. Against a binding, the type falls
    /// back to one of no size.
    fn to_test(&self, words: &[Ident], if_constant: bool) -> TokenStream {
        let mut any_is_constant = quote!(false);
        for word in words {
            let mut word = word.clone();
            word.set_span(Span::call_site());
            any_is_constant.extend(quote! {
                || __has_size(|__value| match if true { __value } else { loop {} } {
                    #word => {}
                    _ => {}
                })
            });
        }
        let message = &self.message;
        let mut panic = quote_spanned!(self.site.start=> ::core::panic!);
        panic.extend(quote_spanned!(self.site.end=> ("{}", #message)));
        quote! {
            const _: () = {
                const fn __has_size<T>(_: fn(T)) -> bool { ::core::mem::size_of::<T>() > 0 }
                if (#any_is_constant) == #if_constant { #panic }
            };
        }
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'c>(word: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let lower = word.to_lowercase();
    let limit = (word.chars().count() / 3).max(1);
    let distance = |candidate: &str| strsim::osa_distance(&lower, &candidate.to_lowercase());
    candidates
        .into_iter()
        .map(|candidate| (distance(candidate), candidate))
        .filter(|&(distance, _)| distance <= limit)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// "did you mean `x`?" if there is a guess, or else the given advice.
pub fn suggest(guess: Option<&str>, advice: &str) -> String {
    guess.map_or_else(|| advice.to_owned(), |guess| format!("did you mean `{guess}`?"))
}

/// Names in backticks: "`a`, `b` and `c`".
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, joiner: &str) -> String {
    let names: Vec<String> = names.into_iter().map(|n| format!("`{}`", n.as_ref())).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {joiner} {last}", rest.join(", ")),
        _ => names.concat(),
    }
}
