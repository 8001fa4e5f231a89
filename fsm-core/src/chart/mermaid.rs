//! Mermaid's `stateDiagram-v2`.

use super::diagram::{Diagram, Escape, indent};
use super::{Kind, State};
use core::fmt::{self, Formatter, Write};

const ESCAPE: Escape = Escape { text: escape, line_break: "<br>" };

pub(super) fn write(diagram: &Diagram<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    let chart = diagram.chart;
    f.write_str("stateDiagram-v2\n")?;
    if diagram.has_any_state() {
        f.write_str("    state \"any state")?;
        diagram.write_inner_lines(&chart.machine(), &ESCAPE, f)?;
        f.write_str("\" as s0\n")?;
    }
    write_inside(diagram, &chart.machine(), 1, f)?;
    diagram.each_arrow(&mut |arrow| {
        write!(f, "    s{} --> s{} : ", arrow.source.0, arrow.target.0)?;
        diagram.write_label(arrow, &ESCAPE, f)?;
        f.write_char('\n')
    })?;
    if diagram.has_any_state() {
        f.write_str("    classDef any stroke-dasharray:4 3,fill:none\n    class s0 any\n")?;
    }
    let mut active = chart.states.iter().filter(|state| diagram.is_active(state)).peekable();
    if active.peek().is_some() {
        f.write_str("    classDef active fill:#ffe08a,stroke:#b8860b,color:#000\n")?;
        f.write_str("    classDef around fill:#fff6d9,stroke:#b8860b,color:#000\n")?;
    }
    active.try_for_each(|state| {
        let class = if diagram.has_children(state.id) { "around" } else { "active" };
        writeln!(f, "    class s{} {class}", state.id.0)
    })
}

fn write_inside(
    diagram: &Diagram<'_>,
    parent: &State,
    depth: usize,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let children = || diagram.children(parent.id);
    children().try_for_each(|child| write_state(diagram, child, depth, f))?;
    for target in parent.own().initial.all() {
        indent(depth, f)?;
        writeln!(f, "[*] --> s{}", target.0)?;
    }
    for child in children() {
        let number = child.id.0;
        if child.kind() == Kind::Final {
            indent(depth, f)?;
            writeln!(f, "s{number} --> [*]")?;
        }
        for target in child.own().initial.all().iter().filter(|_| child.is_history()) {
            indent(depth, f)?;
            writeln!(f, "s{number} --> s{}", target.0)?;
        }
    }
    Ok(())
}

fn write_state(
    diagram: &Diagram<'_>,
    state: &State,
    depth: usize,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let number = state.id.0;
    indent(depth, f)?;
    f.write_str("state \"")?;
    escape(state.name(), f)?;
    // Mermaid's own `--` between regions can't show their names.
    f.write_str(match state.kind() {
        Kind::Parallel => " (parallel)",
        Kind::History => " (H)",
        Kind::DeepHistory => " (H#42;)",
        Kind::Plain | Kind::Final => "",
    })?;
    diagram.write_inner_lines(state, &ESCAPE, f)?;
    write!(f, "\" as s{number}")?;
    if diagram.has_children(state.id) {
        f.write_str(" {\n")?;
        write_inside(diagram, state, depth + 1, f)?;
        indent(depth, f)?;
        f.write_char('}')?;
    }
    f.write_char('\n')
}

/// Labels pass through Mermaid's parser, Markdown and HTML, so only what is safe in all stays.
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
            '.' | ',' | '(' | ')' | '=' | '!' | '?' | '+' | '-' | '/' | '|' | '\'' | '@' => true,
            _ => c.is_alphanumeric(),
        };
        if is_safe { f.write_char(c)? } else { write!(f, "#{};", u32::from(c))? }
    }
    Ok(())
}
