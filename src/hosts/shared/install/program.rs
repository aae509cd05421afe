//! Writes and recognises the command lines with which a host's settings call this binary.

use std::path::{Path, PathBuf};

use super::wrappers;
use crate::base::{Error, Result, User, files, paths};

/// A host runs its hook commands in one of these shells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shell {
    Posix,
    PowerShell,
    Cmd,
    /// The line must work in all three shells. It can only name a program on `PATH`, and it does not hide errors.
    Any,
}

impl Shell {
    /// Returns this shell for a Windows program, and the POSIX shell elsewhere.
    ///
    /// Entries that name the program on `PATH` are also run by teammates on other systems, so on Windows those are
    /// written for any shell.
    pub fn on_windows(self, program: &Program) -> Self {
        if !cfg!(windows) && !program.0.ends_with(".exe") {
            Self::Posix
        } else if *program == Program::on_path() {
            Self::Any
        } else {
            self
        }
    }

    /// Returns the suffix that makes a line succeed silently if the binary is missing or crashes. Without it, two hosts
    /// would block the user's work.
    const fn ending(self) -> &'static str {
        match self {
            Self::Posix => " 2>/dev/null || true",
            Self::PowerShell => " 2>$null } catch {}; exit 0",
            Self::Cmd => " 2>NUL || exit /b 0",
            // `cmd` passes these words on to us, and `hook` ignores them.
            Self::Any => " ; exit 0",
        }
    }
}

/// Checks whether a line is one of ours that calls the program on `PATH` in any shell.
pub fn is_for_any_shell(line: &str, host: &str) -> bool {
    line.ends_with(Shell::Any.ending()) && Program::of_hook(line, host) == Some(Program::on_path())
}

/// Converts a POSIX line that calls the program on `PATH` into one that works in any shell.
pub fn for_any_shell(line: &str) -> String {
    line.replace(Shell::Posix.ending(), Shell::Any.ending())
}

/// PowerShell ends a quoted text at any of these, unless it is doubled.
const SINGLE_QUOTES: [&str; 5] = ["'", "\u{2018}", "\u{2019}", "\u{201a}", "\u{201b}"];

fn double_quotes(text: &str) -> String {
    SINGLE_QUOTES.iter().fold(text.to_owned(), |text, quote| text.replace(quote, &quote.repeat(2)))
}

fn halve_quotes(text: &str) -> String {
    SINGLE_QUOTES.iter().fold(text.to_owned(), |text, quote| text.replace(&quote.repeat(2), quote))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program(pub String);

impl Program {
    pub fn current() -> Result<PathBuf> {
        let current = std::env::current_exe().map_err(|cause| {
            Error::new(format!("cannot find the inforce binary: {cause}")).help("run it by its full path")
        })?;
        // Linux adds this once an upgrade has replaced the running binary.
        let replaced = current.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from);
        Ok(replaced.unwrap_or(current))
    }

    /// Returns this binary by its absolute path. A package manager's link on `PATH` is preferred, because it survives
    /// an upgrade.
    pub fn absolute(user: &User) -> Result<Self> {
        let current = Self::current()?;
        let path =
            user.program("inforce").filter(|link| files::resolve(link) == files::resolve(&current)).unwrap_or(current);
        Self::at(&path)
    }

    /// Returns the program at an absolute path.
    pub fn at(path: &Path) -> Result<Self> {
        let unusable =
            || Error::new("the binary's path is not Unicode").in_file(path).help("move it to another folder");
        let path = dunce::simplified(path).to_str().ok_or_else(unusable)?;
        Ok(Self(paths::shown(path.as_ref())))
    }

    /// Returns the bare name `inforce`, for use in a file that teammates share.
    pub fn on_path() -> Self {
        Self("inforce".to_owned())
    }

    pub fn exists(&self, user: &User) -> bool {
        user.program(Path::new(&self.0)).is_some()
    }

    /// Builds a hook's command line. `arguments` follows `hook`, and must contain nothing that a shell would interpret.
    pub fn hook(&self, shell: Shell, arguments: &str) -> String {
        let program = match shell {
            Shell::Posix => posix_quoted(&self.0),
            Shell::PowerShell => format!("try {{ & '{}'", double_quotes(&self.0)),
            Shell::Any => self.0.clone(),
            Shell::Cmd => format!("\"{}\"", self.0),
        };
        format!("{program} hook {arguments}{}", shell.ending())
    }

    /// Returns the program of a command line that [`Self::hook`] built for this host. A handwritten line is not ours,
    /// even if it runs inforce.
    pub fn of_hook(command: &str, host: &str) -> Option<Self> {
        let command = wrappers::plain(command);
        let (program, rest) = command.rsplit_once(&format!(" hook {host} "))?;
        let is_plain = |arguments: &str| arguments.chars().all(|c| c.is_ascii_alphanumeric() || " -".contains(c));
        let ends = |shell: &Shell| rest.strip_suffix(shell.ending()).is_some_and(is_plain);
        let shell = [Shell::Posix, Shell::PowerShell, Shell::Cmd, Shell::Any].into_iter().find(ends)?;
        let program = match shell {
            Shell::Posix => <[String; 1]>::try_from(shlex::split(program)?).ok()?[0].clone(),
            Shell::PowerShell => halve_quotes(program.strip_prefix("try { & '")?.strip_suffix('\'')?),
            Shell::Any if program == Self::on_path().0 => program.to_owned(),
            Shell::Any => return None,
            Shell::Cmd => program.trim_matches('"').to_owned(),
        };
        let name = Path::new(&program).file_name()?;
        let is_ours = name.to_string_lossy().contains("inforce")
            || Self::current().is_ok_and(|current| current.file_name() == Some(name));
        if is_ours { Some(Self(program)) } else { None }
    }
}

/// Quotes the program's path as installed hook entries have it.
///
/// This spelling is stored data: Codex trusts a hook by a hash that covers its command. `shlex` would spell some
/// paths differently, such as one with an accent or an apostrophe.
fn posix_quoted(path: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:@%+,=".contains(c);
    if path.chars().all(is_plain) { path.to_owned() } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
