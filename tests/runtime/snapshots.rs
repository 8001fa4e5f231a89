//! `#[fsm(serde)]`. The files in `stored` are users' data: never rewrite them, only add new ones.

use crate::formats::{FORMATS, Format};
use crate::{ms, names};
use fsm_core::state_machine;
use serde_json::{Value, json};

const JSON: &str = include_str!("stored/order-v1.json");
const POSTCARD: &[u8] = include_bytes!("stored/order-v1.postcard");

type Log = Vec<String>;

state_machine! {
    #[fsm(serde, deferred = 2)]
    #[derive(Debug, PartialEq)]
    machine Order {
        context log: &mut Log;
        let id: u64;
        #[derive(Debug, PartialEq)]
        events<'a> { Pack, Hold, Pay(u32), Note { text: String, is_urgent: bool }, Peek(&'a str) }
        after 1h => Expired;
        initial Open;
        on Peek(text) do { assert!(!text.is_empty()); }
        parallel state Open {
            let items: Vec<String> = vec!["tea".to_owned()];
            enter { log.push("open".to_owned()); }
            on done => Expired;
            on Peek("boom") do { panic!("{items:?}"); } => Expired;
            state Work {
                initial Going;
                state Going {
                    deep history Last;
                    initial Picking;
                    on Hold => Held { reason: "stock".to_owned() };
                    state Picking { on Pack => Packing; }
                    state Packing { on Pack => Sent; on Note { text, .. } do { log.push(text); } }
                }
                state Held {
                    let reason: String;
                    defer Note | Pack;
                    after 1s if reason.is_empty() => Last;
                    after 10s => Last;
                }
                final state Sent;
            }
            state Money {
                initial Unpaid;
                state Unpaid { on Pay(cents) => Paid { cents }; }
                final state Paid { let cents: u32; }
            }
        }
        final state Expired;
    }
}

fn held_order() -> Order {
    use OrderEvent::*;
    let log = &mut Log::new();
    let mut order = Order::new(7, log);
    for event in
        [Pack, Pay(250), Hold, Note { text: "ring twice".to_owned(), is_urgent: true }, Pack]
    {
        assert!(order.handle(event, log).is_handled());
    }
    order.advance(ms(2500), log);
    order
}

fn stored() -> Value {
    serde_json::from_str(JSON).unwrap()
}

fn file(version: u8, format: Format) -> Vec<u8> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runtime/stored");
    std::fs::read(format!("{folder}/order-v{version}.{}", format.extension())).unwrap()
}

#[test]
fn version_3_is_written_as_it_is_stored() {
    for format in FORMATS {
        assert_eq!(format.save(&held_order()), Ok(file(3, format)), "{format:?}");
    }
}

#[test]
fn every_version_opens_in_every_format() {
    for (version, format) in
        [1, 2, 3].into_iter().flat_map(|version| FORMATS.map(|format| (version, format)))
    {
        assert_eq!(format.open(&file(version, format)), Ok(held_order()), "{version} {format:?}");
    }
}

#[test]
fn a_version_from_the_future_is_refused_as_such_wherever_it_stands() {
    let others = [
        r#""active": {"Held": [1]}"#,
        r#""fields": {"colour": [[]], "id": 1}"#,
        r#""timers": [{"state": "Lost", "new": {}}, 5]"#,
        r#""deferred": [{"event": "Lost"}]"#,
        r#""novelty": {"a": [1]}"#,
    ];
    for (first, place) in (0..others.len()).flat_map(|first| (0..6).map(move |at| (first, at))) {
        let mut entries = others.to_vec();
        entries.rotate_left(first);
        entries.insert(place, r#""version": 99"#);
        let text = format!("{{{}}}", entries.join(","));
        let error = serde_json::from_str::<Order>(&text).unwrap_err().to_string();
        assert!(
            error.contains("format version 99; this release reads versions 1 to 3"),
            "{text}: {error}"
        );
    }
    let mut future = json!(held_order());
    (future["version"], future["active"]) = (json!(99), json!(["Lost"]));
    for format in [Format::Json, Format::MessagePack, Format::Cbor] {
        let error = format.open::<Order>(&format.save(&future).unwrap()).unwrap_err();
        assert!(error.contains("format version 99"), "{format:?}: {error}");
    }
}

#[test]
fn version_1_says_less_and_nothing_is_guessed() {
    state_machine! {
        #[fsm(serde, allow(all))]
        #[derive(Debug)]
        machine Doubled {
            #[allow(dead_code)]
            events { Go }
            initial A;
            state A { after 2s do { let _remind = 1; } after 4s do { let _charge = 1; } }
        }

        #[fsm(serde, allow(all))]
        machine Told {
            let note: Option<u8> = Some(1);
            let charges: u8 = 0;
            #[allow(dead_code)]
            events { Go }
            initial A;
            state A {
                #[fsm(was = "1s")]
                after 2s do { panic!("reminded twice"); }
                #[fsm(was = "2s")]
                after 4s do { *charges += 1; }
            }
        }
    }
    let stored = br#"
        version = 1
        active = ["A"]
        fields = { }
        history = []
        deferred = []
        timers = [
            { state = "A", after = "1s", to = "stay" },
            { state = "A", after = "2s", to = "stay", left = { secs = 1, nanos = 0 } },
        ]"#;
    let error = Format::Toml.open::<Doubled>(stored).unwrap_err();
    assert!(error.contains("could be `2s => stay` or `4s => stay`; put `#[fsm(was = "), "{error}");
    let mut told: Told = Format::Toml.open(stored).unwrap();
    told.advance(ms(1000));
    assert_eq!((told.note, told.charges, told.next_timeout()), (None, 1, None));
}

#[test]
fn version_1_opens_whole_and_runs_on() {
    // Through `Value` the keys come sorted, and through a reader no string can be borrowed.
    let from_json = [
        serde_json::from_str(JSON),
        serde_json::from_value(stored()),
        serde_json::from_reader(JSON.as_bytes()),
    ];
    for mut order in from_json
        .map(Result::<Order, _>::unwrap)
        .into_iter()
        .chain([postcard::from_bytes(POSTCARD).unwrap()])
    {
        assert_eq!(order, held_order());
        let log = &mut Log::new();
        order.advance(ms(7499), log);
        assert_eq!(names(&order), "Open Work Held Money Paid");
        order.advance(ms(1), log);
        assert_eq!((names(&order).as_str(), &log[..]), ("Expired", &["ring twice".to_owned()][..]));
        assert_eq!(serde_json::from_value::<Order>(json!(order)).unwrap(), order);
    }
}

mod later {
    use super::{Log, ms};

    fsm_core::state_machine! {
        #[fsm(serde, allow(all))]
        pub machine Order {
            context log: &mut Log;
            pub let region: &'static str = "north";
            pub let id: u64;
            events { Refund, Note { is_urgent: bool, text: String }, Pay(u32), Resume, Hold, Pack }
            initial Draft;
            after 2h => Expired;
            final state Expired;
            state Draft;
            parallel state Open {
                let items: Vec<String>;
                let count: usize = items.len();
                state Audit {
                    initial Pending;
                    state Pending { after ms(9000 + log.len() as u64) => Audited; }
                    state Audited;
                }
                state Money { state Settled { final state Paid { let cents: u32; } } }
                state Work {
                    state Held {
                        let reason: String;
                        defer Pack | Note;
                        after 8s do { log.push(format!("{count} {reason}")); }
                        after 10s => Last;
                        after 1s if reason.is_empty() => Last;
                    }
                    state Going {
                        history Other;
                        deep history Last => Picking;
                        state Packing {
                            initial Wrapping;
                            state Wrapping { on Note { text, .. } do { log.push(text); } }
                            state Boxing;
                        }
                        state Picking;
                    }
                }
            }
        }
    }
}

#[test]
fn it_opens_after_the_chart_has_grown_and_been_reordered() {
    for mut order in [
        serde_json::from_str::<later::Order>(JSON).unwrap(),
        postcard::from_bytes(POSTCARD).unwrap(),
    ] {
        let log = &mut Log::new();
        assert_eq!((order.id, order.region), (7, "north"));
        assert_eq!(names(&order), "Open Audit Pending Money Settled Paid Work Held");
        // The new timer in `Pending` needs the context, so it asks for a call.
        assert_eq!(order.next_timeout(), Some(ms(0)));
        order.advance(ms(0), log);
        assert_eq!(order.next_timeout(), Some(ms(7500)));
        order.advance(ms(9000), log);
        assert_eq!(
            names(&order),
            "Open Audit Audited Money Settled Paid Work Going Packing Wrapping"
        );
        assert_eq!(
            (&log[..], order.next_timeout()),
            (&["ring twice".to_owned()][..], Some(ms(3_588_500)))
        );
    }
}

#[test]
fn a_contradiction_is_an_error_that_says_why() {
    let timer =
        |state: &str| json!([{"state": state, "after": "9s", "to": "Nowhere", "left": null}]);
    let note = &stored()["deferred"][0];
    for (pointer, value, expected) in [
        ("/version", json!(2), "format version 2, but lacks the key `none`"),
        ("/version", json!(0), "format version 0"),
        ("/active", json!([]), "no active state"),
        ("/active", json!(["Lost"]), "no state `Lost`"),
        ("/active", json!(["Last"]), "no state `Last`"),
        (
            "/active",
            json!(["Held", "Paid", "Expired"]),
            "`Open` and `Expired` can't be active together",
        ),
        (
            "/active",
            json!(["Held", "Packing", "Paid"]),
            "`Going` and `Held` can't be active together",
        ),
        ("/active", json!(["Held", "Unpaid"]), "has `Paid.cents`, but not the state"),
        ("/active", json!(["Packing", "Paid"]), "a timer of `Held`, whose timers aren't running"),
        ("/fields", json!({"id": 7, "Paid.cents": 1}), "lacks `Held.reason`"),
        ("/fields", json!({"colour": 1}), "no field `colour`"),
        ("/fields/id", json!("seven"), "invalid type"),
        ("/timers", timer("Held"), "`Held` has no timer left"),
        ("/timers", timer(""), "the machine has no timer left"),
        ("/history/0/name", json!("Held"), "no history `Held`"),
        ("/history/0/states", json!(["Paid"]), "can't remember `Paid`"),
        ("/history/0/states", json!(["Picking", "Packing"]), "can't be active together"),
        ("/deferred/0/event", json!("Peek"), "no deferred event `Peek`"),
        ("/deferred/0/event", json!("Pack"), "has `Note.text`, but not"),
        ("/deferred/0/fields", json!({}), "lacks `Note.text`"),
        ("/deferred", json!([note, note, note]), "more than 2 deferred events"),
    ] {
        let mut snapshot = stored();
        *snapshot.pointer_mut(pointer).unwrap() = value;
        let error = serde_json::from_value::<Order>(snapshot).unwrap_err().to_string();
        assert!(error.contains(expected), "{pointer}: {error}");
    }
    let twice = JSON.replace("\"id\": 7", "\"id\": 7, \"id\": 8");
    assert!(serde_json::from_str::<Order>(&twice).unwrap_err().to_string().contains("`id` twice"));
}

#[test]
fn damaged_bytes_never_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut opened = 0;
    let files = [POSTCARD.to_vec(), file(2, Format::Postcard)];
    for round in 0..3000 {
        let mut bytes = files[round % 2].clone();
        let at = rng.usize(..bytes.len());
        match rng.u8(..3) {
            0 => bytes.truncate(at),
            1 => bytes[at] = rng.u8(..),
            _ => _ = bytes.remove(at),
        }
        if let Ok(mut order) = postcard::from_bytes::<Order>(&bytes) {
            order.advance(core::time::Duration::MAX, &mut Log::new());
            opened += 1;
        }
    }
    assert!((1..1000).contains(&opened), "{opened}");
}

#[test]
fn a_poisoned_machine_is_an_error_too() {
    let mut order = held_order();
    let boom =
        std::panic::AssertUnwindSafe(|| order.handle(OrderEvent::Peek("boom"), &mut Log::new()));
    assert!(std::panic::catch_unwind(boom).is_err());
    assert!(serde_json::to_string(&order).unwrap_err().to_string().contains("poisoned"));
}

#[test]
fn generic_machines_and_foreign_events_round_trip() {
    state_machine! {
        #[fsm(serde)]
        #[derive(Debug, PartialEq)]
        machine Inbox<'m, T, W: ?Sized> {
            context out: &W;
            let owner: &'m str;
            events: Option<T>;
            initial Shut;
            state Shut { defer Some(_); on None => Inner; }
            state Outer { state Inner { on Some(_) => stay; } }
        }
    }
    let mut inbox = Inbox::new("me", &());
    assert!(inbox.handle(Some(5u8), &()).is_handled());
    let text = serde_json::to_string(&inbox).unwrap();
    assert!(text.contains(r#""deferred":[{"event":"_","due":false,"fields":{"_":5},"#), "{text}");
    assert_eq!(serde_json::from_str::<Inbox<'_, u8, ()>>(&text).unwrap(), inbox);
}

#[test]
fn an_event_that_waits_for_a_paused_state_is_not_tried_early() {
    state_machine! {
        #[fsm(serde)]
        #[derive(Debug, PartialEq)]
        machine Desk {
            #[derive(Debug, PartialEq)]
            events { Job, Lunch }
            initial Open;
            parallel state Open {
                state Clerk {
                    pause while Away;
                    initial Busy;
                    state Busy { defer Job; on Lunch => Free; }
                    state Free { on Job => Busy; }
                }
                state Clock {
                    initial Here;
                    state Here { on Lunch => Away; }
                    state Away { on Lunch => Here; }
                }
            }
        }
    }
    let mut desk = Desk::new();
    assert!(desk.handle(DeskEvent::Job).is_handled() && desk.handle(DeskEvent::Lunch).is_handled());
    let saved = json!(desk);
    assert_eq!(saved["deferred"][0]["due"], false);
    assert_eq!(serde_json::from_value::<Desk>(saved).unwrap(), desk);
}
