//! Writes tokens from templates.
//!
//! A template is Rust as text. Each `#name` in it stands for the next argument, and each `$name`
//! for an abbreviation. A bracket may close in a later template than it opened in. `quote!` makes
//! several calls for every token, which every user would have to compile; a template is one call.

use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

macro_rules! put {
    ($out:expr, $template:expr $(, $piece:expr)* $(,)?) => {
        $out.put($template, &[$(&$piece),*])
    };
}

/// The same as the macro's own tokens, but placed on the user's, so that errors point there.
macro_rules! put_at {
    ($out:expr, $span:expr, $template:expr $(, $piece:expr)* $(,)?) => {
        $out.put_at(proc_macro2::Span::call_site().located_at($span), $template, &[$(&$piece),*])
    };
}

const ABBREVIATIONS: [(&str, &str); 12] = [
    ("rt", "$core::runtime"),
    ("child", "$rt::child"),
    ("run", "$rt::run"),
    ("Outcome", "$core::Outcome"),
    ("Some", "::core::option::Option::Some"),
    ("None", "::core::option::Option::None"),
    ("Option", "::core::option::Option"),
    ("Ok", "::core::result::Result::Ok"),
    ("Err", "::core::result::Result::Err"),
    ("Result", "::core::result::Result"),
    ("Duration", "::core::time::Duration"),
    ("unreachable", "::core::unreachable!()"),
];

pub struct Writer {
    trees: Vec<TokenTree>,
    open: Vec<Open>,
    abbreviations: Vec<Abbreviation>,
    /// What the tokens of templates get.
    span: Span,
    /// Whether that is a place in the user's code, where abbreviations then go too.
    is_placed: bool,
    pub is_for_editor: bool,
}

struct Open {
    delimiter: Delimiter,
    span: Span,
    start: usize,
}

struct Abbreviation {
    name: &'static str,
    trees: Vec<TokenTree>,
}

/// What can fill a hole.
pub trait Piece {
    fn write(&self, out: &mut Writer);
}

/// A string literal.
pub struct Text<'t>(pub &'t str);

/// The piece if the condition holds, or else nothing.
pub fn when(condition: bool, template: &'static str) -> &'static str {
    if condition { template } else { "" }
}

impl Writer {
    pub fn bare() -> Self {
        let span = Span::call_site();
        Writer {
            trees: Vec::new(),
            open: Vec::new(),
            abbreviations: Vec::new(),
            span,
            is_placed: false,
            is_for_editor: false,
        }
    }

    /// `core` is the path of `fsm-core`.
    pub fn new(core: &TokenStream) -> Self {
        let mut out = Writer::bare();
        out.define("core", core);
        for (name, template) in &ABBREVIATIONS {
            out.define(name, template);
        }
        out
    }

    pub fn define(&mut self, name: &'static str, piece: &dyn Piece) {
        let start = self.mark();
        piece.write(self);
        self.define_since(name, start);
    }

    pub fn mark(&self) -> usize {
        self.trees.len()
    }

    /// Takes back what was written since the mark, and keeps it as an abbreviation.
    pub fn define_since(&mut self, name: &'static str, start: usize) {
        let trees = self.trees.split_off(start);
        for known in &mut self.abbreviations {
            if known.name == name {
                known.trees = trees;
                return;
            }
        }
        self.abbreviations.push(Abbreviation { name, trees });
    }

    pub fn finish(mut self) -> TokenStream {
        self.take_from(0)
    }

    /// Takes back what was written since the mark.
    pub fn take_from(&mut self, start: usize) -> TokenStream {
        let mut stream = TokenStream::new();
        stream.extend(self.trees.split_off(start));
        stream
    }

    pub fn push(&mut self, tree: TokenTree) {
        self.trees.push(tree);
    }

    pub fn open(&mut self, delimiter: Delimiter, span: Span) {
        self.open.push(Open { delimiter, span, start: self.trees.len() });
    }

    pub fn close(&mut self) {
        let Open { delimiter, span, start } = self.open.pop().expect("a template opened it");
        let mut group = Group::new(delimiter, self.take_from(start));
        group.set_span(span);
        self.push(TokenTree::Group(group));
    }

    /// Writes a template whose tokens have this span.
    pub fn put_at(&mut self, span: Span, template: &str, pieces: &[&dyn Piece]) {
        let usual = (self.span, self.is_placed);
        (self.span, self.is_placed) = (span, true);
        self.put(template, pieces);
        (self.span, self.is_placed) = usual;
    }

    pub fn put(&mut self, template: &str, mut pieces: &[&dyn Piece]) {
        let (bytes, mut at) = (template.as_bytes(), 0);
        while at < bytes.len() {
            let (byte, start) = (bytes[at], at);
            at += 1;
            let next = if at < bytes.len() { bytes[at] } else { b' ' };
            match byte {
                b' ' | b'\n' => {}
                b'(' => self.open(Delimiter::Parenthesis, self.span),
                b'[' => self.open(Delimiter::Bracket, self.span),
                b'{' => self.open(Delimiter::Brace, self.span),
                b')' | b']' | b'}' => self.close(),
                b'"' => {
                    while bytes[at] != b'"' {
                        at += 1;
                    }
                    Text(&template[start + 1..at]).write(self);
                    at += 1;
                }
                b'#' if next != b'[' => {
                    at = end_of_word(bytes, at);
                    pieces[0].write(self);
                    pieces = &pieces[1..];
                }
                b'$' => {
                    at = end_of_word(bytes, at);
                    self.abbreviation(&template[start + 1..at]);
                }
                b'r' if next == b'#' => {
                    at = end_of_word(bytes, at + 1);
                    self.push(TokenTree::Ident(Ident::new_raw(
                        &template[start + 2..at],
                        self.span,
                    )));
                }
                b'0'..=b'9' => (byte as usize - b'0' as usize).write(self),
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. => {
                    at = end_of_word(bytes, at);
                    self.push(TokenTree::Ident(Ident::new(&template[start..at], self.span)));
                }
                _ => {
                    let joins = matches!(next, b':' | b'=' | b'>' | b'.' | b'&' | b'|');
                    let spacing =
                        if joins || byte == b'\'' { Spacing::Joint } else { Spacing::Alone };
                    let mut punct = Punct::new(byte as char, spacing);
                    punct.set_span(self.span);
                    self.push(TokenTree::Punct(punct));
                }
            }
        }
        assert!(pieces.is_empty(), "a hole is missing in `{template}`");
    }

    fn abbreviation(&mut self, name: &str) {
        for known in &self.abbreviations {
            if known.name.len() == name.len() && known.name == name {
                for tree in &known.trees {
                    let mut tree = tree.clone();
                    if self.is_placed {
                        tree.set_span(tree.span().located_at(self.span));
                    }
                    self.trees.push(tree);
                }
                return;
            }
        }
        panic!("`${name}` is not defined");
    }
}

fn end_of_word(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len()
        && matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
    {
        at += 1;
    }
    at
}

/// A template without holes. Its numbers have one digit.
impl Piece for &str {
    fn write(&self, out: &mut Writer) {
        out.put(self, &[]);
    }
}

impl Piece for &dyn Piece {
    fn write(&self, out: &mut Writer) {
        (**self).write(out);
    }
}

impl Piece for String {
    fn write(&self, out: &mut Writer) {
        out.put(self, &[]);
    }
}

impl Piece for Text<'_> {
    fn write(&self, out: &mut Writer) {
        let mut literal = Literal::string(self.0);
        literal.set_span(out.span);
        out.push(TokenTree::Literal(literal));
    }
}

impl Piece for usize {
    fn write(&self, out: &mut Writer) {
        (*self as u64).write(out);
    }
}

impl Piece for u64 {
    fn write(&self, out: &mut Writer) {
        out.push(TokenTree::Literal(Literal::u64_unsuffixed(*self)));
    }
}

impl Piece for bool {
    fn write(&self, out: &mut Writer) {
        out.put(if *self { "true" } else { "false" }, &[]);
    }
}

impl Piece for Ident {
    fn write(&self, out: &mut Writer) {
        out.push(TokenTree::Ident(self.clone()));
    }
}

impl Piece for TokenStream {
    fn write(&self, out: &mut Writer) {
        for tree in self.clone() {
            out.push(tree);
        }
    }
}
