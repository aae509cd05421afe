//! Describes Kimi Code's tools.

use crate::effects::call::Arguments::{Add, Create, Harmless, Read, Replace, Search, Shell};
use crate::effects::call::{Is, Shows, Signature};

const PATH: &[&str] = &["path"];

pub const TOOLS: &[Signature] = &[
    Signature::new(&["Read", "ReadMediaFile"], Read { path: PATH }),
    Signature::new(&["Grep"], Search { path: PATH, patterns: &[], shows: Shows::LinesIfAsked }),
    Signature::new(&["Glob"], Search { path: PATH, patterns: &[], shows: Shows::Names }),
    Signature::new(
        &["Bash"],
        Shell { command: &["command"], folder: &["cwd"], background: &[Is("run_in_background", "true")] },
    ),
    Signature::new(&["Write"], Add { path: PATH, text: &["content"] }).only_if(Is("mode", "append")),
    Signature::new(&["Write"], Create { path: PATH, text: &["content"] }),
    Signature::new(
        &["Edit"],
        Replace { path: PATH, old: &["old_string"], new: &["new_string"], all: Some(Is("replace_all", "true")) },
    ),
    Signature::new(&["Agent", "AgentSwarm", "Skill", "AskUserQuestion", "FetchURL", "WebSearch"], Harmless),
    Signature::new(&["TodoList", "TaskList", "TaskOutput", "TaskStop", "WaitFor"], Harmless),
    Signature::new(&["EnterPlanMode", "ExitPlanMode", "CronCreate", "CronDelete", "CronList"], Harmless),
    Signature::new(&["CreateGoal", "GetGoal", "UpdateGoal", "SetGoalBudget"], Harmless),
];
