//! The edges of the checks: what they let through, and that one mistake gives one error. The
//! wording and the underlines are in the root package's `tests/ui`.

use super::messages;

fn chart(body: &str) -> Vec<String> {
    messages(&format!("machine M {{ {body} }}"))
}

#[track_caller]
fn passes(body: &str) {
    assert_eq!(chart(body), [""; 0]);
}

#[track_caller]
fn fails(body: &str, expected: &[&str]) {
    let found = chart(body);
    let is_expected =
        found.len() == expected.len() && found.iter().zip(expected).all(|(f, e)| f.contains(e));
    assert!(is_expected, "{found:#?}");
}

#[test]
fn a_mistake_has_no_echo() {
    fails(
        "events { Go } initial A; state A { on Go => Bee; } final state Be;",
        &["did you mean `Be`"],
    );
    fails(
        "events { Go } initial A; state A { on Go => Zzzz; } final state B;",
        &["no state `Zzzz`"],
    );
    fails("events { Start } initial A; state A { on Stort => A; }", &["did you mean `Start`"]);
    fails("events { Start } initial A; state A { on Zzzz => A; }", &["no event `Zzzz`"]);
    fails("events { Go } initial A; state A { on Go -> B; } final state B;", &["found `->`"]);
    fails(
        "events { Go } initial A; state A { on Go => B; } stat B { on Go => A; }",
        &["did you mean `state`"],
    );
    fails("evnts { Go } initial A; state A { on Go => A; }", &["did you mean `events`"]);
    fails("events { Go } inital A; state A { on Go => A; }", &["did you mean `initial`"]);
    fails("events { Go } initial A state A { on Go => A }", &["expected `;`", "expected `;`"]);
    fails("events { Go } initial A; state A { let x: u8 = 1 on Go => A; }", &["expected `;`"]);
    fails(
        "events { Go } initial A { x: 1 }; state A { let x = 1; on Go => A { x: 2 }; }",
        &["needs its type"],
    );
}

#[test]
fn independent_mistakes_come_in_one_build() {
    let body = "events { Go, Spare } initial A; state A { on Go if => A; on Go => Bee; } state Be; state Lost;";
    fails(
        body,
        &[
            "expected a condition",
            "no state `Bee`",
            "`Lost` is unreachable",
            "`Be` is a dead end",
            "`Spare` is unused",
        ],
    );
}

#[test]
fn initial_is_needed_only_where_a_state_is_entered_by_default() {
    passes("events { Go } initial B; state A { state B { on Go => C; } state C { on Go => B; } }");
    fails("events { Go } initial B; state A { on Go => A; state B; }", &["`A` needs an initial"]);
    fails(
        "events { Go } initial P; on Go => P; parallel state P { state R { state A; } }",
        &["`R` needs an initial"],
    );
    let history = "events { Go } initial B; state Out { on Go => H; } state A { on Go => Out; state B; history H";
    passes(&format!("{history} => B; }}"));
    fails(&format!("{history}; }}"), &["`A` needs an initial"]);
}

#[test]
fn reachability_understands_regions_and_history() {
    passes("events { Go } initial B; on Go => Out; state Out { on Go => H; }
        state A { history H => B; state Mid { initial OnlyByHistory; state OnlyByHistory; state B; } }");
    passes(
        "events { Go } initial P; parallel state P { state L { initial A; state A { on Go => B; } } state R { initial C; state C; state B; } }",
    );
    fails(
        "events { Go } initial (P, B); parallel state P { on Go => stay; state L { initial A; state A; state B; } }",
        &["`A` is unreachable"],
    );
    fails(
        "events { Go } initial A; state A { history H; initial B; state B { on Go => B; } }",
        &["`H` is unreachable"],
    );
}

#[test]
fn a_leaf_is_no_dead_end_while_anything_around_or_beside_it_can_act() {
    passes("initial A; state A { update {} }");
    passes("initial A; state A { after 1s => A; initial B; state B; }");
    passes("initial P; parallel state P { state L; state R { update {} } }");
    fails("initial P; parallel state P { state L; state R; }", &["`L` is a dead end"]);
}

#[test]
fn shadowing_needs_certainty() {
    let events = "events { A(u8), B } initial S;";
    passes(&format!(
        "{events} state S {{ on A(1) => S; on A(n) if n > 2 => S; on A(_) => S; on _ => S; }}"
    ));
    passes(&format!(
        "{events} state S {{ on A(_) => S; on A(_) | B => S; after 1s => S; after 1s => stay; }}"
    ));
    passes(&format!(
        "{events} state S {{ on _ => S; initial T; state T {{ on _ => U; }} final state U; }}"
    ));
    passes("initial S; always => T; always if x() => S; state S { initial T; state T; }");
    fails(
        &format!("{events} state S {{ on A(1) => S; on A(1) => stay; on B => S; }}"),
        &["`on A(1)` is shadowed"],
    );
    fails(&format!("{events} state S {{ on _ => S; on B => S; }}"), &["`on B` is shadowed"]);
    fails(
        &format!("{events} on B => S; state S {{ on _ => T; }} final state T;"),
        &["every state inside"],
    );
    fails(
        "events: u8; initial S; state S { on 1 => S; on 2 => S; on _ => S; on 3 => S; }",
        &["`on 3` is shadowed"],
    );
    fails(
        "initial S; state S { on update => S; on update => stay; }",
        &["`on update` is shadowed"],
    );
}

#[test]
fn an_always_cycle_is_an_error_only_if_nothing_could_break_it() {
    passes(
        "initial A; state A { always if x() => C; always => B; } state B { always => A; } final state C;",
    );
    passes("initial A; state A { always => match x() { 0 => A, _ => C } } final state C;");
    passes("initial A; always => B; state A; state B;");
    passes(
        "initial P; parallel state P { state R { always if x() => C; } state L { always => L; } } final state C;",
    );
    fails(
        "initial P; parallel state P { state R { always if x() => R; } state L { always => L; } }",
        &["L -> L"],
    );
    fails("initial A; always => B; state A; state B { always => A; }", &["A -> B -> A"]);
}

#[test]
fn history_resets_names_only_what_is_restored() {
    let chart = |kind: &str| {
        format!("events {{ Go }} initial A; state Out {{ on Go => H; }}
            state A {{ let own: u8 = 0; on Go => Out; {kind} H; initial B; state B {{ initial C; state C {{ let deep: u8 = 0; }} }} }}")
    };
    passes(&chart("history"));
    fails(&chart("deep history"), &["would reset `deep`"]);
    passes(&chart("#[fsm(allow(history_resets))] deep history"));
}

#[test]
fn allow_reaches_what_is_inside() {
    passes(
        "initial A; #[fsm(allow(dead_end, unreachable))] state A { initial B; state B; state C; }",
    );
    fails("initial A; #[fsm(allow(unreachable))] state A;", &["allow(dead_end)"]);
}

#[test]
fn a_step_is_shared_only_across_regions_or_a_parallel_border() {
    let chart = |outer: &str, right: &str| {
        format!("events {{ A(u8), B }} initial P; {outer} state Off {{ on A(_) => P; }}
            parallel state P {{ on B => Off; state L {{ on A(n) if let 1 = n => stay; }} state R {{ {right} }} }}")
    };
    passes(&chart("", ""));
    for (outer, right) in [("on A(_) => Off;", ""), ("", "on A(2) => stay;"), ("", "on _ => stay;")]
    {
        fails(&chart(outer, right), &["`if let` can't guard"]);
    }
}

#[test]
fn a_timer_is_starved_only_if_a_shorter_one_surely_leaves() {
    let timers = |sooner: &str| {
        format!(
            "error: (); initial A; state A {{ after 2s => B; {sooner} }} state B {{ after 9s => A; }}"
        )
    };
    for sooner in ["after 1s => B;", "every 1999ms => A;", "after t = 1s => match x() { _ => B }"] {
        fails(&timers(sooner), &["never fires"]);
    }
    for sooner in [
        "after 1s if x() => B;",
        "after 1s do {}",
        "after x() => B;",
        "after 1s try { x()?; } => B;",
        "after 1s => match x() { true => B, false => stay }",
        "after t = 1s => B; on update do { restart!(t); }",
        "after t = 1s => B; enter { cancel!(t); }",
        "initial In; state In { after 1s => Other; } state Other;",
    ] {
        passes(&timers(sooner));
    }
    fails(
        "initial A; state A { after 1s => A; state In { every 2s do {} } initial In; }",
        &["never fires"],
    );
}

#[test]
fn a_never_is_vacuous_only_if_the_nesting_alone_makes_it_true() {
    let with = |claim: &str| {
        format!(
            "{claim}; events {{ Go }} initial P; final state End; parallel state P {{
                state L {{ initial L1; state L1 {{ on Go => L2; }} state L2 {{ on Go => End; }} }}
                state R {{ initial R1; state R1 {{ on Go => R2; }} state R2; }} }}"
        )
    };
    for claim in ["L1 && L2", "End && R1", "L1 && !R", "L && !L1 && !L2", "L1 && L2 after R2"] {
        fails(&with(&format!("never {claim}")), &["says nothing"]);
    }
    for claim in ["L1 && R2", "L1 && L2 || L2 && R1", "L1 after L2"] {
        passes(&with(&format!("never {claim}")));
    }
}
