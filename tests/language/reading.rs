//! Users' Rust means in a chart what it means anywhere else.

use crate::{Log, ms, panic_message};
use core::fmt::Write;
use core::time::Duration;
use fsm_core::{Outcome, state_machine};

#[test]
fn a_fragment_keeps_its_grouping_everywhere() {
    macro_rules! doubled {
        ($value:expr) => {
            $value
        };
    }
    macro_rules! chart {
        ($n:expr, $pause:expr, $either:expr, $writer:ty, $int:ty, $list:path, $range:pat, $point:expr) => {
            state_machine! {
                #[fsm(serde)]
                machine Sums {
                    context out: &mut $writer;
                    let twice: u32 = $n * 2;
                    let bytes: [u8; $n * 2] = [0; $n * 2];
                    let nested: u32 = doubled!($n * 2) + { const INNER: u32 = $n * 2; INNER };
                    let list: Vec<u8> = $list::new();
                    #[repr(u8)]
                    events { Go(u8) = $n * 2, Stop }
                    initial Waiting { left: $n * 2 };
                    state Waiting {
                        let left: u32;
                        after $pause * 2 do { write!(out, "{} {left}", $n * 2).unwrap(); } => Done;
                        on Go(n) if $either && n as $int < 5 => stay;
                        on Stop => match $point { Point { x: x @ $range } if x > 0 => Done, _ => stay }
                    }
                    final state Done;
                }
            }
        };
    }
    fn flag() -> bool {
        true
    }
    struct Point {
        x: u8,
    }
    chart!(
        1 + 2,
        ms(1) + ms(1),
        flag() || !flag(),
        dyn Write + Send,
        i32,
        Vec<u8>,
        1 | 2,
        Point { x: 2 }
    );
    let out = &mut String::new();
    let mut sums = Sums::new(out);
    assert_eq!((sums.twice, sums.bytes.len(), sums.nested, sums.list.len()), (6, 6, 12, 0));
    assert!(!sums.handle(SumsEvent::Go(5), out).is_handled());
    assert_eq!(sums.next_timeout(), Some(ms(4)));
    assert_eq!(Sums::CHART.transitions()[1].guard(), Some("(flag() || !flag()) && n as i32 < 5"));
    // Stored snapshots know the timer by this text.
    assert!(serde_json::to_string(&sums).unwrap().contains(r#""after":"ms(1)+ms(1)*2""#));
    sums.advance(ms(4), out);
    assert_eq!(out, "6 6");
    assert!(matches!(Sums::new(out).handle(SumsEvent::Stop, out), Outcome::Transitioned));
}

#[test]
fn a_macros_own_variable_does_not_hide_its_callers_field() {
    macro_rules! chart {
        ($field:ident, $($body:tt)*) => {
            state_machine! {
                machine Counter {
                    let $field: u8 = 0;
                    initial Done;
                    final state Done { enter { let count = 2; $($body)* += count; } }
                }
            }
        };
    }
    chart!(count, *count);
    assert_eq!(Counter::new().count, 2);
}

#[test]
fn paths_may_start_with_the_languages_words() {
    mod error {
        pub struct Log;
    }
    mod state {
        pub const LIMIT: u8 = 3;
        pub const PAUSE: core::time::Duration = core::time::Duration::from_secs(1);
    }
    state_machine! {
        machine Logger<'a> {
            let _log: &'a error::Log;
            let _raw: Option<*const error::Log> = None;
            events: u8;
            initial Low;
            state Low {
                defer 128..;
                on 0 | state::LIMIT => High;
                on n @ 100.. if n < 128 && n > state::LIMIT => stay;
                after state::PAUSE => High;
            }
            state High { on 128.. => Low; }
        }
    }
    let mut logger = Logger::new(&error::Log);
    assert_eq!((logger.handle(200), logger.handle(100)), (Outcome::Deferred, Outcome::Stayed));
    assert_eq!(logger.handle(3), Outcome::Transitioned);
    assert!(logger.is_in(LoggerStateId::Low));
    assert_eq!(logger.next_timeout(), Some(Duration::from_secs(1)));
}

#[test]
fn what_closures_and_macros_hold_is_their_own() {
    macro_rules! lazily {
        ($body:expr) => {
            (|| -> Option<u8> { Some($body) })()
        };
    }
    macro_rules! add {
        ($place:ident: $value:expr) => {
            *$place += $value
        };
    }
    state_machine! {
        machine Parser {
            context out: &mut String;
            let total: u8 = 0;
            let key: String = "size".to_owned();
            events<'a> { Text(&'a str), Twice, Tick }
            initial Ready;
            state Ready {
                on Text(text) do {
                    let parse = |s: &str| -> Result<u8, std::num::ParseIntError> {
                        Ok(s.parse::<u8>()? + 1)
                    };
                    add!(total: parse(text).unwrap_or(0) + lazily!(text.bytes().next()?).unwrap_or(0));
                    *out = serde_json::json!({ key: 1 }).to_string();
                }
                on Twice do {
                    macro_rules! send { ($($event:ident $(,)?)*) => { $(raise!($event);)* } }
                    send!(Tick, Tick);
                }
                on Tick do { *total += 1; }
            }
        }
    }
    let out = &mut String::new();
    let mut parser = Parser::new(out);
    assert!(parser.handle(ParserEvent::Text("1"), out).is_handled());
    assert!(parser.handle(ParserEvent::Twice, out).is_handled());
    assert_eq!((parser.total, out.as_str()), (2 + b'1' + 2, r#"{"size":1}"#));
}

#[test]
fn a_let_chain_may_bind_a_name_again() {
    state_machine! {
        machine Reader {
            events<'a> { Line(&'a str) }
            initial Waiting;
            state Waiting {
                on Line(line)
                    if let Some(n) = line.strip_prefix('#')
                        && let Ok(n) = n.parse::<u8>()
                        && n > 1
                    => Read { n };
            }
            final state Read { let n: u8; }
        }
    }
    let mut reader = Reader::new();
    assert!(!reader.handle(ReaderEvent::Line("#1")).is_handled());
    assert!(reader.handle(ReaderEvent::Line("#7")).is_handled());
    assert!(matches!(reader.state(), ReaderState::Read { n: 7 }));
}

#[test]
#[allow(non_upper_case_globals)]
fn a_constant_in_a_pattern_shadows_nothing_whatever_its_case() {
    const limit: u8 = 3;
    const _MOST: u8 = 9;
    state_machine! {
        machine Gate {
            events { Go(u8) }
            initial Shut;
            state Shut { on Go(limit) => Open; on Go(_MOST) => Open; on Go(_) => stay; }
            final state Open;
        }
    }
    assert!(matches!(Gate::new().handle(GateEvent::Go(1)), Outcome::Stayed));
    assert!(matches!(Gate::new().handle(GateEvent::Go(3)), Outcome::Transitioned));
}

#[test]
fn a_local_variable_named_like_a_field_does_not_poison() {
    state_machine! {
        machine Line {
            events { Drop }
            initial Up;
            state Up {
                let _socket: u8 = 0;
                on Drop do { [1].iter().for_each(|_socket| assert!(*_socket > 1, "{_socket}")); }
                    => Down;
            }
            final state Down;
        }
    }
    let mut line = Line::new();
    assert_eq!(panic_message(|| line.handle(LineEvent::Drop)), "1");
    assert!(!line.is_poisoned() && line.is_in(LineStateId::Up));
}

#[test]
#[allow(unreachable_code, clippy::diverging_sub_expression)]
fn a_fallible_block_may_return_nothing_or_a_result() {
    state_machine! {
        machine Counter {
            context log: &mut Log;
            error: String;
            events { Add(u8) }
            initial Ready;
            state Ready {
                on Add(n) do {
                    match n {
                        0 => return,
                        1 => return log.say("one"),
                        2 => return Err("two".into()),
                        3 => return [Err("three".to_owned())].into_iter().collect(),
                        4 => return log.tell("four", Ok(())),
                        5 => return std::process::exit(1),
                        _ => {}
                    }
                    log.say("more");
                }
            }
        }
    }
    let log = &mut Log::default();
    let mut counter = Counter::new(log).unwrap();
    let errors = [0, 1, 2, 3, 4, 6].map(|n| counter.handle(CounterEvent::Add(n), log).err());
    assert_eq!(Vec::from_iter(errors.into_iter().flatten()), ["two", "three"]);
    assert_eq!(log.take(), "one, four, more");
}

#[test]
fn what_a_transition_holds_is_dropped_before_any_enter() {
    use std::cell::RefCell;
    state_machine! {
        machine Writer {
            context rows: &RefCell<Vec<u8>>;
            events { Try, Match, Guard, Both }
            initial P;
            parallel state P {
                state L {
                    initial Idle;
                    on Try try { let mut held = rows.borrow_mut(); held.push(0); } => Written;
                    on Match => match rows.borrow().len() { 0 => stay, _ => Written }
                    on Guard if let Ok(held) = rows.try_borrow() do { assert!(!held.is_empty()); }
                        => Written;
                    on Both try { let held = rows.borrow(); }
                        => match held.len() { 0 => stay, _ => Written }
                    state Idle;
                    state Written { enter { rows.borrow_mut().push(1); } }
                }
                state R { on Both => stay; }
            }
        }
    }
    let rows = &RefCell::default();
    let mut writer = Writer::new(rows);
    for event in [WriterEvent::Try, WriterEvent::Match, WriterEvent::Guard, WriterEvent::Both] {
        assert!(writer.handle(event, rows).is_handled());
    }
    assert_eq!(*rows.borrow(), [0, 1, 1, 1, 1]);
}

#[test]
fn fragments_stand_anywhere_in_generics() {
    macro_rules! shelf {
        ($life:lifetime, $source:path, $item:ty, $size:expr, $view:ty, $($more:tt)+) => {
            state_machine! {
                machine Shelf<$life, S: $source + $life, T: $($more)+ = $item, const N: usize = $size>
                where
                    $view: Copy,
                    Vec<$item>: Clone
                {
                    let label: &$life str;
                    events { Load(S) }
                    initial Empty;
                    state Empty { on Load(source) => Full { source, room: [T::default(); N] }; }
                    final state Full { let source: S; let room: [T; N]; }
                }
            }
        };
    }
    shelf!('a, Iterator<Item = T>, u8, 1 + 2, for<'v> fn(&'v T), Copy + Default);

    let mut shelf: Shelf<'_, core::ops::Range<u8>> = Shelf::new("top");
    assert!(shelf.handle(ShelfEvent::Load(4..6)).is_handled());
    let ShelfState::Full { source, room } = shelf.state() else { panic!() };
    assert_eq!((shelf.label, source, room), ("top", &(4..6), &[0; 3]));
}

#[test]
fn an_escape_in_a_format_string_is_read_as_what_it_spells() {
    state_machine! {
        machine Label {
            let name: String = "ab".into();
            let width: usize = 3;
            let text: String = String::new();
            events { Go }
            initial A;
            state A { on Go do { *text = format!("\u{7b}n\x61me:\x77idth$}\u{21}"); } }
        }
    }
    let mut label = Label::new();
    assert!(label.handle(LabelEvent::Go).is_handled());
    assert_eq!(label.text, "ab !");
}

#[test]
fn a_macro_in_try_may_use_up_a_fields_reference() {
    macro_rules! bump {
        ($place:expr) => {
            let place = $place;
            *place += 1;
        };
    }
    state_machine! {
        machine Counter {
            events { Go }
            initial A { at: 0 };
            state A { let at: u8; on Go try { bump!(at); } => A { at }; }
        }
    }
    let mut counter = Counter::new();
    assert!(counter.handle(CounterEvent::Go).is_handled());
    assert!(matches!(counter.state(), CounterState::A { at: 1 }));
}
