//! This module reads a `git push` as a remote, its destination branches, and whether each is forced.

use super::command::{Command, UNKNOWN};
use crate::base::User;
use crate::effects::arguments::Arguments;
use crate::repo::{Project, PushSettings, Refs};
use crate::rules::glob;

const VALUED: &str = "-o --push-option --repo --receive-pack --exec";
/// These options are read into the fields of a [`Push`]. Any other is compared as it is written.
const READ_OPTIONS: &str = "-f --force -d --delete --repo";
/// This destination stands for every branch.
pub const ALL_BRANCHES: &str = "*";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Push {
    /// A pattern may leave the remote out.
    remote: Option<String>,
    targets: Vec<Target>,
    options: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Target {
    source: Source,
    /// A pattern may leave the destination out, and a detached `HEAD` has none.
    destination: Option<String>,
    is_forced: bool,
}

/// The source is what a push sends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    Revision(String),
    AllBranches,
    /// The push deletes the destination.
    Nothing,
}

impl Push {
    /// Reads the words after `git push`, without filling in any defaults.
    pub(super) fn parse(words: &[String]) -> Self {
        let arguments = Arguments::new(words, VALUED);
        let mut operands = arguments.operands.iter().copied();
        let remote = operands.next().or(arguments.value("--repo")).map(str::to_owned);
        let is_forced = arguments.has("-f --force --mirror");
        let deletes = arguments.has("-d --delete");
        let mut targets: Vec<Target> = operands.map(|refspec| Target::parse(refspec, is_forced, deletes)).collect();
        if arguments.has("--all --branches --mirror") {
            targets.push(Target { source: Source::AllBranches, destination: Some(ALL_BRANCHES.to_owned()), is_forced });
        } else if targets.is_empty() {
            let mut target = Target::parse("HEAD", is_forced, deletes);
            // With `--tags` alone, no branch moves.
            target.destination = if arguments.has("--tags") { Some("refs/tags".to_owned()) } else { None };
            targets.push(target);
        }
        let is_compared = |name: &&String| !READ_OPTIONS.split(' ').any(|read| read == *name);
        let options = arguments.options.iter().map(|(name, _)| name).filter(is_compared).cloned().collect();
        Self { remote, targets, options }
    }

    /// Reads a command's words after `git push`, and fills in what git would take from the checkout.
    pub fn of(command: &Command, words: &[String]) -> Self {
        let mut push = Self::parse(words);
        let project = command.folder.as_deref().and_then(Project::containing);
        let branch = command.branch.clone().or_else(|| project.as_ref()?.branch());
        let git = project.and_then(|project| project.git_folders());
        let settings =
            branch.as_ref().zip(git).map(|(name, git)| PushSettings::of_branch(name, &git, &User::current()));
        if push.remote.as_ref().is_none_or(|remote| remote.contains(UNKNOWN)) {
            push.remote = Some(settings.as_ref().map_or("origin", |settings| &settings.remote).to_owned());
        }
        for target in &mut push.targets {
            match target.destination.as_deref() {
                None => target.destination = settings.as_ref().map(|it| it.destination.clone()).or(branch.clone()),
                // A branch in a variable is most often the current one.
                Some(name) if name == "HEAD" || name == "@" || name.starts_with(UNKNOWN) => {
                    target.destination.clone_from(&branch);
                }
                Some(_) => {}
            }
        }
        push
    }

    /// Returns the branches that a command's push changes. The name `*` stands for all of them.
    ///
    /// A name that comes from a variable stays unknown, and tags are left out.
    pub fn branches(command: &Command, words: &[String]) -> Vec<String> {
        let git = command.folder.as_deref().and_then(Project::containing).and_then(|project| project.git_folders());
        let refs = git.as_ref().map(Refs::open);
        let exists = |name: String| refs.as_ref().is_some_and(|refs| refs.resolve(&name).is_some());
        let is_tag = |name: &str| exists(format!("refs/tags/{name}")) && !exists(format!("refs/heads/{name}"));
        let mut branches = Vec::new();
        for (written, filled_in) in Self::parse(words).targets.into_iter().zip(Self::of(command, words).targets) {
            let unknown = written.destination.filter(|name| name.contains(UNKNOWN));
            branches.extend(unknown.or(filled_in.destination));
        }
        branches.retain(|name| !name.starts_with("refs/") && !is_tag(name));
        branches
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.targets.iter().map(|target| &target.source)
    }

    /// Returns whether this push does all that the pattern says.
    pub(super) fn is_named_by(&self, pattern: &Self) -> bool {
        let has_remote = match (&pattern.remote, &self.remote) {
            (Some(wanted), Some(remote)) => wanted == "*" || wanted == remote,
            _ => true,
        };
        let has_option = |wanted: &String| {
            let spellings = super::options::spellings("git", "push", wanted);
            spellings.split(' ').any(|spelling| self.options.iter().any(|option| option == spelling))
        };
        let has_target = |wanted: &Target| self.targets.iter().any(|target| target.is_named_by(wanted));
        has_remote && pattern.options.iter().all(has_option) && pattern.targets.iter().any(has_target)
    }
}

impl Target {
    /// A refspec is `[+]SOURCE[:DESTINATION]`.
    fn parse(refspec: &str, is_forced: bool, deletes: bool) -> Self {
        let is_forced = is_forced || refspec.starts_with('+');
        let refspec = refspec.trim_start_matches('+');
        let (source, destination) = refspec.split_once(':').unwrap_or((refspec, refspec));
        let source = match source {
            _ if deletes || source.is_empty() => Source::Nothing,
            "@" => Source::Revision("HEAD".to_owned()),
            _ if source.contains('*') => Source::AllBranches,
            _ => Source::Revision(source.to_owned()),
        };
        let destination = destination
            .strip_prefix("refs/heads/")
            .or_else(|| destination.strip_prefix("heads/"))
            .unwrap_or(destination);
        Self { source, destination: Some(destination.to_owned()), is_forced }
    }

    fn is_named_by(&self, pattern: &Self) -> bool {
        let has_destination = match (pattern.destination.as_deref(), self.destination.as_deref()) {
            (None | Some("HEAD"), _) => true,
            (Some(wanted), Some(name)) => name == ALL_BRANCHES || glob::matches(wanted, name, false),
            (Some(_), None) => false,
        };
        let has_force = self.is_forced || !pattern.is_forced;
        let has_deletion = self.source == Source::Nothing || pattern.source != Source::Nothing;
        has_destination && has_force && has_deletion
    }
}
