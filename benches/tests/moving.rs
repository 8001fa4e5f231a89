//! The manual's tables for moving from other crates, held against those crates.

type Log = Vec<&'static str>;

mod from_statig {
    use super::Log;
    use statig::prelude::*;

    #[derive(Clone, Copy)]
    pub enum Event {
        Across,
        Stay,
        Away,
    }

    struct Theirs;

    #[state_machine(initial = "State::a(0)")]
    impl Theirs {
        #[state(superstate = "inner", entry_action = "enter_a", exit_action = "exit_a")]
        fn a(count: &mut u32, context: &mut Log, event: &Event) -> Outcome<State> {
            let Event::Stay = event else { return Super };
            *count += 1;
            context.push(if *count == 1 { "once" } else { "again" });
            Handled
        }

        #[state(superstate = "inner")]
        fn b() -> Outcome<State> {
            Super
        }

        #[superstate(superstate = "outer", exit_action = "exit_inner")]
        fn inner() -> Outcome<State> {
            Super
        }

        #[superstate]
        fn outer(context: &mut Log, event: &Event) -> Outcome<State> {
            context.push("code");
            Transition(if let Event::Across = event { State::b() } else { State::c() })
        }

        #[state]
        fn c() -> Outcome<State> {
            Handled
        }

        #[action]
        fn enter_a(context: &mut Log) {
            context.push("enter A");
        }

        #[action]
        fn exit_a(context: &mut Log) {
            context.push("exit A");
        }

        #[action]
        fn exit_inner(context: &mut Log) {
            context.push("exit Inner");
        }
    }

    macro_rules! ours {
        ($name:ident, $when:tt $(, $again:pat)?) => {
            fsm_core::state_machine! {
                #[fsm(allow(shadowed))]
                machine $name {
                    context log: &mut Log;
                    events: Event;
                    initial Outer;
                    state Outer {
                        on Event::Across $when { log.push("code"); } => B;
                        on _ $when { log.push("code"); } => C;
                        initial Inner;
                        state Inner {
                            exit { log.push("exit Inner"); }
                            $(on $again $when { log.push("code"); } => B;)?
                            initial A;
                            state A {
                                let count: u32 = 0;
                                enter { log.push("enter A"); }
                                exit { log.push("exit A"); }
                                on Event::Stay do {
                                    *count += 1;
                                    log.push(if *count == 1 { "once" } else { "again" });
                                }
                            }
                            state B;
                        }
                    }
                    final state C;
                }
            }
        };
    }

    ours!(Literal, do);
    ours!(Faithful, try, Event::Across);

    #[test]
    fn the_table_holds() {
        let [theirs, literal, faithful] = &mut [const { Log::new() }; 3];
        let mut machine = Theirs.state_machine();
        let mut ours = (Literal::new(literal), Faithful::new(faithful));
        assert_eq!((&theirs[..], &literal[..]), (&[][..], &["enter A"][..]));
        for event in [Event::Stay, Event::Stay, Event::Across, Event::Away] {
            machine.handle_with_context(&event, theirs);
            assert!(ours.0.handle(event, literal).is_handled());
            assert!(ours.1.handle(event, faithful).is_handled());
        }
        assert_eq!(theirs[3..], ["code", "exit A", "code", "exit Inner"]);
        assert_eq!(literal[..3], theirs[..3]);
        assert_eq!(literal[3..], ["exit A", "exit Inner", "code", "exit Inner", "code"]);
        assert_eq!(faithful, theirs);
    }
}

#[allow(non_snake_case, reason = "smlang names these methods")]
mod from_smlang {
    use super::Log;

    smlang::statemachine! {
        transitions: {
            *A + Go [is_ready] / act = B(u8),
            A + Again = A,
            _ + Go = C,
        }
    }

    struct Context {
        log: Log,
        is_ready: bool,
    }

    impl StateMachineContext for Context {
        fn is_ready(&self) -> Result<bool, ()> {
            Ok(self.is_ready)
        }

        fn act(&mut self) -> Result<u8, ()> {
            self.log.push("act");
            Ok(7)
        }

        fn on_entry_A(&mut self) {
            self.log.push("enter A");
        }

        fn on_exit_A(&mut self) {
            self.log.push("exit A");
        }

        fn on_entry_C(&mut self) {
            self.log.push("enter C");
        }
    }

    fsm_core::state_machine! {
        machine Literal {
            context log: &mut Log;
            let is_ready: bool;
            events { Go, Again }
            initial A;
            on Go => C;
            state A {
                enter { log.push("enter A"); }
                exit { log.push("exit A"); }
                on Go if *is_ready do { log.push("act"); } => B;
                on Again => A;
            }
            state B;
            state C { enter { log.push("enter C"); } }
        }

        machine Faithful {
            context log: &mut Log;
            let is_ready: bool;
            events { Go, Again }
            initial A;
            on Go => C;
            state A {
                enter { log.push("enter A"); }
                exit { log.push("exit A"); }
                on Go if *is_ready do { log.push("act"); } => B { data: 7 };
                on Go => stay;
                on Again => stay;
            }
            state B { let data: u8; }
            state C {
                enter { log.push("enter C"); }
                on Go => stay;
            }
        }
    }

    /// The logs of smlang, `Literal` and `Faithful`, after `Again` and this many `Go`s.
    fn logs(is_ready: bool, goes: usize) -> [Log; 3] {
        let (mut literal, mut faithful) = (Log::new(), Log::new());
        let mut theirs = StateMachine::new(Context { log: Log::new(), is_ready });
        let parts = FaithfulParts { state: FaithfulState::A, is_ready };
        let mut ours =
            (Literal::new(is_ready, &mut literal), Faithful::from_parts(parts, &mut faithful));
        assert!(theirs.process_event(Events::Again).is_ok());
        assert!(ours.0.handle(LiteralEvent::Again, &mut literal).is_handled());
        assert!(ours.1.handle(FaithfulEvent::Again, &mut faithful).is_handled());
        for _ in 0..goes {
            assert_eq!(theirs.process_event(Events::Go).is_ok(), is_ready);
            assert!(ours.0.handle(LiteralEvent::Go, &mut literal).is_handled());
            assert!(ours.1.handle(FaithfulEvent::Go, &mut faithful).is_handled());
            assert_eq!(
                matches!(theirs.state(), States::B(7)),
                matches!(ours.1.state(), FaithfulState::B { data: 7 })
            );
        }
        [theirs.context().log.clone(), literal, faithful]
    }

    #[test]
    fn starting_and_going_to_itself_run_nothing() {
        assert_eq!(logs(true, 0), [vec![], vec!["enter A", "exit A", "enter A"], vec![]]);
    }

    #[test]
    fn a_failed_guard_does_not_fall_back() {
        let [theirs, literal, faithful] = logs(false, 1);
        assert_eq!(literal[3..], ["exit A", "enter C"]);
        assert_eq!([theirs, faithful], [[""; 0]; 2]);
    }

    #[test]
    fn a_wildcard_does_not_enter_its_own_target_again() {
        let [theirs, literal, faithful] = logs(true, 3);
        assert_eq!(literal[3..], ["exit A", "act", "enter C", "enter C"]);
        assert_eq!([theirs, faithful], [["exit A", "act", "enter C"]; 2]);
    }
}

mod from_rust_fsm {
    rust_fsm::state_machine! {
        theirs(Closed)

        Closed(Fail) => Open [Alarm],
    }

    fsm_core::state_machine! {
        machine Ours {
            events { Fail }
            outputs { Alarm }
            initial Closed;
            state Closed { on Fail do { emit!(Alarm); } => Open; }
            final state Open;
        }
    }

    #[test]
    fn the_table_holds() {
        let out = &mut Vec::new();
        let (mut theirs, mut ours) = (theirs::StateMachine::new(), Ours::new(out));
        assert!(matches!(theirs.consume(&theirs::Input::Fail), Ok(Some(theirs::Output::Alarm))));
        assert!(ours.handle(OursEvent::Fail, out).is_handled());
        assert!(matches!(out[..], [OursOutput::Alarm]));
        assert!(theirs.consume(&theirs::Input::Fail).is_err());
        assert!(!ours.handle(OursEvent::Fail, out).is_handled());
    }
}
