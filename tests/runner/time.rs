use crate::{Log, ms, outlasts};
use fsm_core::run::{Clock, Tokio};
use fsm_core::state_machine;
use std::pin::pin;
use std::time::Duration;
use tokio::time::{Sleep, sleep};

state_machine! {
    #[fsm(run)]
    machine Blinker {
        context log: &Log;
        events { Poke }
        initial Off;
        every 250ms do { log.say("tick"); }
        on Poke => Poked;
        state Off { after 100ms => On; }
        state On { after 100ms do { log.say("blink"); } => Off; }
        state Poked { after 100ms do { log.say("poked"); } after Duration::MAX => Off; }
    }
}

/// Wakes 7 ms late.
struct Sluggish(Tokio);

impl Clock for Sluggish {
    type Sleep = Sleep;

    fn now(&mut self) -> Duration {
        self.0.now()
    }

    fn sleep_until(&mut self, deadline: Duration) -> Sleep {
        self.0.sleep_until(deadline.saturating_add(ms(7)))
    }
}

#[tokio::test(start_paused = true)]
async fn timers_do_not_drift_on_a_clock_that_wakes_late() {
    let log = &Log::start();
    assert!(outlasts(810, Blinker::new(log).run(Sluggish(Tokio), log)).await);
    assert_eq!(
        log.take(),
        "207 blink, 257 tick, 407 blink, 507 tick, 607 blink, 757 tick, 807 blink"
    );
}

#[tokio::test(start_paused = true)]
async fn the_callers_event_comes_after_the_timers_that_are_due() {
    let log = &Log::start();
    let mut blinker = Blinker::new(log);
    let mut runner = pin!(blinker.runner(Tokio));
    sleep(ms(430)).await;
    assert!(runner.as_mut().handle(BlinkerEvent::Poke, log).is_handled());
    assert_eq!(log.take(), "430 blink, 430 tick, 430 blink");
    assert!(runner.as_mut().step(log).await && runner.as_mut().step(log).await);
    assert_eq!(log.take(), "500 tick, 530 poked");
}

state_machine! {
    machine Race {
        context log: &Log;
        events { Done }
        initial Racing;
        state Racing {
            task Done = log.work("race", 50, ());
            on Done => Resting;
            after 60ms => Lost;
        }
        state Resting { after 100ms do { log.say("rested"); } => Lost; }
        final state Lost;
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_seen_late_is_offered_in_its_own_visit() {
    let log = &Log::start();
    let mut race = Race::new(log);
    let mut runner = pin!(race.runner(Tokio));
    assert!(outlasts(10, runner.as_mut().step(log)).await);
    sleep(ms(490)).await;
    while runner.as_mut().step(log).await {}
    assert_eq!(log.take(), "600 rested");
}

state_machine! {
    #[fsm(run, max_steps = 10)]
    machine Restless {
        initial Spinning;
        state Spinning { after Duration::ZERO => Spinning; }
    }
}

#[tokio::test(start_paused = true)]
#[should_panic = "`Restless` took more than 11 steps without settling"]
async fn timers_that_restart_each_other_at_once_are_a_bug_in_the_chart() {
    Restless::new().run(Tokio).await;
}
