//! This module implements `inforce mcp`.

use std::path::Path;

use super::Exit;
use crate::base::Result;
use crate::query::Site;

/// Run an MCP server that lets agents search and read the rules
///
/// The server talks over stdio, and has the tools `search`, `list`, `show` and `resolve`.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  inforce install --mcp   Register this server in every host")]
pub struct Mcp {}

impl Mcp {
    /// `folder` is the value of `-C`.
    pub fn run(self, site: &Site, folder: &Path) -> Result<Exit> {
        let follows_client = folder == Path::new(".");
        crate::mcp::serve(site.clone(), follows_client).map(|()| Exit::Fine)
    }
}
