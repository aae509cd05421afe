//! Reads `exceptions`, with which a rule's owner lifts the rule for some projects, repositories or paths.
//!
//! Reading does not depend on the project or the date. `stack` decides which exceptions apply.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use super::frontmatter::Frontmatter;
use super::glob::{self, Glob};
use super::{Code, Fault, Help};
use crate::base::text;

pub const KEY: &str = "exceptions";
const KEYS: [&str; 5] = ["project", "remote", "paths", "reason", "until"];
const EXAMPLE: &str = "write it as `exceptions: [{paths: ['src/old/**'], reason: Being replaced, until: 2027-06-30}]`";

/// An exception holds where all of its lists do. An empty list sets no condition.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exception {
    pub projects: Vec<String>,
    pub remotes: Vec<String>,
    pub paths: Vec<Glob>,
    pub reason: String,
    /// This is the last day on which the exception applies.
    pub until: Option<Date>,
    /// The exception is meant for the project whose stack holds the rule. It may have expired.
    pub is_for_this_project: bool,
}

/// Returns today's date in UTC, so that an exception ends at the same moment in CI and on every desk.
fn today() -> Date {
    TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date()
}

impl Exception {
    /// Returns how many days remain after today. The number is negative once the exception has expired.
    pub fn days_left(&self) -> Option<i32> {
        Some((self.until? - today()).get_days())
    }

    pub fn has_expired(&self) -> bool {
        self.days_left().is_some_and(|days| days < 0)
    }

    pub fn applies(&self) -> bool {
        self.is_for_this_project && !self.has_expired()
    }

    pub fn written_paths(&self) -> Vec<String> {
        self.paths.iter().map(|glob| glob.written.clone()).collect()
    }

    /// Checks whether this exception grants at least as much as `other`, and for at least as long.
    pub fn covers(&self, other: &Self) -> bool {
        let lasts = self.until.is_none_or(|until| other.until.is_some_and(|others| others <= until));
        lasts
            && allows_all(&self.projects, &other.projects)
            && allows_all(&self.remotes, &other.remotes)
            && allows_all(&self.paths, &other.paths)
    }

    /// Says where the exception holds, as in "`src/old/**` in the project `legacy`".
    pub fn place(&self) -> String {
        let any_of = |names: &[String]| text::series(names.iter().map(|name| format!("`{name}`")), "or");
        let mut parts = Vec::new();
        if !self.paths.is_empty() {
            parts.push(any_of(&self.written_paths()));
        }
        if !self.projects.is_empty() {
            parts.push(format!("the project {}", any_of(&self.projects)));
        }
        if !self.remotes.is_empty() {
            parts.push(format!("the repository {}", any_of(&self.remotes)));
        }
        parts.join(" in ")
    }
}

fn allows_all<T: PartialEq>(wide: &[T], narrow: &[T]) -> bool {
    wide.is_empty() || !narrow.is_empty() && narrow.iter().all(|item| wide.contains(item))
}

/// Returns the sound exceptions. A broken one grants nothing, and is added to `faults`.
pub(super) fn read(front: &Frontmatter, faults: &mut Vec<Fault>) -> Vec<Exception> {
    let Some(field) = front.field(KEY) else { return Vec::new() };
    let mut report = |message: String, remedy: &str| {
        let help = Help::new(remedy).until_then("it grants nothing, and the rule stays in force");
        faults.push(Fault::error(Code::ExceptionBroken, message, help).at_line(field.line));
    };
    let items = match field.parsed::<Value>() {
        Ok(Value::Null) => Vec::new(),
        Ok(Value::Array(items)) => items,
        Ok(only) => vec![only],
        Err(cause) => {
            report(format!("`exceptions` cannot be read: {}", text::one_line(&cause)), EXAMPLE);
            Vec::new()
        }
    };
    let mut exceptions = Vec::new();
    let mut size = 0;
    for (item, number) in items.iter().zip(1..) {
        match read_one(item, &mut size) {
            Ok(exception) => exceptions.push(exception),
            Err(Flaw { cause, remedy }) => report(format!("exception {number} {cause}"), &remedy),
        }
    }
    exceptions
}

/// A flaw says what is wrong with one exception. The cause is a clause whose subject is the exception.
struct Flaw {
    cause: String,
    remedy: String,
}

fn flaw(cause: impl Into<String>, remedy: impl Into<String>) -> Flaw {
    Flaw { cause: cause.into(), remedy: remedy.into() }
}

/// `size` adds up the memory that the globs of the rule's exceptions take.
fn read_one(item: &Value, size: &mut usize) -> Result<Exception, Flaw> {
    let keys = item.as_object().ok_or_else(|| flaw("is not a mapping of keys", EXAMPLE))?;
    if let Some((unknown, value)) = keys.iter().find(|(key, _)| !KEYS.contains(&key.as_str())) {
        let remedy = match text::nearest(unknown, KEYS) {
            Some(meant) => format!("write `{meant}`"),
            None if value.is_null() => "put quotes around a value that holds a comma".to_owned(),
            None => format!("use only {}", KEYS.join(", ")),
        };
        return Err(flaw(format!("has the unknown key `{}`", text::shorten(unknown, 40)), remedy));
    }
    let reason = keys.get("reason").and_then(scalar);
    let exception = Exception {
        projects: strings(keys, "project")?,
        remotes: strings(keys, "remote")?,
        paths: globs(keys, size)?,
        reason: reason
            .ok_or_else(|| flaw("gives no `reason`", "say why it is granted, as in `reason: Being replaced`"))?,
        until: keys.get("until").map(date).transpose()?,
        is_for_this_project: false,
    };
    if exception.projects.is_empty() && exception.remotes.is_empty() && exception.paths.is_empty() {
        return Err(flaw("would lift the rule everywhere", "narrow it with `project`, `remote` or `paths`"));
    }
    Ok(exception)
}

/// Returns a value's text, unless it is empty or is no single value. YAML reads a name such as `2024` as a number.
fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(written) if !written.trim().is_empty() => Some(text::one_line(written)),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Reads one value or a list. A key with no value is a flaw, because leaving it out would widen the exception.
fn strings(keys: &Map<String, Value>, key: &str) -> Result<Vec<String>, Flaw> {
    let strings = match keys.get(key) {
        None => return Ok(Vec::new()),
        Some(Value::Array(items)) => items.iter().map(scalar).collect(),
        Some(only) => scalar(only).map(|text| vec![text]),
    };
    let strings = strings.filter(|strings: &Vec<String>| !strings.is_empty());
    strings.ok_or_else(|| {
        flaw(format!("has no usable value under `{key}`"), "write one value in quotes, or a list of them")
    })
}

fn globs(keys: &Map<String, Value>, size: &mut usize) -> Result<Vec<Glob>, Flaw> {
    let mut globs = Vec::new();
    for written in strings(keys, "paths")?.iter().flat_map(|item| glob::split_list(item)) {
        let shown = text::shorten(&written, 80);
        let glob = Glob::new(&written)
            .map_err(|cause| flaw(format!("has the broken glob `{shown}`: {cause}"), "correct it"))?;
        if glob.negated {
            return Err(flaw(format!("has the negated glob `{shown}`"), "list only the paths to lift the rule from"));
        }
        *size += glob.size();
        if *size > glob::MAX_SIZE {
            return Err(flaw("has globs that pass the limit of 256 KiB", "use fewer and wider globs"));
        }
        globs.push(glob);
    }
    if globs.is_empty() && keys.contains_key("paths") {
        return Err(flaw("has no glob under `paths`", "list the paths to lift the rule from"));
    }
    Ok(globs)
}

fn date(value: &Value) -> Result<Date, Flaw> {
    let written = scalar(value).unwrap_or_default();
    // The parser also takes other forms, and would drop a time of day in silence.
    let date = written.parse::<Date>().ok().filter(|date| date.to_string() == written);
    date.ok_or_else(|| {
        let cause = format!("ends on `{}`, which is not a date", text::shorten(&written, 40));
        flaw(cause, "write the last day as in `until: 2027-06-30`")
    })
}
