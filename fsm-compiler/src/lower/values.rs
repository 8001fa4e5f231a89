//! Builds the value of the states that are entered: targets' values, defaults, and history.

use super::Lowering;
use super::moves::Move;
use crate::ids::{FieldId, FunctionId, SnippetId};
use crate::model::{Entered, Inside, Model};
use crate::program::{Do, Form, Function, Memory, Op, Ops, Output, Param, Part, Purpose, Receiver};
use crate::program::{Storage, Test, Variable};
use fsm_chart::{MACHINE, NodeId, Tree};

/// Where a value is being built.
#[derive(Clone, Copy)]
pub(super) struct Building {
    /// The fields of this state and those around it are in scope under their own names.
    pub within: NodeId,
    pub memory: Memory,
    /// Whether the target's values are in variables already.
    pub is_hoisted: bool,
}

/// What building a value reads.
#[derive(Default)]
pub(super) struct Reads {
    /// Of the states that are active already.
    pub fields: Vec<FieldId>,
    pub histories: Vec<NodeId>,
    /// Whether it runs user code besides the target's own values.
    pub runs_code: bool,
}

/// Visits each default, and each value of an `initial` with its state or history.
pub(super) fn each_entry_value(
    model: &Model,
    visit: &mut dyn FnMut(FieldId, Option<NodeId>, SnippetId),
) {
    for node in model.tree.nodes() {
        for field in model[node].fields {
            if let Some(default) = model[field].default {
                visit(field, None, default);
            }
        }
        if let Some(initial) = &model[node].initial {
            initial.each_value(&mut |value| {
                if let Some(field) = value.field {
                    visit(field, Some(node), value.code);
                }
            });
        }
    }
}

impl<'m> Lowering<'_, 'm> {
    /// A default, or a value in an `initial`, is a function unless it is a literal. That way it is
    /// written once, and sees only what it should.
    pub(super) fn all_value_functions(&mut self) {
        each_entry_value(self.model, &mut |field, owner, snippet| {
            let (code, local) = (self.code(snippet), &self.layout[field].local);
            if code.is_literal() || self.model[field].state == MACHINE {
                return;
            }
            let (verb, owner, joint) = match owner {
                Some(owner) => ("initial", self.layout[owner].snake.as_str(), "_"),
                None => ("default", "", ""),
            };
            let mut function = Function::new(
                format_args!("__{verb}_{owner}{joint}{local}"),
                Purpose::Value,
                &[],
                Output::Field(field),
            );
            function.receiver = Receiver::None;
            for &read in &self.model[snippet].fields {
                function.params.push(Param::LentField(read));
            }
            self.touch_unsure(&mut function.body, code, &self.model[snippet].fields);
            function.body.add(Do::Tail(code));
            self.value_functions[snippet.index()] = Some(self.add_function(function));
        });
    }

    /// The default or the `initial`'s value for a field. `None` if the transition gives it.
    fn entry_value(&self, entered: &Entered<'_>, field: FieldId) -> Option<SnippetId> {
        match if let Some(entry) = entered.entry { entry.value(field) } else { None } {
            Some(_) if entered.way.owner.is_none() => None,
            Some(given) => Some(given),
            None => self.model[field].default,
        }
    }

    pub(super) fn evaluate(&self, snippet: SnippetId, within: NodeId) -> Op<'m> {
        let Some(function) = self.value_functions[snippet.index()] else {
            return Op::of(Do::Expression(self.code(snippet)));
        };
        let mut call = Op::of(Do::Evaluate(function));
        self.lend_arguments(&mut call.body, &self.model[snippet].fields, within);
        call
    }

    fn lend_arguments(&self, arguments: &mut Vec<Op<'m>>, fields: &[FieldId], within: NodeId) {
        for &field in fields {
            let is_old = self.tree.holds(self.model[field].state, within);
            arguments.add(Do::Lent(if is_old {
                Variable::Field(field)
            } else {
                Variable::Local(Part::Field(field))
            }));
        }
    }

    /// What building the states inside `outer` reads.
    pub(super) fn reads(&self, outer: &Entered<'_>) -> Reads {
        let mut reads = Reads::default();
        self.add_reads(outer, outer.state, &mut reads);
        reads
    }

    fn add_reads(&self, outer: &Entered<'_>, within: NodeId, reads: &mut Reads) {
        if let Inside::History(history) = outer.inside {
            return self.add_history_reads(history, within, reads);
        }
        for entered in &outer.children {
            for field in self.model[entered.state].fields {
                let Some(snippet) = self.entry_value(entered, field) else { continue };
                reads.runs_code |= !self.code(snippet).is_literal();
                'fields: for &read in &self.model[snippet].fields {
                    for &known in &reads.fields {
                        if known == read {
                            continue 'fields;
                        }
                    }
                    if self.tree.holds(self.model[read].state, within) {
                        reads.fields.push(read);
                    }
                }
            }
            self.add_reads(entered, within, reads);
        }
    }

    fn add_history_reads(&self, history: NodeId, within: NodeId, reads: &mut Reads) {
        if !history.is_among(&reads.histories) {
            reads.histories.push(history);
            self.add_reads(&self.model.remembered(history), within, reads);
            self.add_reads(&self.model.fallback(history), within, reads);
        }
    }

    fn is_read_while_entering(&self, state: NodeId) -> bool {
        let mut is_read = false;
        for field in self.model[state].fields {
            is_read |= self.layout[field].is_read_while_entering;
        }
        is_read
    }

    /// Evaluates a target's values into variables, if they wouldn't come first and in order
    /// otherwise. Says whether it did.
    pub(super) fn hoist(&self, ops: &mut Vec<Op<'m>>, planned: &Move<'m>, reads: &Reads) -> bool {
        // By now states have been left, so no macro may return from the step.
        let must_confine = |snippet: SnippetId| {
            let facts = &self.code(snippet).facts;
            facts.hints_at_exit || facts.is_opaque && self.model.is_fallible()
        };
        let (mut is_needed, mut with_values) = (reads.runs_code || !reads.histories.is_empty(), 0);
        for entry in &planned.target.entries {
            with_values += !entry.values.is_empty() as usize;
        }
        planned.target.each_value(&mut |value| is_needed |= must_confine(value.code));
        for child in &planned.entered.children {
            child.walk(&mut |entered| is_needed |= self.is_read_while_entering(entered.state));
        }
        if with_values == 0 || !is_needed && with_values == 1 {
            return false;
        }
        planned.target.each_value(&mut |value| {
            let (Some(field), code) = (value.field, self.code(value.code)) else { return };
            let value = if must_confine(value.code) {
                Do::Confined(code, field)
            } else {
                Do::Expression(code)
            };
            ops.wrap(Do::Let(Variable::Local(Part::Field(field))), Op::of(value));
        });
        true
    }

    /// The generated fields of `state` that hold what is inside it.
    pub(super) fn inner_parts(&self, state: NodeId) -> Vec<Part> {
        let mut parts = Vec::new();
        if self.tree.is_parallel(state) {
            for region in self.tree.children(state) {
                if self.layout[region].form != Form::Nothing {
                    parts.push(Part::Region(region));
                }
            }
        } else if !self.tree.is_leaf(state) {
            parts.push(Part::Child(state));
        }
        parts
    }

    /// A state's value, from its members.
    pub(super) fn composed(&self, state: NodeId, mut members: Vec<Op<'m>>) -> Op<'m> {
        let is_its_child =
            self.layout[state].form == Form::Enum || self.layout.storage == Storage::LeafId;
        match &mut members[..] {
            [only] if is_its_child => only.body.remove(0),
            [] if is_its_child => Op::of(Do::Id(state)),
            _ => Op { kind: Do::Build(state), body: members },
        }
    }

    /// What goes into the inner parts of `outer`: one value, or a tuple for several regions.
    pub(super) fn inside(&mut self, outer: &Entered<'m>, building: Building) -> Op<'m> {
        if let Inside::History(history) = outer.inside {
            return self.restore_call(history, building);
        }
        let mut values = Vec::new();
        for child in &outer.children {
            if self.layout[child.state].form != Form::Nothing {
                let value = self.build(child, building);
                values.push(value);
            }
        }
        if values.len() == 1 { values.remove(0) } else { Op { kind: Do::Tuple, body: values } }
    }

    /// The value for a state's place in the state around it.
    fn build(&mut self, entered: &Entered<'m>, building: Building) -> Op<'m> {
        let (state, mut parts) = (entered.state, self.inner_parts(entered.state));
        let is_unpacked = parts.len() > 1 && !matches!(entered.inside, Inside::AllChildren);
        let needs_variables = is_unpacked || self.is_read_while_entering(state);
        let (mut lets, mut members, mut last) = (Vec::new(), Vec::new(), Vec::new());
        if let (Some(entry), None, false) = (entered.entry, entered.way.owner, building.is_hoisted)
        {
            for value in &entry.values {
                members.add(Do::Given(&value.name, self.code(value.code)));
            }
        }
        for field in self.model[state].fields {
            let (part, local) = (Part::Field(field), Variable::Local(Part::Field(field)));
            let mut value = Op::of(Do::Variable(local));
            match self.entry_value(entered, field) {
                None if !building.is_hoisted => continue,
                None => {}
                Some(snippet) if needs_variables => {
                    lets.wrap(Do::Let(local), self.evaluate(snippet, building.within))
                }
                Some(snippet) => value = self.evaluate(snippet, building.within),
            }
            // Variables move in last, since the defaults further in may still read them.
            if needs_variables { &mut last } else { &mut members }.wrap(Do::Member(part), value);
        }
        for &part in &parts {
            let value = match part {
                _ if is_unpacked => Op::of(Do::Variable(Variable::Local(part))),
                _ => self.inner_part(entered, part, building),
            };
            members.wrap(Do::Member(part), value);
        }
        if is_unpacked {
            let value = self.inside(entered, building);
            lets.wrap(Do::LetParts(std::mem::take(&mut parts)), value);
        }
        members.append(&mut last);
        let value = self.composed(state, members);
        if lets.is_empty() {
            return value;
        }
        lets.push(value);
        Op { kind: Do::Scope, body: lets }
    }

    fn inner_part(&mut self, entered: &Entered<'m>, part: Part, building: Building) -> Op<'m> {
        if let Inside::RememberedChild = entered.inside {
            return self.remembered_child(entered, None, building);
        }
        for child in &entered.children {
            if part == Part::Region(child.state) {
                return self.build(child, building);
            }
        }
        self.inside(entered, building)
    }

    /// Picks the remembered child, or else `otherwise`, or else the last.
    fn remembered_child(
        &mut self,
        outer: &Entered<'m>,
        otherwise: Option<Op<'m>>,
        building: Building,
    ) -> Op<'m> {
        let Some(history) = outer.way.owner else { panic!("only a history remembers") };
        let mut chain = Op::of(Do::FirstOf);
        for child in &outer.children {
            let value = self.build(child, building);
            chain.body.wrap(Do::If(Test::Remembers(history, child.state)), value);
        }
        match (otherwise, &mut chain.body[..]) {
            (Some(otherwise), _) => chain.body.wrap(Do::Scope, otherwise),
            (None, [.., last]) => last.kind = Do::Scope,
            (None, []) => {}
        }
        chain
    }

    fn history_reads(&self, history: NodeId) -> Reads {
        let mut reads = Reads::default();
        self.add_history_reads(history, self.tree.parent(history), &mut reads);
        reads
    }

    fn restore_call(&mut self, history: NodeId, building: Building) -> Op<'m> {
        let (reads, mut call) =
            (self.history_reads(history), Op::of(Do::Evaluate(self.restore_function(history))));
        for &history in &reads.histories {
            call.body.add(Do::Memory(history, building.memory));
        }
        self.lend_arguments(&mut call.body, &reads.fields, building.within);
        call
    }

    fn restore_function(&mut self, history: NodeId) -> FunctionId {
        if let Some(function) = self.restore_functions[history.index()] {
            return function;
        }
        let (state, snake) = (self.tree.parent(history), &self.layout[history].snake);
        let mut function = Function::new(
            format_args!("__restore_{snake}"),
            Purpose::Value,
            &[],
            Output::Inside(state),
        );
        function.receiver = Receiver::None;
        let reads = self.history_reads(history);
        for &history in &reads.histories {
            function.params.push(Param::Memory(history));
        }
        for &field in &reads.fields {
            function.params.push(Param::LentField(field));
        }
        let building = Building { within: state, memory: Memory::InParameter, is_hoisted: false };
        let (fallback, remembered) =
            (self.inside(&self.model.fallback(history), building), self.model.remembered(history));
        let value = if let Inside::RememberedChild = remembered.inside {
            self.remembered_child(&remembered, Some(fallback), building)
        } else {
            let mut chain = Op::of(Do::FirstOf);
            let any_region = Test::Remembers(history, NodeId(state.0 + 1));
            chain.body.wrap(Do::If(any_region), self.inside(&remembered, building));
            chain.body.wrap(Do::Scope, fallback);
            chain
        };
        function.body.push(value);
        let function = self.add_function(function);
        self.restore_functions[history.index()] = Some(function);
        function
    }
}
