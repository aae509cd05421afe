//! Provides a scratch machine with an administrator, a company's library, and one user with a clone.

use std::cell::{Cell, RefCell};
use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{self, BINARY, Ran, Scratch};

pub const URL: &str = "git@example.com:acme/rules.git";
pub const SETTINGS: &str = "/etc/inforce/config.toml";
pub const LIBRARY: &str = "/var/lib/scratch/rules";
pub const PROGRAM: &str = "/var/lib/scratch/inforce";
pub const USER: u32 = 4242;

pub const NO_KEYS: &str = "---\npaths: ['src/**', '**/*.md']\nforbid: ['AKIA\\w+']\n---\nKEYSWORD\n";
pub const RULES: [(&str, &str); 6] = [
    ("rules/no-keys.md", NO_KEYS),
    ("rules/generated.md", "---\npaths: ['gen/**']\nwrite: deny\n---\nGENWORD\n"),
    ("rules/conduct.md", "---\nfinal: true\n---\nCONDUCTWORD\n\n@../documents/more.md\n"),
    ("documents/more.md", "MOREWORD\n"),
    ("rules/db.md", "---\npaths: ['db/**']\nfinal: true\n---\nDBWORD\n"),
    ("rules/style.md", "STYLEWORD\n"),
];

/// Only the scratch `/etc` has this file.
const MARKER: &str = "/etc/inforce-scratch-machine";

/// The scratch `/etc` links to all else that the real one holds. `$1` is the program, which any user can then run.
const MOUNTS: &str = r#"
    set -e
    umask 022
    mount -t tmpfs -o mode=755 scratch /var/lib
    mkdir -p /var/lib/scratch/real-etc /var/lib/scratch/etc
    cd /var/lib/scratch
    mount --rbind /etc real-etc
    for entry in /var/lib/scratch/real-etc/*; do
        case ${entry##*/} in inforce | gitconfig | ssh) ;; *) ln -s "$entry" etc/ ;; esac
    done
    touch etc/inforce-scratch-machine inforce
    mount --bind "$1" inforce
    mount --bind etc /etc
    mkdir tmp
    shift
    TMPDIR=/var/lib/scratch/tmp exec "$@"
"#;

const GIT_SETTINGS: &str = "[safe]\ndirectory = *\n[url \"file:///var/lib/scratch/rules\"]\n\
    insteadOf = git@example.com:acme/rules.git\ninsteadOf = https://example.com/acme/rules\n";

/// Runs a test's body on a machine whose library has [`RULES`] on the branch `stable`.
pub fn on_a_machine(body: impl FnOnce(&Machine)) {
    if Path::new(MARKER).exists() {
        return body(&Machine::new());
    }
    let sudo: &[&str] = if rustix::process::geteuid().is_root() { &[] } else { &["sudo", "--non-interactive"] };
    let words = [sudo, &["unshare", "--mount", "--net", "sh", "-c", MOUNTS, "sh", BINARY]].concat();
    let mut again = Command::new(words[0]);
    again.args(&words[1..]).arg(std::env::current_exe().unwrap());
    let output = again.args(["--exact", std::thread::current().name().unwrap()]).output().unwrap();
    let said = format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(
        output.status.success() && said.contains("1 passed"),
        "in its namespace, which needs root or `sudo`:\n{said}"
    );
}

pub struct Machine {
    pub scratch: Scratch,
    /// The user's commands and hooks get these variables too.
    pub variables: RefCell<Vec<(&'static str, PathBuf)>>,
    session: Cell<usize>,
}

/// This is a hook's reply, as Claude Code takes it.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub for_model: String,
    pub for_person: String,
    pub decision: String,
}

impl Reply {
    pub fn has(&self, word: &str) -> bool {
        self.for_model.contains(word)
    }

    pub fn is_refusal(&self) -> bool {
        self.decision == "deny" && self.has("refused")
    }
}

impl Machine {
    fn new() -> Self {
        let machine = Self { scratch: Scratch::new(), variables: RefCell::default(), session: Cell::new(0) };
        support::write(Path::new("/etc/gitconfig"), GIT_SETTINGS);
        machine.scratch.git(&["init", "-q", "-b", "stable", LIBRARY]);
        machine.publish(&RULES);
        machine.scratch.git(&["remote", "add", "origin", "https://example.com/acme/shop.git"]);
        machine.scratch.commit();
        machine
    }

    /// Commits files to the library's current branch, and returns the commit.
    pub fn publish(&self, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(name, text)| support::write(&Path::new(LIBRARY).join(name), text));
        self.scratch.git(&["-C", LIBRARY, "add", "-A"]);
        self.scratch.git(&["-C", LIBRARY, "commit", "-q", "-m", "Change"]);
        self.scratch.git(&["-C", LIBRARY, "rev-parse", "HEAD"])
    }

    /// Returns a command as `sudo` may start it: in the caller's folder, with the caller's HOME and a strict umask.
    pub fn sudo_command(&self, arguments: &[&str]) -> Command {
        self.hand_over();
        let mut command = self.scratch.command("sh");
        command.args(["-c", "umask 077 && exec \"$0\" \"$@\"", PROGRAM]).args(arguments);
        command
    }

    pub fn sudo(&self, arguments: &[&str]) -> Ran {
        self.scratch.finish(self.sudo_command(arguments), b"")
    }

    #[track_caller]
    pub fn add(&self, options: &[&str]) -> Ran {
        let add = ["library", "add", URL, "--managed", "--ref", "stable", "--remote", "example.com/acme/*"];
        self.sudo(&[&add, options].concat()).exits(0)
    }

    pub fn update(&self) -> Ran {
        self.sudo(&["library", "update", "--managed"])
    }

    /// Returns what the user is told of the one managed library.
    pub fn library(&self) -> Value {
        self.run(&["library", "list", "--managed", "--json"]).exits(0).json()["libraries"][0].clone()
    }

    /// Returns the folder that holds the copies of the one managed library.
    pub fn copies(&self) -> PathBuf {
        fs::read_dir("/var/lib/inforce/libraries").unwrap().next().unwrap().unwrap().path()
    }

    /// Gives the user all that the test has written to the scratch folder.
    fn hand_over(&self) {
        self.shell(&format!("chown -R {USER}:{USER} {}", self.scratch.top.display()));
    }

    #[track_caller]
    pub fn shell(&self, script: &str) {
        let mut command = self.scratch.command("sh");
        command.args(["-ec", script]);
        self.scratch.finish(command, b"").exits(0);
    }

    pub fn feed(&self, arguments: &[&str], input: &str) -> Ran {
        self.hand_over();
        let mut command = self.scratch.command(PROGRAM);
        command.args(arguments).envs(self.variables.borrow().clone()).uid(USER).gid(USER);
        self.scratch.finish(command, input.as_bytes())
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.feed(arguments, "")
    }

    pub fn hook(&self, event: &str, mut payload: Value) -> Reply {
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!(format!("session-{}", self.session.get()));
        payload["cwd"] = payload.get("cwd").cloned().unwrap_or(json!(self.scratch.root));
        let printed = self.feed(&["hook", "claude"], &payload.to_string()).exits(0).out;
        let reply: Value = serde_json::from_str(&printed).unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let output = &reply["hookSpecificOutput"];
        Reply {
            for_model: text(&output["permissionDecisionReason"]) + &text(&output["additionalContext"]),
            for_person: text(&reply["systemMessage"]),
            decision: text(&output["permissionDecision"]),
        }
    }

    /// Starts a new session, which the later events belong to.
    pub fn start_in(&self, folder: &str) -> Reply {
        self.session.set(self.session.get() + 1);
        self.hook("SessionStart", json!({ "source": "startup", "cwd": self.scratch.path(folder) }))
    }

    pub fn start(&self) -> Reply {
        self.start_in("")
    }

    pub fn tool(&self, name: &str, input: Value) -> Reply {
        self.hook("PostToolBatch", json!({}));
        self.hook("PreToolUse", json!({ "tool_name": name, "tool_input": input }))
    }

    pub fn write(&self, path: &str, text: &str) -> Reply {
        self.tool("Write", json!({ "file_path": self.scratch.path(path), "content": text }))
    }

    pub fn writes_a_key(&self) -> Reply {
        self.write("src/deep/a.js", "key = AKIAEXAMPLE\n")
    }

    /// Plays a shell call, for which `work` stands, and returns what is said after it.
    pub fn script(&self, work: impl FnOnce()) -> Reply {
        let input = json!({ "command": "python3 script.py" });
        assert_eq!(self.tool("Bash", input.clone()).decision, "");
        work();
        self.hook("PostToolUse", json!({ "tool_name": "Bash", "tool_input": input, "tool_response": { "stdout": "" } }))
    }

    /// Asserts that a new session gets each final rule of [`RULES`] once and in time, and that their checks act.
    #[track_caller]
    pub fn keeps_the_final_rules(&self, case: &str) {
        let start = self.start();
        for word in ["CONDUCTWORD", "MOREWORD"] {
            assert_eq!(start.for_model.matches(word).count(), 1, "{case}: {start:?}");
        }
        let subagent = self.hook("SubagentStart", json!({ "agent_id": "a1", "agent_type": "Plan" }));
        assert!(subagent.has("CONDUCTWORD"), "{case}: {subagent:?}");
        let read = self.tool("Read", json!({ "file_path": self.scratch.path("db/a.sql") }));
        assert!(read.has("DBWORD") || start.has("DBWORD"), "{case}: {read:?}");
        assert!(self.writes_a_key().is_refusal(), "{case}");
        assert!(self.write("gen/a.js", "New.").is_refusal(), "{case}");
    }
}
