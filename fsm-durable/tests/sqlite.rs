//! What only the SQLite host has: its file, and lists.

use fsm_core::state_machine;
use fsm_durable::{Error, Outcome, Output, Registry, Sqlite, Workflow};
use rusqlite::Connection;
use tokio::sync::mpsc;

state_machine! {
    #[fsm(durable)]
    machine Ticket {
        events: char;
        outputs: char;
        initial Open;
        on 'c' do { emit!('c'); } => Closed;
        state Open {
            initial New;
            state New { on 'a' => Assigned; }
            state Assigned { task std::future::pending(); }
        }
        final state Closed;
    }

    #[fsm(durable = "Ticket")]
    machine Renamed {
        events: char;
        initial Live;
        state Live { initial Fresh; #[fsm(was = "New")] state Fresh { on _ => Fresh; } }
    }
}

/// Its outputs are never taken.
fn tickets() -> Registry {
    Registry::new()
        .with(Workflow::<Ticket>::with_outputs((), |_, _| std::future::pending()))
        .on_problem(drop)
}

/// `a` and `d` are new, `b` is assigned and `c` is closed.
async fn fill(host: &Sqlite) {
    for (key, event) in [("a", '-'), ("b", 'a'), ("c", 'c'), ("d", '-')] {
        let ticket = host.client().machine::<Ticket>(key);
        ticket.start(()).await.unwrap();
        ticket.send_once("first", event).await.unwrap();
    }
}

#[tokio::test]
async fn machines_are_listed_by_any_of_their_states_and_under_former_names() {
    let folder = tempfile::tempdir().unwrap();
    let host = Sqlite::open(folder.path().join("db"), tickets()).await.unwrap();
    fill(&host).await;
    let list = async |state, after, limit| host.list::<Ticket>(state, after, limit).await.unwrap();
    assert_eq!(list(TicketStateId::Open, "", 2).await, ["a", "b"]);
    assert_eq!(list(TicketStateId::Open, "b", 2).await, ["d"]);
    assert_eq!(list(TicketStateId::Closed, "", usize::MAX).await, ["c"]);
    host.client().machine::<Ticket>("c").expire().await.unwrap();
    assert_eq!(list(TicketStateId::Closed, "", 9).await, [""; 0]);
    drop(host);

    let registry = Registry::new().with(Workflow::<Renamed>::new(())).on_problem(drop);
    let host = Sqlite::open(folder.path().join("db"), registry).await.unwrap();
    assert_eq!(host.list::<Renamed>(RenamedStateId::Live, "", 9).await.unwrap(), ["a", "d"]);
    let set_aside = host.set_aside().await.unwrap();
    assert!(
        matches!(&set_aside[..], [only] if only.key == "b" && only.message.contains("Assigned")),
        "{set_aside:?}"
    );
}

#[tokio::test]
async fn a_file_that_is_in_use_newer_or_foreign_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = async |file: &str| {
        Sqlite::open(folder.path().join(file), tickets()).await.err().unwrap().to_string()
    };
    let change = |file: &str, statement| {
        Connection::open(folder.path().join(file)).unwrap().execute_batch(statement).unwrap()
    };
    let host = Sqlite::open(folder.path().join("db"), tickets()).await.unwrap();
    assert!(refusal("./db").await.ends_with("another host has it open"));
    let ticket = host.client().machine::<Ticket>("a");
    drop(host);
    assert!(matches!(ticket.start(()).await, Err(Error::Unavailable(_))));
    change("db", "PRAGMA user_version = 2");
    assert!(refusal("db").await.ends_with("it has version 2, and this release reads only 1"));
    change("other", "CREATE TABLE mine (x)");
    assert!(refusal("other").await.ends_with("it is another program's database"));
}

#[tokio::test]
async fn a_write_that_fails_is_not_acknowledged_and_the_host_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let host = Sqlite::open(folder.path().join("db"), tickets()).await.unwrap();
    fill(&host).await;
    let (file, ticket) =
        (Connection::open(folder.path().join("db")).unwrap(), host.client().machine::<Ticket>("a"));
    file.execute_batch(
        "CREATE TRIGGER full BEFORE INSERT ON outputs BEGIN SELECT raise(FAIL, 'disk full'); END",
    )
    .unwrap();
    assert!(matches!(ticket.send('c').await, Err(Error::Unavailable(_))));
    file.execute_batch("DROP TRIGGER full").unwrap();
    while ticket.get().await.is_err() {}
    assert_eq!(ticket.send('c').await, Ok(Outcome::Transitioned));
}

/// The file stands for users' data, and is never rewritten.
#[tokio::test]
async fn a_file_of_version_1_opens_whole() {
    let (folder, (sender, mut outputs)) = (tempfile::tempdir().unwrap(), mpsc::unbounded_channel());
    std::fs::write(folder.path().join("db"), include_bytes!("stored/file-v1.sqlite")).unwrap();
    let handler =
        move |output: Output<char>, _| std::future::ready(sender.send(output).map_err(Into::into));
    let host = Sqlite::open(
        folder.path().join("db"),
        Registry::new().with(Workflow::<Ticket>::with_outputs((), handler)),
    )
    .await
    .unwrap();
    let output = outputs.recv().await.unwrap();
    assert_eq!((&*output.key, output.value), ("c", 'c'));
    assert_eq!(
        host.client().machine::<Ticket>("a").send_once("first", 'a').await,
        Ok(Outcome::Unhandled)
    );
    assert_eq!(host.list::<Ticket>(TicketStateId::New, "", 9).await.unwrap(), ["a", "d"]);
    assert_eq!(host.client().machine::<Ticket>("b").send('c').await, Ok(Outcome::Transitioned));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_timer_fires_while_readers_fill_every_batch() {
    state_machine! {
        #[fsm(durable)]
        machine Egg { initial Boiling; state Boiling { after 200ms => Ready; } final state Ready; }
    }
    let folder = tempfile::tempdir().unwrap();
    let registry = Registry::new().with(Workflow::<Egg>::new(()));
    let host = Sqlite::open(folder.path().join("file"), registry).await.unwrap();
    host.client().machine::<Egg>("a").start(()).await.unwrap();
    let host = std::sync::Arc::new(host);
    let readers =
        tokio::task::JoinSet::from_iter(
            (0..2000).map(|_| {
                let host = host.clone();
                async move {
                    while host.list::<Egg>(EggStateId::Ready, "", 1).await.unwrap().is_empty() {}
                }
            }),
        );
    let limit = std::time::Duration::from_secs(90);
    tokio::time::timeout(limit, readers.join_all()).await.expect("the timer never fires");
}
