//! Results that are deferred, or that meet a full queue.

use crate::{Log, outlasts};
use fsm_core::{run::Tokio, state_machine};
use std::cell::RefCell;
use std::pin::pin;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

state_machine! {
    #[fsm(serde, allow(dead_end))]
    machine Pages {
        context log: &Log;
        events { Got(u8), Again, Other, Show }
        initial First { page: 1 };
        defer Got;
        on Again => First { page: 2 };
        on Other => Second;
        on Show => Showing;
        state First { let page: u8; task Got = log.work("page", 10, *page); }
        state Second { task Got = log.work("page", 10, 3); }
        state Showing { on Got(page) do { log.say(page); } }
    }
}

#[tokio::test(start_paused = true)]
async fn a_deferred_result_reaches_a_later_state_but_no_later_visit() {
    use PagesEvent::*;
    for (event, shown) in [(None, "20 1"), (Some(Again), "20 2"), (Some(Other), "20 3")] {
        let log = &Log::start();
        let mut pages = Pages::new(log);
        assert!(pin!(pages.runner(Tokio)).step(log).await);
        let mut pages: Pages = serde_json::from_value(serde_json::json!(pages)).unwrap();
        assert!(event.is_none_or(|event| pages.handle(event, log).is_handled()));
        outlasts(10, pages.run(Tokio, log)).await;
        assert!(pages.handle(Show, log).is_handled());
        assert_eq!(log.take(), shown);
    }
}

pub struct Wire {
    messages: RefCell<UnboundedReceiver<u8>>,
    log: Log,
}

impl Wire {
    fn with(messages: [u8; 3]) -> (Self, impl Sized) {
        let (sender, receiver) = unbounded_channel();
        messages.into_iter().for_each(|message| sender.send(message).unwrap());
        (Self { messages: RefCell::new(receiver), log: Log::start() }, sender)
    }

    async fn next(&self) -> u8 {
        std::future::poll_fn(|context| self.messages.borrow_mut().poll_recv(context)).await.unwrap()
    }
}

state_machine! {
    #[fsm(serde, deferred = 1)]
    #[derive(Debug, PartialEq)]
    machine Pump {
        context wire: &Wire;
        let tries: u8 = 0;
        error: ();
        #[derive(Debug, PartialEq)]
        events { Data(u8) }
        listen Data = wire.next();
        initial Dialing;
        state Dialing {
            defer Data;
            after 10ms try {
                *tries += 1;
                if *tries == 1 {
                    Err(())?
                }
            } => Up;
        }
        state Up { on Data(number) do { wire.log.say(number); } }
    }

    #[fsm(deferred = 1)]
    machine Slow {
        context wire: &Wire;
        events: u8;
        initial Shut;
        state Shut { defer _; after 50ms => Open; }
        state Open { on number @ _ do { wire.log.say(number); } }
    }

    machine Relay {
        context wire: &Wire;
        error: ();
        events: u8;
        child slow: Slow;
        listen wire.next();
        forward _ to slow;
        initial On;
        state On { after 10ms do { Err(())? } }
    }
}

#[tokio::test(start_paused = true)]
async fn a_message_that_meets_a_full_queue_outlives_an_error_and_a_snapshot() {
    let (wire, _sender) = &Wire::with([1, 2, 3]);
    let mut pump = Pump::new(wire).unwrap();
    assert_eq!(pump.run(Tokio, wire).await, Err(()));
    assert_eq!(wire.messages.borrow().len(), 1, "the listener rests");
    let mut restored: Pump = postcard::from_bytes(&postcard::to_allocvec(&pump).unwrap()).unwrap();
    assert_eq!(restored, pump);
    assert!(outlasts(1, restored.run(Tokio, wire)).await);
    assert_eq!(wire.log.take(), "10 1, 10 2, 10 3");
}

#[tokio::test(start_paused = true)]
async fn run_holds_an_error_back_until_a_child_has_room_for_the_message() {
    let (wire, _sender) = &Wire::with([1, 2, 3]);
    let mut relay = Relay::new(wire).unwrap();
    assert_eq!(relay.run(Tokio, wire).await, Err(()));
    assert!(outlasts(1, relay.run(Tokio, wire)).await);
    assert_eq!(
        wire.log.take().split(", ").map(|line| &line[line.len() - 1..]).collect::<String>(),
        "123"
    );
}
