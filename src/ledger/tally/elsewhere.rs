//! A session may start above several repositories, or write to one beside its own. If that one uses a library, the
//! fleet's record counts the work there. This module cuts that part out of a timeline.

use std::path::Path;

use super::timeline::{Conversation, Evidence, Happening, Timeline};
use crate::repo;
use crate::rules::Key;

/// Fills in each timeline of `timeline.elsewhere`. The keys must still contain their checkouts' paths.
pub fn fill_in(timeline: &mut Timeline) {
    for part in &mut timeline.elsewhere {
        part.host.clone_from(&timeline.host);
        part.session.clone_from(&timeline.session);
        part.started_at = timeline.started_at;
        part.updated_at = timeline.updated_at;
        for Conversation { context, events, .. } in &timeline.contexts {
            let events = events.iter().filter_map(|event| narrowed(event, &part.root)).collect();
            part.contexts.push(Conversation { context: context.clone(), events, ..Conversation::default() });
        }
    }
}

/// Returns what an event did in one checkout, with the keys that its rules would have in a session of its own.
fn narrowed(event: &Happening, root: &Path) -> Option<Happening> {
    let mut event = event.clone();
    event.rules.retain_mut(|arrival| make_local(&mut arrival.key, root));
    event.finding.take_if(|finding| !make_local(&mut finding.key, root));
    // Any reply may have carried a warning, so a rule's track record needs to know of them all.
    let is_kept = !event.rules.is_empty() || event.finding.is_some() || event.evidence == Some(Evidence::Sent);
    if is_kept { Some(event) } else { None }
}

/// Removes a checkout's path from a key. Returns false if the rule is another checkout's.
fn make_local(key: &mut Key, root: &Path) -> bool {
    let within = Path::new(key.within.as_deref().unwrap_or_default());
    let Ok(rest) = within.strip_prefix(root) else { return false };
    if within.ancestors().take_while(|folder| *folder != root).any(repo::is_checkout) {
        return false;
    }
    *key = Key::new(&key.id, rest.to_str().filter(|rest| !rest.is_empty()));
    true
}
