//! The chart.

use crate::uart::Uart;

fsm_core::state_machine! {
    pub machine Modem {
        context uart: &Uart;
        events { Reply([u8; 2]), Frame([u8; 5]) }
        outputs<'a> { NoReply, Linked, Led(bool), Frame(&'a str) }

        initial Probing;
        state Probing {
            task Reply = uart.read_exact();
            on Reply(reply) if reply == *b"OK" do { emit!(Linked); } => Online;
            on Reply(_) => Probing;
            after 100ms do { emit!(NoReply); } => Probing;
        }
        state Online {
            let is_lit: bool = false;
            every 20ms do { *is_lit = !*is_lit; emit!(Led(*is_lit)); }

            initial Reading;
            // As a listener, the read would be dropped at each blink, with the bytes that it holds.
            state Reading {
                task Frame = uart.read_exact();
                on Frame(bytes) do { emit!(Frame(str::from_utf8(&bytes).unwrap_or("?"))); }
                    => Reading;
                after 60ms => Silent;
            }
        }
        final state Silent;
    }
}
