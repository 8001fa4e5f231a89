//! Writes every contender's version of every chart, so that all do exactly the same work.

#[path = "src/charts.rs"]
#[allow(dead_code, reason = "some charts are only for timing the compiler")]
mod charts;
#[path = "src/sources.rs"]
mod sources;

use std::fmt::Write;

fn main() {
    let (mut modules, mut entries) = (String::new(), String::new());
    let named =
        charts::workloads().map(|(name, chart)| (name.to_owned(), chart, &sources::CONTENDERS[..]));
    let seeded = (0..10)
        .map(|seed| (format!("seed{seed}"), charts::seeded(seed), &sources::CONTENDERS[..2]));
    for (workload, chart, contenders) in named.into_iter().chain(seeded) {
        for (contender, source) in contenders {
            let module = format!("{workload}_{contender}").replace('-', "_");
            writeln!(modules, "mod {module} {{ {} }}", source(&chart)).unwrap();
            let events = chart.events;
            writeln!(entries, "Entry {{ workload: {workload:?}, contender: {contender:?}, events: {events}, prepare: {module}::prepare }},").unwrap();
        }
    }
    let path = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("contenders.rs");
    std::fs::write(path, format!("{modules}\npub const ENTRIES: &[Entry] = &[{entries}];"))
        .unwrap();
    let flags = std::env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    println!("cargo::rustc-env=IS_ALIGNED={}", flags.contains("align-all-functions"));
    println!("cargo::rerun-if-changed=src/charts.rs\ncargo::rerun-if-changed=src/sources.rs");
}
