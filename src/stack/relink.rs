//! Rewrites a rule's relative links, so that they lead to the same files from an exported copy.
//!
//! The result depends on the project's shared files alone. So a library is named as the settings
//! name it, and never by its folder on this machine.

use std::path::Path;

use super::library::Library;
use super::load::Stack;
use super::source;
use crate::base::links;
use crate::repo::RepoPath;
use crate::rules::Rule;

/// These characters would end a link or change its meaning, so they are escaped in folder names.
const ESCAPES: [(&str, &str); 8] =
    [("%", "%25"), (" ", "%20"), ("(", "%28"), (")", "%29"), ("<", "%3C"), (">", "%3E"), ("#", "%23"), ("?", "%3F")];

/// Returns the text of `rule` with its links rewritten for a copy in `holder`. `holder` is a file of the project, with
/// symlinks resolved.
pub fn text_for(stack: &Stack, rule: &Rule, holder: &Path) -> String {
    let holder = RepoPath::within(&stack.project.root, holder).unwrap_or_default();
    let mut text = String::with_capacity(rule.text.len());
    let mut done = 0;
    for range in links::relative(&rule.text) {
        let link = &rule.text[range.clone()];
        text += &rule.text[done..range.start];
        text += &destination(stack, rule, link, &escaped(holder.parent().as_str()));
        if link.ends_with('/') {
            text.push('/');
        }
        done = range.end;
    }
    text + &rule.text[done..]
}

/// Returns the library that contains a file. `source` is the file's display name.
pub fn library_of<'a>(source: &str, stack: &'a Stack) -> Option<&'a Library> {
    let holds = |library: &&Library| path_in(library, source).is_some();
    stack.libraries.iter().filter(holds).max_by_key(|library| (library.entry.source.len(), library.managed.is_some()))
}

fn path_in<'a>(library: &Library, source: &'a str) -> Option<&'a str> {
    source.strip_prefix(library.entry.source.trim_end_matches('/'))?.strip_prefix('/')
}

/// Returns the new destination of one link. `from` is the folder of the copy.
fn destination(stack: &Stack, rule: &Rule, link: &str, from: &str) -> String {
    let origin = &rule.origin;
    let beside = |file: &str| format!("{}/../{link}", escaped(file));
    if !starts_beside(&origin.file, link) {
        return way(from, &format!("{}/{link}", escaped(origin.folder.as_str())));
    }
    let library = if origin.path.is_none() { library_of(&origin.source, stack) } else { None };
    let Some(library) = library else {
        let file = RepoPath::within(&stack.project.root, &origin.file);
        return file.map_or_else(|| link.to_owned(), |file| way(from, &beside(file.as_str())));
    };

    let name = library.entry.source.trim_end_matches('/');
    let in_library = parts(&beside(path_in(library, &origin.source).unwrap_or_default())).join("/");
    if let Some(site) = web_address(name) {
        let branch = escaped(library.entry.git_ref.as_deref().unwrap_or("HEAD"));
        return format!("{site}/blob/{branch}/{in_library}");
    }
    let target = format!("{}/{in_library}", escaped(name));
    let is_relative = !source::is_remote(name) && !name.starts_with('~') && !Path::new(name).has_root();
    if is_relative { way(from, &target) } else { target }
}

/// Checks whether a link is relative to its file, as is usual in Markdown. People also write links relative to the
/// folder that the rule governs.
fn starts_beside(file: &Path, link: &str) -> bool {
    let first = link.split('/').find(|name| *name != ".").unwrap_or_default();
    first == ".." || file.with_file_name(first.replace("%20", " ")).exists()
}

/// Returns the web address at which GitHub or GitLab shows the repository of a git URL.
fn web_address(url: &str) -> Option<String> {
    if !source::is_remote(url) {
        return None;
    }
    let (scheme, address) = match url.split_once("://") {
        Some(("file", _)) => return None,
        Some((scheme, address)) => (scheme, address.to_owned()),
        None => ("ssh", url.replacen(':', "/", 1)),
    };
    let (server, path) = address.split_once('/')?;
    let server = server.rsplit('@').next()?;
    let path = path.trim_end_matches(".git");
    if scheme.starts_with("http") {
        return Some(format!("{scheme}://{server}/{path}"));
    }
    let without_port = server.split(':').next()?;
    Some(format!("https://{without_port}/{path}"))
}

/// Returns the relative path from `folder` to `target`. Both are given from the project's root.
fn way(folder: &str, target: &str) -> String {
    let (folder, target) = (parts(folder), parts(target));
    let shared = folder.iter().zip(&target).take_while(|(one, other)| one == other).count();
    let mut way = vec![".."; folder.len() - shared];
    way.extend(&target[shared..]);
    if way.is_empty() { ".".to_owned() } else { way.join("/") }
}

/// Splits a path into normalized components, so that `..` appears only at the start.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(name),
        }
    }
    parts
}

fn escaped(path: &str) -> String {
    ESCAPES.iter().fold(path.to_owned(), |path, (plain, code)| path.replace(plain, code))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_git_url_has_one_web_address() {
        for url in [
            "https://example.org/team/rules",
            "https://someone@example.org/team/rules.git",
            "git@example.org:team/rules.git",
            "ssh://git@example.org:2222/team/rules.git",
        ] {
            assert_eq!(super::web_address(url).as_deref(), Some("https://example.org/team/rules"), "{url}");
        }
        assert_eq!(["file:///srv/rules", "../rules.git"].map(super::web_address), [None, None]);
    }
}
