//! An identifier of the user's.

use crate::diagnostics::Site;
use crate::spans;
use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use std::fmt;

#[derive(Clone)]
pub struct Name {
    pub ident: Ident,
    /// Without any `r#`.
    pub text: String,
}

impl Name {
    pub fn of(ident: &Ident) -> Self {
        Name { ident: ident.clone(), text: syn::ext::IdentExt::unraw(ident).to_string() }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn site(&self) -> Site {
        Site::of(self.ident.span())
    }

    /// The name with the macro's own hygiene, so that lints pass over it. It keeps its position, so
    /// that editors still find it.
    pub fn unlinted(&self) -> Ident {
        let mut ident = self.ident.clone();
        ident.set_span(spans::at(ident.span()));
        ident
    }
}

impl ToTokens for Name {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.ident.to_tokens(tokens);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
