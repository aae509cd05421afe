//! `inforce library`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Exit;
use super::out::{self, BOLD, DIM, GOOD, Out, WARN, plain, span};
use crate::base::{Error, Result, files, text, user};
use crate::hosts::edit::{Plan, Purpose};
use crate::query::Site;
use crate::stack::allow::{Allowed, Kind};
use crate::stack::library;
use crate::stack::lock::Lock;
use crate::stack::settings::{self, Listed, Settings};

/// Share rules between repositories, from a folder or a git repository
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:\n  inforce library add git@example.com:acme/rules.git\n  inforce library fetch")]
pub enum Library {
    /// Add a library to the settings, fetch it and allow it
    #[command(
        after_help = "Examples:\n  inforce library add ../company-rules\n  inforce library add https://example.com/acme/rules.git --ref stable --user"
    )]
    Add {
        /// A folder, read live, or a git URL, pinned in the lock file
        source: String,
        /// The branch or tag that `update` follows
        #[arg(long = "ref", value_name = "REF")]
        git_ref: Option<String>,
        /// For all of your projects, and not in this one's settings
        #[arg(long)]
        user: bool,
    },
    /// Get the pinned commit of each library, and allow it
    #[command(after_help = "Example:\n  inforce library fetch")]
    Fetch {
        source: Option<String>,
        /// Only your own libraries
        #[arg(long)]
        user: bool,
    },
    /// Pin each library to its newest commit, and show which rules change
    #[command(after_help = "Examples:\n  inforce library update --dry-run\n  inforce library update")]
    Update {
        source: Option<String>,
        /// Only your own libraries
        #[arg(long)]
        user: bool,
        /// Show the changes, and keep the pins
        #[arg(long)]
        dry_run: bool,
    },
    /// List the libraries, and whether each is in force
    #[command(after_help = "Example:\n  inforce library list --json")]
    List,
    /// Remove a library from the settings and the lock file
    #[command(after_help = "Example:\n  inforce library remove ../company-rules")]
    Remove {
        source: String,
        /// From your own settings
        #[arg(long)]
        user: bool,
    },
}

impl Library {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let listed = Settings::checked(&site.project.root, &site.user)?.libraries;
        let chosen = |source: &Option<String>, is_users: bool| -> Result<Vec<&Listed>> {
            let is_named = |entry: &&Listed| {
                source.as_ref().is_none_or(|source| {
                    entry.source == *source || entry.source == written(site, source, entry.is_users)
                })
            };
            let chosen: Vec<&Listed> =
                listed.iter().filter(|entry| entry.is_users || !is_users).filter(is_named).collect();
            let missing = |source| {
                Error::new(format!("there is no library `{source}`")).help("`inforce library list` shows them")
            };
            source.as_ref().filter(|_| chosen.is_empty()).map_or(Ok(chosen), |source| Err(missing(source)))
        };
        let (mut exit, mut changes) = (Exit::Fine, Vec::new());
        let mut each = |entries: Vec<&Listed>, pin: Pin, out: &mut Out| {
            for entry in entries {
                match bring(site, entry, pin, out) {
                    Ok(changed) => changes.extend(changed),
                    Err(error) => {
                        out.error(&error);
                        exit = Exit::Failed;
                    }
                }
            }
        };
        match self {
            Self::Add { source, git_ref, user } => {
                let entry = Listed {
                    source: written(site, &source, user),
                    git_ref,
                    is_users: user,
                    file: String::new(),
                    line: 0,
                };
                add(site, &entry, &listed, out)?;
            }
            Self::Fetch { source, user } => each(chosen(&source, user)?, Pin::Keep, out),
            Self::Update { source, user, dry_run } => {
                each(chosen(&source, user)?, if dry_run { Pin::Compare } else { Pin::Move }, out)
            }
            Self::List => {}
            Self::Remove { source, user } => {
                chosen(&Some(source), user)?.last().map_or(Ok(()), |entry| remove(site, entry))?
            }
        }
        list(site, &changes, out).map(|()| exit)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pin {
    Keep,
    Move,
    Compare,
}

/// A source as the settings hold it. The project's folders are from its root, and the user's absolute.
fn written(site: &Site, source: &str, is_users: bool) -> String {
    let folder = files::tidy(&site.user.expand(source, &site.project.start_folder()));
    match source {
        _ if library::is_remote(source) || library::is_url(source) && !folder.is_dir() => source.to_owned(),
        _ if is_users || Path::new(source).is_absolute() => folder.display().to_string(),
        _ if site.project.start.is_root() || source.starts_with('~') => source.to_owned(),
        _ => {
            let ups = site.project.root.ancestors().take_while(|above| !folder.starts_with(above)).count();
            let rest = site
                .project
                .root
                .ancestors()
                .nth(ups)
                .and_then(|above| folder.strip_prefix(above).ok())
                .unwrap_or(&folder);
            let relative = "../".repeat(ups) + &rest.to_string_lossy().replace('\\', "/");
            if relative.is_empty() { ".".to_owned() } else { relative }
        }
    }
}

fn settings_file(site: &Site, entry: &Listed) -> Result<PathBuf> {
    if entry.is_users {
        user::needed(settings::user_file(&site.user))
    } else {
        settings::project_file(&site.project.root, settings::PROJECT_FILE)
    }
}

/// The settings change last, so a library that cannot be had leaves no trace.
fn add(site: &Site, entry: &Listed, listed: &[Listed], out: &mut Out) -> Result<()> {
    if entry.source.trim().is_empty() || entry.git_ref.as_ref().is_some_and(|name| name.trim().is_empty()) {
        return Err(
            Error::new("the source or the ref is empty").help("name a folder that holds `rules/`, or a git URL")
        );
    }
    if entry.git_ref.is_some() && !library::is_url(&entry.source) {
        return Err(Error::new(format!("`{}` is a folder, which is read live and has no ref", entry.source))
            .help("leave out `--ref`, or name the repository by a `file://` URL"));
    }
    let known = listed.iter().find(|known| known.source == entry.source && known.is_users == entry.is_users);
    if known.is_some_and(|known| entry.git_ref.is_some() && known.git_ref != entry.git_ref) {
        return Err(Error::new(format!("the library `{}` is already there, with another ref", entry.source))
            .help("remove it first"));
    }
    let mut plan = Plan::new(&site.user, &site.project.root);
    let table: Value = [("source", Some(&entry.source)), ("ref", entry.git_ref.as_ref())]
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?.as_str())))
        .collect();
    plan.toml(&settings_file(site, entry)?, Purpose::Settings, |config| {
        if known.is_some() { Ok(()) } else { config.push(&["library"], true, &table) }
    })?;
    bring(site, known.unwrap_or(entry), Pin::Keep, out)?;
    plan.apply(true)
}

fn remove(site: &Site, entry: &Listed) -> Result<()> {
    let mut plan = Plan::new(&site.user, &site.project.root);
    plan.toml(&settings_file(site, entry)?, Purpose::Settings, |config| {
        let tables = config.get(&["library"]).and_then(settings::tables).unwrap_or_default();
        let at = tables
            .iter()
            .position(|table| table.get("source").and_then(|source| source.as_str()) == Some(&entry.source));
        at.map_or(Ok(()), |at| config.remove(&["library"], Some(at)))
    })?;
    let mut lock = Lock::open(entry, &site.project.root, &site.user)?;
    if lock.pins.remove(&entry.source).is_some() {
        lock.save()?;
    }
    plan.apply(true)
}

/// Makes one library usable, and returns the files of it that change.
fn bring(site: &Site, entry: &Listed, pin: Pin, out: &mut Out) -> Result<Vec<Value>> {
    let (root, user) = (&site.project.root, &site.user);
    let mut changes = Vec::new();
    if library::is_url(&entry.source) {
        library::check_url(entry)?;
        let mut lock = Lock::open(entry, root, user)?;
        let copy = |commit: &str| library::cached(&entry.source, commit, user);
        let pinned = lock.pins.get(&entry.source).cloned();
        let old = match &pinned {
            Some(commit) if copy(commit)?.is_dir() => Ok(commit.clone()),
            _ => library::fetch(entry, pinned.as_deref(), root, user),
        };
        let new =
            if pin == Pin::Keep || pinned.is_none() { old.clone()? } else { library::fetch(entry, None, root, user)? };
        if pinned.as_ref().is_some_and(|pinned| *pinned != new) {
            let before = old.and_then(|old| copy(&old)).map(|folder| contents(&folder)).unwrap_or_default();
            changes = compare(entry, &before, &contents(&copy(&new)?), out);
        }
        if pin != Pin::Compare && lock.pins.insert(entry.source.clone(), new.clone()) != Some(new) {
            lock.save()?;
        }
    } else if !library::folder_of(entry, &site.project, user).is_dir() {
        return Err(Error::new(format!("the library `{}` is not a folder", entry.source))
            .help("name a folder that holds `rules/`, or a git URL"));
    }
    if !entry.is_users && pin == Pin::Keep {
        Allowed::new(&site.project, user).grant(&[(Kind::Library, entry)])?;
    }
    Ok(changes)
}

/// The Markdown files of a copy, by name.
fn contents(folder: &Path) -> BTreeMap<String, String> {
    let markdown = files::below(folder, 100_000)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|ending| ending == "md") && !file.is_symlink());
    markdown
        .filter_map(|file| {
            Some((file.strip_prefix(folder).ok()?.display().to_string(), files::read_text(&file).ok()??))
        })
        .collect()
}

fn compare(
    entry: &Listed,
    before: &BTreeMap<String, String>,
    after: &BTreeMap<String, String>,
    out: &mut Out,
) -> Vec<Value> {
    let names: std::collections::BTreeSet<&String> =
        before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)).collect();
    let report = |name: &String| {
        let (old, new) = (before.get(name), after.get(name));
        let change = if old.is_none() {
            "added"
        } else if new.is_none() {
            "removed"
        } else {
            "changed"
        };
        if !out.json {
            out.spans(&[span(BOLD, format!("{change}: {name}"))]);
            out::diff(out, name, old.map_or("", String::as_str), new.map_or("", String::as_str));
        }
        json!({ "library": entry.source, "file": name, "change": change })
    };
    names.into_iter().map(report).collect()
}

fn list(site: &Site, changes: &[Value], out: &mut Out) -> Result<()> {
    let stack = crate::stack::Stack::load(&site.project, &site.user, &site.request()?);
    out.faults(
        &stack
            .faults
            .iter()
            .filter(|fault| fault.code.starts_with("library") || fault.code == "not-allowed")
            .cloned()
            .collect::<Vec<_>>(),
    );
    let (mut listed, mut rows) = (Vec::new(), Vec::new());
    for library in &stack.libraries {
        let (entry, is_ready) = (&library.entry, library.folder.is_some());
        let scope = if entry.is_users { "user" } else { "project" };
        let rules = stack
            .rules
            .iter()
            .filter(|rule| library.folder.as_ref().is_some_and(|folder| rule.origin.file.starts_with(folder)))
            .count();
        listed.push(json!({ "source": entry.source, "scope": scope, "commit": library.commit, "in_force": is_ready, "rules": rules }));
        let pin = library
            .commit
            .as_deref()
            .map_or(if library::is_url(&entry.source) { "not pinned" } else { "read live" }, |commit| &commit[..12]);
        let state = if is_ready { span(GOOD, text::count(rules, "rule")) } else { span(WARN, "not in force") };
        rows.push(vec![plain(&entry.source), span(DIM, scope), span(DIM, pin), state]);
    }
    if !out.as_json(&json!({ "libraries": listed, "changes": changes })) {
        out.table("", &rows);
        if rows.is_empty() {
            out.line("No libraries. Add one with `inforce library add FOLDER` or `inforce library add URL`.");
        }
    }
    Ok(())
}
