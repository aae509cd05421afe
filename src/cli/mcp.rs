//! `inforce mcp`.

use super::Exit;
use crate::base::Result;
use crate::query::Site;

/// Serve `search`, `list`, `show` and `resolve` to an agent over stdio
#[derive(clap::Args)]
#[command(after_help = "Example:\n  inforce install --mcp     Registers this server in every host")]
pub struct Mcp {}

impl Mcp {
    pub fn run(self, site: &Site) -> Result<Exit> {
        crate::mcp::serve(site.clone()).map(|()| Exit::Fine)
    }
}
