//! The session, which outlives its connections.

use crate::exchanges::{Flight, FlightEvent, Receipt, ReceiptEvent};
use crate::keep_alive::{KeepAlive, KeepAliveEvent};
use core::num::NonZeroU16;
use core::time::Duration;
use fsm_core::child::Bounded;
use rumqttc::mqttbytes::QoS;
use rumqttc::mqttbytes::v4::{self, ConnAck, ConnectReturnCode, Packet, Publish};

/// How many messages may be in flight.
pub const WINDOW: usize = 8;
/// The packet id of the subscription. Messages take the others in turn.
const SUBSCRIPTION: u16 = 1;
const MESSAGE_IDS: u64 = (u16::MAX - SUBSCRIPTION) as u64;

#[derive(Clone, PartialEq, Eq)]
pub struct Options {
    pub client_id: String,
    pub filter: String,
    pub keep_alive_secs: NonZeroU16,
}

fsm_core::state_machine! {
    #[fsm(deferred = 32, check)]
    #[derive(Clone, PartialEq, Eq)]
    pub machine Session {
        let options: Options;
        /// The number of the next message. Packet ids wrap round, so they can't give the order.
        let next: u64 = 0;

        #[derive(Clone, Debug, PartialEq, Eq)]
        events { Opened, Closed, Received(Packet), Publish(Publish), Stop }
        #[derive(Debug, PartialEq)]
        outputs {
            Dial,
            HangUp,
            Send(Packet),
            /// Unless the broker has resumed the session, it has forgotten what it had for us.
            Ready { is_resumed: bool },
            Message(Publish),
            Delivered(Publish),
            Refused,
        }

        pub child flights[number: u64; WINDOW]: Flight emits {
            Send(packet) => emit!(Send(packet)),
            // TCP loses nothing, so this connection is stuck. The next one sends it again.
            Overdue => raise!(Closed),
        }
        child receipts[id: u16]: Receipt emits { packet => emit!(Send(packet)) }
        on flights[_].done(flight @ Delivered) do { emit!(Delivered(flight.message)); }

        defer Publish;
        on Stop => Stopped;
        reachable Stopped;

        initial Linked { failures: 0 };
        state Pausing {
            let failures: u32;
            after Duration::from_millis(100 << failures.min(&8))
                => Linked { failures: failures + 1 };
        }
        state Linked {
            let failures: u32;
            enter { emit!(Dial); }
            exit { emit!(HangUp); }
            on Closed => Pausing { failures };

            initial Dialing;
            state Dialing {
                on Opened => Connecting;
                after 10s => Pausing { failures };
            }
            state Connecting {
                enter { emit!(Send(connect(options))); }
                on Received(Packet::ConnAck(ConnAck {
                    code: ConnectReturnCode::Success,
                    session_present
                })) => Connected { is_resumed: session_present };
                on Received(Packet::ConnAck(ConnAck {
                    code: ConnectReturnCode::ServiceUnavailable,
                    ..
                })) => Pausing { failures };
                on Received(_) do { emit!(Refused); } => Stopped;
                after 10s => Pausing { failures };
            }
            state Connected {
                let is_resumed: bool;
                child keep_alive: KeepAlive(Duration::from_secs(
                    options.keep_alive_secs.get().into()
                )) emits {
                    Ping => emit!(Send(Packet::PingReq)),
                }
                on Received(Packet::PingResp) do { send!(keep_alive, KeepAliveEvent::Pong); }
                on keep_alive.done => Pausing { failures };
                on Stop try { emit!(Send(Packet::Disconnect)); } => Stopped;

                enter {
                    // A new session may use their ids for new messages.
                    while let (false, Some(id)) = (*is_resumed, first_key(receipts.iter())) {
                        stop!(receipts[id]);
                    }
                    send!(flights[..], FlightEvent::Reconnected);
                }
                on Received(Packet::PubAck(ack)) if let Some(number) = number_of(flights, ack.pkid)
                    do { send!(flights[number], FlightEvent::PubAck); }
                on Received(Packet::PubRec(rec)) if let Some(number) = number_of(flights, rec.pkid)
                    do { send!(flights[number], FlightEvent::PubRec); }
                on Received(Packet::PubComp(comp))
                    if let Some(number) = number_of(flights, comp.pkid)
                    do { send!(flights[number], FlightEvent::PubComp); }

                on Received(Packet::Publish(message)) do {
                    let (id, qos) = (message.pkid, message.qos);
                    if qos == QoS::ExactlyOnce
                        && send!(receipts[id], ReceiptEvent::Repeated).is_handled()
                    {
                        return;
                    }
                    emit!(Message(message));
                    match qos {
                        QoS::AtMostOnce => {}
                        QoS::AtLeastOnce => emit!(Send(Packet::PubAck(v4::PubAck::new(id)))),
                        QoS::ExactlyOnce =>
                            start!(receipts[id], id).expect("it has no receipt yet"),
                    }
                }
                on Received(Packet::PubRel(rel)) do {
                    // Our last answer may have been lost with its connection.
                    if !send!(receipts[rel.pkid], ReceiptEvent::PubRel).is_handled() {
                        emit!(Send(Packet::PubComp(v4::PubComp::new(rel.pkid))));
                    }
                }

                initial Subscribing;
                /// Also in a resumed session, whose last connection may have ended before this.
                state Subscribing {
                    enter { emit!(Send(subscribe(options))); }
                    on Received(Packet::SubAck(ack))
                        if ack.return_codes.contains(&v4::SubscribeReasonCode::Failure)
                        do { emit!(Refused); } => Stopped;
                    on Received(Packet::SubAck(_)) => Online;
                    after 10s => Pausing { failures };
                }
                state Online {
                    enter { *failures = 0; emit!(Ready { is_resumed: *is_resumed }); }
                    defer Publish
                        if flights.is_full() || number_of(flights, packet_id(*next)).is_some();
                    on Publish(message) if message.qos == QoS::AtMostOnce
                        do { emit!(Send(Packet::Publish(message))); }
                    on Publish(message) do {
                        let message = Publish { pkid: packet_id(*next), ..message };
                        start!(flights[*next], message).expect("the window has room");
                        *next += 1;
                    }
                }
            }
        }
        final state Stopped;
    }
}

fn packet_id(number: u64) -> u16 {
    SUBSCRIPTION + 1 + (number % MESSAGE_IDS) as u16
}

fn number_of(flights: &Bounded<u64, Flight, WINDOW>, id: u16) -> Option<u64> {
    first_key(flights.iter().filter(|(_, flight)| flight.message.pkid == id))
}

fn first_key<'c, K: Copy + 'c, M>(mut children: impl Iterator<Item = (&'c K, M)>) -> Option<K> {
    children.next().map(|(&key, _)| key)
}

fn connect(options: &Options) -> Packet {
    let mut connect = v4::Connect::new(&options.client_id);
    (connect.keep_alive, connect.clean_session) = (options.keep_alive_secs.get(), false);
    Packet::Connect(connect)
}

fn subscribe(options: &Options) -> Packet {
    let subscribe = v4::Subscribe::new(&options.filter, QoS::ExactlyOnce);
    Packet::Subscribe(v4::Subscribe { pkid: SUBSCRIPTION, ..subscribe })
}
