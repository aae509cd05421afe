//! A managed library applies in the company's repositories, however they were cloned, and nowhere else.

use serde_json::json;

use crate::machine::*;
use crate::support::{column, tree};

#[test]
fn one_command_puts_the_rules_in_force_with_nothing_in_the_home_or_the_repository() {
    on_a_machine(|machine| {
        let before = tree(&machine.scratch.top);
        assert!(machine.run(&["library", "add", URL, "--managed"]).exits(2).err.contains("sudo"));
        assert!(!std::path::Path::new("/etc/inforce").exists());
        machine.add(&[]);
        machine.update().exits(0);
        assert_eq!(tree(&machine.scratch.top), before);

        machine.keeps_the_final_rules("no settings");
        assert!(machine.start().has("STYLEWORD"));
        let listed = machine.run(&["library", "list", "--json"]).exits(0).json();
        assert_eq!(column(&listed["libraries"], "scope"), ["managed"]);
        assert_eq!(listed["libraries"][0]["commit"], machine.scratch.git(&["-C", LIBRARY, "rev-parse", "HEAD"]));
        assert!(machine.run(&["status"]).out.contains(&format!("the managed library {URL} applies here")));
        assert!(machine.run(&["list"]).out.contains("final; managed"));
        assert_eq!(machine.run(&["show", "no-keys", "--json"]).json()["rules"][0]["managed"], true);
        assert!(machine.run(&["library", "remove", URL]).exits(2).err.contains("--managed"));

        machine.sudo(&["library", "remove", URL, "--managed"]).exits(0);
        assert_eq!(machine.start(), Reply::default());
        assert!(!std::path::Path::new("/etc/inforce").exists());
        assert_eq!(tree("/var/lib/inforce/libraries".as_ref()).len(), 0);
    });
}

#[test]
fn any_remote_counts_however_it_is_written() {
    on_a_machine(|machine| {
        let scratch = &machine.scratch;
        machine.add(&["--remote", "https://other.example/team"]);
        scratch.write("~/.gitconfig", "[url \"https://example.com/\"]\ninsteadOf = ex:\n");
        scratch.write("~/.ssh/config", "Host home\n  HostName home.example\nMatch all\nHost *\nInclude config.d/*\n");
        scratch.write("~/.ssh/config.d/work", "Host w* !web\n  HostName=example.com\n");
        let cases = [
            ("git@example.com:acme/shop.git", true),
            ("ssh://git@EXAMPLE.com:2222/Acme/group/shop", true),
            ("git@other.example:team/shop.git", true),
            ("ex:acme/shop", true),
            ("work:acme/shop.git", true),
            (scratch.root.to_str().unwrap(), true),
            ("web:acme/shop.git", false),
            ("home:acme/shop.git", false),
            ("https://example.com/acme-fans/shop", false),
            ("https://example.com.evil.example/acme/shop", false),
            ("https://example.com/me/acme", false),
        ];
        scratch.git(&["init", "-q", "../clone"]);
        assert_eq!(machine.start_in("../clone"), Reply::default());
        scratch.git(&["-C", "../clone", "remote", "add", "origin", "git@example.com:me/shop.git"]);
        for (url, applies) in cases {
            scratch.git(&["-C", "../clone", "config", "remote.upstream.url", url]);
            assert_eq!(machine.start_in("../clone").has("CONDUCTWORD"), applies, "{url}");
        }

        scratch.git(&["worktree", "add", "-q", "../worktree"]);
        assert!(machine.start_in("../worktree").has("CONDUCTWORD"));
        // A submodule is a repository of its own, here within a personal project.
        let submodule = ["submodule", "add", "-q", scratch.root.to_str().unwrap(), "shop"];
        scratch.git(&[&["-C", "../clone", "-c", "protocol.file.allow=always"], &submodule[..]].concat());
        scratch.git(&["-C", "../clone/shop", "remote", "set-url", "origin", "git@example.com:acme/shop.git"]);
        machine.run(&["-C", "../clone", "switch", "off", "all"]).exits(0);
        assert_eq!(machine.start_in("../clone"), Reply::default());
        assert_eq!(machine.write("../clone/src/a.js", "AKIAEXAMPLE"), Reply::default());
        assert!(machine.write("../clone/shop/src/a.js", "AKIAEXAMPLE").is_refusal());
    });
}

#[test]
fn without_a_remote_pattern_a_library_applies_everywhere() {
    on_a_machine(|machine| {
        machine.sudo(&["library", "add", URL, "--managed"]).exits(0);
        machine.scratch.write("../plain/a.txt", "");
        assert!(machine.start_in("../plain").has("CONDUCTWORD"));

        // The library's own rules may quote what they forbid.
        assert!(machine.write("rules/keys.md", "AKIAEXAMPLE").is_refusal());
        machine.scratch.git(&["remote", "set-url", "origin", "https://example.com/acme/rules.git"]);
        assert!(!machine.write("rules/keys.md", "AKIAEXAMPLE").is_refusal());
    });
}

#[test]
fn verify_agrees_with_the_hooks_and_an_export_is_the_same_on_every_machine() {
    on_a_machine(|machine| {
        machine.scratch.write(".inforce/rules/own.md", "OWNWORD\n");
        machine.run(&["export", "codex"]).exits(0);
        machine.scratch.commit();
        machine.add(&[]);
        machine.run(&["export", "--check"]).exits(0);
        machine.run(&["check", "--strict"]).exits(0);
        machine.scratch.write("src/a.js", "AKIAEXAMPLE\n");
        assert_eq!(column(&machine.run(&["verify", "--json"]).exits(1).json()["findings"], "rule"), ["no-keys"]);
    });
}

#[test]
fn an_image_carries_the_rules() {
    on_a_machine(|machine| {
        machine.run(&["library", "add", URL, "--managed", "--root", "../image"]).exits(0);
        machine.run(&["library", "update", "--managed", "--root", "../image"]).exits(0);
        assert_eq!(machine.library(), json!(null));
        machine.shell("cp -r ../image/etc/inforce /etc/ && cp -r ../image/var/lib/inforce /var/lib/");
        machine.keeps_the_final_rules("from an image");
    });
}

#[test]
fn an_image_for_another_system_has_the_library_beside_the_record_of_its_hooks() {
    on_a_machine(|machine| {
        for (os, program, folder) in [
            ("macos", "/usr/local/bin/inforce", "Library/Application Support/inforce"),
            ("windows", "C:/Program Files/inforce/inforce.exe", "Program Files/inforce"),
        ] {
            let image = ["--root", os, "--os", os];
            machine.run(&[&["install", "--scope", "managed", "--program", program], &image[..]].concat()).exits(0);
            machine.run(&[&["library", "add", URL, "--managed"], &image[..]].concat()).exits(0);
            for name in ["installs.json", "config.toml", "data/libraries"] {
                assert!(machine.scratch.path(&format!("{os}/{folder}/{name}")).exists(), "{os}: {name}");
            }
        }
    });
}

#[test]
fn a_mistake_in_remote_never_brings_a_library_to_personal_projects() {
    on_a_machine(|machine| {
        let stable = machine.scratch.git(&["-C", LIBRARY, "rev-parse", "HEAD"]);
        assert!(!machine.add(&[]).err.contains("note"));
        assert!(machine.add(&["--remote", "acme/*"]).err.contains("did you mean `HOST/acme/*`?"));
        machine.scratch.git(&["init", "-q", "../hobby"]);
        let entry = format!("[[library]]\nsource = '{URL}'\nref = 'stable'\n");
        for settings in [
            format!("{entry}remotes = ['example.com/acme/*']\n"),
            format!("{entry}Remote = 'example.com/acme/*'\n"),
            format!("remote = ['example.com/acme/*']\n{entry}"),
            format!("{entry}remote = []\n"),
        ] {
            std::fs::write(SETTINGS, &settings).unwrap();
            let start = machine.start_in("../hobby");
            assert!(!start.has("CONDUCTWORD") && start.for_person.contains("`remote`"), "{settings}: {start:?}");
            machine.update().exits(2);
        }

        // The repair follows the entry's ref, and not the library's default branch.
        machine.scratch.git(&["-C", LIBRARY, "checkout", "-q", "-b", "main"]);
        machine.publish(&[("rules/new.md", "NEWWORD\n")]);
        machine.sudo(&["library", "add", URL, "--managed", "--remote", "example.com/acme/*"]).exits(0);
        assert_eq!(machine.library()["commit"], stable);

        std::fs::write(SETTINGS, format!("{entry}lock = true\n")).unwrap();
        assert!(machine.start_in("../hobby").has("CONDUCTWORD"));
    });
}
