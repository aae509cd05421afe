//! Adds, updates and removes the libraries that an administrator puts in force for every user of a machine.
//!
//! These commands run under `sudo` or from a timer. They read nothing of the current folder or of the home folder, and
//! write to neither.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::changes::{self, Change};
use crate::base::{Error, Result, User, credentials, files, paths, text};
use crate::cli::Exit;
use crate::cli::out::{self, DIM, GOOD, Out, Span, WARN, plain, span};
use crate::hosts::edit::Toml;
use crate::hosts::managed::System;
use crate::query::Site;
use crate::query::managed::ManagedStatus;
use crate::repo::{Project, RepoPath};
use crate::rules::{Code, Fault};
use crate::stack::library::{self, Library};
use crate::stack::managed::{self, Machine, ManagedLibrary, Store};
use crate::stack::settings::{self, Listed};
use crate::stack::{self, source};
use crate::{checks, ledger, lint};

#[derive(clap::Args)]
#[command(next_help_heading = "For administrators")]
pub struct Target {
    /// Use the machine's settings, which apply to every user. Changing them needs root
    #[arg(long)]
    pub managed: bool,
    /// Use the machine's folders below DIR, for a package or an image
    #[arg(long, value_name = "DIR", requires = "managed")]
    root: Option<PathBuf>,
    /// With `--root`: the system that the files are for [default: this one]
    #[arg(long, value_enum, requires = "root")]
    os: Option<System>,
}

impl Target {
    fn machine(&self, site: &Site) -> Machine {
        let Some(root) = &self.root else { return Machine::this() };
        let folders = match self.os.unwrap_or(System::CURRENT) {
            System::Linux => Machine::LINUX,
            System::Macos => Machine::MACOS,
            System::Windows => Machine::WINDOWS,
        };
        Machine::image(&files::tidy(&site.project.start_folder().join(root)), folders)
    }
}

/// These options of `add` say where and how a managed library applies. One that is left out keeps its value.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "For administrators")]
pub struct Terms {
    /// Apply it only in repositories with a matching remote, such as 'example.com/acme/*'. Can be repeated
    #[arg(long = "remote", value_name = "PATTERN", requires = "managed")]
    remotes: Vec<String>,
    /// Let nobody lift its final rules, not even for an hour
    #[arg(long, requires = "managed")]
    locked: bool,
    /// The private SSH key with which root fetches it
    #[arg(long, value_name = "FILE", requires = "managed")]
    deploy_key: Option<PathBuf>,
}

pub enum Action {
    Add { source: String, git_ref: Option<String>, terms: Terms },
    Update { source: Option<String>, git_ref: Option<String>, is_dry: bool, is_check: bool },
    Remove { source: String },
    List,
}

struct Command<'a> {
    site: &'a Site,
    machine: &'a Machine,
    store: Store<'a>,
    changes: Vec<Change>,
    behind: Vec<Value>,
    faults: Vec<Fault>,
    has_failed: bool,
}

pub fn run(action: Action, target: &Target, site: &Site, out: &mut Out) -> Result<Exit> {
    let machine = &target.machine(site);
    if site.project_name.is_some() {
        return Err(Error::new("`--project` does not go with `--managed`")
            .help(format!("give projects to repositories under `projects` in {}", machine.settings_file().display())));
    }
    let is_idle = matches!(action, Action::Update { source: None, git_ref: None, .. }) && !machine.has_settings();
    if is_idle || matches!(action, Action::List) {
        print(machine, json!({}), Vec::new(), out);
        return Ok(Exit::Fine);
    }

    let store = Store::open(machine)?;
    let mut command = Command {
        site,
        machine,
        store,
        changes: Vec::new(),
        behind: Vec::new(),
        faults: Vec::new(),
        has_failed: false,
    };
    let is_check = matches!(action, Action::Update { is_check: true, .. });
    let done = match action {
        Action::Add { source, git_ref, terms } => command.add(&source, git_ref, terms, out),
        Action::Update { source, git_ref, is_dry, .. } => command.update(source.as_deref(), git_ref, is_dry, out),
        Action::Remove { source } => command.remove(&source),
        Action::List => Ok(()),
    };
    if let Err(error) = done {
        out.faults(&command.faults);
        return Err(error);
    }
    print(machine, json!({ "changes": command.changes, "behind": command.behind }), command.faults, out);
    if command.has_failed {
        return Ok(Exit::Failed);
    }
    Ok(Exit::findings_if(is_check && !command.behind.is_empty()))
}

impl Command<'_> {
    /// Adds a library, or changes the terms of one that is there. The settings are changed last, so a library that is
    /// refused leaves no trace.
    fn add(&mut self, typed: &str, git_ref: Option<String>, terms: Terms, out: &mut Out) -> Result<()> {
        if [typed].into_iter().chain(git_ref.as_deref()).chain(terms.remotes.iter().map(String::as_str)).any(is_blank) {
            return Err(Error::new("the source, the ref or a remote is empty").help("check the command's arguments"));
        }
        let source = source::as_stored(typed, true, &self.site.project, &self.site.user);
        let known = self.listed()?.0.into_iter().find(|known| known.entry.unmasked == source);
        let mut library = known.unwrap_or_else(|| ManagedLibrary::new(Listed::new(source, false)));
        let mut values = Vec::new();
        if let Some(name) = git_ref {
            values.push(("ref", json!(name)));
            library.entry.git_ref = Some(name);
        }
        if !terms.remotes.is_empty() {
            values.push(("remote", json!(terms.remotes.iter().map(|it| plain_pattern(it)).collect::<Vec<_>>())));
        }
        if terms.locked {
            values.push(("locked", json!(true)));
        }
        if let Some(key) = terms.deploy_key {
            let key = files::tidy(&self.site.project.start_folder().join(key));
            values.push(("deploy_key", json!(paths::shown(&key))));
            library.deploy_key = Some(key);
        }
        library.check()?;

        let settings = self.with_values(&library.entry.source, &values)?;
        // If these options repair an entry that was left out, its other keys say what to fetch.
        let mut written = managed::parse(&settings, self.machine, &mut Vec::new())?.into_iter();
        let library = written.find(|written| written.entry.source == library.entry.source).unwrap_or(library);
        let brought = self.bring(&library, false, out);
        if brought.is_err() && position_of(&self.settings()?, &library.entry.source).is_none() {
            self.store.forget(&library.entry.source)?;
        }
        brought?;
        self.store.write_settings(&settings)?;
        for typed in &terms.remotes {
            note_if_hostless(&plain_pattern(typed), out);
        }
        // The entry may have been written by hand, with a mistake that these options do not touch.
        self.has_failed |= self.listed()?.0.iter().all(|listed| listed.entry.source != library.entry.source);
        Ok(())
    }

    /// Updates the library that was named, or all. One that fails does not stop the others.
    fn update(&mut self, typed: Option<&str>, git_ref: Option<String>, is_dry: bool, out: &mut Out) -> Result<()> {
        let (mut libraries, has_wrong_entries) = self.listed()?;
        self.has_failed = has_wrong_entries;
        if let Some(typed) = typed {
            let source = self.source_named(typed)?;
            libraries.retain(|library| library.entry.unmasked == source);
        }
        if git_ref.is_some() {
            let [library] = &mut libraries[..] else {
                return Err(Error::new("`--ref` is for one library").help("name it, as `library list --managed` does"));
            };
            if !is_dry {
                return self.add(&library.entry.source, git_ref, Terms::default(), out);
            }
            library.entry.git_ref = git_ref;
            library.check()?;
        }
        for library in &libraries {
            let Err(error) = self.bring(library, is_dry, out) else { continue };
            self.has_failed = true;
            out.error(&error);
            if !is_dry
                && source::is_url(&library.entry.source)
                && let Err(unrecorded) = self.store.note_failure(library, &error, ledger::now())
            {
                out.error(&unrecorded);
            }
        }
        Ok(())
    }

    /// Puts the newest commit of a library in force, unless `check` finds an error in it.
    fn bring(&mut self, library: &ManagedLibrary, is_dry: bool, out: &mut Out) -> Result<()> {
        let source = &library.entry.source;
        if !source::is_url(source) {
            // The folder of an image is on the machine that the image becomes.
            if self.machine.is_image {
                return Ok(());
            }
            return self.refuse_errors(library, &library.open(self.machine)?, "the folder");
        }
        let draft = self.store.fetch(library, &self.site.user)?;
        if library.record.commit.as_ref() != Some(&draft.commit) {
            self.refuse_errors(library, &draft.folder, &format!("the commit {}", library::short(&draft.commit)))?;
            if let Ok(old) = library.open(self.machine) {
                self.changes.extend(changes::between(source, &old, &draft.folder, out));
            }
            if is_dry {
                self.behind.push(json!({ "library": source, "pinned": library.record.commit, "newest": draft.commit }));
            }
        }
        if is_dry { Ok(()) } else { self.store.accept(library, draft, ledger::now()) }
    }

    fn refuse_errors(&mut self, library: &ManagedLibrary, folder: &Path, what: &str) -> Result<()> {
        let errors = errors_in(&library.entry, folder);
        if errors.is_empty() {
            return Ok(());
        }
        let count = text::count(errors.len(), "error");
        self.faults.extend(errors);
        Err(Error::new(format!("{what} of `{}` is refused, because `check` finds {count} in it", library.entry.source))
            .help("fix the library; `inforce check` in its own CI finds this sooner"))
    }

    fn remove(&mut self, typed: &str) -> Result<()> {
        let source = self.source_named(typed)?;
        let mut settings = self.settings()?;
        while let Some(position) = position_of(&settings, &source) {
            settings.remove(&["library"], Some(position))?;
        }
        if settings.text.trim().is_empty() {
            // Without the file, a hook has nothing to read.
            let file = self.machine.settings_file();
            std::fs::remove_file(&file).map_err(|cause| Error::io("remove the file", &file, &cause))?;
            let _ = std::fs::remove_dir(&self.machine.settings_folder);
        } else {
            self.store.write_settings(&settings.text)?;
        }
        self.store.forget(&source)
    }

    /// Returns the source as the settings have it. It also finds an entry that is wrong in another way.
    fn source_named(&self, typed: &str) -> Result<String> {
        let settings = self.settings()?;
        let stored = source::as_stored(typed, true, &self.site.project, &self.site.user);
        let found = [typed, &stored].into_iter().find(|source| position_of(&settings, source).is_some());
        found.map(str::to_owned).ok_or_else(|| {
            Error::new(format!("there is no managed library `{}`", credentials::masked_url(typed)))
                .help("`inforce library list --managed` shows them")
        })
    }

    /// Returns the libraries, and whether an entry had to be left out.
    fn listed(&self) -> Result<(Vec<ManagedLibrary>, bool)> {
        let mut faults = Vec::new();
        let libraries = managed::parse(&self.settings()?.text, self.machine, &mut faults)?;
        Ok((libraries, faults.iter().any(Fault::is_error)))
    }

    fn settings(&self) -> Result<Toml> {
        let file = self.machine.settings_file();
        let bytes = match files::read(&file, files::MAX_FILE) {
            Err(cause) if files::is_absent(&cause) => Vec::new(),
            other => other.map_err(|cause| Error::io("read the file", &file, &cause))?,
        };
        text::require_utf8(&bytes).and_then(|text| Toml::parse(text.to_owned())).map_err(|error| error.in_file(&file))
    }

    /// Returns the text of the settings with these values in a library's entry. Nothing else in the text changes.
    fn with_values(&self, source: &str, values: &[(&str, Value)]) -> Result<String> {
        let mut settings = self.settings()?;
        let Some(position) = position_of(&settings, source) else {
            let mut table = json!({ "source": source });
            values.iter().for_each(|(key, value)| table[key] = value.clone());
            settings.push(&["library"], true, &table)?;
            return Ok(settings.text);
        };
        for (key, value) in values {
            settings.set_in_list("library", position, key, value)?;
        }
        Ok(settings.text)
    }
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

/// A pattern may be typed as a URL. Only its host and path are stored, and never a password.
fn plain_pattern(typed: &str) -> String {
    crate::repo::remote_name(typed).unwrap_or_else(|| typed.to_owned())
}

/// A pattern such as `acme/*` would match no repository. It is only noted, since a server's name may lack a dot too.
fn note_if_hostless(pattern: &str, out: &mut Out) {
    let host = pattern.split('/').next().unwrap_or(pattern);
    if !host.contains(['.', '*']) {
        let note = format!(": `{pattern}` covers only a server named `{host}`; did you mean `HOST/{pattern}`?");
        out.aside(&[span(WARN, "note"), plain(note)]);
    }
}

fn position_of(settings: &Toml, source: &str) -> Option<usize> {
    let tables = settings::tables(settings.get(&["library"])?)?;
    tables.iter().position(|table| table.get("source").and_then(|item| item.as_str()) == Some(source))
}

/// Returns the errors that `inforce check` reports in a library's own repository, for anyone on any machine.
fn errors_in(entry: &Listed, folder: &Path) -> Vec<Fault> {
    let nobody = User::with(Default::default());
    let project = Project { root: folder.to_owned(), start: RepoPath::ROOT };
    let report = lint::Report::new(&Site { project, user: nobody.clone(), project_name: None });
    let mut errors: Vec<Fault> = report.findings.into_iter().map(|finding| finding.fault).collect();
    // The other findings are about this machine: what is allowed, fetched or managed here.
    errors.retain(|fault| {
        let is_its_file = RepoPath::new(&fault.file).is_some_and(|path| path.under(folder).symlink_metadata().is_ok());
        is_its_file && !fault.code.is_about_library() && fault.code != Code::NotAllowed
    });
    for error in &mut errors {
        error.file = format!("{}/{}", entry.source.trim_end_matches('/'), error.file);
    }
    // `check` does not take a folder for a library if none of its rules uses our keys.
    errors.extend(stack::faults_of_library(&Library::at(entry, folder, Some("")), &nobody, checks::faults));
    errors.retain(Fault::is_error);
    errors.sort_unstable();
    errors.dedup_by(|a, b| (&a.file, a.line, a.code) == (&b.file, b.line, b.code));
    errors
}

/// Prints the machine's libraries. `answer` holds the other fields of the JSON.
fn print(machine: &Machine, mut answer: Value, mut faults: Vec<Fault>, out: &mut Out) {
    let libraries = ManagedStatus::all(machine, &mut faults);
    out.faults(&faults);
    answer["libraries"] = json!(libraries);
    answer["faults"] = json!(faults);
    if out.as_json(&answer) {
        return;
    }
    out.table("", &libraries.iter().map(row).collect::<Vec<_>>());
    if libraries.is_empty() {
        out.line("No managed libraries. Add one with `sudo inforce library add URL --managed`.");
    }
    for behind in answer["behind"].as_array().into_iter().flatten() {
        let [source, newest] = ["library", "newest"].map(|key| behind[key].as_str().unwrap_or_default());
        out.line(format!("{source} is behind: an update would take {}.", library::short(newest)));
    }
}

fn row(library: &ManagedStatus) -> Vec<Span> {
    let state = match (&library.failure, library.updated_at) {
        _ if !library.in_force => span(WARN, "not in force"),
        (Some(_), _) => span(WARN, "the last update failed"),
        (None, Some(at)) => span(GOOD, format!("updated {}", out::time(at, "%F %R"))),
        (None, None) => span(GOOD, "in force"),
    };
    vec![plain(&library.source), span(DIM, library.summary()), state]
}
