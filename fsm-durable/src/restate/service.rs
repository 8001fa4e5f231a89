//! Makes a workflow's objects known to restate-sdk. Its macros would fix their names at compile time,
//! and each workflow has to have its own.

use super::Restate;
use super::object::Object;
use crate::{Error, Registry, time};
use restate_sdk::endpoint::{self, ContextInternal};
use restate_sdk::serde::Json;
use restate_sdk::service::macro_support::{ServiceBoxFuture, service_definition};
use restate_sdk::service::{Service, ServiceDefinition};
use serde_json::{Value, json};
use std::sync::Arc;

const DAY_MILLIS: u64 = 24 * 60 * 60 * 1000;
/// By default, Restate stops a task or a handler of outputs that is silent for a minute.
const NEVER_MILLIS: u64 = 3650 * DAY_MILLIS;

struct Dispatcher(Arc<Object>);

impl Service for Dispatcher {
    type Future = ServiceBoxFuture;

    fn handle(&self, ctx: ContextInternal) -> Self::Future {
        let object = self.0.clone();
        Box::pin(async move {
            macro_rules! call {
                ($handler:ident) => {{
                    let (Json(input), metadata) = ctx.input().await;
                    let result = object.$handler((&ctx, metadata).into(), input).await;
                    ctx.handle_handler_result(result.map(Json));
                }};
            }
            match ctx.handler_name() {
                "step" => call!(step),
                "get" => call!(get),
                "wait" => call!(wait),
                "task" => call!(task),
                "deliver" => call!(deliver),
                other => return Err(endpoint::Error::unknown_handler(ctx.service_name(), other)),
            }
            ctx.end();
            Ok(())
        })
    }
}

/// The object for the machines, and the one for their outputs.
pub fn definitions(
    machine: &'static str,
    registry: &Registry,
    restate: &Restate,
) -> Result<[ServiceDefinition; 2], Error> {
    let (registry, restate) = (registry.clone(), restate.clone());
    let object = Arc::new(Object { machine, registry, restate, worker_started: time::now() });
    let steps = json!([
        { "name": "step", "ty": "EXCLUSIVE", "idempotencyRetention": 30 * DAY_MILLIS },
        { "name": "get", "ty": "SHARED" },
        { "name": "wait", "ty": "SHARED" },
        { "name": "task", "ty": "SHARED", "ingressPrivate": true, "inactivityTimeout": NEVER_MILLIS },
    ]);
    let outputs = json!([
        { "name": "deliver", "ty": "EXCLUSIVE", "ingressPrivate": true, "inactivityTimeout": NEVER_MILLIS },
    ]);
    Ok([
        definition(machine, steps, &object)?,
        definition(&object.outputs_name(), outputs, &object)?,
    ])
}

/// The manifest is in the form of Restate's service protocol.
fn definition(
    name: &str,
    handlers: Value,
    object: &Arc<Object>,
) -> Result<ServiceDefinition, Error> {
    let manifest = json!({
        "name": name,
        "ty": "VIRTUAL_OBJECT",
        "handlers": handlers,
        // Restate would else give up after a long outage, and pause the call until someone resumes it.
        "retryPolicyMaxAttempts": u32::MAX,
        "retryPolicyInitialInterval": 100,
        "retryPolicyMaxInterval": 10_000,
        // Each journal holds a record, and would else be kept for a day.
        "journalRetention": 0,
    });
    let invalid = |error| {
        Error::Invalid(format!(
            "Restate doesn't allow the name `{name}`; give another in `#[fsm(durable = \"…\")]`: {error}"
        ))
    };
    Ok(service_definition(
        Dispatcher(object.clone()),
        serde_json::from_value(manifest).map_err(invalid)?,
    ))
}
