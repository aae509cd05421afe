//! These tests cover the three inputs of `review`, and where they come from.

use serde_json::json;

use crate::run::{fake, snapshot};
use crate::support::{Scratch, column};

fn project(library: &str) -> Scratch {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "STRICTWORD\n\n@lint.json\n"),
        ("lint.json", "IMPORTWORD\n"),
        ("db/AGENTS.md", "DBWORD\n"),
        ("web/AGENTS.md", "WEBWORD\n"),
    ]);
    scratch.write(&format!("{library}/documents/review-criteria.md"), "RUBRICWORD\n");
    scratch.run(&["library", "add", library]).exits(0);
    scratch.commit();
    fake(&scratch, "codex", "echo started \"$@\"");
    scratch
}

#[test]
fn a_self_review_covers_untracked_files_and_uses_the_built_in_role() {
    let scratch = project("../library");
    let nothing = scratch.run(&["review", "codex"]).exits(1);
    assert!(nothing.err.contains("Nothing to review") && nothing.out.is_empty());
    scratch.write("db/new file.sql", "");
    let given = scratch.run(&["review", "codex", "--artifacts", "../out"]).exits(0).out;
    assert!(
        ["review rubric", "RUBRICWORD", "review role (built in)", "DBWORD", "IMPORTWORD"]
            .iter()
            .all(|word| given.contains(word))
            && !given.contains("WEBWORD")
    );
    let taken = snapshot(&scratch, "../out");
    assert_eq!(
        [&taken["review"]["kind"], &taken["review"]["rubric"]["text"], &taken["review"]["role"]["source"]],
        ["self", "RUBRICWORD", "built in"]
    );
    assert_eq!(
        (column(&taken["rules"], "id"), &taken["review"]["changed"]),
        (vec!["AGENTS.md", "lint.json", "db/AGENTS.md"], &json!(["db/new file.sql"]))
    );
}

#[test]
fn a_branch_cannot_loosen_the_rules_settings_or_rubric_that_judge_it() {
    let scratch = project("team");
    scratch.git(&["checkout", "-q", "-b", "feature"]);
    let loosened = [
        ("AGENTS.md", "LOOSEWORD"),
        ("lint.json", "LOOSEWORD"),
        ("team/documents/review-criteria.md", "LOOSEWORD"),
        (".inforce/config.toml", "ignore = [\"**\"]"),
    ];
    loosened.iter().for_each(|(name, text)| scratch.write(name, text));
    scratch.git(&["mv", "db/AGENTS.md", "db/notes.txt"]);
    scratch.commit();
    scratch.write("web/uncommitted.ts", "");
    let given = scratch.run(&["review", "codex", "--base", "main", "--artifacts", "../out"]).exits(0).out;
    assert!(
        ["RUBRICWORD", "STRICTWORD", "IMPORTWORD", "DBWORD"].iter().all(|word| given.contains(word))
            && !given.contains("LOOSEWORD")
            && !given.contains("WEBWORD")
    );
    let review = &snapshot(&scratch, "../out")["review"];
    assert_eq!(
        review["changed_rules"],
        json!([".inforce/config.toml", "AGENTS.md", "db/AGENTS.md", "lint.json", "team/documents/review-criteria.md"])
    );
    assert_eq!([&review["kind"], &review["base"]], ["formal", &scratch.git(&["rev-parse", "main"])]);
}

#[test]
fn without_a_rubric_or_a_base_no_host_starts() {
    let scratch = project("../library");
    scratch.write("a.txt", "");
    assert!(scratch.run(&["review", "codex", "--base=--help"]).exits(2).err.contains("shares no commit"));
    for blank in [true, false] {
        let rubric = scratch.path("../library/documents/review-criteria.md");
        if blank { std::fs::write(rubric, "\u{feff} \r\n") } else { std::fs::remove_file(rubric) }.unwrap();
        let ran = scratch.run(&["review", "codex", "--artifacts", "../out"]).exits(2);
        assert!(
            ran.err.contains("../library/documents/review-criteria.md")
                && ran.out.is_empty()
                && !scratch.path("../out").exists()
        );
    }
}

#[test]
fn the_reviewer_gets_verifys_findings_without_the_lines_text() {
    let scratch = project("../library");
    scratch.run(&["rule", "add", "keys", "No keys.", "--forbid", r"sk-\w+"]).exits(0);
    scratch.commit();
    scratch.write("web/a.ts", "a();\nkey = 'sk-SECRETWORD'\n");
    let given = scratch.run(&["review", "codex", "--artifacts", "../out"]).exits(0).out;
    assert!(given.contains("web/a.ts:2: forbidden-line, rule keys") && !given.contains("SECRETWORD"), "{given}");
    assert_eq!(
        snapshot(&scratch, "../out")["review"]["findings"],
        json!([{ "file": "web/a.ts", "line": 2, "code": "forbidden-line", "rule": "keys" }])
    );
}
