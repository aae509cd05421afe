//! This module knows which programs print the content of the files that they are given.
//!
//! The list is closed. Any other program is taken to use a file without showing it, as `docker run --env-file` does.

use crate::effects::arguments::{Arguments, is_among};
use crate::effects::commands::wrappers::SHELLS;
use crate::effects::shell::state::State;
use crate::effects::shown;

/// Each row has programs that print their operands, and their options that take a value.
const PRINTERS: [(&str, &str); 8] = [
    ("cat tac less more most bat batcat zcat zless bzcat xzcat rev strings hexdump hd od column", ""),
    ("paste join comm sdiff diff3 pr fmt fold expand unexpand nl base32 basenc", ""),
    ("head tail ghead gtail", "-n -c --lines --bytes"),
    ("cut", "-d -f -c -b"),
    ("sort", "-k -t -o --output"),
    ("base64", "-w -o --output"),
    ("iconv", "-f -t -o --output"),
    ("vi vim nvim view nano", "-c"),
];
/// These print a number or a checksum, whatever they read.
const COUNTERS: &str = "wc md5 md5sum sha1sum sha256sum sha512sum shasum b2sum cksum cmp";
/// These put their input to use, as `gh secret set KEY < key.pem` does.
const CONSUMERS: &str = "gh glab docker podman kubectl vercel wrangler fly flyctl heroku aws az gcloud vault curl \
    ssh-add psql mysql pbcopy xclip xsel wl-copy clip source . Measure-Object Set-Content Add-Content Out-File Out-Null";
/// Like the printers and the searchers, these may print what a substitution hands them.
const REPEATERS: &str = "echo printf printenv tee tr xargs read mapfile readarray sed gsed awk gawk mawk jq gojq jaq \
    yq perl ruby diff colordiff xxd uniq dd Write-Output Write-Host";
const SEARCHERS: &str = "grep egrep fgrep ggrep zgrep rg ag ack";
const SEARCH_OPTIONS_WITH_VALUES: &str = "-e -f -m -A -B -C -g -t -T --regexp --file --glob --iglob --type --type-not \
    --include --exclude --exclude-dir --max-count --context --after-context --before-context --replace";
/// With one of these, a search prints only names or counts.
const QUIET_SEARCH: &str = "-l -c -q --files-with-matches --files-without-match --count --count-matches --quiet \
    --silent --files --name-only";
/// With one of these, git describes a change without its lines.
const QUIET_DIFF: &str = "--stat --numstat --shortstat --dirstat --summary --compact-summary --name-only \
    --name-status --raw --quiet --no-patch -s";

/// Records the files whose content a program prints.
pub fn note(state: &mut State, name: &str, rest: &[String]) {
    match name {
        _ if is_among(name, SEARCHERS) => search(state, name, rest),
        "sed" | "gsed" => filter(state, rest, "-e -f --expression --file", ""),
        "awk" | "gawk" | "mawk" => filter(state, rest, "-f", "-v -F"),
        "jq" | "gojq" | "jaq" => filter(state, &without_jq_variables(rest), "-f --from-file", "--indent"),
        // These are PowerShell's short names for `Get-Content`. To a POSIX shell, the word after `type` is a command.
        "type" | "gc" => {
            for word in rest {
                if state.path(word).is_some_and(|path| path.is_file()) {
                    state.show(word);
                }
            }
        }
        "yq" => yq(state, rest),
        "perl" | "ruby" if Arguments::new(rest, "-e -E -M -I -r").has("-n -p") => {
            filter(state, rest, "-e -E", "-M -I -r");
        }
        "diff" | "colordiff" if !Arguments::new(rest, "").has("-q --brief") => {
            all_operands(state, rest, "-x --exclude")
        }
        // These write to their second operand.
        "xxd" | "uniq" => {
            if let [file] = Arguments::new(rest, if name == "xxd" { "-l -s -c -g" } else { "-f -s -w" }).operands[..] {
                state.show(file);
            }
        }
        "dd" if !rest.iter().any(|word| word.starts_with("of=")) => {
            rest.iter().filter_map(|word| word.strip_prefix("if=")).for_each(|file| state.show(file));
        }
        _ => {
            if let Some((_, valued)) = PRINTERS.iter().find(|(names, _)| is_among(name, names)) {
                all_operands(state, rest, valued);
            }
        }
    }
}

/// Returns whether a program reads its input without printing any of it.
pub fn hides_its_input(name: &str, rest: &[String]) -> bool {
    if is_among(name, SEARCHERS) {
        return is_quiet_search(name, &Arguments::new(rest, SEARCH_OPTIONS_WITH_VALUES));
    }
    is_among(name, COUNTERS) || is_among(name, CONSUMERS)
}

/// Returns whether a program may print what it gets from `$(...)` or `<(...)`.
pub fn repeats_its_words(name: &str) -> bool {
    let mut lists = PRINTERS.iter().map(|(names, _)| *names).chain([SEARCHERS, REPEATERS, SHELLS]);
    lists.any(|names| is_among(name, names))
}

/// Drops each `--arg NAME VALUE`, since an option with two values would shift the operands.
fn without_jq_variables(words: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if is_among(word, "--arg --argjson") {
            words.nth(1);
        } else {
            kept.push(word.clone());
        }
    }
    kept
}

fn all_operands(state: &mut State, rest: &[String], valued: &str) {
    let arguments = Arguments::new(rest, valued);
    let writes_to_a_file = is_among("--output", valued) && arguments.has("-o --output");
    if !writes_to_a_file {
        arguments.operands.iter().for_each(|file| state.show(file));
    }
}

/// Handles a program that takes a script and then files. `scripts` are the options that give it the script.
fn filter(state: &mut State, rest: &[String], scripts: &str, valued: &str) {
    let arguments = Arguments::new(rest, &format!("{scripts} {valued}"));
    if !arguments.has("-i -I --in-place") {
        arguments.after_script(scripts).iter().for_each(|file| state.show(file));
    }
}

/// `yq FILE` needs no expression, and `yq eval` has a word before it.
fn yq(state: &mut State, rest: &[String]) {
    let arguments = Arguments::new(rest, "-o -p -I");
    if arguments.has("-i --inplace --in-place") {
        return;
    }
    let mut files = &arguments.operands[..];
    if let ["e" | "eval" | "ea" | "eval-all", later @ ..] = files {
        files = later;
    }
    if files.len() > 1 {
        files = &files[1..];
    }
    files.iter().for_each(|file| state.show(file));
}

fn is_quiet_search(name: &str, arguments: &Arguments<'_>) -> bool {
    // To ripgrep, `-L` means that it follows links.
    arguments.has(QUIET_SEARCH) || (name != "rg" && arguments.has("-L"))
}

fn search(state: &mut State, name: &str, rest: &[String]) {
    let arguments = Arguments::new(rest, SEARCH_OPTIONS_WITH_VALUES);
    if is_quiet_search(name, &arguments) {
        return;
    }
    let mut places = arguments.after_script("-e -f --regexp --file");
    // This is how `find . -type f` passes on a whole folder.
    places.retain(|place| !place.ends_with("**/*"));
    places.iter().for_each(|place| state.show(place));

    if places.is_empty() {
        places.push(".");
    }
    for filter in arguments.values("-g --glob --iglob --include").filter_map(shown::aimed_at_by) {
        places.iter().for_each(|folder| state.show(&format!("{folder}/{filter}")));
    }
}

/// Records the files whose content one of git's commands prints.
pub fn note_git(state: &mut State, command: &str, rest: &[String]) {
    if command == "grep" {
        return search(state, "grep", rest);
    }
    if !is_among(command, "diff show cat-file log blame annotate add") {
        return;
    }
    let arguments = Arguments::new(rest, "-S -G -L -n --grep --author");
    let asks_for_lines = arguments.has("-p --patch");
    let prints_lines = match command {
        "diff" | "show" => asks_for_lines || !arguments.has(QUIET_DIFF),
        "cat-file" => !arguments.has("-e -t -s"),
        "log" => asks_for_lines || arguments.has("-u -L"),
        "add" => asks_for_lines,
        _ => true,
    };
    if !prints_lines {
        return;
    }
    let with_line_ranges = arguments.values("-L").filter_map(|range| Some(range.rsplit_once(':')?.1));
    for word in arguments.operands.iter().copied().chain(with_line_ranges) {
        match word.rsplit_once(':') {
            // `:!path` and `:(exclude)path` leave a path out.
            Some((_, path)) if path.starts_with(['!', '^', '(']) => {}
            Some((_, path)) if path.starts_with("./") || path.starts_with("../") => state.show(path),
            Some((_, path)) => {
                if let Some(path) = state.path_from_root(path.trim_start_matches('/')) {
                    state.show(&path.to_string_lossy());
                }
            }
            None => state.show(word),
        }
    }
}
