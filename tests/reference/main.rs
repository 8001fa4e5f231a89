//! Holds the compiler and the runtime against an interpreter of the manual.
//!
//! A seed gives a chart and some scripts of calls. The real machine and the interpreter each get
//! those calls, and their logs must be equal.
//!
//! ```sh
//! cargo test --test reference -- --ignored --nocapture                      # CI's share
//! CHARTS=2000 cargo test --test reference -- --ignored --nocapture
//! SEED=123 CHARTS=1 cargo test --test reference -- --ignored --nocapture    # one chart again
//! ```

mod chart;
mod dispatch;
mod driver;
mod generate;
mod interpreter;
mod project;
mod shared;
mod source;

use chart::Chart;
use shared::script;
use std::collections::BTreeMap;

/// CI runs this many charts. They are enough to reach every form of dispatch.
const QUICK_SHARE: u64 = 200;

/// This many charts are built at a time.
const BATCH: usize = 200;

/// A report shows at most this many lines on which both logs agree.
const LONGEST_REPORT: usize = 5000;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

#[test]
#[ignore = "compiles 200 charts; CI runs it"]
fn random_charts_agree_with_the_interpreter() {
    let (first, count) = (setting("SEED", 0), setting("CHARTS", QUICK_SHARE));
    let mut failed = Vec::new();
    for seeds in Vec::from_iter(first..first + count).chunks(BATCH) {
        let charts = BTreeMap::from_iter(seeds.iter().map(|&seed| (seed, generate::chart(seed))));
        let modules = charts.iter().map(|(&seed, chart)| (seed, driver::module(chart, seed)));
        for (seed, printed) in project::run(&modules.collect()) {
            let chart = &charts[&seed];
            if let Err(report) = printed.and_then(|printed| compare(seed, chart, &printed)) {
                println!("==== SEED={seed} CHARTS=1\n{}\n{report}\n", source::macro_call(chart));
                failed.push(seed);
            }
        }
        println!("up to seed {}, {} charts disagree", seeds[seeds.len() - 1], failed.len());
    }
    assert!(failed.is_empty(), "the charts of these seeds disagree: {failed:?}");
}

#[test]
fn the_quick_share_has_every_form_of_dispatch() {
    let mut counts = BTreeMap::from(dispatch::FORMS.map(|(form, ..)| (form, 0)));
    for form in (0..QUICK_SHARE).flat_map(|seed| dispatch::forms(&generate::chart(seed))) {
        *counts.entry(form).or_default() += 1;
    }
    println!("{counts:#?}");
    assert!(counts.values().all(|&count| count > 0), "a form is never produced");
}

/// Reports the difference that takes the fewest lines to reach.
fn compare(seed: u64, chart: &Chart, printed: &str) -> Result<(), String> {
    let mut real_logs = printed.split("\n\n");
    let differences = (0..script::RUNS).filter_map(|run| {
        let real = Vec::from_iter(real_logs.next().unwrap_or_default().lines().map(String::from));
        let drive = |script: &mut _| interpreter::drive(chart, script, &real);
        let expected = script::log(seed, run, chart.headers.abilities, &drive);
        let same = expected.iter().zip(&real).take_while(|(one, other)| one == other).count();
        let agree = expected == real
            || panics_in_this_call(&expected[same..]) && panics_in_this_call(&real[same..]);
        (!agree).then(|| (same, report(&expected, &real, same)))
    });
    differences.min().map_or(Ok(()), |(_, report)| Err(report))
}

/// The manual doesn't say exactly how far a call gets before it runs into a limit.
fn panics_in_this_call(rest: &[String]) -> bool {
    rest.iter().take_while(|line| !is_call(line)).any(|line| line == "panic")
}

fn is_call(line: &str) -> bool {
    line.starts_with('>')
}

/// The log as far as both agree, and then how each goes on until the next call.
fn report(expected: &[String], real: &[String], same: usize) -> String {
    let indented = |line: &String| format!("{}{line}\n", if is_call(line) { "" } else { "    " });
    let rest = |log: &[String]| {
        source::joined(log[same..].iter().take_while(|line| !is_call(line)).take(12), "", indented)
    };
    format!(
        "{}---- the interpreter goes on:\n{}---- the real machine goes on:\n{}",
        source::joined(expected[..same].iter().take(LONGEST_REPORT), "", indented),
        rest(expected),
        rest(real),
    )
}
