//! These tests load exported copies in real hosts, both alone and beside our hooks.

use crate::stage::*;

const FILES: [(&str, &str); 9] = [
    ("AGENTS.md", "OWNWORD\n"),
    ("notes.md", "NOTIMPORTEDWORD\n"),
    ("src/db/a.sql", "select 1;\n"),
    ("old/a.sql", "select 1;\n"),
    ("free.txt", "Free.\n"),
    ("~/library/rules/style.md", "STYLEWORD, and see @notes.md\n"),
    ("~/library/rules/db.md", "---\npaths: ['*.{sql,ddl}', '!old/**']\nwrite: ask\n---\nThe schema.\n\nDBWORD\n"),
    ("~/library/rules/publish.md", "---\ncommands: [npm publish]\n---\n# Publishing\n\nPUBLISHWORD\n"),
    ("~/.config/inforce/rules/mine.md", "PERSONALWORD\n"),
];

fn exported(host: &str, hosts: &[&str], more: &[(&str, &str)]) -> Stage {
    let stage = Stage::new(host, &[&FILES, more].concat());
    stage.inforce(&["library", "add", stage.path("~/library").to_str().unwrap()]);
    stage.inforce(&[&["export"], hosts].concat());
    stage
}

/// Plays a session with no hook of ours, and says whether the path rule came with its file.
fn loads_the_path_rule(stage: &Stage) -> bool {
    let recording = stage.steps(vec![stage.read("free", "free.txt"), stage.read("db", "src/db/a.sql")]);
    assert_eq!(recording.most("STYLEWORD"), 1);
    assert!(recording.first().has("STYLEWORD") && recording.first().has("Before you run `npm publish`"));
    assert!(!recording.next("free").has("DBWORD"));
    for word in ["PUBLISHWORD", "PERSONALWORD", "NOTIMPORTEDWORD"] {
        assert!(!recording.ever(word), "{word}");
    }
    assert!(recording.most("DBWORD") <= 1 && recording.next("db").has("Ask the person before you change"));
    recording.next("db").has("DBWORD")
}

in_hosts!(without_inforce_a_host_gets_each_rule_once_and_in_its_scope: claude copilot);
fn without_inforce_a_host_gets_each_rule_once_and_in_its_scope(host: &str) {
    assert!(loads_the_path_rule(&exported(host, &[], &[])));
}

in_hosts!(a_host_gets_the_same_from_files_in_its_own_format: claude copilot);
fn a_host_gets_the_same_from_files_in_its_own_format(host: &str) {
    let stage = exported(host, &[host], &[("CLAUDE.md", "CLAUDEWORD\n")]);
    assert_eq!(stage.text("AGENTS.md").unwrap(), "OWNWORD\n");
    assert!(loads_the_path_rule(&stage));
}

#[test]
fn copilot_passes_over_the_copies_for_its_code_review() {
    let stage = exported("copilot", &["claude", "codex", "copilot", "copilot-review"], &[]);
    assert!(stage.text(".github/instructions/inforce/db.review.instructions.md").is_some());
    assert!(loads_the_path_rule(&stage));
}

#[test]
fn copilot_gets_the_block_twice_exactly_where_the_export_says_so() {
    let stage = exported("copilot", &[], &[("CLAUDE.md", "@AGENTS.md\n")]);
    assert!(stage.inforce(&["export"]).contains("Repeat: Copilot CLI reads both AGENTS.md and CLAUDE.md"));
    assert_eq!(stage.steps(vec![Step::idle("end")]).most("STYLEWORD"), 2);
}

#[test]
fn claude_code_keeps_a_copy_to_its_folder_and_heeds_its_exceptions() {
    let files = [
        (".inforce/rules/top.md", "---\npaths: [db/**]\n---\nTOPWORD\n"),
        (".inforce/rules/src.md", "---\npaths: [src/**, '!*.sql']\n---\nSRCWORD\n"),
        ("src/db/a.txt", "Text.\n"),
        ("db/a.txt", "Text.\n"),
    ];
    let stage = exported("claude", &["claude"], &files);
    let reads = [("old", "old/a.sql"), ("sql", "src/db/a.sql"), ("txt", "src/db/a.txt"), ("top", "db/a.txt")];
    let recording = stage.steps(reads.map(|(tag, name)| stage.read(tag, name)).to_vec());
    let first_after = |word: &str| reads.map(|(tag, _)| tag).into_iter().find(|tag| recording.next(tag).has(word));
    assert_eq!(["DBWORD", "SRCWORD", "TOPWORD"].map(first_after), [Some("sql"), Some("txt"), Some("top")]);
}

#[test]
fn a_host_without_path_rules_is_told_which_file_to_read_and_gets_a_short_rule_itself() {
    let stage = exported("codex", &[], &[(".inforce/rules/short.md", "---\npaths: [api/**]\n---\nSHORTWORD\n")]);
    let copy = ".claude/rules/inforce/db.md";
    let recording = stage.steps(vec![stage.read("db", "src/db/a.sql"), stage.read("copy", copy)]);
    assert_eq!(recording.most("STYLEWORD"), 1);
    assert!(recording.first().has(&format!("`*.{{sql,ddl}}`, except `old/**`: read `{copy}`")));
    assert!(recording.first().has("for files that match `api/**`.\n\nSHORTWORD"));
    assert!(!recording.next("db").has("DBWORD") && recording.next("copy").has("DBWORD"));
}

#[test]
fn with_inforce_a_current_copy_is_not_repeated_and_a_stale_one_is_corrected() {
    let stage = exported("claude", &[], &[(".inforce/rules/money.md", "OLDWORD\n")]);
    stage.write(".inforce/rules/money.md", "NEWWORD\n");
    let recording = stage.install().steps(vec![stage.read("db", "src/db/a.sql"), Step::idle("end")]);
    assert_eq!(["STYLEWORD", "DBWORD", "NEWWORD", "OWNWORD"].map(|word| recording.most(word)), [1; 4]);
    assert!(recording.first().has("NEWWORD") && recording.next("db").has("DBWORD"));
}
