//! Calls of the objects from outside, through Restate's ingress.

use super::plan::{Answer, Request};
use crate::client::{Address, Host};
use crate::record::Record;
use crate::time::{self, Nanos};
use crate::workflow::Command;
use crate::{Error, Outcome};
use futures_util::future::BoxFuture;
use restate_sdk::ingress::{ClientError, RequestTarget, ReqwestClient};
use restate_sdk::serde::Json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A cluster that has lost a node has this long to answer again.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(200);
/// How long a waiter pauses before it asks again. An object keeps only so many waiters, and each new one
/// pushes out the oldest, so with no pause they would spin.
const WAITERS_PAUSE: Duration = Duration::from_secs(1);

pub struct Ingress {
    pub http: reqwest::Client,
    nodes: Vec<ReqwestClient>,
    /// Counts the calls, which go round the nodes.
    turn: AtomicUsize,
}

/// Whether a call may be made again when it isn't known to have arrived.
#[derive(Clone, Copy)]
enum Repeat<'r> {
    Never,
    Freely,
    /// Restate carries it out once, and keeps the answer.
    UnderKey(&'r str),
}

impl Ingress {
    pub fn new(
        addresses: impl IntoIterator<Item: AsRef<str>>,
        http: reqwest::Client,
    ) -> Result<Self, Error> {
        let node = |address: &str| {
            let invalid = |why: &dyn std::fmt::Display| {
                Error::Invalid(format!("`{address}` is no address of Restate's: {why}"))
            };
            ReqwestClient::new(address.parse().map_err(|error| invalid(&error))?, http.clone())
                .map_err(|error| invalid(&error))
        };
        let nodes = addresses
            .into_iter()
            .map(|address| node(address.as_ref()))
            .collect::<Result<Vec<_>, _>>()?;
        if nodes.is_empty() {
            return Err(Error::Invalid("Restate needs at least one address".into()));
        }
        Ok(Self { http, nodes, turn: AtomicUsize::new(0) })
    }

    fn next_node(&self) -> &ReqwestClient {
        &self.nodes[self.turn.fetch_add(1, Relaxed) % self.nodes.len()]
    }

    async fn call<T: DeserializeOwned>(
        &self,
        to: &Address,
        handler: &str,
        input: &impl Serialize,
        repeat: Repeat<'_>,
    ) -> Result<T, Error> {
        let mut first_failure = None;
        loop {
            let target = RequestTarget::object(to.machine, &to.key, handler);
            let mut request = self.next_node().request::<_, Json<T>>(target, Json(input));
            if let Repeat::UnderKey(key) = repeat {
                request = request.idempotency_key(key);
            }
            let error = match request.call().await.and_then(|response| response.into_body()) {
                Ok(Json(answer)) => return Ok(answer),
                Err(error) => error,
            };
            let status = error.response().map(|response| response.status());
            let is_transient = status.is_none_or(|status| status.is_server_error());
            let is_safe = !matches!(repeat, Repeat::Never) || was_never_sent(&error);
            if !(is_transient && is_safe)
                || first_failure.get_or_insert_with(Instant::now).elapsed() > PATIENCE
            {
                let body =
                    error.response().map(|response| String::from_utf8_lossy(response.body()));
                return Err(Error::Unavailable(format!("{error} {}", body.unwrap_or_default())));
            }
            tokio::time::sleep(PAUSE / self.nodes.len() as u32).await;
        }
    }

    /// Returns once Restate has stored a task's command, however long that takes.
    pub async fn tell(&self, to: &Address, command: Command, came: Nanos) {
        let request = Request::new(command, came);
        loop {
            let target = RequestTarget::object(to.machine, &to.key, "step");
            if self.next_node().request::<_, ()>(target, Json(&request)).send().await.is_ok() {
                return;
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// Restate keeps the first answer under each key, and gives it to later callers too. That answer
    /// doesn't count if it is an error, since the event wasn't taken. Nor does it if it came from an earlier
    /// machine with this key. So we put a number before the key, and count up until an answer counts.
    async fn command_once(
        &self,
        to: &Address,
        request: &Request,
        key: &str,
    ) -> Result<Option<Outcome>, Error> {
        // A header can hold only ASCII.
        let key = key.escape_default();
        for attempt in 0u64.. {
            let key = format!("{attempt}:{key}:");
            let Answer { caller, born, result } =
                self.call(to, "step", request, Repeat::UnderKey(&key)).await?;
            if caller == request.caller || result.is_ok() && !self.is_replaced(to, born).await? {
                return result;
            }
        }
        unreachable!("Restate can't have kept so many answers")
    }

    /// Whether the machine that was born then has expired, and another has its key.
    async fn is_replaced(&self, at: &Address, born: Option<Nanos>) -> Result<bool, Error> {
        let record = self.call::<Option<String>>(at, "get", &(), Repeat::Freely).await?;
        let present = record.as_deref().and_then(Record::born_in);
        Ok(present.zip(born).is_some_and(|(present, earlier)| present != earlier))
    }
}

fn was_never_sent(error: &ClientError) -> bool {
    matches!(error, ClientError::Transport { source } if source.downcast_ref().is_some_and(reqwest::Error::is_connect))
}

impl Host for Ingress {
    fn command(
        &self,
        to: Address,
        command: Command,
        idempotency_key: Option<String>,
    ) -> BoxFuture<'_, Result<Option<Outcome>, Error>> {
        Box::pin(async move {
            let request = Request::new(command, time::now());
            match idempotency_key {
                Some(key) => self.command_once(&to, &request, &key).await,
                None => self.call::<Answer>(&to, "step", &request, Repeat::Never).await?.result,
            }
        })
    }

    fn get(&self, of: Address) -> BoxFuture<'_, Result<String, Error>> {
        Box::pin(async move {
            self.call::<Option<String>>(&of, "get", &(), Repeat::Freely)
                .await?
                .ok_or(Error::NotFound)
        })
    }

    fn wait_for(&self, of: Address, state: &'static str) -> BoxFuture<'_, Result<String, Error>> {
        Box::pin(async move {
            loop {
                if let Some(answer) =
                    self.call(&of, "wait", &(state, time::now()), Repeat::Freely).await?
                {
                    return answer;
                }
                tokio::time::sleep(WAITERS_PAUSE).await;
            }
        })
    }
}
