//! Code that runs for each active state.

use super::body::Body;
use super::step;
use crate::flow::{Borrows, Op, Test};
use fsm_chart::{MACHINE, NodeId, Rules, Tree};
use proc_macro2::TokenStream;

/// A piece of code that runs while one state is active.
pub enum StateCode {
    /// Code that names these fields, and changes nothing else of the state.
    Borrowing(Borrows, TokenStream),
    /// Code that may use the machine as a whole.
    Calling(TokenStream),
}

/// Runs the code that `code_of` gives for each active state, outside in and in written order.
pub fn each_active_state(f: &Body<'_>, code_of: impl Fn(NodeId) -> Vec<StateCode>) -> TokenStream {
    walk(f, &|_| None, &code_of)
}

/// Like `each_active_state`, but skips the machine's own code once the machine has finished.
pub fn each_working_state(f: &Body<'_>, code_of: impl Fn(NodeId) -> Vec<StateCode>) -> TokenStream {
    walk(f, &|state| unless_finished(f, state), &code_of)
}

/// Like `each_working_state`, but also skips paused states.
pub fn each_unpaused_state(
    f: &Body<'_>,
    code_of: impl Fn(NodeId) -> Vec<StateCode>,
) -> TokenStream {
    let unless_paused = |state| f.model.may_pause(state).then_some(Test::Unpaused(state));
    walk(f, &|state| unless_finished(f, state).or(unless_paused(state)), &code_of)
}

fn unless_finished(f: &Body<'_>, state: NodeId) -> Option<Test> {
    (state == MACHINE && f.tree.can_be_done(MACHINE)).then_some(Test::Unfinished)
}

/// A state's code runs only if its `test` holds.
fn walk(
    f: &Body<'_>,
    test: &dyn Fn(NodeId) -> Option<Test>,
    code_of: &dyn Fn(NodeId) -> Vec<StateCode>,
) -> TokenStream {
    let (mut codes, mut awaits) = (Vec::new(), false);
    let ops = f.flow.each_active_state(MACHINE, &mut |state| {
        let (pieces, needs) = f.part(|| code_of(state));
        awaits |= needs.awaits;
        let fills_arm = pieces.len() == 1 && f.tree.is_leaf(state) && !f.tree.is_region(state);
        let mut ops = Vec::new();
        for piece in pieces {
            let number = codes.len();
            match piece {
                StateCode::Calling(code) => {
                    codes.push(code);
                    ops.push(Op::Code { number, uses_machine: true });
                }
                StateCode::Borrowing(borrows, code) => {
                    codes.push(code);
                    let work = vec![Op::Borrow(borrows), Op::Code { number, uses_machine: false }];
                    ops.extend(if fills_arm { work } else { vec![Op::Scope(work)] });
                }
            }
        }
        match test(state).filter(|_| !ops.is_empty()) {
            Some(test) => vec![Op::If(test, ops)],
            None => ops,
        }
    });
    // With one block's braces, coverage would count each call as a run of that block.
    if f.has_users_code() {
        f.spans_the_chart();
    }
    step::with_code(f, &f.flow.bound(ops, awaits), &codes)
}
