//! Where a chart's lines break.
//!
//! Braces stay on one line if what is inside starts on their line and all of it fits. Otherwise each
//! item gets its own. An item that is too long breaks before a clause, such as `if`, `do` or `=>`.

use super::outline::{Kind, Node};
use super::pieces;
use super::rustfmt::{Question, Rustfmt};
use super::style::Style;
use fsm_compiler::syntax::ast::Part;
use std::ops::Range;

const CLAUSES: [&str; 6] = ["if", "try", "do", "=>", "with", "emits"];

/// Writes the formatted text of one call of `state_machine!`.
pub struct Layout<'l> {
    source: &'l str,
    rustfmt: &'l mut Rustfmt,
    style: Style,
    text: String,
    /// How far the source has been written.
    written: usize,
    /// The indentation of the current line.
    level: usize,
}

/// What goes before the next token, unless a comment there needs more.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Nothing,
    Space,
    Line,
    /// A new line, after an empty one if the source has one.
    Item,
}

impl<'l> Layout<'l> {
    pub fn new(source: &'l str, rustfmt: &'l mut Rustfmt) -> Self {
        Self { source, style: rustfmt.style, rustfmt, text: String::new(), written: 0, level: 0 }
    }

    pub fn call(mut self, call: &Node, level: usize) -> String {
        (self.written, self.level) = (call.place.start, level);
        self.open_up(call);
        self.text
    }

    fn word(&self, node: &Node) -> &'l str {
        if let Kind::Word = node.kind { &self.source[node.place.clone()] } else { "" }
    }

    fn is_braces(&self, node: &Node) -> bool {
        let is_group = matches!(node.kind, Kind::Brackets(_) | Kind::Rust(Part::Block));
        is_group && self.source[node.place.start..].starts_with('{')
    }

    fn gap_between(&self, last: &Node, next: &Node) -> Gap {
        let is_attached = match next.kind {
            Kind::Word => [",", ";", ":", "."].contains(&self.word(next)),
            Kind::Brackets(_) => {
                !self.is_braces(next) && !["=>", "initial"].contains(&self.word(last))
            }
            Kind::Rust(part) => matches!(part, Part::Arguments | Part::Generics),
        };
        if is_attached || self.word(last) == "." { Gap::Nothing } else { Gap::Space }
    }

    fn has_comment(&self, gap: Range<usize>) -> bool {
        self.source[gap].contains('/')
    }

    fn starts_on_its_line(&self, braces: &Node) -> bool {
        let inside = &self.source[braces.place.start + 1..braces.place.end];
        !inside[..inside.len() - inside.trim_start().len()].contains('\n')
    }

    /// The nodes on one line, or `None` if they can't be joined.
    fn flat<'n>(&mut self, nodes: impl IntoIterator<Item = &'n Node>) -> Option<String> {
        let (mut line, mut last) = (String::new(), None::<&Node>);
        // Every node is looked at, so that rustfmt gets all questions at once.
        let mut is_flat = true;
        for node in nodes {
            if let Some(last) = last {
                is_flat &= !self.has_comment(last.place.end..node.place.start);
                let follows_item = [",", ";"].contains(&self.word(last)) && self.word(node) != ";";
                line += if follows_item || self.gap_between(last, node) == Gap::Space {
                    " "
                } else {
                    ""
                };
            }
            match self.flat_node(node) {
                Some(text) => line += &text,
                None => is_flat = false,
            }
            last = Some(node);
        }
        is_flat.then_some(line)
    }

    fn flat_node(&mut self, node: &Node) -> Option<String> {
        let (text, place) = (&self.source[node.place.clone()], &node.place);
        let (open, close) = match &node.kind {
            Kind::Word => return Some(text.to_owned()),
            Kind::Rust(Part::Block) => ("{", "}"),
            Kind::Rust(part) => {
                let text = self.rust(node, 1, 0);
                let text = if *part == Part::Where {
                    joined(&text, false)?
                } else {
                    text.trim_start().to_owned()
                };
                return (!text.contains('\n')).then_some(text);
            }
            Kind::Brackets(_) => (&text[..1], &text[text.len() - 1..]),
        };
        let inside = match &node.kind {
            Kind::Brackets(items) => {
                let mut nodes = items.iter().flatten();
                let ends = match (nodes.clone().next(), nodes.next_back()) {
                    (Some(first), Some(last)) => {
                        [place.start..first.place.start, last.place.end..place.end]
                    }
                    _ => [place.clone(), 0..0],
                };
                let inside = self.flat(items.iter().flatten());
                inside.filter(|_| !ends.into_iter().any(|gap| self.has_comment(gap)))?
            }
            _ => {
                let block = self.rust(node, 1, 0);
                joined(&block[1..block.len() - 1], true)?
            }
        };
        let padding = if open == "{" && !inside.is_empty() { " " } else { "" };
        let may = inside.is_empty() || self.starts_on_its_line(node);
        may.then(|| format!("{open}{padding}{inside}{padding}{close}"))
    }

    fn rust(&mut self, node: &Node, level: usize, offset: usize) -> String {
        let (text, Kind::Rust(part)) =
            (self.source[node.place.clone()].replace("\r\n", "\n"), &node.kind)
        else {
            unreachable!("only Rust goes to rustfmt")
        };
        // A duration such as `5s` is no Rust.
        if text.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            return text;
        }
        self.rustfmt.ask(Question { part: *part, text, level, offset }, &node.place)
    }

    fn column(&self) -> usize {
        self.style.width(self.text.rsplit('\n').next().unwrap_or_default())
    }

    fn fits(&self, column: usize, text: &str) -> bool {
        column + self.style.width(text) <= self.style.max_width
    }

    /// Writes the comments before `start`, and then the gap. A new line gets this indentation.
    fn advance(&mut self, start: usize, gap: Gap, level: usize) {
        let (mut needs_line, mut may_skip) = (false, gap == Gap::Item);
        for comment in pieces::comments(self.source, self.written..start) {
            let breaks = self.source[self.written..comment.start].matches('\n').count();
            if breaks > 0 {
                self.new_line(level, may_skip && breaks > 1);
                may_skip = matches!(gap, Gap::Line | Gap::Item);
            } else {
                self.text += " ";
            }
            self.text += &self.source[comment.clone()];
            (self.written, needs_line) = (comment.end, true);
        }
        let breaks = self.source[self.written..start].matches('\n').count();
        let starts_line =
            self.text.rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with("/*"));
        match gap {
            _ if needs_line
                && breaks == 0
                && (starts_line || matches!(gap, Gap::Nothing | Gap::Space)) =>
            {
                self.text += " ";
            }
            Gap::Nothing if !needs_line => {}
            Gap::Space if !needs_line => self.text += " ",
            _ => self.new_line(level, may_skip && breaks > 1),
        }
        self.written = start;
    }

    fn new_line(&mut self, level: usize, skips_one: bool) {
        self.text += if skips_one { "\n\n" } else { "\n" };
        self.text += &self.style.indent(level);
        self.level = level;
    }

    fn put(&mut self, text: &str, end: usize) {
        self.text += text;
        self.written = end;
    }

    /// Writes the brackets with each item on a line of its own.
    fn open_up(&mut self, brackets: &Node) {
        let (Kind::Brackets(items), Range { start, end }) =
            (&brackets.kind, brackets.place.clone())
        else {
            return;
        };
        let level = self.level;
        self.put(&self.source[start..start + 1], start + 1);
        for (number, item) in items.iter().enumerate() {
            self.advance(
                item[0].place.start,
                if number == 0 { Gap::Line } else { Gap::Item },
                level + 1,
            );
            self.item(item);
        }
        let last_comment = pieces::comments(self.source, self.written..end - 1).pop();
        if let Some(comment) = last_comment {
            self.advance(
                comment.end,
                if items.is_empty() { Gap::Line } else { Gap::Item },
                level + 1,
            );
            self.text.truncate(self.text.trim_end_matches([' ', '\t', '\n']).len());
            // White space at its end belongs to a line comment.
            let written = &self.source[comment];
            self.text += &written[written.trim_end_matches([' ', '\t']).len()..];
        }
        self.new_line(level, false);
        self.put(&self.source[end - 1..end], end);
    }

    fn item(&mut self, mut nodes: &[Node]) {
        let level = self.level;
        while let [attribute @ Node { kind: Kind::Rust(Part::Attribute), .. }, next, ..] = nodes {
            self.node(attribute, 0);
            self.advance(next.place.start, Gap::Line, level);
            nodes = &nodes[1..];
        }
        let starts_clause = |next: &Node| {
            CLAUSES.contains(&self.word(next)) || matches!(next.kind, Kind::Rust(Part::Where))
        };
        // Such a word may also be a name.
        let is_clause = |last: &Node, next: &Node| {
            starts_clause(next) && !["let", "child", "state", "context"].contains(&self.word(last))
        };
        let clauses = Vec::from_iter(nodes.chunk_by(|last, next| !is_clause(last, next)));
        let mut is_hanging = false;
        for (number, clause) in clauses.into_iter().enumerate() {
            if number > 0 {
                let gap =
                    if !is_hanging && self.goes_on(clause, level) { Gap::Space } else { Gap::Line };
                self.advance(clause[0].place.start, gap, level + 1);
            }
            self.clause(clause, level);
            let line = self.text.rsplit('\n').next().unwrap_or_default();
            is_hanging = self.style.level_of(line) > self.level;
        }
    }

    /// Whether a clause starts on the line that the last one has ended on.
    fn goes_on(&mut self, clause: &[Node], level: usize) -> bool {
        let (column, fresh) = (self.column() + 1, (level + 1) * self.style.tab_spaces);
        match self.flat(clause) {
            Some(line) if self.fits(column, &line) => return true,
            Some(line) if self.fits(fresh, &line) => return false,
            _ => {}
        }
        let Some(braces) = clause.iter().position(|node| self.is_braces(node)) else {
            return false;
        };
        self.flat(&clause[..braces]).is_some_and(|head| self.fits(column, &(head + " {")))
    }

    fn clause(&mut self, nodes: &[Node], level: usize) {
        for (number, node) in nodes.iter().enumerate() {
            if number > 0 {
                self.advance(
                    node.place.start,
                    self.gap_between(&nodes[number - 1], node),
                    level + 1,
                );
            }
            let is_last =
                matches!(&nodes[number + 1..], [end] if [",", ";"].contains(&self.word(end)));
            self.node(node, usize::from(is_last));
        }
    }

    fn node(&mut self, node: &Node, reserved: usize) {
        let column = self.column();
        match (self.flat_node(node), &node.kind) {
            (Some(line), kind)
                if self.fits(column + reserved, &line) || matches!(kind, Kind::Word) =>
            {
                self.put(&line, node.place.end);
            }
            (Some(line), Kind::Brackets(items)) if items.len() < 2 && !self.is_braces(node) => {
                self.put(&line, node.place.end);
            }
            (_, Kind::Brackets(_)) => self.open_up(node),
            _ => {
                let offset = column.saturating_sub(self.level * self.style.tab_spaces);
                let text = self.rust(node, self.level, offset);
                if text.starts_with('\n') && self.text.ends_with(' ') && offset > 0 {
                    self.text.pop();
                }
                self.put(if offset > 0 { &text } else { text.trim_start() }, node.place.end);
            }
        }
    }
}

/// Joins the lines into one. Returns `None` if a line comment or a piece of several lines forbids
/// that, or if one of the statements is itself broken over lines.
fn joined(text: &str, are_statements: bool) -> Option<String> {
    let has_obstacle =
        |piece: pieces::Piece| text[piece.clone()].starts_with("//") || text[piece].contains('\n');
    let lines = Vec::from_iter(text.trim_end().lines().skip_while(|line| line.is_empty()));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let are_even = lines.iter().all(|line| !line.is_empty() && indent(line) == indent(lines[0]));
    let may = !pieces::of(text)?.into_iter().any(has_obstacle) && (are_even || !are_statements);
    may.then(|| Vec::from_iter(lines.iter().map(|line| line.trim())).join(" "))
}
