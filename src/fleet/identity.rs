//! This module names the machine and the user in what leaves the machine.

use crate::base::{Error, Result, User, user};

/// Host names are not unique in every company, so this variable can give another name, such as a serial number.
const MACHINE_VARIABLE: &str = "INFORCE_MACHINE";
/// A login shell, cron and Windows each set one of these.
const USER_VARIABLES: [&str; 3] = ["USER", "LOGNAME", "USERNAME"];

pub struct Identity {
    pub machine: String,
    pub user: String,
}

impl Identity {
    pub fn of(user: &User) -> Result<Self> {
        // A timer without a home folder would otherwise report a user who has done nothing.
        user::needed(user.state())?;
        let machine = user.variable(MACHINE_VARIABLE).or_else(|| hostname::get().ok());
        let Some(machine) = machine.filter(|name| !name.is_empty()) else {
            return Err(Error::new("this machine has no name").help(format!("set {MACHINE_VARIABLE}")));
        };
        let Some(name) = USER_VARIABLES.iter().find_map(|name| user.variable(name)).or_else(account_name) else {
            return Err(Error::new("this user has no name").help("set USER"));
        };
        Ok(Self { machine: machine.to_string_lossy().into_owned(), user: name.to_string_lossy().into_owned() })
    }
}

/// Returns the account's number if it has no name, as is common in a container.
#[cfg(unix)]
fn account_name() -> Option<std::ffi::OsString> {
    Some(uzers::get_effective_username().unwrap_or_else(|| uzers::get_effective_uid().to_string().into()))
}

#[cfg(not(unix))]
fn account_name() -> Option<std::ffi::OsString> {
    None
}
