//! Adds a library to the settings, or takes one out.

use std::path::PathBuf;

use serde_json::json;

use super::pins::{self, Outcome, Pin};
use crate::base::{Error, Result, user};
use crate::cli::out::Out;
use crate::hosts::edit::{Plan, Purpose, Toml};
use crate::query::Site;
use crate::rules::Layer;
use crate::stack::library::{self, Library};
use crate::stack::lock::Lock;
use crate::stack::settings::{self, Listed};
use crate::stack::{self, Request, Stack, exceptions, source};

/// Adds a library. The files are changed last, so a library that cannot be fetched leaves no trace.
pub fn add(site: &Site, entry: &Listed, listed: &[Listed], outcome: &mut Outcome, out: &mut Out) -> Result<()> {
    let known = listed.iter().find(|known| known.source == entry.source && known.is_users == entry.is_users);
    check_new(entry, known)?;
    let mut plan = Plan::new(&site.user, &site.project.root);
    plan.toml(&settings_file(site, entry)?, Purpose::Settings, |config| {
        if known.is_none() {
            let mut table = json!({ "source": entry.source });
            if let Some(name) = &entry.git_ref {
                table["ref"] = json!(name);
            }
            config.push(&["library"], true, &table)?;
        }
        site.project_name.as_ref().map_or(Ok(()), |name| set_project(config, name))
    })?;
    let library = outcome.fetch(site, known.unwrap_or(entry), Pin::Keep, out)?;
    check_project(site, &library)?;
    pins::settle(site, &library, Pin::Keep)?;
    plan.apply(true)
}

fn check_new(entry: &Listed, known: Option<&Listed>) -> Result<()> {
    if entry.source.trim().is_empty() || entry.git_ref.as_ref().is_some_and(|name| name.trim().is_empty()) {
        return Err(
            Error::new("the source or the ref is empty").help("name a folder that holds `rules/`, or a git URL")
        );
    }
    if entry.has_credentials() {
        let message = format!("`{}` contains credentials, which others could read in the settings file", entry.source);
        return Err(Error::new(message).help(source::HOW_TO_SIGN_IN));
    }
    if entry.git_ref.is_none() {
        return Ok(());
    }
    if !source::is_url(&entry.source) {
        return Err(Error::new(format!("`{}` is a folder, so it has no branch or tag to follow", entry.source))
            .help("leave out `--ref`, or name the repository by a `file://` URL"));
    }
    if known.is_some_and(|known| known.git_ref != entry.git_ref) {
        return Err(Error::new(format!("the library `{}` was already added with a different ref", entry.source))
            .help("remove it first"));
    }
    Ok(())
}

/// Checks that the named project has a folder in a library, or an exception. Saving any other name would break every
/// later command.
fn check_project(site: &Site, added: &Library) -> Result<()> {
    let Some(name) = &site.project_name else { return Ok(()) };
    let Stack { mut libraries, mut rules, .. } = Stack::load(&site.project, &site.user, &Request::default());
    libraries.retain(|library| library.folder.is_some() && !library.is_behind);
    // The user's own settings apply in every project, so they cannot depend on this project's libraries.
    if added.entry.is_users {
        libraries.retain(|library| library.entry.is_users);
        rules.clear();
    }
    libraries.push(added.clone());
    rules.retain(|rule| rule.origin.layer == Layer::Repository);
    rules.extend(libraries.iter().flat_map(|library| stack::shared_rules_of(library, &site.user)));
    if exceptions::mention(&rules, name) {
        return Ok(());
    }
    library::project_folder(Some(name), &libraries).map(drop)
}

/// Replaces a single name. A list keeps its names, and gains this one at its end.
fn set_project(config: &mut Toml, name: &str) -> Result<()> {
    if let Some(names) = config.get(&["project"]).and_then(|item| item.as_array())
        && let Some(last) = names.iter().last().and_then(|last| last.span())
    {
        if !names.iter().any(|listed| listed.as_str() == Some(name)) {
            let mut text = config.text.clone();
            text.insert_str(last.end, &format!(", {}", toml_edit::Value::from(name)));
            *config = Toml::parse(text)?;
        }
        return Ok(());
    }
    if config.replace(&["project"], &json!(name))? {
        return Ok(());
    }
    // The key goes at the top, since a key below `[[library]]` would belong to that library.
    let ending = if config.text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = config.text.clone();
    let top = text.len() - text.trim_start_matches('\u{feff}').len();
    let gap = if text[top..].starts_with('[') { ending } else { "" };
    text.insert_str(top, &format!("project = {}{ending}{gap}", toml_edit::Value::from(name)));
    *config = Toml::parse(text)?;
    Ok(())
}

pub fn remove(site: &Site, entry: &Listed) -> Result<()> {
    let mut plan = Plan::new(&site.user, &site.project.root);
    plan.toml(&settings_file(site, entry)?, Purpose::Settings, |config| {
        let tables = config.get(&["library"]).and_then(settings::tables).unwrap_or_default();
        let mut sources = tables.iter().map(|table| table.get("source")?.as_str());
        match sources.position(|source| source == Some(&entry.unmasked)) {
            Some(position) => config.remove(&["library"], Some(position)),
            None => Ok(()),
        }
    })?;
    let mut lock = Lock::open(entry, &site.project.root, &site.user)?;
    if lock.pins.remove(&entry.unmasked).is_some() {
        lock.save()?;
    }
    plan.apply(true)
}

fn settings_file(site: &Site, entry: &Listed) -> Result<PathBuf> {
    if entry.is_users {
        user::needed(settings::user_file(&site.user))
    } else {
        settings::project_file(&site.project.root, settings::PROJECT_FILE)
    }
}
