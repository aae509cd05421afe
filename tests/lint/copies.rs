//! These tests cover text that a host loads twice, and the advice on merging copies.

use crate::{Scratch, finds, helps, is_clean, messages};

fn paragraphs(word: &str, count: usize) -> String {
    (0..count).map(|at| format!("{:.<100}\n\n", format!("Keep {word} {at} tidy"))).collect()
}

#[test]
fn text_that_a_host_loads_twice_is_shown_with_its_cost() {
    let shared = paragraphs("a", 12);
    let rule = format!("# More\n\nBe brief.\n\n# Tidy\n\n{shared}");
    let files = [("QWEN.md", &*shared), (".qwen/rules/a.md", &rule)];
    let scratch = finds(&files, &["warning copies-identical .qwen/rules/a.md:7"]);
    assert_eq!(messages(&scratch), "Qwen Code loads 1,200 characters twice in every context: here and in QWEN.md");
}

#[test]
fn a_nested_file_or_a_path_rule_repeats_the_root() {
    let shared = paragraphs("a", 4);
    let nested = format!("{shared}Use React.\n");
    finds(&[("AGENTS.md", &shared), ("web/AGENTS.md", &nested)], &["warning copies-identical web/AGENTS.md:1"]);
    let rule = format!("---\npaths: [\"web/**\"]\n---\n{shared}");
    let files = [("CLAUDE.md", &*shared), (".claude/rules/web.md", &rule), ("web/a.ts", "")];
    finds(&files, &["warning copies-identical .claude/rules/web.md:4"]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn copies_that_no_host_loads_together_cost_nothing() {
    let shared = paragraphs("a", 4);
    is_clean(&[("api/AGENTS.md", &shared), ("web/AGENTS.md", &shared)]);
    is_clean(&[("QWEN.md", &shared), ("GEMINI.md", &shared)]);
    // Copilot CLI reads both, and keeps one of two equal files.
    is_clean(&[("AGENTS.md", &shared), ("GEMINI.md", &shared)]);
    let one_line = paragraphs("a", 1) + &paragraphs("b", 4);
    is_clean(&[("AGENTS.md", &shared), ("web/AGENTS.md", &one_line)]);
    let linked = Scratch::with(&[("AGENTS.md", &shared)]);
    linked.link("CLAUDE.md", "AGENTS.md");
    assert_eq!(messages(&linked), "");
}

#[test]
fn the_advice_on_merging_keeps_the_text_for_teammates_without_inforce() {
    let list = "- Use tabs.\n- Name things well.\n- Test first.\n- Commit often.\n";
    let advice = |one: &str, other: &str, front: &str| {
        let changed = list.replace("first", "last");
        helps(&Scratch::with(&[(one, &format!("{front}{list}")), (other, &format!("{front}{changed}")), ("a.ts", "")]))
    };
    assert_eq!(
        advice("QWEN.md", ".github/copilot-instructions.md", ""),
        "keep the text in AGENTS.md, which Copilot CLI and Qwen Code read without inforce"
    );
    assert_eq!(
        advice("AGENTS.md", "GEMINI.md", ""),
        "keep the text in AGENTS.md, which the most hosts read without inforce; \
         Gemini CLI does not read it here, so have GEMINI.md import it or link to it"
    );
    assert!(advice("AGENTS.md", "CLAUDE.md", "").contains("so have CLAUDE.md import it"));
    assert!(advice("AGENTS.md", ".windsurfrules", "").ends_with("keep .windsurfrules unless its tool reads AGENTS.md"));
    let scoped = advice(".claude/rules/a.md", ".qwen/rules/a.md", "---\npaths: [\"*.ts\"]\n---\n");
    assert!(scoped.starts_with("no one file gives such a rule to both tools"), "{scoped}");
}
