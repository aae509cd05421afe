//! Finds what a shell line reads and writes, following `cd`. Best effort: it runs nothing, so it
//! cannot see into a script, an interpreter, or a variable that the line does not set.

mod limits;
mod programs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use brush_parser::ParserOptions;
use brush_parser::ast::{
    AndOr, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, Pipeline, SimpleCommand, Word,
};
use brush_parser::word::{self, Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource};

pub use limits::{MAX_NESTING, NOT_POSIX};

use super::Use;

/// Bounds the commands that we look at, those of a loop counted for each round.
const MAX_COMMANDS: usize = 10_000;

/// Stands for the part of a word that only a running shell could know.
const UNKNOWN: char = '\0';

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub uses: Vec<Use>,
    pub own_commands: Vec<Vec<String>>,
    /// The whole line is one `cat FILE` or `sed -n RANGE FILE`.
    pub only_prints: bool,
    /// Why some of the line was only skimmed for paths.
    pub skimmed: Option<&'static str>,
}

pub fn effects(line: &str, folder: &Path, home: Option<&Path>) -> Effects {
    let variables = home.map(|home| ("HOME".to_owned(), home.display().to_string())).into_iter().collect();
    let mut shell = Shell {
        folder: Some(folder.to_owned()),
        earlier: Vec::new(),
        variables,
        depth: 0,
        commands: 0,
        found: Effects::default(),
    };
    shell.line(line);
    let words: Vec<&str> = line.split_whitespace().take(5).collect();
    let is_print = matches!(words[..], ["cat", file] | ["sed", "-n", _, file] if !file.starts_with('-'));
    shell.found.only_prints = is_print && !line.contains(['|', ';', '&', '<', '>', '$', '`', '*', '?', '{', '~', '\n']);
    shell.found
}

struct Shell {
    /// `None` after a `cd` that we cannot follow.
    folder: Option<PathBuf>,
    earlier: Vec<Option<PathBuf>>,
    variables: HashMap<String, String>,
    depth: usize,
    commands: usize,
    found: Effects,
}

impl Shell {
    fn line(&mut self, line: &str) {
        self.depth += 1;
        match limits::parse(line, self.depth) {
            Ok(program) => program.complete_commands.iter().for_each(|list| self.list(list)),
            Err(cause) => self.skim(line, cause),
        }
        self.depth -= 1;
    }

    /// Splits at the operators and at white space, for a line that the parser cannot or may not take.
    fn skim(&mut self, line: &str, cause: &'static str) {
        self.found.skimmed = Some(cause);
        for part in line
            .split(['\n', ';', '|', '&', '(', ')', '`', '{', '}'])
            .filter(|part| !part.trim().is_empty())
            .take(MAX_COMMANDS)
        {
            let words = |text: &str| {
                text.split_whitespace()
                    .take(100)
                    .map(|word| word.trim_matches(['"', '\'']).to_owned())
                    .collect::<Vec<_>>()
            };
            let mut sides = part.split('>');
            let command = words(sides.next().unwrap_or_default());
            sides
                .filter_map(|target| words(target).into_iter().next())
                .take(100)
                .for_each(|target| self.add(Use::Write, &target));
            if self.depth <= MAX_NESTING {
                self.run(&command, "");
            }
        }
    }

    fn path(&self, word: &str) -> Option<PathBuf> {
        if word.is_empty()
            || word == "-"
            || word.len() > 4096
            || word.contains('\n')
            || word.starts_with("/dev/")
            || word.starts_with(UNKNOWN)
        {
            return None;
        }
        // `db/$name.sql` is somewhere in `db`, and that is enough for a rule.
        let word = word.replace(UNKNOWN, "unknown");
        Some(PathBuf::from(&word)).filter(|path| path.is_absolute()).or_else(|| Some(self.folder.as_ref()?.join(&word)))
    }

    fn add(&mut self, how: fn(PathBuf) -> Use, word: &str) {
        self.found.uses.extend(self.path(word).map(how));
    }

    fn apart(&mut self, work: impl FnOnce(&mut Self)) {
        let folder = self.folder.clone();
        work(self);
        self.folder = folder;
    }

    fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            self.pipeline(&item.0.first);
            for AndOr::And(pipeline) | AndOr::Or(pipeline) in &item.0.additional {
                self.pipeline(pipeline);
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        let mut input = String::new();
        for command in &pipeline.seq {
            match pipeline.seq.len() {
                1 => self.command(command, &mut input),
                _ => self.apart(|shell| shell.command(command, &mut input)),
            }
        }
    }

    /// `input` is the here-document that this command, or one before it in the pipe, was given.
    fn command(&mut self, command: &Command, input: &mut String) {
        self.commands += 1;
        match command {
            _ if self.commands > MAX_COMMANDS => self.found.skimmed = Some("it has more than 10,000 commands"),
            Command::Simple(simple) => self.simple(simple, input),
            Command::Compound(compound, redirects) => {
                redirects.iter().flat_map(|list| &list.0).for_each(|redirect| self.redirect(redirect, input));
                self.compound(compound);
            }
            Command::Function(function) => self.apart(|shell| shell.compound(&function.body.0)),
            Command::ExtendedTest(..) => {}
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.apart(|shell| shell.list(&subshell.list)),
            CompoundCommand::ForClause(clause) => {
                let values: Vec<String> = clause.values.iter().flatten().map(|word| self.word(word)).collect();
                for value in values.into_iter().chain(clause.values.is_none().then(|| UNKNOWN.to_string())) {
                    self.variables.insert(clause.variable_name.clone(), value);
                    if self.commands <= MAX_COMMANDS {
                        self.apart(|shell| shell.list(&clause.body.list));
                    }
                }
            }
            CompoundCommand::ArithmeticForClause(clause) => self.list(&clause.body.list),
            CompoundCommand::CaseClause(clause) => {
                clause.cases.iter().filter_map(|case| case.cmd.as_ref()).for_each(|list| self.list(list))
            }
            CompoundCommand::IfClause(clause) => {
                let others =
                    clause.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then].into_iter().chain(others).for_each(|list| self.list(list));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.list(&clause.0);
                self.list(&clause.1.list);
            }
            CompoundCommand::Coprocess(coprocess) => self.command(&coprocess.body, &mut String::new()),
            CompoundCommand::Arithmetic(_) => {}
        }
    }

    fn simple(&mut self, simple: &SimpleCommand, input: &mut String) {
        let mut words: Vec<String> = simple.word_or_name.iter().map(|name| self.word(name)).collect();
        let before = simple.prefix.iter().flat_map(|prefix| &prefix.0).map(|item| (item, false));
        for (item, is_argument) in
            before.chain(simple.suffix.iter().flat_map(|suffix| &suffix.0).map(|item| (item, true)))
        {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, input),
                Item::ProcessSubstitution(_, subshell) => self.apart(|shell| shell.list(&subshell.list)),
                Item::Word(word) => words.push(self.word(word)),
                Item::AssignmentWord(assignment, word) => {
                    let text = self.word(word);
                    let sets = words.is_empty() || matches!(words[0].as_str(), "export" | "local" | "declare");
                    if let (true, AssignmentName::VariableName(name), AssignmentValue::Scalar(_)) =
                        (sets, &assignment.name, &assignment.value)
                    {
                        self.variables
                            .insert(name.clone(), text.split_once('=').map_or("", |(_, value)| value).to_owned());
                    }
                    words.extend(is_argument.then_some(text));
                }
            }
        }
        self.run(&words, input);
    }

    fn redirect(&mut self, redirect: &IoRedirect, input: &mut String) {
        let (how, word): (fn(PathBuf) -> Use, _) = match redirect {
            IoRedirect::HereDocument(_, document) => return input.clone_from(&document.doc.value),
            IoRedirect::HereString(_, word) => return *input = self.word(word),
            IoRedirect::File(_, _, IoFileRedirectTarget::ProcessSubstitution(_, subshell)) => {
                return self.apart(|shell| shell.list(&subshell.list));
            }
            IoRedirect::File(_, IoFileRedirectKind::Read, IoFileRedirectTarget::Filename(word)) => (Use::Read, word),
            IoRedirect::File(_, _, IoFileRedirectTarget::Filename(word)) | IoRedirect::OutputAndError(word, _) => {
                (Use::Write, word)
            }
            IoRedirect::File(_, IoFileRedirectKind::DuplicateOutput, IoFileRedirectTarget::Duplicate(word))
                if !word.value.starts_with(|c: char| c.is_ascii_digit() || c == '-') =>
            {
                (Use::Write, word)
            }
            IoRedirect::File(..) => return,
        };
        let target = self.word(word);
        self.add(how, &target);
    }

    /// A word without its quotes. Commands inside it are looked at on the way.
    fn word(&mut self, word: &Word) -> String {
        let written = word.value.as_str();
        if !written.contains(['"', '\'', '\\', '$', '`', '~']) {
            return written.to_owned();
        }
        let pieces = Some(written)
            .filter(|written| limits::is_modest(written))
            .and_then(|written| word::parse(written, &ParserOptions::default()).ok());
        pieces.map_or_else(|| UNKNOWN.to_string(), |pieces| self.pieces(&pieces))
    }

    fn pieces(&mut self, pieces: &[WordPieceWithSource]) -> String {
        let mut text = String::new();
        for piece in pieces {
            let known = match &piece.piece {
                WordPiece::Text(plain) | WordPiece::SingleQuotedText(plain) | WordPiece::AnsiCQuotedText(plain) => {
                    Some(plain.clone())
                }
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    Some(self.pieces(inner))
                }
                WordPiece::EscapeSequence(escape) => escape.strip_prefix('\\').map(str::to_owned),
                WordPiece::TildeExpansion(TildeExpr::Home) => self.variable("HOME"),
                WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                    parameter: Parameter::Named(name), ..
                }) => self.variable(name),
                WordPiece::CommandSubstitution(line) | WordPiece::BackquotedCommandSubstitution(line) => {
                    self.apart(|shell| shell.line(line));
                    self.variable("PWD").filter(|_| line.trim() == "pwd")
                }
                _ => None,
            };
            text += &known.unwrap_or_else(|| UNKNOWN.to_string());
        }
        text
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            "PWD" => self.folder.as_ref().map(|folder| folder.display().to_string()),
            _ => self.variables.get(name).filter(|value| value.len() <= 4096).cloned(),
        }
    }
}
