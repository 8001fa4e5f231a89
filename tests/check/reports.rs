//! What a pass says.

use CounterEvent::*;
use core::time::Duration;
use fsm_core::{check, state_machine};

state_machine! {
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Counter {
        let count: u32 = 0;
        events { Up, Clear, Stop }
        initial Counting;
        state Counting {
            on Up do { *count += 1; }
            on Clear => match *count { 7 => Lucky, _ => Clearing }
            on Stop if *count == 0 => Stopped;
            on update => Lucky;
        }
        state Clearing {
            initial Wiping;
            state Wiping { enter { *count = 0; } }
            always => Counting;
        }
        state Lucky { after 1s => Clearing; }
        final state Stopped;
    }
}

/// `#[fsm(check)]` takes nothing away.
const _: Counter = Counter::new();

#[test]
fn a_pass_lists_what_was_never_reached() {
    let report = check!(Counter::new(), [Clear, Stop]).without_updates().can_finish().prove();
    assert_eq!(
        report.to_string(),
        "no failure in 2 states, which are all that these moves reach
`Counter` never entered Lucky
`Counter` never took
  Counting: on Up => stay
  Counting: on Clear, where *count is 7 => Lucky
  Counting: on update => Lucky
  Lucky: after 1s => Clearing"
    );
    let check = check!(Counter::new(), [Up, Clear, Stop]).updates(Duration::from_millis(16));
    let report = check.within(|counter| counter.count < 8).prove();
    assert_eq!((report.unreached_states(), report.unreached_transitions()), (vec![], Some(vec![])));
}

#[test]
fn a_search_that_is_cut_off_is_no_proof() {
    let report = check!(Counter::new(), [Up, Clear, Stop])
        .can_finish()
        .limit(50)
        .runs(10, 5)
        .search()
        .unwrap();
    let text = report.to_string();
    assert!(!report.is_proof() && report.states() == 51);
    assert!(
        text.starts_with("not a proof, but no failure in the first 51 states, where the limit"),
        "{text}"
    );
    assert!(
        text.contains("10 random runs") && text.contains("can't tell whether it can always finish")
    );
    assert!(!check!(Counter::new(), [Stop]).sample().unwrap().is_proof());
}

#[test]
#[should_panic = "not a proof"]
fn prove_accepts_no_less() {
    check!(Counter::new(), [Up]).limit(50).runs(1, 1).prove();
}

#[test]
fn bounds_are_reported_and_decide_no_goal() {
    let small = |counter: &Counter| counter.count < 3;
    let report = check!(Counter::new(), [Up, Clear, Stop])
        .within(|machine| small(machine))
        .without_updates()
        .can_finish()
        .prove();
    assert!(
        report
            .to_string()
            .starts_with("no failure in 5 states: all within the bounds, and 1 beyond")
    );
    let report = check!(Counter::new(), [Up, Stop])
        .within(|machine| small(machine))
        .without_updates()
        .can_finish()
        .search()
        .unwrap();
    assert!(!report.is_proof());
    assert!(
        report.to_string().contains("can't tell for 2 states whether it can finish"),
        "{report}"
    );
}

#[test]
fn without_the_option_it_says_what_it_cannot_tell() {
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Plain {
            context is_open: &bool;
            events { Go }
            initial A;
            state A { on Go if *is_open => B; }
            final state B;
        }
    }
    let report = check!(is_open = &false, Plain::new(is_open), [PlainEvent::Go]).prove();
    assert_eq!(
        (report.unreached_states(), report.unreached_transitions()),
        (vec!["Plain.B".into()], None)
    );
    assert!(report.to_string().ends_with(
        "`Plain` never rested in B\ncan't tell which transitions `Plain` took; give it `#[fsm(check)]`"
    ));
}
