//! `history` and `deep history`.

use crate::{Log, names};
use fsm_core::state_machine;

state_machine! {
    machine Editor {
        context log: &mut Log;
        events { Next, Leave, Shallow, Deep, Plain, Own }
        initial Away;
        state Away {
            on Shallow => Last;
            on Deep => Exact;
            on Plain => Work;
        }
        state Work {
            history Last => Second;
            deep history Exact;
            initial First;
            on Leave => Away;
            on Own => Last;
            state First { on Next => Second; }
            state Second {
                enter { log.say("+Second"); }
                initial Upper;
                state Upper { on Next => Lower; }
                state Lower { enter { log.say("+Lower"); } on Next => First; }
            }
        }
    }
}

fn after(events: impl IntoIterator<Item = EditorEvent>) -> (Editor, Log) {
    let mut log = Log::default();
    let mut editor = Editor::new(&mut log);
    for event in events {
        log.take();
        assert!(editor.handle(event, &mut log).is_handled());
    }
    (editor, log)
}

#[test]
fn a_history_gives_its_default_or_else_the_initial_state_at_first() {
    assert_eq!(names(&after([EditorEvent::Shallow]).0), "Work Second Upper");
    assert_eq!(names(&after([EditorEvent::Deep]).0), "Work First");
}

#[test]
fn shallow_restores_the_child_and_deep_the_leaves() {
    use EditorEvent::*;
    assert_eq!(names(&after([Plain, Next, Next, Leave, Shallow]).0), "Work Second Upper");
    let (editor, mut log) = after([Plain, Next, Next, Leave, Deep]);
    assert_eq!(
        (names(&editor).as_str(), log.take().as_str()),
        ("Work Second Lower", "+Second, +Lower")
    );
}

#[test]
fn it_is_recorded_only_when_its_state_is_left_and_reset_forgets_it() {
    use EditorEvent::*;
    assert_eq!(names(&after([Plain, Leave, Plain, Next, Own]).0), "Work First");
    let (mut editor, mut log) = after([Plain]);
    editor.reset(&mut log);
    assert!(editor.handle(Shallow, &mut log).is_handled());
    assert_eq!(names(&editor), "Work Second Upper");
}

#[test]
fn as_an_initial_it_restores_regions_with_fresh_defaults() {
    state_machine! {
        #[fsm(allow(history_resets))]
        machine Desk {
            context log: &mut Log;
            let base: u32 = 40;
            events { Flip, Leave }
            initial Here;
            state Gone { on Leave => Here; }
            state Here {
                let offset: u32 = 2;
                deep history Before => Both;
                initial Before;
                on Leave => Gone;
                parallel state Both {
                    state L {
                        initial L1;
                        state L1 { on Flip => L2 { n: 0 }; }
                        state L2 { let n: u32 = *base + *offset; enter { log.say(n); } }
                    }
                    state R { initial R1; state R1 { on Flip => R2; } state R2; }
                }
            }
        }
    }
    let log = &mut Log::default();
    let mut desk = Desk::new(log);
    for event in [DeskEvent::Flip, DeskEvent::Leave, DeskEvent::Leave] {
        assert!(desk.handle(event, log).is_handled());
    }
    assert_eq!((names(&desk).as_str(), log.take().as_str()), ("Here Both L L2 R R2", "0, 42"));
}
