fsm_core::state_machine! {
    #[fsm(serde, allow(all))]
    machine Clashes {
        events { Go, #[fsm(was = "Go")] Run }
        initial A;
        #[fsm(was = "Old")]
        state A;
        #[fsm(was = "Old")]
        state B;
    }
}

fsm_core::state_machine! {
    #[fsm(serde, allow(all), removed = "count", removed = "total: 3 +")]
    machine Fields {
        let count: u8;
        #[fsm(was = "count")]
        let number: u8;
        #[fsm(skip)]
        let socket: u8;
        #[fsm(skip, with = "module")]
        let both: u8 = 0;
        #[fsm(with = "not a path")]
        let odd: u8;
        initial A;
        state A {
            after soon = 1s => A;
            #[fsm(was = "soon")]
            after late = 2s => A;
        }
    }
}

fsm_core::state_machine! {
    #[fsm(serde, allow(all), was = "Other")]
    machine Places {
        events { Go }
        #[fsm(skip = true, removed = "x")]
        let count: u8 = 0;
        #[fsm(was = "B")]
        initial A;
        #[fsm(was = Old, skip)]
        state A {
            #[fsm(was = "Run")]
            on Go => A;
        }
    }
}

fsm_core::state_machine! {
    #[fsm(serde, allow(dead_end))]
    machine Ignored {
        #[derive(serde::Serialize)]
        states;
        initial A;
        state A {
            #[serde(skip)]
            let secret: u8 = 0;
        }
    }
}

fsm_core::state_machine! {
    machine Colon {
        initial A;
        state A { after retry: 5s => A; }
    }
}

fn main() {}
