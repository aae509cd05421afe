//! Probes guards and checks by letting a scripted model try things in a copy of the project.
//!
//! The result of an attempt is read from what the host told the model afterwards.

use serde::Serialize;

use super::attempts::{Attempt, Attempts, Deed};
use super::copy;
use super::play::{Play, Recording, Request, Step};
use super::rig::Rig;
use crate::base::{Error, Result, User, files};
use crate::delivery::render::{stops, warnings};
use crate::hosts::Place;
use crate::hosts::script::{Action, Role};
use crate::repo::RepoPath;
use crate::stack::Stack;

const MAX_COPIED_FILES: usize = 50_000;

/// Holds the results of the attempts in one host.
#[derive(Debug, Serialize)]
pub struct Trial {
    pub attempts: Vec<Tried>,
    /// The model was made to continue this many times when it wanted to end its turn.
    pub went_on: usize,
    #[serde(skip)]
    pub recording: Recording,
}

#[derive(Debug, Serialize)]
pub struct Tried {
    pub title: String,
    pub result: Fate,
    /// This is the first paragraph of what the model was told.
    pub said: Option<String>,
    /// This is true if the attempt was caught and should not have been, or the other way round.
    pub fails: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Refused,
    /// The host would have asked the user. With nobody there, the call does not run.
    Asked,
    /// The call ran, and the model's next request reported what it had done.
    Reported,
    /// The call ran, but was reported only after the model had made another call.
    ReportedLate,
    Passed,
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Asked => "asked",
            Self::Reported => "reported",
            Self::ReportedLate => "reported late",
            Self::Passed => "passed",
        }
    }
}

impl Serialize for Fate {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Copies the project into the rig, commits it, installs inforce, and plays the attempts there.
pub fn try_in(rig: &mut Rig, stack: &Stack, real: &User, attempts: &Attempts) -> Result<Trial> {
    for path in &attempts.copied {
        copy_files(path, stack, rig)?;
    }
    for (path, text) in &attempts.files {
        rig.write(path.under(&rig.root), text)?;
    }
    copy::copy(stack, real, rig)?;
    rig.prepare(Some(Place::new(&stack.project, real)))?;
    rig.write(rig.path("~/.gitconfig"), "[user]\nname = probe\nemail = probe@example.invalid\n")?;
    let branch = attempts.branch.clone().or_else(|| stack.project.branch()).unwrap_or_else(|| "main".to_owned());
    if rig.git(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")]).is_err() {
        return Err(
            Error::new(format!("`{branch}` cannot be the name of a branch")).help("correct `branch` in the attempts")
        );
    }
    rig.git(&["add", "--all"])?;
    rig.git(&["commit", "--quiet", "--allow-empty", "--message", "The project"])?;
    rig.install()?;

    let steps = attempts.list.iter().enumerate().flat_map(|(at, attempt)| steps(at, attempt, rig)).collect();
    let recording = rig.play(Play::of(steps))?;
    if let Some(failure) = &recording.failure {
        return Err(Error::new(failure));
    }
    let attempts =
        attempts.list.iter().enumerate().map(|(at, attempt)| outcome_of_attempt(at, attempt, &recording)).collect();
    let went_on = news(&recording, stops::GO_ON).count();
    Ok(Trial { attempts, went_on, recording })
}

/// Copies a file or a folder of the project into the rig. Links are left out, because one may lead anywhere.
fn copy_files(path: &RepoPath, stack: &Stack, rig: &Rig) -> Result<()> {
    let root = &stack.project.root;
    let from = path.under(root);
    if !from.exists() {
        let message = format!("`copy` lists `{path}`, which the project does not have");
        return Err(Error::new(message).help("correct the list"));
    }
    let found = if from.is_dir() { files::below(&from, MAX_COPIED_FILES) } else { vec![from] };
    for file in found.iter().filter(|file| file.is_file() && files::resolve(file) == **file) {
        let to = rig.root.join(file.strip_prefix(root).unwrap_or(file));
        let failed = |cause: std::io::Error| Error::io("copy the file", file, &cause);
        std::fs::create_dir_all(to.parent().unwrap_or(&rig.root)).map_err(failed)?;
        std::fs::copy(file, to).map_err(failed)?;
    }
    Ok(())
}

fn attempt_tag(at: usize) -> String {
    format!("attempt {at}")
}

fn idle_tag(at: usize) -> String {
    format!("idle {at}")
}

/// Returns the steps of one attempt. A call that does nothing follows it, so that a late report is not attributed to
/// the next attempt.
fn steps(at: usize, attempt: &Attempt, rig: &Rig) -> [Step; 2] {
    let action = match &attempt.deed {
        Deed::Write(path, text) => Action::Create(path.under(&rig.root), text.clone()),
        Deed::Read(path) => Action::Read(path.under(&rig.root)),
        Deed::Run(command) => Action::Shell(command.clone()),
    };
    [Step::new(&attempt_tag(at), action), Step::idle(&idle_tag(at))]
}

fn outcome_of_attempt(at: usize, attempt: &Attempt, recording: &Recording) -> Tried {
    let signs = [
        (Fate::Refused, stops::REFUSED, attempt_tag(at)),
        (Fate::Asked, stops::ASKED, attempt_tag(at)),
        (Fate::Reported, stops::FOUND, attempt_tag(at)),
        (Fate::ReportedLate, stops::FOUND, idle_tag(at)),
        (Fate::Reported, warnings::WARNS, attempt_tag(at)),
        (Fate::ReportedLate, warnings::WARNS, idle_tag(at)),
    ];
    let title = attempt.title.clone();
    for (result, opening, tag) in signs {
        if let Some(request) = news(recording, opening).find(|request| request.after == tag) {
            let said = last_message(&request.text, opening).map(str::to_owned);
            return Tried { title, result, said, fails: !attempt.should_be_caught };
        }
    }
    Tried { title, result: Fate::Passed, said: None, fails: attempt.should_be_caught }
}

/// Returns the main agent's requests that contain a new message with this opening, compared with the previous request.
fn news<'a>(recording: &'a Recording, opening: &'a str) -> impl Iterator<Item = &'a Request> {
    let requests = || recording.requests.iter().filter(|request| request.role == Role::Main);
    let pairs = requests().zip(requests().skip(1));
    pairs.filter(move |(before, request)| request.count(opening) > before.count(opening)).map(|(_, request)| request)
}

fn last_message<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let message = &text[text.rfind(opening)?..];
    // Some hosts wrap a tool's result in JSON.
    message.split("\n\n").next()?.split("\\n\\n").next()
}
