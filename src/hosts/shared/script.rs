//! Describes how to drive a real host with a stand-in for its model.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::install::setup::merged;
use crate::base::{Result, User, files, parse};
use crate::delivery::Moment;
use crate::hosts::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Messages,
    Responses,
    ChatCompletions,
    Gemini,
}

/// Says which part of the host sent a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Main,
    Subagent,
    Summary,
    /// The request is for something else, such as a title or a classification.
    Side,
}

/// Describes what the model does, independently of any host. Paths are absolute.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    Read(PathBuf),
    Create(PathBuf, String),
    /// Replaces the first text with the second.
    Edit(PathBuf, String, String),
    Shell(String),
    /// Starts a subagent of this type, or of the usual one, and waits for it.
    Delegate {
        kind: Option<String>,
        prompt: String,
    },
    /// Calls one of the host's own tools by name.
    Tool(String, Value),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolCall {
    pub name: String,
    /// This is a string if the tool takes free text.
    pub input: Value,
}

pub fn tool(name: &str, input: Value) -> ToolCall {
    ToolCall { name: name.to_owned(), input }
}

/// Holds the scratch home and repository in which the host runs.
pub struct Stage<'a> {
    pub home: &'a Path,
    pub root: &'a Path,
    /// Settings are copied from this real place, if there is one.
    pub real: Option<Place<'a>>,
}

/// Describes one start of the host.
pub struct Start<'a> {
    pub url: &'a str,
    pub prompt: &'a str,
    pub resumes: bool,
    /// The model will report a full context window.
    pub compacts: bool,
    /// If this is true, the host is told to use a GPT model. Some hosts give those `apply_patch` in place of their
    /// write tools.
    pub patches: bool,
    pub folder: &'a Path,
    /// The host unpacks files into this folder on its first start.
    pub cache: &'a Path,
}

pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

impl Invocation {
    /// Builds an invocation from `line`, which is split at whitespace. `{}` in it stands for the prompt.
    pub fn new(line: &str, prompt: &str, variables: &[(&'static str, &str)]) -> Self {
        let arguments = line.split_whitespace().map(|word| if word == "{}" { prompt } else { word });
        Self {
            arguments: arguments.map(str::to_owned).collect(),
            variables: variables.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect(),
        }
    }
}

pub struct Dialect {
    pub wire: Wire,
    /// Reporting this many input tokens makes the host compact.
    pub full_window: u64,
    /// At these moments, no hook can add text before the next request.
    pub silent_moments: &'static [Moment],
    /// These environment variables change what the host loads.
    pub variables: &'static [&'static str],
    /// The host reads its own instructions from this file in a project.
    pub own_file: &'static str,
    /// This names a file for a path rule in the host's own format, and the key that holds the globs.
    pub path_rule: Option<(&'static str, &'static str)>,
    /// The user's own instructions are in this file, relative to the home folder.
    pub user_file: &'static str,
    /// This says what is special about the host's compaction in a scripted session.
    pub compaction_note: Option<&'static str>,
}

pub trait Script: Sync {
    fn dialect(&self) -> &'static Dialect;

    /// Writes the settings that let the host run offline in a trusted folder, and those that decide what it loads.
    fn prepare(&self, stage: &Stage<'_>) -> Result<()>;

    /// Returns a file's path relative to the home folder and its content, for a host that reads the model's address
    /// only from a file.
    fn provider_file(&self, _start: &Start<'_>) -> Option<(&'static str, Value)> {
        None
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation;

    fn role(&self, request: &Value) -> Role;

    /// Translates the actions of one answer into the host's tool calls.
    fn calls(&self, actions: &[Action]) -> Vec<ToolCall>;

    fn has_subagents(&self) -> bool {
        true
    }

    /// Returns the call that must follow a delegation to make the parent wait, if the host needs one.
    fn wait_for_subagent(&self) -> Option<ToolCall> {
        None
    }

    /// Returns the call with which the main agent must end, if this request does not allow it to end with plain text.
    fn end_of_run(&self, _request: &Value) -> Option<ToolCall> {
        None
    }

    /// Returns the call with which a subagent must end, if plain text is not enough.
    fn end_of_subagent(&self) -> Option<ToolCall> {
        None
    }

    /// Returns how long to wait after editing a rule file, for a host that learns of the edit from a file watcher.
    /// Without the wait, the result would depend on a race.
    fn time_to_notice_edit(&self) -> Duration {
        Duration::ZERO
    }

    fn summary(&self, text: &str) -> String {
        text.to_owned()
    }

    /// Returns the number of input tokens to report with a summary.
    fn summary_tokens(&self) -> u64 {
        100
    }

    /// Returns whether the model has to end its turn before the host compacts.
    fn compacts_between_turns(&self) -> bool {
        false
    }

    /// Returns the answer to a side request. `goes_on` says that the model wants another turn.
    fn side_answer(&self, _goes_on: bool) -> &'static str {
        "Work"
    }
}

impl Stage<'_> {
    /// Copies some keys of a settings file in the real project, at its root and its start folder.
    pub fn carry_project(&self, name: &str, keys: &[&str]) -> Result<()> {
        let Some(real) = self.real else { return Ok(()) };
        for folder in real.project.start.chain() {
            let picked = pick(&parse::settings(&folder.join(name).under(&real.project.root)), keys);
            if picked != json!({}) {
                self.write(&folder.join(name).under(self.root), &picked)?;
            }
        }
        Ok(())
    }

    /// Writes `base` to a settings file of the scratch home, with some keys of the real user's.
    pub fn carry_home(
        &self,
        name: &str,
        base: Value,
        real: impl Fn(&User) -> Option<PathBuf>,
        keys: &[&str],
    ) -> Result<()> {
        let theirs =
            self.real.and_then(|place| real(place.user)).map(|file| parse::settings(&file)).unwrap_or_default();
        self.write(&self.home.join(name), &merged(base, &pick(&theirs, keys)))
    }

    pub fn write(&self, file: &Path, settings: &Value) -> Result<()> {
        let mut text = if file.extension().is_some_and(|ending| ending == "toml") {
            toml_edit::ser::to_string_pretty(settings).unwrap_or_default()
        } else {
            format!("{settings:#}\n")
        };
        // An absolute pattern, such as one in `claudeMdExcludes`, must point into the copy of the project.
        if let Some(real) = self.real.filter(|real| real.project.root.parent().is_some()) {
            text = text.replace(&format!("\"{}/", real.project.root.display()), &format!("\"{}/", self.root.display()));
        }
        files::write_private(file, text)
    }
}

/// Returns only the members that these dotted keys name. Everything else, including credentials, is left out.
fn pick(settings: &Value, keys: &[&str]) -> Value {
    let mut picked = json!({});
    for key in keys {
        let value = key.split('.').fold(settings, |value, name| &value[name]);
        if !value.is_null() {
            let nested = key.rsplit('.').fold(value.clone(), |inner, name| json!({ name: inner }));
            picked = merged(picked, &nested);
        }
    }
    picked
}

/// Concatenates every string in a request or a part of one, in order.
pub fn text_in(value: &Value) -> String {
    fn gather(value: &Value, text: &mut String) {
        match value {
            Value::String(string) => text.extend([string, "\n"]),
            Value::Array(items) => items.iter().for_each(|item| gather(item, text)),
            Value::Object(members) => members.values().for_each(|member| gather(member, text)),
            _ => {}
        }
    }
    let mut text = String::new();
    gather(value, &mut text);
    text
}

pub fn last_message(request: &Value) -> String {
    request["messages"].as_array().and_then(|messages| messages.last()).map(text_in).unwrap_or_default()
}

pub fn has_tools(request: &Value) -> bool {
    request["tools"].as_array().is_some_and(|tools| !tools.is_empty())
}

/// Checks whether a Chat Completions request offers this tool.
pub fn has_tool(request: &Value, name: &str) -> bool {
    request["tools"].as_array().into_iter().flatten().any(|tool| tool["function"]["name"] == name)
}

/// Formats a file creation or an edit as the text of an `apply_patch` call.
pub fn patch(action: &Action) -> String {
    let signed = |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    let body = match action {
        Action::Create(file, text) => format!("*** Add File: {}\n{}", file.display(), signed('+', text)),
        Action::Edit(file, old, new) => {
            format!("*** Update File: {}\n@@\n{}{}", file.display(), signed('-', old), signed('+', new))
        }
        _ => String::new(),
    };
    format!("*** Begin Patch\n{body}*** End Patch\n")
}
