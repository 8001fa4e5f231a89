//! What users' blocks hand back with `return`, and checks of their code that only rustc can make.

use core::marker::PhantomData;
use core::ops::Deref;

/// What a `return` may give in a block that can fail.
#[diagnostic::on_unimplemented(
    message = "a block can't return a `{Self}`",
    label = "neither `()` nor a `Result<(), {E}>`",
    note = "keep a value in a field or the context, and convert another error with `?`"
)]
pub trait BlockResult<E> {
    fn into_result(self) -> Result<(), E>;
}

#[diagnostic::do_not_recommend]
impl<E> BlockResult<E> for () {
    #[inline]
    fn into_result(self) -> Result<(), E> {
        Ok(())
    }
}

#[diagnostic::do_not_recommend]
impl<E> BlockResult<E> for Result<(), E> {
    #[inline]
    fn into_result(self) -> Self {
        self
    }
}

/// Gives stable Rust a name for `!`.
pub trait Function {
    type Output;
}

impl<T> Function for fn() -> T {
    type Output = T;
}

#[diagnostic::do_not_recommend]
impl<E> BlockResult<E> for <fn() -> ! as Function>::Output {
    fn into_result(self) -> Result<(), E> {
        self
    }
}

#[inline]
pub fn block_result<E>(value: impl BlockResult<E>) -> Result<(), E> {
    value.into_result()
}

/// The value of a `return` in a block that can't fail. Unless it is `()`, `end` warns.
pub struct Returned<T>(pub T);

impl Returned<()> {
    #[inline]
    pub fn end(self) {}
}

pub struct LostValue;

impl LostValue {
    #[deprecated(note = "the value of this `return` goes nowhere; write `return;`, and keep the \
                         value in a field or the context")]
    #[inline]
    pub fn end(&self) {}
}

impl<T> Deref for Returned<T> {
    type Target = LostValue;

    #[inline]
    fn deref(&self) -> &LostValue {
        &LostValue
    }
}

/// Evaluates a value where a `return` or `?` hidden in a macro can't leave the step.
#[inline]
pub fn confined<T>(value: impl FnOnce() -> T) -> T {
    value()
}

#[diagnostic::on_unimplemented(
    message = "a macro in this `try` declares a variable that hides a field of the type `{Field}`",
    label = "the rest of the transition names that field",
    note = "bind it under another name"
)]
pub trait LendsField<Field> {}

#[diagnostic::do_not_recommend]
impl<Field> LendsField<Field> for &mut Field {}

/// This function is never called. Assigning its value to a variable has rustc check that variable's
/// type.
pub fn still_the_field<Field, Variable: LendsField<Field>>() -> Variable {
    unreachable!()
}

/// What a `*` applies to. `Kind` only keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "this field is a `{Self}` here, not a reference",
    label = "remove the `*`",
    note = "a transition owns the fields of the states that it leaves, in its `do` and its target"
)]
pub trait Pointer<Kind> {}

#[diagnostic::do_not_recommend]
impl<T: Deref> Pointer<()> for T {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Pointer<Self> for *const T {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Pointer<Self> for *mut T {}

/// Has rustc check a field that a transition owns, and applies `*` to. If the field were the checked
/// call's argument, rustc would suggest adding a `&`.
#[inline]
pub fn owned<T>(_: &T) -> Owned<T> {
    Owned(PhantomData)
}

pub struct Owned<T>(PhantomData<T>);

impl<T> Owned<T> {
    #[inline]
    pub fn dereference<Kind>(self)
    where
        T: Pointer<Kind>,
    {
    }
}

#[diagnostic::on_unimplemented(
    message = "this is a `{Self}`, but another state's reader of the same name gives a `{First}`",
    label = "the types differ",
    note = "give both the same type, or rename one"
)]
pub trait SharesReader<First> {
    fn same(value: Option<&Self>) -> Option<&First>;
}

#[diagnostic::do_not_recommend]
impl<T> SharesReader<T> for T {
    #[inline]
    fn same(value: Option<&T>) -> Option<&T> {
        value
    }
}
