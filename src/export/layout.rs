//! Decides which file holds each rule, and which file points to it.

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
use crate::base::{Error, Result, User, files};
use crate::hosts::recipients::{self, Recipient};
use crate::repo::RepoPath;
use crate::rules::copy::Part;
use crate::rules::{Agents, Rule, When};
use crate::stack::{Stack, relink};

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
    /// These files hold the rule's text.
    pub copies: Vec<RepoPath>,
    /// These files say when to read the rule.
    pub listed_in: Vec<RepoPath>,
    /// These hosts do not load the rule by themselves, and see only the line that points to it.
    pub listed_for: Vec<&'static str>,
    /// These hosts cannot load the rule when it applies, so they get its short text at the start of a session.
    pub inline_for: Vec<&'static str>,
}

/// A repeat lists the rules that one host gets from several files.
#[derive(Debug, Serialize)]
pub struct Repeat {
    pub host: &'static str,
    pub files: Vec<RepoPath>,
    pub rules: Vec<String>,
    /// For these rules, the host gets only the line that points to them twice.
    pub listed: Vec<String>,
}

/// This is what goes into one file.
struct Content<'a> {
    shell: Shell,
    /// These hosts load the file at the start of a session.
    readers: Names,
    libraries: Vec<Option<&'a str>>,
    copies: Vec<Part>,
    pointers: Vec<String>,
}

struct Planner<'a> {
    stack: &'a Stack,
    hosts: Names,
    /// These hosts already have copies.
    earlier_hosts: Names,
    /// These files are loaded at the start of a session.
    always: Vec<Way>,
    /// These start files cannot be used. Each is paired with the file that it would hide.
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
            stack,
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

        // This user's personal files must not change the choice, because every teammate has to get the same result.
        // They can only stop the export.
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
    /// Decides where one rule goes. `own_ways` are the files that could hold this rule alone.
    fn place(&mut self, source: &Source<'a>, name: &str, own_ways: &[Way]) -> Result<()> {
        let rule = source.rule;
        let wanted: Names = self.hosts.iter().copied().filter(|host| recipients::is_for(rule, host)).collect();
        if wanted.is_empty() {
            return Ok(());
        }
        let is_always_on = is_always_on(rule);
        let is_short = is_short(source);
        let mut holders = Vec::new();
        if is_always_on {
            holders = self.at_start(rule, &wanted)?;
        } else if rule.when() != When::Commands || (needs_a_copy(source) && !is_short) {
            holders =
                choose::fewest(own_ways, &wanted, |host| recipients::is_for(rule, host)).into_iter().cloned().collect();
        }
        for repeat in self.repeats_among(&holders) {
            self.layout.repeats[repeat].rules.push(rule.id.clone());
        }
        self.layout.warnings.extend(notes::on_strays(rule, &holders));

        let loads_it = |host: &&str| holders.iter().any(|way| way.readers.contains(host));
        let without: Names = wanted.iter().copied().filter(|host| !loads_it(host)).collect();
        if holders.is_empty() && needs_a_copy(source) && !is_short {
            holders.push(Way::new(Shell::spare(name), None, Names::new()));
        }
        for way in &holders {
            let readers = if is_always_on { way.readers.clone() } else { Names::new() };
            self.copy(source, &way.shell, readers);
        }

        // No host loads a rule before a command.
        let has_commands = !is_always_on && !rule.commands.is_empty();
        let lists = self.at_start(rule, if has_commands { &wanted } else { &without })?;
        let mut exported = Exported {
            id: rule.id.clone(),
            source: rule.origin.source.clone(),
            when: rule.when(),
            copies: holders.iter().map(|way| way.shell.path.clone()).collect(),
            listed_in: Vec::new(),
            listed_for: Vec::new(),
            inline_for: Vec::new(),
        };
        if is_short {
            self.write_inline(source, &lists, &holders);
            exported.copies.extend(lists.into_iter().map(|way| way.shell.path));
            exported.inline_for.extend(without);
        } else {
            self.write_pointers(source, &lists, &holders);
            exported.listed_in.extend(lists.into_iter().map(|way| way.shell.path));
            exported.listed_for.extend(without);
        }
        self.layout.rules.push(exported);

        if let Some(library) = source.library
            && !self.layout.libraries.iter().any(|named| named == library)
        {
            self.layout.libraries.push(library.to_owned());
        }
        Ok(())
    }

    fn copy(&mut self, source: &Source<'a>, shell: &Shell, readers: Names) {
        let stack = self.stack;
        let file = files::resolve(&shell.path.under(&stack.project.root));
        let parts = words::copies(source, |rule| relink::text_for(stack, rule, &file));
        self.content(shell, readers, source).copies.extend(parts);
    }

    /// Puts a short rule's text into the start files, where a longer rule would get a line that points to it.
    fn write_inline(&mut self, source: &Source<'a>, start_files: &[Way], holders: &[Way]) {
        for way in start_files {
            self.copy(source, &way.shell, way.readers.clone());
        }
        if start_files.is_empty() {
            return;
        }
        // A host that also has the rule's own file gets it twice. Naming only the folder gives all such rules one entry.
        let by_folder = |way: &Way| Way { shell: Shell { path: way.shell.path.parent(), front: None }, ..way.clone() };
        let all: Vec<Way> = start_files.iter().cloned().chain(holders.iter().map(by_folder)).collect();
        for repeat in self.repeats_among(&all) {
            self.layout.repeats[repeat].rules.push(source.rule.id.clone());
        }
    }

    fn write_pointers(&mut self, source: &Source<'a>, start_files: &[Way], holders: &[Way]) {
        let rule = source.rule;
        for repeat in self.repeats_among(start_files) {
            self.layout.repeats[repeat].listed.push(rule.id.clone());
        }
        let file = holders.first().map(|way| &way.shell.path).or(rule.origin.path.as_ref());
        for way in start_files {
            let pointer = file.map(|file| words::pointer(rule, file));
            self.content(&way.shell, way.readers.clone(), source).pointers.extend(pointer);
        }
    }

    /// Returns the files that deliver text to all the `wanted` hosts at the start of a session.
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

    /// For each host that reads several of these files, returns the index of its entry in the list of repeats.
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

/// Checks whether a rule for paths or commands is so short that reading its file would cost more than inlining its
/// text.
fn is_short(source: &Source<'_>) -> bool {
    let rule = source.rule;
    let has_a_moment = matches!(rule.when(), When::Paths | When::Commands) && rule.agents != Agents::Subagents;
    has_a_moment && source.imports.is_empty() && (rule.is_short() || rule.text.is_empty())
}

/// Checks whether a rule needs a copy, because pointing a model at the rule's own file is not enough.
fn needs_a_copy(source: &Source<'_>) -> bool {
    source.library.is_some() || !source.imports.is_empty()
}
