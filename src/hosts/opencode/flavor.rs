//! Holds the names that differ between OpenCode's versions and its fork Kilo.

use std::path::PathBuf;

use serde_json::Value;

use crate::base::{User, parse};
use crate::hosts::About;

pub struct Flavor {
    pub about: &'static About,
    /// The host's config files have these names. We write to the first, or to the second if only that exists.
    pub configs: &'static [&'static str],
    /// These project folders hold configs and plugins. We write to the first.
    pub folders: &'static [&'static str],
    /// The host tries these names of instruction files, in this order.
    pub instruction_files: &'static [&'static str],
    /// The host reads an attached file with its own tool, and so loads the nested instructions for that file.
    pub reads_attachments: bool,
    /// The names of the host's environment variables start with this.
    pub prefix: &'static str,
    /// This environment variable holds a config as text.
    pub content_variable: &'static str,
}

impl Flavor {
    pub fn variable(&self, name: &str) -> String {
        format!("{}_{name}", self.prefix)
    }

    /// Returns the config files of the user and of these project folders. Later files override earlier ones.
    pub fn config_files(&self, user: &User, project: &[PathBuf]) -> Vec<PathBuf> {
        let in_folder = |folder: PathBuf| self.configs.iter().map(move |name| folder.join(name));
        let mut files: Vec<PathBuf> = (self.about.home)(user).into_iter().flat_map(in_folder).collect();
        files.extend(user.variable(&self.variable("CONFIG")).map(PathBuf::from));
        for folder in project {
            files.extend(in_folder(folder.clone()));
            files.extend(self.folders.iter().map(|name| folder.join(name)).flat_map(in_folder));
        }
        files
    }

    /// Returns the content of the config files, followed by the config in the environment variable.
    pub fn configs(&self, user: &User, project: &[PathBuf]) -> Vec<Value> {
        let mut configs: Vec<Value> =
            self.config_files(user, project).iter().map(|file| parse::settings(file)).collect();
        if let Some(text) = user.variable(self.content_variable) {
            configs.extend(parse::jsonc(&text.to_string_lossy()).ok());
        }
        configs
    }
}
