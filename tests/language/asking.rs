//! `#[fsm(can)]`.

use crate::{Log, block_on};
use fsm_core::state_machine;

#[derive(Clone, Debug)]
pub struct Parcel(String);

state_machine! {
    #[fsm(can, deferred = 1)]
    #[derive(Clone)]
    machine Depot {
        context log: &mut Log;
        #[derive(Clone, Debug)]
        events { Pay(u32), Ship(Parcel), Note { text: String }, Hold, Close }
        initial Open;
        on Hold if log.flag => stay;
        on Ship(_) if is_in!(Paid) => Closed;
        parallel state Open {
            on Close if is_in!(Paid) => Closed;
            state Money {
                let due: u32 = 5;
                initial Unpaid;
                state Unpaid {
                    defer Hold;
                    on Pay(sum) if sum >= *due do { log.say(sum); } => Paid;
                    on Note { mut text } if let Some(first) = text.chars().next()
                        do { text.push(first); log.say(text); }
                }
                state Paid {
                    defer Note if log.flag;
                    on Pay(ref mut sum @ 1..) do { *sum = 0; } => Unpaid;
                }
            }
            state Goods {
                initial Here;
                state Here { defer Hold; on Ship(Parcel(ref name)) if name.len() > 1 => Gone; }
                state Gone { on Pay(0) => Here; }
            }
        }
        final state Closed;
    }
}

#[test]
fn can_foretells_whether_handle_takes_the_event_and_runs_no_block() {
    use DepotEvent::{Close, Hold, Note, Pay, Ship};
    let (mut random, log, mut answers) = (fastrand::Rng::with_seed(1), &mut Log::default(), [0; 2]);
    let mut depot = Depot::new(log);
    for _ in 0..5000 {
        let text = "x".repeat(random.usize(..3));
        let events = [Pay(random.u32(..8)), Ship(Parcel(text.clone())), Note { text }, Hold, Close];
        log.flag = random.bool();
        // `can` doesn't settle first.
        depot.advance(crate::ms(0), log);
        log.take();
        let event = random.choice(events).unwrap();
        let can = depot.can(&event, log);
        assert_eq!(log.take(), "");
        assert_eq!(
            depot.handle(event.clone(), log).is_handled(),
            can,
            "{event:?} in {}",
            crate::names(&depot)
        );
        answers[usize::from(can)] += 1;
        if depot.is_finished() && random.bool() {
            depot.reset(log);
        }
    }
    assert!(answers.iter().all(|&count| count > 1000), "{answers:?}");
}

async fn is_known(name: &str) -> Result<bool, u8> {
    name.bytes().find(u8::is_ascii_digit).map_or(Ok(name == "ann"), Err)
}

state_machine! {
    #[fsm(can)]
    async machine Door {
        error: u8;
        events: &str;
        outputs { Opened }
        initial Shut;
        state Shut {
            let knocks: u8 = 0;
            on "knock" if *knocks < 1 do { *knocks += 1; }
            on name @ _ if is_known(name).await? do { emit!(Opened); } => Open;
        }
        final state Open;
    }
}

#[test]
fn it_awaits_and_fails_where_handle_does() {
    let mut door = block_on(Door::new(&mut Vec::new())).unwrap();
    let can = |door: &Door| ["knock", "ann", "bob", "r2"].map(|name| block_on(door.can(&name)));
    assert_eq!(can(&door), [Ok(true), Ok(true), Ok(false), Err(b'2')]);
    assert!(block_on(door.handle("ann", &mut Vec::new())).unwrap().is_handled());
    assert_eq!(can(&door), [Ok(false); 4]);
}

// Clippy once objected to what this becomes, so CI's run of it is part of the test.
state_machine! {
    #[fsm(can)]
    machine Gate {
        context is_paid: &bool;
        error: ();
        events { Go, Back }
        initial Shut;
        on Back if !is_in!(Shut) && *is_paid => Shut;
        state Shut { on Go if is_in!(Open) || Ok::<_, ()>(*is_paid)? => Open; }
        state Open;
    }
}

#[test]
fn a_guard_may_ask_for_a_state_and_fail() {
    let gate = Gate::new(&true).unwrap();
    let answers = [GateEvent::Go, GateEvent::Back].map(|event| gate.can(&event, &true));
    assert_eq!(answers, [Ok(true), Ok(false)]);
}
