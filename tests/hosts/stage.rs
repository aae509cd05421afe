//! A stage wraps a rig in the few operations that the tests need.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use inforce::testing::base::User;
pub use inforce::testing::hosts::script::{Action, Role};
use inforce::testing::hosts::{self, Host};
pub use inforce::testing::probe::play::{Play, Recording, Request, Step, Turn};
use inforce::testing::probe::rig::{Bench, Rig};

pub static BENCH: LazyLock<Bench> = LazyLock::new(|| Bench {
    user: User::current(),
    binary: crate::support::BINARY.into(),
    cache: Path::new(env!("CARGO_TARGET_TMPDIR")).join("hosts"),
    patience: 120,
    is_interrupted: Default::default(),
});

/// The tests call OpenCode 2 `opencode2`, and a borrower by its program.
pub fn host_named(name: &str) -> &'static Host {
    let borrower = hosts::BORROWERS.into_iter().find(|host| host.about.programs.contains(&name));
    borrower.unwrap_or_else(|| hosts::named(name.trim_end_matches('2')).unwrap())
}

/// Both versions of OpenCode are on `PATH`, the first in front. Only the second has a link called `opencode2`.
pub fn bench_for(name: &str, binary: &Path) -> Bench {
    let mut bench = Bench { binary: binary.to_owned(), ..BENCH.clone() };
    if name == "opencode2" {
        let link = bench.user.program(name).expect("`scripts/test` puts OpenCode 2 on PATH");
        let path = format!("{}:{}", link.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut variables: BTreeMap<_, _> = std::env::vars().map(|(name, value)| (name, value.into())).collect();
        variables.insert("PATH".to_owned(), path.into());
        bench.user = User::with(variables);
    }
    bench
}

pub struct Stage {
    pub rig: Rig,
    /// Each stage has its own link to the binary, which a test may delete.
    pub binary: PathBuf,
}

impl Stage {
    pub fn new(host: &str, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap().keep();
        let binary = folder.join("inforce");
        std::fs::hard_link(&BENCH.binary, &binary).unwrap();
        let mut rig = Rig::new(host_named(host), &bench_for(host, &binary))
            .unwrap_or_else(|error| panic!("{host}: {error}; run scripts/test"));
        rig.prepare(None).unwrap();
        let stage = Self { rig, binary };
        files.iter().for_each(|(name, text)| stage.write(name, text));
        stage
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.rig.path(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        self.rig.write(self.path(name), text).unwrap();
    }

    pub fn link(&self, name: &str, target: &str) {
        let link = self.path(name);
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), link).unwrap();
    }

    pub fn text(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path(name)).ok()
    }

    #[track_caller]
    pub fn exec(&self, program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> String {
        self.rig.run(program, arguments).unwrap()
    }

    #[track_caller]
    pub fn inforce(&self, arguments: &[&str]) -> String {
        self.exec(&self.binary, arguments)
    }

    pub fn commit(&self) {
        self.exec("git", &["add", "-A"]);
        self.exec("git", &["-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Rules"]);
    }

    pub fn install(&self) -> &Self {
        self.inforce(&["install", self.rig.host.name()]);
        self
    }

    /// Returns the words that start the host through `inforce run` or `review`.
    pub fn wrapper(&self, command: &str, options: &[&str]) -> Vec<String> {
        [&[self.binary.to_str().unwrap(), command, self.rig.host.name()], options, &["--"]]
            .concat()
            .into_iter()
            .map(str::to_owned)
            .collect()
    }

    #[track_caller]
    pub fn play(&self, play: Play) -> Recording {
        let recording = self.rig.play(play).unwrap();
        assert_eq!(recording.failure, None, "{}", recording.printed);
        assert_eq!(recording.exposed, None);
        recording
    }

    #[track_caller]
    pub fn steps(&self, steps: Vec<Step>) -> Recording {
        self.play(Play::of(steps))
    }

    pub fn read(&self, tag: &str, name: &str) -> Step {
        Step::new(tag, Action::Read(self.path(name)))
    }

    pub fn create(&self, tag: &str, name: &str) -> Step {
        Step::new(tag, Action::Create(self.path(name), "New.\n".to_owned()))
    }

    pub fn append(&self, tag: &str, name: &str, text: &str) -> Step {
        Step { appends: vec![(self.path(name), text.to_owned())], ..Step::idle(tag) }
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(self.binary.parent().unwrap());
    }
}

pub fn has_subagents(host: &str) -> bool {
    host_named(host).script.unwrap().has_subagents()
}

/// Cline CLI resumes a session only in its terminal interface.
pub fn can_resume(host: &str) -> bool {
    host != "cline"
}

pub fn shell(tag: &str, command: &str) -> Step {
    Step::new(tag, Action::Shell(command.to_owned()))
}

/// This trait lets tests ask for a request by name.
pub trait Moments {
    fn first(&self) -> &Request;
    /// Returns the main agent's next request after a step of the first turn.
    fn next(&self, tag: &str) -> &Request;
    /// Returns the main agent's next request once the step has gone through.
    fn done(&self, tag: &str) -> &Request;
    fn in_subagent(&self, tag: &str) -> &Request;
    fn compacted(&self) -> &Request;
    fn last(&self) -> &Request;
    fn ever(&self, word: &str) -> bool;
    /// Returns the highest number of times that a word appears in any one request.
    fn most(&self, word: &str) -> usize;
}

impl Moments for Recording {
    fn first(&self) -> &Request {
        self.next("")
    }

    #[track_caller]
    fn next(&self, tag: &str) -> &Request {
        self.after(0, Role::Main, tag).next().expect("no such request")
    }

    #[track_caller]
    fn done(&self, tag: &str) -> &Request {
        self.after(0, Role::Main, tag).next_back().expect("no such request")
    }

    #[track_caller]
    fn in_subagent(&self, tag: &str) -> &Request {
        self.after(0, Role::Subagent, tag).next().expect("no subagent's request")
    }

    #[track_caller]
    fn compacted(&self) -> &Request {
        self.requests.iter().find(|request| request.is_compacted()).expect("no compaction")
    }

    fn last(&self) -> &Request {
        self.requests.iter().rfind(|request| request.role == Role::Main).unwrap()
    }

    fn ever(&self, word: &str) -> bool {
        self.most(word) > 0
    }

    fn most(&self, word: &str) -> usize {
        self.requests
            .iter()
            .filter(|request| request.role != Role::Summary)
            .map(|request| request.count(word))
            .max()
            .unwrap()
    }
}

/// Returns a rule of about `size` characters, and its paragraphs.
pub fn long_rule(name: &str, size: usize) -> (String, Vec<String>) {
    let paragraphs: Vec<String> =
        (0..size / 500).map(|at| format!("{name}{at:03} {}end{name}{at:03}", "é word ".repeat(68))).collect();
    (
        paragraphs.iter().enumerate().map(|(at, paragraph)| format!("## Part {at}\n\n{paragraph}\n\n")).collect(),
        paragraphs,
    )
}
