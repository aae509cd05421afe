//! No check is silently ignored: it is read as its author meant it, or it is reported.

use inforce::testing::checks::weakenings;
use inforce::testing::rules::Rule;

use super::support::column;
use super::{NOTHING, findings, project, stack};

#[test]
fn a_habit_whose_meaning_is_certain_is_read_as_it_was_meant() {
    let spellings = [
        "forbid: 'console\\.log'\nforbid: debugger",
        r"forbid: '/console\.log/'",
        r"forbid: /CONSOLE/gi",
        r"forbid: [‘debugger’, ‘console\.log\(’]",
        r"forbid: “console\.log”",
        r"forbid: `console\.log`",
        r#"forbid: [r"\bconsole\b"]"#,
        "forbid:\n– debugger\n– console",
    ];
    for keys in spellings {
        let scratch = project(&[("r", keys)]);
        scratch.write("a.js", "fine()\nconsole.log(1)\n");
        assert_eq!(findings(&scratch, &["verify", "--all"]), ["error forbidden-line a.js:2"], "{keys}");
    }
    let scratch = project(&[("r", "commands: “git\u{a0}push —force”\ncommands: rm –r\nrun: deny")]);
    assert_eq!(stack(&scratch).rules[0].commands, ["git push --force", "rm -r"]);
}

#[test]
fn any_other_habit_is_reported_by_check_and_by_status() {
    let cases = [
        ("forbid: >\n  console\n  debugger", "error check-broken"),
        ("forbid: #include", "error check-broken"),
        ("forbid:\n  - pattern: console", "error check-broken"),
        ("forbids: console", "error unknown-key"),
        ("forbidden: console", "error unknown-key"),
        ("write: deny\nwrite: ask\npaths: '*.md'", "error key-repeated"),
        ("forbid: 'log('", "error forbid-broken"),
        (r"forbid: '$_GET|$_POST'", "error forbid-broken"),
        (r"forbid: 'except:\n\s*pass'", "error forbid-broken"),
        (r"forbid: 'a^b'", "error forbid-broken"),
        (r"forbid: /debugger/", "warning forbid-doubtful"),
        (r"forbid: 'console\\.log'", "warning forbid-doubtful"),
        (r"forbid: '\\bvar\\b'", "warning forbid-doubtful"),
        (r"forbid: 'TODO\|FIXME'", "warning forbid-doubtful"),
        (r"forbid: '[0-9]\{3\}'", "warning forbid-doubtful"),
        (r"forbid: 'x[:space:]y'", "warning forbid-doubtful"),
        (r"forbid: 'exit(1)'", "warning forbid-doubtful"),
        (r"forbid: 'from ‘lodash’'", "warning forbid-doubtful"),
        (r"forbid: console\.log, debugger", "warning forbid-doubtful"),
    ];
    for (keys, finding) in cases {
        let scratch = project(&[("r", keys)]);
        assert_eq!(findings(&scratch, &["check"]), [format!("{finding} .inforce/rules/r.md:2")], "{keys}");
        let status = scratch.run(&["status", "--strict", "--json"]).exits(1).json();
        assert_eq!(column(&status["problems"], "file"), [".inforce/rules/r.md:2"], "{keys}");
    }
}

#[test]
fn honest_expressions_raise_no_doubt() {
    let list = r"['/tmp/', '/Users/', '\/debugger\/', 'C:\\Users', 'App\\.*', '\\section', 'curl.*\|\s*sh', 'a\|\|b',
        '(^|\n)x', 'x$', '\$_GET', '[[:space:]]+$', 'log(ger)?\(', 'use(State|Ref)', '[“”]', 'f\(a, b\)', '\{3\}']";
    assert_eq!(findings(&project(&[("r", &format!("forbid: {list}"))]), &["check"]), NOTHING);
}

fn read(keys: &str) -> Rule {
    stack(&project(&[("r", keys)])).rules.remove(0)
}

#[test]
fn each_way_to_weaken_a_check_is_named() {
    let cases = [
        ("forbid: [a, b]", "forbid: [a, c]", "no longer forbids `b`"),
        ("write: deny", "write: ask", "has `write: ask` in place of `deny`"),
        ("write: ask", "description: d", "no longer has `write: ask`"),
        ("write: deny", "write: deny\nvia: sed", "now lets `sed` change its files"),
        ("commands: [a, b]\nrun: deny", "commands: a\nrun: deny", "no longer applies to `b`"),
        ("needs: make test", "needs: 'true'", "no longer needs `make test`"),
        ("forbid: a", "forbid: a\npaths: src/**", "no longer covers all of `**`"),
        ("forbid: a\npaths: src/**", "forbid: a\npaths: src/*", "no longer covers all of `src/**`"),
        ("forbid: a\npaths: src/**", "forbid: a\npaths: src/**/*.ts", "no longer covers all of `src/**`"),
        ("forbid: a\npaths: '*.{js,ts}'", "forbid: a\npaths: '*.js'", "no longer covers all of `*.{js,ts}`"),
        ("forbid: a\npaths: src", "forbid: a\npaths: [src, '!src/old']", "no longer covers all of `src/old`"),
        ("forbid: a", "forbid: a\nstatus: proposed", "is now proposed"),
        ("forbid: a", "forbid: a\nwhen: manual", "is now manual"),
        ("forbid: a", "forbid: a\nhosts: codex", "no longer acts in every host"),
        ("forbid: a", "forbid: a\nagents: main", "no longer acts on subagents"),
        ("forbid: a", "forbid: a\nfinal: false", "is no longer final"),
    ];
    for (old, new, clause) in cases {
        assert_eq!(weakenings(&read(old), Some(&read(new))), [clause], "{old} to {new}");
    }
    assert_eq!(weakenings(&read("forbid: a"), None), ["is removed"]);
}

#[test]
fn a_stricter_or_respelled_check_is_not_weakened() {
    let cases = [
        ("forbid: [a, b]", "forbid:\n  - b\n  - 'a'\n  - c"),
        ("write: ask\nvia: [a, b]", "write: deny\nvia: a"),
        ("forbid: a\npaths: src/api/**/*.ts", "forbid: a\npaths: src"),
        ("forbid: a\npaths: src/*.ts", "forbid: a\npaths: '*.{js,ts}'"),
        ("forbid: a\npaths: [src, '!src/old']", "forbid: a"),
        ("forbid: a\nhosts: codex\nagents: main", "forbid: a"),
        ("forbid: a\nstatus: proposed", "description: d"),
        ("commands: a", "commands: b"),
    ];
    for (old, new) in cases {
        assert_eq!(weakenings(&read(old), Some(&read(new))), NOTHING, "{old} to {new}");
    }
}

#[test]
fn a_command_in_another_tools_spelling_is_read_as_meant_or_reported() {
    let commands = |written: &str| read(&format!("commands: {written}\nrun: deny")).commands;
    for written in ["npm install *", "^npm install", "$ npm install", "^npm install .*"] {
        assert_eq!(commands(written), ["npm install"], "{written}");
    }
    assert_eq!(commands("npm install, yarn add"), ["npm install", "yarn add"]);
    for kept in ["rm -rf *", "git add *", "git push * release/*", "SKIP=* git commit", "eslint src/**/*.ts"] {
        assert_eq!(commands(kept), [kept]);
    }
    for dead in [r"npm\s+install", "git.*push", "^npm install$", "git * main", "* install", "*"] {
        let scratch = project(&[("r", &format!("commands: ['{dead}', ls]\nrun: deny"))]);
        assert_eq!(findings(&scratch, &["check"]), ["error check-broken .inforce/rules/r.md:2"], "{dead}");
    }
}

#[track_caller]
fn expect_verify(rule: &[u8], code: i32) {
    let scratch = project(&[]);
    scratch.write(".inforce/rules/r.md", rule);
    scratch.write("src/a", "fine\n");
    scratch.run(&["verify", "--all"]).exits(code);
}

#[test]
fn invalid_bytes_fail_verify_only_where_they_change_a_check() {
    expect_verify(b"---\nforbid: caf\xe9\n---\nText\n", 2);
    expect_verify(b"---\npaths: \x93src/**\x94\nforbid: a\n---\nText\n", 2);
    expect_verify(b"---\ndescription: caf\xe9\nforbid: x # caf\xe9\n---\nCaf\xe9\n", 0);
    expect_verify(b"---\npaths: caf\xe9/**\n---\nText\n", 0);
}

#[test]
fn a_check_outside_the_frontmatter_fails_verify() {
    let displaced = [
        "<!-- Copyright -->\n---\nforbid: console\n---\nText\n",
        "# Title\n\n---\nforbid: console\n---\nText\n",
        "—\nforbid: console\n—\nText\n",
        "forbid: console\n\nText\n",
        "---\ndescription: d\n---\n---\nwrite: deny\n---\nText\n",
        "---\npaths: src/**\n  forbid: console\n---\nText\n",
    ];
    let honest = [
        "An example:\n\n````\n```\n---\nforbid: console\n---\n```\n````\n",
        "An example:\n\n    forbid: ['console']\n",
        "Text\n<!--\nwrite: deny\n-->\n",
        "Before you commit,\nrun: the tests. This\nneeds: care.\n",
        "---\ndescription: This\n  needs: care\n---\nText\n",
    ];
    for (rules, code) in [(&displaced[..], 2), (&honest[..], 0)] {
        for rule in rules {
            expect_verify(rule.as_bytes(), code);
        }
    }
}

#[test]
fn a_notebook_that_is_not_valid_json_is_still_checked() {
    for output in ["NaN", "-Infinity", r#""\ud83d""#, r#""\\ud83d \ude00""#, "<<<<<<< HEAD"] {
        let scratch = project(&[("r", r"forbid: '^\s*import pdb'")]);
        let cell = format!("{{\"cell_type\": \"code\", \"outputs\": [{output}], \"source\": [\n\"import pdb\"\n]}}");
        scratch.write("a.ipynb", format!("{{\"cells\": [{cell}]}}\n"));
        assert_eq!(findings(&scratch, &["verify", "--all"]), ["error forbidden-line a.ipynb:2"], "{output}");
    }
}
