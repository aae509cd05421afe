//! These tests run the commands that work with hosts, with shell scripts in the hosts' place.

#[path = "../support/mod.rs"]
mod support;

#[allow(dead_code)]
#[path = "../hooks/session.rs"]
mod session;

mod help;
mod mcp;
mod probe;
mod receipts;
mod status;

// Shell scripts stand in for the hosts in all of these.
#[cfg(unix)]
mod review;
#[cfg(unix)]
mod run;

/// Waits for something that another process is about to do.
#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let happened = (0..3000).any(|_| {
        condition() || {
            std::thread::sleep(std::time::Duration::from_millis(10));
            false
        }
    });
    assert!(happened);
}
