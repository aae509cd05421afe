//! Drops the fault about a forbidden import when an `include` entry delivers the imported file.

use std::path::Path;

use crate::base::{User, files};
use crate::rules::{Fault, Rule, imports};

pub fn forgive(faults: &mut Vec<Fault>, rules: &[Rule], user: &User) {
    faults.retain(|fault| !fault.code.is_barred_import() || !is_included(fault, rules, user));
}

fn is_included(fault: &Fault, rules: &[Rule], user: &User) -> bool {
    let Some(importer) = rules.iter().find(|rule| rule.origin.source == fault.file) else { return false };
    let folder = importer.origin.file.parent().unwrap_or(Path::new(""));
    let tokens = imports::tokens(&importer.text);
    let Some(token) = tokens.iter().find(|token| fault.message.contains(&format!("`{}`", token.written()))) else {
        return false;
    };
    let file = files::resolve(&user.expand(&token.target, folder));
    rules.iter().any(|rule| rule.is_included && rule.origin.file == file)
}
