//! Graphviz's `dot`. A state with children is a cluster, whose arrows attach to a point inside it.

use super::diagram::{Arrow, Diagram, Escape, indent};
use super::{Kind, State};
use core::fmt::{self, Formatter, Write};
use fsm_chart::{MACHINE, NodeId, Tree};

const ESCAPE: Escape = Escape { text: escape, line_break: "\\n" };
const ACTIVE: &str = "#ffe08a";

pub(super) fn write(diagram: &Diagram<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    let chart = diagram.chart;
    writeln!(f, "digraph \"{}\" {{", chart.name())?;
    f.write_str(
        "    graph [compound=true, fontname=Helvetica, labeljust=l, nodesep=0.5, ranksep=0.6];\n",
    )?;
    f.write_str(
        "    node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];\n",
    )?;
    f.write_str("    edge [fontname=Helvetica, fontsize=11];\n")?;
    if diagram.has_any_state() {
        f.write_str("    s0 [style=\"rounded,dashed\", label=\"any state")?;
        diagram.write_inner_lines(&chart.machine(), &ESCAPE, f)?;
        f.write_str("\"];\n")?;
    }
    diagram.children(MACHINE).try_for_each(|state| write_state(diagram, state, 1, f))?;
    f.write_str("    start0 [shape=point, width=0.15, fillcolor=black];\n")?;
    for owner in [&chart.machine()].into_iter().chain(chart.states) {
        let from = if owner.is_history() { "s" } else { "start" };
        for &target in owner.own().initial.all() {
            write!(f, "    {from}{} -> s{} [", owner.id.0, target.0)?;
            write_end(diagram, "lhead", target, MACHINE, f)?;
            f.write_str("arrowsize=0.7];\n")?;
        }
    }
    diagram.each_arrow(&mut |arrow| {
        write!(f, "    s{} -> s{} [", arrow.source.0, arrow.target.0)?;
        write_end(diagram, "ltail", arrow.source, arrow.target, f)?;
        write_end(diagram, "lhead", arrow.target, arrow.source, f)?;
        f.write_str("label=\" ")?;
        diagram.write_label(arrow, &ESCAPE, f)?;
        f.write_str(" \"];\n")
    })?;
    f.write_str("}\n")
}

/// Clips an arrow at a cluster's border, unless its other end is inside.
fn write_end(
    diagram: &Diagram<'_>,
    end: &str,
    state: NodeId,
    other: NodeId,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    if diagram.has_children(state) && !diagram.chart.data.holds(state, other) {
        write!(f, "{end}=cluster{}, ", state.0)?;
    }
    Ok(())
}

fn write_state(
    diagram: &Diagram<'_>,
    state: &State,
    depth: usize,
    f: &mut Formatter<'_>,
) -> fmt::Result {
    let (tree, number) = (diagram.chart.data, state.id.0);
    let is_region = tree.is_region(state.id);
    let dashes = if is_region { ",dashed" } else { "" };
    indent(depth, f)?;
    if !diagram.has_children(state.id) {
        match state.kind() {
            Kind::History => write!(f, "s{number} [shape=oval, fontsize=11, label=\"H: ")?,
            Kind::DeepHistory => write!(f, "s{number} [shape=oval, fontsize=11, label=\"H*: ")?,
            Kind::Final => write!(f, "s{number} [peripheries=2, label=\"")?,
            _ if is_region => write!(f, "s{number} [style=\"rounded,filled,dashed\", label=\"")?,
            _ => write!(f, "s{number} [label=\"")?,
        }
        write_title(diagram, state, f)?;
        if diagram.is_active(state) {
            write!(f, ", fillcolor=\"{ACTIVE}\"")?;
        }
        return f.write_str("];\n");
    }
    write!(f, "subgraph cluster{number} {{ label=\"")?;
    write_title(diagram, state, f)?;
    let fill = if diagram.is_active(state) { "#fff6d9" } else { "#f6f6f6" };
    writeln!(f, "; style=\"rounded,filled{dashes}\"; fillcolor=\"{fill}\"; margin=14;")?;
    // The point is drawn only where an arrow would otherwise start or end in thin air.
    let mut has_inward_arrow = false;
    diagram.each_arrow(&mut |Arrow { source, target }| {
        has_inward_arrow |= source == state.id && tree.holds(source, target)
            || target == state.id && tree.holds(target, source);
        Ok(())
    })?;
    let look = if has_inward_arrow { "style=solid, width=0.1" } else { "style=invis, width=0" };
    indent(depth + 1, f)?;
    writeln!(f, "s{number} [shape=point, {look}];")?;
    if state.initial().next().is_some() {
        indent(depth + 1, f)?;
        writeln!(f, "start{number} [shape=point, width=0.15, fillcolor=black];")?;
    }
    diagram.children(state.id).try_for_each(|child| write_state(diagram, child, depth + 1, f))?;
    indent(depth, f)?;
    f.write_str("}\n")
}

fn write_title(diagram: &Diagram<'_>, state: &State, f: &mut Formatter<'_>) -> fmt::Result {
    escape(state.name(), f)?;
    diagram.write_inner_lines(state, &ESCAPE, f)?;
    f.write_char('"')
}

fn escape(text: &str, f: &mut dyn Write) -> fmt::Result {
    text.chars().try_for_each(|c| match c {
        '"' | '\\' => write!(f, "\\{c}"),
        // `dot` reads entities even in plain labels.
        '&' => f.write_str("&amp;"),
        _ if c.is_control() => f.write_char(' '),
        _ => f.write_char(c),
    })
}
