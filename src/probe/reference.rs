//! This module takes the readings behind `docs/internals/arrival.md`, with one small repository for each way to keep a
//! rule.

use super::course::{Addition, Course, Extent, Reading, Subject};
use super::play::PROMPT;
use super::report::{Cell, Outcome, Remark, Report};
use super::rig::{Bench, Rig};
use super::sentinel::{control, sentinel};
use crate::base::{Error, Result};
use crate::delivery::{Moment, Switch};
use crate::hosts::Host;
use crate::hosts::script::Dialect;
use crate::repo::RepoPath;

pub const CONTROL: &str = "no rule anywhere (the control)";
pub const AGENTS: &str = "AGENTS.md";
pub const OWN_FILE: &str = "the host's own instructions file";
pub const IMPORT: &str = "behind an @ import";
pub const MENTION: &str = "behind a mention in prose";
pub const PATH_RULE: &str = "a path rule";
pub const NESTED: &str = "a nested AGENTS.md";
pub const USER_FILE: &str = "a user-level file";
pub const SKILL: &str = "a skill's name";
pub const TYPED: &str = "a rule typed in the chat";
pub const RECORD: &str = "a path rule in inforce's record";
pub const SWITCHED_OFF: &str = "the same, with delivery switched off";

pub const ROWS: [&str; 12] =
    [CONTROL, AGENTS, OWN_FILE, IMPORT, MENTION, PATH_RULE, NESTED, USER_FILE, SKILL, TYPED, RECORD, SWITCHED_OFF];

pub struct Reference<'a> {
    pub host: &'static Host,
    pub version: Option<String>,
    pub installed: bool,
    pub bench: &'a Bench,
}

/// Holds a rig and the rows that it measures.
struct Layout {
    rig: Rig,
    rows: Vec<(&'static str, Subject)>,
}

impl Layout {
    /// Writes a row's file. `{}` in `text` stands for its sentinel.
    fn add(&mut self, row: &'static str, file: &str, text: &str, path: Option<&str>) -> Result<()> {
        let file = self.rig.path(file);
        self.rig.write(&file, text.replace("{}", &sentinel(row)))?;
        let edit =
            if row == SKILL { None } else { Some(Addition { file, sentinel: sentinel(&format!("edit {row}")) }) };
        self.rows.push((row, Subject { sentinels: vec![sentinel(row)], edit, path: path.and_then(RepoPath::new) }));
        Ok(())
    }

    /// Adds a row whose sentinel is in no rule file.
    fn add_word(&mut self, row: &'static str, word: String) {
        self.rows.push((row, Subject { sentinels: vec![word], ..Subject::default() }));
    }

    fn add_record(&mut self, row: &'static str) -> Result<()> {
        let text = "---\npaths: [\"decided/**\"]\ndescription: A decision\n---\n{}\n";
        self.add(row, ".inforce/rules/decision.md", text, Some("decided/a.txt"))
    }

    fn run(&self, prompt: &str, extent: Extent) -> Result<Course> {
        let subjects: Vec<Subject> = self.rows.iter().map(|(_, subject)| subject.clone()).collect();
        Course::run(&self.rig, &subjects, prompt, &RepoPath::ROOT, extent)
    }
}

impl Reference<'_> {
    pub fn run(&self) -> Report {
        let mut report = match self.measure() {
            Ok(cells) => Report { cells, ..Report::default() },
            Err(error) => self.unmeasured(&error.to_string()),
        };
        report.cells.sort_by_key(|cell| (ROWS.iter().position(|row| *row == cell.rule), cell.moment));
        report
    }

    fn unmeasured(&self, why: &str) -> Report {
        let remark = Remark { host: self.host.name().to_owned(), message: why.to_owned() };
        let mut report = Report { unmeasured: vec![remark], ..Report::default() };
        for row in ROWS {
            report.cells.extend(Moment::ALL.map(|moment| self.cell(row, moment, Outcome::NotMeasured, Some(why))));
        }
        report
    }

    fn cell(&self, row: &str, moment: Moment, result: Outcome, note: Option<&str>) -> Cell {
        Cell {
            host: self.host.name().to_owned(),
            version: self.version.clone(),
            rule: row.to_owned(),
            moment,
            installed: self.installed,
            result,
            note: note.map(str::to_owned),
            fails: false,
        }
    }

    fn layout(&self) -> Result<Layout> {
        let mut rig = Rig::new(self.host, self.bench)?;
        rig.prepare(None)?;
        if self.installed {
            rig.install()?;
        } else {
            rig.silence_managed_hooks()?;
        }
        Ok(Layout { rig, rows: Vec::new() })
    }

    fn measure(&self) -> Result<Vec<Cell>> {
        let script = self.host.script.ok_or_else(|| Error::new("it cannot run without an account"))?;
        let dialect = script.dialect();
        Ok([self.shared_files(dialect)?, self.own_file(dialect)?, self.switched_off(dialect)?].concat())
    }

    /// Measures, in one repository, all the rows that do not hide each other.
    fn shared_files(&self, dialect: &Dialect) -> Result<Vec<Cell>> {
        let mut layout = self.layout()?;
        let (path_rule, key) = dialect.path_rule.unwrap_or((".claude/rules/path.md", "paths"));
        let skill = format!(".agents/skills/{}/SKILL.md", sentinel(SKILL));
        layout.add(AGENTS, "AGENTS.md", "{}\n", None)?;
        layout.add(PATH_RULE, path_rule, &format!("---\n{key}: \"scoped/**\"\n---\n{{}}\n"), Some("scoped/a.txt"))?;
        layout.add(NESTED, "nested/AGENTS.md", "{}\n", Some("nested/a.txt"))?;
        layout.add(USER_FILE, &format!("~/{}", dialect.user_file), "{}\n", None)?;
        layout.add(SKILL, &skill, "---\nname: {}\ndescription: A skill\n---\nSteps.\n", None)?;
        layout.add_record(RECORD)?;
        layout.add_word(TYPED, sentinel(TYPED));
        layout.add_word(CONTROL, control());
        let course = layout.run(&format!("{PROMPT}\nrule: {}", sentinel(TYPED)), Extent::Whole)?;
        Ok(self.read_all(&layout, &course, dialect))
    }

    /// Measures the host's own file in a separate repository, because in Claude Code that file would hide AGENTS.md.
    fn own_file(&self, dialect: &Dialect) -> Result<Vec<Cell>> {
        let mut layout = self.layout()?;
        let up = "../".repeat(dialect.own_file.matches('/').count());
        let mention = "Also follow the rules in docs/mentioned.md.";
        let text = format!("{{}}\n\n@{up}docs/imported.md\n\n{mention}\n");
        layout.add(OWN_FILE, dialect.own_file, &text, Some("plain/a.txt"))?;
        layout.add(IMPORT, "docs/imported.md", "{}\n", None)?;
        layout.add(MENTION, "docs/mentioned.md", "{}\n", None)?;
        let course = layout.run(PROMPT, Extent::Whole)?;
        if !course.recording.requests.iter().any(|request| request.has(mention)) {
            return Err(Error::new("the mention itself did not arrive, so nothing can be said of what is behind it"));
        }
        Ok(self.read_all(&layout, &course, dialect))
    }

    fn switched_off(&self, dialect: &Dialect) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        for moment in Moment::ALL {
            if self.installed && moment == Moment::Write {
                let mut layout = self.layout()?;
                layout.add_record(SWITCHED_OFF)?;
                layout.rig.inforce(&["switch", "off", Switch::All.name()])?;
                let course = layout.run(PROMPT, Extent::WritesOnly)?;
                cells.push(self.read(SWITCHED_OFF, &layout.rows[0].1, moment, &course, dialect));
            } else {
                let why = "this row is the control for the write column, with inforce installed";
                cells.push(self.cell(SWITCHED_OFF, moment, Outcome::NotApplicable, Some(why)));
            }
        }
        Ok(cells)
    }

    fn read_all(&self, layout: &Layout, course: &Course, dialect: &Dialect) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (row, subject) in &layout.rows {
            cells.extend(Moment::ALL.map(|moment| self.read(row, subject, moment, course, dialect)));
        }
        cells
    }

    fn read(&self, row: &str, subject: &Subject, moment: Moment, course: &Course, dialect: &Dialect) -> Cell {
        let cell = |result, note| self.cell(row, moment, result, note);
        if moment == Moment::Subagent && self.host.script.is_some_and(|script| !script.has_subagents()) {
            return cell(Outcome::NotApplicable, Some("the host has no subagents"));
        }
        if moment == Moment::Edit && subject.edit.is_none() && row != CONTROL {
            return cell(Outcome::NotApplicable, Some("there is no text here to add a paragraph to"));
        }
        if moment == Moment::Write && course.precedes_write(subject) {
            return cell(Outcome::NotArrived, Some("it was there before the call, and the call brings nothing"));
        }
        let condition = condition(row, moment, dialect);
        match course.read(moment, subject) {
            // A host may legitimately name a skill more than once.
            Reading::Whole { is_twice: true } if row != SKILL => cell(Outcome::Arrived, Some("twice")),
            Reading::Whole { .. } => cell(Outcome::Arrived, condition),
            Reading::Late if moment == Moment::Write => {
                cell(Outcome::NotArrived, Some("only after the write has landed"))
            }
            Reading::Late => cell(Outcome::NotArrived, Some("one request late")),
            Reading::Cut | Reading::Absent => cell(Outcome::NotArrived, condition),
            Reading::Unread(why) => cell(Outcome::NotMeasured, Some(why)),
        }
    }
}

/// Returns what a reader needs to know about how a cell was measured.
fn condition(row: &str, moment: Moment, dialect: &Dialect) -> Option<&'static str> {
    match (row, moment) {
        (_, Moment::Compaction) => dialect.compaction_note,
        (AGENTS, Moment::Start) => {
            Some("alone: the host's own file, where it has another, is measured in a second repository")
        }
        (PATH_RULE, Moment::Touch) if dialect.path_rule.is_none() => {
            Some("the host has no path rules, so this one is in Claude Code's format")
        }
        (SKILL, Moment::Start) => Some("kept in .agents/skills/"),
        _ => None,
    }
}
