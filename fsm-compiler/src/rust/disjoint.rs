//! Tells whether two patterns can't both match. In doubt, the answer is that they can.

use super::token::{self, Token};
use super::{Pattern, text};

/// Whether the patterns differ in literals' values, in ranges of those, or in variants of one type.
/// With `names_variants`, a bare name at the top is a variant whatever its case.
pub fn are_disjoint(one: &[Token], other: &[Token], names_variants: bool) -> bool {
    for &ours in &Pattern::alternatives_of(one) {
        for &theirs in &Pattern::alternatives_of(other) {
            if !differ(ours, theirs, names_variants) {
                return false;
            }
        }
    }
    true
}

fn differ(one: &[Token], other: &[Token], names_variants: bool) -> bool {
    let (one, other) = (dereferenced(one), dereferenced(other));
    if let (Some(ours), Some(theirs)) = (range(one), range(other)) {
        return ours.1 < theirs.0 || theirs.1 < ours.0;
    }
    if let (Some(ours), Some(theirs)) = (literal(one), literal(other)) {
        return ours.0 == theirs.0 && ours.1 != theirs.1;
    }
    let (Some((path, fields)), Some((other_path, other_fields))) = (split(one), split(other))
    else {
        return false;
    };
    if let ([prefix @ .., last], [other_prefix @ .., other_last]) = (path, other_path) {
        if text(prefix) != text(other_prefix) {
            return false;
        }
        let are_variants = names_variants
            || is_variant(prefix, last, fields.is_some())
                && is_variant(prefix, other_last, other_fields.is_some());
        // Two names that may be one struct's can still differ in their fields.
        if last.word() != other_last.word() && are_variants {
            return true;
        }
    } else if path.len() != other_path.len() {
        return false;
    }
    match (fields, other_fields) {
        (Some(ours), Some(theirs)) if ours.is_braces() && theirs.is_braces() => {
            any_named_differs(ours, theirs)
        }
        (Some(ours), Some(theirs)) if !ours.is_braces() && !theirs.is_braces() => {
            any_listed_differs(&token::list(ours.contents()), &token::list(theirs.contents()))
        }
        _ => false,
    }
}

pub(super) fn dereferenced(mut tokens: &[Token]) -> &[Token] {
    while matches!(tokens, [first, ..] if first.is_any(&["&", "&&", "mut"])) {
        tokens = &tokens[1..];
    }
    token::unwrapped(tokens)
}

/// A struct may have a second name, through a type alias or a `use … as`, so only a path through a
/// type is sure to lead to a variant. There a name in upper case alone, such as `Key::A`, may be a
/// constant, unless it has fields.
fn is_variant(prefix: &[Token], name: &Token, has_fields: bool) -> bool {
    let is_capital = |token: &Token| token.word().starts_with(|c: char| c.is_ascii_uppercase());
    match prefix {
        [.., ty, _] => {
            is_capital(ty)
                && is_capital(name)
                && (has_fields || name.word().contains(|c: char| c.is_ascii_lowercase()))
        }
        _ => name.is_any(&["Some", "None", "Ok", "Err"]),
    }
}

/// A plain path, which may be empty, and the group after it.
pub(super) fn split(tokens: &[Token]) -> Option<(&[Token], Option<&Token>)> {
    let (path, fields) = match tokens {
        [path @ .., group] if group.is_parens() || group.is_braces() || group.is_brackets() => {
            (token::unwrapped(path), Some(group))
        }
        _ => (tokens, None),
    };
    let mut after_word = false;
    for token in path {
        if !token.is("::") && (after_word || token.ident().is_none() || token.is("_")) {
            return None;
        }
        after_word = !token.is("::");
    }
    if after_word || path.is_empty() { Some((path, fields)) } else { None }
}

fn any_named_differs(one: &Token, other: &Token) -> bool {
    for &ours in &token::list(one.contents()) {
        for &theirs in &token::list(other.contents()) {
            if let ([name, colon, ours @ ..], [other, other_colon, theirs @ ..]) = (ours, theirs) {
                let are_alike = colon.is(":") && other_colon.is(":") && name.word() == other.word();
                if are_alike && are_disjoint(ours, theirs, false) {
                    return true;
                }
            }
        }
    }
    false
}

/// Items line up from either end, as far as a `..`.
fn any_listed_differs(one: &[&[Token]], other: &[&[Token]]) -> bool {
    let is_rest = |item: &[Token]| matches!(item, [.., dots] if dots.is(".."));
    let shortest = if one.len() < other.len() { one.len() } else { other.len() };
    for &is_backwards in &[false, true] {
        for place in 0..shortest {
            let at = |len: usize| if is_backwards { len - 1 - place } else { place };
            let (ours, theirs) = (one[at(one.len())], other[at(other.len())]);
            if is_rest(ours) || is_rest(theirs) {
                break;
            }
            if are_disjoint(ours, theirs, false) {
                return true;
            }
        }
    }
    false
}

#[derive(PartialEq, Eq)]
enum Sort {
    Number,
    Text,
}

/// The least and the greatest number that a literal or a range of literals matches.
pub(super) fn range(pattern: &[Token]) -> Option<(i128, i128)> {
    let Some(dots) = token::position(pattern, &["..", "..="]) else {
        return number(pattern).map(|value| (value, value));
    };
    let (start, end) = (&pattern[..dots], &pattern[dots + 1..]);
    let least = if start.is_empty() { i128::MIN } else { number(start)? };
    let most =
        if end.is_empty() { i128::MAX } else { number(end)? - i128::from(pattern[dots].is("..")) };
    Some((least, most))
}

/// The value of an integer, a byte or a character, if it fits in 64 bits.
fn number(tokens: &[Token]) -> Option<i128> {
    let (Sort::Number, digits) = literal(tokens)? else { return None };
    let value: i128 = String::from_utf8(digits).ok()?.parse().ok()?;
    (value.unsigned_abs() <= u64::MAX.into()).then_some(value)
}

/// A literal's value, in one spelling. Floats are left out, since two may round to one.
fn literal(tokens: &[Token]) -> Option<(Sort, Vec<u8>)> {
    let (sign, token) = match tokens {
        [minus, token] if minus.is("-") => ("-", token),
        [token] => ("", token),
        _ => return None,
    };
    if !token.is_literal() && !token.is_any(&["true", "false"]) {
        return None;
    }
    let Ok(value) = syn::parse_str::<syn::Lit>(&token.text) else { return None };
    let number = match value {
        syn::Lit::Int(int) if int.suffix().starts_with('f') => return None,
        syn::Lit::Int(int) if matches!(int.base10_digits(), "0" | "-0") => "0".to_owned(),
        syn::Lit::Int(int) => format!("{sign}{}", int.base10_digits()),
        syn::Lit::Bool(flag) => format!("{}", flag.value as usize),
        syn::Lit::Byte(byte) => format!("{}", byte.value() as usize),
        syn::Lit::Char(letter) => format!("{}", letter.value() as usize),
        syn::Lit::Str(text) => return Some((Sort::Text, text.value().into_bytes())),
        syn::Lit::ByteStr(bytes) => return Some((Sort::Text, bytes.value())),
        _ => return None,
    };
    Some((Sort::Number, number.into_bytes()))
}
