use fsm_core::state_machine;

state_machine! { machine NoName<T, 3> { initial A; state A; } }
state_machine! { machine NoComma<T: Clone U> { initial A; state A; } }
state_machine! { machine NoType<const N> { initial A; state A; } }
state_machine! { machine NoDefault<T = > { initial A; state A; } }
state_machine! { machine HalfBound<T: core::> { initial A; state A; } }
state_machine! { machine NoColon<T> where T { initial A; state A; } }
state_machine! { machine NoPlus<T> where T: Clone Copy { initial A; state A; } }
state_machine! { machine NothingBounded<T> where : Clone { initial A; state A; } }

fn main() {}
