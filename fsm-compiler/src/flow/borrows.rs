//! What a piece of code borrows from the machine's state.

use crate::ids::{SnippetId, UnpackId};
use crate::model::Model;
use crate::plan::Part;
use crate::rust::{Code, token};
use fsm_chart::ChildId;
use proc_macro2::Span;

/// One part of the state that a piece of code needs, and how the code gets it.
#[derive(Clone, Copy)]
pub struct Borrow {
    pub part: Part,
    pub mode: Mode,
    /// Whether the code may move the reference that it is given.
    pub is_passed: bool,
    /// Where the code is sure to apply `*` to the field.
    pub dereferenced: Option<Span>,
    pub source: Source,
    /// For a final state's field: the pattern that gives it its names.
    pub unpack: Option<UnpackId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Shared,
    Mutable,
    /// The state has been taken out of the machine, and the code owns this part.
    Moved,
    /// The state has been taken out of the machine, and this part is put back unchanged.
    Kept,
    /// Like `Kept`, but the code gets the part as `&mut` first.
    KeptMutable,
}

/// Which pattern binds a borrow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// A pattern that is written just for this code.
    Own,
    /// The pattern of a `match` arm around the code.
    Arm,
    /// Like `Arm`, but the code gets a reborrow of the arm's binding.
    ArmReborrowed,
}

/// Everything that a piece of code borrows. Each part is in the list once.
#[derive(Clone, Default)]
pub struct Borrows(pub Vec<Borrow>);

impl Borrows {
    /// The fields that this code names.
    pub fn of_code(model: &Model, code: impl IntoIterator<Item = SnippetId>, mode: Mode) -> Self {
        Borrows::default().and_code(model, code, mode)
    }

    pub fn of_parts(parts: impl IntoIterator<Item = Part>, mode: Mode) -> Self {
        Borrows::default().and_parts(parts, mode)
    }

    /// What a call of this child borrows: its holder, and some of the machine's fields.
    pub fn of_child(model: &Model, child: ChildId) -> Self {
        let fields = [model[child].field].into_iter().chain(model.lent_to_call(child));
        Borrows::of_parts(fields.map(Part::Field), Mode::Mutable)
    }

    pub fn and_code(
        mut self,
        model: &Model,
        code: impl IntoIterator<Item = SnippetId>,
        mode: Mode,
    ) -> Self {
        for snippet in code.into_iter().map(|id| &model[id]) {
            for &field in &snippet.fields {
                if let Some(used) = snippet.code.use_of(&model[field].name.text) {
                    let mode = if used.is_only_a_key { Mode::Shared } else { mode };
                    let borrow = self.add(Part::Field(field), mode);
                    borrow.is_passed |= used.is_passed;
                    let dereferenced = used.dereferenced.filter(|_| !has_attribute(&snippet.code));
                    borrow.dereferenced = borrow.dereferenced.or(dereferenced);
                }
            }
            for &unpack in &snippet.unpacked {
                self.add(Part::Field(model[unpack].field), mode).unpack = Some(unpack);
            }
        }
        self
    }

    pub fn and_parts(mut self, parts: impl IntoIterator<Item = Part>, mode: Mode) -> Self {
        for part in parts {
            self.add(part, mode);
        }
        self
    }

    /// A part that is in the list already keeps its mode, unless that is `Shared`.
    pub fn add(&mut self, part: Part, mode: Mode) -> &mut Borrow {
        let index = self.0.iter().position(|borrow| borrow.part == part).unwrap_or_else(|| {
            self.0.push(Borrow {
                part,
                mode,
                is_passed: false,
                dereferenced: None,
                source: Source::Own,
                unpack: None,
            });
            self.0.len() - 1
        });
        let borrow = &mut self.0[index];
        if borrow.mode == Mode::Shared {
            borrow.mode = mode;
        }
        borrow
    }
}

/// An attribute, such as `cfg`, may remove or rewrite the code that it is on.
fn has_attribute(code: &Code) -> bool {
    let mut is_found = false;
    token::walk(&code.tokens, &mut |token| is_found |= token.is("#"));
    is_found
}

impl std::ops::Deref for Borrows {
    type Target = [Borrow];

    fn deref(&self) -> &[Borrow] {
        &self.0
    }
}
