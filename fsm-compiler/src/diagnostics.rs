//! Errors and warnings, collected so that one build reports them all.

use proc_macro2::{Ident, Span};
use std::fmt::{self, Arguments, Display};

/// `error!(found, site, "format", …)`
macro_rules! error {
    ($found:expr, $site:expr, $($message:tt)*) => { $found.error($site, format_args!($($message)*)) };
}

/// Adds a note to the error just reported, at the other place that the error concerns.
macro_rules! other_side {
    ($found:expr, $site:expr, $($note:tt)*) => { $found.other_side($site, format_args!($($note)*)) };
}

/// The place of some tokens in the user's source. Stable Rust can't join spans, so a site keeps the
/// spans of the first token and the last.
#[derive(Clone, Copy)]
pub struct Site {
    pub start: Span,
    pub end: Span,
}

impl Site {
    pub fn of(span: Span) -> Site {
        Site { start: span, end: span }
    }

    pub fn to(self, last: Site) -> Site {
        Site { start: self.start, end: last.end }
    }
}

/// One error or warning. `emit/diagnostics.rs` turns it into an item that makes rustc print it.
pub struct Diagnostic {
    pub site: Site,
    pub message: String,
    pub warning: Option<Warning>,
    /// The bare words in patterns that the error depends on. Only rustc can tell whether such a
    /// word is a binding or a constant. So if there are any, rustc decides whether to raise the
    /// error.
    pub words: Vec<Ident>,
    pub applies: Applies,
}

#[derive(Clone, Copy)]
pub struct Warning {
    pub lint: &'static str,
}

/// When an error that depends on bare words is raised.
#[derive(Clone, Copy)]
pub enum Applies {
    IfAllBind,
    IfAnyIsConstant,
}

/// The errors and warnings so far. Most functions take this as the parameter `found`.
#[derive(Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostic {
    pub fn is_sure_error(&self) -> bool {
        self.warning.is_none() && self.words.is_empty()
    }
}

impl Diagnostics {
    pub fn error(&mut self, site: Site, message: Arguments<'_>) {
        self.error_if(Applies::IfAllBind, &[], site, message);
    }

    pub fn error_if(&mut self, applies: Applies, words: &[Ident], site: Site, text: Arguments<'_>) {
        if matches!(applies, Applies::IfAllBind) || !words.is_empty() {
            let (message, words) = (fmt::format(text), words.to_vec());
            self.0.push(Diagnostic { site, message, warning: None, words, applies });
        }
    }

    pub fn warn(&mut self, warning: Warning, site: Site, message: Arguments<'_>) {
        self.error(site, message);
        let last = self.0.len() - 1;
        self.0[last].warning = Some(warning);
    }

    pub fn other_side(&mut self, site: Site, note: Arguments<'_>) {
        let [.., last] = &self.0[..] else { return };
        let (message, words) = (format!("note: {note}"), last.words.clone());
        self.0.push(Diagnostic { site, message, words, ..*last });
    }

    /// Whether there is an error for sure.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|found| found.is_sure_error())
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'c>(word: &str, candidates: &[&'c str]) -> Option<&'c str> {
    let lower = word.to_lowercase();
    let (mut best, mut limit) = (None, (word.chars().count() / 3).max(1) + 1);
    for &candidate in candidates {
        let distance = strsim::osa_distance(&lower, &candidate.to_lowercase());
        if distance < limit {
            (best, limit) = (Some(candidate), distance);
        }
    }
    best
}

/// "did you mean `x`?" if there is a guess, or else the advice.
pub struct Suggestion<'a>(pub Option<&'a str>, pub Arguments<'a>);

impl Display for Suggestion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(guess) => write!(f, "did you mean `{guess}`?"),
            None => f.write_fmt(self.1),
        }
    }
}

/// Names in backticks: "`a`, `b` and `c`".
pub struct Listed<'a>(pub &'a [&'a str]);

impl Display for Listed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for index in 0..self.0.len() {
            let is_last = index + 1 == self.0.len();
            let joint = if index == 0 {
                ""
            } else if is_last {
                " and "
            } else {
                ", "
            };
            write!(f, "{joint}`{}`", self.0[index])?;
        }
        Ok(())
    }
}

/// Whether a lint is ignored, gives a warning or gives an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Allow,
    Warn,
    Deny,
}
