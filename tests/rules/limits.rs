//! Input past a limit is refused alone, and nothing makes us hang.

use std::fs;

use inforce::testing::repo::Project;
use inforce::testing::stack::index::Focus;
use inforce::testing::stack::{Request, Stack};

use crate::support::{Ran, Scratch, column};
use crate::{CONFIG, rule, says};

const RULE: &str = ".inforce/rules/a.md";

/// The caps stand far above what any of these needs: they turn a hang or a blow-up into a failure.
fn capped(scratch: &Scratch, arguments: &[&str]) -> Ran {
    let mut command = scratch.capped(1_000_000);
    command.args(arguments);
    scratch.finish(command, b"")
}

/// Returns the ids that are in force beside a valid rule, and what was printed on stderr.
#[track_caller]
fn beside_a_good_rule(scratch: &Scratch) -> (Vec<String>, String) {
    scratch.write("QWEN.md", "Fine.");
    let ran = capped(scratch, &["resolve", "--json"]).exits(0);
    let mut ids: Vec<String> = column(&ran.json()["rules"], "id").into_iter().map(str::to_owned).collect();
    ids.remove(ids.iter().position(|id| id == "QWEN.md").expect("the good rule is in force"));
    (ids, ran.err)
}

#[track_caller]
fn is_refused(scratch: &Scratch, parts: &[&str]) {
    let (ids, said) = beside_a_good_rule(scratch);
    assert_eq!(ids, crate::NONE);
    says(&said, parts);
}

#[test]
fn a_huge_file_is_refused_unread() {
    let scratch = Scratch::new();
    fs::File::create(scratch.path("AGENTS.md")).unwrap().set_len(8 << 30).unwrap();
    is_refused(&scratch, &["AGENTS.md", "limit of 4 MiB"]);
}

#[test]
fn frontmatter_and_globs_past_a_limit_are_refused() {
    let laughs: String = (1..30).map(|at| format!("k{at}: &a{at} [*a{0}, *a{0}, *a{0}]\n", at - 1)).collect();
    let thousand = "{0,1,2,3,4,5,6,7,8,9}".repeat(3);
    let cases = [
        (format!("description: {}", "a".repeat(70_000)), "limit of 64 KiB"),
        (format!("paths: {}{}", "[".repeat(100), "]".repeat(100)), "limit of 32"),
        (format!("paths: {}", "[".repeat(60_000)), "`paths` cannot be read"),
        (format!("k0: &a0 [x]\n{laughs}paths: &all [*a29]"), "`paths` cannot be read"),
        (format!("paths: a{}", "{a,b}".repeat(40)), "limit of 1,000 patterns"),
        (format!("paths: a{}{}", "{a,b}".repeat(9), "{a}".repeat(1300)), "limit of 256 KiB"),
        (format!("paths: a{}{}", "{a,".repeat(20), "}".repeat(20)), "limit of 8"),
        (format!("paths: {}", "a".repeat(5000)), "limit of 4,096"),
        (format!("paths: {}", format!("a{thousand},").repeat(900)), "limit of 256 KiB"),
    ];
    for (keys, cause) in cases {
        is_refused(&Scratch::with(&[(RULE, &rule(&keys))]), &[RULE, cause]);
    }
}

#[test]
fn a_glob_that_invites_backtracking_is_answered() {
    let scratch = Scratch::with(&[(RULE, &rule(&format!("paths: x/{}{}b", "**/a/".repeat(40), "*a".repeat(40))))]);
    let path = format!("x/{}{}", "a/".repeat(80), "a".repeat(200));
    assert_eq!(capped(&scratch, &["resolve", "--path", &path]).exits(0).out, "");
}

#[test]
fn imports_stop_at_their_depth() {
    let scratch = Scratch::with(&[("AGENTS.md", "@0.md")]);
    (0..20).for_each(|at| scratch.write(&format!("{at}.md"), format!("@{}.md", at + 1)));
    let (ids, said) = beside_a_good_rule(&scratch);
    assert_eq!(ids.len(), 11);
    says(&said, &["9.md:1", "limit of 10 levels"]);
}

#[test]
fn imports_stop_at_their_number() {
    let scratch = Scratch::with(&[("AGENTS.md", &(0..600).map(|at| format!("@{at}.md\n")).collect::<String>())]);
    (0..600).for_each(|at| scratch.write(&format!("{at}.md"), "Text."));
    let (ids, said) = beside_a_good_rule(&scratch);
    assert_eq!(ids.len(), 501);
    says(&said, &["AGENTS.md:501", "500 files"]);
    scratch.write("AGENTS.md", "@x\n".repeat(500_000));
    says(&beside_a_good_rule(&scratch).1, &["AGENTS.md:10001", "limit of 10,000"]);
}

#[test]
fn rules_stop_at_their_number() {
    let scratch = Scratch::with(&[(RULE, "")]);
    for at in 0..50_000 {
        fs::hard_link(scratch.path(RULE), scratch.path(&format!(".inforce/rules/{at}.md"))).unwrap();
    }
    is_refused(&scratch, &["limit of 50,000 files"]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_fifo_a_device_a_loop_and_a_folder_named_like_a_rule_do_not_hang() {
    let scratch = Scratch::with(&[("GEMINI.md/x", ""), (".claude/rules/folder.md/x", "")]);
    let mut fifos = scratch.command("mkfifo");
    fifos.args(["AGENTS.md", ".gitignore", ".claude/rules/pipe.md"]);
    scratch.finish(fifos, b"").exits(0);
    scratch.link("~/.agents/AGENTS.md", "/dev/zero");
    scratch.link("CLAUDE.md", "CLAUDE.md");
    scratch.link(".claude/rules/again", ".");
    scratch.link("src/up", "..");
    let named =
        ["--> AGENTS.md", "--> GEMINI.md", "pipe.md", "~/.agents/AGENTS.md", "not a regular file", "--> CLAUDE.md"];
    is_refused(&scratch, &named);
    says(&capped(&scratch, &["list"]).exits(0).out, &["QWEN.md"]);
}

#[test]
fn settings_past_a_limit_are_refused() {
    let globs = format!("\"{}\",", "{0,1,2,3,4,5,6,7,8,9}".repeat(3)).repeat(900);
    let cases = [
        ("# Words\n".repeat(10_000), "limit of 64 KiB"),
        (format!("ignore = [{globs}]"), "limit of 256 KiB"),
        (format!("ignore = {}", "[".repeat(60_000)), "not valid TOML"),
    ];
    for (settings, cause) in cases {
        says(&capped(&Scratch::with(&[(CONFIG, &settings)]), &["list"]).exits(2).err, &[CONFIG, cause]);
    }
}

#[test]
fn an_include_that_multiplies_at_each_step_ends() {
    let scratch =
        Scratch::with(&[(CONFIG, &format!("include = [\"d/{}{}x\"]", "*/../".repeat(30), "{a,b}".repeat(9)))]);
    (0..10).for_each(|at| scratch.write(&format!("d/{at}/x"), ""));
    is_refused(&scratch, &["names no file"]);
}

#[test]
#[cfg_attr(windows, ignore = "has no index to test")]
fn the_index_never_skips_a_check() {
    let scratch = Scratch::with(&[
        (".inforce/rules/commit.md", "---\ncommands: [\"git commit\"]\n---\nText."),
        (".inforce/rules/logs.md", "---\npaths: lib/**\nforbid: ['x']\n---\nText."),
    ]);
    for number in 0..40 {
        scratch.write(&format!(".inforce/rules/{number}.md"), "---\npaths: lib/**\n---\nText.");
    }
    // The index notes no file that has only just changed.
    std::thread::sleep(std::time::Duration::from_millis(150));
    let user = scratch.user();
    let request = Request { focus: Some(Focus::default()), ..Request::default() };
    let read = || Stack::load(&Project::find(&scratch.root), &user, &request).rules;
    assert_eq!(read().len(), 42);
    assert_eq!(read().iter().map(|rule| rule.id.as_str()).collect::<Vec<_>>(), ["commit", "logs"]);
}
