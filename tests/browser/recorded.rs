//! Prints the logs and the failures that the page's tests read. The argument says which.

use fsm_core::engine::Engine;
use fsm_core::{check, state_machine};
use std::time::Duration;
use tracing::Level;

state_machine! {
    /// It works through one order.
    #[derive(Clone, PartialEq, Eq, Hash)]
    #[fsm(tracing, serde)]
    machine Cook {
        context is_traced: &bool;
        #[expect(dead_code, reason = "a recording should leave something unreached")]
        events { Order, Hurry }
        outputs { Dish }
        trace(step) {
            if *is_traced {
                println!("12:00:01 \x1b[34mDEBUG\x1b[0m {step}");
            }
        }

        initial Idle;
        state Idle { on Order => Busy; }
        state Busy {
            after 2s do { emit!(Dish); } => Idle;
            on Hurry => Gone;
        }
        final state Gone;
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    #[fsm(tracing(id, name), serde)]
    machine Kitchen {
        context is_traced: &bool;
        let id: u32;
        let name: String;
        let orders: u8 = 0;
        #[derive(Clone, Debug)]
        #[expect(dead_code, reason = "a recording should leave something unreached")]
        events { Order(u8), Served, Close }
        trace(step) {
            if *is_traced {
                println!("12:00:01 \x1b[34mDEBUG\x1b[0m {step}");
            }
        }
        invariant *orders < 3;

        child cooks[cook: u8; 2]: Cook with *is_traced emits { Dish => raise!(Served) };
        enter { (0..2).for_each(|cook| _ = start!(cooks[cook])); }

        initial Idle;
        on Order(cook) if cook < 2 do {
            *orders += 1;
            send!(cooks[cook], CookEvent::Order);
        } => Busy;
        on Close => Closed;
        /// Nobody has ordered.
        ///
        /// The cooks <b>wait</b>.
        state Idle {}
        state Busy { on Served => Idle; }
        final state Closed;
    }

    #[derive(Clone)]
    #[fsm(tracing(id))]
    machine Lamp {
        let id: u32;
        initial Off;
        state Off { after 1s => On; }
        state On { after 1s => Off; }
    }

    #[fsm(tracing(degrees))]
    machine Kettle {
        let degrees: u8 = 0;
        initial Plugged;
        state Plugged {
            initial Heating;
            state Heating {
                update { *degrees += 10; }
                on update if *degrees >= 100 => Boiling;
            }
            state Boiling { after 1s => Heating; }
        }
    }
}

/// The kitchen's first cook is still busy when the kitchen is idle again.
fn serve(is_traced: &bool) {
    let mut kitchen = Kitchen::new(7, "<img src=x onerror=alert(1)>".into(), is_traced);
    for event in [KitchenEvent::Order(5), KitchenEvent::Served, KitchenEvent::Order(1)] {
        _ = kitchen.handle(event, is_traced);
    }
    println!("The kettle boils.");
    kitchen.advance(Duration::from_secs(1), is_traced);
    // A restored machine has a new number.
    let mut kitchen: Kitchen = serde_json::from_value(serde_json::json!(kitchen)).unwrap();
    _ = kitchen.handle(KitchenEvent::Order(0), is_traced);
    kitchen.advance(Duration::from_secs(1), is_traced);
    kitchen.advance(Duration::from_secs(1), is_traced);
}

/// 5,000 lamps take 2 steps to start, and 3 for each of 67 seconds.
fn crowd() {
    let mut engine = Engine::new();
    (0..5000).for_each(|id| _ = engine.register(Lamp::new(id)));
    (0..67).for_each(|_| engine.tick(Duration::from_secs(1), &mut ()));
}

fn main() {
    let (log, wanted) =
        (tracing_subscriber::fmt().with_max_level(Level::DEBUG), std::env::args().nth(1));
    match wanted.as_deref() {
        Some("trace") => return serve(&true),
        Some("check") => {
            let check = check!(
                is_traced = &false,
                Kitchen::new(7, String::new(), is_traced),
                [KitchenEvent::Order(0)]
            );
            return println!("{}", check.search().expect_err("a third order breaks the invariant"));
        }
        Some("crowd") => {
            log.json().without_time().init();
            return crowd();
        }
        Some("clone") => {
            log.json().init();
            let mut lamp = Lamp::new(1);
            lamp.clone().advance(Duration::from_secs(2));
            return lamp.advance(Duration::from_secs(1));
        }
        Some("frames") => {
            log.with_max_level(Level::TRACE).json().init();
            let mut kettle = Kettle::new();
            for frame in 1..=12 {
                println!("Frame {frame}");
                kettle.update(Duration::from_millis(100));
            }
            return;
        }
        Some("text") => log.init(),
        Some("flat") => log.json().flatten_event(true).with_span_list(false).init(),
        _ => log.json().init(),
    }
    serve(&false);
}
