//! Reads structs and lists with no allocation.
//!
//! Keys may come in any order, so a mistake may show before the version does. Each reader here then
//! skips to its end, and the outermost goes on until it finds the version.

use super::Problem;
use core::{fmt, marker::PhantomData};
use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess,
    Visitor,
};

/// A struct that is filled key by key.
pub trait Record<'de> {
    const NAME: &'static str;
    const KEYS: &'static [&'static str];
    /// Whether a mistake in the first key's value counts before any other.
    const FIRST_DECIDES: bool = false;

    /// How many of the keys there are in a format that writes a struct as a list.
    fn len(&self) -> usize {
        Self::KEYS.len()
    }

    fn is_required(&self, key: usize) -> bool {
        key < self.len()
    }

    fn lacks(&self, key: &'static str) -> Problem {
        Problem::MissingKey(key)
    }

    fn read<D: Deserializer<'de>>(&mut self, key: usize, value: D) -> Result<(), D::Error>;

    fn fill<D: Deserializer<'de>>(&mut self, deserializer: D) -> Result<(), D::Error>
    where
        Self: Sized,
    {
        deserializer.deserialize_struct(Self::NAME, Self::KEYS, Filling { record: self, seen: 0 })
    }
}

struct Filling<'r, R> {
    record: &'r mut R,
    /// A bit for each key.
    seen: u16,
}

struct Value<'r, R>(&'r mut R, usize);

impl<'de, R: Record<'de>> DeserializeSeed<'de> for Value<'_, R> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.0.read(self.1, value)
    }
}

/// A key's number, or what is wrong with it.
struct KeyAmong(&'static [&'static str]);

impl<'de> DeserializeSeed<'de> for KeyAmong {
    type Value = Result<usize, Problem>;

    fn deserialize<D: Deserializer<'de>>(self, key: D) -> Result<Self::Value, D::Error> {
        key.deserialize_identifier(self)
    }
}

impl Visitor<'_> for KeyAmong {
    type Value = Result<usize, Problem>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        let key = usize::try_from(number).ok().and_then(|number| self.0.get(number));
        self.visit_str(key.unwrap_or(&"?"))
    }

    fn visit_bytes<E: Error>(self, key: &[u8]) -> Result<Self::Value, E> {
        self.visit_str(core::str::from_utf8(key).unwrap_or("?"))
    }

    fn visit_str<E: Error>(self, key: &str) -> Result<Self::Value, E> {
        Ok(self
            .0
            .iter()
            .position(|&known| known == key)
            .ok_or_else(|| Problem::UnknownKey(key.into())))
    }
}

impl<'de, R: Record<'de>> Filling<'_, R> {
    /// Says whether there was an entry.
    fn entry<A: MapAccess<'de>>(&mut self, map: &mut A) -> Result<bool, A::Error> {
        let Some(key) = map.next_key_seed(KeyAmong(R::KEYS))? else { return Ok(false) };
        let key = key.and_then(|key| match self.seen >> key & 1 {
            0 => Ok(key),
            _ => Err(Problem::Twice(R::KEYS[key])),
        });
        let key = key.map_err(|problem| skip_value(map, problem))?;
        self.seen |= 1 << key;
        map.next_value_seed(Value(self.record, key)).map(|()| true)
    }

    fn after_mistake<A: MapAccess<'de>>(self, map: &mut A, error: A::Error) -> A::Error {
        while let Ok(Some(key)) = map.next_key_seed(KeyAmong(R::KEYS)) {
            if R::FIRST_DECIDES && matches!(key, Ok(0)) && self.seen & 1 == 0 {
                if let Err(decisive) = map.next_value_seed(Value(self.record, 0)) {
                    return skip_entries(map, decisive);
                }
            } else if map.next_value::<IgnoredAny>().is_err() {
                break;
            }
        }
        error
    }

    fn finish<E: Error>(self) -> Result<(), E> {
        let missing = (0..R::KEYS.len())
            .find(|&key| self.seen >> key & 1 == 0 && self.record.is_required(key));
        missing.map_or(Ok(()), |key| Err(E::custom(self.record.lacks(R::KEYS[key]))))
    }
}

impl<'de, R: Record<'de>> Visitor<'de> for Filling<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", R::NAME)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        let mut key = 0;
        while key < self.record.len() && list.next_element_seed(Value(self.record, key))?.is_some()
        {
            (self.seen, key) = (self.seen | 1 << key, key + 1);
        }
        self.finish()
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        loop {
            match self.entry(&mut map) {
                Ok(true) => {}
                Ok(false) => return self.finish(),
                Err(error) => return Err(self.after_mistake(&mut map, error)),
            }
        }
    }
}

/// Skips the value of a wrong key, and returns the problem as an error. A failure to skip is
/// ignored.
pub fn skip_value<'de, A: MapAccess<'de>>(map: &mut A, problem: Problem) -> A::Error {
    let _ = map.next_value::<IgnoredAny>();
    A::Error::custom(problem)
}

pub fn skip_entries<'de, A: MapAccess<'de>>(map: &mut A, error: A::Error) -> A::Error {
    while let Ok(Some((IgnoredAny, IgnoredAny))) = map.next_entry() {}
    error
}

pub fn skip_items<'de, A: SeqAccess<'de>>(list: &mut A, error: A::Error) -> A::Error {
    while let Ok(Some(IgnoredAny)) = list.next_element() {}
    error
}

/// Reads whatever is there, so that a value of another shape is consumed too.
pub struct AnyShape<D>(pub D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for AnyShape<D> {
    type Error = D::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

/// What is read from each item of a list.
pub trait Item<'de> {
    fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error>;

    fn read_list<D: Deserializer<'de>>(mut self, list: D) -> Result<(), D::Error>
    where
        Self: Sized,
    {
        list.deserialize_seq(Each(&mut self))
    }
}

struct Each<'i, I>(&'i mut I);

impl<'de, I: Item<'de>> DeserializeSeed<'de> for Each<'_, I> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, item: D) -> Result<(), D::Error> {
        self.0.read(item)
    }
}

impl<'de, I: Item<'de>> Visitor<'de> for Each<'_, I> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list
            .next_element_seed(Each(self.0))
            .map_err(|error| skip_items(&mut list, error))?
            .is_some()
        {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        Err(skip_entries(&mut map, Error::invalid_type(de::Unexpected::Map, &self)))
    }
}

/// Hands each item of a list to a function.
pub fn for_each<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    list: D,
    take: impl FnMut(T) -> Result<(), Problem>,
) -> Result<(), D::Error> {
    struct Taking<F, T>(F, PhantomData<T>);

    impl<'de, T: Deserialize<'de>, F: FnMut(T) -> Result<(), Problem>> Item<'de> for Taking<F, T> {
        fn read<D: Deserializer<'de>>(&mut self, item: D) -> Result<(), D::Error> {
            (self.0)(T::deserialize(item)?).map_err(D::Error::custom)
        }
    }

    Taking(take, PhantomData).read_list(list)
}
