//! The host for many servers. [Restate](https://restate.dev) stores each machine as a virtual object,
//! and calls workers to step it.

mod ingress;
mod object;
mod plan;
mod service;

use crate::{Client, Error, Registry};
use ingress::Ingress;
use restate_sdk::endpoint::{Builder, Endpoint};
use restate_sdk::http_server::HttpServer;
use std::sync::Arc;
use tokio::net::TcpListener;

/// A Restate cluster, by the addresses of its nodes' ingress or of a load balancer before them.
///
/// Calling code needs only its [`client`](Self::client). A worker also runs [`serve`](Self::serve), at an
/// address that has been given to [`register`](Self::register).
#[derive(Clone)]
pub struct Restate(Arc<Ingress>);

impl Restate {
    /// Takes addresses such as `http://127.0.0.1:8080`. It connects when it is first used, and goes to
    /// the next address when one doesn't answer.
    ///
    /// # Errors
    ///
    /// If there is no address, or one is malformed.
    pub fn new(addresses: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        Self::with_client(addresses, reqwest::Client::new())
    }

    /// The same with an HTTP client of your own, as for TLS or a token.
    pub fn with_client(
        addresses: impl IntoIterator<Item: AsRef<str>>,
        http: reqwest::Client,
    ) -> Result<Self, Error> {
        Ingress::new(addresses, http).map(Arc::new).map(Self)
    }

    /// For calling the machines. It needs no registry, and no worker in this process.
    pub fn client(&self) -> Client {
        Client(self.0.clone())
    }

    /// Steps the registry's machines and runs their tasks, until this future is dropped or the process ends.
    /// Anyone who reaches the listener can do so too, so keep it private, or use [`endpoint`](Self::endpoint).
    ///
    /// # Errors
    ///
    /// If Restate doesn't allow a machine's name.
    pub async fn serve(&self, registry: Registry, listener: TcpListener) -> Result<(), Error> {
        HttpServer::new(self.endpoint(registry)?.build())
            .serve_with_cancel(listener, std::future::pending::<()>())
            .await;
        Ok(())
    }

    /// The same services for restate-sdk to serve, as beside your own or with a key that checks Restate's requests.
    pub fn endpoint(&self, registry: Registry) -> Result<Builder, Error> {
        registry.workflows.keys().try_fold(Endpoint::builder(), |endpoint, machine| {
            let [steps, outputs] = service::definitions(machine, &registry, self)?;
            Ok(endpoint.bind(steps).bind(outputs))
        })
    }

    /// Tells Restate that workers serve at this address, in place of any that did before. `admin` is such
    /// as `http://127.0.0.1:9070`.
    ///
    /// # Errors
    ///
    /// If Restate can't be reached, or can't reach a worker.
    pub async fn register(&self, admin: &str, workers: &str) -> Result<(), Error> {
        let deployment = serde_json::json!({ "uri": workers, "force": true }).to_string();
        let request = self.0.http.post(format!("{}/deployments", admin.trim_end_matches('/')));
        let response =
            request.header("content-type", "application/json").body(deployment).send().await;
        let response = response.map_err(Error::unavailable)?;
        match response.status().is_success() {
            true => Ok(()),
            false => Err(Error::Unavailable(response.text().await.map_err(Error::unavailable)?)),
        }
    }
}
