//! This module guesses which commands an unknown program may start.
//!
//! No list of wrappers is complete, and a refusal should not depend on one.

use super::names::name_and_version;
use super::normal::{self, Program};
use super::wrappers::SHELLS;
use crate::effects::arguments::{Arguments, is_among, is_assignment};

/// The words of these programs are text, files, packages or their own subcommands.
const NO_WRAPPERS: &str = "echo printf cat tee head tail less more bat grep egrep fgrep rg ag ack sed awk jq yq perl ls \
    wc sort uniq cut tr diff cmp stat file du tree touch mkdir rm cp mv ln chmod find fd xargs cd test [ : true false \
    export alias type which whereis whatis apropos command hash man tldr info help history pgrep pkill killall ps \
    git gh glab npm pnpm yarn bun deno composer pip pipx uv poetry cargo go gem bundle brew apt apt-get dnf apk make \
    just curl wget inforce pytest bash sh zsh dash ksh";
/// We try no more words of one program than this.
const MAX_WORDS: usize = 40;
/// We follow a command through no more shells and containers than this.
const MAX_DEPTH: usize = 4;
const CONTAINER_TOOLS: &str = "docker podman nerdctl docker-compose podman-compose";
/// These options of `run` and `exec` take no value. Nearly all of the others take one.
const CONTAINER_FLAGS: &str = "--rm --init --privileged --interactive --tty --detach --no-deps --no-TTY --no-tty \
    --build --service-ports --use-aliases --remove-orphans --quiet --quiet-pull --read-only --publish-all";

type Commands = Vec<Vec<String>>;

/// Returns the words of each command that the program may start. `is_distinctive` means that the pattern has two or
/// more words, so it may match anywhere among the arguments.
pub fn started_by(program: &Program, is_distinctive: bool) -> Commands {
    let mut search = Search { is_distinctive, commands: Vec::new() };
    search.look_into(program, 0);
    search.commands
}

struct Search {
    is_distinctive: bool,
    commands: Commands,
}

impl Search {
    fn look_into(&mut self, program: &Program, depth: usize) {
        if is_among(&program.name, NO_WRAPPERS) {
            return;
        }
        let words = &program.arguments;
        match words.iter().position(|word| is_among(word, "exec run")) {
            Some(at) if is_among(&program.name, CONTAINER_TOOLS) => self.look_into_container(&words[at + 1..], depth),
            _ => self.guess(words, depth),
        }
    }

    /// `words` are the options of `run` or `exec`, then an image or a service, and then the command.
    fn look_into_container(&mut self, mut words: &[String], depth: usize) {
        let mut entrypoint = Vec::new();
        while let [option, rest @ ..] = words
            && option.starts_with('-')
        {
            let is_flag = is_among(option, CONTAINER_FLAGS) || option[1..].chars().all(|flag| "itdTPq".contains(flag));
            // A short option may have its value attached, as in `-uroot`.
            let is_attached =
                !option.starts_with("--") && option[1..].trim_start_matches(['i', 't', 'd', 'T']).len() > 1;
            let has_its_value = option.contains('=') || is_attached || option == "--";
            let (name, value) = option.split_once('=').unwrap_or((option, rest.first().map_or("", String::as_str)));
            if name == "--entrypoint" {
                entrypoint = shlex::split(value).unwrap_or_default();
            }
            words = if is_flag || has_its_value { rest } else { rest.get(1..).unwrap_or_default() };
        }
        let Some((_, command)) = words.split_first() else { return };
        // An image or a service is often named after its program, as in `docker run composer install`.
        self.commands.push(words.to_vec());
        let command = command.strip_prefix(&["--".to_owned()]).unwrap_or(command);
        self.follow(&[&entrypoint, command].concat(), depth);
    }

    fn guess(&mut self, words: &[String], depth: usize) {
        // After `exec` and `run`, a container or an environment may be named before the command.
        let mut operands_to_try = 0_usize;
        for (at, word) in words.iter().enumerate().take(MAX_WORDS) {
            let previous = if at > 0 { words[at - 1].as_str() } else { "" };
            let follows_a_mark = is_among(previous, "-- -c");
            if is_among(word, "exec run") && operands_to_try == 0 {
                operands_to_try = 2;
                continue;
            }
            if word.starts_with('-') {
                continue;
            }
            let name = name_and_version(word).0;
            if follows_a_mark && word.contains(' ') {
                self.follow_line(word, depth);
            } else if surely_starts_a_command(name, &words[at + 1..]) {
                return self.follow(&words[at..], depth);
            } else if follows_a_mark || operands_to_try > 0 || self.is_distinctive {
                self.commands.push(words[at..].to_vec());
            }
            let may_be_a_value = previous.starts_with('-') && !previous.contains('=') && previous != "--";
            if !may_be_a_value {
                operands_to_try = operands_to_try.saturating_sub(1);
            }
            // What follows belongs to that program, as in `retry man git push`.
            if is_among(name, NO_WRAPPERS) {
                break;
            }
        }
    }

    /// Adds a command, and those that it may start in turn.
    fn follow(&mut self, words: &[String], depth: usize) {
        self.commands.push(words.to_vec());
        let Some(program) = normal::programs(words).pop().filter(|_| depth < MAX_DEPTH) else { return };
        match script_of(&program.arguments).filter(|_| is_among(&program.name, SHELLS)) {
            Some(line) => self.follow_line(line, depth + 1),
            None => self.look_into(&program, depth + 1),
        }
    }

    fn follow_line(&mut self, line: &str, depth: usize) {
        let spaced = line.replace("\\\n", " ").replace("&&", ";").replace([';', '|', '\n', '(', ')'], " ; ");
        for command in shlex::split(&spaced).unwrap_or_default().split(|word| is_among(word, "; &")) {
            let is_preamble = |word: &&String| is_assignment(word) || is_among(word, "if then else while until do { !");
            self.follow(&command[command.iter().take_while(is_preamble).count()..], depth);
        }
    }
}

/// Returns the line that a shell with these arguments is given by `-c`.
fn script_of(words: &[String]) -> Option<&str> {
    let arguments = Arguments::new(words, "-o -O");
    arguments.operands.first().copied().filter(|_| arguments.has("-c"))
}

fn surely_starts_a_command(name: &str, arguments: &[String]) -> bool {
    if is_among(name, SHELLS) {
        return script_of(arguments).is_some();
    }
    is_among(name, CONTAINER_TOOLS) && arguments.iter().any(|word| is_among(word, "exec run"))
}
