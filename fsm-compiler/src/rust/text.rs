//! Tokens as one line of text, spaced the way `rustfmt` would and the same on every compiler.

use super::token::{Role, Token};
use proc_macro2::Delimiter;

pub fn text(tokens: &[Token]) -> String {
    let mut line = String::new();
    push_tokens(&mut line, tokens, true);
    line
}

/// Without spaces, and without the brackets that fragments need. Snapshots hold this text.
pub fn flat_text(tokens: &[Token]) -> String {
    let mut line = String::new();
    push_tokens(&mut line, tokens, false);
    line.retain(|c| c != ' ');
    line
}

/// The tokens with the words that `spell` gives in place of some names. A word after a `.` is left
/// alone. So is a word after a `::`, unless it may be a variant. Names in format strings are
/// replaced too.
pub fn respelled(tokens: &[Token], spell: &mut dyn FnMut(&str) -> Option<String>) -> Vec<Token> {
    let mut all = tokens.to_vec();
    for (index, token) in all.iter_mut().enumerate() {
        let joints: &[&str] =
            if token.text.starts_with(char::is_uppercase) { &["."] } else { &[".", "::"] };
        let is_member = index > 0 && tokens[index - 1].is_any(joints);
        if let Some((_, inner)) = &mut token.inner {
            *inner = respelled(inner, spell).into();
        } else if token.is_literal() {
            token.text = respelled_captures(&token.text, spell);
        } else if token.is_name() && !is_member {
            token.text = spell(token.word()).unwrap_or(std::mem::take(&mut token.text));
        }
    }
    all
}

fn respelled_captures(literal: &str, spell: &mut dyn FnMut(&str) -> Option<String>) -> String {
    let mut parts = literal.split('{');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (name, rest) = part.split_at(part.find(['}', ':']).unwrap_or(0));
        format!("{text}{{{}{rest}", spell(name).as_deref().unwrap_or(name))
    })
}

fn push_tokens(line: &mut String, tokens: &[Token], shows_grouping: bool) {
    let (mut generics, mut in_parameters) = (0usize, false);
    let mut space_allowed = false;
    let mut closed_generics = false;
    let mut previous: Option<&Token> = None;
    for token in tokens {
        let (follows, prefix, is_joined) = match previous {
            Some(p) => (p.text.as_str(), !p.ends_operand() && !closed_generics, p.is_joint()),
            None => ("", true, false),
        };
        closed_generics = false;
        let (before, after) = match token.text.as_bytes() {
            b"." => (false, false),
            b"::" | b".." | b"..=" => (prefix, false),
            b"," | b";" | b":" | b"?" => (false, true),
            b"!" if !prefix => (false, false),
            b"=" if is_joined && follows != "?" => (false, true),
            b"<" if generics > 0 || follows == "::" => {
                generics += 1;
                (false, false)
            }
            b">" if generics > 0 => {
                generics -= 1;
                closed_generics = true;
                (false, true)
            }
            b"<" | b">" if token.is(follows) => (false, true),
            b"|" if in_parameters || prefix => {
                in_parameters = !in_parameters;
                (in_parameters, !in_parameters)
            }
            b"'" | b"#" => (true, false),
            b"&" | b"&&" | b"*" | b"-" | b"!" => (true, !prefix),
            b"" if token.is_parens() || token.is_brackets() => (prefix, true),
            _ => (true, true),
        };
        if before && space_allowed {
            line.push(' ');
        }
        (space_allowed, previous) = (after, Some(token));
        push_token(line, token, shows_grouping);
    }
}

fn push_token(line: &mut String, token: &Token, shows_grouping: bool) {
    let Some((delimiter, inner)) = &token.inner else {
        if !token.is_literal() {
            return line.push_str(&token.text);
        }
        // A string literal may span lines.
        for c in token.text.chars() {
            match c {
                '\n' => line.push_str("\\n"),
                '\r' => line.push_str("\\r"),
                _ => line.push(c),
            }
        }
        return;
    };
    let delimiter = match (delimiter, token.role.get()) {
        (Delimiter::None, Role::Wrapped(needed)) if shows_grouping => needed,
        _ => *delimiter,
    };
    let (open, close) = match delimiter {
        Delimiter::Parenthesis => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Brace if inner.is_empty() => ("{", "}"),
        Delimiter::Brace => ("{ ", " }"),
        Delimiter::None => ("", ""),
    };
    line.push_str(open);
    push_tokens(line, inner, shows_grouping);
    line.push_str(close);
}
