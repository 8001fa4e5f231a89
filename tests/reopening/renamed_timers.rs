//! Which of a changed chart's timers a stored one is, where that is easy to get wrong.
#![allow(dead_code, reason = "most charts here only open a snapshot")]
#![allow(clippy::self_named_constructors, reason = "`New` is the plain name here")]

use crate::changes::{charts, refuses, reopened};
use crate::ms;
use core::time::Duration;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

/// Opens what the last format would have stored of this machine.
fn from_version_2<New: DeserializeOwned>(old: &impl Serialize) -> Result<New, String> {
    let mut snapshot = json!(old);
    snapshot["version"] = 2.into();
    for timer in snapshot["timers"].as_array_mut().unwrap() {
        let newer = ["values", "repeats", "late", "failed"];
        timer.as_object_mut().unwrap().retain(|key, _| !newer.contains(&key.as_str()));
    }
    serde_json::from_value(snapshot).map_err(|error| error.to_string())
}

#[test]
fn timers_that_differ_only_in_their_targets_values_keep_their_places() {
    macro_rules! warnings {
        ($($name:ident { $($timer:tt)* })*) => {
            charts! {$(
                $name { initial Due; state Due { initial Quiet; $($timer)* state Quiet; state Warned { let level: u8; } } }
            )*}
        };
    }
    warnings! {
        Old { after 10ms => Warned { level: 1 }; after 20ms => Warned { level: 2 }; }
        Doubled { after 20ms => Warned { level: 1 }; after 40ms => Warned { level: 2 }; }
        Settled {
            #[fsm(was = "10ms")] after 20ms => Warned { level: 1 };
            #[fsm(was = "20ms")] after 40ms => Warned { level: 2 };
        }
        Retuned { after 12ms => Warned { level: 1 }; after 20ms => Warned { level: 2 }; }
    }
    fn level_after_waiting<M: fsm_core::Update<()> + Serialize>(
        mut machine: M,
    ) -> serde_json::Value {
        machine.update(ms(100), &mut (), &mut ());
        json!(machine)["fields"]["Warned.level"].take()
    }
    let mut old = Old::new();
    old.advance(ms(15));
    assert_eq!(level_after_waiting(reopened::<Doubled>(&old).unwrap()), 2);
    assert!(from_version_2::<Doubled>(&old).unwrap_err().contains("could be `20ms => Warned` or"));
    assert_eq!(level_after_waiting(from_version_2::<Settled>(&old).unwrap()), 2);
    assert_eq!(level_after_waiting(from_version_2::<Retuned>(&old).unwrap()), 2);
    assert_eq!(from_version_2::<Old>(&old), Ok(old));
}

#[test]
fn removed_reaches_no_timer_that_another_state_still_has() {
    charts! {
        Old { after 10ms do {} initial A; state A { after 10ms => B; } state B; }
        #[fsm(removed = "10ms")]
        Retuned { initial A; state A { after 50ms => B; } state B; }
        #[fsm(removed = "10ms")]
        Rewritten { initial A; state A { after 50ms => A; } }
        Named { initial A; state A { after limit = 10ms => A; } }
        Elsewhere { initial A; state A; #[fsm(removed = "limit")] state B; }
    }
    let mut old = Old::new();
    old.advance(ms(7));
    assert_eq!(reopened::<Retuned>(&old).unwrap().next_timeout(), Some(ms(3)));
    refuses::<Rewritten>(&old, "`A` has no timer left for the stored `10ms => B`");
    refuses::<Elsewhere>(&Named::new(), "no timer `limit`");
}

#[test]
fn a_spent_after_that_becomes_an_every_starts_and_a_cancelled_every_stays_off() {
    charts! {
        Once { events { Mute } initial A; state A { after nag = 10ms do {} on Mute do { cancel!(nag); } } }
        Often { events { Mute } initial A; state A { every nag = 10ms do {} on Mute do { cancel!(nag); } } }
        Loud { initial A; state A { every nag = 10ms => A; } }
        Edited { events { Mute } initial A; state A { every nag = 10ms => A; on Mute do { cancel!(nag); } } }
    }
    let (mut spent, mut muted) = (Once::new(), Often::new());
    spent.advance(ms(15));
    assert!(muted.handle(OftenEvent::Mute).is_handled());
    assert_eq!(reopened::<Often>(&spent).unwrap().next_timeout(), Some(ms(10)));
    assert_eq!(reopened::<Edited>(&spent).unwrap().next_timeout(), Some(ms(10)));
    assert_eq!(reopened::<Edited>(&muted).unwrap().next_timeout(), None);
    assert_eq!(from_version_2::<Often>(&spent).unwrap().next_timeout(), Some(ms(10)));
    assert_eq!(from_version_2::<Loud>(&spent).unwrap().next_timeout(), Some(ms(10)));
    assert_eq!(from_version_2::<Edited>(&muted).unwrap().next_timeout(), None);
}

#[test]
fn a_timer_is_known_under_the_former_names_in_its_code() {
    charts! {
        Old {
            let wait: Duration = ms(10);
            let count: u8 = 0;
            events { Ping }
            initial A;
            state A { after *wait if is_in!(A) do { *count += 1; println!("{count}"); raise!(Ping); } => B { wait2: *wait }; }
            state B { let wait2: Duration; }
        }
        Middle {
            #[fsm(was = "wait")] let patience: Duration = ms(10);
            let count: u8 = 0;
            events { Ping }
            initial A;
            state A { after *patience if is_in!(A) do { *count += 1; println!("{count}"); raise!(Ping); } => B { wait2: *patience }; }
            state B { let wait2: Duration; }
        }
        New {
            #[fsm(was = "wait", was = "patience")] let limit: Duration;
            #[fsm(was = "count")] let tries: u8;
            events { #[fsm(was = "Ping")] Probe }
            initial C;
            #[fsm(was = "A")]
            state C { after *limit if is_in!(C) do { *tries += 1; println!("{tries}"); raise!(Probe); } => B { last: *limit }; }
            state B { #[fsm(was = "wait2")] let last: Duration; }
        }
    }
    let mut old = Old::new();
    old.advance(ms(7));
    let middle: Middle = reopened(&old).unwrap();
    for new in [reopened::<New>(&old), reopened(&middle), from_version_2(&old)] {
        assert_eq!(new.unwrap().next_timeout(), Some(ms(3)));
    }
}
