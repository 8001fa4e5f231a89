//! The tables, and every statement on them.

use crate::client::Address;
use crate::time::Nanos;
use crate::workflow::Stored;
use crate::{Error, Json, Outcome, Output, Problem};
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Params, Result};
use serde::de::DeserializeOwned;
use std::fs::File;
use std::path::Path;

/// "fsmd", which marks a file as ours.
const APPLICATION_ID: i32 = 0x6673_6d64;
const VERSION: i32 = 1;

const TABLES: &str = "
    CREATE TABLE machines (
        id INTEGER PRIMARY KEY,
        machine TEXT NOT NULL,
        key TEXT NOT NULL,
        record TEXT NOT NULL,
        -- The names of its innermost active states, with commas between them.
        leaves TEXT NOT NULL,
        wake INTEGER,
        has_tasks INTEGER NOT NULL,
        -- Why it is set aside, if it is.
        problem TEXT,
        UNIQUE (machine, key)
    );
    CREATE INDEX machines_by_wake ON machines (machine, wake) WHERE wake IS NOT NULL;
    CREATE INDEX machines_to_resume ON machines (id) WHERE has_tasks OR problem IS NOT NULL;
    CREATE TABLE leaves (machine TEXT, state TEXT, key TEXT, PRIMARY KEY (machine, state, key)) WITHOUT ROWID;
    CREATE TABLE outcomes (
        machine_id INTEGER, idempotency_key TEXT, outcome TEXT NOT NULL, PRIMARY KEY (machine_id, idempotency_key)
    ) WITHOUT ROWID;
    -- Those that have yet to be delivered. They outlast their machine.
    CREATE TABLE outputs (
        number INTEGER PRIMARY KEY, machine TEXT NOT NULL, key TEXT NOT NULL, id TEXT NOT NULL, value TEXT NOT NULL
    );
    CREATE INDEX outputs_by_machine ON outputs (machine, key);
";

pub struct Store {
    connection: Connection,
    /// Two hosts would both run the tasks. It is a file of its own, so that others can read the database.
    _lock: File,
}

pub struct Row {
    pub id: i64,
    pub record: String,
    leaves: String,
    pub problem: Option<String>,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let unusable = |why: &dyn std::fmt::Display| {
            Error::Invalid(format!("can't open {}: {why}", path.display()))
        };
        let connection = Connection::open(path).map_err(|error| unusable(&error))?;
        // Two paths to one file must lead to one lock.
        let mut lock = path.canonicalize().map_err(|error| unusable(&error))?.into_os_string();
        lock.push("-lock");
        let lock = File::create(lock).map_err(|error| unusable(&error))?;
        lock.try_lock().map_err(|_| unusable(&"another host has it open"))?;
        let store = Self { connection, _lock: lock };
        match store.set_up().map_err(|error| unusable(&error))? {
            (APPLICATION_ID, VERSION) => Ok(store),
            (APPLICATION_ID, version) => Err(unusable(&format!(
                "it has version {version}, and this release reads only {VERSION}"
            ))),
            _ => Err(unusable(&"it is another program's database")),
        }
    }

    /// Makes the tables in an empty file. Gives the file's application and version.
    fn set_up(&self) -> Result<(i32, i32)> {
        let read = |query| self.connection.query_row(query, [], |row| row.get::<_, i32>(0));
        if read("SELECT count(*) FROM sqlite_schema")? == 0 {
            self.connection.execute_batch(&format!(
                "PRAGMA journal_mode = WAL;
                BEGIN; {TABLES} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; COMMIT;"
            ))?;
        }
        // A commit has to outlast a power cut. On macOS, that takes `fullfsync`.
        self.connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = -16384;",
        )?;
        self.connection.set_prepared_statement_cache_capacity(32);
        Ok((read("PRAGMA application_id")?, read("PRAGMA user_version")?))
    }

    fn run(&self, statement: &str, values: impl Params) -> Result<()> {
        self.connection.prepare_cached(statement)?.execute(values).map(drop)
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.connection.prepare_cached(query)?.query_map(values, read)?.collect()
    }

    fn row<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnOnce(&rusqlite::Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        self.connection.prepare_cached(query)?.query_row(values, read).optional()
    }

    pub fn begin(&self) -> Result<()> {
        self.run("BEGIN", [])
    }

    pub fn commit(&self) -> Result<()> {
        self.run("COMMIT", [])
    }

    pub fn roll_back(&self) {
        // SQLite may have done so already.
        let _ = self.run("ROLLBACK", []);
    }

    /// Makes the machines due that had a task running or were set aside.
    pub fn resume(&self) -> Result<()> {
        self.run(
            "UPDATE machines SET wake = 0, problem = NULL WHERE has_tasks OR problem IS NOT NULL",
            [],
        )
    }

    pub fn load(&self, at: &Address) -> Result<Option<Row>> {
        let query =
            "SELECT id, record, leaves, problem FROM machines WHERE machine = ? AND key = ?";
        self.row(query, (at.machine, &at.key), |row| {
            // A damaged record is set aside, and must not stop the host.
            let record = String::from_utf8_lossy(row.get_ref(1)?.as_bytes().unwrap_or_default())
                .into_owned();
            Ok(Row { id: row.get(0)?, record, leaves: row.get(2)?, problem: row.get(3)? })
        })
    }

    pub fn save(&self, at: &Address, old: Option<&Row>, new: &Stored) -> Result<()> {
        let (leaves, has_tasks) = (new.leaves.join(","), !new.tasks.is_empty());
        match old {
            Some(old) => self.run(
                "UPDATE machines SET record = ?, leaves = ?, wake = ?, has_tasks = ? WHERE id = ?",
                (&new.record, &leaves, new.wake_at, has_tasks, old.id),
            ),
            None => self.run(
                "INSERT INTO machines (machine, key, record, leaves, wake, has_tasks) VALUES (?, ?, ?, ?, ?, ?)",
                (at.machine, &at.key, &new.record, &leaves, new.wake_at, has_tasks),
            ),
        }?;
        self.move_leaves(at, old.map_or("", |old| &old.leaves), &leaves)?;
        new.outputs.iter().try_for_each(|output| {
            let insert = "INSERT INTO outputs (machine, key, id, value) VALUES (?, ?, ?, ?)";
            self.run(insert, (at.machine, &at.key, &output.id, output.value.get()))
        })
    }

    pub fn remove(&self, at: &Address, row: &Row) -> Result<()> {
        self.run("DELETE FROM machines WHERE id = ?", [row.id])?;
        self.run("DELETE FROM outcomes WHERE machine_id = ?", [row.id])?;
        self.move_leaves(at, &row.leaves, "")
    }

    fn move_leaves(&self, at: &Address, old: &str, new: &str) -> Result<()> {
        for (statement, these, others) in [
            ("DELETE FROM leaves WHERE machine = ? AND state = ? AND key = ?", old, new),
            ("INSERT OR IGNORE INTO leaves VALUES (?, ?, ?)", new, old),
        ] {
            for state in these
                .split_terminator(',')
                .filter(|&state| others.split(',').all(|other| other != state))
            {
                self.run(statement, (at.machine, state, &at.key))?;
            }
        }
        Ok(())
    }

    pub fn set_aside(&self, row: &Row, why: &str) -> Result<()> {
        self.run("UPDATE machines SET wake = NULL, problem = ? WHERE id = ?", (why, row.id))
    }

    pub fn problems(&self) -> Result<Vec<Problem>> {
        // SQLite uses a partial index only if the query repeats that index's condition.
        let query = "SELECT machine, key, problem FROM machines WHERE (has_tasks OR problem IS NOT NULL) AND problem IS NOT NULL";
        self.rows(query, [], |row| {
            Ok(Problem { machine: row.get(0)?, key: row.get(1)?, message: row.get(2)? })
        })
    }

    pub fn outcome(&self, row: &Row, idempotency_key: &str) -> Result<Option<Outcome>> {
        let query = "SELECT outcome FROM outcomes WHERE machine_id = ? AND idempotency_key = ?";
        self.row(query, (row.id, idempotency_key), |row| json(row, 0))
    }

    pub fn save_outcome(&self, row: &Row, idempotency_key: &str, outcome: Outcome) -> Result<()> {
        self.run(
            "INSERT INTO outcomes VALUES (?, ?, ?)",
            (row.id, idempotency_key, serde_json::json!(outcome).to_string()),
        )
    }

    pub fn next_wake(&self, machine: &str) -> Result<Option<Nanos>> {
        let query = "SELECT wake FROM machines WHERE machine = ? AND wake IS NOT NULL ORDER BY wake LIMIT 1";
        self.row(query, [machine], |row| row.get(0))
    }

    /// The keys of the machines that have been due the longest.
    pub fn due(&self, machine: &str, by: Nanos, limit: usize) -> Result<Vec<String>> {
        let query =
            "SELECT key FROM machines WHERE machine = ? AND wake <= ? ORDER BY wake LIMIT ?";
        self.rows(query, (machine, by, limit), |row| row.get(0))
    }

    pub fn keys_with_outputs(&self, machine: &str) -> Result<Vec<String>> {
        self.rows("SELECT DISTINCT key FROM outputs WHERE machine = ?", [machine], |row| row.get(0))
    }

    /// The machine's oldest output that hasn't been delivered, with its number in the table.
    pub fn first_output(&self, of: &Address) -> Result<Option<(i64, Output<Json>)>> {
        let query = "SELECT number, id, value FROM outputs WHERE machine = ? AND key = ? ORDER BY number LIMIT 1";
        self.row(query, (of.machine, &of.key), |row| {
            Ok((row.get(0)?, Output { id: row.get(1)?, key: of.key.clone(), value: json(row, 2)? }))
        })
    }

    pub fn remove_output(&self, number: i64, id: &str) -> Result<()> {
        self.run("DELETE FROM outputs WHERE number = ? AND id = ?", (number, id))
    }

    /// Goes from one stored name of a state to the next, and merges the keys of those that are wanted.
    pub fn list(
        &self,
        machine: &str,
        is_wanted: impl Fn(&str) -> bool,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>> {
        let next_state =
            "SELECT state FROM leaves WHERE machine = ? AND state > ? ORDER BY state LIMIT 1";
        let keys_in = "SELECT key FROM leaves WHERE machine = ? AND state = ? AND key > ? ORDER BY key LIMIT ?";
        let (mut state, mut keys) = (String::new(), Vec::<String>::new());
        while let Some(next) = self.row(next_state, (machine, &state), |row| row.get(0))? {
            state = next;
            if is_wanted(&state) {
                let limit = i64::try_from(limit).unwrap_or(i64::MAX);
                keys.extend(self.rows(keys_in, (machine, &state, after, limit), |row| row.get(0))?);
            }
        }
        keys.sort_unstable();
        keys.dedup();
        keys.truncate(limit);
        Ok(keys)
    }
}

fn json<T: DeserializeOwned>(row: &rusqlite::Row<'_>, column: usize) -> Result<T> {
    let value = serde_json::from_str(row.get_ref(column)?.as_str()?);
    value.map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}
