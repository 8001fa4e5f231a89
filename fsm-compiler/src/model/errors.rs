//! `on error`, and the blocks whose errors it may take.

use super::endings::Ending;
use super::{EventType, Model, Occasion};
use crate::diagnostics::Diagnostics;
use crate::ids::SnippetId;
use crate::rust::{Pattern, Token, text, token};
use crate::syntax::ast;
use fsm_chart::{Block, NodeId, Raise, Raised, Times, Tree, Trigger};

impl Model {
    /// What follows the word `error` in an `on error`: nothing, or brackets. Returns `None` for any
    /// other pattern, and for an event that is called `error`.
    pub fn after_error<'p>(&self, pattern: &'p Pattern) -> Option<&'p [Token]> {
        let (word, rest) = token::unwrapped(&pattern.tokens).split_first()?;
        let is_event = match self.event_type {
            EventType::Foreign(_) => !self.is_fallible(),
            _ => self.event("error").is_some(),
        };
        let fits = matches!(rest, [] | [_]) && rest.iter().all(Token::is_parens);
        (word.is("error") && fits && !is_event).then_some(rest)
    }

    /// The parser reads `on error` as an event's pattern. If this transition is an `on error`, this
    /// corrects its trigger, and returns the errors that it accepts and its text.
    pub(super) fn resolve_error(
        &self,
        ast: &mut ast::Transition,
        found: &mut Diagnostics,
    ) -> Option<(Ending, String)> {
        let rest = self.after_error(ast.pattern.as_ref().filter(|_| ast.child.is_none())?)?;
        let (mut ending, written) = (Ending::any(), text(rest));
        if !self.is_fallible() && !self.lost.declarations {
            error!(
                found,
                ast.site, "`on error` needs an error type; declare `error: Type;` in the machine"
            );
        }
        let pattern = match rest.first().map(|list| (list, token::list(list.contents()))) {
            None => None,
            Some((_, patterns)) if patterns.len() == 1 => {
                ending.narrow(Pattern::coverage_of_whole(patterns[0]));
                Some(Pattern::new(patterns[0]))
            }
            Some((list, _)) => {
                error!(
                    found,
                    list.site(),
                    "expected one pattern for the error, as in `on error(why)`, or write `on error` alone"
                );
                ending.is_doubtful = true;
                Some(Pattern::new(rest))
            }
        };
        (ast.trigger, ast.pattern) = (Trigger::Error, pattern);
        Some((ending, written))
    }

    /// Whether an `enter`, an `exit`, an `update` or a `do` that stays may end with an error.
    pub fn block_may_fail(&self, block: Option<SnippetId>) -> bool {
        self.is_fallible() && block.is_some_and(|snippet| self[snippet].code.block_may_fail())
    }

    /// Adds a `Raised::Error` to each block that may fail, so that a search can follow the error to
    /// an `on error`.
    pub(super) fn mark_failing_blocks(&mut self) {
        if !self.has_step(Occasion::Error) {
            return;
        }
        for state in self.tree.states() {
            for (snippet, block) in self.failing_blocks(state) {
                let error = Raise { what: Raised::Error(state, block), times: Times::AtMostOnce };
                self.snippets[snippet.index()].raises.push(error);
            }
        }
    }

    fn failing_blocks(&self, state: NodeId) -> Vec<(SnippetId, Block)> {
        let declared = &self[state];
        let branches = declared.transitions.flat_map(|id| &self[id].branches);
        let staying = branches
            .filter(|branch| branch.target.is_none())
            .map(|branch| (branch.action, Block::Do));
        [
            (declared.enter, Block::Enter),
            (declared.exit, Block::Exit),
            (declared.update, Block::Update),
        ]
        .into_iter()
        .chain(staying)
        .filter(|&(snippet, _)| self.block_may_fail(snippet))
        .filter_map(|(snippet, block)| Some((snippet?, block)))
        .collect()
    }
}
