//! Finds a name among thousands, in far less code for users to compile than a `HashMap`.

const BUCKETS: usize = 512;
const NONE: usize = usize::MAX;

pub struct NameTable {
    /// By hash, the latest entry that has it.
    buckets: Vec<usize>,
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    value: usize,
    same_bucket: usize,
}

impl NameTable {
    pub fn new() -> Self {
        NameTable { buckets: vec![NONE; BUCKETS], entries: Vec::new() }
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        let mut at = self.buckets[bucket(name)];
        while at != NONE {
            let entry = &self.entries[at];
            if entry.name.as_str() == name {
                return Some(entry.value);
            }
            at = entry.same_bucket;
        }
        None
    }

    pub fn insert(&mut self, name: &str, value: usize) {
        let same_bucket = std::mem::replace(&mut self.buckets[bucket(name)], self.entries.len());
        self.entries.push(Entry { name: name.to_owned(), value, same_bucket });
    }

    /// Takes this name, or if it is taken one with a number after it.
    pub fn take_unique(&mut self, wanted: std::fmt::Arguments<'_>) -> String {
        let (mut name, mut number) = (std::fmt::format(wanted), 1usize);
        while self.get(&name).is_some() {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        self.insert(&name, 0);
        name
    }
}

fn bucket(name: &str) -> usize {
    let mut hash = 0usize;
    for &byte in name.as_bytes() {
        hash = (hash * 31 + byte as usize) % 1_000_003;
    }
    hash % BUCKETS
}
