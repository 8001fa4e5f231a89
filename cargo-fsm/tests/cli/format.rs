use crate::{Package, ROOT, SMALL};

const UNTIDY: &str = include_str!("untidy.rs.txt");
const TIDY: &str = include_str!("tidy.rs.txt");

fn formatted(package: &Package) -> String {
    package.passes("fmt");
    package.passes("fmt --check");
    package.read("src/lib.rs")
}

#[test]
fn it_lays_out_every_construct_and_leaves_the_rest() {
    let package = Package::with(UNTIDY);
    package.fails("fmt --check", "src/lib.rs:3:");
    assert_eq!(package.read("src/lib.rs"), UNTIDY);
    assert_eq!(formatted(&package), TIDY);
}

#[test]
fn line_ends_and_the_byte_order_mark_stay() {
    let windows = |text: &str| {
        format!("\u{feff}{}", text.trim_end().replace("\r\n", "\n").replace('\n', "\r\n"))
    };
    let package = Package::with(&windows(UNTIDY));
    assert_eq!(formatted(&package), windows(TIDY));
    let piped = package.pipe("fmt --stdin", &windows(SMALL)).out;
    assert!(
        piped.starts_with('\u{feff}') && !piped.replace("\r\n", "").contains('\n'),
        "{piped:?}"
    );
}

#[test]
fn newline_style_decides_the_line_ends_of_a_file_with_a_chart() {
    let native = if cfg!(windows) { "\r\n" } else { "\n" };
    let tidy = formatted(&Package::with(&format!("// A comment.\n{SMALL}")));
    for (style, old, new) in
        [("Windows", "\n", "\r\n"), ("Unix", "\r\n", "\n"), ("Native", "\r\n", native)]
    {
        let source = format!("// A comment.\n{SMALL}").replace('\n', old);
        let package = Package::with(&source);
        package.write("rustfmt.toml", &format!("newline_style = '{style}'"));
        assert_eq!(formatted(&package), tidy.replace('\n', new), "{style}");
        let piped = package.pipe("fmt --stdin", &source).out;
        assert_eq!(piped, tidy.replace("!{", "! {").replace('\n', new), "{style}");
    }
    let package = Package::with(&tidy);
    package.write("rustfmt.toml", "newline_style = 'Windows'");
    package.fails("fmt --check", "this line has the wrong kind of end");
}

#[test]
fn a_module_takes_the_settings_of_its_root_as_with_cargo_fmt() {
    let package = Package::with("mod inner;\n");
    package.write("src/inner/mod.rs", &format!("fn f() {{\ng();\n}}\n{SMALL}"));
    package.write("src/inner/rustfmt.toml", "hard_tabs = true");
    package.write("src/rustfmt.toml", "tab_spaces = 3");
    package.cargo_fmt("", "");
    package.passes("fmt");
    let text = package.read("src/inner/mod.rs");
    assert!(text.contains("\n   g();") && text.contains("\n   machine M"), "{text}");
}

#[test]
fn a_target_that_rustfmt_cannot_read_is_reported_and_the_others_are_formatted() {
    let source = format!("mod missing;\n{SMALL}");
    let package = Package::with(&source);
    package.write("src/main.rs", SMALL);
    package.fails("fmt", "failed to resolve mod `missing`");
    assert_eq!(package.read("src/lib.rs"), source);
    assert_ne!(package.read("src/main.rs"), SMALL);
    package.passes("fmt src/lib.rs");
    assert_ne!(package.read("src/lib.rs"), source);
}

#[test]
fn rustfmts_settings_apply_inside_and_out() {
    let package = Package::with(&format!("fn f() {{\n\t{SMALL}}}"));
    package.write("rustfmt.toml", "hard_tabs = true\nmax_width = 37");
    let expected = "fn f() {\n\tstate_machine!{\n\t\tmachine M {\n\t\t\tinitial A;\n\t\t\tstate A {\n\t\t\t\tenter { call(1, 2); }";
    assert!(formatted(&package).starts_with(expected));
    package.write("rustfmt.toml", "hard_tabs = true\nmax_width = 36");
    assert!(formatted(&package).contains("enter {\n\t\t\t\t\tcall(1, 2);\n\t\t\t\t}"));
}

#[test]
fn standard_input_gets_rustfmt_too_and_then_both_agree() {
    let package = Package::with("");
    let once =
        package.pipe("fmt --stdin", &format!("mod inner{{\n{SMALL}}}\nasync fn  f( ){{}}")).out;
    assert!(
        once.starts_with("mod inner {\n    state_machine! {\n        machine M {")
            && once.ends_with("async fn f() {}\n"),
        "{once}"
    );
    assert_eq!(package.pipe("fmt --stdin", &once).out, once);
    let broken = package.pipe("fmt --stdin", &SMALL.replace("initial", "inital"));
    assert!(!broken.is_ok && broken.out.is_empty() && broken.errors.contains("<stdin>:2:1"));
}

#[test]
fn a_file_with_a_mistake_is_reported_and_not_written() {
    for (old, new, message) in [
        (
            "initial A;",
            "inital A;",
            "did you mean `initial`?\n --> src/lib.rs:2:1\n  |\n2 | inital A;",
        ),
        ("call(1,2);", "let = ;", "rustfmt can't read this as Rust\n --> src/lib.rs:3:6"),
        ("call(1,2);", "call(1,2;", "is never closed"),
    ] {
        let source = SMALL.replace(old, new);
        let package = Package::with(&source);
        package.write("src/other.rs", SMALL);
        package.fails("fmt src", message);
        assert_eq!(package.read("src/lib.rs"), source);
        assert_ne!(package.read("src/other.rs"), SMALL);
    }
}

#[test]
fn what_is_ignored_built_or_vendored_is_left_out_unless_it_is_named() {
    let package = Package::with("#[path = \"../old/a.rs\"]\nmod a;");
    for (file, text) in [
        ("old/a.rs", SMALL),
        ("tests/broken.rs", "fn"),
        (".fsmignore", "old\nbroken.rs"),
        ("target/b.rs", SMALL),
        ("target/CACHEDIR.TAG", ""),
        ("third/crate/src/lib.rs", SMALL),
        ("third/crate/.cargo-checksum.json", "{}"),
    ] {
        package.write(file, text);
    }
    package.passes("fmt --check");
    package.passes("fmt --check .");
    package.fails("draw .", "there is no `state_machine!`");
    package.fails("fmt --check old/a.rs", "old/a.rs:1:");
    package.fails("fmt nowhere.rs", "nowhere.rs: no such file");
}

#[test]
fn another_crates_macro_of_the_same_name_is_left_alone() {
    let package = Package::with("rust_fsm::state_machine! { door(Shut)   Shut(Push) => Open }\n");
    package.passes("fmt --check");
    package.write("src/main.rs", "fsm_core::state_machine! { machin Door {} }\n");
    package.fails("fmt --check", "did you mean `machine`?");
}

#[test]
fn the_manuals_charts_are_formatted() {
    let package = Package::with("");
    package
        .write("rustfmt.toml", &std::fs::read_to_string(format!("{ROOT}/rustfmt.toml")).unwrap());
    let pages = std::fs::read_dir(format!("{ROOT}/fsm-core/manual"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for page in pages
        .chain([format!("{ROOT}/README.md").into()])
        .filter(|path_buf| path_buf.extension().is_some_and(|end| end == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let blocks = text
            .split("```rust")
            .skip(1)
            .map(|block| block.split_once('\n').unwrap().1.split("```").next().unwrap())
            .map(|block| format!("fn example() {{\n{block}}}\n"));
        package.write(
            &format!("src/{}.rs", page.file_stem().unwrap().display()),
            &format!("\n{}", String::from_iter(blocks))
                .replace("\n# ", "\n")
                .replace("\n#\n", "\n\n"),
        );
    }
    package.passes("fmt --check src");
}
