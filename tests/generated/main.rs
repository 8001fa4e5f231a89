//! Holds the prover against running machines, through the real compiler.
//!
//! Random charts are run on random calls. Then each chart claims that what was seen never happens,
//! and every such claim must be refuted: by an error, or after a `reset` by a warning at least.
//! Where a chart has no unknowns, each counterexample is
//! replayed on the machine.

mod bytes;
mod charts;
mod edits;
mod family;
mod outline;
mod project;
mod restored;

use charts::{Chart, Extras};
use project::Project;
use std::collections::{BTreeMap, BTreeSet};

const CHARTS: u64 = 480;

fn chart(seed: u64) -> Chart {
    let extras = Extras {
        children: (160..260).contains(&seed) || seed >= 440,
        named_timers: (240..360).contains(&seed),
        interruptions: seed >= 320,
    };
    charts::chart(seed, extras)
}

fn project() -> Project {
    Project { name: "claims", features: "alloc,serde" }
}

/// The errors and the prover's warnings for the charts with these claims.
fn cargo(verb: &str, charts: &[Chart], claims: &[BTreeSet<String>]) -> Vec<(usize, String)> {
    let modules = charts.iter().zip(claims).map(|(chart, claims)| {
        let claims: String = claims.iter().map(|claim| format!("{claim};\n")).collect();
        let trace =
            r#"if let fsm_core::Step::Enter { state } = step { println!("enter {state}"); }"#;
        chart.source(trace, &claims)
            + "pub fn run() { crate::drive(M::new, M::advance, [E0, E1, E2, E3(0), E3(1)]) }"
    });
    project().cargo(verb, modules)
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
    let output = project().run(number, &[]);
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
                broken(format!("never {late} after {early}"));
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
    let output = project().run(number, &calls.collect::<Vec<_>>());
    let real: Vec<&str> = output.lines().filter_map(|line| line.strip_prefix("in ")).collect();
    let told: Vec<&str> = steps.iter().map(|&(_, leaves)| leaves).collect();
    let ["never", state, order @ ("before" | "after"), awaited] =
        Vec::from_iter(claim.split(' '))[..]
    else {
        return assert_eq!(real, told, "chart {number}: {message}");
    };
    // The counterexample stops in passing, where the real call goes on.
    assert!(real.starts_with(&told[..told.len() - 1]), "chart {number}: {message}");
    let mut entries = first_entries(output.rsplit("reset\n").next().unwrap());
    entries.retain(|entry| [state, awaited].contains(entry));
    let is_broken =
        if order == "before" { entries.first() == Some(&state) } else { entries.len() == 2 };
    assert!(is_broken, "chart {number}: {message}");
}

#[test]
#[ignore = "compiles 480 charts twice; `.ci/run --all` runs it"]
fn nothing_that_happens_is_ruled_out_and_counterexamples_replay() {
    let charts: Vec<Chart> = (0..CHARTS).map(chart).collect();
    assert_eq!(cargo("build", &charts, &vec![BTreeSet::new(); charts.len()]), []);
    let broken: Vec<_> =
        charts.iter().enumerate().map(|(number, chart)| broken_claims(number, chart)).collect();

    // Some more claims, which may be true, for counterexamples that no random run found.
    let mut claims: Vec<BTreeSet<_>> =
        broken.iter().map(|verdicts| verdicts.keys().cloned().collect()).collect();
    for (chart, claims) in charts.iter().zip(&mut claims) {
        claims.extend(
            chart
                .states
                .iter()
                .zip(chart.states.iter().rev())
                .map(|(a, b)| format!("never {a} && !{b}")),
        );
        claims.extend(chart.states.iter().step_by(4).map(|state| format!("reachable {state}")));
        claims.insert(format!("reachable {} || !{}", chart.states[1], chart.states[0]));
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
