//! These tests put libraries in force for a whole machine, and use them as an unprivileged user.
//!
//! No variable moves a machine's folders. So each test starts itself again as root, in private mount and network
//! namespaces with a scratch `/etc` and `/var/lib`.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod fleet;
mod forced;
mod lifts;
mod machine;
mod ownership;
mod reach;
mod updates;
