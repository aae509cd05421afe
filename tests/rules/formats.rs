//! These tests cover when each kind of file applies.

use inforce::testing::rules::sections::{Block, Outline};

use crate::support::{Scratch, column};
use crate::{NONE, rule, says};

const CLAUDE: &str = ".claude/rules/a.md";
const CURSOR: &str = ".cursor/rules/a.mdc";
const COPILOT: &str = ".github/instructions/a.instructions.md";
const WINDSURF: &str = ".windsurf/rules/a.md";
const KIRO: &str = ".kiro/steering/a.md";
const CLINE: &str = ".clinerules/a.md";
const CONTINUE: &str = ".continue/rules/a.md";
const AUGMENT: &str = ".augment/rules/a.md";
const ANTIGRAVITY: &str = ".agents/rules/a.md";
const OWN: &str = ".inforce/rules/a.md";
const SKILL: &str = ".agents/skills/a/SKILL.md";

/// A rule for `paths` governs `src/` here, and not `lib/`.
#[track_caller]
fn reads_as(file: &str, content: &str, when: &str) -> String {
    let scratch = Scratch::with(&[(file, content)]);
    let listed = scratch.run(&["list", "--json"]).exits(0);
    assert_eq!(column(&listed.json()["rules"], "when"), [when], "{file}:\n{content}\n{}", listed.err);
    let applies = |path| scratch.texts(&["resolve", "--path", path]).iter().any(|text| text.ends_with("Text."));
    let expected = (matches!(when, "always" | "paths"), when == "always");
    assert_eq!((applies("src/deep/a.ts"), applies("lib/a.ts")), expected, "{file}:\n{content}");
    listed.err
}

#[test]
fn a_plain_file_governs_its_folder() {
    let names = [
        "AGENTS.md",
        "AGENTS.override.md",
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        "CLAUDE.local.md",
        "GEMINI.md",
        "QWEN.md",
        ".qwen/QWEN.local.md",
        ".kimi-code/AGENTS.md",
        ".github/copilot-instructions.md",
        ".cursorrules",
        ".windsurfrules",
        ".clinerules",
        ".clinerules/a.txt",
        ".claude/AGENTS.md",
        ".cline/rules/a.md",
        ".roo/rules/deep/a.txt",
        ".kilo/rules/a.md",
        ".kilocode/rules/a.md",
        ".amazonq/rules/a.md",
        ".junie/guidelines.md",
        CONTINUE,
        AUGMENT,
        CLAUDE,
        KIRO,
        CLINE,
        OWN,
    ];
    for name in names {
        assert_eq!(reads_as(name, "Text.", "always"), "");
        assert_eq!(reads_as(&format!("src/{name}"), "Text.", "paths"), "");
    }
}

#[test]
fn the_frontmatter_says_when_a_rule_applies() {
    let cases = [
        ("src/AGENTS.md", "globs: lib/**\nalwaysApply: true", "paths"),
        (CLAUDE, "paths:\n  - \"src/**\"\n  - docs/**", "paths"),
        (CLAUDE, "paths: docs/**, src/**", "paths"),
        (CLAUDE, "description: Only words", "always"),
        (CLAUDE, "paths: []", "always"),
        (".qwen/rules/deep/a.md", "paths: [src/**]", "paths"),
        (CURSOR, "globs: src/**\nalwaysApply: true", "always"),
        (CURSOR, "description: Words\nglobs: src/**\nalwaysApply: false", "paths"),
        (CURSOR, "description: Words\nglobs:", "on-demand"),
        (CURSOR, "description: Words\nglobs: []", "on-demand"),
        (CURSOR, "description:\nglobs: \"\"\nalwaysApply: false", "manual"),
        (CURSOR, "globs: **/*", "always"),
        (CURSOR, "globs: *", "always"),
        (COPILOT, "applyTo: 'docs/**,src/**'", "paths"),
        (COPILOT, "applyTo: '**'", "always"),
        (COPILOT, "description: Words", "on-demand"),
        (COPILOT, "name: A", "manual"),
        (COPILOT, "applyTo: '**'\nexcludeAgent: coding-agent", "manual"),
        (COPILOT, "applyTo: '**'\nexcludeAgent: code-review", "always"),
        (WINDSURF, "trigger: always_on\nglobs: src/**", "always"),
        (WINDSURF, "trigger: glob\nglobs: src/**", "paths"),
        (WINDSURF, "trigger: model_decision\ndescription: Words\nglobs: src/**", "on-demand"),
        (WINDSURF, "trigger: manual", "manual"),
        (KIRO, "inclusion: always", "always"),
        (KIRO, "inclusion: fileMatch\nfileMatchPattern: [\"docs/**\", \"src/**\"]", "paths"),
        (KIRO, "inclusion: auto\ndescription: Words", "on-demand"),
        (KIRO, "inclusion: manual", "manual"),
        (CLINE, "paths:\n- src/**", "paths"),
        (CLINE, "paths: []", "manual"),
        (OWN, "paths: [\"src/**\"]   # a remark", "paths"),
        (OWN, "when: on-demand\ndescription: Words", "on-demand"),
        (OWN, "when: manual", "manual"),
        (COPILOT, "applyTo: '**'\nexcludeAgent: \"cloud-agent\"", "manual"),
        (COPILOT, "applyTo: src/**\nexcludeAgent: [code-review, cloud-agent]", "manual"),
        (".cline/rules/a.md", "paths:\n- src/**", "paths"),
        (".devin/rules/a.md", "trigger: glob\nglobs: [src/**]", "paths"),
        (".devin/rules/a.md", "trigger: always_on", "always"),
        (".agent/rules/a.md", "trigger: glob\nglobs: src/**", "paths"),
        (ANTIGRAVITY, "trigger: always_on", "always"),
        (ANTIGRAVITY, "trigger: model_decision\ndescription: Words", "on-demand"),
        (ANTIGRAVITY, "paths: src/**", "paths"),
        (ANTIGRAVITY, "name: A", "manual"),
        (CONTINUE, "name: A\ndescription: Words", "always"),
        (CONTINUE, "globs: [\"src/**\"]", "paths"),
        (CONTINUE, "globs: src/**\nalwaysApply: true", "always"),
        (CONTINUE, "globs: src/**\nalwaysApply: false", "paths"),
        (CONTINUE, "description: Words\nalwaysApply: false", "on-demand"),
        (CONTINUE, "regex: \"^import .* from\"", "on-demand"),
        (CONTINUE, "name: A\ninvokable: true", "manual"),
        (AUGMENT, "type: \"always_apply\"", "always"),
        (AUGMENT, "type: agent_requested\ndescription: Words", "on-demand"),
        (AUGMENT, "type: manual", "manual"),
        (SKILL, "name: a\ndescription: Words\nmetadata:\n  tags: [a, [b]]", "on-demand"),
        (SKILL, "name: a\ndisable-model-invocation: true", "manual"),
        (SKILL, "name: a\ntype: flow", "manual"),
    ];
    for (file, keys, when) in cases {
        assert_eq!(reads_as(file, &rule(keys), when), "", "{keys}");
    }
}

#[test]
fn what_strict_yaml_rejects_is_read_as_its_author_meant() {
    let spellings = [
        "globs: **/deep/*.ts",
        "globs: \"docs/**\", \"src/**\"",
        "globs: [**/deep/*.ts, docs/**]",
        "globs: [\n  \"docs/**\",\n  \"src/**\",\n]",
        "globs: “src/**”",
        "globs:\n\t- src/**",
        "description: Note: a colon\nglobs: src/**",
        "description: Words\n  globs: src/**",
        "  globs: src/**\n  alwaysApply: False",
    ];
    for keys in spellings {
        assert_eq!(reads_as(CURSOR, &rule(keys), "paths"), "", "{keys}");
    }
}

#[test]
fn a_key_indented_by_mistake_still_counts() {
    let scratch = Scratch::with(&[(OWN, &rule("description: Words\n  status: proposed"))]);
    assert_eq!(scratch.rules(&["list"])[0]["status"], "proposed");
}

#[test]
fn a_doubtful_frontmatter_is_read_as_its_host_reads_it_with_a_warning() {
    says(&reads_as(CURSOR, &rule("glob: src/**"), "manual"), &["warning", "a.mdc:2", "did you mean `globs`?"]);
    says(&reads_as(CLAUDE, &rule("globs: src/**"), "always"), &["did you mean `paths`?"]);
    says(&reads_as(WINDSURF, &rule("globs: src/**"), "paths"), &["no `trigger`"]);
    says(&reads_as(KIRO, &rule("inclusion: fileMatch"), "manual"), &["names none"]);
    says(&reads_as(OWN, &rule("paths: []"), "manual"), &["names none"]);
    says(&reads_as(CURSOR, &format!("---\n---\n{}", rule("globs: src/**")), "manual"), &["only the first counts"]);
    says(&reads_as(CLAUDE, &format!("# Title\n\n{}", rule("paths: src/**")), "always"), &["a.md:3", "not at the top"]);
}

#[test]
fn an_unreadable_rule_is_named_and_never_widened_and_the_others_go_on() {
    let cases = [
        (CLAUDE, "---\npaths: src/**\nText.\n".to_owned(), "never closed"),
        (CLAUDE, rule("paths: [\"src/**\""), "`paths` cannot be read"),
        (CLAUDE, rule("paths:\n  include: src/**"), "neither text nor a list"),
        (CLAUDE, rule("paths = src/**"), "not `key: value`"),
        (CLAUDE, rule("paths: [\"**\", \"!src/{a\"]"), "never closed"),
        (CLAUDE, "Text.\0\u{1}".to_owned(), "binary"),
        (CURSOR, rule("alwaysApply: maybe"), "cannot be `maybe`"),
        (KIRO, rule("inclusion: sometimes"), "use one of always, fileMatch"),
        (OWN, rule("path: src/**"), "rename it to `paths`"),
        (OWN, rule("status: draft"), "use one of active, proposed"),
        (OWN, format!("<!-- Licence -->\n{}", rule("paths: src/**")), "not at the top"),
        (".claude/rules", "../shared/rules".to_owned(), "folder of rules cannot be read"),
    ];
    for (file, content, cause) in cases {
        let scratch = Scratch::with(&[(file, &content), ("AGENTS.md", "Fine.")]);
        let ran = scratch.run(&["resolve", "--all", "--json"]).exits(0);
        assert_eq!(column(&ran.json()["rules"], "id"), ["AGENTS.md"], "{content}");
        says(&ran.err, &["error: ", file, cause, "help: "]);
    }
}

#[test]
fn a_rule_line_in_the_text_is_no_frontmatter() {
    let text = "Above.\n\n---\n\nNote: between.\n\n---\n\n```\n---\npaths: src/**\n---\n```";
    let scratch = Scratch::with(&[(OWN, text), ("AGENTS.md", "---\nA sentence.\n---\nMore.")]);
    assert_eq!(scratch.texts(&["resolve"]), ["---\nA sentence.\n---\nMore.", text]);
    assert_eq!(scratch.faults(), "");
}

#[test]
fn a_rule_without_text_delivers_nothing() {
    let scratch = Scratch::with(&[(CURSOR, "---\nalwaysApply: true\n---\n"), ("AGENTS.md", "")]);
    assert_eq!(scratch.ids(&["resolve", "--all"]), NONE);
}

#[test]
fn a_description_may_wrap_or_be_a_block() {
    for written in [
        "Use it\n  when: a test fails",
        ">-\n  Use it\n  when: a test fails",
        "Use it\nwhenToUse: \"when: a test fails\"",
    ] {
        let scratch = Scratch::with(&[(SKILL, &rule(&format!("name: a\ndescription: {written}")))]);
        assert_eq!(scratch.rules(&["list"])[0]["description"], "Use it when: a test fails");
    }
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn copies_of_a_skill_are_one_skill_and_manual_if_any_copy_is() {
    let skill = rule("name: deploy\ndescription: Words");
    let scratch = Scratch::with(&[(SKILL, &skill), (".codex/skills/b/SKILL.md", &skill)]);
    scratch.link(".claude/skills/a", "../../.agents/skills/a");
    assert_eq!(column(&scratch.rules(&["list"]), "when"), ["on-demand"]);
    scratch.write(".codex/skills/b/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    assert_eq!(column(&scratch.rules(&["list"]), "when"), ["manual"]);
    assert_eq!(scratch.ids(&["show", "deploy"]), [SKILL]);
}

#[test]
fn a_file_in_agents_rules_without_a_trigger_is_named_unless_it_is_imported() {
    let scratch =
        Scratch::with(&[(ANTIGRAVITY, "A"), (".agents/rules/b.md", "B"), ("AGENTS.md", "@.agents/rules/b.md")]);
    assert_eq!(scratch.findings(), ["unread-trigger .agents/rules/a.md"]);
    assert_eq!(scratch.texts(&["resolve"]), ["@.agents/rules/b.md", "B"]);
}

#[test]
fn only_the_comments_that_claude_code_hides_are_taken_out_of_a_text() {
    let shown = |text: &str| Outline::new(text).blocks.iter().map(Block::shown).collect::<String>().trim().to_owned();
    assert_eq!(shown("<!-- a --> text <!-- b -->"), "text");
    assert_eq!(shown(&format!("  <!--\n{}-->\n\nText.", "Long.\n\n".repeat(2000))), "Text.");
    for kept in
        ["Text <!-- a -->", "- <!-- a -->", "> <!-- a -->", "```\n<!-- a -->\n```", "<div><!-- a --></div>", "<!-- a"]
    {
        assert_eq!(shown(kept), kept);
    }
}
