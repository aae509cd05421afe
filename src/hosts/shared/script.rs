//! How to drive a real host with a stand-in for its model.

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

/// Whose request it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Main,
    Subagent,
    Summary,
    /// A title, a classifier and the like.
    Side,
}

/// What the model does, in no host's words. Paths are absolute.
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
    /// One of the host's own tools, by its name.
    Tool(String, Value),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolCall {
    pub name: String,
    /// A string for a tool that takes free text.
    pub input: Value,
}

pub fn tool(name: &str, input: Value) -> ToolCall {
    ToolCall { name: name.to_owned(), input }
}

/// A scratch home and repository.
pub struct Stage<'a> {
    pub home: &'a Path,
    pub root: &'a Path,
    /// The place whose settings are to be carried over.
    pub real: Option<Place<'a>>,
}

/// One start of the host.
pub struct Start<'a> {
    pub url: &'a str,
    pub prompt: &'a str,
    pub resumes: bool,
    /// The model will report a full window.
    pub compacts: bool,
    /// Name a GPT model, which some hosts give `apply_patch` in place of their write tools.
    pub patches: bool,
    pub folder: &'a Path,
    /// For what a host unpacks on its first start.
    pub cache: &'a Path,
}

pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

impl Invocation {
    /// `line` holds the arguments that have no spaces; `{}` in it stands for the prompt.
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
    /// The input tokens to report for the host to compact.
    pub full_window: u64,
    /// The moments at which no hook can speak before the next request.
    pub silent_moments: &'static [Moment],
    /// The variables that change what it loads.
    pub variables: &'static [&'static str],
    /// Its own instructions file in a project.
    pub own_file: &'static str,
    /// A file for a path rule of its own, and the key that holds the globs.
    pub path_rule: Option<(&'static str, &'static str)>,
    /// The user's own instructions file, from the home.
    pub user_file: &'static str,
    /// What is special about its compaction in a scripted session.
    pub compaction_note: Option<&'static str>,
}

pub trait Script: Sync {
    fn dialect(&self) -> &'static Dialect;

    /// Writes the settings that let it run offline in a trusted folder, and those that decide what it loads.
    fn prepare(&self, stage: &Stage<'_>) -> Result<()>;

    /// For a host that takes the model's address only from a file: its name from the home, and its content.
    fn provider_file(&self, _start: &Start<'_>) -> Option<(&'static str, Value)> {
        None
    }

    fn invocation(&self, start: &Start<'_>) -> Invocation;

    fn role(&self, request: &Value) -> Role;

    /// The calls of one answer.
    fn calls(&self, actions: &[Action]) -> Vec<ToolCall>;

    fn has_subagents(&self) -> bool {
        true
    }

    /// A call that must follow a delegation for the parent to wait.
    fn wait_for_subagent(&self) -> Option<ToolCall> {
        None
    }

    /// The call with which the main agent ends, if this request does not let plain text do.
    fn end_of_run(&self, _request: &Value) -> Option<ToolCall> {
        None
    }

    /// The call with which a subagent ends, if plain text does not do.
    fn end_of_subagent(&self) -> Option<ToolCall> {
        None
    }

    /// How long to wait after an edit of a rule file, for a host that learns of it from a file watcher.
    /// Without the wait, a reading would depend on who is faster.
    fn time_to_notice_edit(&self) -> Duration {
        Duration::ZERO
    }

    fn summary(&self, text: &str) -> String {
        text.to_owned()
    }

    /// The input tokens to report with a summary.
    fn summary_tokens(&self) -> u64 {
        100
    }

    /// Whether the model has to end its turn for the host to compact.
    fn compacts_between_turns(&self) -> bool {
        false
    }

    /// The answer to a side request. `goes_on` says that the model wants another turn.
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
        // An absolute pattern such as `claudeMdExcludes` has must name the copy.
        if let Some(real) = self.real.filter(|real| real.project.root.parent().is_some()) {
            text = text.replace(&format!("\"{}/", real.project.root.display()), &format!("\"{}/", self.root.display()));
        }
        files::write_private(file, text)
    }
}

/// The members that these dotted keys name. Everything else, credentials included, stays behind.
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

/// Every string in a request or a part of one, in order.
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

/// Whether a request to Chat Completions offers this tool.
pub fn has_tool(request: &Value, name: &str) -> bool {
    request["tools"].as_array().into_iter().flatten().any(|tool| tool["function"]["name"] == name)
}

/// A creation or an edit as the text of an `apply_patch` call.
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
