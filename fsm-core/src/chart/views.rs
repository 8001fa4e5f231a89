//! Makes the public types, which are views of the chart's data.

use super::{Chart, State, Transition};
use crate::runtime::chart::Data;
use fsm_chart::MACHINE;

/// The whole chart.
#[inline]
pub const fn chart(
    data: &'static Data,
    states: &'static [State],
    transitions: &'static [Transition],
) -> Chart {
    Chart { data, states, transitions, machines: &[] }
}

/// Adds the children's charts to a chart. The children's types may be generic, so their charts
/// can't be part of `Data`.
#[inline]
pub const fn parent(chart: &Chart, machines: &'static [&'static Chart]) -> Chart {
    Chart { machines, ..*chart }
}

/// A view of each state and history. The machine itself is left out.
pub const fn states<const N: usize>(data: &'static Data) -> [State; N] {
    let (mut all, mut index) = ([State { data, id: MACHINE }; N], 0);
    while index < N {
        all[index].id.0 = index as u16 + 1;
        index += 1;
    }
    all
}

/// A view of each branch of each transition.
pub const fn transitions<const N: usize>(data: &'static Data) -> [Transition; N] {
    let mut all = [Transition { data, index: 0, branch: 0 }; N];
    let (mut filled, mut index, mut branch) = (0, 0, 0);
    // Most charts have no `match`, and rustc interprets this much faster.
    if N == data.transitions.len() {
        while index < N {
            all[index].index = index;
            index += 1;
        }
        return all;
    }
    while filled < N {
        all[filled] = Transition { data, index, branch };
        (filled, branch) = (filled + 1, branch + 1);
        if branch == data.transitions[index].branches.all().len() {
            (index, branch) = (index + 1, 0);
        }
    }
    all
}
