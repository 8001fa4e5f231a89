//! The lint `update_under_runner`, for children. The macro doesn't see their charts, so rustc has to
//! look at them in a constant.

use crate::Chart;

/// Whether the machine, or a child at any depth, has an `update` block or an `on update`.
pub const fn has_updates(chart: &Chart) -> bool {
    let mut child = 0;
    while child < chart.machines.len() && !has_updates(chart.machines[child]) {
        child += 1;
    }
    chart.data.has_updates || child < chart.machines.len()
}

/// Using its constant is the warning `update_under_runner` for a child.
pub struct Updates<const ANY: bool>;

impl Updates<false> {
    pub const UPDATE_UNDER_RUNNER: () = ();
}

impl Updates<true> {
    #[deprecated(note = "this child has an `update`, which its parent's runner never calls; use \
                         `every` or `always`, or add `#[fsm(allow(update_under_runner))]`")]
    pub const UPDATE_UNDER_RUNNER: () = ();
}
