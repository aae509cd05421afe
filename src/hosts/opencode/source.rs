//! Bundles the plugin into one file, because OpenCode treats each file in its folder as a separate plugin.

use crate::hosts::shared::install::program::Program;
use crate::hosts::shared::plugin;

const SHARED: &str = include_str!("plugin.js");
const VERSION_1: &str = include_str!("v1.js");
const VERSION_2: &str = include_str!("v2.js");

/// Returns the bundled source. `host` is the name that the plugin passes to `inforce hook`.
pub fn text(host: &str, program: &Program) -> String {
    let mut text = String::new();
    for module in [SHARED, VERSION_1, VERSION_2] {
        for line in module.lines().filter(|line| !line.ends_with("from \"./plugin.js\"")) {
            text += line.strip_prefix("export ").unwrap_or(line);
            text += "\n";
        }
        text += "\n";
    }
    // Version 1 calls `server`, and version 2 calls `setup`.
    text += "export default { id: \"inforce\", server, setup }\n";
    plugin::calling(&text.replacen("const HOST = \"opencode\"", &format!("const HOST = \"{host}\""), 1), program)
}
