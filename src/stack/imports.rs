//! Makes each imported file a rule of its own, with the scope of the rule that imports it.
//!
//! Hosts differ in which files they load. For example, Codex loads `AGENTS.md` and none of its imports. With one rule
//! for each file, our model of a host can say exactly which files still have to be sent.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::exclude::Barred;
use super::reader::{Bounds, Reader};
use crate::base::files;
use crate::rules::formats::{self, plain};
use crate::rules::imports::{self, Token};
use crate::rules::{Code, Fault, Origin, Rule};

/// This limit exceeds that of every host. Copilot CLI 1.0 follows imports the deepest, to 8 levels.
const MAX_DEPTH: usize = 10;
/// One rule file may import this many files, including indirect imports.
const MAX_IMPORTS: usize = 500;

/// Follows the imports of the rule that the reader kept last.
pub fn follow_last(reader: &mut Reader<'_>, bounds: Bounds<'_>) {
    let top = reader.rules.len() - 1;
    let rule = &reader.rules[top];
    let format = rule.origin.format;
    if !format.is_skill() && (format.has_references || rule.text.contains('@')) {
        let met = HashSet::from([rule.origin.file.clone()]);
        Imports { reader, bounds, met }.follow(top);
    }
}

/// This follows the imports of one rule file. An importer is identified by its index in the reader's rules.
struct Imports<'r, 'a> {
    reader: &'r mut Reader<'a>,
    bounds: Bounds<'r>,
    met: HashSet<PathBuf>,
}

impl Imports<'_, '_> {
    fn follow(&mut self, importer: usize) {
        let rule = &self.reader.rules[importer];
        let named = imports::in_prose(&rule.text, self.named_by(rule), |(token, _)| token.offset);
        if let Some(offset) = imports::past_limit(&rule.text) {
            let message = "more than the limit of 10,000 words start with `@`, so no import after this one is read";
            let help = "move the imports to the top, or split the file";
            self.report(importer, offset, Fault::warning(Code::ImportLimit, message, help));
        }
        for (token, file) in named {
            let Err(fault) = self.import(importer, &token, &files::resolve(&file)) else { continue };
            let is_limit = fault.code == Code::ImportLimit;
            self.report(importer, token.offset, fault);
            if is_limit {
                return;
            }
        }
    }

    /// Returns each import with its file. An `@word` that names no file is plain text, but a reference always counts as
    /// an import.
    fn named_by(&self, rule: &Rule) -> Vec<(Token, PathBuf)> {
        let beside = rule.origin.file.parent().unwrap_or(Path::new(""));
        let mut named = Vec::new();
        for token in imports::tokens(&rule.text) {
            let file = self.reader.user.expand(&token.target, beside);
            if file.is_file() {
                named.push((token, file));
            }
        }
        if rule.origin.format.has_references {
            // Kiro resolves a reference from its workspace. People also write paths relative to the file, such as
            // `../../docs/a.md`.
            let workspace = rule.origin.folder.under(self.reader.exclusions.root);
            for token in imports::references(&rule.text) {
                let from_workspace = workspace.join(&token.target);
                let file = if from_workspace.is_file() { from_workspace } else { beside.join(&token.target) };
                named.push((token, file));
            }
            named.sort_by_key(|(token, _)| token.offset);
        }
        named
    }

    fn report(&mut self, importer: usize, offset: usize, fault: Fault) {
        let rule = &self.reader.rules[importer];
        let line = rule.line_at(offset);
        self.reader.faults.push(fault.in_file(&rule.origin.source).at_line(line));
    }

    fn import(&mut self, importer: usize, token: &Token, file: &Path) -> Result<(), Fault> {
        let about = |what: &str| format!("the import `{}` {what}", token.written());
        if token.is_reference && !file.is_file() {
            return Err(Fault::warning(
                Code::ImportMissing,
                about("names no file"),
                "write its path from the project's root",
            ));
        }
        let rule = &self.reader.rules[importer];
        let importers: Vec<Origin> = rule.importers.iter().chain([&rule.origin]).cloned().collect();
        if importers.iter().any(|above| above.file == file) {
            let message = about("leads back to a file that imports this one");
            return Err(Fault::warning(Code::ImportCycle, message, "remove it; each file arrives once"));
        }
        if self.met.contains(file) {
            return Ok(());
        }
        if importers.len() > MAX_DEPTH || self.met.len() > MAX_IMPORTS {
            let limit = format!("passes the limit of {MAX_DEPTH} levels or {MAX_IMPORTS} files");
            let message = about(&format!("{limit}, so it and those after it are not read"));
            return Err(Fault::error(Code::ImportLimit, message, "import fewer files"));
        }
        let (source, path) = self
            .reader
            .admit(&rule.origin.file, file, self.bounds)
            .map_err(|barred| not_read(barred, about(&format!("{}, so it is not read", barred.cause())), rule))?;
        self.met.insert(file.to_owned());
        if path.as_ref().is_some_and(|path| self.reader.exclusions.lists(path)) {
            return Ok(());
        }
        let origin = Origin {
            source: source.clone(),
            file: file.to_owned(),
            path,
            format: &plain::OTHER,
            ..rule.origin.clone()
        };
        let Some(text) = self.reader.text_of(file, &source) else { return Ok(()) };
        let Some(imported) = formats::read(source, origin, &text, &mut self.reader.faults) else { return Ok(()) };
        let imported = Rule { importers, ..applying_as(&self.reader.rules[importer], imported) };
        let Some(imported) = self.reader.without_copies(imported) else { return Ok(()) };
        self.reader.keep(imported);
        self.follow(self.reader.rules.len() - 1);
        Ok(())
    }
}

/// Makes an imported rule apply whenever its importer does. It does not inherit the importer's guard or checks.
fn applying_as(importer: &Rule, imported: Rule) -> Rule {
    Rule {
        mode: importer.mode,
        scope: importer.scope.clone(),
        status: importer.status.clone(),
        commands: importer.commands.clone(),
        check_keys: Vec::new(),
        exceptions: Vec::new(),
        is_final: importer.is_final,
        hosts: importer.hosts.clone(),
        agents: importer.agents,
        ..imported
    }
}

fn not_read(barred: Barred, message: String, importer: &Rule) -> Fault {
    let code = match barred {
        Barred::Outside => Code::ImportOutside,
        Barred::Ignored => Code::ImportIgnored,
    };
    let help = "to deliver it, list it under `include` and run `inforce allow`";
    // A personal file is written for one host, which follows the import by itself, so a warning is enough.
    if importer.origin.format.personal {
        Fault::warning(code, message, help)
    } else {
        Fault::error(code, message, help)
    }
}
