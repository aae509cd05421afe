//! Provides a scratch home and repository in which one real host plays a script.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tempfile::TempDir;

use super::play::{Play, Recording};
use super::supervisor::{JOB, Job, RECORDING};
use crate::base::{Error, Result, User, files, stored, text};
use crate::hosts::script::{Script, Stage};
use crate::hosts::{Host, Place};

/// A host or its version manager needs these variables to start. Nothing that could sign the host in is passed on.
const PASSED_ON: [&str; 9] =
    ["PATH", "LANG", "LC_ALL", "SystemRoot", "PATHEXT", "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR"];

/// Holds what all rigs of one probe share.
#[derive(Clone)]
pub struct Bench {
    /// This is the real user, whose `PATH` is searched for the hosts.
    pub user: User,
    pub binary: PathBuf,
    /// A host unpacks files into this folder on its first start.
    pub cache: PathBuf,
    /// A host that sends nothing for this many seconds has hung.
    pub patience: u64,
    pub is_interrupted: Arc<AtomicBool>,
}

pub struct Rig {
    pub host: &'static Host,
    pub top: PathBuf,
    pub home: PathBuf,
    pub root: PathBuf,
    pub variables: BTreeMap<String, String>,
    script: &'static dyn Script,
    program: PathBuf,
    bench: Bench,
    _folder: TempDir,
}

impl Rig {
    /// Creates a rig, or returns why this host cannot be measured here.
    pub fn new(host: &'static Host, bench: &Bench) -> Result<Self> {
        let host = host.on_machine(&bench.user);
        let script = host.script.ok_or_else(|| Error::new("it cannot run without an account"))?;
        let absent = || Error::new(format!("`{}` is not on PATH", host.about.programs[0]));
        let program = host.program(&bench.user).ok_or_else(absent)?;
        let failed = |cause: std::io::Error| Error::io("make a scratch folder", &std::env::temp_dir(), &cause);
        let folder = tempfile::Builder::new().prefix("inforce-probe-").tempdir().map_err(failed)?;
        let top = files::resolve(folder.path());
        let home = top.join("home");
        let root = top.join("work/project");
        let temporary = top.join("tmp");
        for folder in [&home, &root, &temporary] {
            std::fs::create_dir_all(folder).map_err(failed)?;
        }
        let mut variables = BTreeMap::from([("TERM".to_owned(), "dumb".to_owned())]);
        for (name, folder) in [("HOME", &home), ("USERPROFILE", &home), ("TMPDIR", &temporary)] {
            variables.insert(name.to_owned(), folder.display().to_string());
        }
        let mut rig = Self { host, top, home, root, variables, script, program, bench: bench.clone(), _folder: folder };
        rig.pass_on(&PASSED_ON, &bench.user);
        if rig.git(&["init", "--quiet", "--template="]).is_err() {
            return Err(Error::new("`git init` failed in the scratch folder").help("install git, and put it on PATH"));
        }
        Ok(rig)
    }

    fn pass_on(&mut self, names: &[&str], real: &User) {
        for name in names {
            if let Some(Ok(value)) = real.variable(name).map(|value| value.into_string()) {
                self.variables.insert((*name).to_owned(), value);
            }
        }
    }

    /// Returns the scratch user.
    pub fn user(&self) -> User {
        User::with(self.variables.iter().map(|(name, value)| (name.clone(), value.into())).collect())
    }

    /// Sets the host up to run offline. It copies from the `real` place the settings and variables that decide what the
    /// host loads.
    pub fn prepare(&mut self, real: Option<Place<'_>>) -> Result<()> {
        if let Some(real) = real {
            self.pass_on(self.script.dialect().variables, real.user);
        }
        self.script.prepare(&Stage { home: &self.home, root: &self.root, real })
    }

    pub fn install(&self) -> Result<()> {
        self.inforce(&["install", self.host.name()]).map(drop)
    }

    /// The administrator's hooks run in a scratch home too. This switches them off in the scratch repository, so that
    /// the host can be measured without inforce.
    pub fn silence_managed_hooks(&self) -> Result<()> {
        if self.host.has_managed_hooks() {
            self.inforce(&["switch", "off", "all"])?;
        }
        Ok(())
    }

    pub fn inforce(&self, arguments: &[&str]) -> Result<String> {
        self.run(&self.bench.binary, arguments)
    }

    pub fn git(&self, arguments: &[&str]) -> Result<String> {
        self.run("git", arguments)
    }

    /// Runs a program as the scratch user in the repository, and returns what it printed.
    pub fn run(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<String> {
        let program = Path::new(&program);
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).env_clear().envs(&self.variables);
        let output = command.output().map_err(|cause| Error::io("start the program", program, &cause))?;
        if !output.status.success() {
            let printed = text::one_line(&String::from_utf8_lossy(&output.stderr));
            return Err(Error::new(format!("`{} {}` failed: {printed}", program.display(), arguments.join(" "))));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Resolves a name relative to the repository's root, or to the scratch home if it starts with `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(rest) => self.home.join(rest),
            None => self.root.join(name),
        }
    }

    pub fn write(&self, file: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
        let file = self.root.join(file);
        let failed = |cause: std::io::Error| Error::io("write the scratch file", &file, &cause);
        std::fs::create_dir_all(file.parent().unwrap_or(&self.root)).map_err(failed)?;
        std::fs::write(&file, bytes).map_err(failed)
    }

    pub fn play(&self, play: Play) -> Result<Recording> {
        let job = Job {
            package: self.host.about.measured.unwrap_or_default().0.to_owned(),
            program: self.program.clone(),
            play,
            root: self.root.clone(),
            cache: self.bench.cache.clone(),
            variables: self.variables.clone(),
            patience: self.bench.patience,
        };
        stored::save(&self.top.join(JOB), &job)?;
        self.supervise()?;
        stored::load(&self.top.join(RECORDING))
    }

    /// Runs `inforce stand-in` on the job, until it finishes or the user interrupts.
    fn supervise(&self) -> Result<()> {
        let failed = |cause: std::io::Error| Error::io("start the stand-in", &self.bench.binary, &cause);
        let mut command = Command::new(&self.bench.binary);
        command.arg("stand-in").arg(&self.top).current_dir(&self.top);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        // Ctrl-C must not kill the supervisor before it has ended the host.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut supervisor = command.spawn().map_err(failed)?;
        let is_interrupted = || self.bench.is_interrupted.load(Ordering::Relaxed);
        while supervisor.try_wait().map_err(failed)?.is_none() && !is_interrupted() {
            std::thread::sleep(Duration::from_millis(10));
        }
        // This closes the supervisor's stdin, which tells it to stop if it is still running.
        let output = supervisor.wait_with_output().map_err(failed)?;
        if is_interrupted() {
            return Err(Error::new("it was interrupted"));
        }
        if !output.status.success() {
            let printed = text::one_line(&String::from_utf8_lossy(&output.stderr));
            return Err(Error::new(format!("the stand-in failed: {printed}")));
        }
        Ok(())
    }
}
