//! Fails, panics and drops the future at every point of a parent, its children and theirs.

use crate::probe::{DROPS, Fault, Probe, Token};
use crate::{block_on, ms, poll_once};
use fsm_core::{sink, state_machine};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

state_machine! {
    async machine Leaf {
        context p: &mut Probe;
        error: &'static str;
        let _given: Token;
        events: Job;
        outputs { Made(Token) }
        enter { p.risk("enter Leaf", "").await?; }
        exit { emit!(Made(Token::new())); p.risk("exit Leaf", "").await?; }
        initial Idle;
        state Idle {
            let held: Token = p.value("default Idle", "", Token::new());
            enter { p.risk("enter Idle", "").await?; }
            exit { p.risk("exit Idle", "").await?; }
            on Job::Take(token) if p.risk("guard Take", "").await?
                do { p.wait("do Take", "").await; emit!(Made(token)); } => Busy { held };
        }
        state Busy {
            let held: Token;
            update { p.risk("update Busy", "").await?; }
            after ms(2) if p.risk("guard timer", "").await?
                => Over { result: p.value("value Over", "", held) };
        }
        final state Over {
            let result: Token;
            enter { p.risk("enter Over", "").await?; }
            exit { p.risk("exit Over", "").await?; }
        }
    }

    async machine Branch {
        context p: &mut Probe;
        error: &'static str;
        events: Job;
        outputs { Made(Token) }
        initial Running;
        #[fsm(allow(unhandled_entry))]
        state Running {
            child leaf: Leaf(p.value("argument", "", Token::new()))
                emits { Made(token) => emit!(Made(token)) }
            enter { p.risk("enter Running", "").await?; }
            exit { p.risk("exit Running", "").await?; }
            forward _ to leaf;
            on leaf.done(Over { result }) if p.risk("guard done", "").await?
                do { p.wait("do done", "").await; } => Finished { _result: result };
        }
        final state Finished { let _result: Token; }
    }

    #[fsm(queue = 16)]
    async machine Root {
        context p: &mut Probe;
        error: &'static str;
        events: Job;
        outputs: Token;
        child own: Leaf(Token::new()) emits { Made(token) => emit!(token) }
        initial Working;
        #[fsm(allow(unhandled_entry))]
        state Working {
            let kept: Token = Token::new();
            child branch: Branch emits { Made(token) => raise!(Job::Keep(token)) }
            child some[id: u8; 2]: Leaf emits { Made(token) => emit!(token) }
            child more[id: u8]: Branch emits { Made(token) => emit!(token) }
            enter {
                for id in [0, 1, 1] {
                    let _ = start!(some[id], Token::new());
                    let _ = start!(more[id]);
                }
                p.risk("enter Working", "").await?;
            }
            exit { p.risk("exit Working", "").await?; }
            on Job::Keep(token) do { *kept = token; }
            on Job::Spread do {
                send!(some[..], Job::Take(p.value("event", "", Token::new())));
                send!(more[0], Job::Take(Token::new()));
                drop(stop!(some[1]));
            }
            forward Job::Take(_) to branch;
            on some[_].done(parts @ _) try { p.risk("try some", "").await?; } do { drop(parts); }
            on more[_].done do { p.wait("do more", "").await; } => Resting { _kept: kept };
        }
        state Resting { let _kept: Token; on Job::Keep(_) => stay; }
    }
}

enum Job {
    Take(Token),
    Keep(Token),
    Spread,
}

const CALLS: usize = 5;

async fn call(
    number: usize,
    root: &mut Option<Root>,
    p: &mut Probe,
    out: &mut impl Extend<Token>,
) -> Result<(), &'static str> {
    let Some(running) = root else {
        *root = Some(Root::new(p, out).await?);
        return Ok(());
    };
    match number {
        1 => running.handle(Job::Take(Token::new()), p, out).await.map(drop),
        2 => running.handle(Job::Spread, p, out).await.map(drop),
        3 => running.update(ms(1), p, out).await,
        _ => running.advance(ms(5), p, out).await,
    }
}

/// Makes the calls up to the one that is cut short, and then stops what is left. `full_after` is how
/// many outputs the sink takes before it panics.
fn run(fault: Option<(Fault, usize)>, full_after: usize) -> (Probe, usize) {
    let (mut root, mut p, outputs) = (None, Probe { fault, ..Probe::default() }, RefCell::new(0));
    let out = &mut sink(|_: Token| {
        if outputs.replace_with(|count| *count + 1) == full_after {
            resume_unwind(Box::new(()));
        }
    });
    let mut was_cut = false;
    for number in 0..CALLS {
        let was_struck = p.struck.is_some();
        let ended = catch_unwind(AssertUnwindSafe(|| {
            poll_once(core::pin::pin!(call(number, &mut root, &mut p, out)))
        }));
        if let (Some((Fault::Fail, _)), Some((name, _)), false) = (fault, p.struck, was_struck) {
            assert_eq!(ended.as_ref().ok(), Some(&Err(name).into()));
        }
        was_cut = !ended.is_ok_and(|poll| poll.is_ready());
        if was_cut || root.is_none() {
            break;
        }
    }
    if let Some(mut root) = root {
        if was_cut {
            block_on(root.reset(&mut p, out)).unwrap();
            block_on(root.advance(ms(1), &mut p, out)).unwrap();
            assert!(root.is_in(RootStateId::Working) && !root.is_poisoned());
        }
        let _ =
            catch_unwind(AssertUnwindSafe(|| poll_once(core::pin::pin!(root.stop(&mut p, out)))));
    }
    let drops = DROPS.take();
    assert!(drops.iter().all(|&count| count == 1), "{fault:?} at {:?}: {drops:?}", p.struck);
    (p, outputs.take())
}

fn assert_balanced(p: &Probe) {
    let count = |name: String| p.passed.iter().filter(|(passed, _)| *passed == name).count();
    for state in ["Leaf", "Idle", "Over", "Running", "Working"] {
        assert_eq!(
            count(format!("enter {state}")),
            count(format!("exit {state}")),
            "{state} after {:?}",
            p.struck
        );
    }
}

#[test]
fn every_fault_drops_each_value_once_and_an_error_leaves_each_enter_with_its_exit() {
    let (clean, outputs) = run(None, usize::MAX);
    assert_balanced(&clean);
    let source = include_str!("family_faults.rs");
    let written: usize = ["risk", "wait", "value"]
        .iter()
        .map(|kind| source.matches(&format!("p.{kind}(")).count())
        .sum();
    assert_eq!(
        BTreeSet::from_iter(&clean.passed).len(),
        written,
        "the calls should pass every point"
    );

    let mut strikes = 0;
    for at in 0..clean.passed.len() {
        for fault in [Fault::Fail, Fault::Panic, Fault::Cancel] {
            let (p, _) = run(Some((fault, at)), usize::MAX);
            strikes += usize::from(p.struck.is_some());
            if fault == Fault::Fail {
                assert_balanced(&p);
            }
        }
    }
    (0..outputs).for_each(|full_after| _ = run(None, full_after));
    println!("{strikes} faults at {} points, and {outputs} panics in the sink", clean.passed.len());
    assert!(strikes > 2 * clean.passed.len() && outputs > 5);
}
