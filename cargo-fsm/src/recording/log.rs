//! Cuts a log into lines, and hands each to the reader for its form.

use super::json::Event;
use super::{Shared, Vocabulary, plain};
use encoding_rs_io::DecodeReaderBytes;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

const LONGEST_LINE: u64 = 64 << 10;

pub struct Reader<'r> {
    recording: &'r Shared,
    plain: plain::Reader,
}

impl<'r> Reader<'r> {
    pub fn new(recording: &'r Shared, machines: Vec<Arc<Vocabulary>>) -> Self {
        Self { recording, plain: plain::Reader::new(machines) }
    }

    /// Reads to the end. `edited` gives the machines whenever their charts have changed.
    pub fn read(
        mut self,
        log: impl Read,
        mut edited: impl FnMut() -> Option<Vec<Arc<Vocabulary>>>,
    ) -> io::Result<()> {
        let (mut log, mut line) = (BufReader::new(DecodeReaderBytes::new(log)), Vec::new());
        while log.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            if let Some(machines) = edited() {
                self.plain.replace_machines(machines, &mut self.recording.lock());
            }
            if line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
                log.skip_until(b'\n')?;
                self.pass_over(Some("Lines of more than 64 KiB were passed over."));
            } else {
                self.line(String::from_utf8_lossy(&line).trim());
            }
            line.clear();
        }
        self.plain.settle_exits(None, &mut self.recording.lock());
        Ok(())
    }

    fn line(&mut self, line: &str) {
        let event = Event::parse(line);
        if line.is_empty()
            || event
                .as_ref()
                .is_some_and(|event| event.record(&mut self.recording.lock()).is_some())
        {
            return;
        }
        // A `trace` block may log through a subscriber that writes JSON.
        let text = event.as_ref().and_then(Event::message).unwrap_or(line);
        let text = anstream::adapter::strip_str(text).to_string();
        if event.is_none() && text.contains("fsm.instance=") {
            self.pass_over(Some("Steps of `#[fsm(tracing)]` that were logged as text were passed over. Give the subscriber `.json()`."));
        } else if !self.plain.line(&text, &mut self.recording.lock()) {
            self.pass_over(None);
        }
    }

    fn pass_over(&self, remark: Option<&str>) {
        let mut recording = self.recording.lock();
        recording.other_lines += 1;
        recording.remarks.extend(remark.map(str::to_owned));
    }
}
