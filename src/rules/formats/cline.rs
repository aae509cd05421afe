//! Reads `.clinerules/` and `.cline/rules/`. A rule applies to its `paths`, or always if the key is absent. An empty
//! list switches the rule off.

use super::{Format, Layout, scope_by};
use crate::rules::frontmatter::Value;
use crate::rules::{Fault, Mode, Rule};

const fn rules(folder: &'static str, skip: &'static [&'static str]) -> Format {
    Format {
        layout: Layout::Tree { folder, endings: &[".md", ".txt"], skip },
        owner: Some("cline"),
        keys: &["paths", "description"],
        read: Some(read),
        ..Format::PLAIN
    }
}

pub static RULES: Format = rules(".clinerules", &["workflows", "hooks", "skills"]);
pub static DOT_CLINE_RULES: Format = rules(".cline/rules", &[]);

fn read(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    let has_globs = scope_by("paths", rule, faults)?;
    let is_list = rule.front.field("paths").is_some_and(|field| matches!(field.value, Value::List(_)));
    if is_list && !has_globs {
        rule.mode = Mode::Manual;
    }
    Ok(())
}
