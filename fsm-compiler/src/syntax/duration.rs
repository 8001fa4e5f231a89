//! Duration literals, such as `250ms` and `1.5s`.

use super::ast::Delay;
use super::{Parsed, Parser};
use crate::rust::{Code, Name, Token};
use std::time::Duration;

const SECOND: u128 = 1_000_000_000;

enum Literal<'t> {
    Valid(Duration),
    /// With the number before it.
    UnknownUnit(&'t str),
    TooLong,
    TooFine,
}

impl Parser<'_> {
    pub(super) fn delay(
        &mut self,
        name: Option<Name>,
        repeats: bool,
        tokens: &[Token],
    ) -> Parsed<Delay> {
        let literal = match tokens {
            [only] if is_number(only) => match literal(&only.text) {
                Literal::Valid(Duration::ZERO) if repeats => fail!(
                    self,
                    only.site(),
                    "`every` with no time between would never end; lengthen it, or use `on update`"
                ),
                Literal::Valid(duration) => Some(duration),
                Literal::UnknownUnit(number) => fail!(
                    self,
                    only.site(),
                    "a duration's unit is `ns`, `us`, `ms`, `s`, `min`, `h` or `d`, as in `{number}ms`"
                ),
                Literal::TooLong => {
                    fail!(self, only.site(), "this is too long for a `Duration`; shorten it")
                }
                Literal::TooFine => {
                    fail!(self, only.site(), "a `Duration` counts whole nanoseconds; round this")
                }
            },
            [minus, number] if minus.is("-") && is_number(number) => {
                fail!(self, minus.site(), "a duration can't be negative; remove the `-`")
            }
            [number, unit] if is_number(number) && unit.ident().is_some() => {
                let site = number.site().to(unit.site());
                fail!(self, site, "write the unit without a space: `{}{}`", number.text, unit.text)
            }
            _ => {
                for token in tokens {
                    if is_number(token) && matches!(literal(&token.text), Literal::Valid(_)) {
                        fail!(
                            self,
                            token.site(),
                            "a literal with a unit stands alone; in an expression, write it like \
                             `Duration::from_millis(250)`"
                        );
                    }
                }
                None
            }
        };
        Ok(Delay {
            vis: Vec::new(),
            name,
            repeats,
            code: Code::expression(tokens, self.macros),
            literal,
        })
    }
}

fn is_number(token: &Token) -> bool {
    token.is_literal() && token.text.as_bytes()[0].is_ascii_digit()
}

/// Works in whole nanoseconds, so that `0.1s` is exact.
fn literal(text: &str) -> Literal<'_> {
    let (bytes, mut len) = (text.as_bytes(), 0);
    while len < bytes.len() && matches!(bytes[len], b'0'..=b'9' | b'.' | b'_') {
        len += 1;
    }
    let scale = match &bytes[len..] {
        b"ns" => 1,
        b"us" => 1_000,
        b"ms" => 1_000_000,
        b"s" => SECOND,
        b"min" => 60 * SECOND,
        b"h" => 3600 * SECOND,
        b"d" => 24 * 3600 * SECOND,
        _ => return Literal::UnknownUnit(&text[..len]),
    };
    // Zeros at the end of a fraction wait until another digit shows that they count.
    let (mut scaled, mut divisor, mut zeros, mut in_fraction) = (0u128, 1u128, 0, false);
    for &byte in &bytes[..len] {
        match byte {
            b'_' => {}
            b'.' => in_fraction = true,
            b'0' if in_fraction => zeros += 1,
            _ => {
                let shift = 10u128.saturating_pow(std::mem::take(&mut zeros) + 1);
                scaled = scaled.saturating_mul(shift).saturating_add((byte - b'0') as u128 * scale);
                divisor = divisor.saturating_mul(if in_fraction { shift } else { 1 });
            }
        }
    }
    let nanos = scaled / divisor;
    if scaled == u128::MAX || divisor == u128::MAX || nanos / SECOND > u64::MAX as u128 {
        Literal::TooLong
    } else if scaled % divisor != 0 {
        Literal::TooFine
    } else {
        Literal::Valid(Duration::new((nanos / SECOND) as u64, (nanos % SECOND) as u32))
    }
}
