//! Text as tokens and comments, with nothing but white space between them.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::HashMap;
use std::ops::Range;

pub type Piece = Range<usize>;

/// Cuts the text into pieces. Returns `None` if it isn't made of Rust's tokens. A doc comment is
/// one piece, like any comment.
pub fn of(text: &str) -> Option<Vec<Piece>> {
    let (mut tokens, mut pieces, mut end) = (Vec::new(), Vec::new(), 0);
    flatten(text.parse().ok()?, text, &mut tokens);
    for token in tokens {
        pieces.extend(comments(text, end..token.start));
        end = token.end;
        pieces.push(token);
    }
    pieces.extend(comments(text, end..text.len()));
    Some(pieces)
}

fn flatten(tokens: TokenStream, text: &str, pieces: &mut Vec<Piece>) {
    for token in tokens {
        let place = token.span().byte_range();
        match token {
            _ if is_comment(&text[place.clone()]) => {}
            TokenTree::Group(group) => {
                pieces.push(place.start..place.start + 1);
                flatten(group.stream(), text, pieces);
                pieces.push(place.end - 1..place.end);
            }
            _ => pieces.push(place),
        }
    }
}

/// Maps the index of each opening bracket among the pieces to the index of its closing bracket.
pub fn closers(text: &str, pieces: &[Piece]) -> HashMap<usize, usize> {
    let (mut open, mut closers) = (Vec::new(), HashMap::new());
    for (place, piece) in pieces.iter().enumerate() {
        match &text[piece.clone()] {
            "(" | "[" | "{" => open.push(place),
            ")" | "]" | "}" => closers.extend(open.pop().map(|opener| (opener, place))),
            _ => {}
        }
    }
    closers
}

pub fn is_comment(text: &str) -> bool {
    text.starts_with("//") || text.starts_with("/*")
}

/// The comments in the gap between two tokens.
pub fn comments(text: &str, mut gap: Range<usize>) -> Vec<Piece> {
    let mut found = Vec::new();
    while let Some(offset) = text[gap.clone()].find('/') {
        let rest = &text[gap.start + offset..gap.end];
        let len = match rest.starts_with("//") {
            true => rest.lines().next().unwrap_or(rest).trim_end_matches('\r').len(),
            false => block_comment_len(rest.as_bytes()),
        };
        found.push(gap.start + offset..gap.start + offset + len);
        gap.start += offset + len;
    }
    found
}

fn block_comment_len(text: &[u8]) -> usize {
    let (mut depth, mut len) = (1, 2);
    while depth > 0 && len < text.len() {
        match &text[len..] {
            [b'/', b'*', ..] => (depth, len) = (depth + 1, len + 2),
            [b'*', b'/', ..] => (depth, len) = (depth - 1, len + 2),
            _ => len += 1,
        }
    }
    len.min(text.len())
}

pub fn are_same(one: &str, other: &str) -> bool {
    let texts = |text: &str| {
        let text = text.replace("\r\n", "\n");
        Some(Vec::from_iter(of(&text)?.into_iter().map(|piece| text[piece].to_owned())))
    };
    texts(one).is_some_and(|words| Some(words) == texts(other))
}
