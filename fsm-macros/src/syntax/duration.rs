//! Duration literals, such as `250ms` and `1.5s`.

use super::ast::Delay;
use super::cursor::{Parsed, error};
use crate::rust::Code;
use crate::rust::token::Token;
use std::time::Duration;

const SECOND: u128 = 1_000_000_000;
const UNITS: [(&str, u128); 6] = [
    ("ns", 1),
    ("us", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("min", 60 * SECOND),
    ("h", 3600 * SECOND),
];

pub(super) fn delay(tokens: &[Token]) -> Parsed<Delay> {
    let is_number = |t: &Token| t.is_literal() && t.text.starts_with(|c: char| c.is_ascii_digit());
    let literal = match tokens {
        [only] if is_number(only) => Some(literal(only)?),
        [minus, number] if minus.is("-") && is_number(number) => {
            return error(minus.site(), "a duration can't be negative; remove the `-`");
        }
        [number, unit] if is_number(number) && unit.ident().is_some() => {
            let message = format!("write the unit without a space: `{}{}`", number.text, unit.text);
            return error(number.site().to(unit.site()), message);
        }
        _ => {
            let has_unit = |t: &&Token| is_number(t) && literal(t).is_ok();
            if let Some(literal) = tokens.iter().find(has_unit) {
                let message = "a literal with a unit stands alone; in an expression, write it like \
                               `Duration::from_millis(250)`";
                return error(literal.site(), message);
            }
            None
        }
    };
    Ok(Delay { code: Code::expression(tokens), literal })
}

/// Works in whole nanoseconds, so that `0.1s` is exact.
fn literal(token: &Token) -> Parsed<Duration> {
    let text = token.text.replace('_', "");
    let split = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, unit) = text.split_at(split);
    let Some((_, scale)) = UNITS.iter().find(|(name, _)| *name == unit) else {
        let message =
            format!("a duration's unit is `ns`, `us`, `ms`, `s`, `min` or `h`, as in `{number}ms`");
        return error(token.site(), message);
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = fraction.trim_end_matches('0');
    let scaled =
        format!("{whole}{fraction}").parse().ok().and_then(|n: u128| n.checked_mul(*scale));
    let divisor = u32::try_from(fraction.len()).ok().and_then(|digits| 10u128.checked_pow(digits));
    let too_long = || error(token.site(), "this is too long for a `Duration`; shorten it");
    let (Some(scaled), Some(divisor)) = (scaled, divisor) else { return too_long() };
    if scaled % divisor != 0 {
        return error(token.site(), "a `Duration` counts whole nanoseconds; round this");
    }
    let nanos = scaled / divisor;
    match u64::try_from(nanos / SECOND) {
        Ok(seconds) => Ok(Duration::new(seconds, (nanos % SECOND) as u32)),
        Err(_) => too_long(),
    }
}
