//! What the prover knows and what it leaves open. The root package's `tests/generated` holds it
//! against running machines.

use super::messages;

/// The counterexample's lines, or `None` if the claim is proved.
fn refutation(claim: &str, body: &str) -> Option<String> {
    let found = messages(&format!("#[fsm(allow(all))] machine M {{ {claim}; {body} }}"));
    assert!(found.len() <= 1, "{found:#?}");
    let message = found.first()?;
    assert!(message.contains("is false"), "{message}");
    let lines: Vec<&str> = message.lines().map(str::trim).collect();
    Some(lines[1..lines.len() - 1].join(" / "))
}

#[test]
fn is_in_is_decided_and_the_rest_of_a_guard_is_not() {
    let chart = |guard: &str| {
        format!("events {{ Go }} initial A; state A {{ on Go if {guard} => B; }} state B;")
    };
    for never in [
        "is_in!(B)",
        "!is_in!(A)",
        "x() && is_in!(B)",
        "!(x() || is_in!(A))",
        "(is_in!(B) && x()) || is_in!(B)",
    ] {
        assert_eq!(refutation("never B", &chart(never)), None, "{never}");
    }
    for maybe in [
        "x() || is_in!(B)",
        "is_in!(B) == x()",
        "f(is_in!(B))",
        "if x() { true } else { false } || is_in!(B)",
        "is_in!(B) ^ x()",
        "n as i32 <= 5 || n > 9 && is_in!(B)",
        "None::<u8> < n || n > m && is_in!(B)",
    ] {
        assert_eq!(
            refutation("never B", &chart(maybe)),
            Some(format!("1. start -> A / 2. on Go -> B / assuming `{maybe}` is true"))
        );
    }
}

#[test]
fn never_looks_at_settled_machines_and_before_at_every_step() {
    let chart =
        "events { Go } initial A; state A { on Go => B; } state B { always => C; } state C;";
    assert_eq!(refutation("never B", chart), None);
    assert_eq!(refutation("never B before C", chart).unwrap(), "1. start -> A / 2. on Go -> B");
    assert_eq!(refutation("never C before B", chart), None);
    let nested = "initial Outer; state Outer { initial Inner; state Inner; }";
    assert_eq!(refutation("never Inner before Outer", nested), None);
    assert!(refutation("never Outer before Inner", nested).is_some());
}

#[test]
fn a_raise_is_certain_only_as_a_plain_statement() {
    let chart = |block: &str| {
        format!(
            "events {{ Go, On }} initial A; state A {{ on Go do {{ {block} }} => B; }} state B {{ on On => C; }} state C {{ on On => D; }} state D;"
        )
    };
    assert_eq!(refutation("never B", &chart("a(); raise!(On);")), None);
    for unsure in [
        "if x() { raise!(On); }",
        "if x() { return; } raise!(On);",
        "leave!(); raise!(On);",
        "raise!(On({ if x() { return; } }));",
        "#[cfg(x)] raise!(On);",
        "x() && { raise!(On); true };",
        "'a: { if x() { break 'a; } raise!(On); }",
        "mine::println!(); raise!(On);",
        "macro_rules! println { () => { return } } println!(); raise!(On);",
        "macro_rules! raise { ($e:tt) => {} } raise!(On);",
    ] {
        assert!(refutation("never B", &chart(unsure)).is_some(), "{unsure}");
    }
    let twice = refutation("never D", &chart("for _ in x() { raise!(On); }")).unwrap();
    assert_eq!(
        twice,
        "1. start -> A / 2. on Go -> D / assuming `On` is raised, and `On` is raised"
    );
}

#[test]
fn history_deferred_events_and_spent_timers_are_remembered() {
    let history = "events { Leave, Back } initial In; state Out { on Back => H; }
        state In { history H => Fallback; initial A; on Leave => Out; state A; state Fallback; }";
    assert_eq!(refutation("never Fallback", history), None);
    let deferred = "events { Job, Go } initial A; state A { defer Job; on Go => B; } state B { on Job => C; } state C;";
    assert!(refutation("never C", deferred).unwrap().ends_with("-> C"));
    let once = "initial Outer; state Outer { initial A; after 1s => match x() { 0 => stay, _ => B } state A; state B; }";
    assert!(refutation("reachable B", once).unwrap().contains("after 1s in Outer -> A"));
}

#[test]
fn an_error_may_leave_the_machine_where_an_always_would_not() {
    let chart = |attempt: &str| {
        format!("error: E; initial A; state A {{ always try {{ {attempt} }} => B; }} state B;")
    };
    assert_eq!(refutation("never A", &chart("a();")), None);
    assert_eq!(
        refutation("never A", &chart("a()?;")).unwrap(),
        "1. start -> A / assuming `always` returns an error"
    );
}

#[test]
fn an_event_may_come_while_an_always_keeps_failing() {
    let chart = |initial: &str| {
        format!("error: E; events {{ Open, Ship }} initial {initial}; state Cart {{ on Open => Out; }} state Shipped;
            state Out {{ on Ship => Shipped; initial Due; state Due {{ always try {{ a()?; }} => Paid; }} state Paid; }}")
    };
    assert_eq!(
        refutation("never Shipped before Paid", &chart("Cart")).unwrap(),
        "1. start -> Cart / 2. on Open -> Due / assuming `always` returns an error / \
         3. on Ship -> Shipped / assuming `always` returns an error"
    );
    // A `new` that fails gives no machine.
    assert_eq!(refutation("never Shipped before Paid", &chart("Out")), None);
    // The next call tries `always` before its event, and that of `C` can't fail.
    let passing = "error: E; events { Go } initial A; state A { on Go => B; } state D; state X;
        state B { always try { a()?; } => D; on Go => C; } state C { always => D; on Go => X; }";
    assert_eq!(refutation("never X", passing), None);
}

#[test]
fn a_run_through_reset_only_warns() {
    let verdict = |claim: &str, body: &str| {
        let found = messages(&format!(
            "#[fsm(allow(all), warn(broken_by_reset))] machine M {{ {claim}; {body} }}"
        ));
        assert!(found.iter().all(|text| text.contains("is false after a `reset`")), "{found:?}");
        found.concat()
    };
    let exits = "events { Go, Skip } initial A; state A { on Go => B; on Skip if x() => stay; } state B { exit { raise!(Go); } }";
    assert_eq!(verdict("never B before A", exits), "");
    let booting =
        "events { Boot } enter { raise!(Boot); } initial A; state A { on Boot => B; } state B;";
    assert!(verdict("never A", booting).contains("2. reset -> A"));
    let spent = "initial A; after 1s => B; state A; state B;";
    assert!(verdict("reachable B", spent).contains("3. reset -> A"));
}

#[test]
fn foreign_patterns_may_overlap() {
    let chart = "events: u8; initial P; parallel state P {
        state L { initial L1; state L1 { on 1..=5 => L2; } state L2; }
        state R { initial R1; state R1 { on LIMIT if is_in!(L1) => R2; } state R2; } }";
    assert!(
        refutation("never L2 && R2", chart)
            .unwrap()
            .contains("2. on 1..=5 -> L2, R2 / assuming `on LIMIT` matches")
    );
}

fn rings(options: &str, regions: usize, guard: &str) -> Vec<String> {
    let event = |region| if guard.is_empty() { format!("E{region}") } else { "E0".to_owned() };
    let state =
        |r, s| format!("state R{r}S{s} {{ on {} {guard} => R{r}S{}; }}", event(r), (s + 1) % 10);
    let region = |r| {
        format!(
            "state R{r} {{ initial R{r}S0; {} }}",
            String::from_iter((0..10).map(|s| state(r, s)))
        )
    };
    let events = String::from_iter((0..regions).map(|region| format!("E{region},")));
    let regions = String::from_iter((0..regions).map(region));
    messages(&format!(
        "#[fsm(allow(all){options})] machine M {{ events {{ {events} }} reachable R0S0; initial P; parallel state P {{ {regions} }} }}"
    ))
}

#[test]
fn the_limit_counts_configurations_and_names_the_regions() {
    assert_eq!(rings(", max_configurations = 1000", 3, ""), [""; 0]);
    assert!(
        rings(", max_configurations = 999", 3, "")[0]
            .contains("`R0` (10 states), `R1` (10 states), `R2` (10 states)")
    );
    // One event with 2^40 outcomes.
    assert!(rings(", max_configurations = 100", 40, "if x()")[0].starts_with("can't tell"));
}
