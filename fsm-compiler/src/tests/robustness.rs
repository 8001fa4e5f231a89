//! Bad input gives errors, never a panic or a hang.

use super::{example, input, messages};
use proc_macro2::{Group, TokenStream, TokenTree};

const ALL: crate::Features = crate::Features { run: true, check: true, editor: true };

const SPARE: &str = "state final parallel history deep initial let pub enter exit update on after always done
    defer if try do match stay events context error states trace never before reachable async machine
    where ref mut return raise is_in outputs child forward to with emits emit send start stop task listen every many restart cancel [..] _ self r#fn Ä __ _1 ; , : :: = => -> | || && ! ? @ .. . # < > & * 'a '_
    5 5ms 1e99s 0x1s \"{x}\" b'0' () [] {} (,) (A,B) {a:} [cfg()] [cfg_attr()] [fsm] [fsm(serde,typestate)] [derive(,)] [derive]";

const EXTRA: &str = "#[fsm(serde, typestate, queue = 2)] #[derive(Debug)] pub async machine M<'m, T: A<B = U>, U, const N: usize> where T: C {
    context c: &mut dyn D; error: E; pub let t: T; let u: [U; N] = f(t); #[derive(Clone)] states;
    events<'a> { A(&'a u8), B { x: u8 }, C = 3 } trace(s) { c.log(s); } never X && !(Y || Z) before Y; reachable X;
    initial (X { v: 1 }, Y);
    parallel state X { let v: u8; deep history H => Y; on done => H;
        state L { initial Y; state Y { defer B; on A(n) if let Some(m) = g(n)? && m > 1 try { let k = 1; } => match k { 0 => stay, _ do { raise!(C); } => Z } } final state Z; }
        state R { initial W; state W { after 1.5s if is_in!(Y) || c.ok() => V; on e @ (B { .. } | C) do { return; } } final state V; } } }";

const FAMILY: &str = "#[fsm(serde, typestate)] async machine P<T> { context c: &mut C; error: E; let f: T; trace(s) { c.log(s); }
    events { A(u8), B } outputs<'a> { X(&'a T), Y } pub child m[k: u8; 2]: a::K<T> with f.0[k] emits { O(v) if k > 1 => emit!(X(v)), _ => { raise!(B); } }
    initial S; defer B if m.is_full(); on m[k].done(p @ F { r: 1, s }) do { let _ = start!(m[k], p, s); stop!(m[0]); }
    parallel state S { child n: N(1, *f) with c.n; on done(Y { v: Some(w) }, Z) do { emit!(Y); } => S;
        state L { initial U; state U { forward A(0) to n; on n.done => Y; on B do { send!(m[..], g()); } } final state Y { let v: V = 0; } }
        state R { child g[i: I]: G; initial W; state W { on A(x @ 1) try { let o = send!(g[x], y); } => Z; } final state Z; } } }";

const BUSY: &str = "#[fsm(serde, can, catch_up, run)] async machine B<T> { context c: &C; error: E; let f: T; let r: R = -1; trace(s) { c.log(s); }
    events<'a> { A(u8), B, C(&'a T) } outputs: O; child k[i: u8]: K with r emits { _ => restart!(t) } initial P; every 1s => stay; task B = c.b();
    parallel state P { listen A = f.next() if is_in!(U) && c.ok(); defer B if c.no();
        state L { let v: V = [0; 2]; task async move { c.e().await } after t = g(v) do { cancel!(u); } on A(ref mut n) => L; }
        state R { initial U; state U { let w: W = (); listen C = w.get(); every u = 2s => U; on B | C(_) do { restart!(t); } } } } }";

const BYTES: &str = "#[fsm(feed, can)] machine T { context c: &mut C; error: E; events: u8; initial A; on 0 => P;
    state A { let n: u8 = 0; on ESC | 1..=3 => stay; on many r @ b'a'.. do { *n += c.f(r)?; } on _ => F; } final state F;
    parallel state P { state L { on many r @ 1..9 do { raise!(r[0]); } } state R { defer 9; on 10 => A; } } }
    #[fsm(feed)] machine U { events: u8; initial A; state A { on ..=0x7F => stay; on _ => B; } state B { on 1 => A; } }";

/// Deletes, swaps or inserts one token, at any depth.
fn mutate(stream: TokenStream, spare: &[TokenTree], rng: &mut fastrand::Rng) -> TokenStream {
    let mut trees: Vec<TokenTree> = stream.into_iter().collect();
    let size = |tree: &TokenTree| {
        if let TokenTree::Group(group) = tree { 1 + group.to_string().len() / 3 } else { 1 }
    };
    let mut ticket = rng.usize(..=trees.iter().map(size).sum::<usize>());
    let at = trees
        .iter()
        .position(|tree| ticket.checked_sub(size(tree)).inspect(|&rest| ticket = rest).is_none());
    match (at, rng.u8(..4)) {
        (Some(at), _) if ticket > 0 => {
            let TokenTree::Group(group) = &trees[at] else {
                unreachable!("only a group is that large")
            };
            trees[at] = Group::new(group.delimiter(), mutate(group.stream(), spare, rng)).into();
        }
        (Some(at), 0) => _ = trees.remove(at),
        (Some(at), 1) => {
            let other = rng.usize(..trees.len());
            trees.swap(at, other);
        }
        // Another name of the same chart often gives a valid chart with a new shape.
        (Some(at), 2) => trees[at] = rng.choice(spare).unwrap().clone(),
        _ => trees.insert(at.unwrap_or(trees.len()), rng.choice(spare).unwrap().clone()),
    }
    trees.into_iter().collect()
}

#[test]
fn mutated_charts_never_panic_the_macro() {
    let rounds = std::env::var("MUTATIONS").map_or(60, |count| count.parse().unwrap());
    let examples = [
        "door.rs",
        "menu.rs",
        "client.rs",
        "player.rs",
        "oven.rs",
        "guards/minds.rs",
        "tcp/chart.rs",
    ];
    assert_eq!([FAMILY, BUSY, BYTES].map(messages), [[""; 0]; 3]);
    let (mut broken, mut sound) = (0, 0);
    for (seed, chart) in (0..).zip(
        examples.map(example).into_iter().chain([EXTRA, FAMILY, BUSY, BYTES].map(str::to_owned)),
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let original: TokenStream = chart.parse().unwrap();
        let mut spare: Vec<TokenTree> = SPARE.parse::<TokenStream>().unwrap().into_iter().collect();
        crate::rust::token::walk(&crate::rust::token::lex(original.clone()), &mut |token| {
            spare.extend(token.text.starts_with(char::is_uppercase).then(|| token.tree.clone()));
        });
        for _ in 0..rounds {
            let mutant = (0..rng.u8(1..4))
                .fold(original.clone(), |chart, _| mutate(chart, &spare, &mut rng));
            let text = mutant.to_string();
            let expanded = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                crate::expand(quote::quote!([::fsm_core] [] #mutant), ALL).to_string()
            }));
            let expanded = expanded.unwrap_or_else(|_| panic!("the macro panicked on:\n{text}"));
            assert!(!expanded.is_empty(), "{text}");
            *if expanded.contains("compile_error") { &mut broken } else { &mut sound } += 1;
        }
    }
    assert!(broken > rounds && sound > rounds, "{broken} broken and {sound} sound");
}

#[test]
fn an_empty_alternative_is_an_error() {
    for events in ["events: u8;", "events { A }"] {
        for item in ["on A | => S;", "on (A |) => S;", "on e @ => S;", "on _ => S; defer A |;"] {
            let chart = format!("machine M {{ {events} initial S; state S {{ {item} }} }}");
            assert!(crate::expand(input(&chart), ALL).to_string().contains("is empty"), "{chart}");
        }
    }
}

fn nested(depth: usize) -> String {
    let open: String =
        (0..depth).map(|level| format!("initial S{level}; state S{level} {{ ")).collect();
    format!("machine M {{ {open} update {{}} {} }}", "}".repeat(depth))
}

#[test]
fn states_nest_64_deep_and_no_deeper() {
    assert_eq!(messages(&nested(64)), [""; 0]);
    assert!(crate::expand(input(&nested(64)), ALL).to_string().contains("MS62State :: S63"));
    for depth in [65, 300] {
        assert_eq!(messages(&nested(depth)), ["states nest at most 64 deep; move `S64` out"]);
    }
}

#[test]
fn too_many_states_are_one_error_and_are_not_checked() {
    let states: String = (0..60_002).map(|number| format!("state S{number};")).collect();
    let chart = format!("machine M {{ events {{ E }} never S1; initial S0; {states} }}");
    let refusal = "a machine has at most 60000 states, and `M` has 60002; split it into children";
    assert_eq!(messages(&chart), [refusal]);
}

#[test]
fn code_is_read_whole_or_refused_as_too_deep() {
    let around = |open: &str, close: &str, depth| {
        open.repeat(depth) + "raise!(Go(1))" + &close.repeat(depth)
    };
    for (open, close) in [
        ("(", ")"),
        ("{", "}"),
        ("!", ""),
        ("|a, b| ", ""),
        ("", ".min(1)"),
        ("if a {} else ", ""),
        ("(|| ", ")()"),
        ("raise!(Go(", "))"),
    ] {
        for depth in [40, 90, 130, 190, 500, 5000] {
            let code = around(open, close, depth);
            let chart = format!(
                "machine M {{ events {{ Go(u8) }} initial A; state A {{ on Go(_) do {{ {code}; }} }} }}"
            );
            match &messages(&chart)[..] {
                [] => assert!(
                    !crate::expand(input(&chart), Default::default())
                        .to_string()
                        .contains("raise !"),
                    "{open} {depth}"
                ),
                [only] => assert!(
                    depth > 40 && only.contains("too deep to read"),
                    "{open} {depth}: {only}"
                ),
                more => panic!("{more:?}"),
            }
        }
    }
}
