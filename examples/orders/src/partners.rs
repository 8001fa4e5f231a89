//! Stand-ins for a bank and a courier, with a database of their own. They are slow, sometimes busy,
//! and sometimes do the work and never say so.

use rusqlite::{Connection, OptionalExtension, Result};
use std::{path::Path, time::Duration};
use tokio::time::sleep;

pub const CARD_LIMIT: u32 = 50_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    /// With the partner's own number for the job.
    Done(u32),
    Refused,
    Busy,
}

pub struct Partners(Connection);

impl Partners {
    pub fn open(path: &Path) -> Result<Self> {
        let books = Connection::open(path)?;
        books.execute_batch(
            "PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS requests (kind TEXT, key TEXT);
            CREATE TABLE IF NOT EXISTS jobs (kind TEXT, key TEXT, cents INTEGER);",
        )?;
        Ok(Self(books))
    }

    pub async fn charge(&self, key: String, cents: u32) -> Answer {
        if cents > CARD_LIMIT { Answer::Refused } else { self.serve("charge", &key, cents).await }
    }

    pub async fn ship(&self, key: String) -> Answer {
        self.serve("parcel", &key, 0).await
    }

    async fn serve(&self, kind: &str, key: &str, cents: u32) -> Answer {
        self.try_serve(kind, key, cents).await.unwrap_or(Answer::Busy)
    }

    async fn try_serve(&self, kind: &str, key: &str, cents: u32) -> Result<Answer> {
        sleep(Duration::from_millis(2)).await;
        self.0.execute("INSERT INTO requests VALUES (?, ?)", (kind, key))?;
        let request = self.0.last_insert_rowid();
        if request % 7 == 2 {
            return Ok(Answer::Busy);
        }
        let known = "SELECT rowid FROM jobs WHERE kind = ? AND key = ?";
        let job = match self.0.query_row(known, (kind, key), |row| row.get(0)).optional()? {
            Some(job) => job,
            None => {
                let new = "INSERT INTO jobs VALUES (?, ?, ?) RETURNING rowid";
                let job = self.0.query_row(new, (kind, key, cents), |row| row.get(0))?;
                println!("{key}: {kind} {job}");
                job
            }
        };
        sleep(Duration::from_millis(if request % 5 == 1 { 60_000 } else { 2 })).await;
        Ok(Answer::Done(job))
    }
}
