//! `inforce mcp`.

use std::path::Path;

use super::Exit;
use crate::base::Result;
use crate::query::Site;

/// Serve `search`, `list`, `show` and `resolve` to an agent over stdio
#[derive(clap::Args)]
#[command(after_help = "Example:\n  inforce install --mcp     Registers this server in every host")]
pub struct Mcp {}

impl Mcp {
    /// `folder` is the value of `-C`.
    pub fn run(self, site: &Site, folder: &Path) -> Result<Exit> {
        let follows_client = folder == Path::new(".");
        crate::mcp::serve(site.clone(), follows_client).map(|()| Exit::Fine)
    }
}
