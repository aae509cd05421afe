//! The engine holds the checks that apply in one checkout. Every activity is evaluated through it.

use std::any::Any;
use std::cell::LazyCell;
use std::path::Path;

use super::activity::{Activity, Call, Moment};
use super::allow::Allow;
use super::content::{Content, Text};
use super::kinds::{self, Check, Subject, Watches};
use super::marks::{self, Lines};
use super::notebook;
use super::respond::{Finding, Response, respond};
use super::state::State;
use super::violation::Violation;
use crate::base::Digest;
use crate::effects::Command;
use crate::effects::snapshot::Interest;
use crate::repo::{RepoPath, Selection};
use crate::rules::{Rule, Scope, copy, formats};
use crate::stack::{Stack, library};

/// A file with more matches than this is not checked after a call, since its marks would swell every snapshot.
const MAX_MARKS: usize = 20_000;

pub struct Engine<'a> {
    pub root: &'a Path,
    checks: Vec<Active<'a>>,
    /// These folders hold the libraries that are kept among the project's files.
    libraries: Vec<RepoPath>,
}

struct Active<'a> {
    rule: &'a Rule,
    check: Box<dyn Check>,
    /// This is the rule's scope, including the subfolders in which another rule takes over. A hook knows only the
    /// subfolders that its call has led it to, and a stored snapshot must not depend on the call. It also includes
    /// the paths that an exception lifts, so a snapshot stays true when an exception begins or ends.
    reach: Scope,
    /// The check watches these files too, without reading them.
    beside: Option<Scope>,
}

impl Active<'_> {
    fn watched(&self) -> impl Iterator<Item = &Scope> {
        std::iter::once(&self.reach).chain(&self.beside)
    }

    /// Returns a digest of everything about the check that a snapshot depends on.
    fn part(&self) -> Digest {
        let globs: Vec<&str> = self.reach.globs.iter().flatten().map(|glob| glob.written.as_str()).collect();
        let mut settings = if self.check.watches() == Watches::Text { self.check.fields() } else { Vec::new() };
        settings.extend(Allow::of(self.rule).field());
        Digest::of(format!("{:?}", (self.rule.key(), &self.reach.folder, globs, settings)))
    }
}

impl<'a> Engine<'a> {
    /// `rules` are the rules of the stack that apply here.
    pub fn new(stack: &'a Stack, rules: impl IntoIterator<Item = &'a Rule>) -> Self {
        Self::for_tree(stack, &stack.project.root, rules)
    }

    /// Works like `new`, for a stack that was read from a copy of the project in `tree`.
    pub fn for_tree(stack: &'a Stack, tree: &Path, rules: impl IntoIterator<Item = &'a Rule>) -> Self {
        let mut checks = Vec::new();
        for rule in rules {
            for check in kinds::of(rule) {
                let reach = Scope { except: Vec::new(), lifted: Vec::new(), ..rule.scope.clone() };
                checks.push(Active { rule, beside: check.also_watches(rule), check, reach });
            }
        }
        let libraries = stack.libraries.iter().filter_map(|library| RepoPath::within(tree, library.folder.as_ref()?));
        let mut managed = stack.libraries.iter().filter_map(|library| library.managed.as_ref());
        let itself = managed.any(|library| library.is_this_project).then_some(RepoPath::ROOT);
        Self { root: &stack.project.root, checks, libraries: libraries.chain(itself).collect() }
    }

    /// Leaves out the checks that `is_on` rejects.
    pub fn only(mut self, is_on: impl Fn(&dyn Check) -> bool) -> Self {
        self.checks.retain(|active| is_on(&*active.check));
        self
    }

    /// Works like `only`, but keeps every check of a forced rule.
    pub fn switched(mut self, is_on: impl Fn(&dyn Check) -> bool) -> Self {
        self.checks.retain(|active| active.rule.is_forced() || is_on(&*active.check));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.checks.is_empty()
    }

    /// Returns each check with its rule.
    pub fn checks(&self) -> impl Iterator<Item = (&'a Rule, &dyn Check)> {
        self.checks.iter().map(|active| (active.rule, &*active.check))
    }

    /// Returns the checks of one kind.
    pub(super) fn checks_of_kind<T: Check>(&self) -> impl Iterator<Item = (&'a Rule, &T)> {
        self.checks().filter_map(|(rule, check)| Some((rule, (check as &dyn Any).downcast_ref()?)))
    }

    /// Returns whether a change of any file can matter.
    pub fn watches_files(&self) -> bool {
        self.watchers().next().is_some()
    }

    fn watchers(&self) -> impl Iterator<Item = &Active<'a>> {
        self.checks.iter().filter(|active| active.check.watches() != Watches::Nothing)
    }

    fn readers(&self, path: &RepoPath) -> impl Iterator<Item = &Active<'a>> {
        let is_rule_file = LazyCell::new(|| self.is_rule_file(path));
        let readers = self.checks.iter().filter(|it| it.check.watches() == Watches::Text && it.reach.wants(path));
        readers.filter(move |active| active.check.reads_rule_files() || !*is_rule_file)
    }

    /// Returns whether a forced rule checks the text of the files at this path.
    pub fn is_under_forced_check(&self, path: &RepoPath) -> bool {
        let mut forced = self.checks.iter().filter(|active| active.rule.is_forced());
        forced.any(|active| active.check.watches() == Watches::Text && active.reach.wants(path))
    }

    /// Returns whether a check reads this file's text.
    pub fn reads(&self, path: &RepoPath) -> bool {
        self.readers(path).next().is_some()
    }

    /// Checks whether a path is a rule file. Those are not scanned, since a rule must be free to quote what it forbids.
    pub(super) fn is_rule_file(&self, path: &RepoPath) -> bool {
        // Any folder can be listed as a library, so a forced rule spares only the folders that hold its rules.
        let spares = |folder: &RepoPath| {
            let is_rule = || [library::RULES, library::PROJECTS].iter().any(|name| path.is_in(&folder.join(name)));
            path.is_in(folder) && (is_rule() || !self.is_under_forced_check(path))
        };
        let is_in_library = || path.name().ends_with(".md") && self.libraries.iter().any(spares);
        let is_exported_copy = path.is_in(&RepoPath::ROOT.join(copy::SPARE_FOLDER));
        formats::classify(path).is_some() || is_in_library() || is_exported_copy
    }

    /// Reduces one version of a file to the marks of all the checks that read it.
    pub fn scan(&self, path: &RepoPath, text: Text) -> Content {
        let Text::Known(mut text) = text else { return Content::Unreadable };
        if notebook::is_notebook(path) {
            text = notebook::checked_text(text);
        }
        if text.is_empty() {
            return Content::EMPTY;
        }
        let lines = Lines::of_file(path, &text);
        let mut marks: Vec<_> = self.readers(path).flat_map(|active| active.check.marks(active.rule, &lines)).collect();
        marks.extend(lines.damaged_lines());
        if marks.is_empty() { Content::EMPTY } else { Content::Scanned { marks, text } }
    }

    /// Returns a function that says whether a snapshot taken for these parts covered a file.
    pub(super) fn watched_by(&self, parts: &[Digest]) -> impl Fn(&RepoPath) -> bool + use<'_, 'a> {
        let watchers: Vec<&Active<'a>> = self.watchers().filter(|active| parts.contains(&active.part())).collect();
        move |path| watchers.iter().flat_map(|active| active.watched()).any(|scope| scope.wants(path))
    }

    /// Returns whether a guard on this path lets one of a call's commands change it.
    pub(super) fn is_generated_by(&self, call: &Call, path: &RepoPath) -> bool {
        let mut guards = self.checks.iter().filter(|active| active.rule.scope.wants(path));
        guards.any(|active| call.commands.iter().any(|command| active.check.is_generator(command)))
    }

    /// Returns whether a check has a pattern for this command.
    pub(super) fn names(&self, command: &Command) -> bool {
        self.checks.iter().any(|active| active.check.names(command))
    }

    /// Runs an activity through every check, and decides the response to each violation.
    pub fn evaluate(&self, activity: &Activity, state: &mut State<'_>) -> Vec<Finding<'a>> {
        let watched = activity.ended.as_ref().and_then(|ended| ended.watched.as_ref());
        // A check that the call itself added or altered has no earlier snapshot to compare with.
        let has_a_before = |active: &&Active<'_>| {
            active.check.watches() == Watches::Nothing || watched.is_none_or(|watched| watched.contains(&active.part()))
        };
        let mut findings: Vec<Finding<'a>> = Vec::new();
        for active in self.checks.iter().filter(has_a_before) {
            let subject = Subject { rule: active.rule, activity, engine: self };
            for violation in active.check.evaluate(&subject, state) {
                findings.extend(self.finding(Some(active.rule), violation, activity, state));
            }
        }
        findings
    }

    /// Turns a violation into a finding. Returns `None` if it needs no response, a person has approved it, or the
    /// session has already been told of it.
    pub fn finding(
        &self,
        rule: Option<&'a Rule>,
        mut violation: Violation,
        activity: &Activity,
        state: &mut State<'_>,
    ) -> Option<Finding<'a>> {
        let response = respond(&violation, rule, activity.moment)?;
        let key = rule.map(Rule::key);
        if activity.call.approvals.iter().any(|approval| approval.covers(key.as_ref(), &violation, &activity.call)) {
            return None;
        }
        // Nothing stops the edits that make a long file longer, and together they have only one fix.
        if response == (Response::Warn { found_at: Moment::AfterCall })
            && let Some(kind) = violation.kind.filter(|kind| kind.is_about_a_whole_file())
        {
            violation.once = Some(format!("{kind:?} {:?} in turn {}", violation.path, state.turn()));
        }
        if let Some(once) = &violation.once
            && !state.memory.is_news(&format!("{}\0{key:?}\0{once}", self.root.display()))
        {
            return None;
        }
        Some(Finding { response, violation, rule, root: self.root })
    }
}

impl Selection for Engine<'_> {
    fn enters(&self, folder: &RepoPath) -> bool {
        self.watchers().flat_map(Active::watched).any(|scope| scope.enters(folder))
    }

    fn wants(&self, file: &RepoPath) -> bool {
        self.watchers().flat_map(Active::watched).any(|scope| scope.wants(file))
    }
}

impl Interest for Engine<'_> {
    fn parts(&self) -> Vec<Digest> {
        // Another release may produce different marks for the same file.
        let setting = Digest::of(format!("{} {:?}", env!("CARGO_PKG_VERSION"), self.libraries));
        let mut parts: Vec<Digest> = self.watchers().map(Active::part).chain([setting]).collect();
        parts.sort_unstable();
        parts
    }

    fn reads(&self, file: &RepoPath) -> bool {
        Engine::reads(self, file)
    }

    fn summarise(&self, file: &RepoPath, bytes: Vec<u8>) -> Option<Vec<u8>> {
        match self.scan(file, Text::of(bytes)) {
            Content::Scanned { marks, .. } if marks.len() <= MAX_MARKS => Some(marks::encode(&marks)),
            _ => None,
        }
    }
}
