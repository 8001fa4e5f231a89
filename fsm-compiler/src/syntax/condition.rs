//! The condition of a claim or a pause: states' names joined with `!`, `&&` and `||`.

use super::{Parsed, Parser};
use crate::rust::{Condition, Token, token};

const ADVICE: &str =
    "only states can be asked about here; write their names, joined with `&&`, `||` and `!`";

impl Parser<'_> {
    pub(super) fn condition(&mut self, tokens: &[Token]) -> Parsed<Condition> {
        let tokens = token::unwrapped(tokens);
        let is_any = token::position(tokens, &["||"]).is_some();
        let parts = token::split(tokens, if is_any { "||" } else { "&&" });
        if parts.len() > 1 {
            let mut conditions = Vec::new();
            for &part in &parts {
                if part.is_empty() {
                    fail!(self, token::site(tokens), "{ADVICE}");
                }
                conditions.push(self.condition(part)?);
            }
            return Ok(if is_any {
                Condition::Any(conditions)
            } else {
                Condition::All(conditions)
            });
        }
        let (mut operand, mut is_negated) = (tokens, false);
        while operand.len() > 1 && operand[0].is("!") {
            (operand, is_negated) = (&operand[1..], !is_negated);
        }
        let [only] = operand else { fail!(self, token::site(tokens), "{ADVICE}") };
        let condition = match only.name() {
            Some(name) => Condition::State(name),
            None if (only.is_parens() || only.is_fragment) && !only.contents().is_empty() => {
                self.condition(only.contents())?
            }
            None => fail!(self, token::site(tokens), "{ADVICE}"),
        };
        Ok(if is_negated { Condition::Not(Box::new(condition)) } else { condition })
    }
}
