//! How costs grow with size. Each program here is written and built when the section runs.

use crate::measure::{median, output_of, processor_time};
use crate::row;
use crate::user_crate::HERE;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROUNDS: usize = 5;

/// Each program that is timed prints the least seconds of a few runs.
const TIMING: &str = "
    fn print_time(work: impl Fn()) {
        let time = |_| {
            let start = std::time::Instant::now();
            work();
            start.elapsed()
        };
        println!(\"{}\", (0..3).map(time).min().unwrap().as_secs_f64());
    }";

const CHILDREN: &str = "
    use fsm_core::run::Tokio;
    use std::time::Duration;

    fsm_core::state_machine! {
        machine Job {
            let work: Duration;
            events { Worked }
            initial Working;
            state Working {
                task Worked = tokio::time::sleep(*work);
                on Worked => Done;
                after *work * 2 => Done;
            }
            final state Done;
        }

        #[fsm(run)]
        machine Pool {
            let size: u64;
            child jobs[id: u64]: Job;
            enter {
                for id in 0..*size {
                    start!(jobs[id], Duration::from_millis(1 + id * 7919 % *size)).unwrap();
                }
            }
            initial Open;
            state Open { always if jobs.is_empty() => Closed; }
            final state Closed;
        }
    }

    fn main() {
        let arguments = Vec::from_iter(std::env::args());
        let mut tokio = tokio::runtime::Builder::new_current_thread();
        let tokio = tokio.enable_time().start_paused(true).build().unwrap();
        print_time(|| {
            let mut pool = Pool::new(arguments[2].parse().unwrap());
            if arguments[1] == \"run\" {
                tokio.block_on(pool.run(Tokio));
            }
            while let Some(timeout) = pool.next_timeout() {
                pool.advance(timeout);
            }
        });
    }";

pub fn section() {
    let package = Package::new();
    levels(&package);
    children(&package);
    named_timers(&package);
    refusal(&package);
}

/// A package with a program for each piece of work, so that they share their dependencies.
struct Package(PathBuf);

impl Package {
    fn new() -> Self {
        let (folder, core) =
            (Path::new(HERE).join("target/users/growth"), format!("{HERE}/../fsm-core"));
        let manifest = format!(
            r#"package = {{ name = "growth", edition = "2024" }}
            workspace = {{}}
            [dependencies]
            fsm-core = {{ path = {core:?}, features = ["serde", "std", "tokio"] }}
            serde_json = "1"
            tokio = {{ version = "1", features = ["rt", "test-util"] }}"#
        );
        fs::create_dir_all(folder.join("src/bin")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        Package(folder)
    }

    /// Writes a program, and gives the cargo command for it. Writing it anew has it compiled anew.
    fn cargo(&self, verb: &str, name: &str, source: &str) -> Command {
        let file = self.0.join(format!("src/bin/{name}.rs"));
        fs::write(file, format!("#![allow(warnings)]\n{source}\n{TIMING}")).unwrap();
        let mut cargo = Command::new("cargo");
        cargo.args([verb, "--quiet", "--bin", name]).current_dir(&self.0);
        cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", self.0.join("target"));
        cargo
    }

    /// The seconds that a program which has been built prints.
    fn time(&self, program: &str, arguments: &[&str]) -> f64 {
        let mut program = Command::new(self.0.join("target").join(program));
        output_of(program.args(arguments)).0.trim().parse().expect("seconds")
    }
}

/// The median seconds at the larger size over those at the smaller, after a round to warm up.
fn compare(work: &str, sizes: [usize; 2], most: Option<f64>, time: impl Fn(usize) -> f64) {
    time(sizes[0]);
    let rounds = [(); ROUNDS].map(|()| sizes.map(&time));
    let [small, large] = [0, 1].map(|size| median(rounds.iter().map(|round| round[size])));
    let detail = format!("{:.2} ms and {:.2} ms", large * 1e3, small * 1e3);
    match most {
        Some(most) => row(work, large / small, ..=most, &detail),
        None => row(work, large / small, .., &detail),
    }
}

fn levels(package: &Package) {
    let machine = |level: usize, levels: usize| {
        let inner = level + 1;
        let child =
            if inner < levels { format!("child inner[id: u8]: M{inner};") } else { "".into() };
        format!(
            "machine M{level} {{ events {{ Worked }} initial Working; final state Done;
                state Working {{ {child} task Worked = async {{}}; on Worked => Done; }} }}"
        )
    };
    let work = "debug build of a runner with 12 levels of keyed children: time over 6 levels'";
    compare(work, [6, 12], Some(3.0), |levels| {
        let machines = String::from_iter((0..levels).map(|level| machine(level, levels)));
        let source = format!(
            "fsm_core::state_machine! {{ {machines} }}
            fn main() {{
                let tokio = tokio::runtime::Builder::new_current_thread().build().unwrap();
                tokio.block_on(M0::new().run(fsm_core::run::Tokio));
            }}"
        );
        processor_time(&mut package.cargo("build", "levels", &source))
    });
}

fn children(package: &Package) {
    output_of(package.cargo("build", "children", CHILDREN).arg("--release"));
    for (how, what) in [
        ("run", "`run` over 10,000 children whose tasks end one by one"),
        ("advance", "`advance(next_timeout())` until 10,000 children have ended"),
    ] {
        compare(&format!("{what}: time over 1,000's"), [1000, 10_000], Some(20.0), |size| {
            package.time("release/children", &[how, &size.to_string()])
        });
    }
}

fn named_timers(package: &Package) {
    let sizes = [20, 200];
    for size in sizes {
        let timers = String::from_iter((1..=size).map(|n| format!("after t{n} = {n}s => stay;")));
        let machine = |name: &str, more: &str| {
            format!("#[fsm(serde)] machine {name} {{ initial On; state On {{ {more} {timers} }} }}")
        };
        let (same, changed) = (machine("Same", ""), machine("Changed", "after new = 1h => stay;"));
        let source = format!(
            "fsm_core::state_machine! {{ {same} {changed} }}
            fn main() {{
                let saved = serde_json::to_string(&Same::new()).unwrap();
                match std::env::args().nth(1).unwrap().as_str() {{
                    \"same\" => print_time(|| _ = serde_json::from_str::<Same>(&saved).unwrap()),
                    _ => print_time(|| _ = serde_json::from_str::<Changed>(&saved).unwrap()),
                }}
            }}"
        );
        output_of(&mut package.cargo("build", &format!("timers{size}"), &source));
    }
    for (chart, work, most) in [
        ("same", "opening a snapshot of 200 named timers, debug build: time over 20's", Some(15.0)),
        ("changed", "the same once the chart has gained a timer", None),
    ] {
        compare(work, sizes, most, |size| package.time(&format!("debug/timers{size}"), &[chart]));
    }
}

fn refusal(package: &Package) {
    let work = "`cargo check` that refuses 70,000 states: time over one that accepts 7,000";
    compare(work, [7000, 70_000], Some(1.0), |size| {
        let state = |n| format!("state S{n} {{ on E => S{}; }}\n", (n + 1) % size);
        let states = String::from_iter((0..size).map(state));
        let source = format!(
            "fsm_core::state_machine! {{ machine M {{ events {{ E }} initial S0; {states} }} }}
            fn main() {{}}"
        );
        let mut check = package.cargo("check", "states", &source);
        let start = std::time::Instant::now();
        let errors = check.output().unwrap().stderr;
        let is_refused = String::from_utf8_lossy(&errors).contains("at most 60000 states");
        assert_eq!((is_refused, errors.is_empty()), (size > 60_000, size <= 60_000));
        start.elapsed().as_secs_f64()
    });
}
