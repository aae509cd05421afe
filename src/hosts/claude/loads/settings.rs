//! Reads the settings that decide what Claude Code 2.1 loads.

use std::path::Path;

use crate::base::parse;
use crate::hosts::Place;
use crate::hosts::claude::settings::settings;
use crate::rules::glob;

pub struct Settings {
    /// These globs come from `claudeMdExcludes`.
    excludes: Vec<String>,
    pub files: InstructionFiles,
}

/// Mirrors the `instructionFiles` option of the built-in AGENTS.md plugin.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionFiles {
    /// The host loads AGENTS.md only where there is no CLAUDE.md.
    Fallback,
    Both,
    ClaudeOnly,
    Off,
}

impl Settings {
    pub fn read(place: Place<'_>) -> Self {
        let all = settings(place);
        let patterns = all.iter().flat_map(|(_, settings)| parse::strings(&settings["claudeMdExcludes"]));
        let excludes = patterns.flat_map(|pattern| glob::expand(&pattern).unwrap_or_default()).collect();

        // The option counts only in the user's own file.
        let (_, users) = &all[0];
        let option = |plugin: &str| users["pluginConfigs"][plugin]["options"]["instructionFiles"].as_str();
        let files = match option("cc-plugin-agents-md@builtin").or(option("agents-md@builtin")) {
            _ if place.user.flag("CLAUDE_CODE_DISABLE_CLAUDE_MDS") => InstructionFiles::Off,
            Some("managed-only") => InstructionFiles::Off,
            Some("claude-md") => InstructionFiles::ClaudeOnly,
            Some("claude-md-and-agents-md") => InstructionFiles::Both,
            _ => InstructionFiles::Fallback,
        };
        Self { excludes, files }
    }

    pub fn excludes(&self, file: &Path) -> bool {
        let path = file.to_string_lossy().replace('\\', "/");
        self.excludes.iter().any(|pattern| glob::matches(pattern, &path, false))
    }
}
