//! Macro calls: the chart's own, the standard library's, a block's own, and unknown ones.

use super::{Read, Reader, Value};
use crate::rust::{ChildCall, Condition, Gives, MacroCall, Role, Token, Verb, token};
use fsm_chart::Times;

/// How one of the standard library's macros takes its arguments. None of them returns, awaits, or
/// runs an argument twice.
enum Standard {
    /// This many expressions, then a format string with its arguments.
    Format(usize, Gives),
    Expressions,
    Matches,
    /// Nothing in it runs.
    Inert,
}

fn standard(name: &Token) -> Option<Standard> {
    Some(match name.text.as_bytes() {
        b"format" | b"format_args" => Standard::Format(0, Gives::Unknown),
        b"print" | b"println" | b"eprint" | b"eprintln" => Standard::Format(0, Gives::Nothing),
        b"panic" | b"todo" | b"unimplemented" | b"unreachable" => Standard::Format(0, Gives::Never),
        b"write" | b"writeln" => Standard::Format(1, Gives::Unknown),
        b"assert" | b"debug_assert" => Standard::Format(1, Gives::Nothing),
        b"assert_eq" | b"assert_ne" | b"debug_assert_eq" | b"debug_assert_ne" => {
            Standard::Format(2, Gives::Nothing)
        }
        b"dbg" | b"vec" => Standard::Expressions,
        b"matches" => Standard::Matches,
        b"cfg" | b"concat" | b"env" | b"file" | b"include_bytes" | b"include_str" | b"line"
        | b"module_path" | b"option_env" | b"stringify" => Standard::Inert,
        _ => return None,
    })
}

impl<'t> Reader<'t> {
    pub(super) fn is_at_macro_call(&self) -> bool {
        self.is_at("!") && self.is_ahead(1, |group| group.inner.is_some())
    }

    /// Reads the `!(…)` after `path`, which ends with `name`.
    pub(super) fn macro_call(&mut self, path: &'t [Token], name: &'t Token) -> Read<Value> {
        let arguments = self.ahead(1)?;
        self.at += 2;
        let (place, is_bare) = (self.place, path.len() == 1 && path[0].inner.is_none());
        let is_own = is_bare && self.own_macros.iter().any(|own| own.word() == name.word());
        let is_standard = match token::unwrapped(path) {
            [_] => !is_own,
            [root, _, _] | [_, root, _, _] => root.is_any(&["alloc", "core", "std"]),
            _ => false,
        };
        let verb = if is_bare && !is_own { self.chart_macros.verb(name) } else { None };
        let value = match (verb, standard(name)) {
            (Some(Verb::IsIn), _) => self.is_in(name, arguments),
            (Some(verb), _) => self.chart_macro(verb, name, arguments),
            (None, Some(kind)) if is_standard => self.standard_macro(&kind, arguments),
            _ => self.unknown_macro(name, arguments),
        };
        self.place = place;
        Some(value)
    }

    fn call_of(&self, verb: Verb, name: &Token, arguments: &Token) -> MacroCall {
        let (site, mut locals) = (name.site().to(arguments.site()), Vec::new());
        for local in if verb.calls_a_child() { &self.scope[..] } else { &[] } {
            locals.push(local.name.text.clone());
        }
        let arguments = token::unwrapped(arguments.children()).to_vec();
        MacroCall { verb, site, arguments, times: self.place.times, locals }
    }

    /// Whether the three tokens just read are a whole statement, or end the chart's block.
    fn is_ignored(&self) -> bool {
        let starts = match &self.tokens[..self.at - 3] {
            [.., before] => before.is(";") || before.is_braces() || before.is_brackets(),
            [] => true,
        };
        starts
            && (self.is_at(";")
                || self.tokens[self.at - 1].is_braces() && !self.is_at_end() && !self.is_at(".")
                || self.is_at_end() && std::ptr::eq(self.tokens, self.outermost_block))
    }

    fn chart_macro(&mut self, verb: Verb, name: &'t Token, arguments: &'t Token) -> Value {
        let is_for_each = verb == Verb::Send
            && matches!(ChildCall::of(arguments.children()), Some(call) if call.is_for_each());
        let is_ignored = is_for_each || verb == Verb::Send && self.is_ignored();
        self.mark(name, if is_ignored { Role::IgnoredSend } else { Role::Call(verb) });
        if is_for_each {
            self.place.times = Times::Any;
        }
        // Its argument runs first, and may leave the block.
        if !verb.names_a_timer() {
            self.inside(arguments, Reader::expressions);
        }
        let facts = &self.facts;
        if facts.question_mark.is_some() || !facts.returns.is_empty() || facts.is_opaque {
            self.under_condition();
        }
        self.facts.calls.push(self.call_of(verb, name, arguments));
        Value::of(if verb.calls_a_child() && !is_ignored { Gives::Unknown } else { Gives::Nothing })
    }

    fn is_in(&mut self, name: &'t Token, arguments: &'t Token) -> Value {
        self.mark(name, Role::Call(Verb::IsIn));
        self.facts.is_in.push(self.call_of(Verb::IsIn, name, arguments));
        let state = match arguments.children() {
            [state] => state.name(),
            _ => None,
        };
        Value {
            condition: state.map_or(Condition::Unknown, Condition::State),
            gives: Gives::Unknown,
        }
    }

    fn standard_macro(&mut self, kind: &Standard, arguments: &'t Token) -> Value {
        self.under_condition();
        let read: fn(&mut Self) -> Read<Value> = match kind {
            Standard::Format(0, _) => |reader| reader.format_arguments(0),
            Standard::Format(1, _) => |reader| reader.format_arguments(1),
            Standard::Format(..) => |reader| reader.format_arguments(2),
            Standard::Expressions => Reader::expressions,
            Standard::Matches => Reader::matches_arguments,
            Standard::Inert => return Value::UNKNOWN,
        };
        self.inside(arguments, read);
        Value::of(if let Standard::Format(_, gives) = kind { *gives } else { Gives::Unknown })
    }

    fn format_arguments(&mut self, before: usize) -> Read<Value> {
        let (mut format, mut given, mut count) = (None, Vec::new(), 0);
        while !self.is_at_end() {
            if count == before {
                format = self.peek();
            } else if count > before && self.text_ahead(1) == b"=" {
                given.push(self.next()?.word());
                self.at += 1;
            }
            self.any_expression()?;
            count += 1;
            if !self.eat(",") {
                break;
            }
        }
        if let Some(format) = format {
            self.use_captures(format, &given, !self.place.is_unsure);
        }
        Some(Value::UNKNOWN)
    }

    fn matches_arguments(&mut self) -> Read<Value> {
        self.any_expression()?;
        self.expect(",")?;
        self.pattern_and_guard()?;
        self.eat(",");
        Some(Value::UNKNOWN)
    }

    fn unknown_macro(&mut self, name: &Token, arguments: &'t Token) -> Value {
        self.assume_the_worst();
        if std::ptr::eq(self.tokens, self.outermost_block) || self.is_in_open_fragment {
            let words = &mut self.facts.macro_words;
            token::walk(arguments.children(), &mut |token| {
                words.extend(token.name().map(|name| name.text))
            });
        }
        // It may be one of the block's own, or call one.
        for call in &self.own_calls {
            self.facts.calls.push(call.clone());
        }
        (self.place.is_unsure, self.place.times) = (true, Times::Any);
        // Another macro may put its arguments in a closure, where a `return` is not ours to change.
        self.place.trusts_returns &= name.is_any(&["select", "select_biased"]);
        let (skips, keys) = (self.skips, self.json_keys.len());
        if name.is("json") {
            super::scope::add_keys(arguments.children(), &mut self.json_keys);
        }
        self.inside(arguments, Reader::statements_or_list);
        if self.skips > skips {
            self.use_every_word(arguments.children());
        }
        self.json_keys.truncate(keys);
        Value::of(if name.is("bail") { Gives::Never } else { Gives::Unknown })
    }

    /// What most macros take.
    fn statements_or_list(&mut self) -> Read<Value> {
        while !self.is_at_end() {
            let start = self.at;
            if self.statement().is_none() && (self.at == start || !self.is_at(",")) {
                return None;
            }
            self.eat(",");
        }
        Some(Value::UNKNOWN)
    }

    /// The body sees the variables here, but runs wherever the macro is called.
    pub(super) fn macro_definition(&mut self) -> Read {
        let (name, rules) = (self.ahead(2)?, self.ahead(3)?);
        self.at += 4;
        self.eat(";");
        self.own_macros.push(name);
        let (first, was_opaque, skips) = (self.facts.calls.len(), self.facts.is_opaque, self.skips);
        (self.place.is_unsure, self.place.times) = (true, Times::Any);
        self.place.trusts_returns = false;
        let mut after_arrow = false;
        for token in rules.children() {
            if after_arrow {
                self.inside(token, Reader::statements);
            }
            after_arrow = token.is("=>");
        }
        (self.facts.is_opaque, self.skips) = (was_opaque, skips);
        self.own_calls.extend_from_slice(&self.facts.calls[first..]);
        Some(())
    }
}
