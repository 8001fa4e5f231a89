//! `CHART`: the machine as static data. States go by name, and what is absent isn't written.

use super::{Emitter, number, when};
use crate::syntax::ast::Trigger;
use fsm_explore::graph::{self, Graph, Logic, Raise, Times};
use fsm_explore::{Kind, MACHINE};
use proc_macro2::TokenStream;
use quote::quote;

impl Emitter<'_> {
    pub(super) fn chart(&self) -> TokenStream {
        let (core, model) = (self.core, self.model);
        let graph = model.graph(true);
        let machine = self.chart_state(&graph, MACHINE);
        let states = (MACHINE + 1..model.states.len()).map(|node| self.chart_state(&graph, node));
        let events = model.events.iter().map(|event| &event.name);
        let transitions = graph.transitions.iter().enumerate().filter(|_| !self.is_stub);
        let rows = transitions.flat_map(|(index, own)| {
            (0..own.branches.len()).map(move |branch| self.chart_row(index, own, branch))
        });
        let patterns = when(graph.events_overlap, || quote!(.of_patterns()));
        let room = when(self.plan.needs.queue() || self.plan.needs.defers, || {
            let (queue, deferred) = (number(graph.queue), number(graph.deferred));
            quote!(.with_room(#queue, #deferred))
        });
        quote! {
            #[doc = " The states and transitions as data, for diagrams and tests."]
            pub const CHART: &'static #core::Chart = {
                use #core::chart::{Chart, State, Transition};
                &Chart::new(#machine, &[#(#states),*], &[#(#events),*], &[#(#rows),*]) #patterns #room
            };
        }
    }

    /// The machine's is empty, since a state may be named like it.
    fn chart_name(&self, node: usize) -> &str {
        if node == MACHINE { "" } else { &self.model.name(node).text }
    }

    fn chart_names(&self, nodes: &[usize]) -> String {
        nodes.iter().map(|&node| self.chart_name(node)).collect::<Vec<_>>().join(" ")
    }

    /// A variant's name or, since a pattern may hold spaces, its number.
    fn chart_event(&self, event: usize) -> String {
        if self.model.has_foreign_events() {
            event.to_string()
        } else {
            self.model.events[event].name.clone()
        }
    }

    fn chart_state(&self, graph: &Graph<'_>, node: usize) -> TokenStream {
        let (state, name) = (&graph.states[node], &self.model.name(node).text);
        let mut tokens = match self.model.kind(node) {
            Kind::Plain => quote!(State::new(#name)),
            Kind::Parallel => quote!(State::parallel(#name)),
            Kind::Final => quote!(State::end(#name)),
            Kind::History => quote!(State::history(#name)),
            Kind::DeepHistory => quote!(State::deep_history(#name)),
        };
        let defers: Vec<_> = state.defers.iter().map(|&event| self.chart_event(event)).collect();
        let blocks =
            [&state.enter, &state.exit, &state.update].map(|raises| self.chart_raises(raises));
        let blocks =
            if blocks.iter().all(String::is_empty) { String::new() } else { blocks.join(";") };
        tokens.extend([
            with(quote!(inside), self.chart_name(self.model.tree.parent(node))),
            with(quote!(starting_in), &self.chart_names(&state.initial)),
            with(quote!(deferring), &defers.join(" ")),
            with(quote!(raising), &blocks),
        ]);
        tokens
    }

    fn chart_row(&self, index: usize, own: &graph::Transition, branch: usize) -> TokenStream {
        let ast = self.model.transitions[index].ast;
        let (source, targets) =
            (self.chart_name(own.source), self.chart_names(&own.branches[branch].targets));
        let mut tokens = match (&ast.trigger, &own.trigger) {
            (Trigger::Event(pattern), graph::Trigger::Event(events)) => {
                let events = events.iter().map(|&(event, is_certain)| {
                    self.chart_event(event) + if is_certain { "" } else { "?" }
                });
                let (text, events) = (pattern.text(), events.collect::<Vec<_>>().join(" "));
                let naming = when(events != text, || quote!(.naming(#events)));
                quote!(Transition::on(#source, #text, #targets) #naming)
            }
            (Trigger::After(delay), _) => {
                let text = delay.code.text();
                quote!(Transition::after(#source, #text, #targets))
            }
            (Trigger::Update, _) => quote!(Transition::on_update(#source, #targets)),
            (Trigger::Done, _) => quote!(Transition::on_done(#source, #targets)),
            _ => quote!(Transition::always(#source, #targets)),
        };
        let mut logic = Vec::new();
        own.guard
            .iter()
            .filter(|guard| !matches!(guard, Logic::Unknown))
            .for_each(|guard| self.postfix(guard, &mut logic));
        tokens.extend([
            with(
                quote!(guarded),
                &ast.guard.as_ref().map(|guard| guard.code.text()).unwrap_or_default(),
            ),
            with(quote!(decided_by), &logic.join(" ")),
            with(
                if branch == 0 { quote!(first_arm) } else { quote!(next_arm) },
                &ast.arm_text(&ast.branches[branch]).unwrap_or_default(),
            ),
            with(quote!(raising), &self.chart_raises(&own.branches[branch].raises)),
        ]);
        let attempt = own.attempt.as_ref().map(|raises| self.chart_raises(raises));
        tokens.extend(attempt.map(|raises| quote!(.trying(#raises))));
        tokens
    }

    fn chart_raises(&self, raises: &[Raise]) -> String {
        let words = raises.iter().map(|raise| {
            let event = raise.event.map_or_else(|| "_".to_owned(), |event| self.chart_event(event));
            event
                + match raise.times {
                    Times::Once => "",
                    Times::AtMostOnce => "?",
                    Times::Any => "*",
                }
        });
        words.collect::<Vec<_>>().join(" ")
    }

    fn postfix(&self, logic: &Logic, words: &mut Vec<String>) {
        match logic {
            Logic::In(state) => words.push(self.chart_name(*state).to_owned()),
            Logic::Unknown => words.push("?".to_owned()),
            Logic::Not(inner) => {
                self.postfix(inner, words);
                words.push("!".to_owned());
            }
            Logic::All(parts) | Logic::Any(parts) => {
                let operator = if matches!(logic, Logic::All(_)) { "&" } else { "|" };
                for (index, part) in parts.iter().enumerate() {
                    self.postfix(part, words);
                    words.extend((index > 0).then(|| operator.to_owned()));
                }
            }
        }
    }
}

fn with(method: TokenStream, text: &str) -> TokenStream {
    when(!text.is_empty(), || quote!(.#method(#text)))
}
