//! Finds the flaws in a `SKILL.md` that make a host leave the skill out of the list that its model gets.
//!
//! Our own parser tolerates all of them. The table was measured on each host's pinned version, with one skill for each
//! flaw, and the host tests check it against the real hosts.

use std::collections::HashSet;
use std::path::Path;

use self::Flaw::*;
use super::install::version;
use crate::base::{files, text};
use crate::hosts::About;
use crate::rules::{Rule, frontmatter};

const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1024;
const TYPES: [&str; 3] = ["prompt", "inline", "flow"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    Utf16,
    ByteOrderMark,
    InvalidUtf8,
    NoFrontmatter,
    LateFrontmatter,
    SpaceAfterDashes,
    BrokenYaml,
    UnquotedColon,
    NoName,
    LongName,
    SpaceInName,
    NoDescription,
    LongDescription,
    UnknownType,
    LinkedFile,
    HiddenFolder,
}

/// Returns the flaws for which a host drops a skill, apart from [`Utf16`] and [`LateFrontmatter`].
fn fatal_in(host: &About) -> &'static [Flaw] {
    let major = host.measured.and_then(|(_, measured)| version::major(measured));
    match host.name {
        "claude" => &[],
        "codex" => &[ByteOrderMark, InvalidUtf8, NoFrontmatter, LongName, NoDescription, LinkedFile, HiddenFolder],
        "copilot" => &[NoFrontmatter, BrokenYaml, UnquotedColon, LongName, LongDescription, HiddenFolder],
        "gemini" => &[NoFrontmatter, NoName, NoDescription, HiddenFolder],
        "qwen" => &[NoFrontmatter, SpaceAfterDashes, NoName, SpaceInName, NoDescription],
        "kimi" => &[NoFrontmatter, BrokenYaml, UnquotedColon, NoName, NoDescription, UnknownType],
        "pi" => &[NoFrontmatter, BrokenYaml, UnquotedColon, NoDescription, HiddenFolder],
        "opencode" if major == Some(2) => &[NoFrontmatter, BrokenYaml, NoDescription, HiddenFolder],
        // This row was measured on OpenCode 1 and Kilo. The skill format itself requires the same, so it also serves
        // for unmeasured hosts.
        _ => &[NoFrontmatter, BrokenYaml, NoName, NoDescription],
    }
}

impl Flaw {
    pub fn is_fatal_in(self, host: &About) -> bool {
        match self {
            // Gemini CLI alone decodes UTF-16.
            Utf16 => host.name != "gemini",
            LateFrontmatter => true,
            _ => fatal_in(host).contains(&self),
        }
    }

    /// Returns what is wrong, and how to fix it.
    pub fn explain(self) -> (&'static str, &'static str) {
        match self {
            Utf16 | InvalidUtf8 => ("the file is not UTF-8", "save it as UTF-8"),
            ByteOrderMark => ("the file starts with a byte order mark", "save it as UTF-8 without the mark"),
            NoFrontmatter => ("the file has no frontmatter", "start it with a `name` and a `description`"),
            LateFrontmatter => ("a blank line stands above the frontmatter", "make `---` the first line"),
            SpaceAfterDashes => ("a space follows the `---` of the frontmatter", "remove the space"),
            BrokenYaml => {
                ("the frontmatter is not valid YAML", "quote each value with brackets, and give each key once")
            }
            UnquotedColon => ("a value holds `: ` and has no quotes", "put the value in quotes"),
            NoName => ("it has no `name`", "add one to the frontmatter"),
            LongName => ("its `name` is longer than 64 characters", "shorten it"),
            SpaceInName => ("its `name` holds a space", "use hyphens"),
            NoDescription => ("it has no `description`", "add one to the frontmatter"),
            LongDescription => ("its `description` is longer than 1,024 characters", "shorten it"),
            UnknownType => ("its `type` is not `prompt`, `inline` or `flow`", "remove or rename that key"),
            LinkedFile => ("SKILL.md is a link", "link the skill's folder instead"),
            HiddenFolder => ("the name of its folder starts with a dot", "rename the folder"),
        }
    }
}

/// Checks whether a skill is in one of the folders in which a host looks for skills.
pub fn is_in_folder_of(host: &About, skill: &Rule) -> bool {
    let origin = &skill.origin;
    let Some(path) = &origin.path else { return false };
    origin.format.is_skill() && host.skill_folders.iter().any(|folder| path.is_in(&origin.folder.join(folder)))
}

/// Returns the flaws of one copy of a skill. `root` is the project's root.
pub fn of(skill: &Rule, root: &Path) -> Vec<Flaw> {
    let mut flaws = of_file(skill);
    if root.join(&skill.origin.source).is_symlink() {
        flaws.push(LinkedFile);
    }
    flaws
}

/// Returns all flaws of a skill's file except [`LinkedFile`].
pub(super) fn of_file(skill: &Rule) -> Vec<Flaw> {
    let bytes = files::read(&skill.origin.file, files::MAX_FILE).unwrap_or_default();
    let mut flaws = Vec::from_iter(of_encoding(&bytes));
    flaws.extend(of_frontmatter(&text::decode(bytes).unwrap_or_default(), skill));

    let folder = skill.origin.source.rsplit('/').nth(1).unwrap_or_default();
    if folder.starts_with('.') {
        flaws.push(HiddenFolder);
    }
    flaws
}

fn of_encoding(bytes: &[u8]) -> Option<Flaw> {
    if bytes.contains(&0) {
        return Some(Utf16);
    }
    if bytes.starts_with(b"\xef\xbb\xbf") {
        return Some(ByteOrderMark);
    }
    str::from_utf8(bytes).err().map(|_| InvalidUtf8)
}

fn of_frontmatter(text: &str, skill: &Rule) -> Vec<Flaw> {
    let closing_line = frontmatter::split(text).map_or(0, |split| split.closing_line);
    if closing_line == 0 {
        return vec![NoFrontmatter];
    }
    if !text.starts_with("---") {
        return vec![LateFrontmatter];
    }
    let lines: Vec<&str> = text.lines().take(closing_line).collect();
    let mut flaws = Vec::from_iter(of_yaml(&lines[1..closing_line - 1], skill));
    if lines[0] != "---" {
        flaws.push(SpaceAfterDashes);
    }
    match skill.front.text("name") {
        None => flaws.push(NoName),
        Some(name) if name.chars().count() > MAX_NAME => flaws.push(LongName),
        Some(name) if name.contains(' ') => flaws.push(SpaceInName),
        Some(_) => {}
    }
    match skill.front.prose("description") {
        None => flaws.push(NoDescription),
        Some(description) if description.chars().count() > MAX_DESCRIPTION => flaws.push(LongDescription),
        Some(_) => {}
    }
    if skill.front.text("type").is_some_and(|kind| !TYPES.contains(&kind)) {
        flaws.push(UnknownType);
    }
    flaws
}

fn of_yaml(lines: &[&str], skill: &Rule) -> Option<Flaw> {
    let mut keys = HashSet::new();
    if !skill.front.fields.iter().all(|field| keys.insert(&field.key)) {
        return Some(BrokenYaml);
    }
    if is_yaml(&lines.join("\n")) {
        return None;
    }
    let without_colons = |line: &&str| match line.split_once(": ") {
        Some((key, value)) if !value.starts_with(['"', '\'', '{', '[']) => format!("{key}: {}", value.replace(':', "")),
        _ => (*line).to_owned(),
    };
    let repaired: Vec<String> = lines.iter().map(without_colons).collect();
    Some(if is_yaml(&repaired.join("\n")) { UnquotedColon } else { BrokenYaml })
}

fn is_yaml(text: &str) -> bool {
    saphyr_parser::Parser::new_from_str(text).all(|event| event.is_ok())
}
