//! The machine's documentation: the user's own, then its transitions as a table.

use super::Printer;
use super::types::doc;
use crate::writer::{Piece, Text, Writer};
use fsm_chart::{Branch, MACHINE, NodeId, Transition, Trigger};

/// A line each reads best, but thousands of attributes slow the compiler down.
const MOST_SEPARATE_ROWS: usize = 100;

impl Printer<'_> {
    pub(super) fn machine_docs(&self, out: &mut Writer) {
        let (attrs, transitions) = (self.layout[MACHINE].attrs, self.program.chart.transitions);
        for attr in &attrs.forwarded {
            if attr.is("doc") {
                attr.write(out);
            }
        }
        if !attrs.has("doc") {
            doc(out, format_args!("The `{}` state machine.", self.machine));
        }
        if transitions.is_empty() {
            return;
        }
        put!(
            out,
            r##"#[doc = ""] #[doc = " | In | On | If | To |"] #[doc = " |---|---|---|---|"]"##
        );
        let mut rows = String::new();
        for transition in transitions {
            for branch in transition.branches.all() {
                rows.push_str(if rows.is_empty() { " | " } else { "\n | " });
                self.row(&mut rows, transition, branch);
                if transitions.len() <= MOST_SEPARATE_ROWS {
                    put!(out, "#[doc = #row]", Text(&std::mem::take(&mut rows)));
                }
            }
        }
        if !rows.is_empty() {
            put!(out, "#[doc = #rows]", Text(&rows));
        }
    }

    fn row(&self, row: &mut String, transition: &Transition<'_>, branch: &Branch<'_>) {
        if transition.source == MACHINE {
            row.push_str("any state");
        } else {
            cell(row, &self.layout[transition.source].name.text);
        }
        row.push_str(" | ");
        match transition.trigger {
            Trigger::Event if transition.forwards() => {
                cell(row, &format!("forward {}", transition.text))
            }
            Trigger::Event | Trigger::ChildDone => cell(row, transition.text),
            Trigger::After => cell(row, &format!("{}{}", transition.words(), transition.text)),
            Trigger::Always => cell(row, "always"),
            Trigger::Update => cell(row, "update"),
            Trigger::Done => cell(row, &format!("done{}", transition.text)),
        }
        row.push_str(" | ");
        if let Some(guard) = transition.guard {
            cell(row, guard);
        }
        if let Some(arm) = branch.arm {
            row.push_str(if transition.guard.is_some() { ", " } else { "" });
            cell(row, arm);
        }
        row.push_str(" | ");
        match branch.targets.all() {
            [] => row.push_str("stay"),
            targets => cell(row, &self.target_text(targets)),
        }
        row.push_str(" |");
    }

    /// Such as `Idle` or `(Online, Busy)`.
    pub(super) fn target_text(&self, targets: &[NodeId]) -> String {
        let mut text = String::new();
        for &target in targets {
            text.push_str(if text.is_empty() { "" } else { ", " });
            text.push_str(&self.layout[target].name.text);
        }
        if targets.len() == 1 { text } else { format!("({text})") }
    }
}

/// Any text as a code span in a Markdown table.
fn cell(row: &mut String, text: &str) {
    let (mut longest_run, mut run, mut has_bar) = (0, 0, false);
    for &byte in text.as_bytes() {
        run = if byte == b'`' { run + 1 } else { 0 };
        longest_run = if run > longest_run { run } else { longest_run };
        has_bar |= byte == b'|';
    }
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    row.push_str(&fence);
    row.push_str(padding);
    if has_bar {
        for c in text.chars() {
            row.push_str(if c == '|' { "\\" } else { "" });
            row.push(c);
        }
    } else {
        row.push_str(text);
    }
    row.push_str(padding);
    row.push_str(&fence);
}
