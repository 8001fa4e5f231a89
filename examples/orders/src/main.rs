//! Serves orders on loopback. Kill it at any time, and start it again.

use anyhow::{Result, ensure};
use fsm_durable::{Client, Output, Registry, Restate, Sqlite, Workflow};
use orders::order::{Order, OrderOutput};
use orders::{http, partners::Partners};
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use tokio::net::{TcpListener, TcpSocket};

const USAGE: &str = "usage: orders [--port 3000] [--data target/shop] [--restate] [--worker-port 9080]
With --restate, RESTATE_INGRESS and RESTATE_ADMIN say where that is, unless it is on its usual ports here.";

#[tokio::main]
async fn main() -> Result<()> {
    let mut arguments = pico_args::Arguments::from_env();
    let port = arguments.opt_value_from_str("--port")?.unwrap_or(3000);
    let worker_port = arguments.opt_value_from_str("--worker-port")?.unwrap_or(9080);
    let data: PathBuf = arguments.opt_value_from_str("--data")?.unwrap_or("target/shop".into());
    let uses_restate = arguments.contains("--restate");
    ensure!(arguments.finish().is_empty(), USAGE);

    std::fs::create_dir_all(&data)?;
    let registry = registry(Partners::open(&data.join("partners.sqlite"))?.into());
    let sqlite;
    let client = if uses_restate {
        on_restate(registry, worker_port).await?
    } else {
        sqlite = Sqlite::open(data.join("orders.sqlite"), registry).await?;
        sqlite.client()
    };

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let order = format!("http://{}/orders/1", listener.local_addr()?);
    println!(
        "Try these. More than 14 nights or 50000 cents are refused, and what was booked is released."
    );
    println!(r#"  curl {order} --json '{{"nights": 3, "cents": 42000}}'"#);
    println!(r#"  curl {order}/events --json '"Confirm"'"#);
    println!("  curl {order}");
    Ok(axum::serve(listener, http::routes(client)).await?)
}

fn registry(partners: Arc<Partners>) -> Registry {
    let mail_server = partners.clone();
    // An output may come twice, and its id keeps the mail from going out twice.
    let send_mail = move |Output { id, key, value }: Output<OrderOutput>, _| {
        std::future::ready(
            mail_server.do_once(&id, &key, &format!("mail {value:?}")).map_err(Into::into),
        )
    };
    Registry::new().with(Workflow::<Order>::with_outputs(partners, send_mail))
}

/// Starts a worker, and tells Restate of it.
async fn on_restate(registry: Registry, worker_port: u16) -> Result<Client> {
    let setting = |name, port| std::env::var(name).unwrap_or(format!("http://127.0.0.1:{port}"));
    let restate = Restate::new(setting("RESTATE_INGRESS", 8080).split(','))?;
    // Restate calls one address. On one computer, workers can share its port in place of a load balancer.
    let socket = TcpSocket::new_v4()?;
    #[cfg(unix)]
    socket.set_reuseport(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, worker_port).into())?;
    let (listener, worker) = (socket.listen(1024)?, restate.clone());
    let address = format!("http://{}", listener.local_addr()?);
    tokio::spawn(async move { worker.serve(registry, listener).await });
    restate.register(&setting("RESTATE_ADMIN", 9070), &address).await?;
    Ok(restate.client())
}
