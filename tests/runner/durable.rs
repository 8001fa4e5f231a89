//! The trait `Durable`, on charts whose expansion could easily trip a lint. `fsm-durable` has the rest.

#![deny(unused, unreachable_code, unreachable_patterns, unused_qualifications, clippy::pedantic)]

use fsm_core::durable::Durable;
use serde::{Deserialize, Serialize};
use std::future::ready;

fsm_core::state_machine! {
    #[fsm(durable)]
    machine Bare { initial On; final state On; }

    #[fsm(durable, tracing)]
    machine Doubler {
        let number: u32;
        error: String;
        #[derive(Serialize, Deserialize)]
        events { Doubled(u32) }
        outputs: u32;
        initial Working;
        state Working {
            task Doubled = ready(number * 2);
            on Doubled(twice) do { emit!(twice); } => Done;
        }
        final state Done;
    }

    #[fsm(durable, tracing)]
    machine Family {
        context name: &str;
        error: String;
        outputs: String;
        child bare: Bare;
        pub child doublers[key: u32; 2]: Doubler
            emits { twice => emit!(format!("twice {key}: {twice}")) };
        enter { (1..3).for_each(|key| _ = start!(doublers[key], key)); }
        initial On;
        state On { on bare.done => stay; on doublers[_].done => stay; }
    }
}

#[tokio::test]
async fn one_task_of_a_child_is_made_from_a_copy_and_its_result_finds_the_way_back() {
    let out = &mut Vec::new();
    let mut family = Family::start((), "twice", out).unwrap();
    let tasks = family.tasks(&mut 5);
    assert_eq!((tasks.len(), tasks[0].id, tasks[1].id), (2, 5, 6));
    let copy: Family = serde_json::from_value(serde_json::json!(family)).unwrap();
    let result = serde_json::json!(copy.make_task(6, "twice").await);
    assert_eq!(result, serde_json::json!({ "Doubled": 4 }));

    let read = family.task_result(6, &result).unwrap().unwrap();
    assert_eq!(family.finish_task(read, "twice", out), Ok(true));
    assert_eq!(*out, ["twice 2: 4"]);
    assert!(family.task_result(6, &result).unwrap().is_none());

    let in_binary: Family = postcard::from_bytes(&postcard::to_allocvec(&family).unwrap()).unwrap();
    assert_eq!(in_binary.doublers.len(), 1);
}
