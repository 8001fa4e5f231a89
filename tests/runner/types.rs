//! Runners for every sort of machine, and whether they are `Send`.

use crate::ms;
use fsm_core::run::Tokio;
use fsm_core::{sink, state_machine};
use std::cell::Cell;
use std::error::Error;
use std::future::ready;
use std::rc::Rc;
use tokio::time::sleep;

pub trait Store: Sync {
    fn name(&self) -> &str;
}

impl Store for String {
    fn name(&self) -> &str {
        self
    }
}

pub struct Frame<'a> {
    pub calls: &'a mut Cell<u32>,
}

#[derive(Debug)]
enum Key {
    Digit(u8),
    Enter,
}

macro_rules! machines {
    ($module:ident $(, $async:ident, $await:ident)?) => {
        mod $module {
            use super::*;

            state_machine! {
                pub $($async)? machine Named<'d, T: Copy + Into<u64>> {
                    context store: &dyn Store;
                    error: Box<dyn Error + Send + Sync>;
                    let prefix: &'d str;
                    let value: T;
                    events<'e> { Length(usize), Value(T), Borrowed(&'e str) }
                    outputs<'o> { Line(&'o str) }
                    initial Asking;
                    state Asking {
                        task Length = async move { sleep(ms(1)).await; store.name().len() };
                        on Length(length) do { emit!(Line(&format!("{prefix}{length}"))); } => Telling;
                    }
                    state Telling {
                        listen Value = async { *value };
                        on Value(told) if told.into() > 0 => Over;
                        on Borrowed("brief") => Over;
                    }
                    final state Over;
                }

                #[fsm(run)]
                pub $($async)? machine Around {
                    context store: &String;
                    error: Box<dyn Error + Send + Sync>;
                    outputs { Length(usize) }
                    child named: Named<'static, u8>("n", 1) emits { Line(line) => emit!(Length(line.len())) }
                    initial Waiting;
                    state Waiting { on named.done => Over; }
                    final state Over;
                }

                $($async)? machine Pad {
                    context frame: &mut Frame<'_>;
                    events: Key;
                    outputs: u8;
                    initial Typing;
                    state Typing {
                        task Key::Digit = { frame.calls.set(1); ready(4) };
                        task Key::Enter = sleep(ms(5));
                        on Key::Digit(digit) do { emit!(digit); }
                        on Key::Enter => Over;
                    }
                    final state Over;
                }

                $($async)? machine Spelt<'d> {
                    context names: &mut Vec<(&'d str, &'static str, Box<dyn Store + Send>)>;
                    events { Counted(usize) }
                    initial Counting;
                    state Counting { listen Counted = async { names.len() }; on Counted(0) => Over; }
                    final state Over;
                }

                $($async)? machine Local {
                    error: Rc<str>;
                    events { Got(Rc<u8>) }
                    initial Getting;
                    state Getting {
                        task Got = async { let one = Rc::new(1); sleep(ms(1)).await; one };
                        on Got(one) if *one == 1 => Over;
                    }
                    final state Over;
                }
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn run_is_send_when_what_it_holds_is() {
                let generic = tokio::spawn(async {
                    let (store, prefix, mut lines) = ("abc".to_owned(), "n".to_owned(), String::new());
                    let out = &mut sink(|NamedOutput::Line(line): NamedOutput<'_>| lines += line);
                    let mut named = Named::new(&prefix, 2u8, &store, out)$(.$await)??;
                    named.run(Tokio, &store, out).await?;
                    Ok::<_, Box<dyn Error + Send + Sync>>(lines)
                });
                let parent = tokio::spawn(async {
                    let (store, mut out) = ("abc".to_owned(), Vec::new());
                    let mut around = Around::new(&store, &mut out)$(.$await)?.unwrap();
                    around.run(Tokio, &store, &mut out).await.unwrap();
                    out
                });
                let unsync = tokio::spawn(async {
                    let (frame, mut out) = (&mut Frame { calls: &mut Cell::new(0) }, Vec::new());
                    let mut pad = Pad::new(frame, &mut out)$(.$await)?;
                    let mut runner = std::pin::pin!(pad.runner(Tokio));
                    assert!(runner.as_mut().handle(Key::Digit(3), frame, &mut out)$(.$await)?.is_handled());
                    while runner.as_mut().step(frame, &mut out).await {}
                    (frame.calls.get(), out)
                });
                let spelt = tokio::spawn(async {
                    let names = &mut Vec::new();
                    Spelt::new(names)$(.$await)?.run(Tokio, names).await;
                });
                spelt.await.unwrap();
                assert_eq!(generic.await.unwrap().unwrap(), "n3");
                assert!(matches!(parent.await.unwrap()[..], [AroundOutput::Length(2)]));
                assert_eq!(unsync.await.unwrap(), (1, vec![3, 4]));
            }

            #[tokio::test]
            async fn nothing_has_to_be_send_or_static() {
                assert!(Local::new()$(.$await)?.unwrap().run(Tokio).await.is_ok());
                let (store, text, out) = (String::new(), String::new(), &mut sink(|_: NamedOutput<'_>| {}));
                let mut named = Named::new(&text, 0u8, &store, out)$(.$await)?.unwrap();
                let mut runner = std::pin::pin!(named.runner(Tokio));
                assert!(runner.as_mut().step(&store, out).await.unwrap());
                let word = "brief".to_owned();
                let outcome = runner.as_mut().handle(NamedEvent::Borrowed(&word), &store, out)$(.$await)?;
                assert!(outcome.unwrap().is_handled());
            }
        }
    };
}

machines!(plain);
machines!(awaiting, async, await);
