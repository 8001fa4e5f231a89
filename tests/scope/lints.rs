//! Charts whose expansion could easily hold something unused or unreachable.

extern crate alloc;

use alloc::{string::String, vec::Vec};

struct Secret(u8);

struct Hidden {
    count: u8,
}

crate::state_machine! {
    #[fsm(allow(all))]
    pub machine Restless {
        context unused: &mut u8;
        let count: u8 = 0;
        events { Go(u8), Stop }
        on update do { *count += 1; }
        on _ => stay;
        on Stop => stay;
        initial A;
        state A {
            let word: u8 = 0;
            enter { let count = 1; assert!(count > 0); }
            always => B;
            always => A;
            on Go(_) do { unreachable!("never at rest here"); } => A;
            on Stop do { assert_eq!(word, 0); } => B;
        }
        parallel state B {
            state L { on update => stay; on Go(mut n) if n > 0 do { n += 1; *count = n; } }
            state R { on Go(ref n) if *n > 0 => stay; }
        }
        state Never { exit { panic!("never entered") } after 1s => A; }
    }

    pub machine Spinning {
        initial A;
        state A { on update => B; }
        state B { on update => A; }
    }

    pub machine Lent {
        context items: &mut Vec<u8>;
        let name: String = String::new();
        events { Go }
        initial A;
        state A {
            let _length: usize = name.len() + items.len();
            on whole @ _ do { items.push(whole as u8); }
        }
    }

    pub machine Silent {
        events {}
        trace(_) {}
        initial A;
        final state A;
    }

    #[fsm(serde, typestate)]
    pub machine Aging {
        events { Go(u8), #[deprecated] Old }
        never Fresh;
        trace(_) {}
        initial Fresh;
        state Fresh {
            #[deprecated]
            let count: u8 = 0;
            enter { raise!(Go(*count)); }
            defer Old;
            on Go(_any) => Stale;
        }
        #[deprecated]
        state Stale { initial Inner; state Inner { on _ => stay; } }
    }

    pub machine Fading {
        outputs { #[deprecated] Old, New }
        trace(_) {}
        initial A;
        state A { every 1s do { emit!(New); } }
    }

    machine Private {
        context hidden: &mut Hidden;
        error: Secret;
        events { Tell(Secret) }
        initial A;
        state A {
            on Tell(secret) do {
                if secret.0 == 0 {
                    return Err(secret);
                }
                hidden.count += secret.0;
                return;
            }
        }
    }

    pub machine Public {
        context hidden: &Hidden;
        error: Secret;
        // As in any public enum, Rust warns of a private type.
        #[allow(private_interfaces)]
        events { Tell(Secret) }
        #[allow(private_interfaces)]
        states;
        let secret: Secret = Secret(1);
        initial A;
        state A { update { secret.0 += hidden.count; } on Tell(told) => B { kept: told }; }
        final state B { let kept: Secret; }
    }
}

/// Runs the machine whose types are private.
#[must_use]
pub fn tell(number: u8) -> Option<u8> {
    let hidden = &mut Hidden { count: 0 };
    let outcome =
        Private::new(hidden).ok()?.handle(PrivateEvent::Tell(Secret(number)), hidden).ok()?;
    outcome.is_handled().then_some(hidden.count)
}

#[test]
fn they_run() {
    assert_eq!((tell(0), tell(3)), (None, Some(3)));
    let mut restless = Restless::new(&mut 0);
    assert!(restless.handle(RestlessEvent::Go(4), &mut 0).is_handled());
    assert_eq!(restless.count, 5);
}
