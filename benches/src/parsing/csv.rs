//! Reading CSV, against csv-core's `read_record`. Both copy each record's fields without their quotes,
//! and note where each ends. A chart needn't copy, so it also races with only the ends noted.

use super::{BUFFER, Race, SIZE};
use csv_core::ReadRecordResult;
use fastrand::Rng;

const COLUMNS: usize = 10;

fsm_core::state_machine! {
    machine Csv<F: FnMut(&[u8], &[usize]), const COPIES: bool> {
        context record: &mut Record<F, COPIES>;
        events: u8;

        initial BeforeRecord;
        state BeforeRecord {
            on b'\r' | b'\n' => stay;
            on b',' do { record.end_field(); } => Unquoted;
            on b'"' => Quoted;
            on byte @ _ do { record.add(&[byte]); } => Unquoted;
        }
        state Unquoted {
            on b',' do { record.end_field(); }
            on b'\r' | b'\n' do { record.end(); } => BeforeRecord;
            on b'"' if record.is_at_field() => Quoted;
            on many text @ _ do { record.add(text); }
        }
        state Quoted {
            on b'"' => AfterQuote;
            on many text @ _ do { record.add(text); }
        }
        state AfterQuote {
            on b'"' do { record.add(b"\""); } => Quoted;
            on b',' do { record.end_field(); } => Unquoted;
            on b'\r' | b'\n' do { record.end(); } => BeforeRecord;
            on byte @ _ do { record.add(&[byte]); } => Unquoted;
        }
    }
}

struct Record<F, const COPIES: bool> {
    text: Vec<u8>,
    len: usize,
    ends: Vec<usize>,
    take: F,
}

impl<F: FnMut(&[u8], &[usize]), const COPIES: bool> Record<F, COPIES> {
    fn add(&mut self, text: &[u8]) {
        self.len += text.len();
        if COPIES {
            self.text.extend_from_slice(text);
        }
    }

    fn is_at_field(&self) -> bool {
        self.ends.last() == Some(&self.len)
    }

    fn end_field(&mut self) {
        self.ends.push(self.len);
    }

    fn end(&mut self) {
        self.end_field();
        (self.take)(&self.text, &self.ends);
        self.text.clear();
        self.ends.clear();
        self.len = 0;
    }
}

#[inline(never)]
fn ours<const COPIES: bool>(input: &[u8], take: impl FnMut(&[u8], &[usize])) {
    let record = &mut Record::<_, COPIES> { text: Vec::new(), len: 0, ends: Vec::new(), take };
    let mut csv = Csv::new(record);
    for bytes in input.chunks(BUFFER) {
        csv.feed(bytes, record);
    }
}

#[inline(never)]
fn theirs(input: &[u8], mut take: impl FnMut(&[u8], &[usize])) {
    let (mut reader, mut text, mut ends) = (csv_core::Reader::new(), [0; 4096], [0; 64]);
    let (mut written, mut ended) = (0, 0);
    for mut bytes in input.chunks(BUFFER) {
        while !bytes.is_empty() {
            let (result, read, more_text, more_ends) =
                reader.read_record(bytes, &mut text[written..], &mut ends[ended..]);
            (bytes, written, ended) = (&bytes[read..], written + more_text, ended + more_ends);
            if result == ReadRecordResult::Record {
                take(&text[..written], &ends[..ended]);
                (written, ended) = (0, 0);
            }
        }
    }
}

/// The sum of the records' lengths, as this parser finds them.
fn sum(parse: impl FnOnce(&mut dyn FnMut(&[u8], &[usize]))) -> u64 {
    let mut sum = 0;
    parse(&mut |_, ends| sum += ends[ends.len() - 1] as u64);
    sum
}

fn agree(input: &[u8]) {
    let (mut one, mut other) = (Vec::new(), Vec::new());
    ours::<true>(input, |text, ends| one.push((text.to_vec(), ends.to_vec())));
    theirs(input, |text, ends| other.push((text.to_vec(), ends.to_vec())));
    assert!(one == other);
}

/// One field in ten is quoted, and may hold commas and quotes.
fn table(longest: usize) -> Vec<u8> {
    let (mut rng, mut table) = (Rng::with_seed(1), String::new());
    while table.len() < SIZE {
        let mut field = || {
            let text = String::from_iter((0..rng.usize(..=longest)).map(|_| rng.alphanumeric()));
            match rng.u8(..10) {
                0 => format!("\"{}\"", text.replace('0', ",").replace('1', "\"\"")),
                _ => text,
            }
        };
        table += &[(); COLUMNS].map(|()| field()).join(",");
        table += "\n";
    }
    table.into()
}

fn race<const COPIES: bool>((longest, target): (usize, f64)) -> Race {
    let how = if COPIES { "" } else { ", not copied" };
    Race {
        name: format!("CSV, fields of up to {longest} bytes{how}: speed over csv-core's"),
        target: COPIES.then_some(target),
        input: table(longest),
        ours: |input| sum(|take| ours::<COPIES>(input, take)),
        theirs: |input| sum(|take| theirs(input, take)),
        agree,
    }
}

pub fn races() -> impl Iterator<Item = Race> {
    let tables = [(6, 1.2), (20, 1.5), (200, 2.5)].into_iter();
    tables.clone().map(race::<true>).chain(tables.map(race::<false>))
}
