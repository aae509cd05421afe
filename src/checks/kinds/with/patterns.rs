//! This module reads the patterns under `with`, and matches companions against them.
//!
//! `$dir` and `$stem` are filled in after the glob has been parsed, so a file such as `[id].tsx` is only ever text.

use crate::base::{files, text};
use crate::repo::RepoPath;
use crate::rules::Scope;
use crate::rules::glob::{self, Glob};

const DIR: &str = "$dir";
const STEM: &str = "$stem";

pub struct Patterns {
    globs: Vec<Glob>,
}

/// These patterns are ready for one rule's folder. They have no braces, and start at the project's root.
pub struct Rooted {
    wanted: Vec<String>,
    excepted: Vec<String>,
}

impl Patterns {
    /// The error holds the cause and the remedy.
    pub fn new(written: &[String]) -> Result<Self, (String, &'static str)> {
        let mut globs = Vec::new();
        for pattern in written {
            let shown = text::shorten(pattern, 80);
            let glob =
                Glob::new(pattern).map_err(|cause| (format!("the glob `{shown}` is broken: {cause}"), "correct it"))?;
            if glob.patterns().iter().any(|pattern| has_an_unknown_variable(pattern)) {
                let remedy = "use `$dir` or `$stem`, or write `[$]` for a dollar sign";
                return Err((format!("`{shown}` has a variable that does not exist"), remedy));
            }
            globs.push(glob);
        }
        if globs.iter().all(|glob| glob.negated) {
            let message = "each pattern here starts with `!`, so no file could match".to_owned();
            return Err((message, "add the files that must change, as in `['docs/**', '!docs/drafts/**']`"));
        }
        Ok(Self { globs })
    }

    /// Checks whether each file has companions of its own.
    pub fn are_per_file(&self) -> bool {
        self.wanted().all(|glob| glob.patterns().iter().all(|pattern| pattern.contains(DIR) || pattern.contains(STEM)))
    }

    /// Returns the patterns as they are written, filled in for one file.
    pub fn shown_for(&self, file: &RepoPath) -> Vec<String> {
        let shown = |glob: &Glob| {
            let written = glob.written.replace("${dir}", DIR).replace("${stem}", STEM);
            text::shorten(&tidy(&fill(&written, file.parent().as_str(), stem_of(file))), 150)
        };
        self.wanted().map(shown).collect()
    }

    /// As with `paths`, the pattern of a rule in a subfolder is tried from that folder and from the root.
    pub fn rooted_for(&self, folder: &RepoPath) -> Rooted {
        let mut rooted = Rooted { wanted: Vec::new(), excepted: Vec::new() };
        for glob in &self.globs {
            let list = if glob.negated { &mut rooted.excepted } else { &mut rooted.wanted };
            for pattern in glob.patterns() {
                let is_from_the_root = folder.is_root() || pattern.starts_with(DIR);
                if !is_from_the_root {
                    list.push(format!("{}/{pattern}", escaped(folder.as_str())));
                }
                if is_from_the_root || !pattern.starts_with("**") {
                    list.push(pattern.clone());
                }
            }
        }
        rooted
    }

    fn wanted(&self) -> impl Iterator<Item = &Glob> {
        self.globs.iter().filter(|glob| !glob.negated)
    }
}

impl Rooted {
    /// Returns the patterns that match the companions of any file at all.
    pub fn for_any_file(&self) -> Self {
        let excepted = self.excepted.iter().filter(|pattern| !pattern.contains(DIR) && !pattern.contains(STEM));
        Self {
            wanted: self.wanted.iter().map(|pattern| widened(pattern)).collect(),
            excepted: excepted.cloned().collect(),
        }
    }

    pub fn for_file(&self, file: &RepoPath) -> Self {
        let (folder, stem) = (escaped(file.parent().as_str()), escaped(stem_of(file)));
        let filled =
            |patterns: &[String]| patterns.iter().map(|pattern| tidy(&fill(pattern, &folder, &stem))).collect();
        Self { wanted: filled(&self.wanted), excepted: filled(&self.excepted) }
    }

    pub fn matches(&self, path: &RepoPath) -> bool {
        let matches = |pattern: &String| glob::matches(pattern, path.as_str(), files::folds_case());
        self.wanted.iter().any(matches) && !self.excepted.iter().any(matches)
    }

    /// Checks whether any of the sorted paths matches. It tries only those that start as a pattern does.
    pub fn match_any(&self, sorted: &[&RepoPath]) -> bool {
        self.wanted.iter().any(|pattern| {
            let literal = pattern.split(['*', '?', '[', '\\']).next().unwrap_or_default().trim_end_matches('/');
            let start = if files::folds_case() { "" } else { literal };
            let from = sorted.partition_point(|path| path.as_str() < start);
            sorted[from..].iter().take_while(|path| path.as_str().starts_with(start)).any(|path| self.matches(path))
        })
    }

    /// Returns a scope that holds every companion of the files in `scope`, and few other files.
    pub fn reach_from(&self, scope: &Scope) -> Scope {
        let named = scope.globs.iter().flatten().filter(|glob| !glob.negated).flat_map(Glob::ends);
        let mut tops: Vec<&str> = named.map(|(folders, _)| folders).collect();
        if !scope.folder.is_root() || scope.globs.is_none() {
            tops = vec![scope.folder.as_str()];
        }
        let mut patterns = Vec::new();
        for pattern in &self.wanted {
            let wide = widened(pattern);
            if pattern.starts_with("$dir/") && !pattern.contains("..") {
                patterns.extend(tops.iter().map(|top| format!("/{}/{wide}", escaped(top))));
            } else {
                patterns.push(format!("/{wide}"));
            }
        }
        Scope::new(RepoPath::ROOT, Some(patterns.iter().filter_map(|pattern| Glob::new(pattern).ok()).collect()))
    }
}

/// The stem is a file's name without its last ending.
fn stem_of(file: &RepoPath) -> &str {
    match file.name().rsplit_once('.') {
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => file.name(),
    }
}

fn has_an_unknown_variable(pattern: &str) -> bool {
    pattern.split('$').skip(1).any(|after| match after.strip_prefix("dir") {
        Some(rest) => rest.starts_with(char::is_alphanumeric),
        // Letters may follow the stem, as in `$stemTest.java`.
        None => after.starts_with(char::is_alphabetic) && !after.starts_with("stem"),
    })
}

/// Fills in both variables in one pass, since a folder's name may itself hold `$stem`.
fn fill(pattern: &str, folder: &str, stem: &str) -> String {
    pattern.split(DIR).map(|part| part.replace(STEM, stem)).collect::<Vec<_>>().join(folder)
}

/// Replaces the variables by wildcards.
fn widened(pattern: &str) -> String {
    let widen = |segment: &str| match segment.rsplit_once(DIR) {
        Some(("", "")) => "**".to_owned(),
        Some((_, ending)) => format!("**/*{}", ending.replace(STEM, "*")),
        None => segment.replace(STEM, "*"),
    };
    let segments: Vec<String> = pattern.split('/').map(widen).collect();
    tidy(&segments.join("/"))
}

/// Removes the empty segments that the root leaves as `$dir`, and resolves `..`.
fn tidy(pattern: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for segment in pattern.split('/') {
        match segment {
            "" => {}
            ".." if kept.last() == Some(&"**") => {}
            ".." => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    kept.join("/")
}

fn escaped(name: &str) -> String {
    let mut escaped = String::new();
    for character in name.chars() {
        if "\\*?[]{}".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::Selection;

    #[test]
    fn a_files_folder_and_stem_are_filled_in_as_text() {
        let cases = [
            ("$dir/$stem.test.ts", "src/a.ts", "src/a.test.ts", "src/deep/a.test.ts"),
            ("$dir/$stem.test.ts", "a.ts", "a.test.ts", "src/a.test.ts"),
            ("$dir/$stem.test.tsx", "app/(shop)/[id].tsx", "app/(shop)/[id].test.tsx", "app/(shop)/i.test.tsx"),
            ("$dir/$stem.test.ts", "{a,b}/*.ts", "{a,b}/*.test.ts", "a/b.test.ts"),
            ("$dir/$stem.test.ts", "$stem/$dir.ts", "$stem/$dir.test.ts", "$dir/$stem.test.ts"),
            ("$dir/$stem.{test,spec}.ts", "a/b.view.ts", "a/b.view.spec.ts", "a/b.spec.ts"),
            ("${dir}/${stem}_test.go", "a/b.go", "a/b_test.go", "a/c_test.go"),
            ("$stemTest.java", "main/A.java", "test/deep/ATest.java", "test/BTest.java"),
            ("$dir/../tests/$stem.rs", "a/src/b.rs", "a/tests/b.rs", "tests/b.rs"),
            ("tests/$dir/test_$stem.py", "a.py", "tests/test_a.py", "tests/b/test_a.py"),
            ("docs/$dir.md", "a/b/c.ts", "docs/a/b.md", "docs/a.md"),
            ("$dir/$stem.example", ".env", ".env.example", ".example"),
        ];
        for (pattern, file, companion, other) in cases {
            let path = |path: &str| RepoPath::ROOT.join(path);
            let rooted = Patterns::new(&[pattern.to_owned()]).unwrap().rooted_for(&RepoPath::ROOT);
            let for_file = rooted.for_file(&path(file));
            assert!(for_file.match_any(&[&path(companion)]), "{pattern} for {file}");
            assert!(!for_file.match_any(&[&path(other)]), "{pattern} for {file}");
            assert!(rooted.for_any_file().matches(&path(companion)), "{pattern}");
            assert!(!rooted.for_any_file().matches(&path(file)), "{pattern}");
            assert!(rooted.reach_from(&Scope::default()).wants(&path(companion)), "{pattern}");
        }
    }
}
