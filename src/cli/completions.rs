//! This module implements `inforce completions`.

use clap::CommandFactory;

use super::out::Out;
use super::{Cli, Exit};
use crate::base::Result;

/// Print a shell completion script
#[derive(clap::Args)]
#[command(after_help = "Example:\n  inforce completions fish > ~/.config/fish/completions/inforce.fish")]
pub struct Completions {
    /// The shell to print the script for
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, out: &mut Out) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "inforce", &mut script);
        out.line(String::from_utf8_lossy(&script));
        Ok(Exit::Fine)
    }
}
