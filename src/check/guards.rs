//! Guards that do not say what they guard. A nested one is about its folder, and needs no more.

use super::Subject;
use crate::rules::{Fault, Mode, Rule};

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let fault = |rule: &&Rule| {
        let result = match rule.mode {
            _ if rule.guard.is_none() || rule.scope.globs.is_some() => return None,
            Mode::Automatic if rule.scope.is_everywhere() && rule.front.field("paths").is_none() => {
                "stops every write in the project"
            }
            Mode::Manual if rule.front.field("when").is_none() => "protects nothing",
            _ => return None,
        };
        let (message, help) =
            (format!("the guard has no `paths`, so it {result}"), "list what it protects under `paths`");
        Some(
            Fault::warning("guard-without-paths", message, help)
                .in_file(&rule.origin.source)
                .at_line(rule.front.line("write")),
        )
    };
    subject.rules.iter().filter_map(fault).collect()
}
