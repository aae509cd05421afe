//! Reads the crate's files, and works out which of them use which.
//!
//! A file *uses* another if its code holds a path that leads there: in a `use`, in an expression or
//! a type, or inside a macro's arguments. A name that a file takes from a third one, as a `mod.rs`
//! does with `pub use`, is followed to the file that defines it. A method call has no path, and does
//! not count. Nor do comments, strings, `mod x;` and an inline `mod tests`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A module is its names from the crate's root down: `["hosts", "claude"]` is `src/hosts/claude/mod.rs`.
pub type Module = Vec<String>;

/// This holds a path as it is written, such as `super::respond`.
type Written = Vec<String>;

pub struct Source {
    files: BTreeMap<Module, File>,
}

#[derive(Default)]
struct File {
    paths: Vec<Written>,
    /// This maps each name that a `use` brings in to the path that it stands for.
    imports: BTreeMap<String, Written>,
}

/// A usage is one path in one file.
pub struct Usage<'a> {
    pub from: &'a Module,
    pub written: String,
    /// The path passes through these modules. The last one defines the item.
    pub route: Vec<Module>,
}

/// Returns the text of each file in a folder of the repository, by its path from the repository's root.
pub fn texts(folder: &str) -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut found = BTreeMap::new();
    for file in inforce::testing::base::files::below(&root.join(folder), 10_000) {
        let name = file.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
        found.insert(name, std::fs::read_to_string(&file).unwrap());
    }
    assert!(!found.is_empty(), "{folder} is empty");
    found
}

pub fn tokens(code: &str) -> Vec<TokenTree> {
    code.parse::<TokenStream>().unwrap().into_iter().collect()
}

impl Source {
    pub fn of_this_crate() -> Self {
        let texts = texts("src");
        let code = texts.iter().filter(|(name, _)| name.ends_with(".rs") && *name != "src/main.rs");
        Self::new(code.map(|(name, text)| (name.as_str(), text.as_str())))
    }

    pub fn new<'a>(texts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut files = BTreeMap::new();
        for (name, text) in texts {
            let names = name.trim_start_matches("src/").trim_end_matches(".rs").split('/');
            let module = names.filter(|name| !matches!(*name, "mod" | "lib")).map(str::to_owned).collect();
            let mut file = File::default();
            file.scan(&tokens(text));
            files.insert(module, file);
        }
        Self { files }
    }

    /// Returns the files and folders directly in `src/`.
    pub fn top_level(&self) -> BTreeSet<&str> {
        self.files.keys().filter_map(|module| module.first()).map(String::as_str).collect()
    }

    pub fn is_folder(&self, module: &Module) -> bool {
        self.files.keys().any(|other| other.len() > module.len() && other.starts_with(module))
    }

    pub fn usages(&self) -> Vec<Usage<'_>> {
        let mut usages = Vec::new();
        for (from, file) in &self.files {
            for path in &file.paths {
                usages.push(Usage { from, written: path.join("::"), route: self.route(from, path) });
            }
        }
        usages
    }

    fn route(&self, from: &Module, path: &[String]) -> Vec<Module> {
        let mut route = Vec::new();
        let mut here = from.clone();
        let mut names: Vec<&String> = path.iter().rev().collect();
        let mut followed = BTreeSet::new();
        while let Some(name) = names.pop() {
            let child = [here.clone(), vec![name.clone()]].concat();
            let import = self.files.get(&here).and_then(|file| file.imports.get(name));
            if name == "crate" {
                here.clear();
            } else if name == "super" {
                here.pop();
            } else if self.files.contains_key(&child) {
                here = child;
            } else if let Some(import) = import
                && followed.insert(child)
            {
                names.extend(import.iter().rev());
            } else if name != "self" {
                break;
            }
            route.push(here.clone());
        }
        route
    }
}

impl File {
    fn scan(&mut self, tokens: &[TokenTree]) {
        let mut rest = tokens;
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (TokenTree::Ident(word), [TokenTree::Ident(name), _, after @ ..])
                    if word == "mod" && name == "tests" =>
                {
                    after
                }
                (TokenTree::Ident(word), _) if word == "use" => self.path(after, Vec::new(), true),
                (TokenTree::Ident(_), _) if after_colons(after).is_some() => self.path(rest, Vec::new(), false),
                (TokenTree::Group(group), _) => {
                    self.scan(&group.stream().into_iter().collect::<Vec<_>>());
                    after
                }
                _ => after,
            };
        }
    }

    /// Reads one path, or a tree of them such as `a::{b, c as d}`, and returns the tokens after it.
    fn path<'a>(&mut self, tokens: &'a [TokenTree], mut path: Written, is_import: bool) -> &'a [TokenTree] {
        let mut rest = tokens;
        match tokens {
            [TokenTree::Group(group), after @ ..] if group.delimiter() == Delimiter::Brace => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                for branch in inner.split(|token| is_mark(token, ',')).filter(|branch| !branch.is_empty()) {
                    self.path(branch, path.clone(), is_import);
                }
                return after;
            }
            [TokenTree::Ident(name), after @ ..] => {
                if name != "self" || path.is_empty() {
                    path.push(name.to_string());
                }
                if let Some(more) = after_colons(after) {
                    return self.path(more, path, is_import);
                }
                rest = after;
            }
            _ => {}
        }
        if is_import && let Some(last) = path.last() {
            let name = match rest {
                [TokenTree::Ident(word), alias, ..] if word == "as" => alias.to_string(),
                _ => last.clone(),
            };
            self.imports.insert(name, path.clone());
        }
        self.paths.push(path);
        rest
    }
}

pub fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [first, second, rest @ ..] if is_mark(first, ':') && is_mark(second, ':') => Some(rest),
        _ => None,
    }
}
