//! The bounds that no real program reaches quickly. `tests/browser` has the rest.

use super::*;

fn push(recording: &mut Recording, number: u64, notes: &str) {
    let id = recording.instance("Lamp", Key::Number(number));
    let report = Report {
        kind: Kind::Enter,
        is_polled: false,
        seconds: None,
        line: "enter On",
        active: "On",
        notes,
    };
    recording.push(id, &report);
}

#[test]
fn the_oldest_instances_make_room() {
    let mut recording = Recording::default();
    (0..MOST_INSTANCES as u64 + 5).for_each(|number| push(&mut recording, number, ""));
    assert_eq!(
        (recording.instances.len(), recording.by_key.len()),
        (MOST_INSTANCES, MOST_INSTANCES)
    );
    let oldest = recording.instances.values().next().unwrap();
    assert_eq!((&*oldest.name, &*recording.step(oldest.steps[0]).line), ("Lamp #5", "enter On"));
    assert_eq!(
        recording.remarks()[1],
        "To bound the memory, the oldest instances were dropped: 5."
    );
}

#[test]
fn long_texts_push_the_oldest_steps_out() {
    let (mut recording, long) = (Recording::default(), "x".repeat(1 << 20));
    (0..70).for_each(|count| push(&mut recording, 1, &format!("{count} {long}")));
    let steps = &recording.instances[&0].steps;
    assert!(recording.texts.bytes() < MOST_TEXT_BYTES && (20..40).contains(&steps.len()));
    assert!(recording.step(69).notes.starts_with("69 "));
    assert!(recording.remarks()[0].contains("the oldest steps were dropped"));
}
