//! Moves between timers.

use crate::replayed;
use core::time::Duration;
use fsm_core::{check, state_machine};

const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

state_machine! {
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Store {
        /// For how long after the start a write may begin.
        let window: Duration;
        events { Write }
        initial On;
        parallel state On {
            state Lease {
                initial Fresh;
                state Fresh { after *window => Old; }
                state Old { after secs(10) - *window => Expired; }
                state Expired;
            }
            state Disk {
                initial Idle;
                state Idle { on Write if is_in!(Fresh) => Writing; }
                state Writing { invariant !is_in!(Expired); after 3s => Written; }
                state Written;
            }
        }
    }
}

#[test]
fn a_write_that_begins_late_outlasts_its_lease() {
    let failure = replayed(|| check!(Store::new(secs(9)), [StoreEvent::Write]));
    assert_eq!(failure.moves(), ["wait 8s", "StoreEvent::Write", "next timer", "next timer"]);
    let call = "let _ = machine.advance(core::time::Duration::from_secs(8));";
    assert!(failure.to_string().contains(call), "{failure}");
}

#[test]
fn the_last_safe_window_is_proved_and_one_nanosecond_more_is_not() {
    assert_eq!(check!(Store::new(secs(7)), [StoreEvent::Write]).prove().states(), 8);
    let failure = replayed(|| check!(Store::new(Duration::new(7, 1)), [StoreEvent::Write]));
    assert_eq!(failure.moves()[..2], ["wait 7s", "StoreEvent::Write"]);
}

#[test]
fn at_timers_alone_the_race_is_missed_and_the_report_says_how_it_looked() {
    let report = check!(Store::new(secs(9)), [StoreEvent::Write]).only_at_timers().prove();
    assert!(report.to_string().contains("with moves only at timers"), "{report}");
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Upload {
        initial Sending;
        state Sending { after 300ms => Sent; }
        final state Sent;
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Session {
        let accepts_for: Duration;
        events { Start(u8) }
        initial Open;
        state Open {
            child uploads[id: u8]: Upload;
            after 1s => match uploads.len() { 0 | 1 => Closed, _ => Lost }
            initial Accepting;
            state Accepting {
                on Start(id) do { let _ = start!(uploads[id]); }
                after *accepts_for => Draining;
            }
            state Draining;
        }
        final state Closed;
        final state Lost;
    }
}

#[test]
fn the_timers_of_children_by_key_are_covered() {
    use SessionEvent::Start;
    let [safe, late] = [699, 900].map(Duration::from_millis);
    let is_whole = |machine: &Session| !machine.is_in(SessionStateId::Lost);
    check!(Session::new(safe), [Start(1), Start(2)])
        .always("whole", |machine| is_whole(machine))
        .prove();
    let failure = replayed(|| {
        check!(Session::new(late), [Start(1), Start(2)])
            .always("whole", |machine| is_whole(machine))
    });
    assert_eq!(failure.moves(), ["wait 800ms", "Start(1)", "Start(2)", "next timer", "next timer"]);
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Auction {
        events { Bid }
        initial On;
        parallel state On {
            state Lot {
                initial Open;
                state Open { after 10s => Closed; }
                state Closed;
            }
            state Bidder {
                initial Watching;
                state Watching { on Bid if is_in!(Open) => Sending; }
                state Sending { after 3s if is_in!(Open) => Outbid; after 3s => Sniped; }
                state Outbid { on Bid if is_in!(Open) => Sending; }
                state Sniped;
            }
        }
    }
}

#[test]
fn a_goal_that_needs_a_move_at_the_right_time_can_be_reached() {
    use AuctionStateId::{Closed, Sniped};
    let check = || check!(Auction::new(), [AuctionEvent::Bid]);
    check().can_reach("an end", |machine| machine.is_in(Closed)).prove();
    let failure = replayed(|| check().can_reach("a late bid", |machine| machine.is_in(Sniped)));
    assert_eq!(failure.moves(), ["next timer"]);
}

#[test]
fn a_goal_that_is_lost_by_waiting_is_found_before_any_timer_fires() {
    let check = || check!(Auction::new(), [AuctionEvent::Bid]);
    let is_early = |machine: &Auction| machine.is_in(AuctionStateId::Outbid);
    let failure = replayed(|| check().can_reach("an early bid", move |machine| is_early(machine)));
    assert_eq!(failure.problem(), r#"after this run, it can no longer reach "an early bid""#);
    assert_eq!(failure.moves(), ["wait 7s"]);
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Game {
        events { Pause, Resume }
        initial On;
        parallel state On {
            state Menu {
                initial Shut;
                state Shut { on Pause => Shown; }
                state Shown { on Resume => Shut; }
            }
            state Bomb {
                pause while Shown;
                initial Ticking;
                state Ticking { after 5s => Gone; }
                state Gone;
            }
            state Round {
                initial Playing;
                state Playing { after 6s => Over; }
                state Over { invariant is_in!(Gone); }
            }
        }
    }
}

#[test]
fn a_paused_timer_stands_still() {
    check!(Game::new(), [GameEvent::Resume]).prove();
    let failure = replayed(|| check!(Game::new(), [GameEvent::Pause, GameEvent::Resume]));
    assert_eq!(failure.moves(), ["GameEvent::Pause", "next timer"]);
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Jet {
        let fuel: i8;
        invariant *fuel >= 0;
        initial Burning;
        state Burning {
            update { *fuel -= 1; }
            after 350ms => Coasting;
        }
        final state Coasting;
    }
}

#[test]
fn a_frame_takes_its_time_and_timers_fire_within_it() {
    let frame = Duration::from_millis(100);
    assert_eq!(check!(Jet::new(3), []).updates(frame).prove().states(), 8);
    let failure = replayed(|| check!(Jet::new(2), []).updates(frame));
    assert_eq!(failure.moves(), ["update"; 3]);
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Stuck {
        error: ();
        initial Waiting;
        state Waiting { after 1s try { Err(())?; } => Done; after 5s => Broken; }
        final state Done;
        final state Broken;
    }
}

#[test]
fn time_passes_beyond_a_timer_that_fails() {
    let failure = replayed(|| {
        check!(Stuck::new().unwrap(), [])
            .always("whole", |machine| !machine.is_in(StuckStateId::Broken))
    });
    assert_eq!(failure.moves(), ["next timer", "next timer"]);
    assert!(
        failure.to_string().ends_with("advance(core::time::Duration::from_secs(4));"),
        "{failure}"
    );
}
