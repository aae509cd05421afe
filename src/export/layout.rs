//! Decides which file holds which rule, and which file tells of it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::carrier::Shell;
use super::change::Draft;
use super::choose::{self, Names, Way};
use super::notes::{self, Hidden};
use super::present::Present;
use super::sources::Source;
use super::trial::{Files, Trial};
use super::{ways, words};
use crate::base::{Error, Result, User};
use crate::hosts::recipients::{self, Recipient};
use crate::repo::RepoPath;
use crate::rules::copy::Part;
use crate::rules::{Agents, Rule, When};
use crate::stack::Stack;

#[derive(Default)]
pub struct Layout {
    pub drafts: Vec<Draft>,
    pub libraries: Vec<String>,
    pub rules: Vec<Exported>,
    pub repeats: Vec<Repeat>,
    pub warnings: Vec<Error>,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub id: String,
    pub source: String,
    pub when: When,
    /// The files that hold its text.
    pub copies: Vec<RepoPath>,
    /// The files that say when to read it.
    pub listed_in: Vec<RepoPath>,
    /// The hosts that do not load it by themselves, and have only that list.
    pub listed_for: Vec<&'static str>,
}

/// Rules that one host gets from several files.
#[derive(Debug, Serialize)]
pub struct Repeat {
    pub host: &'static str,
    pub files: Vec<RepoPath>,
    pub rules: Vec<String>,
    /// Rules of which it gets twice only the line that says when to read them.
    pub listed: Vec<String>,
}

/// What goes into one file.
struct Content<'a> {
    shell: Shell,
    /// Those that load it at their start.
    readers: Names,
    libraries: Vec<Option<&'a str>>,
    copies: Vec<Part>,
    pointers: Vec<String>,
}

struct Planner<'a> {
    hosts: Names,
    /// Those that have copies already.
    earlier_hosts: Names,
    /// The files that are loaded at the start.
    always: Vec<Way>,
    /// Those that cannot be used, each with what it would hide.
    hiding: Vec<(Way, Hidden)>,
    contents: BTreeMap<RepoPath, Content<'a>>,
    layout: Layout,
}

impl Layout {
    pub fn new(
        stack: &Stack,
        user: &User,
        present: &Present,
        sources: &[Source<'_>],
        hosts: &[&'static Recipient],
    ) -> Result<Self> {
        if sources.is_empty() {
            return Ok(Self::default());
        }
        let is_new = |shell: &Shell| shell.front.is_none() && !shell.path.under(&stack.project.root).exists();
        let clone = Trial::new(stack, user, present, Files::Shared)?;
        let mut planner = Planner {
            hosts: hosts.iter().map(|host| host.name).collect(),
            earlier_hosts: present.hosts()?.into_iter().map(|host| host.name).collect(),
            always: Vec::new(),
            hiding: Vec::new(),
            contents: BTreeMap::new(),
            layout: Self::default(),
        };
        for way in ways::always(&clone)? {
            let hidden = if is_new(&way.shell) { notes::hidden_by(&way.shell, &clone, stack)? } else { None };
            match hidden {
                Some(hidden) => planner.hiding.push((way, hidden)),
                None => planner.always.push(way),
            }
        }

        let names = ways::file_names(sources);
        let own_ways = ways::own(&clone, sources, &names)?;
        for ((source, name), ways) in sources.iter().zip(&names).zip(&own_ways) {
            planner.place(source, name, ways)?;
        }

        // This user's own files must not change the choice, which every teammate has to come to. They can stop it.
        let here = Trial::new(stack, user, present, Files::All)?;
        for content in planner.contents.values().filter(|content| is_new(&content.shell)) {
            if let Some(hidden) = notes::hidden_by(&content.shell, &here, stack)? {
                return Err(notes::would_hide("the export", &content.shell.path, &hidden, ""));
            }
        }

        let mut layout = planner.layout;
        let mut readers = Vec::new();
        for content in planner.contents.into_values() {
            readers.push(&content.readers & &planner.hosts);
            layout.drafts.push(content.draft());
        }
        layout.warnings.extend(notes::on_arrival(&layout.drafts, &readers, &here, stack)?);
        layout.warnings.extend(notes::on_ignored(&layout.drafts, stack, user));
        Ok(layout)
    }
}

impl<'a> Planner<'a> {
    /// `own_ways` are the files that would hold this rule alone.
    fn place(&mut self, source: &Source<'a>, name: &str, own_ways: &[Way]) -> Result<()> {
        let rule = source.rule;
        let wanted: Names = self.hosts.iter().copied().filter(|host| recipients::is_for(rule, host)).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let is_always_on = is_always_on(rule);
        let mut holders = Vec::new();
        if is_always_on {
            holders = self.at_start(rule, &wanted)?;
        } else if rule.when() != When::Commands || needs_a_copy(source) {
            holders =
                choose::fewest(own_ways, &wanted, |host| recipients::is_for(rule, host)).into_iter().cloned().collect();
        }
        for repeat in self.repeats_among(&holders) {
            self.layout.repeats[repeat].rules.push(rule.id.clone());
        }
        self.layout.warnings.extend(notes::on_strays(rule, &holders));

        let loads_it = |host: &&str| holders.iter().any(|way| way.readers.contains(host));
        let without: Names = wanted.iter().copied().filter(|host| !loads_it(host)).collect();
        if holders.is_empty() && needs_a_copy(source) {
            holders.push(Way::new(Shell::spare(name), None, Names::new()));
        }
        for way in &holders {
            let readers = if is_always_on { way.readers.clone() } else { Names::new() };
            self.content(&way.shell, readers, source).copies.extend(words::copies(source));
        }

        // No host loads a rule before a command.
        let has_commands = !is_always_on && !rule.checks.commands.is_empty();
        let lists = self.at_start(rule, if has_commands { &wanted } else { &without })?;
        for repeat in self.repeats_among(&lists) {
            self.layout.repeats[repeat].listed.push(rule.id.clone());
        }
        let file = holders.first().map(|way| &way.shell.path).or(rule.origin.path.as_ref());
        for way in &lists {
            let pointer = file.map(|file| words::pointer(rule, file));
            self.content(&way.shell, way.readers.clone(), source).pointers.extend(pointer);
        }

        if let Some(library) = source.library
            && !self.layout.libraries.iter().any(|named| named == library)
        {
            self.layout.libraries.push(library.to_owned());
        }
        self.layout.rules.push(Exported {
            id: rule.id.clone(),
            source: rule.origin.source.clone(),
            when: rule.when(),
            copies: holders.into_iter().map(|way| way.shell.path).collect(),
            listed_in: lists.into_iter().map(|way| way.shell.path).collect(),
            listed_for: without.into_iter().collect(),
        });
        Ok(())
    }

    /// The files that bring words to all these hosts at their start.
    fn at_start(&self, rule: &Rule, wanted: &Names) -> Result<Vec<Way>> {
        let chosen = choose::fewest(&self.always, wanted, |host| recipients::is_for(rule, host));
        let is_missed = |host: &&&str| !chosen.iter().any(|way| way.readers.contains(**host));
        let Some(missed) = wanted.iter().find(is_missed) else { return Ok(chosen.into_iter().cloned().collect()) };
        let reached: Names = self.always.iter().flat_map(|way| &way.readers & &self.hosts).collect();
        let way_out = notes::without(missed, &self.earlier_hosts, &reached);
        Err(match self.hiding.iter().find(|(way, _)| way.readers.contains(missed)) {
            Some((way, hidden)) => notes::would_hide(&recipients::title(missed), &way.shell.path, hidden, &way_out),
            None => notes::unreachable(missed, &way_out),
        })
    }

    fn content(&mut self, shell: &Shell, readers: Names, source: &Source<'a>) -> &mut Content<'a> {
        let new = || Content {
            shell: shell.clone(),
            readers,
            libraries: Vec::new(),
            copies: Vec::new(),
            pointers: Vec::new(),
        };
        let content = self.contents.entry(shell.path.clone()).or_insert_with(new);
        if !content.libraries.contains(&source.library) {
            content.libraries.push(source.library);
        }
        content
    }

    /// For each host that reads several of these files, the index of its entry among the repeats.
    fn repeats_among(&mut self, ways: &[Way]) -> Vec<usize> {
        let mut found = Vec::new();
        for host in &self.hosts {
            let files: Vec<RepoPath> = ways.iter().flat_map(|way| way.files_read_by(host)).collect();
            if files.len() < 2 {
                continue;
            }
            let repeats = &mut self.layout.repeats;
            let known = repeats.iter().position(|repeat| repeat.host == *host && repeat.files == files);
            found.push(known.unwrap_or(repeats.len()));
            if known.is_none() {
                repeats.push(Repeat { host, files, rules: Vec::new(), listed: Vec::new() });
            }
        }
        found
    }
}

impl Content<'_> {
    fn draft(self) -> Draft {
        let mut parts = vec![words::introduction(&self.libraries)];
        // The list is short, so it stands where a host's cap is least likely to cut it.
        if !self.pointers.is_empty() {
            parts.push(words::list(&self.pointers));
        }
        parts.extend(self.copies);
        Draft { shell: self.shell, parts }
    }
}

/// A rule for subagents must not reach the main agent, which loads every start file.
fn is_always_on(rule: &Rule) -> bool {
    rule.when() == When::Always && rule.agents != Agents::Subagents
}

/// Whether a model cannot simply be sent to the rule's own file.
fn needs_a_copy(source: &Source<'_>) -> bool {
    source.library.is_some() || !source.imports.is_empty()
}
