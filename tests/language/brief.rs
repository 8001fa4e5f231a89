//! Timers of up to 4 s are stored in less room, and behave like any others.

use core::time::Duration;

type Fired = Vec<&'static str>;

/// With `catch_up`, a machine's timers are of the long kind.
macro_rules! family {
    ($module:ident $(, $option:ident)?) => {
        mod $module {
            fsm_core::state_machine! {
                $(#[fsm($option)])?
                pub machine Several {
                    context fired: &mut super::Fired;
                    events: bool;
                    initial A;
                    every 1300ms do { fired.push("every"); }
                    state A {
                        after slow = 4s do { fired.push("slow"); } => B;
                        after 999999999ns do { fired.push("odd"); }
                        on true do { restart!(slow); }
                        on false do { cancel!(slow); }
                    }
                    state B { after 1ns do { fired.push("quick"); } => A; }
                }

                $(#[fsm($option)])?
                pub machine One {
                    context fired: &mut super::Fired;
                    initial A;
                    state A { after 3999ms do { fired.push("a"); } => B; }
                    state B { after 1ms do { fired.push("b"); } => A; }
                }

                #[fsm(catch_up)]
                pub machine Parent {
                    context fired: &mut super::Fired;
                    child several: Several;
                    child one: One;
 child many[id: u8]: One;
 enter { assert!(start!(many[0]).is_ok()); }
                    initial On;
                    state On { every 3500ms do { fired.push("parent"); } }
                }
            }

            /// What fired, and the time left after each call.
            pub fn run(seed: u64) -> (super::Fired, Vec<[Option<super::Duration>; 3]>) {
                let (mut rng, mut log) = (fastrand::Rng::with_seed(seed), Vec::new());
                let fired = &mut log;
                let (mut several, mut one) = (Several::new(fired), One::new(fired));
                let mut parent = Parent::new(fired);
                let calls = (0..200).map(|_| {
                    let longest = rng.choice([2, 1_000_000_000, 20_000_000_000]).unwrap();
                    let dt = super::Duration::from_nanos(rng.u64(..longest));
                    match rng.u8(..6) {
                        0 => _ = several.handle(rng.bool(), fired),
                        1 => several.advance(dt, fired),
                        2 => one.advance(dt, fired),
                        3 => one.advance(one.next_timeout().unwrap(), fired),
                        4 => parent.advance(dt, fired),
                        _ => parent.catch_up(dt * rng.choice([1, 100_000, 100_000_000]).unwrap(), fired),
                    }
                    [several.next_timeout(), one.next_timeout(), parent.next_timeout()]
                });
                let left = calls.collect();
                (log, left)
            }
        }
    };
}

family!(short);
family!(long, catch_up);

#[test]
fn both_kinds_fire_at_the_same_nanosecond() {
    assert_eq!((size_of::<short::One>(), size_of::<long::One>()), (8, 16));
    for seed in 0..50 {
        assert_eq!(short::run(seed), long::run(seed), "seed {seed}");
    }
}

#[test]
fn children_catch_up_in_order_on_any_time() {
    let days = [1, 52, 53, 104, 105, 209, 1 << 30].map(|days| Duration::from_secs(days * 86_400));
    for time in days.into_iter().chain([Duration::MAX]) {
        let fired = &mut Fired::new();
        let mut parent = short::Parent::new(fired);
        parent.catch_up(time, fired);
        assert_eq!(*fired, ["odd", "every", "parent", "a", "a", "slow"], "{time:?}");
        assert_eq!(parent.next_timeout(), Some(Duration::from_nanos(1)));
    }
}
