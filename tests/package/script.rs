//! These tests cover `scripts/package` itself.

use std::process::Command;

use crate::built::{PACKAGES, package};
use crate::entries;
use crate::support::{BINARY, Scratch, tree};

#[test]
fn the_plain_archive_holds_the_program_at_its_top_as_binstall_expects() {
    let scratch = Scratch::new();
    assert!(Command::new("tar").args(["-xzf", &PACKAGES.archive, "-C"]).arg(&scratch.root).status().unwrap().success());
    entries::assert_is_native(&scratch.path("inforce"));
    assert!(scratch.path("LICENSE-MIT").is_file());
}

#[test]
fn bad_arguments_are_explained_and_leave_no_package() {
    std::sync::LazyLock::force(&PACKAGES);
    let scratch = Scratch::new();
    scratch.program("older", "echo inforce 0.0.1");
    let cases: [(&[&str], &str); 7] = [
        (&[], "name a folder"),
        (&["out", "--publish"], "there is no option `--publish`"),
        (&["out", "--binary"], "`--binary` needs a value"),
        (&["out", "--binary", "missing"], "missing is no program"),
        (&["out", "--binary", "../bin/older"], "is not inforce"),
        (&["out", "--binary", BINARY, "--profile", "dev"], "no use for `--profile`"),
        (&["out", "--target", "sparc-sun-solaris"], "the platforms are x86_64-unknown-linux-gnu"),
    ];
    for (arguments, message) in cases {
        let mut command = package();
        command.args(arguments).current_dir(&scratch.root);
        let ran = scratch.finish(command, b"").exits(2);
        assert!(ran.err.contains(message), "{arguments:?}: {ran:?}");
        assert!(tree(&scratch.root).values().all(|content| content == "/"), "{arguments:?}");
    }
}
