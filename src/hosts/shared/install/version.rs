//! Finds out which version of a host is on this machine.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::base::{Error, User, files, parse};
use crate::hosts::Host;

const PATIENCE: Duration = Duration::from_secs(3);

/// Caches the version of each program that this process has looked up, because one command may ask many times.
static KNOWN: Mutex<BTreeMap<PathBuf, Option<String>>> = Mutex::new(BTreeMap::new());

pub fn of(host: &Host, user: &User) -> Option<String> {
    let program = host.program(user)?;
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(version) = known().get(&program) {
        return version.clone();
    }
    let version = find(host, &program, user);
    known().insert(program, version.clone());
    version
}

pub fn major(version: &str) -> Option<u64> {
    version.split('.').next()?.parse().ok()
}

/// Returns the problem to report if the host on this machine has a major version that we have not measured.
pub fn unmeasured_major(host: &Host, user: &User) -> Option<Error> {
    let (_, measured) = host.on_machine(user).about.measured?;
    let version = of(host, user)?;
    if major(&version)? == major(measured)? {
        return None;
    }
    let message = format!(
        "inforce was measured on {} {measured}, and {version} is another major version, \
         so rules may not arrive and guards may not hold",
        host.about.title
    );
    Some(Error::new(message).help(format!("run `inforce probe {}` to measure this version", host.name())))
}

/// Finds a program's version. It tries the nearby `package.json` first, because a Node.js program takes a second to
/// print its version.
fn find(host: &Host, program: &Path, user: &User) -> Option<String> {
    let real = files::resolve(program);
    let packages: Vec<&str> = host.majors().iter().filter_map(|host| Some(host.about.measured?.0)).collect();
    let above: Vec<&Path> = real.ancestors().skip(1).take(4).collect();
    let mut folders: Vec<PathBuf> = above.iter().map(|folder| folder.to_path_buf()).collect();
    // The program may be in a platform-specific package, which is next to the host's main package.
    for folder in above {
        folders.extend(packages.iter().map(|package| folder.join(package)));
    }
    let manifests = folders.iter().map(|folder| parse::settings(&folder.join("package.json")));
    let packaged = manifests
        .filter(|manifest| packages.iter().any(|package| manifest["name"] == *package))
        .find_map(|manifest| number_in(manifest["version"].as_str()?));
    packaged.or_else(|| number_in(real.file_name()?.to_str()?)).or_else(|| number_in(&ask(program, user)?))
}

fn number_in(text: &str) -> Option<String> {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c))
        .map(|word| word.trim_start_matches('v').trim_end_matches('.'));
    words
        .into_iter()
        .find(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('.'))
        .map(str::to_owned)
}

/// Runs the program with `--version`. It uses a scratch home, because some hosts write to their home even for this.
fn ask(program: &Path, user: &User) -> Option<String> {
    let home = tempfile::tempdir().ok()?;
    let mut printed = tempfile::NamedTempFile::new().ok()?;
    let mut command = Command::new(program);
    command.arg("--version").env_clear().env("HOME", home.path()).current_dir(home.path());
    command.envs(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, user.variable(name)?))));
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.stdin(Stdio::null()).stdout(printed.reopen().ok()?).stderr(Stdio::null()).spawn().ok()?;
    let began = Instant::now();
    while child.try_wait().ok()?.is_none() && began.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(5));
    }
    end_group(&mut child);
    let mut text = String::new();
    printed.as_file_mut().take(4096).read_to_string(&mut text).ok()?;
    Some(text)
}

/// Kills a child that leads a process group, and the group too. Either may have exited already.
pub fn end_group(child: &mut std::process::Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}
