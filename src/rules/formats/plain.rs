//! Files in these formats apply to their whole folder. Any frontmatter is stripped and has no effect.

use super::{Format, Layout};

const fn file(name: &'static str, owner: &'static str) -> Format {
    Format { layout: Layout::File(name), owner: Some(owner), ..Format::PLAIN }
}

const fn main_file(name: &'static str, owner: &'static str) -> Format {
    Format { is_main: true, ..file(name, owner) }
}

const fn personal(name: &'static str, owner: &'static str) -> Format {
    Format { personal: true, ..file(name, owner) }
}

const fn tree(folder: &'static str, endings: &'static [&'static str], owner: &'static str) -> Format {
    Format { layout: Layout::Tree { folder, endings, skip: &[] }, owner: Some(owner), ..Format::PLAIN }
}

pub static AGENTS: Format = Format { layout: Layout::File("AGENTS.md"), is_main: true, ..Format::PLAIN };
pub static AGENTS_OVERRIDE: Format = personal("AGENTS.override.md", "codex");
pub static CLAUDE: Format = main_file("CLAUDE.md", "claude");
pub static DOT_CLAUDE: Format = main_file(".claude/CLAUDE.md", "claude");
pub static DOT_CLAUDE_AGENTS: Format = main_file(".claude/AGENTS.md", "claude");
pub static CLAUDE_LOCAL: Format = personal("CLAUDE.local.md", "claude");
pub static GEMINI: Format = file("GEMINI.md", "gemini");
pub static QWEN: Format = file("QWEN.md", "qwen");
pub static QWEN_LOCAL: Format = personal(".qwen/QWEN.local.md", "qwen");
pub static COPILOT: Format = file(".github/copilot-instructions.md", "copilot");
pub static CURSOR: Format = file(".cursorrules", "cursor");
pub static WINDSURF: Format = file(".windsurfrules", "windsurf");

pub static KIMI: Format = file(".kimi-code/AGENTS.md", "kimi");
static JUNIE: Format = file(".junie/guidelines.md", "junie");
static ROO: Format = tree(".roo/rules", &[".md", ".txt"], "roo");
static KILO: Format = tree(".kilo/rules", &[".md"], "kilocode");
static KILO_CODE: Format = tree(".kilocode/rules", &[".md", ".txt"], "kilocode");
static AMAZON_Q: Format = tree(".amazonq/rules", &[".md"], "amazonq");

/// Nothing else names these formats, so adding one needs no change outside this file.
pub(super) const OF_OTHER_TOOLS: &[&Format] = &[&KIMI, &JUNIE, &ROO, &KILO, &KILO_CODE, &AMAZON_Q];

/// Hosts keep skills in these folders. If several skills have the same name, the first one found represents them all.
pub const SKILL_FOLDERS: [&str; 13] = [
    ".agents/skills",
    ".claude/skills",
    ".codex/skills",
    ".github/skills",
    ".cursor/skills",
    ".gemini/skills",
    ".opencode/skills",
    ".qwen/skills",
    ".kimi-code/skills",
    ".pi/skills",
    ".cline/skills",
    ".kilo/skills",
    ".kilocode/skills",
];

/// Imported files and rules that the user types in have this format.
pub static OTHER: Format = Format::PLAIN;

/// A review's rubric or role has this format. It is delivered like a rule, but is not labelled as one.
pub static BRIEF: Format = Format::PLAIN;
