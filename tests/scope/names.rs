//! Names that generated code might trip over.

crate::state_machine! {
    #[fsm(serde, typestate)]
    pub machine Awkward {
        context state_of_play: &mut u32;
        pub let event: u32;
        pub let ctx: u32 = 1;
        pub let timers: u32 = 2;
        pub let deferred: u32 = 3;
        pub let machine: u32 = 4;
        pub let r#type: u32 = 5;
        events { Move { event: u32, ctx: u32 }, Type, Super, Größe(u32), r#Raw }
        initial Error;
        state Error {
            let dt: u32 = 6;
            let raised: u32 = 7;
            let old: u32 = 8;
            defer Größe;
            update { *dt += 1; }
            on Move { event: e, ctx: c } if e > *event
                do { raise!(Type); *state_of_play = raised + old + c + *r#type; } => State;
        }
        state State { on Type => None; after 1s => Awkward; }
        state None { on Super => Err; }
        state Err { on Raw => Über; }
        state Über { let größe: u32 = 0; on Größe(n) do { *größe += n; } on Type => Awkward; }
        parallel state Awkward {
            state Loop {
                initial HttpOk;
                state HttpOk { enter {} on Type => HTTPOk; }
                state HTTPOk { enter {} }
            }
            state Crate { let slot: u32 = 0; on Super do { *slot += 1; } }
        }
    }

    pub machine NeverNamed {
        context dt: &mut u32;
        initial A;
        state A { after 1s => A; }
    }

    pub machine NamedLikeLocals {
        context event: &mut u32;
        events { Go }
        initial A;
        state A { enter {} on Go do { *event += 1; } => A; }
    }
}

impl Awkward {
    /// Users' own methods don't clash with the machine's private ones.
    #[must_use]
    pub fn enter_state(&self) -> u32 {
        self.timers
    }
}

#[test]
fn they_mean_what_the_user_meant() {
    let play = &mut 0;
    let mut awkward = Awkward::new(0, play);
    assert!(awkward.handle(AwkwardEvent::Größe(3), play).is_handled());
    let awkward = AwkwardInError::try_from(awkward).ok().unwrap().r#move(1, 100, play);
    assert_eq!((*play, awkward.is_in(AwkwardStateId::None), awkward.enter_state()), (120, true, 2));
    let awkward = AwkwardInNone::try_from(awkward).ok().unwrap().super_(play);
    let awkward = AwkwardInErr::try_from(awkward).ok().unwrap().raw(play);
    let awkward = AwkwardInÜber::try_from(awkward).ok().unwrap().r#type(play);
    assert!(matches!(
        awkward.state(),
        AwkwardState::Awkward {
            r#loop: AwkwardLoopState::HttpOk,
            crate_: AwkwardCrateRegion { slot: 0 }
        }
    ));
    assert_eq!("Über".parse(), Ok(AwkwardStateId::Über));
    assert!(NamedLikeLocals::new(play).handle(NamedLikeLocalsEvent::Go, play).is_handled());
    assert_eq!(*play, 121);
}
