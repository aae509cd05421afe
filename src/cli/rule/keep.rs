//! This module implements `inforce rule keep`.

use serde_json::{Value, json};

use super::{draft, written};
use crate::base::{Error, Result};
use crate::checks;
use crate::cli::Exit;
use crate::cli::out::{DIM, Out, plain, span};
use crate::ledger::history;
use crate::query::Site;
use crate::stack::record::{self, Draft};

/// Save rules that you typed in a chat as `rule: ...`
///
/// A typed rule lasts for one session. With no arguments, this lists the typed rules. Give their numbers to save them
/// in .inforce/rules/.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce rule keep                   List the typed rules
  inforce rule keep 1 3               Save the first and the third
  inforce rule keep 2 --id no-mocks   Save the second as `no-mocks`
  inforce rule keep 2 --draft         Print a prompt that has your agent turn the second into a check")]
pub struct Keep {
    /// The numbers of the rules to save, from the list
    numbers: Vec<usize>,
    /// Save all of the typed rules
    #[arg(long, conflicts_with = "numbers")]
    all: bool,
    /// The id of the saved rule, if you save only one [default: made from its text]
    #[arg(long, requires = "numbers")]
    id: Option<String>,
    /// Save nothing, and print the prompt of `inforce rule draft` for one typed rule
    #[arg(long, requires = "numbers", conflicts_with = "id")]
    draft: bool,
    /// The session to read [default: this project's latest session with typed rules]
    #[arg(long)]
    session: Option<String>,
}

impl Keep {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let typed = typed_rules(site, self.session.as_deref())?;
        let has_chosen = self.all || !self.numbers.is_empty();
        if typed.is_empty() || !has_chosen {
            list(&typed, out);
            return Ok(Exit::findings_if(typed.is_empty()));
        }
        let chosen = self.choose(&typed)?;
        if self.draft {
            let [correction] = chosen[..] else {
                return Err(Error::new("`--draft` takes one rule, and several were chosen").help("draft one at a time"));
            };
            return draft::for_correction(correction, out);
        }
        let root = &site.project.root;
        let stack = site.whole_stack()?;
        let mut files = Vec::new();
        for &text in &chosen {
            let is_kept_already = stack.rules.iter().any(|rule| rule.is_automatic() && rule.text == *text);
            if !is_kept_already {
                let id = self.id.clone().unwrap_or_else(|| record::free_id(root, text));
                files.push(
                    record::add(root, &Draft { id, text: text.clone(), ..Draft::default() }, checks::faults)?
                        .origin
                        .source,
                );
            }
        }
        let exit = written::report(&files, None, site, out);
        if !out.json {
            offer_a_check(&chosen, out);
        }
        Ok(exit)
    }

    fn choose<'a>(&self, typed: &'a [String]) -> Result<Vec<&'a String>> {
        if self.all {
            return Ok(typed.iter().collect());
        }
        if self.id.is_some() && self.numbers.len() > 1 {
            return Err(Error::new("`--id` names one rule, and several were chosen").help("keep them one at a time"));
        }
        let numbered = |number: &usize| {
            let missing = Error::new(format!("there is no typed rule {number}")).help("`inforce rule keep` lists them");
            number.checked_sub(1).and_then(|at| typed.get(at)).ok_or(missing)
        };
        self.numbers.iter().map(numbered).collect()
    }
}

/// A saved rule is only text, which an agent can still break.
fn offer_a_check(texts: &[&String], out: &mut Out) {
    out.line("\nTo have a rule enforced as well, give your agent the prompt that this prints:");
    for text in texts {
        out.line(format!("  inforce rule draft {}", shlex::try_quote(text).unwrap_or_default()));
    }
}

fn typed_rules(site: &Site, session: Option<&str>) -> Result<Vec<String>> {
    let sessions = history::of_project(&site.user, &site.project.root);
    let Some(name) = session else {
        let mut newest_first = sessions.iter().map(|past| past.session().typed);
        return Ok(newest_first.find(|typed| !typed.is_empty()).unwrap_or_default());
    };
    let Some(past) = history::choose(&sessions, name)? else {
        let error = Error::new(format!("there is no session `{name}` in this project"));
        return Err(error.help("`inforce receipts` lists them"));
    };
    Ok(past.session().typed)
}

fn list(typed: &[String], out: &mut Out) {
    let numbered = || typed.iter().zip(1..);
    let listed: Vec<Value> = numbered().map(|(text, number)| json!({ "number": number, "text": text })).collect();
    if out.as_json(&json!({ "typed": listed })) {
        return;
    }
    if typed.is_empty() {
        return out.line("No rule was typed. Start a line of a prompt with `rule:` to make one.");
    }
    let rows: Vec<_> = numbered().map(|(text, number)| vec![span(DIM, number), plain(text)]).collect();
    out.table("", &rows);
    out.line("\nSave some with `inforce rule keep NUMBER...`, or all with `--all`.");
    out.line("To turn one into a check, give your agent the prompt from `inforce rule keep NUMBER --draft`.");
}
