//! Reads every layer in turn, and settles what is in force.

use std::collections::HashSet;

use super::allow::Allowed;
use super::copies::Copy;
use super::exclude::Exclusions;
use super::library::{self, Library};
use super::reader::Reader;
use super::request::Request;
use super::settings::Settings;
use super::{discover, exceptions, include, layers, managed_layer, own_library, precedence, skills, sparse, unread};
use crate::base::{Error, Result, User, text};
use crate::repo::Project;
use crate::rules::{Fault, Layer, Rule, Status};

#[derive(Debug)]
pub struct Stack {
    pub project: Project,
    pub settings: Settings,
    pub libraries: Vec<Library>,
    /// This includes the rules that are not in force. Each rule's status tells them apart.
    pub rules: Vec<Rule>,
    /// The project offers these rules to others as a library. They are read only on request, and are not in force here.
    pub own_library: Vec<Rule>,
    /// `inforce export` wrote these copies into the files that were read. They are not rules.
    pub copies: Vec<Copy>,
    pub faults: Vec<Fault>,
    /// This is set if the settings cannot be applied. A command stops with this error, while a hook reports it and
    /// continues.
    pub failure: Option<Error>,
}

impl Stack {
    pub fn load(project: &Project, user: &User, request: &Request) -> Self {
        let root = request.tree.as_ref().unwrap_or(&project.root);
        let mut faults = Vec::new();
        let users_settings = if request.shared_only { None } else { Some(user) };
        let (mut settings, mut failure) = Settings::load(root, users_settings, &mut faults);
        if let Some(name) = &request.project_name {
            settings.projects = vec![name.clone()];
        }
        let allowed = Allowed::new(project, user);
        let mut managed_faults = Vec::new();
        let mut libraries = managed_layer::open(project, user, &request.given, &mut managed_faults);
        // Even if their rules are skipped, managed libraries may hold the projects that the settings name.
        let managed = if request.skips_managed { &[] } else { &libraries[..] };
        let listed = library::open_all(&settings, root, &allowed, managed, &mut faults);
        libraries.extend(listed);
        let mut exclusions = Exclusions::new(root, &project.start, user, &settings.ignore);
        if request.tree.is_some() {
            exclusions = exclusions.of_export();
        }
        let mut reader = Reader::new(&exclusions, user, faults);
        reader.focus = request.focus.as_ref();
        reader.skips_ignored = request.shared_only;

        if !request.skips_managed {
            reader.faults.extend(managed_faults);
            managed_layer::read(&mut reader, &libraries, &settings.projects);
        }
        for library in libraries.iter().filter(|library| library.managed.is_none()) {
            layers::read_library(&mut reader, library, library::RULES, Layer::Tenant);
        }
        if !request.shared_only {
            layers::read_users_rules(&mut reader);
        }
        let mut unknown_projects = layers::read_projects(&mut reader, &settings.projects, &libraries);
        discover::read_project(&mut reader, &project.start, request);
        include::read_all(&mut reader, &settings.include, &allowed);
        if has_skipped_a_namesake(&reader) {
            return Self::load(project, user, &Request { focus: None, ..request.clone() });
        }
        let copies = std::mem::take(&mut reader.copies.found);
        let (mut rules, mut faults) = reader.finish();
        let may_be_for_another_machine =
            request.project_name.is_none() && !libraries.iter().any(Library::could_have_the_project);
        libraries.retain(|library| library.managed.is_none() || !request.skips_managed);
        managed_layer::drop_second_copies(&mut rules, &libraries);
        super::included_imports::forgive(&mut faults, &rules, user);
        skills::settle(&mut rules, root);
        unknown_projects.retain(|(name, _)| !exceptions::mention(&rules, name));
        if may_be_for_another_machine {
            faults.extend(unknown_projects.drain(..).map(|(name, _)| library::unused_project(name)));
        }
        faults.extend(exceptions::apply(&mut rules, &settings.projects, &libraries, project, user));
        precedence::settle(&mut rules, root, &settings, request, &mut faults);

        if request.tree.is_none() {
            faults.extend(sparse::find(project, &exclusions, request));
            if request.everything {
                faults.extend(unread::find(project, &exclusions, user, &rules));
            }
        }
        let mut own_library = Vec::new();
        if request.own_library {
            own_library = own_library::read(&exclusions, &project.start, user, &mut faults);
        }
        let mut unknown_project = unknown_projects.into_iter().next().map(|(_, error)| error);
        // In a library's own repository, `--project` may also name a project of that library.
        if let Some(name) = &request.project_name {
            unknown_project = unknown_project.and_then(|error| own_library::unless_known(&own_library, name, error));
            faults.extend(exceptions::apply(&mut own_library, &settings.projects, &[], project, user));
        }
        failure = failure.or(unknown_project);
        Self { project: project.clone(), settings, libraries, rules, own_library, copies, faults, failure }
    }

    /// Returns a stack with the same settings and only the given rules.
    pub fn with_rules(&self, project: Project, rules: Vec<Rule>) -> Self {
        Self {
            project,
            settings: self.settings.clone(),
            libraries: Vec::new(),
            rules,
            own_library: Vec::new(),
            copies: Vec::new(),
            faults: Vec::new(),
            failure: None,
        }
    }

    /// Checks whether a forced rule is in force here, or is only lifted for now.
    pub fn has_forced_rules(&self) -> bool {
        self.libraries.iter().any(|library| library.managed.is_some())
            && self.rules.iter().any(|rule| rule.is_forced() && matches!(rule.status, Status::Active | Status::Off))
    }

    /// Returns an error if the settings cannot be applied. Commands use this, and hooks do not.
    pub fn checked(mut self) -> Result<Self> {
        self.failure.take().map_or(Ok(self), Err)
    }

    /// Finds the rule with this id or source, or else the skill with this name. If several match, it prefers the one in
    /// force.
    pub fn find(&self, id: &str) -> Result<&Rule> {
        let id = id.trim_start_matches("./");
        let is_named = |rule: &Rule| rule.id == id || rule.origin.source == id || rule.key().to_string() == id;
        if let Some(rule) = self.best(is_named).or_else(|| self.best(|rule| rule.skill_name() == Some(id))) {
            return Ok(rule);
        }
        let help = match text::nearest(id, self.rules.iter().map(|rule| rule.id.as_str())) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`inforce list` shows the ids".to_owned(),
        };
        Err(Error::new(format!("there is no rule `{id}`")).help(help))
    }

    fn best(&self, fits: impl Fn(&Rule) -> bool) -> Option<&Rule> {
        self.rules.iter().filter(|rule| fits(rule)).min_by_key(|rule| !rule.is_active())
    }

    /// Returns the files that a rule imports, directly or indirectly.
    pub fn imports_of<'a>(&'a self, rule: &'a Rule) -> impl Iterator<Item = &'a Rule> {
        let through = |other: &&Rule| other.importers.iter().any(|importer| importer.file == rule.origin.file);
        self.rules.iter().filter(move |other| other.top().source == rule.top().source).filter(through)
    }
}

/// Checks whether the index skipped a rule with the same id as one that was read. The skipped rule could replace or
/// overrule it.
fn has_skipped_a_namesake(reader: &Reader<'_>) -> bool {
    let named = reader.rules.iter().filter(|rule| rule.origin.format.has_ids);
    let ids: HashSet<&String> = named.map(|rule| &rule.id).collect();
    reader.skipped.iter().any(|id| ids.contains(id))
}
