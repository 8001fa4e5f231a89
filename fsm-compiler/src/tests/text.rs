//! Source text for labels and traces.

use crate::rust::{text, token};

#[test]
fn text_is_spaced_like_formatted_rust() {
    for code in [
        "!bytes.is_empty() && *count <= -1",
        "a >> 2 != b.c()? || x as u8 >= 3",
        "text.parse::<Vec<u8>>().is_ok_and(|n| n[0] > 1)",
        "let Some(Point { x: 0, .. }) = &mut points[1..]",
        "matches!(key, b'0'..=b'9' | ::a::B)",
        "100 << *attempt",
        "(a - b) * -c == \"q\\\"\"",
    ] {
        assert_eq!(text(&token::lex(code.parse().unwrap())), code);
    }
    assert_eq!(text(&token::lex("a+\n  \"x\ny\"".parse().unwrap())), "a + \"x\\ny\"");
}
