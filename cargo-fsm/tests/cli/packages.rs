//! Which packages and files the commands take. The real `cargo fmt` confirms those of `fmt`.

use crate::{Package, SMALL};

const ROOT_MANIFEST: &str = "
    package = { name = 'root', edition = '2024' }
    workspace = { members = ['one', 'two'], default-members = ['two'], exclude = ['near', 'apart'] }
    dependencies.near.path = 'near'
    example = [{ name = 'odd', path = 'elsewhere/odd.rs', edition = '2015' }]";
const ROOT_MODULES: &str = r#"
    mod plain;
    #[cfg(any())] mod off;
    #[path = "../elsewhere/moved.rs"] mod moved;
    mod inline { mod nested; }
    cfg_if! { if #[cfg(unix)] { mod picked; } }
    include!("included.rs");"#;

/// Each file, and the name of its machine.
const FILES: [(&str, &str); 18] = [
    ("src/lib.rs", "Lib"),
    ("src/plain.rs", "Plain"),
    ("src/off.rs", "Off"),
    ("elsewhere/moved.rs", "Moved"),
    ("src/inline/nested.rs", "Nested"),
    ("src/picked.rs", "Picked"),
    ("build.rs", "Build"),
    ("tests/it.rs", "Test"),
    ("elsewhere/odd.rs", "Odd"),
    ("src/included.rs", "Included"),
    ("src/stray.rs", "Stray"),
    ("one/src/lib.rs", "One"),
    ("two/src/lib.rs", "Two"),
    ("near/src/lib.rs", "Near"),
    ("near/far/src/lib.rs", "Far"),
    ("apart/src/lib.rs", "Apart"),
    ("vendor/theirs/src/lib.rs", "Vendored"),
    ("vendor/theirs/tests/it.rs", "VendoredTest"),
];
const ROOTS_OWN: &str = "Lib Plain Off Moved Nested Picked Build Test Odd";

fn workspace() -> Package {
    let workspace = Package::with("");
    workspace.write("Cargo.toml", ROOT_MANIFEST);
    for folder in ["one", "two", "near", "near/far", "apart", "vendor/theirs"] {
        let name = folder.rsplit('/').next().unwrap();
        let more = if name == "near" { "dependencies.far.path = 'far'" } else { "" };
        let manifest = format!("package = {{ name = '{name}', edition = '2021' }}\n{more}");
        workspace.write(&format!("{folder}/Cargo.toml"), &manifest);
    }
    workspace.write("vendor/theirs/.cargo-checksum.json", "{}");
    for (file, name) in FILES {
        let before = match name {
            "Lib" => ROOT_MODULES,
            "Odd" => "fn async() {}",
            _ => "",
        };
        let chart = SMALL.replace("machine M", &format!("machine {name}"));
        let chart = chart.replace("state A", "final state A");
        workspace.write(file, &format!("{before}\nuse  untidy;\n{chart}"));
    }
    workspace
}

/// The machines of the files that no longer have this text.
fn without(workspace: &Package, text: &str) -> String {
    let changed = FILES.iter().filter(|(file, _)| !workspace.read(file).contains(text));
    Vec::from_iter(changed.map(|&(_, name)| name)).join(" ")
}

#[test]
fn fmt_touches_the_files_that_cargo_fmt_touches() {
    for (folder, options, expected) in [
        ("", "", format!("{ROOTS_OWN} One Two")),
        ("", "--all", format!("{ROOTS_OWN} One Two Near Far")),
        ("one", "--all", format!("{ROOTS_OWN} One Two Near Far")),
        ("one", "", "One".into()),
        ("one", "-p root", ROOTS_OWN.into()),
        ("", "-p one --package two", "One Two".into()),
        ("", "--manifest-path Cargo.toml", ROOTS_OWN.into()),
        ("", "--manifest-path apart/Cargo.toml", "Apart".into()),
        ("apart", "--manifest-path ../one/Cargo.toml -p two", "Two".into()),
    ] {
        let workspace = workspace();
        let run = workspace.pipe_in(folder, &format!("fmt {options}"), "");
        assert!(run.is_ok, "{}", run.errors);
        assert_eq!(without(&workspace, "call(1,2)"), expected, "{folder} {options}");
        workspace.cargo_fmt(folder, options);
        assert_eq!(without(&workspace, "use  untidy"), expected, "{folder} {options}");
    }
}

#[test]
fn a_folder_in_a_package_and_a_manifest_without_one_are_enough() {
    let workspace = workspace();
    assert!(workspace.pipe_in("one/src", "fmt", "").is_ok);
    assert_eq!(without(&workspace, "call(1,2)"), "One");
    workspace.write("Cargo.toml", "workspace.members = ['one', 'two']");
    workspace.passes("fmt --manifest-path Cargo.toml");
    assert_eq!(without(&workspace, "call(1,2)"), "One Two");
}

#[test]
fn draw_takes_the_same_packages_and_every_file_in_their_folders() {
    for (options, expected) in [
        ("", format!("{ROOTS_OWN} Included Stray One Two")),
        ("--all", format!("{ROOTS_OWN} Included Stray One Two Near Far")),
        ("-p root", format!("{ROOTS_OWN} Included Stray")),
        ("--manifest-path near/Cargo.toml", "Near".into()),
        (".", format!("{ROOTS_OWN} Included Stray One Two Near Far Apart")),
    ] {
        let workspace = workspace();
        workspace.passes(&format!("draw -f dot -o docs {options}"));
        let mut expected = Vec::from_iter(expected.split(' ').map(|name| format!("{name}.dot")));
        expected.sort();
        assert_eq!(workspace.list("docs"), expected, "{options}");
    }
}

#[test]
fn a_wrong_choice_of_packages_is_an_error() {
    let workspace = workspace();
    for command in ["fmt", "draw", "view"] {
        workspace.fails(&format!("{command} -p near"), "`near` is not a member of the workspace");
        workspace.fails(&format!("{command} --manifest-path no/Cargo.toml"), "does not exist");
        workspace.fails(&format!("{command} src --all"), "cannot be used with");
    }
    workspace.fails("fmt --stdin --all", "cannot be used with");
}
