//! `inforce check`.

use super::Exit;
use super::out::Out;
use crate::base::Result;
use crate::query::Site;

/// Find faults in the rule files
#[derive(clap::Args)]
pub struct Check {}

impl Check {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let stack = site.whole_stack()?;
        out.faults(&stack.faults);
        Ok(Exit::findings_if(stack.faults.iter().any(|fault| fault.is_error())))
    }
}
