//! Makes each skill visible to each host, and keeps a manual one manual.
//!
//! All is worked out before anything is written, from the skills as they would be without our own
//! links. So a second run plans the same links, and whichever of ours it does not plan is stale.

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
    /// One user's switches do not count, since the links are for everyone.
    pub fn plan(site: &Site) -> Result<Self> {
        let project_name = site.project_name.clone();
        let request = Request { everything: true, skills: true, project_name, ..Request::default() };
        let stack = Stack::load(&site.project, &site.user, &request).checked()?;
        Ok(Planner::new(&stack, Manifest::load(&site.project.root)?).plan())
    }
}
