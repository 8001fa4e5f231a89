//! Keeps each text once, since a million steps say the same few things.

use std::collections::HashSet;
use std::sync::Arc;

/// About what a text costs beyond its bytes.
const OVERHEAD: usize = 64;

pub type Text = Arc<str>;

#[derive(Default)]
pub struct Texts {
    all: HashSet<Text>,
    bytes: usize,
}

impl Texts {
    pub fn share(&mut self, text: &str) -> Text {
        self.all.get(text).cloned().unwrap_or_else(|| {
            let shared = Text::from(text);
            self.all.insert(shared.clone());
            self.bytes += text.len() + OVERHEAD;
            shared
        })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Frees the texts that nothing else holds, and gives the bytes that remain.
    pub fn sweep(&mut self) -> usize {
        self.all.retain(|text| Arc::strong_count(text) > 1);
        self.bytes = self.all.iter().map(|text| text.len() + OVERHEAD).sum();
        self.bytes
    }
}
