//! Models what Codex 0.177 loads by itself, and what its user can tell it to leave out.

use std::cell::OnceCell;
use std::path::PathBuf;

use serde_json::Value;

use super::about::ABOUT;
use crate::base::{files, parse};
use crate::delivery::{Loaded, Native};
use crate::hosts::Place;
use crate::hosts::shared::install::setup::merged;
use crate::hosts::shared::loads::{self, Loading};
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::rules::formats::plain;

/// The project's files share this many bytes, from the root down.
const DEFAULT_MAX_BYTES: u64 = 32_768;
const OVERRIDE: &str = "AGENTS.override.md";

pub struct Loads<'a> {
    place: Place<'a>,
    config: OnceCell<Config>,
}

/// Holds the user's settings, overridden by the project's if the project is trusted.
pub struct Config {
    pub files: Vec<(PathBuf, Value)>,
    pub merged: Value,
    pub trust: Option<String>,
    /// Codex reads `AGENTS.md` and skills from these folders. They run from the folder that it treats as the root down
    /// to the start folder.
    folders: Vec<PathBuf>,
    /// Codex reads `.codex/` from these folders, outermost first.
    pub layers: Vec<PathBuf>,
}

impl Config {
    pub fn read(place: Place<'_>) -> Self {
        let read = |folder: PathBuf| {
            let file = folder.join("config.toml");
            let settings = parse::settings(&file);
            (file, settings)
        };
        let (users_file, users) = read((ABOUT.home)(place.user).unwrap_or_default());
        let trust = trust_level(&users, place);
        let markers = loads::root_markers(&users["project_root_markers"]);
        let folders = loads::chain_from_marker(place, &markers);
        // For its settings and hooks, Codex ignores a `.git` that is not a repository.
        let layers = if markers == [".git"] { place.project.chain() } else { folders.clone() };
        let mut files = vec![(users_file, users)];
        if trust.as_deref() == Some("trusted") {
            files.extend(layers.iter().map(|folder| read(folder.join(".codex"))));
        }
        let merged = files.iter().fold(Value::Null, |all, (_, one)| merged(all, one));
        Self { files, merged, trust, folders, layers }
    }

    fn max_bytes(&self) -> u64 {
        self.merged["project_doc_max_bytes"].as_u64().unwrap_or(DEFAULT_MAX_BYTES)
    }
}

/// Returns the trust level that the user's settings give the nearest folder, or else the main checkout.
fn trust_level(users: &Value, place: Place<'_>) -> Option<String> {
    let projects = users["projects"].as_object()?;
    let folders: Vec<PathBuf> =
        place.project.chain().into_iter().rev().chain([place.project.main_checkout()]).collect();
    let level = |project: &Value| project["trust_level"].as_str().map(str::to_owned);
    let by_name = |folder: &PathBuf| level(projects.get(folder.to_str()?)?);
    let through_links = |folder: &PathBuf| {
        let (_, project) = projects.iter().find(|(path, _)| files::resolve(path.as_ref()) == *folder)?;
        level(project)
    };
    folders.iter().find_map(by_name).or_else(|| folders.iter().find_map(through_links))
}

impl<'a> Loads<'a> {
    pub fn new(place: Place<'a>) -> Self {
        Self { place, config: OnceCell::new() }
    }

    fn config(&self) -> &Config {
        self.config.get_or_init(|| Config::read(self.place))
    }
}

impl Native for Loads<'_> {
    fn at_start(&self) -> Vec<Loaded> {
        let mut loading = Loading::default();
        if let Some(home) = (ABOUT.home)(self.place.user) {
            loading.add_first([home.join(OVERRIDE), home.join("AGENTS.md")]);
        }
        let fallbacks = parse::strings(&self.config().merged["project_doc_fallback_filenames"]);
        let mut left = if self.withholds_project() { 0 } else { self.config().max_bytes() as usize };
        for folder in &self.config().folders {
            if left == 0 {
                break;
            }
            let names = [OVERRIDE, "AGENTS.md"].into_iter().chain(fallbacks.iter().map(String::as_str));
            let Some(file) = names.map(|name| folder.join(name)).find(|file| file.is_file()) else { continue };
            let (file, mut bytes) = loads::read_bytes(&file).unwrap_or_else(|| (files::resolve(&file), Vec::new()));
            bytes.truncate(left);
            left -= bytes.len();
            loading.files.push(Loaded { file, text: loads::text_of(&bytes) });
        }
        loading.files
    }

    fn why_withheld(&self, rule: &Rule, _agent: Option<&str>) -> Option<String> {
        if !loads::is_projects(rule) {
            return None;
        }
        if self.withholds_project() {
            return Some("the project is marked untrusted".to_owned());
        }
        let folder = rule.origin.folder.under(&self.place.project.root);
        let is_agents_file =
            || rule.origin.format.is(&plain::AGENTS) || files::resolve(&folder.join("AGENTS.md")) == rule.origin.file;
        if self.config().max_bytes() == 0 && (is_agents_file() || rule.origin.format.is(&plain::AGENTS_OVERRIDE)) {
            return Some("`project_doc_max_bytes` is 0".to_owned());
        }
        let overrides = loads::read(&folder.join(OVERRIDE)).is_some_and(|file| !file.text.contains("@AGENTS.md"));
        (overrides && is_agents_file()).then(|| format!("{OVERRIDE} stands in its place"))
    }

    fn withholds_project(&self) -> bool {
        self.config().trust.as_deref() == Some("untrusted")
    }

    fn lists(&self, rule: &Rule) -> bool {
        let root = &self.place.project.root;
        let looks_in = |folder: &RepoPath| self.config().folders.contains(&folder.under(root));
        loads::lists_skill(&ABOUT, rule, looks_in) && !root.join(&rule.origin.source).is_symlink()
    }

    fn lists_each_copy(&self) -> bool {
        true
    }
}
