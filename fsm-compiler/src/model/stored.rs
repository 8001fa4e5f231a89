//! The names under which a snapshot may hold things: today's, and those that `was` and `removed` give.

use super::{Model, Transition};
use crate::diagnostics::Site;
use crate::ids::FieldId;
use crate::rust::{Attrs, Name, Type, token, type_len};
use fsm_chart::{MACHINE, NodeId};

/// The present name, followed by each former name that a `was` gives.
pub fn names<'m>(name: &'m Name, attrs: &'m Attrs) -> Vec<(&'m str, Site)> {
    let mut names = attrs.texts("was");
    names.insert(0, (&name.text, name.site()));
    names
}

/// Durations are stored without spaces.
pub fn flat(text: &str) -> String {
    text.replace(' ', "")
}

/// `removed = "name"` or `removed = "name: Type"`.
pub struct Removed<'m> {
    pub name: &'m str,
    pub ty: Option<&'m str>,
    pub site: Site,
}

/// Parses a path or a type that is given in a string. Its tokens get the span of that string.
pub fn parse_type(text: &str, site: Site) -> Option<Type> {
    let tokens = token::lex(crate::spans::respanned(text.parse().ok()?, site.start));
    (type_len(&tokens) == Some(tokens.len())).then(|| Type::new(&tokens))
}

impl Model {
    pub fn removed(&self, state: NodeId) -> Vec<Removed<'_>> {
        let mut all = Vec::new();
        for &(text, site) in &self[state].attrs.texts("removed") {
            all.push(match text.split_once(':') {
                Some((name, ty)) if !ty.starts_with(':') && !name.contains(['(', '{']) => {
                    Removed { name: name.trim(), ty: Some(ty), site }
                }
                _ => Removed { name: text, ty: None, site },
            });
        }
        all
    }

    /// The keys of a field of this name in `state`, today's first.
    pub fn keys(&self, state: NodeId, name: &str) -> Vec<String> {
        let mut keys = Vec::new();
        for &(owner, _) in &names(self.name(state), &self[state].attrs) {
            // A name with a dot is a whole key already. A field that has moved has such a `was`.
            keys.push(if state == MACHINE || name.contains('.') {
                name.trim_start_matches('.').to_owned()
            } else {
                format!("{owner}.{name}")
            });
        }
        keys.dedup();
        keys
    }

    pub fn field_keys(&self, field: FieldId) -> Vec<(String, Site)> {
        let (declared, mut all) = (&self[field], Vec::new());
        for &(name, site) in &names(&declared.name, &declared.attrs) {
            for key in self.keys(declared.state, name) {
                all.push((key, site));
            }
        }
        all
    }

    pub fn is_skipped(&self, field: FieldId) -> bool {
        self[field].attrs.setting("skip").is_some()
    }

    /// A timer's targets as a snapshot has them, such as `(A,B)|stay`.
    pub fn stored_targets(&self, timer: &Transition) -> String {
        let mut to = String::new();
        for branch in &timer.branches {
            let names: Vec<&str> =
                branch.targets().iter().map(|&node| &*self.name(node).text).collect();
            to += if to.is_empty() { "" } else { "|" };
            to += &match names[..] {
                [] => "stay".to_owned(),
                [only] => only.to_owned(),
                _ => format!("({})", names.join(",")),
            };
        }
        to
    }
}
