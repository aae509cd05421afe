//! What the hosts that take a JavaScript plugin share: how it names the program, and the replies that it reads.

use serde_json::json;

use super::hooks::payload::Payload;
use super::hooks::reply;
use super::install::program::Program;
use crate::delivery::Reply;

/// Starts the plugin's line that names the program.
const NAMING: &str = "const PROGRAM = ";

/// A plugin's source, made to call this program.
pub fn calling(source: &str, program: &Program) -> String {
    source.replacen(&format!("{NAMING}\"inforce\""), &format!("{NAMING}{}", json!(program.0)), 1)
}

/// `None` for a plugin that is not ours.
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
