//! Machines that take bytes in bulk.

use super::{EventType, Model};

impl Model {
    /// Whether the chart asks for the method `feed`.
    pub fn wants_feed(&self) -> bool {
        self.options.feed || self.transitions.iter().any(|transition| transition.run.is_some())
    }

    pub fn has_byte_events(&self) -> bool {
        let EventType::Foreign(ty) = &self.event_type else { return false };
        matches!(
            ty.text().trim_start_matches("::"),
            "u8" | "core::primitive::u8" | "std::primitive::u8"
        )
    }
}
