//! Reads one file's text as a rule, whatever its format.

use super::both_sides;
use crate::base::conflict::{self, Conflict};
use crate::base::text;
use crate::rules::checks::KINDS;
use crate::rules::frontmatter::{self, SCOPING_KEYS, Split};
use crate::rules::rule::Format;
use crate::rules::{Code, Fault, Help, Mode, Origin, Rule, Severity};

/// If one of these keys is repeated, its items are concatenated.
const ADDING_KEYS: [&str; 7] = ["forbid", "syntax", "commands", "needs", "via", "message", "branches"];

/// Parses a rule. Returns `None` if the text cannot be read, and adds the reason to `faults`.
pub fn read(id: String, origin: Origin, text: &str, faults: &mut Vec<Fault>) -> Option<Rule> {
    let source = origin.source.clone();
    let mut found = Vec::new();
    let rule = match conflict::find(text) {
        Some(conflict) => read_unmerged(id, origin, text, &conflict, &mut found),
        None => try_read(id, origin, text, &mut found),
    };
    let rule = rule.map_err(|fault| found.push(fault)).ok();
    faults.extend(found.into_iter().map(|fault| fault.in_file(&source)));
    rule
}

/// Reads a file that has merge conflict markers. If they are only in the body, it is still clear when the rule applies.
/// If they are in the frontmatter, the guards and checks of both sides stay in force, and any other rule is left out.
fn read_unmerged(
    id: String,
    origin: Origin,
    text: &str,
    conflict: &Conflict,
    faults: &mut Vec<Fault>,
) -> Result<Rule, Fault> {
    let fault = |until_then: &str| {
        let help = Help::new("resolve the conflict").until_then(until_then);
        Fault::error(Code::MergeConflict, "the file holds the markers of a merge conflict", help).at_line(conflict.line)
    };
    let reaches_frontmatter = |side: &String| match frontmatter::split(side) {
        Ok(split) => !split.front.fields.is_empty() && conflict.line <= split.closing_line,
        Err(_) => true,
    };
    if origin.format.read.is_none() || !conflict.sides.iter().any(reaches_frontmatter) {
        faults.push(fault("its text is delivered with the markers"));
        return try_read(id, origin, text, faults);
    }
    // We drop the faults of each side, because their line numbers would not match the file.
    let sides =
        conflict.sides.iter().filter_map(|side| try_read(id.clone(), origin.clone(), side, &mut Vec::new()).ok());
    let Some(rule) = sides.filter(|side| side.polices() && side.is_enforced()).reduce(both_sides::join) else {
        return Err(fault("this rule is not delivered"));
    };
    faults.push(fault("what either side guards or checks stays in force"));
    Ok(rule)
}

fn try_read(id: String, origin: Origin, text: &str, faults: &mut Vec<Fault>) -> Result<Rule, Fault> {
    let format = origin.format;
    let split = if format.read.is_some() { frontmatter::split(text)? } else { strip_keys(text) };
    let mut rule = Rule::plain(id, origin, split.body.to_owned());
    rule.front = split.front;
    rule.first_line = split.body_line;
    let Some(read_keys) = format.read else { return Ok(rule) };

    rule.description = rule.front.prose("description");
    for field in rule.front.fields.iter().filter(|field| !format.keys.contains(&field.key.as_str())) {
        if let Some(fault) = unknown_key(&field.key, format) {
            faults.push(fault.at_line(field.line));
        }
    }
    if rule.front.fields.is_empty() {
        look_for_lost_frontmatter(&rule, text, faults)?;
    }
    read_keys(&mut rule, faults)?;
    check_stray_line(&rule, faults)?;
    if format.has_ids {
        faults.extend(repeated_keys(&rule));
    }
    Ok(rule)
}

/// Strips the frontmatter in a format that ignores it. Only text that is clearly frontmatter is removed.
fn strip_keys(text: &str) -> Split<'_> {
    match frontmatter::split(text) {
        Ok(split) if split.front.stray_line.is_none() && frontmatter::opens_with_keys(text) => split,
        _ => frontmatter::whole(text),
    }
}

/// If a rule has no keys, looks for misplaced ones below an empty frontmatter, a title or a comment.
fn look_for_lost_frontmatter(rule: &Rule, text: &str, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    let is_second = rule.first_line > 1 && frontmatter::opens_with_keys(&rule.text);
    if is_second {
        let message = "an empty frontmatter stands above this one, and only the first counts";
        faults.push(Fault::warning(Code::FrontmatterTwice, message, "remove the empty one").at_line(rule.first_line));
    }
    let Some(line) = frontmatter::misplaced(text) else { return Ok(()) };
    let message = "this frontmatter is not at the top of the file";
    // In a host's own format, the host decides what such a file means.
    if rule.origin.format.has_ids {
        return Err(frontmatter::unreadable(line, message, "move it to line 1"));
    }
    if !is_second {
        let help = Help::new("move it to line 1").until_then("it is read as text");
        faults.push(Fault::warning(Code::FrontmatterMisplaced, message, help).at_line(line));
    }
    Ok(())
}

/// Reports a frontmatter line that is not a key. It may have been meant to narrow the rule, so a rule that would apply
/// everywhere without it is left out.
fn check_stray_line(rule: &Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    let Some(line) = rule.front.stray_line else { return Ok(()) };
    let message = "this line of the frontmatter is not `key: value`";
    let help = "correct it, or indent it under its key";
    let applies_everywhere = rule.mode == Mode::Automatic && rule.scope.globs.is_none();
    if applies_everywhere && rule.front.flag("alwaysApply") != Ok(Some(true)) {
        return Err(frontmatter::unreadable(line, message, help));
    }
    faults.push(Fault::warning(Code::FrontmatterUnreadable, message, help).at_line(line));
    Ok(())
}

/// Reports repeated keys, of which only the last value is used. The lists of a check are exempt, because their items
/// are concatenated.
fn repeated_keys(rule: &Rule) -> Vec<Fault> {
    let mut faults = Vec::new();
    for key in rule.origin.format.keys.iter().filter(|key| !ADDING_KEYS.contains(key)) {
        let Some(last) = rule.front.field(key) else { continue };
        let Some(lost) = rule.front.fields_named(key).find(|field| field.value != last.value) else { continue };
        let message = format!("`{key}` is set again on line {}, so this value is not used", last.line);
        let mut fault = Fault::warning(Code::KeyRepeated, message, "write the key once, with all of its values");
        if rule.polices() && !matches!(*key, "description" | "examples") {
            fault.severity = Severity::Error;
        }
        faults.push(fault.at_line(lost.line));
    }
    faults
}

/// Reports an unknown key. Other tools keep their own keys in these files, so outside our own format only a near miss
/// is reported.
fn unknown_key(key: &str, format: &Format) -> Option<Fault> {
    let own_scoping_key = format.keys.iter().copied().find(|known| SCOPING_KEYS.contains(known));
    let meant = match text::nearest(key, format.keys.iter().copied()) {
        None if SCOPING_KEYS.contains(&key) => own_scoping_key,
        None if format.has_ids && key.to_lowercase().starts_with("forbid") => Some("forbid"),
        nearest => nearest,
    };
    let help = match meant {
        Some(known) => format!("did you mean `{known}`?"),
        None if format.has_ids => format!("the keys are {}", format.keys.join(", ")),
        None => return None,
    };
    let mut fault = Fault::warning(Code::UnknownKey, format!("`{key}` means nothing in this kind of file"), help);
    // This is an error because the rule's author believes that a check is in force.
    if format.has_ids && meant.is_some_and(|key| key != "run" && KINDS.contains(&key)) {
        fault.severity = Severity::Error;
    }
    Some(fault)
}
