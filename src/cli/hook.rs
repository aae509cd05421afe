//! This module implements `inforce hook`. It exits 0 whatever happens, and logs any failure for `status`.

use std::io::{IsTerminal, Read};

use super::Exit;
use crate::base::{Error, Result, User};
use crate::hook::{self, Arguments, MAX_PAYLOAD};
use crate::hosts;
use crate::ledger::failures;

/// Handle one hook event (hosts call this for you)
///
/// Reads the event as JSON from stdin and prints the reply. It always exits with 0, so that it cannot break a session.
/// `inforce status` shows the last failure.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  inforce hook claude < payload.json")]
pub struct Hook {
    /// The host that sends the event
    host: String,
    /// The event's name, for hosts that leave it out of the JSON
    event: Option<String>,
    /// Which part of the reply to print, for hosts that need a long reply split over several hooks
    #[arg(long, default_value = "1")]
    part: String,
}

impl Hook {
    pub fn run(self) -> Result<Exit> {
        let mut words = vec![self.host];
        words.extend(self.event);
        words.extend(["--part".to_owned(), self.part]);
        run(&words);
        Ok(Exit::Fine)
    }
}

/// Returns the arguments after `hook`, if that is the command and help was not requested.
pub fn words(arguments: &[String]) -> Option<&[String]> {
    let arguments = if arguments.first()? == "-C" { arguments.get(2..)? } else { arguments };
    let (command, words) = arguments.split_first()?;
    let wants_help = words.iter().any(|word| word == "--help" || word == "-h");
    if command == "hook" && !wants_help { Some(words) } else { None }
}

pub fn run(words: &[String]) {
    let named = words.first().cloned().unwrap_or_default();
    let host = named.clone();
    std::panic::set_hook(Box::new(move |panic| {
        failures::log(&User::current(), &host, &format!("inforce has a bug: {panic}"))
    }));
    if let Ok(Err(error)) = std::panic::catch_unwind(|| answer(&named, words)) {
        failures::log(&User::current(), &named, &error.to_string());
    }
}

fn answer(named: &str, words: &[String]) -> Result<()> {
    let mut input = Vec::new();
    let stdin = std::io::stdin();
    if !stdin.is_terminal() {
        let unread = |cause: std::io::Error| Error::new(format!("cannot read the payload: {cause}"));
        stdin.lock().take(MAX_PAYLOAD + 1).read_to_end(&mut input).map_err(unread)?;
        // A host may count a payload that it could not finish writing as a failed hook.
        if input.len() as u64 > MAX_PAYLOAD {
            std::io::copy(&mut stdin.lock().take(8 * MAX_PAYLOAD), &mut std::io::sink()).map_err(unread)?;
        }
    }
    let part = words.iter().skip_while(|word| *word != "--part").nth(1).and_then(|number| number.parse().ok());
    let event = words.get(1).map(String::as_str).filter(|word| !word.starts_with('-'));
    let arguments = Arguments { host: hosts::named(named)?, event, part: part.unwrap_or(1), user: &User::current() };
    hook::answer(&arguments, &input, &mut std::io::stdout().lock())
}
