//! Makes each skill visible to each host, and keeps manual skills manual.
//!
//! The whole plan is made before anything is written, and it ignores our own existing links. So a second run plans the
//! same links, and any link of ours that is not in the plan is stale.

mod manifest;
mod planner;
mod steps;

use self::manifest::Manifest;
use self::planner::Planner;
pub use self::steps::{Sync, SyncAction, SyncStep};
use crate::base::Result;
use crate::query::Site;
use crate::stack::{Request, Stack};

impl Sync {
    /// Plans a sync. It ignores the user's switches, because the links are shared with everyone.
    pub fn plan(site: &Site) -> Result<Self> {
        let project_name = site.project_name.clone();
        let request = Request { everything: true, skills: true, project_name, ..Request::default() };
        let stack = Stack::load(&site.project, &site.user, &request).checked()?;
        Ok(Planner::new(&stack, Manifest::load(&site.project.root)?).plan())
    }
}
