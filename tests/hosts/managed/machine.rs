//! A machine is a scratch `/etc` and `/var/lib`, which only a private mount namespace sees, and one user without rights.
//!
//! If root runs the tests, that user is `nobody`. Anyone else can map only their own id, so their user is a root that
//! has no power over files and sees both folders read-only.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;

use inforce::testing::probe::rig::{Bench, Rig};
use serde_json::Value;
use tempfile::TempDir;

use crate::stage::*;
use crate::support::{BINARY, Ran};

/// The administrator has installed the program here.
pub const PROGRAM: &str = "/var/lib/programs/bin/inforce";
/// This is the same program by another path. A host cannot tell that its entries repeat the managed ones.
pub const USERS_PROGRAM: &str = "/var/lib/programs/own/inforce";

const NOBODY: u32 = 65534;

/// Programs need these parts of `/etc`. They are copied, so nothing in the scratch folder leads to the real one.
const FROM_ETC: [&str; 6] = ["alternatives", "hosts", "ld.so.cache", "nsswitch.conf", "os-release", "ssl/certs"];

/// In a user namespace, `/` and `/var` seem to belong to nobody, so no settings below them would count as managed. This
/// script makes the empty folder `$top` the root of the disk, with both folders in it.
const OWN_ROOT: &str = r#"
    mount -t tmpfs -o mode=755 tmpfs "$top"
    mkdir -p "$top/etc" "$top/var/lib" "$top/.old"
    for entry in /* /var/tmp; do
        if [ -e "$top$entry" ]; then continue; fi
        if [ -L "$entry" ]; then
            cp -P "$entry" "$top$entry"
        elif [ -d "$entry" ]; then
            mkdir "$top$entry"
            mount --rbind "$entry" "$top$entry"
        fi
    done
    PATH="$PATH:/usr/sbin:/sbin" pivot_root "$top" "$top/.old"
    cd "$PWD"
"#;

pub struct Machine {
    pub stage: Stage,
    folder: TempDir,
    is_root: bool,
    /// This script mounts the scratch folders. It runs first in each new namespace.
    mounts: String,
}

fn quoted(path: impl AsRef<Path>) -> String {
    shlex::try_quote(path.as_ref().to_str().unwrap()).unwrap().into_owned()
}

fn make_public(folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
}

impl Machine {
    pub fn new(host: &str, files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path();
        for name in ["", "etc", "lib", "lib/programs", "lib/programs/bin", "lib/programs/own", "admin", "cache", "top"]
        {
            make_public(&top.join(name));
        }
        let bench = Bench { cache: top.join("cache"), ..bench_for(host, Path::new(BINARY)) };
        let mut rig = Rig::new(host_named(host), &bench).unwrap_or_else(|error| panic!("{host}: {error}"));
        rig.prepare(None).unwrap();
        make_public(&rig.top);
        // A stage removes its binary's folder in the end. Ours is mounted, and that folder is never made.
        let stage = Stage { rig, binary: top.join("unused/inforce") };
        files.iter().for_each(|(name, text)| stage.write(name, text));

        let is_root = top.metadata().unwrap().uid() == 0;
        let mut machine = Self { stage, folder, is_root, mounts: String::new() };
        machine.fill_etc();
        machine.mounts = machine.mounting_script(&bench);
        machine
    }

    /// Returns where a file of the machine is, outside its namespace. `name` starts with `etc/` or `lib/`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let file = self.path(name);
        file.ancestors().skip(1).take_while(|folder| *folder != self.folder.path()).for_each(make_public);
        fs::write(&file, text).unwrap();
        fs::set_permissions(file, fs::Permissions::from_mode(0o644)).unwrap();
    }

    fn fill_etc(&self) {
        for name in FROM_ETC {
            let (real, copy) = (Path::new("/etc").join(name), self.path("etc").join(name));
            make_public(copy.parent().unwrap());
            let links = if real.is_dir() { "-RHp" } else { "-Lp" };
            assert!(!real.exists() || Command::new("cp").arg(links).args([real, copy]).status().unwrap().success());
        }
        let home = self.stage.rig.home.display();
        self.write(
            "etc/passwd",
            &format!("root:x:0:0::{home}:/bin/bash\nnobody:x:{NOBODY}:{NOBODY}::{home}:/bin/bash\n"),
        );
        self.write("etc/group", &format!("root:x:0:\nnobody:x:{NOBODY}:\n"));
    }

    fn mounting_script(&self, bench: &Bench) -> String {
        let programs = self.path("lib/programs");
        let mut lines = vec!["set -e".to_owned(), "umask 022".to_owned()];
        for name in ["bin/inforce", "own/inforce"] {
            fs::write(programs.join(name), "").unwrap();
            lines.push(format!("mount --bind -o ro {} {}", quoted(BINARY), quoted(programs.join(name))));
        }
        // The fetched tools may be in a home folder that is closed to the user, and some know their own path. So an
        // empty folder is mounted over that home, and the tools are put back into it.
        let mut closed_folders = BTreeSet::new();
        let mut put_back = Vec::new();
        for name in [self.stage.rig.host.about.programs[0], "node", "git"] {
            let program = bench.user.program(name).unwrap();
            let package = program.ancestors().nth(2).unwrap();
            let is_closed = |folder: &&Path| self.is_root && folder.metadata().unwrap().mode() & 0o001 == 0;
            let Some(closed) = package.ancestors().filter(is_closed).last() else { continue };
            closed_folders.insert(quoted(closed));
            make_public(&programs.join(name));
            let (package, kept) = (quoted(package), quoted(programs.join(name)));
            lines.push(format!("mount --bind -o ro {package} {kept}"));
            put_back.push(format!("mkdir -p {package}; mount --bind {kept} {package}"));
        }
        lines.extend(closed_folders.iter().map(|closed| format!("mount -t tmpfs -o mode=755 tmpfs {closed}")));
        lines.extend(put_back);
        if !self.is_root {
            lines.push(format!("top={}{OWN_ROOT}", quoted(self.path("top"))));
        }
        lines.push(format!("mount --rbind {} /var/lib", quoted(self.path("lib"))));
        lines.push(format!("mount --bind {} /etc\n", quoted(self.path("etc"))));
        lines.join("\n")
    }

    fn inside(&self, script: &str, command: &[&str]) -> Vec<String> {
        let options: &[&str] = if self.is_root { &["--mount"] } else { &["--map-root-user", "--mount"] };
        let script = format!("{}{script} \"$@\"", self.mounts);
        [&["unshare"], options, &["sh", "-c", &script, "sh"], command].concat().into_iter().map(str::to_owned).collect()
    }

    /// Returns the words that run a command as root, outside any project and with a umask that shuts others out.
    fn as_administrator(&self, command: &[&str]) -> Vec<String> {
        self.inside(&format!("umask 077\ncd /\nHOME={} exec", quoted(self.path("admin"))), command)
    }

    /// Returns the words that run a command as root, in the user's home and project.
    pub fn as_root(&self, command: &[&str]) -> Vec<String> {
        self.inside("exec", command)
    }

    /// Returns the words that run a command as the user.
    pub fn as_user(&self, command: &[&str]) -> Vec<String> {
        let script = if self.is_root {
            let top = &self.stage.rig.top;
            let own = [top.join("home"), top.join("work"), top.join("tmp"), self.path("cache")].map(quoted).join(" ");
            format!("chown -hR {NOBODY}:{NOBODY} {own}\nexec setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups")
        } else {
            // Root needs `setfcap` to start the probe's own user namespace.
            "mount -o remount,bind,ro /etc\nmount -o remount,bind,ro /var/lib\n\
             exec setpriv --bounding-set -all,+setfcap --inh-caps -all"
                .to_owned()
        };
        self.inside(&script, command)
    }

    pub fn run(&self, words: &[String]) -> Ran {
        let rig = &self.stage.rig;
        let mut command = Command::new(&words[0]);
        let output =
            command.args(&words[1..]).current_dir(&rig.root).env_clear().envs(&rig.variables).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { code: output.status.code().unwrap_or(-1), out: text(&output.stdout), err: text(&output.stderr) }
    }

    #[track_caller]
    pub fn sudo(&self, arguments: &[&str]) -> Ran {
        self.run(&self.as_administrator(&[&[PROGRAM], arguments].concat())).exits(0)
    }

    pub fn inforce(&self, arguments: &[&str]) -> Ran {
        self.run(&self.as_user(&[&[PROGRAM], arguments].concat()))
    }

    /// Plays a session in which the user starts the host.
    #[track_caller]
    pub fn steps(&self, steps: Vec<Step>) -> Recording {
        let wrapper = self.as_user(&[self.stage.rig.host.about.programs[0]]);
        self.stage.play(Play { wrapper, ..Play::of(steps) })
    }

    /// Returns what `status` tells the user about the host, and the host's problems.
    pub fn status(&self) -> (Value, Vec<Value>) {
        let status = self.inforce(&["status", "--json"]).exits(0).json();
        let of_host = |list: &str| -> Vec<Value> {
            let items = status[list].as_array().unwrap().iter();
            items.filter(|item| item["host"] == self.stage.rig.host.name()).cloned().collect()
        };
        (of_host("hosts").remove(0), of_host("problems"))
    }
}
