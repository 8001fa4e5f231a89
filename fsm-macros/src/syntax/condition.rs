//! A claim's condition: states' names joined with `!`, `&&` and `||`.

use super::cursor::{Parsed, error};
use crate::rust::{Condition, Token, token};

const ADVICE: &str = "a claim joins states' names with `&&`, `||` and `!`, no more";

pub(super) fn of_claim(tokens: &[Token]) -> Parsed<Condition> {
    let tokens = token::unwrapped(tokens);
    for (operator, join) in [("||", Condition::Any as fn(_) -> _), ("&&", Condition::All)] {
        let parts = token::split(tokens, operator);
        if parts.len() == 1 {
            continue;
        }
        let mut conditions = Vec::new();
        for part in parts {
            if part.is_empty() {
                return error(token::site(tokens), ADVICE);
            }
            conditions.push(of_claim(part)?);
        }
        return Ok(join(conditions));
    }
    let (mut operand, mut is_negated) = (tokens, false);
    while operand.len() > 1 && operand[0].is("!") {
        (operand, is_negated) = (&operand[1..], !is_negated);
    }
    let condition = match operand {
        [group] if (group.is_parens() || group.is_fragment) && !group.children().is_empty() => {
            of_claim(group.children())?
        }
        [only] => match only.name() {
            Some(name) => Condition::State(name),
            None => return error(token::site(tokens), ADVICE),
        },
        _ => return error(token::site(tokens), ADVICE),
    };
    Ok(if is_negated { Condition::Not(Box::new(condition)) } else { condition })
}
