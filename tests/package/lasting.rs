//! These tests follow the lasting copy from its creation to its removal. The runners' folders are laid out by hand
//! here.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::entries::{self, COPY, PROJECT_SETTINGS, USER_SETTINGS};
use crate::support::{BINARY, Ran, Scratch, column};

const RECORD: &str = "~/.local/share/inforce/copy.json";

/// Copies the binary to a path in the scratch folder. Another process does the copying, so that no thread holds it
/// open.
fn binary_at(scratch: &Scratch, path: &str) -> PathBuf {
    let binary = scratch.top.join(path);
    fs::create_dir_all(binary.parent().unwrap()).unwrap();
    let mut copy = scratch.command("cp");
    copy.arg(BINARY).arg(&binary);
    scratch.finish(copy, b"").exits(0);
    binary
}

fn from_npx(scratch: &Scratch) -> PathBuf {
    binary_at(scratch, "npm/_npx/1f/node_modules/inforce-linux-x64/bin/inforce")
}

fn run(scratch: &Scratch, binary: &Path, words: &[&str]) -> Ran {
    let mut command = scratch.command(binary);
    command.args(words);
    scratch.finish(command, b"")
}

/// Lists the paths in a folder. Unlike `tree`, it reads no file, and the copy is large.
fn names(folder: &Path) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(names(&path));
        }
        found.insert(path);
    }
    found
}

fn problems(scratch: &Scratch) -> String {
    column(&scratch.run(&["status", "--json"]).json()["problems"], "message").join("\n")
}

#[test]
fn only_a_place_that_will_vanish_is_copied_from() {
    // The program's folder, the files beside the way to it, and whether it is copied.
    let layouts: [(&str, &[&str], bool); 22] = [
        ("home/.cache/any", &[], true),
        ("moved/_npx/1f/node_modules/p/bin", &[], true),
        ("moved/archive-v0/1f/bin", &[], true),
        ("moved/1f/bin", &["moved/CACHEDIR.TAG", "moved/1f/pyvenv.cfg"], true),
        ("tmp/bunx-0-inforce@latest/node_modules/p/bin", &[], true),
        ("pnpm/global/node_modules/.pnpm/p@1.0.0/node_modules/p/bin", &[], true),
        ("repo/node_modules/p/bin", &[], true),
        ("repo/lib/node_modules/p/bin", &["repo/lib/package.json"], true),
        ("repo/.venv/bin", &["repo/.venv/pyvenv.cfg"], true),
        ("home/.nvm/versions/node/v22.1.0/lib/node_modules/p/bin", &[], true),
        ("home/fnm/node-versions/v22.1.0/installation/lib/node_modules/p/bin", &[], true),
        ("home/.asdf/installs/nodejs/22.1.0/lib/node_modules/p/bin", &[], true),
        ("home/.volta/tools/image/node/22.1.0/lib/node_modules/p/bin", &[], true),
        ("opt/node-v22.1.0-linux-x64/lib/node_modules/p/bin", &[], true),
        ("home/.pyenv/versions/3.12.1/bin", &[], true),
        ("home/.volta/tools/image/packages/inforce/lib/node_modules/p/bin", &[], false),
        ("usr/lib/node_modules/inforce/node_modules/p/bin", &[], false),
        ("home/.bun/install/global/node_modules/p/bin", &["home/.bun/install/global/package.json"], false),
        ("tools/bin", &["tools/pyvenv.cfg", "tools/CACHEDIR.TAG"], false),
        ("repo/target/release", &["repo/target/CACHEDIR.TAG"], false),
        ("home/.cargo/bin", &[], false),
        ("dlx/bin", &[], false),
    ];
    for (folder, markers, is_copied) in layouts {
        let scratch = entries::project();
        let binary = binary_at(&scratch, &format!("{folder}/inforce"));
        for marker in markers {
            fs::write(scratch.top.join(marker), "").unwrap();
        }
        run(&scratch, &binary, &["install", "claude"]).exits(0);
        let expected = if is_copied { scratch.path(COPY) } else { binary };
        assert_eq!(entries::program(&scratch, USER_SETTINGS), expected, "{folder}");
        assert_eq!(scratch.path(COPY).exists(), is_copied, "{folder}");
    }
}

#[test]
fn every_hosts_hooks_and_server_name_the_copy_and_uninstall_leaves_nothing() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    let mut install = vec!["install", "--mcp", "--json"];
    install.extend(inforce::testing::hosts::ALL.map(|host| host.name()));
    let report = run(&scratch, &binary, &install).exits(0).json();
    assert_eq!(report["copy"], json!({ "file": "/scratch/home/.local/share/inforce/bin/inforce", "action": "copied" }));
    for file in report["hosts"].as_array().unwrap().iter().flat_map(|host| column(&host["files"], "file")) {
        let text = fs::read_to_string(file.replacen("/scratch", scratch.top.to_str().unwrap(), 1)).unwrap();
        assert!(text.contains(".local/share/inforce/bin/inforce") && !text.contains("_npx"), "{file}: {text}");
    }

    let report = run(&scratch, &binary, &["uninstall", "--json"]).exits(0).json();
    assert_eq!(report["copy"]["action"], "removed");
    assert_eq!(names(&scratch.home), BTreeSet::new());
}

#[test]
fn a_dry_run_says_what_would_become_of_the_copy() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    let ran = run(&scratch, &binary, &["install", "claude", "--dry-run"]).exits(0);
    assert!(ran.out.contains(&format!("Would copy the program to {COPY}")) && !ran.out.contains("_npx"), "{ran:?}");
    assert_eq!(names(&scratch.home), BTreeSet::new());

    run(&scratch, &binary, &["install", "claude", "gemini"]).exits(0);
    let installed = names(&scratch.home);
    assert!(!scratch.run(&["uninstall", "claude", "--dry-run"]).exits(0).out.contains("Would remove"));
    assert!(scratch.run(&["uninstall", "--dry-run"]).exits(0).out.contains(&format!("Would remove {COPY}")));
    assert_eq!(names(&scratch.home), installed);
}

#[test]
fn an_upgrade_replaces_the_copy_and_no_entry() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    run(&scratch, &binary, &["install", "claude"]).exits(0);
    let settings = scratch.read(USER_SETTINGS);
    let inode = || fs::metadata(scratch.path(COPY)).unwrap().ino();
    let first = inode();
    assert!(run(&scratch, &binary, &["install", "claude", "--json"]).exits(0).json().get("copy").is_none());
    assert_eq!(inode(), first);
    assert_eq!(problems(&scratch), "");

    // The record as its first version is written.
    scratch.write(RECORD, r#"{ "version": 1, "release": "0.0.9", "projects": [], "created": 3 }"#);
    scratch.write(COPY, "an older release");
    assert!(problems(&scratch).contains("a copy of inforce 0.0.9"));
    assert!(run(&scratch, &binary, &["install", "claude"]).exits(0).out.contains("Copied the program"));
    assert_eq!(scratch.read(USER_SETTINGS), settings);
    assert_eq!(problems(&scratch), "");
    entries::assert_delivers(&scratch);
}

#[test]
fn a_copy_that_was_deleted_is_reported_and_made_again() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    run(&scratch, &binary, &["install", "claude"]).exits(0);
    fs::remove_file(scratch.path(COPY)).unwrap();
    assert!(problems(&scratch).contains("which does not exist"));
    run(&scratch, &binary, &["install", "claude"]).exits(0);
    entries::assert_delivers(&scratch);
}

#[test]
fn entries_that_an_earlier_release_pointed_into_a_cache_are_reported_and_mended() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    scratch.run(&["install", "claude", "--mcp"]).exits(0);
    for file in [USER_SETTINGS, "~/.claude.json"] {
        scratch.write(file, scratch.read(file).replace(BINARY, binary.to_str().unwrap()));
    }
    assert!(problems(&scratch).contains("is in a cache and will vanish"));
    run(&scratch, &binary, &["install", "claude"]).exits(0);
    assert_eq!(problems(&scratch), "");
    let servers: Value = serde_json::from_str(&scratch.read("~/.claude.json")).unwrap();
    assert_eq!(servers["mcpServers"]["inforce"]["command"], scratch.path(COPY).to_str().unwrap());
}

#[test]
fn no_entry_is_written_if_the_copy_fails() {
    let scratch = entries::project();
    scratch.write("~/.local/share", "a file in the folder's place");
    let before = names(&scratch.home);
    let ran = run(&scratch, &from_npx(&scratch), &["install", "claude"]).exits(2);
    assert!(ran.err.contains("cannot copy the program to a lasting place") && ran.err.contains("help:"), "{ran:?}");
    assert_eq!(names(&scratch.home), before);
}

#[test]
fn a_full_disk_leaves_the_earlier_copy_whole() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    let install_with_little_room = || {
        let script = "trap '' XFSZ; ulimit -f 100; exec \"$0\" install claude";
        run(&scratch, Path::new("sh"), &["-c", script, binary.to_str().unwrap()]).exits(2)
    };
    install_with_little_room();
    assert_eq!(names(&scratch.home), BTreeSet::new());

    run(&scratch, &binary, &["install", "claude"]).exits(0);
    scratch.write(COPY, "an older release");
    let before = names(&scratch.home);
    install_with_little_room();
    assert_eq!(scratch.read(COPY), "an older release");
    assert_eq!(names(&scratch.home), before);
}

#[test]
fn no_copy_stays_if_no_host_could_be_installed() {
    let scratch = entries::project();
    scratch.write(USER_SETTINGS, "{ broken");
    let before = names(&scratch.home);
    let ran = run(&scratch, &from_npx(&scratch), &["install", "claude"]).exits(2);
    assert!(!ran.out.contains("Copied"), "{ran:?}");
    assert_eq!(names(&scratch.home), before);
}

#[test]
fn the_copy_stays_for_settings_that_cannot_be_read() {
    let scratch = entries::project();
    run(&scratch, &from_npx(&scratch), &["install", "claude", "gemini"]).exits(0);
    scratch.write(USER_SETTINGS, scratch.read(USER_SETTINGS) + "}");
    scratch.run(&["uninstall", "gemini"]).exits(0);
    assert!(scratch.path(COPY).exists());
}

#[test]
fn the_copy_stays_while_another_host_or_project_calls_it() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    scratch.git(&["init", "-q", "../other"]);
    run(&scratch, &binary, &["install", "claude", "gemini"]).exits(0);
    run(&scratch, &binary, &["-C", "../other", "install", "claude", "--scope", "project"]).exits(0);
    for host in ["claude", "gemini"] {
        scratch.run(&["uninstall", host]).exits(0);
        assert!(scratch.path(COPY).exists(), "{host}");
    }
    // The copy can remove itself.
    run(&scratch, &scratch.path(COPY), &["-C", "../other", "uninstall", "--scope", "project"]).exits(0);
    assert!(!scratch.path("~/.local/share").exists());
}

#[test]
fn the_copy_goes_once_a_lasting_installation_has_taken_over() {
    let scratch = entries::project();
    run(&scratch, &from_npx(&scratch), &["install", "claude"]).exits(0);
    assert!(scratch.run(&["install", "claude"]).exits(0).out.contains(&format!("Removed {COPY}")));
    assert!(!scratch.path(COPY).exists());
    entries::assert_delivers(&scratch);
}

#[test]
fn a_copy_that_the_user_put_on_path_serves_projects_and_is_kept() {
    let scratch = entries::project();
    let binary = from_npx(&scratch);
    let install = ["install", "claude", "--scope", "project"];
    let ran = run(&scratch, &binary, &install).exits(0);
    assert!(ran.err.contains("put /scratch/home/.local/share/inforce/bin first on PATH"), "{ran:?}");

    scratch.link("../bin/inforce", scratch.path(COPY));
    scratch.write(COPY, "an older release");
    assert!(!run(&scratch, &binary, &install).exits(0).err.contains("PATH"));
    assert!(entries::line(&scratch, PROJECT_SETTINGS).starts_with("{ inforce hook "));
    run(&scratch, &binary, &["uninstall", "--scope", "project"]).exits(0);
    entries::assert_is_native(&scratch.path(COPY));
}

#[test]
fn a_script_that_starts_the_launcher_is_no_program_for_a_projects_entries() {
    let scratch = entries::project();
    scratch.program("inforce", "exec node \"$basedir/../inforce/bin/inforce.js\" \"$@\"");
    assert!(scratch.run(&["install", "claude", "--scope", "project"]).exits(0).err.contains("launcher"));
    assert_eq!(entries::program(&scratch, PROJECT_SETTINGS), Path::new(BINARY));
}

#[test]
fn the_data_folder_can_be_moved() {
    let scratch = entries::project();
    let mut install = scratch.command(from_npx(&scratch));
    install.args(["install", "claude"]).env("XDG_DATA_HOME", scratch.top.join("it's data"));
    scratch.finish(install, b"").exits(0);
    assert_eq!(entries::program(&scratch, USER_SETTINGS), scratch.top.join("it's data/inforce/bin/inforce"));
    entries::assert_delivers(&scratch);
}

#[test]
fn status_names_an_entry_that_calls_into_one_version_of_node() {
    let scratch = entries::project();
    let binary = binary_at(&scratch, "usr/bin/inforce");
    run(&scratch, &binary, &["install", "claude"]).exits(0);
    let managed = binary_at(&scratch, "home/.nvm/versions/node/v22.1.0/lib/node_modules/p/bin/inforce");
    let settings = scratch.read(USER_SETTINGS).replace(binary.to_str().unwrap(), managed.to_str().unwrap());
    scratch.write(USER_SETTINGS, settings);
    assert!(problems(&scratch).contains("will go with that version"));

    run(&scratch, &managed, &["install", "claude"]).exits(0);
    assert_eq!(problems(&scratch), "");
}

#[test]
fn a_project_install_does_not_count_on_an_active_virtual_environment() {
    let scratch = entries::project();
    let binary = binary_at(&scratch, "repo/.venv/bin/inforce");
    scratch.write(".venv/pyvenv.cfg", "");
    let install = |folders: &[&Path]| {
        let mut command = scratch.command(&binary);
        command.args(["install", "claude", "--scope", "project"]).env("PATH", std::env::join_paths(folders).unwrap());
        scratch.finish(command, b"").exits(0).err
    };
    assert!(install(&[binary.parent().unwrap()]).contains("only while one environment is active"));
    assert_eq!(entries::program(&scratch, PROJECT_SETTINGS), scratch.path(COPY));

    let lasting = binary_at(&scratch, "usr/bin/inforce");
    assert_eq!(install(&[binary.parent().unwrap(), lasting.parent().unwrap()]), "");
    assert_eq!(entries::program(&scratch, PROJECT_SETTINGS), Path::new("inforce"));
}
