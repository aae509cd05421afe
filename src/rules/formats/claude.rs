//! Reads `.claude/rules/` and Qwen Code's copy of the format. A rule applies to its `paths`, or always if it has none.

use super::{Format, Layout, scope_by};

const fn rules(folder: &'static str, owner: &'static str) -> Format {
    Format {
        layout: Layout::Tree { folder, endings: &[".md"], skip: &[] },
        owner: Some(owner),
        keys: &["paths", "description"],
        read: Some(|rule, faults| scope_by("paths", rule, faults).map(drop)),
        ..Format::PLAIN
    }
}

pub static RULES: Format = Format { is_main: true, ..rules(".claude/rules", "claude") };
pub static QWEN_RULES: Format = rules(".qwen/rules", "qwen");

/// A file that the `include` setting names is read in the same way.
pub static INCLUDED: Format = Format { layout: Layout::Elsewhere, owner: None, ..rules("", "") };
