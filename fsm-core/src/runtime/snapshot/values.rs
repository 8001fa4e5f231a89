//! The values of fields and of deferred events, which only generated code knows the types of.

use super::Problem;
use super::names::{Bookmark, Finding, Lookup, Names, former};
use super::record::{Item, skip_entries, skip_items, skip_value};
use core::{fmt, marker::PhantomData};
use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// A generated struct with an `Option` for each value that a snapshot may hold.
pub trait Draft<'de>: Sized {
    const KEYS: &'static [&'static str];
    /// The other keys that a value may be stored under, each with its index in `KEYS`. An index
    /// beyond `KEYS` means that the value is dropped.
    const FORMER_KEYS: &'static [(&'static str, usize)] = &[];
    const EMPTY: Self;

    fn has(&self, key: usize) -> bool;

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error>;

    /// Skips a value whose type is no longer known. Only a format that describes itself can do
    /// this.
    fn skip<D: Deserializer<'de>>(value: D) -> Result<(), D::Error> {
        IgnoredAny::deserialize(value).map(drop)
    }

    /// Fails if a value wasn't taken out, since it would be lost.
    fn finish<E: Error>(&self) -> Result<(), E> {
        let left = (0..Self::KEYS.len()).find(|&key| self.has(key));
        left.map_or(Ok(()), |key| Err(E::custom(Problem::FieldNotInUse(Self::KEYS[key]))))
    }
}

pub fn read_into<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    place: &mut Option<T>,
    value: D,
) -> Result<(), D::Error> {
    *place = Some(T::deserialize(value)?);
    Ok(())
}

/// Takes a value that has no default.
pub fn required<T, E: Error>(value: &mut Option<T>, key: &'static str) -> Result<T, E> {
    value.take().ok_or_else(|| E::custom(Problem::MissingField(key)))
}

fn key<'de, F: Draft<'de>>(name: &str, last: &mut Bookmark) -> Result<usize, Problem> {
    let found = last.find(F::KEYS, |key, &known| (known == name).then_some(key));
    let key = found.or_else(|| former(F::FORMER_KEYS, name));
    key.ok_or_else(|| Problem::Unknown("field", name.into()))
}

pub fn read_values<'de, D: Deserializer<'de>, F: Draft<'de>>(
    map: D,
    draft: &mut F,
) -> Result<(), D::Error> {
    map.deserialize_map(Values(draft, Bookmark::default()))
}

struct Values<'f, F>(&'f mut F, Bookmark);

struct Value<'f, F>(&'f mut F, usize);

impl<'de, F: Draft<'de>> DeserializeSeed<'de> for Value<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.0.read(self.1, value)
    }
}

impl<'de, F: Draft<'de>> Values<'_, F> {
    /// Says whether there was an entry.
    fn entry<A: MapAccess<'de>>(&mut self, map: &mut A) -> Result<bool, A::Error> {
        let find: Finding<'_, usize> = &mut |name| key::<F>(name, &mut self.1);
        let Some(key) = map.next_key_seed(Lookup(find))? else {
            return Ok(false);
        };
        let key =
            key.and_then(
                |key| if self.0.has(key) { Err(Problem::Twice(F::KEYS[key])) } else { Ok(key) },
            );
        let key = key.map_err(|problem| skip_value(map, problem))?;
        map.next_value_seed(Value(self.0, key)).map(|()| true)
    }
}

impl<'de, F: Draft<'de>> Visitor<'de> for Values<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of fields")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while self.entry(&mut map).map_err(|error| skip_entries(&mut map, error))? {}
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        Err(skip_items(&mut list, Error::invalid_type(Unexpected::Seq, &self)))
    }
}

/// Gives `None`, also inside a newtype.
struct Nothing<E>(PhantomData<E>);

impl<'de, E: Error> Deserializer<'de> for Nothing<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_none()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, E> {
        visitor.visit_newtype_struct(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// Reads a list of keys, and notes each as a `None` in the draft `nones`. A key whose type can no
/// longer be `None` is an error.
pub fn read_nones<'de, D: Deserializer<'de>, F: Draft<'de>>(
    list: D,
    nones: &mut F,
) -> Result<(), D::Error> {
    let (mut mistake, mut last) = (Ok(()), Bookmark::default());
    Names(&mut |name| {
        let key = key::<F>(name, &mut last)?;
        if key < F::KEYS.len() && mistake.is_ok() {
            mistake = nones.read(key, Nothing(PhantomData));
        }
        Ok(())
    })
    .read_list(list)?;
    mistake
}

/// Makes `None` of those missing values that the format may have left out, if their types have one.
pub fn add_nones<'de, F: Draft<'de>, E: Error>(draft: &mut F, may_be_none: impl Fn(usize) -> bool) {
    for key in 0..F::KEYS.len() {
        if !draft.has(key) && may_be_none(key) {
            let _ = draft.read(key, Nothing::<E>(PhantomData));
        }
    }
}
