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
fn a_finished_childs_exit_may_emit_though_nothing_waits_for_its_end() {
    let chart = |arm: &str| {
        format!(
            "events {{ Go, Job, Ready, Gone }} child worker: Worker emits {{ Bye => {arm} }} initial Start;
            state Start {{ on Go do {{ raise!(Job); send!(worker, Finish); raise!(Ready); }} => Warming; }}
            state Warming {{ defer Job; on Ready => Warm; }}
            state Warm {{ on Job => Good; on Gone => Bad; }} state Good; state Bad;"
        )
    };
    assert!(refutation("never Bad", &chart("raise!(Gone)")).is_some());
    assert_eq!(refutation("never Bad", &chart("{}")), None);
}

#[test]
fn a_parents_queue_may_grow_so_filling_it_ends_no_run() {
    let chart = |child: &str| {
        format!(
            "events {{ Go, Tick }} {child} initial A;
            state A {{ on Go do {{ {} }} => B; }} state B;",
            "raise!(Tick);".repeat(9)
        )
    };
    assert_eq!(refutation("never B", &chart("")), None);
    assert!(refutation("never B", &chart("child all[id: u8]: Worker;")).is_some());
}

#[test]
fn a_raised_event_waits_for_those_under_the_same_guard() {
    let chart = |deferred: &str| {
        format!(
            "events {{ Go, First, Second, Open }} initial Start; defer {deferred} if is_in!(Shut);
            state Start {{ on Go do {{ raise!(First); raise!(Open); }} => Shut; }}
            state Shut {{ on Open do {{ raise!(Second); }} => Free; }}
            state Free {{ on First => Good; on Second => Bad; }} state Good; state Bad;"
        )
    };
    assert_eq!(refutation("never Bad", &chart("First | Second")), None);
    assert!(refutation("never Bad", &chart("First")).is_some());
}

#[test]
fn a_cancel_in_an_exit_spares_the_next_visit() {
    let chart = |cancel: &str| {
        format!(
            "events {{ Go }} initial A; state A {{ {cancel} }} state B {{ after limit = 1s => Late; }} state Late;"
        )
    };
    assert!(refutation("never Late", &chart("exit { cancel!(limit); } on Go => B;")).is_some());
    assert_eq!(refutation("never Late", &chart("on Go do { cancel!(limit); } => B;")), None);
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

#[test]
fn a_child_may_emit_and_finish_only_when_it_is_called() {
    // `Go` is raised and taken before `A` can settle, unless something comes between.
    let racing = |work: &str| {
        format!(
            "events {{ Go, Start, Beep }} child k[id: u8]: K emits {{ _ => raise!(Beep) }} initial Idle;
            state Idle {{ on Start => A; }} state A {{ enter {{ {work} raise!(Go); }} on Beep => Bad; on Go => B; }}
            state B; state Bad;"
        )
    };
    assert_eq!(refutation("never Bad", &racing("")), None);
    for call in ["send!(k[0], x);", "send!(k[..], x);", "let _ = start!(k[0]);", "stop!(k[0]);"] {
        let run = refutation("never Bad", &racing(call)).unwrap();
        assert_eq!(run, "1. start -> Idle / 2. on Start -> Bad / assuming `Beep` is raised");
    }
    let waiting = "events { Go } child k[id: u8]: K; initial A; state A { on k[_].done => B; on Go => A; } state B;";
    assert_eq!(
        refutation("never B", waiting).unwrap(),
        "1. start -> A / 2. time passes for the children -> B / assuming `k` finishes"
    );
}

#[test]
fn a_single_child_finishes_once_a_visit() {
    let chart = |pattern: &str| {
        format!("initial A; state A {{ child k: K; on k.done{pattern} => B; }} final state B;")
    };
    assert_eq!(refutation("reachable B", &chart("")), None);
    assert_eq!(
        refutation("reachable B", &chart("(Passed)")).unwrap(),
        "1. start -> A / assuming `k` finishes, and `on k.done(Passed)` doesn't match"
    );
}

#[test]
fn a_forward_or_a_guarded_defer_may_let_an_event_through() {
    let chart = |item: &str| {
        format!("events {{ Go }} initial A; state A {{ child k: K; {item}; on Go => B; }} state B;")
    };
    for (item, assumed) in
        [("forward Go to k", "`k` doesn't take it"), ("defer Go if x()", "`x()` is false")]
    {
        assert!(refutation("never B", &chart(item)).unwrap().ends_with(assumed));
    }
    assert_eq!(refutation("never B", &chart("defer Go if is_in!(A)")), None);
}

#[test]
fn on_done_takes_only_the_final_states_that_it_names() {
    let chart = |ending: &str| {
        format!(
            "events {{ Go }} initial A; state A {{ on done({ending}) => B; on done => C; initial X;
                state X {{ on Go => Y; }} final state Y {{ let n: u8 = 0; }} final state Z; }} state B; state C;"
        )
    };
    for (ending, may_be_b, may_be_c) in
        [("Z", false, true), ("Y { n }", true, false), ("Y { n: 1 }", true, true)]
    {
        let [b, c] =
            ["never B", "never C"].map(|claim| refutation(claim, &chart(ending)).is_some());
        assert_eq!((b, c), (may_be_b, may_be_c), "{ending}");
    }
}

#[test]
fn after_counts_from_the_step_that_enters_its_state_and_also_in_passing() {
    let order = |in_paid: &str| {
        format!(
            "events {{ Pay, Cancel }} initial Placed; state Placed {{ on Pay => Paid; on Cancel => Cancelled; }}
            state Paid {{ {in_paid} }} state Cancelled {{ always => Gone; }} final state Gone;"
        )
    };
    assert_eq!(refutation("never Cancelled after Paid", &order("")), None);
    assert_eq!(
        refutation("never Cancelled after Paid", &order("on Cancel => Cancelled;")).unwrap(),
        "1. start -> Placed / 2. on Pay -> Paid / 3. on Cancel -> Cancelled"
    );
    assert_eq!(refutation("never Placed after Paid", &order("on Cancel => Cancelled;")), None);
    assert_eq!(
        refutation("never !Placed after Paid", &order("")).unwrap(),
        "1. start -> Placed / 2. on Pay -> Paid"
    );
}

#[test]
fn reachable_takes_a_condition() {
    let order = "events { Ship, Cancel } initial Placed; state Placed { on Ship => Shipped; on Cancel => Cancelled; }
        final state Shipped; final state Cancelled;";
    assert_eq!(refutation("reachable Shipped || Cancelled", order), None);
    assert_eq!(refutation("reachable !Placed", order), None);
    assert_eq!(
        refutation("reachable !Placed && !Cancelled", order).unwrap(),
        "1. start -> Placed / 2. on Cancel -> Cancelled"
    );
}

fn regions(left: &str, right: &str) -> String {
    format!(
        "events {{ Key(u8) }} initial P; parallel state P {{
            state L {{ initial L1; state L1 {{ on {left} => L2; on Key(_) => L3; }} state L2; state L3; }}
            state R {{ initial R1; state R1 {{ on {right} => R2; on Key(_) => R3; }} state R2; state R3; }}
            after 1s => P; }}"
    )
}

#[test]
fn equal_patterns_agree_and_disjoint_ones_do_not_both_match() {
    for (left, right, may_differ, may_both) in [
        ("Key(1)", "Key(1)", false, true),
        ("Key(1..5)", "Key(1..5)", false, true),
        ("Key(1)", "Key(2)", true, false),
        ("Key(Side::Left)", "Key(Side::Right)", true, false),
        ("Key(1)", "Key(0x1)", true, true),
        ("Key(ONE)", "Key(TWO)", true, true),
        ("Key(1..5)", "Key(2)", true, true),
    ] {
        let found = ["never L2 && R3", "never L2 && R2"]
            .map(|claim| refutation(claim, &regions(left, right)).is_some());
        assert_eq!(found, [may_differ, may_both], "{left} and {right}");
    }
}

#[test]
fn a_reachable_that_only_patterns_break_is_a_lint() {
    let chart = |level: &str| {
        let body = regions("Key(1)", "Key(2)");
        messages(&format!(
            "#[fsm({level}(broken_by_patterns))] machine M {{ reachable L2 && R2; {body} }}"
        ))
    };
    assert!(matches!(&chart("warn")[..], [only] if only.contains("`reachable L2 && R2` is false")));
    assert_eq!(chart("allow"), [""; 0]);
}

/// Whether an event with this payload is sure to match one of the patterns.
fn are_exhaustive(payload: &str, patterns: &[&str]) -> bool {
    let arms =
        String::from_iter(patterns.iter().map(|pattern| format!("on Got{pattern} => Good;")));
    let chart = format!(
        "events {{ Got{payload} }} initial Asking; on Got {{ .. }} => Bad;
        state Asking {{ {arms} }} final state Good; final state Bad;"
    );
    let chart =
        if payload.starts_with('(') { chart.replace("Got { .. }", "Got(..)") } else { chart };
    let found = messages(&format!("#[fsm(allow(all))] machine M {{ never Bad; {chart} }}"));
    assert!(found.iter().all(|message| message.contains("is false")), "{found:#?}");
    found.is_empty()
}

#[test]
fn an_event_matches_one_of_patterns_that_cover_it() {
    let covers: [(&str, &[&str]); 12] = [
        ("(bool)", &["(true)", "(false)"]),
        ("(Flag)", &["(false)", "(true)"]),
        ("(io::Result<u8>)", &["(Ok(_))", "(Err(_))"]),
        (
            "(&'static Option<Option<bool>>)",
            &["(None | Some(None))", "(&Some(Some(true)))", "(Some(Some(false)))"],
        ),
        (
            "(Result<Map<u8, u8>, Option<u8>>)",
            &["(Ok(..))", "(Err(None))", "(Err(ref e @ Some(_)))"],
        ),
        ("(bool, u8, bool)", &["(true, ..)", "(.., true)", "(false, _, false)"]),
        ("((bool, Option<u8>))", &["((true, ..))", "((_, None))", "((false, Some(_)))"]),
        (" { id: u8, ok: bool }", &[" { ok: true, .. }", " { id: _, ok: false }"]),
        ("(u8)", &["(0)", "(1..b'a')", "(97..=0xFF)"]),
        ("(i8)", &["(-128..0)", "(0..=127)"]),
        ("(Count)", &["(..10)", "(10..)"]),
        ("(usize, bool)", &["(0, _)", "(1.., true)", "(_, false)"]),
    ];
    for (payload, patterns) in covers {
        assert!(are_exhaustive(payload, patterns), "{patterns:?}");
        for left_out in 0..patterns.len() {
            let fewer = [&patterns[..left_out], &patterns[left_out + 1..]].concat();
            assert!(!are_exhaustive(payload, &fewer), "{fewer:?}");
        }
    }
    // Each leaves a value, or may.
    assert!(!are_exhaustive("(Reply)", &["(Ok(_))", "(Err(_))"]));
    assert!(!are_exhaustive("(Option<u8>)", &["(Some(LIMIT))", "(None)"]));
    assert!(!are_exhaustive(" { ok: bool }", &[" { #[allow(unused)] ok: true }"]));
    assert!(!are_exhaustive(" { r#ok: bool }", &[" { ok: true }"]));
    assert!(!are_exhaustive(" { ok: bool }", &[" { r#ok: true }"]));
    assert!(!are_exhaustive("(u16)", &["(0)", "(1..=255)"]));
    assert!(!are_exhaustive("(Count)", &["(0..10)", "(10..)"]));
    assert!(!are_exhaustive("(f32)", &["(..0.0)", "(0.0..)"]));
}

#[test]
fn a_cover_may_span_nested_states_and_other_types_but_a_guard_still_goes_both_ways() {
    let chart = |events: &str, [yes, no, any]: [&str; 3], guard: &str| {
        format!(
            "events{events} initial Outer; on {any} => Bad; final state Good; final state Bad;
            state Outer {{ initial Inner; on {no} => Good; state Inner {{ on {yes} {guard} => Good; }} }}"
        )
    };
    for (events, patterns) in [
        (" { Got(bool) }", ["Got(true)", "Got(false)", "Got(_)"]),
        (": Option<u8>;", ["Some(_)", "None", "_"]),
    ] {
        assert_eq!(refutation("never Bad", &chart(events, patterns, "")), None);
        assert!(refutation("never Bad", &chart(events, patterns, "if ready()")).is_some());
    }
}

/// A ring of steps under a history. Each has children that may raise any event, and a final state.
fn steps_with_children(claims: &str, steps: usize) -> Vec<String> {
    let step = |number: usize| {
        let (next, skip) = ((number + 1) % steps, (number + 3) % steps);
        format!(
            "state S{number} {{
                child a{number}: Sensor emits {{ n => raise!(n) }} child b{number}: Sensor emits {{ n => raise!(n) }}
                on 1 => S{next}; on 2 if ready() => S{skip}; on done => S0;
                initial W{number}; state W{number} {{ on 3 => D{number}; }} final state D{number};
            }}"
        )
    };
    messages(&format!(
        "#[fsm(max_configurations = 2000)] machine M {{ events: u8; {claims} initial Work; on 0 => Aside;
            state Aside {{ on 1 => Back; }} state Work {{ history Back; initial S0; {} }} }}",
        String::from_iter((0..steps).map(step))
    ))
}

#[test]
fn children_that_raise_any_event_need_few_configurations() {
    assert_eq!(steps_with_children("reachable S0; never D7; never S5 before S0;", 20), [""; 0]);
    let found = steps_with_children("never W19; never S9 before S8;", 20);
    assert!(
        found.len() == 2 && found.iter().all(|message| message.contains("is false")),
        "{found:#?}"
    );
}

#[test]
fn what_folding_the_queue_leaves_in_doubt_is_searched_again_in_full() {
    let chart = "events { Go, Noise, One, Two, Three } child source: Source emits { _ => raise!(Noise) }
        initial Idle; on Noise => stay;
        state Idle { on Go do { send!(source, Wake); raise!(One); raise!(Two); raise!(Three); } => First; }
        state First { on One => Idle; }";
    assert_eq!(refutation("never First", chart), None);
}

#[test]
fn a_search_that_gives_up_names_what_multiplies_most() {
    let cause = |body: &str| {
        let chart = format!(
            "#[fsm(allow(all), max_configurations = 200)] machine M {{ reachable A; events {{ X, Y, Z, Go }}
                initial Work; on Go => Back; state Work {{ history Back; initial A; state A {{ {body} }} }} }}"
        );
        messages(&chart)[0].lines().nth(1).unwrap().to_owned()
    };
    let timers = String::from_iter((1..10).map(|seconds| format!("after {seconds}s => stay;")));
    let raising =
        "on X | Y do { if a() { raise!(X); } if b() { raise!(Y); } if c() { raise!(Z); } }";
    for (body, first) in [
        ("defer X | Y | Z;", "the deferred events that wait ("),
        (&timers, "which timers have fired ("),
        (raising, "the raised events that wait ("),
    ] {
        let cause = cause(body);
        assert!(
            cause.starts_with(&format!("these multiply: {first}")) && !cause.contains("histor"),
            "{cause}"
        );
    }
}
