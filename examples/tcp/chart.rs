//! The connection states of RFC 9293, section 3.3.2. It opens and closes connections and carries no
//! data, so at most one segment (a SYN or a FIN) is waiting for its acknowledgment.

use crate::segment::{Flag, Segment, Wire};
use core::time::Duration;
use fsm_core::state_machine;

const RETRANSMISSIONS: u32 = 5;

state_machine! {
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    pub machine Tcp {
        context wire: &mut Wire;

        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        events {
            /// A passive OPEN.
            Listen,
            /// An active OPEN.
            Connect,
            Close,
            Receive(Segment),
            /// Raised for a segment that must be acknowledged.
            Sent(Segment),
        }

        initial Closed;
        state Closed {
            on Listen => Listening;
            on Connect do { raise!(Sent(wire.open())); } => SynSent;
        }
        state Listening {
            on Receive(got) if got.flag == Some(Flag::Syn) && got.ack.is_none()
                do { raise!(Sent(wire.accept(got))); } => SynReceived { was_listening: true };
            on Close => Closed;
        }
        parallel state Active {
            state Connection {
                on Receive(got) if wire.is_reset(got) => Closed;
                // The peer missed an acknowledgment.
                on Receive(got) if wire.is_repeated(got) do { wire.acknowledge(got); }

                initial SynSent;
                state SynSent {
                    on Receive(got) if got.flag == Some(Flag::Syn) && wire.is_all_acked(got)
                        do { wire.acknowledge(got); } => Established;
                    on Receive(got) if got.flag == Some(Flag::Syn) && got.ack.is_none()
                        do { raise!(Sent(wire.accept(got))); }
                        => SynReceived { was_listening: false };
                    on Receive(got) if got.flag == Some(Flag::Rst) && wire.is_all_acked(got)
                        => Closed;
                    on Close => Closed;
                }
                state SynReceived {
                    let was_listening: bool;
                    on Receive(got) if wire.is_reset(got) && *was_listening => Listening;
                    on Receive(got) if wire.is_fin(got) && wire.is_all_acked(got)
                        do { wire.acknowledge(got); } => CloseWait;
                    on Receive(got) if wire.is_all_acked(got) && got.flag != Some(Flag::Rst)
                        => Established;
                    // The FIN waits until the SYN has been acknowledged.
                    defer Close;
                }
                state Established {
                    on Close do { raise!(Sent(wire.finish())); } => FinWait1;
                    on Receive(got) if wire.is_fin(got) do { wire.acknowledge(got); } => CloseWait;
                }
                state FinWait1 {
                    on Receive(got) if wire.is_fin(got) => match wire.is_all_acked(got) {
                        true do { wire.acknowledge(got); } => TimeWait,
                        false do { wire.acknowledge(got); } => Closing,
                    }
                    on Receive(got) if got.flag.is_none() && wire.is_all_acked(got) => FinWait2;
                }
                state FinWait2 {
                    on Receive(got) if wire.is_fin(got) do { wire.acknowledge(got); } => TimeWait;
                    /// Not in the RFC, but a peer that has given up would leave us here for ever.
                    after 1min => Closed;
                }
                state Closing {
                    on Receive(got) if got.flag.is_none() && wire.is_all_acked(got) => TimeWait;
                    // This stops the retransmission, so no other acknowledgment may come.
                    on Receive(got) if wire.is_repeated(got) && wire.is_all_acked(got)
                        do { wire.acknowledge(got); } => TimeWait;
                }
                state TimeWait {
                    // Entering the state again restarts its timer.
                    on Receive(got) if wire.is_repeated(got) do { wire.acknowledge(got); }
                        => TimeWait;
                    /// Twice the maximum segment lifetime.
                    after 4min => Closed;
                }
                state CloseWait {
                    on Close do { raise!(Sent(wire.finish())); } => LastAck;
                }
                state LastAck {
                    on Receive(got) if got.flag != Some(Flag::Rst) && wire.is_all_acked(got)
                        => Closed;
                }
            }
            state Retransmission {
                on Sent(segment) => Unacked { sent: segment };

                initial Quiet;
                state Quiet;
                state Unacked {
                    let sent: Segment;
                    let tries: u32 = 0;
                    on Receive(got) if got.flag != Some(Flag::Rst) && wire.is_all_acked(got)
                        => Quiet;
                    after Duration::from_secs(1 << *tries) => match *tries {
                        RETRANSMISSIONS => Closed,
                        _ do { wire.resend(sent); } => Unacked { sent, tries: tries + 1 },
                    }
                }
            }
        }
    }
}
