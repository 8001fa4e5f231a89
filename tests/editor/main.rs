//! What a real rust-analyzer offers inside a chart. It needs the standard library's source.

mod server;

use serde_json::Value;
use server::Server;

const SOURCE: &str = include_str!("source.rs.txt");

/// The text replaced, what stands there with the cursor at `§`, and a word that must be offered.
const COMPLETIONS: &[(&str, &str, &str)] = &[
    ("=> Idle;", "=> I§;", "Idle"),
    ("=> Idle;", "=> §;", "Idle"),
    ("=> Idle;", "=> La§", "Last"),
    ("=> Idle;", "=> s§;", "stay"),
    ("=> Idle;", "=> (Awake { user }, Sc§);", "Scanning"),
    ("_ => Listening", "_ => Lis§", "Listening"),
    ("initial Scanning", "initial Sc§", "Scanning"),
    ("before Listening", "before Lis§", "Listening"),
    ("is_in!(Scanning)", "is_in!(Sc§)", "Scanning"),
    ("{ user: who }", "{ us§ }", "user"),
    ("{ user: who }", "{ user: who.§ }", "trim"),
    ("defer Retry;", "defer Re§;", "Retry"),
    ("defer Retry;", "on Re§", "Retry"),
    ("defer Retry;", "on § => Idle;", "Retry"),
    ("defer Retry;", "on Sleep | Re§ => Idle;", "Retry"),
    ("defer Retry;", "on Found(name) if name.§", "trim"),
    ("defer Retry;", "on Retry if up§", "uptime"),
    ("defer Retry;", "exit { bo§ }", "board"),
    ("defer Retry;", "exit { rai§ }", "raise!"),
    ("defer Retry;", "update(dt) { dt.§ }", "as_secs"),
    ("defer Retry;", "stat Typo; on Nothing => Nowhere; exit { user.§ }", "push"),
    ("!user.is_empty()", "us§", "user"),
    ("match size", "match si§", "size"),
    ("raise!(Sleep)", "raise!(Sl§)", "Sleep"),
    ("restart!(nap)", "restart!(n§)", "nap"),
    ("done(Done { place })", "done(Do§)", "Done"),
    ("emit!(Show(place))", "place.§", "trim"),
    ("emit!(Show(place))", "emit!(Be§)", "Beep"),
    ("task Found", "task Fo§", "Found"),
    ("board.scan()", "board.sc§", "scan"),
    ("board.scan()", "us§", "user"),
    ("send!(radio,", "send!(ra§,", "radio"),
    ("RadioEvent::Tune(user.len() as u8)", "RadioEvent::§", "Quit"),
    ("on radio.done", "on ra§.done", "radio"),
    ("Static => raise", "St§ => raise", "Static"),
    ("emit!(Show(text))", "text.§", "trim"),
    ("done(Silent { reason })", "done(Si§)", "Silent"),
    ("place: reason", "place: reason.§", "trim"),
    ("chunk.len()", "chunk.§", "trim_ascii"),
];

/// Where the cursor is, and the start of the declaration that it leads to.
const DEFINITIONS: &[(&str, &str)] = &[
    ("=> La§st", "Last;"),
    ("_ => Lis§tening", "Listening {"),
    ("is_in!(Sc§anning)", "Scanning {"),
    ("never Do§ne", "Done { let"),
    ("{ us§er: who }", "user: String"),
    ("defer Re§try", "Retry }"),
    ("raise!(Sl§eep)", "Sleep, Found"),
    ("task Fo§und", "Found(String)"),
    ("emit!(Sh§ow(place))", "Show(String)"),
    ("restart!(n§ap)", "nap = 5s"),
    ("send!(ra§dio,", "radio: Radio"),
    ("on ra§dio.done", "radio: Radio"),
    ("He§ard(text)", "Heard(String)"),
    ("done(Si§lent", "Silent { let"),
];

/// Each must rename every use of its word, in the chart and outside.
const RENAMES: &[(&str, &str)] = &[
    ("state Lis§tening", "Listening"),
    ("_ => Lis§tening", "Listening"),
    ("is_in!(Sc§anning)", "Scanning"),
    ("defer Re§try", "Retry"),
    ("task Fo§und", "Found"),
    ("emit!(Sh§ow(place))", "Show"),
    ("He§ard(text)", "Heard"),
    ("let us§er", "user"),
    ("!us§er.is_empty", "user"),
    ("*up§time", "uptime"),
    ("bo§ard.volts", "board"),
    ("restart!(n§ap)", "nap"),
    ("child ra§dio", "radio"),
    ("send!(ra§dio", "radio"),
    ("ch§unk.len", "chunk"),
];

fn edited(old: &str, new: &str) -> String {
    assert!(SOURCE.contains(old), "{old}");
    SOURCE.replacen(old, new, 1)
}

fn with_cursor(marked: &str) -> String {
    edited(&marked.replace('§', ""), marked)
}

fn offset(place: &Value) -> usize {
    let [line, column] =
        ["line", "character"].map(|key| place["range"]["start"][key].as_u64().unwrap() as usize);
    SOURCE.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn messages(server: &mut Server, text: &str) -> Vec<String> {
    let answer = server.ask("diagnostic", text);
    list(&answer["items"])
        .iter()
        .map(|item| format!("{}: {}", item["range"]["start"], item["message"]))
        .collect()
}

#[test]
#[ignore = "needs rust-analyzer; CI runs it"]
fn a_chart_is_completed_followed_and_renamed_like_rust() {
    let (server, mut faults) = (&mut Server::start(SOURCE), Vec::new());
    for &(old, new, wanted) in COMPLETIONS {
        let answer = server.ask("completion", &edited(old, new));
        let mut labels = list(&answer["items"]).iter().map(|item| item["label"].as_str().unwrap());
        if !labels.any(|label| label.split(['(', ' ', '{']).next() == Some(wanted)) {
            faults.push(format!("`{new}` doesn't offer `{wanted}`"));
        }
    }
    for &(marked, wanted) in DEFINITIONS {
        let answer = server.ask("definition", &with_cursor(marked));
        let places = Vec::from_iter(list(&answer).iter().map(|place| SOURCE.get(offset(place)..)));
        if places.is_empty()
            || !places.iter().all(|rest| rest.is_some_and(|rest| rest.starts_with(wanted)))
        {
            faults.push(format!("`{marked}` leads to {answer}"));
        }
    }
    for &(marked, word) in RENAMES {
        let answer = server.ask("rename", &with_cursor(marked));
        let edits = list(&answer["documentChanges"]).iter().flat_map(|file| list(&file["edits"]));
        let mut places = Vec::from_iter(edits.map(offset));
        places.sort();
        if !places.iter().copied().eq(SOURCE.match_indices(word).map(|(offset, _)| offset)) {
            faults.push(format!("`{marked}` makes {} edits: {answer}", places.len()));
        }
    }
    for (old, new, count) in [
        ("", "", 0),
        ("=> Idle;", "=> Idel;", 1),
        ("on Sleep", "on Slep", 1),
        ("on Found(name)", "on Fund(name)", 1),
        ("is_in!(Scanning)", "is_in!(Scaning)", 1),
        ("restart!(nap)", "restart!(nab)", 1),
        ("{ user: who }", "{ usr: who }", 1),
        ("defer Retry;", "defer Found; exit { if user.is_empty() { return; } }", 0),
        ("*uptime += 5", "let _x: u8 = false", 1),
    ] {
        let found = messages(server, &edited(old, new));
        if found.len() != count {
            faults.push(format!("`{new}` gives {found:#?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
