//! Builds the messages that tell the user what an export cannot do or would break.

use super::carrier::Shell;
use super::change::Draft;
use super::choose::{Names, Way};
use super::trial::{self, Loads, Trial};
use crate::base::text::series;
use crate::base::{Error, Result, User};
use crate::hosts::recipients::{self, Recipient, title};
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::rules::copy::{self, Holder, Marked};
use crate::rules::formats::plain;
use crate::stack::Stack;
use crate::stack::exclude::Exclusions;

/// This is a file that a host loads today, but would stop loading if we added a new file.
pub struct Hidden {
    host: &'static Recipient,
    file: RepoPath,
}

/// This records what one host loads when it starts in one folder.
struct Start {
    host: &'static Recipient,
    folder: RepoPath,
    loads: Loads,
}

/// Returns what every host loads in each start folder. All hosts count, because a teammate may use one that the export
/// is not for.
fn starts(trial: &Trial, stack: &Stack) -> Vec<Start> {
    let mut starts = Vec::new();
    for folder in trial::start_folders(stack) {
        for host in recipients::ALL.iter() {
            starts.push(Start { host, loads: trial.at_start(host, &folder), folder: folder.clone() });
        }
    }
    starts
}

pub fn hidden_by(new: &Shell, trial: &Trial, stack: &Stack) -> Result<Option<Hidden>> {
    let before = starts(trial, stack);
    let after = trial.with(&[(new, trial::SAMPLE)], || starts(trial, stack))?;
    for (before, after) in before.iter().zip(&after) {
        let lost = before.loads.iter().find(|(file, text)| !after.loads.contains_key(file) && !text.trim().is_empty());
        if let Some((file, _)) = lost {
            return Ok(Some(Hidden { host: before.host, file: file.clone() }));
        }
    }
    Ok(None)
}

/// Builds the error for a new file that would hide an existing one. `who` needs the new file, and `way_out` comes from
/// [`without`].
pub fn would_hide(who: &str, new: &RepoPath, hidden: &Hidden, way_out: &str) -> Error {
    let Hidden { host: other, file } = hidden;
    let message = format!("{who} needs a new {new}, which would hide {file} from {}", other.title);
    let twin = file.parent().join(new.name());
    let remedy = format!("let both names lead to one file, with `ln -s {} {twin}`", file.name());
    Error::new(message).in_file(file.as_str()).help(format!("{remedy}{way_out}; nothing was changed"))
}

pub fn unreachable(host: &str, way_out: &str) -> Error {
    let block = plain::AGENTS.locations()[0];
    let message = format!("{} loads none of the files that an export writes, in this project", title(host));
    let remedy = format!("have it load {block}, saved as UTF-8: by a link, an import or its settings");
    Error::new(message).help(format!("{remedy}{way_out}; nothing was changed"))
}

/// Returns the end of a help text, which says how to export without a host that cannot be served.
pub fn without(host: &str, earlier_hosts: &Names, reached: &Names) -> String {
    if earlier_hosts.contains(host) {
        return format!("; or leave it out, with `inforce export --remove {host}`");
    }
    if reached.is_empty() {
        return String::new();
    }
    format!("; or leave it out, with `inforce export {}`", Vec::from_iter(reached.iter().copied()).join(" "))
}

pub fn on_strays(rule: &Rule, ways: &[Way]) -> Option<Error> {
    let readers: Names = ways.iter().flat_map(|way| way.readers.iter().copied()).collect();
    let strays: Vec<String> = readers.into_iter().filter(|host| !recipients::is_for(rule, host)).map(title).collect();
    if strays.is_empty() {
        return None;
    }
    let message = format!("the copy of `{}` also reaches {}, which it is not for", rule.id, series(strays, "and"));
    let help = "no file reaches only the hosts that it is for, so the copy names them";
    Some(Error::new(message).in_file(&rule.origin.source).help(help))
}

/// Tests the finished files in this checkout, and warns about text that would not be loaded. For each draft, `readers`
/// lists the hosts that should load it at the start.
pub fn on_arrival(drafts: &[Draft], readers: &[Names], trial: &Trial, stack: &Stack) -> Result<Vec<Error>> {
    // The first mark names the hosts, so we list all of them to test its greatest possible length.
    let hosts: Vec<String> = recipients::ALL.iter().map(|host| host.name.to_owned()).collect();
    let block = |draft: &Draft| Marked { hosts: hosts.clone(), holder: Holder::Created, parts: draft.parts.clone() };
    let blocks: Vec<String> = drafts.iter().map(|draft| block(draft).written()).collect();
    let files: Vec<(&Shell, &str)> =
        drafts.iter().zip(&blocks).map(|(draft, block)| (&draft.shell, &**block)).collect();
    let before = starts(trial, stack);
    let after = trial.with(&files, || starts(trial, stack))?;

    let mut warnings = Vec::new();
    for start in after.iter().filter(|start| start.folder.is_root()) {
        for (draft, _) in drafts.iter().zip(readers).filter(|(_, readers)| readers.contains(start.host.name)) {
            let loaded = start.loads.get(&trial.resolve(&draft.shell.path));
            warnings.extend(on_missing(draft, start.host, loaded));
        }
    }
    for (before, after) in before.iter().zip(&after) {
        for (file, text) in &before.loads {
            if after.loads.get(file).map_or(0, String::len) < text.len() {
                let title = before.host.title;
                let message = format!("with the copies, {title} has no room for all of this file");
                let help = "give the longest exported rules `paths`, or `when: on-demand`";
                let warning = Error::new(message).in_file(file.as_str()).help(help);
                if !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
        }
    }
    Ok(warnings)
}

fn on_missing(draft: &Draft, host: &Recipient, loaded: Option<&String>) -> Option<Error> {
    let (title, path) = (host.title, draft.shell.path.as_str());
    let Some(loaded) = loaded else {
        let message = format!("{title} does not load this file in this checkout");
        let help = "a personal or git-ignored file stands in its place; a clone without that file gets the copies";
        return Some(Error::new(message).in_file(path).help(help));
    };
    let cut = draft.parts.iter().skip(1).filter(|part| !loaded.contains(&part.body));
    let names: Vec<String> = cut
        .map(|part| part.of.as_ref().map_or("the list of rules to read".to_owned(), |key| format!("`{}`", key.id)))
        .collect();
    if names.is_empty() {
        return None;
    }
    if loaded.contains(copy::END) {
        let message = format!("{title} takes a word with `@` for an import, and so garbles {}", series(names, "and"));
        return Some(Error::new(message).in_file(path).help("put such words in backticks, in the rule itself"));
    }
    let message = format!("{title} cuts this file at its cap, and so misses {}", series(names, "and"));
    Some(Error::new(message).in_file(path).help("shorten the file, or give the longest rules `paths`"))
}

pub fn on_ignored(drafts: &[Draft], stack: &Stack, user: &User) -> Option<Error> {
    let exclusions = Exclusions::new(&stack.project.root, &stack.project.start, user, &[]);
    let paths = drafts.iter().map(|draft| &draft.shell.path);
    let ignored: Vec<String> =
        paths.filter(|path| exclusions.git_ignores(path, false)).map(RepoPath::to_string).collect();
    if ignored.is_empty() {
        return None;
    }
    let message = format!("git ignores {}, so no teammate or cloud agent gets that", series(ignored, "and"));
    Some(Error::new(message).help("make an exception in .gitignore, or use `git add --force`"))
}
