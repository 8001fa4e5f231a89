//! An MQTT 3.1.1 client made of four machines. They do no I/O and read no clock: [`Client`] takes
//! bytes and time, and gives bytes. [`tcp`] drives it over a socket.
//!
//! It has one subscription and a persistent session, and leaves out wills, logins and TLS. It
//! stores nothing. After the program restarts, the broker sends what has come meanwhile, and may
//! repeat a message that the last run had no time to acknowledge.

mod client;
pub mod exchanges;
pub mod keep_alive;
pub mod session;
pub mod tcp;
mod valid;

pub use client::{Client, Notice};
pub use rumqttc::mqttbytes::QoS;
pub use rumqttc::mqttbytes::v4::Publish;
pub use session::{Failure, Options};
pub use valid::{Error, LARGEST_PAYLOAD};
