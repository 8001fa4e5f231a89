//! A host that a test can stop and start, as a crash or a deploy would.

use crate::Log;
use fsm_durable::{Client, Durable, MachineRef, Registry, Sqlite};
use std::sync::Arc;
use std::time::Duration;
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub struct Host {
    place: Place,
    /// The tasks and the connections end with it.
    runtime: Option<Runtime>,
    client: Option<Client>,
    /// Restate keeps the machines of earlier runs, so each key ends with this.
    run: u64,
    pub problems: Arc<Log>,
}

enum Place {
    Sqlite(TempDir, Option<Sqlite>),
    #[cfg(feature = "restate")]
    Restate(std::net::TcpListener),
}

pub async fn in_time(test: impl Future<Output = ()>) {
    tokio::time::timeout(Duration::from_secs(90), test).await.expect("the test is stuck");
}

impl Host {
    fn at(place: Place) -> Self {
        Self {
            place,
            runtime: None,
            client: None,
            run: fastrand::u64(..),
            problems: Arc::default(),
        }
    }

    pub fn sqlite() -> Self {
        Self::at(Place::Sqlite(tempfile::tempdir().unwrap(), None))
    }

    /// The port stays bound between two workers, so that no other test takes it.
    #[cfg(feature = "restate")]
    pub fn restate() -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self::at(Place::Restate(listener))
    }

    /// Stops what runs, and starts this in its place.
    pub async fn deploy(&mut self, registry: Registry) {
        self.stop().await;
        let problems = self.problems.clone();
        let registry = registry.on_problem(move |problem| problems.say(problem));
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(3).enable_all().build();
        let runtime = self.runtime.insert(runtime.unwrap());
        self.client = Some(match &mut self.place {
            Place::Sqlite(folder, host) => {
                let opening =
                    runtime.spawn(Sqlite::open(folder.path().join("machines.sqlite"), registry));
                host.insert(opening.await.unwrap().unwrap()).client()
            }
            #[cfg(feature = "restate")]
            Place::Restate(listener) => {
                let [ingress, admin] = ["RESTATE_INGRESS", "RESTATE_ADMIN"]
                    .map(|name| std::env::var(name).expect(name));
                let connect = || fsm_durable::Restate::new(ingress.split(',')).unwrap();
                let (worker, listener, address) =
                    (connect(), listener.try_clone().unwrap(), listener.local_addr().unwrap());
                runtime.spawn(async move {
                    worker.serve(registry, listener.try_into().unwrap()).await.unwrap()
                });
                connect().register(&admin, &format!("http://{address}")).await.unwrap();
                connect().client()
            }
        });
    }

    pub async fn stop(&mut self) {
        if let Place::Sqlite(_, host) = &mut self.place {
            *host = None;
        }
        let runtime = self.runtime.take();
        tokio::task::spawn_blocking(|| drop(runtime)).await.unwrap();
    }

    pub fn client(&self) -> Client {
        self.client.clone().unwrap()
    }

    pub fn key(&self, key: &str) -> String {
        format!("{key} {}", self.run)
    }

    pub fn machine<M: Durable>(&self, key: &str) -> MachineRef<M> {
        self.client().machine(self.key(key))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}
