//! Copies a project's rules into a rig, and adds sentinels to them. Hooks and servers are not copied.

use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::rig::Rig;
use super::sentinel::Marked;
use crate::base::{Error, Result, User, files, user};
use crate::hosts::Place;
use crate::hosts::script::Stage;
use crate::rules::{Layer, Rule};
use crate::stack::{Stack, settings};

/// If git has symbolic links switched off, it checks a link out as a file that holds the target's name. We read at most
/// this many bytes of it.
const MAX_POINTER: u64 = 256;

/// Maps each real rule file to its copy.
pub struct Copies(HashMap<PathBuf, Copy>);

pub struct Copy {
    pub file: PathBuf,
    pub sentinels: Vec<String>,
}

impl Copies {
    pub fn of(&self, rule: &Rule) -> &Copy {
        &self.0[&rule.origin.file]
    }
}

pub fn copy(stack: &Stack, real: &User, rig: &Rig) -> Result<Copies> {
    let copier = Copier { stack, real, rig, mapping: Mapping::new(stack, real, rig) };
    let copies = copier.copy_rules()?;
    copier.copy_links(&copies)?;
    copier.copy_hosts_own_files()?;
    let start = stack.project.start.under(&rig.root);
    files::create_private_folder(&start).map_err(|cause| Error::io("create the folder", &start, &cause))?;
    copier.copy_settings(&copies)?;
    Ok(copies)
}

struct Copier<'a> {
    stack: &'a Stack,
    real: &'a User,
    rig: &'a Rig,
    mapping: Mapping,
}

impl Copier<'_> {
    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.stack.rules.iter().filter(|rule| !rule.origin.format.is_skill())
    }

    fn copy_rules(&self) -> Result<Copies> {
        let mut copies = HashMap::new();
        for rule in self.rules() {
            if !copies.contains_key(&rule.origin.file) {
                let file = self.mapping.scratch_path(&rule.origin.file);
                let Marked { bytes, sentinels } = Marked::new(rule)?;
                self.rig.write(&file, bytes)?;
                copies.insert(rule.origin.file.clone(), Copy { file, sentinels });
            }
        }
        Ok(Copies(copies))
    }

    /// Recreates links, so that a rule that was found through a link is also found through one in the copy.
    fn copy_links(&self, copies: &Copies) -> Result<()> {
        let root = &self.stack.project.root;
        for rule in self.rules() {
            let found_at = match &rule.origin.path {
                Some(path) => path.under(root),
                None if rule.origin.layer == Layer::Operator => self.real.expand(&rule.origin.source, root),
                None => continue,
            };
            let link = self.mapping.scratch_path(&found_at);
            if link.symlink_metadata().is_ok() {
                continue;
            }
            let is_real_link = files::resolve(&found_at) == rule.origin.file;
            match files::read(&found_at, MAX_POINTER) {
                Ok(pointer) if !is_real_link => self.rig.write(&link, pointer)?,
                _ => files::link(&copies.of(rule).file, &link)?,
            }
        }
        Ok(())
    }

    /// Copies the other files that the host loads, because they use up its size limit and can hide a rule.
    fn copy_hosts_own_files(&self) -> Result<()> {
        for loaded in self.rig.host.native(Place::new(&self.stack.project, self.real)).at_start() {
            let file = self.mapping.scratch_path(&loaded.file);
            if !file.exists() {
                self.rig.write(file, files::read(&loaded.file, files::MAX_FILE).unwrap_or_default())?;
            }
        }
        Ok(())
    }

    /// Writes our settings to the scratch user's file, where nothing has to be allowed or fetched.
    fn copy_settings(&self, copies: &Copies) -> Result<()> {
        let settings = &self.stack.settings;
        let ignore: Vec<&str> = settings.ignore.iter().map(|glob| glob.written.as_str()).collect();
        let mut config = json!({
            "budget": settings.budget,
            "borrow": settings.borrow,
            "ignore": ignore,
            "include": self.included(copies),
            "only": settings.only,
            "library": self.libraries(),
        });
        if self.rules().any(|rule| rule.origin.layer == Layer::Project) {
            config["project"] = json!(settings.projects);
        }
        let file = user::needed(settings::user_file(&self.rig.user()))?;
        Stage { home: &self.rig.home, root: &self.rig.root, real: None }.write(&file, &config)
    }

    fn libraries(&self) -> Vec<Value> {
        let real = self.stack.libraries.iter().filter_map(|library| library.folder.as_ref());
        let copied = real.map(|folder| self.mapping.scratch_path(folder)).filter(|folder| folder.is_dir());
        copied.map(|folder| json!({ "source": folder })).collect()
    }

    /// Returns the copies of the files that the `include` setting brought in.
    fn included(&self, copies: &Copies) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        if self.stack.settings.include.is_empty() {
            return files;
        }
        for rule in self.rules().filter(|rule| rule.importers.is_empty()) {
            if let Some(path) = &rule.origin.path {
                files.insert(path.under(&self.rig.root));
            } else if !rule.origin.format.has_ids {
                files.insert(copies.of(rule).file.clone());
            }
        }
        files
    }
}

/// Maps real paths to paths in the scratch folder.
struct Mapping {
    /// The most specific places come first.
    places: Vec<(PathBuf, PathBuf)>,
    elsewhere: PathBuf,
}

impl Mapping {
    fn new(stack: &Stack, real: &User, rig: &Rig) -> Self {
        let scratch = rig.user();
        let mut places = Vec::new();
        for (at, library) in stack.libraries.iter().enumerate() {
            if let Some(folder) = &library.folder {
                places.push((folder.clone(), rig.top.join(format!("library-{at}"))));
            }
        }
        places.extend(real.config().zip(scratch.config()));
        places.extend(rig.host.home(real).zip(rig.host.home(&scratch)));
        places.push((stack.project.root.clone(), rig.root.clone()));
        // Some hosts also read the folders above the repository.
        for folder in stack.project.root.ancestors().skip(1) {
            for name in ["CLAUDE.md", "AGENTS.md", "QWEN.md"] {
                places.push((folder.join(name), rig.root.with_file_name(name)));
            }
        }
        places.extend(real.home().zip(scratch.home()));

        let both_spellings = |(from, to): (PathBuf, PathBuf)| [(from.clone(), to.clone()), (files::resolve(&from), to)];
        Self { places: places.into_iter().flat_map(both_spellings).collect(), elsewhere: rig.top.join("elsewhere") }
    }

    fn scratch_path(&self, file: &Path) -> PathBuf {
        for (from, to) in &self.places {
            if let Ok(rest) = file.strip_prefix(from) {
                // `join` would add a trailing slash if `rest` is empty.
                return to.iter().chain(rest).collect();
            }
        }
        let names = file.components().filter(|part| matches!(part, Component::Normal(_)));
        self.elsewhere.join(names.collect::<PathBuf>())
    }
}
