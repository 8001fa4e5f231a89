//! The firmware's machines on the host, each alone and all together.

#[path = "../examples/firmware/src/machines/mod.rs"]
mod machines;

use core::{convert::Infallible, time::Duration};
use embedded_hal::digital::{ErrorType, InputPin};
use machines::button::{Button, ButtonOutput};
use machines::charger::{Battery, BusError, Charger, ChargerOutput, ChargerStateId};
use machines::link::Radio;
use machines::remote::{Board, Remote, RemoteOutput};

const TICK: Duration = Duration::from_millis(10);

struct Pin(bool);

impl ErrorType for Pin {
    type Error = Infallible;
}

impl InputPin for Pin {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.0)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(!self.0)
    }
}

#[derive(Default)]
struct Cell {
    has_supply: bool,
    millivolts: u16,
    is_charging: bool,
    is_limited: bool,
    calls: usize,
    failing_call: Option<usize>,
}

impl Cell {
    fn call(&mut self) -> Result<(), BusError> {
        self.calls += 1;
        if self.failing_call == Some(self.calls) { Err(BusError::NoAnswer) } else { Ok(()) }
    }
}

impl Battery for Cell {
    fn has_supply(&mut self) -> Result<bool, BusError> {
        self.call().map(|()| self.has_supply)
    }

    fn millivolts(&mut self) -> Result<u16, BusError> {
        self.call().map(|()| self.millivolts)
    }

    fn limit_current(&mut self, _: u16) -> Result<(), BusError> {
        self.call().map(|()| self.is_limited = true)
    }

    fn set_charging(&mut self, is_on: bool) -> Result<(), BusError> {
        assert!(self.is_limited || !is_on, "the switch is closed with no limit");
        self.call().map(|()| self.is_charging = is_on)
    }
}

#[derive(Default)]
struct Air {
    is_on: bool,
    is_heard: bool,
    sent: Vec<u8>,
}

impl Radio for Air {
    fn set_power(&mut self, is_on: bool) {
        self.is_on = is_on;
    }

    fn join(&mut self, _: u8) -> bool {
        self.is_heard
    }

    fn transmit(&mut self, byte: u8) {
        self.sent.push(byte);
    }
}

#[test]
fn a_button_tells_a_bounce_a_click_and_a_long_press_apart() {
    for (ticks, expected) in
        [(1, None), (10, Some(ButtonOutput::Clicked)), (150, Some(ButtonOutput::Held))]
    {
        let mut out = Vec::new();
        let mut button = Button::new(&mut Pin(false), &mut out);
        (0..200).for_each(|tick| button.update(TICK, &mut Pin(tick < ticks), &mut out));
        assert_eq!(out, Vec::from_iter(expected));
    }
}

/// Whether there is a supply, the voltage, and whether the cell is then to be charged.
const A_DAY: [(bool, u16, bool); 5] = [
    (true, 3000, true),
    (true, 4200, false),
    (true, 4100, false),
    (true, 3900, true),
    (false, 3000, false),
];

#[test]
fn the_charger_stops_when_full_or_unplugged_and_warns_only_without_a_supply() {
    let (cell, out) = (&mut Cell::default(), &mut Vec::new());
    let mut charger = Charger::new(cell, out).unwrap();
    for (has_supply, millivolts, is_charging) in A_DAY {
        assert_eq!(*out, []);
        (cell.has_supply, cell.millivolts) = (has_supply, millivolts);
        (0..60).for_each(|_| charger.update(TICK, cell, out).unwrap());
        assert_eq!(cell.is_charging, is_charging);
    }
    assert_eq!(*out, [ChargerOutput::Flat]);
}

#[test]
fn whichever_call_of_the_driver_fails_the_charger_ends_in_a_fault_with_the_switch_open() {
    let a_day = |failing_call| {
        let (mut cell, out) = (Cell { failing_call, ..Cell::default() }, &mut Vec::new());
        let mut charger = Charger::new(&mut cell, out).unwrap();
        for (has_supply, millivolts, _) in A_DAY {
            (cell.has_supply, cell.millivolts) = (has_supply, millivolts);
            (0..3).for_each(|_| charger.update(TICK * 30, &mut cell, out).unwrap());
        }
        (charger, cell)
    };
    for call in 1..=a_day(None).1.calls {
        let (charger, cell) = a_day(Some(call));
        assert!(charger.is_in(ChargerStateId::Fault) && !cell.is_charging, "call {call}");
    }
}

struct Rig {
    board: Board<Pin, Cell, Air>,
    remote: Remote<Pin, Cell, Air>,
    out: Vec<RemoteOutput>,
}

impl Rig {
    fn switched_on() -> Self {
        let battery = Cell { millivolts: 3700, ..Cell::default() };
        let mut board =
            Board { pins: [Pin(false), Pin(false), Pin(false)], battery, radio: Air::default() };
        let mut out = Vec::new();
        let mut rig = Rig { remote: Remote::new(&mut board, &mut out).unwrap(), board, out };
        rig.press(0, 103);
        assert!(rig.board.radio.is_on);
        rig
    }

    fn wait(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.remote.update(TICK, &mut self.board, &mut self.out).unwrap());
    }

    fn press(&mut self, button: usize, ticks: u32) {
        self.board.pins[button].0 = true;
        self.wait(ticks);
        self.board.pins[button].0 = false;
        self.wait(1);
    }
}

#[test]
fn clicks_wait_for_the_link_in_order_and_one_too_many_is_reported() {
    let mut rig = Rig::switched_on();
    [2, 1, 1, 2, 0].into_iter().for_each(|button| rig.press(button, 3));
    rig.board.radio.is_heard = true;
    rig.wait(30);
    assert_eq!((rig.board.radio.sent, rig.out), (vec![2, 1, 1, 2], vec![RemoteOutput::Busy]));
}

#[test]
fn the_remote_reports_a_fault_of_the_charger_and_stays_on() {
    let mut rig = Rig::switched_on();
    rig.board.battery.failing_call = Some(rig.board.battery.calls + 1);
    rig.wait(2);
    assert_eq!(rig.out, [RemoteOutput::ChargerFault(BusError::NoAnswer)]);
    assert!(rig.board.radio.is_on);
}

#[test]
fn the_radio_is_off_however_the_remote_goes_off() {
    let [mut held, mut flat, mut unanswered] = [(); 3].map(|()| Rig::switched_on());
    (held.board.radio.is_heard, flat.board.battery.millivolts) = (true, 3000);
    held.press(0, 103);
    flat.wait(50);
    unanswered.wait(60);
    assert_eq!(
        [held, flat, unanswered].map(|rig| (rig.board.radio.is_on, rig.out)),
        [
            (false, vec![]),
            (false, vec![RemoteOutput::Flat]),
            (false, vec![RemoteOutput::Unanswered { tries: 3 }])
        ]
    );
}
