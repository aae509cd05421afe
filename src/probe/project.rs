//! Probes a user's own rules in one host.

use std::collections::HashSet;

use super::copy::{self, Copies};
use super::course::{self, Addition, Course, Extent, Reading, Subject};
use super::play::PROMPT;
use super::report::{Cell, Outcome, Remark, Report};
use super::rig::{Bench, Rig};
use super::sentinel::sentinel;
use crate::base::{Result, text};
use crate::delivery::{self, By, Moment, render};
use crate::hook::preview::{Options, Preview};
use crate::hosts::{Host, Place};
use crate::repo::{Project, RepoPath};
use crate::rules::{Mode, Rule};
use crate::stack::{Request, Stack};

/// Describes a probe of one host, with or without inforce.
pub struct Probe<'a> {
    pub host: &'static Host,
    pub version: Option<String>,
    pub installed: bool,
    pub stack: &'a Stack,
    pub bench: &'a Bench,
}

/// Holds one rule of the project, and what is known about it before the host starts.
struct Row<'a> {
    rule: &'a Rule,
    subject: Subject,
    /// This says who delivers the rule, according to our model of the host.
    expected_by: Option<By>,
    is_offered: bool,
}

struct Verdict {
    result: Outcome,
    note: Option<String>,
    fails: bool,
}

impl Verdict {
    fn noted(result: Outcome, note: &str) -> Self {
        Self { result, note: Some(note.to_owned()), fails: false }
    }
}

/// Returns the rules that get a row: all that are in force, except skills and files that contain only imports.
pub fn probed_rules(stack: &Stack) -> Vec<&Rule> {
    let mut names = HashSet::new();
    let is_probed = |rule: &&Rule| rule.is_active() && !rule.origin.format.is_skill() && rule.says_something();
    stack.rules.iter().filter(is_probed).filter(|rule| names.insert(name(rule))).collect()
}

fn name(rule: &Rule) -> String {
    if rule.importers.is_empty() { rule.key().to_string() } else { rule.id.clone() }
}

impl<'a> Probe<'a> {
    pub fn run(&self) -> Report {
        self.measure().unwrap_or_else(|error| self.unmeasured(&error.to_string()))
    }

    fn unmeasured(&self, why: &str) -> Report {
        let mut report = Report { unmeasured: vec![self.remark(why.to_owned())], ..Report::default() };
        for rule in probed_rules(self.stack) {
            let cells = Moment::ALL.map(|moment| self.cell(rule, moment, Verdict::noted(Outcome::NotMeasured, why)));
            report.cells.extend(cells);
        }
        report
    }

    fn remark(&self, message: String) -> Remark {
        Remark { host: self.host.name().to_owned(), message }
    }

    fn cell(&self, rule: &Rule, moment: Moment, verdict: Verdict) -> Cell {
        Cell {
            host: self.host.name().to_owned(),
            version: self.version.clone(),
            rule: name(rule),
            moment,
            installed: self.installed,
            result: verdict.result,
            note: verdict.note,
            fails: verdict.fails,
        }
    }

    fn is_always_on(&self, rule: &Rule) -> bool {
        rule.scope.holds_from(&self.stack.project.start)
    }

    fn measure(&self) -> Result<Report> {
        let mut rig = Rig::new(self.host, self.bench)?;
        let copies = copy::copy(self.stack, &self.bench.user, &rig)?;
        rig.prepare(Some(Place::new(&self.stack.project, &self.bench.user)))?;
        if self.installed {
            rig.install()?;
        } else {
            rig.silence_managed_hooks()?;
        }
        let mut rows = self.rows(&copies, &rig);
        self.consult_model(&mut rows, &copies, &rig);
        let subjects: Vec<Subject> = rows.iter().map(|row| row.subject.clone()).collect();
        let course = Course::run(&rig, &subjects, PROMPT, &self.stack.project.start, Extent::Whole)?;
        // The paragraphs that the session added may have pushed a borrowed rule over the `borrow` limit.
        self.consult_model(&mut rows, &copies, &rig);

        let mut report = Report::default();
        report.warnings.extend(course.recording.exposure().map(|warning| self.remark(warning)));
        for row in &rows {
            for moment in Moment::ALL {
                let mut verdict = self.verdict_for(row, moment, &course);
                if let Some(note) = self.disagreement(row, moment, verdict.result) {
                    let warning = format!("{}: {note}; upgrade inforce, or report this", name(row.rule));
                    report.warnings.push(self.remark(warning));
                    verdict.note = Some(note);
                }
                report.cells.push(self.cell(row.rule, moment, verdict));
            }
        }
        Ok(report)
    }

    fn rows(&self, copies: &Copies, rig: &Rig) -> Vec<Row<'a>> {
        let mut rows: Vec<Row<'a>> = Vec::new();
        for rule in probed_rules(self.stack) {
            let copy = copies.of(rule);
            let mut subject = Subject { sentinels: copy.sentinels.clone(), ..Subject::default() };
            if rule.mode == Mode::Automatic && !self.is_always_on(rule) {
                subject.path = path_for(rule, &rows, rig);
            }
            if rule.mode == Mode::Automatic && self.is_always_on(rule) {
                let sentinel = sentinel(&format!("edit {}", rule.id));
                subject.edit = Some(Addition { file: copy.file.clone(), sentinel });
            }
            rows.push(Row { rule, subject, expected_by: None, is_offered: false });
        }
        rows
    }

    /// Fills in what inforce expects of a session in the scratch repository as it is now.
    fn consult_model(&self, rows: &mut [Row<'_>], copies: &Copies, rig: &Rig) {
        let project = Project { root: rig.root.clone(), start: self.stack.project.start.clone() };
        let user = rig.user();
        let stack = Stack::load(&project, &user, &Request { everything: true, ..Request::default() });
        let reads: Vec<_> = rows.iter().filter_map(|row| Some((row.subject.path.clone()?, false))).collect();
        let preview = Preview::new(self.host, &stack, &user, &Options { reads: &reads, ..Options::default() });
        for row in rows {
            let file = &copies.of(row.rule).file;
            if let Some(copied) = stack.rules.iter().find(|rule| rule.origin.file == *file && rule.is_active()) {
                row.expected_by = row.expected_by.or(preview.by(copied));
                row.is_offered |= preview.is_offered(copied);
            }
        }
    }

    /// Returns a note if the host, without inforce, did not do what our model of it predicts.
    fn disagreement(&self, row: &Row<'_>, moment: Moment, result: Outcome) -> Option<String> {
        let modelled = if self.is_always_on(row.rule) { Moment::Start } else { Moment::Touch };
        if self.installed || moment != modelled {
            return None;
        }
        let is_expected = row.expected_by? == By::Host;
        let what = match result {
            Outcome::Arrived if !is_expected => "loads the rule, which inforce did not expect",
            Outcome::NotArrived if is_expected => "does not load the rule, although inforce expected it to",
            _ => return None,
        };
        let measured = self.host.on_machine(&self.bench.user).about.measured.map_or("", |(_, version)| version);
        Some(format!("the host disagrees with inforce's model of version {measured}: it {what}"))
    }

    /// Returns why a rule is not expected at a moment, or `None` if it is expected.
    fn exemption(&self, row: &Row<'_>, moment: Moment) -> Option<String> {
        let rule = row.rule;
        let is_about_paths = matches!(moment, Moment::Touch | Moment::Write);
        let why = match rule.mode {
            Mode::Manual => "this rule applies only when a person asks for it",
            Mode::OnDemand => "the model asks for this rule when it wants it",
            Mode::Command => "this rule is sent before one of its commands, and the probe runs none of them",
            _ if !rule.is_for_host(self.host.name()) => "this rule is for other hosts",
            _ if moment == Moment::Subagent && !self.host.script?.has_subagents() => "the host has no subagents",
            _ if !rule.is_for_agent(moment == Moment::Subagent) => "this rule is for other agents",
            _ if row.is_offered => "this rule is another tool's and exceeds `borrow`, so it is only offered",
            _ if self.is_always_on(rule) && is_about_paths => "an always-on rule is there from the start",
            _ if !self.is_always_on(rule) && !is_about_paths => "a path rule is sent only on a read or before a write",
            _ if moment == Moment::Edit && row.subject.edit.is_none() => "the probe edits only UTF-8 files",
            _ => {
                let native = self.host.native(Place::new(&self.stack.project, &self.bench.user));
                return delivery::why_withheld(&*native, rule, None).map(|why| format!("withheld, because {why}"));
            }
        };
        Some(why.to_owned())
    }

    fn verdict_for(&self, row: &Row<'_>, moment: Moment, course: &Course) -> Verdict {
        if let Some(why) = self.exemption(row, moment) {
            return Verdict::noted(Outcome::NotApplicable, &why);
        }
        if row.subject.path.is_none() && matches!(moment, Moment::Touch | Moment::Write) {
            return Verdict::noted(Outcome::NotMeasured, "the probe found no ordinary path that its globs match");
        }
        let what = match course.read(moment, &row.subject) {
            Reading::Whole { is_twice: false } => {
                return Verdict { result: Outcome::Arrived, note: None, fails: false };
            }
            Reading::Whole { is_twice: true } => return Verdict::noted(Outcome::Arrived, "it arrives twice"),
            Reading::Unread(why) => return Verdict::noted(Outcome::NotMeasured, why),
            Reading::Cut => "it arrives cut",
            Reading::Late if moment == Moment::Write => "it arrives only after the write has landed",
            Reading::Late => "it arrives one request late",
            Reading::Absent if moment == Moment::Edit => "the new paragraph does not arrive",
            Reading::Absent => "it does not arrive",
        };
        let excuse = self.excuse(row, moment, course);
        let why = excuse
            .as_deref()
            .unwrap_or("inforce should have sent it; run `inforce status`, and report a bug if it finds no cause");
        Verdict { result: Outcome::NotArrived, note: Some(format!("{what}: {why}")), fails: excuse.is_none() }
    }

    /// If a miss is not inforce's fault, returns the reason and what the user can do about it.
    fn excuse(&self, row: &Row<'_>, moment: Moment, course: &Course) -> Option<String> {
        if !self.installed {
            return Some("the host does not load it by itself; run `inforce install`".to_owned());
        }
        let notes = [true, false].map(|is_partly_there| render::over_budget(row.rule, is_partly_there));
        let request = course.request(moment, &row.subject);
        if request.is_some_and(|request| notes.iter().any(|note| request.has(note))) {
            let budget = text::grouped(self.stack.settings.budget);
            let remedy = "raise `budget`, or limit the rule to some paths";
            return Some(format!(
                "it is over the budget of {budget} characters, so the model gets only its name; {remedy}"
            ));
        }
        if self.host.script?.dialect().silent_moments.contains(&moment) {
            let remedy = "to send the rule, start the host with `inforce run`";
            return Some(format!("the host's hooks cannot add text at this point; {remedy}"));
        }
        None
    }
}

/// Chooses the path at which a path rule is probed. It reuses the first earlier path that the rule governs, and makes
/// up a new one only if there is none.
fn path_for(rule: &Rule, earlier: &[Row<'_>], rig: &Rig) -> Option<RepoPath> {
    let mut known = earlier.iter().filter_map(|row| row.subject.path.as_ref());
    if let Some(path) = known.find(|path| rule.scope.governs(path, false)) {
        return Some(path.clone());
    }
    rule.scope.example().filter(|path| course::is_plain_path(path, &rig.root))
}
