//! Entering and leaving states. Users' blocks get a function each; the rest is inlined if it is
//! short or has one caller.

use super::Lowering;
use super::moves::{Action, Verb, awaiting_done};
use crate::ids::FunctionId;
use crate::model::Model;
use crate::program::{
    Do, Each, Function, Head, Op, Ops, Output, Param, Purpose, Receiver, Step, Storage, Subject,
    Test,
};
use fsm_chart::{MACHINE, NodeId, Rules, Tree};

/// rustc gives up on futures that nest about thirty deep, the caller's own included.
const DEEPEST_AWAITED_CALLS: usize = 12;

/// The actions, and then the two functions that walk.
pub fn count(model: &Model) -> usize {
    model.tree.len() * Action::PER_STATE + 2
}

type Visit<'v, 'p, 'm> = &'v dyn Fn(&mut Lowering<'p, 'm>, &mut Vec<Op<'m>>, NodeId);

impl<'p, 'm> Lowering<'p, 'm> {
    pub(super) fn run_all(&mut self, ops: &mut Vec<Op<'m>>, actions: &[Action]) {
        for &action in actions {
            self.run(ops, action);
        }
    }

    pub(super) fn run(&mut self, ops: &mut Vec<Op<'m>>, action: Action) {
        let Action(verb, state) = action;
        if !self.plan.moves.has_work(action) {
            return;
        }
        if matches!(verb, Verb::EnterInside | Verb::ExitInside) && self.awaits_too_deep(state) {
            let function = self.walk_function(verb);
            ops.add(Do::CallWithin(function, state));
        } else if self.is_inlined(action) {
            self.action(ops, action);
        } else {
            let function = self.action_function(action);
            ops.add(Do::Call(function));
        }
    }

    fn is_inlined(&self, action: Action) -> bool {
        let Action(verb, state) = action;
        let own = &self.model[state];
        match verb {
            _ if self.action_functions[action.index()].is_some() => false,
            Verb::Enter => {
                let is_short = self.plan.slots.of(state).len() < 2 && !self.tree.is_final(state);
                own.enter.is_none() && own.children.size() == 0 && self.trace.is_none() && is_short
            }
            Verb::Exit => own.exit.is_none() && own.children.size() == 0 && self.trace.is_none(),
            // A future is costly to compile, so an async `change_state` stays small.
            Verb::EnterInside if state == MACHINE && self.model.is_async => {
                self.model.states.len() < 20 && !self.plan.moves.is_wanted(action)
            }
            Verb::ExitInside if state == MACHINE => false,
            // Its one caller is the function for the state around it.
            _ => !self.plan.moves.is_wanted(action),
        }
    }

    fn action_function(&mut self, action: Action) -> FunctionId {
        if let Some(function) = self.action_functions[action.index()] {
            return function;
        }
        let verb = ["enter", "exit", "enter_inside", "exit_inside"][action.0 as usize];
        let snake = &self.layout[action.1].snake;
        let mut function =
            Function::new(format_args!("__{verb}_{snake}"), Purpose::Action, &[], Output::Nothing);
        self.action(&mut function.body, action);
        // Each borrow of the machine slows rustc's check of a large `handle`.
        if !self.needs_machine(&function.body) {
            function.receiver = Receiver::None;
        }
        let function = self.add_function(function);
        self.action_functions[action.index()] = Some(function);
        function
    }

    fn action(&mut self, ops: &mut Vec<Op<'m>>, Action(verb, state): Action) {
        match verb {
            Verb::Enter => self.enter(ops, state),
            Verb::Exit => self.exit(ops, state),
            Verb::EnterInside => self.for_active_children(ops, state, &|lowering, ops, child| {
                lowering
                    .run_all(ops, &[Action(Verb::Enter, child), Action(Verb::EnterInside, child)]);
            }),
            Verb::ExitInside if self.tree.is_parallel(state) => {
                let mut inner = self.tree.below(state);
                while let Some(region) = inner.pop() {
                    if self.tree.parent(region) == state {
                        self.leave(ops, region);
                    }
                }
            }
            Verb::ExitInside => self.for_active_children(ops, state, &Self::leave),
        }
    }

    fn leave(&mut self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        self.run_all(ops, &[Action(Verb::ExitInside, state), Action(Verb::Exit, state)]);
    }

    /// Whether functions that call one another all the way down from `state` would nest too many
    /// futures.
    fn awaits_too_deep(&self, state: NodeId) -> bool {
        if !self.model.is_async || self.tree.below(state).size() <= DEEPEST_AWAITED_CALLS {
            return false;
        }
        for inner in self.tree.below(state) {
            let (mut outer, mut depth) = (inner, 0);
            while outer != state {
                (outer, depth) = (self.tree.parent(outer), depth + 1);
            }
            if depth > DEEPEST_AWAITED_CALLS {
                return true;
            }
        }
        false
    }

    /// Enters or leaves the active ones among any run of states, in a loop.
    fn walk_function(&mut self, verb: Verb) -> FunctionId {
        let backwards = verb == Verb::ExitInside;
        let index = self.action_functions.len() - 1 - backwards as usize;
        if let Some(function) = self.action_functions[index] {
            return function;
        }
        let (verb, name) =
            if backwards { (Verb::Exit, "__exit") } else { (Verb::Enter, "__enter") };
        let mut function = Function::new(
            format_args!("{name}"),
            Purpose::Action,
            &[Param::States],
            Output::Nothing,
        );
        let mut arms = Vec::new();
        for state in self.tree.below(MACHINE) {
            let mut body = Vec::new();
            self.run(&mut body, Action(verb, state));
            arms.nest_any(Do::Arm(Head::Id(state)), body);
        }
        arms.add(Do::Arm(Head::Otherwise));
        function.body.wrap(
            Do::Loop(Each::ActiveState { backwards }),
            Op { kind: Do::Match(Subject::Id), body: arms },
        );
        self.action_functions[index] = Some(self.add_function(function));
        FunctionId::at(self.functions.len() - 1)
    }

    /// Visits each active child of `state`, which is known to be active.
    pub(super) fn for_active_children(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        state: NodeId,
        visit: Visit<'_, 'p, 'm>,
    ) {
        let mut arms = Vec::new();
        for child in self.tree.children(state) {
            if self.tree.is_parallel(state) {
                visit(self, ops, child);
            } else {
                let mut body = Vec::new();
                visit(self, &mut body, child);
                match &mut body[..] {
                    // One `match` on the leaf's id does the work of several.
                    [Op { kind: Do::MatchChild { .. }, body: inner }]
                        if self.layout.storage == Storage::LeafId =>
                    {
                        arms.append(inner)
                    }
                    _ => arms.nest_any(Do::InState(child, Vec::new()), body),
                }
            }
        }
        ops.nest_any(Do::MatchChild { of: state, is_bound: false }, arms);
    }

    /// Visits `state` and each active state inside it, in written order.
    pub(super) fn for_active_states(
        &mut self,
        ops: &mut Vec<Op<'m>>,
        state: NodeId,
        visit: Visit<'_, 'p, 'm>,
    ) {
        visit(self, ops, state);
        self.for_active_children(ops, state, &|lowering, ops, child| {
            lowering.for_active_states(ops, child, visit)
        });
    }

    fn enter(&mut self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        let (finishes, mut after) = (self.tree.finishes(state), Vec::new());
        self.drop_old_results(ops, state);
        self.void_exit_requests(ops, state);
        self.trace(ops, Step::Enter(state));
        if finishes && !self.plan.slots.of(MACHINE).is_empty() {
            ops.add(Do::StopTimers(self.plan.slots.span(MACHINE)));
        }
        if finishes {
            self.end_tasks(ops, MACHINE, Do::StopTask);
        }
        self.start_timers(&mut after, state);
        self.start_children(&mut after, state);
        self.note_finish(&mut after, state, true);
        for &done in &awaiting_done(self.model, state) {
            if done == self.tree.parent(state) {
                after.add(Do::QueueDone(done));
                continue;
            }
            let mut flags = Vec::new();
            self.tree.all_deciding(done, &mut |region| {
                flags.push(self.finish_flag(region));
                true
            });
            after.wrap(Do::If(Test::AllFinished(flags)), Op::of(Do::QueueDone(done)));
        }
        if finishes {
            self.drop_queued(&mut after, true);
        }
        self.own_block(ops, self.model[state].enter, (state, "enter"), after.is_empty());
        ops.append(&mut after);
    }

    fn exit(&self, ops: &mut Vec<Op<'m>>, state: NodeId) {
        for &history in &self.layout.histories {
            if self.tree.parent(history) == state {
                ops.add(Do::Remember(history));
            }
        }
        self.end_tasks(ops, state, Do::EndTask);
        self.stop_children(ops, state);
        let mut after = Vec::new();
        self.note_finish(&mut after, state, false);
        self.trace(ops, Step::Exit(state));
        let exit = self.model[state].exit;
        if exit.is_some_and(|exit| self.code(exit).has_call(crate::rust::Verb::names_a_timer)) {
            ops.add(Do::NoteExiting(true));
            after.add(Do::NoteExiting(false));
        }
        self.own_block(ops, exit, (state, "exit"), after.is_empty());
        ops.append(&mut after);
    }

    /// One past the last flag, if the region has none.
    fn finish_flag(&self, region: NodeId) -> usize {
        let (regions, mut flag) = (&self.layout.finishing_regions, 0);
        while flag < regions.len() && regions[flag] != region {
            flag += 1;
        }
        flag
    }

    fn note_finish(&self, ops: &mut Vec<Op<'m>>, state: NodeId, value: bool) {
        let flag = self.finish_flag(self.tree.parent(state));
        if self.tree.is_final(state) && flag < self.layout.finishing_regions.len() {
            ops.add(Do::NoteFinished(flag, value));
        }
    }

    /// Raised events end with the call anyway, and so may deferred ones; only a trace needs to see
    /// them go.
    pub(super) fn drop_queued(&self, ops: &mut Vec<Op<'m>>, machine_lives_on: bool) {
        if self.trace.is_some() && self.plan.uses.raises {
            ops.add(Do::DropRaised);
        }
        if self.layout.defers && (machine_lives_on || self.trace.is_some()) {
            ops.add(Do::DropDeferred);
        }
    }
}
