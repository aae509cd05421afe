//! Edits our entries in the lists under a settings file's `hooks` key, which is where most hosts keep them.

use serde_json::{Value, json};

use super::edit::PathPart::{Index, Key};
use super::edit::{Found, Json};
use super::program::{self, Program, Shell};
use super::wrappers;
use crate::base::Result;
use crate::hosts::shared::hooks::protocol::{Hook, Protocol};

/// A hook times out after this many seconds. It normally takes milliseconds, so this allows for an overloaded machine.
pub const TIMEOUT: u64 = 20;

/// Pairs each event with the one item that we add to its list.
pub type Items = Vec<(&'static str, Value)>;

/// A settings file must have this member next to `hooks`. The file's version is one example.
pub struct Seed {
    pub key: &'static str,
    pub value: Value,
}

/// Returns the command line of an event's first entry.
pub fn command(program: &Program, shell: Shell, host: &str, hook: &Hook) -> String {
    line(program, shell, host, hook.name)
}

/// Returns a hook's command line, in which `arguments` follows the host's name.
fn line(program: &Program, shell: Shell, host: &str, arguments: &str) -> String {
    wrappers::fitted(&program.hook(shell, &format!("{host} {arguments}")), host)
}

/// Builds a group in Claude Code's format for each of a host's events. `adjust` adds the host-specific fields.
pub fn groups(
    protocol: &Protocol,
    program: &Program,
    shell: Shell,
    host: &str,
    adjust: impl Fn(&Hook, &mut Value),
) -> Items {
    let mut items = Items::new();
    for hook in protocol.hooks {
        let mut commands = vec![command(program, shell, host, hook)];
        for part in 2..=hook.entries {
            commands.push(line(program, shell, host, &format!("{} --part {part}", hook.name)));
        }
        let mut group = json!({});
        if let Some(matcher) = protocol.matcher(hook) {
            group["matcher"] = matcher.into();
        }
        let handler = |command: String| json!({ "type": "command", "command": command, "timeout": TIMEOUT });
        group["hooks"] = commands.into_iter().map(handler).collect();
        adjust(hook, &mut group);
        items.push((hook.name, group));
    }
    items
}

/// Builds the groups for a host whose entries can choose their shell. On Windows they choose PowerShell.
pub fn groups_naming_shell(protocol: &Protocol, program: &Program, host: &str) -> Items {
    let shell = Shell::PowerShell.on_windows(program);
    groups(protocol, program, shell, host, |_, group| {
        if shell == Shell::PowerShell {
            for handler in group["hooks"].as_array_mut().into_iter().flatten() {
                handler["shell"] = "powershell".into();
            }
        }
    })
}

/// Builds a whole `hooks` object, for a file that belongs to inforce.
pub fn hooks_object(items: Items) -> Value {
    items.into_iter().map(|(event, item)| (event, json!([item]))).collect()
}

/// Returns the program that a handler calls, if the handler is ours.
pub fn program_of(handler: &Value, host: &str) -> Option<Program> {
    ["command", "bash"].iter().find_map(|key| Program::of_hook(handler[key].as_str()?, host))
}

/// Converts the wanted lines to the any-shell form if the file already uses it. A teammate on Windows installed those
/// lines, so POSIX ones must not replace them.
pub fn keep_for_any_shell(json: &Json, host: &str, wanted: &mut Items) {
    let mut present = json.get(&[Key("hooks")]).cloned().unwrap_or_default();
    if lines_in(&mut present).iter().any(|line| program::is_for_any_shell(&wrappers::plain(line), host)) {
        for line in wanted.iter_mut().flat_map(|(_, item)| lines_in(item)) {
            *line = wrappers::fitted(&program::for_any_shell(&wrappers::plain(line)), host);
        }
    }
}

/// Returns every string in a value, at any depth.
fn lines_in(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(line) => vec![line],
        Value::Array(items) => items.iter_mut().flat_map(lines_in).collect(),
        Value::Object(members) => members.values_mut().flat_map(lines_in).collect(),
        _ => Vec::new(),
    }
}

/// Makes `wanted` our only items in a file. Returns the program that our previous items called.
pub fn set_all(
    json: &mut Json,
    found: &mut Found,
    host: &str,
    wanted: &Items,
    seed: Option<Seed>,
) -> Result<Option<Program>> {
    if let Some(seed) = &seed
        && !wanted.is_empty()
    {
        seed.plant(json, found)?;
    }
    let mut events: Vec<String> = wanted.iter().map(|(event, _)| (*event).to_owned()).collect();
    for (event, _) in json.get(&[Key("hooks")]).and_then(Value::as_object).into_iter().flatten() {
        if !events.contains(event) {
            events.push(event.clone());
        }
    }
    let mut installed = None;
    for event in &events {
        let item = wanted.iter().find(|(name, _)| name == event).map(|(_, item)| item);
        installed = set_one(json, found, host, event, item)?.or(installed);
    }
    let have_left = wanted.is_empty() && installed.is_some();
    if let Some(seed) = seed
        && have_left
        && seed.is_alone(json)
        && !found.kept.contains(seed.key)
    {
        json.remove(&[Key(seed.key)])?;
    }
    Ok(installed)
}

impl Seed {
    /// Adds the member to an empty file. If it already was the file's only member, it is the user's and an uninstall
    /// keeps it.
    fn plant(&self, json: &mut Json, found: &mut Found) -> Result<()> {
        found.note(json, &[]);
        if self.is_alone(json) {
            found.kept.insert(self.key.to_owned());
        } else if member_count(json) == 0 {
            json.push(&[], Some(self.key), self.value.clone())?;
        }
        Ok(())
    }

    fn is_alone(&self, json: &Json) -> bool {
        member_count(json) == 1 && json.get(&[Key(self.key)]).is_some()
    }
}

fn member_count(json: &Json) -> usize {
    json.get(&[]).and_then(Value::as_object).map_or(0, serde_json::Map::len)
}

/// Makes `wanted` our only item in an event's list. An existing item of ours keeps its position and a new one goes
/// last, because Codex trusts hooks by their position.
fn set_one(
    json: &mut Json,
    found: &mut Found,
    host: &str,
    event: &str,
    mut wanted: Option<&Value>,
) -> Result<Option<Program>> {
    let list = [Key("hooks"), Key(event)];
    let items = json.get(&list).and_then(Value::as_array).cloned().unwrap_or_default();
    let mut installed = None;
    // Iterate from the end, so that a removal does not shift the items that are still to be visited.
    for (index, item) in items.iter().enumerate().rev() {
        let handlers = item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
        let ours: Vec<usize> = (0..handlers.len()).filter(|at| program_of(&handlers[*at], host).is_some()).collect();
        let Some(first) = ours.first() else { continue };
        installed = program_of(&handlers[*first], host);
        let is_shared_with_the_user = ours.len() < handlers.len();
        let path = [Key("hooks"), Key(event), Index(index)];
        if is_shared_with_the_user {
            for at in ours.into_iter().rev() {
                json.remove(&[Key("hooks"), Key(event), Index(index), Key("hooks"), Index(at)])?;
            }
        } else if let Some(wanted) = wanted.take() {
            json.replace(&path, wanted)?;
        } else {
            json.remove(&path)?;
        }
    }
    if let Some(wanted) = wanted {
        found.note(json, &list);
        json.push(&list, None, wanted.clone())?;
    } else if installed.is_some() {
        found.tidy(json, &list)?;
    }
    Ok(installed)
}
