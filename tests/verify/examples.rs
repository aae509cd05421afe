//! These tests cover a rule's examples, in `rule test` and in `check`.

use crate::support::{Scratch, column, tree};
use crate::{NOTHING, findings, project};

/// Asserts that a rule's examples pass, and that each of them fails once it is put in the other list.
#[track_caller]
fn tells_apart(keys: &str, bad: &[&str], good: &[&str]) {
    let with = |bad: &[&str], good: &[&str]| {
        let keys = format!("{keys}\nexamples:\n  bad: [{}]\n  good: [{}]", bad.join(", "), good.join(", "));
        project(&[("rule", &keys)]).run(&["rule", "test", "--json"])
    };
    assert_eq!(with(bad, good).exits(0).json()["examples"], bad.len() + good.len());
    let swapped = with(good, bad).exits(1);
    let tested = &swapped.json()["rules"][0];
    assert!(tested["misses"] == good.len() && tested["false_alarms"] == bad.len(), "{}", swapped.out);
}

#[test]
fn a_forbidden_line_is_tested_with_texts_paths_and_old_texts() {
    let bad = ["'console.log(1)'", "{path: src/deep/a.ts, before: 'f()', text: 'console.log(1)'}"];
    let good = [
        "'logger.info(1)'",
        "{path: tools/seed.ts, text: 'console.log(1)'}",
        r#"{before: "console.log(1)\n", text: "f()\nconsole.log(1)\n"}"#,
        "'console.log(1) // inforce-allow: rule'",
        "{files: [{path: src/a.ts, before: 'console.log(1)', delete: true}, {path: src/b.ts, text: 'console.log(1)'}]}",
    ];
    tells_apart("paths: [src/**]\nforbid: ['console\\.log\\(']", &bad, &good);
}

#[test]
fn a_path_is_made_up_for_any_globs() {
    for paths in ["Dockerfile", "'**/*.{py,pyi}'", "src/**, '!**/*.txt'", "'app/[locale]/*'", "'.env*'", "'**'"] {
        tells_apart(&format!("paths: [{paths}]\nforbid: [TODO]"), &["TODO"], &["done"]);
    }
}

#[test]
fn a_text_for_syntax_is_read_in_a_language_that_suits_it() {
    let any = "syntax: ['console.log($$$)', {kind: predefined_type, regex: '^any$'}]";
    let bad = ["'console.log(1)'", "'let a: any'", "'<p>{console.log(1)}</p>'"];
    for paths in ["", "paths: [src/**]\n", "paths: ['**/*.{py,ts,tsx}']\n"] {
        tells_apart(&format!("{paths}{any}"), &bad, &["'// console.log(1)'", "'// Note: any failure'"]);
    }
    tells_apart("syntax: ['print($$$)']", &[r#""def f():\n  print(1)""#], &["'# print(1)'", "'log(1)'"]);
    tells_apart("paths: ['*.rs']\nsyntax: ['$A.unwrap()']", &["'a.unwrap()'"], &["'a.expect(b)'"]);
    tells_apart("syntax: [{kind: go_statement}]", &["'func f() { go g() }'"], &["'func f() { g() }'"]);
    tells_apart("paths: ['*.php']\nsyntax: ['dd($$$)']", &["'dd($a);'", "'<?php dd(1);'"], &["'add($a);'"]);
}

#[test]
fn a_guard_is_tested_with_changes_and_commands() {
    let bad = ["'any text'", "{path: gen/a.ts, delete: true}", "{run: 'echo x > gen/a.ts'}", "{run: 'rm gen/a.ts'}"];
    let good = ["{path: src/a.ts}", "{run: 'cat gen/a.ts'}", "{run: 'make gen'}", "{path: gen/a.ts, run: 'make gen'}"];
    tells_apart("paths: [gen/**]\nwrite: deny\nvia: [make gen]", &bad, &good);
    tells_apart("paths: [gen/**]\nwrite: ask", &["''"], &["{path: a.ts}"]);
}

#[test]
fn a_string_is_a_command_if_the_rule_judges_nothing_else() {
    let bad = ["{run: 'git push origin +main'}", "'cd web && git push -f'"];
    tells_apart("commands: [git push --force]\nrun: deny", &bad, &["'git push'", "'echo git push -f'"]);
    let on_a_topic = "{run: 'git push', branch: topic}";
    tells_apart("commands: [git push origin main]\nrun: ask", &["'git push'"], &[on_a_topic]);
}

#[test]
fn a_needed_command_is_tested_with_a_changed_file() {
    let bad =
        ["'git commit -m x'", "'npm test; git commit -am x'", "{path: src/a.ts, before: a, text: b, run: git push}"];
    let good = [
        "'npm test && git commit -m x'",
        "{path: docs/a.md, run: 'git commit -m x'}",
        "{path: docs/a.md, run: 'git push'}",
        "{path: src/a.ts, before: a, run: 'git commit -m x'}",
    ];
    tells_apart("paths: [src/**]\ncommands: [git commit, git push]\nneeds: npm test", &bad, &good);
    tells_apart("paths: [src/**]\nneeds: npm test", &["{path: src/a.ts}", "'npm test | tail'"], &["'npm test'"]);
}

#[test]
fn reads_messages_and_branches_are_tested() {
    let bad = [".env", "'cat .env'", "{read: web/.env}", "{run: 'grep KEY .env*'}"];
    tells_apart(
        "paths: ['.env*', '!.env.example']\nread: deny",
        &bad,
        &[".env.example", "'ls -l .env'", "{read: a.ts}"],
    );
    tells_apart("paths: [secrets/**]\nread: ask", &["secrets/key", "'cat secrets/key'"], &["'ls secrets'"]);

    let bad = [
        "wip",
        r#"{message: "Fix it\n\nfix: it's so"}"#,
        "'git commit -m wip'",
        "{path: m, before: wip, run: git commit -F m}",
    ];
    tells_apart(
        "message: '^[a-z]+: '",
        &bad,
        &["'fix: round down'", "'fixup! wip'", "{run: git commit --amend --no-edit}"],
    );

    let good = ["{run: git commit, branch: topic}", "'git switch -c topic && git commit'"];
    let bad = ["git commit", "{run: git commit, branch: release/1}"];
    tells_apart("commands: [git commit]\nrun: deny\nbranches: [main, 'release/*']", &bad, &good);
    tells_apart(
        "commands: [git commit]\nrun: deny\nbranches: ['release/*']",
        &bad,
        &["{run: git commit, branch: main}"],
    );
}

#[test]
fn old_and_new_files_companions_and_whole_files_are_tested() {
    let bad = [
        "{before: a, text: b}",
        "{delete: true}",
        "{run: rm db/1.sql}",
        "{path: db/1.sql, before: a, run: mv db/1.sql db/2.sql}",
    ];
    tells_apart("paths: [db/**]\nwrite: deny\nchanges: [edit, delete]", &bad, &["'new'", "{run: touch db/2.sql}"]);
    tells_apart("paths: ['*.js']\nwrite: deny\nchanges: [create]", &["'new'"], &["{before: a, text: b}"]);

    let with = "paths: [schema.sql]\nwith: ['db/**']";
    let good = ["{files: [schema.sql, db/2.sql]}", "{path: a.ts}"];
    tells_apart(with, &["'text'", "{path: schema.sql, before: a, text: b}"], &good);
    let good = [good[0], "{files: [schema.sql, db/2.sql], run: git commit}", "{run: git status}"];
    tells_apart(&format!("{with}\ncommands: [git commit]"), &["'text'", "{run: git commit}"], &good);

    let bad = ["'f()'", r#"{before: "// SPDX\nf()", text: "f()"}"#];
    tells_apart("require: ['^// SPDX']", &bad, &[r#""// SPDX\nf()""#, "{before: 'f()', text: 'g()'}"]);
    let good = ["{lines: 500}", "{lines_before: 600, lines: 550}", "{text: '// inforce-allow: rule', lines: 501}"];
    tells_apart("max_lines: 500", &["{lines: 501}", "{lines_before: 600, lines: 601}"], &good);
}

#[test]
fn a_rule_is_tested_whatever_its_stage() {
    let excepted = "exceptions: [{paths: ['*.txt'], reason: Old}]";
    for stage in ["status: proposed", "severity: warn", excepted, "hosts: [codex]\nagents: subagents"] {
        tells_apart(
            &format!("{stage}\nforbid: [TODO]\ncommands: [rm]\nrun: deny"),
            &["TODO", "{run: rm a}"],
            &["done"],
        );
    }
}

const FAULTY: &str = "paths: [src/**]
forbid: ['console\\.log']
examples:
  bad:
    - console.log(1)
    - console.warn(1)
    - {path: tools/a.ts, text: console.log(1)}
    - 'console.log(1) // inforce-allow: no-log'
  good:
    - logger.info(1)
    - |
      // Never call
      // console.log.";

#[test]
fn each_miss_and_false_alarm_is_named_with_its_line() {
    let passing = "commands: [git push]\nrun: deny\nexamples: {bad: [git push]}";
    let scratch = project(&[("no-log", FAULTY), ("no-push", passing), ("untested", "forbid: [x]")]);
    insta::assert_snapshot!(scratch.run(&["rule", "test"]).screen());
    scratch.write("src/a.ts", "");
    assert_eq!(findings(&scratch, &["check"]), findings(&scratch, &["rule", "test", "no-log"]));
    scratch.run(&["check"]).exits(1);
    scratch.run(&["rule", "test", "no-push"]).exits(0);
    assert!(scratch.run(&["rule", "test", "untested"]).exits(0).out.contains("no examples"));
    assert!(scratch.run(&["rule", "test", "no-lag"]).exits(2).err.contains("did you mean `no-log`?"));
}

#[test]
fn a_malformed_example_is_an_error_at_its_line() {
    let items = [
        "{txet: a}",
        "const x: any",
        "{path: ../a.ts}",
        "{path: /etc/hosts}",
        "{path: .git/config}",
        "{read: ../a}",
        "{run: a, message: b}",
        "{run: ''}",
        "{run: a, branch: ../../a}",
        "{path: a, text: b, delete: true}",
        "{path: a, before: b}",
        "{files: [a, a/b]}",
        "{files: [{run: a}]}",
        "{lines: 99999999}",
        "{}",
        "[a]",
    ];
    let keys = items.map(|item| format!("forbid: [x]\nexamples:\n  good:\n    - fine\n    - {item}"));
    let ids = ('a'..).take(items.len()).map(String::from).collect::<Vec<_>>();
    let scratch = project(&ids.iter().zip(&keys).map(|(id, keys)| (id.as_str(), keys.as_str())).collect::<Vec<_>>());
    let expected: Vec<String> = ids.iter().map(|id| format!("error example-broken .inforce/rules/{id}.md:6")).collect();
    assert_eq!(findings(&scratch, &["rule", "test"]), expected);

    let others = project(&[("a", "forbid: [x]\nexamples:\n  wrong: [x]"), ("b", "examples: {good: [x]}")]);
    let expected = ["error example-broken .inforce/rules/a.md:4", "error example-broken .inforce/rules/b.md:2"];
    assert_eq!(findings(&others, &["check"]), expected);
}

#[test]
fn a_miss_says_why_the_example_could_not_be_caught() {
    let cases = [
        ("forbid: [x]\ncommands: [git push]\nrun: deny", "git push", "put a command under `run`"),
        ("commands: [git commit]\nneeds: npm test", "{path: a.ts}", "`needs` is due only before"),
        ("forbid: [x]", "{path: AGENTS.md, text: x}", "is a rule file"),
        ("syntax: ['f($A)']", "'f(1'", "not valid TypeScript"),
        ("syntax: ['f($A)']", "{path: a.md, text: f(1)}", "reads no file with the ending"),
        ("paths: [db/**]\nwrite: deny\nchanges: [edit]", "text", "its old text as `before`"),
        ("commands: [git push]\nrun: deny\nbranches: [main]", "{run: git push, branch: main/a}", "on main/a"),
    ];
    for (keys, example, reason) in cases {
        let scratch = project(&[("rule", &format!("{keys}\nexamples: {{bad: [{example}]}}"))]);
        let out = scratch.run(&["rule", "test"]).exits(1).out;
        assert!(out.contains("example-missed") && out.contains(reason), "{out}");
    }
}

#[test]
fn a_check_that_cannot_act_catches_nothing() {
    for keys in ["forbid: ['log(']", "when: manual\nforbid: [log]"] {
        let scratch = project(&[("rule", &format!("{keys}\nexamples: {{bad: ['log(']}}"))]);
        assert_eq!(scratch.run(&["rule", "test", "--json"]).exits(1).json()["rules"][0]["misses"], 1);
    }
    let unreadable = Scratch::with(&[(".inforce/rules/open.md", "---\nforbid: [x]\n")]);
    assert_eq!(findings(&unreadable, &["rule", "test"]), ["error frontmatter-unclosed .inforce/rules/open.md:1"]);
    assert!(unreadable.run(&["rule", "test", "open"]).exits(2).err.contains("never closed"));
}

#[test]
fn examples_run_nothing_change_nothing_and_ignore_the_checkout() {
    let scratch = Scratch::with(&[("src/a.ts", "TODO\n"), (".gitignore", "src/\n")]);
    let touch = format!("'touch {}'", scratch.path("ran").display());
    let examples = format!("{{bad: [{{path: src/a.ts, text: TODO}}, {{run: git push}}], good: [{{run: {touch}}}]}}");
    let keys = format!("forbid: [TODO]\ncommands: [git push origin main]\nrun: deny\nexamples: {examples}");
    scratch.write(".inforce/rules/rule.md", format!("---\n{keys}\n---\nText.\n"));
    scratch.write(".git/HEAD", "ref: refs/heads/topic\n");
    scratch.run(&["switch", "off", "rule"]).exits(0);
    scratch.run(&["switch", "off", "checks"]).exits(0);
    let before = tree(&scratch.top);
    assert_eq!(scratch.run(&["rule", "test", "--json"]).exits(0).json()["examples"], 3);
    assert_eq!(tree(&scratch.top), before);
}

#[test]
fn no_model_is_sent_an_example_or_pointed_at_its_file() {
    let examples = "examples: {bad: ['TODO zebra'], good: [zebra]}";
    let scratch = project(&[
        ("always", &format!("forbid: [TODO]\n{examples}")),
        ("asked", &format!("when: on-demand\ndescription: Ask\nforbid: [TODO]\n{examples}")),
    ]);
    let hook = |fields: &str| {
        let payload = format!(r#"{{"session_id": "s", "cwd": {:?}, {fields}}}"#, scratch.root);
        scratch.feed(&["hook", "claude"], payload).out
    };
    let start = hook(r#""hook_event_name": "SessionStart", "source": "startup""#);
    assert!(start.contains("inforce show asked") && !start.contains("asked.md"), "{start}");
    let write = r#""tool_name": "Write", "tool_input": {"file_path": "a.ts", "content": "TODO"}"#;
    let mut said = vec![start, hook(&format!(r#""hook_event_name": "PreToolUse", {write}"#))];
    for command in [&["show", "always", "--json"][..], &["resolve", "--all", "--json"], &["search", "text", "--json"]] {
        said.push(scratch.run(command).out);
    }
    scratch.run(&["export", "codex"]).exits(0);
    said.push(scratch.read("AGENTS.md"));
    for text in said {
        assert!(text.contains("text of always") && !text.contains("zebra"), "{text}");
    }
    scratch.run(&["search", "zebra"]).exits(1);
}

#[test]
fn the_text_of_an_example_trips_no_other_lint_and_its_edit_weakens_nothing() {
    let examples = "examples:\n  bad:\n    - \"a\u{202e}b\"\n  good:\n    - |\n      write: deny\n      @./gone.md\n      \
        <<<<<<< ours\n      ---\n      See `src/gone.ts`.";
    let scratch = project(&[("bidi", &format!("forbid: ['\\u202e']\n{examples}"))]);
    assert_eq!(findings(&scratch, &["check"]), NOTHING);
    scratch.commit();
    scratch
        .write(".inforce/rules/bidi.md", "---\nforbid: ['\\u202e']\nexamples: {good: [a]}\n---\nThe text of bidi.\n");
    assert_eq!(findings(&scratch, &["verify"]), NOTHING);
}

fn library() -> Scratch {
    Scratch::with(&[
        ("rules/commits.md", "Write short subjects.\n"),
        ("rules/security/keys.md", "---\nforbid: [AKIA]\nexamples: {bad: [AKIA]}\n---\nNo keys.\n"),
        ("projects/pay/commits.md", "Name the ticket.\n"),
        (
            "projects/pay/floats.md",
            "---\nstatus: proposed\nforbid: [float]\nexamples: {bad: [float]}\n---\nUse cents.\n",
        ),
        ("projects/web/security/keys.md", "Keys are fine here.\n"),
    ])
}

#[test]
fn a_librarys_own_repository_lists_shows_tests_and_accepts_its_rules() {
    let scratch = library();
    let listed = scratch.run(&["list", "--json"]).exits(0).json();
    assert_eq!(column(&listed["rules"], "id"), ["commits", "security/keys", "commits", "floats", "security/keys"]);
    assert_eq!(column(&listed["rules"], "status"), ["active", "active", "active", "proposed", "overruled"]);
    assert_eq!(listed["rules"][0]["own_library"], true);
    assert!(scratch.run(&["show", "commits"]).exits(0).out.contains("short subjects"));
    assert!(scratch.run(&["show", "commits", "--project", "pay"]).exits(0).out.contains("the ticket"));
    assert!(scratch.run(&["show", "projects/pay/commits.md"]).exits(0).out.contains("the ticket"));
    scratch.run(&["list", "--project", "nowhere"]).exits(2);
    assert_eq!(scratch.run(&["rule", "test", "--json"]).exits(0).json()["examples"], 2);

    scratch.run(&["rule", "accept", "floats"]).exits(0);
    assert!(scratch.read("projects/pay/floats.md").contains("status: active"));
    scratch.run(&["rule", "supersede", "commits", "floats"]).exits(0);
    assert!(scratch.read("projects/pay/floats.md").contains("supersedes"));
    assert_eq!(scratch.read("rules/commits.md"), "Write short subjects.\n");
    assert_eq!(scratch.run(&["resolve", "--all", "--json"]).json()["rules"], serde_json::json!([]));
}

#[test]
fn check_in_a_library_runs_its_examples_and_reports_a_project_that_replaces_a_final_rule() {
    let scratch = library();
    scratch.write("projects/web/other.md", "---\nsupersedes: [security/keys]\n---\nOther.\n");
    scratch.write("projects/web/todo.md", "---\nforbid: [TODO]\nexamples: {bad: [FIXME]}\n---\nNo notes.\n");
    let expected = [
        "warning final-rule projects/web/other.md:1",
        "warning final-rule projects/web/security/keys.md:1",
        "error example-missed projects/web/todo.md:3",
    ];
    assert_eq!(findings(&scratch, &["check"]), expected);
}
