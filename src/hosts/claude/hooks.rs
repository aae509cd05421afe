//! Describes Claude Code's events, and the channels that each one has.

use std::collections::HashSet;

use super::tools::TOOLS;
use crate::base::{files, parse};
use crate::delivery::{Agent, Answer, Channel, Event, EventKind, Exit, Outcome, Size};
use crate::effects::Call;
use crate::hosts::shared::hooks::payload::{Payload, exit_after, text_of};
use crate::hosts::shared::hooks::protocol::{Hook, Meaning, Protocol};
use crate::hosts::shared::hooks::reply;

/// Past this, Claude Code 2.1 keeps 2,000 units and spills the rest to a file.
const CONTEXT: Channel = Channel::new(Size::Utf16(10_000));
/// In Claude Code 2.1, a reason of 50,000 units arrives whole, and one of 60,000 is truncated.
const DENIAL: Channel = Channel::new(Size::Utf16(48_000));

/// One hook may add 10,000 characters, so we register eight at the start to fit the default budget and the catalogue.
const START_ENTRIES: usize = 8;
const MCP_TOOLS: &str = "mcp__.*";

pub static PROTOCOL: Protocol = Protocol {
    hooks: &[
        Hook::new("SessionStart", Meaning::Start).says(CONTEXT).notifies().entries(START_ENTRIES),
        Hook::new("SubagentStart", Meaning::SubagentStart).says(CONTEXT).entries(START_ENTRIES),
        Hook::new("UserPromptSubmit", Meaning::Prompt).says(CONTEXT).notifies(),
        Hook::new("PreToolUse", Meaning::Before).says(CONTEXT).denies(DENIAL).asks().notifies(),
        Hook::new("PostToolUse", Meaning::After).says(CONTEXT).notifies().only_writers_and(MCP_TOOLS),
        Hook::new("PostToolUseFailure", Meaning::Failure).says(CONTEXT).notifies().only_writers_and(MCP_TOOLS),
        Hook::new("PostToolBatch", Meaning::Answered).says(CONTEXT).entries(4),
        Hook::new("PreCompact", Meaning::Compacting),
        Hook::new("Stop", Meaning::TurnEnd).denies(CONTEXT).notifies(),
        Hook::new("SubagentStop", Meaning::TurnEnd).denies(CONTEXT).notifies(),
    ],
    tools: TOOLS,
    complete,
    print: reply::print,
    rewinds: Some(rewinds),
    guest: None,
};

fn complete(payload: &Payload<'_>, mut event: Event) -> Option<Event> {
    let agent_type = payload.text(&["agent_type"]);
    match &mut event.kind {
        EventKind::Compacting => return Some(event),
        EventKind::SubagentStart { inherits } => *inherits = agent_type == Some("fork"),
        EventKind::Prompt(prompt) if is_from_an_agent(prompt) => {
            event.finished_tasks = prompt.split("<task-notification>").skip(1).filter_map(finished_task).collect();
            prompt.clear();
        }
        EventKind::Before(_) if event.agent == Agent::Main => {
            event.prompt_id = payload.text(&["prompt_id"]).map(str::to_owned);
        }
        EventKind::After(call) => {
            event.outcome = outcome(payload, call, event.outcome.exit);
            event.came_to_nothing = text_of(&payload.json["tool_response"]["stdout"]).is_empty();
        }
        // The agent that writes a compaction's summary stops as a subagent without a type.
        EventKind::TurnEnd if event.agent != Agent::Main && agent_type.is_none() => return None,
        _ => {}
    }
    event.answer = Answer::Signalled;
    Some(event)
}

/// Reads the outcome of a call. `exit` is the status that the event's name implies.
fn outcome(payload: &Payload<'_>, call: &Call, exit: Exit) -> Outcome {
    let response = &payload.json["tool_response"];
    // In auto mode the host lists what a command changed, whatever the program was.
    let changed = parse::strings(&response["bashEditDiff"]["changedFiles"]);
    let Call::Shell { in_background, .. } = call else {
        return Outcome { exit: if exit == Exit::Failed { exit } else { Exit::Succeeded }, ..Outcome::default() };
    };
    if exit == Exit::Failed {
        // The first line says `Exit code 3`.
        let error = text_of(&payload.json["error"]);
        let (first_line, output) = error.split_once('\n').unwrap_or((error, ""));
        let was_stopped = payload.json["is_interrupt"] == true || error.contains("Command timed out");
        let exit = if was_stopped { Exit::Interrupted } else { exit_after(first_line, "Exit code ").unwrap_or(exit) };
        return Outcome { exit, output: output.to_owned(), changed, task: None };
    }
    let task = response["backgroundTaskId"].as_str().map(str::to_owned);
    let exit = if *in_background || task.is_some() {
        Exit::Running
    } else if response["interrupted"] == true {
        Exit::Interrupted
    } else if response["returnCodeInterpretation"].is_string() {
        // The host does not report some non-zero statuses as errors, such as the 1 of a `grep` that finds nothing.
        Exit::Failed
    } else {
        Exit::Succeeded
    };
    Outcome { exit, output: [text_of(&response["stdout"]), text_of(&response["stderr"])].concat(), changed, task }
}

/// Reads the notification that a command in the background has ended.
fn finished_task(notification: &str) -> Option<(String, Exit)> {
    let field = |name: &str| Some(notification.split_once(&format!("<{name}>"))?.1.split_once("</")?.0);
    let exit = match field("status")? {
        "completed" | "failed" => exit_after(field("summary")?, "exit code ")?,
        _ => Exit::Interrupted,
    };
    Some((field("task-id")?.to_owned(), exit))
}

/// Checks whether a prompt is a background agent's report or a message from another agent. Both arrive as a prompt
/// inside a tag.
fn is_from_an_agent(prompt: &str) -> bool {
    let tag = prompt.trim_start().strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    tag.is_some_and(|tag| tag.ends_with("notification") || tag.ends_with("message") || tag == "channel")
}

/// Counts the rewinds in the transcript. The transcript is a tree, and the parent of a prompt after a rewind already
/// has another child.
///
/// Returns `None` until this call's prompt has been written to the transcript.
fn rewinds(payload: &Payload<'_>) -> Option<usize> {
    let mut parents = HashSet::new();
    let mut prompts = HashSet::new();
    let mut count = 0;
    for line in files::lines(payload.transcript()?) {
        // Both fields are near the start of a line, which may be megabytes long.
        let head = String::from_utf8_lossy(&line[..line.len().min(200)]);
        let is_branch = value_after(&head, "{\"parentUuid\":").is_some_and(|parent| !parents.insert(parent));
        let is_new_prompt = value_after(&head, "\"promptId\":").is_some_and(|prompt| prompts.insert(prompt));
        if is_branch && is_new_prompt {
            count += 1;
        }
    }
    if prompts.contains(payload.text(&["prompt_id"])?) { Some(count) } else { None }
}

fn value_after(text: &str, key: &str) -> Option<String> {
    let (_, rest) = text.split_once(key)?;
    Some(rest.split(',').next()?.trim_matches('"').to_owned())
}
