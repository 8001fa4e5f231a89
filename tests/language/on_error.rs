//! `on error`

use crate::probe::{DROPS, Token};
use crate::{Log, ms, names};
use fsm_core::{Outcome, state_machine};

#[derive(Default)]
struct Bus {
    log: Log,
    failing: &'static [&'static str],
}

impl Bus {
    fn at(&mut self, place: &'static str) -> Result<bool, &'static str> {
        self.log.say(place);
        if self.failing.contains(&place) { Err(place) } else { Ok(true) }
    }
}

state_machine! {
    machine Charger {
        context bus: &mut Bus;
        error: &'static str;
        #[derive(Debug, PartialEq)]
        events { Plug, Unplug, Poke }
        initial Idle;
        on error("ignored") do { bus.log.say("ignoring"); }
        on error(why) if why != "exit Fast" => Fault { why };
        state Idle {
            on Plug if bus.at("guard")? => Charging;
            on Poke if bus.at("ignored")? => Charging;
            every 10ms if bus.at("ignored")? do {}
        }
        #[fsm(allow(unhandled_entry))]
        state Charging {
            enter { bus.at("enter Charging")?; }
            exit { bus.at("exit Charging")?; }
            update { bus.at("update Charging")?; }
            on Unplug => Idle;
            initial Fast;
            state Fast {
                enter { bus.at("enter Fast")?; }
                exit { bus.at("exit Fast")?; }
                update { bus.at("update Fast")?; }
                on error("update Charging") => Idle;
            }
        }
        state Fault {
            pub let why: &'static str;
            enter { bus.at("enter Fault")?; }
            on Unplug => Idle;
        }
    }
}

fn charger(is_plugged: bool, failing: &'static [&'static str]) -> (Charger, Bus) {
    let mut bus = Bus::default();
    let mut charger = Charger::new(&mut bus).unwrap();
    if is_plugged {
        assert_eq!(charger.handle(ChargerEvent::Plug, &mut bus), Ok(Outcome::Transitioned));
    }
    (charger, Bus { failing, ..Bus::default() })
}

#[test]
fn a_failed_enter_keeps_the_states_inside_from_being_entered() {
    let (mut charger, mut bus) = charger(false, &["enter Charging"]);
    assert_eq!(charger.handle(ChargerEvent::Plug, &mut bus), Ok(Outcome::Transitioned));
    assert_eq!(bus.log.take(), "guard, enter Charging, exit Charging, enter Fault");
    assert_eq!(charger.why(), Some(&"enter Charging"));
}

#[test]
fn a_failed_guard_gives_the_outcome_of_the_on_error() {
    let (mut charger, mut bus) = charger(false, &["guard", "ignored"]);
    assert_eq!(charger.handle(ChargerEvent::Poke, &mut bus), Ok(Outcome::Stayed));
    assert_eq!(charger.handle(ChargerEvent::Plug, &mut bus), Ok(Outcome::Transitioned));
    assert_eq!(bus.log.take(), "ignored, ignoring, guard, enter Fault");
}

#[test]
fn an_every_whose_error_is_taken_goes_on() {
    let (mut charger, mut bus) = charger(false, &["ignored"]);
    assert_eq!(charger.advance(ms(25), &mut bus), Ok(()));
    assert_eq!(bus.log.take(), "ignored, ignoring, ignored, ignoring");
    assert_eq!(charger.next_timeout(), Some(ms(5)));
}

#[test]
fn an_error_goes_outward_once_the_frame_is_over() {
    let (mut charger, mut bus) = charger(true, &["update Charging"]);
    assert_eq!(charger.update(ms(1), &mut bus), Ok(()));
    assert_eq!(
        bus.log.take(),
        "update Charging, update Fast, exit Fast, exit Charging, enter Fault"
    );
}

#[test]
fn a_failed_exit_is_offered_when_its_transition_is_over() {
    let (mut charger, mut bus) = charger(true, &["exit Fast", "exit Charging"]);
    assert_eq!(charger.handle(ChargerEvent::Unplug, &mut bus), Err("exit Fast"));
    assert_eq!(charger.why(), Some(&"exit Charging"));
}

#[test]
fn what_fails_in_an_on_error_or_in_stop_goes_to_the_caller() {
    let (mut faulty, mut bus) = charger(false, &["guard", "enter Fault"]);
    assert_eq!(faulty.handle(ChargerEvent::Plug, &mut bus), Err("enter Fault"));
    assert_eq!(faulty.why(), Some(&"guard"));
    let (plugged, mut bus) = charger(true, &["exit Charging"]);
    assert_eq!(plugged.stop(&mut bus).err(), Some("exit Charging"));
    assert_eq!(bus.log.take(), "exit Fast, exit Charging");
}

#[test]
fn what_an_on_error_doesnt_leave_is_entered_after_it_and_no_other_region_is_asked() {
    state_machine! {
        #[fsm(allow(dead_end))]
        machine Pair {
            context bus: &mut Bus;
            error: &'static str;
            initial Both;
            parallel state Both {
                state Left {
                    initial Broken;
                    state Broken { enter { bus.at("Broken")?; } on error => Spare; }
                    state Spare { enter { bus.at("Spare")?; } }
                }
                state Right { enter { bus.at("Right")?; } on error do { bus.log.say("asked"); } }
            }
        }
    }
    let bus = &mut Bus { failing: &["Broken"], ..Bus::default() };
    assert_eq!(names(&Pair::new(bus).unwrap()), "Both Left Spare Right");
    assert_eq!(bus.log.take(), "Broken, Spare, Right");
}

#[test]
fn an_event_may_still_be_called_error() {
    #![allow(non_camel_case_types)]
    state_machine! {
        machine Old {
            error: ();
            events { error(u8) }
            initial A;
            state A { on error(1) => B; }
            final state B;
        }
    }
    assert!(Old::new().unwrap().handle(OldEvent::error(1)).unwrap().is_handled());
}

/// Fails at the points with these numbers, and keeps the states that have been entered and not left.
#[derive(Default)]
struct Sweep {
    failing: Vec<usize>,
    points: usize,
    entered: Vec<&'static str>,
}

impl Sweep {
    fn point(&mut self) -> Result<bool, Token> {
        self.points += 1;
        if self.failing.contains(&self.points) { Err(Token::new()) } else { Ok(true) }
    }

    fn enter(&mut self, state: &'static str) -> Result<bool, Token> {
        assert!(!self.entered.contains(&state), "{state} is entered twice");
        self.entered.push(state);
        self.point()
    }

    fn exit(&mut self, state: &'static str) -> Result<bool, Token> {
        let place = self.entered.iter().position(|&entered| entered == state);
        self.entered.remove(place.unwrap_or_else(|| panic!("{state} is left but wasn't entered")));
        self.point()
    }
}

macro_rules! family {
    ($name:ident, [$($in_child:tt)*], [$($in_region:tt)*], [$($in_parent:tt)*]) => {
        #[allow(dead_code, reason = "the tokens are only dropped")]
        mod $name {
            use super::*;

            state_machine! {
                #[fsm(allow(unhandled_entry, unreachable))]
                machine Part {
                    context c: &mut Sweep;
                    error: Token;
                    events { Turn }
                    let own: Token = Token::new();
                    enter { c.enter("Part")?; }
                    exit { c.exit("Part")?; }
                    initial Outer;
                    state Outer {
                        enter { c.enter("Outer")?; }
                        exit { c.exit("Outer")?; }
                        update { c.point()?; }
                        $($in_child)*
                        initial Inner;
                        state Inner {
                            let held: Token = Token::new();
                            enter { c.enter("Inner")?; }
                            exit { c.exit("Inner")?; }
                            on Turn if c.point()? => Inner { held };
                            after 15ms if c.point()? => Worn;
                        }
                    }
                    final state Worn { enter { c.enter("Worn")?; } exit { c.exit("Worn")?; } }
                }

                #[fsm(allow(unhandled_entry, unreachable))]
                machine Whole {
                    context c: &mut Sweep;
                    error: Token;
                    events { Go(Token), Turn }
                    enter { c.enter("Whole")?; }
                    exit { c.exit("Whole")?; }
                    initial Idle;
                    on Go(held) try { c.point()?; } => Busy { held };
                    $($in_parent)*
                    state Idle { enter { c.enter("Idle")?; } exit { c.exit("Idle")?; } }
                    parallel state Busy {
                        let held: Token;
                        enter { c.enter("Busy")?; }
                        exit { c.exit("Busy")?; }
                        state First {
                            child part: Part;
                            enter { c.enter("First")?; }
                            exit { c.exit("First")?; }
                            on Turn do { send!(part, PartEvent::Turn); c.point()?; }
                            on part.done => match c.point()? { true => Idle, false => stay }
                            $($in_region)*
                        }
                        state Second {
                            let more: Token = Token::new();
                            enter { c.enter("Second")?; }
                            exit { c.exit("Second")?; }
                            update { c.point()?; }
                            every 7ms if c.point()? do {}
                        }
                    }
                    state Fault {
                        let why: Token;
                        enter { c.enter("Fault")?; }
                        exit { c.exit("Fault")?; }
                    }
                }
            }

            /// Gives the number of calls that have failed.
            pub fn run(c: &mut Sweep) -> usize {
                let Ok(mut whole) = Whole::new(c) else { return 1 };
                let mut results = Vec::new();
                for _ in 0..2 {
                    results.push(whole.handle(WholeEvent::Go(Token::new()), c).map(drop));
                    results.push(whole.handle(WholeEvent::Turn, c).map(drop));
                    results.extend([whole.update(ms(10), c), whole.update(ms(10), c)]);
                    results.push(whole.handle(WholeEvent::Go(Token::new()), c).map(drop));
                    results.push(whole.reset(c));
                }
                results.push(whole.stop(c).map(drop));
                results.iter().filter(|result| result.is_err()).count()
            }
        }
    };
}

family!(unhandled, [], [], []);
family!(in_parent, [], [], [on error(why) => Fault { why };]);
family!(everywhere, [on error => Worn;], [on error => First;], [on error(why) => Fault { why };]);
family!(staying, [on error => stay;], [on error => stay;], [on error => stay;]);

#[test]
fn wherever_a_family_fails_each_enter_has_its_exit_and_each_value_is_dropped_once() {
    let families = [unhandled::run, in_parent::run, everywhere::run, staying::run];
    for (number, run) in families.into_iter().enumerate() {
        let mut healthy = Sweep::default();
        assert_eq!(run(&mut healthy), 0);
        let (points, mut taken) = (healthy.points, 0);
        assert!(points > 80);
        for (first, second) in
            (1..=points).flat_map(|first| (first..=points).map(move |second| (first, second)))
        {
            let mut sweep = Sweep { failing: vec![first, second], ..Sweep::default() };
            taken += usize::from(run(&mut sweep) == 0);
            assert_eq!(sweep.entered, [""; 0], "family {number}, points {first} and {second}");
            assert!(DROPS.take().iter().all(|&drops| drops == 1));
        }
        assert_eq!(taken > points * points / 4, number > 0, "{taken} runs had no error");
    }
}
