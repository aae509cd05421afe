//! These tests cover what a cloned repository cannot make us do.

use crate::support::{Scratch, tree};
use crate::{CONFIG, rule, says};

const MARK: &str = "PRIVATE_WORD";

/// Creates a clone with private files around it, and git-ignored ones in it.
fn clone_with(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.write(".gitignore", ".env\nprivate.*\n");
    let names = [
        "~/notes/a.md",
        "~/notes/SKILL.md",
        "~/rules/a.md",
        ".env",
        "docs/private.md",
        "docs/private.txt",
        ".git/a.md",
    ];
    names.iter().for_each(|name| scratch.write(name, format!("{MARK} = 1")));
    scratch
}

/// Nothing private is printed, and stderr says why.
#[track_caller]
fn keeps_quiet(scratch: &Scratch, folder: &str, cause: &str) {
    for arguments in
        [&["list"][..], &["resolve", "--all"], &["resolve", "--host", "codex"], &["search", "private", "word"]]
    {
        let screen = scratch.run(&[&["-C", folder], arguments].concat()).screen();
        assert!(!screen.contains(MARK), "{screen}");
    }
    says(&scratch.run(&["-C", folder, "list"]).err, &[cause]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn an_import_or_a_pointer_reaches_nothing_private() {
    let cases = [
        ("@~/notes/a.md", "leaves the project"),
        ("@../home/notes/a.md", "leaves the project"),
        ("@out/a.md", "leaves the project"),
        ("@HOME/notes/a.md", "leaves the project"),
        ("../home/notes/a.md", "leaves the project"),
        ("@.env", "git-ignored"),
        ("@.git/a.md", "git-ignored"),
        ("docs/private.md", "git-ignored"),
        ("@image.png", "binary"),
    ];
    for (text, cause) in cases {
        let scratch = clone_with(&[("image.png", &format!("\0\0\0{MARK}"))]);
        scratch.link("out", "../home/notes");
        scratch.write("AGENTS.md", text.replace("HOME", scratch.home.to_str().unwrap()));
        keeps_quiet(&scratch, ".", cause);
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_link_reaches_nothing_private() {
    let cases = [
        ("AGENTS.md", "../home/notes/a.md", "leaves the project"),
        (".claude", "../home", "leaves the project"),
        (".claude/rules/more", "../../../home/notes", "leaves the project"),
        (".agents/skills/a", "../../../home/notes", "leaves the project"),
        ("AGENTS.md", ".env", "git-ignored"),
        (".claude/rules", "../.git", "git-ignored"),
        (".claude/rules", "../docs", "git-ignored"),
        (".inforce/rules/all", "../..", "git-ignored"),
        (".clinerules", ".", "git-ignored"),
        (CONFIG, "../.env", "a link leads out"),
    ];
    for (link, target, cause) in cases {
        let scratch = clone_with(&[]);
        scratch.link(link, target);
        keeps_quiet(&scratch, ".", cause);
    }
}

#[test]
fn settings_reach_nothing_private_until_they_are_allowed() {
    let entries = [
        "include = [\"~/notes/a.md\"]",
        "include = [\"../home/notes\"]",
        "include = [\"{docs,../home/notes}/a.md\"]",
        "include = [\".env\"]",
        "include = [\"docs\"]",
        "include = [\"**/*.txt\"]",
        "[[library]]\nsource = \"~/\"",
    ];
    for entry in entries {
        keeps_quiet(&clone_with(&[(CONFIG, entry)]), ".", "until you allow it");
    }
}

#[test]
fn an_allowed_library_stays_in_its_folder_and_off_ignored_files() {
    for (text, cause) in
        [("@../../../home/notes/a.md", "leaves"), ("@../../.env", "leaves"), ("@../private.md", "git-ignored")]
    {
        let scratch = clone_with(&[("team/rules/a.md", text), ("team/private.md", MARK)]);
        scratch.run(&["library", "add", "team"]).exits(0);
        keeps_quiet(&scratch, ".", cause);
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_clone_below_the_start_folder_stays_within_itself() {
    let scratch = clone_with(&[("AGENTS.md", "@../home/notes/a.md @docs/fine.md"), ("docs/fine.md", "Fine.")]);
    scratch.link("CLAUDE.md", "../home/notes/a.md");
    scratch.write("GEMINI.md", "../home/notes/a.md");
    keeps_quiet(&scratch, "..", "leaves the project");
    assert_eq!(scratch.ids(&["-C", "..", "list"]), ["repo/AGENTS.md", "repo/docs/fine.md"]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_file_outside_does_not_decide_what_a_skill_is() {
    let scratch = Scratch::with(&[
        (".agents/skills/a/SKILL.md", &rule("name: a\ndescription: Words")),
        ("~/policy.yaml", "allow_implicit_invocation: false"),
    ]);
    scratch.link(".agents/skills/a/agents/openai.yaml", scratch.path("~/policy.yaml"));
    assert_eq!(scratch.rules(&["list"])[0]["when"], "on-demand");
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_link_cannot_steer_a_write_out_of_our_folder() {
    let add = &["rule", "add", "new", "Text."][..];
    let cases = [
        (".inforce", "../home", add),
        (".inforce/rules", "../.git", add),
        (".inforce/rules", "../docs", add),
        (".inforce/rules/new.md", "../../../home/new.md", add),
        (".inforce/rules/a.md", "../../docs/a.md", &["rule", "accept", "a"]),
        (CONFIG, "../Cargo.toml", &["library", "add", "../home"]),
        (".inforce/lock.toml", "../.git/hooks/new", &["library", "add", "file:///a"]),
    ];
    for (link, target, arguments) in cases {
        let scratch = Scratch::with(&[("docs/a.md", &rule("status: proposed")), ("Cargo.toml", "")]);
        scratch.link(link, target);
        // A `library` command takes its lock first, so that is there before and after.
        scratch.write("~/.local/state/inforce/locks/libraries", "");
        let before = (tree(&scratch.top), tree(&scratch.path(".git")));
        says(&scratch.run(arguments).exits(2).err, &["link"]);
        assert_eq!((tree(&scratch.top), tree(&scratch.path(".git"))), before, "{link}");
    }
}

#[cfg(unix)]
#[test]
fn reading_rules_runs_no_program_and_writes_nothing() {
    let scratch =
        Scratch::with(&[("AGENTS.md", "!`touch ran` @$(touch)"), (CONFIG, "[[library]]\nsource = \"file:///a\"")]);
    ["git", "sh", "touch"].iter().rev().for_each(|name| scratch.link(&format!("../bin/{name}"), "../spy"));
    scratch.write("../spy", "#!/bin/sh\n: > \"$HOME/ran\"\n");
    std::fs::set_permissions(scratch.path("../spy"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let before = tree(&scratch.top);
    for arguments in [&["list"][..], &["resolve", "--host", "claude"], &["search", "touch"], &["library", "list"]] {
        scratch.run(arguments).exits(0);
    }
    assert_eq!(tree(&scratch.top), before);
}

#[test]
#[cfg_attr(windows, ignore = "needs a file name that Windows refuses")]
fn no_escape_code_reaches_the_terminal() {
    let code = "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}";
    let in_toml = "\\u001b]0;x\\u0007\\u009b2J";
    let scratch = Scratch::with(&[
        (
            &format!(".claude/rules/{code}.md"),
            &format!("---\npaths: a{code}\ndescription: {code}\n---\n# Word {code}\nWord {code}"),
        ),
        (".inforce/rules/a.md", &format!("Word {code}")),
        (".inforce/rules/b.md", &rule(&format!("status: a{code}"))),
        (CONFIG, &format!("\"{in_toml}\" = 1\ninclude = [\"../{in_toml}\"]\n[[library]]\nsource = \"{in_toml}\"")),
    ]);
    let commands = [
        &["list"][..],
        &["show", "a"],
        &["resolve", "--all"],
        &["search", "word"],
        &["allow", "--dry-run"],
        &["library", "fetch"],
    ];
    for arguments in commands.iter().flat_map(|words| [words.to_vec(), [words, &["--json"][..]].concat()]) {
        let screen = scratch.run(&arguments).screen();
        assert!(!screen.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{arguments:?}: {screen:?}");
        says(&screen, &["\\u001b"]);
    }
    assert_eq!(scratch.texts(&["show", "a"]), [format!("Word {code}")]);
}
