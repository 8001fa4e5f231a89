//! Runs that never reach their goal.

use crate::replayed;
use FetchEvent::*;
use core::time::Duration;
use fsm_core::check::{Alone, Check};
use fsm_core::{check, state_machine};

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Fetch {
        /// What a failure adds to the count of tries.
        let step: u8;
        let tries: u8 = 0;
        events { Answered, Failed, Poll }
        initial Asking;
        state Asking {
            on Answered => Done;
            on Failed if *tries < 2 do { *tries += *step; } => Resting;
            on Failed => Done;
        }
        state Resting { on Poll => stay; after 1s => Asking; }
        final state Done;
    }
}

fn fetching(step: &u8) -> Check<'_, Alone<'_, Fetch, ()>> {
    check!(Fetch::new(*step), [Answered, Failed, Poll])
        .eventually("the end", |machine| machine.is_finished())
}

#[test]
fn a_retry_whose_limit_is_never_met_can_finish_but_need_not() {
    check!(Fetch::new(0), [Answered, Failed]).can_finish().prove();
    let failure = replayed(|| fetching(&0).fair(["Failed"])).to_string();
    let expected = r#"this run never reaches "the end"
  1. start -> Asking
  2. Failed -> Resting
  3. next timer -> Asking
steps 2 to 3 can repeat for ever
if one of ["Answered", "Poll"] must come at last, list it in `fair`
"#;
    assert!(failure.starts_with(expected), "{failure}");
}

#[test]
fn events_that_are_ignored_or_come_while_a_timer_runs_make_no_endless_run() {
    fetching(&1).fair(["Failed"]).prove();
}

#[test]
fn an_event_that_is_not_fair_may_never_come() {
    let failure = replayed(|| fetching(&1)).to_string();
    let expected = r#"after this run nothing has to happen, so it may never reach "the end"
  1. start -> Asking
if one of ["Answered", "Failed"] must come at last, list it in `fair`
"#;
    assert!(failure.starts_with(expected), "{failure}");
}

#[test]
fn a_fair_event_comes_though_it_is_possible_only_now_and_then() {
    fetching(&0).fair(["Answered"]).prove();
    let failure = replayed(|| fetching(&0).fair(["Poll", "Failed"]));
    assert_eq!(failure.moves(), ["Failed", "Poll", "next timer"]);
}

#[test]
fn a_run_that_ends_elsewhere_fails_too() {
    let check = || check!(Fetch::new(1), [Answered, Failed]).fair(["Failed"]);
    let failure =
        replayed(|| check().eventually("a rest", |machine| machine.is_in(FetchStateId::Resting)));
    assert_eq!(
        failure.problem(),
        r#"after this run nothing can happen, so it never reaches "a rest""#
    );
    assert_eq!(failure.moves(), ["Answered"]);
    let resting = check().eventually("a rest", |machine| machine.is_in(FetchStateId::Resting));
    resting.replay(["Failed", "next timer", "Answered"]).unwrap();
}

#[test]
fn what_lies_beyond_the_bounds_decides_nothing() {
    let report =
        fetching(&1).fair(["Failed"]).within(|machine| machine.tries < 2).search().unwrap();
    assert!(
        report.to_string().contains(r#"can't tell for 1 state whether it will reach "the end""#)
    );
    assert!(!report.is_proof());
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Idler {
        let deadline: Option<Duration>;
        events { Touch }
        initial Awake;
        state Awake {
            after limit = *deadline => Asleep;
            initial Lit;
            state Lit { on Touch => Lit; after 5s => Asleep; }
        }
        final state Asleep;
    }
}

#[test]
fn a_timer_that_is_restarted_for_ever_never_fires_but_one_around_it_does() {
    let failure = replayed(|| {
        check!(Idler::new(None), [IdlerEvent::Touch])
            .eventually("sleep", |machine| machine.is_finished())
    });
    assert_eq!(failure.moves(), ["IdlerEvent::Touch"]);
    assert!(failure.to_string().contains("step 2 can repeat for ever"), "{failure}");
    let day = Some(Duration::from_secs(24 * 3600));
    check!(Idler::new(day), [IdlerEvent::Touch])
        .eventually("sleep", |machine| machine.is_finished())
        .limit(100)
        .prove();
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Hero {
        events { Hit }
        initial On;
        parallel state On {
            state Body {
                pause while Stunned;
                initial Air;
                state Air { after 500ms => Ground; }
                state Ground;
            }
            state Nerves {
                initial Free;
                state Free { on Hit => Stunned; }
                state Stunned { after 300ms => Free; }
            }
        }
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine ChessClock {
        events { Press }
        initial Playing;
        parallel state Playing {
            state Turn {
                initial White;
                state White { on Press => Black; }
                state Black { on Press => White; }
            }
            state WhiteTime { pause while Black; after 5min => Fallen; }
            state BlackTime { pause while White; after 5min => Fallen; }
        }
        final state Fallen;
    }
}

#[test]
fn a_timer_never_fires_if_all_time_can_pass_while_it_is_paused() {
    let failure = replayed(|| {
        check!(Hero::new(), [HeroEvent::Hit])
            .eventually("the ground", |machine| machine.is_in(HeroStateId::Ground))
    });
    assert_eq!(failure.moves(), ["HeroEvent::Hit", "next timer"]);
}

#[test]
fn of_two_timers_that_are_paused_in_turn_one_fires() {
    check!(ChessClock::new(), [ChessClockEvent::Press])
        .eventually("the end", |machine| machine.is_finished())
        .prove();
}
