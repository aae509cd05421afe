//! Selects the rules to export, which are those of the project's libraries and of `.inforce/rules/`.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::{Error, Result, User, files};
use crate::query::Site;
use crate::repo::{Project, RepoPath};
use crate::rules::formats::own;
use crate::rules::{Code, Fault, Key, Layer, Mode, Rule, Status};
use crate::stack::exclude::Exclusions;
use crate::stack::library::Library;
use crate::stack::{Request, Stack, relink, settings};

pub struct Sources<'a> {
    pub rules: Vec<Source<'a>>,
    pub left_out: Vec<LeftOut>,
}

pub struct Source<'a> {
    pub rule: &'a Rule,
    /// This is the library's name in the settings. It is `None` for one of the project's own rules.
    pub library: Option<&'a str>,
    /// The rule imports these files. Each is paired with the key under which it is in force.
    pub imports: Vec<(Key, &'a Rule)>,
}

/// This is a rule that is in force but is not exported.
#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub id: String,
    pub reason: &'static str,
}

/// Loads the rules as a teammate has them, without this user's rules, libraries, settings and switches, and
/// without this machine's managed libraries.
pub fn shared_stack(site: &Site) -> Result<Stack> {
    let no_settings = tempfile::tempdir().map_err(|cause| Error::io("make a folder", &std::env::temp_dir(), &cause))?;
    let folders = [
        ("HOME", site.user.home()),
        ("XDG_STATE_HOME", site.user.folder("XDG_STATE_HOME")),
        ("XDG_CACHE_HOME", site.user.folder("XDG_CACHE_HOME")),
        ("XDG_CONFIG_HOME", Some(no_settings.path().to_owned())),
    ];
    let variables: BTreeMap<_, _> =
        folders.into_iter().filter_map(|(name, folder)| Some((name.to_owned(), folder?.into()))).collect();
    let project = Project { root: site.project.root.clone(), start: RepoPath::ROOT };
    let request = Request {
        everything: true,
        skips_managed: true,
        project_name: site.project_name.clone(),
        ..Request::default()
    };
    Stack::load(&project, &User::with(variables), &request).checked()
}

impl<'a> Sources<'a> {
    pub fn of(stack: &'a Stack, user: &User) -> Result<Self> {
        if let Some(fault) = stack.faults.iter().find(|fault| loses_a_source(fault, stack)) {
            let mut error = fault.to_error();
            error.message = format!("cannot tell what the copies should say: {}", error.message);
            return Err(error.help(format!("{}; nothing was changed", fault.help.remedy)));
        }
        if let Some(library) = stack.libraries.iter().find(|library| is_empty(library)) {
            let entry = &library.entry;
            let message = format!("cannot tell what the copies should say: the library `{}` is empty", entry.source);
            let help = "if it is a submodule, run `git submodule update --init`; nothing was changed";
            return Err(Error::new(message).in_file(&entry.file).at_line(entry.line).help(help));
        }
        let exclusions = Exclusions::new(&stack.project.root, &stack.project.start, user, &[]);
        let is_personal = |rule: &Rule| rule.origin.path.as_ref().is_some_and(|at| exclusions.git_ignores(at, false));
        // A rule that a personal rule replaces is still exported, because teammates do not have the replacement.
        let yields_to_personal = |rule: &Rule| {
            let is_the_other = |other: &&Rule| match &rule.status {
                Status::Replaced(source) => other.origin.source == *source,
                Status::Superseded(Some(id)) => other.id == *id,
                _ => false,
            };
            stack.rules.iter().find(is_the_other).is_some_and(is_personal)
        };

        let mut sources = Self { rules: Vec::new(), left_out: Vec::new() };
        for rule in stack.rules.iter().filter(|rule| is_only_ours(rule)) {
            if rule.status == Status::Excepted {
                sources
                    .left_out
                    .push(LeftOut { id: rule.id.clone(), reason: "an exception lifts it for this project" });
            }
            if !rule.is_active() && !yields_to_personal(rule) {
                continue;
            }
            let reason = if is_personal(rule) { Some("git ignores its file") } else { why_never_applies(rule) };
            match reason {
                Some(reason) => sources.left_out.push(LeftOut { id: rule.id.clone(), reason }),
                None => sources.rules.push(Source::new(rule, stack)),
            }
        }
        Ok(sources)
    }
}

impl<'a> Source<'a> {
    fn new(rule: &'a Rule, stack: &'a Stack) -> Self {
        let mut imports = Vec::new();
        for import in stack.imports_of(rule) {
            let is_twin = |other: &&Rule| other.is_active() && other.origin.file == import.origin.file;
            let twin = if import.is_active() { None } else { stack.rules.iter().find(is_twin) };
            match twin {
                // The imported file is exported as a rule in its own right.
                Some(twin) if twin.top().format.has_ids => {}
                Some(twin) => imports.push((twin.key(), import)),
                None => imports.push((import.key(), import)),
            }
        }
        let library = if rule.origin.path.is_none() { library_of(&rule.origin.source, stack) } else { None };
        Self { rule, library, imports }
    }
}

/// Checks whether a library's folder is empty, as it is for a submodule that was never checked out.
fn is_empty(library: &Library) -> bool {
    library.folder.as_ref().is_some_and(|folder| files::entries(folder).is_empty())
}

fn is_only_ours(rule: &Rule) -> bool {
    rule.origin.format.has_ids && rule.origin.layer != Layer::Operator && rule.importers.is_empty()
}

fn why_never_applies(rule: &Rule) -> Option<&'static str> {
    let has_no_path = rule.scope.globs.as_ref().is_some_and(|globs| globs.iter().all(|glob| glob.negated));
    match rule.mode {
        Mode::Manual => Some("it is manual"),
        Mode::Command if rule.commands.is_empty() => Some("it names no command"),
        _ if has_no_path => Some("its globs match nothing"),
        _ if rule.text.is_empty() && !rule.polices() => Some("it has no text"),
        _ => None,
    }
}

/// Returns the name of the library that contains a file. `source` is the file's display name.
fn library_of<'a>(source: &str, stack: &'a Stack) -> Option<&'a str> {
    relink::library_of(source, stack).map(|library| library.entry.source.as_str())
}

/// Warns about imports that the copies omit. A clone has neither git-ignored files nor files outside the project, so no
/// copy includes their text.
pub fn barred_imports(stack: &Stack) -> Vec<Error> {
    let is_in_a_source =
        |fault: &&Fault| stack.rules.iter().any(|rule| rule.origin.source == fault.file && rule.top().format.has_ids);
    let help = "the copies go without its text; to share that, commit the file in the project";
    let barred = stack.faults.iter().filter(|fault| fault.code.is_barred_import());
    barred.filter(is_in_a_source).map(|fault| fault.to_error().help(help)).collect()
}

/// Checks whether a fault may have kept a rule out of the stack, in which case its copy would be removed by mistake.
fn loses_a_source(fault: &Fault, stack: &Stack) -> bool {
    // A broken check, or a host that we do not know, leaves the rule's text in force.
    if !fault.is_error()
        || matches!(fault.code, Code::CheckBroken | Code::UnknownHost | Code::SeverityUnused | Code::ExceptionBroken)
    {
        return false;
    }
    if fault.code.is_barred_import() {
        return false;
    }
    if fault.code.is_about_library() || fault.code == Code::TooManyRules {
        return true;
    }
    if fault.file == settings::PROJECT_FILE {
        return stack.libraries.iter().any(|library| library.folder.is_none() && library.entry.line == fault.line);
    }
    let is_imported = |rule: &Rule| rule.origin.source == fault.file && rule.top().format.has_ids;
    let is_personal = fault.file.starts_with("~/.agents/");
    let is_in_a_source = fault.file.contains(own::FOLDER) || library_of(&fault.file, stack).is_some();
    !is_personal && (is_in_a_source || stack.rules.iter().any(is_imported))
}
