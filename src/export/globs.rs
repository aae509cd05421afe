//! Converts a rule's scope to globs that all hosts read the same way.
//!
//! We accept many spellings, such as `*.ts`, `src`, `/src/**` and braces. Each host accepts only some of them, and
//! hosts match them to different files. So a copy spells every pattern out in full, from the root.

use crate::rules::Scope;
use crate::rules::glob::{self, Glob};

/// Returns the globs for a host that matches plain globs and has no exceptions. Returns `None` if they cannot be
/// written as a list.
pub fn plain(scope: &Scope) -> Option<Vec<String>> {
    spelt(&covered(scope))
}

/// Returns the globs for a host that drops a trailing `/**` and then matches as `.gitignore` does.
///
/// For example, Claude Code 2.1 reads `db/**` as any folder named `db`, and no file in it can be an exception. With a
/// trailing `/**/*` and a last line `!*/`, no folder matches and each file is tested individually.
pub fn like_gitignore(scope: &Scope) -> Option<Vec<String>> {
    let exceptions = spelt(&exceptions(scope))?;
    let exact = |pattern: &String| match pattern.strip_suffix("/**") {
        Some(folder) if !exceptions.is_empty() || !folder.contains('/') => format!("{pattern}/*"),
        None if !pattern.contains('/') => format!("/{pattern}"),
        _ => pattern.clone(),
    };
    let mut lines: Vec<String> = plain(scope)?.iter().map(exact).collect();
    if !exceptions.is_empty() {
        lines.extend(exceptions.iter().map(|pattern| format!("!{}", exact(pattern))));
        lines.push("!*/".to_owned());
    }
    Some(lines)
}

fn spelt(written: &[String]) -> Option<Vec<String>> {
    let spelt: Vec<String> = written.iter().flat_map(|glob| patterns(glob)).collect();
    let is_unfit = |pattern: &String| pattern.contains(',') || pattern.contains(char::is_control);
    if spelt.iter().any(is_unfit) { None } else { Some(spelt) }
}

/// Returns the globs that say where a rule applies, relative to the root.
pub fn covered(scope: &Scope) -> Vec<String> {
    from_root(scope).into_iter().filter(|glob| !glob.starts_with('!')).collect()
}

/// Returns the globs that make exceptions to where a rule applies.
pub fn exceptions(scope: &Scope) -> Vec<String> {
    let negated = from_root(scope).into_iter().filter_map(|glob| glob.strip_prefix('!').map(str::to_owned));
    let taken_over = scope.except.iter().map(|folder| format!("{folder}/**"));
    negated.chain(taken_over).chain(scope.lifted_paths()).collect()
}

/// Returns the scope's globs relative to the root. A nested rule's glob may already be written that way.
fn from_root(scope: &Scope) -> Vec<String> {
    let mut paths = scope.paths();
    let folder = format!("{}/", scope.folder);
    for (path, glob) in paths.iter_mut().zip(scope.globs.iter().flatten()) {
        if !scope.folder.is_root() && glob.written.trim_start_matches('!').starts_with(&folder) {
            path.clone_from(&glob.written);
        }
    }
    paths
}

fn patterns(written: &str) -> Vec<String> {
    let mut all = Vec::new();
    for choice in glob::expand(written).unwrap_or_default() {
        let Ok(glob) = Glob::new(&choice) else { continue };
        let names_a_folder = choice.ends_with('/') || choice.ends_with("**");
        for pattern in glob.patterns() {
            // A plain name may be a file or a folder. Our `name/**` matches both, but a host reads it only as a folder.
            if let Some(file) = pattern.strip_suffix("/**")
                && !names_a_folder
            {
                all.push(file.to_owned());
            }
            all.push(pattern.clone());
        }
    }
    all
}
