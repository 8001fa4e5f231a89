//! The parser of a DEC or ECMA-48 terminal, with UTF-8. The states are those of Paul Williams's
//! diagram of the VT500 series (<https://vt100.net/emu/dec_ansi_parser>).

use super::sequence::Sequence;
use std::char::REPLACEMENT_CHARACTER;

/// What the bytes tell a terminal to do.
pub trait Screen {
    fn print(&mut self, letter: char);
    /// Many letters at once, for a screen that can do better than this.
    fn print_ascii(&mut self, text: &[u8]) {
        text.iter().for_each(|&byte| self.print(byte.into()));
    }
    /// A control character, such as a line feed.
    fn execute(&mut self, control: u8);
    /// An escape sequence, such as `ESC 7`.
    fn escape(&mut self, sequence: &Sequence, last: u8);
    /// A control sequence, such as `ESC [ 1 ; 31 m`.
    fn control(&mut self, sequence: &Sequence, last: u8);
    /// An operating system command, such as `0;A title`.
    fn command(&mut self, command: &[u8], ends_with_bell: bool);
    /// A device control string begins. `put` has its data, and `unhook` its end.
    fn hook(&mut self, sequence: &Sequence, last: u8);
    fn put(&mut self, data: &[u8]);
    fn unhook(&mut self);
}

const BEL: u8 = 0x07;
const CAN: u8 = 0x18;
const SUB: u8 = 0x1A;
const ESC: u8 = 0x1B;
const DEL: u8 = 0x7F;
/// The string terminator.
const ST: u8 = 0x9C;

fsm_core::state_machine! {
    pub machine Parser<S: Screen> {
        context screen: &mut S;
        events: u8;
        let sequence: Sequence = Sequence::default();
        let command: Vec<u8> = Vec::new();
        let letter: Letter = Letter(0);

        initial Ground;
        on ESC => Escape;
        on control @ (CAN | SUB) do { screen.execute(control); } => Ground;
        on _ => stay;

        state Ground {
            on many text @ b' '..=DEL do { screen.print_ascii(text); }
            on ESC => Escape;
            on control @ (..=0x1F | 0x80..=0x9F) do { screen.execute(control); }
            on lead @ 0xC2..=0xDF do { letter.start(lead); } => OneMore;
            on lead @ 0xE0 do { letter.start(lead); } => AfterE0;
            on lead @ 0xED do { letter.start(lead); } => AfterEd;
            on lead @ 0xE1..=0xEF do { letter.start(lead); } => TwoMore;
            on lead @ 0xF0 do { letter.start(lead); } => AfterF0;
            on lead @ 0xF1..=0xF3 do { letter.start(lead); } => ThreeMore;
            on lead @ 0xF4 do { letter.start(lead); } => AfterF4;
            on _ do { screen.print(REPLACEMENT_CHARACTER); }
        }

        /// Four leads allow less than the others, which rules out overlong forms, surrogates, and
        /// what lies beyond Unicode.
        state Utf8 {
            on stray @ _ do { screen.print(REPLACEMENT_CHARACTER); raise!(stray); } => Ground;

            state AfterF0 { on byte @ 0x90..=0xBF do { letter.add(byte); } => TwoMore; }
            state AfterF4 { on byte @ 0x80..=0x8F do { letter.add(byte); } => TwoMore; }
            state ThreeMore { on byte @ 0x80..=0xBF do { letter.add(byte); } => TwoMore; }
            state AfterE0 { on byte @ 0xA0..=0xBF do { letter.add(byte); } => OneMore; }
            state AfterEd { on byte @ 0x80..=0x9F do { letter.add(byte); } => OneMore; }
            state TwoMore { on byte @ 0x80..=0xBF do { letter.add(byte); } => OneMore; }
            state OneMore {
                on byte @ 0x80..=0xBF do { letter.add(byte); letter.show(screen); } => Ground;
            }
        }

        /// A control character in the middle of one of these acts at once, and the sequence goes on.
        state EscapeOrControl {
            on control @ (..=0x17 | 0x19 | 0x1C..=0x1F) do { screen.execute(control); }

            state Escape {
                enter { sequence.clear(); }
                on b'[' => ControlEntry;
                on b']' => Command;
                on b'P' => DeviceEntry;
                on b'X' | b'^' | b'_' => IgnoredString;
                on byte @ b' '..=b'/' do { sequence.collect(byte); } => EscapeIntermediate;
                on last @ b'0'..=b'~' do { screen.escape(sequence, last); } => Ground;
            }
            state EscapeIntermediate {
                on byte @ b' '..=b'/' do { sequence.collect(byte); }
                on last @ b'0'..=b'~' do { screen.escape(sequence, last); } => Ground;
            }

            state Control {
                on last @ b'@'..=b'~'
                    do { sequence.end_parameter(); screen.control(sequence, last); } => Ground;
                on byte @ b' '..=b'/' do { sequence.collect(byte); } => ControlIntermediate;
                on b'0'..=b'?' => ControlIgnore;

                state ControlEntry {
                    on byte @ b'0'..=b';' do { sequence.parameter(byte); } => ControlParameter;
                    on marker @ b'<'..=b'?' do { sequence.collect(marker); } => ControlParameter;
                }
                state ControlParameter { on byte @ b'0'..=b';' do { sequence.parameter(byte); } }
                state ControlIntermediate;
            }
            state ControlIgnore { on b'@'..=b'~' => Ground; }
        }

        state Device {
            on last @ b'@'..=b'~' do { sequence.end_parameter(); screen.hook(sequence, last); }
                => DeviceData;
            on byte @ b' '..=b'/' do { sequence.collect(byte); } => DeviceIntermediate;
            on b'0'..=b'?' => IgnoredString;

            state DeviceEntry {
                on byte @ b'0'..=b';' do { sequence.parameter(byte); } => DeviceParameter;
                on marker @ b'<'..=b'?' do { sequence.collect(marker); } => DeviceParameter;
            }
            state DeviceParameter { on byte @ b'0'..=b';' do { sequence.parameter(byte); } }
            state DeviceIntermediate;
        }
        state DeviceData {
            exit { screen.unhook(); }
            on many data @ ..=0x17 | 0x19 | 0x1C..=b'~' do { screen.put(data); }
            on ST => Ground;
        }

        state Command {
            enter { command.clear(); }
            on many text @ b' '.. do { command.extend_from_slice(text); }
            on BEL do { screen.command(command, true); } => Ground;
            on end @ (CAN | SUB | ESC) do { screen.command(command, false); raise!(end); }
                => Ground;
        }

        state IgnoredString;
    }
}

/// The bits of a character, as far as its UTF-8 has come.
struct Letter(u32);

impl Letter {
    fn start(&mut self, lead: u8) {
        self.0 = u32::from(lead & (0x7F >> lead.leading_ones()));
    }

    fn add(&mut self, byte: u8) {
        self.0 = self.0 << 6 | u32::from(byte & 0x3F);
    }

    fn show(&self, screen: &mut impl Screen) {
        match self.0 {
            control @ ..=0x9F => screen.execute(control as u8),
            code => screen.print(char::from_u32(code).unwrap_or(REPLACEMENT_CHARACTER)),
        }
    }
}
