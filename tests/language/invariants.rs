//! Invariants are only checked with `debug_assertions`.
#![cfg(debug_assertions)]

use crate::{Log, block_on, ms, panic_message};
use fsm_core::state_machine;

state_machine! {
    machine Account {
        context log: &mut Log;
        let balance: i32;
        events { Add(i32), Borrow(i32), Freeze }
        invariant log.flag || *balance >= 0;
        initial Open;
        state Open {
            let moves: u8 = 0;
            invariant *moves < 3;
            on Add(sum) do { *balance += sum; *moves += 1; }
            on Borrow(sum) do { *balance -= sum; raise!(Add(sum)); }
            on Freeze => Frozen;
            update { *balance -= 100; }
        }
        state Frozen {
            invariant *balance > 0;
            every 5ms do { *balance -= 1; }
        }
    }
}

#[test]
fn a_panic_names_the_invariant_and_its_state() {
    let log = &mut Log::default();
    let mut account = Account::new(1, log);
    let message = panic_message(|| account.handle(AccountEvent::Add(-2), log));
    assert_eq!(message, "`invariant log.flag || *balance >= 0` is false in `Account`");

    let mut account = Account::new(1, log);
    let message =
        panic_message(|| (0..3).for_each(|_| _ = account.handle(AccountEvent::Add(0), log)));
    assert_eq!(message, "`invariant *moves < 3` is false in `Open`");
    assert!(!account.is_poisoned());
}

#[test]
fn it_counts_only_once_the_machine_has_settled_in_its_state() {
    let log = &mut Log::default();
    let mut account = Account::new(0, log);
    assert!(account.handle(AccountEvent::Borrow(5), log).is_handled());
    assert!(panic_message(|| account.handle(AccountEvent::Freeze, log)).contains("`Frozen`"));
}

#[test]
fn every_way_of_running_checks_it() {
    let log = &mut Log::default();
    assert!(panic_message(|| Account::new(-1, log)).contains("`Account`"));
    assert!(panic_message(|| Account::new(1, log).update(ms(0), log)).contains("`Account`"));

    let mut frozen = Account::new(2, log);
    let _ = frozen.handle(AccountEvent::Freeze, log);
    assert!(panic_message(|| frozen.advance(ms(100), log)).contains("`Frozen`"));
    assert_eq!(frozen.balance, 0, "it is checked after each timer");

    let mut account = Account::new(0, log);
    assert!(
        panic_message(|| account.change_state(AccountState::Open { moves: 9 }, log))
            .contains("`Open`")
    );
    account.balance = -1;
    assert!(panic_message(|| account.reset(log)).contains("`Account`"));
    log.flag = true;
    account.reset(log);
}

state_machine! {
    async machine Pump<T: PartialOrd + 'static> {
        error: ();
        let most: T;
        events { Fill(T), Start }
        initial Plant;
        parallel state Plant {
            state Tank {
                initial Empty;
                state Empty { on Fill(level) => Filled { level }; }
                state Filled { let level: T; invariant *level <= *most; }
            }
            state Motor {
                initial Off;
                state Off { on Start => On; }
                state On { invariant is_in!(Filled); }
            }
        }
    }

    machine Fuse {
        let load: u8 = 0;
        events { Load }
        initial Whole;
        state Whole { on Load if *load == 1 => Blown { at: *load }; on Load do { *load += 1; } }
        final state Blown { let at: u8; invariant *at > 1; }
    }

    machine House {
        events { Switch }
        child fuse: Fuse;
        initial Lit;
        state Lit { invariant fuse.get().is_some(); on Switch do { send!(fuse, FuseEvent::Load); } }
    }
}

#[test]
fn regions_see_each_other_in_a_generic_async_machine() {
    let run = |events: [PumpEvent<u8>; 2]| {
        block_on(async {
            let mut pump = Pump::new(5).await.unwrap();
            for event in events {
                assert!(pump.handle(event).await.unwrap().is_handled());
            }
        })
    };
    run([PumpEvent::Fill(5), PumpEvent::Start]);
    assert!(panic_message(|| run([PumpEvent::Fill(6), PumpEvent::Start])).contains("`Filled`"));
    assert!(panic_message(|| run([PumpEvent::Start, PumpEvent::Fill(5)])).contains("`On`"));
}

#[test]
fn a_child_checks_its_own_also_in_a_final_state() {
    let mut house = House::new();
    assert!(house.handle(HouseEvent::Switch).is_handled());
    let message = panic_message(|| house.handle(HouseEvent::Switch));
    assert_eq!(message, "`invariant *at > 1` is false in `Blown`");
}

#[test]
fn the_chart_and_its_diagrams_show_them() {
    assert!(Account::CHART.invariants().eq(["log.flag || *balance >= 0"]));
    assert!(Account::CHART.state("Frozen").unwrap().invariants().eq(["*balance > 0"]));
    assert!(Account::CHART.graphviz().to_string().contains("invariant *moves"));
    assert!(Account::CHART.mermaid().to_string().contains("invariant log.flag"));
}
