//! What the macro generates. After a change, review `UPDATE_EXPECTED=1 cargo test -p fsm-compiler`.

use super::{example, input};
use crate::rust::token;
use std::fmt::Write;

fn unparsed(expansion: proc_macro2::TokenStream) -> String {
    prettyplease::unparse(&syn::parse2(expansion).unwrap())
}

fn pretty(chart: &str) -> String {
    unparsed(crate::expand(input(chart), Default::default()))
}

fn size(chart: &str) -> usize {
    assert_eq!(super::messages(chart), [""; 0]);
    let mut count = 0;
    token::walk(&token::lex(crate::expand(input(chart), Default::default())), &mut |_| count += 1);
    count
}

const CELL: &str = "machine Cell { context text: &mut Vec<u8>; events: u8; initial Before;
    state Before { on b' ' => stay; on b'\"' => Quoted; }
    state Quoted { on b'\"' => Closed; on many run @ _ do { text.extend_from_slice(run); } }
    final state Closed; }";

#[test]
fn expansions_match_their_snapshots_on_every_run() {
    let redialer = include_str!("expansions/redialer.chart").to_owned();
    let charts = [
        ("door", example("door.rs")),
        ("redialer", redialer),
        ("cell", CELL.to_owned()),
        ("client", example("client.rs")),
    ];
    for (name, chart) in charts.into_iter().take(if cfg!(feature = "run") { 4 } else { 3 }) {
        let pretty = |chart: &str| {
            unparsed(crate::expand(
                input(chart),
                crate::Features { run: name == "client", ..Default::default() },
            ))
        };
        let path =
            format!("{}/src/tests/expansions/{name}.expanded.rs", env!("CARGO_MANIFEST_DIR"));
        let expansion = pretty(&chart);
        if std::env::var_os("UPDATE_EXPECTED").is_some() {
            std::fs::write(&path, &expansion).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"), expansion);
        assert_eq!(pretty(&chart), expansion);
    }
}

/// States in a ring, each with an `enter`, an `exit` and a transition with a `do`.
fn ring(prefix: &str, count: usize, event: &str) -> String {
    let mut text = format!("initial {prefix}0;");
    for state in 0..count {
        let next = (state + 1) % count;
        write!(text, "state {prefix}{state} {{ enter {{ a(); }} exit {{ b(); }} on {event} do {{ c(); }} => {prefix}{next}; }}").unwrap();
    }
    text
}

fn regions(count: usize, is_shared: bool) -> String {
    let event = |region| if is_shared { "E0".to_owned() } else { format!("E{region}") };
    let events: Vec<_> = (0..if is_shared { 1 } else { count }).map(event).collect();
    let regions =
        (0..count).map(|r| format!("state R{r} {{ {} }}", ring(&format!("R{r}S"), 10, &event(r))));
    format!(
        "machine M {{ events {{ {} }} initial P; parallel state P {{ {} }} }}",
        events.join(","),
        String::from_iter(regions)
    )
}

#[test]
fn ten_regions_of_ten_states_are_about_as_much_code_as_a_hundred_states() {
    let flat = size(&format!("machine M {{ events {{ E0 }} {} }}", ring("S", 100, "E0")));
    for is_shared in [false, true] {
        let (ten, twenty) = (size(&regions(10, is_shared)), size(&regions(20, is_shared)));
        println!("flat {flat}, regions {ten}, twice as many {twenty}");
        assert!(ten < 2 * flat, "{ten} tokens against {flat}");
        assert!(twenty < 2 * ten, "{twenty} tokens against {ten}");
    }
}

#[test]
fn a_machine_pays_only_for_what_it_uses() {
    let crossing = format!("#[fsm(allow(all))] {}", regions(3, true).replace("=> R0S1", "=> R1S1"));
    let uses = |chart: &str| ["Turns", "SharedStep"].map(|name| pretty(chart).contains(name));
    assert_eq!(uses(&regions(3, false)), [false, false]);
    assert_eq!(uses(&regions(3, true)), [true, false]);
    assert_eq!(uses(&crossing), [false, true]);
    let door = pretty(&example("door.rs"));
    for feature in
        ["Timers", "Raised", "Deferred", "History", "Errors", "Step", "settle", "poisoned("]
    {
        assert!(!door.replace("is_poisoned(", "").contains(feature), "{feature}");
    }
    let oven = example("oven.rs");
    let without_claims =
        oven.replace("never Heating && DoorOpen;", "").replace("reachable Heating;", "");
    assert_eq!(pretty(&oven), pretty(&without_claims));
}

#[test]
fn each_block_and_default_is_emitted_once() {
    let chart = "#[fsm(allow(all))] machine M { events { A, B } initial P; state Q { on A => H; on B => P; }
        parallel state P { deep history H; on A => Q; exit { marker1(); }
            state L { let x: u8 = marker2(); enter { marker3(); } on B if marker4() do { marker5(); } => L; }
            state R { after marker6() => R; update { marker7(); } on B => R; } } }";
    let expansion = pretty(chart);
    let code = expansion
        .lines()
        .filter(|line| !line.contains("///") && !line.contains('"'))
        .collect::<String>();
    for marker in 1..=7 {
        assert_eq!(code.matches(&format!("marker{marker}()")).count(), 1, "marker{marker}");
    }
}

#[test]
fn only_a_dense_chart_with_little_code_becomes_a_table() {
    const MOSTLY_BARE: &str =
        "machine M { events { A, B } initial X; state X { on A => Y; on B if c() => Z; }
        state Y { on A => Z; on B => X; } state Z { on A => X; on B => Y; } }";
    let chart = |states: usize, events: usize, action: &str| {
        let state =
            |s| format!("state S{s} {{ on E{} {action} => S{}; }}", s % events, (s + 1) % states);
        let names: Vec<_> = (0..events).map(|event| format!("E{event}")).collect();
        pretty(&format!(
            "machine M {{ events {{ {} }} initial S0; {} }}",
            names.join(","),
            String::from_iter((0..states).map(state))
        ))
    };
    assert!(chart(12, 4, "").contains("TABLE") && pretty(MOSTLY_BARE).contains("is_all"));
    for other in [chart(12, 4, "do { a(); }"), chart(3, 2, ""), chart(40, 40, "")] {
        assert!(!other.contains("TABLE"));
    }
}

#[test]
fn only_a_chart_that_asks_is_fed_and_only_a_small_bare_one_by_shifts() {
    let chart = |option: &str, states: usize, action: &str| {
        let state =
            |s| format!("state S{s} {{ on 0 => stay; on 1 {action} => S{}; }}", (s + 1) % states);
        let states = String::from_iter((0..states).map(state));
        let expansion =
            pretty(&format!("{option} machine M {{ events: u8; initial S0; {states} }}"));
        ["fn feed", "ShiftTable", "ByteSet", "Input"].map(|name| expansion.contains(name))
    };
    assert_eq!(chart("", 9, ""), [false; 4]);
    assert_eq!(chart("#[fsm(feed)]", 9, ""), [true, true, false, false]);
    assert_eq!(chart("#[fsm(feed)]", 10, ""), [true, false, true, true]);
    assert_eq!(chart("#[fsm(feed)]", 9, "do { a(); }"), [true, false, true, true]);
}

#[test]
fn half_typed_code_passes_through() {
    let chart = "machine M { context ctx: &mut C; events { Go } initial A; state A { enter { ctx. } on Go if ctx. => A; } }";
    let expansion = crate::expand(input(chart), Default::default()).to_string();
    assert_eq!(
        (expansion.matches("ctx . }").count(), expansion.contains("compile_error")),
        (2, false)
    );
}

#[test]
fn the_plan_and_the_flow_make_no_tokens() {
    let folder = format!("{}/src", env!("CARGO_MANIFEST_DIR"));
    let files = ["plan", "flow"].map(|stage| std::fs::read_dir(format!("{folder}/{stage}")));
    let mut count = 0;
    for file in files.into_iter().flat_map(Result::unwrap) {
        let path = file.unwrap().path();
        let source = std::fs::read_to_string(&path).unwrap();
        for word in ["quote", "TokenStream", "emit::"] {
            assert!(!source.contains(word), "{} uses {word}", path.display());
        }
        count += 1;
    }
    assert!(count > 10);
}

#[test]
fn only_what_can_reach_an_await_is_async() {
    let expansion = pretty(
        "async machine M { events { Go } initial A;
            state A { enter { a(); } on Go => B; } state B { enter { b().await; } on Go => A; } }",
    );
    let returns_a_future = |name: &str| {
        let function = expansion.split_once(&format!("fn {name}(")).unwrap().1;
        function.split_once('{').unwrap().0.contains("Future")
    };
    assert!(!returns_a_future("__enter_a") && returns_a_future("__enter_b"));
}
