//! Which version of a host is on this machine.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::Host;
use crate::base::{User, files, parse};

const PATIENCE: Duration = Duration::from_secs(3);

/// From the package beside the program if there is one, since a Node.js program takes a second to say.
pub fn of(host: &Host, user: &User) -> Option<String> {
    let program = host.program(user)?;
    let real = files::resolve(&program);
    let package = host.about.measured.map(|(package, _)| package);
    // The program may be in a package for this platform, which lies beside the host's own.
    let above = real.ancestors().skip(1).take(4);
    let folders = above.flat_map(|folder| [folder.to_owned(), folder.join(package.unwrap_or_default())]);
    let manifests = folders.map(|folder| parse::settings(&folder.join("package.json")));
    let packaged = manifests
        .filter(|manifest| package.is_some_and(|package| manifest["name"] == package))
        .find_map(|manifest| number_in(manifest["version"].as_str()?));
    packaged.or_else(|| number_in(real.file_name()?.to_str()?)).or_else(|| number_in(&ask(&program, user)?))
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

/// In a scratch home, because some hosts write to theirs even for this.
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

/// Ends a child that leads a process group, and that group. Either may be gone already.
pub fn end_group(child: &mut std::process::Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill();
    let _ = child.wait();
}
