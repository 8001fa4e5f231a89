//! Many children with no limit, and many levels of them.

use crate::ms;
use fsm_core::run::Tokio;
use fsm_core::state_machine;
use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use tokio::time::sleep;

/// More than there are tickets in place.
const JOBS: u32 = 300;

thread_local! {
    static POLLS: Cell<u32> = const { Cell::new(0) };
}

async fn work(millis: u64) {
    let mut sleep = pin!(sleep(ms(millis)));
    poll_fn(|context| {
        POLLS.set(POLLS.get() + 1);
        sleep.as_mut().poll(context)
    })
    .await;
}

state_machine! {
    machine Job {
        let millis: u64;
        events { Worked }
        initial Working;
        state Working { task Worked = work(*millis); on Worked => Done; after 10s => Done; }
        final state Done;
    }

    #[fsm(run)]
    machine Pool {
        let ended: Vec<u32> = Vec::new();
        pub child jobs[id: u32]: Job;
        enter {
            for id in 0..JOBS {
                start!(jobs[id], u64::from(JOBS - id)).unwrap();
            }
        }
        initial Open;
        state Open {
            on jobs[id].done do { ended.push(id); }
            always if jobs.is_empty() && ended.len() == JOBS as usize => Closed;
        }
        final state Closed;
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_is_polled_only_when_it_starts_and_when_it_is_woken() {
    let mut pool = Pool::new();
    pool.run(Tokio).await;
    assert!(pool.ended.into_iter().eq((0..JOBS).rev()));
    assert_eq!(POLLS.get(), 2 * JOBS);
}

#[tokio::test(start_paused = true)]
async fn children_that_no_step_has_called_show_the_present_time() {
    let left = |pool: &Pool| pool.jobs.get(&0).and_then(Job::next_timeout);
    let mut pool = Pool::new();
    {
        let mut runner = pin!(pool.runner(Tokio));
        assert!(runner.as_mut().step().await);
        assert_eq!(left(runner.machine()), Some(ms(9999)));
        runner.as_mut().meanwhile(sleep(ms(4))).await;
        assert_eq!(left(runner.machine()), Some(ms(9995)));
    }
    assert!(crate::outlasts(20, pool.run(Tokio)).await);
    assert_eq!(left(&pool), Some(ms(9975)));
}

macro_rules! levels {
    ($name:ident) => {
        state_machine! { machine $name { initial Off; final state Off; } }
    };
    ($name:ident $inner:ident $($rest:ident)*) => {
        state_machine! { machine $name { child inner[id: u8]: $inner; initial On; state On; } }
        levels!($inner $($rest)*);
    };
}

levels!(A B C D E F G H I J K L);

/// It would not compile in any reasonable time if each level multiplied the size of the runner's type.
#[test]
fn a_runner_takes_a_dozen_levels() {
    state_machine! {
        #[fsm(run)]
        machine Top { child inner: A; initial On; state On; }
    }
    assert!(Top::new().runner(Tokio).machine().inner.is_in(AStateId::On));
}

#[tokio::test(start_paused = true)]
async fn a_task_goes_on_though_making_the_next_one_has_panicked() {
    fn unmade() -> std::future::Pending<()> {
        panic!("no future")
    }
    state_machine! {
        machine Kid {
            events { Got, Never, Skip }
            initial Work;
            state Work {
                task Got = async {};
                on Got => Done;
                initial Bad;
                state Bad { task Never = unmade(); on Never | Skip => Fine; }
                state Fine;
            }
            final state Done;
        }

        #[fsm(run)]
        machine Parent {
            events { Skip }
            child kids[id: u8]: Kid;
            enter { start!(kids[0]).unwrap(); }
            initial Open;
            state Open { on Skip do { send!(kids[0], KidEvent::Skip); } on kids[_].done => Closed; }
            final state Closed;
        }
    }
    let mut parent = Parent::new();
    let mut runner = pin!(parent.runner(Tokio));
    let step = std::panic::AssertUnwindSafe(|| {
        let context = &mut std::task::Context::from_waker(std::task::Waker::noop());
        pin!(runner.as_mut().step()).poll(context)
    });
    assert!(std::panic::catch_unwind(step).is_err());
    assert!(runner.as_mut().handle(ParentEvent::Skip).is_handled());
    assert!(!crate::outlasts(1, runner.as_mut().step()).await);
    assert!(runner.machine().is_finished());
}

state_machine! {
    machine Lamp {
        initial On;
        state On { after 1s => Off; }
        final state Off;
    }

    machine Room {
        pub child lamps[id: u8]: Lamp;
        enter { start!(lamps[0]).unwrap(); }
        initial Lit;
        state Lit { after 200ms do {} }
    }

    #[fsm(run)]
    machine House {
        let left: Option<std::time::Duration> = None;
        child rooms[id: u8]: Room;
        enter { start!(rooms[0]).unwrap(); }
        initial Open;
        state Open { after 300ms do { *left = rooms.get(&0).unwrap().next_timeout(); } }
    }
}

/// A late timer takes the family's time back, to before what a look has told the lamp.
#[tokio::test(start_paused = true)]
async fn a_look_at_them_changes_no_timeout_after_a_late_timer() {
    for looks in [false, true] {
        let mut house = House::new();
        let mut runner = pin!(house.runner(Tokio));
        runner.as_mut().meanwhile(sleep(ms(400))).await;
        if looks {
            let lamp = runner.machine().rooms.get(&0).unwrap().lamps.get(&0).unwrap();
            assert_eq!(lamp.next_timeout(), Some(ms(600)));
        }
        while runner.machine().left.is_none() {
            runner.as_mut().step().await;
        }
        assert_eq!(runner.machine().left, Some(ms(700)));
        assert_eq!(runner.machine().next_timeout(), Some(ms(600)));
    }
}
