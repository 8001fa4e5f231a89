//! Tests of the compiler as a function from tokens to tokens. Running machines are tested from the
//! root package.

mod checks;
mod disjoint;
mod expansion;
mod proofs;
mod reader;
mod robustness;
mod text;

use crate::diagnostics::Diagnostics;
use proc_macro2::TokenStream;
use quote::quote;

fn input(chart: &str) -> TokenStream {
    let chart: TokenStream = chart.parse().unwrap();
    quote!([::fsm_core] [] #chart)
}

/// Every message about the charts, without the notes that mark a conflict's other side.
fn messages(chart: &str) -> Vec<String> {
    let file = crate::syntax::parse(input(chart), crate::syntax::Purpose::Build);
    let per_machine = file.machines.into_iter().map(|machine| {
        let mut found = Diagnostics::default();
        let model = crate::model::build(machine, Default::default(), &mut found);
        model.with_chart(|chart| _ = crate::checks::check(&model, chart, &mut found));
        found
    });
    let all = per_machine.chain([file.stray]).flat_map(|Diagnostics(list)| list);
    all.map(|found| found.message).filter(|message| !message.starts_with("note:")).collect()
}

/// The chart in an example's source.
fn chart_in(source: &str) -> String {
    let source = source.replace("\r\n", "\n");
    let (_, rest) = source.split_once("\nstate_machine! {\n").unwrap();
    rest.split_once("\n}\n").unwrap().0.to_owned()
}

/// The examples are outside this crate, so they are read when a test runs.
fn example(path: &str) -> String {
    let path = format!("{}/../examples/{path}", env!("CARGO_MANIFEST_DIR"));
    chart_in(&std::fs::read_to_string(path).unwrap())
}
