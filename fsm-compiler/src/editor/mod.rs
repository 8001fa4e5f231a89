//! What rust-analyzer gets in place of the functions' bodies. It never runs, and no build sees it.
//!
//! The real expansion is a poor guide for an editor: a target becomes an id, a block is lent only
//! the fields that it already names, and a chart with a mistake has no bodies. Here every name is a
//! path, and all code has all that it may see. Where a type isn't known, it is the undeclared
//! `__Unknown`, of which rust-analyzer reports nothing.
//!
//! To complete a word, it expands the chart again with a marker in that word, and expects the word
//! at the same offset in both. So the view comes first, and nothing in it depends on a later token.

mod links;
mod transitions;

use crate::model::Model;
use crate::program::{Completeness, EventType, Layout, Program};
use crate::rust::{Code, Condition, Name, Role, Token};
use crate::syntax::ast::{ClaimKind, Field, Machine, State};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{Kind, MACHINE, NodeId};
use links::Link;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// These are parsed, since a template can't hold a `$`. The glob reaches only a leading name.
const MACROS: &str = "
    macro_rules! __message {
        ($of:ident, $name:ident) => { { use $of::*; $name } };
        ($of:ident, $name:ident($($all:tt)*)) => { ({ use $of::*; $name })($($all)*) };
        ($of:ident, $name:ident { $($all:tt)* }) => { { use $of::*; $name { $($all)* } } };
        ($of:ident, $($all:tt)*) => { { use $of::*; $($all)* } };
    }
    /// Whether this state is active.
    macro_rules! is_in { ($($state:tt)*) => { { let __Id::$($state)* { .. }; true } } }
    /// Queues an event, which is offered once this step is over.
    macro_rules! raise { ($($event:tt)*) => { { __message!(__Event, $($event)*); } } }";
const OUTPUT_MACROS: &str = "
    /// Hands an output to the caller.
    macro_rules! emit { ($($output:tt)*) => { { __message!(__Output, $($output)*); } } }";
const CHILD_MACROS: &str = "
    /// `send!(child, event)` offers an event to a child, and gives the `Outcome`.
    macro_rules! send { ($($all:tt)*) => { { ($($all)*); __any::<__Outcome<__Unknown>>() } } }
    /// `start!(children[key], arguments)` starts a child, or gives the arguments back.
    macro_rules! start { ($($all:tt)*) => { { ($($all)*); __any::<::core::result::Result<(), __Unknown>>() } } }
    /// `stop!(children[key])` stops a child, and gives its parts.
    macro_rules! stop { ($($all:tt)*) => { { ($($all)*); __any::<::core::option::Option<__Unknown>>() } } }";
const TIMER_MACROS: &str = "
    /// Starts this timer afresh.
    macro_rules! restart { ($($timer:tt)*) => { { let __Timer::$($timer)* { .. }; } } }
    /// Turns this timer off.
    macro_rules! cancel { ($($timer:tt)*) => { { let __Timer::$($timer)* { .. }; } } }";

struct View<'v> {
    out: &'v mut Writer,
    model: &'v Model,
    layout: &'v Layout<'v>,
    /// The state being written, after those around it.
    path: Vec<(NodeId, &'v State)>,
    /// What the transition being written has in its `on done(…)`.
    finals: &'v [Token],
    links: Vec<Link>,
}

/// `draft` is the chart with its unfinished transitions. The writer knows the printer's
/// abbreviations.
pub fn view(out: &mut Writer, draft: &Machine, model: &Model, program: &Program<'_>) {
    let (layout, path, links) = (&program.layout, Vec::new(), Vec::new());
    let mut view = View { out, model, layout, path, finals: &[], links };
    view.open(draft);
    view.state(MACHINE, &draft.root);
    for claim in &draft.headers.claims {
        view.condition(&claim.condition);
        if let ClaimKind::NeverBefore(name) | ClaimKind::NeverAfter(name) = &claim.kind {
            view.state_name(name);
        }
    }
    if let Some(trace) = &draft.headers.trace {
        put!(view.out, "let #step: $core::Step; #block;", trace.step, trace.block.tokens);
    }
    if !matches!(program.completeness, Completeness::Names { .. }) {
        view.links();
    }
    put!(view.out, "loop {} } } };");
}

/// With them, each mistake would be shown twice, and a name would lead to all that is placed on it.
pub fn without_bodies(out: &mut Writer, items: TokenStream) {
    let (mut trees, mut in_signature) = (items.into_iter().peekable(), false);
    while let Some(tree) = trees.next() {
        let is_argument = matches!(trees.peek(), Some(TokenTree::Punct(next)) if matches!(next.as_char(), ',' | '>'));
        match &tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace && !is_argument => {
                out.open(Delimiter::Brace, group.span());
                match std::mem::take(&mut in_signature) {
                    true => put!(out, "loop {}"),
                    false => without_bodies(out, group.stream()),
                }
                out.close();
                continue;
            }
            TokenTree::Ident(word) if word == "fn" => {
                in_signature |= matches!(trees.peek(), Some(TokenTree::Ident(_)));
            }
            _ => {}
        }
        out.push(tree);
    }
}

/// In a chart, one block may return both `()` and an error.
fn without_returns(out: &mut Writer, mut tokens: &[Token]) {
    while let [token, rest @ ..] = tokens {
        tokens = rest;
        if let Role::Return(len, _) = token.role.get() {
            put!(out, "loop {");
            without_returns(out, &rest[..len]);
            put!(out, "; }");
            tokens = &rest[len..];
        } else if token.holds_role() {
            token.open(out);
            without_returns(out, token.children());
            token.close(out);
        } else {
            token.write(out);
        }
    }
}

fn each_state<'s>(state: &'s State, visit: &mut dyn FnMut(&'s State)) {
    for child in &state.body.children {
        visit(child);
        each_state(child, visit);
    }
}

impl<'v> View<'v> {
    fn open(&mut self, Machine { headers, root, .. }: &Machine) {
        let out = &mut *self.out;
        put!(out, "#[allow(warnings, unused, nonstandard_style)] const _: () = {");
        put!(out, "use $Outcome as __Outcome; fn __any<T>() -> T { loop {} } enum __Id {");
        each_state(root, &mut |state| put!(out, "#name,", state.name));
        put!(out, "} enum __Target { stay,");
        each_state(root, &mut |state| {
            let fields = &state.body.fields;
            put!(out, "#name #open", state.name, when(!fields.is_empty(), "{"));
            for field in fields {
                put!(out, "#name: #ty,", field.name, field.ty);
            }
            put!(out, if fields.is_empty() { "," } else { "}," });
        });
        put!(out, "} enum __Timer {");
        for timer in &self.model.named_timers {
            put!(out, "#name,", timer.name);
        }
        put!(out, "}");
        each_state(root, &mut |state| {
            put!(out, "enum #fields {", format!("__FieldsOf{}", state.name));
            for field in &state.body.fields {
                put!(out, "#name,", field.name);
            }
            put!(out, "}");
        });
        // A parent completes these as fields. It can't through the path of an associated type.
        put!(out, "pub struct __Outputs {");
        for output in &self.model.outputs {
            put!(out, "pub #name: (),", output.name);
        }
        put!(out, "} pub struct __Finals {");
        for state in &root.body.children {
            if state.kind == Kind::Final {
                put!(out, "pub #name: (),", state.name);
            }
        }
        put!(out, "}");
        put!(out, "impl<");
        for param in &headers.generics.params {
            put!(out, "#param,", param.declared);
        }
        put!(
            out,
            "> $Machine $where { pub const __NAMES: (__Outputs, __Finals) = loop {}; async fn __view() ->"
        );
        put!(out, if headers.error.is_some() { "$Result<(), $Error> {" } else { "__Unknown {" });
        for (messages, alias) in
            [(&self.layout.event_type, "__Event"), (&self.layout.output_type, "__Output")]
        {
            match messages.ty {
                EventType::Declared { .. } => {
                    put!(out, "use #name as #alias;", messages.name, alias)
                }
                _ => put!(out, "enum #alias {}", alias),
            }
        }
        let has_children = !self.model.children.is_empty();
        let has_timers = !self.model.named_timers.is_empty();
        let macros = format!(
            "{MACROS}{}{}{}",
            when(headers.outputs.is_some(), OUTPUT_MACROS),
            when(has_children, CHILD_MACROS),
            when(has_timers, TIMER_MACROS)
        );
        if let Ok(macros) = macros.parse::<TokenStream>() {
            macros.write(out);
        }
        if let Some(context) = &headers.context {
            let mutable = when(context.mutable, "mut");
            put!(out, "let #name: &#mutable (#ty);", context.name, mutable, context.ty);
        }
    }

    fn state(&mut self, node: NodeId, state: &'v State) {
        self.path.push((node, state));
        let body = &state.body;
        for field in &body.fields {
            self.code_seeing("&", field.default.as_ref());
            self.child(field);
        }
        put!(self.out, "{");
        self.lend(&|_| "&");
        if let Some(target) = &body.initial {
            self.target(target);
            self.values(target);
        }
        put!(self.out, "}");
        self.code_seeing("&mut", body.enter.as_ref());
        self.code_seeing("&mut", body.exit.as_ref());
        if let Some(update) = &body.update {
            put!(self.out, "{");
            if let Some(dt) = &update.dt {
                put!(self.out, "let #dt: $Duration;", *dt);
            }
            self.code_seeing("&mut", Some(&update.block));
            put!(self.out, "}");
        }
        for invariant in &body.invariants {
            self.code_seeing("&", Some(invariant));
        }
        for defer in &body.defers {
            self.defer(defer);
        }
        for activity in &body.activities {
            let is_bare = activity.event.len() == 1 && !self.model.has_foreign_events();
            if !activity.event.is_empty() {
                put!(
                    self.out,
                    "let _ = #prefix #path;",
                    when(is_bare, "$EventEnum::"),
                    activity.event
                );
            }
            self.code_seeing("&mut", Some(&activity.future));
            if let Some(guard) = &activity.guard {
                self.code_seeing("&", Some(&guard.code));
            }
        }
        for transition in &body.transitions {
            self.transition(transition);
        }
        for child in &body.children {
            self.state(self.model.node(&child.name.text).unwrap_or(MACHINE), child);
        }
        self.path.pop();
    }

    fn child(&mut self, field: &Field) {
        let Some(child) = &field.child else { return };
        put!(self.out, "{");
        if let Some(key) = &child.key {
            put!(self.out, "let #name: #ty;", key.name, key.ty);
        }
        self.code_seeing("&mut", child.arguments.as_ref());
        self.code_seeing("&mut", child.context.as_ref());
        if let Some(emits) = &child.emits {
            self.emits(&child.ty, &emits.arms);
        }
        put!(self.out, "}");
    }

    /// Declares the fields in sight, each as its state lends it.
    fn lend(&mut self, borrow: &dyn Fn(NodeId) -> &'static str) {
        for &(node, state) in &self.path {
            for field in &state.body.fields {
                put!(self.out, "let #name: #borrow (#ty);", field.name, borrow(node), field.ty);
            }
        }
        self.lend_finals(borrow);
    }

    fn code_seeing(&mut self, borrow: &'static str, code: Option<&Code>) {
        let Some(code) = code else { return };
        put!(self.out, "{");
        self.lend(&|_| borrow);
        self.statement(code);
        put!(self.out, "}");
    }

    /// The brackets keep what is half typed from running into what follows.
    fn statement(&mut self, code: &Code) {
        put!(self.out, "(");
        self.code(code, &code.tokens);
        put!(self.out, ");");
    }

    fn code(&mut self, code: &Code, tokens: &[Token]) {
        without_returns(self.out, tokens);
        self.link_code(code);
    }

    fn state_name(&mut self, name: &Name) {
        put!(self.out, "let __Id::#name { .. };", *name);
        self.link_state(name);
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::State(name) => self.state_name(name),
            Condition::Not(inner) => self.condition(inner),
            Condition::All(parts) | Condition::Any(parts) => {
                for part in parts {
                    self.condition(part);
                }
            }
            Condition::Unknown => {}
        }
    }
}
