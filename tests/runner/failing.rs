use crate::{Log, ms, outlasts};
use fsm_core::run::Tokio;
use fsm_core::state_machine;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

struct Mains {
    log: Log,
    is_down: AtomicBool,
}

impl Mains {
    fn down() -> Self {
        Self { log: Log::start(), is_down: AtomicBool::new(true) }
    }

    fn check(&self) -> Result<bool, &'static str> {
        if self.is_down.load(Relaxed) { Err("down") } else { Ok(true) }
    }
}

state_machine! {
    machine Pump {
        context mains: &Mains;
        error: &'static str;
        events { Primed, Poke }
        initial Priming;
        state Priming {
            task Primed = mains.log.work("prime", 1000, ());
            on Primed | Poke do { mains.log.say("heard"); }
            after 10ms if mains.check()? => Running;
        }
        final state Running;
    }
}

#[tokio::test(start_paused = true)]
async fn run_ends_with_the_first_error_and_the_timer_stays_due() {
    let mains = &Mains::down();
    let mut pump = Pump::new(mains).unwrap();
    assert_eq!(pump.run(Tokio, mains).await, Err("down"));
    assert_eq!((mains.log.take().as_str(), pump.next_timeout()), ("10 drop prime", Some(ms(0))));
    mains.is_down.store(false, Relaxed);
    assert_eq!(pump.run(Tokio, mains).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_timer_that_keeps_failing_is_tried_less_and_less_often_while_tasks_go_on() {
    let mains = &Mains::down();
    let mut pump = Pump::new(mains).unwrap();
    let mut runner = pin!(pump.runner(Tokio));
    let mut steps = async || loop {
        match runner.as_mut().step(mains).await {
            Ok(goes_on) if !goes_on => break,
            Ok(_) => {}
            Err(error) => mains.log.say(error),
        }
    };
    assert!(outlasts(1200, steps()).await);
    assert_eq!(
        mains.log.take(),
        "10 down, 110 down, 310 down, 710 down, 1000 heard, 1000 down, 1100 down"
    );
    assert!(outlasts(3_600_000, steps()).await);
    assert!((60..80).contains(&mains.log.take().matches("down").count()));
    mains.is_down.store(false, Relaxed);
    assert!(!outlasts(60_001, steps()).await);
}

#[tokio::test(start_paused = true)]
async fn the_callers_event_is_offered_though_a_timer_fails_first() {
    let mains = &Mains::down();
    let mut pump = Pump::new(mains).unwrap();
    let mut runner = pin!(pump.runner(Tokio));
    tokio::time::sleep(ms(20)).await;
    assert!(runner.as_mut().handle(PumpEvent::Poke, mains).is_err());
    assert_eq!(mains.log.take(), "20 heard");
}

state_machine! {
    machine Probe {
        context mains: &Mains;
        error: &'static str;
        events { Read }
        initial Reading;
        state Reading {
            task Read = mains.log.work("read", 50, ());
            always if mains.check()? => Over;
            on Read => Over;
        }
        final state Over;
    }
}

#[tokio::test(start_paused = true)]
async fn an_always_that_keeps_failing_starves_nothing() {
    let mains = &Mains::down();
    let mut probe = Probe::from_parts(ProbeParts { state: ProbeState::Reading }, mains).unwrap();
    let mut runner = pin!(probe.runner(Tokio));
    assert_eq!(runner.as_mut().step(mains).await, Err("down"));
    assert_eq!(runner.as_mut().step(mains).await, Ok(true));
    assert!(runner.machine().is_finished());
}

state_machine! {
    machine Valve {
        context mains: &Mains;
        error: &'static str;
        initial Opening;
        state Opening { after 10ms if mains.check()? => Open; }
        final state Open;
    }

    #[fsm(run)]
    machine Plant {
        context mains: &Mains;
        error: &'static str;
        initial Starting;
        state Starting {
            child valve: Valve;
            on error(why) do { mains.log.say(why); }
            after 1s => Stopped;
        }
        final state Stopped;
    }
}

#[tokio::test(start_paused = true)]
async fn a_childs_timer_backs_off_though_its_parent_takes_each_error() {
    let mains = &Mains::down();
    let mut plant = Plant::new(mains).unwrap();
    assert_eq!(plant.run(Tokio, mains).await, Ok(()));
    assert_eq!(mains.log.take(), "10 down, 110 down, 310 down, 710 down");
}
