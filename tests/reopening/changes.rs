//! The manual's table of changes to a chart, row by row and in every format.
#![allow(dead_code, reason = "most charts here only open a snapshot")]
#![allow(clippy::self_named_constructors, reason = "`New` is the plain name here")]

use crate::formats::{FORMATS, Format};
use crate::{ms, names};
use core::fmt::Debug;
use serde::{Serialize, de::DeserializeOwned};

macro_rules! charts {
    ($($(#[$option:meta])* $name:ident { $($item:tt)* })*) => {
        fsm_core::state_machine! {$(
            #[fsm(serde, allow(all))]
            #[derive(Debug, PartialEq)]
            $(#[$option])*
            machine $name { $($item)* }
        )*}
    };
}

pub(crate) use charts;

/// What all the formats agree on.
pub fn reopened<New: DeserializeOwned + Debug + PartialEq>(
    old: &impl Serialize,
) -> Result<New, String> {
    let open = |format: Format| format.open::<New>(&format.save(old).unwrap());
    for format in FORMATS {
        assert_eq!(open(format).ok(), open(Format::Json).ok(), "{format:?}");
    }
    open(Format::Json)
}

#[track_caller]
pub fn refuses<New: DeserializeOwned + Debug + PartialEq>(old: &impl Serialize, reason: &str) {
    let error = reopened::<New>(old).unwrap_err();
    assert!(error.contains(reason), "{error}");
}

/// Makes a test of each row, and one that the manual has these rows and no others.
macro_rules! rows {
    ($($change:literal => $name:ident $test:block)*) => {
        $(#[test] fn $name() $test)*

        #[test]
        fn these_are_the_manuals_rows() {
            let manual = include_str!("../../fsm-core/manual/snapshots.md");
            let table = manual.lines().skip_while(|line| !line.starts_with("| Change |")).skip(2);
            let changes = table.map_while(|line| line.split('|').nth(1)).map(str::trim);
            assert_eq!(Vec::from_iter(changes), [$($change),*]);
        }
    };
}

charts! {
    Egg { events { Drop } initial Boiling; state Boiling { after 9ms => Ready; } final state Ready; }
}

rows! {
    "things are reordered; states, transitions or events are added" => reordered {
        charts! {
            Old {
                let a: u8 = 1; let b: u8 = 2;
                #[derive(Debug, PartialEq)] events { Go(u8), Wait(u8) }
                initial A;
                state A { defer Go | Wait; after 5ms => B; after 7ms => A; }
                state B;
            }
            New {
                let b: u8; let a: u8;
                #[derive(Debug, PartialEq)] events { Stop, Wait(u8), Go(u8) }
                initial C;
                state C { on Stop => A; }
                state B { on Go(3) => C; }
                state A { on Stop => C; after 7ms => A; after 5ms => B; defer Wait | Go; }
            }
        }
        let mut old = Old::new();
        assert!(old.handle(OldEvent::Go(3)).is_handled());
        old.advance(ms(1));
        let mut new: New = reopened(&old).unwrap();
        assert_eq!((new.a, new.b, new.next_timeout()), (1, 2, Some(ms(4))));
        new.advance(ms(4));
        assert_eq!(names(&new), "C");
    }

    "a state is wrapped in a new one" => wrapped {
        charts! {
            Old { events { Go } initial A; state A { let n: u8 = 4; } }
            New { events { Go } initial Outer; state Outer { initial B; state B; state A { let n: u8 = 0; } } }
        }
        let new: New = reopened(&Old::new()).unwrap();
        assert!(matches!(new.state(), NewState::Outer { state: NewOuterState::A { n: 4 } }));
    }

    "an active state gains inner states or a region" => deepened {
        charts! {
            Old { events { Go } initial P; parallel state P { state A; state B; } }
            New {
                events { Go }
                initial P;
                parallel state P {
                    state A { initial Y; state X; state Y { enter { panic!("entered"); } } }
                    state B;
                    state C { initial Z; state Z; }
                }
            }
        }
        assert_eq!(names(&reopened::<New>(&Old::new()).unwrap()), "P A Y B C Z");
    }

    "a field is added" => field_added {
        charts! {
            Old { let a: u8 = 1; events { Go } initial A; state A; }
            New { let a: u8; let b: Option<u8> = Some(a + 1); events { Go } initial A; state A; }
            Bare { let a: u8; let b: Option<u8>; events { Go } initial A; state A; }
            Contextual { context c: &u8; let a: u8; let b: u8 = *c; events { Go } initial A; state A; }
            Given { let a: u8; events { Go } initial A { b: 1 }; state A { let b: u8; } }
        }
        assert_eq!(reopened::<New>(&Old::new()).unwrap().b, Some(2));
        refuses::<Bare>(&Old::new(), "lacks `b`");
        refuses::<Contextual>(&Old::new(), "lacks `b`");
        refuses::<Given>(&Old::new(), "lacks `A.b`");
    }

    "a child is added" => child_added {
        charts! {
            Old { events { Go } initial A; state A; }
            Keyed { events { Go } child eggs[key: u8; 2]: Egg; initial A; state A; }
            Single { events { Go } child egg: Egg; initial A; state A; }
        }
        assert!(reopened::<Keyed>(&Old::new()).unwrap().eggs.is_empty());
        refuses::<Single>(&Old::new(), "lacks `egg`");
    }

    "something that it holds is renamed" => renamed {
        charts! {
            Old {
                let count: u8 = 1;
                child egg: Egg;
                #[derive(Debug, PartialEq)] events { Go, Note(u8) }
                initial Outer;
                state Outer { history Last; initial X; state X { on Go => Y; } state Y { on Go => Held; } }
                state Held { let why: u8 = 2; let moved: u8 = 3; defer Note; after wait = 5ms => Last; }
            }
            New {
                #[fsm(was = "number", was = "count")] let total: u8 = 0;
                #[fsm(was = "Held.moved")] let moved: u8 = 0;
                #[fsm(was = "egg")] child pot: Egg;
                #[derive(Debug, PartialEq)] events { Go, #[fsm(was = "Note")] Remark(u8) }
                initial Outer;
                state Outer {
                    #[fsm(was = "Last")] history Recent;
                    initial X;
                    state X;
                    #[fsm(was = "Y")] state Z { on Remark(n) do { *total += n; } }
                }
                #[fsm(was = "Held")]
                state Paused {
                    #[fsm(was = "why")] let reason: u8 = 0;
                    defer Remark;
                    #[fsm(was = "wait")] after pause = 50ms => Recent;
                }
            }
            Forgetful { let total: u8 = 0; events { Go } initial Paused; state Paused; }
        }
        let mut old = Old::new();
        for event in [OldEvent::Go, OldEvent::Go, OldEvent::Note(10)] {
            assert!(old.handle(event).is_handled());
        }
        old.advance(ms(1));
        let mut new: New = reopened(&old).unwrap();
        assert!(matches!(new.state(), NewState::Paused { reason: 2 }));
        new.advance(ms(4));
        assert_eq!((&*names(&new), new.total, new.moved), ("Outer Z", 11, 3));
        assert_eq!(new.next_timeout(), Some(ms(4)));
        refuses::<Forgetful>(&old, "no state `Held`; put `#[fsm(was = \"Held\")]` on");
        assert_eq!(Format::Json.open(b"\"Held\""), Ok(NewStateId::Paused));
    }

    "a state that it holds is removed" => state_removed {
        charts! {
            Old { events { Go } initial A; state A { let n: u8 = 4; } state B; }
            New { events { Go } initial B; #[fsm(was = "A")] state B { let n: u8 = 0; } }
            Silent { events { Go } initial B; state B; }
            Lossy { events { Go } initial B; #[fsm(was = "A")] state B; }
        }
        assert!(matches!(reopened::<New>(&Old::new()).unwrap().state(), NewState::B { n: 4 }));
        refuses::<Silent>(&Old::new(), "no state `A`");
        refuses::<Lossy>(&Old::new(), "no field `A.n`");
    }

    "a field, child, timer or history that it holds is removed" => removed {
        charts! {
            Old {
                child egg: Egg;
                events { Go }
                initial Outer;
                state Outer { history Last; initial X; state X { on Go => A; } }
                state A { let n: u8 = 4; after 5ms => Last; after nag = 7ms do {} }
            }
            #[fsm(removed = "egg: Vec<Egg>", removed = "Last")]
            New { events { Go } initial A; #[fsm(removed = "n: u8", removed = "5ms", removed = "nag")] state A; }
            #[fsm(removed = "egg", removed = "Last", removed = "A.n", removed = "5ms", removed = "nag")]
            Untyped { events { Go } initial A; state A; }
            #[fsm(removed = "Last", removed = "A.n: u8", removed = "5ms", removed = "nag")]
            NoChild { events { Go } initial A; state A; }
            #[fsm(removed = "egg: Vec<Egg>", removed = "A.n: u8", removed = "5ms", removed = "nag")]
            NoHistory { events { Go } initial A; state A; }
            #[fsm(removed = "egg: Vec<Egg>", removed = "Last", removed = "A.n: u8", removed = "5ms")]
            NoTimer { events { Go } initial A; state A; }
        }
        let mut old = Old::new();
        assert!(old.handle(OldEvent::Go).is_handled());
        assert_eq!(reopened(&old), Ok(New::new()));
        for format in FORMATS {
            let opened = format.open::<Untyped>(&format.save(&old).unwrap());
            assert_eq!(opened.is_err(), matches!(format, Format::Postcard | Format::Bincode));
        }
        refuses::<NoChild>(&old, "no field `egg`");
        refuses::<NoHistory>(&old, "no history `Last`");
        refuses::<NoTimer>(&old, "no timer `nag`");
    }

    "a timer is added" => timer_added {
        charts! {
            Old { events { Go } initial A; state A { after 10ms => A; } }
            New { events { Go } initial A; state A { after 7ms => A; after 10ms => A; } }
            Contextual { context c: &u64; events { Go } initial A; state A { after ms(*c) => A; after 10ms => A; } }
        }
        let mut old = Old::new();
        old.advance(ms(2));
        assert_eq!(reopened::<New>(&old).unwrap().next_timeout(), Some(ms(7)));
        let mut waiting: Contextual = reopened(&old).unwrap();
        assert_eq!(waiting.next_timeout(), Some(ms(0)));
        waiting = reopened(&waiting).unwrap();
        waiting.advance(ms(1), &6);
        assert_eq!(waiting.next_timeout(), Some(ms(5)));
    }

    "a timer with a name changes in any way" => named_timer {
        charts! {
            Old { events { Go } initial A; state A { after soon = 10ms => A; after late = 20ms => B; } state B; }
            New {
                let count: u8 = 0;
                events { Go }
                initial Outer;
                state Outer { initial A; every soon = 20ms do { *count += 1; } state A { after late = 10ms => C; } }
                state C;
            }
        }
        let mut old = Old::new();
        old.advance(ms(2));
        let mut new: New = reopened(&old).unwrap();
        new.advance(ms(8));
        assert_eq!((new.count, new.next_timeout()), (1, Some(ms(10))));
    }

    "a timer with no name changes its duration, its target or its action" => unnamed_timer {
        charts! {
            Old { events { Go } initial A; state A { after 10ms => B; } state B; }
            Retuned { events { Go } initial A; state A { after 99ms => B; } state B; }
            Retargeted { events { Go } initial A; state A { after 10ms => A; } }
            Rewritten { events { Go } initial A; state A { after 10ms if true => B; } state B; }
            Both { events { Go } initial A; state A { after 99ms => A; } }
            Either { events { Go } initial A; state A { after 98ms => B; after 99ms => B; } state B; }
            Settled { events { Go } initial A; state A { after 5ms => B; #[fsm(was = "10ms")] after 99ms => A; } state B; }
        }
        let mut old = Old::new();
        old.advance(ms(7));
        assert_eq!(reopened::<Retuned>(&old).unwrap().next_timeout(), Some(ms(3)));
        assert_eq!(reopened::<Retargeted>(&old).unwrap().next_timeout(), Some(ms(3)));
        assert_eq!(reopened::<Rewritten>(&old).unwrap().next_timeout(), Some(ms(3)));
        refuses::<Both>(&old, "`A` has no timer left for the stored `10ms => B`");
        refuses::<Either>(&old, "could be `98ms => B` or `99ms => B`; put `#[fsm(was = \"10ms\")]` on");
        let mut settled: Settled = reopened(&old).unwrap();
        settled.advance(ms(3));
        assert_eq!((&*names(&settled), settled.next_timeout()), ("A", Some(ms(5))));
    }

    "a task is added, changed or removed" => tasks {
        charts! {
            Old {
                let sum: u8 = 0;
                events { Fast(u8), Slow(u8) }
                initial A;
                state A { task Fast = async { 1 }; task Slow = core::future::pending(); on Fast(n) do { *sum += n; } }
            }
            New {
                let sum: u8;
                events { Fast(u8), Other(u8) }
                initial A;
                state A {
                    task Fast = async { 2 };
                    task Other = async { 10 };
                    on Fast(n) | Other(n) do { *sum += n; }
                    after 1s => B;
                }
                final state B;
            }
            Gone { let sum: u8; events { Go } initial A; state A { task async { GoneEvent::Go }; } }
            Removed { let sum: u8; events { Go } initial A; #[fsm(removed = "Fast")] state A; }
        }
        let mut builder = tokio::runtime::Builder::new_current_thread();
        builder.enable_time().start_paused(true).build().unwrap().block_on(async {
            let mut old = Old::new();
            assert!(core::pin::pin!(old.runner(fsm_core::run::Tokio)).step().await);
            assert_eq!(reopened(&old).as_ref(), Ok(&old));
            let mut new: New = reopened(&old).unwrap();
            new.run(fsm_core::run::Tokio).await;
            assert_eq!(new.sum, 11);
            refuses::<Gone>(&old, "`A` has no task left for the stored `Fast`");
            assert_eq!(reopened::<Removed>(&old).unwrap().sum, 1);
            assert_eq!(reopened::<Gone>(&Old::new()).unwrap().sum, 0);
        });
    }

    "an event that it holds is no longer deferred by an active state" => no_longer_deferred {
        charts! {
            Old { #[derive(Debug, PartialEq)] events { Go(u8) } initial A; state A { defer Go; } }
            New { #[derive(Debug, PartialEq)] events { Go(u8) } initial A; state A { on Go(3) => B; } state B { defer Go; } }
            Roomy { #[derive(Debug, PartialEq)] events { Go(u8) } initial A; state A { defer Go if false; on Go(3) => B; } state B; }
            Tight { #[derive(Debug, PartialEq)] events { Go(u8) } initial A; state A { on Go(3) => B; } state B; }
        }
        let mut old = Old::new();
        assert!(old.handle(OldEvent::Go(3)).is_handled());
        let (mut new, mut roomy): (New, Roomy) = (reopened(&old).unwrap(), reopened(&old).unwrap());
        let _ = (new.handle(NewEvent::Go(0)), roomy.handle(RoomyEvent::Go(0)));
        assert_eq!((&*names(&new), &*names(&roomy)), ("B", "B"));
        refuses::<Tight>(&old, "keep room for it with `defer Go if false;`");
    }

    "a state that is done gains an `on done`" => new_on_done {
        charts! {
            Old { events { Go } initial A; state A { initial X; state X { on Go => End; } final state End; } }
            New {
                let count: u8 = 0;
                events { Go }
                initial A;
                state A { initial X; on done do { *count += 1; } state X { on Go => End; } final state End; }
            }
        }
        let mut old = Old::new();
        assert!(old.handle(OldEvent::Go).is_handled());
        // Saved before it was taken and after, it is taken once.
        let mut new: New = reopened(&old).unwrap();
        for _ in 0..3 {
            new = reopened(&new).unwrap();
            let _ = new.handle(NewEvent::Go);
            assert_eq!(new.count, 1);
        }
    }
}
