//! Which patterns are known not to match the same value.

use crate::rust::{are_disjoint, token};

#[test]
fn patterns_are_disjoint_only_where_that_is_sure() {
    let disjoint = [
        ("1", "2"),
        ("-1", "1"),
        ("b'a'", "98"),
        ("'a'", "'b'"),
        (r#""a""#, r#""b""#),
        ("true", "false"),
        ("5", "0..5"),
        ("..=b'9'", "b'a'.."),
        ("&1", "&2"),
        ("None", "Some(x)"),
        ("a::Key::Esc", "a::Key::Enter"),
        ("Key::A(x)", "Key::B { y }"),
        ("Ok(1 | 2)", "all @ (Ok(3) | Err(_))"),
        ("Point { x: 0, .. }", "Position { x: 1, .. }"),
        ("(x, 1)", "(_, 2)"),
        ("[.., 1]", "[0, 0, 2]"),
        ("At { y: 1, x }", "At { x: 0, y: 2, .. }"),
    ];
    let overlapping = [
        ("1", "0x1u8"),
        ("1_0", "10"),
        ("-0", "0"),
        ("b'a'", "97"),
        ("'a'", r"'\u{61}'"),
        (r#""a""#, r#"r"a""#),
        (r#"b"a""#, "[97]"),
        ("0.1", "0.10000000000000000001"),
        ("1", "0..5"),
        ("5..", "0..=5"),
        ("9", "0..LIMIT"),
        ("1", "ONE"),
        ("Code::OK", "Code::ZERO"),
        ("Key::A", "Key::B"),
        ("Key::Esc", "Alias::Enter"),
        ("Key::Esc", "Enter"),
        ("Point { x: 0, .. }", "Position { y: 0, .. }"),
        ("geo::Point { x: 0, .. }", "geo::Position { y: 0, .. }"),
        ("Pair(0, _)", "Couple(_, 0)"),
        ("Esc", "Escape"),
        ("x", "y"),
        ("_", "Esc"),
        ("1 | 2", "2 | 3"),
        ("(1, ..)", "(.., 2)"),
        ("[1.., 2]", "[.., 2]"),
        ("At { x: 1, .. }", "At { y: 2, .. }"),
        ("one!(1)", "one!(2)"),
    ];
    for (pairs, expected) in [(&disjoint[..], true), (&overlapping[..], false)] {
        for pair in pairs {
            let [one, other] = [pair.0, pair.1].map(|text| token::lex(text.parse().unwrap()));
            let found = [are_disjoint(&one, &other, false), are_disjoint(&other, &one, false)];
            assert_eq!(found, [expected; 2], "{pair:?}");
        }
    }
}
