//! The macro called from unusual places.

/// A chart with every feature, whose own tokens need nothing from the caller's scope.
macro_rules! every_feature {
    ($($async:ident)?) => {
        crate::state_machine! {
            #[fsm(serde, check, typestate, allow(history_resets))]
            #[derive(Clone, Debug)]
            pub $($async)? machine Full {
                context log: &mut u32;
                error: ();
                pub let total: u32 = *log;
                #[derive(Clone, Debug)]
                events<'a> { Go(u8), Job { size: u8 }, Look(&'a u8), Leave }
                trace(_step) { *log += 1; }
                never End && First;
                invariant *total < u32::MAX;
                initial Both;
                state Away { let kept: u8; after 1s if *kept > 0 => Back; }
                parallel state Both {
                    let held: u8 = 1;
                    deep history Back;
                    on Leave => Away { kept: held };
                    on done => Over;
                    state Left {
                        initial First;
                        state First {
                            defer Job;
                            enter { ::core::result::Result::<(), ()>::Ok(())?; }
                            on Go(n) if n > 0 do { raise!(Job { size: n }); } => Second;
                        }
                        state Second {
                            let sum: u8 = *held + 1;
                            invariant *sum > *held && !is_in!(Away);
                            update(dt) { if dt.is_zero() { return; } *sum += 1; }
                            on Job { size } try { let more = size + *sum; } => match more { 0 => stay, _ => Third }
                        }
                        final state Third;
                    }
                    state Right {
                        initial Up;
                        state Up { on Go(_) => Down; on Look(n) if let 1..=9 = *n => stay; }
                        state Down {
                            always if is_in!(Third) => End;
                            on update if *total > 9 => Up;
                            after ::core::time::Duration::from_secs(*log as u64) => Up;
                        }
                        final state End;
                    }
                }
                final state Over;
            }
            pub machine Table {
                events { A, B }
                initial W;
                state W { on A => X; on B => Y; }
                state X { on A => Y; on B => Z; }
                state Y { on A => Z; on B => W; }
                state Z { on A => W; on B => X; }
            }
        }
    };
}

/// Without the prelude.
#[no_implicit_prelude]
#[allow(clippy::cast_lossless)]
pub mod bare {
    every_feature!();
}

/// With the prelude's names taken.
#[allow(clippy::cast_lossless)]
pub mod shadowed {
    macro_rules! take {
        ($($name:ident)*) => { $(#[doc = "A decoy."] pub struct $name;)* };
    }
    take!(Result Option Some None Ok Err Duration Outcome State Chart Transition Default Iterator);
    take!(Into From TryFrom Sized Debug Display Step PhantomData Machine Serialize Error S D A);
    /// A decoy.
    pub mod core {}
    /// A decoy.
    pub mod fsm_core {}
    /// A decoy.
    pub mod serde {}

    every_feature!(async);
}

macro_rules! toggle {
    (
        $(#[$meta:meta])* $vis:vis $name:ident($ctx:ident: $context:ty), $field:ident: $ty:ty = $start:expr,
        $($state:ident)+, $pattern:pat, $guard:expr, $delay:literal, $block:block
    ) => {
        crate::state_machine! {
            $(#[$meta])*
            $vis machine $name {
                context $ctx: $context;
                $vis let $field: $ty = $start;
                events { Flip(u8), Flop }
                initial Off;
                state Off { $(on $pattern if $guard && true do $block => $state;)+ }
                $(state $state { after $delay => Off; })+
            }
        }
    };
}

toggle! {
    /// Made of fragments.
    #[derive(Debug)]
    pub Toggle(log: &mut u32), count: Option<u32> = Some(1 + 1),
    On, Flip(1..) | Flop, *log == 0 || *log == 1, 5ms, { *log += count.unwrap_or(0); }
}

#[test]
fn it_runs_without_the_prelude() {
    let log = &mut 0;
    let mut full = bare::Full::new(log).unwrap();
    assert!(full.handle(bare::FullEvent::Go(1), log).unwrap().is_handled());
    assert!(full.is_finished());
}

#[test]
fn it_runs_among_decoys() {
    use core::{future::Future, pin::pin, task};
    let log = &mut 0;
    let run = pin!(async {
        let mut full = shadowed::Full::new(log).await?;
        full.handle(shadowed::FullEvent::Go(1), log).await.map(|_| full.is_finished())
    });
    assert_eq!(
        run.poll(&mut task::Context::from_waker(task::Waker::noop())),
        task::Poll::Ready(Ok(true))
    );
}

#[test]
fn it_takes_fragments_from_macro_rules() {
    let log = &mut 0;
    let mut toggle = Toggle::new(log);
    assert!(toggle.handle(ToggleEvent::Flop, log).is_handled());
    assert_eq!((*log, toggle.next_timeout()), (2, Some(core::time::Duration::from_millis(5))));
}

#[test]
fn it_works_twice_in_a_function_with_the_same_state_names() {
    crate::state_machine! {
        machine One { events { Go } initial A; state A { on Go => B; } final state B; }
    }
    crate::state_machine! {
        machine Two { events { Go } initial B; state B { on Go => A; } final state A; }
    }
    let (mut one, mut two) = (One::new(), Two::new());
    assert!(one.handle(OneEvent::Go).is_handled() && two.handle(TwoEvent::Go).is_handled());
    assert!(one.is_in(OneStateId::B) && two.is_in(TwoStateId::A));
}
