//! Reads a log as it grows, on a thread of its own.

use super::{Recording, Shared, Vocabulary, log};
use same_file::Handle;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

const PAUSE: Duration = Duration::from_millis(50);
/// This many of the last bytes are compared, to tell whether a file has been written over.
const TAIL: usize = 256;

/// The recording, and the way to tell its reader of edited charts.
pub struct Followed {
    pub recording: Shared,
    pub edits: Sender<Vec<Arc<Vocabulary>>>,
}

struct Follower {
    recording: Shared,
    machines: Vec<Arc<Vocabulary>>,
    edits: Receiver<Vec<Arc<Vocabulary>>>,
}

/// A file that ends only when it is replaced or written over.
struct Growing<'g> {
    path: &'g Path,
    file: Handle,
    tail: Vec<u8>,
    has_ended: bool,
}

/// Starts the thread that reads the log. The path `-` is standard input.
pub fn start(path: PathBuf, machines: Vec<Arc<Vocabulary>>) -> Followed {
    let (recording, (sender, edits)) = (Shared::default(), mpsc::channel());
    let mut follower = Follower { recording: recording.clone(), machines, edits };
    thread::spawn(move || {
        let result = if path == Path::new("-") {
            follower.read(io::stdin())
        } else {
            follower.read_file(&path)
        };
        follower.recording.lock().status = Some(match result {
            Ok(()) => "The input has ended.".to_owned(),
            Err(error) => format!("Can't read {}: {error}.", path.display()),
        });
    });
    Followed { recording, edits: sender }
}

impl Follower {
    fn read(&mut self, input: impl Read) -> io::Result<()> {
        log::Reader::new(&self.recording, self.machines.clone()).read(input, || {
            self.machines = self.edits.try_iter().last()?;
            Some(self.machines.clone())
        })
    }

    fn read_file(&mut self, path: &Path) -> io::Result<()> {
        loop {
            match File::open(path) {
                Ok(file) => {
                    let mut recording = self.recording.lock();
                    if std::mem::take::<Recording>(&mut recording).step_count() > 0 {
                        recording
                            .remarks
                            .insert("The file began anew, and so did the recording.".into());
                    }
                    drop(recording);
                    if !file.metadata()?.is_file() {
                        return self.read(file);
                    }
                    self.read(Growing {
                        path,
                        file: Handle::from_file(file)?,
                        tail: Vec::new(),
                        has_ended: false,
                    })?;
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    self.recording.lock().status =
                        Some(format!("Waiting for {} to appear.", path.display()));
                    thread::sleep(PAUSE);
                }
                Err(error) => return Err(error),
            }
        }
    }
}

impl Growing<'_> {
    /// Whether the path still leads to this file, and the last bytes that were read are still there.
    fn is_the_same(&mut self) -> io::Result<bool> {
        let (file, mut tail) = (self.file.as_file_mut(), Vec::new());
        file.seek_relative(-(self.tail.len() as i64))?;
        file.take(self.tail.len() as u64).read_to_end(&mut tail)?;
        Ok(tail == self.tail && Handle::from_path(self.path).is_ok_and(|now| now == self.file))
    }
}

impl Read for Growing<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !self.has_ended {
            self.has_ended = !self.is_the_same()?;
            let count = if self.has_ended { 0 } else { self.file.as_file_mut().read(buffer)? };
            if count > 0 {
                self.tail.extend(&buffer[..count]);
                self.tail.drain(..self.tail.len().saturating_sub(TAIL));
                return Ok(count);
            }
            thread::sleep(PAUSE);
        }
        Ok(0)
    }
}
