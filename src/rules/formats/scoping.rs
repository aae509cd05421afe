//! Most formats share these steps for deciding when a rule applies.

use crate::base::text;
use crate::rules::glob::{self, Glob};
use crate::rules::{Code, Fault, Help, Mode, Rule, Scope, frontmatter};

/// A broken glob also takes work to parse, so this many of them use up a rule's size limit for globs.
const MAX_BROKEN: usize = 32;

/// Narrows a rule to the globs under `key`, and returns whether there were any.
pub fn scope_by(key: &str, rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<bool, Fault> {
    let written = rule.front.globs(key)?;
    if written.is_empty() {
        return Ok(false);
    }
    let line = rule.front.line(key);
    let mut globs = Vec::new();
    let mut size = 0;
    for pattern in &written {
        match Glob::new(pattern) {
            Ok(glob) => {
                size += glob.size();
                globs.push(glob);
            }
            Err(cause) => {
                let message = format!("the glob `{}` is broken: {cause}", text::shorten(pattern, 80));
                // Without its exception the rule would reach further than its author meant.
                if pattern.starts_with('!') {
                    return Err(frontmatter::unreadable(line, message, "correct it"));
                }
                size += glob::MAX_SIZE / MAX_BROKEN;
                let help = Help::new("correct it").until_then("it matches nothing");
                faults.push(Fault::error(Code::GlobBroken, message, help).at_line(line));
            }
        }
        if size > glob::MAX_SIZE {
            let message = format!("the globs under `{key}` pass the limit of 256 KiB, or too many of them are broken");
            return Err(frontmatter::unreadable(line, message, "use fewer and wider globs"));
        }
    }
    rule.scope = Scope::new(rule.origin.folder.clone(), Some(globs));
    Ok(true)
}

/// Makes a rule on-demand if it has a description, and manual otherwise. The model needs a description to pick the
/// rule.
pub fn on_request(rule: &mut Rule) {
    rule.mode = if rule.description.is_some() { Mode::OnDemand } else { Mode::Manual };
}

/// Narrows a rule whose trigger requires globs. If it has none, the rule becomes manual and gets a warning.
pub fn require_globs(key: &str, rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    if !scope_by(key, rule, faults)? {
        rule.mode = Mode::Manual;
        let message = "the rule is for some paths, but names none";
        let help = Help::new(format!("list them under `{key}`")).until_then("the rule is manual");
        faults.push(Fault::warning(Code::GlobMissing, message, help).at_line(rule.front.line(key)));
    }
    Ok(())
}
