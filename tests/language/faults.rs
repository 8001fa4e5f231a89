//! Fails, panics and drops the future at every point of user code in one chart.

use crate::probe::{DROPS, Fault, POISONED, Probe, Token};
use crate::{block_on, ms, panic_message, poll_once};
use fsm_core::state_machine;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

state_machine! {
    async machine Plant {
        context p: &mut Probe;
        error: &'static str;
        let _own: Token = Token::new();
        #[derive(Debug)]
        events { Start, Step, Job(Token), Note(Token) }

        initial Idle;
        state Idle {
            let seed: Token = Token::new();
            defer Job;
            exit { p.risk("exit Idle", "Idle").await?; }
            on Start if p.risk("guard Start", "Idle").await?
                try { p.risk("try Start", "Idle").await?; let spare = Token::new(); }
                => match p.risk("match Start", "Idle").await? {
                    _ do { p.wait("do Start", POISONED).await; drop(spare); }
                        => Running { shared: p.value("value Running", POISONED, seed) },
                }
        }
        #[fsm(allow(unhandled_entry))]
        parallel state Running {
            let shared: Token;
            let extra: Token = p.value("default Running", POISONED, Token::new());
            enter { p.risk("enter Running", "L1 R1").await?; }
            exit { p.risk("exit Running", "LDone RDone").await?; }
            on done do { p.wait("do done", "LDone RDone").await; } => Resting;

            state Left {
                initial L1;
                state L1 {
                    let part: Token = Token::new();
                    defer Job;
                    exit { p.risk("exit L1", "L1 R1").await?; }
                    on Step if p.risk("guard Left", "L1 R1").await?
                        do { p.wait("do Left", POISONED).await; raise!(Note(Token::new())); }
                        => L2 { part };
                }
                state L2 {
                    let part: Token;
                    enter { p.risk("enter L2", "L2 R2").await?; }
                    on Note(note) do { p.risk("stay Note", "L2 R2").await?; *part = note; }
                    on Job(job) do { p.wait("do Job", "L2 R2").await; *shared = job; } => LDone;
                }
                final state LDone;
            }
            state Right {
                initial R1;
                state R1 {
                    exit { p.risk("exit R1", "L1 R1").await?; }
                    on Step if p.risk("guard Right", "L1 R1").await?
                        do { p.wait("do Right", "L2 R1").await; }
                        => R2 { _item: p.value("value R2", "L2 R1", Token::new()) };
                }
                state R2 {
                    let _item: Token;
                    let _more: Token = p.value("default R2", "L2 R1", Token::new());
                    update { p.risk("update R2", "LDone R2").await?; }
                    after p.value("duration R2", "L2 R2", ms(5))
                        if p.risk("guard timer", "LDone R2").await? => R3;
                }
                state R3 { always if p.risk("guard always", "LDone R3").await? => RDone; }
                final state RDone;
            }
        }
        state Resting {
            enter { p.risk("enter Resting", "Resting").await?; }
            on Start => Idle;
        }
    }
}

const CALLS: usize = 5;

async fn call(number: usize, plant: &mut Plant, p: &mut Probe) -> Result<(), &'static str> {
    match number {
        0 => plant.handle(PlantEvent::Job(Token::new()), p).await.map(drop),
        1 => plant.handle(PlantEvent::Start, p).await.map(drop),
        2 => plant.handle(PlantEvent::Step, p).await.map(drop),
        3 => plant.update(ms(1), p).await,
        _ => plant.advance(ms(10), p).await,
    }
}

fn leaves(plant: &Plant) -> String {
    if plant.is_poisoned() {
        return POISONED.to_owned();
    }
    let is_leaf = |name: &&str| Plant::CHART.children(Some(name)).next().is_none();
    plant.active().map(PlantStateId::name).filter(is_leaf).collect::<Vec<_>>().join(" ")
}

/// Runs the calls up to the one that the fault strikes in.
fn run(fault: Option<(Fault, usize)>) -> (Plant, Probe, usize) {
    let mut p = Probe { fault, ..Probe::default() };
    let mut plant = block_on(Plant::new(&mut p)).unwrap();
    for number in 0..CALLS {
        let ended = catch_unwind(AssertUnwindSafe(|| {
            poll_once(core::pin::pin!(call(number, &mut plant, &mut p)))
        }));
        let Some((name, _)) = p.struck else {
            assert_eq!(ended.unwrap(), Ok(()).into());
            continue;
        };
        match fault.unwrap().0 {
            Fault::Fail => assert_eq!(ended.unwrap(), Err(name).into()),
            Fault::Panic => assert!(ended.is_err()),
            Fault::Cancel => assert!(ended.unwrap().is_pending()),
        }
        return (plant, p, number);
    }
    (plant, p, CALLS)
}

#[test]
fn every_fault_leaves_the_promised_state_and_drops_each_value_once() {
    let (plant, clean, _) = run(None);
    assert_eq!(leaves(&plant), "Resting");
    drop(plant);
    let source = include_str!("faults.rs");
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
            let (mut plant, mut p, number) = run(Some((fault, at)));
            let Some((name, if_cut)) = p.struck else { continue };
            strikes += 1;
            let ends_step = ["guard", "try", "match"].iter().any(|word| name.starts_with(word));
            // An error in a block changes nothing about where the call ends.
            let after_call = ["Idle", "L1 R1", "LDone R2", "LDone R2", "Resting"][number];
            let expected = if fault == Fault::Fail && !ends_step { after_call } else { if_cut };
            assert_eq!(leaves(&plant), expected, "{fault:?} at {name}");

            let next = catch_unwind(AssertUnwindSafe(|| block_on(plant.update(ms(0), &mut p))));
            match next {
                Ok(result) => assert_eq!((result, expected == POISONED), (Ok(()), false)),
                Err(cause) => assert!(
                    expected == POISONED
                        && cause.downcast_ref::<String>().unwrap().contains(POISONED)
                ),
            }
            block_on(plant.reset(&mut p)).unwrap();
            (0..CALLS).for_each(|number| block_on(call(number, &mut plant, &mut p)).unwrap());
            assert_eq!(leaves(&plant), "Resting", "after {fault:?} at {name}");
            drop(plant);
            assert!(DROPS.take().iter().all(|&count| count == 1), "{fault:?} at {name}");
        }
    }
    assert!(strikes > 2 * clean.passed.len());
}

#[test]
fn a_derive_from_another_crate_sees_a_poisonable_state_as_an_option() {
    state_machine! {
        #[derive(serde::Serialize)]
        machine Relay {
            #[derive(serde::Serialize)]
            states;
            events { Pass(bool) }
            initial First;
            state First {
                let note: String = "kept".to_owned();
                on Pass(is_fine) do { assert!(is_fine); } => Second { note };
            }
            state Second { let note: String; on Pass(_) => First; }
        }
    }
    let mut relay = Relay::new();
    let _ = relay.handle(RelayEvent::Pass(true));
    assert_eq!(serde_json::to_string(&relay).unwrap(), r#"{"state":{"Second":{"note":"kept"}}}"#);
    relay.reset();
    panic_message(|| relay.handle(RelayEvent::Pass(false)));
    assert!(relay.is_poisoned());
    assert_eq!(serde_json::to_string(&relay).unwrap(), r#"{"state":null}"#);
}
