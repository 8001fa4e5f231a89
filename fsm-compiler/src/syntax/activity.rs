//! `task` and `listen`.

use super::ast::{Activity, Part};
use super::{Parsed, Parser};
use crate::rust::{Attrs, Token};

impl<'t> Parser<'t> {
    pub(super) fn activity(
        &mut self,
        word: &Token,
        attrs: Attrs,
        all: &mut Vec<Activity>,
    ) -> Parsed {
        let (listens, event) = (word.is("listen"), self.wrapping_path().to_vec());
        let future = self.code("a future, as in `Dialed = net.dial()`", &["if"])?;
        let mut guard = None;
        if let Some(word) = self.eat_if(|token| token.is("if")) {
            if !listens {
                fail!(
                    self,
                    word.site(),
                    "a task starts whenever its state is entered; put the guard on the way in, or \
                     the task in a state of its own"
                );
            }
            self.guard(&mut guard)?;
        }
        all.push(Activity { attrs, site: word.site(), listens, event, future, guard });
        if matches!(self.last(), Some(last) if last.is_braces()) && !self.is_at(",") {
            return Ok(());
        }
        self.semicolon()
    }

    /// What stands before an `=`, if that is a path.
    fn wrapping_path(&mut self) -> &'t [Token] {
        let (rest, mut after_word) = (self.rest(), false);
        for len in 0..rest.len() {
            if rest[len].is("=") && after_word {
                self.cursor.position += len;
                self.note(Part::Expression, self.position() - len);
                self.advance();
                return rest.split_at(len).0;
            }
            let is_word = rest[len].ident().is_some() || rest[len].is_invisible_group();
            if is_word && after_word || !is_word && !rest[len].is_any(&["::", "<", ">"]) {
                break;
            }
            after_word = is_word;
        }
        &[]
    }
}
