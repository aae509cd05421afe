//! These tests play one session in a repository with the rule files of five tools. A rule should arrive in 26 cases.

use crate::arrival_counts;
use crate::stage::*;

const ALWAYS: [&str; 7] =
    ["AGENTSWORD", "IMPORTWORD", "CLAUDEWORD", "GEMINIWORD", "CLAUDERULEWORD", "CURSORRULEWORD", "COPILOTWORD"];
const TOUCHED: [(&str, &str); 3] = [("glob", "GLOBWORD"), ("nested", "NESTEDWORD"), ("grep", "APPLYTOWORD")];
const NEVER: [&str; 4] = ["PLAINWORD", "VENDOREDWORD", "MANUALWORD", "UNTOUCHEDWORD"];

pub const FILES: [(&str, &str); 19] = [
    ("AGENTS.md", "AGENTSWORD\n\n@docs/imported.md\n"),
    ("docs/imported.md", "IMPORTWORD\n"),
    ("CLAUDE.md", "CLAUDEWORD\n"),
    ("GEMINI.md", "GEMINIWORD\n"),
    (".claude/rules/always.md", "CLAUDERULEWORD\n"),
    (".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\nCURSORRULEWORD\n"),
    (".github/copilot-instructions.md", "COPILOTWORD\n"),
    (".cursor/rules/api.mdc", "---\nglobs: api/**/*.ts\n---\nGLOBWORD\n"),
    ("pkg/AGENTS.md", "NESTEDWORD\n"),
    (".github/instructions/web.instructions.md", "---\napplyTo: \"web/**\"\n---\nAPPLYTOWORD\n"),
    (".claude/rules/db.md", "---\npaths:\n  - \"db/**\"\n---\nNEWFILEWORD\n"),
    ("docs/plain.md", "PLAINWORD\n"),
    ("node_modules/dep/AGENTS.md", "VENDOREDWORD\n"),
    (".cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\nMANUALWORD\n"),
    (".cursor/rules/ios.mdc", "---\nglobs: ios/**\n---\nUNTOUCHEDWORD\n"),
    ("api/a.ts", "text\n"),
    ("pkg/a.ts", "text\n"),
    ("web/a.ts", "text\n"),
    ("db/old.sql", "text\n"),
];

pub fn session(stage: &Stage, wrapper: Vec<String>) -> Recording {
    let steps = vec![
        stage.read("glob", "api/a.ts"),
        stage.read("nested", "pkg/a.ts"),
        shell("grep", "grep -n text web/a.ts"),
        stage.create("create", "db/new.sql"),
        stage.append("edit", "AGENTS.md", "\nEDITEDWORD\n"),
        stage.read("again", "api/a.ts"),
        Step::delegate("subagent", None, vec![Step::idle("inner")]),
        Step::fill("fill"),
        Step::idle("end"),
    ];
    let recording = stage.play(Play { wrapper, watched: vec![stage.path("db/new.sql")], ..Play::of(steps) });
    assert_eq!(stage.text("db/new.sql").unwrap().trim(), "New.");
    recording
}

fn expected_arrivals(host: &str) -> usize {
    arrival_counts::cases(has_subagents(host))
}

pub fn missed(host: &str, recording: &Recording) -> Vec<String> {
    let mut whole = vec![("start", recording.first()), ("compaction", recording.compacted())];
    if has_subagents(host) {
        whole.push(("subagent", recording.in_subagent("subagent")));
    }
    let mut expected: Vec<_> =
        whole.iter().flat_map(|(moment, request)| ALWAYS.map(|word| (*moment, word, request.has(word)))).collect();
    expected.extend(TOUCHED.map(|(tag, word)| ("touch", word, recording.next(tag).has(word))));
    expected.push((
        "write",
        "NEWFILEWORD",
        recording.requests.iter().any(|request| request.has("NEWFILEWORD") && request.watched[0].is_none()),
    ));
    expected.push(("edit", "EDITEDWORD", recording.next("edit").has("EDITEDWORD")));
    assert_eq!(expected.len(), expected_arrivals(host));
    expected.into_iter().filter(|(.., arrived)| !arrived).map(|(moment, word, _)| format!("{moment} {word}")).collect()
}

/// Asserts that nothing arrives twice, early or in the wrong place, and that in the end every context has everything.
pub fn assert_tidy(host: &str, recording: &Recording) {
    for word in NEVER {
        assert!(!recording.ever(word), "{word} is stray");
    }
    for (before, word) in [("", "GLOBWORD"), ("glob", "NESTEDWORD"), ("nested", "APPLYTOWORD"), ("grep", "NEWFILEWORD")]
    {
        assert!(!recording.done(before).has(word), "{word} is early");
    }
    for word in ALWAYS.into_iter().chain(TOUCHED.map(|(_, word)| word)).chain(["EDITEDWORD"]) {
        // OpenCode 2 tells of an edit to a short file by sending all of it again.
        let again = if word == "AGENTSWORD" { recording.most("The instructions changed:") } else { 0 };
        assert_eq!(recording.most(word), 1 + again, "{word}");
    }
    // After a hold, Claude Code loads its own path rule as well.
    assert_eq!(recording.most("NEWFILEWORD"), if host == "claude" { 2 } else { 1 });
    assert!(!recording.next("again").is_held);
    for word in ALWAYS.into_iter().chain(["EDITEDWORD"]) {
        if has_subagents(host) {
            assert!(recording.in_subagent("inner").has(word), "{word} never reaches the subagent");
        }
        assert!(recording.last().has(word), "{word} is not back after the compaction");
    }
}

in_hosts!(alone_a_host_misses_most_of_the_26, and opencode2);
fn alone_a_host_misses_most_of_the_26(host: &str) {
    let missed = missed(host, &session(&Stage::new(host, &FILES), Vec::new()));
    assert_eq!(expected_arrivals(host) - missed.len(), arrival_counts::alone(host), "{missed:?}");
}

in_hosts!(after_an_install_all_arrive_that_have_a_channel, and opencode2);
fn after_an_install_all_arrive_that_have_a_channel(host: &str) {
    let stage = Stage::new(host, &FILES);
    let before = crate::support::tree(&stage.rig.root);
    stage.install();
    assert_eq!(crate::support::tree(&stage.rig.root), before);
    let recording = session(&stage, Vec::new());
    let missed = missed(host, &recording);
    let late = arrival_counts::late(host);
    let moments: &[&str] = match host {
        "qwen" => &["subagent"],
        "kimi" => &["subagent", "compaction"],
        _ => &[],
    };
    assert!(
        missed.len() == late && missed.iter().all(|miss| moments.iter().any(|moment| miss.starts_with(moment))),
        "{missed:?}"
    );
    assert_tidy(host, &recording);
}
