//! The session with its codec: bytes in, bytes out.

use crate::session::{Options, Session, SessionEvent, SessionOutput};
use bytes::BytesMut;
use core::time::Duration;
use fsm_core::Outcome;
use rumqttc::mqttbytes::Error;
use rumqttc::mqttbytes::v4::{Packet, Publish};
use std::collections::VecDeque;

const LARGEST_PACKET: usize = 1 << 20;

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
    /// The broker refused the connection or the subscription, so the session has stopped.
    Refused,
}

pub struct Client {
    session: Session,
    outputs: VecDeque<SessionOutput>,
    /// The start of a packet that isn't whole yet.
    unread: BytesMut,
}

impl Client {
    pub fn new(options: Options) -> Self {
        let mut outputs = VecDeque::new();
        Self { session: Session::new(options, &mut outputs), outputs, unread: BytesMut::new() }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Gives the message back if it is too large, too many wait already, or the session has stopped.
    pub fn publish(&mut self, message: Publish) -> Result<(), Publish> {
        // Its packet id is still to come.
        if message.size() + size_of::<u16>() >= LARGEST_PACKET {
            return Err(message);
        }
        match self.handle(SessionEvent::Publish(message)).into_result() {
            Err(SessionEvent::Publish(message)) => Err(message),
            _ => Ok(()),
        }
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

    /// Takes bytes from the broker, cut anywhere. Those that aren't MQTT end the connection.
    pub fn receive(&mut self, bytes: &[u8]) {
        self.unread.extend_from_slice(bytes);
        loop {
            match Packet::read(&mut self.unread, LARGEST_PACKET) {
                // What isn't taken, such as a second acknowledgement, asks nothing of us.
                Ok(packet) => _ = self.handle(SessionEvent::Received(packet)),
                Err(Error::InsufficientBytes(_)) => return,
                Err(_) => return self.closed(),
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
                packet.write(&mut bytes, LARGEST_PACKET).expect("`publish` checks the size");
                Notice::Write(bytes)
            }
            SessionOutput::Dial => Notice::Dial,
            SessionOutput::HangUp => Notice::HangUp,
            SessionOutput::Ready { is_resumed } => Notice::Ready { is_resumed },
            SessionOutput::Message(message) => Notice::Message(message),
            SessionOutput::Delivered(message) => Notice::Delivered(message),
            SessionOutput::Refused => Notice::Refused,
        })
    }

    fn handle(&mut self, event: SessionEvent) -> Outcome<SessionEvent> {
        self.session.handle(event, &mut self.outputs)
    }
}
