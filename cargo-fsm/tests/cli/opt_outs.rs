//! Each way to tell rustfmt to keep off. The real `cargo fmt` confirms every expected value.

use crate::{Package, SMALL};
use std::process::Command;

/// Each file is a name and a text, in which `CALL` stands for a call of the macro.
type Files<'f> = &'f [(&'f str, &'f str)];

/// Whether the tool changes any of the files.
fn changes(files: Files<'_>, call: &str, tool: impl Fn(&Package)) -> bool {
    let package = Package::with("");
    for (file, text) in files {
        package.write(file, &text.replace("CALL", call));
    }
    tool(&package);
    files.iter().any(|(file, text)| text.contains("CALL") && !package.read(file).contains(call))
}

#[track_caller]
fn assert_formats(files: Files<'_>, expected: bool) {
    let rustfmts = changes(files, "state_machine!(1,2);", |package| package.cargo_fmt("", ""));
    let ours = changes(files, SMALL, |package| _ = package.passes("fmt"));
    assert_eq!((rustfmts, ours), (expected, expected), "{files:?}");
}

fn is_nightly() -> bool {
    let mut rustfmt = Command::new(std::env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
    String::from_utf8(rustfmt.arg("--version").output().unwrap().stdout)
        .unwrap()
        .contains("nightly")
}

#[test]
fn an_attribute_on_the_chart_or_around_it_skips_it() {
    for source in [
        "#[rustfmt::skip] CALL",
        "#[rustfmt::skip] #[cfg(test)] CALL",
        "#[rustfmt_skip] CALL",
        "#[cfg_attr(rustfmt, rustfmt_skip)] CALL",
        "#[cfg_attr(rustfmt, rustfmt::skip)] CALL",
        "#[cfg_attr(any(), rustfmt::skip)] CALL",
        "#![rustfmt::skip] use a; fn f() {} CALL",
        "#![cfg_attr(rustfmt, rustfmt_skip)] use a; CALL",
        "#[rustfmt::skip] mod a { use b; mod c { CALL } }",
        "mod a { #![rustfmt::skip] use b; CALL }",
        "fn f() { #![rustfmt::skip] g(); CALL }",
        "#[rustfmt::skip] impl A<{ 1 }> { fn f() { CALL } }",
        "fn f() { #[rustfmt::skip] let a = if b { 1 } else { CALL 2 }; }",
        "#![rustfmt::skip::macros(state_machine)] use a; CALL",
        "#[rustfmt::skip::macros(other, state_machine)] mod a { CALL }",
        "#[rustfmt::skip::macros(state_machine)] fn f() { CALL }",
    ] {
        assert_formats(&[("src/lib.rs", source)], false);
    }
}

#[test]
fn an_attribute_on_something_else_does_not() {
    for source in [
        "#[rustfmt::skip] use a;\nCALL",
        "#[rustfmt::skip] fn f() {}\nCALL",
        "mod a { #![rustfmt::skip] }\nCALL",
        "fn f() { match a { #[rustfmt::skip] 1 => b,\n_ => { CALL } } }",
        "#![rustfmt::skip::macros(other)] CALL",
        "#![rustfmt::skip::attributes(state_machine)] CALL",
        "fn f() { if !({ CALL true }) {} }",
    ] {
        assert_formats(&[("src/lib.rs", source)], true);
    }
}

#[test]
fn a_module_is_skipped_from_its_declaration_or_from_the_root() {
    for (root, is_formatted) in [
        ("mod a;", true),
        ("#[rustfmt::skip] mod a;", false),
        ("#[cfg_attr(rustfmt, rustfmt_skip)] mod a;", false),
        ("#![rustfmt::skip] mod a;", true),
        ("//! Text.\n#![no_std] #![rustfmt::skip::macros(state_machine)] mod a;", false),
    ] {
        let files = [("src/lib.rs", root), ("src/a.rs", "mod b;"), ("src/a/b.rs", "CALL")];
        assert_formats(&files, is_formatted);
    }
}

#[test]
fn a_setting_counts_if_the_users_rustfmt_knows_it() {
    for (setting, is_stable) in [
        ("disable_all_formatting = true", true),
        ("ignore = ['src/a.rs']", false),
        ("skip_macro_invocations = ['state_machine']", false),
        ("skip_macro_invocations = ['*']", false),
        ("format_generated_files = false", false),
    ] {
        let module = ("src/a.rs", "// @generated\nCALL");
        let files = [("rustfmt.toml", setting), ("src/lib.rs", "mod a;"), module];
        let is_formatted = !is_stable && !is_nightly();
        assert_formats(&files, is_formatted);
        let named = changes(&files, SMALL, |package| _ = package.passes("fmt src/a.rs"));
        assert_eq!(named, is_formatted, "{setting}");
    }
}

#[test]
fn opting_out_also_works_where_rustfmt_itself_does_not_look() {
    for (source, is_formatted) in [
        ("::fsm_core::CALL", true),
        ("#![rustfmt::skip::macros(state_machine)] fsm_core::CALL", false),
        ("cfg_if! { if #[cfg(a)] { CALL } }", true),
        ("cfg_if! { if #[cfg(a)] { #[rustfmt::skip] CALL } }", false),
        ("#[rustfmt::skip::macros(cfg_if)] mod a { cfg_if! { if #[cfg(a)] { CALL } } }", false),
        ("macro_rules! m { () => { CALL CALL }; }", true),
        ("macro_rules! m { () => { #[cfg_attr(rustfmt, rustfmt_skip)] CALL }; }", false),
        ("#[rustfmt::skip] macro_rules! m { () => { CALL }; }", false),
    ] {
        let ours = changes(&[("src/lib.rs", source)], SMALL, |package| _ = package.passes("fmt"));
        assert_eq!(ours, is_formatted, "{source}");
    }
}

#[test]
fn only_the_skipped_chart_is_left_and_it_need_not_parse() {
    let skipped = "#[cfg_attr(rustfmt, rustfmt_skip)]\nstate_machine!{machine  Half{inital}}\n";
    let source = format!("{SMALL}{skipped}{SMALL}");
    let package = Package::with(&source);
    package.passes("fmt");
    for text in [package.read("src/lib.rs"), package.pipe("fmt --stdin", &source).out] {
        assert!(text.contains(skipped) && text.matches("call(1, 2)").count() == 2, "{text}");
    }
}

#[test]
fn standard_input_that_opts_out_comes_back_as_it_was() {
    let package = Package::with("");
    let source = format!("#![rustfmt::skip]\nuse  a;\n{SMALL}");
    assert_eq!(package.pipe("fmt --stdin", &source).out, source);
    package.write("rustfmt.toml", "disable_all_formatting = true\nnewline_style = 'Windows'");
    assert_eq!(package.pipe("fmt --stdin", SMALL).out, SMALL);
}

#[test]
fn a_macro_that_is_exempt_stays_as_it_is_inside_a_chart() {
    let package = Package::with("#![rustfmt::skip::macros(grid)]\nmod a;");
    let chart = SMALL.replace("call", "grid!(1,  2);table!(3,  4);call");
    package.write("src/a.rs", &format!("#[rustfmt::skip::macros(table)]\nmod b {{\n{chart}}}"));
    package.passes("fmt");
    let text = package.read("src/a.rs");
    let expected = ["grid!(1,  2);", "table!(3,  4);", "call(1, 2);"];
    assert!(expected.iter().all(|line| text.contains(line)), "{text}");
}
