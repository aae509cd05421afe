//! This module is the command line. It has one file for each command, and does all printing.

mod allow;
mod check;
mod completions;
mod export;
mod fleet;
mod hook;
mod hosts;
mod install;
mod library;
mod list;
mod mcp;
mod out;
mod probe;
mod receipts;
mod report;
mod resolve;
mod rule;
mod run;
mod search;
mod show;
mod skills;
mod stand_in;
mod status;
mod switch;
mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::out::Out;
use crate::base::{Result, User};
use crate::query::Site;
use crate::repo::Project;

/// Send your project's rules to every coding agent, and check that they are followed
///
/// inforce reads the rule files that you already have, such as AGENTS.md, CLAUDE.md and .cursor/rules. A "host" is the
/// program that runs an agent, such as Claude Code or Codex. With no command, inforce runs `status`.
#[derive(Parser)]
#[command(
    name = "inforce",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  inforce install        Set up every host on this machine
  inforce                Show the status of this project
  inforce probe claude   Test which rules reach the model in Claude Code

Exit codes:
  0  Success
  1  The command found problems, or did not find what you asked for
  2  The command could not run"
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(
        short = 'C',
        value_name = "DIR",
        global = true,
        default_value = ".",
        hide_default_value = true,
        help_heading = "Global options"
    )]
    folder: PathBuf,
    /// Use the rules in a library's projects/NAME folder (overrides the `project` setting)
    #[arg(long, value_name = "NAME", global = true, help_heading = "Global options")]
    project: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Install(install::Install),
    Uninstall(install::Uninstall),
    Status(status::Status),
    Hosts(hosts::Hosts),
    List(list::List),
    Show(show::Show),
    Resolve(resolve::Resolve),
    Search(search::Search),
    Check(check::Check),
    Verify(verify::Verify),
    Probe(probe::Probe),
    #[command(subcommand)]
    Rule(rule::Rule),
    Switch(switch::Switch),
    #[command(subcommand)]
    Library(library::Library),
    Allow(allow::Allow),
    Run(run::Run),
    Review(run::Review),
    Receipts(receipts::Receipts),
    Report(report::Report),
    #[command(subcommand)]
    Skills(skills::Skills),
    Export(export::Export),
    Mcp(mcp::Mcp),
    Completions(completions::Completions),
    Hook(hook::Hook),
    #[command(hide = true)]
    StandIn(stand_in::StandIn),
}

/// This is the result of a command that was able to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Fine,
    /// The command has findings, or did not find what was asked for.
    Findings,
    /// The command failed, and has already printed the reason.
    Failed,
}

impl Exit {
    fn findings_if(condition: bool) -> Self {
        if condition { Self::Findings } else { Self::Fine }
    }
}

pub fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    // A hook must exit 0 on any arguments, and has no time to build the full argument parser.
    if let Some(words) = hook::words(&arguments) {
        hook::run(words);
        return ExitCode::SUCCESS;
    }
    let cli = Cli::parse();
    let mut out = Out::new(cli.json);
    let code = run(cli, &mut out).unwrap_or_else(|error| {
        out.error(&error);
        Exit::Failed as u8
    });
    out.flush();
    ExitCode::from(code)
}

fn run(cli: Cli, out: &mut Out) -> Result<u8> {
    // These need no project, so they also work where the current folder has been deleted.
    match &cli.command {
        Some(Command::Report(command)) if command.is_for_fleet() => {
            return Ok(command.run_for_fleet(&cli.folder, out)? as u8);
        }
        Some(Command::Receipts(command)) if command.machine => return Ok(command.export_machine(out)? as u8),
        _ => {}
    }
    let site = &Site { project: Project::open(&cli.folder)?, user: User::current(), project_name: cli.project };
    let exit = match cli.command.unwrap_or(Command::Status(status::Status { strict: false })) {
        Command::Install(command) => command.run(site, out),
        Command::Uninstall(command) => command.run(site, out),
        Command::Hosts(command) => command.run(out),
        Command::List(command) => command.run(site, out),
        Command::Show(command) => command.run(site, out),
        Command::Resolve(command) => command.run(site, out),
        Command::Search(command) => command.run(site, out),
        Command::Check(command) => command.run(site, out),
        Command::Verify(command) => command.run(site, out),
        Command::Status(command) => command.run(site, out),
        Command::Probe(command) => command.run(site, out),
        Command::StandIn(command) => command.run(),
        Command::Rule(command) => command.run(site, out),
        Command::Switch(command) => command.run(site, out),
        Command::Library(command) => command.run(site, out),
        Command::Allow(command) => command.run(site, out),
        Command::Run(command) => return command.run(site, out),
        Command::Review(command) => return command.run(site, out),
        Command::Receipts(command) => command.run(site, out),
        Command::Report(command) => command.run(site, out),
        Command::Mcp(command) => command.run(site, &cli.folder),
        Command::Skills(command) => command.run(site, out),
        Command::Export(command) => command.run(site, out),
        Command::Completions(command) => command.run(out),
        Command::Hook(command) => command.run(),
    };
    Ok(exit? as u8)
}

/// Returns the parser for a `HOST` argument, so that help and completions list the names.
fn host_names() -> impl clap::builder::TypedValueParser<Value = &'static crate::hosts::Host> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(crate::base::hosts::NAMES).try_map(|name| crate::hosts::named(&name))
}
