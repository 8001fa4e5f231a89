//! `async machine`.

use crate::{Log, block_on, ms, names, pause};
use core::cell::Cell;
use fsm_core::{AsyncHandle, AsyncUpdate, state_machine};

async fn slowly<T>(log: &mut Log, line: &str, value: T) -> T {
    pause().await;
    log.tell(line, value)
}

state_machine! {
    async machine Slow {
        context log: &mut Log;
        /// `Send` but not `Sync`, like every field here.
        let count: Cell<u32> = Cell::new(0);
        events<'a> { Go(&'a str), Later(Cell<u8>) }
        initial P;
        parallel state P {
            state L {
                initial L1;
                state L1 {
                    let own: Cell<u8> = Cell::new(1);
                    defer Later;
                    exit { slowly(log, "exit", ()).await; own.set(2); }
                    on Go(_) if slowly(log, "no", false).await => L1;
                    on Go(text) if own.get() == 1 && slowly(log, "guard", true).await
                        do { slowly(log, text, ()).await; count.set(own.get().into()); } => L2;
                }
                state L2 {
                    enter {
                        if slowly(log, "enter", true).await {
                            return;
                        }
                        log.say("late");
                    }
                    update { slowly(log, "update", ()).await; }
                    on Later(cell) do { pause().await; log.say(cell.get()); }
                    after 1ms try { let n = slowly(log, "try", 1).await; }
                        => match slowly(log, "match", n).await { _ => stay }
                }
            }
            state R { on Go(_) do { slowly(log, "beside", ()).await; } }
        }
    }
}

fn send<F: Future + Send>(future: F) -> F::Output {
    block_on(future)
}

#[test]
fn code_may_await_everywhere_and_the_futures_are_send() {
    let log = &mut Log::default();
    let mut slow = send(Slow::new(log));
    assert!(send(slow.handle(SlowEvent::Later(Cell::new(9)), log)).is_handled());
    assert!(send(slow.handle(SlowEvent::Go("do"), log)).is_handled());
    send(slow.update(ms(1), log));
    assert_eq!(log.take(), "no, guard, beside, exit, do, enter, 9, try, match, update");
    send(slow.reset(log));
    assert_eq!(send(slow.stop(log)).count.get(), 2);
}

#[test]
fn the_async_traits_drive_any_such_machine() {
    async fn drive<E, M: AsyncHandle<E, Log> + AsyncUpdate<Log>>(
        machine: &mut M,
        event: E,
        log: &mut Log,
    ) {
        assert!(machine.handle(event, log, &mut ()).await.is_handled());
        machine.update(ms(0), log, &mut ()).await;
    }
    let log = &mut Log::default();
    let mut slow = block_on(Slow::new(log));
    send(drive(&mut slow, SlowEvent::Go("do"), log));
    assert_eq!(names(&slow), "P L L2 R");
}

/// Wraps each state in the next. The last name is the machine's.
macro_rules! nest {
    ($log:ident { $($body:tt)* } $name:ident) => {
        state_machine! { async machine $name { context $log: &mut Log; events { Go } $($body)* } }
    };
    ($log:ident { $($body:tt)* } $state:ident $($outer:ident)+) => {
        nest! { $log {
            initial $state;
            state $state {
                enter { slowly($log, concat!("+", stringify!($state)), ()).await; }
                exit { slowly($log, concat!("-", stringify!($state)), ()).await; }
                $($body)*
            }
        } $($outer)+ }
    };
}

#[test]
fn a_chart_64_deep_may_await_in_every_block() {
    nest! { log { on Go => S0; }
        S63 S62 S61 S60 S59 S58 S57 S56 S55 S54 S53 S52 S51 S50 S49 S48 S47 S46 S45 S44 S43 S42
        S41 S40 S39 S38 S37 S36 S35 S34 S33 S32 S31 S30 S29 S28 S27 S26 S25 S24 S23 S22 S21 S20
        S19 S18 S17 S16 S15 S14 S13 S12 S11 S10 S9 S8 S7 S6 S5 S4 S3 S2 S1 S0 Deep
    }
    let entries = Vec::from_iter((0..64).map(|depth| format!("+S{depth}"))).join(", ");
    let exits = Vec::from_iter((0..64).rev().map(|depth| format!("-S{depth}"))).join(", ");
    let log = &mut Log::default();
    let mut deep = block_on(Deep::new(log));
    assert_eq!(log.take(), entries);
    let _ = block_on(deep.handle(DeepEvent::Go, log));
    assert_eq!(log.take(), format!("{exits}, {entries}"));
    block_on(deep.reset(log));
    assert_eq!(log.take(), format!("{exits}, {entries}"));
    block_on(deep.stop(log));
    assert_eq!(log.take(), exits);
}
