//! This module handles `find` and `xargs`, which pass paths to another command.

use super::ran::{Inner, Ran};
use super::shows;
use crate::effects::Use;
use crate::effects::arguments::{Arguments, after_options, is_among, program_name};
use crate::effects::shell::parse::MAX_WORDS;
use crate::effects::shell::state::State;
use crate::effects::shell::stream::{Stream, UNKNOWN};

/// We understand only these filters. With any other, we would report files that `find` leaves alone.
const FOLLOWED: &str = "-name -iname -type -o -or -delete -depth -print -print0 -mindepth -maxdepth";
const ACTIONS: &str = "-exec -execdir -ok -okdir";
const WRITES: &str = "-delete -fprint -fprint0 -fprintf -fls";
/// We search the disk for what `find` will match only if it runs one of these programs.
const CHANGERS: &str = "rm unlink mv sed perl truncate";
/// We read at most this many folders, and as many names, from one `find`.
const MAX_TERMS: usize = 30;
const MAX_TERM: usize = 1024;
/// A larger `-maxdepth` is treated as no limit.
const MAX_DEPTH: usize = 6;
/// We follow at most this many commands from one `xargs -I`.
const MAX_ROUNDS: usize = 100;

pub fn find(state: &mut State, words: &[String]) -> Ran {
    let (filters, actions) = words.split_at(words.iter().take_while(|word| !is_among(word, ACTIONS)).count());
    let search = Search::new(filters);
    state.add_all(Use::Named, search.starts.iter().copied());
    let patterns = search.patterns();
    state.budget.work += patterns.iter().map(String::len).sum::<usize>();

    if words.iter().any(|word| word == "-delete") {
        // `-delete` removes a folder only once it is empty.
        state.add_all(Use::Unlink, patterns.iter().map(String::as_str));
    }
    let mut commands = Vec::new();
    for action in actions.split(|word| is_among(word, ACTIONS)) {
        let command = action.split(|word| word == ";" || word == "+").next().unwrap_or_default();
        let Some(program) = command.first() else { continue };
        // Without a name to look for, this is a search of a whole folder.
        for pattern in patterns.iter().filter(|pattern| !pattern.ends_with("/*")) {
            if let Some(words) = with_item(state, command, "{}", pattern) {
                shows::note(state, program_name(program), &words[1..]);
            }
        }
        if patterns.is_empty() || !is_among(program_name(program), CHANGERS) || search.would_overreach(command) {
            commands.extend(with_item(state, command, "{}", &UNKNOWN.to_string()));
            continue;
        }
        for pattern in &patterns {
            commands.extend(with_item(state, command, "{}", pattern));
        }
    }

    let mut ran = if words.iter().any(|word| is_among(word, WRITES)) { Ran::writes() } else { Ran::reads() };
    if actions.is_empty() && !patterns.is_empty() && !search.patterns_match_folders_too() {
        ran.printed = Stream::Paths(patterns.join("\n").into());
    }
    ran.inner = Inner::Commands(commands);
    ran
}

/// A search is the part of `find`'s words before its first action.
struct Search<'a> {
    filters: &'a [String],
    starts: Vec<&'a str>,
}

impl<'a> Search<'a> {
    fn new(filters: &'a [String]) -> Self {
        let starts = filters.iter().map(String::as_str).take_while(|word| !word.starts_with(['-', '(', '!']));
        Self { filters, starts: starts.take(MAX_TERMS).collect() }
    }

    fn values(&self, options: &str) -> Vec<&'a str> {
        let pairs = self.filters.windows(2).filter(|pair| is_among(&pair[0], options));
        pairs.map(|pair| pair[1].as_str()).take(MAX_TERMS).collect()
    }

    fn depth(&self, option: &str) -> Option<usize> {
        self.values(option).first()?.parse().ok().filter(|depth| *depth <= MAX_DEPTH)
    }

    /// Returns wildcard patterns for what the search finds, or none if we cannot tell.
    fn patterns(&self) -> Vec<String> {
        let is_followed = |word: &String| !word.starts_with(['-', '!']) || is_among(word, FOLLOWED);
        if !self.filters.iter().all(|word| is_followed(word) && word.len() <= MAX_TERM) {
            return Vec::new();
        }
        let mut names = self.values("-name -iname");
        if names.is_empty() && self.values("-type").iter().all(|kind| *kind == "f") {
            names.push("*");
        }
        let least = self.depth("-mindepth").unwrap_or(1).max(1);
        let folders: Vec<String> = match self.depth("-maxdepth") {
            Some(most) => (least..=most).map(|depth| "*/".repeat(depth - 1)).collect(),
            None => vec!["*/".repeat(least - 1) + "**/"],
        };
        let starts = if self.starts.is_empty() { &["."] } else { &self.starts[..] };
        let mut patterns = Vec::new();
        for start in starts {
            for between in &folders {
                patterns.extend(names.iter().map(|name| format!("{start}/{between}{name}")));
            }
        }
        patterns
    }

    /// Checks whether our patterns match too much. `-maxdepth 1 -type f` becomes `*`, which also matches the folders
    /// that `find` skips.
    fn patterns_match_folders_too(&self) -> bool {
        self.depth("-maxdepth").is_some() && self.values("-type") == ["f"] && self.values("-name -iname").is_empty()
    }

    /// Checks whether the command would seem to move or remove folders that only our patterns match.
    fn would_overreach(&self, command: &[String]) -> bool {
        let takes_folders = program_name(&command[0]) == "mv" || Arguments::new(command, "").has("-r -R --recursive");
        takes_folders && self.patterns_match_folders_too()
    }
}

pub fn xargs(state: &mut State, words: &[String], input: &Stream) -> Ran {
    const VALUED: &str = "-I -n -P -L -d -a -s -E";
    let command = after_options(words, VALUED);
    if command.is_empty() {
        return Ran::reads();
    }
    let options = Arguments::new(&words[..words.len() - command.len()], VALUED);
    let unknown = UNKNOWN.to_string();
    let items = input.words().unwrap_or(&unknown).split_whitespace();
    let mark = options.value("-I -i").map(|mark| if mark.is_empty() { "{}" } else { mark });
    let commands = match mark {
        Some(mark) => items.take(MAX_ROUNDS).filter_map(|item| with_item(state, command, mark, item)).collect(),
        None => vec![command.iter().cloned().chain(items.take(MAX_WORDS).map(str::to_owned)).collect()],
    };
    Ran::starts(Inner::Commands(commands))
}

/// Returns the command with `item` in place of each `mark`, or `None` if the line's budget is spent.
fn with_item(state: &mut State, command: &[String], mark: &str, item: &str) -> Option<Vec<String>> {
    let size = |word: &String| word.len() + 1 + word.matches(mark).count() * item.len();
    state.budget.work += command.iter().map(size).sum::<usize>();
    if state.budget.is_spent() {
        return None;
    }
    Some(command.iter().map(|word| word.replace(mark, item)).collect())
}
