//! This module implements `inforce export`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::Exit;
use super::out::{self, DIM, GOOD, Out, Span, WARN, plain, span};
use crate::base::{Error, Result, text};
use crate::export::{self, Change, FileAction, Wish};
use crate::hosts::recipients::{self, Recipient};
use crate::query::Site;

/// Copy rules into the files that hosts read without inforce
///
/// Use this for cloud agents, review bots and teammates who do not have inforce. It copies the rules in .inforce/rules
/// and in the project's libraries into files such as AGENTS.md. Commit the result.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce export --dry-run        Show what would be written
  inforce export                  Write the copies
  inforce export copilot-review   Also export for Copilot's code review
  inforce export --check          In CI: fail if a copy is out of date
  inforce export --remove         Remove all copies")]
pub struct Export {
    /// Hosts to export for, in addition to those that already have copies [default: Claude Code, Codex, Copilot and
    /// Cursor]
    #[arg(value_name = "HOST", value_parser = recipient_names())]
    hosts: Vec<&'static Recipient>,
    /// Write nothing, and exit with 1 if a copy is out of date, missing or edited
    #[arg(long, conflicts_with_all = ["remove", "force"])]
    check: bool,
    /// Remove the copies. If you name hosts, remove only the copies that no other host needs
    #[arg(long)]
    remove: bool,
    /// Show the changes without writing them
    #[arg(long)]
    dry_run: bool,
    /// Overwrite or remove a copy that was edited by hand
    #[arg(long)]
    force: bool,
}

impl Export {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let export = export::Export::plan(site, self.wish())?;
        let edits = if self.force { Vec::new() } else { export.hand_edits() };
        let applies = !self.check && !self.dry_run && edits.is_empty();
        if applies {
            export.apply(&site.project.root)?;
        }

        let mut report = json!(export);
        report["applied"] = applies.into();
        report["warnings"] = export.warnings.iter().map(Error::to_string).collect();
        if !out.as_json(&report) {
            self.print(&export, out);
            out.line(self.summary(&export, applies, !edits.is_empty()));
        }
        edits.iter().for_each(|edit| out.error(edit));
        if !self.check && !edits.is_empty() {
            return Ok(Exit::Failed);
        }
        Ok(Exit::findings_if(self.check && !export.changes.is_empty()))
    }

    fn wish(&self) -> Wish<'_> {
        if self.remove {
            Wish::Remove(&self.hosts)
        } else if self.check {
            Wish::Check(&self.hosts)
        } else {
            Wish::Add(&self.hosts)
        }
    }

    fn print(&self, export: &export::Export, out: &mut Out) {
        out.table("", &export.changes.iter().map(row).collect::<Vec<_>>());
        if self.dry_run {
            for change in &export.changes {
                let [before, after] = change.texts();
                out.line("");
                out::diff(out, change.path.as_str(), &before, &after);
            }
        }
        if !export.changes.is_empty() {
            out.line("");
        }
        // CI needs only the verdict.
        if !self.check {
            for remark in remarks(export) {
                out.line(remark);
            }
        }
        export.warnings.iter().for_each(|warning| out.warning(warning));
    }

    fn summary(&self, export: &export::Export, applied: bool, is_blocked: bool) -> String {
        let files = text::count(export.changes.len(), "file");
        let rules = text::count(export.rules.len(), "rule");
        let titles = titles(&export.hosts);
        if export.changes.is_empty() {
            return match (export.hosts.is_empty(), export.rules.is_empty()) {
                (true, _) => "There are no copies to remove.".to_owned(),
                (_, true) => {
                    "There is nothing to export: no rule in .inforce/rules or in a library can be exported.".to_owned()
                }
                _ => format!("The copies of {rules} are up to date for {titles}."),
            };
        }
        if self.check {
            return format!("{files} out of date. Run `inforce export {}`.", export.hosts.join(" "));
        }
        if is_blocked {
            return "Nothing was changed.".to_owned();
        }
        if !applied {
            return format!("This would change {files}.");
        }
        if export.rules.is_empty() {
            return format!("Removed the copies from {files}.");
        }
        format!("Exported {rules} for {titles}. Commit the {files} above.")
    }
}

fn row(change: &Change) -> Vec<Span> {
    let label = match change.action {
        FileAction::Create => span(GOOD, "create"),
        FileAction::Update => span(GOOD, "update"),
        FileAction::Remove => span(WARN, "remove"),
    };
    vec![label, plain(&change.path), span(DIM, text::shorten(&change.rules.join(", "), 100))]
}

/// Returns what the user should know before they commit the copies.
fn remarks(export: &export::Export) -> Vec<String> {
    let mut remarks = Vec::new();
    for library in &export.libraries {
        remarks.push(format!(
            "The text of the library `{library}` is copied, so anyone who can read the project can read it."
        ));
    }
    for repeat in &export.repeats {
        let files: Vec<&str> = repeat.files.iter().map(|file| file.as_str()).collect();
        let mut twice = Vec::new();
        if !repeat.rules.is_empty() {
            twice.push(format!("the text of {}", repeat.rules.join(", ")));
        }
        if !repeat.listed.is_empty() {
            twice.push(format!("the line about {}", repeat.listed.join(", ")));
        }
        let (title, files) = (titles(&[repeat.host]), files.join(" and "));
        remarks.push(format!("Repeat: {title} reads both {files}, so it gets duplicates of {}.", twice.join("; and ")));
    }
    for host in &export.hosts {
        let listed = export.rules.iter().filter(|rule| rule.listed_for.contains(host));
        let ids: Vec<&str> = listed.map(|rule| rule.id.as_str()).collect();
        if !ids.is_empty() {
            remarks.push(format!(
                "{} gets only a note on when to read these rules: {}.",
                titles(&[host]),
                ids.join(", ")
            ));
        }
        let inline = export.rules.iter().filter(|rule| rule.inline_for.contains(host));
        let ids: Vec<&str> = inline.map(|rule| rule.id.as_str()).collect();
        if !ids.is_empty() {
            remarks.push(format!(
                "{} gets these short rules at the start of every session: {}.",
                titles(&[host]),
                ids.join(", ")
            ));
        }
    }
    for rule in &export.left_out {
        remarks.push(format!("`{}` is left out: {}.", rule.id, rule.reason));
    }
    remarks
}

fn titles(names: &[&str]) -> String {
    let named = recipients::ALL.iter().filter(|host| names.contains(&host.name));
    text::series(named.map(|host| host.title.to_owned()), "and")
}

fn recipient_names() -> impl TypedValueParser<Value = &'static Recipient> {
    let names = PossibleValuesParser::new(recipients::ALL.iter().map(|recipient| recipient.name));
    names.try_map(|name| recipients::named(&name).ok_or("there is no such host"))
}
