//! Tries each carrier out, to learn which hosts would get a rule through it.

use std::collections::{BTreeSet, HashMap};

use super::carrier::{self, Shell};
use super::choose::Way;
use super::sources::Source;
use super::trial::{SAMPLE, Trial};
use super::{globs, words};
use crate::base::{Digest, Result};
use crate::repo::RepoPath;
use crate::rules::glob::Glob;
use crate::rules::{Agents, Rule, When, formats};

const MAX_NAME: usize = 80;

/// Returns the files that could hold always-on text.
pub fn always(trial: &Trial) -> Result<Vec<Way>> {
    let mut ways = Vec::new();
    for carrier in &carrier::ALL {
        let shell = carrier.always();
        let (readers, again) = trial.with(&[(&shell, SAMPLE)], || {
            let file = trial.resolve(&shell.path);
            (trial.readers_at_start().remove(&file).unwrap_or_default(), trial.second_readers(&file))
        })?;
        ways.push(Way { shell, owner: carrier.format.owner, readers, again });
    }
    Ok(ways)
}

/// For each rule that is not always on, returns the files that could hold that rule alone.
pub fn own(trial: &Trial, sources: &[Source<'_>], names: &[String]) -> Result<Vec<Vec<Way>>> {
    let mut ways = vec![Vec::new(); sources.len()];
    for carrier in &carrier::ALL {
        let shell_for = |rule: &Rule, name: &str| match rule.when() {
            _ if rule.agents == Agents::Subagents => None,
            When::Paths => carrier.scoped(name, &rule.scope),
            When::OnDemand | When::Commands => carrier.described(name, &words::description(rule)),
            When::Always | When::Manual => None,
        };
        let shells: Vec<(usize, Shell)> =
            (0..sources.len()).filter_map(|at| Some((at, shell_for(sources[at].rule, &names[at])?))).collect();
        let samples: Vec<(&Shell, &str)> = shells.iter().map(|(_, shell)| (shell, SAMPLE)).collect();
        trial.with(&samples, || {
            let at_start = trial.readers_at_start();
            // Such a rule must not become always-on, in any host.
            for (at, shell) in shells.iter().filter(|(_, shell)| !at_start.contains_key(&trial.resolve(&shell.path))) {
                let rule = sources[*at].rule;
                let readers = match rule.when() {
                    When::Paths => trial.readers_on_touch(&shell.path, &examples(rule)),
                    _ => trial.readers_on_demand(&shell.path),
                };
                ways[*at].push(Way::new(shell.clone(), carrier.format.owner, readers));
            }
        })?;
    }
    Ok(ways)
}

/// Generates example paths that a rule governs, for each of its globs.
fn examples(rule: &Rule) -> Vec<RepoPath> {
    let globs: Vec<Glob> = globs::covered(&rule.scope).iter().filter_map(|glob| Glob::new(glob).ok()).collect();
    let paths = globs.iter().flat_map(Glob::examples).filter_map(RepoPath::new);
    paths.filter(|path| rule.scope.governs(path, false)).collect()
}

/// Returns a file name for each rule that is unique and valid on every file system.
pub fn file_names(sources: &[Source<'_>]) -> Vec<String> {
    let plain = |source: &Source<'_>| {
        let key = source.rule.key();
        let whole = key.within.iter().chain([&key.id]).cloned().collect::<Vec<_>>().join("/").to_lowercase();
        let words = whole.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-").chars().take(MAX_NAME).collect::<String>()
    };
    let mut uses: HashMap<String, usize> = HashMap::new();
    for source in sources {
        *uses.entry(plain(source)).or_default() += 1;
    }
    // On a disk that ignores case, `claude.md` is a file that hosts load for its folder.
    let taken: BTreeSet<String> = formats::ALL
        .iter()
        .flat_map(|format| format.locations())
        .filter_map(|location| Some(location.strip_suffix(".md")?.to_lowercase()))
        .collect();
    let name = |source: &Source<'_>| {
        let name = plain(source);
        if uses[&name] == 1 && !name.is_empty() && !taken.contains(&name) {
            return name;
        }
        let digest = Digest::of(source.rule.key().to_string()).to_string();
        format!("{name}-{}", &digest[..8]).trim_start_matches('-').to_owned()
    };
    sources.iter().map(name).collect()
}
