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
fn the_options_of_each_kind_read_back() {
    let cases = [
        (
            r#"--syntax '{ $A }' --syntax "f('a, b')" --syntax '{kind: pair, regex: "^a"}' --allow noqa"#,
            json!({
                "syntax": ["{ $A }", "f('a, b')", { "kind": "pair", "regex": "^a" }],
                "allow": ["noqa"],
            }),
        ),
        (
            r"--require '^// SPDX\b' --max-lines 500 --allow never --severity warn",
            json!({
                "require": [r"^// SPDX\b"], "max_lines": 500, "allow": "never", "severity": "warn",
            }),
        ),
        (
            "--with '$dir/$stem.{test,spec}.ts' --changes create,edit",
            json!({
                "with": ["$dir/$stem.{test,spec}.ts"], "changes": ["create", "edit"],
            }),
        ),
        ("--read ask", json!({ "read": "ask" })),
        ("--command 'git commit' --run deny --branch 'release/*'", json!({ "branches": ["release/*"] })),
        (r"--message '^\w+: '", json!({ "message": r"^\w+: " })),
    ];
    for (options, expected) in cases {
        let scratch = Scratch::new();
        let paths = if options.starts_with("--message") { "" } else { "--path 'src/**'" };
        let words = shlex::split(&format!("rule add r Text. {paths} {options}")).unwrap();
        scratch.run(&words.iter().map(String::as_str).collect::<Vec<_>>()).exits(0);
        let rule = scratch.run(&["list", "--json"]).json()["rules"][0].take();
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&rule[key], value, "{options}");
        }
    }
}

#[test]
fn examples_are_written_as_texts_or_mappings_and_run_at_once() {
    let scratch = Scratch::new();
    let add = |id: &str, examples: &[&str]| {
        scratch.run(&[&["rule", "add", id, "Text.", "--path", "*.js", "--forbid", "a: \"1"], examples].concat())
    };
    let examples = ["--bad", "{ a: \"1\\n\" }\n--- #", "--good", "{path: a.md,\ntext: 'a: \"1'}"];
    assert!(!add("sound", &examples).exits(0).err.contains("example"));
    assert_eq!(scratch.run(&["rule", "test", "--json"]).exits(0).json()["examples"], 2);
    assert!(add("misses", &["--bad", "b"]).exits(0).err.contains("misses the bad example"));
    assert!(add("broken", &["--bad", "{path: a.js"]).exits(2).err.contains("the rule was not added"));
    assert!(!scratch.path(".inforce/rules/broken.md").exists());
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
    let said = scratch.run(&["rule", "add", "c", "No.", "--require", "SPDX", "--path", "*.ts"]).exits(0).out;
    assert!(said.contains("2 violations stand today, in 2 files"), "{said}");
    let guard = ["rule", "add", "d", "No.", "--path", "*.js", "--write", "deny", "--changes", "create", "--proposed"];
    assert_eq!(scratch.run(&guard).exits(0).err, "");
    scratch.commit();
    for (id, touched) in [("b", 1), ("d", 0)] {
        assert_eq!(scratch.run(&["rule", "try", id, "--json"]).exits(0).json()["touched"], touched);
    }
}

#[test]
fn a_check_that_could_not_work_is_not_written() {
    let scratch = Scratch::new();
    let cases: [(&[&str], &str); 9] = [
        (&["--syntax", "log("], "not valid in any language"),
        (&["--changes", "edit"], "`changes`"),
        (&["--branch", "main"], "`branches`"),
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
fn every_example_in_a_brief_records_a_proposal_that_passes_its_tests() {
    for draft in [&["rule", "draft"][..], &["rule", "draft", "stop mocking the database"]] {
        let scratch = Scratch::with(&[("AGENTS.md", "Use pnpm.\n")]);
        let brief = scratch.run(draft).out.replace("\\\n", "");
        let examples: Vec<&str> =
            brief.lines().filter_map(|line| line.trim_start().strip_prefix("inforce rule add ")).collect();
        for example in &examples {
            let words = shlex::split(example).unwrap();
            let arguments: Vec<&str> = ["rule", "add"].into_iter().chain(words.iter().map(String::as_str)).collect();
            scratch.run(&arguments).exits(0);
        }
        let proposed = stack(&scratch).rules.iter().filter(|rule| rule.status.name() == "proposed").count();
        assert!(proposed > 0 && proposed == examples.len());
        assert_eq!(scratch.run(&["rule", "test", "--json"]).exits(0).json()["examples"], 2 * proposed);
    }
}

#[test]
fn the_brief_for_a_correction_quotes_it_and_writes_nothing() {
    let scratch = Scratch::new();
    let brief = scratch.run(&["rule", "draft", "stop mocking\n# the {correction}"]).exits(0).out;
    assert!(brief.contains("\n> stop mocking\n> # the {correction}\n"), "{brief}");
    assert!(brief.contains("inforce rule test") && brief.contains("inforce rule try") && brief.len() < 3000);
    assert!(tree(&scratch.root).is_empty());
    scratch.run(&["rule", "draft", " "]).exits(2);
}

#[test]
fn every_check_in_the_examples_folder_has_examples_that_pass() {
    for name in ["library", "shop"] {
        let scratch = Scratch::new();
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name);
        for path in tree(&folder).keys().filter(|path| path.is_file()) {
            scratch
                .write(path.strip_prefix(&folder).unwrap().to_str().unwrap(), std::fs::read_to_string(path).unwrap());
        }
        let report = scratch.run(&["rule", "test", "--json"]).exits(0).json();
        let rules = report["rules"].as_array().unwrap();
        assert!(rules.len() >= 10 && rules.iter().all(|rule| rule["bad"] != 0 && rule["good"] != 0), "{report}");
        scratch.run(if name == "library" { &["check", "--strict"] } else { &["check"] }).exits(0);
    }
}
