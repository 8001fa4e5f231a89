//! What a snapshot keeps of a timer's or a task's code, to know it again in a changed chart.
//!
//! Snapshots hold these texts and hashes, so the way to compute them must never change.

use crate::ids::SnippetId;
use crate::model::{Activity, Model, Transition};
use crate::rust::{Token, flat_text, respelled};

/// A piece of code is known under at most this many mixes of present and former names.
const MOST_SPELLINGS: usize = 64;

/// The runtime's `Spelling`: a trigger's text, and hashes of the rest of its code.
#[derive(PartialEq, Eq)]
pub struct Spelling {
    pub trigger: String,
    pub action: u32,
    pub action_as_after: u32,
    pub values: u32,
}

/// Gives the name to write for a word, if that isn't the word itself.
pub type Respell<'n> = &'n mut dyn FnMut(&str) -> Option<String>;

/// Each name in the chart that has a `was`, paired with its former name.
pub struct Renames<'m>(Vec<(&'m str, &'m str)>);

impl<'m> Renames<'m> {
    pub fn of(model: &'m Model) -> Self {
        let fields = model.fields.iter().map(|field| (&field.name, &field.attrs));
        let states = model.states.iter().map(|state| (&state.name, &state.attrs));
        let variants = model.events.iter().filter_map(|event| event.variant.as_ref());
        let timers = model
            .named_timers
            .iter()
            .map(|named_timer| (&named_timer.name, &model[named_timer.transition].attrs));
        let all = fields
            .chain(states)
            .chain(variants.map(|variant| (&variant.name, &variant.attrs)))
            .chain(timers);
        let pairs = all.flat_map(|(name, attrs)| {
            // A field that has moved gives its whole key.
            let former =
                attrs.texts("was").into_iter().filter_map(|(key, _)| key.rsplit('.').next());
            former.map(|former| (name.text.as_str(), former))
        });
        Self(pairs.filter(|(name, former)| name != former).collect())
    }

    /// Every spelling that a snapshot may hold for a piece of code, with the present one first. A
    /// snapshot may come from any release, in which only some of the names had been changed.
    pub fn spellings(&self, spell: &dyn Fn(Respell<'_>) -> Spelling) -> Vec<Spelling> {
        let mut is_used = vec![false; self.0.len()];
        let mut all = vec![spell(&mut |word| {
            self.0
                .iter()
                .zip(&mut is_used)
                .for_each(|((name, _), is_used)| *is_used |= *name == word);
            None
        })];
        let mut mixes = vec![Vec::new()];
        for (&rename, _) in self.0.iter().zip(is_used).filter(|(_, is_used)| *is_used) {
            let lacking = mixes
                .iter()
                .filter(|mix: &&Vec<(&str, &str)>| mix.iter().all(|pair| pair.0 != rename.0));
            let extended = Vec::from_iter(lacking.map(|mix| [mix.as_slice(), &[rename]].concat()));
            mixes.extend(extended);
            mixes.truncate(MOST_SPELLINGS);
        }
        for mix in &mixes[1..] {
            let former = spell(&mut |word| {
                mix.iter().find(|pair| pair.0 == word).map(|pair| pair.1.to_owned())
            });
            if !all.contains(&former) {
                all.push(former);
            }
        }
        all
    }
}

/// 32-bit FNV-1a.
fn hash(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Without spaces, the text doesn't depend on how tokens are printed.
fn spelled(tokens: &[Token], respell: Respell<'_>) -> String {
    flat_text(&respelled(tokens, respell))
}

pub fn of_timer(model: &Model, timer: &Transition, respell: Respell<'_>) -> Spelling {
    let tokens = |code: Option<SnippetId>| code.map_or(&[][..], |code| &model[code].code.tokens);
    let mut parts = vec![
        ("if", tokens(timer.guard_test())),
        ("try", tokens(timer.try_block)),
        ("match", tokens(timer.choice)),
    ];
    let mut values = String::new();
    for branch in &timer.branches {
        let pattern = branch.pattern.as_ref().map_or(&[][..], |pattern| &pattern.tokens);
        parts.extend([("|", pattern), ("if", tokens(branch.guard)), ("do", tokens(branch.action))]);
        let entries = branch.target.iter().flat_map(|target| &target.entries);
        let mut given = Vec::from_iter(entries.flat_map(|entry| &entry.values).map(|value| {
            let name = respell(&value.name.text).unwrap_or_else(|| value.name.text.clone());
            format!("{name}:{},", spelled(tokens(Some(value.code)), respell))
        }));
        given.sort();
        values += &(given.concat() + "|");
    }
    let action = String::from_iter(
        parts.iter().map(|(word, code)| format!("{word}{}", spelled(code, respell))),
    );
    Spelling {
        trigger: spelled(tokens(timer.delay), respell),
        action: hash(&format!("{}{action}", timer.words())),
        action_as_after: hash(&format!("after {action}")),
        values: hash(&values),
    }
}

pub fn of_task(model: &Model, task: &Activity, respell: Respell<'_>) -> Spelling {
    let action = hash(&format!("task{}", spelled(&model[task.future].code.tokens, respell)));
    Spelling { trigger: event_of(task), action, action_as_after: action, values: 0 }
}

/// The variant that wraps a task's or a listener's output, or `_`.
pub fn event_of(activity: &Activity) -> String {
    if activity.path.is_empty() { "_".to_owned() } else { flat_text(&activity.path) }
}
