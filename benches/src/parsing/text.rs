//! Seeded text, whose words and lines have random lengths.

use fastrand::Rng;

/// A name, and how to draw a letter.
pub type Script = (&'static str, fn(&mut Rng) -> char);

pub const ASCII: Script = ("ASCII", Rng::lowercase);
pub const ACCENTED: Script = ("one letter in 30 accented", |rng| {
    if rng.u8(..30) == 0 { rng.char('à'..='ö') } else { rng.lowercase() }
});
pub const CYRILLIC: Script = ("Cyrillic", |rng| rng.char('а'..='я'));
pub const CHINESE: Script = ("Chinese", |rng| rng.char('\u{4E00}'..='\u{9FFF}'));
pub const MIXED: Script = ("letters of 1 to 4 bytes at random", |rng| {
    let lengths =
        ['a'..='z', '\u{A0}'..='\u{7FF}', '\u{800}'..='\u{FFFF}', '\u{10000}'..=char::MAX];
    let letters = rng.choice(lengths).unwrap();
    rng.char(letters)
});

pub fn word(rng: &mut Rng, (_, letter): Script) -> String {
    (0..rng.usize(1..10)).map(|_| letter(rng)).collect()
}

pub fn lines(script: Script) -> Vec<u8> {
    let (mut rng, mut text) = (Rng::with_seed(1), String::new());
    while text.len() < super::SIZE {
        text += &Vec::from_iter((0..rng.usize(..20)).map(|_| word(&mut rng, script))).join(" ");
        text += "\r\n";
    }
    text.into()
}
