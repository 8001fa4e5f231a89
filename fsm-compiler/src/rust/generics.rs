//! Generic parameters and their bounds, and which of them a type needs.

use super::token::{self, Token};

#[derive(Default)]
pub struct Generics {
    pub params: Vec<Param>,
    pub bounds: Vec<Bound>,
    /// The predicates after `where`, with a comma after each.
    pub predicates: Vec<Token>,
}

pub struct Param {
    pub kind: ParamKind,
    /// Without any `'`.
    pub name: String,
    /// The parameter as a generic argument, such as `T` or `'a`.
    pub argument: Vec<Token>,
    /// As declared, but for its default.
    pub declared: Vec<Token>,
    pub default: Vec<Token>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    Lifetime,
    Type,
    Const,
}

/// One `Type: Trait`, from the parameter list or the `where` clause.
pub struct Bound {
    pub bounded: Vec<Token>,
    pub bound: Vec<Token>,
}

/// For each parameter, whether it is in the set.
pub type ParamSet = Vec<bool>;

impl Generics {
    pub fn set(&self, has_all: bool) -> ParamSet {
        vec![has_all; self.params.len()]
    }

    /// Adds the parameters that these tokens mention, and says whether there are any.
    pub fn add_mentioned(&self, tokens: &[Token], set: &mut [bool]) -> bool {
        let mut any = false;
        for (param, is_in_set) in self.params.iter().zip(set) {
            if param.is_in(tokens) {
                (*is_in_set, any) = (true, true);
            }
        }
        any
    }

    /// Whether the set has every parameter that these tokens mention.
    pub fn covers(&self, set: &[bool], tokens: &[Token]) -> bool {
        self.params.iter().zip(set).all(|(param, &is_in_set)| is_in_set || !param.is_in(tokens))
    }

    /// Whether a type with these parameters takes the bound. Rust would reject any other extra
    /// parameter as unused, so a bound that needs one is left to the machine.
    pub fn applies(&self, bound: &Bound, set: &[bool]) -> bool {
        !self.covers(&self.set(false), &bound.bounded)
            && self.covers(set, &bound.bounded)
            && self.covers(set, &bound.bound[..bound.outputs_start()])
    }

    /// Adds what the bounds pin down, as `T` in `Iterator<Item = T>`.
    pub fn complete(&self, set: &mut [bool]) {
        let mut has_grown = true;
        while has_grown {
            has_grown = false;
            for bound in &self.bounds {
                let outputs = &bound.bound[bound.outputs_start()..];
                if self.applies(bound, set) && !self.covers(set, outputs) {
                    has_grown = self.add_mentioned(outputs, set);
                }
            }
        }
    }
}

impl Bound {
    fn outputs_start(&self) -> usize {
        token::position(&self.bound, &["=", "->"]).unwrap_or(self.bound.len())
    }
}

impl Param {
    fn is_in(&self, tokens: &[Token]) -> bool {
        let mut previous = "";
        for token in tokens {
            let is_lifetime = previous == "'";
            let fits = is_lifetime == (self.kind == ParamKind::Lifetime) && previous != "::";
            if fits && token.is(&self.name) || self.is_in(token.contents()) {
                return true;
            }
            previous = &token.text;
        }
        false
    }
}
