//! Users' Rust. It is passed through as tokens, and read only for what the chart must know.
//!
//! syn parses an `outline` of the tokens, and `reader` walks syn's tree. Where the reader can't be
//! sure, as in the arguments of an unknown macro, it reports the worst case.

mod attrs;
pub mod calls;
mod code;
mod disjoint;
mod exhaustive;
pub mod generics;
mod name;
mod outline;
mod parameters;
mod pattern;
mod reader;
mod text;
pub mod token;
mod types;

pub use attrs::{Attr, Attrs, Derive, Payload, Setting, Shape, Variant};
pub use calls::{ChildCall, MacroCall, OwnMacros, Verb};
pub use code::{Code, Condition, Facts, Gives, Guard, Link, Return, Use};
pub use disjoint::are_disjoint;
pub use exhaustive::{cover_type, cover_variant};
pub use generics::Generics;
pub use name::Name;
pub use outline::{Braces, expression_len, pattern_len, type_len};
pub use parameters::{Misread, read_parameters, read_where};
pub use pattern::{Binding, Coverage, Pattern};
pub use reader::keep_grouping;
pub use text::{flat_text, respelled, text};
pub use token::{Role, Token};
pub use types::{Type, lifetime, numbered_lifetime, with_lifetimes};
