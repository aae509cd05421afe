//! These tests cover `require` and `max_lines`, and the debt that neither counts.

use serde_json::json;

use super::agent::{Agent, Response};
use super::topic::{COMMIT, PUBLISH, found, found_everywhere, lines, on_a_branch, without_a_remote};
use super::{NOTHING, sh};

const SHORT: (&str, &str) = ("short", "paths: [src/**]\nmax_lines: 50");
const HEADER: (&str, &str) = ("header", "paths: [src/**]\nrequire: ['^// SPDX', '^use strict$']");
const TOP: &str = "// SPDX\nuse strict\n";

#[track_caller]
fn passes(response: Response) {
    assert!(!response.is_stopped() && !response.has("inforce found"), "{}", response.text);
}

#[test]
fn a_file_may_reach_the_limit_however_its_lines_end() {
    let scratch = on_a_branch(&[SHORT], &[]);
    let agent = Agent::new(&scratch);
    let spellings = |count: usize| {
        let text = lines("a", count);
        [text.trim_end().to_owned(), text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text]
    };
    for (at, text) in spellings(50).iter().enumerate() {
        passes(agent.writes(&format!("src/{at}.ts"), text));
    }
    for text in spellings(51) {
        assert!(agent.writes("src/a.ts", &text).has("src/a.ts would have 51 lines, and the rule short allows 50"));
    }
    passes(agent.script(|| scratch.write("src/a.bin", format!("\0{}", lines("a", 99)))));
    assert_eq!(found_everywhere(&scratch), NOTHING);
}

#[test]
fn a_long_file_may_shrink_and_grow_back_but_no_further() {
    let scratch = on_a_branch(&[SHORT], &[("src/a.ts", &lines("a", 60))]);
    let agent = Agent::new(&scratch);
    passes(agent.writes("src/a.ts", &lines("a", 55)));
    sh(&scratch, COMMIT);
    passes(agent.writes("src/a.ts", &lines("a", 58)));
    assert_eq!(found_everywhere(&scratch), NOTHING);
    assert!(agent.writes("src/a.ts", &lines("a", 61)).has("allows 50, or the 60 that it had"));
    assert!(agent.script(|| scratch.write("src/a.ts", lines("a", 61))).has("src/a.ts has 61 lines"));
    assert_eq!(found_everywhere(&scratch), ["src/a.ts:61 file-too-long"]);
    assert_eq!(found(&scratch, &["--all"]), ["src/a.ts:51 file-too-long"]);
}

#[test]
fn a_breach_keeps_the_turn_going_through_a_rename_and_a_commit() {
    for rule in [SHORT, HEADER] {
        let scratch = without_a_remote(&[rule], &[]);
        let agent = Agent::new(&scratch);
        assert!(agent.script(|| scratch.write("src/a.ts", lines("a", 70))).has("inforce found"));
        passes(agent.writes("src/a.ts", &lines("a", 60)));
        passes(agent.runs(&format!("mv src/a.ts src/b.ts; {COMMIT}")));
        assert!(agent.sent_back().unwrap().contains("src/b.ts has"), "{}", rule.0);
        passes(agent.writes("src/b.ts", &format!("{TOP}{}", lines("a", 40))));
        assert_eq!(agent.sent_back(), None);
    }
}

#[test]
fn a_turn_does_not_answer_for_a_persons_file() {
    let scratch = on_a_branch(&[SHORT, HEADER], &[]);
    scratch.write("src/a.ts", lines("a", 70));
    let agent = Agent::new(&scratch);
    passes(agent.writes("src/a.ts", &format!("fixed();\n{}", lines("a", 69))));
    assert_eq!(agent.sent_back(), None);
    assert!(agent.writes("src/a.ts", &lines("a", 71)).is_stopped());
}

#[test]
fn debt_follows_a_file_that_is_renamed() {
    let edit = "sed -i '1,10s/a/edited/' src/new.ts";
    let rewrite = format!("cat > src/new.ts <<'END'\n{}END", lines("a", 60));
    let ways: [&[&str]; 6] = [
        &["git mv src/old.ts src/new.ts"],
        &["mv src/old.ts src/new.ts", edit],
        &[&format!("mv src/old.ts src/new.ts && {edit}")],
        &[&format!("rm src/old.ts; {rewrite}")],
        &["rm src/old.ts", COMMIT, &rewrite],
        &["mv src/old.ts src/new.ts", COMMIT, "sed -i 1,5d src/new.ts", COMMIT, "echo 'b();' >> src/new.ts"],
    ];
    for way in ways {
        let scratch = on_a_branch(&[SHORT, HEADER], &[("src/old.ts", &lines("a", 60))]);
        let agent = Agent::new(&scratch);
        way.iter().for_each(|line| passes(agent.runs(line)));
        assert_eq!(agent.sent_back(), None, "{way:?}");
        assert_eq!(found_everywhere(&scratch), NOTHING, "{way:?}");
        assert!(agent.writes("src/new.ts", &lines("a", 61)).has("or the 60 that it had"), "{way:?}");
    }
}

#[test]
fn a_copy_is_new_debt_until_its_original_is_gone() {
    let scratch = on_a_branch(&[SHORT], &[("src/old.ts", &lines("a", 60)), ("src/other.ts", &lines("b", 80))]);
    let agent = Agent::new(&scratch);
    assert!(agent.runs("cp src/old.ts src/new.ts; rm src/other.ts").has("src/new.ts has 60 lines"));
    assert_eq!(found(&scratch, &[]), ["src/new.ts:51 file-too-long"]);
    passes(agent.writes("src/old.ts", "export * from './new';\n"));
    assert_eq!(agent.sent_back(), None);
    assert_eq!(found(&scratch, &[]), NOTHING);
    assert!(agent.runs("cp src/new.ts src/third.ts").has("src/third.ts has 60 lines"));
    assert_eq!(found_everywhere(&scratch), ["src/third.ts:51 file-too-long"]);
}

#[test]
fn what_the_default_branch_has_added_is_not_the_merges_debt() {
    let scratch = on_a_branch(&[SHORT], &[("src/a.ts", &lines("a", 60))]);
    sh(&scratch, &format!("git switch -qc ahead; seq 20 >> src/a.ts; {COMMIT}; {PUBLISH}; git switch -q topic"));
    sh(&scratch, &format!("sed -i 1,2d src/a.ts; {COMMIT}"));
    let agent = Agent::new(&scratch);
    passes(agent.runs("git merge --no-commit ahead"));
    passes(agent.runs("echo 'b();' >> src/a.ts"));
    assert_eq!(found_everywhere(&scratch), NOTHING);
}

#[test]
fn a_new_file_needs_every_line_and_an_old_one_keeps_those_it_has() {
    let files = [("src/bare.ts", "a();\n"), ("src/empty.ts", ""), ("src/half.ts", "// SPDX\nb();\n")];
    let scratch = on_a_branch(&[HEADER], &files);
    let agent = Agent::new(&scratch);
    assert!(agent.writes("src/new.ts", "// SPDX\nc();\n").has("would have no line that matches `^use strict$`, and"));
    passes(agent.writes("src/new.ts", &format!("\u{feff}{}", TOP.replace('\n', "\r\n"))));
    for (path, text) in files {
        passes(agent.writes(path, &format!("{text}more();\n")));
    }
    assert_eq!(found_everywhere(&scratch), NOTHING);

    let edit = json!({ "file_path": scratch.path("src/half.ts"), "old_string": "// SPDX\n", "new_string": "" });
    assert!(agent.starts("Edit", edit).before.has("no line that matches `^// SPDX`"));
    assert!(agent.script(|| scratch.write("src/half.ts", "")).has("src/half.ts has no line"));
    assert_eq!(found_everywhere(&scratch), ["src/half.ts:1 required-line-missing"]);
    passes(agent.runs("rm src/half.ts"));
    assert_eq!(agent.sent_back(), None);
}

#[test]
fn a_file_that_is_made_in_steps_or_has_no_lines_is_not_refused() {
    let scratch = on_a_branch(&[HEADER], &[("top", TOP), ("src/was-text.ts", TOP), ("src/was-file.ts", TOP)]);
    scratch.program("stamp", "cat top \"$1\" > stamped && mv stamped \"$1\"");
    let agent = Agent::new(&scratch);
    for line in [
        "touch src/__init__.py; echo > src/blank.py",
        "cat top > src/a.ts; echo 'a();' >> src/a.ts",
        "cp top src/b.ts && echo 'b();' >> src/b.ts",
        "echo \"$(head -2 top)\" > src/c.ts",
        "echo '// SPDX' > src/d.ts; echo 'use strict' >> src/d.ts",
        "echo 'e();' > src/e.ts && stamp src/e.ts",
        "head -c 9 /dev/zero > src/was-text.ts; ln -sf ../top src/was-file.ts; ln -s nowhere src/link.ts",
    ] {
        passes(agent.runs(line));
    }
    assert_eq!(found_everywhere(&scratch), ["src/was-text.ts:1 file-turned-binary"]);
    assert!(agent.writes("src/__init__.py", "a()\n").is_stopped());
}

#[test]
fn a_comment_anywhere_exempts_the_file_and_needs_a_person_once() {
    let scratch =
        on_a_branch(&[("all", "paths: [src/**]\nmax_lines: 5\nrequire: SPDX\nwith: NEWS\nforbid: TODO")], &[]);
    let agent = Agent::new(&scratch);
    let text = format!("{}// inforce-allow: all\n", lines("a", 9));
    let asked = agent.writes("src/a.ts", &text);
    assert!(asked.decision == "ask" && !asked.has("Also"), "{}", asked.text);
    scratch.write("src/a.ts", &text);
    assert_eq!(found_everywhere(&scratch), ["src/a.ts:10 exemption-added"]);
    passes(agent.writes("src/a.ts", &format!("{text}more();\n")));
    assert_eq!(agent.sent_back(), None);
    assert!(agent.writes("src/a.ts", &lines("a", 9)).has("inforce refused"));
}

#[test]
fn allow_decides_which_comments_exempt_a_file() {
    for (allow, comment, code) in [
        ("never", "inforce-allow: short", "file-too-long"),
        ("['eslint-disable max-lines']", "eslint-disable max-lines", "exemption-added"),
    ] {
        let scratch = on_a_branch(&[("short", &format!("max_lines: 9\nallow: {allow}"))], &[]);
        scratch.write("a.ts", format!("{}// {comment}\n", lines("a", 9)));
        assert_eq!(found(&scratch, &[]), [format!("a.ts:10 {code}")]);
    }
}

#[test]
fn max_lines_applies_to_a_file_of_rules_too() {
    let scratch = on_a_branch(&[("brief", "paths: [AGENTS.md]\nmax_lines: 5")], &[("AGENTS.md", "Be kind.\n")]);
    assert!(Agent::new(&scratch).writes("AGENTS.md", &lines("a", 6)).has("would have 6 lines"));
}
