fsm_core::state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Lamp {
        context limit: &u8;
        events { Press }
        initial Off;
        state Off { on Press if *limit > 0 => On; }
        final state On;
    }
}

fn main() {
    let _ = fsm_core::check!(limit = &1, Lamp::new(limit), LampEvent::Press);
    let _ = fsm_core::check!(limit = 1_u8, Lamp::new(limit), [LampEvent::Press]);
}
