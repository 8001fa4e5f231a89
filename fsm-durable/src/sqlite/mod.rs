//! The host for one process. One thread takes all steps, and commits many of them together.

mod store;
mod worker;

use crate::client::{Address, Host};
use crate::time::{self, Nanos};
use crate::workflow::Command;
use crate::{Client, Durable, Error, Outcome, Problem, Registry};
use fsm_core::StateId;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde::de::value::{Error as ValueError, StrDeserializer};
use std::iter::successors;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use store::Store;
use tokio::sync::oneshot;
use worker::{Message, Reply, Worker};

/// Runs machines in this process, and keeps them in an SQLite file. Only those that are stepping or
/// have a task running are in memory.
///
/// Dropping it cancels the tasks. The next one that opens the file goes on where this has stopped.
pub struct Sqlite {
    inbox: Inbox,
    worker: Option<JoinHandle<()>>,
}

/// The way to the worker. Each message goes with the time at which it came.
#[derive(Clone)]
struct Inbox(mpsc::Sender<(Nanos, Message)>);

impl Sqlite {
    /// Opens or creates the file, and goes on with the machines in it. Tasks and the handlers of outputs
    /// run on the tokio runtime that this is called on, which needs its timer.
    ///
    /// # Errors
    ///
    /// If the file can't be opened, another host has it open, or it is from a newer release.
    pub async fn open(path: impl AsRef<Path>, registry: Registry) -> Result<Self, Error> {
        let (path, (sender, messages)) = (path.as_ref().to_owned(), mpsc::channel());
        let store = tokio::task::spawn_blocking(move || Store::open(&path))
            .await
            .map_err(Error::unavailable)??;
        let worker = Worker::new(store, registry, Inbox(sender.clone()));
        let worker =
            thread::Builder::new().name("fsm-durable".into()).spawn(move || worker.run(&messages));
        Ok(Self { inbox: Inbox(sender), worker: Some(worker.map_err(Error::unavailable)?) })
    }

    /// For calling the machines.
    pub fn client(&self) -> Client {
        self.inbox.client()
    }

    /// The keys of the machines that are in this state, ascending: at most `limit` of those that come
    /// after the key `after`. Begin with `""`.
    pub async fn list<M>(
        &self,
        state: M::StateId,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, Error>
    where
        M: Durable<StateId: for<'de> Deserialize<'de>>,
    {
        let (after, wanted) = (after.to_owned(), state.name());
        // A name may have been stored by an earlier release, and the ids know their former names.
        let is_wanted = move |stored: &str| {
            let leaf = M::StateId::deserialize(StrDeserializer::<ValueError>::new(stored));
            let mut outward =
                successors(leaf.ok().map(StateId::name), |inner| M::CHART.state(inner)?.parent());
            outward.any(|state| state == wanted)
        };
        self.inbox.read(move |store| store.list(M::NAME, is_wanted, &after, limit)).await
    }

    /// The machines that are set aside, with the reasons.
    pub async fn set_aside(&self) -> Result<Vec<Problem>, Error> {
        self.inbox.read(Store::problems).await
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        self.inbox.send(Message::Stop);
        // The file has to be free when this returns. A panic of the worker's has been shown.
        let _ = self.worker.take().map(JoinHandle::join);
    }
}

impl Inbox {
    fn client(&self) -> Client {
        Client(Arc::new(self.clone()))
    }

    /// If the worker has stopped, the message is dropped, and so its caller hears of it.
    fn send(&self, message: Message) {
        let _ = self.0.send((time::now(), message));
    }

    /// For a command that has no caller.
    fn tell(&self, to: Address, command: Command) {
        self.send(Message::Command { to, command, idempotency_key: None, reply: None });
    }

    async fn ask<T>(&self, message: impl FnOnce(Reply<T>) -> Message) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        self.send(message(reply));
        answer.await.unwrap_or_else(|_| {
            Err(Error::unavailable("it is closed, or couldn't write to its file"))
        })
    }

    async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Store) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Error> {
        self.ask(|reply| {
            Message::Read(Box::new(|store| _ = reply.send(read(store).map_err(Error::unavailable))))
        })
        .await
    }
}

impl Host for Inbox {
    fn command(
        &self,
        to: Address,
        command: Command,
        idempotency_key: Option<String>,
    ) -> BoxFuture<'_, Result<Option<Outcome>, Error>> {
        Box::pin(self.ask(|reply| Message::Command {
            to,
            command,
            idempotency_key,
            reply: Some(reply),
        }))
    }

    fn get(&self, of: Address) -> BoxFuture<'_, Result<String, Error>> {
        Box::pin(async move {
            self.read(move |store| store.load(&of))
                .await?
                .map(|row| row.record)
                .ok_or(Error::NotFound)
        })
    }

    fn wait_for(&self, of: Address, state: &'static str) -> BoxFuture<'_, Result<String, Error>> {
        Box::pin(self.ask(move |reply| Message::Wait { of, state, reply }))
    }
}
