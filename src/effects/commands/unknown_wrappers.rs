//! This module guesses which commands an unknown program may start.
//!
//! No list of wrappers is complete, and a refusal should not depend on one.

use super::names::name_and_version;
use super::normal::Program;
use crate::effects::arguments::is_among;

/// The words of these programs are text, files, packages or their own subcommands.
const NO_WRAPPERS: &str = "echo printf cat tee head tail less more bat grep egrep fgrep rg ag ack sed awk jq yq perl ls \
    wc sort uniq cut tr diff cmp stat file du tree touch mkdir rm cp mv ln chmod find fd xargs cd test [ : true false \
    export alias type which whereis whatis apropos command hash man tldr info help history pgrep pkill killall ps \
    git gh glab npm pnpm yarn bun deno composer pip pipx uv poetry cargo go gem bundle brew apt apt-get dnf apk make \
    just curl wget inforce pytest bash sh zsh dash ksh";
/// We try no more words of one program than this.
const MAX_WORDS: usize = 40;

/// Returns the words of each command that the program may start. `is_distinctive` means that the pattern has two or
/// more words, so it may match anywhere among the arguments.
pub fn started_by(program: &Program, is_distinctive: bool) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    if is_among(&program.name, NO_WRAPPERS) {
        return commands;
    }
    let words = &program.arguments;
    // After `exec` and `run`, a container or an environment may be named before the command.
    let mut operands_to_try = 0;
    for (at, word) in words.iter().enumerate().take(MAX_WORDS) {
        let follows_a_mark = at > 0 && is_among(&words[at - 1], "-- -c");
        if is_among(word, "exec run") && operands_to_try == 0 {
            operands_to_try = 2;
            continue;
        }
        if word.starts_with('-') {
            continue;
        }
        if follows_a_mark && word.contains(' ') {
            commands.extend(commands_in_line(word));
        } else if follows_a_mark || operands_to_try > 0 || is_distinctive {
            commands.push(words[at..].to_vec());
        }
        operands_to_try = usize::saturating_sub(operands_to_try, 1);
        // What follows belongs to that program, as in `retry man git push`.
        if is_among(name_and_version(word).0, NO_WRAPPERS) {
            break;
        }
    }
    commands
}

fn commands_in_line(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(&line.replace(';', " ; ")).unwrap_or_default();
    words.split(|word| is_among(word, "&& || | ;")).map(<[String]>::to_vec).collect()
}
