//! What a runner does while the chart's own code awaits.

use crate::{Log, ms, outlasts};
use fsm_core::run::Tokio;
use fsm_core::state_machine;
use std::pin::pin;
use tokio::sync::Mutex;
use tokio::time::sleep;

state_machine! {
    #[fsm(run)]
    async machine Redialer {
        context log: &Log;
        initial Trying;
        state Trying {
            after 10s do { log.say("gave up"); } => GaveUp;
            initial Waiting { attempt: 0 };
            state Waiting {
                let attempt: u32;
                after ms(100 << *attempt) => Dialing { attempt };
            }
            state Dialing {
                let attempt: u32;
                enter { log.say("dial"); sleep(ms(3000)).await; }
                always => Waiting { attempt: attempt + 1 };
            }
        }
        final state GaveUp;
    }
}

#[tokio::test(start_paused = true)]
async fn a_timer_counts_from_the_end_of_an_await_and_older_ones_go_on() {
    let log = &Log::start();
    Redialer::new(log).await.run(Tokio, log).await;
    assert_eq!(log.take(), "100 dial, 3300 dial, 6700 dial, 10000 gave up");
}

state_machine! {
    machine Egg {
        context log: &Log;
        events { Turn }
        initial Boiling;
        on Turn => Boiling;
        every 400ms do { log.say("bubble"); }
        state Boiling { after 500ms do { log.say("boiled"); } }
    }

    async machine SlowEgg {
        context log: &Log;
        initial Boiling;
        state Boiling {
            enter { sleep(ms(50)).await; }
            after 500ms do { log.say("slow one boiled"); }
        }
    }

    #[fsm(run)]
    async machine Cook {
        context log: &Log;
        initial Idle;
        state Idle { after 10ms => Cooking; }
        state Cooking {
            enter { sleep(ms(100)).await; }
            child egg: Egg;
            child slow: SlowEgg;
            after 1s do { sleep(ms(300)).await; send!(egg, EggEvent::Turn); }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn so_do_childrens_timers_and_an_every_keeps_its_beat() {
    let log = &Log::start();
    assert!(outlasts(2000, Cook::new(log).await.run(Tokio, log)).await);
    assert_eq!(
        log.take(),
        "510 bubble, 610 boiled, 660 slow one boiled, 910 bubble, 1410 bubble, 1710 bubble, 1910 boiled"
    );
}

struct Bus {
    log: Log,
    lock: Mutex<()>,
}

impl Bus {
    async fn hold(&self, name: &str, millis: u64) {
        let _held = self.lock.lock().await;
        self.log.work(name, millis, ()).await;
    }
}

state_machine! {
    machine Reader {
        context bus: &Bus;
        events { Read, Stop }
        initial Reading;
        state Reading { task Read = bus.hold("child", 9000); on Read | Stop => Resting; }
        state Resting { on Read => Reading; }
    }

    async machine Master {
        context bus: &Bus;
        events { Short, Long, Next }
        initial Sharing;
        state Sharing {
            task Short = bus.hold("short", 30);
            after 10ms do { bus.hold("own", 5).await; bus.log.say("shared"); }
            on Short => Hogging;
        }
        state Hogging {
            task Long = bus.hold("long", 9000);
            exit { bus.hold("own", 5).await; bus.log.say("left"); }
            after 10ms => Delegating;
            on Long | Next => Over;
        }
        state Delegating {
            child reader: Reader;
            after 10ms do {
                send!(reader, ReaderEvent::Stop);
                bus.hold("own", 5).await;
                bus.log.say("stopped");
            }
            after 20ms => Over;
        }
        final state Over;
    }
}

#[tokio::test(start_paused = true)]
async fn tasks_go_on_and_those_whose_visit_is_over_are_dropped_at_once() {
    let bus = &Bus { log: Log::start(), lock: Mutex::new(()) };
    Master::new(bus).await.run(Tokio, bus).await;
    assert_eq!(bus.log.take(), "35 shared, 45 drop long, 50 left, 60 drop child, 65 stopped");
}

#[tokio::test(start_paused = true)]
#[should_panic = "`Master` awaited in the middle of a transition, so its event is lost; use `step_or`"]
async fn a_step_that_is_dropped_in_the_charts_code_is_a_panic_in_the_next_call() {
    let bus = &Bus { log: Log::start(), lock: Mutex::new(()) };
    let mut master = Master::new(bus).await;
    let mut runner = pin!(master.runner(Tokio));
    assert!(outlasts(32, runner.as_mut().step(bus)).await);
    runner.as_mut().step(bus).await;
}

#[tokio::test(start_paused = true)]
async fn step_or_races_only_the_wait() {
    let bus = &Bus { log: Log::start(), lock: Mutex::new(()) };
    let mut master = Master::new(bus).await;
    let mut runner = pin!(master.runner(Tokio));
    assert_eq!(runner.as_mut().step_or(bus.log.work("early", 1, 'a'), bus).await, Some('a'));
    let mut deadline = pin!(tokio::time::sleep(ms(31)));
    assert_eq!(runner.as_mut().step_or(&mut deadline, bus).await, None);
    assert!(deadline.is_elapsed(), "the step awaited beyond it");
    assert_eq!(runner.as_mut().step_or(&mut deadline, bus).await, Some(()));
    assert!(runner.as_mut().handle(MasterEvent::Next, bus).await.is_handled());
    assert_eq!(runner.as_mut().step_or(async {}, bus).await, None, "it has finished");
}
