//! A random chart does the same as a child as it does alone.

use crate::charts::{self, Chart, Extras};
use crate::project::Project;

const CHARTS: u64 = 30;

/// Each level forwards all events, and finishes with its child.
fn wrapped(chart: &Chart) -> String {
    let level = |name: &str, inner: &str| {
        format!(
            "machine {name} {{
                context c: &mut crate::Dice; error: (); events: Event;
                initial Running;
                state Running {{ child inner: {inner}; forward _ to inner; on inner.done => Over; }}
                final state Over;
            }}"
        )
    };
    let record = |name: &str| {
        format!(
            "crate::record(crate::Calls {{ new: {name}::new, advance: {name}::advance,
                between: |machine, _| machine, stop: |machine, c| machine.stop(c).is_ok(), events: [E0, E1, E2, E3(0), E3(1)] }});"
        )
    };
    format!(
        "{} fsm_core::state_machine! {{ {} {} }} pub fn run() {{ {} }}",
        chart.source("c.1.push(step.to_string());", ""),
        level("Parent", "M"),
        level("Grandparent", "Parent"),
        ["M", "Parent", "Grandparent"].map(record).concat()
    )
}

#[test]
#[ignore = "compiles 30 charts; CI runs it"]
fn a_chart_wrapped_once_or_twice_does_exactly_what_it_does_alone() {
    let project = Project { name: "family", features: "alloc,run,serde" };
    let charts = (0..CHARTS).map(|seed| {
        wrapped(&charts::chart(
            1000 + seed,
            Extras {
                children: seed % 3 == 0,
                named_timers: seed % 4 == 0,
                interruptions: seed % 5 < 2,
            },
        ))
    });
    assert_eq!(project.cargo("build", charts), []);
    let (mut runs, mut panics, mut steps) = (0, 0, 0);
    for number in 0..CHARTS as usize {
        let output = project.run(number, &[]);
        let lines: Vec<&str> = output.lines().collect();
        let (alone, wrapped) = lines.split_at(lines.len() / 3);
        for (seed, (alone, wrapped)) in alone.iter().cycle().zip(wrapped).enumerate() {
            assert_eq!(alone, wrapped, "chart {number}, run {seed}");
            runs += 1;
            panics += usize::from(alone.ends_with("panic"));
            steps += alone.matches(", ").count();
        }
    }
    println!("{runs} runs of {steps} steps in all; {panics} ended in the same panic");
    assert!(runs == CHARTS * 60 && panics < runs as usize / 2 && steps > 100_000);
}
