//! Charts with comments and odd spacing between all their tokens.

use crate::{Package, ROOT, random_chart};
use fastrand::Rng;
use proc_macro2::{Spacing, TokenStream, TokenTree};

const SPACES: [&str; 4] = [" ", "  ", "\t", "     "];
const BREAKS: [&str; 3] = ["\n", "\n\n\n   ", " \n\t"];

fn scrambled(tokens: TokenStream, gap: &mut dyn FnMut() -> String) -> String {
    let mut text = String::new();
    for token in tokens {
        text += &match &token {
            TokenTree::Group(group) => {
                let written = group.to_string();
                let (open, close) = (&written[..1], &written[written.len() - 1..]);
                format!("{open}{}{}{close}", gap(), scrambled(group.stream(), gap))
            }
            other => other.to_string(),
        };
        if !matches!(&token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint) {
            text += &gap();
        }
    }
    text
}

fn tokens(text: &str) -> String {
    text.parse::<TokenStream>().unwrap().to_string().replace(' ', "")
}

fn comments(text: &str) -> Vec<&str> {
    text.split('«').skip(1).map(|rest| rest.split('»').next().unwrap()).collect()
}

fn sources() -> Vec<TokenStream> {
    let count = std::env::var("CHARTS").map_or(12, |count| count.parse().unwrap());
    let files =
        ["examples/mqtt/src/session.rs", "examples/client.rs", "cargo-fsm/tests/cli/tidy.rs.txt"];
    let texts =
        files.iter().cycle().map(|file| std::fs::read_to_string(format!("{ROOT}/{file}")).unwrap());
    texts
        .take(count / 2)
        .chain((0..count as u64).map(random_chart))
        .map(|text| text.parse().unwrap())
        .collect()
}

#[test]
fn every_token_and_comment_stays_and_a_second_run_changes_nothing() {
    let (package, mut texts) = (Package::with(""), Vec::new());
    for (seed, source) in sources().into_iter().enumerate() {
        let (rng, mut count) = (&mut Rng::with_seed(seed as u64), 0);
        let rarity = [8, 30, 200][seed % 3];
        texts.push(scrambled(source, &mut || {
            count += 1;
            let (space, line) = (rng.choice(SPACES).unwrap(), rng.choice(BREAKS).unwrap());
            match rng.usize(..rarity) {
                0 => format!("{space}// «{count}» /* {{\n"),
                1 => format!("{line}// «{count}»{line}"),
                2 => format!("{space}/* «{count}» /* ; */ */{space}"),
                3 => format!("{line}/* «{count}\n  more» */{line}"),
                4 | 5 => line.to_owned(),
                _ => space.to_owned(),
            }
        }));
        package.write(&format!("src/chart{seed}.rs"), &texts[seed]);
    }
    package.passes("fmt src");
    for (seed, before) in texts.iter().enumerate() {
        let after = package.read(&format!("src/chart{seed}.rs"));
        assert_ne!(&after, before);
        assert_eq!(
            (tokens(&after), comments(&after)),
            (tokens(before), comments(before)),
            "chart {seed}"
        );
    }
    package.passes("fmt --check src");
}

#[test]
fn spaces_within_a_line_make_no_difference() {
    let package = Package::with("");
    for seed in 0..6 {
        let (source, rng) = (random_chart(seed * 3 + 3), &mut Rng::with_seed(seed));
        let source = || source[source.find("fsm_core::state").unwrap()..].parse().unwrap();
        package.write(&format!("src/even{seed}.rs"), &scrambled(source(), &mut || " ".into()));
        package.write(
            &format!("src/odd{seed}.rs"),
            &scrambled(source(), &mut || rng.choice(SPACES).unwrap().into()),
        );
    }
    package.passes("fmt src");
    for seed in 0..6 {
        let [even, odd] = ["even", "odd"].map(|name| package.read(&format!("src/{name}{seed}.rs")));
        let [even, odd] = [&even, &odd].map(|text| text.split_once('{').unwrap().1.trim_end());
        assert_eq!(even, odd);
        assert!(even.lines().all(|line| line.len() <= 100), "{even}");
    }
}
