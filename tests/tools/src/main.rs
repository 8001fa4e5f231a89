//! A chart for each form of dispatch. `check` reads the comments at the ends of lines:
//!
//! - `taken N`: the transition on this line is taken N times.
//! - `runs N`: the code on this line runs N times.
//! - `frame`: the backtrace of the panic names this line.

#![deny(warnings, clippy::pedantic)]

use std::hint::black_box;
use std::pin::pin;
use std::task::{Context, Waker};
use std::time::Duration;

fsm_core::state_machine! {
    machine Door {
        events { Open, Close, Lock(u16), Knock, Kick }

        initial Closed;
        state Closed {
            on Open => Opened; // taken 2
            on Lock(code) => match code {
                0 => Closed, // taken 0
                code => Locked { code }, // taken 1
            }
            on Knock => stay; // taken 1
            on Kick => Broken; // frame
        }
        state Opened {
            enter {
                black_box(()); // runs 2
            }
            exit {
                black_box(()); // runs 2
            }
            update {
                black_box(()); // runs 0
            }
            on Close => Closed; // taken 1
            after 1s => Closed; // taken 1
            on Kick => Closed; // taken 0
        }
        state Locked {
            let code: u16;
            on Knock do {
                black_box(code); // runs 0
            }
            always => Closed; // taken 1
        }
        state Broken {
            enter {
                assert!(black_box(false), "kicked in"); // frame
            }
            on Close => Closed; // taken 0
        }
    }

    machine Words {
        events: u8;

        initial Between;
        state Between {
            on b' ' => stay; // taken 1
            on b'"' => Quoted; // taken 1
        }
        state Quoted {
            on b'"' => Between; // taken 0
            on many run @ _ do {
                black_box(run); // runs 1
            }
        }
    }

    #[fsm(feed)]
    machine Shifts {
        events: u8;

        initial Even;
        state Even {
            on 1 => Odd; // taken 2
        }
        state Odd {
            on 1 => Even; // taken 1
            on 2 => stay; // taken 0
        }
    }

    machine Computed {
        context pace: &u64;
        events { Go, Stop }

        initial Idle;
        state Idle {
            on Go => Busy; // taken 1
        }
        state Busy {
            let laps: u8 = black_box(0);
            child table: Table;
            update { black_box(laps); } // runs 1
            after Duration::from_secs(*pace) => Idle;
        }
        state Stopped {
            on Stop => Idle; // taken 0
        }
        on Stop => Stopped; // taken 1
    }

    machine Table {
        events { Up, Down }

        initial Low;
        state Low {
            on Up => Middle; // taken 2
            on Down => High; // taken 0
        }
        state Middle {
            on Up => High; // taken 0
            on Down => Low; // taken 1
        }
        state High {
            on Up => Low; // taken 0
            on Down => Middle; // taken 0
        }
    }

    machine Flattened {
        events { Next, Restart }

        initial Outer;
        state Outer {
            on Restart => Outer; // taken 2
            initial First;
            state First {
                on Next => Second; // taken 1
            }
            state Second;
        }
    }

    machine Regions {
        events { Tick }

        initial Both;
        parallel state Both {
            state Left {
                initial Dark;
                state Dark {
                    on Tick => Lit; // taken 1
                }
                state Lit {
                    on Tick => Dark; // taken 0
                }
            }
            state Right {
                on Tick => stay; // taken 1
            }
        }
    }

    async machine Fallible {
        error: ();
        events { Go }

        initial Idle;
        state Idle {
            on Go => Busy; // taken 1
        }
        state Busy {
            enter {
                black_box(async { Ok(()) }).await?; // runs 1
                black_box(()); // runs 1
            }
            exit {
                black_box(Ok(()))?; // runs 0
            }
            on Go => Idle; // taken 0
        }
    }
}

fn main() {
    let mut door = Door::new();
    if std::env::args().any(|word| word == "kick") {
        let _ = fsm_core::Handle::handle(&mut door, DoorEvent::Kick, &mut (), &mut ());
    }
    for event in [DoorEvent::Knock, DoorEvent::Lock(7), DoorEvent::Open, DoorEvent::Close] {
        assert!(door.handle(event).is_handled());
    }
    assert!(door.handle(DoorEvent::Open).is_handled());
    door.advance(Duration::from_secs(1));

    assert_eq!((Words::new().feed(b"   \"word"), Shifts::new().feed(&[1, 1, 1, 0])), (8, 3));

    let mut computed = Computed::new(&9);
    computed.update(Duration::ZERO, &9);
    assert!(computed.handle(ComputedEvent::Go, &9).is_handled());
    computed.update(Duration::ZERO, &9);
    assert!(computed.handle(ComputedEvent::Stop, &9).is_handled());
    assert!(!computed.handle(ComputedEvent::Go, &9).is_handled());

    let mut table = Table::new();
    for event in [TableEvent::Up, TableEvent::Down, TableEvent::Up] {
        assert!(table.handle(event).is_handled());
    }

    let mut flattened = Flattened::new();
    for event in [FlattenedEvent::Restart, FlattenedEvent::Next, FlattenedEvent::Restart] {
        assert!(flattened.handle(event).is_handled());
    }

    assert!(Regions::new().handle(RegionsEvent::Tick).is_handled());

    let go = async { Fallible::new().await?.handle(FallibleEvent::Go).await };
    assert!(pin!(go).poll(&mut Context::from_waker(Waker::noop())).is_ready());
}
