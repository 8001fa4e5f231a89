use fsm_core::state_machine;

state_machine! {
    machine Link {
        events { Up }
        outputs { Lost }
        initial On;
        state On { on Up do { emit!(Lost); } => Off; }
        final state Off;
    }
}

state_machine! {
    #[fsm(allow(all))]
    machine Declaring<T> {
        context board: &mut u8;
        let pin: T;
        initial A;
        child own: Declaring<T>;
        child any: T;
        state A {
            let local: u8 = 0;
            child link: Link with local;
            child late: Link(pin.read()?);
            child loud: Link emits { Lost => *board += 1, _ => { wait().await; } }
            child busy: Link emits { Lost => send!(link, LinkEvent::Up), _ => return }
        }
        state B { child link: Link; }
        final state C { child last: Link; }
    }

    machine Spelling {
        initial A;
        state A {
            child one Link;
            child two[u8]: Link;
            child three[id: u8]: Link(1);
            forward Up link;
            on link.finished => A;
            child four: Link;
        }
    }

    #[fsm(allow(all))]
    machine Calling {
        context board: &mut u8;
        events { Go, Data(u8) }
        outputs { Beep, Beep }
        initial A;
        on Go do { send!(link, LinkEvent::Up); }
        state A {
            child link: Link emits { _ => {} }
            child pool[id: u8; 2]: Link emits { _ => {} }
            enter { send!(link, LinkEvent::Up); }
            exit { stop!(pool[0]); }
            on Go do { send!(link, LinkEvent::Up); } => A;
            on Go if send!(link, LinkEvent::Up).is_handled() => A { link: Default::default() };
            update {
                send!(lnik, LinkEvent::Up);
                send!(link);
                send!(link[0], LinkEvent::Up);
                send!(pool, LinkEvent::Up);
                start!(link);
                stop!(pool[..]);
                emit!(Bep);
                let board = 1;
                send!(link, LinkEvent::Up);
            }
            forward Data(byte) to link;
            forward Go to pool;
            on link[0].done => A;
            on link.done(parts) => A;
            on link.done(LinkState::Off) => A;
        }
    }

    #[fsm(allow(dead_end, unreachable))]
    machine Sharing {
        events { Go, Job }
        initial Both;
        parallel state Both {
            on done(Busy) => Both;
            on done(Built { paht }) => Both;
            on done(Built, Broken) => Both;
            on done(Built { path }, Passed { report }) do { drop((path, report)); } => Building;
            state Building {
                child link: Link emits { _ => {} }
                forward Go to link;
                on link.done => Busy;
                on link.done(Off) => Busy;
                initial Busy;
                state Busy { defer Job; on Job if ready() => stay; }
                final state Built { let path: String = String::new(); }
                final state Broken;
            }
            state Testing {
                initial Running;
                state Running { on Go => Passed; }
                final state Passed { let report: u8 = 0; }
            }
        }
    }
}

// A broken child brings no errors to its parent, nor a broken parent to its users.
state_machine! {
    machine Broken { events { Go } outputs { Beep } initial On; state On { on Go => Of; } final state Off; }
    machine Nameless { initial On; stat On; }
    machine Parent {
        initial On;
        state On {
            child broken: Broken emits { Beep => {} }
            child nameless: Nameless;
            update { send!(broken, BrokenEvent::Go); }
            on broken.done(Off) => On;
        }
    }
}

fn main() {
    let _ = Calling::new(&mut 0, &mut Vec::new()).next_timeout();
}
