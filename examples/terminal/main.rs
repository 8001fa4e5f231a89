//! Shows what a program tells its terminal: `ls --color | cargo run --example terminal`.

mod parser;
mod sequence;
#[cfg(test)]
mod tests;

use parser::{Parser, Screen};
use sequence::Sequence;
use std::io::{self, BufRead, IsTerminal, Write};

const SAMPLE: &str = "\x1b]0;A title\x07\x1b[1;38:5:208mGrüße, 世界\x1b[m\r\n\x1b7\x1bP$qm\x1b\\";

#[derive(Debug, PartialEq)]
enum Call {
    Print(String),
    Execute(u8),
    Escape(Header),
    Control(Header),
    Command { text: Vec<u8>, ends_with_bell: bool },
    Hook(Header),
    Put(Vec<u8>),
    Unhook,
}

#[derive(Debug, PartialEq)]
struct Header {
    parameters: Vec<Vec<u16>>,
    intermediates: Vec<u8>,
    is_too_long: bool,
    last: u8,
}

impl Header {
    fn new(sequence: &Sequence, last: u8) -> Self {
        Header {
            parameters: sequence.parameters().map(Vec::from).collect(),
            intermediates: sequence.intermediates().into(),
            is_too_long: sequence.is_too_long(),
            last,
        }
    }
}

impl Screen for Vec<Call> {
    fn print(&mut self, letter: char) {
        match self.last_mut() {
            Some(Call::Print(text)) => text.push(letter),
            _ => self.push(Call::Print(letter.into())),
        }
    }

    fn execute(&mut self, control: u8) {
        self.push(Call::Execute(control));
    }

    fn escape(&mut self, sequence: &Sequence, last: u8) {
        self.push(Call::Escape(Header::new(sequence, last)));
    }

    fn control(&mut self, sequence: &Sequence, last: u8) {
        self.push(Call::Control(Header::new(sequence, last)));
    }

    fn command(&mut self, command: &[u8], ends_with_bell: bool) {
        self.push(Call::Command { text: command.into(), ends_with_bell });
    }

    fn hook(&mut self, sequence: &Sequence, last: u8) {
        self.push(Call::Hook(Header::new(sequence, last)));
    }

    fn put(&mut self, data: &[u8]) {
        match self.last_mut() {
            Some(Call::Put(earlier)) => earlier.extend_from_slice(data),
            _ => self.push(Call::Put(data.into())),
        }
    }

    fn unhook(&mut self) {
        self.push(Call::Unhook);
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (kind, Header { parameters, intermediates, last, .. }) = match self {
            Call::Print(text) => return write!(f, "print    {text:?}"),
            Call::Execute(control) => return write!(f, "execute  {}", control.escape_ascii()),
            Call::Command { text, .. } => return write!(f, "command  {}", text.escape_ascii()),
            Call::Put(data) => return write!(f, "put      {}", data.escape_ascii()),
            Call::Unhook => return write!(f, "unhook"),
            Call::Escape(header) => ("escape", header),
            Call::Control(header) => ("control", header),
            Call::Hook(header) => ("hook", header),
        };
        write!(f, "{kind:8} {}{} {parameters:?}", intermediates.escape_ascii(), char::from(*last))
    }
}

fn main() -> io::Result<()> {
    let stdin = io::stdin().lock();
    let mut input: Box<dyn BufRead> =
        if stdin.is_terminal() { Box::new(SAMPLE.as_bytes()) } else { Box::new(stdin) };
    let (mut calls, mut out) = (Vec::new(), io::stdout().lock());
    let mut parser = Parser::new(&mut calls);
    while let bytes @ [_, ..] = input.fill_buf()? {
        let taken = parser.feed(bytes, &mut calls);
        input.consume(taken);
        calls.drain(..).try_for_each(|call| writeln!(out, "{call}"))?;
    }
    Ok(())
}
