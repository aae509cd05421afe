//! These tests run `scripts/action install`, with a folder in place of GitHub and scripts in place of Rust's tools.

use std::fs;
use std::path::{Path, PathBuf};

use crate::built::PACKAGES;
use crate::support::{BINARY, Ran, Scratch};
use crate::{ROOT, entries};

const ARCHIVE: &str = "inforce-x86_64-unknown-linux-gnu.tgz";
const RELEASE: &str = "../server/acme/inforce/releases/download/v1.2.3";

fn runner_with_a_release() -> Scratch {
    let scratch = Scratch::new();
    scratch.link(&format!("{RELEASE}/{ARCHIVE}"), &PACKAGES.archive);
    let mut sums = scratch.command("sh");
    sums.args(["-c", "sha256sum inforce-* > SHA256SUMS"]).current_dir(scratch.path(RELEASE));
    scratch.finish(sums, b"").exits(0);
    // A build ends with `--root FOLDER`.
    let build = format!("for last; do :; done; [ \"$1\" = toolchain ] || ln -s '{BINARY}' \"$last/bin/inforce\"");
    scratch.program("rustup", &format!("echo \"$PWD: $*\" >> \"$HOME/rustup\"; {build}"));
    scratch
}

fn install(scratch: &Scratch, variables: &[(&str, &str)]) -> Ran {
    let mut command = scratch.command(format!("{ROOT}/scripts/action"));
    command.arg("install").env("GITHUB_PATH", scratch.path("~/path")).env("RUNNER_TEMP", scratch.top.join("tmp"));
    command.env("GITHUB_SERVER_URL", format!("file://{}/server", scratch.top.display()));
    command.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("ACTION_REPOSITORY", "acme/inforce")]);
    command.envs(variables.iter().copied());
    scratch.finish(command, b"")
}

fn on_later_path(scratch: &Scratch) -> PathBuf {
    Path::new(scratch.read("~/path").trim_end()).join("inforce")
}

#[test]
fn a_releases_tag_downloads_its_program_and_needs_no_rust() {
    let scratch = runner_with_a_release();
    install(&scratch, &[("ACTION_REF", "v1.2.3")]).exits(0);
    entries::assert_is_native(&on_later_path(&scratch));
    assert!(!scratch.path("~/rustup").exists());
}

#[test]
fn a_temporary_folder_with_backslashes_as_on_windows_takes_the_release() {
    let scratch = runner_with_a_release();
    let folder = scratch.top.join(r"D:\a\_temp");
    fs::create_dir(&folder).unwrap();
    install(&scratch, &[("ACTION_REF", "v1.2.3"), ("RUNNER_TEMP", folder.to_str().unwrap())]).exits(0);
    entries::assert_is_native(&on_later_path(&scratch));
}

#[test]
fn an_archive_that_does_not_match_its_checksum_is_never_run() {
    let scratch = runner_with_a_release();
    fs::remove_file(scratch.path(&format!("{RELEASE}/{ARCHIVE}"))).unwrap();
    scratch.write(&format!("{RELEASE}/{ARCHIVE}"), "cut short");
    let ran = install(&scratch, &[("ACTION_REF", "v1.2.3")]).exits(2);
    assert!(ran.err.contains("does not match its checksum"), "{ran:?}");
    assert!(!scratch.path("~/path").exists());
}

#[test]
fn without_a_release_the_actions_own_sources_are_built() {
    let rust = env!("CARGO_PKG_RUST_VERSION");
    for (git_ref, processor) in [("main", "X64"), ("", "X64"), ("v9.9.9", "X64"), ("v1.2.3", "ARM")] {
        let scratch = runner_with_a_release();
        install(&scratch, &[("ACTION_REF", git_ref), ("RUNNER_ARCH", processor)]).exits(0);
        assert!(scratch.read("~/rustup").contains(&format!("{ROOT}: run {rust} cargo install --locked --path . ")));
        assert_eq!(fs::read_link(on_later_path(&scratch)).unwrap(), Path::new(BINARY));
    }
}

#[test]
fn a_program_that_is_there_already_is_used() {
    let scratch = Scratch::new();
    scratch.link("my tools/inforce", BINARY);
    install(&scratch, &[("INPUT_PROGRAM", "my tools/inforce")]).exits(0);
    assert_eq!(on_later_path(&scratch), scratch.path("my tools/inforce"));

    let ran = install(&scratch, &[("INPUT_PROGRAM", "$(touch ran)")]).exits(2);
    assert!(ran.err.contains("names `$(touch ran)`, which is no program"), "{ran:?}");
    assert!(!scratch.path("ran").exists());
}
