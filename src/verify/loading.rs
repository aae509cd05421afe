//! Loads the rules that a change is checked against, and fetches the libraries that they pin.

use std::path::PathBuf;

use super::rule_files::RuleFiles;
use crate::base::temporary::TemporaryFolder;
use crate::base::{Error, Result, paths};
use crate::query::Site;
use crate::stack::allow::{Allowed, SourceKind};
use crate::stack::cache::{Cache, State};
use crate::stack::library::Library;
use crate::stack::{Request, Stack, lock, source};

pub struct Loader<'a> {
    pub site: &'a Site,
    /// These libraries apply although the repository does not name them.
    pub given: &'a [Library],
    /// If this is set, the user's own rules, libraries and settings also apply.
    pub with_personal: bool,
    /// If this is set, we fetch any pinned library that is allowed but missing.
    pub fetches: bool,
}

pub struct Loaded {
    pub stack: Stack,
    /// The stack was read from this temporary folder. It has been deleted, but the stack's paths still start with it.
    pub tree: PathBuf,
}

impl Loader<'_> {
    pub fn working_tree(&self) -> Result<Stack> {
        self.stack(None).checked()
    }

    /// Loads a stack from these files. If the settings cannot be applied, the error is left in the stack's `failure`.
    pub fn load(&self, files: &RuleFiles<'_>) -> Result<Loaded> {
        if self.fetches {
            self.fetch_libraries(files)?;
        }
        let folder = TemporaryFolder::new()?;
        files.copies.write_to(folder.path())?;
        let tree = folder.path().to_owned();
        let mut stack = self.stack(Some(tree.clone()));
        let prefix = format!("{}/", paths::shown(&tree));
        for fault in &mut stack.faults {
            fault.file = fault.file.trim_start_matches(&prefix).to_owned();
        }
        Ok(Loaded { stack, tree })
    }

    /// Loads the stack without the user's switches, because CI and teammates must get the same result.
    fn stack(&self, tree: Option<PathBuf>) -> Stack {
        let Site { project, user, project_name } = self.site;
        let request = Request {
            everything: true,
            shared_only: !self.with_personal,
            project_name: project_name.clone(),
            given: self.given.to_vec(),
            tree,
            ..Request::default()
        };
        Stack::load(project, user, &request)
    }

    /// A library that is not allowed or not pinned is left alone, and loading the stack reports it.
    fn fetch_libraries(&self, files: &RuleFiles<'_>) -> Result<()> {
        let Site { project, user, .. } = self.site;
        let allowed = Allowed::new(project, user);
        let pins = lock::pins_in(&files.text(lock::PROJECT_FILE), lock::PROJECT_FILE.as_ref()).unwrap_or_default();
        for entry in files.settings().libraries.iter().filter(|entry| source::is_url(&entry.source)) {
            let Some(commit) = pins.get(&entry.unmasked) else { continue };
            let cache = Cache::of(entry, user)?;
            if allowed.has(SourceKind::Library, entry) && cache.state(commit) != State::Whole {
                let remedy = "give git access to the library; without its rules the change cannot be checked";
                let failed = |error: Error| error.in_file(&entry.file).at_line(entry.line).help(remedy);
                cache.fetch(entry, Some(commit), &project.root, user).map_err(failed)?;
            }
        }
        Ok(())
    }
}
