//! This module finds the files that a command's output showed to the model.

use std::collections::HashSet;

use super::commands::Command;
use super::patch;
use super::touch::{Evidence, Tool, Touch};
use crate::repo::{Project, RepoPath};

/// We read at most this many bytes of output. Hosts show a model far less.
const MAX_OUTPUT: usize = 1 << 20;
const MAX_FILES: usize = 200;

/// Returns the files whose changes `git diff`, `git show` or `git log -p` printed.
pub fn shown_in_output(commands: &[Command], output: &str, project: &Project) -> Vec<Touch> {
    let runs_here =
        |command: &Command| command.folder.as_ref().is_some_and(|folder| Project::find(folder).root == project.root);
    if !commands.iter().any(|command| may_print_a_diff(command) && runs_here(command)) {
        return Vec::new();
    }
    let output = &output[..output.floor_char_boundary(MAX_OUTPUT)];
    let mut seen = HashSet::new();
    let mut touches = Vec::new();
    // Git names files from the root, wherever it runs.
    for path in patch::changed_names(output).iter().filter_map(RepoPath::new) {
        if path.is_root() || !seen.insert(path.clone()) {
            continue;
        }
        let file = path.under(&project.root);
        touches.push(Touch {
            tool: Tool::Shell,
            exists: file.exists(),
            evidence: Evidence::Observed,
            ..Touch::read(path, file.is_dir())
        });
        if touches.len() == MAX_FILES {
            break;
        }
    }
    touches
}

fn may_print_a_diff(command: &Command) -> bool {
    matches!(command.git(), Some(("diff" | "show" | "log" | "stash", _)))
}
