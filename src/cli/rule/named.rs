//! Finds the rule that `rule test` or `rule try` is given, by its id or by the path of its file.

use std::path::Path;

use crate::base::{Error, Result, files, paths};
use crate::checks;
use crate::query::Site;
use crate::rules::formats::{self, own};
use crate::rules::{Fault, Layer, Origin, Rule};
use crate::stack::{Stack, library};

/// Returns the rule with this id or file. The faults of a file that is not in the stack are added to it.
pub fn one(name: &str, stack: &mut Stack, site: &Site) -> Result<Rule> {
    let written = site.user.expand(name, &site.project.start_folder());
    let is_a_path = name.ends_with(".md");
    if !is_a_path || !written.is_file() {
        return stack.find(name).cloned().map_err(|error| why_not_found(name, stack).unwrap_or(error));
    }
    let file = files::resolve(&written);
    match stack.rules.iter().find(|rule| rule.origin.file == file && rule.origin.format.has_ids) {
        Some(rule) => Ok(rule.clone()),
        None => read(name, &file, &mut stack.faults),
    }
}

/// Works like [`one`], but returns each rule with that id. A library's projects may each have one.
pub fn all(name: &str, stack: &mut Stack, site: &Site) -> Result<Vec<Rule>> {
    let namesakes: Vec<Rule> = stack.rules.iter().filter(|rule| rule.id == name).cloned().collect();
    if namesakes.len() > 1 { Ok(namesakes) } else { Ok(vec![one(name, stack, site)?]) }
}

/// Returns the errors that keep one of a rule's checks from acting.
pub fn errors(rule: &Rule, stack: &Stack) -> Vec<Fault> {
    let mut faults: Vec<Fault> = stack.faults.iter().filter(|it| it.file == rule.origin.source).cloned().collect();
    faults.retain(|fault| !fault.code.is_about_import());
    faults.extend(checks::faults(rule));
    faults.retain(Fault::is_error);
    faults
}

/// A file that cannot be read is not among the rules, but its fault says more than "there is no such rule".
fn why_not_found(id: &str, stack: &Stack) -> Option<Error> {
    let ending = format!("/{id}.md");
    let fault = stack.faults.iter().find(|fault| fault.is_error() && fault.file.ends_with(&ending));
    let no_file = || Error::new("there is no such rule file").in_file(id).help("check the path, or give a rule's id");
    fault.map(Fault::to_error).or_else(|| (id.ends_with(".md") && id.contains(['/', '\\'])).then(no_file))
}

fn read(name: &str, file: &Path, faults: &mut Vec<Fault>) -> Result<Rule> {
    let text = files::read_text(file)?.unwrap_or_default();
    let origin = Origin::outside(Layer::Tenant, name.to_owned(), file.to_owned(), &own::RULES);
    let mut found = Vec::new();
    let Some(rule) = formats::read(id_of(file), origin, &text, &mut found) else {
        return Err(found.last().map_or_else(|| Error::new("this is not a rule").in_file(name), Fault::to_error));
    };
    faults.extend(found);
    Ok(rule)
}

/// Returns the id that a file has in its library, so that the comments which exempt a line from it count.
fn id_of(file: &Path) -> String {
    let holds_rules = |folder: &&Path| {
        folder.ends_with(library::RULES) || folder.parent().is_some_and(|above| above.ends_with(library::PROJECTS))
    };
    let folder = file.ancestors().skip(1).find(holds_rules).or(file.parent()).unwrap_or(file);
    paths::shown(&file.strip_prefix(folder).unwrap_or(file).with_extension(""))
}
