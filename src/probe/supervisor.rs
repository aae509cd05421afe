//! Runs one scripted session, with its network namespace, the stand-in's server and the host.
//!
//! The supervisor is a separate process because the server has to be inside the namespace. That also lets it clean up
//! however its parent ends: when its stdin closes, it stops the host.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tiny_http::{Header, Response, Server};

use super::model::Model;
use super::play::{Play, Recording, Turn};
use super::{isolation, wire};
use crate::base::{Error, Result, stored, text};
use crate::hosts::script::{Script, Stage, Start};
use crate::hosts::{self, version};

/// A turn either runs to its end, or fails with a reason.
type Ending = std::result::Result<(), String>;

pub const JOB: &str = "job.json";
pub const RECORDING: &str = "recording.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Job {
    /// The host is identified by its npm package, because its name is ambiguous. Two major versions share a name, and
    /// so does a program that runs the host's entries.
    pub package: String,
    pub program: PathBuf,
    pub play: Play,
    pub root: PathBuf,
    pub cache: PathBuf,
    pub variables: BTreeMap<String, String>,
    /// A host that sends nothing for this many seconds has hung.
    pub patience: u64,
}

impl stored::Stored for Job {
    const VERSION: u32 = 2;
}

struct Session<'a> {
    job: &'a Job,
    script: &'static dyn Script,
    server: Server,
    model: Model,
    log: PathBuf,
    is_abandoned: Arc<AtomicBool>,
}

/// Plays the job in `folder`, and leaves the recording there.
pub fn supervise(folder: &Path) -> Result<()> {
    let job: Job = stored::load(&folder.join(JOB))?;
    let host = hosts::pinned().find(|host| host.about.measured.is_some_and(|(package, _)| package == job.package));
    let script = host.and_then(|host| host.script).ok_or_else(|| Error::new("this host cannot be scripted"))?;
    let managed = host.filter(|host| host.has_managed_hooks()).and_then(|host| host.managed);
    let roots_folder = managed.and_then(|managed| managed.folder_that_must_be_roots());
    let exposed = isolation::isolate(roots_folder.as_deref(), folder).err();
    let server =
        Server::http("127.0.0.1:0").map_err(|cause| Error::new(format!("cannot listen on loopback: {cause}")))?;
    let is_abandoned = watch_parent();
    let model = Model::new(script, job.play.watched.clone());
    let mut session = Session { job: &job, script, server, model, log: folder.join("host.log"), is_abandoned };
    let failure = job.play.turns.iter().enumerate().try_for_each(|(number, turn)| session.turn(number, turn)).err();
    if session.is_abandoned.load(Ordering::Relaxed) {
        return std::fs::remove_dir_all(folder).map_err(|cause| Error::io("remove the folder", folder, &cause));
    }
    let printed = session.printed();
    stored::save(&folder.join(RECORDING), &Recording { requests: session.model.requests, failure, exposed, printed })
}

/// Returns a flag that is set once the parent has closed our stdin, or has died.
fn watch_parent() -> Arc<AtomicBool> {
    let is_abandoned = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_abandoned);
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        flag.store(true, Ordering::Relaxed);
    });
    is_abandoned
}

impl Session<'_> {
    fn turn(&mut self, number: usize, turn: &Turn) -> Ending {
        for file in &turn.removes {
            std::fs::remove_file(file).map_err(|cause| format!("cannot clear the scratch files: {cause}"))?;
        }
        self.model.begin(number, turn);
        let started = self.command(turn).and_then(|mut command| command.spawn());
        let mut host = started.map_err(|cause| format!("it cannot be started: {cause}"))?;
        let ending = self.serve_until_end(&mut host);
        version::end_group(&mut host);
        isolation::end_descendants();
        ending.map_err(|why| match self.printed().lines().rfind(|line| !line.trim().is_empty()) {
            Some(line) => format!("{why}; it last printed: {}", text::shorten(line.trim(), 200)),
            None => why,
        })
    }

    fn serve_until_end(&mut self, host: &mut Child) -> Ending {
        let patience = Duration::from_secs(self.job.patience);
        let most_requests = self.model.requests.len() + 100 + 10 * self.job.play.steps();
        let mut last_request = Instant::now();
        loop {
            if let Ok(Some(request)) = self.server.recv_timeout(Duration::from_millis(10))
                && self.serve(request)
            {
                last_request = Instant::now();
            }
            let exit = host.try_wait().ok().flatten();
            let is_silent = last_request.elapsed() > patience;
            if self.model.is_done() && (exit.is_some() || is_silent) {
                return Ok(());
            }
            if let Some(status) = exit {
                return Err(format!("it ended early, with {status}"));
            }
            if self.is_abandoned.load(Ordering::Relaxed) {
                return Err("it was interrupted".to_owned());
            }
            if is_silent {
                return Err(format!("it hung: no request came for {} seconds", self.job.patience));
            }
            if self.model.requests.len() > most_requests {
                return Err("it kept asking without following the script".to_owned());
            }
        }
    }

    fn command(&self, turn: &Turn) -> std::io::Result<Command> {
        let job = self.job;
        let url = format!("http://{}", self.server.server_addr());
        let folder = job.play.folder.as_ref().unwrap_or(&job.root);
        let start = Start {
            url: &url,
            prompt: &turn.prompt,
            resumes: turn.resumes,
            compacts: turn.steps.iter().any(|step| step.fills_window),
            patches: job.play.patches,
            folder,
            cache: &job.cache,
        };
        if let Some((name, content)) = self.script.provider_file(&start) {
            let home = job.variables.get("HOME").ok_or_else(|| std::io::Error::other("the job names no home"))?;
            let stage = Stage { home: Path::new(home), root: &job.root, real: None };
            stage.write(&stage.home.join(name), &content).map_err(std::io::Error::other)?;
        }
        let invocation = self.script.invocation(&start);
        let mut command = Command::new(job.play.wrapper.first().map_or(job.program.as_os_str(), AsRef::as_ref));
        command.args(job.play.wrapper.iter().skip(1)).args(invocation.arguments).args(&turn.arguments);
        command.env_clear().envs(&job.variables).envs(invocation.variables).current_dir(folder);
        // This cache makes each later start of a Node.js host about a fifth faster.
        command.env("NODE_COMPILE_CACHE", job.cache.join("node"));
        let log = File::options().append(true).create(true).open(&self.log)?;
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Ok(command)
    }

    /// Answers a request, and returns whether it was for the model. We ignore the error if the host disconnects early.
    fn serve(&mut self, mut request: tiny_http::Request) -> bool {
        let wire = self.script.dialect().wire;
        let url = request.url().to_owned();
        let body = if wire::is_for_model(wire, &url) { json_body(&mut request) } else { None };
        let Some(body) = body else {
            let _ = request.respond(Response::from_string("{}").with_status_code(404));
            return false;
        };
        let answer = self.model.answer(&body);
        let (content_type, text) = wire::body(wire, &url, &body, &answer, self.model.requests.len()).encode();
        let mut response = Response::from_string(text);
        for (name, value) in [("Content-Type", content_type), ("Connection", "close")] {
            if let Ok(header) = Header::from_bytes(name, value) {
                response.add_header(header);
            }
        }
        let _ = request.respond(response);
        true
    }

    /// Returns the end of the host's output, without colour codes.
    fn printed(&self) -> String {
        let bytes = std::fs::read(&self.log).unwrap_or_default();
        let end = String::from_utf8_lossy(&bytes[bytes.len().saturating_sub(4000)..]);
        anstream::adapter::strip_str(&end).to_string()
    }
}

fn json_body(request: &mut tiny_http::Request) -> Option<serde_json::Value> {
    let mut bytes = Vec::new();
    request.as_reader().read_to_end(&mut bytes).ok()?;
    serde_json::from_slice(&bytes).ok()
}
