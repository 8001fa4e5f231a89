//! Timers that a runner has left late, in the machine's later life.

use crate::{Log, ms, outlasts};
use fsm_core::{run::Tokio, state_machine};
use std::pin::pin;
use tokio::time::advance;

state_machine! {
    #[fsm(run, serde)]
    #[derive(Clone, Debug, PartialEq)]
    machine Offer {
        context log: &Log;
        let is_paid: bool = true;
        initial Open;
        state Open {
            after 100ms => Expired;
            after 50ms if *is_paid => Shipping;
            every 20ms do { log.say("remind"); }
        }
        state Shipping { after 200ms => Expired; }
        final state Expired;
    }

    #[fsm(run, serde)]
    #[derive(Clone, Debug, PartialEq)]
    machine Shop {
        context log: &Log;
        child offers[id: u8]: Offer;
        enter { start!(offers[0]).ok(); }
        initial Open;
        state Open { after 130ms => Shut; }
        final state Shut;
    }
}

fn reopened<M: serde::Serialize + serde::de::DeserializeOwned>(machine: &M) -> M {
    postcard::from_bytes(&postcard::to_allocvec(machine).unwrap()).unwrap()
}

#[tokio::test(start_paused = true)]
async fn they_keep_their_order_and_their_lateness_in_a_snapshot_and_with_no_runner() {
    let log = &Log::start();
    let mut offer = Offer::new(log);
    {
        let _runner = offer.runner(Tokio);
        advance(ms(120)).await;
    }
    let (mut restored, mut advanced) = (reopened(&offer), offer.clone());
    assert_eq!(restored, offer);
    advanced.advance(ms(0), log);
    assert_eq!((advanced.next_timeout(), &*log.take()), (Some(ms(130)), "120 remind, 120 remind"));
    assert!(outlasts(1, restored.run(Tokio, log)).await);
    assert_eq!((restored.next_timeout(), &*log.take()), (Some(ms(129)), "120 remind, 120 remind"));
}

#[tokio::test(start_paused = true)]
async fn so_do_a_childs() {
    let log = &Log::start();
    let mut shop = Shop::new(log);
    {
        let _runner = shop.runner(Tokio);
        advance(ms(120)).await;
    }
    for mut shop in [reopened(&shop), shop] {
        shop.advance(ms(5), log);
        assert_eq!(shop.offers.get(&0).unwrap().next_timeout(), Some(ms(125)));
        assert_eq!((shop.next_timeout(), &*log.take()), (Some(ms(5)), "120 remind, 120 remind"));
    }
}

#[tokio::test(start_paused = true)]
async fn the_machine_knows_the_time_after_a_step_that_was_dropped() {
    let log = &Log::start();
    let mut offer = Offer::new(log);
    let mut runner = pin!(offer.runner(Tokio));
    assert!(outlasts(15, runner.as_mut().step(log)).await);
    assert_eq!(runner.machine().next_timeout(), Some(ms(5)));
}
