//! What a chart costs to compile, and how much firmware code it becomes.

use crate::measure::output_of;
use crate::row;
use crate::user_crate::{HERE, UserCrate, interleaved};
use fsm_benches::{charts, sources};
use std::process::Command;

pub fn cold_build() {
    let users = ["fsm-core", "statig", "smlang"]
        .map(|contender| UserCrate::of("small", contender, &charts::player()));
    let [ours, statig, smlang] = interleaved(&users, UserCrate::cold_build);
    let detail = format!("{ours:.1} s; statig {statig:.1} s, smlang {smlang:.1} s");
    row("cold debug build, processor time over statig's", ours / statig, ..=1.5, &detail);
}

/// Most builds hold syn and quote anyway, so this is what a user pays for us.
pub fn own_crates() {
    let users = ["fsm-core", "statig"]
        .map(|contender| UserCrate::of("small", contender, &charts::player()));
    let [ours, statig] = interleaved(&users, UserCrate::build_own_crates);
    let (ratio, detail) = (ours / statig, format!("{ours:.1} s; statig {statig:.1} s"));
    println!("| the same with syn and the other dependencies built | {ratio:.2}× | | | {detail} |");
}

/// Three transitions a state, and an `enter` and an `exit` in each.
fn with_blocks(states: usize) -> charts::Chart {
    charts::Chart { has_enter_and_exit: true, ..charts::scattered(states, 30, 3) }
}

/// Our source for the chart, with another start in place of `pub machine M {`.
fn variant(chart: &charts::Chart, start: &str) -> String {
    let (_, ours) = sources::CONTENDERS.into_iter().find(|(name, _)| *name == "fsm-core").unwrap();
    ours(chart).replace("pub machine M {", start)
}

pub fn check() {
    let sizes = [("fsm-core", 1000), ("fsm-core", 100), ("statig", 1000), ("match", 1000)];
    let users = sizes.map(|(contender, states)| {
        UserCrate::of(&format!("{states}"), contender, &with_blocks(states))
    });
    let [large, small, statig, by_hand] = interleaved(&users, UserCrate::check);
    let detail = format!("{large:.2} s; statig {statig:.2} s, `match` {by_hand:.2} s");
    row("`cargo check` of 1,000 states, over statig's", large / statig, ..=1.3, &detail);
    row(
        "the same, over our time for 100 states",
        large / small,
        ..=12.0,
        &format!("100 states {small:.2} s"),
    );
}

pub fn options() {
    for (option, contender, start) in [
        ("trace", "fsm-core", "pub machine M { trace(step) { core::hint::black_box(step); }"),
        ("serde", "fsm-core-serde", "#[fsm(serde)] pub machine M {"),
    ] {
        let users = [1000, 100].map(|states| {
            let source = variant(&with_blocks(states), start);
            UserCrate::new(&format!("{option}{states}"), contender, &source)
        });
        let [large, small] = interleaved(&users, UserCrate::check);
        let work = format!("the same with `{option}`, over 100 states with it");
        row(&work, large / small, ..=12.0, &format!("{large:.2} s and {small:.2} s"));
    }
}

pub fn memory() {
    const POLLED: &str = "{
        let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
        let std::task::Poll::Ready(end) = std::pin::pin!(run(&events)).poll(context) else { panic!() };
        end
    }";
    let deep = charts::Chart {
        parents: (0..64usize).map(|state| state.checked_sub(1)).collect(),
        events: 1,
        transitions: vec![(0, 0, 0)],
        ..with_blocks(1)
    };
    for (name, chart) in [("1,000 states", with_blocks(1000)), ("64 deep", deep)] {
        let blocking = variant(&chart, "pub machine M {");
        let awaiting = variant(&chart, "pub async machine M {")
            .replace("fn run(", "async fn run(")
            .replace("run(std::hint::black_box(&events))", POLLED)
            .replace("M::new(sum)", "M::new(sum).await")
            .replace("handle(event, sum)", "handle(event, sum).await");
        let [blocking, awaiting] = [blocking, awaiting]
            .map(|source| UserCrate::new("memory", "fsm-core", &source).memory());
        let work = format!(
            "rustc's memory for an `async machine` that never awaits, {name}, over a sync one's"
        );
        row(&work, awaiting / blocking, ..=1.5, &format!("{awaiting:.0} MB and {blocking:.0} MB"));
    }
}

pub fn proof() {
    let chart = |claim: &str| {
        let state = |r, s| format!("state R{r}S{s} {{ on E{r} => R{r}S{}; }}", (s + 1) % 10);
        let region = |r| {
            format!(
                "state R{r} {{ initial R{r}S0; {} }}",
                String::from_iter((0..10).map(|s| state(r, s)))
            )
        };
        let regions = String::from_iter((0..4).map(region));
        format!(
            "fsm_core::state_machine! {{ machine M {{ events {{ E0, E1, E2, E3 }} {claim} initial P; parallel state P {{ {regions} }} }} }}"
        )
    };
    let users = [("proved", "never !P; reachable R0S0;"), ("unproved", "")]
        .map(|(name, claim)| UserCrate::new(name, "fsm-core", &chart(claim)));
    let [proved, unproved] = interleaved(&users, UserCrate::check);
    println!(
        "| proof over 10,000 configurations, debug macro | {:.2} s | about 1 s | | |",
        proved - unproved
    );
}

pub fn firmware() {
    let [ours, by_hand, rest] = ["", "by-hand", "no-machine"].map(|feature| {
        output_of(Command::new(format!("{HERE}/../.ci/cargo-firmware")).args([
            "build",
            "--release",
            "--bin=light",
            "--features",
            feature,
        ]));
        let binary =
            format!("{HERE}/../examples/firmware/target/thumbv7em-none-eabi/release/light");
        let (report, _) = output_of(Command::new("size").arg(binary));
        report
            .lines()
            .nth(1)
            .and_then(|line| line.split_whitespace().next()?.parse::<f64>().ok())
            .expect("a size")
    });
    let (ours, by_hand) = (ours - rest, by_hand - rest);
    row(
        "the firmware's machine, bytes over one by hand that counts `u32` milliseconds",
        ours / by_hand,
        ..=1.25,
        &format!("{ours} bytes; by hand {by_hand}"),
    );
}
