//! Finds files of rules that are mentioned in prose but never delivered.
//!
//! Pointing at documentation is good practice. So a mention counts only if the file's name says that it holds rules, or
//! the sentence tells the model to obey it.

use std::collections::HashSet;

use super::subject::Subject;
use crate::base::files;
use crate::repo::RepoPath;
use crate::rules::{Code, Fault, Rule};

const RULE_WORDS: [&str; 7] =
    ["rules", "conventions", "guidelines", "standards", "styleguide", "style", "instructions"];
const ORDERS: [&str; 8] =
    ["follow", "obey", "adhere to", "comply with", "must read", "always read", "first read", "required reading"];

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let root = &subject.stack.project.root;
    let mut known: HashSet<_> = subject.stack.rules.iter().map(|rule| rule.origin.file.clone()).collect();
    let mut faults = Vec::new();
    for rule in subject.rules.iter().filter(|rule| rule.is_automatic() && rule.text.contains(".md")) {
        for (line, number) in prose(rule) {
            for Mention { written, before, after } in mentions_in(line) {
                if !is_named_for_rules(written) && !orders(before, after) {
                    continue;
                }
                let Some(path) = locate(subject, rule, written) else { continue };
                if !known.insert(files::resolve(&path.under(root))) {
                    continue;
                }
                let message = format!("{path} is only mentioned, so its text reaches no model");
                let help = "import it with `@`, or list it under `include`; under `ignore` if it is only for reference";
                faults.push(
                    Fault::warning(Code::OnlyMentioned, message, help).in_file(&rule.origin.source).at_line(number),
                );
            }
        }
    }
    faults
}

/// Returns the lines outside code fences, each with its number.
fn prose(rule: &Rule) -> impl Iterator<Item = (&str, usize)> {
    let mut is_fenced = false;
    rule.numbered_lines().filter(move |(line, _)| {
        let line = line.trim_start();
        is_fenced ^= line.starts_with("```") || line.starts_with("~~~");
        !is_fenced && !line.starts_with("<!--")
    })
}

/// A mention is the name of a Markdown file, with the parts of its sentence before and after it.
struct Mention<'a> {
    written: &'a str,
    before: &'a str,
    after: &'a str,
}

fn mentions_in(line: &str) -> impl Iterator<Item = Mention<'_>> {
    line.match_indices(".md").filter_map(move |(at, ending)| mention_ending_at(line, at + ending.len()))
}

fn mention_ending_at(line: &str, end: usize) -> Option<Mention<'_>> {
    const REACH: usize = 300;
    let is_in_name = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    let from = line.floor_char_boundary(end.saturating_sub(REACH));
    let before = line[from..end].trim_end_matches(is_in_name);
    let after = &line[end..line.floor_char_boundary(end + REACH)];
    // `.mdc`, `*.md` and `<name>.md` do not name a specific Markdown file.
    if after.starts_with(char::is_alphanumeric) || before.ends_with(['*', '>', '}']) {
        return None;
    }
    let written = &line[from + before.len()..end];
    Some(Mention { written, before: before.rsplit(". ").next()?, after: after.split(". ").next()? })
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn is_named_for_rules(written: &str) -> bool {
    let name = words(written.rsplit('/').next().unwrap_or_default().trim_end_matches(".md"));
    let last = name.iter().rfind(|word| *word != "guide");
    last.is_some_and(|word| RULE_WORDS.contains(&word.as_str()))
}

fn orders(before: &str, after: &str) -> bool {
    let before = words(before);
    let after = words(after);
    let near = format!(" {} ", before[before.len().saturating_sub(8)..].join(" "));
    let is_first = || after.iter().take(4).chain(before.first()).any(|word| word == "before" || word == "first");
    ORDERS.iter().any(|order| near.contains(&format!(" {order} "))) || near.contains(" read ") && is_first()
}

/// Returns the file that a mention names, if it could be a rule.
fn locate(subject: &Subject<'_>, rule: &Rule, written: &str) -> Option<RepoPath> {
    let folders = [rule.origin.path.as_ref()?.parent(), rule.origin.folder.clone(), RepoPath::ROOT];
    let mut places = folders.iter().filter_map(|folder| RepoPath::new(folder.join(written).as_str()));
    let path = places.find(|path| subject.files().binary_search(path).is_ok())?;
    let is_apart = subject.exclusions.lists(&path)
        || path.parent().chain().any(|folder| subject.exclusions.skips_folder(&folder))
        || path.name().eq_ignore_ascii_case("README.md")
        || path.name().to_lowercase().contains("template");
    if is_apart { None } else { Some(path) }
}
