//! All the I/O: a blocking socket and the system's clock.

use crate::{Client, Notice};
use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub struct Driver {
    pub client: Client,
    broker: SocketAddr,
    socket: Option<TcpStream>,
    last: Instant,
}

impl Driver {
    pub fn new(client: Client, broker: SocketAddr) -> Self {
        Self { client, broker, socket: None, last: Instant::now() }
    }

    /// Gives the next notice for the application. If there is none, it waits once for bytes or a
    /// timer, at most for `limit`.
    pub fn poll(&mut self, limit: Duration) -> Option<Notice> {
        self.serve().or_else(|| {
            self.wait(self.client.session().next_timeout().map_or(limit, |due| due.min(limit)));
            self.serve()
        })
    }

    fn serve(&mut self) -> Option<Notice> {
        loop {
            match self.client.next_notice()? {
                Notice::Dial => {
                    self.socket = self.dial().ok();
                    self.pass_time();
                    if self.socket.is_some() { self.client.opened() } else { self.client.closed() }
                }
                Notice::Write(bytes) => {
                    if self.socket.take_if(|socket| socket.write_all(&bytes).is_err()).is_some() {
                        self.client.closed();
                    }
                }
                Notice::HangUp => self.socket = None,
                notice => return Some(notice),
            }
        }
    }

    fn dial(&self) -> std::io::Result<TcpStream> {
        let socket = TcpStream::connect_timeout(&self.broker, LONGEST_WAIT)?;
        socket.set_nodelay(true)?;
        socket.set_write_timeout(Some(LONGEST_WAIT))?;
        Ok(socket)
    }

    fn wait(&mut self, time: Duration) {
        let Some(socket) = &mut self.socket else {
            std::thread::sleep(time);
            return self.pass_time();
        };
        // To a socket, no time at all is an error.
        let (time, buffer) = (time.max(Duration::from_millis(1)), &mut [0; 4096]);
        let read = socket.set_read_timeout(Some(time)).and_then(|()| socket.read(buffer));
        self.pass_time();
        match read.map_err(|error| error.kind()) {
            Ok(count @ 1..) => self.client.receive(&buffer[..count]),
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
            Ok(0) | Err(_) => self.client.closed(),
        }
    }

    fn pass_time(&mut self) {
        let now = Instant::now();
        self.client.advance(now - std::mem::replace(&mut self.last, now));
    }
}
