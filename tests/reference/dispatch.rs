//! Tells which forms of dispatch the compiler has chosen for a chart.

use crate::chart::Chart;
use crate::source;

/// Each form, with the words that its code has and those that it hasn't. If the compiler comes to
/// spell one differently, that form is reported as never produced.
pub const FORMS: [(&str, &[&str], &[&str]); 7] = [
    ("lookup table", &["__TABLE"], &["is_all"]),
    ("lookup table with a `match` behind it", &["__TABLE", "is_all"], &[]),
    ("flattened `match`", &["__take0_"], &[]),
    ("nested `match`", &[], &["__TABLE", "__take0_", "Turns", "SharedStep"]),
    ("regions that move at once", &["Turns"], &["picked"]),
    ("regions that take turns", &["Turns", "picked"], &[]),
    ("search from every leaf", &["SharedStep"], &[]),
];

pub fn forms(chart: &Chart) -> Vec<&'static str> {
    let input = format!("[::fsm_core] [] {}", source::machines(chart)).parse().unwrap();
    let features = fsm_compiler::Features { run: true, ..Default::default() };
    let code = fsm_compiler::expand(input, features).to_string();
    let has = |word: &&str| code.contains(word);
    let found =
        FORMS.iter().filter(|(_, with, without)| with.iter().all(has) && !without.iter().any(has));
    found.map(|(name, ..)| *name).collect()
}
