//! Holds the prover against running machines, through the real compiler.
//!
//! Random charts are run on random calls. Then each chart claims that what was seen never happens,
//! and every such claim must be refuted: by an error, or after a `reset` by a warning at least.
//! Where a chart has no unknowns, each counterexample is
//! replayed on the machine.

mod charts;
mod outline;

use charts::Chart;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

const CHARTS: u64 = 160;

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("generated")
}

/// Writes the charts with these claims, runs cargo on them, and returns its errors and the prover's warnings.
fn cargo(verb: &str, charts: &[Chart], claims: &[BTreeSet<String>]) -> Vec<(usize, String)> {
    let source = folder().join("src");
    std::fs::create_dir_all(&source).unwrap();
    let core = format!("{}/fsm-core", env!("CARGO_MANIFEST_DIR"));
    let manifest = format!(
        "[package]\nname = \"driver\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\nfsm-core = {{ path = {core:?} }}\n"
    );
    std::fs::write(folder().join("Cargo.toml"), manifest).unwrap();
    std::fs::write(source.join("main.rs"), include_str!("driver.rs.txt")).unwrap();
    let (mut modules, mut arms) = (String::new(), String::new());
    for (number, (chart, claims)) in charts.iter().zip(claims).enumerate() {
        let (events, declaration) = match chart.has_foreign_events {
            true => ("crate::Foreign", "events: crate::Foreign;"),
            false => ("MEvent", "#[derive(Clone, Copy)] events { E0, E1, E2, E3(u8) }"),
        };
        let text = format!(
            "use {{crate::ONE, {events}::*}};
            fsm_core::state_machine! {{
                #[fsm(allow(all), warn(broken_by_reset), queue = 3, deferred = 2, max_steps = 50, max_configurations = 4000)]
                pub machine M {{
                    context c: &mut crate::Dice; error: (); {declaration}
                    trace(step) {{ if let fsm_core::Step::Enter {{ state }} = step {{ println!(\"enter {{state}}\"); }} }}
                    {}\n{}
                }}
            }}
            pub fn run() {{ crate::drive(M::new, M::advance, [E0, E1, E2, E3(0), E3(1)]) }}",
            claims.iter().map(|claim| format!("{claim};\n")).collect::<String>(),
            chart.items
        );
        std::fs::write(source.join(format!("chart{number}.rs")), text).unwrap();
        writeln!(modules, "mod chart{number};").unwrap();
        writeln!(arms, "\"{number}\" => chart{number}::run(),").unwrap();
    }
    let main = format!(
        "{modules} fn main() {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => {{}} }} }}"
    );
    std::fs::write(source.join("charts.rs"), main).unwrap();

    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args([verb, "--message-format=json"])
        .current_dir(folder())
        .env("CARGO_TARGET_DIR", folder().join("target"));
    let output = String::from_utf8(cargo.output().unwrap().stdout).unwrap();
    let messages = output
        .lines()
        .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["message"].take());
    let errors = messages
        .filter(|message| message["level"] == "error" || message["code"]["code"] == "deprecated")
        .map(|message| {
            let file = message["spans"][0]["file_name"].as_str().unwrap_or_default();
            let number = file.trim_matches(|c: char| !c.is_ascii_digit()).parse();
            (
                number.unwrap_or_else(|_| panic!("{}", message["rendered"])),
                message["message"].as_str().unwrap().to_owned(),
            )
        });
    errors.collect()
}

fn run(chart: usize, calls: &[&str]) -> String {
    let output = Command::new(folder().join("target/debug/driver"))
        .arg(chart.to_string())
        .args(calls)
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap()
}

/// The states that a run entered, in the order of their first entry.
fn first_entries(run: &str) -> Vec<&str> {
    let mut seen = BTreeSet::from(["M"]);
    run.lines()
        .filter_map(|line| line.strip_prefix("enter "))
        .filter(|state| seen.insert(state))
        .collect()
}

/// Claims that the random runs have shown to be false, each with whether that took a `reset`.
fn broken_claims(number: usize, chart: &Chart) -> BTreeMap<String, bool> {
    let output = run(number, &[]);
    let mut claims = BTreeMap::new();
    for (count, run) in output.split("run\n").skip(1).enumerate() {
        for (resets, part) in run.split("reset\n").enumerate() {
            let mut broken = |claim: String| *claims.entry(claim).or_insert(true) &= resets > 0;
            for leaves in part.lines().filter_map(|line| line.strip_prefix("in ")) {
                broken(format!("never {}", leaves.replace(", ", " && ")));
            }
            // A panic may cut a run short between the entries of one step, so only whole calls count.
            let Some(end) = part.rfind("\nin ").filter(|_| count < 3 && resets < 2) else {
                continue;
            };
            let entries = first_entries(&part[..end]);
            if let [.., early, late] = entries[..] {
                broken(format!("never {early} before {late}"));
            }
            let missed = chart.states.iter().find(|state| !entries.contains(&state.as_str()));
            if let Some((seen, missed)) = entries.last().zip(missed) {
                broken(format!("never {seen} before {missed}"));
            }
        }
    }
    claims
}

fn replay(number: usize, claim: &str, message: &str) {
    assert!(!message.contains("assuming"), "chart {number}: {message}");
    let steps: Vec<(&str, &str)> =
        message.lines().filter_map(|line| line.split_once(". ")?.1.split_once(" -> ")).collect();
    let calls = steps
        .iter()
        .map(|(call, _)| call.strip_prefix("on ").unwrap_or(call).split(' ').next().unwrap());
    let output = run(number, &calls.collect::<Vec<_>>());
    let real: Vec<&str> = output.lines().filter_map(|line| line.strip_prefix("in ")).collect();
    let told: Vec<&str> = steps.iter().map(|&(_, leaves)| leaves).collect();
    let Some((early, late)) = claim.trim_start_matches("never ").split_once(" before ") else {
        return assert_eq!(real, told, "chart {number}: {message}");
    };
    // The counterexample stops in passing, where the real call goes on.
    assert!(real.starts_with(&told[..told.len() - 1]), "chart {number}: {message}");
    let first = first_entries(output.rsplit("reset\n").next().unwrap())
        .into_iter()
        .find(|state| [early, late].contains(state));
    assert_eq!(first, Some(early), "chart {number}: {message}");
}

#[test]
#[ignore = "compiles 160 charts twice; CI runs it"]
fn nothing_that_happens_is_ruled_out_and_counterexamples_replay() {
    let charts: Vec<Chart> = (0..CHARTS).map(charts::chart).collect();
    assert_eq!(cargo("build", &charts, &vec![BTreeSet::new(); charts.len()]), []);
    let broken: Vec<_> =
        charts.iter().enumerate().map(|(number, chart)| broken_claims(number, chart)).collect();

    // Some more claims, which may be true, for counterexamples that no random run found.
    let mut claims: Vec<BTreeSet<_>> =
        broken.iter().map(|own| own.keys().cloned().collect()).collect();
    for (chart, claims) in charts.iter().zip(&mut claims) {
        claims.extend(
            chart
                .states
                .iter()
                .zip(chart.states.iter().rev())
                .map(|(a, b)| format!("never {a} && !{b}")),
        );
        claims.extend(chart.states.iter().step_by(4).map(|state| format!("reachable {state}")));
    }
    let (mut refuted, mut undecided) = (BTreeMap::new(), BTreeSet::new());
    let mut open_after_reset = BTreeSet::new();
    for (number, message) in cargo("check", &charts, &claims) {
        let verdict = message.split_once("BROKEN_BY_RESET`: ").map_or(&*message, |(_, text)| text);
        match verdict.strip_prefix('`').and_then(|rest| rest.split_once("` is false")) {
            Some((claim, _)) => _ = refuted.insert((number, claim.to_owned()), verdict.to_owned()),
            None => {
                assert!(verdict.starts_with("can't tell"), "{message}");
                match verdict
                    .strip_prefix("can't tell whether `")
                    .and_then(|v| v.split_once("` holds after"))
                {
                    Some((claim, _)) => _ = open_after_reset.insert((number, claim.to_owned())),
                    None => _ = undecided.insert(number),
                }
            }
        }
    }
    for (number, claims) in
        broken.iter().enumerate().filter(|(number, _)| !undecided.contains(number))
    {
        for (claim, took_reset) in claims {
            if *took_reset && open_after_reset.contains(&(number, claim.clone())) {
                continue;
            }
            let verdict = refuted.get(&(number, claim.clone()));
            assert!(
                verdict.is_some_and(|text| *took_reset || !text.contains("after a `reset`")),
                "chart {number} compiles with `{claim}`, which a run broke"
            );
        }
    }
    let after_reset = refuted.values().filter(|text| text.contains("after a `reset`")).count();
    let certain = refuted.iter().filter(|((number, _), _)| charts[*number].is_certain);
    let replayed =
        certain.map(|((number, claim), message)| replay(*number, claim, message)).count();
    let seen: usize = broken.iter().map(BTreeMap::len).sum();
    let proved = claims.iter().map(BTreeSet::len).sum::<usize>() - refuted.len();
    println!(
        "{seen} claims broken by runs, {replayed} replayed, {after_reset} false after a reset, {proved} not refuted, {} charts undecided",
        undecided.len()
    );
    assert!(
        seen > 300
            && replayed > 200
            && proved > 100
            && after_reset > 3
            && undecided.len() < charts.len() / 5
    );
}
