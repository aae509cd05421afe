//! One list of patterns in the syntax of `.gitignore`. A test holds it to `git check-ignore`.

use std::path::{Path, PathBuf};

use crate::base::{User, files};
use crate::rules::glob;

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
        let lines = lines.map(|line| if line.ends_with("\\ ") { line } else { line.trim_end() });
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
            let body = line.strip_prefix('!').unwrap_or(line);
            let pattern = body.trim_end_matches('/');
            // To git, `a/**` is what is inside `a`, and not `a` itself.
            let inside = if pattern.ends_with("/**") { "/*" } else { "" };
            Line {
                pattern: [pattern.trim_start_matches('/'), inside].concat(),
                negated: body.len() < line.len(),
                folders_only: body.ends_with('/'),
                anchored: pattern.contains('/'),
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
