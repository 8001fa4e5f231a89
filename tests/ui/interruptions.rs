fsm_core::state_machine! {
    machine NoErrorType {
        initial A;
        state A { on error => B; after 1s => B; }
        final state B;
    }

    machine Patterns {
        error: u8;
        initial A;
        state A {
            update { Err(1)?; }
            on error() => B;
            on error(why) do { let _ = why; }
            on error(1) => B;
            on eror => B;
        }
        final state B;
    }

    machine Entries {
        error: u8;
        initial Guarded;
        on error(1) => Fault;
        state Guarded {
            enter { Err(1)?; }
            on error if true => Fault;
            initial Inner;
            state Inner { enter {} after 1s => Stays; }
        }
        state Stays {
            enter { if true { return Err(2); } }
            on error => stay;
            after 1s => Handled;
            child part: Part;
        }
        state Handled {
            enter { Err(1)?; }
            on error(_why) => Fault;
            child part: Part;
        }
        final state Fault;
    }

    machine Part {
        initial A;
        final state A;
    }

    machine Pauses {
        pause while Up;
        initial Both;
        parallel state Both {
            state Left {
                pause while Own || Both || Upp;
                initial Own;
                let is_held: bool = false;
                state Own { pause Up; after 1s => Held; }
                state Held { pause while is_held; after 1s => End; }
                final state End { pause while Up; }
            }
            state Right {
                pause while Own;
                pause while End;
                initial Up;
                state Up { pause while *count > 1; }
            }
        }
    }

    machine Readers {
        initial Both;
        pub on update => stay;
        parallel state Both {
            state Left {
                pub let count: u8 = 0;
                pub let reset: bool = false;
                pub after 1s => stay;
                after twice = 1s do { let _ = left!(twise); }
                initial A;
                state A { pub let wait: u8 = 0; pub let size: u8 = 0; after 1s => B; }
                state B { pub(crate) let size: u8 = 0; pub after wait = 1s => A; }
            }
            state Right {
                pub let count: u8 = 0;
                after twice = 1s => stay;
            }
        }
    }

    machine Twins {
        initial Both;
        parallel state Both {
            state Left { child part: Part; on part.done => stay; }
            state Right { child part: Part; on part.done => stay; }
        }
    }

    machine Types {
        initial A;
        state A { pub let size: u8 = 0; after 1s => B; }
        state B { pub let size: u16 = 0; after 1s => A; }
    }
}

fn main() {}
