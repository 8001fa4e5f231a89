macro_rules! bind {
    ($name:ident = $value:expr) => {
        let $name = $value;
    };
}

fsm_core::state_machine! {
    machine Tokens {
        events { Renewed(u8), Fetched(bool) }
        initial Both;
        parallel state Both {
            state Timed {
                initial A;
                state A { task Renewed = async { 1 }; on Renewed(_) => B; }
                state B { task Fetched = async { true }; on Fetched(true) => A; }
            }
            state Asked {
                initial C;
                state C { task Renewed = async { 2 }; on Renewed(_) => D; }
                state D { task Fetched = async { false }; on Fetched(false) => C; }
            }
        }
    }

    machine Nested {
        events { Got(u8) }
        initial Outer;
        state Outer {
            task Got = async { 1 };
            on Got(_) => Over;
            initial Inner;
            state Inner { task Got = async { 2 }; on Got(_) => Waiting; }
            state Waiting;
        }
        final state Over;
    }

    #[fsm(run)]
    machine Frames {
        initial A;
        state A { update {} on update => B; }
        final state B;
    }

    machine Blinker { initial On; state On { update {} } }

    #[fsm(run)]
    machine Panel {
        child warned: Blinker;
        #[fsm(allow(update_under_runner))]
        child allowed: Blinker;
        #[fsm(deny(update_under_runner))]
        child denied: Blinker;
        initial On;
        state On;
    }

    machine Attributed {
        events { Go(u8), Stay(u8) }
        initial A { at: 0 };
        state A {
            let at: u8;
            on Go(step) try { #[allow(unused_mut)] let mut at = step; } => A { at };
            on Stay(step) try { #[cfg(debug_assertions)] let at = step; } => A { at };
        }
    }

    machine Made {
        events { Go(u8) }
        initial A { at: 0 };
        state A { let at: u8; on Go(step) try { bind!(at = step); } => A { at }; }
    }
}

fn main() {}
