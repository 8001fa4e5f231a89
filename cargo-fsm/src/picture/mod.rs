//! A machine as SVG, Mermaid or DOT.

pub mod folds;
mod layout;
mod svg;

use anyhow::Result;
use fsm_chart::diagram::{Diagram, Notes};
use fsm_chart::{BranchId, ChildId, NodeId};
use fsm_compiler::model::{Child, Model, State, Transition};
use fsm_compiler::rust::{Code, Type, text};
use std::collections::BTreeSet;

const LONGEST_ACTION: usize = 44;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Svg,
    Mermaid,
    Dot,
}

/// What a picture shows beyond the chart's data, such as fields and the text of blocks.
struct Details<'d> {
    is_brief: bool,
    folded: &'d BTreeSet<NodeId>,
    /// By state.
    lines: Vec<Vec<String>>,
    /// By transition and branch.
    actions: Vec<Vec<Option<String>>>,
    /// This field and the next are by child.
    machines: Vec<String>,
    arms: Vec<Vec<String>>,
}

impl Format {
    /// Each format with a file extension for it. The first extension of a format is the one that is
    /// written.
    pub const ALL: [(Format, &str); 5] = [
        (Self::Svg, "svg"),
        (Self::Mermaid, "mmd"),
        (Self::Dot, "dot"),
        (Self::Mermaid, "mermaid"),
        (Self::Dot, "gv"),
    ];
}

pub fn draw(
    model: &Model,
    format: Format,
    is_brief: bool,
    folded: &BTreeSet<NodeId>,
) -> Result<String> {
    let notes = &Details {
        is_brief,
        folded,
        lines: model.states.iter().map(|state| lines(model, state)).collect(),
        actions: model.transitions.iter().map(|transition| actions(model, transition)).collect(),
        machines: model.children.iter().map(|child| type_text(&child.ty)).collect(),
        arms: model.children.iter().map(|child| arms(model, child)).collect(),
    };
    model.with_chart(|chart| {
        let (diagram, mut text) = (Diagram { chart, notes }, String::new());
        match format {
            Format::Svg => svg::write(diagram, &layout::of(diagram)?, &mut text),
            Format::Mermaid => diagram.write_mermaid(&mut text),
            Format::Dot => diagram.write_graphviz(&mut text),
        }?;
        Ok(text)
    })
}

/// What a picture and the page call a branch.
pub fn branch_key(branch: BranchId) -> String {
    format!("{}.{}", branch.transition.0, branch.number)
}

fn lines(model: &Model, state: &State) -> Vec<String> {
    let fields = state.fields.map(|field| &model[field]).filter(|field| field.child.is_none());
    let blocks = [("enter", state.enter), ("exit", state.exit), ("update", state.update)];
    let blocks = blocks
        .into_iter()
        .filter_map(|(word, block)| Some(format!("{word} / {}", short([&model[block?].code])?)));
    fields.map(|field| format!("{}: {}", field.name, type_text(&field.ty))).chain(blocks).collect()
}

/// The compiler spaces `<` and `>` as operators.
fn type_text(ty: &Type) -> String {
    ty.text().replace(" < ", "<").replace(" >", ">")
}

fn actions(model: &Model, transition: &Transition) -> Vec<Option<String>> {
    let blocks = transition.branches.iter().map(|branch| [transition.try_block, branch.action]);
    blocks.map(|pair| short(pair.into_iter().flatten().map(|block| &model[block].code))).collect()
}

fn arms(model: &Model, child: &Child) -> Vec<String> {
    let lines = child.arms.iter().map(|arm| {
        let guard = arm.guard.map(|guard| format!(" [{}]", text(&model[guard].code.tokens)));
        let action = short([&model[arm.code].code]).map(|action| format!(" / {action}"));
        text(&arm.pattern.tokens) + &guard.unwrap_or_default() + &action.unwrap_or_default()
    });
    lines.collect()
}

/// The start of these blocks or expressions, unless they are empty.
fn short<'c>(blocks: impl IntoIterator<Item = &'c Code>) -> Option<String> {
    let inside = |code: &Code| match &code.tokens[..] {
        [block] if block.is_braces() => text(block.contents()),
        expression => text(expression),
    };
    let all = Vec::from_iter(blocks.into_iter().map(inside)).join(" ");
    let all = all.trim().trim_end_matches(';');
    if all.chars().count() <= LONGEST_ACTION {
        return Some(all.to_owned()).filter(|all| !all.is_empty());
    }
    let start = String::from_iter(all.chars().take(LONGEST_ACTION - 2));
    let end =
        start.rfind("; ").map(|end| end + 2).or(start.rfind([' ', '(', '.']).map(|end| end + 1));
    Some(format!("{}…", &start[..end.unwrap_or(start.len())]))
}

impl Notes for Details<'_> {
    fn is_active(&self, _: NodeId) -> bool {
        false
    }

    fn machine_of(&self, child: ChildId) -> &str {
        &self.machines[child.index()]
    }

    fn details(&self, state: NodeId, line: usize) -> Option<&str> {
        self.lines[state.index()].get(line).map(String::as_str)
    }

    fn action(&self, branch: BranchId) -> Option<&str> {
        self.actions[branch.transition.index()][branch.number].as_deref()
    }

    fn arm(&self, child: ChildId, number: usize) -> Option<&str> {
        self.arms[child.index()].get(number).map(String::as_str)
    }

    fn is_folded(&self, state: NodeId) -> bool {
        self.folded.contains(&state)
    }

    fn is_brief(&self) -> bool {
        self.is_brief
    }
}
