//! Reads our own format, which is used in `.inforce/rules/`, in the user's config folder and in libraries.

use super::{Format, Layout, require_globs};
use crate::base::{hosts, text};
use crate::rules::{Agents, CheckKeys, Code, Fault, Help, Mode, Rule, Status, When, checks, exceptions, frontmatter};

pub const FOLDER: &str = ".inforce/rules";

pub static RULES: Format = Format {
    layout: Layout::Tree { folder: FOLDER, endings: &[".md"], skip: &[] },
    has_ids: true,
    keys: &[
        "paths",
        "description",
        "when",
        "status",
        "supersedes",
        "write",
        "hosts",
        "agents",
        "final",
        "forbid",
        "commands",
        "run",
        "needs",
        "via",
        "read",
        "syntax",
        "require",
        "max_lines",
        "with",
        "message",
        "changes",
        "branches",
        "severity",
        "allow",
        "exceptions",
        "examples",
    ],
    read: Some(read),
    ..Format::PLAIN
};

fn read(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    let whens = [When::Always, When::Paths, When::Commands, When::OnDemand, When::Manual];
    let statuses = [Status::Active, Status::Proposed, Status::Superseded(None)].map(|status| (status.name(), status));
    let agents = [("main", Agents::Main), ("subagents", Agents::Subagents), ("both", Agents::Both)];
    let front = &rule.front;
    let when = front.choice("when", &whens.map(|when| (when.name(), when)))?;
    rule.status = front.choice("status", &statuses)?.unwrap_or_default();
    rule.supersedes = front.list("supersedes")?;
    rule.commands = checks::read_commands(front, faults)?;
    rule.check_keys = Vec::from_iter(CheckKeys::of(front, &rule.commands));
    rule.agents = front.choice("agents", &agents)?.unwrap_or_default();
    rule.is_final = rule.front.flag("final")?.unwrap_or(rule.has_checks());
    rule.severity = checks::read_severity(rule, faults);
    rule.exceptions = exceptions::read(&rule.front, faults);
    read_hosts(rule, faults)?;
    read_paths(rule, when, faults)?;
    settle_mode(rule, when, faults);
    faults.extend(checks::displaced_keys(rule));
    Ok(())
}

fn read_hosts(rule: &mut Rule, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    if rule.front.field("hosts").is_none() {
        return Ok(());
    }
    let hosts: Vec<String> = rule.front.list("hosts")?.iter().map(|host| host.to_lowercase()).collect();
    for host in hosts.iter().filter(|host| !hosts::NAMES.contains(&host.as_str())) {
        let help = format!("the hosts are {}", hosts::NAMES.join(", "));
        let fault = Fault::error(Code::UnknownHost, format!("there is no host `{host}`"), help);
        faults.push(fault.at_line(rule.front.line("hosts")));
    }
    rule.hosts = Some(hosts);
    Ok(())
}

fn read_paths(rule: &mut Rule, when: Option<When>, faults: &mut Vec<Fault>) -> Result<(), Fault> {
    if when == Some(When::Always) {
        return Ok(());
    }
    if rule.front.field("paths").is_some() || when == Some(When::Paths) {
        return require_globs("paths", rule, faults);
    }
    if when.is_none()
        && let Some(field) = rule.front.fields.iter().find(|field| is_meant_as_paths(&field.key))
    {
        let message = format!("`{}` is not a key, and without `paths` the rule would apply everywhere", field.key);
        faults.retain(|fault| fault.line != field.line);
        return Err(frontmatter::unreadable(field.line, message, "rename it to `paths`"));
    }
    Ok(())
}

fn settle_mode(rule: &mut Rule, when: Option<When>, faults: &mut Vec<Fault>) {
    // A rule with `message` arrives before a commit. Its other checks have their own copy of `commands`.
    if rule.commands.is_empty() && rule.check_keys.iter().any(|keys| keys.has("message")) {
        rule.commands.push(checks::GIT_COMMIT.to_owned());
    }
    let is_for_commands = rule.front.field("commands").is_some()
        || when == Some(When::Commands)
        || rule.check_keys.iter().any(|keys| keys.asks_only_for("message"));
    let has_no_paths = rule.mode == Mode::Automatic && rule.scope.globs.is_none();
    match when {
        Some(When::OnDemand) => rule.mode = Mode::OnDemand,
        Some(When::Manual) => rule.mode = Mode::Manual,
        Some(When::Always) => {}
        _ if is_for_commands && has_no_paths => rule.mode = Mode::Command,
        _ => {}
    }
    if rule.mode == Mode::Command && rule.commands.is_empty() {
        let help = Help::new("list them under `commands`").until_then("the rule does not arrive");
        let fault = Fault::warning(Code::CommandMissing, "the rule is for some commands, but names none", help);
        faults.push(fault.at_line(rule.front.line("commands")));
    }
}

fn is_meant_as_paths(key: &str) -> bool {
    text::nearest(key, ["paths", "globs", "applyTo"]).is_some()
}
