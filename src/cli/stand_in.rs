//! This module implements `inforce stand-in`, which the probe starts for each scripted session.

use std::path::PathBuf;

use super::Exit;
use crate::base::Result;
use crate::probe::supervisor;

#[derive(clap::Args)]
pub struct StandIn {
    #[arg(value_name = "FOLDER")]
    scratch: PathBuf,
}

impl StandIn {
    pub fn run(self) -> Result<Exit> {
        supervisor::supervise(&self.scratch).map(|()| Exit::Fine)
    }
}
