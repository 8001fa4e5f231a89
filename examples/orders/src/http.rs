//! The customers' interface. It is the same on both hosts.

use crate::order::{Order, OrderEvent, OrderStateId, Trip};
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use fsm_durable::{Client, Error, Outcome};
use serde_json::{Value, json};

type Reply<T> = Result<T, (StatusCode, String)>;

pub fn routes(client: Client) -> Router {
    Router::new()
        .route("/orders/{id}", post(place).get(look))
        .route("/orders/{id}/events", post(send))
        .with_state(client)
}

async fn place(
    State(client): State<Client>,
    Path(id): Path<String>,
    Json(trip): Json<Trip>,
) -> Reply<StatusCode> {
    client.machine::<Order>(&id).start((id, trip)).await.map_err(refusal)?;
    Ok(StatusCode::CREATED)
}

async fn send(
    State(client): State<Client>,
    Path(id): Path<String>,
    headers: HeaderMap,
    Json(event): Json<OrderEvent>,
) -> Reply<Json<Outcome>> {
    let order = client.machine::<Order>(id);
    let outcome = match headers.get("idempotency-key") {
        Some(key) => order.send_once(&String::from_utf8_lossy(key.as_bytes()), event).await,
        None => order.send(event).await,
    };
    outcome.map(Json).map_err(refusal)
}

async fn look(State(client): State<Client>, Path(id): Path<String>) -> Reply<Json<Value>> {
    let order = client.machine::<Order>(id).get().await.map_err(refusal)?;
    let state = order.active().next().map(OrderStateId::name);
    Ok(Json(
        json!({ "state": state, "isOver": order.is_finished(), "trip": order.trip, "notes": order.notes }),
    ))
}

fn refusal(error: Error) -> (StatusCode, String) {
    let status = match error {
        Error::NotFound => StatusCode::NOT_FOUND,
        Error::Exists => StatusCode::CONFLICT,
        Error::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
        Error::Invalid(_) => StatusCode::BAD_REQUEST,
        // The caller should try these again later.
        Error::Unavailable(_) | Error::Full | Error::Behind => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, format!("{error}\n"))
}
