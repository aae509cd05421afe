//! Finds globs that match no file, or that are spelt in a way that a host misreads.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::glob_index::Index;
use super::subject::Subject;
use crate::base::text;
use crate::checks;
use crate::repo::RepoPath;
use crate::rules::frontmatter::SCOPING_KEYS;
use crate::rules::glob::{self, Glob};
use crate::rules::{Code, Fault, Rule};

/// This is the result of checking one glob in one folder.
struct Verdict {
    is_alive: bool,
    fault: Option<Fault>,
}

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let index = OnceCell::new();
    let mut verdicts: HashMap<(&RepoPath, &str), Verdict> = HashMap::new();
    let mut faults = Vec::new();
    for rule in subject.rules.iter().filter(|rule| rule.importers.is_empty()) {
        let folder = &rule.scope.folder;
        let mut found = Vec::new();
        // A rule with commands applies to those commands, whatever its globs match.
        let mut applies = !rule.commands.is_empty();
        // A guard against creating files is kept when none exists.
        let is_for_new_files = checks::of(rule).iter().any(|check| check.guards_new_files());
        for glob in rule.scope.globs.iter().flatten().filter(|glob| !glob.negated) {
            let verdict = verdicts
                .entry((folder, &glob.written))
                .or_insert_with(|| verdict_for_glob(subject, index.get_or_init(|| Index::new(subject)), glob, folder));
            applies |= verdict.is_alive;
            let is_a_fault = |fault: &Fault| !is_for_new_files || fault.code != Code::GlobNoMatch;
            found.extend(verdict.fault.clone().filter(is_a_fault).map(|fault| (glob, fault)));
        }
        if found.is_empty() {
            continue;
        }
        let source = subject.text_of(&rule.origin.source).unwrap_or_default();
        for (glob, mut fault) in found {
            if !applies {
                fault.message += ", so the rule applies to nothing yet";
            }
            faults.push(fault.in_file(&rule.origin.source).at_line(line_of(glob, rule, &source)));
        }
    }
    faults
}

fn verdict_for_glob(subject: &Subject<'_>, index: &Index<'_>, glob: &Glob, folder: &RepoPath) -> Verdict {
    if index.has_match(glob, folder) || is_for_ignored_files(subject, glob, folder) {
        return Verdict { is_alive: true, fault: bracketed(index, glob, folder) };
    }
    Verdict { is_alive: false, fault: Some(unmatched(glob)) }
}

fn unmatched(glob: &Glob) -> Fault {
    let written = &glob.written;
    let shown = text::shorten(written, 80);
    let spelling =
        |what: &str, help: &str| Fault::warning(Code::GlobSpelling, format!("the glob `{shown}` {what}"), help);
    let has_choice = written.split('(').skip(1).filter_map(|rest| rest.split_once(')')).any(|(of, _)| of.contains('|'));
    let is_pattern = |word: &&str| word.contains(['*', '/', '.']);
    let first = glob::expand(written).unwrap_or_default().into_iter().next().unwrap_or_default();
    if has_choice {
        spelling("takes its `(`, `|` and `)` literally", "write a choice in braces, as in `*.{ts,js}`")
    } else if first.split_whitespace().filter(is_pattern).count() > 1 && first.contains('*') {
        spelling("is one pattern with spaces in it", "put commas between the patterns")
    } else {
        let help = "correct it, or remove it if those files are gone";
        Fault::warning(Code::GlobNoMatch, format!("the glob `{shown}` matches no file"), help)
    }
}

/// Reports a glob such as `app/[locale]/**` when a folder has that literal name.
fn bracketed(index: &Index<'_>, glob: &Glob, folder: &RepoPath) -> Option<Fault> {
    let written = &glob.written;
    if !written.contains('[') || written.contains("\\[") {
        return None;
    }
    let escaped = written.replace('[', "\\[").replace(']', "\\]");
    if !index.has_match(&Glob::new(&escaped).ok()?, folder) {
        return None;
    }
    let message = format!("a host reads the brackets in `{written}` as a set of letters, and misses that name");
    Some(Fault::warning(Code::GlobSpelling, message, format!("escape them, as in `{escaped}`, or use `*` there")))
}

/// Checks whether a glob is for ignored files. Build output and secrets are missing from a fresh clone, but a rule
/// about them is still valid.
fn is_for_ignored_files(subject: &Subject<'_>, glob: &Glob, folder: &RepoPath) -> bool {
    glob.examples().filter_map(RepoPath::new).map(|path| folder.join(path.as_str())).any(|path| {
        path.as_str().split('/').any(|name| name == "node_modules") || subject.exclusions.git_ignores(&path, false)
    })
}

/// Returns the line on which a glob is written, even in a list that spans several lines.
fn line_of(glob: &Glob, rule: &Rule, source: &str) -> usize {
    let keys = rule.front.fields.iter().filter(|field| SCOPING_KEYS.contains(&field.key.as_str()));
    let first = keys.map(|field| field.line).next().unwrap_or(1);
    let mut lines = source.lines().zip(1..rule.first_line).skip(first - 1);
    let is_it = |line: &str| line.trim().trim_start_matches("- ").trim_matches(['"', '\'', ',']) == glob.written;
    let own = lines.clone().find(|(line, _)| is_it(line));
    own.or_else(|| lines.find(|(line, _)| line.contains(&glob.written))).map_or(first, |(_, number)| number)
}
