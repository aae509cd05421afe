//! Lists all the formats, and finds the format of a path.

use super::{antigravity, augment, claude, cline, continue_dev, copilot, cursor, kiro, own, plain, skill, windsurf};
use crate::repo::RepoPath;
use crate::rules::rule::Format;

/// The formats are in order of precedence within a layer: files written for one tool, then `AGENTS.md`, then ours.
const GROUPS: &[&[&Format]] = &[
    &[&plain::CLAUDE, &plain::DOT_CLAUDE, &claude::RULES, &plain::CLAUDE_LOCAL, &plain::DOT_CLAUDE_AGENTS],
    &[&plain::GEMINI],
    &[&plain::QWEN, &claude::QWEN_RULES, &plain::QWEN_LOCAL],
    plain::OF_OTHER_TOOLS,
    &[&plain::COPILOT, &copilot::INSTRUCTIONS],
    &[&plain::CURSOR, &cursor::RULES],
    &[&plain::WINDSURF, &windsurf::RULES, &windsurf::DEVIN_RULES],
    &[&kiro::STEERING],
    &[&cline::RULES, &cline::DOT_CLINE_RULES],
    &[&continue_dev::RULES],
    &[&augment::RULES],
    &[&antigravity::OLD_RULES, &antigravity::RULES],
    &[&plain::AGENTS, &plain::AGENTS_OVERRIDE],
    &[&own::RULES, &skill::SKILL],
];

pub static ALL: [&Format; count(GROUPS)] = flatten(GROUPS);

const fn count(groups: &[&[&Format]]) -> usize {
    match groups {
        [] => 0,
        [first, rest @ ..] => first.len() + count(rest),
    }
}

const fn flatten<const N: usize>(mut groups: &[&[&'static Format]]) -> [&'static Format; N] {
    let mut all = [&plain::OTHER; N];
    let mut filled = 0;
    while let [group, rest @ ..] = groups {
        all.split_at_mut(filled).1.split_at_mut(group.len()).0.copy_from_slice(group);
        filled += group.len();
        groups = rest;
    }
    all
}

/// If `path` is a rule file, returns the folder that it governs and its format.
pub fn classify(path: &RepoPath) -> Option<(RepoPath, &'static Format)> {
    path.parent().chain().find_map(|folder| {
        let rest = path.below(&folder)?;
        let format = ALL.into_iter().find(|format| format.layout.fits(rest))?;
        Some((folder, format))
    })
}
