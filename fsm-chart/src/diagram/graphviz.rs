//! Graphviz's `dot`. A state with inner states is a cluster, whose arrows attach to a point inside
//! it.

use super::{Arrow, Diagram, Escape, indent};
use crate::{Kind, MACHINE, NodeId, Tree};
use core::fmt::{self, Write};

const ESCAPE: Escape = Escape { text: escape, line_break: "\\n" };
/// Without `newrank`, `dot` ranks each cluster on its own. On large nested charts it then reports
/// "trouble in init_rank", and may lose arrows or crash.
const STYLES: &str =
    "    graph [compound=true, newrank=true, fontname=Helvetica, labeljust=l, nodesep=0.5, ranksep=0.6];
    node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];
    edge [fontname=Helvetica, fontsize=11];";

impl Diagram<'_> {
    #[inline]
    pub fn write_graphviz(self, f: &mut dyn Write) -> fmt::Result {
        let chart = self.chart;
        writeln!(f, "digraph \"{}\" {{\n{STYLES}", chart.states[0].name)?;
        if self.has_any_state() {
            f.write_str("    s0 [style=\"rounded,dashed\", label=\"any state")?;
            self.write_inner_lines(MACHINE, &ESCAPE, f)?;
            f.write_str("\"];\n")?;
        }
        self.inner_states(MACHINE).try_for_each(|state| self.write_node(state, 1, f))?;
        f.write_str("    start0 [shape=point, width=0.15, fillcolor=black];\n")?;
        for owner in self.nodes() {
            let from = if chart.is_history(owner) { "s" } else { "start" };
            for target in self.initial(owner) {
                write!(f, "    {from}{} -> s{} [", owner.0, target.0)?;
                self.write_end("lhead", target, MACHINE, f)?;
                f.write_str("arrowsize=0.7];\n")?;
            }
        }
        for arrow in self.arrows() {
            write!(f, "    s{} -> s{} [", arrow.source.0, arrow.target.0)?;
            self.write_end("ltail", arrow.source, arrow.target, f)?;
            self.write_end("lhead", arrow.target, arrow.source, f)?;
            f.write_str("label=\" ")?;
            self.write_label(arrow, &ESCAPE, f)?;
            f.write_str(" \"];\n")?;
        }
        f.write_str("}\n")
    }

    /// Clips an arrow at a cluster's border, unless its other end is inside.
    #[inline]
    fn write_end(self, end: &str, state: NodeId, other: NodeId, f: &mut dyn Write) -> fmt::Result {
        if !self.is_leaf(state) && !self.chart.holds(state, other) {
            write!(f, "{end}=cluster{}, ", state.0)?;
        }
        Ok(())
    }

    #[inline]
    fn write_node(self, state: NodeId, depth: usize, f: &mut dyn Write) -> fmt::Result {
        let (chart, number) = (self.chart, state.0);
        let (is_region, is_active) = (chart.is_region(state), self.notes.is_active(state));
        indent(depth, f)?;
        if self.is_leaf(state) {
            match chart.node(state).kind {
                Kind::History => write!(f, "s{number} [shape=oval, fontsize=11, label=\"H: ")?,
                Kind::DeepHistory => write!(f, "s{number} [shape=oval, fontsize=11, label=\"H*: ")?,
                Kind::Final => write!(f, "s{number} [peripheries=2, label=\"")?,
                _ if is_region => {
                    write!(f, "s{number} [style=\"rounded,filled,dashed\", label=\"")?
                }
                _ => write!(f, "s{number} [label=\"")?,
            }
            self.write_title(state, f)?;
            return f.write_str(if is_active { ", fillcolor=\"#ffe08a\"];\n" } else { "];\n" });
        }
        write!(f, "subgraph cluster{number} {{ label=\"")?;
        self.write_title(state, f)?;
        let dashes = if is_region { ",dashed" } else { "" };
        let fill = if is_active { "#fff6d9" } else { "#f6f6f6" };
        writeln!(f, "; style=\"rounded,filled{dashes}\"; fillcolor=\"{fill}\"; margin=14;")?;
        // The point is drawn only where an arrow would otherwise start or end in thin air.
        let loops = self.branches_of(Arrow { source: state, target: state }).next().is_some();
        let is_drawn = loops || self.has_inward_arrow(state);
        let style = if is_drawn { "style=solid, width=0.1" } else { "style=invis, width=0" };
        indent(depth + 1, f)?;
        writeln!(f, "s{number} [shape=point, {style}];")?;
        if self.initial(state).next().is_some() {
            indent(depth + 1, f)?;
            writeln!(f, "start{number} [shape=point, width=0.15, fillcolor=black];")?;
        }
        self.inner_states(state).try_for_each(|inner| self.write_node(inner, depth + 1, f))?;
        indent(depth, f)?;
        f.write_str("}\n")
    }

    #[inline]
    fn write_title(self, state: NodeId, f: &mut dyn Write) -> fmt::Result {
        escape(self.chart.states[state.index()].name, f)?;
        self.write_inner_lines(state, &ESCAPE, f)?;
        f.write_char('"')
    }
}

#[inline]
fn escape(text: &str, f: &mut dyn Write) -> fmt::Result {
    text.chars().try_for_each(|c| match c {
        '"' | '\\' => write!(f, "\\{c}"),
        // `dot` reads entities even in plain labels.
        '&' => f.write_str("&amp;"),
        _ if c.is_control() => f.write_char(' '),
        _ => f.write_char(c),
    })
}
