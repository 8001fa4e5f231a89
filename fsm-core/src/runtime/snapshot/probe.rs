//! A serializer that writes nothing, but finds out whether a format would give a value back.

use super::formats::Format;
use core::fmt::{self, Display};
use serde::ser::{self, Serialize, Serializer};

/// What a value is at its top, looking through newtypes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Top {
    None,
    WrappedNone,
    Null,
    Other,
}

/// Why the probe stopped.
#[derive(Debug)]
pub enum Stop {
    /// The format can't keep what this text describes.
    Loss(&'static str),
    /// The probe has seen enough, or the value has an error that saving will report.
    Early,
}

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Stop::Loss(what) = self { what } else { "the probe has stopped" })
    }
}

impl core::error::Error for Stop {}

impl ser::Error for Stop {
    fn custom<T: Display>(_: T) -> Self {
        Stop::Early
    }
}

#[derive(Clone, Copy)]
pub struct Probe {
    format: Format,
    is_human_readable: bool,
}

impl Probe {
    pub fn like<S: Serializer>(serializer: &S) -> Self {
        Self { format: Format::of::<S::Error>(), is_human_readable: serializer.is_human_readable() }
    }

    pub fn is_none(self, value: &(impl Serialize + ?Sized)) -> bool {
        let top = value.serialize(Self { format: Format::FAITHFUL, ..self });
        matches!(top, Ok(Top::None | Top::WrappedNone))
    }

    pub fn loss(self, value: &(impl Serialize + ?Sized)) -> Option<&'static str> {
        let found = (self.format != Format::FAITHFUL).then(|| value.serialize(self))?;
        if let Err(Stop::Loss(what)) = found { Some(what) } else { None }
    }

    fn inside(self) -> Result<Inside, Stop> {
        if self.format == Format::FAITHFUL { Err(Stop::Early) } else { Ok(Inside(Some(self))) }
    }

    fn float(self, is_finite: bool) -> Result<Top, Stop> {
        lose_if(self.format.lacks_infinity && !is_finite, "a number that isn't finite")
    }
}

fn lose_if(is_lost: bool, what: &'static str) -> Result<Top, Stop> {
    if is_lost { Err(Stop::Loss(what)) } else { Ok(Top::Other) }
}

macro_rules! plain {
    ($($method:ident($($ty:ty),*))*) => {
        $(fn $method(self $(, _: $ty)*) -> Result<Top, Stop> {
            Ok(Top::Other)
        })*
    };
}

macro_rules! compound {
    ($($Type:ident $method:ident($($ty:ty),*))*) => {
        $(type $Type = Inside;

        fn $method(self $(, _: $ty)*) -> Result<Inside, Stop> {
            self.inside()
        })*
    };
}

impl Serializer for Probe {
    type Ok = Top;
    type Error = Stop;
    type SerializeStruct = Inside;

    plain! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_unit_variant(&'static str, u32, &'static str)
    }

    compound! {
        SerializeSeq serialize_seq(Option<usize>)
        SerializeMap serialize_map(Option<usize>)
        SerializeTuple serialize_tuple(usize)
        SerializeTupleStruct serialize_tuple_struct(&'static str, usize)
        SerializeTupleVariant serialize_tuple_variant(&'static str, u32, &'static str, usize)
        SerializeStructVariant serialize_struct_variant(&'static str, u32, &'static str, usize)
    }

    /// A machine checks its own values when it is saved.
    fn serialize_struct(self, name: &'static str, len: usize) -> Result<Inside, Stop> {
        let inside = self.inside()?;
        Ok(if (name, len) == (super::NAME, super::KEYS.len()) { Inside(None) } else { inside })
    }

    fn serialize_f32(self, value: f32) -> Result<Top, Stop> {
        self.float(value.is_finite())
    }

    fn serialize_f64(self, value: f64) -> Result<Top, Stop> {
        self.float(value.is_finite())
    }

    fn serialize_none(self) -> Result<Top, Stop> {
        Ok(Top::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Top, Stop> {
        let is_null = value.serialize(self)? != Top::Other;
        lose_if(self.format.has_one_null && is_null, "a `Some` around `None` or `()`")
    }

    fn serialize_unit(self) -> Result<Top, Stop> {
        Ok(Top::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Top, Stop> {
        Ok(if self.format.unit_struct_is_null { Top::Null } else { Top::Other })
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<Top, Stop> {
        value.serialize(self).map(|top| if top == Top::None { Top::WrappedNone } else { top })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        value: &T,
    ) -> Result<Top, Stop> {
        self.inside()?.see(value, ANY_NONE).map(|()| Top::Other)
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Result<Top, Stop> {
        Ok(Top::Other)
    }

    fn is_human_readable(&self) -> bool {
        self.is_human_readable
    }
}

/// Probes the parts of a compound value. With no probe, it skips them.
pub struct Inside(Option<Probe>);

impl Inside {
    /// `missed` is what wouldn't come back if the format left this part out.
    fn see(&self, part: &(impl Serialize + ?Sized), missed: &[Top]) -> Result<(), Stop> {
        let Some(probe) = self.0 else { return Ok(()) };
        let top = part.serialize(probe)?;
        lose_if(probe.format.drops_none && missed.contains(&top), "a `None` inside it").map(drop)
    }

    fn skip(&self) -> Result<(), Stop> {
        let is_lost = self.0.is_some_and(|probe| probe.format.counts_fields);
        lose_if(is_lost, "a struct that skips a field").map(drop)
    }
}

macro_rules! parts {
    ($($Trait:ident: $($method:ident($($key:ty)?) $missed:ident),+ $(=> $skip:ident)?;)*) => {
        $(impl ser::$Trait for Inside {
            type Ok = Top;
            type Error = Stop;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? part: &T) -> Result<(), Stop> {
                self.see(part, $missed)
            })*

            $(fn $skip(&mut self, _: &'static str) -> Result<(), Stop> {
                self.skip()
            })?

            fn end(self) -> Result<Top, Stop> {
                Ok(Top::Other)
            }
        })*
    };
}

const ANY_NONE: &[Top] = &[Top::None, Top::WrappedNone];
/// serde's derive takes a missing `Option` for `None`.
const IN_A_STRUCT: &[Top] = &[Top::WrappedNone];

parts! {
    SerializeSeq: serialize_element() ANY_NONE;
    SerializeTuple: serialize_element() ANY_NONE;
    SerializeTupleStruct: serialize_field() ANY_NONE;
    SerializeTupleVariant: serialize_field() ANY_NONE;
    SerializeMap: serialize_key() ANY_NONE, serialize_value() ANY_NONE;
    SerializeStruct: serialize_field(&'static str) IN_A_STRUCT => skip_field;
    SerializeStructVariant: serialize_field(&'static str) IN_A_STRUCT => skip_field;
}
