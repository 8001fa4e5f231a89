//! Has rustfmt format the Rust inside a chart. Each piece is wrapped in an item that gives it its
//! indentation, and only the white space is taken from the result.

use super::pieces::{self, Piece};
use super::program::Program;
use super::style::Style;
use anyhow::Result;
use fsm_compiler::syntax::ast::Part;
use proc_macro2::TokenStream;
use similar::{Algorithm, DiffOp};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Collects the pieces of Rust that a layout needs formatted, so that one run of rustfmt can answer
/// many.
pub struct Rustfmt {
    program: Rc<Program>,
    /// The user's inner attributes that keep rustfmt away from certain macros and attributes.
    exemptions: String,
    pub style: Style,
    /// `None` for what rustfmt can't parse.
    answers: HashMap<Question, Option<String>>,
    open: Vec<Question>,
    pub unreadable: Option<Range<usize>>,
}

/// A piece of Rust to format, and where it will stand.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Question {
    pub part: Part,
    pub text: String,
    /// The indentation of the first line, at least 1.
    pub level: usize,
    /// How many columns stand before the text on that line, past the indentation.
    pub offset: usize,
}

impl Rustfmt {
    pub fn new(program: Rc<Program>, style: Style, exemptions: String) -> Self {
        let (answers, open) = Default::default();
        Self { program, exemptions, style, answers, open, unreadable: None }
    }

    /// Returns the formatted text if the question has been answered. Otherwise it returns the text
    /// as it is, and a new question waits for `answer`.
    pub fn ask(&mut self, question: Question, place: &Range<usize>) -> String {
        match self.answers.get(&question) {
            Some(Some(answer)) => return answer.clone(),
            Some(None) => _ = self.unreadable.get_or_insert(place.clone()),
            None => self.open.push(question.clone()),
        }
        question.text
    }

    /// Has rustfmt answer the open questions. Returns whether there were any.
    pub fn answer(&mut self) -> Result<bool> {
        let open = std::mem::take(&mut self.open);
        self.answer_all(&open)?;
        Ok(!open.is_empty())
    }

    fn answer_all(&mut self, questions: &[Question]) -> Result<()> {
        if questions.is_empty() {
            return Ok(());
        }
        let wrapped =
            questions.iter().map(|question| question.wrapped(&question.prepared()) + "\n");
        let input = self.exemptions.clone() + &String::from_iter(wrapped);
        let output = self.program.run(["--config", "newline_style=Unix"], &input)?.ok();
        match (output.as_deref().and_then(modules), questions) {
            (Some(modules), _) if modules.len() == questions.len() => {
                for (question, module) in questions.iter().zip(modules) {
                    let answer = question.spaced_like(module).unwrap_or(question.text.clone());
                    self.answers.insert(question.clone(), Some(answer));
                }
            }
            // A comment in an odd place can make rustfmt print something that isn't Rust.
            (_, [only]) => _ = self.answers.insert(only.clone(), output.map(|_| only.text.clone())),
            _ => {
                let (some, others) = questions.split_at(questions.len() / 2);
                self.answer_all(some)?;
                self.answer_all(others)?;
            }
        }
        Ok(())
    }
}

/// The text of each `mod m { … }`.
fn modules(text: &str) -> Option<Vec<&str>> {
    let tokens = Vec::from_iter(text.parse::<TokenStream>().ok()?);
    let place = |tokens: &[proc_macro2::TokenTree]| {
        tokens[0].span().byte_range().start..tokens[2].span().byte_range().end
    };
    // An inner attribute is three tokens too.
    let modules = tokens.chunks_exact(3).filter(|tokens| tokens[0].to_string() == "mod");
    Some(modules.map(|tokens| &text[place(tokens)]).collect())
}

impl Question {
    /// The text that goes before and after the piece, to make a whole item of it.
    fn wrapper(&self) -> (String, String) {
        let is_chain = || {
            self.text
                .parse::<TokenStream>()
                .is_ok_and(|tokens| tokens.into_iter().any(|token| token.to_string() == "let"))
        };
        let name = |taken: usize| "x".repeat(self.offset.saturating_sub(taken).max(1));
        let (depth, before, after) = match self.part {
            Part::Expression if is_chain() => (1, "fn f() { if ".to_owned(), " {} }"),
            Part::Expression => (1, format!("fn f() {{ {} = ", name(3)), "; }"),
            Part::Arguments => (1, format!("fn f() {{ {}", name(0)), "; }"),
            Part::Pattern => (1, "fn f() { for ".to_owned(), " in x {} }"),
            Part::Variant => (1, "enum E { ".to_owned(), ", }"),
            Part::Block | Part::Item => (0, "fn f() ".to_owned(), ""),
            Part::Type => (0, format!("type {} = ", name(8)), ";"),
            Part::Attribute => (0, String::new(), " struct S;"),
            Part::Generics => (0, format!("struct {}", name(7)), ";"),
            Part::Where => (0, "struct S ".to_owned(), " {}"),
        };
        let modules = self.level.saturating_sub(depth).max(1);
        ("mod m { ".repeat(modules) + &before, after.to_owned() + &" }".repeat(modules))
    }

    fn wrapped(&self, text: &str) -> String {
        let (before, after) = self.wrapper();
        format!("{before}{text}{after}")
    }

    /// The text, changed so that rustfmt's layout suits the tokens and comments as they are.
    fn prepared(&self) -> String {
        let (mut text, mut next) = (self.text.clone(), self.text.len()..self.text.len());
        for piece in pieces::of(&self.text).unwrap_or_default().into_iter().rev() {
            let (written, gap) = (&self.text[piece.clone()], &self.text[piece.end..next.start]);
            // A last comma has to stay, so a comment keeps its list from being joined.
            if written == "," && gap.contains('\n') && [")", "]", "}"].contains(&&self.text[next]) {
                text.insert_str(piece.end, " //");
            }
            // A comment's later lines don't move, so they mustn't count as indentation.
            if written.starts_with("/*") {
                text.replace_range(piece.clone(), &written.replace('\n', " "));
            }
            next = piece;
        }
        text
    }

    /// The piece's own tokens and comments, with the white space of `model`, which is rustfmt's
    /// output. The result starts with white space if rustfmt has moved the piece to the next line.
    fn spaced_like(&self, model: &str) -> Option<String> {
        let (wrapped, (before, after)) = (self.wrapped(&self.text), self.wrapper());
        let (ours, theirs) = (pieces::of(&wrapped)?, pieces::of(model)?);
        let bare = |text: &str, all: &[Piece]| {
            Vec::from_iter(
                all.iter().map(|piece| String::from_iter(text[piece.clone()].split_whitespace())),
            )
        };
        let mut twins = vec![None; ours.len()];
        for change in similar::capture_diff_slices(
            Algorithm::Myers,
            &bare(&wrapped, &ours),
            &bare(model, &theirs),
        ) {
            if let DiffOp::Equal { old_index, new_index, len } = change {
                (0..len).for_each(|offset| twins[old_index + offset] = Some(new_index + offset));
            }
        }
        // Where rustfmt has added braces, two that close in a row look alike.
        let their_closers = pieces::closers(model, &theirs);
        for (opener, closer) in pieces::closers(&wrapped, &ours) {
            twins[closer] = twins[opener].and_then(|twin| their_closers.get(&twin).copied());
        }
        let gap_before =
            |twin: usize| Some(&model[theirs[twin.checked_sub(1)?].end..theirs[twin].start]);
        let gaps = Vec::from_iter(twins.iter().map(|twin| gap_before((*twin)?)));

        let mut text = String::new();
        for place in 1..ours.len() {
            let (last, piece) = (&ours[place - 1], &ours[place]);
            if piece.start < before.len() || piece.end > wrapped.len() - after.len() {
                continue;
            }
            let gap = match (gaps[place], &wrapped[piece.clone()]) {
                (Some(gap), _) if gaps[place - 1].is_some() || gap.contains('\n') => gap,
                (_, "," | ";") if !wrapped[last.clone()].starts_with("//") => "",
                // rustfmt has dropped or moved this piece or the last, so the written gap stays.
                _ => &wrapped[last.end..piece.start],
            };
            let is_moved = self.part == Part::Expression && gap.contains('\n');
            text += if !text.is_empty() || is_moved { gap } else { "" };
            text += &wrapped[piece.clone()];
        }
        pieces::are_same(&self.text, &text).then_some(text)
    }
}
