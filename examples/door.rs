//! A small chart with a guard, data, and `enter` and `exit`.

use fsm_core::state_machine;

state_machine! {
    /// A door that locks with a code.
    pub machine Door {
        #[derive(Debug)]
        events { Open, Close, Lock(u16), Unlock(u16) }

        initial Closed;
        state Closed {
            on Open => Opened;
            on Lock(code) => Locked { code };
        }
        state Opened {
            enter { println!("  light on"); }
            exit { println!("  light off"); }
            on Close => Closed;
        }
        state Locked {
            let code: u16;
            on Unlock(tried) if tried == *code => Closed;
        }
    }
}

fn main() {
    use DoorEvent::{Close, Lock, Open, Unlock};

    let mut door = Door::new();
    for event in [Open, Close, Lock(1234), Open, Unlock(1111), Unlock(1234)] {
        println!("{event:?}");
        let outcome = door.handle(event);
        println!("  {outcome:?}, now in {:?}", door.active());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fsm_core::Outcome;

    #[test]
    fn only_the_right_code_unlocks() {
        let mut door = Door::new();
        assert!(door.handle(DoorEvent::Lock(7)).is_handled());
        assert!(matches!(door.handle(DoorEvent::Open), Outcome::Unhandled(DoorEvent::Open)));
        assert!(matches!(door.handle(DoorEvent::Unlock(8)), Outcome::Rejected(_)));
        assert!(door.handle(DoorEvent::Unlock(7)).is_handled());
        assert!(door.is_in(DoorStateId::Closed));
    }

    #[test]
    fn the_readme_and_the_manual_show_this_chart() {
        let readme = include_str!("../README.md").replace("\r\n", "\n");
        let source = include_str!("door.rs").replace("\r\n", "\n");
        let chart =
            &source[source.find("state_machine! {").unwrap()..source.find("\nfn main").unwrap()];
        assert!(readme.contains(chart));
        let manual = include_str!("../fsm-core/manual/door.rs").replace("\r\n", "\n");
        assert!(manual.ends_with(&chart[chart.find("pub machine").unwrap()..]));
    }
}
