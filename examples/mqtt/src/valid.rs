//! What the caller hands in is checked first. MQTT 3.1.1 has no answer to a bad packet but to hang
//! up, and a session would send that packet again on each new connection.

use rumqttc::mqttbytes::v4::Publish;
use rumqttc::mqttbytes::{has_wildcards, valid_filter};

/// The protocol allows 256 MiB, but a message must be acknowledged within 30 seconds.
pub const LARGEST_PAYLOAD: usize = 1 << 20;

/// Why a message or an option isn't taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Empty,
    /// A text has more than 65,535 bytes, or a payload more than [`LARGEST_PAYLOAD`].
    TooLong,
    Character(char),
    /// A topic name has a wildcard, or a filter has one out of place.
    Wildcard,
    /// Too many messages wait already.
    Busy,
    Stopped,
}

pub fn message(message: &Publish) -> Result<(), Error> {
    text(&message.topic)?;
    require(!has_wildcards(&message.topic), Error::Wildcard)?;
    require(message.payload.len() <= LARGEST_PAYLOAD, Error::TooLong)
}

/// By section 4.7.1, a wildcard fills a whole level, and `#` only the last.
pub fn filter(filter: &str) -> Result<(), Error> {
    text(filter)?;
    require(valid_filter(filter), Error::Wildcard)
}

/// A string of section 1.5.3. Neither a topic nor a persistent session's client id may be empty.
pub fn text(text: &str) -> Result<(), Error> {
    require(!text.is_empty(), Error::Empty)?;
    require(text.len() <= u16::MAX.into(), Error::TooLong)?;
    // A broker must hang up on U+0000, and may on the rest of these.
    let bad = text.chars().find(|&c| c.is_control() || is_noncharacter(c));
    bad.map_or(Ok(()), |c| Err(Error::Character(c)))
}

fn is_noncharacter(c: char) -> bool {
    ('\u{fdd0}'..='\u{fdef}').contains(&c) || u32::from(c) & 0xffff >= 0xfffe
}

fn require(holds: bool, error: Error) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(error) }
}
