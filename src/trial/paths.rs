//! Picks a path under a rule's paths for an example that names none.

use crate::checks::{Content, Engine, Language, Text, Tree};
use crate::repo::RepoPath;
use crate::rules::glob::Glob;
use crate::rules::{Rule, Scope};

/// `syntax` reads these languages. Where a rule's globs leave the ending open, they are tried in this order.
const ENDINGS: [&str; 10] = ["ts", "tsx", "js", "py", "go", "rs", "java", "php", "rb", "cs"];

pub struct Paths<'a> {
    engine: &'a Engine<'a>,
    /// The rule covers each of these, and the first is the plainest.
    covered: Vec<RepoPath>,
    /// For a rule with `syntax`, this holds one covered path for each language. Those that catch a bad example come
    /// first.
    by_language: Vec<(RepoPath, Language)>,
}

impl<'a> Paths<'a> {
    /// `bad_texts` are the texts of the bad examples that name no path.
    pub fn new(rule: &Rule, engine: &'a Engine<'a>, bad_texts: &[&str]) -> Self {
        let mut paths = Self { engine, covered: covered(&rule.scope), by_language: Vec::new() };
        if !engine.checks().any(|(_, check)| check.key() == "syntax") {
            return paths;
        }
        for path in &paths.covered {
            let Some(language) = Language::of_file(path) else { continue };
            if paths.by_language.iter().all(|(_, met)| *met != language) {
                paths.by_language.push((path.clone(), language));
            }
        }
        let catching: Vec<RepoPath> = bad_texts.iter().filter_map(|text| paths.catching(text)).collect();
        paths.by_language.sort_by_key(|(path, _)| !catching.contains(path));
        paths
    }

    /// Returns `None` if we can make up no path that the rule covers.
    ///
    /// A good text is read in a language in which the rule is known to act, so that it cannot pass by being misread.
    pub fn for_text(&self, text: &str, is_bad: bool) -> Option<RepoPath> {
        if is_bad && let Some(path) = self.catching(text) {
            return Some(path);
        }
        let parsed = self.by_language.iter().find(|(_, language)| parses(text, *language));
        let in_a_language = parsed.or(self.by_language.first()).map(|(path, _)| path);
        in_a_language.or(self.covered.first()).cloned()
    }

    /// Returns the path for the first language in which a text is valid and has a match.
    fn catching(&self, text: &str) -> Option<RepoPath> {
        let has_a_match = |path: &RepoPath| {
            let content = self.engine.scan(path, Text::Known(text.to_owned()));
            matches!(content, Content::Scanned { marks, .. } if !marks.is_empty())
        };
        let found = self.by_language.iter().find(|(path, language)| has_a_match(path) && parses(text, *language));
        found.map(|(path, _)| path.clone())
    }
}

pub fn parses(text: &str, language: Language) -> bool {
    Tree::parse(text, language).is_ok_and(|tree| tree.damage.is_none())
}

/// Makes up paths that a scope covers: one for each glob, and the same with each of [`ENDINGS`].
fn covered(scope: &Scope) -> Vec<RepoPath> {
    let mut names: Vec<String> = scope.globs.iter().flatten().flat_map(Glob::examples).collect();
    if scope.globs.is_none() {
        names.push("example.txt".to_owned());
    }
    let mut with_endings = Vec::new();
    for name in &names {
        let stem = name.strip_suffix(".txt").or_else(|| name.strip_suffix(".example")).unwrap_or(name);
        with_endings.extend(ENDINGS.map(|ending| format!("{stem}.{ending}")));
    }
    let paths = names.iter().chain(&with_endings).filter_map(RepoPath::new);
    paths.map(|path| scope.folder.join(path.as_str())).filter(|path| scope.governs(path, false)).collect()
}
