//! The chart makes the same calls as the crate vte, however its input is cut.
//!
//! vte gets each stream whole, since its own calls change where a cut falls inside a character.

use super::{Call, Header, Parser, SAMPLE, Screen};
use fastrand::Rng;
use std::process::{Command, Stdio};

/// vte keeps no more of a command than this many parts.
const MOST_PARTS: usize = 16;

struct Vte(Vec<Call>);

fn header(params: &vte::Params, intermediates: &[u8], is_too_long: bool, last: u8) -> Header {
    let parameters = params.iter().map(Vec::from).collect();
    Header { parameters, intermediates: intermediates.into(), is_too_long, last }
}

impl vte::Perform for Vte {
    fn print(&mut self, letter: char) {
        self.0.print(letter);
    }

    fn execute(&mut self, control: u8) {
        self.0.execute(control);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], ignore: bool, last: u8) {
        self.0.push(Call::Escape(header(&vte::Params::default(), intermediates, ignore, last)));
    }

    fn csi_dispatch(
        &mut self,
        params: &vte::Params,
        intermediates: &[u8],
        ignore: bool,
        last: char,
    ) {
        self.0.push(Call::Control(header(params, intermediates, ignore, last as u8)));
    }

    fn osc_dispatch(&mut self, parts: &[&[u8]], ends_with_bell: bool) {
        self.0.command(&parts.join(&b';'), ends_with_bell);
    }

    fn hook(&mut self, params: &vte::Params, intermediates: &[u8], ignore: bool, last: char) {
        self.0.push(Call::Hook(header(params, intermediates, ignore, last as u8)));
    }

    fn put(&mut self, byte: u8) {
        self.0.put(&[byte]);
    }

    fn unhook(&mut self) {
        self.0.unhook();
    }
}

/// Gives the calls that both made.
fn compare(stream: &[u8], rng: &mut Rng) -> Vec<Call> {
    let (mut theirs, mut ours) = (Vte(Vec::new()), Vec::new());
    vte::Parser::new().advance(&mut theirs, stream);
    let (mut parser, mut rest, longest) = (Parser::new(&mut ours), stream, 1 << rng.u8(..10));
    while !rest.is_empty() {
        let (piece, later) = rest.split_at(rng.usize(..=longest).min(rest.len()));
        assert_eq!(parser.feed(piece, &mut ours), piece.len());
        rest = later;
    }
    for call in &mut ours {
        if let Call::Command { text, .. } = call {
            *text = Vec::from_iter(text.split(|&byte| byte == b';').take(MOST_PARTS)).join(&b';');
        }
    }
    assert_eq!(ours, theirs.0, "for {}", stream.escape_ascii());
    ours
}

fn random_stream(rng: &mut Rng) -> Vec<u8> {
    let openings =
        ["\x1b", "\x1b[", "\x1b[?", "\x1b]", "\x1bP", "\x1bP>", "\x1b_", "\x1b\\", "\x1b("];
    let mut stream = Vec::new();
    for _ in 0..60 {
        let len = if rng.u8(..8) == 0 { rng.usize(..90) } else { rng.usize(..4) };
        let mut some_of =
            |bytes: &[u8]| Vec::from_iter((0..len).filter_map(|_| rng.choice(bytes)).copied());
        let pieces = [
            some_of(b"0123456789;;;:"),
            some_of(b"abmH~@ $?"),
            some_of(&[0x07, 0x0A, 0x18, 0x19, 0x1A, 0x1C, 0x7F, 0x9C]),
            some_of(&[
                0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC1, 0xC2, 0xE0, 0xED, 0xEF, 0xF0, 0xF4, 0xF5,
            ]),
            vec![rng.u8(..)],
            rng.char(..'\u{1000}').to_string().into(),
            rng.char(..).to_string().into(),
            openings[rng.usize(..openings.len())].into(),
            openings[rng.usize(..openings.len())].into(),
        ];
        stream.extend(rng.choice(pieces).unwrap());
    }
    stream
}

#[test]
fn the_sample_is_read() {
    let calls = compare(SAMPLE.as_bytes(), &mut Rng::with_seed(0));
    let lines = Vec::from_iter(calls.iter().map(Call::to_string));
    assert_eq!(
        lines[..3],
        ["command  0;A title", "control  m [[1], [38, 5, 208]]", "print    \"Grüße, 世界\""]
    );
}

#[test]
fn seeded_streams_give_the_calls_of_vte() {
    let mut kinds = std::collections::HashSet::new();
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        kinds.extend(compare(&random_stream(rng), rng).iter().map(std::mem::discriminant));
    }
    assert_eq!(kinds.len(), 8);
}

#[test]
#[ignore = "runs `script`, vim, top, less and git"]
fn recordings_of_real_programs_give_the_calls_of_vte() {
    let programs = [
        "vim -u NONE -n -c 'set title enc=utf-8 number' -c 'vsplit | redraw | normal G' -c 'redraw | qa!' docs/performance.md",
        "top -n 3 -d 0.1",
        "less -R -E +G README.md",
        "git --no-pager log --color --graph --stat -20",
        "ls -lR --color --hyperlink examples/terminal fsm-core",
    ];
    for program in programs {
        let mut script = Command::new("script");
        script.args([
            "--quiet",
            "--return",
            "--command",
            &format!("stty rows 40 cols 120; {program}"),
            "/dev/null",
        ]);
        script.envs([("TERM", "xterm-256color"), ("LC_ALL", "C.UTF-8")]).stdin(Stdio::null());
        let recording = script.output().unwrap();
        assert!(recording.status.success(), "{program}: {}", recording.stdout.escape_ascii());
        for seed in 0..10 {
            let calls = compare(&recording.stdout, &mut Rng::with_seed(seed));
            assert!(calls.iter().any(|call| matches!(call, Call::Control(_))), "{program}");
        }
    }
}
