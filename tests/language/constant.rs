//! `new` as a `const fn`.

use crate::{Log, ms, names};
use fsm_core::state_machine;
use std::sync::Mutex;

state_machine! {
    machine Bulb {
        initial Lit;
        state Lit { after 1ms => Dark; }
        final state Dark;
    }

    machine Panel<T> {
        let label: Option<T>;
        let levels: [(i8, bool); 4] = [(-1, false); 4];
        child few[id: u8; 2]: Bulb;
        child many[id: u8]: Bulb;
        events { Press }
        every 1s => stay;
        initial On { presses: 3 };
        parallel state On {
            let presses: u8;
            defer Press if label.is_none() && levels[0].1;
            state Left { initial Dim; state Dim { after 20ms => Bright; } state Bright; }
            state Right {
                let note: Option<String> = None;
                on Press if note.is_none() => Off { presses };
            }
        }
        state Off { let presses: u8; enter { println!("{presses}"); } always => On { presses }; }
    }

    machine Needy {
        context log: &mut Log;
        error: ();
        outputs { Beep }
        initial Idle;
        state Idle { after 5ms do { log.say("idle"); emit!(Beep); } }
    }
}

state_machine! {
    #[fsm(const_new)]
    async machine Charger<T> {
        context log: &mut Log;
        error: ();
        let label: Option<T>;
        let tries: u8 = 3;
        events { Plugged }
        outputs { Beep }
        initial Idle { level: 7 };
        state Idle {
            let level: u8;
            task Plugged = async {};
            on Plugged => Idle { level };
            after 2d do { async {}.await; log.say("idle"); emit!(Beep); }
        }
    }
}

#[tokio::test]
async fn const_new_takes_no_context_or_sink_and_starts_as_new_does() {
    const CHARGER: Charger<&str> = Charger::const_new(Some("a"));
    let (mut charger, log, out) = (CHARGER, &mut Log::default(), &mut Vec::new());
    let two_days = ms(48 * 3600 * 1000);
    assert_eq!(
        (charger.label, charger.tries, charger.next_timeout()),
        (Some("a"), 3, Some(two_days))
    );
    assert!(matches!(charger.state(), ChargerState::Idle { level: 7 }));
    let made = Charger::new(Some("a"), log, out).await.unwrap();
    assert_eq!(made.next_timeout(), Some(two_days));
    charger.advance(two_days, log, out).await.unwrap();
    assert!(matches!(out[..], [ChargerOutput::Beep]));
}

static PANEL: Mutex<Panel<String>> = Mutex::new(Panel::new(None));

const fn needy(log: &mut Log, out: &mut Vec<NeedyOutput>) -> Result<Needy, ()> {
    Needy::new(log, out)
}

#[test]
fn a_machine_can_be_a_static_with_its_timers_running() {
    let mut panel = PANEL.lock().unwrap();
    assert_eq!((panel.next_timeout(), panel.levels[3]), (Some(ms(20)), (-1, false)));
    panel.advance(ms(20));
    assert_eq!(names(&*panel), "On Left Bright Right");
    assert!(panel.handle(PanelEvent::Press).is_handled());
    assert_eq!(needy(&mut Log::default(), &mut Vec::new()).unwrap().next_timeout(), Some(ms(5)));
}
