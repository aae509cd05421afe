//! Describes Kimi Code's events, and the channels that each one has.

use std::path::PathBuf;

use super::about::ABOUT;
use super::tools::TOOLS;
use crate::base::files;
use crate::delivery::{Agent, Answer, Channel, Event, EventKind, Exit, Outcome, Reply, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, exit_after, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::{logs, reply};

/// In Kimi Code 2.1, a longer text can overflow the context window, and then none of it arrives.
const PROMPT: Channel = Channel::new(Size::Utf16(100_000));
const DENIAL: Channel = Channel::new(Size::Utf16(49_000));

const MCP_TOOLS: &str = "mcp__";

/// No event can show the user a notice, and no text sent after a call reaches the model.
pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("SessionStart", Meaning::Start),
        Hook::new("UserPromptSubmit", Meaning::Prompt).says(PROMPT),
        Hook::new("PreToolUse", Meaning::Before).denies(DENIAL),
        Hook::new("PostToolUse", Meaning::After).only_writers_and(MCP_TOOLS),
        Hook::new("PostToolUseFailure", Meaning::Failure).only_writers_and(MCP_TOOLS),
        Hook::new("PreCompact", Meaning::Compacting),
        Hook::new("SubagentStart", Meaning::SubagentStart),
        Hook::new("SubagentStop", Meaning::SubagentStop),
        // A subagent's Stop comes before its SubagentStop. If a turn's Stop is refused, that turn sends no second one.
        Hook::new("Stop", Meaning::TurnEnd).denies(DENIAL),
    ],
    tools: TOOLS,
    complete,
    print,
    rewinds: None,
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    // A start and a prompt belong to the main agent. No other event says which agent it belongs to.
    if !matches!(event.kind, EventKind::Start(_) | EventKind::Prompt(_)) {
        event.agent = Agent::Untold;
    }
    match &mut event.kind {
        EventKind::Prompt(prompt) => {
            if let Some(parts) = payload.json["prompt"].as_array() {
                *prompt = parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n");
            }
            let log = agents(payload).map(|agents| agents.join("main/wire.jsonl"));
            event.rewinds = log.and_then(|log| logs::count(&log, r#""type":"context.undo""#));
        }
        EventKind::Before(_) => event.answer = answer(payload).unwrap_or(Answer::Unmarked),
        EventKind::After(_) if is_our_denial(payload) => return None,
        EventKind::After(call) => {
            event.outcome = outcome(payload, call, event.outcome.exit);
            // The host does not wait for this hook, so its timing says nothing about the model's progress.
            event.answer = Answer::Signalled;
        }
        // Every turn's end has the same payload, so we cannot tell one from the next.
        EventKind::TurnEnd => event.id = None,
        _ => {}
    }
    Some(event)
}

/// Checks whether a failed call is really one that we denied, and so never ran. The host reports a denied call as a
/// failure, with our reason as its error.
fn is_our_denial(payload: &Payload<'_>) -> bool {
    let error = text_of(&payload.json["error"]["message"]);
    let has_run = error.contains("Command failed with exit code") || error.contains("Command killed by timeout");
    error.starts_with("inforce") && !has_run
}

/// Reads the outcome of a call. `exit` is the status that the event's name implies. The host gives a hook only the
/// first 2,000 characters of a result.
fn outcome(payload: &Payload<'_>, call: &Call, exit: Exit) -> Outcome {
    let is_shell = matches!(call, Call::Shell { .. });
    let result = payload.text(&["tool_output"]).unwrap_or_else(|| text_of(&payload.json["error"]["message"]));
    let exit = match exit {
        Exit::Failed => {
            exit_after(result, "exit code: ").filter(|exit| *exit != Exit::Succeeded).unwrap_or(Exit::Failed)
        }
        _ if is_shell && result.starts_with("task_id: ") && result.contains("\nstatus: running") => Exit::Running,
        _ => Exit::Succeeded,
    };
    Outcome { exit, output: if is_shell { result.to_owned() } else { String::new() }, ..Outcome::default() }
}

/// Returns the folder that has a log for each of the session's agents. Its layout is not documented, and may change.
fn agents(payload: &Payload<'_>) -> Option<PathBuf> {
    let sessions = (ABOUT.home)(payload.user)?.join("sessions");
    let id = payload.text(&["session_id"])?;
    let workspaces = files::entries(&sessions).into_iter();
    workspaces.map(|(workspace, _)| sessions.join(workspace).join(id).join("agents")).find(|agents| agents.is_dir())
}

/// Identifies the current answer from the logs, because no event marks the end of an answer. The host writes the log
/// line slightly late, so this is best effort.
fn answer(payload: &Payload<'_>) -> Option<Answer> {
    let agents = agents(payload)?;
    let mut ends = Vec::new();
    for (agent, _) in files::entries(&agents) {
        ends.extend(logs::last(&agents.join(agent).join("wire.jsonl"), r#""type":"step.end""#));
    }
    if ends.is_empty() {
        return None;
    }
    // The sum grows whenever any agent answers.
    Some(Answer::Stamped(ends.iter().sum::<u64>().to_string()))
}

fn print(payload: &Payload<'_>, reply: &Reply, _notice: Option<&str>) -> Option<String> {
    match reply {
        // At a prompt, any JSON other than `message` would be pasted into the context verbatim.
        Reply::Say(text) => Some(text.clone()),
        Reply::GoOn(reason) => reply::printed(&reply::specific(payload, reply::permission("deny", reason, ""))),
        _ => reply::printed(&reply::shaped(payload, reply)),
    }
}
