//! Changes the administrator's files of several hosts, all or none, and records what an uninstall needs to know.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::super::edit::{Change, Found, Plan, Purpose};
use super::super::program::Program;
use super::{Folder, Tree, access, edit};
use crate::base::{Error, Result, files, stored};
use crate::hosts::Host;

const OWN_FOLDER: Folder = Folder {
    linux: "/etc/inforce",
    macos: "/Library/Application Support/inforce",
    windows: Some("C:/Program Files/inforce"),
};

/// Each path in the record is the one on the machine, so the record stays true when a tree is copied there.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    files: BTreeMap<String, Found>,
    /// We made these folders.
    folders: BTreeSet<String>,
    /// These hosts have our entries. The record goes with the last of them.
    hosts: BTreeSet<String>,
}

impl stored::Stored for Record {
    const VERSION: u32 = 1;
}

pub struct Rollout<'a> {
    tree: &'a Tree,
    /// The entries call this program. `None` removes them.
    program: Option<&'a Program>,
    plan: Plan,
    record: Record,
}

impl<'a> Rollout<'a> {
    pub fn new(tree: &'a Tree, program: Option<&'a Program>) -> Result<Self> {
        tree.check_inside(&Self::record_file(tree))?;
        let record: Record = stored::load(&Self::record_file(tree))?;
        let found = record.files.iter().map(|(path, found)| (tree.locate(path), found.clone()));
        Ok(Self { tree, program, plan: Plan::detached(found.collect()), record })
    }

    pub fn record_file(tree: &Tree) -> PathBuf {
        tree.folder(OWN_FOLDER).unwrap_or_default().join("installs.json")
    }

    /// Plans one host's changes, and returns them.
    pub fn add(&mut self, host: &Host) -> Result<Vec<Change>> {
        for file in host.managed.into_iter().flat_map(|managed| managed.files(self.tree)) {
            self.tree.check_inside(&file)?;
        }
        let earlier = self.plan.changes.len();
        edit::plan_host(&mut self.plan, host, self.tree, self.program)?;
        if self.program.is_some() {
            self.record.hosts.insert(host.own_name().to_owned());
        } else {
            self.record.hosts.remove(host.own_name());
        }
        Ok(self.plan.changes[earlier..].to_vec())
    }

    /// Returns a host's entries for an administrator to paste where its files are not read.
    pub fn document(&self, host: &Host) -> Result<Option<String>> {
        let (Some(managed), Some(program)) = (host.managed, self.program) else { return Ok(None) };
        edit::document(managed, host.name(), self.tree, program).map(Some)
    }

    /// Makes all of the changes or none.
    pub fn apply(mut self) -> Result<()> {
        if self.plan.changes.is_empty() {
            return Ok(());
        }
        if self.tree.root.is_none() {
            access::need_administrator()?;
        }
        let record_file = Self::record_file(self.tree);
        let has_record = !self.record.hosts.is_empty();
        let written = self.plan.changes.iter().filter(|change| change.after.is_some()).map(|change| &change.file);
        let written = written.chain(has_record.then_some(&record_file));
        let new_folders: BTreeSet<PathBuf> = written.flat_map(|file| missing_folders(file)).collect();
        self.update_record(&new_folders);
        let text = if has_record { Some(stored::to_text(&record_file, &self.record)?) } else { None };
        self.plan.write(&record_file, Purpose::Settings, text)?;

        // The record is written first and removed last, so that an interrupted run can still be undone.
        if self.program.is_some() {
            self.plan.changes.sort_by_key(|change| change.file != record_file);
        }
        let made = new_folders.iter().try_for_each(|folder| access::create_public_folder(folder));
        if let Err(error) = made.and_then(|()| put_all(&self.plan.changes)) {
            remove_if_empty(new_folders);
            return Err(error);
        }
        if self.program.is_none() {
            remove_if_empty(self.record.folders.iter().map(|path| self.tree.locate(path)).collect());
        }
        Ok(())
    }

    fn update_record(&mut self, new_folders: &BTreeSet<PathBuf>) {
        let tree = self.tree;
        let is_inside = |folder: &&PathBuf| folder.starts_with(tree.top()) && *folder != tree.top();
        self.record.folders.extend(new_folders.iter().filter(is_inside).map(|folder| tree.final_path(folder)));
        for change in &self.plan.changes {
            let path = tree.final_path(&change.file);
            match self.plan.found(&change.file) {
                Some(found) if self.program.is_some() => self.record.files.insert(path, found.clone()),
                _ => self.record.files.remove(&path),
            };
        }
    }
}

fn missing_folders(file: &Path) -> Vec<PathBuf> {
    file.ancestors().skip(1).take_while(|folder| folder.symlink_metadata().is_err()).map(Path::to_owned).collect()
}

/// Removes the deepest folders first. A folder that is not empty stays.
fn remove_if_empty(folders: BTreeSet<PathBuf>) {
    for folder in folders.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}

fn put_all(changes: &[Change]) -> Result<()> {
    for (done, change) in changes.iter().enumerate() {
        if let Err(error) = put(&change.file, change.after.as_deref()) {
            // Errors during the rollback are ignored, because we report the first failure.
            for made in changes[..done].iter().rev() {
                let _ = put(&made.file, made.before.as_deref());
            }
            return Err(error);
        }
    }
    Ok(())
}

fn put(file: &Path, text: Option<&str>) -> Result<()> {
    let real = files::resolve(file);
    files::remove_abandoned_drafts(&real.with_file_name(""));
    match text {
        Some(text) => files::write_public(file, text),
        None => fs::remove_file(real).map_err(|cause| Error::io("remove the file", file, &cause)),
    }
}
