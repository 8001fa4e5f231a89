//! Which charts of a file the user wants left alone.
//!
//! rustfmt has many ways to opt out, and some depend on its channel, so it is asked. Each chart is
//! replaced by a small, badly spaced call. If rustfmt leaves that call alone, so do we.

use super::program::Program;
use crate::calls::{Call, MACRO, Macro};
use crate::source::Source;
use anyhow::{Context, Result};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// rustfmt also leaves alone what it can't fit into a line, which would look like an opt-out.
const WIDE_LINES: [&str; 2] = ["--config", "max_width=10000"];

/// Says for each of the source's calls whether to format it.
pub fn wanted(source: &Source, inherited: &str, program: &Program) -> Result<Vec<bool>> {
    let calls = source.calls()?;
    let mut wanted = Vec::from_iter(calls.iter().map(|call| !call.has_hidden_skip));
    // To rustfmt, `fsm_core::state_machine` and `state_machine` differ. Naming either counts.
    let mut probes = vec![with_probes(source, &calls, |call| &call.path)];
    probes.push(with_probes(source, &calls, |_| MACRO));
    probes.dedup();
    for text in probes.iter().filter(|_| !calls.is_empty()) {
        let answer = program.format(&WIDE_LINES, &format!("{inherited}{text}"));
        let answer = answer.with_context(|| format!("can't format {}", source.path.display()))?;
        for (call, is_wanted) in calls.iter().zip(&mut wanted) {
            *is_wanted &= !answer.contains(&probe(&call.outermost));
        }
    }
    Ok(wanted)
}

fn with_probes(source: &Source, calls: &[Call], path: fn(&Macro) -> &str) -> String {
    let mut macros = Vec::from_iter(calls.iter().map(|call| &call.outermost));
    macros.dedup_by_key(|call| call.place.start);
    let mut text = source.text.clone();
    for call in macros.into_iter().rev() {
        // The lines stay, so that rustfmt's errors have the right numbers.
        let lines = "\n".repeat(text[call.place.clone()].matches('\n').count());
        text.replace_range(call.place.clone(), &format!("{}{}{lines}", path(call), probe(call)));
    }
    text
}

/// What follows the macro's path. rustfmt takes away the spaces before the `!`.
fn probe(call: &Macro) -> String {
    let (open, close) = match call.delimiter {
        Delimiter::Parenthesis => ('(', ')'),
        Delimiter::Bracket => ('[', ']'),
        Delimiter::Brace | Delimiter::None => ('{', '}'),
    };
    format!("  !{open}fsm_probe_{}{close}", call.place.start)
}

/// The attributes such as `#![rustfmt::skip::macros(html)]` at the top of a file.
pub fn crate_exemptions(text: &str) -> String {
    let tokens = Vec::from_iter(text.parse::<TokenStream>().unwrap_or_default());
    let attributes = tokens.chunks(3).map_while(|tokens| match tokens {
        [TokenTree::Punct(_), TokenTree::Punct(_), TokenTree::Group(attribute)] => Some(attribute),
        _ => None,
    });
    attributes.filter_map(exemption).collect()
}

/// Such attributes from anywhere in a file, as inner ones, for the Rust inside its charts.
pub fn all_exemptions(text: &str) -> String {
    fn search(tokens: TokenStream) -> String {
        let found = tokens.into_iter().filter_map(|token| match token {
            TokenTree::Group(group) => exemption(&group).or_else(|| Some(search(group.stream()))),
            _ => None,
        });
        found.collect()
    }
    search(text.parse().unwrap_or_default())
}

fn exemption(attribute: &Group) -> Option<String> {
    let text = (attribute.delimiter() == Delimiter::Bracket).then(|| attribute.to_string())?;
    let text = text.replace(' ', "");
    text.starts_with("[rustfmt::skip::").then(|| format!("#!{text}"))
}
