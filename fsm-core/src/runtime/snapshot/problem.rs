//! Why a snapshot can't be opened.

use core::fmt::{self, Display, Formatter};

const SHOWN_BYTES: usize = 40;

/// The start of a stored text, kept for a message.
#[derive(Clone, Copy)]
pub struct Shown {
    bytes: [u8; SHOWN_BYTES],
    len: u8,
    is_cut: bool,
}

impl From<&str> for Shown {
    fn from(text: &str) -> Self {
        let len =
            (0..=SHOWN_BYTES.min(text.len())).rfind(|&len| text.is_char_boundary(len)).unwrap_or(0);
        let mut bytes = [0; SHOWN_BYTES];
        bytes[..len].copy_from_slice(&text.as_bytes()[..len]);
        Self { bytes, len: len as u8, is_cut: len < text.len() }
    }
}

impl Shown {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}

impl Display for Shown {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(core::str::from_utf8(&self.bytes[..self.len.into()]).unwrap_or_default())?;
        f.write_str(if self.is_cut { "…" } else { "" })
    }
}

/// A state's name, or the empty one of the machine.
pub struct Place(pub &'static str);

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() { f.write_str("the machine") } else { write!(f, "`{}`", self.0) }
    }
}

pub enum Problem {
    Version(u32),
    UnknownKey(Shown),
    MissingKey(&'static str),
    MissingInVersion(u32, &'static str),
    Twice(&'static str),
    /// A word such as "state", and a name that the chart doesn't have.
    Unknown(&'static str, Shown),
    NotDeferred(Shown),
    NoState,
    BothActive(&'static str, &'static str),
    NoInitial(&'static str),
    Outside {
        history: &'static str,
        state: &'static str,
    },
    /// In this variant and the next, the text is "timer" or "task".
    TooMany(&'static str),
    NotRunning(&'static str, Place),
    FieldNotInUse(&'static str),
    MissingField(&'static str),
    TooManyDeferred(usize),
    NoRoomForChild(&'static str),
}

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(version) => write!(
                f,
                "the snapshot has format version {version}; this release reads versions 1 to {}",
                super::VERSION
            ),
            Self::UnknownKey(key) => write!(f, "a snapshot has no key `{key}`"),
            Self::MissingKey(key) => write!(f, "the snapshot lacks the key `{key}`"),
            Self::MissingInVersion(version, key) => {
                write!(f, "the snapshot has format version {version}, but lacks the key `{key}`")
            }
            Self::Twice(name) => write!(f, "the snapshot has `{name}` twice"),
            Self::Unknown("state", name) => write!(
                f,
                "the chart has no state `{name}`; put `#[fsm(was = \"{name}\")]` on the one that takes over"
            ),
            Self::Unknown(what, name) => write!(
                f,
                "the chart has no {what} `{name}`; give its former name with `#[fsm(was = …)]`, or let \
                 it go with `#[fsm(removed = \"{name}\")]` on the machine"
            ),
            Self::NotDeferred(name) => write!(
                f,
                "the chart has no deferred event `{name}`; give its former name with `#[fsm(was = …)]`, \
                 or keep room for it with `defer {name} if false;`"
            ),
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
            Self::TooMany(what) => write!(
                f,
                "the snapshot has more {what}s than the chart; name each that is gone with `#[fsm(removed = …)]`"
            ),
            Self::NotRunning(what, state) => {
                write!(f, "the snapshot has a {what} of {state}, whose {what}s aren't running")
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
        }
    }
}
