//! A source file, and errors that point into it.

use crate::brackets::{self, Imbalance};
use crate::calls::{self, Call};
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anyhow::{Context, Result};
use fsm_compiler::diagnostics::{Diagnostic, Site};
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
        self.text.contains(calls::MACRO)
    }

    /// The file's calls of `state_machine!`. A call that uses the fragments of a `macro_rules!`
    /// around it isn't a chart yet, and is left out.
    pub fn calls(&self) -> Result<Vec<Call>, Located> {
        if !self.may_have_charts() {
            return Ok(Vec::new());
        }
        self.text.parse().map(calls::find).map_err(|error: proc_macro2::LexError| {
            let place = error.span().byte_range();
            let is_bracket = self.text[place.start..].starts_with(['(', ')', '[', ']', '{', '}']);
            match is_bracket.then(|| brackets::imbalance(&self.text)).flatten() {
                Some(Imbalance { place, message }) => self.error(place, &message),
                None => self.error(
                    place,
                    "this is no Rust: a stray character, or a quote or comment that is never closed",
                ),
            }
        })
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

pub fn range(site: Site) -> Range<usize> {
    let (start, end) = (site.start.byte_range(), site.end.byte_range());
    start.start..end.end.max(start.end)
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
