//! Reads `.github/instructions/`. `applyTo` lists a rule's globs, and a rule without globs is never automatic.

use super::{Format, Layout, on_request, scope_by};
use crate::rules::Mode;

/// `excludeAgent` uses these names for the agent that writes code. The first is the current name, and the second the
/// old one.
const CODING_AGENT: [&str; 2] = ["cloud-agent", "coding-agent"];

pub static INSTRUCTIONS: Format = Format {
    layout: Layout::Tree { folder: ".github/instructions", endings: &[".instructions.md"], skip: &[] },
    owner: Some("copilot"),
    keys: &["applyTo", "paths", "description", "excludeAgent", "name"],
    read: Some(|rule, faults| {
        // Copilot CLI 1.0 also takes Claude Code's key here.
        if !scope_by("applyTo", rule, faults)? && !scope_by("paths", rule, faults)? {
            on_request(rule);
        }
        if rule.front.list("excludeAgent")?.iter().any(|agent| CODING_AGENT.contains(&agent.as_str())) {
            rule.mode = Mode::Manual;
        }
        Ok(())
    }),
    ..Format::PLAIN
};
