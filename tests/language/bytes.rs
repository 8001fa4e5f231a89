//! `feed` and `on many`.

use crate::{Log, block_on, pause};
use fsm_core::runtime::{ByteSetBuilder, Input};
use fsm_core::{FeedError, Outcome, state_machine};

const ESC: u8 = 27;

fn text(run: &[u8]) -> String {
    run.escape_ascii().to_string()
}

#[test]
fn a_run_ends_at_any_byte_that_another_transition_may_take() {
    state_machine! {
        #[fsm(can)]
        machine M {
            context log: &mut Log;
            events: u8;
            initial Outer;
            state Outer {
                on ESC if log.flag => Done;
                on many run @ b'a'..=b'z' | b'-' | b'+' | ESC do { log.say(text(run)); }
                initial Plus;
                state Plus { on b'+' => Minus; }
                state Minus { on b'-' => Plus; }
            }
            final state Done;
        }
    }
    let log = &mut Log::default();
    let mut machine = M::new(log);
    assert!(machine.can(&b'a', log) && !machine.can(&b'A', log));
    assert_eq!(machine.feed(b"a-b+c+d-e\x1bfg!h", log), 12);
    assert_eq!(log.take(), r"a-b, c+d, e, \x1bfg");
    assert_eq!((machine.handle(b'x', log), log.take()), (Outcome::Stayed, "x".into()));
    log.flag = true;
    assert_eq!((machine.feed(b"", log), machine.feed(b"a\x1bb", log)), (0, 2));
    assert_eq!((machine.is_finished(), machine.feed(b"a", log)), (true, 0));
}

#[test]
fn an_always_can_end_a_run_and_a_raised_or_deferred_byte_is_a_run_of_its_own() {
    state_machine! {
        machine M {
            context log: &mut Log;
            events: u8;
            initial Digits;
            state Digits {
                let count: usize = 0;
                defer b'a'..=b'z';
                on many run @ b'0'..=b'9' do { *count += run.len(); }
                always if *count >= 2 do { log.say(count); raise!(b'r'); } => Letters;
            }
            state Letters { on many run @ _ do { log.say(text(run)); } }
        }
    }
    let log = &mut Log::default();
    assert_eq!(M::new(log).feed(b"ab1234cd", log), 8);
    assert_eq!(log.take(), "2, r, a, b, 34cd");
}

#[test]
fn runs_stay_whole_beside_an_always_that_reads_something_else_whatever_the_states_are_called() {
    state_machine! {
        machine M {
            context log: &mut Log;
            let is_over: bool = false;
            events: u8;
            initial Quote;
            always if *is_over => TextInQuote;
            state Text {
                on many run @ b'a' do { log.say(text(run)); }
                state Quote { on b'"' do { *is_over = true; } }
            }
            state TextInQuote { on many run @ b'b' do { log.say(text(run)); } }
        }
    }
    let log = &mut Log::default();
    assert_eq!(M::new(log).feed(b"aaa\"bb", log), 6);
    assert_eq!(log.take(), "aaa, bb");
}

#[test]
fn an_error_counts_the_byte_or_the_run_that_failed() {
    state_machine! {
        machine M {
            error: char;
            events: u8;
            initial A;
            state A {
                on b' ' => stay;
                on b'?' if Err('g')? => stay;
                on b'!' => B;
                on many run @ b'a'..=b'z' do {
                    if run.len() > 3 {
                        return Err('r');
                    }
                }
            }
            state B { enter { Err('e')?; } on error => A; on _ => stay; }
        }
    }
    let mut machine = M::new().unwrap();
    assert_eq!(machine.feed(b"abc  ? a"), Err(FeedError { taken: 6, error: 'g' }));
    assert_eq!(machine.feed(b" abcde a"), Err(FeedError { taken: 6, error: 'r' }));
    assert_eq!(machine.feed(b"a! !b#"), Ok(5));
}

#[test]
fn a_returned_error_stops_a_leaf_that_would_read_on() {
    state_machine! {
        #[fsm(feed)]
        machine M {
            let count: u8 = 0;
            error: u8;
            events: u8;
            initial A;
            state A { on b'a' do { *count += 1; } on other @ _ do { return Err(other); } }
        }
    }
    let mut machine = M::new().unwrap();
    assert_eq!(machine.feed(b"a?a!"), Err(FeedError { taken: 2, error: b'?' }));
    assert_eq!(machine.count, 1);
}

#[test]
fn an_error_in_the_settling_before_a_byte_is_that_bytes() {
    state_machine! {
        machine M {
            context log: &mut Log;
            error: ();
            events: u8;
            initial A;
            state A { always if log.flag => B; }
            state B { enter { Err(())?; } on many run @ _ do { log.say(text(run)); } }
        }
    }
    let log = &mut Log::default();
    let mut machine = M::new(log).unwrap();
    log.flag = true;
    assert_eq!(machine.feed(b"abc", log), Err(FeedError { taken: 1, error: () }));
    assert_eq!(log.take(), "a");
}

#[test]
fn a_run_can_be_lent_to_the_sink_awaited_over_and_traced() {
    state_machine! {
        async machine M<T: Default> {
            context bytes: &mut Log;
            let input: T = T::default();
            events: u8;
            outputs<'a> { Word(&'a [u8]) }
            trace(step) { bytes.say(step); }
            initial A;
            state A {
                on b' ' => stay;
                on many event @ _ do { pause().await; let _ = input; emit!(Word(event)); }
            }
        }
    }
    let (log, mut words) = (&mut Log::default(), Vec::new());
    {
        let out = &mut fsm_core::sink(|MOutput::Word(word): MOutput<'_>| words.push(text(word)));
        let mut machine = block_on(M::<()>::new(log, out));
        log.take();
        assert_eq!(block_on(machine.feed(b"ab  c", log, out)), 5);
    }
    assert_eq!(words, ["ab", "c"]);
    assert_eq!(log.take().matches("on b' '").count(), 2);
    assert!(M::<()>::CHART.graphviz().to_string().contains("many event @ _"));
}

#[test]
fn regions_with_bytes_of_their_own_each_have_runs() {
    state_machine! {
        machine M {
            context log: &mut Log;
            events: u8;
            initial Both;
            parallel state Both {
                state Letters { on many run @ b'a'..=b'z' do { log.say(text(run)); } }
                state Digits { on many run @ b'0'..=b'9' do { log.say(run.len()); } }
            }
        }
    }
    let log = &mut Log::default();
    assert_eq!((M::new(log).feed(b"ab123c ", log), log.take()), (6, "ab, 3, c".into()));
}

#[test]
fn a_table_of_shifts_stops_in_the_state_before_the_byte_that_comes_back() {
    state_machine! {
        #[fsm(feed)]
        machine M {
            events: u8;
            initial Open;
            state Open {
                initial Plain;
                state Plain { on ESC => Escaped; on b'"' => Closed; on b' '.. => stay; }
                state Escaped { on b'"' | ESC => Plain; }
            }
            final state Closed;
        }
    }
    for len in 0..100 {
        let feed = |end: &[u8]| {
            let mut machine = M::new();
            let taken = machine.feed(&[&b"a".repeat(len), end, &[b'b'; 70]].concat());
            (taken - len, machine.active().next_back().unwrap())
        };
        assert_eq!(feed(b"\x1b\""), (72, MStateId::Plain));
        assert_eq!(feed(b"\x1b"), (1, MStateId::Escaped));
        assert_eq!(feed(b"\n"), (0, MStateId::Plain));
        assert_eq!(feed(b"\""), (1, MStateId::Closed));
    }
}

#[test]
fn many_is_a_keyword_only_before_a_binding() {
    state_machine! {
        machine M {
            context log: &mut Log;
            events: u8;
            initial A;
            state A { on many @ _ do { log.say(many); } }
        }
    }
    impl M {
        fn feed(&mut self, log: &mut Log) -> bool {
            self.handle(7, log).is_handled()
        }
    }
    let log = &mut Log::default();
    assert_eq!((M::new(log).feed(log), log.take()), (true, "7".into()));
}

#[test]
fn a_scan_finds_the_first_stop_of_any_set() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..400 {
        let edge = |rng: &mut fastrand::Rng| {
            if rng.bool() { rng.u8(..) } else { [0, 1, 127, 128, 129, 255][rng.usize(..6)] }
        };
        let edges = Vec::from_iter((0..round % 17).map(|_| edge(&mut rng)));
        let is_member =
            |byte: u8| edges.iter().filter(|&&edge| edge <= byte).count() % 2 == round % 2;
        let members = Vec::from_iter((0..=255).filter(|&byte| is_member(byte)));
        let mut set = ByteSetBuilder::EMPTY;
        members.iter().for_each(|&byte| set.insert(byte));
        let set = set.build();
        for last in 0..=255 {
            let mut bytes = vec![rng.u8(..)];
            bytes.extend((0..rng.usize(..50)).filter_map(|_| rng.choice(&members)));
            bytes.push(last);
            bytes.extend((0..rng.usize(..20)).map(|_| rng.u8(..)));
            let len = 1 + bytes[1..].iter().take_while(|&&byte| is_member(byte)).count();
            let mut input = Input::new(&bytes);
            input.take_byte();
            assert_eq!((input.take_run(&set), input.taken()), (&bytes[..len], len), "{edges:?}");
        }
    }
}
