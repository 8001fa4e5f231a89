//! `#[fsm(tracing)]`, through tracing-subscriber's JSON.

use crate::ms;
use fsm_core::engine::Engine;
use fsm_core::run::Tokio;
use fsm_core::{Update, state_machine};
use serde_json::{Value, json};
use std::cell::RefCell;
use std::io;
use std::sync::Once;
use tracing::Level;

thread_local! {
    static WRITTEN: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// What this thread has recorded at this level or above. All tests share one subscriber, since
/// `tracing` remembers for the whole process whether anyone listens.
struct Lines(Level);

impl io::Write for Lines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        WRITTEN.with_borrow_mut(|written| written.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Lines {
    fn record(level: Level) -> Self {
        static SUBSCRIBE: Once = Once::new();
        SUBSCRIBE.call_once(|| {
            let all = tracing_subscriber::fmt().json().with_max_level(Level::TRACE);
            all.with_writer(|| Lines(Level::TRACE)).init();
        });
        WRITTEN.take();
        Lines(level)
    }

    fn take(&self) -> Vec<Value> {
        let bytes = WRITTEN.take();
        let all = serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap);
        all.filter(|value: &Value| {
            value["level"].as_str().unwrap().parse::<Level>().unwrap() <= self.0
        })
        .collect()
    }

    /// Each step as its time, its line and the active states.
    fn take_text(&self) -> Vec<String> {
        let line = |event: &Value| {
            let [time, message, active] =
                ["fsm.time", "message", "fsm.active"].map(|name| &event["fields"][name]);
            format!("{time} {message} {active}").replace('"', "")
        };
        self.take().iter().map(line).collect()
    }
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
enum Team {
    Red,
}

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    #[fsm(tracing(id, name, team), serde)]
    machine Guard {
        let id: u32;
        let name: String = "Bob".into();
        let team: Team = Team::Red;
        events { See(u32), #[fsm(allow(unused_event))] Hear }
        outputs { Shout }
        initial Patrol;
        state Patrol { on See(distance) if distance < 5 do { emit!(Shout); } => Alert; }
        state Alert {
            initial Chase;
            after 3s => Patrol;
            state Chase { update {} on update if *id == 0 => Patrol; }
        }
    }
}

#[test]
fn a_step_has_the_machine_its_parts_the_time_and_the_named_fields() {
    let (lines, out) = (Lines::record(Level::DEBUG), &mut Vec::new());
    let mut guard = Guard::new(7, out);
    guard.advance(ms(1500), out);
    let instance = lines.take()[0]["fields"]["fsm.instance"].clone();
    assert!(!guard.handle(GuardEvent::See(9), out).is_handled());
    let refusal = &lines.take()[1];
    assert_eq!(refusal["target"], "fsm::Guard");
    let expected = json!({
        "message": "Patrol on See rejected by distance < 5",
        "id": 7, "name": "Bob", "team": "Red",
        "fsm.machine": "Guard", "fsm.instance": instance, "fsm.time": 1.5, "fsm.active": "Patrol",
        "fsm.kind": "guard", "fsm.state": "Patrol", "fsm.trigger": "on See", "fsm.guard": "distance < 5",
    });
    assert_eq!(refusal["fields"], expected);
}

#[test]
fn each_step_has_its_own_instant_and_all_active_states() {
    let (lines, out) = (Lines::record(Level::DEBUG), &mut Vec::new());
    let mut guard = Guard::new(7, out);
    let _ = guard.handle(GuardEvent::Hear, out);
    let _ = guard.handle(GuardEvent::See(1), out);
    guard.update(ms(1000), out);
    guard.advance(ms(9000), out);
    let _ = guard.handle(GuardEvent::See(9), out);
    let expected = [
        "0.0 enter Guard ",
        "0.0 enter Patrol Patrol",
        "0.0 receive Hear Patrol",
        "0.0 unhandled Hear Patrol",
        "0.0 receive See Patrol",
        "0.0 exit Patrol ",
        "0.0 Patrol -> Alert on See ",
        "0.0 emit Shout ",
        "0.0 enter Alert Alert",
        "0.0 enter Chase Alert,Chase",
        "3.0 exit Chase Alert",
        "3.0 exit Alert ",
        "3.0 Alert -> Patrol after 3s ",
        "3.0 enter Patrol Patrol",
        "10.0 receive See Patrol",
        "10.0 Patrol on See rejected by distance < 5 Patrol",
        "10.0 rejected See Patrol",
    ];
    assert_eq!(lines.take_text(), expected);
}

#[test]
fn a_late_reader_gets_the_states_of_a_restored_machine_and_frames_only_at_the_lowest_level() {
    let (lines, out) = (Lines::record(Level::TRACE), &mut Vec::new());
    let mut guard = Guard::new(7, out);
    let _ = guard.handle(GuardEvent::See(1), out);
    let mut restored: Guard = serde_json::from_value(json!(guard)).unwrap();
    assert_eq!(restored, guard);
    lines.take();
    restored.update(ms(500), out);
    let expected =
        ["0.5 Chase on update rejected by *id == 0 Alert,Chase", "0.5 update Chase Alert,Chase"];
    assert_eq!(lines.take_text(), expected);

    guard.clone().update(ms(1), out);
    guard.update(ms(1), out);
    let events = lines.take();
    assert_eq!(events[0]["fields"]["fsm.clone_of"], events[2]["fields"]["fsm.instance"]);
    assert_ne!(events[0]["fields"]["fsm.instance"], events[2]["fields"]["fsm.instance"]);
}

#[test]
fn an_engine_gives_its_id_and_the_time_that_an_idle_machine_has_missed() {
    state_machine! {
        #[derive(Clone, Copy)]
        #[fsm(tracing)]
        machine Lamp { events { Flip } initial Off; state Off { on Flip => stay; } }
    }
    let lines = Lines::record(Level::DEBUG);
    let mut engine = Engine::new();
    let ids = [(); 2].map(|()| engine.register(Lamp::new()));
    (0..200).for_each(|_| engine.tick(ms(10), &mut ()));
    assert_eq!(engine.next_timeout(), None);
    lines.take();
    assert!(engine.send(ids[1], LampEvent::Flip, &mut ()).unwrap().is_handled());
    let fields = &lines.take()[1]["fields"];
    assert_eq!(
        [&fields["fsm.engine_id"], &fields["fsm.time"]],
        [&json!(format!("{:?}", ids[1])), &json!(2.0)]
    );

    let mut lamp = engine.unregister(ids[1]).unwrap();
    Update::<()>::reset(&mut lamp, &mut (), &mut ());
    assert_eq!(lines.take()[0]["fields"].get("fsm.engine_id"), None);
}

#[tokio::test(start_paused = true)]
async fn a_childs_steps_lie_in_a_span_with_its_name_and_key() {
    state_machine! {
        #[fsm(tracing)]
        async machine Job {
            events { Poke, Worked }
            initial Working;
            state Working {
                enter { tokio::task::yield_now().await; }
                task Worked = tokio::time::sleep(ms(250));
                on Poke => stay;
                on Worked => Done;
            }
            final state Done;
        }

        #[fsm(tracing, run)]
        async machine Pool {
            child jobs[key: (u8, char)]: Job;
            enter { start!(jobs[(1, 'a')]).unwrap(); }
            initial Open;
            state Open {
                after 100ms do { send!(jobs[(1, 'a')], JobEvent::Poke); }
                on jobs[_].done => Closed;
            }
            final state Closed;
        }
    }
    fn is_send<F: Send>(future: F) -> F {
        future
    }
    let lines = Lines::record(Level::DEBUG);
    is_send(is_send(Pool::new()).await.run(Tokio)).await;
    let events = lines.take();
    let find =
        |message: &str| events.iter().find(|value| value["fields"]["message"] == message).unwrap();
    let span = json!({
        "name": "child", "fsm.child": "jobs", "fsm.key": "(1, 'a')", "fsm.child_machine": "Job",
        "fsm.parent_machine": "Pool", "fsm.parent": find("enter Pool")["fields"]["fsm.instance"],
    });
    for (message, time) in [("enter Working", 0.0), ("receive Poke", 0.1), ("enter Done", 0.25)] {
        assert_eq!(
            [&find(message)["span"], &find(message)["fields"]["fsm.time"]],
            [&span, &json!(time)]
        );
    }
    assert_eq!(find("start task Worked")["fields"]["fsm.active"], "Working");
    assert_eq!(find("start task Worked")["span"], span);
    assert_eq!(find("enter Closed").get("span"), None);
}

/// `tracing`'s macros have an `allow`, so these can't stand with the other strict charts, under a `forbid`.
#[deny(unused, unreachable_patterns, unused_qualifications, clippy::pedantic)]
pub mod strict {
    fsm_core::state_machine! {
        #[fsm(tracing)]
        pub machine Recorded {
            initial A;
            final state A;
        }

        #[fsm(tracing(display, r#type))]
        pub async machine Recording {
            let display: String;
            let r#type: Option<u8>;
            events { Go(u8) }
            outputs { Gone }
            child all[_key: u8; 2]: Recorded;
            initial A;
            state A {
                on Go(key) if key > 0 do { let _ = start!(all[key]); emit!(Gone); }
                on all[_].done => A;
            }
        }
    }
}

#[test]
fn feed_records_each_byte_as_handle_does() {
    state_machine! {
        #[fsm(feed, tracing(count))]
        machine Digits {
            let count: u32 = 0;
            events: u8;
            initial Reading;
            state Reading {
                on b'0' if *count == 0 => stay;
                on b'0'..=b'9' do { *count += 1; }
            }
        }
    }
    let (lines, bytes) = (Lines::record(Level::TRACE), b"10!");
    let steps = || {
        let step = |event: &Value| ["message", "count"].map(|name| event["fields"][name].clone());
        Vec::from_iter(lines.take().iter().map(step))
    };
    let mut digits = Digits::new();
    bytes.iter().for_each(|&byte| _ = digits.handle(byte));
    let handled = steps();
    assert_eq!(handled.last(), Some(&[json!("unhandled u8"), json!(2)]));
    assert_eq!(Digits::new().feed(bytes), 2);
    assert_eq!(steps(), handled);
}
