//! The firmware's machines on the host, each alone and all together.

#[path = "../examples/firmware/src/machines/mod.rs"]
mod machines;

use core::{convert::Infallible, time::Duration};
use embedded_hal::digital::{ErrorType, InputPin};
use machines::button::{Button, ButtonOutput};
use machines::charger::{Battery, Charger, ChargerOutput};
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
}

impl Battery for Cell {
    fn has_supply(&mut self) -> bool {
        self.has_supply
    }

    fn millivolts(&mut self) -> u16 {
        self.millivolts
    }

    fn set_charging(&mut self, is_on: bool) {
        self.is_charging = is_on;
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

#[test]
fn the_charger_stops_when_full_or_unplugged_and_warns_only_without_a_supply() {
    let (cell, out) = (&mut Cell::default(), &mut Vec::new());
    let mut charger = Charger::new(cell, out);
    for (has_supply, millivolts, is_charging) in [
        (true, 3000, true),
        (true, 4200, false),
        (true, 4100, false),
        (true, 3900, true),
        (false, 3000, false),
    ] {
        assert_eq!(*out, []);
        (cell.has_supply, cell.millivolts) = (has_supply, millivolts);
        (0..60).for_each(|_| charger.update(TICK, cell, out));
        assert_eq!(cell.is_charging, is_charging);
    }
    assert_eq!(*out, [ChargerOutput::Flat]);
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
        let mut rig = Rig { remote: Remote::new(&mut board, &mut out), board, out };
        rig.press(0, 103);
        assert!(rig.board.radio.is_on);
        rig
    }

    fn wait(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.remote.update(TICK, &mut self.board, &mut self.out));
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
