//! This module loads an event's session and context from the ledger.

use std::path::{Path, PathBuf};

use super::request::HookRequest;
use crate::delivery::{Context, Entry, MAIN, Session};
use crate::ledger::{Ledger, Store, Texts, history};
use crate::repo::Project;

#[derive(Default)]
pub struct Memory {
    pub session: Session,
    /// This is the context's name.
    pub name: String,
    pub context: Context,
    /// A new context may take over the start files of this one.
    pub parent: Option<Context>,
    /// State is stored in this folder. It is `None` if nothing can be stored.
    pub state: Option<PathBuf>,
    pub texts: Option<Texts>,
    /// This is the session that `inforce run` launched, so it has the text that was passed at launch.
    pub was_launched: bool,
}

impl Memory {
    pub fn recall(request: &HookRequest<'_>, store: &Store) -> Self {
        let event = &request.event;
        let ledger = &store.ledger;
        let session = ledger.session();
        let name = session.context_of(event);
        let mut context = ledger.context(&name);
        if let Some(is_same_start) = session.is_same_start(event) {
            context.is_fresh = is_same_start && context.is_open;
        }
        let parent = if context.is_open {
            None
        } else if name != MAIN {
            Some(ledger.context(MAIN))
        } else if event.follows_last {
            last_main_context(request, &ledger.path)
        } else {
            None
        };
        let was_launched = request.run.is_some_and(|run| run.enrol(&ledger.path));
        Self {
            session,
            name,
            context,
            parent,
            state: Some(store.state.clone()),
            texts: Some(store.texts.clone()),
            was_launched,
        }
    }

    /// Returns the entries of the context and of its parent.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::once(&self.context).chain(&self.parent).flat_map(|context| context.entries.values())
    }

    pub fn remembers(&self) -> bool {
        self.texts.is_some()
    }
}

/// Returns the main context of the previous session in the same project and host.
fn last_main_context(request: &HookRequest<'_>, own_ledger: &Path) -> Option<Context> {
    let sessions = history::of_project(request.user, &Project::find(&request.event.cwd).root);
    let last = sessions.into_iter().find(|past| past.host == request.host.name() && past.file != own_ledger)?;
    Some(Ledger::open(last.file).ok()?.context(MAIN))
}
