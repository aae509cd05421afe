//! These tests cover what git tracks and ignores, and which checkout a path is in.

use std::fs;

use inforce::testing::base::{Digest, User};
use inforce::testing::repo::{Ignores, Index, Project, RepoPath};

use crate::support::Scratch;
use crate::{CONFIG, GUARD, NONE, rule, says};

const ALWAYS: &str = "---\nalwaysApply: true\n---\nText.";

fn path(name: &str) -> RepoPath {
    RepoPath::new(name).unwrap()
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn an_ignored_folder_of_rules_is_read_as_hosts_read_it() {
    let files = [".claude/CLAUDE.md", ".claude/rules/mine/a.md", ".cursor/rules/a.mdc", "web/.cursor/rules/b.mdc"];
    let scratch = Scratch::with(&files.map(|file| (file, ALWAYS)));
    scratch.link(".qwen/rules", "../.claude/rules");
    scratch.write("~/.config/git/ignore", ".claude/\n");
    scratch.write(".gitignore", "**/.cursor/rules/\n");
    assert_eq!(scratch.ids(&["list"]), files);
    let mut resolved = scratch.ids(&["resolve", "--path", "web/a"]);
    resolved.sort();
    assert_eq!(resolved, files);
    assert_eq!(scratch.faults(), "");
}

#[test]
fn an_ignored_folder_of_rules_opens_nothing_beside_it() {
    let scratch = Scratch::with(&[
        (".gitignore", ".claude/\nprivate/\n"),
        (".claude/settings.local.json", "Private."),
        ("private/.claude/rules/a.md", "Private."),
        (".claude/rules/a.md", "@../settings.local.json @../../private/.claude/rules/a.md"),
    ]);
    assert_eq!(scratch.ids(&["list"]), [".claude/rules/a.md"]);
    assert_eq!(scratch.findings(), ["import-ignored .claude/rules/a.md"; 2]);
}

#[test]
fn a_tracked_file_is_never_ignored() {
    let tracked = ["AGENTS.md", "notes/team.md", "out/AGENTS.md", "src/build/AGENTS.md"];
    for settings in [&[][..], &["--object-format=sha256"]] {
        let scratch = Scratch::with(&[
            ("AGENTS.md", "@notes/team.md"),
            ("notes/team.md", "Team."),
            ("out/AGENTS.md", "Tracked."),
            ("out/CLAUDE.md", "Untracked."),
            ("src/build/AGENTS.md", "Tracked."),
            ("src/build/CLAUDE.md", "Untracked."),
            (".gitignore", "out/\nnotes/\n"),
        ]);
        fs::remove_dir_all(scratch.path(".git")).unwrap();
        scratch.git(&[&["init", "-q"], settings].concat());
        scratch.git(&[&["add", "-f"], &tracked[..]].concat());
        for index in ["--index-version=2", "--index-version=4", "--split-index"] {
            scratch.git(&["update-index", index]);
            assert_eq!(scratch.ids(&["list"]), tracked, "{index}");
            assert_eq!(scratch.ids(&["resolve", "--path", "out/a", "--path", "src/build/a"]), tracked, "{index}");
        }
    }
}

#[test]
fn a_damaged_index_tracks_nothing_and_stops_nothing() {
    let scratch = Scratch::with(&[("AGENTS.md", "A"), ("build/AGENTS.md", "B")]);
    scratch.commit();
    let index = fs::read(scratch.path(".git/index")).unwrap();
    for length in [0, 11, 40, 90] {
        scratch.write(".git/index", &index[..length]);
        assert_eq!(scratch.ids(&["list"]), ["AGENTS.md"]);
    }
}

#[test]
fn a_nested_clone_tracks_its_own_files_unless_it_is_ignored() {
    let scratch =
        Scratch::with(&[(".gitignore", "deps/\n*.gen\n"), ("lib/a.gen", ""), ("lib/b.gen", ""), ("deps/x/a.gen", "")]);
    for clone in ["lib", "deps/x"] {
        scratch.git(&["-C", clone, "init", "-q"]);
        scratch.git(&["-C", clone, "add", "a.gen"]);
    }
    let ignores = Ignores::new(&scratch.root, &User::with(Default::default()));
    let ignored = ["lib/a.gen", "lib/b.gen", "deps/x/a.gen"].map(|file| ignores.is_ignored(&path(file), false));
    assert_eq!(ignored, [false, true, true]);
}

#[test]
fn a_tracked_rule_in_a_foreign_folder_is_named() {
    let files = ["src/vendor/AGENTS.md", "src/vendor/x/CLAUDE.md", "tests/fixtures/AGENTS.md"];
    let scratch = Scratch::with(&files.map(|file| (file, "Text.")));
    assert_eq!(scratch.findings(), NONE);
    scratch.commit();
    assert_eq!(scratch.findings(), ["unread-folder src/vendor/AGENTS.md", "unread-folder tests/fixtures/AGENTS.md"]);
    scratch.write(CONFIG, "include = [\"src/vendor\"]\nignore = [\"tests/**\"]");
    assert_eq!(scratch.findings(), NONE);
}

#[test]
fn the_users_ignore_file_keeps_an_import_private_however_git_is_told_of_it() {
    let scratch = Scratch::with(&[("AGENTS.md", "@.env"), (".env", "Private."), ("~/.gi", ".env\n")]);
    scratch.write("~/more", "[core]\n\texcludesFile = ~/.gi\n");
    assert_eq!(scratch.ids(&["list"]), ["AGENTS.md", ".env"]);
    for settings in ["[core]\n\texcludesFile = ~/.gi # mine\n", "[include]\n\tpath = more\n"] {
        scratch.write("~/.gitconfig", settings);
        assert_eq!(scratch.ids(&["list"]), ["AGENTS.md"], "{settings}");
    }
}

#[test]
fn what_a_sparse_checkout_takes_away_is_named() {
    let scratch = Scratch::with(&[
        (".inforce/rules/gen.md", GUARD),
        (".inforce/rules/more.md", "More."),
        (".cursor/rules/a.mdc", ALWAYS),
        ("AGENTS.md", "Kept."),
        ("src/a.ts", ""),
        ("web/AGENTS.md", "Gone with its folder."),
    ]);
    scratch.commit();
    scratch.git(&["sparse-checkout", "set", "src"]);
    assert_eq!(scratch.findings(), ["sparse-checkout .cursor/rules", "sparse-checkout .inforce"]);
    says(&scratch.run(&["status"]).screen(), &["git sparse-checkout add .inforce"]);
    scratch.git(&["sparse-checkout", "set", "--sparse-index", "src"]);
    assert_eq!(scratch.findings(), ["unread-sparse .cursor", "sparse-checkout .inforce"]);
    scratch.git(&["sparse-checkout", "add", ".inforce", ".cursor"]);
    assert_eq!(scratch.findings(), NONE);
    scratch.git(&["sparse-checkout", "set", "--no-sparse-index", "--no-cone", "/src", "/.inforce", "/.cursor"]);
    assert_eq!(scratch.findings(), ["sparse-checkout AGENTS.md"]);
}

#[test]
fn rule_files_above_the_project_are_named_until_they_are_included() {
    let scratch =
        Scratch::with(&[("../AGENTS.md", "A"), ("../.inforce/rules/a.md", GUARD), ("../.claude/settings.json", "")]);
    let above = |name: &str| format!("unread-above {}/{name}", crate::support::slashed(&scratch.top));
    assert_eq!(scratch.findings(), [above("AGENTS.md"), above(".inforce/rules")]);
    assert_eq!(scratch.faults(), "");
    scratch.write(crate::USER_CONFIG, "include = [\"../AGENTS.md\"]");
    assert_eq!(scratch.findings(), [above(".inforce/rules")]);
}

#[test]
fn a_folder_that_the_homes_repository_ignores_is_a_project_of_its_own() {
    let scratch = Scratch::with(&[
        ("~/.gitignore", "*\n"),
        ("~/AGENTS.md", "Dotfiles."),
        ("~/.config/nvim/init.lua", ""),
        ("~/shop/AGENTS.md", "@docs/a.md"),
        ("~/shop/docs/a.md", "A"),
        ("~/shop/.inforce/rules/api.md", &rule("paths: src/**")),
        ("~/shop/src/AGENTS.md", "Source."),
    ]);
    scratch.git(&["-C", "../home", "init", "-q"]);
    scratch.git(&["-C", "../home", "add", "-f", ".config/nvim/init.lua"]);
    let ids = scratch.ids(&["-C", "../home/shop", "resolve", "--path", "src/a"]);
    assert_eq!(ids, ["AGENTS.md", "docs/a.md", "api", "src/AGENTS.md"]);
    assert_eq!(scratch.texts(&["-C", "../home/.config/nvim", "resolve"]), ["Dotfiles."]);
}

/// Creates the worktrees `../a1` and `../a2` of `code/a.git`, and `../b1` of `code/b.git`.
fn worktrees_of_bare_repositories() -> Scratch {
    let scratch = Scratch::with(&[("AGENTS.md", "Text."), (CONFIG, "include = [\"~/a.md\"]"), ("~/a.md", "Mine.")]);
    scratch.commit();
    for (name, worktrees) in [("a", &["a1", "a2"][..]), ("b", &["b1"])] {
        let bare = format!("../code/{name}.git");
        scratch.git(&["clone", "-q", "--bare", ".", &bare]);
        for worktree in worktrees {
            scratch.git(&["-C", &bare, "worktree", "add", "-q", &format!("../../{worktree}")]);
        }
    }
    scratch
}

#[test]
fn two_bare_repositories_in_one_folder_share_no_switch_and_no_allowance() {
    let scratch = worktrees_of_bare_repositories();
    scratch.run(&["-C", "../a1", "switch", "off", "AGENTS.md"]).exits(0);
    scratch.run(&["-C", "../a1", "allow"]).exits(0);
    assert_eq!(scratch.texts(&["-C", "../a2", "resolve"]), ["Mine."]);
    assert_eq!(scratch.texts(&["-C", "../b1", "resolve"]), ["Text."]);
}

#[test]
fn what_version_0_1_stored_for_a_bare_repository_is_still_found() {
    let scratch = worktrees_of_bare_repositories();
    let shared = Digest::of(scratch.top.join("code").to_str().unwrap());
    let allowance = Digest::of(format!("include\n~/a.md\n{}", scratch.path("~/a.md").display()));
    scratch.write(&format!("~/.local/state/inforce/switches/{shared}.json"), r#"{"version":1,"off":["AGENTS.md"]}"#);
    scratch.write(
        &format!("~/.local/state/inforce/allowed/{shared}.json"),
        format!(r#"{{"version":1,"entries":["{allowance}"]}}"#),
    );
    assert_eq!(scratch.texts(&["-C", "../a1", "resolve"]), ["Mine."]);
    scratch.run(&["-C", "../a1", "switch", "on", "AGENTS.md"]).exits(0);
    scratch.run(&["-C", "../a1", "allow", "--revoke"]).exits(0);
    assert_eq!(scratch.texts(&["-C", "../a1", "resolve"]), ["Text."]);
    assert_eq!(scratch.texts(&["-C", "../b1", "resolve"]), ["Mine."]);
}

#[test]
fn a_path_is_in_the_checkout_that_git_would_put_it_in() {
    let scratch = worktrees_of_bare_repositories();
    scratch.git(&["worktree", "add", "-q", ".worktrees/feat"]);
    scratch.write("../forged/.git", format!("gitdir: {}", scratch.path(".git/worktrees/feat").display()));
    let of = |name: &str| Project::containing(&scratch.path(name)).unwrap();
    assert_eq!(of(".worktrees/feat/new/a.ts").root, scratch.path(".worktrees/feat"));
    assert_eq!(of(".worktrees/new.ts").root, scratch.root);
    assert_eq!(Project::containing(&scratch.path("~/a.md")), None);
    let pairs = [(".", ".worktrees/feat"), ("../a1", "../a2"), ("../a1", "../b1"), (".", "../a1"), (".", "../forged")];
    assert_eq!(pairs.map(|(a, b)| of(a).is_same_repository(&of(b))), [true, true, false, false, false]);
    assert_eq!(of(".worktrees/feat").branch().as_deref(), Some("feat"));
    scratch.git(&["switch", "-q", "--detach"]);
    assert_eq!(of(".").branch(), None);
}

#[test]
fn the_index_names_a_blob_as_git_does() {
    let scratch = Scratch::with(&[("a/b.txt", "Text.\n"), ("a.txt", "")]);
    scratch.commit();
    let index = Index::open(&Project::find(&scratch.root).git_folders().unwrap()).unwrap();
    let id = scratch.git(&["rev-parse", "HEAD:a/b.txt"]);
    assert_eq!(index.entry(&path("a/b.txt")).unwrap().blob_id().to_string(), id);
    assert_eq!(
        inforce::testing::repo::ObjectFormat::of(inforce::testing::repo::GitFolders::of(&scratch.root).as_ref())
            .blob_id(b"Text.\n")
            .to_string(),
        id
    );
    assert_eq!(["a", "a.txt", "a/b", "a.t"].map(|name| index.tracks(&path(name))), [true, true, false, false]);
}
