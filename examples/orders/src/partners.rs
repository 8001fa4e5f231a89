//! Stand-ins for an airline, a hotel, a bank and a mail server, with a database of their own. They are
//! slow, sometimes busy, and sometimes do the work and never say so.

use rusqlite::{Connection, Result};
use serde::{Deserialize, Serialize};
use std::sync::Mutex;
use std::{path::Path, time::Duration};
use tokio::time::sleep;

pub const CARD_LIMIT: u32 = 50_000;
pub const MOST_NIGHTS: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Job {
    BookFlight,
    BookHotel { nights: u32 },
    Charge { cents: u32 },
    ReleaseHotel,
    ReleaseFlight,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Done,
    Refused,
    Busy,
}

pub struct Partners(Mutex<Connection>);

impl Partners {
    pub fn open(path: &Path) -> Result<Self> {
        let books = Connection::open(path)?;
        books.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS requests (idempotency_key TEXT);
            CREATE TABLE IF NOT EXISTS jobs (idempotency_key TEXT UNIQUE, trip TEXT, job TEXT);",
        )?;
        Ok(Self(Mutex::new(books)))
    }

    pub async fn ask(&self, order: String, job: Job) -> Answer {
        sleep(Duration::from_millis(2)).await;
        let name = match job {
            Job::BookHotel { nights } if nights > MOST_NIGHTS => return Answer::Refused,
            Job::Charge { cents } if cents > CARD_LIMIT => return Answer::Refused,
            Job::BookFlight => "flight",
            Job::BookHotel { .. } => "hotel",
            Job::Charge { .. } => "charge",
            Job::ReleaseHotel => "release hotel",
            Job::ReleaseFlight => "release flight",
        };
        let key = format!("{name} for {order}");
        let Some(request) = self.count_request(&key).ok().filter(|request| request % 7 != 2) else {
            return Answer::Busy;
        };
        if self.do_once(&key, &order, name).is_err() {
            return Answer::Busy;
        }
        sleep(Duration::from_millis(if request % 11 == 1 { 60_000 } else { 2 })).await;
        Answer::Done
    }

    fn count_request(&self, key: &str) -> Result<i64> {
        self.0.lock().unwrap().query_row(
            "INSERT INTO requests VALUES (?) RETURNING rowid",
            [key],
            |row| row.get(0),
        )
    }

    /// Does the job, unless one with this idempotency key has been done.
    pub fn do_once(&self, key: &str, order: &str, job: &str) -> Result<()> {
        if self
            .0
            .lock()
            .unwrap()
            .execute("INSERT OR IGNORE INTO jobs VALUES (?, ?, ?)", (key, order, job))?
            > 0
        {
            println!("order {order}: {job}");
        }
        Ok(())
    }
}
