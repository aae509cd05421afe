//! Plans the changes to one host's files for administrators. Install and uninstall share one description of them.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use super::super::edit::PathPart::{self, Index, Key};
use super::super::edit::{Found, Json, Plan, Purpose, Toml};
use super::super::entries::{self, Items, Seed};
use super::super::program::Program;
use super::{Format, Managed, Switch, Tree, plugin_list};
use crate::base::Result;
use crate::hosts::Host;

/// [`Found::added`] has these names for a pin that we set, and for the TOML table that we made for it.
const PIN: &str = "pin";
const PIN_TABLE: &str = "pin table";

/// Says what to do about the setting that keeps users from turning hooks off.
#[derive(Clone, Copy)]
enum Pinning<'a> {
    Add(&'a Switch),
    Remove(&'a Switch),
    Leave,
}

/// Plans to make a host's managed entries call `program`, or to remove them if that is `None`. Returns the program
/// that they called before.
pub fn plan_host(plan: &mut Plan, host: &Host, tree: &Tree, program: Option<&Program>) -> Result<Option<Program>> {
    let Some(managed) = host.managed else { return Ok(None) };
    let Some(folder) = tree.folder(managed.folder) else { return Ok(None) };
    let file = folder.join(managed.file);
    let pinning = match (managed.pin(), program) {
        (Some(pin), None) => Pinning::Remove(pin),
        (Some(pin), Some(_)) if managed.contrary_policy(tree).is_none() => Pinning::Add(pin),
        _ => Pinning::Leave,
    };
    let mut installed = None;
    match managed.format {
        Format::Json { comments, is_versioned, items } => {
            plan.json(&file, Purpose::Hooks, comments, |json, found| {
                let seed = is_versioned.then(|| Seed { key: "version", value: json!(1) });
                installed = entries::set_all(json, found, host.name(), &program.map(items).unwrap_or_default(), seed)?;
                pin_in_json(json, found, pinning)
            })?
        }
        Format::Toml { items } => plan.toml_with_record(&file, Purpose::Hooks, |toml, found| {
            installed = set_groups(toml, host.name(), &program.map(items).unwrap_or_default())?;
            pin_in_toml(toml, &mut found.added, pinning)
        })?,
        Format::Plugin { source, program_of } => {
            installed = plan.own_file(&folder.join(Managed::PLUGIN_FILE), program.map(source), program_of)?;
            let name = tree.final_path(&folder.join(Managed::PLUGIN_FOLDER));
            list_plugin(plan, &file, &name, program.is_some())?;
        }
    }
    Ok(installed)
}

/// Returns our entries and our pin as a document of their own, for an administrator to paste into a console.
pub fn document(managed: &Managed, host: &str, tree: &Tree, program: &Program) -> Result<String> {
    let pinning = managed.pin().map_or(Pinning::Leave, Pinning::Add);
    match managed.format {
        Format::Json { items, .. } => Ok(json!({ "hooks": entries::hooks_object(items(program)) }).to_string()),
        Format::Toml { items } => {
            let mut toml = Toml::parse(String::new())?;
            set_groups(&mut toml, host, &items(program))?;
            pin_in_toml(&mut toml, &mut BTreeSet::new(), pinning)?;
            Ok(toml.text)
        }
        Format::Plugin { .. } => {
            let folder = tree.folder(managed.folder).unwrap_or_default().join(Managed::PLUGIN_FOLDER);
            Ok(json!({ "plugin": [tree.final_path(&folder)] }).to_string())
        }
    }
}

fn list_plugin(plan: &mut Plan, config: &Path, name: &str, is_wanted: bool) -> Result<()> {
    plan.json(config, Purpose::Hooks, true, |json, found| {
        let key = json.get(&[]).map_or("plugin", plugin_list);
        let listed = json.get(&[Key(key)]).and_then(Value::as_array);
        match listed.and_then(|items| items.iter().position(|item| item == name)) {
            None if is_wanted => {
                found.note(json, &[Key(key)]);
                json.push(&[Key(key)], None, name.into())
            }
            Some(index) if !is_wanted => {
                json.remove(&[Key(key), Index(index)])?;
                found.tidy(json, &[Key(key)])
            }
            _ => Ok(()),
        }
    })
}

/// Makes `wanted` our only groups in a TOML file. Returns the program that our previous groups called.
fn set_groups(toml: &mut Toml, host: &str, wanted: &Items) -> Result<Option<Program>> {
    let settings: Value = toml_edit::de::from_str(&toml.text).unwrap_or_default();
    let mut ours = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
            // We write the handlers inline. A group with tables of its own is someone else's, whatever it calls.
            let handlers = toml.get(&["hooks", event]).and_then(|list| list.get(index)?.get("hooks"));
            let is_inline = handlers.is_some_and(toml_edit::Item::is_array);
            let handlers = group["hooks"].as_array().into_iter().flatten();
            let programs: Option<Vec<Program>> = handlers.map(|handler| entries::program_of(handler, host)).collect();
            if is_inline && let Some(program) = programs.and_then(|mut programs| programs.pop()) {
                ours.push((event.as_str(), index, group, program));
            }
        }
    }
    let installed = ours.first().map(|(.., program)| program.clone());
    let is_there = |(event, item): &(&str, Value)| ours.iter().any(|old| old.0 == *event && old.2 == item);
    if ours.len() == wanted.len() && wanted.iter().all(is_there) {
        return Ok(installed);
    }
    for (event, index, ..) in ours.iter().rev() {
        toml.remove(&["hooks", event], Some(*index))?;
    }
    for (event, group) in wanted {
        toml.push(&["hooks", event], true, group)?;
    }
    Ok(installed)
}

/// Sets or removes the pin. A value that the administrator has set is never changed or removed.
fn pin_in_json(json: &mut Json, found: &mut Found, pinning: Pinning<'_>) -> Result<()> {
    let (Pinning::Add(pin) | Pinning::Remove(pin)) = pinning else { return Ok(()) };
    let path: Vec<PathPart<'_>> = pin.keys[0].split('.').map(Key).collect();
    let [above @ .., Key(key)] = &path[..] else { return Ok(()) };
    match pinning {
        Pinning::Add(_) if json.get(&path).is_none() => {
            found.added.insert(PIN.to_owned());
            found.note(json, above);
            json.push(above, Some(key), pin.on.into())
        }
        Pinning::Remove(_) if found.added.contains(PIN) && json.get(&path) == Some(&pin.on.into()) => {
            json.remove(&path)?;
            found.tidy(json, above)
        }
        _ => Ok(()),
    }
}

/// Does in a TOML file what [`pin_in_json`] does.
fn pin_in_toml(toml: &mut Toml, added: &mut BTreeSet<String>, pinning: Pinning<'_>) -> Result<()> {
    let (Pinning::Add(pin) | Pinning::Remove(pin)) = pinning else { return Ok(()) };
    let Some((table, key)) = pin.keys[0].split_once('.') else { return Ok(()) };
    let value_of = |name: &str| toml.get(&name.split('.').collect::<Vec<_>>()).map(toml_edit::Item::as_bool);
    match pinning {
        Pinning::Add(_) if pin.keys.iter().all(|name| value_of(name).is_none()) => {
            added.insert(PIN.to_owned());
            // The table may go by another name, and the host refuses a file that has both.
            let tables = pin.keys.iter().filter_map(|name| Some(name.split_once('.')?.0));
            let table = tables.into_iter().find(|table| toml.get(&[table]).is_some()).unwrap_or(table);
            if toml.add_member(table, key, &pin.on.into())? {
                added.insert(PIN_TABLE.to_owned());
            }
            Ok(())
        }
        Pinning::Remove(_) if added.contains(PIN) => {
            let ours = pin.keys.iter().find(|name| value_of(name) == Some(Some(pin.on)));
            let Some((table, key)) = ours.and_then(|name| name.split_once('.')) else { return Ok(()) };
            toml.remove_member(table, key, added.contains(PIN_TABLE))
        }
        _ => Ok(()),
    }
}
