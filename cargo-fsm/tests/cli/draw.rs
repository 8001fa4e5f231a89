use crate::{Package, random_chart};

const KETTLE: &str = r#"state_machine! {
    machine Kettle {
        let litres: f32;
        events { Start, Boiled, Peek }
        initial Off;
        state Off { on Start if *litres > 0.2 do { beep("<go>"); } => Heating; }
        state Heating {
            let watts: Option<u32> = None;
            child lamp: lights::Lamp emits { Blown(at) if at > 3 => order(at), _ => {} };
            task Boiled = sensor.boiled();
            enter { element.on(); }
            exit { element.off(); }
            on Boiled => Off;
            on Peek do { show(*litres); }
            #[cfg(all(feature = "fuse", not(test)))]
            after 5min => Off;
        }
    }
}"#;

#[test]
fn each_format_shows_what_the_chart_does_unless_it_is_brief() {
    let package = Package::with(KETTLE);
    for format in ["svg", "mermaid", "dot"] {
        let [full, brief] =
            ["", " --brief"].map(|more| package.passes(&format!("draw -o - -f {format}{more}")));
        for text in [
            "f32",
            "watts",
            "Lamp",
            "emits Blown(at)",
            "/ order(at)",
            "sensor.boiled()",
            "enter / element.on()",
            "element.off()",
            "beep(",
            "0.2",
            "show(",
        ] {
            assert!(full.contains(text) && !brief.contains(text), "{text} in {format}:\n{full}");
        }
        assert!(["Heating", "Start", "Boiled"].iter().all(|text| brief.contains(text)));
    }
    assert!(!package.passes("draw -o -").contains("<go>"));
}

#[test]
fn a_stale_picture_fails_the_check() {
    let package = Package::with(KETTLE);
    package.fails("draw --check -o docs", "can't read docs/Kettle.svg");
    package.passes("draw -o docs");
    package.passes("draw -o docs/kettle.mmd");
    assert!(package.read("docs/kettle.mmd").starts_with("stateDiagram-v2"));
    package.write("docs/Kettle.svg", &package.read("docs/Kettle.svg").replace('\n', "\r\n"));
    package.write("src/lib.rs", &format!("// A comment.\n{}", KETTLE.replace("  ", " ")));
    package.passes("draw --check -o docs");
    package.write("src/lib.rs", &KETTLE.replace("0.2", "0.3"));
    package.fails("draw --check -o docs", "docs/Kettle.svg is stale");
}

#[test]
fn cfg_is_off_unless_it_is_given_and_that_is_said() {
    let package = Package::with(KETTLE);
    let run = package.pipe("draw -o -", "");
    assert!(!run.out.contains("5min") && run.errors.contains("without `feature = \"fuse\"`"));
    assert!(package.passes("draw -o - --cfg feature=fuse").contains("5min"));
}

#[test]
fn mistakes_show_their_place() {
    let package = Package::with(&KETTLE.replace("=> Heating", "=> Heatin"));
    package.fails("draw", "did you mean `Heating`?\n --> src/lib.rs:6:71");
    package.write("src/lib.rs", KETTLE);
    package.fails("draw -m Pot", "no machine `Pot`");
}

#[test]
fn a_file_that_is_no_rust_does_not_stop_the_other_pictures() {
    let package = Package::with(KETTLE);
    package.write("src/half.rs", "state_machine! { machine Half {");
    package.fails("draw -o docs", "src/half.rs:1:");
    assert_eq!(package.list("docs"), ["Kettle.svg"]);
}

#[test]
fn a_bracket_that_is_missing_or_too_many_is_shown_on_its_line() {
    let package = Package::with("");
    for (old, new, message) in [
        (
            "=> Heating; }",
            "=> Heating;",
            "the `{` on line 6 is never closed; a `}` seems to be missing here\n --> src/lib.rs:6:",
        ),
        (
            "on(); }",
            "on();",
            "on line 11 is never closed; a `}` seems to be missing here\n  --> src/lib.rs:11:",
        ),
        (
            "Off;\n        }",
            "Off;",
            "on line 7 is never closed; a `}` seems to be missing here\n  --> src/lib.rs:16:",
        ),
        ("element.off()", "element.off(", "the `(` on line 12 is never closed"),
        (
            "state Heating {",
            "state Heating",
            "this `}` closes nothing; remove it\n  --> src/lib.rs:17:",
        ),
        ("<go>\"", "<go>", "a quote or comment that is never closed"),
    ] {
        package.write("src/lib.rs", &KETTLE.replace(old, new));
        package.fails("draw", message);
    }
}

#[test]
fn a_fold_hides_what_is_inside_and_keeps_the_arrows_that_leave_it() {
    let package = Package::with(
        "state_machine! { machine M { events { In, On, Out } initial Off;
            state Off { on In => Second; }
            state Busy { initial First; state First { on On => Second; } state Second { on On => First; on Out => Off; } }
        } }",
    );
    for format in ["svg", "mermaid", "dot"] {
        let folded = package.passes(&format!("draw -o - -f {format} --fold Busy"));
        assert!(
            folded.contains("(2 states inside)") && folded.contains("Out in Second"),
            "{folded}"
        );
        assert!(!folded.contains("First") && !folded.contains("On"), "{folded}");
    }
    assert_eq!(package.passes("draw -o - --overview"), package.passes("draw -o -"));
    package
        .fails("draw --fold Off", "can't fold `Off`: no state of that name has others inside it");

    let group = |number: usize| {
        let leaves = (0..9).map(|leaf| {
            format!("state S{number}x{leaf} {{ after 1s => S{number}x{}; }}", (leaf + 1) % 9)
        });
        format!(
            "state G{number} {{ initial S{number}x0; after 5s => G{}; {} }}",
            (number + 1) % 6,
            String::from_iter(leaves)
        )
    };
    package.write(
        "src/lib.rs",
        &format!(
            "state_machine! {{ machine M {{ initial G0; {} }} }}",
            String::from_iter((0..6).map(group))
        ),
    );
    assert_eq!(package.passes("draw -o - --overview").matches("(9 states inside)").count(), 6);
}

/// Each `[left, top, right, bottom]` of the first rectangle in a group of this class.
fn rectangles(svg: &str, class: &str) -> Vec<[f64; 4]> {
    let rectangle = |group: &str| {
        let numbers = group
            .split("<rect ")
            .nth(1)
            .unwrap()
            .split('"')
            .skip(1)
            .step_by(2)
            .map(|number| number.parse::<f64>());
        let [x, y, width, height] = Vec::from_iter(numbers.take(4).flatten())[..] else {
            panic!("{group}")
        };
        [x, y, x + width, y + height]
    };
    svg.split(&format!("<g class=\"{class}\"")).skip(1).map(rectangle).collect()
}

#[test]
fn random_charts_get_every_arrow_and_nothing_overlaps() {
    let (package, mut drawn) = (Package::with(""), 0);
    for seed in 0..std::env::var("CHARTS").map_or(40, |count| count.parse().unwrap()) {
        package.write("src/lib.rs", &random_chart(seed));
        let whole = package.passes("draw -o - -f dot");
        let clusters = whole
            .split("subgraph ")
            .skip(1)
            .filter_map(|cluster| cluster.split(['"', '\\']).nth(1));
        let folds = clusters.filter(|_| seed % 2 == 1).skip(seed as usize % 3).step_by(2);
        let folds = String::from_iter(folds.map(|name| format!(" --fold {name}")));
        let [svg, dot] =
            ["svg", "dot"].map(|format| package.passes(&format!("draw -o - -f {format}{folds}")));
        let arrows =
            dot.lines().filter(|line| line.split_whitespace().nth(1) == Some("->")).count();
        assert_eq!(svg.matches("class=\"arrow\"").count(), arrows, "chart {seed}");
        let all = [rectangles(&svg, "state leaf"), rectangles(&svg, "label")].concat();
        for (place, one) in all.iter().enumerate() {
            let overlaps = |other: &[f64; 4]| {
                one[0] < other[2] && other[0] < one[2] && one[1] < other[3] && other[1] < one[3]
            };
            assert!(!all[..place].iter().any(overlaps), "chart {seed} at {one:?}");
        }
        drawn += all.len();
    }
    assert!(drawn > 400, "{drawn}");
}
