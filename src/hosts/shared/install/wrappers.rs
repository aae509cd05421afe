//! Adapts our entries so that they still work inside the commands that Cursor wraps around them.
//!
//! Cursor runs its own entries and those of Claude Code. Its CLI on Linux and macOS appends the payload as a
//! here-document, which goes to the last command of the line. On Windows it runs `... | & { $input | ENTRY }`, so the
//! line must start with a command. Other hosts keep the plain lines, because some trust an entry by its text.

const POSIX_END: &str = " 2>/dev/null || true";
const ANY_SHELL_END: &str = " ; exit 0";

/// A shared entry in Cursor's own settings ends with this word. `hook` ignores it; it only distinguishes our line from
/// a handwritten one.
///
/// A line that both starts and ends with our program cannot exit 0 when the program is missing. Cursor's entries do not
/// need to, because Cursor allows a call after any status but 2. Claude Code's entries must, because Copilot CLI runs
/// them too.
const SHARED_END: &str = " --shared";

/// Each row gives a line's prefix and suffix, first in the plain form and then as Cursor needs them.
const FORMS: [[(&str, &str); 2]; 2] = [
    [("", POSIX_END), ("{ ", " 2>/dev/null || true; }")],
    // A `trap` covers its whole block, including the commands before it.
    [("try { & ", " 2>$null } catch {}; exit 0"), ("& ", " 2>$null; trap { continue }; exit 0")],
];

/// Converts a plain line into the one to write into a host's settings.
pub fn fitted(line: &str, host: &str) -> String {
    let fitted = match host {
        "cursor" if line.ends_with(ANY_SHELL_END) => with_ends(line, ("", ANY_SHELL_END), ("", SHARED_END)),
        "cursor" | "claude" => FORMS.iter().find_map(|[plain, fitted]| with_ends(line, *plain, *fitted)),
        _ => None,
    };
    fitted.unwrap_or_else(|| line.to_owned())
}

/// Reverses [`fitted`]. Any other line is returned unchanged.
pub fn plain(line: &str) -> String {
    let plain = FORMS.iter().find_map(|[plain, fitted]| with_ends(line, *fitted, *plain));
    plain.or_else(|| with_ends(line, ("", SHARED_END), ("", ANY_SHELL_END))).unwrap_or_else(|| line.to_owned())
}

fn with_ends(line: &str, old: (&str, &str), new: (&str, &str)) -> Option<String> {
    let middle = line.strip_prefix(old.0)?.strip_suffix(old.1)?;
    Some([new.0, middle, new.1].concat())
}
