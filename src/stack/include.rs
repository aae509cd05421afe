//! Reads the files that the `include` setting lists. They are rules even if their format and folder do not say so.

use std::collections::HashSet;
use std::path::Path;

use super::allow::{self, Allowed, SourceKind};
use super::exclude::Exclusions;
use super::reader::{Bounds, Reader};
use super::settings::Listed;
use super::{include_entry, rule_file};
use crate::base::files;
use crate::repo::RepoPath;
use crate::rules::formats::{self, claude};
use crate::rules::{Code, Fault, Layer, Origin};

pub fn read_all(reader: &mut Reader<'_>, entries: &[Listed], allowed: &Allowed<'_>) {
    if entries.is_empty() {
        return;
    }
    let rule_files = reader.rules.iter().filter(|rule| rule.importers.is_empty());
    let read = rule_files.map(|rule| rule.origin.source.clone()).collect();
    let mut include = Include { reader, read, named: HashSet::new() };
    for entry in entries {
        include.entry(entry, allowed);
    }
    for rule in &mut include.reader.rules {
        rule.is_included = include.named.contains(&rule.top().source);
    }
}

struct Include<'r, 'a> {
    reader: &'r mut Reader<'a>,
    /// The rule files with these sources have been read, and are not read again.
    read: HashSet<String>,
    /// An entry names each of these sources. Some may also have been discovered without the entry.
    named: HashSet<String>,
}

impl Include<'_, '_> {
    fn entry(&mut self, entry: &Listed, allowed: &Allowed<'_>) {
        let (exclusions, user) = (self.reader.exclusions, self.reader.user);
        if include_entry::reaches_out(entry, exclusions, user) && !allowed.has(SourceKind::Include, entry) {
            self.reader.faults.push(allow::not_allowed(SourceKind::Include, entry));
            return;
        }
        let named = include_entry::files(entry, exclusions, user);
        if named.is_empty() && !entry.is_users {
            let message = format!("`{}` names no file", entry.source);
            self.reader.faults.push(entry.blame(Fault::warning(
                Code::IncludeMissing,
                message,
                "correct or remove the entry",
            )));
        }
        for written in named {
            match RepoPath::within(exclusions.root, &files::tidy(&written)) {
                Some(path) => self.in_project(entry, &written, path),
                None => self.outside(entry, &written),
            }
        }
    }

    /// Records that an entry names a file, and returns whether the file still has to be read.
    fn is_new(&mut self, source: &str) -> bool {
        self.named.insert(source.to_owned());
        self.read.insert(source.to_owned())
    }

    fn outside(&mut self, entry: &Listed, written: &Path) {
        let user = self.reader.user;
        let source = user.abbreviate(&files::tidy(written));
        if !self.is_new(&source) {
            return;
        }
        let file = files::resolve(written);
        let folder = file.with_file_name("");
        let origin = |layer| Origin::outside(layer, source.clone(), file, &claude::INCLUDED);
        if entry.is_users {
            return rule_file::read(self.reader, source.clone(), origin(Layer::Operator), Bounds::None);
        }
        // The user allows a project's entries one at a time, so an included file may import only from its own folder.
        let bounds = Bounds::Folder(&Exclusions::of_folder(&folder, user), &user.abbreviate(&folder));
        rule_file::read(self.reader, source.clone(), origin(Layer::Repository), bounds);
    }

    fn in_project(&mut self, entry: &Listed, written: &Path, path: RepoPath) {
        let file = files::resolve(written);
        let was_shown = self.was_shown(entry, &file);
        let is_linked = file != path.under(self.reader.exclusions.root);
        if is_linked && !was_shown && self.reader.follow(written, path.as_str(), Bounds::Project).is_none() {
            return;
        }
        if !self.is_new(path.as_str()) {
            return;
        }
        // Discovery may have refused this link. The entry allows it, so that fault is dropped.
        let leads_here =
            |link: &str| link == path.as_str() || was_shown && path.chain().any(|above| above.as_str() == link);
        self.reader.faults.retain(|fault| fault.code != Code::LinkOutside || !leads_here(&fault.file));
        let (folder, format) = formats::classify(&path).unwrap_or((RepoPath::ROOT, &claude::INCLUDED));
        rule_file::read_in_project(self.reader, path, file, &folder, format);
    }

    /// Checks whether `inforce allow` showed the user the link that leads to this file. It shows only a link that an
    /// entry names directly.
    fn was_shown(&self, entry: &Listed, file: &Path) -> bool {
        let exclusions = self.reader.exclusions;
        let shown = files::resolve(&include_entry::pattern(entry, exclusions, self.reader.user));
        let is_in_shown_folder = file.starts_with(&shown) && !shown.starts_with(exclusions.root);
        !entry.is_users && (file == shown || is_in_shown_folder)
    }
}
