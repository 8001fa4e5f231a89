//! Tasks, listeners and named timers, with and without the feature `run`.

macro_rules! activities {
    ($($async:ident)?) => {
        fn answer<T>(value: T) -> ::core::future::Ready<T> {
            ::core::future::ready(value)
        }

        crate::state_machine! {
            #[fsm(serde, typestate, can, catch_up)]
            #[derive(Clone, Debug)]
            pub $($async)? machine Asker<T: ::core::marker::Copy> {
                context context: &u32;
                error: ();
                pub let future: T;
                pub let activities: u8 = 0;
                #[derive(Clone, Debug)]
                events { Got(T), Heard(u8), Over }
                outputs: u8;
                trace(_step) {}
                initial Asking;
                /// The machine's own.
                task Over = answer(());
                state Asking {
                    let found: u8 = 1;
                    defer Heard if *context > 9;
                    #[allow(clippy::identity_op)]
                    listen Heard = answer(*found + *activities + 0) if *context > 0 && is_in!(Asking);
                    task Got = answer(*future);
                    on Got(mut value) do { ::core::mem::swap(future, &mut value); restart!(requests); }
                    on Heard(number) do { emit!(number); cancel!(watch); }
                    on Over => Done;
                    after requests = 1s => Done;
                    every watch = ::core::option::Option::None => stay;
                }
                final state Done;
            }

            pub $($async)? machine Keeper {
                context context: &u32;
                error: ();
                events: u8;
                child own: Asker<u8>(1) emits { _ => {} }
                child more[key: u8; 2]: Asker<bool> emits { _ => {} }
                initial Keeping;
                state Keeping { task answer(1); on 1 => Keeping; }
            }
        }
    };
}

/// Without `async`.
pub mod plain {
    activities!();
}

/// With it, and without the prelude.
#[no_implicit_prelude]
pub mod waiting {
    activities!(async);
}

#[test]
fn with_no_runner_they_do_nothing() {
    let mut keeper = plain::Keeper::new(&1).unwrap();
    assert!(keeper.handle(1, &1).unwrap().is_handled());
    assert_eq!(keeper.next_timeout(), Some(core::time::Duration::from_secs(1)));
}
