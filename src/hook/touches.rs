//! This module finds the paths that an event concerns in one checkout: those of its call, or those that a prompt names.

use super::request::HookRequest;
use crate::delivery::{Agent, EventKind};
use crate::effects::{self, Call, Effects, Tool, Touch};
use crate::repo::Project;

pub fn of(request: &HookRequest<'_>, project: &Project) -> Effects {
    match &request.event.kind {
        EventKind::Prompt(prompt) => Effects { touches: in_prompt(prompt, request, project), ..Effects::default() },
        EventKind::Before(call) => predicted(call, request, project),
        EventKind::After(call) => after(call, request, project),
        _ => Effects::default(),
    }
}

fn in_prompt(prompt: &str, request: &HookRequest<'_>, project: &Project) -> Vec<Touch> {
    let event = &request.event;
    let mut touches = effects::in_prompt(prompt, &event.attached, &event.cwd, project, request.user);
    // Hosts act on `@path` only where the person types it.
    if event.agent != Agent::Main {
        touches.iter_mut().for_each(|touch| touch.tool = Tool::Prompt);
    }
    touches
}

fn predicted(call: &Call, request: &HookRequest<'_>, project: &Project) -> Effects {
    let (mut effects, passed_limit) = effects::predict(call, &request.event.cwd, project, request.user);
    if let Some(error) = passed_limit {
        request.log(&error);
    }
    if is_shell_read(call, request) {
        effects.touches.iter_mut().for_each(|touch| touch.tool = Tool::ShellPrint);
    }
    effects
}

/// Tells whether the host takes this call for a read. It does so only if the command prints the file.
fn is_shell_read(call: &Call, request: &HookRequest<'_>) -> bool {
    let Call::Shell { command, folder, .. } = call else { return false };
    let event = &request.event;
    let folder = folder.as_ref().map_or_else(|| event.cwd.clone(), |folder| request.user.expand(folder, &event.cwd));
    !event.came_to_nothing && (request.host.about.capabilities.is_shell_read)(command, &folder)
}

fn after(call: &Call, request: &HookRequest<'_>, project: &Project) -> Effects {
    let event = &request.event;
    let mut effects = predicted(call, request, project);
    let shown = effects::shown_in_output(&effects.commands, &event.outcome.output, project);
    effects.touches.extend(shown);
    let reported = event.outcome.changed.iter().flat_map(|path| project.locate(&event.cwd.join(path)));
    effects.touches.extend(reported.map(Touch::observed));
    effects
}
