//! This module implements `--scope managed`, for `inforce install` and `inforce uninstall`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::super::Exit;
use super::super::out::{self, BOLD, DIM, Out, WARN, plain, span};
use super::done::Done;
use crate::base::{Error, Result, User, files, paths};
use crate::hosts::managed::{Rollout, System, Tree, access};
use crate::hosts::program::Program;
use crate::hosts::setup::Level;
use crate::hosts::{self, Host};

#[derive(clap::Args)]
pub struct Destination {
    /// With `--scope managed`: change the files under DIR and not this machine's, for a package or an image
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// With `--root`: the system that the files are for [default: this one]
    #[arg(long, value_enum, requires = "root")]
    os: Option<System>,
}

impl Destination {
    pub fn tree(&self) -> Result<Tree> {
        let absolute =
            |root: &PathBuf| std::path::absolute(root).map_err(|cause| Error::io("use the folder", root, &cause));
        let root = self.root.as_ref().map(absolute).transpose()?.map(|root| files::resolve(&root));
        // A tree at the top of this disk is this machine, and needs the same rights.
        let system = self.os.unwrap_or(System::CURRENT);
        let root = root.filter(|root| root != Tree::THIS_MACHINE.top() || system != System::CURRENT);
        Ok(Tree { system, root })
    }
}

/// Describes one run. `program` is `None` for an uninstall.
pub struct Run<'a> {
    /// The user named these hosts. An empty list stands for all.
    pub named: &'a [&'static Host],
    pub tree: &'a Tree,
    pub program: Option<&'a Program>,
    pub dry_run: bool,
    pub user: &'a User,
}

/// This is the outcome for a host that has files for administrators.
struct Row {
    host: &'static Host,
    done: Done,
    /// This says where a console or a profile hides the files, and gives the text to paste there.
    paste: Option<(&'static str, String)>,
}

impl Run<'_> {
    /// Changes every host's files or none. `warnings` are about the program.
    pub fn carry_out(&self, mut warnings: Vec<Error>, out: &mut Out) -> Result<Exit> {
        let is_named = |host: &&Host| self.named.is_empty() || self.named.iter().any(|it| it.name() == host.name());
        let has_files = |host: &&Host| host.managed.is_some_and(|managed| self.tree.folder(managed.folder).is_some());
        let (covered, uncovered): (Vec<_>, Vec<_>) = hosts::with_borrowers().filter(is_named).partition(has_files);
        let rows = self
            .change(&covered)
            .map_err(|error| Error { message: format!("{}, so nothing was changed", error.message), ..error })?;
        let mut reports: Vec<Value> = rows.iter().map(Row::as_json).collect();
        let mut uncovered_notes = Vec::new();
        if self.program.is_some() {
            let files = covered.iter().filter_map(|host| host.managed).flat_map(|managed| managed.files(self.tree));
            warnings.extend(files.flat_map(|file| access::file_warnings(&file, self.tree)));
            for host in uncovered {
                let note = self.note_on_uncovered(host);
                reports.push(json!({
                    "host": host.own_name(), "changed": false, "files": [], "notes": [note], "managed": false,
                }));
                uncovered_notes.push((host.about.title, note));
            }
        }

        let summary = json!({
            "scope": Level::Managed,
            "dry_run": self.dry_run,
            "root": self.tree.root,
            "os": self.tree.system,
            "program": self.program.map(|program| &program.0),
            "hosts": reports,
            "warnings": warnings.iter().map(Error::to_string).collect::<Vec<_>>(),
        });
        if !out.as_json(&summary) {
            self.report(&rows, &uncovered_notes, warnings.is_empty(), out);
        }
        for problem in rows.iter().filter_map(|row| row.done.problem.as_ref()) {
            out.aside(&out::problem(span(WARN, "problem"), problem));
        }
        warnings.iter().for_each(|warning| out.warning(warning));
        Ok(Exit::findings_if(self.program.is_some() && rows.is_empty()))
    }

    fn change(&self, hosts: &[&'static Host]) -> Result<Vec<Row>> {
        let mut rollout = Rollout::new(self.tree, self.program)?;
        let mut rows = Vec::new();
        for &host in hosts {
            let mut done = Done { changes: rollout.add(host)?, notes: Vec::new(), problem: None };
            let mut paste = None;
            if let (Some(managed), Some(_)) = (host.managed, self.program) {
                done.problem = managed.contrary_policy(self.tree);
                paste = managed.hidden_by.zip(rollout.document(host)?);
                if host.about.measured.is_none() {
                    done.notes
                        .push(format!("{} is unmeasured: these hooks follow its documentation", host.about.title));
                }
            }
            rows.push(Row { host, done, paste });
        }
        if !self.dry_run {
            rollout.apply()?;
        }
        Ok(rows)
    }

    fn note_on_uncovered(&self, host: &Host) -> String {
        let (system, name) = (self.tree.system.title(), host.name());
        format!("it has no administrator's file for hooks on {system}; each user must run `inforce install {name}`")
    }

    fn report(&self, rows: &[Row], uncovered: &[(&str, String)], has_no_warning: bool, out: &mut Out) {
        let installs = self.program.is_some();
        let is_shown = |row: &&Row| installs || !self.named.is_empty() || !row.done.changes.is_empty();
        let shown: Vec<&Row> = rows.iter().filter(is_shown).collect();
        if shown.is_empty() && !installs {
            out.line(super::NOTHING_TO_REMOVE);
        }
        for row in shown {
            row.done.report(row.host, installs, self.dry_run, self.user, out);
        }
        for (title, note) in uncovered {
            out.spans(&[span(BOLD, title), plain(": "), span(WARN, "not covered"), span(DIM, format!("  {note}"))]);
        }
        for row in rows {
            let Some((hidden_by, document)) = &row.paste else { continue };
            // The texts are long, so they are printed only for a tree or for a host that is named.
            if self.tree.root.is_none() && self.named.is_empty() {
                let command = format!("inforce install {} --scope managed --dry-run", row.host.name());
                out.line(format!("\nnote: {hidden_by}. `{command}` prints what to paste."));
            } else {
                out.line(format!("\n{hidden_by}:\n\n{}", document.trim_end()));
            }
        }
        let is_in_order = has_no_warning && rows.iter().all(|row| row.done.problem.is_none());
        let Some(program) = self.program.filter(|_| !self.dry_run && !rows.is_empty()) else { return };
        if let Some(root) = &self.tree.root {
            let root = paths::shown(root);
            out.line(format!(
                "\nShip the files under {root} as the administrator's, with the program at {}.",
                program.0
            ));
        } else if is_in_order {
            out.line("\nNew sessions of every user get their rules from now on.");
        }
    }
}

impl Row {
    fn as_json(&self) -> Value {
        let mut report = self.done.as_json(self.host);
        report["managed"] = true.into();
        if let Some((hidden_by, text)) = &self.paste {
            report["paste"] = json!({ "when": hidden_by, "text": text });
        }
        report
    }
}
