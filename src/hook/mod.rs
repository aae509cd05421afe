//! One hook call: a payload in, a reply out, and a line in the ledger.
//!
//! This is the I/O around `delivery`. Whatever fails here, the session goes on.

mod footprint;
pub mod preview;
pub mod run;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::run::Run;
use crate::base::{Error, Result, User, files};
use crate::delivery::{self, Cause, Context, Decision, Event, Fact, Inputs, Kind, MAIN, Reply, Session, typed};
use crate::hosts::{self, Host, Payload, Place};
use crate::ledger::switches::Switches;
use crate::ledger::{self, Ledger, Texts, failures, history};
use crate::rules::RepoPath;
use crate::stack::index::{self, Focus};
use crate::stack::{Project, Request, Stack, lock, settings};

pub const MAX_PAYLOAD: u64 = 128 << 20;

pub struct Call<'a> {
    /// As the command line names it.
    pub host: &'static dyn Host,
    pub event: Option<&'a str>,
    /// Which of an event's several entries this is, from 1.
    pub part: usize,
    pub user: &'a User,
}

/// One event in hand.
struct Hook<'a> {
    host: &'static dyn Host,
    payload: Payload<'a>,
    event: Event,
    user: &'a User,
    run: Option<Run>,
}

/// What the ledger says, or would say.
#[derive(Default)]
struct Memory {
    session: Session,
    name: String,
    context: Context,
    parent: Option<Context>,
    texts: Option<Texts>,
}

struct Outcome {
    decision: Decision,
    keep_sessions: usize,
}

pub fn answer(call: &Call<'_>, input: &[u8], out: &mut dyn Write) -> Result<()> {
    let json = parse(input)?;
    let host = hosts::caller(call.host, &json);
    let payload = Payload { json: &json, hint: call.event, user: call.user };
    let Some(mut event) = host.event(&payload) else { return Ok(()) };
    if !event.cwd.is_absolute() {
        let here =
            std::env::current_dir().map_err(|cause| Error::new(format!("the payload names no folder: {cause}")))?;
        event.cwd = here.join(&event.cwd);
    }
    let hook = Hook { host, payload, event, user: call.user, run: Run::current(call.user, host.name()) };
    let folders =
        call.user.state().into_iter().chain(std::iter::once_with(|| ledger::spare_folder(call.user, true)).flatten());
    for state in folders {
        match hook.remembering(&state, out) {
            Ok(()) => return Ok(()),
            Err(cause) => hook.log(&Error::io("write the ledger", &state, &cause)),
        }
    }
    hook.forgetting(call.part, out);
    Ok(())
}

fn parse(input: &[u8]) -> Result<Value> {
    if input.len() as u64 > MAX_PAYLOAD {
        return Err(Error::new("the payload is larger than the limit of 128 MiB, so this call was let through"));
    }
    serde_json::from_slice(input).or_else(|_| {
        // JavaScript writes half of a surrogate pair as it is, and a guard must still see the path.
        let text = String::from_utf8_lossy(input).replace("\\ud", "\\uf").replace("\\uD", "\\uf");
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| Error::new(format!("the payload is not JSON: {cause}")))
    })
}

impl Hook<'_> {
    fn log(&self, error: &Error) {
        failures::log(self.user, self.host.name(), &error.to_string());
    }

    /// An error comes only before anything is printed.
    fn remembering(&self, state: &Path, out: &mut dyn Write) -> std::io::Result<()> {
        let mut ledger = Ledger::open(Ledger::path(state, self.host.name(), &self.event.session))?;
        let session = ledger.session();
        let is_new = session.folder.is_none();
        let name = session.context_of(&self.event);
        let mut context = ledger.context(&name);
        context.is_fresh =
            session.is_same_start(&self.event).map_or(context.is_fresh, |is_same| is_same && context.is_open);
        let parent = match context.is_open {
            false if name != MAIN => Some(ledger.context(MAIN)),
            false if self.event.follows_last => self.last_main_context(&ledger.path),
            _ => None,
        };
        let is_first = self.run.as_ref().is_some_and(|run| run.enrol(&ledger.path));
        let memory = Memory { session, name: name.clone(), context, parent, texts: Some(Texts::new(state)) };
        let Outcome { decision, keep_sessions } = self.decide(memory, is_first);

        decision.texts.iter().try_for_each(|text| Texts::new(state).put(text))?;
        ledger.prepare(&decision.facts, &name, &decision.records)?;
        if is_new {
            ledger::prune::prune(state, keep_sessions);
        }
        // What the host did not take was not delivered.
        if self.print(&decision.reply, out).is_ok() && !decision.records.is_empty() {
            ledger.commit().unwrap_or_else(|cause| self.log(&Error::io("write the ledger", &ledger.path, &cause)));
        }
        Ok(())
    }

    fn last_main_context(&self, own: &Path) -> Option<Context> {
        let sessions = history::of_project(self.user, &Project::find(&self.event.cwd).root);
        let last = sessions.into_iter().find(|past| past.host == self.host.name() && past.file != own)?;
        Some(Ledger::open(last.file).ok()?.context(MAIN))
    }

    /// With no ledger: a start is answered in full, and a tool call gets its own rules and guards.
    fn forgetting(&self, part: usize, out: &mut dyn Write) {
        let name = Session::default().context_of(&self.event);
        let mut decision = Decision::default();
        for _ in 0..part.clamp(1, 16) {
            decision = self
                .decide(Memory { name: name.clone(), context: decision.context, ..Memory::default() }, false)
                .decision;
        }
        // A closed pipe leaves nobody to tell.
        let _ = self.print(&decision.reply, out);
    }

    fn print(&self, reply: &Reply, out: &mut dyn Write) -> std::io::Result<()> {
        if *reply == Reply::Silent {
            return Ok(());
        }
        out.write_all((self.host.reply(&self.payload, reply) + "\n").as_bytes()).and_then(|()| out.flush())
    }

    fn decide(&self, memory: Memory, is_first_of_run: bool) -> Outcome {
        let Memory { mut session, name, context, parent, texts } = memory;
        let is_unchecked = self.event.prompt_id.is_some() && self.event.prompt_id != context.checked && texts.is_some();
        let checked = is_unchecked.then(|| Event { rewinds: self.host.rewinds(&self.payload), ..self.event.clone() });
        let (event, user) = (checked.as_ref().unwrap_or(&self.event), self.user);
        let mut facts = session.facts_of(event, &name, context.is_fresh);
        let restarts =
            matches!(event.kind, Kind::Start(Cause::New | Cause::Resume)) && name == MAIN && !context.is_fresh;
        let folder = session.folder.clone().filter(|_| !restarts).unwrap_or_else(|| self.start_folder());
        let project = Project::find(&folder);
        if restarts || session.folder.is_none() {
            let (host, root) = (self.host.name().to_owned(), project.root.clone());
            let started =
                Fact::Started { host, session: event.session.clone(), folder: folder.clone(), root, at: ledger::now() };
            session.apply(started.clone());
            facts.insert(0, started);
        }
        let project =
            Some(&event.cwd).filter(|cwd| **cwd != folder).and_then(|cwd| project.worktree_at(cwd)).unwrap_or(project);
        let run = self.run.as_ref().filter(|run| run.root == project.root);

        let (mut footprint, skimmed) = footprint::of(event, &project, user);
        footprint
            .touches
            .iter_mut()
            .filter(|_| event.came_to_nothing)
            .for_each(|touch| touch.tool = delivery::Tool::Shell);
        skimmed.into_iter().for_each(|error| self.log(&error));
        let mut off = Switches::load(&project, user)
            .unwrap_or_else(|error| {
                self.log(&error);
                Switches::default()
            })
            .off;
        let opens = context.cause_to_open(event).is_some();
        if texts.is_none()
            && !matches!(event.kind, Kind::Start(_) | Kind::SubagentStart { .. } | Kind::Request | Kind::Prompt(_))
        {
            off.extend([delivery::Switch::Start, delivery::Switch::Subagent].map(|switch| switch.name().to_owned()));
        }
        let known = [&context].into_iter().chain(&parent).flat_map(|context| context.entries.values());
        let in_view = run.map_or(&[][..], |run| &run.in_view);
        let focus = (!opens && in_view.is_empty()).then(|| Focus {
            paths: footprint.touches.iter().map(|touch| (touch.path.clone(), touch.is_folder)).collect(),
            known: known.clone().flat_map(|entry| entry.key.split(" < ")).map(str::to_owned).collect(),
        });
        let request = Request {
            focus,
            folders: footprint
                .touches
                .iter()
                .map(delivery::Touch::folder)
                .chain(in_view.iter().map(RepoPath::parent))
                .collect(),
            files: known.filter_map(|entry| entry.file.clone()).collect(),
            skills: opens,
            off: off.clone(),
            ..run.map(Run::request).unwrap_or_default()
        };
        let mut stack = Stack::load(&project, user, &request);
        stack.failure.iter().filter(|_| opens).for_each(|error| self.log(error));
        let mut later = session.clone();
        facts.iter().for_each(|fact| later.apply(fact.clone()));
        stack.rules.extend(run.map(Run::briefs).unwrap_or_default());
        stack.rules.extend(typed::as_rules(&later.typed).into_iter().filter(|rule| !off.contains(&rule.id)));

        let native = self.host.native(Place { project: &project, user, since: session.started_at });
        let inputs = Inputs {
            host: self.host.name(),
            habits: self.host.about().habits,
            native: &*native,
            stack: &stack,
            event,
            footprint: &footprint,
            session: &session,
            context_name: &name,
            parent: parent.as_ref(),
            given: run.filter(|_| is_first_of_run).and_then(|run| run.given.as_ref()),
            in_view,
            off: &off,
            own_files: &if footprint.changed.is_empty() { Vec::new() } else { own_files(&project, user) },
            wordings: &|digest| texts.as_ref()?.get(digest),
            remembers: texts.is_some(),
        };
        let mut decision = delivery::decide(inputs, context);
        decision.facts.splice(..0, facts);
        let keep_sessions = stack.settings.keep_sessions;
        // The process is about to end, so freeing each rule would be wasted time.
        std::mem::forget(stack);
        Outcome { decision, keep_sessions }
    }

    /// A hook's own folder follows the agent's `cd`, so the host's variable is better where it has one.
    fn start_folder(&self) -> PathBuf {
        let named = self.host.about().start_variable.and_then(|name| self.user.folder(name));
        let cwd = &self.event.cwd;
        named.filter(|named| files::resolve(cwd).starts_with(Project::find(named).root)).unwrap_or_else(|| cwd.clone())
    }
}

/// What an agent may not change without a person's word, the guards' own files aside.
fn own_files(project: &Project, user: &User) -> Vec<PathBuf> {
    let projects = [settings::PROJECT_FILE, lock::PROJECT_FILE].map(|name| project.root.join(name));
    let users = user.config().into_iter().flat_map(|config| [config.join("config.toml"), config.join("lock.toml")]);
    let state = user.state().into_iter().flat_map(|state| [state.join("switches"), state.join("allowed")]);
    projects
        .into_iter()
        .chain(users)
        .chain(state)
        .chain(index::folder(user))
        .chain(user.cache().map(|cache| cache.join("libraries")))
        .map(|file| files::resolve(&file))
        .collect()
}
