//! These tests cover `rule add` with checks, and `rule draft`.

use serde_json::json;

use super::support::{BINARY, Scratch, tree};
use super::{NO_LOG, project, stack};

#[test]
fn the_new_options_read_back_as_they_were_given() {
    let scratch = Scratch::new();
    let forbid = [r#"it's "a", b #c\\ \b{1,2} "#, "--no-verify", "[Tt]odo"];
    let mut arguments = vec!["rule", "add", "r", "Text.", "--path", "src/**", "--write", "ask", "--via", "make gen"];
    arguments.extend(["--command", "git commit", "--run", "deny", "--needs", "cargo test --features \"a,b\""]);
    arguments.extend(forbid.iter().flat_map(|expression| ["--forbid", expression]));
    assert!(scratch.run(&arguments).exits(0).err.contains("no file in the project matches"));
    let expected = json!({
        "forbid": forbid,
        "commands": ["git commit"],
        "run": "deny",
        "needs": "cargo test --features \"a,b\"",
        "write": "ask",
        "via": ["make gen"],
    });
    assert_eq!(super::check_keys(&scratch), expected);
}

#[test]
fn several_needs_are_written_as_all_or_any() {
    for (more, expected) in [(&[][..], json!(["a", "b \"c\""])), (&["--any"], json!({ "any": ["a", "b \"c\""] }))] {
        let scratch = Scratch::new();
        scratch.run(&[&["rule", "add", "r", "Text.", "--needs", "a", "--needs", "b \"c\""], more].concat()).exits(0);
        assert_eq!(super::check_keys(&scratch)["needs"], expected);
    }
}

#[test]
fn it_says_how_many_lines_match_today() {
    let scratch = Scratch::with(&[
        ("src/a.ts", "TODO TODO\nTODO\n"),
        ("src/b.ts", "TODO\n"),
        ("src/ignored.ts", "TODO\n"),
        (".gitignore", "ignored.ts\n"),
        ("AGENTS.md", "No TODO.\n"),
    ]);
    let said = scratch.run(&["rule", "add", "a", "No TODO.", "--forbid", "TODO", "--proposed"]).exits(0).out;
    assert!(said.contains("3 existing lines match, in 2 files"), "{said}");
    let answer = scratch.run(&["rule", "add", "b", "No.", "--forbid", "TODO", "--path", "b.ts", "--json"]).json();
    assert_eq!(answer["matches"], 1);
}

#[test]
fn a_check_that_could_not_work_is_not_written() {
    let scratch = Scratch::new();
    let cases: [(&[&str], &str); 6] = [
        (&["--forbid", "log("], "unclosed group"),
        (&["--forbid", ""], "is empty"),
        (&["--forbid", "a\nb"], "several lines"),
        (&["--needs", "make && make test"], "is a shell line"),
        (&["--run", "deny"], "--command"),
        (&["--via", "make"], "--write"),
    ];
    for (options, cause) in cases {
        let said = scratch.run(&[&["rule", "add", "r", "Text."], options].concat()).exits(2).err;
        assert!(said.contains(cause) && tree(&scratch.root).is_empty(), "{said}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_disk_that_fills_leaves_no_part_of_a_rule() {
    let scratch = Scratch::new();
    let mut limited = scratch.command("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" rule add long", BINARY]);
    let said = scratch.finish(limited, "Words. ".repeat(2000).as_bytes()).exits(2).err;
    assert!(said.contains("cannot write the file"), "{said}");
    assert!(tree(&scratch.root).values().all(|content| content == "/"));
}

#[test]
fn the_brief_lists_each_prose_file_once_and_the_checks_that_exist() {
    let scratch = project(&[NO_LOG]);
    scratch.run(&["rule", "draft"]).exits(1);
    for name in ["AGENTS.md", "CLAUDE.md"] {
        scratch.write(name, "Use pnpm.\n");
    }
    scratch.write("db/AGENTS.md", "Never drop a table.\n");
    scratch.write("CLAUDE.local.md", "My own habits.\n");
    let answer = scratch.run(&["rule", "draft", "--json"]).exits(0).json();
    assert_eq!(answer["files"], serde_json::json!(["AGENTS.md", "db/AGENTS.md"]));
    let brief = scratch.run(&["rule", "draft"]).out;
    assert!(brief.contains("- db/AGENTS.md (db/**)") && brief.contains("- no-log (active)"), "{brief}");
}

#[test]
fn every_example_in_the_brief_runs_and_records_a_proposal() {
    let scratch = Scratch::with(&[("AGENTS.md", "Use pnpm.\n")]);
    let brief = scratch.run(&["rule", "draft"]).out.replace("\\\n", "");
    let examples: Vec<&str> = brief.lines().filter_map(|line| line.strip_prefix("inforce rule add ")).collect();
    for example in &examples {
        let words = shlex::split(example).unwrap();
        let arguments: Vec<&str> = ["rule", "add"].into_iter().chain(words.iter().map(String::as_str)).collect();
        scratch.run(&arguments).exits(0);
    }
    let proposed = stack(&scratch).rules.iter().filter(|rule| rule.status.name() == "proposed").count();
    assert!(proposed > 0 && proposed == examples.len());
}
