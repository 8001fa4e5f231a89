//! Reads a guard as a condition on states, so that proofs can tell when the guard holds.

use super::Reader;
use crate::rust::{Condition, Verb};
use syn::{BinOp, Expr, UnOp};

impl Reader<'_> {
    /// As much of a guard as `is_in!` decides.
    pub(super) fn condition(&mut self, expr: &Expr) -> Condition {
        match expr {
            Expr::Paren(inner) => self.condition(&inner.expr),
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => match self.condition(&not.expr) {
                Condition::Unknown => Condition::Unknown,
                Condition::Not(inner) => *inner,
                inner => Condition::Not(Box::new(inner)),
            },
            Expr::Binary(pair) if matches!(pair.op, BinOp::And(_) | BinOp::Or(_)) => {
                match (self.condition(&pair.left), self.condition(&pair.right), pair.op) {
                    (Condition::All(mut parts), last, BinOp::And(_)) => {
                        parts.push(last);
                        Condition::All(parts)
                    }
                    (Condition::Any(mut parts), last, BinOp::Or(_)) => {
                        parts.push(last);
                        Condition::Any(parts)
                    }
                    (first, last, BinOp::And(_)) => Condition::All(vec![first, last]),
                    (first, last, _) => Condition::Any(vec![first, last]),
                }
            }
            Expr::Macro(call) => {
                match (self.fragment_expression(&call.mac), self.outline.spot_of(&call.mac)) {
                    (Some(inner), _) => self.condition(&inner),
                    (None, Some(spot)) if self.verb(&call.mac) == Some(Verb::IsIn) => {
                        match spot.token.contents() {
                            [state] => state.name().map_or(Condition::Unknown, Condition::State),
                            _ => Condition::Unknown,
                        }
                    }
                    _ => Condition::Unknown,
                }
            }
            _ => Condition::Unknown,
        }
    }
}
