//! Generated doc comments. The machine gets the user's doc comment, followed by a table of its
//! transitions.

use super::{Emitter, when};
use crate::model::{Branch, Model, Transition};
use fsm_chart::MACHINE;
use proc_macro2::TokenStream;
use quote::quote;

/// One attribute for each row reads best, but thousands slow rustc down. A longer table goes in one
/// attribute.
const MOST_SEPARATE_ROWS: usize = 100;

pub fn doc(text: &str) -> TokenStream {
    let text = format!(" {text}");
    quote!(#[doc = #text])
}

/// A doc comment that is there only for `missing_docs`.
pub fn doc_if_public(cx: &Emitter<'_>, text: &str) -> TokenStream {
    when(cx.model.vis.len() == 1, || doc(text))
}

pub fn of_machine(cx: &Emitter<'_>) -> TokenStream {
    let (attrs, transitions) = (&cx.model[MACHINE].attrs, &cx.model.transitions);
    let written = attrs.forwarded.iter().filter(|attr| attr.is("doc"));
    let fallback =
        when(!attrs.has("doc"), || doc(&format!("The `{}` state machine.", cx.names.label)));
    let rows = transitions.iter().flat_map(|transition| {
        transition.branches.iter().map(|branch| row(cx.model, transition, branch))
    });
    let mut rows: Vec<_> = rows.collect();
    if transitions.len() > MOST_SEPARATE_ROWS {
        rows = vec![rows.join("\n")];
    }
    let table = when(!transitions.is_empty(), || {
        quote! {
            #[doc = ""]
            #[doc = " | In | On | If | To |"]
            #[doc = " |---|---|---|---|"]
            #(#[doc = #rows])*
        }
    });
    quote!(#(#written)* #fallback #table)
}

fn row(model: &Model, transition: &Transition, branch: &Branch) -> String {
    let source = match transition.source {
        MACHINE => "any state".to_owned(),
        state => cell(&model.name(state).text),
    };
    let trigger = format!("{}{}", transition.words(), transition.text);
    let trigger = cell(trigger.strip_prefix("on ").unwrap_or(&trigger));
    let (guard, arm) = (
        transition.guard.as_ref().map(|guard| &guard.text),
        branch.pattern.as_ref().map(|_| &branch.text),
    );
    let conditions: Vec<_> = guard.into_iter().chain(arm).map(|text| cell(text)).collect();
    let target = match branch.targets() {
        [] => "stay".to_owned(),
        targets => cell(&model.target_text(targets)),
    };
    format!(" | {source} | {trigger} | {} | {target} |", conditions.join(", "))
}

/// Any text as a code span in a Markdown table.
fn cell(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", text.replace('|', "\\|"))
}
