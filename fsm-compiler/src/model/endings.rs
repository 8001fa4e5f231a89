//! Resolves the patterns in `on done(…)` and in `on child.done(…)`, which name final states.

use super::{EventType, Model, Unpack};
use crate::diagnostics::{Diagnostics, Suggestion, closest};
use crate::ids::{SnippetIds, UnpackIds};
use crate::rust::calls::lone_variant;
use crate::rust::{Coverage, Name, Pattern, Token, token};
use fsm_chart::{Accepts, ChildId, NodeId, Rules, Tree};
use proc_macro2::Ident;

/// What the pattern of an `on done`, an `on child.done` or an `on error` accepts. `resolve.rs`
/// copies it into the `Transition`.
pub(super) struct Ending {
    pub finals: Vec<NodeId>,
    pub accepts: Accepts,
    pub bare_words: Vec<Ident>,
    pub is_doubtful: bool,
}

impl Ending {
    pub fn any() -> Self {
        Ending {
            finals: Vec::new(),
            accepts: Accepts::All,
            bare_words: Vec::new(),
            is_doubtful: false,
        }
    }

    pub fn narrow(&mut self, coverage: Coverage) {
        match coverage {
            Coverage::Some => self.accepts = Accepts::Some,
            Coverage::All(mut words) if self.accepts != Accepts::Some && !words.is_empty() => {
                self.accepts = Accepts::AllIfWordsBind;
                self.bare_words.append(&mut words);
            }
            Coverage::All(_) => {}
        }
    }
}

impl Model {
    /// The brackets of `done(…)`. Returns `None` for any other pattern, and for an event that is
    /// called `done`.
    pub fn named_finals<'p>(&self, pattern: &'p Pattern) -> Option<&'p Token> {
        let [word, list] = token::unwrapped(&pattern.tokens) else { return None };
        if !word.is("done") || !list.is_parens() {
            return None;
        }
        let is_event = match (&self.event_type, list.contents()) {
            (EventType::Foreign(_), [first, ..]) => {
                !matches!(self.node(first.word()), Some(state) if self.tree.is_final(state))
            }
            (EventType::Foreign(_), []) => true,
            _ => self.event("done").is_some(),
        };
        if is_event { None } else { Some(list) }
    }

    pub(super) fn own_ending(
        &mut self,
        source: NodeId,
        list: &Token,
        found: &mut Diagnostics,
    ) -> Ending {
        let (mut ending, reported) = (Ending::any(), found.0.len());
        if list.contents().is_empty() {
            error!(found, list.site(), "name a final state in here, or write `on done` alone");
        }
        for &item in &token::list(list.contents()) {
            let (name, fields) = match token::unwrapped(item) {
                [name] => (name.name(), None),
                [name, fields] if fields.is_braces() => (name.name(), Some(fields)),
                _ => (None, None),
            };
            let Some(name) = name else {
                let site = if item.is_empty() { list.site() } else { token::site(item) };
                error!(
                    found,
                    site, "expected a final state, such as `Passed` or `Built {{ path }}`"
                );
                continue;
            };
            let Some(state) = self.final_of(source, &name, &ending.finals, found) else {
                ending.is_doubtful = true;
                continue;
            };
            ending.finals.push(state);
            if let Some(fields) = fields {
                for &field in &token::list(fields.contents()) {
                    self.add_unpack(state, field, &mut ending, found);
                }
            }
        }
        ending.is_doubtful |= found.0.len() > reported;
        ending
    }

    /// The final state of this name, if it is one that makes `source` done.
    fn final_of(
        &self,
        source: NodeId,
        name: &Name,
        earlier: &[NodeId],
        found: &mut Diagnostics,
    ) -> Option<NodeId> {
        let Some(state) = self.node(&name.text) else {
            self.report_unknown_state(name, found);
            return None;
        };
        let region = self.tree.parent(state);
        let decides = !self.tree.all_deciding(source, &mut |deciding| deciding != region);
        if !decides || !self.tree.is_final(state) {
            error!(
                found,
                name.site(),
                "`{name}` doesn't make `{}` done; name a `final state` directly in it, or in one of its regions",
                self.name(source)
            );
            return None;
        }
        for &rival in earlier {
            if self.tree.parent(rival) == region {
                error!(
                    found,
                    name.site(),
                    "`{}` ends in one state, and `{}` is named already; write an `on done` for each",
                    self.name(region),
                    self.name(rival)
                );
                return None;
            }
        }
        Some(state)
    }

    fn add_unpack(
        &mut self,
        state: NodeId,
        tokens: &[Token],
        ending: &mut Ending,
        found: &mut Diagnostics,
    ) {
        let (name, pattern, is_shorthand) = match tokens {
            [dots] if dots.is("..") => return,
            [name] => (name.name(), tokens, true),
            [name, colon, pattern @ ..] if colon.is(":") && !pattern.is_empty() => {
                (name.name(), pattern, false)
            }
            _ => (None, tokens, false),
        };
        let Some(name) = name else {
            let site =
                if tokens.is_empty() { self.name(state).site() } else { token::site(tokens) };
            return error!(
                found,
                site,
                "expected `field` or `field: pattern`; it is lent as the state's own fields are"
            );
        };
        let Some(field) = self.own_field(state, &name.text) else {
            let mut known = Vec::new();
            for field in self[state].fields {
                known.push(self[field].name.text.as_str());
            }
            return error!(
                found,
                name.site(),
                "`{}` has no field `{name}`; {}",
                self.name(state),
                Suggestion(
                    closest(&name.text, &known),
                    format_args!("declare it there with `let {name}: Type;`")
                )
            );
        };
        if !is_shorthand {
            ending.narrow(Pattern::coverage_of_whole(pattern));
        }
        self.unpacks.push(Unpack { field, pattern: Pattern::new(pattern), is_shorthand });
    }

    /// Notes in each of a transition's snippets which patterns of `on done(…)` bind a name that the
    /// snippet uses.
    pub(super) fn lend_unpacked(&mut self, unpacks: UnpackIds, snippets: SnippetIds) {
        for unpack in unpacks {
            for snippet in &mut self.snippets[snippets.start..snippets.end] {
                let pattern = &self.unpacks[unpack.index()].pattern;
                let mut is_named = false;
                for binding in &pattern.bindings {
                    is_named |= snippet.code.names(&binding.name.text);
                }
                for name in &pattern.constants {
                    is_named |= snippet.code.names(&name.text);
                }
                if is_named {
                    snippet.unpacked.push(unpack);
                }
            }
        }
    }

    /// Only rustc knows the child's states, so this checks no more than the pattern's shape.
    pub(super) fn child_ending(
        &self,
        child: ChildId,
        pattern: &Pattern,
        found: &mut Diagnostics,
    ) -> Ending {
        let (mut ending, name) = (Ending::any(), self.child_name(child));
        if !pattern.key.is_empty() {
            ending.narrow(Pattern::coverage_of_whole(&pattern.key));
            if self[child].key.is_none() {
                error!(
                    found,
                    token::site(&pattern.key),
                    "`{name}` is a single child, with no key; write `{name}.done`"
                );
            }
        }
        if pattern.tokens.is_empty() {
            return ending;
        }
        for &alternative in &pattern.alternatives() {
            match (alternative, lone_variant(alternative)) {
                ([any], _) if any.is("_") => {}
                ([lone], Some(_)) if !matches!(lone.name(), Some(name) if name.looks_constant()) => {
                    error!(
                        found,
                        lone.site(),
                        "a lone name never binds; for the child's parts write `{} @ _`",
                        lone.text
                    )
                }
                ([_], Some(_)) => ending.narrow(Coverage::Some),
                ([_, fields], Some(_)) if fields.is_braces() => ending.narrow(Coverage::Some),
                _ => error!(
                    found,
                    if alternative.is_empty() { pattern.site() } else { token::site(alternative) },
                    "expected a final state of the child, bare, such as `Passed` or `Failed {{ reason }}`"
                ),
            }
        }
        ending
    }
}
