//! Finds the calls of `state_machine!` among a file's tokens.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::ops::Range;

pub const MACRO: &str = "state_machine";

/// One call of `state_machine!` in a file.
pub struct Call {
    /// Where the macro's name starts.
    pub start: usize,
    pub charts: Group,
    /// The names of the modules and functions around the call in its file.
    pub scope: Vec<String>,
    /// What rustfmt sees in the call's place: the call itself, or the outermost macro that holds
    /// it.
    pub outermost: Macro,
    /// Whether an attribute inside that outer macro asks to skip the call. rustfmt doesn't look
    /// there.
    pub has_hidden_skip: bool,
}

/// The call of any macro, or a `macro_rules!`.
#[derive(Clone)]
pub struct Macro {
    pub place: Range<usize>,
    pub path: String,
    pub delimiter: Delimiter,
}

#[derive(Clone, Default)]
struct Surroundings {
    scope: Vec<String>,
    outermost: Option<Macro>,
    has_hidden_skip: bool,
}

impl Call {
    /// The input for the compiler. `known_cfg` has each `(predicate)` that has been decided,
    /// followed by its answer.
    pub fn input(&self, known_cfg: TokenStream) -> TokenStream {
        let core = "fsm_core".parse().unwrap_or_default();
        let head = [core, known_cfg]
            .map(|tokens| TokenTree::Group(Group::new(Delimiter::Bracket, tokens)));
        head.into_iter().chain(self.charts.stream()).collect()
    }
}

impl Macro {
    /// The macro whose input is this group, if the tokens before the group end in one's name.
    fn with_input(input: &Group, before: &[TokenTree]) -> Option<Self> {
        let end = match before {
            [.., TokenTree::Ident(name), bang] if is(bang, "!") => {
                let is_negation =
                    ["if", "while", "match", "return"].iter().any(|keyword| name == keyword);
                (!is_negation).then_some(before.len() - 1)?
            }
            [.., word, bang, _] if is(word, "macro_rules") && is(bang, "!") => before.len() - 2,
            _ => return None,
        };
        let mut start = end - 1;
        while let [rest @ .., first, second] = &before[..start]
            && is(first, ":")
            && is(second, ":")
        {
            start = rest.len() - usize::from(matches!(rest.last(), Some(TokenTree::Ident(_))));
        }
        Some(Self {
            place: before[start].span().byte_range().start..input.span().byte_range().end,
            path: before[start..end].iter().map(TokenTree::to_string).collect(),
            delimiter: input.delimiter(),
        })
    }
}

pub fn find(tokens: TokenStream) -> Vec<Call> {
    let mut calls = Vec::new();
    search(tokens, Surroundings::default(), &mut calls);
    calls
}

fn search(tokens: TokenStream, mut around: Surroundings, calls: &mut Vec<Call>) {
    let tokens = Vec::from_iter(tokens);
    // `item` adds what the current item has said of itself so far: its name and its attributes.
    let mut item = around.clone();
    for (place, token) in tokens.iter().enumerate() {
        let before = &tokens[..place];
        match (before, token) {
            ([.., word], TokenTree::Ident(name)) if is(word, "mod") || is(word, "fn") => {
                item.scope.push(name.to_string());
            }
            ([.., hash], TokenTree::Group(attribute)) if is(hash, "#") => {
                item.has_hidden_skip |= around.outermost.is_some() && asks_to_skip(attribute);
            }
            ([.., hash, bang], TokenTree::Group(attribute)) if is(hash, "#") && is(bang, "!") => {
                around.has_hidden_skip |= around.outermost.is_some() && asks_to_skip(attribute);
                item = around.clone();
            }
            (_, TokenTree::Group(group)) => {
                search_group(group, before, item.clone(), calls);
                if group.delimiter() == Delimiter::Brace {
                    item = around.clone();
                }
            }
            _ if is(token, ";") => item = around.clone(),
            _ => {}
        }
    }
}

fn search_group(
    group: &Group,
    before: &[TokenTree],
    mut around: Surroundings,
    calls: &mut Vec<Call>,
) {
    around.outermost = around.outermost.or_else(|| Macro::with_input(group, before));
    match (before, around) {
        (
            [path @ .., name, bang],
            Surroundings { scope, outermost: Some(outermost), has_hidden_skip },
        ) if is(name, MACRO) && is(bang, "!") => {
            if !has_fragments(group.stream()) && !is_another_crates(path, group) {
                let (start, charts) = (name.span().byte_range().start, group.clone());
                calls.push(Call { start, charts, scope, outermost, has_hidden_skip });
            }
        }
        (_, around) => search(group.stream(), around, calls),
    }
}

/// Whether the token is this word or this mark.
fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}

fn asks_to_skip(attribute: &Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    match text.strip_prefix("rustfmt::skip::macros") {
        Some(names) => names.split(['(', ',', ')']).any(|name| name == MACRO),
        None => ["rustfmt::skip", "rustfmt_skip"]
            .iter()
            .any(|skip| text.trim_end_matches(')').ends_with(skip)),
    }
}

/// Whether the call is of another crate's `state_machine!`. A call of ours has the path `fsm_core`,
/// or the word `machine` in its input.
fn is_another_crates(path: &[TokenTree], input: &Group) -> bool {
    let has_word = input
        .stream()
        .into_iter()
        .any(|token| matches!(token, TokenTree::Ident(word) if word == "machine"));
    let is_named_ours = matches!(path, [.., TokenTree::Ident(name), _, _] if name == "fsm_core");
    !has_word && !is_named_ours
}

/// Whether the tokens use a `$fragment` of a macro around them. A `macro_rules!` in one of the
/// chart's blocks has fragments of its own, which don't count.
fn has_fragments(tokens: TokenStream) -> bool {
    let mut in_definition = false;
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => {
            !std::mem::take(&mut in_definition) && has_fragments(group.stream())
        }
        TokenTree::Punct(punct) => punct.as_char() == '$',
        other => {
            in_definition |= other.to_string() == "macro_rules";
            false
        }
    })
}
