//! Installs our hooks in Kimi Code's `config.toml`, or in a plugin in a stand-in home for one run.

use serde_json::{Value, json};

use super::about::ABOUT;
use super::hooks::PROTOCOL;
use crate::base::{Error, Result, files, parse, user};
use crate::delivery::Reach;
use crate::hosts::shared::hooks::protocol::Hook;
use crate::hosts::shared::install::edit::{Purpose, Toml};
use crate::hosts::shared::install::entries::{self, TIMEOUT};
use crate::hosts::shared::install::launch::{self, Launch, Launched, StandIn};
use crate::hosts::shared::install::program::{Program, Shell};
use crate::hosts::shared::install::setup::{Level, Setup, merged};
use crate::hosts::{Installer, Obstacle, Place};
use crate::stack::settings::tables;

pub static INSTALLER: Installer = Installer { register, project_hooks: None, obstacles, launch, launch_reach };

/// An entry may have only these keys. Any other key, in anyone's entry, disables every hook in the file.
const KEYS: [&str; 4] = ["event", "matcher", "command", "timeout"];

/// Describes one of our entries in the file.
struct Listed {
    index: usize,
    program: Program,
    command: String,
    matcher: Option<String>,
}

impl Listed {
    fn is(&self, entry: &Value) -> bool {
        entry["command"] == self.command && entry["matcher"].as_str() == self.matcher.as_deref()
    }
}

fn entries(program: &Program) -> Vec<Value> {
    let entry = |hook: &Hook| {
        let command = entries::command(program, Shell::Cmd.on_windows(program), ABOUT.name, hook);
        let mut entry = json!({ "event": hook.name, "command": command, "timeout": TIMEOUT });
        if let Some(matcher) = PROTOCOL.matcher(hook) {
            entry["matcher"] = matcher.into();
        }
        entry
    };
    PROTOCOL.hooks.iter().map(entry).collect()
}

fn ours(config: &Toml) -> Vec<Listed> {
    let mut found = Vec::new();
    for (index, entry) in config.get(&["hooks"]).and_then(tables).unwrap_or_default().into_iter().enumerate() {
        let text = |key: &str| Some(entry.get(key)?.as_str()?.to_owned());
        let command = text("command").unwrap_or_default();
        if let Some(program) = Program::of_hook(&command, ABOUT.name) {
            found.push(Listed { index, program, command, matcher: text("matcher") });
        }
    }
    found
}

fn register(setup: &mut Setup<'_>) -> Result<()> {
    if setup.level == Level::Project {
        return match setup.program {
            Some(_) => Err(Error::new("Kimi Code has no project hooks")
                .help("run `inforce install kimi`, which installs for the user")),
            None => Ok(()),
        };
    }
    let home = setup.home()?;
    let wanted = setup.program.as_ref().map(entries).unwrap_or_default();
    setup.plan.toml(&home.join("config.toml"), Purpose::Hooks, |config| {
        let found = ours(config);
        setup.installed = found.first().map(|listed| listed.program.clone());
        let has_all = wanted.iter().all(|entry| found.iter().any(|listed| listed.is(entry)));
        if has_all && found.len() == wanted.len() {
            return Ok(());
        }
        remove_ours(config)?;
        wanted.iter().try_for_each(|entry| config.push(&["hooks"], true, entry))
    })?;
    setup.mcp_server(&home.join("mcp.json"), false)
}

/// Removes our entries, newest first, so that the original bytes are restored. New entries go at the front of an inline
/// list, but at the end of a file.
fn remove_ours(config: &mut Toml) -> Result<()> {
    let is_inline = config.get(&["hooks"]).is_some_and(toml_edit::Item::is_array);
    loop {
        let found = ours(config);
        let newest = if is_inline { found.first() } else { found.last() };
        let Some(newest) = newest else { return Ok(()) };
        config.remove(&["hooks"], Some(newest.index))?;
    }
}

fn obstacles(place: Place<'_>) -> Vec<Obstacle> {
    let file = (ABOUT.home)(place.user).unwrap_or_default().join("config.toml");
    let config = parse::settings(&file);
    let entries = config["hooks"].as_array().into_iter().flatten().filter_map(Value::as_object);
    let unknown = entries.flat_map(serde_json::Map::keys).filter(|key| !KEYS.contains(&key.as_str()));
    let obstacle = |key: &String| {
        Obstacle::in_file(&file, format!("a hook has the unknown key `{key}`, so no hook runs"), "remove that key")
            .sparing_runs()
    };
    unknown.map(obstacle).collect()
}

/// Returns `None` for a continued session, because it keeps the system prompt that it had.
fn launch_reach(arguments: &[String]) -> Option<Reach> {
    let resumes = launch::has_any(arguments, &["--continue", "-c", "-C", "--session", "-S", "--resume", "-r"]);
    if resumes { None } else { Some(Reach::StartFiles) }
}

/// Prepares one run. The hooks go in a plugin, because copying `config.toml` would copy the API keys in it.
fn launch(launch: &Launch<'_>) -> Result<Launched> {
    let real = user::needed((ABOUT.home)(launch.place.user))?;
    let home = launch.folder.join("home");
    let homes = vec![
        StandIn::new(&real, &home, &["AGENTS.md", "plugins"], &["sessions"])?,
        StandIn::new(&real.join("plugins"), &home.join("plugins"), &["installed.json"], &[])?,
    ];
    launch.write("plugin/kimi.plugin.json", json!({ "name": "inforce", "hooks": entries(launch.program) }))?;

    let installed = merged(json!({ "version": 1 }), &parse::settings(&real.join("plugins/installed.json")));
    let mut plugins = installed["plugins"].as_array().cloned().unwrap_or_default();
    plugins.push(json!({
        "id": "inforce",
        "root": launch.folder.join("plugin"),
        "source": "local-path",
        "enabled": true,
        "installedAt": "2026-01-01T00:00:00Z",
    }));
    launch.write("home/plugins/installed.json", merged(installed, &json!({ "plugins": plugins })))?;

    let theirs = files::read_text(&real.join("AGENTS.md"))?.unwrap_or_default();
    launch.write("home/AGENTS.md", format!("{theirs}\n\n{}", launch.text).trim())?;
    Ok(Launched { arguments: launch.after([]), variables: vec![("KIMI_CODE_HOME", home.into())], homes })
}
