//! This module notes in a session's ledger what the fleet's record needs to know of it. A project without a library
//! gets no such note, and so stays out of that record.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;

use super::observe::Observed;
use super::request::HookRequest;
use crate::base::{Digest, User, files};
use crate::delivery::{EventKind, Fact, LibraryUse, Record, Relation, Session, SharedRule, Sharing, UsedLibrary};
use crate::repo;
use crate::rules::{Key, Rule, covers_a_remote};
use crate::stack::Stack;
use crate::stack::library::Library;

/// Returns what the ledger does not say yet. `records` are those of this call.
pub(super) fn facts(
    request: &HookRequest<'_>,
    session: &Session,
    observed: &[Observed],
    records: &[Record],
) -> Vec<Fact> {
    if session.sharing.is_empty() && observed.iter().all(|checkout| checkout.stack.libraries.is_empty()) {
        return Vec::new();
    }
    let mut facts = Vec::new();
    let mut keys: Vec<&Key> = records.iter().flat_map(keys_in).collect();
    let (foreign, own): (Vec<&Observed>, _) = observed.iter().partition(|other| other.relation == Relation::Foreign);
    for Observed { stack, .. } in foreign {
        let root = &stack.project.root;
        let is_there = |key: &mut &Key| key.within.as_ref().is_some_and(|within| Path::new(within).starts_with(root));
        let its_keys: Vec<&Key> = keys.extract_if(.., is_there).collect();
        // A repository that the session only reads is not noted.
        if !its_keys.is_empty() {
            facts.extend(of_repository(request, session, Some(root.clone()), &[stack], &its_keys));
        }
    }
    let stacks: Vec<&Stack> = own.iter().map(|checkout| &checkout.stack).collect();
    facts.extend(of_repository(request, session, None, &stacks, &keys));
    facts
}

/// Returns the news about one repository. `stacks` are those of its checkouts, and the first speaks for all.
fn of_repository(
    request: &HookRequest<'_>,
    session: &Session,
    elsewhere: Option<PathBuf>,
    stacks: &[&Stack],
    keys: &[&Key],
) -> Vec<Fact> {
    let nothing = Sharing::default();
    let known = session.sharing.get(&elsewhere).unwrap_or(&nothing);
    let libraries = used_libraries(stacks[0]);
    let mut facts = Vec::new();
    // Reading git's settings takes time, so we look for the remote only when it may be news.
    if libraries != known.library_use.libraries || matches!(request.event.kind, EventKind::Start(_)) {
        let library_use = of(stacks[0], request.user);
        if library_use != known.library_use {
            facts.push(Fact::Uses { elsewhere: elsewhere.clone(), library_use });
        }
    }
    if libraries.is_empty() {
        return facts;
    }

    let mut ids: BTreeSet<&str> = keys.iter().map(|key| key.id.as_str()).collect();
    for stack in stacks {
        for rule in stack.rules.iter().filter(|rule| rule.is_active()) {
            if ids.remove(rule.id.as_str())
                && let Some(shared) = as_shared(rule, stack)
                && known.rules.get(&rule.id) != Some(&shared)
            {
                facts.push(Fact::Shared { elsewhere: elsewhere.clone(), id: rule.id.clone(), rule: shared });
            }
        }
    }
    facts
}

/// Returns the keys of the rules that a record makes count.
fn keys_in(record: &Record) -> Vec<&Key> {
    match record {
        Record::Opened { start_files, kept, .. } => start_files.iter().chain(kept).map(|entry| &entry.key).collect(),
        Record::Standing(entries) => entries.iter().map(|entry| &entry.key).collect(),
        Record::Entered(entry) => vec![&entry.key],
        Record::Replied(receipt) => receipt.rules.iter().map(|sent| &sent.key).collect(),
        Record::Found(finding) => vec![&finding.key],
        _ => Vec::new(),
    }
}

pub fn of(stack: &Stack, user: &User) -> LibraryUse {
    let libraries = used_libraries(stack);
    if libraries.is_empty() {
        return LibraryUse::default();
    }
    let remotes = stack.project.git_folders().map(|git| repo::remotes(&git, user)).unwrap_or_default();
    // In a fork, `origin` is the user's own, and the company's repository is the remote that its library asks for.
    let patterns = || stack.libraries.iter().flat_map(|library| &library.managed).flat_map(|managed| &managed.remotes);
    let is_asked_for = |remote: &&String| patterns().any(|pattern| covers_a_remote(pattern, slice::from_ref(remote)));
    LibraryUse { repository: remotes.iter().find(is_asked_for).or(remotes.first()).cloned(), libraries }
}

fn used_libraries(stack: &Stack) -> Vec<UsedLibrary> {
    shared_libraries(stack).map(as_used).collect()
}

/// Leaves out the libraries that only the user lists, since those apply to personal projects too.
fn shared_libraries(stack: &Stack) -> impl Iterator<Item = &Library> {
    let is_shared =
        |library: &&Library| library.managed.is_some() || !library.entry.is_users || is_stand_in(library, stack);
    stack.libraries.iter().filter(is_shared)
}

/// Checks whether the user's own copy of a library is in force in place of one that the project lists.
fn is_stand_in(library: &Library, stack: &Stack) -> bool {
    let mut sources = stack.settings.libraries.iter().filter(|entry| !entry.is_users).map(|entry| &entry.source);
    let is_its_folder = |source: &str| library.folder == Some(files::resolve(&stack.project.root.join(source)));
    sources.any(|source| library.has_source(source) || is_its_folder(source))
}

pub fn as_used(library: &Library) -> UsedLibrary {
    UsedLibrary {
        name: name_of(&library.entry.source),
        git_ref: library.entry.git_ref.clone(),
        commit: library.commit.clone(),
        is_managed: library.managed.is_some(),
        is_in_force: library.folder.is_some(),
    }
}

/// Names a library by its remote. A library on this machine gets a hash of its source instead of its path.
pub fn name_of(source: &str) -> String {
    repo::remote_name(source).unwrap_or_else(|| format!("local-{:.8}", Digest::of(source).to_string()))
}

/// Returns `None` for a rule whose id must not leave the machine.
pub fn as_shared(rule: &Rule, stack: &Stack) -> Option<SharedRule> {
    if !rule.origin.format.has_ids || !rule.importers.is_empty() {
        return None;
    }
    let is_staged = rule.is_staged();
    if rule.origin.path.is_some() {
        return Some(SharedRule { library: None, is_staged });
    }
    let holds_it =
        |library: &&Library| library.folder.as_ref().is_some_and(|folder| rule.origin.file.starts_with(folder));
    let library = shared_libraries(stack).find(holds_it)?;
    Some(SharedRule { library: Some(name_of(&library.entry.source)), is_staged })
}
