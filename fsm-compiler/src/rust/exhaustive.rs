//! Tells whether some patterns together match every value. In doubt, the answer is no.
//!
//! This module knows tuples, references, `bool`, ranges of whole numbers, and types that are
//! written as `Option` or `Result`. Under any other name those may be the user's own enum, with
//! more variants.

use super::disjoint::{dereferenced, range, split};
use super::token::{self, Token};
use super::{Pattern, Payload, Type, Variant, type_len};

/// The cases multiply with each field. The test gives up after this many.
const MOST_CASES: usize = 300;

/// A pattern for each of some values, or their types. No tokens stand for `_`, and for an unknown type.
type Row<'t> = Vec<&'t [Token]>;

/// The outermost part of one alternative.
enum Head<'t> {
    Any,
    Tuple(Row<'t>),
    /// `true`, `false`, or a variant with a bare name.
    Word(&'t str, Row<'t>),
    Range(i128, i128),
    Other,
}

/// Whether the patterns match every value of the type. Bare words in lower case are taken to bind.
pub fn cover_type(patterns: &[&Pattern], ty: &Type) -> bool {
    let rows = Vec::from_iter(patterns.iter().map(|pattern| vec![&pattern.tokens[..]]));
    are_exhaustive(&rows, &[&ty.tokens], &mut { MOST_CASES })
}

/// Whether the patterns match every payload of this event.
pub fn cover_variant(patterns: &[&Pattern], variant: &Variant) -> bool {
    let alternatives = patterns.iter().flat_map(|pattern| pattern.alternatives());
    let rows = alternatives.filter_map(|alternative| match alternative {
        [name, fields] if variant.name.is(name.word()) => row_of(fields, variant),
        _ => None,
    });
    let types = Vec::from_iter(variant.fields.iter().map(|field| &field.ty.tokens[..]));
    are_exhaustive(&Vec::from_iter(rows), &types, &mut { MOST_CASES })
}

fn row_of<'t>(fields: &'t Token, variant: &Variant) -> Option<Row<'t>> {
    let items = token::list(fields.contents());
    if !fields.is_braces() {
        return spread(&items, variant.fields.len());
    }
    let mut row = vec![&[][..]; variant.fields.len()];
    let only_binds =
        |item: &[Token]| is_rest(item) || item.iter().all(|token| token.ident().is_some());
    for item in items.into_iter().filter(|item| !only_binds(item)) {
        let [name, _colon, pattern @ ..] = item else { return None };
        let is_named =
            |field: &Payload| field.name.as_ref().is_some_and(|declared| declared.is(name.word()));
        row[variant.fields.iter().position(is_named)?] = pattern;
    }
    Some(row)
}

/// The items with their `..` written out.
fn spread<'t>(items: &[&'t [Token]], len: usize) -> Option<Row<'t>> {
    let mut row = items.to_vec();
    if let Some(rest) = items.iter().position(|item| is_rest(item)) {
        row.splice(rest..=rest, vec![&[][..]; (len + 1).checked_sub(items.len())?]);
    }
    (row.len() == len).then_some(row)
}

fn is_rest(item: &[Token]) -> bool {
    matches!(item, [dots] if dots.is(".."))
}

/// Splits the first value into cases, and asks the same of the rows that match each.
fn are_exhaustive<'t>(rows: &[Row<'t>], types: &[&'t [Token]], cases_left: &mut usize) -> bool {
    let Some((&ty, later_types)) = types.split_first() else { return !rows.is_empty() };
    if rows.is_empty() || *cases_left == 0 {
        return false;
    }
    *cases_left -= 1;
    let heads = Vec::from_iter(rows.iter().flat_map(|row| {
        Pattern::alternatives_of(dereferenced(row[0]))
            .into_iter()
            .map(|tokens| (head(tokens), &row[1..]))
    }));
    let cases = cases(ty, &Vec::from_iter(heads.iter().map(|(head, _)| head)));
    cases.iter().all(|case| {
        let parts =
            if let Head::Tuple(parts) | Head::Word(_, parts) = case { &parts[..] } else { &[] };
        let rows = heads.iter().filter_map(|(head, later)| {
            let inner = match (head, case) {
                (Head::Any, _) => vec![&[][..]; parts.len()],
                (Head::Tuple(items), Head::Tuple(_)) => spread(items, parts.len())?,
                (Head::Word(head, items), Head::Word(word, _)) if head == word => {
                    spread(items, parts.len())?
                }
                (Head::Range(least, most), Head::Range(value, _))
                    if (least..=most).contains(&value) =>
                {
                    Vec::new()
                }
                _ => return None,
            };
            Some([&inner, *later].concat())
        });
        are_exhaustive(&Vec::from_iter(rows), &[parts, later_types].concat(), cases_left)
    })
}

fn head(pattern: &[Token]) -> Head<'_> {
    let pattern = dereferenced(pattern);
    let binds =
        |word: &Token| word.is("_") || word.name().is_some_and(|name| !name.looks_constant());
    match (pattern, split(pattern)) {
        ([word], _) if word.is_any(&["true", "false"]) => Head::Word(word.word(), Vec::new()),
        ([], _) => Head::Any,
        ([word], _) if binds(word) => Head::Any,
        ([first, ..], _) if first.is("ref") && !pattern.iter().any(|token| token.is("@")) => {
            Head::Any
        }
        (_, Some(([], Some(items)))) if items.is_parens() => {
            Head::Tuple(token::list(items.contents()))
        }
        (_, Some(([word], items))) if items.is_none_or(Token::is_parens) => Head::Word(
            word.word(),
            items.map(|token| token::list(token.contents())).unwrap_or_default(),
        ),
        _ => range(pattern).map_or(Head::Other, |(least, most)| Head::Range(least, most)),
    }
}

/// The cases to split a value of this type into. Each is a head with types in the place of its
/// patterns. If all cases are matched, every value is.
fn cases<'t>(ty: &'t [Token], heads: &[&Head<'t>]) -> Vec<Head<'t>> {
    let (name, arguments) = name_and_arguments(ty);
    let argument = |place: usize| vec![arguments.get(place).copied().unwrap_or_default()];
    match (heads.iter().find(|head| !matches!(head, Head::Any | Head::Other)), name) {
        (Some(Head::Tuple(_)), "()") => vec![Head::Tuple(arguments)],
        (Some(Head::Tuple(items)), _) if !items.iter().any(|item| is_rest(item)) => {
            vec![Head::Tuple(vec![&[]; items.len()])]
        }
        (Some(Head::Word("true" | "false", _)), _) => {
            vec![Head::Word("true", Vec::new()), Head::Word("false", Vec::new())]
        }
        (Some(_), "Option") => {
            vec![Head::Word("Some", argument(0)), Head::Word("None", Vec::new())]
        }
        (Some(_), "Result") => vec![Head::Word("Ok", argument(0)), Head::Word("Err", argument(1))],
        // A gap begins at the least value, or right after a range.
        (Some(Head::Range(..)), _) => {
            let (least, most) = bounds(name);
            let ends = heads.iter().filter_map(|head| match head {
                Head::Range(_, end) if (least..most).contains(end) => Some(end + 1),
                _ => None,
            });
            ends.chain([least]).map(|value| Head::Range(value, value)).collect()
        }
        _ => vec![Head::Other],
    }
}

/// The name and the generic arguments of a type, looking through references. A tuple's name is
/// `()`.
fn name_and_arguments(ty: &[Token]) -> (&str, Row<'_>) {
    let ty = match dereferenced(ty) {
        [tick, _lifetime, rest @ ..] if tick.is("'") => dereferenced(rest),
        ty => ty,
    };
    if let Some(items) = ty.first().filter(|token| token.is_parens()) {
        return ("()", arguments(items.contents()));
    }
    let open = token::position(ty, &["<"]).unwrap_or(ty.len());
    (ty[..open].last().map_or("", Token::word), arguments(ty.get(open + 1..).unwrap_or_default()))
}

fn arguments(mut list: &[Token]) -> Row<'_> {
    let mut types = Vec::new();
    while let Some((ty, rest)) = type_len(list).map(|len| list.split_at(len)) {
        types.push(ty);
        list = rest.get(1..).unwrap_or_default();
    }
    types
}

fn bounds(ty: &str) -> (i128, i128) {
    let bits =
        ty.get(1..).and_then(|bits| bits.parse().ok()).filter(|bits: &u32| (8..=64).contains(bits));
    match (ty.chars().next(), bits) {
        (Some('u'), Some(bits)) => (0, (1 << bits) - 1),
        (Some('i'), Some(bits)) => (-(1 << (bits - 1)), (1 << (bits - 1)) - 1),
        _ if ["usize", "u128", "char"].contains(&ty) => (0, i128::MAX),
        _ => (i128::MIN, i128::MAX),
    }
}
