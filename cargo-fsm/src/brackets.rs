//! Finds where a bracket is missing, or is one too many.
//!
//! Counting brackets finds only the outermost one that is left open. The indentation says more: a
//! bracket that has lost its partner takes the one that lines up with the bracket around it.

use rustc_lexer::TokenKind;
use std::ops::Range;

pub struct Imbalance {
    pub place: Range<usize>,
    pub message: String,
}

#[derive(Clone)]
struct Opening {
    at: usize,
    closer: char,
    /// The indentation of the bracket's line.
    indent: usize,
    /// Where the code that is indented under the bracket ends.
    body_end: Option<usize>,
    /// The innermost opening inside it that has taken the closer which lines up with this one.
    thief: Option<Box<Opening>>,
}

pub fn imbalance(text: &str) -> Option<Imbalance> {
    let (mut open, mut early_closer) = (Vec::<Opening>::new(), None);
    let (mut end, mut last_end, mut indent) = (0, 0, 0);
    for token in rustc_lexer::tokenize(text) {
        let at = end;
        end += token.len;
        if let TokenKind::Whitespace | TokenKind::LineComment | TokenKind::BlockComment { .. } =
            token.kind
        {
            continue;
        }
        let line_start = text[last_end..at].rfind('\n').map(|newline| last_end + newline + 1);
        if let Some(line_start) = line_start {
            indent = at - line_start;
            if let Some(top) = open.last_mut().filter(|top| indent <= top.indent) {
                top.body_end.get_or_insert(last_end);
            }
        }
        let opening = |closer| Opening { at, closer, indent, body_end: None, thief: None };
        match &text[at..end] {
            "(" => open.push(opening(')')),
            "[" => open.push(opening(']')),
            "{" => open.push(opening('}')),
            closer @ (")" | "]" | "}") => {
                let Some(mut opening) = open.pop() else {
                    let at = early_closer.unwrap_or(at);
                    let message = format!("this `{}` closes nothing; remove it", &text[at..=at]);
                    return Some(Imbalance { place: at..at + 1, message });
                };
                if !closer.starts_with(opening.closer) {
                    return Some(opening.unclosed(text, last_end));
                }
                if line_start.is_some() && indent > opening.indent {
                    early_closer.get_or_insert(at);
                }
                let is_stolen = |around: &&mut Opening| {
                    line_start.is_some() && around.indent == indent && indent < opening.indent
                };
                if let Some(around) = open.last_mut().filter(is_stolen) {
                    around.thief.get_or_insert(opening.thief.take().unwrap_or(Box::new(opening)));
                }
            }
            _ => {}
        }
        last_end = end;
    }
    open.pop().map(|opening| opening.unclosed(text, last_end))
}

impl Opening {
    fn unclosed(self, text: &str, last_end: usize) -> Imbalance {
        let Opening { at, closer, body_end, .. } = *self.thief.clone().unwrap_or(Box::new(self));
        let (line, end) = (text[..=at].lines().count(), body_end.unwrap_or(last_end));
        let message = format!(
            "the `{}` on line {line} is never closed; a `{closer}` seems to be missing here",
            &text[at..=at]
        );
        Imbalance { place: end..end, message }
    }
}
