//! A call's tokens, grouped as the compiler's parser has read them.

use super::pieces::is_comment;
use crate::calls::Call;
use crate::source::{Located, Source, range};
use fsm_compiler::rust::{Token, token};
use fsm_compiler::syntax::{self, Purpose, ast::Part};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A stretch of a chart's text that the layout treats as one.
pub struct Node {
    pub place: Range<usize>,
    pub kind: Kind,
}

pub enum Kind {
    /// One of the chart's own words or operators.
    Word,
    Rust(Part),
    /// Each item with the `,` or `;` after it.
    Brackets(Vec<Vec<Node>>),
}

struct Reader<'r> {
    text: &'r str,
    /// Where each item starts.
    items: HashSet<usize>,
    /// By where a piece of Rust starts: what it is, and where it ends.
    rust: HashMap<usize, (Part, usize)>,
}

pub fn read(source: &Source, call: &Call) -> Result<Node, Located> {
    let file = syntax::parse(call.input(Default::default()), Purpose::Formatter);
    let errors = file.machines.iter().map(|machine| &machine.syntax_errors).chain([&file.stray]);
    let errors = String::from_iter(
        errors.flat_map(|diagnostics| &diagnostics.0).map(|found| source.show(found)),
    );
    if !errors.is_empty() {
        return Err(Located(errors));
    }
    let mut reader = Reader { text: &source.text, items: HashSet::new(), rust: HashMap::new() };
    for &(part, site) in &file.parts {
        match (part, range(site)) {
            (Part::Item, place) => _ = reader.items.insert(place.start),
            (part, place) => _ = reader.rust.insert(place.start, (part, place.end)),
        }
    }
    let items = reader.items(&token::lex(call.charts.stream()));
    Ok(Node { place: call.charts.span().byte_range(), kind: Kind::Brackets(items) })
}

impl Reader<'_> {
    fn items(&self, tokens: &[Token]) -> Vec<Vec<Node>> {
        let (mut items, mut end, mut starts_item) = (Vec::<Vec<Node>>::new(), 0, true);
        for token in tokens {
            let mut place = range(token.site());
            starts_item |= place.start >= end && self.items.contains(&place.start);
            if place.start < end || is_comment(&self.text[place.clone()]) {
                continue;
            }
            let kind = match self.rust.get(&place.start) {
                Some(&(part, end)) => {
                    place.end = end;
                    Kind::Rust(part)
                }
                None if token.inner.is_some() => Kind::Brackets(self.items(token.contents())),
                None => Kind::Word,
            };
            end = place.end;
            let is_first = std::mem::replace(&mut starts_item, token.is(","));
            match items.last_mut() {
                Some(item) if !is_first => item.push(Node { place, kind }),
                _ => items.push(vec![Node { place, kind }]),
            }
        }
        items
    }
}
