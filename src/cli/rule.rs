//! `inforce rule`.

use std::io::{IsTerminal, Read};

use serde_json::{Value, json};

use super::Exit;
use super::out::{DIM, Out, plain, span};
use crate::base::{Error, Result, files, text};
use crate::ledger::history;
use crate::query::Site;
use crate::rules::Guard;
use crate::stack::record::{self, Draft};

/// Keep the record of decisions in .inforce/rules/
#[derive(clap::Subcommand)]
#[command(
    after_help = "Example:\n  inforce rule add migrations --path 'db/migrations/**' 'Never edit a migration that has shipped.'"
)]
pub enum Rule {
    /// Write a new rule
    #[command(after_help = "\
Examples:
  inforce rule add money 'Amounts are integer cents.'
  inforce rule add generated --path 'src/gen/**' --write deny 'Run `make gen` instead.'
  inforce rule add api/errors --proposed < draft.md")]
    Add {
        id: String,
        /// The rule. If absent, it is read from stdin, or else written in $EDITOR
        #[arg(allow_hyphen_values = true)]
        text: Option<String>,
        /// A glob that the rule governs, from the project's root. With none, it always applies
        #[arg(long = "path", value_name = "GLOB")]
        paths: Vec<String>,
        /// The line that the model gets at the start, in place of the rule's first
        #[arg(long)]
        description: Option<String>,
        /// Not in force until `inforce rule accept`
        #[arg(long)]
        proposed: bool,
        /// Make it a guard, which refuses writes to its paths or has a person asked
        #[arg(long, requires = "paths", value_parser = ["deny", "ask"])]
        write: Option<String>,
    },
    /// Put a proposed rule in force
    #[command(after_help = "Example:\n  inforce rule accept api/errors")]
    Accept { id: String },
    /// Retire a rule in favour of another
    #[command(after_help = "Example:\n  inforce rule supersede money money-v2")]
    Supersede { old: String, new: String },
    /// List the rules that were typed in a session as `rule: ...`, or write some to the record
    #[command(
        after_help = "Examples:\n  inforce rule keep\n  inforce rule keep 1 3\n  inforce rule keep 2 --id no-mocks"
    )]
    Keep {
        /// Their numbers in the list
        numbers: Vec<usize>,
        /// Keep them all
        #[arg(long, conflicts_with = "numbers")]
        all: bool,
        /// The id for the one rule, in place of one made from its words
        #[arg(long, requires = "numbers")]
        id: Option<String>,
        /// By default, the newest session here that has typed rules
        #[arg(long)]
        session: Option<String>,
    },
}

impl Rule {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let root = &site.project.root;
        let written = match self {
            Self::Add { id, text, paths, description, proposed, write } => {
                record::check_new(root, &id)?;
                // A rule may start with a dash, as a list does, so a misspelt option ends up here.
                if let Some(word) = text.as_ref().filter(|text| text.starts_with("--") && !text.contains([' ', '\n'])) {
                    return Err(
                        Error::new(format!("there is no option `{word}`")).help("see `inforce rule add --help`")
                    );
                }
                let guard = write.map(|word| if word == "deny" { Guard::Deny } else { Guard::Ask });
                let text = text.filter(|text| text != "-").map_or_else(|| ask_for_text(site), Ok)?;
                vec![record::add(root, &Draft { id, text, paths, description, proposed, guard })?]
            }
            Self::Accept { id } => record::accept(&site.whole_stack()?, &id)?,
            Self::Supersede { old, new } => record::supersede(&site.whole_stack()?, &old, &new)?,
            Self::Keep { numbers, all, id, session } => {
                let typed = typed_rules(site, session.as_deref())?;
                if typed.is_empty() || numbers.is_empty() && !all {
                    return Ok(list_typed(&typed, out));
                }
                keep(site, &typed, &if all { (1..=typed.len()).collect() } else { numbers }, id)?
            }
        };
        if let Ok(stack) = site.stack_for(&[]) {
            out.faults(&stack.faults.into_iter().filter(|fault| written.contains(&fault.file)).collect::<Vec<_>>());
        }
        if !out.as_json(&json!({ "files": written })) {
            written.iter().for_each(|file| out.line(format!("Wrote {file}")));
            if written.is_empty() {
                out.line("The record already says so. Nothing was changed.");
            }
        }
        Ok(Exit::Fine)
    }
}

fn ask_for_text(site: &Site) -> Result<String> {
    let mut bytes = Vec::new();
    if !std::io::stdin().is_terminal() {
        std::io::stdin()
            .take(files::MAX_FILE + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::new(format!("cannot read stdin: {cause}")))?;
    }
    if bytes.len() as u64 > files::MAX_FILE {
        return Err(
            Error::new("the text on stdin is larger than the limit of 4 MiB").help("split it into several rules")
        );
    }
    let editor = site
        .user
        .variable("VISUAL")
        .or_else(|| site.user.variable("EDITOR"))
        .and_then(|line| shlex::split(&line.to_string_lossy()));
    let Some((program, arguments)) = editor.as_ref().and_then(|words| words.split_first()).filter(|_| bytes.is_empty())
    else {
        return text::decode(bytes);
    };
    let failed = |cause: String| {
        Error::new(format!("the editor `{program}` failed: {cause}"))
            .help("check $EDITOR, or give the text as an argument")
    };
    let draft = tempfile::Builder::new().suffix(".md").tempfile().map_err(|cause| failed(cause.to_string()))?;
    let status = std::process::Command::new(program)
        .args(arguments)
        .arg(draft.path())
        .status()
        .map_err(|cause| failed(cause.to_string()))?;
    if !status.success() {
        return Err(failed(status.to_string()));
    }
    Ok(files::read_text(draft.path())?.unwrap_or_default())
}

fn typed_rules(site: &Site, session: Option<&str>) -> Result<Vec<String>> {
    let sessions = history::of_project(&site.user, &site.project.root);
    let Some(name) = session else {
        return Ok(sessions
            .iter()
            .map(|past| past.session().typed)
            .find(|typed| !typed.is_empty())
            .unwrap_or_default());
    };
    let missing =
        || Error::new(format!("there is no session `{name}` in this project")).help("`inforce receipts` lists them");
    Ok(history::choose(&sessions, name)?.ok_or_else(missing)?.session().typed)
}

fn list_typed(typed: &[String], out: &mut Out) -> Exit {
    let listed: Vec<Value> =
        typed.iter().zip(1..).map(|(text, number)| json!({ "number": number, "text": text })).collect();
    if !out.as_json(&json!({ "typed": listed })) {
        out.table(
            "",
            &typed.iter().zip(1..).map(|(text, number)| vec![span(DIM, number), plain(text)]).collect::<Vec<_>>(),
        );
        out.line(match typed.is_empty() {
            true => "No rule was typed. Start a line of a prompt with `rule:` to make one.",
            false => "\nWrite some to the record with `inforce rule keep NUMBER...`, or all with `--all`.",
        });
    }
    Exit::findings_if(typed.is_empty())
}

fn keep(site: &Site, typed: &[String], numbers: &[usize], id: Option<String>) -> Result<Vec<String>> {
    if id.is_some() && numbers.len() > 1 {
        return Err(Error::new("`--id` names one rule, and several were chosen").help("keep them one at a time"));
    }
    let chosen = |number: &usize| {
        let missing = || Error::new(format!("there is no typed rule {number}")).help("`inforce rule keep` lists them");
        number.checked_sub(1).and_then(|at| typed.get(at)).ok_or_else(missing)
    };
    let texts: Vec<&String> = numbers.iter().map(chosen).collect::<Result<_>>()?;
    let (stack, root) = (site.whole_stack()?, &site.project.root);
    let is_new = |text: &&String| !stack.rules.iter().any(|rule| rule.is_automatic() && rule.text == **text);
    let add = |text: &String| {
        record::add(
            root,
            &Draft {
                id: id.clone().unwrap_or_else(|| record::free_id(root, text)),
                text: text.clone(),
                ..Draft::default()
            },
        )
    };
    texts.into_iter().filter(is_new).map(add).collect()
}
