//! These tests cover what an export refuses to do. Each refusal leaves every file as it was.

use crate::support::{Scratch, write};
use crate::*;

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_new_agents_md_that_would_hide_a_file_is_refused_and_both_remedies_work() {
    let scratch = Scratch::with(&[ALWAYS, CLAUDE]);
    insta::assert_snapshot!(refused(&scratch, &["export"]), @r"
    error: Codex needs a new AGENTS.md, which would hide CLAUDE.md from OpenCode
     --> CLAUDE.md
    help: let both names lead to one file, with `ln -s CLAUDE.md AGENTS.md`; or leave it out, with `inforce export claude copilot cursor`; nothing was changed
    ");
    scratch.run(&["export", "claude", "copilot", "cursor"]).exits(0);
    assert_eq!(holders(&scratch, "STYLEWORD"), [".claude/rules/inforce.md", ".cursor/rules/inforce.mdc"]);
    scratch.link("AGENTS.md", "CLAUDE.md");
    scratch.run(&["export"]).exits(0);
    assert_eq!(holders(&scratch, "STYLEWORD"), ["CLAUDE.md"]);
}

#[test]
fn a_file_in_a_subfolder_of_another_name_or_ignored_is_not_hidden_either() {
    for (name, ignored) in [("api/CLAUDE.md", ""), ("CONTEXT.md", ""), ("CLAUDE.md", "CLAUDE.md\n")] {
        let scratch = Scratch::with(&[ALWAYS, (name, "Words.\n"), (".gitignore", ignored)]);
        let error = refused(&scratch, &["export"]);
        assert!(error.contains(&format!("would hide {name} from")), "{error}");
    }
}

#[test]
fn a_host_that_reads_none_of_our_files_is_refused_until_it_does() {
    let scratch = Scratch::with(&[ALWAYS, AGENTS]);
    assert!(refused(&scratch, &["export", "gemini"]).contains("Gemini CLI loads none of the files"));
    scratch.write(".gemini/settings.json", r#"{"context": {"fileName": ["AGENTS.md"]}}"#);
    scratch.run(&["export", "gemini", "codex"]).exits(0);
    assert_eq!(holders(&scratch, "STYLEWORD"), ["AGENTS.md"]);
    scratch.write(".gemini/settings.json", "{}");
    assert!(refused(&scratch, &["export"]).contains("inforce export --remove gemini"));
    scratch.run(&["export", "--remove", "gemini"]).exits(0);
}

#[test]
fn a_hand_edit_is_kept_until_it_is_forced() {
    let scoped = ".claude/rules/inforce/db.md";
    let edits = [
        ("AGENTS.md", "STYLEWORD", "MINE"),
        ("AGENTS.md", "## Shared rules", "MINE"),
        ("AGENTS.md", "<!-- inforce:end", "MINE\n<!-- inforce:end"),
        (scoped, "DBWORD", "MINE"),
        (scoped, "\"db/", "\"MINE/"),
        (scoped, "<!-- inforce:end -->\n", "<!-- inforce:end -->\nMINE\n"),
    ];
    for (name, old, new) in edits {
        let scratch = exported(&[ALWAYS, DB, AGENTS]);
        let clean = tree(&scratch);
        replace(&scratch, name, old, new);
        scratch.run(&["export", "--check"]).exits(1);
        for arguments in [&["export"][..], &["export", "--remove"]] {
            let error = refused(&scratch, arguments);
            assert!(error.contains(&format!("edited by hand\n --> {name}:")) && error.contains("--force"), "{error}");
        }
        scratch.run(&["export", "--force"]).exits(0);
        assert_eq!(tree(&scratch), clean);
    }
}

#[test]
fn an_edit_that_was_carried_into_the_rule_needs_no_force() {
    let scratch = exported(&[ALWAYS, AGENTS]);
    replace(&scratch, "AGENTS.md", "STYLEWORD", "BETTERWORD");
    scratch.write(ALWAYS.0, "BETTERWORD\n");
    scratch.run(&["export"]).exits(0);
    scratch.run(&["export", "--check"]).exits(0);
}

#[test]
fn a_file_of_the_projects_in_the_place_of_ours_is_never_taken() {
    let scratch = Scratch::with(&[DB, AGENTS, (".cursor/rules/inforce/db.mdc", "Mine.\n")]);
    assert!(refused(&scratch, &["export", "--force"]).contains("not one that `inforce export` wrote"));
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn nothing_is_written_through_a_link_that_leaves_the_project_or_its_rule_files() {
    let links = [
        ("AGENTS.md", "../outside/AGENTS.md"),
        ("AGENTS.md", "../outside/new.md"),
        ("AGENTS.md", ".git/notes.md"),
        ("AGENTS.md", "run.sh"),
        (".claude", "../outside"),
        (".cursor/rules/inforce", "../../../outside"),
    ];
    for (link, target) in links {
        let scratch = Scratch::with(&[ALWAYS, DB, ("run.sh", "echo\n")]);
        write(&scratch.top.join("outside/AGENTS.md"), "Theirs.\n");
        scratch.link(link, target);
        let outside = support::tree(&scratch.top.join("outside"));
        let error = refused(&scratch, &["export", "--force"]);
        assert!(error.contains("a link leads this path"), "{link}: {error}");
        assert_eq!(support::tree(&scratch.top.join("outside")), outside);
        assert!(!scratch.path(".git/notes.md").exists());
    }
}

#[test]
fn a_write_that_fails_takes_the_earlier_ones_back() {
    use inforce::testing::export::{Export, Wish};
    let scratch = exported(&[ALWAYS, AGENTS, CLAUDE]);
    scratch.write(ALWAYS.0, "OTHERWORD\n");
    scratch.write(DB.0, DB.1);
    let user = scratch.user();
    let site = inforce::testing::query::Site {
        project: inforce::testing::repo::Project::find(&scratch.root),
        user,
        project_name: None,
    };
    let export = Export::plan(&site, Wish::Add(&[])).unwrap();
    // A file where a folder must be made stops even the superuser.
    scratch.write(".cursor", "");
    let before = tree(&scratch);
    assert!(export.apply(&scratch.root).unwrap_err().to_string().contains(".cursor"));
    assert_eq!(tree(&scratch), before);
}

#[test]
fn a_damaged_block_is_named_with_its_line() {
    let damages = [
        ("<!-- inforce:end -->", "", "lost its last line", 5),
        ("<!-- inforce:begin", "<!-- begin", "lost its first line", 11),
        ("begin v1", "begin v2", "later version", 5),
        ("hosts=claude", "hosts=future", "host `future`", 5),
    ];
    for (old, new, cause, line) in damages {
        let scratch = exported(&[ALWAYS, AGENTS]);
        replace(&scratch, "AGENTS.md", old, new);
        let error = refused(&scratch, &["export", "--force"]);
        assert!(error.contains(cause) && error.contains(&format!("AGENTS.md:{line}\n")), "{error}");
    }
}

#[test]
fn a_file_that_hosts_would_misread_gets_no_block() {
    let scratch = Scratch::with(&[ALWAYS, ("AGENTS.md", "```sh\nmake\n")]);
    assert!(refused(&scratch, &["export"]).contains("close the fence"));
    scratch.write("AGENTS.md", b"\xff\xfeH\0i\0\n\0");
    assert!(refused(&scratch, &["export"]).contains("UTF-8"));
}
