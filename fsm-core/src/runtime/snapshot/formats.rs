//! What the common formats lose in silence.
//!
//! serde has no way to ask a format that, so they are known by the crates of their errors.

/// The ways in which one serde format loses data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    /// `Some(None)` and `Some(())` come back as `None`.
    pub has_one_null: bool,
    pub unit_struct_is_null: bool,
    pub drops_none: bool,
    pub lacks_infinity: bool,
    /// A struct's fields are known by their places alone.
    pub counts_fields: bool,
}

impl Format {
    /// Also what is assumed of a format that isn't known.
    pub const FAITHFUL: Self = Self {
        has_one_null: false,
        unit_struct_is_null: false,
        drops_none: false,
        lacks_infinity: false,
        counts_fields: false,
    };

    pub fn of<Error>() -> Self {
        let is_from = |crates: &[&str]| {
            let mut paths = core::any::type_name::<Error>().split(['<', ' ']);
            paths.any(|path| path.split_once("::").is_some_and(|(root, _)| crates.contains(&root)))
        };
        let null = Self { has_one_null: true, unit_struct_is_null: true, ..Self::FAITHFUL };
        if is_from(&["serde_json"]) {
            Self { lacks_infinity: true, ..null }
        } else if is_from(&["toml", "toml_edit"]) {
            Self { drops_none: true, ..null }
        } else if is_from(&["ciborium", "serde_cbor"]) {
            null
        } else if is_from(&["rmp_serde"]) {
            Self { unit_struct_is_null: false, ..null }
        } else {
            Self { counts_fields: is_from(&["postcard", "bincode"]), ..Self::FAITHFUL }
        }
    }
}
