//! Tokens in a form that is cheap to inspect. Each keeps its original, to be passed through.

use super::Name;
use crate::diagnostics::Site;
use crate::spans;
use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::cell::Cell;
use std::rc::Rc;

/// Brackets nested deeper than this are an error, and are left unread, which bounds all recursion.
pub const DEEPEST_GROUP: usize = 200;

/// A word, an operator, a literal, or a group in brackets.
#[derive(Clone)]
pub struct Token {
    pub tree: TokenTree,
    /// The rest of an operator of several characters.
    tail: Vec<TokenTree>,
    /// The text of a word, an operator or a literal.
    pub text: String,
    pub inner: Option<(Delimiter, Rc<[Token]>)>,
    /// Whether the token is a whole fragment of a `macro_rules!`, such as an `$e:expr`.
    pub is_fragment: bool,
    holds_fragment: bool,
    /// Whether the token is a group too deep to have been looked into.
    pub is_unread: bool,
    pub role: Cell<Role>,
}

/// What the reader found a token to be, where that changes how it is written out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// A fragment that needs these brackets, because rustc forgets its grouping once it has been
    /// through a procedural macro.
    Wrapped(Delimiter),
    /// The `<` in a path fragment that stands where Rust wants `::<`.
    Turbofish,
    /// The name in a call of one of the chart's own macros.
    Call(super::Verb),
    /// The name in a `send!` whose value goes nowhere.
    IgnoredSend,
    /// A `return` that ends the block, with the number of tokens in its value.
    Return(usize, super::Gives),
    /// A `&`, the first half of a `&&`, or the `'` of `'_`.
    ElidedLifetime,
    /// Both halves of a `&&`.
    ElidedLifetimes,
}

pub fn lex(stream: TokenStream) -> Vec<Token> {
    lex_at(stream, 0)
}

fn lex_at(stream: TokenStream, depth: usize) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for tree in stream {
        match &tree {
            TokenTree::Group(group) => {
                let (delimiter, is_unread) = (group.delimiter(), depth >= DEEPEST_GROUP);
                let mut inner =
                    if is_unread { Vec::new() } else { lex_at(group.stream(), depth + 1) };
                let is_fragment = delimiter == Delimiter::None;
                if is_fragment && !is_unread && needs_no_group(&inner) {
                    if let [only] = &mut inner[..] {
                        only.is_fragment = true;
                    }
                    tokens.append(&mut inner);
                    continue;
                }
                let mut token = Token::plain(String::new(), tree);
                for held in &inner {
                    token.holds_fragment |= held.is_fragment || held.holds_fragment;
                }
                (token.is_fragment, token.is_unread) = (is_fragment, is_unread);
                token.inner = Some((delimiter, inner.into()));
                tokens.push(token);
            }
            TokenTree::Punct(punct) => match tokens.last_mut() {
                Some(last) if last.joins(punct.as_char()) => {
                    last.text.push(punct.as_char());
                    last.tail.push(tree);
                }
                _ => tokens.push(Token::plain(punct.as_char().into(), tree)),
            },
            _ => tokens.push(Token::plain(tree.to_string(), tree)),
        }
    }
    tokens
}

/// Whether Rust keeps this word for itself, in every edition from 2018 on.
pub fn is_keyword(word: &str) -> bool {
    let keywords: &[&str] = match word.len() {
        1 => &["_"],
        2 => &["as", "do", "fn", "if", "in"],
        3 => &["box", "dyn", "for", "let", "mod", "mut", "pub", "ref", "try", "use"],
        4 => &["Self", "else", "enum", "impl", "loop", "move", "priv", "self", "true", "type"],
        5 => &[
            "async", "await", "break", "const", "crate", "false", "final", "macro", "match",
            "super", "trait", "where", "while", "yield",
        ],
        6 => &["$crate", "become", "extern", "return", "static", "struct", "typeof", "unsafe"],
        _ => &["abstract", "continue", "override", "unsized", "virtual"],
    };
    is_among(word, keywords)
}

/// Most words differ in their length or their first letter, which is quick to see unoptimised.
pub fn is_among(word: &str, words: &[&str]) -> bool {
    let (bytes, mut index) = (word.as_bytes(), 0);
    while index < words.len() {
        let other = words[index].as_bytes();
        if other.len() == bytes.len()
            && (bytes.is_empty() || other[0] == bytes[0] && other == bytes)
        {
            return true;
        }
        index += 1;
    }
    false
}

/// Whether a fragment is one token, a lifetime, or starts with a visibility.
fn needs_no_group(fragment: &[Token]) -> bool {
    match fragment {
        [] | [_] => true,
        [first, rest @ ..] => first.is("pub") || first.is("'") && rest.len() == 1,
    }
}

impl Token {
    fn plain(text: String, tree: TokenTree) -> Self {
        Token {
            tree,
            tail: Vec::new(),
            text,
            inner: None,
            is_fragment: false,
            holds_fragment: false,
            is_unread: false,
            role: Cell::new(Role::Plain),
        }
    }

    pub fn comma() -> Self {
        Token::plain(",".into(), Punct::new(',', Spacing::Alone).into())
    }

    /// `<` and `>` never join, since they may be brackets.
    fn joins(&self, next: char) -> bool {
        let is_operator = matches!(
            (self.text.as_bytes(), next),
            (b".", '.')
                | (b".." | b"=" | b"!", '=')
                | (b":", ':')
                | (b"=" | b"-", '>')
                | (b"&", '&')
                | (b"|", '|')
        );
        is_operator && self.is_joint()
    }

    /// Whether this is an operator that the next one follows without a space.
    pub fn is_joint(&self) -> bool {
        matches!(self.last_tree(), TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint)
    }

    /// The original token trees of a word, an operator or a literal.
    pub fn trees(&self) -> impl Iterator<Item = TokenTree> {
        std::iter::once(&self.tree).chain(&self.tail).cloned()
    }

    fn last_tree(&self) -> &TokenTree {
        self.tail.last().unwrap_or(&self.tree)
    }

    pub fn is(&self, text: &str) -> bool {
        self.text.as_str() == text
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        is_among(&self.text, texts)
    }

    pub fn ident(&self) -> Option<&Ident> {
        match &self.tree {
            TokenTree::Ident(ident) => Some(ident),
            _ => None,
        }
    }

    /// A word without its `r#`.
    pub fn word(&self) -> &str {
        if self.text.as_bytes().starts_with(b"r#") { &self.text[2..] } else { &self.text }
    }

    pub fn is_keyword(&self) -> bool {
        is_keyword(&self.text)
    }

    /// Whether the token is a word that could name something.
    pub fn is_name(&self) -> bool {
        self.ident().is_some() && !self.is_keyword()
    }

    pub fn name(&self) -> Option<Name> {
        let ident = self.ident()?;
        if self.is_keyword() {
            return None;
        }
        Some(Name { ident: ident.clone(), text: self.word().to_owned() })
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.tree, TokenTree::Literal(_))
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.tree, TokenTree::Punct(_))
    }

    /// Whether an expression could end here. Only for spacing, and for recovering from mistakes.
    pub fn ends_operand(&self) -> bool {
        let values = ["?", "_", "Self", "await", "crate", "false", "self", "super", "true"];
        !self.is_operator() && !self.is_keyword() || self.is_any(&values) || self.is("$crate")
    }

    pub fn group(&self, delimiter: Delimiter) -> Option<&[Token]> {
        match &self.inner {
            Some((found, inner)) if *found == delimiter => Some(inner),
            _ => None,
        }
    }

    pub fn is_braces(&self) -> bool {
        self.group(Delimiter::Brace).is_some()
    }

    pub fn is_parens(&self) -> bool {
        self.group(Delimiter::Parenthesis).is_some()
    }

    pub fn is_brackets(&self) -> bool {
        self.group(Delimiter::Bracket).is_some()
    }

    /// Whether the token is a fragment of several tokens.
    pub fn is_invisible_group(&self) -> bool {
        self.group(Delimiter::None).is_some()
    }

    /// The tokens inside, if this is a group of any kind.
    pub fn contents(&self) -> &[Token] {
        match &self.inner {
            Some((_, inner)) => inner,
            None => &[],
        }
    }

    /// Whether a fragment lies inside, at any depth.
    pub fn holds_fragment(&self) -> bool {
        self.holds_fragment
    }

    /// Whether any token inside has a role.
    pub fn holds_role(&self) -> bool {
        self.contents().iter().any(|token| token.role.get() != Role::Plain || token.holds_role())
    }

    /// This group, with other tokens inside.
    pub fn around(&self, inner: TokenStream) -> TokenStream {
        self.wrapped(match self.inner {
            Some((delimiter, _)) => group(delimiter, self.span(), inner),
            None => inner,
        })
    }

    /// Adds the brackets that a fragment needs. They are the macro's own, so lints pass over them.
    fn wrapped(&self, tokens: TokenStream) -> TokenStream {
        match self.role.get() {
            Role::Wrapped(delimiter) => group(delimiter, spans::at(self.span()), tokens),
            _ => tokens,
        }
    }

    pub fn span(&self) -> Span {
        self.tree.span()
    }

    pub fn site(&self) -> Site {
        Site { start: self.tree.span(), end: self.last_tree().span() }
    }
}

fn group(delimiter: Delimiter, span: Span, inner: TokenStream) -> TokenStream {
    let mut group = Group::new(delimiter, inner);
    group.set_span(span);
    TokenTree::Group(group).into()
}

impl ToTokens for Token {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self.role.get() {
            _ if (self.is_fragment || self.holds_fragment) && self.holds_role() => {
                tokens.extend(self.around(stream(self.contents())));
            }
            Role::Wrapped(_) => tokens.extend(self.wrapped(self.trees().collect())),
            Role::Turbofish => tokens.extend(quote!(::).into_iter().chain(self.trees())),
            _ => tokens.extend(self.trees()),
        }
    }
}

/// The tokens for the output. The last one can't join what comes after it, as `128..` would join `=>`.
pub fn stream(tokens: &[Token]) -> TokenStream {
    let [others @ .., last] = tokens else { return TokenStream::new() };
    let mut last = last.clone();
    if let TokenTree::Punct(punct) = last.tail.last_mut().unwrap_or(&mut last.tree) {
        let span = punct.span();
        *punct = Punct::new(punct.as_char(), Spacing::Alone);
        punct.set_span(span);
    }
    quote!(#(#others)* #last)
}

pub fn site(tokens: &[Token]) -> Site {
    match (tokens.first(), tokens.last()) {
        (Some(first), Some(last)) => first.site().to(last.site()),
        _ => Site::of(Span::call_site()),
    }
}

/// Looks through the invisible group around a whole fragment.
pub fn unwrapped(tokens: &[Token]) -> &[Token] {
    match tokens {
        [only] if only.is_invisible_group() && !only.is_unread => unwrapped(only.contents()),
        _ => tokens,
    }
}

/// Calls `visit` on every token at any depth.
pub fn walk<'t>(tokens: &'t [Token], visit: &mut dyn FnMut(&'t Token)) {
    for token in tokens {
        visit(token);
        walk(token.contents(), visit);
    }
}

pub fn first_unread(tokens: &[Token]) -> Option<&Token> {
    tokens.iter().find_map(|token| {
        if token.is_unread { Some(token) } else { first_unread(token.contents()) }
    })
}

/// Where the first of these words or operators stands, outside all groups.
pub fn position(tokens: &[Token], texts: &[&str]) -> Option<usize> {
    let mut index = 0;
    while !tokens.get(index)?.is_any(texts) {
        index += 1;
    }
    Some(index)
}

/// The parts between separators outside all groups, the empty ones too.
pub fn split<'t>(mut tokens: &'t [Token], separator: &str) -> Vec<&'t [Token]> {
    let mut parts = Vec::new();
    while let Some(end) = position(tokens, &[separator]) {
        parts.push(&tokens[..end]);
        tokens = &tokens[end + 1..];
    }
    parts.push(tokens);
    parts
}

/// The items of a list, which may end with a comma.
pub fn list(tokens: &[Token]) -> Vec<&[Token]> {
    let mut items = split(tokens, ",");
    if let Some([]) = items.last() {
        items.pop();
    }
    items
}
