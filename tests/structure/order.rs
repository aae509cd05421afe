//! Each folder of `src/` uses only those below it.

use std::collections::BTreeSet;

use crate::source::Source;

/// The rows list the folders from the top down. Those in one row may use each other, as long as that makes no circle.
const ROWS: [&[&str]; 15] = [
    &["testing"],
    &["cli"],
    &["probe", "lint", "verify", "export", "skills", "worker", "fleet", "mcp"],
    &["trial"],
    &["query"],
    &["hook"],
    &["hosts"],
    &["ledger"],
    &["delivery"],
    &["checks"],
    &["effects"],
    &["stack"],
    &["rules"],
    &["repo"],
    &["base"],
];

fn row(folder: &str) -> usize {
    let found = ROWS.iter().position(|row| row.contains(&folder));
    found.unwrap_or_else(|| panic!("give `{folder}` a row, here and in ARCHITECTURE.md"))
}

fn upward_uses(source: &Source) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for usage in source.usages() {
        let Some(own) = usage.from.first() else { continue };
        let mut passed = usage.route.iter().filter_map(|module| module.first());
        if passed.any(|folder| row(folder) < row(own)) {
            found.insert(format!("{} uses {}", usage.from.join("/"), usage.written));
        }
    }
    found
}

#[test]
fn no_folder_uses_one_above_it() {
    let source = Source::of_this_crate();
    for folder in source.top_level() {
        row(folder);
    }
    assert_eq!(upward_uses(&source), BTreeSet::new());
}

#[test]
fn a_use_from_below_is_found_in_code_and_not_in_a_comment_or_a_string() {
    let source = Source::new([
        ("src/cli/mod.rs", "use crate::base::Error;"),
        ("src/base/mod.rs", "/// See [`crate::cli::A`].\nconst B: &str = \"crate::cli::B\";"),
        ("src/base/text.rs", "fn f() { println!(\"{}\", crate::cli::C); }"),
    ]);
    assert_eq!(Vec::from_iter(upward_uses(&source)), ["base/text uses crate::cli::C"]);
}
