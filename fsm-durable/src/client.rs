//! What calling code sees, which is the same for every host.

use crate::workflow::Command;
use crate::{Durable, Error, Input, Outcome, limits};
use fsm_core::StateId;
use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::SystemTime;

/// A machine's name and its key.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub machine: &'static str,
    pub key: String,
}

/// Each call is answered once what it has done is stored. `get` and `wait_for` give a record.
pub(crate) trait Host: Send + Sync {
    fn command(
        &self,
        to: Address,
        command: Command,
        idempotency_key: Option<String>,
    ) -> BoxFuture<'_, Result<Option<Outcome>, Error>>;

    fn get(&self, of: Address) -> BoxFuture<'_, Result<String, Error>>;

    fn wait_for(&self, of: Address, state: &'static str) -> BoxFuture<'_, Result<String, Error>>;
}

/// Reaches the machines of a host. It is cheap to clone.
#[derive(Clone)]
pub struct Client(pub(crate) Arc<dyn Host>);

impl Client {
    /// The machine of this type under this key, whether or not it has been started.
    pub fn machine<M: Durable>(&self, key: impl ToString) -> MachineRef<M> {
        let address = Address { machine: M::NAME, key: key.to_string() };
        MachineRef { client: self.clone(), address, machine: PhantomData }
    }
}

/// One durable machine. A call that is dropped before it is answered may still be carried out.
pub struct MachineRef<M> {
    client: Client,
    address: Address,
    machine: PhantomData<fn() -> M>,
}

impl<M: Durable> MachineRef<M> {
    /// Makes the machine from the fields that its `new` takes. If the key is taken, that machine
    /// stays as it is, and this gives [`Error::Exists`].
    pub async fn start(&self, arguments: M::Arguments) -> Result<(), Error>
    where
        M::Arguments: Serialize + DeserializeOwned,
    {
        let arguments = limits::to_json("the arguments", &arguments, limits::MESSAGE)?;
        self.command(Command::Step(Input::Start(arguments)), None).await.map(drop)
    }

    /// Sends an event, and gives its outcome once the step is stored.
    pub async fn send(&self, event: M::Event) -> Result<Outcome, Error> {
        self.send_event(event, None).await
    }

    /// The same, but if an event with this idempotency key has had an outcome, that is given again, and
    /// this event isn't sent. So it is safe to call this again after any error.
    pub async fn send_once(
        &self,
        idempotency_key: &str,
        event: M::Event,
    ) -> Result<Outcome, Error> {
        limits::check_key("the idempotency key", idempotency_key, limits::IDEMPOTENCY_KEY)?;
        self.send_event(event, Some(idempotency_key.to_owned())).await
    }

    /// A copy of the machine as it is stored.
    pub async fn get(&self) -> Result<M, Error> {
        crate::open(&self.client.0.get(self.address()?).await?, SystemTime::now())
    }

    /// Waits until the machine is stored with this state active, and gives that copy of it. If it
    /// finishes in another state, this gives [`Error::Finished`].
    pub async fn wait_for(&self, state: M::StateId) -> Result<M, Error> {
        crate::open(
            &self.client.0.wait_for(self.address()?, state.name()).await?,
            SystemTime::now(),
        )
    }

    /// Steps the machine with no event. After a deploy, that starts the timers and the tasks which
    /// its active states have gained.
    pub async fn wake(&self) -> Result<(), Error> {
        self.command(Command::Step(Input::Wake), None).await.map(drop)
    }

    /// Deletes the machine, which has to have finished. Its last outputs are still delivered.
    pub async fn expire(&self) -> Result<(), Error> {
        self.command(Command::Expire, None).await.map(drop)
    }

    async fn send_event(
        &self,
        event: M::Event,
        idempotency_key: Option<String>,
    ) -> Result<Outcome, Error> {
        let event = limits::to_json("the event", &event, limits::MESSAGE)?;
        let outcome = self.command(Command::Step(Input::Event(event)), idempotency_key).await?;
        outcome.ok_or_else(|| Error::unavailable("it gave no outcome"))
    }

    async fn command(
        &self,
        command: Command,
        idempotency_key: Option<String>,
    ) -> Result<Option<Outcome>, Error> {
        self.client.0.command(self.address()?, command, idempotency_key).await
    }

    fn address(&self) -> Result<Address, Error> {
        limits::check_key("the key", &self.address.key, limits::KEY).map(|()| self.address.clone())
    }
}
