//! Reads and adds the flags that tell each host that only a person may invoke a skill.
//!
//! A flag is spliced in, so no other byte changes. An existing flag that says the opposite is someone's choice, so we
//! report an error and leave it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::install::edit::PathPart::Key;
use super::install::edit::{Json, Plan, Purpose, line_ending};
use crate::base::{Error, Result, files, parse, text};
use crate::hosts::Host;
use crate::repo::Project;
use crate::rules::formats::skill;
use crate::rules::{Rule, frontmatter, glob};

const FRONT_KEY: &str = "disable-model-invocation";
const POLICY_KEY: &str = "allow_implicit_invocation";
/// Later files override earlier ones.
const PERMISSION_FILES: [&str; 4] =
    ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
const DISABLED_FILE: &str = ".gemini/settings.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Frontmatter,
    /// Codex 0.177 reads the flag from a file next to the skill.
    Policy,
    /// OpenCode 1.19 uses the last pattern of `permission.skill` that matches the name.
    Permission,
    /// Gemini CLI 0.72 has no manual skills. `skills.disabled` hides a skill from the user too.
    Disabled,
}

impl Flag {
    /// Returns the host's flag, or `None` if nothing can stop the host from listing a skill.
    pub fn of(host: &Host) -> Option<Self> {
        host.about.manual_flag
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Frontmatter => FRONT_KEY,
            Self::Policy => "policy.allow_implicit_invocation",
            Self::Permission => "permission.skill",
            Self::Disabled => "skills.disabled",
        }
    }

    /// Plans this flag for a skill, in the file that [`Flags::file`] names.
    pub fn add(self, plan: &mut Plan, file: &Path, name: &str) -> Result<()> {
        let splice = |plan: &mut Plan, edit: fn(&str) -> Result<String>| {
            let after = edit(&plan.read(file)?.unwrap_or_default())?;
            plan.write(file, Purpose::Settings, Some(after))
        };
        match self {
            Self::Frontmatter => splice(plan, with_front_key),
            Self::Policy => splice(plan, with_policy),
            Self::Permission => plan.json(file, Purpose::Settings, true, |json, _| deny(json, name)),
            Self::Disabled => plan.json(file, Purpose::Settings, true, |json, _| {
                json.push(&[Key("skills"), Key("disabled")], None, disabled_name(name).into())
            }),
        }
    }
}

/// Holds the flags that hosts keep in a project's settings, as seen from the session's start folder.
pub struct Flags {
    project: Project,
    /// These are the name patterns in order, each paired with whether it denies the skill.
    permissions: Vec<(String, bool)>,
    permission_file: PathBuf,
    disabled: Vec<String>,
}

impl Flags {
    pub fn read(project: &Project) -> Self {
        let start = project.start_folder();
        let patterns = |file: &PathBuf| match &parse::settings(file)["permission"]["skill"] {
            Value::Object(table) => table.iter().map(|(name, action)| (name.clone(), action == "deny")).collect(),
            Value::String(action) => vec![("*".to_owned(), action == "deny")],
            _ => Vec::new(),
        };
        let all = project.chain().into_iter().flat_map(|folder| PERMISSION_FILES.map(|name| folder.join(name)));
        let own = PERMISSION_FILES.map(|name| start.join(name));
        // A new pattern goes into the file whose patterns take precedence, or else into any file that exists.
        let chosen =
            own.iter().rfind(|file| !patterns(file).is_empty()).or_else(|| own.iter().find(|file| file.exists()));
        Self {
            project: project.clone(),
            permissions: all.flat_map(|file| patterns(&file)).collect(),
            permission_file: chosen.unwrap_or(&own[0]).clone(),
            disabled: parse::strings(&parse::settings(&start.join(DISABLED_FILE))["skills"]["disabled"]),
        }
    }

    /// Checks whether a host that finds this copy of a skill hides it from its model.
    pub fn hide(&self, host: &Host, copy: &Rule) -> bool {
        if copy.front.text("type").is_some_and(|kind| host.about.unlisted_skill_types.contains(&kind)) {
            return true;
        }
        let name = copy.skill_name().unwrap_or_default();
        match Flag::of(host) {
            None => false,
            Some(Flag::Frontmatter) => copy.front.flag(FRONT_KEY) == Ok(Some(true)),
            Some(Flag::Policy) => files::read_text(&self.file(Flag::Policy, copy))
                .is_ok_and(|text| text.is_some_and(|text| skill::policy_is_manual(&text))),
            Some(Flag::Permission) => {
                let last = self.permissions.iter().rfind(|(pattern, _)| glob::matches_name(pattern, name, false));
                last.is_some_and(|(_, is_denied)| *is_denied)
            }
            Some(Flag::Disabled) => self.disabled.iter().any(|other| other.eq_ignore_ascii_case(&disabled_name(name))),
        }
    }

    /// Returns the file in which a flag for this copy belongs, with every link resolved.
    pub fn file(&self, flag: Flag, copy: &Rule) -> PathBuf {
        files::resolve(&match flag {
            Flag::Frontmatter => copy.origin.file.clone(),
            Flag::Policy => self.project.root.join(&copy.origin.source).with_file_name(skill::CODEX_POLICY),
            Flag::Permission => self.permission_file.clone(),
            Flag::Disabled => self.project.start_folder().join(DISABLED_FILE),
        })
    }
}

/// Returns a skill's name as Gemini CLI spells it.
fn disabled_name(name: &str) -> String {
    name.replace([':', '\\', '/', '<', '>', '*', '?', '"', '|'], "-")
}

fn contradicts(key: &str, line: usize, wanted: &str) -> Error {
    Error::new(format!("`{key}` lets the model invoke the skill, and another host's flag does not"))
        .at_line(line)
        .help(format!("set it to `{wanted}`, or remove the skill's other manual-only flags"))
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn says_something(line: &&str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

/// Adds the flag as the last key of the frontmatter.
fn with_front_key(source: &str) -> Result<String> {
    let end = line_ending(source);
    let body = source.trim_start_matches('\u{feff}');
    let mark = &source[..source.len() - body.len()];
    let front = frontmatter::split(body).map_err(|fault| Error { file: None, ..fault.to_error() })?.front;
    if let Some(field) = front.field(FRONT_KEY) {
        return Err(contradicts(FRONT_KEY, field.line, "true"));
    }
    if !frontmatter::opens_with_keys(body) {
        return Ok(format!("{mark}---{end}{FRONT_KEY}: true{end}---{end}{body}"));
    }
    let lines: Vec<&str> = body.split_inclusive('\n').collect();
    let closing = (0..lines.len()).filter(|at| lines[*at].trim_end() == "---").nth(1).unwrap_or_default();
    let margin = front.fields.first().map_or("", |field| indent(lines[field.line - 1]));
    Ok(format!("{mark}{}{margin}{FRONT_KEY}: true{end}{}", lines[..closing].concat(), lines[closing..].concat()))
}

/// Adds the flag as the first key under `policy`. If there is no `policy`, one is added at the end.
fn with_policy(source: &str) -> Result<String> {
    let end = line_ending(source);
    let lines: Vec<&str> = source.split_inclusive('\n').collect();
    let code = |at: usize| lines[at].trim_start_matches('\u{feff}').split('#').next().unwrap_or_default().trim_end();
    let find = |fits: &dyn Fn(&str) -> bool| (0..lines.len()).find(|at| fits(code(*at)));
    match find(&|line| line.contains(POLICY_KEY)) {
        Some(_) if skill::policy_is_manual(source) => return Ok(source.to_owned()),
        Some(at) => return Err(contradicts(POLICY_KEY, at + 1, "false")),
        None => {}
    }
    let is_flow = |line: &str| line.starts_with('{') || line.starts_with("policy:") && line != "policy:";
    if let Some(at) = find(&is_flow) {
        let help = format!("add `{POLICY_KEY}: false` under `policy` yourself");
        return Err(Error::new("`policy` is not written as an indented block").at_line(at + 1).help(help));
    }
    let policy = find(&|line| line == "policy:");
    let (before, after) = lines.split_at(policy.map_or(lines.len(), |at| at + 1));
    let next = after.iter().copied().find(says_something).map(indent).filter(|margin| !margin.is_empty());
    let margin = next.unwrap_or("  ");
    let before = before.concat();
    let close = if before.is_empty() || before.ends_with('\n') { "" } else { end };
    let heading = if policy.is_some() { String::new() } else { format!("policy:{end}") };
    Ok(format!("{before}{close}{heading}{margin}{POLICY_KEY}: false{end}{}", after.concat()))
}

/// Adds a pattern that denies the skill. It goes last, because the last match wins.
fn deny(json: &mut Json, name: &str) -> Result<()> {
    let path = [Key("permission"), Key("skill"), Key(name)];
    // A plain string is shorthand for a table whose only pattern is `*`.
    for table in [&path[..1], &path[..2]] {
        if let Some(action) = json.get(table).filter(|action| action.is_string()).cloned() {
            json.replace(table, &json!({ "*": action }))?;
        }
    }
    match json.get(&path) {
        Some(action) if action != "deny" => {
            let line = text::line_at(&json.text, json.text.rfind(&Value::from(name).to_string()).unwrap_or_default());
            return Err(contradicts(&format!("permission.skill.{name}"), line, "deny"));
        }
        Some(_) => json.remove(&path)?,
        None => {}
    }
    json.push(&path[..2], Some(name), "deny".into())
}
