//! Reads names and lists of unknown length with no allocation.

use core::{fmt, marker::PhantomData};
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, SeqAccess, Visitor};

/// Turns a string into something else while it is still at hand. `None` means that it is unknown.
pub struct Lookup<F> {
    /// Such as "state".
    pub what: &'static str,
    pub find: F,
}

impl<'de, T, F: FnOnce(&str) -> Option<T>> DeserializeSeed<'de> for Lookup<F> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<T, F: FnOnce(&str) -> Option<T>> Visitor<'_> for Lookup<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the name of a {}", self.what)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<T, E> {
        (self.find)(name)
            .ok_or_else(|| E::custom(format_args!("the chart has no {} `{name}`", self.what)))
    }
}

/// Hands each item of a list to a function.
pub fn for_each<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
    take: impl FnMut(T) -> Result<(), Problem>,
) -> Result<(), D::Error> {
    struct Each<F, T>(F, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<(), Problem>> Visitor<'de> for Each<F, T> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
            while let Some(item) = list.next_element()? {
                (self.0)(item).map_err(A::Error::custom)?;
            }
            Ok(())
        }
    }

    deserializer.deserialize_seq(Each(take, PhantomData))
}

/// How a snapshot contradicts the chart. An empty name is the machine's.
pub enum Problem {
    NoState,
    BothActive(&'static str, &'static str),
    NoInitial(&'static str),
    Outside { history: &'static str, state: &'static str },
    Twice(&'static str),
    NoSuchTimer(&'static str),
    TimerNotRunning(&'static str),
    FieldNotInUse(&'static str),
    MissingField(&'static str),
    TooManyDeferred(usize),
    NoRoomForChild(&'static str),
    Version(u32),
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = |state: &'static str| {
            if state.is_empty() { ["the machine", "", ""] } else { ["`", state, "`"] }
        };
        match *self {
            Self::NoState => f.write_str("the snapshot has no active state"),
            Self::BothActive(one, other) => {
                write!(f, "`{one}` and `{other}` can't be active together")
            }
            Self::NoInitial(state) => {
                write!(f, "the snapshot names no state inside `{state}`, which has no initial one")
            }
            Self::Outside { history, state } => {
                write!(f, "history `{history}` can't remember `{state}`, which is outside it")
            }
            Self::Twice(name) => write!(f, "the snapshot has `{name}` twice"),
            Self::NoSuchTimer(state) => {
                let [a, b, c] = place(state);
                write!(f, "{a}{b}{c} has no timer left with this duration or this target")
            }
            Self::TimerNotRunning(state) => {
                let [a, b, c] = place(state);
                write!(f, "the snapshot has a timer of {a}{b}{c}, whose timers aren't running")
            }
            Self::FieldNotInUse(key) => {
                write!(f, "the snapshot has `{key}`, but not the state or event that it belongs to")
            }
            Self::MissingField(key) => {
                write!(f, "the snapshot lacks `{key}`, which has no default that needs no context")
            }
            Self::TooManyDeferred(room) => write!(
                f,
                "the snapshot has more than {room} deferred events; raise `#[fsm(deferred = …)]`"
            ),
            Self::NoRoomForChild(machine) => write!(
                f,
                "there is no room for another `{machine}` of the snapshot's, or its key is taken"
            ),
            Self::Version(version) => write!(
                f,
                "the snapshot has format version {version}; this release reads version {}",
                super::VERSION
            ),
        }
    }
}
