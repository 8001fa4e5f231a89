//! A random chart that is saved and restored before every call does what it does unbroken.

use crate::charts::{self, Extras};
use crate::project::Project;

const CHARTS: u64 = 24;

#[test]
#[ignore = "compiles 24 charts; CI runs it"]
fn a_machine_restored_after_every_call_does_exactly_what_an_unbroken_one_does() {
    let record = |between: &str| {
        format!(
            "crate::record(crate::Calls {{ new: M::new, advance: M::advance, between: {between},
                stop: |machine, c| machine.stop(c).is_ok(), events: [E0, E1, E2, E3(0), E3(1)] }});"
        )
    };
    let charts = (0..CHARTS).map(|seed| {
        let extras = Extras {
            children: seed % 4 != 0,
            named_timers: seed % 3 == 1,
            interruptions: seed % 5 < 2,
        };
        let source = charts::chart(2000 + seed, extras).source("c.1.push(step.to_string());", "");
        format!(
            "{} pub fn run() {{ {} }}",
            source.replace("pub machine", "#[fsm(serde)] #[derive(Debug, PartialEq)] pub machine"),
            ["|machine, _| machine", "crate::reopen"].map(record).concat()
        )
    });
    let project = Project { name: "restored", features: "alloc,run,serde" };
    assert_eq!(project.cargo("build", charts), []);
    let (mut runs, mut steps) = (0, 0);
    for number in 0..CHARTS as usize {
        let output = project.run(number, &[]);
        let lines: Vec<&str> = output.lines().collect();
        assert_eq!(lines.len(), 60, "chart {number}: {:?}", lines.last());
        let (unbroken, restored) = lines.split_at(30);
        for (seed, (unbroken, restored)) in unbroken.iter().zip(restored).enumerate() {
            assert_eq!(unbroken, restored, "chart {number}, run {seed}");
            runs += 1;
            steps += unbroken.matches(", ").count();
        }
    }
    println!("{runs} restored runs of {steps} steps in all");
    assert!(steps > 50_000);
}
