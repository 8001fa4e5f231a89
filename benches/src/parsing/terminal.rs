//! The example `terminal`, against vte. Both write to the same screen, which keeps the text of a line.

#[path = "../../../examples/terminal/parser.rs"]
mod parser;
#[path = "../../../examples/terminal/sequence.rs"]
mod sequence;

use super::text::{self, ASCII, CHINESE, CYRILLIC};
use super::{BUFFER, Race, SIZE};
use fastrand::Rng;
use parser::{Parser, Screen};
use sequence::Sequence;

/// Does little with each call, so that the time is the parser's.
#[derive(Default)]
struct Line {
    text: Vec<char>,
    sum: u64,
}

impl Line {
    fn add(&mut self, value: impl Into<u64>) {
        self.sum = self.sum.wrapping_add(value.into());
    }

    fn sequence<'p>(
        &mut self,
        parameters: impl Iterator<Item = &'p [u16]>,
        intermediates: &[u8],
        is_too_long: bool,
        last: u8,
    ) {
        parameters.for_each(|values| self.add(values[0]));
        self.add(intermediates.len() as u64 + u64::from(is_too_long) + u64::from(last));
        self.sum = self.sum.rotate_left(1);
    }
}

impl Screen for Line {
    fn print(&mut self, letter: char) {
        self.text.push(letter);
    }

    fn print_ascii(&mut self, text: &[u8]) {
        self.text.extend(text.iter().copied().map(char::from));
    }

    fn execute(&mut self, control: u8) {
        self.sum =
            self.sum.rotate_left(control.into()) ^ std::hint::black_box(&self.text).len() as u64;
        self.text.clear();
    }

    fn escape(&mut self, sequence: &Sequence, last: u8) {
        self.sequence(std::iter::empty(), sequence.intermediates(), sequence.is_too_long(), last);
    }

    fn control(&mut self, sequence: &Sequence, last: u8) {
        self.sequence(
            sequence.parameters(),
            sequence.intermediates(),
            sequence.is_too_long(),
            last,
        );
    }

    fn command(&mut self, _: &[u8], ends_with_bell: bool) {
        self.add(ends_with_bell);
    }

    fn hook(&mut self, sequence: &Sequence, last: u8) {
        self.control(sequence, last);
    }

    fn put(&mut self, data: &[u8]) {
        data.iter().for_each(|&byte| self.add(byte));
    }

    fn unhook(&mut self) {}
}

impl vte::Perform for Line {
    fn print(&mut self, letter: char) {
        Screen::print(self, letter);
    }

    fn execute(&mut self, control: u8) {
        Screen::execute(self, control);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], ignore: bool, last: u8) {
        self.sequence(std::iter::empty(), intermediates, ignore, last);
    }

    fn csi_dispatch(
        &mut self,
        params: &vte::Params,
        intermediates: &[u8],
        ignore: bool,
        last: char,
    ) {
        self.sequence(params.iter(), intermediates, ignore, last as u8);
    }

    fn osc_dispatch(&mut self, _: &[&[u8]], ends_with_bell: bool) {
        self.add(ends_with_bell);
    }

    fn hook(&mut self, params: &vte::Params, intermediates: &[u8], ignore: bool, last: char) {
        self.csi_dispatch(params, intermediates, ignore, last);
    }

    fn put(&mut self, byte: u8) {
        self.add(byte);
    }
}

#[inline(never)]
fn ours(input: &[u8]) -> u64 {
    let line = &mut Line::default();
    let mut parser = Parser::new(line);
    for bytes in input.chunks(BUFFER) {
        parser.feed(bytes, line);
    }
    line.sum
}

#[inline(never)]
fn theirs(input: &[u8]) -> u64 {
    let (mut parser, mut line) = (vte::Parser::new(), Line::default());
    let mut rest = input;
    while !rest.is_empty() {
        // vte loses a byte after a character that is cut in two, so it gets whole ones.
        let is_start = |&end: &usize| rest.get(end).is_none_or(|byte| byte & 0xC0 != 0x80);
        let end = (BUFFER.min(rest.len())..).find(is_start).unwrap();
        parser.advance(&mut line, &rest[..end]);
        rest = &rest[end..];
    }
    line.sum
}

/// As a program that fills the screen writes: a sequence or two before each word.
fn dense_escapes() -> Vec<u8> {
    let (mut rng, mut stream) = (Rng::with_seed(1), String::new());
    while stream.len() < SIZE {
        stream += &match rng.u8(..8) {
            0 => format!("\x1b[{};{}H", rng.u8(1..60), rng.u8(1..200)),
            1 => format!("\x1b[38;5;{}m", rng.u8(..)),
            2 => format!("\x1b[38;2;{};{};{}m", rng.u8(..), rng.u8(..), rng.u8(..)),
            3 => format!("\x1b[1;{}m", rng.u8(30..38)),
            4 => rng.choice(["\x1b[m", "\x1b[K", "\x1b[?25l", "\x1b(B", "\r\n"]).unwrap().into(),
            _ => format!("\x1b[{}m{}", rng.u8(30..38), text::word(&mut rng, ASCII)),
        };
    }
    stream.into()
}

pub fn races() -> impl Iterator<Item = Race> {
    let inputs = [
        ("plain text", Some(2.0), text::lines(ASCII)),
        ("dense escapes", Some(1.2), dense_escapes()),
        (CYRILLIC.0, None, text::lines(CYRILLIC)),
        (CHINESE.0, None, text::lines(CHINESE)),
    ];
    inputs.into_iter().map(|(what, target, input)| Race {
        name: format!("a terminal's parser, {what}: speed over vte's"),
        target,
        input,
        ours,
        theirs,
        // The example's own tests compare each call.
        agree: |_| {},
    })
}
