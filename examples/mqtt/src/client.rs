//! The session with its codec: bytes in, bytes out.

use crate::session::{Failure, Options, Session, SessionEvent, SessionOutput, SessionStateId};
use crate::valid::{self, Error};
use bytes::BytesMut;
use core::time::Duration;
use fsm_core::Outcome;
use rumqttc::mqttbytes::Error::InsufficientBytes;
use rumqttc::mqttbytes::v4::{Packet, Publish};
use std::collections::VecDeque;

/// If we refused a long packet, the broker would send it again on each connection. The protocol
/// itself allows no more than 256 MiB.
const NO_LIMIT: usize = usize::MAX;

/// What the caller has to do, or may want to know, in order.
#[derive(Debug, PartialEq)]
pub enum Notice {
    /// Open a connection, then call [`Client::opened`] or [`Client::closed`].
    Dial,
    Write(BytesMut),
    HangUp,
    Ready {
        is_resumed: bool,
    },
    Message(Publish),
    Delivered(Publish),
    /// The message may not have arrived, and won't be sent again. Either the session has stopped,
    /// or the broker has forgotten it.
    Unconfirmed(Publish),
    /// The session has stopped, since another connection wouldn't help.
    Failed(Failure),
}

pub struct Client {
    session: Session,
    outputs: VecDeque<SessionOutput>,
    /// The start of a packet that isn't whole yet.
    unread: BytesMut,
}

impl Client {
    pub fn new(options: Options) -> Result<Self, Error> {
        valid::text(&options.client_id)?;
        valid::filter(&options.filter)?;
        let mut outputs = VecDeque::new();
        Ok(Self { session: Session::new(options, &mut outputs), outputs, unread: BytesMut::new() })
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// A message with QoS 1 or 2 that is taken ends as `Delivered` or as `Unconfirmed`.
    pub fn publish(&mut self, message: &Publish) -> Result<(), Error> {
        valid::message(message)?;
        if self.session.is_in(SessionStateId::Stopped) {
            return Err(Error::Stopped);
        }
        // One that has been received may be marked as a copy, which QoS 0 doesn't allow.
        let event = SessionEvent::Publish(Publish { dup: false, pkid: 0, ..message.clone() });
        self.handle(event).into_result().map(drop).map_err(|_| Error::Busy)
    }

    pub fn opened(&mut self) {
        self.unread.clear();
        let _ = self.handle(SessionEvent::Opened);
    }

    pub fn closed(&mut self) {
        let _ = self.handle(SessionEvent::Closed);
    }

    pub fn stop(&mut self) {
        let _ = self.handle(SessionEvent::Stop);
    }

    /// Takes bytes from the broker, cut anywhere. Those that aren't MQTT end the session.
    pub fn receive(&mut self, bytes: &[u8]) {
        self.unread.extend_from_slice(bytes);
        while !self.unread.is_empty() {
            let (event, is_last) = match Packet::read(&mut self.unread, NO_LIMIT) {
                Ok(packet) => (SessionEvent::Received(packet), false),
                Err(InsufficientBytes(_)) => (SessionEvent::Receiving, true),
                Err(_) => (SessionEvent::Garbled, true),
            };
            // What isn't taken, such as a second acknowledgement, asks nothing of us.
            let _ = self.handle(event);
            if is_last {
                break;
            }
        }
    }

    pub fn advance(&mut self, dt: Duration) {
        self.session.advance(dt, &mut self.outputs);
    }

    pub fn next_notice(&mut self) -> Option<Notice> {
        Some(match self.outputs.pop_front()? {
            SessionOutput::Send(packet) => {
                let mut bytes = BytesMut::new();
                packet.write(&mut bytes, NO_LIMIT).expect("`publish` checks the size");
                Notice::Write(bytes)
            }
            SessionOutput::Dial => Notice::Dial,
            SessionOutput::HangUp => Notice::HangUp,
            SessionOutput::Ready { is_resumed } => Notice::Ready { is_resumed },
            SessionOutput::Message(message) => Notice::Message(message),
            SessionOutput::Delivered(message) => Notice::Delivered(message),
            SessionOutput::Unconfirmed(message) => Notice::Unconfirmed(message),
            SessionOutput::Failed(failure) => Notice::Failed(failure),
        })
    }

    fn handle(&mut self, event: SessionEvent) -> Outcome<SessionEvent> {
        self.session.handle(event, &mut self.outputs)
    }
}
