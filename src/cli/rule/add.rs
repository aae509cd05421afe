//! This module implements `inforce rule add`.

use std::io::{IsTerminal, Read};

use super::options::CheckOptions;
use super::written;
use crate::base::{Error, Result, User, files, text};
use crate::checks::{self, Watches};
use crate::cli::Exit;
use crate::cli::out::Out;
use crate::query::Site;
use crate::rules::{Code, Fault, Rule};
use crate::stack::record::{self, Draft};
use crate::trial;
use crate::verify::{self, Tally};

/// Create a rule in .inforce/rules/
///
/// A rule is text for the agent. Add a check to have inforce enforce it too.
#[derive(clap::Args)]
#[command(after_help = r"Examples:
  A rule for every session:
    inforce rule add money 'Amounts are integer cents.'
  Forbid a call in new code, with examples for `inforce rule test`:
    inforce rule add no-log --path 'src/**' --syntax 'console.log($$$)' --bad 'console.log(1)' 'Use the logger.'
  Forbid any text:
    inforce rule add no-todo --path 'src/**' --forbid 'TODO|FIXME' 'Open a ticket.'
  Allow new migrations, and protect the old ones:
    inforce rule add migrations --path 'db/migrations/**' --write deny --changes edit,delete 'Add a new one.'
  Have files change together:
    inforce rule add tested --path 'src/**/*.ts' --changes create --with '$dir/$stem.test.ts' 'Add a test.'
  Protect generated files:
    inforce rule add generated --path 'src/gen/**' --write deny --via 'make gen' 'Run `make gen`.'
  Refuse a command:
    inforce rule add pnpm --command 'npm install' --run deny 'Use pnpm.'
  Refuse it on one branch:
    inforce rule add branch --command 'git commit' --branch main --run deny 'Make a branch first.'
  Require passing tests before a commit:
    inforce rule add tests --path 'src/**' --command 'git commit' --needs 'cargo test' 'Test first.'
  Read the text from a file:
    inforce rule add api/errors --proposed < draft.md")]
pub struct Add {
    /// The rule's name. The file is .inforce/rules/ID.md
    id: String,
    /// The rule's text. If you leave it out, it is read from stdin, or $EDITOR is opened
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// Apply the rule only to files that match GLOB, relative to the project root. Can be repeated
    #[arg(long = "path", value_name = "GLOB")]
    paths: Vec<String>,
    /// A one-line summary that the model sees at the start of a session [default: the rule's first line]
    #[arg(long)]
    description: Option<String>,
    /// Keep the rule inactive until you run `inforce rule accept`
    #[arg(long)]
    proposed: bool,
    #[command(flatten)]
    checks: CheckOptions,
}

impl Add {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let root = &site.project.root;
        // Check the id before an editor opens, so that nobody writes a text in vain.
        record::check_new(root, &self.id)?;
        let text = match self.text {
            // A rule may start with a dash, as a list does, so a misspelt option ends up here.
            Some(word) if word.starts_with("--") && !word.contains([' ', '\n']) => {
                return Err(Error::new(format!("there is no option `{word}`")).help("see `inforce rule add --help`"));
            }
            Some(text) if text != "-" => text,
            _ => ask_for_text(&site.user)?,
        };
        let draft = Draft {
            id: self.id,
            text,
            paths: self.paths,
            description: self.description,
            proposed: self.proposed,
            keys: self.checks.keys(),
        };
        // An example that fails is no reason to refuse: the author may want to correct the check in its file.
        let mut failed_examples = Vec::new();
        let rule = record::add(root, &draft, |rule| {
            let mut faults = checks::faults(rule);
            failed_examples = example_faults(rule, site);
            faults.extend(failed_examples.extract_if(.., |fault| fault.code == Code::ExampleBroken));
            faults
        })?;
        out.faults(&failed_examples);
        let today = matches_today(&rule, site, out);
        Ok(written::report(std::slice::from_ref(&rule.origin.source), today.as_ref(), site, out))
    }
}

/// Runs a new rule's examples. If they cannot be run at all, `rule test` will say why.
fn example_faults(rule: &Rule, site: &Site) -> Vec<Fault> {
    let tested = || trial::test(rule, &site.stack_for(&[])?);
    if rule.examples().is_some() { tested().map(|tested| tested.faults).unwrap_or_default() } else { Vec::new() }
}

/// Counts the lines of the tree that a new rule matches today, and warns if a check's paths contain no file. Returns
/// `None` if the rule reads no file's text, or if broken settings keep the stack from loading.
fn matches_today(rule: &Rule, site: &Site, out: &mut Out) -> Option<Tally> {
    let checks = checks::of(rule);
    let watches = |what: Watches| checks.iter().any(|check| check.watches() == what);
    let is_plain_guard = checks.iter().all(|check| check.is_guard()) && rule.is_active();
    // A guard is often written before its files exist. A proposed rule is still being tried out, so a warning does help
    // there.
    if !(watches(Watches::Files) || watches(Watches::Text)) || is_plain_guard {
        return None;
    }
    let stack = site.stack_for(&[]).ok()?;
    let tally = verify::check_all(site, &stack, vec![rule]).rules.pop()?;
    // A guard on creating files is meant to match none.
    let forbids_creating =
        rule.front.field("write").is_some() && rule.front.list("changes").is_ok_and(|it| it == ["create"]);
    if tally.covers == Some(0) && !rule.scope.is_everywhere() && !forbids_creating {
        let warning = Error::new("no file in the project matches the rule's paths").in_file(&rule.origin.source);
        out.warning(&warning.help("correct the paths, unless the files will be created later"));
    }
    if watches(Watches::Text) { Some(tally) } else { None }
}

fn ask_for_text(user: &User) -> Result<String> {
    let piped = read_stdin()?;
    if !piped.is_empty() {
        let decoded = text::Decoded::new(&piped);
        if decoded.has_invalid_bytes {
            return Err(Error::new("the text on stdin is not valid UTF-8").help("convert it to UTF-8"));
        }
        return decoded.normalized();
    }
    let editor = user.variable("VISUAL").or_else(|| user.variable("EDITOR"));
    let words = editor.and_then(|line| shlex::split(&line.to_string_lossy())).unwrap_or_default();
    match words.split_first() {
        Some((program, arguments)) => write_in_editor(program, arguments),
        None => Ok(String::new()),
    }
}

/// Reads all of stdin. The result is empty if stdin is a terminal.
fn read_stdin() -> Result<Vec<u8>> {
    let stdin = std::io::stdin();
    let mut bytes = Vec::new();
    if !stdin.is_terminal() {
        let outcome = stdin.take(files::MAX_FILE + 1).read_to_end(&mut bytes);
        outcome.map_err(|cause| Error::new(format!("cannot read stdin: {cause}")))?;
    }
    if bytes.len() as u64 > files::MAX_FILE {
        let error = Error::new("the text on stdin is larger than the limit of 4 MiB");
        return Err(error.help("split it into several rules"));
    }
    Ok(bytes)
}

fn write_in_editor(program: &str, arguments: &[String]) -> Result<String> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the editor `{program}` failed: {cause}"))
            .help("check $EDITOR, or give the text as an argument")
    };
    let draft = tempfile::Builder::new().suffix(".md").tempfile().map_err(|cause| failed(&cause))?;
    let mut editor = std::process::Command::new(program);
    let status = editor.args(arguments).arg(draft.path()).status().map_err(|cause| failed(&cause))?;
    if !status.success() {
        return Err(failed(&status));
    }
    let (text, has_invalid_bytes) = files::read_text_checked(draft.path())?.unwrap_or_default();
    if has_invalid_bytes {
        let (_, kept) = draft.keep().map_err(|cause| failed(&cause))?;
        let error = Error::new("the editor did not save the text as UTF-8").in_file(&kept);
        return Err(error.help("save this file as UTF-8, and give it to `inforce rule add` on stdin"));
    }
    Ok(text)
}
