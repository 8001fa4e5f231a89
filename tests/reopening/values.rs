//! A snapshot's values reopen equal in every format, or saving them is an error.

use crate::formats::{FORMATS, Format, Format::*};
use core::fmt::Debug;
use fsm_core::engine::{Engine, MachineId};
use fsm_core::state_machine;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;

state_machine! {
    #[fsm(serde, allow(all))]
    #[derive(Clone, Debug, PartialEq)]
    machine Holder<T: Clone> {
        let value: T;
        #[derive(Clone, Debug, PartialEq)]
        events { Put(T) }
        initial Full;
        state Full { defer Put; }
    }
}

/// The formats that refuse to save it, as a field or in a deferred event. The others give it back.
fn refusing<T: Serialize + DeserializeOwned + Clone + Debug + PartialEq>(value: T) -> Vec<Format> {
    let mut holder = Holder::new(value.clone());
    assert!(holder.handle(HolderEvent::Put(value)).is_handled());
    let refuses = |format: &Format| match format.save(&holder) {
        Ok(bytes) => {
            assert_eq!(format.open(&bytes).as_ref(), Ok(&holder), "{format:?}");
            false
        }
        Err(_) => true,
    };
    FORMATS.into_iter().filter(refuses).collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Wrapper<T>(T);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Unit;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape<T> {
    Bare,
    Tuple(T),
    Named { value: T },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Sparse {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first: Option<u8>,
    second: u8,
}

const NONE: Option<u8> = None;

#[test]
fn usual_values_reopen_in_every_format() {
    assert_eq!(refusing(NONE), []);
    assert_eq!(refusing(Wrapper(NONE)), []);
    assert_eq!(refusing((Some(Some(1)), String::from("é\n\""), -0.5f64, 'x', vec![[1u8; 3]])), []);
    assert_eq!(refusing([Shape::Bare, Shape::Tuple(Some(1)), Shape::Named { value: None }]), []);
    assert_eq!(refusing(Sparse { first: Some(1), second: 2 }), []);
    assert_eq!(refusing(HolderStateId::Full), []);
}

#[test]
fn what_a_format_would_change_is_not_saved() {
    let with_one_null = [Json, Toml, MessagePack, NamedMessagePack, Cbor];
    assert_eq!(refusing(Some(NONE)), with_one_null);
    assert_eq!(refusing(Some(())), with_one_null);
    assert_eq!(refusing(vec![Shape::Named { value: Some(Wrapper(NONE)) }]), with_one_null);
    assert_eq!(refusing(Some(Unit)), [Json, Toml, Cbor]);
    assert_eq!(refusing(()), [Toml]);
    assert_eq!(refusing(vec![NONE]), [Toml]);
    assert_eq!(refusing(Shape::Tuple(NONE)), [Toml]);
    assert_eq!(refusing(BTreeMap::from([("key".to_owned(), NONE)])), [Toml]);
    assert_eq!(refusing(Some(f32::INFINITY)), [Json]);
    let sparse = Holder::new(Sparse { first: None, second: 2 });
    for format in FORMATS.into_iter().filter(|&format| format != MessagePack) {
        match format.save(&sparse) {
            Ok(bytes) => assert_eq!(format.open(&bytes).as_ref(), Ok(&sparse)),
            Err(_) => assert!(matches!(format, Postcard | Bincode)),
        }
    }
    let error = Json.save(&Holder::new(f64::NAN)).unwrap_err();
    assert!(error.contains("`value` holds a number that isn't finite"), "{error}");
}

#[test]
fn large_numbers_and_odd_keys_reopen_or_are_refused() {
    assert!(!refusing(u64::MAX).contains(&Json));
    assert!(!refusing((i128::MIN, u128::MAX)).contains(&Postcard));
    assert!(!refusing(BTreeMap::from([(1u8, 2u8)])).contains(&Json));
    assert!(refusing(BTreeMap::from([((1u8, 2u8), 3u8)])).contains(&Json));
    assert!(!refusing(core::time::Duration::MAX).contains(&Json));
}

mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(value: &f32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&value.to_string())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(text: D) -> Result<f32, D::Error> {
        String::deserialize(text)?.parse().map_err(Error::custom)
    }
}

#[test]
fn a_field_is_left_out_or_stored_through_a_module() {
    #[derive(Debug, PartialEq)]
    struct Socket(u8);

    state_machine! {
        #[fsm(serde, allow(all))]
        #[derive(Debug, PartialEq)]
        machine Link {
            #[fsm(with = "as_text")]
            let limit: f32;
            events { Open }
            initial Up;
            state Up {
                let port: u8 = 80;
                #[fsm(skip)]
                let socket: Socket = Socket(*port);
                let last: Option<u8> = Some(1);
                on Open do { (*socket, *port, *last) = (Socket(1), 90, None); }
            }
        }
    }
    let mut link = Link::new(f32::INFINITY);
    assert!(link.handle(LinkEvent::Open).is_handled());
    assert_eq!(
        serde_json::json!(link)["fields"],
        serde_json::json!({ "limit": "inf", "Up.port": 90, "Up.last": null })
    );
    for format in FORMATS {
        let link: Link = format.open(&format.save(&link).unwrap()).unwrap();
        assert_eq!(link.state(), &LinkState::Up { port: 90, socket: Socket(90), last: None });
        assert_eq!(link.limit, f32::INFINITY);
    }
}

#[test]
fn ids_are_stored() {
    assert_eq!(serde_json::json!(HolderStateId::Full), "Full");
    assert!(Json.open::<HolderStateId>(b"\"Empty\"").unwrap_err().contains("no state `Empty`"));
    let mut engine = Engine::new();
    let ids: [MachineId; 2] = [1, 2].map(|value| engine.register(Holder::new(value)));
    assert_eq!(refusing(ids), []);
}

#[test]
fn ids_outcomes_and_whole_machines_can_be_logged_with_defmt() {
    state_machine! {
        #[derive(defmt::Format)]
        machine Blink {
            #[derive(defmt::Format)]
            events { Go(u8) }
            #[derive(defmt::Format)]
            states;
            initial Outer;
            state Outer { history Last; initial On; state On { defer Go; after 1s => Off; } }
            state Off { task Go = async { 1 }; on Go(_) => Last; }
        }

        #[derive(defmt::Format)]
        #[fsm(allow(all))]
        machine Panel {
            #[allow(dead_code)]
            events { Go }
            #[derive(defmt::Format)]
            states;
            child one: Blink;
            child few[key: u8; 2]: Blink;
            child many[key: u8]: Blink;
            initial On;
            state On;
        }
    }
    // Logging needs a target's linker script, so this is held by the compiler.
    fn loggable<T: defmt::Format>(value: T) -> T {
        value
    }
    assert!(loggable(Panel::new()).is_in(loggable(PanelStateId::On)));
    assert!(loggable(Blink::new().handle(BlinkEvent::Go(1))).is_handled());
}
