//! A source file, the calls of `state_machine!` in it, and errors that point into it.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result};
use fsm_compiler::diagnostics::{Diagnostic, Site};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub const BOM: &str = "\u{feff}";

#[derive(Clone, Hash)]
pub struct Source {
    pub path: PathBuf,
    /// Without a byte order mark.
    pub text: String,
    pub has_bom: bool,
}

pub struct Call {
    /// Where the macro's name starts.
    pub start: usize,
    pub charts: Group,
    /// Whether it has `#[rustfmt::skip]`, or stands in something that has.
    pub is_skipped: bool,
}

/// Messages that show their lines of source.
#[derive(Debug)]
pub struct Located(pub String);

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)
            .with_context(|| format!("can't read {}", path.display()))?;
        Ok(Self::new(path, &text))
    }

    pub fn new(path: &Path, text: &str) -> Self {
        let bare = text.strip_prefix(BOM);
        Self {
            path: path.to_owned(),
            text: bare.unwrap_or(text).to_owned(),
            has_bom: bare.is_some(),
        }
    }

    pub fn may_have_charts(&self) -> bool {
        self.text.contains("state_machine")
    }

    /// Those in a `macro_rules!` that use its fragments aren't charts yet, and are left out.
    pub fn calls(&self) -> Result<Vec<Call>, Located> {
        let mut calls = Vec::new();
        if self.may_have_charts() {
            let tokens = self.text.parse().map_err(|error: proc_macro2::LexError| {
                self.error(
                    error.span().byte_range(),
                    "this is no Rust: a stray character, or a bracket, quote or comment that is never closed",
                )
            })?;
            find_calls(tokens, false, &mut calls);
        }
        Ok(calls)
    }

    pub fn error(&self, place: Range<usize>, message: &str) -> Located {
        Located(self.render(Level::ERROR, place, message))
    }

    pub fn show(&self, found: &Diagnostic) -> String {
        let (level, message) = match (found.message.strip_prefix("note: "), found.warning) {
            (Some(note), _) => (Level::NOTE, note),
            (None, Some(_)) => (Level::WARNING, &*found.message),
            (None, None) => (Level::ERROR, &*found.message),
        };
        self.render(level, range(found.site), message)
    }

    fn render(&self, level: Level<'_>, place: Range<usize>, message: &str) -> String {
        let snippet = Snippet::source(&self.text).path(self.path.to_string_lossy());
        let snippet = snippet.annotation(AnnotationKind::Primary.span(place));
        Renderer::plain().render(&[level.secondary_title(message).element(snippet)]) + "\n"
    }
}

impl Call {
    /// What the compiler takes, with each `(predicate)` that is decided and its answer.
    pub fn input(&self, known_cfg: TokenStream) -> TokenStream {
        let core = "fsm_core".parse().unwrap_or_default();
        let head =
            [core, known_cfg].map(|own| TokenTree::Group(Group::new(Delimiter::Bracket, own)));
        head.into_iter().chain(self.charts.stream()).collect()
    }
}

pub fn range(site: Site) -> Range<usize> {
    let (start, end) = (site.start.byte_range(), site.end.byte_range());
    start.start..end.end.max(start.end)
}

fn find_calls(tokens: TokenStream, around_is_skipped: bool, calls: &mut Vec<Call>) {
    let (tokens, mut is_skipped) = (Vec::from_iter(tokens), around_is_skipped);
    for (place, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            is_skipped &= around_is_skipped || token.to_string() != ";";
            continue;
        };
        match &tokens[..place] {
            [.., TokenTree::Ident(name), TokenTree::Punct(bang)]
                if name == "state_machine" && bang.as_char() == '!' =>
            {
                if !has_fragments(group.stream()) && !is_another_crates(&tokens[..place - 2], group)
                {
                    calls.push(Call {
                        start: name.span().byte_range().start,
                        charts: group.clone(),
                        is_skipped,
                    });
                }
            }
            _ => find_calls(group.stream(), is_skipped, calls),
        }
        is_skipped = match group.delimiter() {
            Delimiter::Bracket => {
                is_skipped || group.stream().to_string().replace(' ', "") == "rustfmt::skip"
            }
            Delimiter::Brace => around_is_skipped,
            _ => is_skipped,
        };
    }
}

/// Other crates have a `state_machine!` too. Ours has our path, or the word `machine`.
fn is_another_crates(path: &[TokenTree], input: &Group) -> bool {
    let has_word = input
        .stream()
        .into_iter()
        .any(|token| matches!(token, TokenTree::Ident(word) if word == "machine"));
    let is_named_ours = matches!(path, [.., TokenTree::Ident(name), _, _] if name == "fsm_core");
    !has_word && !is_named_ours
}

/// A `macro_rules!` in one of the chart's blocks has fragments of its own.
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

pub fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(Located(text)) => text.clone(),
        None => format!("error: {error:#}\n"),
    }
}

pub fn report(error: &anyhow::Error) {
    eprint!("{}", describe(error));
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Located {}
