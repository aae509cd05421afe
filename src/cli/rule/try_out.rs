//! This module implements `inforce rule try`. `try` itself is a keyword.

use std::io::IsTerminal;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::named;
use crate::base::{Error, Result, text};
use crate::checks;
use crate::cli::out::{BOLD, DIM, GOOD, Out, WARN, plain, span};
use crate::cli::{Exit, verify};
use crate::query::Site;
use crate::rules::{Code, Mode, Rule, Status};
use crate::stack::{exceptions, library, own_library};
use crate::verify::Finding;
use crate::verify::replay::{self, Judged, Progress, Replay};

const MAX_COMMITS_SHOWN: usize = 10;
const MAX_FINDINGS_SHOWN: usize = 3;

/// Replay a rule on this branch's history
///
/// Applies the rule as it is in the working tree, proposed or not, to each of the last first-parent commits. It shows
/// which of them the rule would have stopped, and how many violations stand today. Nothing is changed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce rule try no-log
  inforce rule try no-log --commits 1000 --json
  inforce rule try ../library/rules/secrets.md    Try a rule that this project does not have

Exit codes:
  0  The rule was replayed, whatever it found
  2  The rule is unknown or broken, or git could not be read")]
pub struct Try {
    /// A rule's id, or the path of a rule file
    id: String,
    /// How many commits to judge
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=i64::from(i32::MAX)))]
    commits: u32,
    /// Print the matching source text even in CI or a pipe, where it is hidden because it may contain a secret
    #[arg(long)]
    show_source: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    rule: &'a str,
    source: &'a str,
    #[serde(flatten)]
    replay: &'a Replay,
}

impl Try {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let mut stack = site.stack_with_own_library()?;
        let mut rule = named::one(&self.id, &mut stack, site)?;
        // A rule that the project does not use yet gets the exceptions that it would have here.
        if own_library::holds(&rule) || stack.rules.iter().all(|used| used.origin.file != rule.origin.file) {
            let rules = std::slice::from_mut(&mut rule);
            exceptions::apply(rules, &stack.settings.projects, &stack.libraries, &site.project, &site.user);
        }
        let errors = named::errors(&rule, &stack);
        if !errors.is_empty() {
            out.faults(&errors);
            return Ok(Exit::Failed);
        }
        if !rule.has_checks() {
            let error = Error::new(format!("the rule `{}` has no check to try", rule.id)).in_file(&rule.origin.source);
            return Err(error.help("add one, such as `forbid`"));
        }

        let bar = progress_bar();
        let replay = replay::replay(site, &stack, &rule, self.commits as usize, &mut |progress| match progress {
            Progress::PartialClone(filter) => out.aside(&[plain(about_fetching(filter))]),
            Progress::Judged { done, of } => {
                bar.set_length(of as u64);
                bar.set_position(done as u64);
            }
        });
        bar.finish_and_clear();
        let mut replay = replay?;

        let shows_source = self.show_source || verify::may_show_source(&site.user);
        if shows_source {
            replay.findings().for_each(Finding::show_source);
        }
        if !out.as_json(&Answer { rule: &rule.id, source: &rule.origin.source, replay: &replay }) {
            print_commits(&replay.stopped, shows_source, out);
            sum_up(&replay, &rule, out);
        }
        Ok(Exit::Fine)
    }
}

fn progress_bar() -> ProgressBar {
    if !std::io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("Replaying {bar:30} {pos} of {len} commits");
    ProgressBar::new(0).with_style(style.expect("the template is valid"))
}

fn about_fetching(filter: &str) -> String {
    let how = if filter.starts_with("blob:") { "in batches" } else { "one commit at a time, which is slow" };
    format!("note: this is a partial clone, so git fetches the old files that it lacks, {how}")
}

fn print_commits(commits: &[Judged], shows_source: bool, out: &mut Out) {
    for judged in commits.iter().take(MAX_COMMITS_SHOWN) {
        let subject = text::shorten(&text::one_line(&judged.subject), 72);
        out.spans(&[
            span(WARN, library::short(&judged.commit)),
            span(DIM, format!(" {} ", judged.date)),
            plain(subject),
        ]);
        let violations: Vec<&Finding> = judged.findings.iter().filter(|finding| finding.is_violation).collect();
        for Finding { found, commit, .. } in violations.iter().take(MAX_FINDINGS_SHOWN) {
            let what = if found.snippet.is_empty() { &found.fault.message } else { &found.snippet };
            let place = match commit {
                Some(_) => "message".to_owned(),
                None => text::one_line(&format!("{}:{}", found.fault.file, found.fault.line)),
            };
            out.spans(&[span(DIM, format!("  {place}  ")), plain(text::one_line(what))]);
        }
        if violations.len() > MAX_FINDINGS_SHOWN {
            out.spans(&[span(DIM, format!("  and {} more", text::grouped(violations.len() - MAX_FINDINGS_SHOWN)))]);
        }
    }
    if commits.len() > MAX_COMMITS_SHOWN {
        let more = text::count(commits.len() - MAX_COMMITS_SHOWN, "more commit");
        out.spans(&[span(DIM, format!("And {more}, which `--json` lists."))]);
    }
    if !shows_source && commits.iter().flat_map(|it| &it.findings).any(|finding| finding.excerpt.is_some()) {
        out.spans(&[span(DIM, "The lines are hidden here, since one may hold a secret. `--show-source` prints them.")]);
    }
    if !commits.is_empty() {
        out.line("");
    }
}

fn sum_up(replay: &Replay, rule: &Rule, out: &mut Out) {
    let id = checks::code(&rule.id);
    let is_replayable = checks::of(rule).len() > replay.not_replayed.len();
    let commits = text::count(replay.commits, "commit");
    match replay.stopped.len() {
        _ if !is_replayable => out.spans(&[span(BOLD, format!("{id} cannot be replayed."))]),
        _ if replay.commits == 0 => out.spans(&[span(BOLD, "There is no commit to judge.")]),
        0 => out.spans(&[span(GOOD, format!("{id} would have stopped none of {commits}."))]),
        some => out.spans(&[span(BOLD, format!("{id} would have stopped {} of {commits}.", text::grouped(some)))]),
    }
    remarks(replay, rule).iter().for_each(|remark| out.line(remark));
}

fn remarks(replay: &Replay, rule: &Rule) -> Vec<String> {
    let commits_with = |code: Code| {
        let has_it = |judged: &&Judged| judged.findings.iter().any(|finding| finding.found.fault.code == code);
        replay.stopped.iter().chain(&replay.warned).filter(has_it).count()
    };
    let mut remarks = Vec::new();
    // That no commit was stopped says little if few were about these files.
    if let Some(touched) = replay.touched.filter(|_| replay.stopped.is_empty() && replay.commits > 0) {
        remarks.push(format!("{} of them changed a file under its paths.", text::grouped(touched)));
    }
    if commits_with(Code::GuardedChange) > 0 {
        remarks.push(about_the_guard(rule).to_owned());
    }
    let asides = [
        (Code::ExemptionAdded, "added an exemption, which a person would have been asked about"),
        (Code::FileUnjudged, "had a file that could not be judged"),
        (Code::FileTurnedBinary, "made a text file binary, which takes it out of the check"),
    ];
    for (code, what) in asides {
        if commits_with(code) > 0 {
            remarks.push(format!("{} {what}.", text::count(commits_with(code), "commit")));
        }
    }
    if rule.is_staged() && !replay.stopped.is_empty() {
        remarks.push("The rule is staged, so for now it only warns.".to_owned());
    }
    if !matches!(rule.mode, Mode::Automatic | Mode::Command) {
        remarks.push(format!("The rule is {}, so its checks do not act as it stands.", rule.when().name()));
    }
    if !matches!(rule.status, Status::Active | Status::Proposed) {
        remarks.push(format!("The rule is {} here, so its checks do not act as it stands.", rule.status.name()));
    }
    if replay.other_branch {
        remarks.push("No message was judged, because the rule's `branches` do not cover this branch.".to_owned());
    }
    if replay.shallow {
        remarks
            .push("This clone is shallow, and its history ends there. `git fetch --unshallow` gets the rest.".into());
    }
    if !replay.not_replayed.is_empty() {
        let keys = text::series(replay.not_replayed.iter().map(|key| checks::code(key)), "and");
        remarks.push(format!(
            "History does not show what was run or read, so {keys} cannot be judged by it. Use `inforce rule test`."
        ));
    }
    remarks.extend(replay.today.as_ref().map(|today| match today.findings {
        _ if today.covers == 0 => "The rule's paths cover no file today.".to_owned(),
        0 => format!("No violation stands today, in the {} under its paths.", text::count(today.covers, "file")),
        findings => format!(
            "{} {} today, in {} of the {} under its paths. Only new ones are stopped.",
            text::count(findings, "violation"),
            if findings == 1 { "stands" } else { "stand" },
            text::grouped(today.files),
            text::count(today.covers, "file"),
        ),
    }));
    remarks
}

fn about_the_guard(rule: &Rule) -> &'static str {
    if rule.front.field("via").is_some() {
        return "A change to a guarded file counts here, though a command under `via` may have made it.";
    }
    if rule.front.text("severity") == Some("error") {
        return "A change to a guarded file counts here. This guard binds people too, so `verify` would have failed.";
    }
    "A change to a guarded file counts here. A guard stops only agents, and `verify` would have warned."
}
