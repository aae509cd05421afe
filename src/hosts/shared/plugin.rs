//! The hosts that take a JavaScript plugin share this code. It sets the program that a plugin calls, and prints the
//! replies that a plugin reads.

use serde_json::json;

use super::hooks::payload::Payload;
use super::hooks::reply;
use super::install::program::Program;
use crate::delivery::Reply;

/// The plugin's line that names the program starts with this text.
const NAMING: &str = "const PROGRAM = ";

/// Returns a plugin's source, changed to call this program.
pub fn calling(source: &str, program: &Program) -> String {
    source.replacen(&format!("{NAMING}\"inforce\""), &format!("{NAMING}{}", json!(program.0)), 1)
}

/// Returns the program that a plugin calls, or `None` if the plugin is not ours.
pub fn program_of(plugin: &str) -> Option<Program> {
    if !plugin.contains("`inforce install`") {
        return None;
    }
    let named = plugin.lines().find_map(|line| line.strip_prefix(NAMING))?;
    serde_json::from_str(named.trim().trim_end_matches(';')).ok().map(Program)
}

pub fn print(_payload: &Payload<'_>, reply: &Reply, notice: Option<&str>) -> Option<String> {
    let object = match reply {
        Reply::Silent => json!({}),
        Reply::Say(text) => json!({ "text": text }),
        Reply::Deny { reason, rules } | Reply::Ask { reason, rules } => json!({ "deny": Reply::joined(reason, rules) }),
        Reply::GoOn(reason) => json!({ "go_on": reason }),
    };
    reply::with_notice(object, "notice", notice)
}
