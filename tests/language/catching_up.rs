use crate::{Log, ms, names};
use fsm_core::state_machine;

const DAY: u64 = 24 * 3_600_000;

state_machine! {
    machine Reminder {
        context log: &mut Log;
        let name: &'static str;
        let delay: u64;
        initial Waiting;
        state Waiting { after ms(*delay) do { log.say(name); } => Waiting; }
    }

    #[fsm(catch_up)]
    machine Uploader {
        context log: &mut Log;
        child near[id: u8; 2]: Reminder;
        child far[id: u8]: Reminder;
        enter {
            start!(near[0], "near", 90_000).unwrap();
            start!(far[0], "far", 7_000_000).unwrap();
            start!(far[1], "first", 10).unwrap();
            start!(far[2], "never", 2 * DAY).unwrap();
        }
        every 1h do { log.say("hourly"); }
        initial Retrying;
        state Retrying { after 1min do { log.say("retry"); } => Retrying; }
    }

    #[fsm(catch_up)]
    machine Invoice {
        context log: &mut Log;
        initial Open;
        state Open {
            after 72h => Cancelled;
            after 48h do { log.say("second"); } => Overdue;
            after 24h do { log.say("first"); }
            initial Due;
            state Due { after 60h do { log.say("left before"); } }
            state Overdue { after 0s do { log.say("at once"); } after 1h => Cancelled; }
        }
        final state Cancelled;
    }
}

#[test]
fn each_timer_fires_once_earliest_first_and_starts_again_from_the_end() {
    let log = &mut Log::default();
    let mut uploader = Uploader::new(log);
    uploader.catch_up(ms(DAY + 5), log);
    assert_eq!(log.take(), "first, retry, near, hourly, far");
    let left = |id| uploader.far.get(&id).unwrap().next_timeout().unwrap();
    assert_eq!([0, 1, 2].map(left), [10 * 700_000, 10, DAY - 5].map(ms));
    uploader.advance(ms(3_599_999), log);
    assert!(!log.take().contains("hourly"));
    uploader.advance(ms(1), log);
    assert_eq!(log.take(), "hourly, near, first, retry");
}

#[test]
fn a_timer_whose_state_is_left_on_the_way_does_not_fire() {
    let log = &mut Log::default();
    let mut invoice = Invoice::new(log);
    invoice.catch_up(ms(61 * 3_600_000), log);
    assert_eq!(
        (log.take().as_str(), invoice.next_timeout()),
        ("first, second, at once", Some(ms(3_600_000)))
    );
    let mut invoice = Invoice::new(log);
    invoice.catch_up(ms(100 * DAY), log);
    assert_eq!((log.take(), names(&invoice)), ("first, second".to_owned(), "Cancelled".to_owned()));
}
