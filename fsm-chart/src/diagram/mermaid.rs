//! Mermaid's `stateDiagram-v2`, for versions 11 to 13.
//!
//! Version 11 drops an arrow between a state and one inside it, and lets a long title run over what
//! is inside. So such a state gets a dashed stand-in within itself, which takes both.

use super::{Diagram, Escape, indent};
use crate::{Kind, MACHINE, NodeId, Tree};
use core::fmt::{self, Write};

const ON_ARROW: Escape = Escape { text: escape, line_break: "<br>" };
const IN_STATE: Escape = Escape { text: escape_twice, line_break: "<br>" };

impl Diagram<'_> {
    #[inline]
    pub fn write_mermaid(self, f: &mut dyn Write) -> fmt::Result {
        let chart = self.chart;
        f.write_str("stateDiagram-v2\n")?;
        self.write_mermaid_inside(MACHINE, 1, f)?;
        // Within a state's braces, an arrow would pull its far end into that state.
        for owner in self.nodes().filter(|&owner| owner != MACHINE) {
            let from = if chart.is_history(owner) { "s" } else { "start" };
            for target in self.initial(owner).filter(|&state| chart.parent(state) != owner) {
                writeln!(f, "    {from}{} --> s{}", owner.0, target.0)?;
            }
        }
        for arrow in self.arrows() {
            let end = |state, other| if chart.is_inside(other, state) { "in" } else { "s" };
            let (source, target) = (arrow.source, arrow.target);
            write!(
                f,
                "    {}{} --> {}{} : ",
                end(source, target),
                source.0,
                end(target, source),
                target.0
            )?;
            self.write_label(arrow, &ON_ARROW, f)?;
            f.write_char('\n')?;
        }
        let stand_ins = self.nodes().filter(|&state| self.has_stand_in(state));
        for (place, state) in stand_ins.enumerate() {
            f.write_str(if place == 0 {
                "    classDef any stroke-dasharray:4 3,fill:none\n"
            } else {
                ""
            })?;
            writeln!(f, "    class in{} any", state.0)?;
        }
        let active = chart.below(MACHINE).filter(|&state| self.notes.is_active(state));
        for (place, state) in active.enumerate() {
            if place == 0 {
                f.write_str("    classDef active fill:#ffe08a,stroke:#b8860b,color:#000\n")?;
                f.write_str("    classDef around fill:#fff6d9,stroke:#b8860b,color:#000\n")?;
            }
            let class = if self.is_leaf(state) { "active" } else { "around" };
            writeln!(f, "    class s{} {class}", state.0)?;
        }
        Ok(())
    }

    #[inline]
    fn has_stand_in(self, state: NodeId) -> bool {
        !self.is_leaf(state) && (self.has_inner_lines(state) || self.has_inward_arrow(state))
    }

    #[inline]
    fn write_mermaid_inside(self, parent: NodeId, depth: usize, f: &mut dyn Write) -> fmt::Result {
        let chart = self.chart;
        if self.has_stand_in(parent) {
            indent(depth, f)?;
            f.write_str("state \"")?;
            escape_twice(
                if parent == MACHINE { "any state" } else { chart.states[parent.index()].name },
                f,
            )?;
            self.write_inner_lines(parent, &IN_STATE, f)?;
            writeln!(f, "\" as in{}", parent.0)?;
        }
        self.inner_states(parent)
            .try_for_each(|inner| self.write_mermaid_state(inner, depth, f))?;
        let is_near = |target: &NodeId| parent == MACHINE || chart.parent(*target) == parent;
        for target in self.initial(parent).filter(is_near) {
            indent(depth, f)?;
            writeln!(f, "[*] --> s{}", target.0)?;
        }
        if !self.initial(parent).all(|target| is_near(&target)) {
            indent(depth, f)?;
            writeln!(f, "state start{} <<choice>>", parent.0)?;
            indent(depth, f)?;
            writeln!(f, "[*] --> start{}", parent.0)?;
        }
        for inner in self.inner_states(parent).filter(|&inner| chart.is_final(inner)) {
            indent(depth, f)?;
            writeln!(f, "s{} --> [*]", inner.0)?;
        }
        Ok(())
    }

    #[inline]
    fn write_mermaid_state(self, state: NodeId, depth: usize, f: &mut dyn Write) -> fmt::Result {
        let declared = &self.chart.states[state.index()];
        indent(depth, f)?;
        f.write_str("state \"")?;
        escape_twice(declared.name, f)?;
        // Mermaid's own `--` between regions can't show their names.
        f.write_str(match declared.node.kind {
            Kind::Parallel => " (parallel)",
            Kind::History => " (H)",
            Kind::DeepHistory => " (H#42;)",
            Kind::Plain | Kind::Final => "",
        })?;
        if self.is_leaf(state) {
            self.write_inner_lines(state, &IN_STATE, f)?;
            return writeln!(f, "\" as s{}", state.0);
        }
        writeln!(f, "\" as s{} {{", state.0)?;
        self.write_mermaid_inside(state, depth + 1, f)?;
        indent(depth, f)?;
        f.write_str("}\n")
    }
}

/// Labels pass through Mermaid's parser, Markdown and HTML, so only what is safe in all stays.
#[inline]
fn escape(text: &str, f: &mut dyn Write) -> fmt::Result {
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_safe = match c {
            '_' => {
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
            }
            // `direction LR` is a statement wherever it stands.
            ' ' => !before
                .get(at.saturating_sub(9)..)
                .is_some_and(|word| word.eq_ignore_ascii_case("direction")),
            // Markdown makes a link of `www.ready`, as it does of `a@b.co`.
            '.' => !before
                .get(at.saturating_sub(3)..)
                .is_some_and(|word| word.eq_ignore_ascii_case("www")),
            ',' | '(' | ')' | '=' | '!' | '?' | '+' | '-' | '/' | '|' | '\'' => true,
            _ => c.is_alphanumeric(),
        };
        if is_safe { f.write_char(c)? } else { write!(f, "#{};", u32::from(c))? }
    }
    Ok(())
}

/// Version 11 decodes a state's text before it reads Markdown and formulas in it. A space of no
/// width keeps a sign from starting either.
#[inline]
fn escape_twice(text: &str, f: &mut dyn Write) -> fmt::Result {
    let mut start = 0;
    for (at, c) in text.char_indices() {
        let is_in_word = text[..at].ends_with(char::is_alphanumeric);
        let is_sign = match c {
            '_' => !is_in_word,
            'w' | 'W' => text[..at].ends_with(['w', 'W']) && text[at + 1..].starts_with('.'),
            ':' => text[at + 1..].starts_with('/'),
            _ => "*~$]@\\".contains(c),
        };
        if c == '`' {
            // Nothing keeps two of these from being read as code, so one that looks alike stands in.
            escape(&text[start..at], f)?;
            f.write_str("#715;")?;
            start = at + 1;
        } else if is_sign {
            escape(&text[start..=at], f)?;
            f.write_str("#65279;")?;
            start = at + 1;
        }
    }
    escape(&text[start..], f)
}
