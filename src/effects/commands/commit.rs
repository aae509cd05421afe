//! This module reads from a `git commit` the message that git will record.

use super::command::{Command, Input, UNKNOWN};
use crate::base::files;
use crate::effects::arguments::Arguments;

pub const OPTIONS_WITH_VALUES: &str = "-m -F -C -c -t --message --file --reuse-message --reedit-message --template \
    --author --date --fixup --squash --trailer --cleanup --pathspec-from-file";
/// With one of these, git makes no commit, or gives it a message of its own or an old one.
const WITHOUT_NEW_MESSAGE: &str = "--dry-run --short --porcelain --long -h --help --fixup --squash -C --reuse-message";
/// We read no larger file as a message.
const MAX_FILE: u64 = 1 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Message {
    /// The command writes no message, as with `--no-edit` or `--fixup`.
    NotWritten,
    /// An editor or a program that we cannot follow writes the message.
    Unknown,
    Written {
        /// Git's clean-up has been applied. The text may hold unknown parts.
        text: String,
        /// Git will add a `Signed-off-by` line.
        is_signed_off: bool,
    },
}

impl Message {
    /// Reads a command's words after `git commit`. `may_read_disk` is false if a file may change before it runs.
    pub fn of(command: &Command, words: &[String], may_read_disk: bool) -> Self {
        let words = without_attached_values(words);
        let arguments = Arguments::new(&words, OPTIONS_WITH_VALUES);
        if arguments.has(WITHOUT_NEW_MESSAGE) {
            return Self::NotWritten;
        }
        let mut text = if arguments.has("-m --message") {
            arguments.values("-m --message").collect::<Vec<_>>().join("\n\n")
        } else if arguments.has("-F --file") {
            let Some(text) = input_of(command, may_read_disk) else { return Self::Unknown };
            text
        } else if arguments.has("--no-edit") {
            return Self::NotWritten;
        } else {
            return Self::Unknown;
        };
        if command.may_lack_text || arguments.has("-e --edit") {
            return Self::Unknown;
        }
        // We read a line as a POSIX shell would, which leaves the `@` on each side of PowerShell's here-string.
        if text.lines().next() == Some("@") {
            let Some(inside) = text[1..].strip_suffix("\n@") else { return Self::Unknown };
            text = inside.to_owned();
        }
        if arguments.value("--cleanup") == Some("strip") {
            text = text.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n");
        }
        let trailers: Vec<String> = arguments.values("--trailer").map(trailer_line).collect();
        let text = cleaned(&format!("{text}\n\n{}", trailers.join("\n")));
        Self::Written { text, is_signed_off: arguments.has("-s --signoff") }
    }

    /// Returns the first line, if all of it is known.
    pub fn subject(&self) -> Option<&str> {
        let Self::Written { text, .. } = self else { return None };
        Some(text.lines().next().unwrap_or_default()).filter(|subject| !subject.contains(UNKNOWN))
    }
}

/// Cuts the optional values off `-uall` and `-SKEY`, so that their letters are not taken for options.
fn without_attached_values(words: &[String]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for word in words {
        let is_message = kept.last().is_some_and(|last| last.starts_with('-') && last.ends_with('m'));
        let has_value = !is_message && (word.starts_with("-u") || word.starts_with("-S"));
        kept.push(if has_value { word[..2].to_owned() } else { word.clone() });
    }
    kept
}

fn input_of(command: &Command, may_read_disk: bool) -> Option<String> {
    match command.input.as_ref()? {
        Input::Text(text) => Some(text.clone()),
        Input::File(path) if may_read_disk => String::from_utf8(files::read(path, MAX_FILE).ok()?).ok(),
        Input::File(_) => None,
    }
}

/// Git writes both `Key=value` and `Key:value` as `Key: value`.
fn trailer_line(trailer: &str) -> String {
    let (key, value) = trailer.split_once([':', '=']).unwrap_or((trailer, ""));
    format!("{}: {}", key.trim(), value.trim())
}

/// Does what git does to a message: it drops white space at the ends of lines, and blank lines that separate nothing.
pub fn cleaned(message: &str) -> String {
    let mut lines: Vec<&str> = message.lines().map(str::trim_ascii_end).collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim_matches('\n').to_owned()
}
