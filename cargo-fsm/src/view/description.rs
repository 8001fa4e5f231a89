//! What the page tells of a machine's states and transitions, beyond the picture.

use super::watched::{Shown, Watched};
use crate::picture::{branch_key, folds};
use crate::source::{self, Source};
use fsm_chart::{BranchId, Chart, NodeId, TransitionId, Tree};
use fsm_compiler::diagnostics::Site;
use fsm_compiler::rust::{Attrs, Token, Type};
use fsm_compiler::syntax::{self, Purpose, ast::Part};
use proc_macro2::TokenStream;
use serde::Serialize;
use std::ops::Range;

#[derive(Serialize)]
pub struct Description<'d> {
    /// The machine comes first. A state's place here is its number in the picture.
    states: Vec<State<'d>>,
    branches: Vec<Branch>,
    children: Vec<Child<'d>>,
    /// The states that are folded at first.
    overview: Vec<&'d str>,
    /// The messages of the false claims that come with a run.
    runs: Vec<&'d str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct State<'d> {
    name: &'d str,
    parent: u16,
    is_leaf: bool,
    doc: String,
    code: String,
    /// Such as `src/door.rs:12`.
    place: String,
}

#[derive(Serialize)]
struct Branch {
    key: String,
    source: u16,
    targets: Vec<u16>,
    /// Such as `on Unlock(tried) if tried == *code`.
    text: String,
}

#[derive(Serialize)]
struct Child<'d> {
    state: u16,
    name: &'d str,
    /// The label of its machine, if that is in the files.
    machine: Option<&'d str>,
}

pub fn of<'d>(shown: &'d Shown, watched: &'d Watched) -> Description<'d> {
    let (model, items) = (&shown.machine.model, items(&shown.source));
    let children = model.all_children().map(|id| Child {
        state: model.child_state(id).0,
        name: &model.child_name(id).text,
        machine: watched.named(type_name(&model[id].ty), shown).map(|found| found.label.as_str()),
    });
    let messages = shown.machine.found.iter().map(|diagnostic| diagnostic.message.as_str());
    Description {
        states: model.tree.nodes().map(|node| state(shown, node, &items)).collect(),
        branches: model.with_chart(branches),
        children: children.collect(),
        overview: folds::overview(model)
            .into_iter()
            .map(|state| model.name(state).text.as_str())
            .collect(),
        runs: messages.filter(|message| message.contains("\n  1. ")).collect(),
    }
}

/// Where each item of the file's charts stands, with its attributes, in written order.
fn items(source: &Source) -> Vec<Range<usize>> {
    let calls = source.calls().unwrap_or_default();
    let parts = calls
        .iter()
        .flat_map(|call| syntax::parse(call.input(TokenStream::new()), Purpose::Formatter).parts);
    let mut items = Vec::from_iter(
        parts.filter(|&(part, _)| part == Part::Item).map(|(_, site)| source::range(site)),
    );
    items.sort_by_key(|item| item.start);
    items
}

fn state<'d>(shown: &'d Shown, node: NodeId, items: &[Range<usize>]) -> State<'d> {
    let (model, source) = (&shown.machine.model, &shown.source);
    let (state, site) = (&model[node], model[node].name.site());
    State {
        name: &state.name.text,
        parent: model.tree.parent(node).0,
        is_leaf: model.tree.is_leaf(node),
        doc: doc(&state.attrs),
        code: code(&source.text, site, items),
        place: format!("{}:{}", source.path.display(), site.start.start().line),
    }
}

/// The item that has this name, moved to the left margin and without its doc comment.
fn code(text: &str, name: Site, items: &[Range<usize>]) -> String {
    let at = source::range(name).start;
    let earlier = &items[..items.partition_point(|item| item.start <= at)];
    let Some(item) = earlier.iter().rfind(|item| item.contains(&at)) else { return String::new() };
    let line = text[..item.start].rsplit('\n').next().unwrap_or_default();
    let margin = &line[..line.len() - line.trim_start().len()];
    let lines = text[item.clone()].lines().map(|line| line.strip_prefix(margin).unwrap_or(line));
    Vec::from_iter(lines.skip_while(|line| line.starts_with("///"))).join("\n")
}

fn doc(attrs: &Attrs) -> String {
    let lines = attrs.forwarded.iter().filter_map(|attr| {
        let [_, _, text] = &attr.meta[..] else { return None };
        let text =
            syn::parse_str::<syn::LitStr>(&text.text).ok().filter(|_| attr.is("doc"))?.value();
        Some(text.strip_prefix(' ').unwrap_or(&text).to_owned())
    });
    Vec::from_iter(lines).join("\n")
}

fn branches(chart: &Chart<'_>) -> Vec<Branch> {
    let mut all = Vec::new();
    for (index, declared) in chart.transitions.iter().enumerate() {
        let guard = declared.guard.map(|guard| format!(" if {guard}")).unwrap_or_default();
        for (number, branch) in declared.branches.all().iter().enumerate() {
            let arm = branch.arm.map(|arm| format!(", when {arm}")).unwrap_or_default();
            all.push(Branch {
                key: branch_key(BranchId { transition: TransitionId::at(index), number }),
                source: declared.source.0,
                targets: branch.targets.all().iter().map(|target| target.0).collect(),
                text: format!("{}{}{guard}{arm}", declared.words(), chart.text_of(declared)),
            });
        }
    }
    all
}

/// `Link` for `net::Link<T>`.
fn type_name(ty: &Type) -> &str {
    let path = ty.bare().iter().take_while(|token| !token.is("<"));
    path.filter(|token| !token.is("::")).last().map_or("", Token::word)
}
