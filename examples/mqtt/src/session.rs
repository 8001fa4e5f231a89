//! The session, which outlives its connections.

use crate::exchanges::{Flight, FlightEvent, Receipt, ReceiptEvent};
use crate::keep_alive::{KeepAlive, KeepAliveEvent};
use core::num::NonZeroU16;
use core::ops::Range;
use core::time::Duration;
use fsm_core::child::Bounded;
use rumqttc::mqttbytes::QoS;
use rumqttc::mqttbytes::v4::{self, ConnAck, ConnectReturnCode, Packet, Publish};

/// How many messages may be in flight.
pub const WINDOW: usize = 8;
const SUBSCRIPTION_ID: u16 = 1;
/// One for each place in the window. They are few, so that all can be released after a restart.
const MESSAGE_IDS: Range<u16> = 2..2 + WINDOW as u16;
/// How many connections in a row the broker may accept without anything coming of them.
const MOST_FRUITLESS: u32 = 5;

#[derive(Clone, PartialEq, Eq)]
pub struct Options {
    pub client_id: String,
    pub filter: String,
    pub keep_alive_secs: NonZeroU16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The broker has refused the connection or the subscription.
    Refused,
    /// The broker has sent something that isn't MQTT.
    Garbled,
    /// The broker keeps hanging up on the subscription or on a message, or never answers it. It may
    /// have limits of its own.
    Stuck,
}

fsm_core::state_machine! {
    #[fsm(deferred = 32, check)]
    #[derive(Clone, PartialEq, Eq)]
    pub machine Session {
        let options: Options;
        /// The number of the next message. Packet ids are used again, so they can't give the order.
        let next: u64 = 0;
        /// Accepted connections since a message was last delivered, or since none was waiting.
        let fruitless: u32 = 0;

        #[derive(Clone, Debug, PartialEq, Eq)]
        events {
            Opened,
            Closed,
            Received(Packet),
            /// Part of a packet has come. If it is a long one, every answer has to wait behind it.
            Receiving,
            Garbled,
            Publish(Publish),
            Stop,
        }
        #[derive(Debug, PartialEq)]
        outputs {
            Dial,
            HangUp,
            Send(Packet),
            /// Unless the broker has resumed the session, it has forgotten what it had for us.
            Ready { is_resumed: bool },
            Message(Publish),
            Delivered(Publish),
            Unconfirmed(Publish),
            Failed(Failure),
        }

        pub child flights[number: u64; WINDOW]: Flight emits {
            Send(packet) => emit!(Send(packet)),
            // TCP loses nothing, so this connection is stuck. The next one sends it again.
            Overdue => raise!(Closed),
        }
        child receipts[id: u16]: Receipt emits { packet => emit!(Send(packet)) }
        on flights[_].done(flight @ Delivered) do {
            *fruitless = 0;
            emit!(Delivered(flight.message));
        }
        on flights[_].done(flight @ Unconfirmed) do { emit!(Unconfirmed(flight.message)); }

        defer Publish;
        on Stop => Stopped;
        reachable Stopped;

        initial Linked { failures: 0 };
        state Pausing {
            let failures: u32;
            always if *fruitless == MOST_FRUITLESS do { emit!(Failed(Failure::Stuck)); } => Stopped;
            after Duration::from_millis(100 << failures.min(&8))
                => Linked { failures: failures + 1 };
        }
        state Linked {
            let failures: u32;
            enter { emit!(Dial); }
            exit { emit!(HangUp); }
            on Closed => Pausing { failures };
            on Garbled do { emit!(Failed(Failure::Garbled)); } => Stopped;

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
                on Received(_) do { emit!(Failed(Failure::Refused)); } => Stopped;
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
                on Receiving do {
                    send!(keep_alive, KeepAliveEvent::Pong);
                    send!(flights[..], FlightEvent::Receiving);
                    restart!(grant);
                }
                on keep_alive.done => Pausing { failures };
                on Stop try { emit!(Send(Packet::Disconnect)); } => Stopped;

                enter {
                    *fruitless += 1;
                    if *is_resumed {
                        // An earlier run may have left a message with QoS 2 unreleased. The broker
                        // would take our first one with that id for a copy, and drop it.
                        if *next == 0 {
                            for id in MESSAGE_IDS {
                                emit!(Send(Packet::PubRel(v4::PubRel::new(id))));
                            }
                        }
                        send!(flights[..], FlightEvent::Resumed);
                    } else {
                        // A new session may use their ids for new messages.
                        while let Some(id) = first_key(receipts.iter()) {
                            stop!(receipts[id]);
                        }
                        send!(flights[..], FlightEvent::Forgotten);
                    }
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
                        do { emit!(Failed(Failure::Refused)); } => Stopped;
                    on Received(Packet::SubAck(_)) => Online;
                    after grant = 10s => Pausing { failures };
                }
                state Online {
                    enter {
                        *failures = 0;
                        if flights.is_empty() {
                            *fruitless = 0;
                        }
                        emit!(Ready { is_resumed: *is_resumed });
                    }
                    defer Publish if flights.is_full();
                    on Publish(message) if message.qos == QoS::AtMostOnce
                        do { emit!(Send(Packet::Publish(message))); }
                    on Publish(message) do {
                        let message = Publish { pkid: free_id(flights), ..message };
                        start!(flights[*next], message).expect("the window has room");
                        *next += 1;
                    }
                }
            }
        }
        /// It isn't final, so that it can give back the messages that were deferred.
        state Stopped {
            enter { send!(flights[..], FlightEvent::Abandon); }
            on Publish(message) do { emit!(Unconfirmed(message)); }
        }
    }
}

fn free_id(flights: &Bounded<u64, Flight, WINDOW>) -> u16 {
    let mut ids = MESSAGE_IDS;
    ids.find(|&id| number_of(flights, id).is_none()).expect("the window has room")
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
    Packet::Subscribe(v4::Subscribe { pkid: SUBSCRIPTION_ID, ..subscribe })
}
