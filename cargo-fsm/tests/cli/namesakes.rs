//! Pictures of machines that share a name.

use crate::Package;

fn machine(name: &str, state: &str) -> String {
    format!("state_machine! {{ machine {name} {{ initial {state}; final state {state}; }} }}\n")
}

/// Each picture's name, and the state that shows which machine is in it.
const PICTURES: [(&str, &str); 8] = [
    ("Lamp", "Alone"),
    ("user.Door", "InRoot"),
    ("user.back.DOOR-2", "Capitals"),
    ("user.back.Door", "InBack"),
    ("user.front.Door", "OnUnix"),
    ("user.front.Door-2", "Elsewhere"),
    ("user.inner.f.Door", "InFunction"),
    ("user.tests.front.Door", "InTest"),
];

fn house() -> Package {
    let inner = format!("mod inner {{ fn f(a: fn()) {{ {} }} }}", machine("Door", "InFunction"));
    let package = Package::with(&(inner + &machine("Door", "InRoot") + &machine("Lamp", "Alone")));
    package.write("src/back/mod.rs", &(machine("Door", "InBack") + &machine("DOOR", "Capitals")));
    let [unix, other] = ["OnUnix", "Elsewhere"].map(|state| machine("Door", state));
    package.write("src/front.rs", &format!("#[cfg(unix)] {unix} #[cfg(not(unix))] {other}"));
    package.write("tests/front.rs", &machine("Door", "InTest"));
    package
}

#[test]
fn each_gets_a_picture_named_after_its_place_wherever_the_command_runs() {
    for (folder, arguments) in
        [("", "-o docs"), ("src/back", "-o ../../docs"), ("", "-o docs tests . src/lib.rs")]
    {
        let package = house();
        let run = package.pipe_in(folder, &format!("draw {arguments}"), "");
        assert!(run.is_ok, "{}", run.errors);
        assert_eq!(package.list("docs").len(), PICTURES.len());
        for (name, state) in PICTURES {
            assert!(package.read(&format!("docs/{name}.svg")).contains(state), "{name}");
        }
        package.passes("draw -o docs --check");
    }
}

#[test]
fn a_path_or_its_end_picks_one_and_its_file_keeps_its_name() {
    let package = house();
    let paths = PICTURES.map(|(name, state)| (name.replace('.', "::"), state));
    let ends = [("f::Door", "InFunction"), ("DOOR", "Capitals"), ("user::Lamp", "Alone")];
    for (name, state) in paths.into_iter().chain(ends.map(|(end, state)| (end.into(), state))) {
        assert!(package.passes(&format!("draw -f dot -o - -m {name}")).contains(state), "{name}");
    }
    package.passes("draw -o docs -m back::Door");
    assert_eq!(package.list("docs"), ["user.back.Door.svg"]);
    package.fails(
        "draw -o door.svg -m front::Door",
        "`user::front::Door`, `user::tests::front::Door` would all go to door.svg",
    );
    package.fails("draw -m side::Door", "there is no machine `side::Door`");
}

#[test]
fn a_mistake_in_one_does_not_rename_the_other() {
    let package = Package::with(&machine("Door", "Shut"));
    package.write("src/back.rs", &machine("Door", "Shut").replace("initial Shut", "initial Shot"));
    package.fails("draw -o docs", "src/back.rs:1:");
    assert_eq!(package.list("docs"), ["user.Door.svg"]);
    package.passes("draw -o docs --check -m user::Door");
}
