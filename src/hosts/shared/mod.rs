//! This folder holds the machinery that serves every host. It knows no host by name.

pub mod hooks;
pub mod install;
pub mod loads;
pub mod plugin;
pub mod script;
pub mod skill_flags;
pub mod skill_flaws;
