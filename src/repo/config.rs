//! This module reads the few git settings that we need, from the same files as git and in the same order.

use std::path::{Path, PathBuf};

use gix_config::file::{Metadata, includes, init};
use gix_config::path::interpolate;
use gix_config::{File, Source};

use super::folders::GitFolders;
use super::remote::remote_name;
use super::ssh;
use crate::base::{User, files};

/// Clones on one machine may name each other as remotes, so we read at most this many.
const MAX_LOCAL_CLONES: usize = 8;

#[derive(Debug)]
pub struct Config {
    /// This file holds the user's own ignore patterns. It is `core.excludesFile`, or the default for that setting.
    pub excludes_file: Option<PathBuf>,
    pub ignores_case: bool,
}

impl Config {
    /// `git` is `None` for a folder that is not a checkout. The user's own settings still apply there.
    pub fn read(root: &Path, git: Option<&GitFolders>, user: &User) -> Self {
        let home = user.home();
        let paths = interpolate::Context { home_dir: home.as_deref(), ..Default::default() };
        let all = read_all(git, user);
        let named = from_environment(user, "core.excludesFile").or_else(|| all.path("core.excludesFile"));
        let excludes_file = match named {
            Some(named) => named.interpolate(paths).ok().map(|file| root.join(file)),
            None => xdg_file(user, "ignore"),
        };
        Self { excludes_file, ignores_case: flag(&all, "core.ignoreCase").unwrap_or(files::folds_case()) }
    }
}

/// These settings decide where a `git push` goes if it names no remote or no branch.
#[derive(Debug)]
pub struct PushSettings {
    pub remote: String,
    /// The push updates this branch on the remote.
    pub destination: String,
}

impl PushSettings {
    pub fn of_branch(branch: &str, git: &GitFolders, user: &User) -> Self {
        let all = read_all(Some(git), user);
        let setting = |key: &str| all.string(key).map(|value| value.to_string());
        let of_branch = |key: &str| setting(&format!("branch.{branch}.{key}"));
        let remote = of_branch("pushRemote").or_else(|| setting("remote.pushDefault")).or_else(|| of_branch("remote"));
        let follows_upstream = matches!(setting("push.default").as_deref(), Some("upstream" | "tracking"));
        let destination = match of_branch("merge") {
            Some(upstream) if follows_upstream => upstream.trim_start_matches("refs/heads/").to_owned(),
            _ => branch.to_owned(),
        };
        Self { remote: remote.unwrap_or_else(|| "origin".to_owned()), destination }
    }
}

/// Returns the names of a repository's remotes, such as `example.com/acme/shop`. That of `origin` comes first.
///
/// A remote that is written with an alias has several names, and the server's real one comes first. A clone of another
/// clone on this machine has that clone's remotes.
pub fn remotes(git: &GitFolders, user: &User) -> Vec<String> {
    let mut names = Vec::new();
    let mut waiting = vec![git.clone()];
    for _ in 0..MAX_LOCAL_CLONES {
        let Some(git) = waiting.pop() else { break };
        let all = read_all(Some(&git), user);
        for url in remote_urls(&all) {
            let rewritten = rewritten(&url, &all);
            let mut its_names = names_of(rewritten.as_ref().unwrap_or(&url), user);
            if rewritten.is_some()
                && let Some(written) = remote_name(&url)
            {
                // A URL that is rewritten to a mirror keeps its own name. An alias, such as `gh:`, has no dot.
                let is_alias = !written.split('/').next().unwrap_or_default().contains('.');
                its_names.insert(if is_alias { its_names.len() } else { 0 }, written);
            }
            if its_names.is_empty() {
                waiting.extend(local_repository(&url, &git));
            }
            for name in its_names {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
    }
    names
}

fn remote_urls(all: &File) -> Vec<String> {
    let mut urls = Vec::new();
    for section in all.sections_by_name("remote").into_iter().flatten() {
        let is_origin = section.header().subsection_name().is_some_and(|name| name == "origin");
        let values = section.values("url").into_iter().chain(section.values("pushurl"));
        urls.extend(values.map(|url| (!is_origin, url.to_string())));
    }
    urls.sort_by_key(|(is_other, _)| *is_other);
    urls.into_iter().map(|(_, url)| url).collect()
}

/// Applies `url.BASE.insteadOf`. As in git, the longest prefix wins.
fn rewritten(url: &str, all: &File) -> Option<String> {
    let mut fitting = Vec::new();
    for section in all.sections_by_name("url").into_iter().flatten() {
        let Some(base) = section.header().subsection_name() else { continue };
        let prefixes = section.values("insteadOf").into_iter();
        fitting.extend(prefixes.filter_map(|prefix| Some((base.to_string(), url.strip_prefix(&prefix.to_string())?))));
    }
    fitting.into_iter().min_by_key(|(_, rest)| rest.len()).map(|(base, rest)| base + rest)
}

/// Returns the name of a URL, and its name on the server that an ssh alias stands for.
fn names_of(url: &str, user: &User) -> Vec<String> {
    let Some(name) = remote_name(url) else { return Vec::new() };
    let (host, path) = name.split_once('/').unwrap_or_default();
    let is_ssh = url.split_once("://").is_none_or(|(scheme, _)| scheme.contains("ssh"));
    let server = if is_ssh { ssh::host_name(host, user) } else { None };
    let Some(server) = server else { return vec![name] };
    // `example.com-work` is an alias for `example.com`, but `example.com` is none for `ssh.example.com`.
    let is_alias = !host.contains('.') || host.contains(&server);
    let on_server = format!("{server}/{path}");
    if is_alias { vec![on_server, name] } else { vec![name, on_server] }
}

/// Returns the repository on this machine that a remote's URL names, bare or not.
fn local_repository(url: &str, from: &GitFolders) -> Option<GitFolders> {
    let folder = from.common.parent()?.join(url.strip_prefix("file://").unwrap_or(url));
    let bare = || folder.join("HEAD").is_file().then(|| GitFolders { own: folder.clone(), common: folder.clone() });
    GitFolders::of(&folder).or_else(bare)
}

/// Returns the folder in which git looks for the hooks of the checkout at `root`.
pub fn hooks_folder(git: &GitFolders, root: &Path, user: &User) -> PathBuf {
    let home = user.home();
    let paths = interpolate::Context { home_dir: home.as_deref(), ..Default::default() };
    let named = read_all(Some(git), user).path("core.hooksPath").and_then(|named| named.interpolate(paths).ok());
    named.map_or_else(|| git.common.join("hooks"), |folder| root.join(folder))
}

/// Reads the settings of the machine, the user and the repository.
fn read_all(git: Option<&GitFolders>, user: &User) -> File {
    let home = user.home();
    let paths = interpolate::Context { home_dir: home.as_deref(), ..Default::default() };
    let branch = git.and_then(GitFolders::branch).map(|name| format!("refs/heads/{name}"));
    let conditions = includes::conditional::Context {
        git_dir: git.map(|git| git.own.as_path()),
        branch_name: branch.as_deref().and_then(|name| name.try_into().ok()),
    };

    let mut all = File::default();
    for path in users_files(user).into_iter().chain(git.map(|git| git.common.join("config"))) {
        append(&mut all, &path);
    }
    if let Some(git) = git
        && flag(&all, "extensions.worktreeConfig") == Some(true)
    {
        append(&mut all, &git.own.join("config.worktree"));
    }
    // Includes are resolved last, since a condition in the user's file may test for a remote in the repository's file.
    // If an included file is broken, the settings that were read until then still apply.
    let includes = includes::Options::follow(paths, conditions);
    let _ = all.resolve_includes(init::Options { includes, lossy: true, ..Default::default() });
    all
}

/// Checks whether a repository names its objects by SHA-256. Git reads this from one file, without includes.
pub fn uses_sha256(git: &GitFolders) -> bool {
    let mut own = File::default();
    append(&mut own, &git.common.join("config"));
    own.string("extensions.objectFormat").is_some_and(|format| format == "sha256")
}

/// Returns what a repository calls its remotes, such as `origin`.
pub(super) fn remote_aliases(git: &GitFolders) -> Vec<String> {
    let mut own = File::default();
    append(&mut own, &git.common.join("config"));
    let sections = own.sections_by_name("remote").into_iter().flatten();
    sections.filter_map(|section| Some(section.header().subsection_name()?.to_string())).collect()
}

/// Returns the config files of the machine and the user, lowest precedence first.
fn users_files(user: &User) -> Vec<PathBuf> {
    let mut found = Vec::new();
    // A `User` without a home stands for anyone on any machine, so this machine's settings do not apply.
    if user.home().is_some() && !user.flag("GIT_CONFIG_NOSYSTEM") {
        found.push(user.folder("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()));
    }
    match user.folder("GIT_CONFIG_GLOBAL") {
        Some(file) => found.push(file),
        None => {
            found.extend(xdg_file(user, "config"));
            found.extend(user.home().map(|home| home.join(".gitconfig")));
        }
    }
    found
}

fn xdg_file(user: &User, name: &str) -> Option<PathBuf> {
    Some(user.folder_or("XDG_CONFIG_HOME", ".config")?.join("git").join(name))
}

/// A file that is absent or broken sets nothing.
fn append(all: &mut File, path: &Path) {
    let Ok(bytes) = files::read(path, files::MAX_FILE) else { return };
    let options = init::Options { lossy: true, ..Default::default() };
    if let Ok(file) = File::from_bytes_no_includes(&bytes, Metadata::from(Source::Api).at(path), options) {
        let _ = all.append(file);
    }
}

fn flag(all: &File, key: &str) -> Option<bool> {
    all.boolean(key).ok().flatten()
}

/// Returns a path that is set through `GIT_CONFIG_KEY_0`, `GIT_CONFIG_VALUE_0` and so on. These override every file.
fn from_environment(user: &User, key: &str) -> Option<gix_config::Path> {
    let count: u16 = user.variable("GIT_CONFIG_COUNT")?.to_str()?.parse().ok()?;
    let sets_it = |number: &u16| {
        user.variable(&format!("GIT_CONFIG_KEY_{number}")).is_some_and(|name| name.eq_ignore_ascii_case(key))
    };
    let number = (0..count).rfind(sets_it)?;
    let value = user.variable(&format!("GIT_CONFIG_VALUE_{number}")).unwrap_or_default();
    Some(value.to_str()?.into())
}
