//! Runs the host as if the user had started it. It gets the user's stdin, terminal and signals, and its exit code is
//! passed back.

use std::io;
use std::process::Command;

/// Runs the host and returns its exit code. If a signal ended it, the code is 128 plus the signal's number, as in a
/// shell.
#[cfg(unix)]
pub fn run(command: &mut Command) -> io::Result<u8> {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithOrigin;

    let watched =
        [libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGHUP, libc::SIGUSR1, libc::SIGUSR2, libc::SIGCHLD];
    let mut signals = SignalsInfo::<WithOrigin>::new(watched)?;
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8);
        }
        // Signals from the terminal are not forwarded. The host already gets them, and a second Ctrl-C would make most
        // hosts quit.
        let sent = signals.wait().filter(|origin| {
            origin.signal != libc::SIGCHLD && (origin.process.is_some() || origin.signal == libc::SIGHUP)
        });
        for signal in sent.filter_map(|origin| Signal::from_named_raw(origin.signal)) {
            // The host may have just exited.
            let _ = kill_process(Pid::from_child(&child), signal);
        }
    }
}

#[cfg(not(unix))]
pub fn run(command: &mut Command) -> io::Result<u8> {
    // The console sends Ctrl-C to the host as well. We keep running, so that we can clean up after it.
    signal_hook::flag::register(signal_hook::consts::SIGINT, std::sync::Arc::default())?;
    Ok(command.status()?.code().map_or(1, |code| u8::try_from(code).unwrap_or(1)))
}
