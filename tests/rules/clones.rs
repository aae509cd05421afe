//! A library that a user has allowed stays allowed in the other clones of a repository.

use std::fs;

use crate::support::{Scratch, column};

/// Returns a repository with a remote, and the URL of a library.
fn shop() -> (Scratch, String) {
    let scratch = Scratch::with(&[("../library/rules/style.md", "First.\n")]);
    scratch.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    scratch.git(&["init", "-q", "-b", "main", "../library"]);
    publish(&scratch);
    let url = format!("file://{}", crate::support::slashed(scratch.top.join("library")));
    (scratch, url)
}

fn publish(scratch: &Scratch) {
    scratch.git(&["-C", "../library", "add", "-A"]);
    scratch.git(&["-C", "../library", "commit", "-q", "-m", "Change"]);
}

fn clone(scratch: &Scratch, folder: &str, remote: &str) {
    scratch.git(&["clone", "-q", ".", folder]);
    scratch.git(&["-C", folder, "remote", "set-url", "origin", remote]);
}

fn ids(scratch: &Scratch, folder: &str) -> Vec<String> {
    let list = scratch.run(&["-C", folder, "list", "--json"]).exits(0).json();
    column(&list["rules"], "id").into_iter().map(str::to_owned).collect()
}

#[test]
fn another_clone_or_a_renamed_copy_needs_no_second_allow() {
    let (scratch, url) = shop();
    scratch.run(&["library", "add", &url]).exits(0);
    scratch.commit();
    clone(&scratch, "../second", "https://example.com/acme/shop");
    clone(&scratch, "../stranger", "https://example.com/other/shop");
    assert_eq!(ids(&scratch, "../second"), ["style"]);
    assert!(ids(&scratch, "../stranger").is_empty());
    fs::rename(scratch.path("../second"), scratch.path("../renamed")).unwrap();
    assert_eq!(ids(&scratch, "../renamed"), ["style"]);

    scratch.run(&["allow", "--revoke"]).exits(0);
    assert!(ids(&scratch, ".").is_empty() && ids(&scratch, "../renamed").is_empty());
}

#[test]
fn a_folder_stays_allowed_only_if_it_is_the_same_folder_and_an_include_never_does() {
    let (scratch, _) = shop();
    scratch.write("../notes.md", "Private.\n");
    scratch.write("../far/library/rules/other.md", "Other.\n");
    scratch.write(".inforce/config.toml", "include = ['../notes.md']\n[[library]]\nsource = '../library'\n");
    scratch.run(&["allow"]).exits(0);
    scratch.commit();
    assert_eq!(ids(&scratch, ".").len(), 2);
    for folder in ["../second", "../far/third"] {
        clone(&scratch, folder, "git@example.com:acme/shop.git");
    }
    assert_eq!(ids(&scratch, "../second"), ["style"]);
    assert!(ids(&scratch, "../far/third").is_empty());
}

#[test]
fn a_library_that_is_also_the_users_own_is_not_missing() {
    let (scratch, url) = shop();
    scratch.run(&["library", "add", &url]).exits(0);
    scratch.run(&["allow", "--revoke"]).exits(0);
    let start = || {
        let payload =
            serde_json::json!({ "hook_event_name": "SessionStart", "session_id": "one", "cwd": scratch.root });
        let said = scratch.feed(&["hook", "claude"], payload.to_string()).exits(0).out;
        fs::remove_dir_all(scratch.path("~/.local/state")).unwrap();
        said
    };
    assert!(start().contains("Some rules are missing"));

    scratch.write("../library/rules/style.md", "Second.\n");
    publish(&scratch);
    scratch.run(&["library", "add", &url, "--user"]).exits(0);
    // A repository that was never allowed must not take the user's own rules back to an older commit.
    let said = start();
    assert!(said.contains("Second.") && !said.contains("missing") && !said.contains("systemMessage"), "{said}");
    assert!(scratch.run(&["list"]).exits(0).err.contains("stands in for the pinned commit"));
}
