//! Reads what the administrator's files say about our hooks. A hook calls this too, so it plans no edit.

use std::path::{Path, PathBuf};

use super::super::obstacle::{self, Hindrance, Obstacle};
use super::{Format, Managed, Switch, Tree, access, plugin_list};
use crate::base::{Error, User, files, parse, paths};

impl Switch {
    /// Returns the administrator's file that decides the setting, with the key that it uses and whether hooks run.
    fn decision(&self, folder: &Path) -> Option<(PathBuf, &'static str, bool)> {
        let named = |name: &&str| {
            if name.ends_with('/') { obstacle::drop_ins(&folder.join(name)) } else { vec![folder.join(name)] }
        };
        let settings = obstacle::read_settings(self.files.iter().flat_map(named));
        settings.chunks(1).rev().find_map(|one| {
            let set = self.keys.iter().filter_map(|key| Some((*key, obstacle::last_flag(one, key)?.1 == self.on)));
            let (key, is_on) = set.min_by_key(|(_, is_on)| *is_on)?;
            Some((one[0].0.clone(), key, is_on))
        })
    }
}

impl Managed {
    /// Returns the files of a tree that hold our entries, or would.
    pub fn files(&self, tree: &Tree) -> Vec<PathBuf> {
        let Some(folder) = tree.folder(self.folder) else { return Vec::new() };
        self.names().into_iter().map(|name| folder.join(name)).collect()
    }

    /// Checks whether this machine's file has our entries for a host.
    pub fn is_installed(&self, host: &str) -> bool {
        let Some(folder) = self.folder.here() else { return false };
        let settings = obstacle::read_settings([folder.join(self.file)]);
        let Format::Plugin { program_of, .. } = self.format else { return obstacle::hold_our_hooks(&settings, host) };
        let config = &settings[0].1;
        let is_listed =
            parse::strings(&config[plugin_list(config)]).contains(&paths::shown(&folder.join(Self::PLUGIN_FOLDER)));
        let source = || files::read_text(&folder.join(Self::PLUGIN_FILE)).ok().flatten();
        is_listed && source().is_some_and(|source| program_of(&source).is_some())
    }

    /// Checks whether this machine's file lacks the pin that keeps users from turning our entries off.
    pub fn lacks_pin(&self) -> bool {
        let (Some(pin), Some(folder)) = (self.pin(), self.folder.here()) else { return false };
        !pin.decision(&folder).is_some_and(|(file, _, is_on)| is_on && file == folder.join(self.file))
    }

    /// Returns the administrator's own setting that turns all hooks off, if there is one. We never change it.
    pub fn contrary_policy(&self, tree: &Tree) -> Option<Error> {
        let switch = self.switch.as_ref()?;
        let (file, key, false) = switch.decision(&tree.folder(self.folder)?)? else { return None };
        let error = Error::new(format!("`{key}` is {}, which turns managed hooks off too", !switch.on));
        Some(error.in_file(file).help("inforce leaves your policy as it is; remove that key, and install again"))
    }

    /// Returns the host's folder on this machine, if the host insists that root owns its files and root owns them all.
    pub fn folder_that_must_be_roots(&self) -> Option<PathBuf> {
        let folder = self.folder.here().filter(|_| self.checks_owner)?;
        files::below(&folder, usize::MAX).iter().all(|file| access::is_only_roots(file)).then_some(folder)
    }

    /// Returns why the host would not read this machine's file for this user.
    pub fn why_unread(&self, user: &User) -> Option<Obstacle> {
        let file = self.folder.here()?.join(self.file);
        let moves_it = |name: &&&str| user.variable(name).is_some_and(|value| Path::new(&value) != file);
        if let Some(name) = self.moved_by.iter().find(moves_it) {
            let error = Error::new(format!("the variable {name} is set, so the administrator's hooks do not run"));
            return Some(Obstacle { cause: Hindrance::Variable, error: error.help(format!("unset {name}")) });
        }
        if !self.checks_owner || access::is_only_roots(&file) {
            return None;
        }
        let message = "someone other than root can write the managed hooks, so the host skips them";
        Some(Obstacle::in_file(&file, message, "ask your administrator to give the file to root, with mode 644"))
    }
}
