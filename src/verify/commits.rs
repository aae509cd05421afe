//! Lists the commits of a range, and runs their messages through the `message` checks.

use std::path::Path;

use super::diff::commit_named;
use super::report::Report;
use crate::base::{Result, User};
use crate::checks::{self, Activity, Commit, Engine, Memory, Moment, State};
use crate::effects::commands::DETACHED;
use crate::query::Site;
use crate::repo::RepoPath;
use crate::repo::git::Git;
use crate::rules::{Code, Fault, Rule};
use crate::stack::Stack;

pub(super) const KEY: &str = "message";
/// CI checks out a detached `HEAD`, and names the branch in one of these variables. A pull request's own branch
/// comes first.
const BRANCH_VARIABLES: [&str; 11] = [
    "GITHUB_HEAD_REF",
    "GITHUB_REF_NAME",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
    "CI_COMMIT_BRANCH",
    "SYSTEM_PULLREQUEST_SOURCEBRANCH",
    "BUILD_SOURCEBRANCH",
    "BITBUCKET_BRANCH",
    "BUILDKITE_BRANCH",
    "CIRCLE_BRANCH",
    "CHANGE_BRANCH",
    "BRANCH_NAME",
];

/// Adds a finding for each commit after `base`, up to `head`, whose message breaks one of the rules.
pub fn check(
    report: &mut Report,
    site: &Site,
    (base, head): (&str, &str),
    stack: &Stack,
    rules: &[&Rule],
) -> Result<()> {
    let root = &site.project.root;
    for rule in rules.iter().filter(|rule| checks::of(rule).iter().any(|check| check.key() == KEY)) {
        let branch = branch_under_test(site, head);
        if !checks::acts_on_branch(rule, branch.as_deref().unwrap_or(DETACHED)) {
            if branch.is_none() {
                report.faults.push(unknown_branch(rule));
            }
            continue;
        }
        let engine = Engine::new(stack, [*rule]).only(|check| check.key() == KEY);
        for commit in between(root, base, head, &rule.scope.folder)? {
            judge(commit, rule, &engine, report);
        }
    }
    Ok(())
}

/// Adds the findings for one commit's message. `engine` holds the rule's checks.
pub(super) fn judge(commit: Commit, rule: &Rule, engine: &Engine<'_>, report: &mut Report) {
    let id = commit.id.clone();
    let activity = Activity { commits: vec![commit], ..Activity::new(Moment::Diff, Vec::new()) };
    for finding in engine.evaluate(&activity, &mut State::without_session(engine.root, &mut Memory::default())) {
        report.add_about_commit(finding, &id, rule.front.line(KEY));
    }
}

/// Checks whether a rule acts on the branch that is checked out.
pub(super) fn acts_at_head(rule: &Rule, site: &Site) -> bool {
    checks::acts_on_branch(rule, branch_under_test(site, "HEAD").as_deref().unwrap_or(DETACHED))
}

/// Returns the commits that `head` has and `base` lacks, oldest first. Below the root, they must change the folder.
fn between(root: &Path, base: &str, head: &str, folder: &RepoPath) -> Result<Vec<Commit>> {
    let git = Git::new(root).with("GIT_LITERAL_PATHSPECS", "1");
    let range = format!("{}..{}", commit_named(&git, base)?, commit_named(&git, head)?);
    // Unlike `git log`, this command heeds none of the user's settings for display.
    let mut arguments =
        vec!["rev-list", "--reverse", "--full-history", "--encoding=UTF-8", "--format=%x00%H %P%n%B%x00", &range, "--"];
    if !folder.is_root() {
        arguments.push(folder.as_str());
    }
    let listing = git.run(&arguments)?;
    // Git prints a line of its own before each commit, so every second part is ours.
    Ok(listing.split('\0').skip(1).step_by(2).filter_map(parse).collect())
}

fn parse(entry: &str) -> Option<Commit> {
    let (ids, message) = entry.split_once('\n')?;
    let mut ids = ids.split_whitespace();
    Some(Commit { id: ids.next()?.to_owned(), message: message.to_owned(), is_merge: ids.count() > 1 })
}

/// Returns the branch on which the commits were made, as the hooks saw it.
fn branch_under_test(site: &Site, head: &str) -> Option<String> {
    let git = Git::new(&site.project.root);
    let full_name = git.ask(&["rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", head]);
    let named = full_name.ok().flatten().and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()));
    named.or_else(|| site.project.branch()).or_else(|| named_by_ci(&site.user))
}

fn named_by_ci(user: &User) -> Option<String> {
    let mut names = BRANCH_VARIABLES.iter().filter_map(|variable| user.variable(variable)?.into_string().ok());
    Some(names.find(|name| !name.is_empty())?.trim_start_matches("refs/heads/").to_owned())
}

fn unknown_branch(rule: &Rule) -> Fault {
    let message = "no branch is checked out, so this rule's `message` was not applied";
    let fault = Fault::warning(Code::CheckIncomplete, message, "check out the branch, or name it in BRANCH_NAME");
    fault.in_file(&rule.origin.source).at_line(rule.front.line("branches"))
}
