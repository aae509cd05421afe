//! The files and subfolders of one folder never depend on each other in a cycle.
//!
//! `source.rs` says what a use is. A subfolder counts as one member, with the uses of all its files.
//! A `mod.rs` declares its files and holds the types that they share, so it both uses them and is
//! used by them. What it defines itself therefore counts only between the folders of `src/`.

use std::collections::{BTreeMap, BTreeSet};

use crate::source::Source;

/// This maps each member to the members of the same folder that it uses, each with one path that shows the use.
type Uses = BTreeMap<String, BTreeMap<String, String>>;

fn uses_between_members(source: &Source) -> Uses {
    let mut uses = Uses::new();
    for usage in source.usages() {
        let Some(to) = usage.route.last() else { continue };
        let Some(fork) = usage.from.iter().zip(to).position(|(ours, theirs)| ours != theirs) else { continue };
        if fork > 0 && source.is_folder(to) {
            continue;
        }
        let used = uses.entry(usage.from[..=fork].join("/")).or_default();
        used.entry(to[..=fork].join("/")).or_insert(usage.written);
    }
    uses
}

fn leads_to(uses: &Uses, start: &str, goal: &str) -> bool {
    let mut met = BTreeSet::new();
    let mut todo = vec![start];
    while let Some(member) = todo.pop() {
        if met.insert(member)
            && let Some(used) = uses.get(member)
        {
            todo.extend(used.keys().map(String::as_str));
        }
    }
    met.contains(goal)
}

/// Returns each use that is part of a cycle.
fn circular_uses(source: &Source) -> Vec<String> {
    let uses = uses_between_members(source);
    let mut found = Vec::new();
    for (from, used) in &uses {
        for (to, written) in used {
            if leads_to(&uses, to, from) {
                found.push(format!("{from} -> {to}: {written}"));
            }
        }
    }
    found
}

#[test]
fn no_folder_holds_a_circle() {
    let found = circular_uses(&Source::of_this_crate());
    assert!(found.is_empty(), "these uses form circles:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_a_re_export_and_a_subfolder() {
    let source = Source::new([
        ("src/x/mod.rs", "pub use self::a::{A as Renamed}; pub struct Shared;"),
        ("src/x/a.rs", "use super::{Shared, b::inner::{self}};"),
        ("src/x/b/mod.rs", "pub struct B;"),
        ("src/x/b/inner.rs", "fn f() { crate::x::c::g(); }"),
        ("src/x/c.rs", "use super::{Renamed, b::B};"),
        ("src/x/d.rs", "use super::{Shared, a};"),
    ]);
    let expected = ["x/a -> x/b: super::b::inner", "x/b -> x/c: crate::x::c::g", "x/c -> x/a: super::Renamed"];
    assert_eq!(circular_uses(&source), expected);
}
