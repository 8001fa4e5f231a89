//! Attributes and enum variants, which a chart declares as Rust does.

use super::{Code, Name, Token, Type, token};
use crate::diagnostics::Site;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

#[derive(Default)]
pub struct Attrs {
    /// The attributes that are passed on to the generated code: all but `fsm`, `cfg` and
    /// `cfg_attr`.
    pub forwarded: Vec<Attr>,
    pub settings: Vec<Setting>,
}

pub struct Attr {
    /// What stands between the brackets.
    pub meta: Vec<Token>,
    /// The `#` and the brackets, unless it came out of a `cfg_attr`.
    pub written: Vec<Token>,
}

/// One entry of `#[fsm(…)]`.
pub struct Setting {
    pub name: Name,
    pub value: Vec<Token>,
}

#[derive(Clone, Copy)]
pub struct Derive<'a> {
    pub path: &'a [Token],
    /// The derive's name if it is one of the standard library's. Otherwise empty.
    pub std_name: &'a str,
}

pub struct Variant {
    pub attrs: Attrs,
    pub name: Name,
    pub shape: Shape,
    pub fields: Vec<Payload>,
    pub discriminant: Option<Code>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Unit,
    Tuple,
    Struct,
}

pub struct Payload {
    pub attrs: Attrs,
    pub name: Option<Name>,
    pub ty: Type,
}

impl Attrs {
    pub fn has(&self, name: &str) -> bool {
        self.forwarded.iter().any(|attr| attr.is(name))
    }

    /// The forwarded attributes, except those of this name.
    pub fn without(&self, name: &str) -> TokenStream {
        self.forwarded.iter().filter(|attr| !attr.is(name)).map(Attr::to_token_stream).collect()
    }

    pub fn setting(&self, name: &str) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.name.is(name))
    }

    /// The texts of all settings of this name, each with its site.
    pub fn texts(&self, name: &str) -> Vec<(&str, Site)> {
        let mut texts = Vec::new();
        for setting in &self.settings {
            if let (true, Some(text)) = (setting.name.is(name), setting.text()) {
                texts.push((text, setting.value[1].site()));
            }
        }
        texts
    }

    pub fn derives(&self) -> Vec<Derive<'_>> {
        const STD: [&str; 9] =
            ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];
        let mut derives = Vec::new();
        for attr in &self.forwarded {
            let [_, list, ..] = &attr.meta[..] else { continue };
            if !attr.is("derive") {
                continue;
            }
            for &path in &token::list(list.contents()) {
                let mut words = token::unwrapped(path);
                if !words.is_empty() && words[0].is("::") {
                    words = &words[1..];
                }
                let std_name = match words {
                    [only] if only.is_any(&STD) => &only.text,
                    [root, .., last] if root.is_any(&["core", "std"]) && last.is_any(&STD) => {
                        &last.text
                    }
                    _ => "",
                };
                derives.push(Derive { path, std_name });
            }
        }
        derives
    }
}

impl Setting {
    /// What stands between the quotes of `name = "…"`.
    pub fn text(&self) -> Option<&str> {
        let [equals, value] = &self.value[..] else { return None };
        let text = value.text.as_str();
        let is_plain = matches!(text.as_bytes(), [b'"', _, .., b'"']) && !text.contains('\\');
        if equals.is("=") && is_plain { Some(&text[1..text.len() - 1]) } else { None }
    }
}

impl Attr {
    pub fn is(&self, name: &str) -> bool {
        !self.meta.is_empty() && self.meta[0].is(name)
    }
}

impl ToTokens for Attr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let meta = token::stream(&self.meta);
        tokens.extend(if self.written.is_empty() {
            quote!(#[#meta])
        } else {
            token::stream(&self.written)
        });
    }
}

/// Writes the forwarded attributes.
impl ToTokens for Attrs {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.forwarded.iter().for_each(|attr| attr.to_tokens(tokens));
    }
}
