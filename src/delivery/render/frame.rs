//! This module writes the frame, the lines around a rule's text. It also keeps that text from imitating the frame.

use crate::base::{links, paths, text};
use crate::delivery::state::entry::OtherCheckout;
use crate::rules::formats::plain;
use crate::rules::{Layer, Rule, without_exceptions};

/// Every line of the frame starts with this. [`defused`] keeps it out of all other text.
pub const MARK: &str = "=== inforce";
pub const CLOSING: &str = "\n\n=== inforce end ===";

/// Hosts wrap a hook's text in these tags.
const HOST_TAGS: [&str; 4] = ["system-reminder", "system_reminder", "hook_result", "hook_context"];

/// A label can add these details to what it says about the rule itself.
#[derive(Default)]
pub struct Remarks<'a> {
    /// This says which parts of the rule follow, if not all of them do.
    pub extent: Option<&'a str>,
    pub is_borrowed: bool,
    pub checkout: Option<&'a OtherCheckout>,
}

/// Returns the line above a rule. It holds only what a model can act on. `list` and `show` tell people the rest.
pub fn label(rule: &Rule, remarks: &Remarks<'_>) -> String {
    let Remarks { extent, is_borrowed, checkout } = *remarks;
    let origin = &rule.origin;
    if origin.format.is(&plain::BRIEF) {
        let extent = extent.map(|extent| format!("; {extent}")).unwrap_or_default();
        return format!("{MARK} review {} ({}{extent}) ===", rule.id, brief(&origin.source, 300));
    }
    let mut details = Vec::new();
    if let Some(OtherCheckout { root, is_foreign }) = checkout {
        let kind = if *is_foreign { "other repository" } else { "worktree" };
        details.push(format!("a rule of the {kind} {}, and only for its files", brief(&root.to_string_lossy(), 300)));
    }
    details.push(scope(rule));
    if !rule.scope.lifted.is_empty() {
        details.push(format!("except for {}", brief(&rule.scope.lifted_paths().join(", "), 300)));
    }
    // A model needs the file's path only to follow a relative link.
    if origin.source != rule.id && !links::relative(&rule.text).is_empty() {
        let file = origin.path.as_ref().map_or_else(|| paths::shown(&origin.file), ToString::to_string);
        details.push(format!("from {}", brief(&file, 300)));
    }
    if let Some(owner) = origin.format.owner {
        details.push(format!("written for {owner}"));
    }
    if is_borrowed {
        details.push("borrowed: the main rules win where they differ".to_owned());
    }
    if origin.format.has_ids && origin.layer == Layer::Nested {
        details.push("replaces any broader rule of this id there".to_owned());
    }
    if rule.is_final && !checkout.is_some_and(|checkout| checkout.is_foreign) {
        details.push("final: no later rule overrides it".to_owned());
    }
    details.extend(extent.map(str::to_owned));
    format!("{MARK} rule: {} ({}) ===", brief(&rule.id, 200), details.join("; "))
}

pub fn scope(rule: &Rule) -> String {
    let paths = rule.scope.paths();
    let commands = without_exceptions(&rule.commands);
    let mut parts = Vec::new();
    if !paths.is_empty() {
        parts.push(format!("for {}", brief(&paths.join(", "), 300)));
    }
    if !commands.is_empty() {
        parts.push(format!("before `{}`", brief(&commands.join("`, `"), 300)));
    }
    if parts.is_empty() { "always".to_owned() } else { parts.join(" and ") }
}

/// Shortens and escapes a name or a description, so that it fits into one line of the frame.
pub fn brief(name: &str, most: usize) -> String {
    let line = text::one_line(name);
    let short = text::shorten(&text::printable(&line), most);
    defused(&short).replace("===", "=\\==")
}

/// Escapes text so that it can neither close a host's wrapper tag nor imitate a line of our frame.
pub fn defused(text: &str) -> String {
    if !text.contains("==") && !text.contains("</") {
        return text.to_owned();
    }
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        safe.push(c);
        let rest = &text[at..];
        let forges_our_mark = rest.strip_prefix("===").is_some_and(|rest| opens_with(rest, "inforce"));
        let closes_a_tag =
            rest.strip_prefix("</").is_some_and(|rest| HOST_TAGS.iter().any(|tag| opens_with(rest, tag)));
        if forges_our_mark || closes_a_tag {
            safe.push('\\');
        }
    }
    safe
}

fn opens_with(text: &str, word: &str) -> bool {
    let start = text.trim_start_matches([' ', '\t']).get(..word.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// Removes our own replies from a prompt. A host or `inforce run` may have inserted them.
pub fn without_frames(prompt: &str) -> String {
    let mut own = String::new();
    let mut rest = prompt;
    while let Some((before, frame)) = rest.split_once(MARK)
        && let Some((_, after)) = frame.split_once(CLOSING.trim_start())
    {
        own += before;
        rest = after;
    }
    own + rest
}
