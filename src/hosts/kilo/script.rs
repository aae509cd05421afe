//! Drives Kilo against a stand-in model.

use super::about::FLAVOR;
use crate::hosts::opencode::script::{self, Scripted};
use crate::hosts::shared::script::Dialect;

pub static SCRIPT: Scripted = Scripted(&FLAVOR, &DIALECT);

static DIALECT: Dialect = Dialect {
    variables: &["KILO_DISABLE_CLAUDE_CODE", "KILO_DISABLE_CLAUDE_CODE_PROMPT", "KILO_DISABLE_PROJECT_CONFIG"],
    user_file: ".config/kilo/AGENTS.md",
    ..script::DIALECT
};
