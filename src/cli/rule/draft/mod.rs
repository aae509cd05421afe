//! This module implements `inforce rule draft`. inforce calls no model, so the command prints a brief for the user's
//! own agent.

use std::collections::HashSet;

use serde_json::json;

use crate::base::{Error, Result, text};
use crate::cli::Exit;
use crate::cli::out::Out;
use crate::query::Site;
use crate::rules::{Layer, Mode, Rule, Status};

const PROJECT: &str = include_str!("project.md");
const STEPS: &str = include_str!("steps.md");
const CORRECTION: &str = include_str!("correction.md");
/// The brief names this many rules in each list.
const MAX_LISTED: usize = 80;

/// Print a prompt that asks your agent to write checks
///
/// With a correction, the prompt is for that one rule. Without one, it is for all of the project's written rules. The
/// agent tests each check, replays it on history and leaves it proposed, so it does nothing until you accept it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  claude \"$(inforce rule draft 'stop mocking the database')\"
  claude \"$(inforce rule draft)\"
  inforce rule draft > brief.md")]
pub struct Draft {
    /// What an agent got wrong, in the words that you would say to it
    correction: Vec<String>,
}

impl Draft {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        if self.correction.is_empty() {
            for_project(site, out)
        } else {
            for_correction(&self.correction.join(" "), out)
        }
    }
}

pub(super) fn for_correction(correction: &str, out: &mut Out) -> Result<Exit> {
    let correction = correction.trim();
    if correction.is_empty() {
        return Err(Error::new("the correction is empty").help("say what the agent should stop or start doing"));
    }
    let quoted: Vec<String> = correction.lines().map(|line| format!("> {line}")).collect();
    let brief = CORRECTION.replace("{correction}", &quoted.join("\n"));
    if !out.as_json(&json!({ "brief": brief, "files": [] })) {
        out.line(brief.trim_end());
    }
    Ok(Exit::Fine)
}

fn for_project(site: &Site, out: &mut Out) -> Result<Exit> {
    let stack = site.whole_stack()?;
    let is_current = |rule: &&Rule| matches!(rule.status, Status::Active | Status::Proposed);
    let current = || stack.rules.iter().filter(is_current);
    let checked: Vec<&Rule> = current().filter(|rule| rule.has_checks()).collect();
    let prose = prose_rules(current().filter(|rule| !rule.has_checks()));
    if prose.is_empty() {
        if !out.as_json(&json!({ "brief": null, "files": [] })) {
            out.line("This project has no written rule to turn into a check. Add one with `inforce rule add`.");
        }
        return Ok(Exit::Findings);
    }

    let mut brief = PROJECT.replace("{steps}", STEPS.trim_end());
    brief += "\n## The rule files\n\nFrom the project's root, each with where it applies.\n\n";
    brief += &listed(&prose, |rule| format!("{} ({})", rule.origin.source, reach_of(rule)));
    if !checked.is_empty() {
        brief += "\n## Checks that exist already\n\nDo not record these again. `inforce show ID` prints one.\n\n";
        brief += &listed(&checked, |rule| format!("{} ({}): {}", rule.id, rule.status.name(), rule.summary()));
    }
    let files: Vec<&str> = prose.iter().map(|rule| rule.origin.source.as_str()).collect();
    if !out.as_json(&json!({ "brief": brief, "files": files })) {
        out.line(brief.trim_end());
    }
    Ok(Exit::Fine)
}

/// Returns the project's own rule files, without duplicate texts. Rules that apply automatically come first, from the
/// root folder down.
fn prose_rules<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<&'a Rule> {
    // A skill is a procedure, and a personal file does not speak for the team.
    let is_teams = |rule: &&Rule| {
        rule.origin.layer >= Layer::Repository && !rule.origin.format.is_skill() && !rule.top().format.personal
    };
    let mut rules: Vec<&Rule> = rules.filter(is_teams).filter(|rule| rule.says_something()).collect();
    rules.sort_by_key(|rule| (rule.mode != Mode::Automatic, rule.origin.folder.depth(), rule.origin.format.owner));
    let mut texts = HashSet::new();
    rules.retain(|rule| texts.insert(rule.text.as_str()));
    rules
}

fn reach_of(rule: &Rule) -> String {
    let paths = rule.scope.paths();
    match rule.mode {
        Mode::Automatic if paths.is_empty() => "everywhere".to_owned(),
        Mode::Automatic => text::shorten(&paths.join(", "), 200),
        Mode::Command => format!("before {}", rule.commands.join(", ")),
        Mode::OnDemand | Mode::Manual => "only on request, so it may not be meant to hold always".to_owned(),
    }
}

fn listed(rules: &[&Rule], line: impl Fn(&Rule) -> String) -> String {
    let item = |rule: &&Rule| format!("- {}\n", text::one_line(&line(rule)));
    let mut list: String = rules.iter().take(MAX_LISTED).map(item).collect();
    if rules.len() > MAX_LISTED {
        list += &format!("- and {} more, which `inforce list` shows\n", rules.len() - MAX_LISTED);
    }
    list
}
