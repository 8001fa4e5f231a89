//! The formats that snapshots are tested in.

use serde::{Serialize, de::DeserializeOwned};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Json,
    Toml,
    Postcard,
    Bincode,
    /// With structs as lists, and as maps.
    MessagePack,
    NamedMessagePack,
    Cbor,
}

use Format::*;

pub const FORMATS: [Format; 7] =
    [Json, Toml, Postcard, Bincode, MessagePack, NamedMessagePack, Cbor];

fn text<T>(result: Result<T, impl ToString>) -> Result<T, String> {
    result.map_err(|error| error.to_string())
}

impl Format {
    pub fn save(self, value: &impl Serialize) -> Result<Vec<u8>, String> {
        match self {
            Json => text(serde_json::to_vec(value)),
            Toml => text(toml::to_string(value)).map(String::into_bytes),
            Postcard => text(postcard::to_allocvec(value)),
            Bincode => text(bincode::serde::encode_to_vec(value, bincode::config::legacy())),
            MessagePack => text(rmp_serde::to_vec(value)),
            NamedMessagePack => text(rmp_serde::to_vec_named(value)),
            Cbor => {
                let mut bytes = Vec::new();
                text(ciborium::into_writer(value, &mut bytes)).map(|()| bytes)
            }
        }
    }

    pub fn open<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T, String> {
        match self {
            Json => text(serde_json::from_slice(bytes)),
            Toml => text(toml::from_slice(bytes)),
            Postcard => text(postcard::from_bytes(bytes)),
            Bincode => text(bincode::serde::decode_from_slice(bytes, bincode::config::legacy()))
                .map(|(value, _)| value),
            MessagePack | NamedMessagePack => text(rmp_serde::from_slice(bytes)),
            Cbor => text(ciborium::from_reader(bytes)),
        }
    }

    /// The end of a stored file's name.
    pub fn extension(self) -> &'static str {
        ["json", "toml", "postcard", "bincode", "msgpack", "named.msgpack", "cbor"][self as usize]
    }
}
