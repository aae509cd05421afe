//! Lists the languages whose grammars are built in.
//!
//! ast-grep knows more of them, and panics if it is asked for one whose feature is off in `Cargo.toml`. So only this
//! module makes a [`Language`].

use ast_grep_core::Language as _;
use ast_grep_language::SupportLang;

use crate::repo::RepoPath;
use crate::rules::Scope;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Language {
    pub name: &'static str,
    grammar: SupportLang,
}

impl Language {
    pub const ALL: [Self; 10] = [
        Self { name: "TypeScript", grammar: SupportLang::TypeScript },
        Self { name: "TSX", grammar: SupportLang::Tsx },
        Self { name: "JavaScript", grammar: SupportLang::JavaScript },
        Self { name: "Python", grammar: SupportLang::Python },
        Self { name: "Go", grammar: SupportLang::Go },
        Self { name: "Rust", grammar: SupportLang::Rust },
        Self { name: "Java", grammar: SupportLang::Java },
        Self { name: "PHP", grammar: SupportLang::Php },
        Self { name: "Ruby", grammar: SupportLang::Ruby },
        Self { name: "C#", grammar: SupportLang::CSharp },
    ];

    /// Picks the language by the file's ending, as ast-grep does.
    pub fn of_file(path: &RepoPath) -> Option<Self> {
        Self::with_grammar(SupportLang::from_path(path.name())?)
    }

    /// Accepts the names that ast-grep does, such as `ts` and `csharp`, and our own.
    pub fn named(name: &str) -> Option<Self> {
        let by_our_name = Self::ALL.into_iter().find(|language| language.name.eq_ignore_ascii_case(name));
        by_our_name.or_else(|| Self::with_grammar(name.parse().ok()?))
    }

    /// Returns the languages that a file in this scope can have. It reads only the globs, so a shared rule is as sound
    /// in one project as in the next.
    pub fn under(scope: &Scope) -> Vec<Self> {
        let Some(globs) = &scope.globs else { return Self::ALL.to_vec() };
        let mut named = Vec::new();
        for pattern in globs.iter().filter(|glob| !glob.negated).flat_map(|glob| glob.patterns()) {
            // A plain name may be a folder's, but of our endings only `.js` is common there, as in `next.js`.
            let is_source_file = |name: &&str| !name.ends_with(".js") && SupportLang::from_path(name).is_some();
            let pattern = pattern.strip_suffix("/**").filter(is_source_file).unwrap_or(pattern);
            let name = pattern.rsplit('/').next().unwrap_or_default();
            match name.rsplit_once('.') {
                Some((stem, ending)) if !stem.is_empty() && ending.chars().all(char::is_alphanumeric) => {
                    named.extend(SupportLang::from_path(format!("a.{ending}")));
                }
                _ => return Self::ALL.to_vec(),
            }
        }
        Self::ALL.into_iter().filter(|language| named.contains(&language.grammar)).collect()
    }

    fn with_grammar(grammar: SupportLang) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.grammar == grammar)
    }

    pub fn grammar(self) -> SupportLang {
        self.grammar
    }

    /// Returns its position in [`Self::ALL`].
    pub fn index(self) -> usize {
        Self::ALL.iter().position(|language| *language == self).unwrap_or_default()
    }
}
