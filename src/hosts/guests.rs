//! Recognises programs that run other hosts' entries and have none of their own: Grok, VS Code, and unknown programs.
//!
//! None of them is in the list of hosts. In `hosts:` and in receipts, each uses the name of a listed host.

use serde_json::Value;

use super::shared::hooks::payload::text_of;
use super::shared::hooks::protocol::{Hook, Meaning, Protocol};
use super::shared::hooks::reply;
use super::{About, Host, claude, grok, vscode};
use crate::base::User;
use crate::delivery::{Capabilities, Channel, Kept, Loaded, Native, Size};
use crate::rules::Rule;

/// Other programs that are known to run Claude Code's hooks set these variables for them.
const BORROWERS_VARIABLES: [&str; 3] = ["CONTINUE_PROJECT_DIR", "DEVIN_PROJECT_DIR", "GROK_WORKSPACE_ROOT"];

/// Works out which program sent a payload to an entry that was installed for `named`. `listed` is the listed host that
/// recognises the payload as its own, if any.
pub fn caller(named: &'static Host, payload: &Value, user: &User, listed: Option<&'static Host>) -> &'static Host {
    // Grok is checked first, because some of its tools have the same names as VS Code's.
    if grok::recognises(payload) {
        return &grok::HOST;
    }
    if vscode::recognises(named, payload) {
        return &vscode::HOST;
    }
    match listed {
        Some(host) => host,
        None if named.name() == claude::HOST.name() && is_foreign(payload, user) => &STRANGER,
        None => named,
    }
}

/// Checks whether a call shows something that Claude Code's calls never do. A missing field proves nothing, because
/// users' own scripts send only what they need.
fn is_foreign(payload: &Value, user: &User) -> bool {
    if is_surely_claudes(payload, user) {
        return false;
    }
    let transcript = payload.get("transcript_path");
    let has_other_transcript = transcript.is_some_and(|path| !text_of(path).ends_with(".jsonl"));
    let has_other_keys = ["hookEventName", "sessionId", "timestamp"].iter().any(|key| payload.get(key).is_some());
    let has_other_variables = BORROWERS_VARIABLES.iter().any(|name| user.variable(name).is_some());
    has_other_transcript || has_other_keys || has_other_variables
}

/// Claude Code names its transcript after the session, and gives its hooks the session in a variable.
fn is_surely_claudes(payload: &Value, user: &User) -> bool {
    let Some(session) = payload["session_id"].as_str() else { return false };
    text_of(&payload["transcript_path"]).ends_with(&format!("{session}.jsonl"))
        || user.variable("CLAUDE_CODE_SESSION_ID").is_some_and(|named| named == session)
}

/// Represents an unknown program that runs Claude Code's entries. It may drop any added context, so we send text only
/// by denying a call. The model then gets the reason in place of the call's result.
static STRANGER: Host = Host {
    about: &ABOUT,
    protocol: &PROTOCOL,
    installer: claude::HOST.installer,
    managed: None,
    model: |_| Box::new(LoadsNothing),
    script: None,
    majors: &[],
};

const DENIAL: Channel = Channel::new(Size::Utf16(10_000));

static ABOUT: About = About {
    name: "claude",
    title: "A program that runs Claude Code's hooks",
    programs: &[],
    signs: None,
    measured: None,
    home: |_| None,
    capabilities: Capabilities {
        only_denial_speaks: true,
        may_not_report_ends: true,
        resume_keeps: Kept::Nothing,
        ..Capabilities::USUAL
    },
    start_variable: Some("CLAUDE_PROJECT_DIR"),
    skill_folders: &[],
    manual_flag: None,
    unlisted_skill_types: &[],
    is_export_default: false,
};

static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("SessionStart", Meaning::Start),
        Hook::new("SubagentStart", Meaning::SubagentStart),
        Hook::new("UserPromptSubmit", Meaning::Prompt),
        Hook::new("PreToolUse", Meaning::Before).denies(DENIAL),
        Hook::new("PostToolUse", Meaning::After),
        Hook::new("PostToolUseFailure", Meaning::Failure),
        Hook::new("PreCompact", Meaning::Compacting),
        Hook::new("Stop", Meaning::TurnEnd).denies(DENIAL),
    ],
    // Its tool calls are parsed with the tables of the listed hosts.
    tools: &[],
    complete: |_, event| Some(event),
    print: reply::print,
    rewinds: None,
    guest: None,
};

struct LoadsNothing;

impl Native for LoadsNothing {
    fn at_start(&self) -> Vec<Loaded> {
        Vec::new()
    }

    fn lists(&self, _rule: &Rule) -> bool {
        false
    }
}
