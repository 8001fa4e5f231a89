//! A row for each order: its snapshot, and when that was taken.

use anyhow::{Context, Result};
use rusqlite::Connection;
use serde::{Serialize, de::DeserializeOwned};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub struct Store(Connection);

fn now_in_millis() -> Result<i64> {
    Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis().try_into()?)
}

impl Store {
    /// Locks the file, since two processes would overwrite each other's steps.
    pub fn open(path: &Path) -> Result<Self> {
        let rows = Connection::open(path)?;
        rows.execute_batch(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;
            CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, snapshot TEXT, saved INTEGER);",
        )?;
        Ok(Self(rows))
    }

    pub fn ids(&self) -> Result<Vec<u32>> {
        let mut query = self.0.prepare("SELECT id FROM orders ORDER BY id")?;
        Ok(query.query_map((), |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn save(&self, id: u32, machine: &impl Serialize) -> Result<()> {
        let row = (id, serde_json::to_string(machine)?, now_in_millis()?);
        self.0.execute("REPLACE INTO orders VALUES (?, ?, ?)", row)?;
        Ok(())
    }

    /// Also gives how long it has been in storage.
    pub fn load<M: DeserializeOwned>(&self, id: u32) -> Result<(M, Duration)> {
        let query = "SELECT snapshot, saved FROM orders WHERE id = ?";
        let row = self.0.query_row(query, [id], |row| row.try_into());
        let (snapshot, saved): (String, i64) = row.with_context(|| format!("no order {id}"))?;
        let machine = serde_json::from_str(&snapshot).with_context(|| format!("order {id}"))?;
        // The wall clock may have been set back.
        let millis = u64::try_from(now_in_millis()? - saved).unwrap_or(0);
        Ok((machine, Duration::from_millis(millis)))
    }
}
