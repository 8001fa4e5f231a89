//! Prints the figures of `docs/performance.md`, beside our targets. Name sections to run only those.

mod compiling;
mod growth;
mod measure;
mod user_crate;

use fsm_benches::{
    ENTRIES, Entry, carrying, checking, crowd, parsing, rivals, serving, sizes, swarm,
};
use measure::{instructions, time_ratios};
use std::hint::black_box;
use std::ops::{Bound, RangeBounds};
use std::process::Command;

const SECTIONS: &[(&str, fn())] = &[
    // First, while the allocator has nothing freed to hand out again.
    ("ram", ram),
    ("agree", contenders_agree),
    ("bytes", bytes),
    ("seeded", seeded),
    ("carrying", carrying),
    ("rivals", rivals),
    ("engine", engine),
    ("children", children),
    ("runner", runner),
    ("checker", checker),
    ("cold", compiling::cold_build),
    ("own", compiling::own_crates),
    ("check", compiling::check),
    ("options", compiling::options),
    ("memory", compiling::memory),
    ("firmware", compiling::firmware),
    ("proof", compiling::proof),
    ("growth", growth::section),
    // Last, because it ends with a table of its own.
    ("dispatch", dispatch),
];

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    if let ["count", what, how] = arguments[..] {
        return count(what, how);
    }
    let names = Vec::from_iter(SECTIONS.iter().map(|&(name, _)| name));
    assert!(arguments.iter().all(|name| names.contains(name)), "the sections are {names:?}");
    println!("| Work | Result | Target | | Detail |\n|---|---|---|---|---|");
    for (_, section) in
        SECTIONS.iter().filter(|(name, _)| arguments.is_empty() || arguments.contains(name))
    {
        section();
    }
}

/// What is measured in a process of its own.
fn count(what: &str, how: &str) {
    match ENTRIES.iter().find(|entry| entry.to_string() == what).map(|entry| entry.run(how)) {
        Some(run) => measure::counted(&|| _ = black_box(run())),
        None if what == "swarm" => {
            let (size, pauses) = how.split_once(' ').expect("two numbers");
            measure::counted(&|| swarm::run(size.parse().unwrap(), pauses.parse().unwrap()))
        }
        None if what == "serving" => {
            let (contender, room) = how.split_once(' ').expect("two words");
            measure::counted(&|| serving::run(contender, room.parse().unwrap()))
        }
        None if what == "checking" => _ = checking::count::<7>(how),
        None if let Some(pair) = rivals::pairs().find(|pair| pair.name == what) => {
            let (run, numbers) =
                (if how == "ours" { pair.ours } else { pair.by_hand }, rivals::numbers());
            measure::counted(&|| _ = black_box(run(black_box(&numbers))))
        }
        None if what == "small" => measure::counted(&|| carrying::run::<8>(how)),
        None => measure::counted(&|| carrying::run::<4096>(how)),
    }
}

fn row(work: &str, ratio: f64, target: impl RangeBounds<f64>, detail: &str) {
    let wanted = match (target.start_bound(), target.end_bound()) {
        (Bound::Included(least), _) => format!("≥ {least}×"),
        (_, Bound::Included(most)) => format!("≤ {most}×"),
        _ => String::new(),
    };
    let verdict = if wanted.is_empty() { "" } else { verdict(target.contains(&ratio)) };
    println!("| {work} | {ratio:.2}× | {wanted} | {verdict} | {detail} |");
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}

fn workloads() -> impl Iterator<Item = &'static [Entry]> {
    ENTRIES.chunk_by(|a, b| a.workload == b.workload)
}

fn contenders_agree() {
    ["run", "hand"].into_iter().for_each(|contender| serving::run(contender, 1));
    parsing::races().for_each(|race| race.check());
    let numbers = rivals::numbers();
    for pair in rivals::pairs() {
        assert_eq!((pair.ours)(&numbers), (pair.by_hand)(&numbers), "{}", pair.name);
    }
    for contender in checking::CONTENDERS {
        assert_eq!([checking::count::<3>(contender), checking::count::<5>(contender)], [288, 8832]);
    }
    for (entries, order) in workloads().flat_map(|own| [(own, "random"), (own, "cycle")]) {
        let expected = entries[0].run(order)();
        entries
            .iter()
            .for_each(|entry| assert_eq!(entry.run(order)(), expected, "{entry}, {order}"));
    }
}

fn bytes() {
    // The alignment in `.cargo/config.toml` slows csv-core on long fields, which would flatter us.
    let is_aligned = env!("IS_ALIGNED") == "true";
    for race in parsing::races() {
        race.check();
        let [mut ours, mut theirs] = [race.ours, race.theirs].map(|parse| {
            let input = &race.input;
            move || _ = black_box(parse(black_box(input)))
        });
        let speed = time_ratios(41, &mut [&mut ours, &mut theirs])[1];
        let least = race.target.filter(|_| !is_aligned).map_or(Bound::Unbounded, Bound::Included);
        let detail = if is_aligned { "judged only with `RUSTFLAGS=`" } else { "" };
        row(&race.name, speed, (least, Bound::Unbounded), detail);
    }
}

/// Each contender's time over that of the `match`.
fn dispatch_times(entries: &[Entry], order: &str) -> Vec<f64> {
    let runs = entries.iter().map(|entry| entry.run(order));
    let mut runs = Vec::from_iter(runs.map(|run| move || _ = black_box(run())));
    time_ratios(41, &mut Vec::from_iter(runs.iter_mut().map(|run| run as &mut dyn FnMut())))
}

fn seeded() {
    for entries in workloads().filter(|entries| entries[0].is_seeded()) {
        let work = format!("a random event, {}: time over the `match`'s", entries[0].workload);
        row(&work, dispatch_times(entries, "random")[1], ..=1.05, "");
    }
}

fn dispatch() {
    let contenders = fsm_benches::sources::CONTENDERS.map(|(name, _)| name);
    println!("\n| Time of a random event | {} |", contenders.join(" | "));
    println!("|---|{}", "---|".repeat(contenders.len()));
    for entries in workloads().filter(|entries| !entries[0].is_seeded()) {
        let cells =
            dispatch_times(entries, "random").into_iter().map(|time| format!(" {time:.2}× |"));
        println!("| {} |{}", entries[0].workload, String::from_iter(cells));
    }
}

fn ram() {
    for (what, bytes, most) in sizes::machines() {
        let target = most.map_or(String::new(), |most| format!("≤ {most}"));
        let verdict = most.map_or("", |most| verdict(bytes <= most));
        println!("| bytes: {what} | {bytes} | {target} | {verdict} | |");
    }
}

fn carrying() {
    for (event, work) in [
        ("pass", "no `do`"),
        ("call", "a `do` that calls a function"),
        ("write", "a `do` that writes to the 4 KiB"),
        ("both", "a `do` that names both"),
    ] {
        let [small, large] = ["small", "large"].map(|size| instructions(&[size, event]));
        let work =
            format!("a field moves beside 4 KiB, {work}: instructions over those beside 8 bytes");
        // Copying 4 KiB takes over a hundred instructions.
        row(&work, large / small, ..=1.5, &format!("{large:.0} and {small:.0} an event"));
    }
}

fn rivals() {
    for pair in rivals::pairs() {
        let [ours, by_hand] =
            ["ours", "hand"].map(|contender| instructions(&[pair.name, contender]));
        let work = format!("{}: instructions over those by hand", pair.what);
        row(&work, ours / by_hand, ..=pair.target, &format!("{ours:.1} and {by_hand:.1} an event"));
    }
}

fn engine() {
    // As many ticks as lie between two of the engine's looks for idle machines.
    const TICKS: usize = 64;
    for busy_percent in [100, 1] {
        let mut plain = crowd::sentries(busy_percent);
        let (mut engine, mut parallel) = (crowd::engine(&plain), crowd::engine(&plain));
        let (dt, mut speed) = black_box((crowd::FRAME, 1.5));
        let shared = speed;
        let times = time_ratios(
            15,
            &mut [
                &mut || (0..TICKS).for_each(|_| crowd::tick_vec(&mut plain, dt, &shared)),
                &mut || (0..TICKS).for_each(|_| crowd::tick_engine(&mut engine, dt, &mut speed)),
                &mut || (0..TICKS).for_each(|_| parallel.par_tick(dt, &shared)),
            ],
        );
        assert!(
            [&engine, &parallel]
                .iter()
                .all(|engine| engine.iter().map(|(_, sentry)| sentry).eq(&plain))
        );
        let detail = format!("`par_tick` has {:.2}× the speed of `tick`", times[1] / times[2]);
        match busy_percent {
            100 => row(
                "engine, 1,000,000 machines, all busy: time over a `Vec` loop's",
                times[1],
                ..=1.15,
                &detail,
            ),
            _ => row("the same, 1% busy: speed over that loop's", 1.0 / times[1], 5.0.., &detail),
        }
    }
}

fn children() {
    for (pauses, when) in [(1_000_000_000, "at random times"), (1, "all at the same instants")] {
        let sizes = [10_000, 100_000];
        let [few, many] = sizes.map(|size| {
            instructions(&["swarm", &format!("{size} {pauses}")]) * fsm_benches::EVENT_COUNT as f64
        });
        let [mut small, mut large] = sizes.map(|size| move || swarm::run(size, pauses));
        let times = time_ratios(9, &mut [&mut small, &mut large]);
        row(
            &format!(
                "100,000 children whose timers fire {when}: instructions over those of 10,000"
            ),
            many / few,
            ..=12.0,
            &format!("{:.0} a child; the time is {:.1}×", many / 100_000.0, times[1]),
        );
    }
}

fn runner() {
    for (room, when) in [(1, "one at a time"), (serving::MESSAGES, "that are ready")] {
        let [ours, by_hand] = ["run", "hand"].map(|contender| {
            let share = fsm_benches::EVENT_COUNT as f64 / serving::MESSAGES as f64;
            instructions(&["serving", &format!("{contender} {room}")]) * share
        });
        row(
            &format!("`run` on tokio, messages {when}: instructions over a `select!` loop's"),
            ours / by_hand,
            ..=1.2,
            &format!("{ours:.0} and {by_hand:.0} a message"),
        );
    }
}

fn checker() {
    let [mut theirs, mut ours] =
        checking::CONTENDERS.map(|name| move || assert_eq!(checking::count::<7>(name), 296_448));
    let times = time_ratios(9, &mut [&mut theirs, &mut ours]);
    row("the checker, 296,448 states: time over Stateright's", times[1], ..=1.0, "");
    let [theirs, ours] = checking::CONTENDERS.map(|name| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        measure::peak_memory(command.args(["count", "checking", name]))
    });
    row("the same, peak memory", ours / theirs, .., &format!("{ours:.0} and {theirs:.0} MB"));
}
