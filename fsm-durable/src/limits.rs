//! The most bytes that things may have. They are the same on every host.

use crate::{Error, Json};
use fsm_core::durable::Lossless;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most bytes in a machine's key.
pub const KEY: usize = 256;
/// The most bytes in an idempotency key. There is room for the id of a task or an output.
pub const IDEMPOTENCY_KEY: usize = 1024;
/// The most bytes in an event, an output, a task's result or a machine's arguments, as JSON.
pub const MESSAGE: usize = 256 << 10;
/// The most bytes in a stored machine with all its children, and in all the outputs of one step.
pub const RECORD: usize = 2 << 20;

/// serde_json writes values of any depth, but refuses to read very deep ones. So a value with more
/// brackets than this is read back once, as a test.
const SURELY_READABLE_DEPTH: usize = 120;

pub(crate) fn check(what: &str, bytes: usize, limit: usize) -> Result<(), Error> {
    if bytes > limit {
        Err(Error::TooLarge { what: what.to_owned(), bytes, limit })
    } else {
        Ok(())
    }
}

/// A key is part of an address on Restate, where `.` and `..` mean something else.
pub(crate) fn check_key(what: &str, key: &str, limit: usize) -> Result<(), Error> {
    check(what, key.len(), limit)?;
    if matches!(key, "" | "." | "..") || key.contains(char::is_control) {
        return Err(Error::Invalid(format!(
            "{what} can't be empty, `.` or `..`, or hold a control character"
        )));
    }
    Ok(())
}

/// Refuses a value that is too large, or that wouldn't come back as it is.
pub(crate) fn to_json<T: Serialize + DeserializeOwned>(
    what: &str,
    value: &T,
    limit: usize,
) -> Result<Json, Error> {
    let invalid = |error| Error::Invalid(format!("{what} can't be stored: {error}"));
    let json = serde_json::value::to_raw_value(&Lossless(value)).map_err(invalid)?;
    check(what, json.get().len(), limit)?;
    if json.get().matches(['[', '{']).count() > SURELY_READABLE_DEPTH {
        serde_json::from_str::<T>(json.get()).map_err(invalid)?;
    }
    Ok(json)
}

pub(crate) fn from_json<T: DeserializeOwned>(what: &str, json: &str) -> Result<T, Error> {
    serde_json::from_str(json)
        .map_err(|error| Error::Invalid(format!("{what} can't be read: {error}")))
}
