//! The connection states of RFC 9293, section 3.3.2, and its handling of events, section 3.10.
//!
//! It leaves out data, the sender's window, options, urgent data, security checks and the user's
//! `ABORT`. It never sends a reset: where the RFC would, it drops the segment. It doesn't hold a
//! segment that comes early, measure the round trip, or turn a listener into an active opener.

use crate::segment::{Flag, Segment, Wire};
use core::time::Duration;
use fsm_core::state_machine;

/// The last then goes out after 183 s. Section 3.8.3 asks for three minutes for a SYN.
pub const RETRANSMISSIONS: u32 = 8;

state_machine! {
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    pub machine Tcp {
        context wire: &mut Wire;
        let retransmissions: u32;

        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        events {
            /// A passive OPEN.
            Listen,
            /// An active OPEN.
            Connect,
            Close,
            Receive(Segment),
            /// Raised when a segment acknowledges something new.
            Acked,
            /// Raised after that, if it is the peer's FIN.
            Fin,
        }

        initial Closed;
        state Closed {
            on Listen => Listening;
            on Connect do { wire.open(None); } => SynSent;
        }
        state Listening {
            on Receive(got) if got.has(Flag::Syn) && got.ack.is_none() do { wire.open(Some(got)); }
                => SynReceived { was_listening: true };
            on Close => Closed;
        }
        parallel state Active {
            state Connection {
                initial SynSent;
                state SynSent {
                    on Receive(got) if got.has(Flag::Rst) && wire.acks_all(got) => Closed;
                    on Receive(got) if got.has(Flag::Syn) && wire.acks_all(got)
                        do { wire.take_ack(got); wire.take_flag(got); raise!(Acked); }
                        => Established;
                    on Receive(got) if got.has(Flag::Syn) && got.ack.is_none()
                        do { wire.open(Some(got)); } => SynReceived { was_listening: false };
                    on Close => Closed;
                }
                /// The peer's sequence numbers are known. These are the tests of section 3.10.7.4.
                state Numbered {
                    on Receive(got) if wire.is_reset(got) => Closed;
                    on Receive(got) if got.has(Flag::Rst) && !wire.is_in_window(got) => stay;
                    on Receive(got) if !wire.is_acceptable(got) do { wire.acknowledge(); }
                    on Receive(got) if got.ack.is_some() do {
                        if wire.take_ack(got) {
                            raise!(Acked);
                        }
                        if wire.is_next_fin(got) {
                            wire.take_flag(got);
                            raise!(Fin);
                        }
                    }

                    state SynReceived {
                        let was_listening: bool;
                        on Receive(got) if *was_listening && wire.starts_over(got) => Listening;
                        /// Figure 7 takes this, although the SYN lies just outside the window.
                        on Receive(got) if wire.is_repeated(got) && wire.acks_all(got)
                            do { wire.take_ack(got); raise!(Acked); }
                        on Receive(got) if wire.is_plain(got) && !wire.acks_all(got) => stay;
                        on Acked => Established;
                        on Close do { wire.finish(); } => FinWait1;
                    }
                    state Established {
                        on Close do { wire.finish(); } => FinWait1;
                        on Fin => CloseWait;
                    }
                    state FinWait1 {
                        on Acked if !wire.awaits_ack() => FinWait2;
                        on Fin => Closing;
                    }
                    state FinWait2 {
                        on Fin => TimeWait;
                        /// Not in the RFC, but a peer that has given up would leave us here.
                        after 1min => Closed;
                    }
                    state Closing { on Acked if !wire.awaits_ack() => TimeWait; }
                    state TimeWait {
                        // Entering the state again restarts its timer.
                        on Receive(got) if got.has(Flag::Fin) && wire.is_repeated(got)
                            do { wire.acknowledge(); } => TimeWait;
                        /// Twice the maximum segment lifetime.
                        after 4min => Closed;
                    }
                    state CloseWait { on Close do { wire.finish(); } => LastAck; }
                    state LastAck { on Acked if !wire.awaits_ack() => Closed; }
                }
            }
            state Retransmission {
                initial Quiet;
                state Quiet { always if wire.awaits_ack() => Unacked; }
                state Unacked {
                    let tries: u32 = 0;
                    on Acked => Quiet;
                    after Duration::from_secs(2u64.saturating_pow(*tries).min(60))
                        => match *tries < *retransmissions {
                            true do { wire.resend(); } => Unacked { tries: tries + 1 },
                            false => Closed,
                        }
                }
            }
        }
    }
}
