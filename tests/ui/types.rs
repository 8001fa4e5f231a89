use fsm_core::state_machine;

struct World;

state_machine! {
    #[fsm(typestate)]
    machine Typed {
        context world: &mut World;
        events { Go(String), Back }
        initial A;
        state A {
            let count: u8 = "none";
            enter { world.missing(); }
            on Go(_) if *count => B { name: 7 };
            after 5 + 5 => A;
        }
        state B { let name: String; on Back => A; }
    }

    machine Shared {
        events { Go(String) }
        initial P;
        parallel state P {
            state L { on Go(text) do { drop(text); } }
            state R { on Go(_) => stay; }
        }
    }

    machine Owned {
        events { Hit, Heal }
        initial A;
        state A { let hp: u32 = 3; on Hit => B { left: *hp - 1 }; }
        state B { let left: u32; on Heal => A; }
    }

    machine Keys {
        events: u8;
        initial A;
        state A { on ESCAPE => A; }
    }
}

mod inner {
    fsm_core::state_machine! { pub machine Sealed { initial A; final state A; } }
}

fn main() {
    if let Ok(a) = TypedInA::try_from(Typed::new(&mut World)) {
        a.back(&mut World);
    }
    inner::Sealed::new().change_state(inner::SealedState::A);
}
