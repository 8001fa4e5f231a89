const ESC: u8 = 27;

fsm_core::state_machine! {
    machine Shapes {
        let count: usize = 0;
        events: u8;
        initial A;
        state A {
            on many run @ 1 if true do {}
            on many run @ 2 try { let _ = run; } => stay;
            on many run @ 3 => match run { _ => stay }
            on many run @ 4 do {} => A;
            on many run @ one @ 5 do {}
            on many count @ 6 do {}
            on many b'0'..=b'9' do {}
            on many digits do {}
            on many run @ do {}
            on many run @ !b'"' do {}
            on 7 | !ESC => A;
        }
    }

    machine Regions {
        events: u8;
        initial Both;
        parallel state Both {
            state Text { on many run @ b' '.. do { let _ = run; } }
            state Keys { on ESC => stay; }
        }
    }

    #[fsm(feed)]
    machine Letters {
        events: char;
        initial A;
        state A { on many run @ 'a' do { let _ = run; } }
    }

    machine Declared {
        events { Go }
        initial A;
        state A { on many run @ Go do { let _ = run; } }
    }

    machine Reader {
        events: u8;
        initial A;
        state A {
            pub let feed: u8 = 0;
            on many run @ _ do { let _ = run; }
            on 1 => A;
        }
    }

    machine Types {
        events: u8;
        initial A;
        on '"' => A;
        on _ => stay;
        state A { on many run @ b'a' do { let _: u8 = run; } on 0 => B; }
        state B { on b' ' => stay; }
    }
}

fn main() {
    let _: usize = Shapes::new().feed(b"");
}
