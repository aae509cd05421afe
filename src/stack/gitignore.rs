//! One list of patterns in the syntax of `.gitignore`. A test holds it to `git check-ignore`.

use std::path::{Path, PathBuf};

use crate::base::{User, files};
use crate::rules::glob;

const NAMED_CLASSES: [(&str, &str); 8] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", " \t"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:space:]", " \t-\r"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "a-fA-F0-9"),
];

#[derive(Debug, Default)]
pub struct Gitignore {
    lines: Vec<Line>,
}

#[derive(Debug)]
struct Line {
    pattern: String,
    negated: bool,
    folders_only: bool,
    anchored: bool,
}

impl Gitignore {
    pub fn new<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let lines = lines.map(trimmed).filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
            let body = line.strip_prefix('!').unwrap_or(line);
            let written = body.strip_suffix('/').unwrap_or(body);
            let mut pattern = written.strip_prefix('/').unwrap_or(written).to_owned();
            while pattern.contains("***") {
                pattern = pattern.replace("***", "**");
            }
            if pattern.contains("[:") {
                pattern = NAMED_CLASSES.iter().fold(pattern, |pattern, (name, members)| pattern.replace(name, members));
            }
            // To git, `a/**` is what is inside `a`, and not `a` itself.
            if pattern.ends_with("/**") {
                pattern.push_str("/*");
            }
            Line {
                pattern,
                negated: body.len() < line.len(),
                folders_only: body.ends_with('/'),
                anchored: written.contains('/'),
            }
        });
        Self { lines: lines.collect() }
    }

    pub fn read(file: &Path) -> Self {
        Self::new(files::read_text(file).ok().flatten().unwrap_or_default().lines())
    }

    /// Whether the last line that speaks of this very path ignores it.
    pub fn verdict(&self, path: &str, is_folder: bool, fold: bool) -> Option<bool> {
        let name = path.rsplit('/').next().unwrap_or(path);
        let fits = |line: &&Line| match line.anchored {
            true => glob::matches(&line.pattern, path, fold),
            false => glob::matches_name(&line.pattern, name, fold),
        };
        self.lines.iter().rev().filter(|line| is_folder || !line.folders_only).find(fits).map(|line| !line.negated)
    }

    /// Whether the file at `path`, or a folder above it, is matched.
    pub fn covers(&self, path: &str, fold: bool) -> bool {
        path.match_indices('/').any(|(end, _)| self.verdict(&path[..end], true, fold) == Some(true))
            || self.verdict(path, false, fold) == Some(true)
    }
}

/// Without its trailing spaces, but for one that a backslash keeps.
fn trimmed(line: &str) -> &str {
    let bare = line.trim_end_matches(' ');
    if bare.ends_with('\\') && bare.len() < line.len() { &line[..=bare.len()] } else { bare }
}

/// The file that git's `core.excludesFile` names, or its default.
pub fn global_file(user: &User, git_folder: &Path) -> Option<PathBuf> {
    let config = user.folder_or("XDG_CONFIG_HOME", ".config")?.join("git");
    let own = user.folder_or("GIT_CONFIG_GLOBAL", ".gitconfig")?;
    let named = [git_folder.join("config"), own, config.join("config")].into_iter().find_map(|file| {
        let text = files::read_text(&file).ok()??;
        let mut pairs = text.lines().rev().filter_map(|line| line.split_once('='));
        let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case("excludesfile"))?;
        Some(user.expand(value.trim().trim_matches('"'), git_folder.parent()?))
    });
    Some(named.unwrap_or_else(|| config.join("ignore")))
}
