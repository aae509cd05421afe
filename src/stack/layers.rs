//! Reads the layers that are broader than the project: libraries, and the user's own rules.

use std::path::Path;

use super::exclude::Exclusions;
use super::library::{self, Library};
use super::reader::{Bounds, Reader};
use super::rule_file;
use super::tree::Tree;
use crate::base::{Error, User, files};
use crate::rules::formats::{own, plain};
use crate::rules::{Fault, Layer, Origin, Rule};

/// Reads one part of a library. `part` is either `rules` or the folder of one project.
pub fn read_library(reader: &mut Reader<'_>, library: &Library, part: &str, layer: Layer) {
    let Some(within) = library.exclusions(reader.user) else { return };
    let name = &library.entry.source;
    let source = format!("{}/{part}", name.trim_end_matches('/'));
    read_own_format(reader, &within.root.join(part), &source, layer, Bounds::Folder(&within, name));
}

/// Reads the folders of these projects in every library but the managed ones.
///
/// Returns the names that no library has a folder for, each with
/// its error.
pub fn read_projects<'n>(reader: &mut Reader<'_>, names: &'n [String], libraries: &[Library]) -> Vec<(&'n str, Error)> {
    let mut unknown = Vec::new();
    for (at, name) in names.iter().enumerate() {
        if names[at + 1..].contains(name) {
            continue;
        }
        match library::project_folder(Some(name), libraries) {
            Ok(Some(folder)) => {
                for library in libraries.iter().filter(|library| library.managed.is_none()) {
                    read_library(reader, library, &folder, Layer::Project);
                }
            }
            Ok(None) => {}
            Err(error) => unknown.push((name.as_str(), error)),
        }
    }
    unknown
}

/// Returns the faults in all of a library's rules, including those for every project. `of_checks` finds the faults in
/// one rule's checks.
pub fn faults_of_library(library: &Library, user: &User, of_checks: fn(&Rule) -> Vec<Fault>) -> Vec<Fault> {
    let (rules, mut faults) = read_alone(library, user);
    faults.extend(rules.iter().flat_map(of_checks));
    faults
}

/// Returns the rules that a library gives to every project.
pub fn shared_rules_of(library: &Library, user: &User) -> Vec<Rule> {
    let (mut rules, _) = read_alone(library, user);
    rules.retain(|rule| rule.origin.layer == Layer::Tenant);
    rules
}

fn read_alone(library: &Library, user: &User) -> (Vec<Rule>, Vec<Fault>) {
    let Some(folder) = &library.folder else { return Default::default() };
    let exclusions = Exclusions::of_folder(folder, user).of_export();
    let mut reader = Reader::new(&exclusions, user, Vec::new());
    for (part, layer) in library::parts(folder) {
        read_library(&mut reader, library, &part, layer);
    }
    reader.finish()
}

pub fn read_users_rules(reader: &mut Reader<'_>) {
    let user = reader.user;
    if let Some(file) = user.home().map(|home| home.join(".agents/AGENTS.md"))
        && file.symlink_metadata().is_ok()
    {
        let source = user.abbreviate(&file);
        let origin = Origin::outside(Layer::Operator, source.clone(), files::resolve(&file), &plain::AGENTS);
        rule_file::read(reader, source, origin, Bounds::None);
    }
    if let Some(folder) = user.config().map(|config| config.join("rules")) {
        read_own_format(reader, &folder, &user.abbreviate(&folder), Layer::Operator, Bounds::None);
    }
}

fn read_own_format(reader: &mut Reader<'_>, folder: &Path, source: &str, layer: Layer, bounds: Bounds<'_>) {
    if folder.symlink_metadata().is_err() {
        return;
    }
    let Some(real) = reader.follow(folder, source, bounds) else { return };
    let is_linked = real != folder && !matches!(bounds, Bounds::None);
    let tree = Tree { folder: &real, source, format: &own::RULES, bounds, is_linked, is_nested: false };
    for file in tree.files(reader) {
        let origin = Origin::outside(layer, format!("{source}/{}", file.name), file.real, &own::RULES);
        rule_file::read(reader, rule_file::own_id(&file.name), origin, bounds);
    }
}
