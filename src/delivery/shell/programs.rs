//! What the usual programs do with their arguments.

use std::path::PathBuf;

use super::{MAX_NESTING, Shell};
use crate::delivery::{Use, patch};

/// A command's arguments, sorted.
struct Arguments<'a> {
    /// Each with its value, if it takes one.
    options: Vec<(String, &'a str)>,
    operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value, separated by spaces.
    fn new(words: &'a [String], valued: &str) -> Self {
        let takes_value = |option: &str| valued.split(' ').any(|known| known == option);
        let mut sorted = Self { options: Vec::new(), operands: Vec::new() };
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                sorted.operands.extend(words.by_ref());
            } else if word.starts_with("--") {
                let (name, value) = word
                    .split_once('=')
                    .unwrap_or_else(|| (word, if takes_value(word) { words.next().unwrap_or_default() } else { "" }));
                sorted.options.push((name.to_owned(), value));
            } else if word.starts_with('-') && word.len() > 1 {
                for (at, letter) in word.char_indices().skip(1) {
                    let (name, rest) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
                    let is_last = takes_value(&name);
                    sorted
                        .options
                        .push((name, if is_last && rest.is_empty() { words.next().unwrap_or_default() } else { rest }));
                    if is_last {
                        break;
                    }
                }
            } else {
                sorted.operands.push(word);
            }
        }
        sorted
    }

    /// The value of the first of these options that was given.
    fn get(&self, names: &str) -> Option<&'a str> {
        self.options.iter().find(|(name, _)| names.split(' ').any(|wanted| wanted == name)).map(|(_, value)| *value)
    }

    /// The operands, less the script or pattern that comes first unless one of `options` gave it.
    fn after_script(&self, options: &str) -> impl Iterator<Item = &'a str> {
        self.operands
            .iter()
            .copied()
            .filter(|operand| !operand.is_empty())
            .skip(usize::from(self.get(options).is_none()))
    }
}

impl Shell {
    /// `input` is the command's here-document.
    pub(super) fn run(&mut self, words: &[String], input: &str) {
        let words = unwrapped(words);
        let Some((program, rest)) = words.split_first() else { return };
        let name = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_end_matches(".exe");
        if program.contains('/') {
            self.add(Use::Named, program);
        }
        let plain = Arguments::new(rest, "");
        match name {
            "cd" | "pushd" => self.enter(plain.operands.first().copied()),
            "popd" => self.enter(Some("-")),
            "bash" | "sh" | "zsh" | "dash" | "ksh" if plain.get("-c").is_some() || plain.operands.is_empty() => {
                let script = Arguments::new(rest, "-o").operands.first().copied();
                self.apart(|shell| shell.line(script.unwrap_or(input)));
            }
            "eval" => self.line(&rest.join(" ")),
            "cat" | "less" | "more" | "bat" | "nl" | "tac" => self.add_all(Use::Read, plain.operands),
            "head" | "tail" => self.add_all(Use::Read, Arguments::new(rest, "-n -c").operands),
            "grep" | "egrep" | "fgrep" | "rg" | "ag" => {
                let valued = "-e -f -m -A -B -C -g -t --regexp --file --glob --type --include --exclude --exclude-dir --max-count";
                self.add_all(Use::Read, Arguments::new(rest, valued).after_script("-e -f --regexp --file --files"));
            }
            "sed" | "gsed" | "perl" | "ruby" | "awk" | "gawk" => self.filter(name, rest),
            "tee" | "touch" | "sponge" | "ed" | "dos2unix" => {
                self.add_all(Use::Write, Arguments::new(rest, "-d -r -t").operands)
            }
            "truncate" => self.add_all(Use::Write, Arguments::new(rest, "-s -r --size").operands),
            "rm" | "unlink" | "shred" | "trash" => self.add_all(Use::Remove, plain.operands),
            "cp" | "mv" | "ln" | "install" | "rsync" => self.put(name, rest),
            "dd" => self.add_all(Use::Write, rest.iter().filter_map(|word| word.strip_prefix("of="))),
            "apply_patch" | "applypatch" => self.patch(patch::uses, plain.operands.first().copied().unwrap_or(input)),
            "patch" => {
                self.add_all(Use::Write, Arguments::new(rest, "-p -i -d -o").operands.into_iter().take(1));
                self.patch(patch::unified_uses, input);
            }
            "git" => self.apart(|shell| shell.git(rest, input)),
            "find" => self.find(rest),
            "inforce" => self.found.own_commands.push(rest.to_vec()),
            _ => self.other(name, rest),
        }
    }

    fn add_all<'a>(&mut self, how: fn(PathBuf) -> Use, words: impl IntoIterator<Item = &'a str>) {
        words.into_iter().for_each(|word| self.add(how, word));
    }

    fn enter(&mut self, folder: Option<&str>) {
        let next = match folder {
            Some("-") => self.earlier.pop().flatten(),
            Some(folder) => self.path(folder).map(|path| crate::base::files::tidy(&path)),
            None => self.variable("HOME").map(PathBuf::from),
        };
        self.found.uses.extend(next.clone().map(Use::Named));
        let left = std::mem::replace(&mut self.folder, next);
        self.earlier.extend((folder != Some("-")).then_some(left));
    }

    fn patch(&mut self, uses: fn(&str, &std::path::Path) -> Vec<Use>, text: &str) {
        self.found.uses.extend(self.folder.iter().flat_map(|folder| uses(text, folder)));
    }

    /// Programs that take a script and files, and can rewrite those in place.
    fn filter(&mut self, name: &str, rest: &[String]) {
        let (valued, script) = match name {
            "perl" | "ruby" => ("-e -E -M -I", "-e -E"),
            "awk" | "gawk" => ("-f -v -F -i", "-f"),
            _ => ("-e -f --expression --file", "-e -f --expression --file"),
        };
        let arguments = Arguments::new(rest, valued);
        match arguments.get("-i --in-place") {
            Some(_) => self.add_all(Use::Write, arguments.after_script(script)),
            None if name.ends_with("sed") => self.add_all(Use::Read, arguments.after_script(script)),
            None => self.add_all(Use::Named, arguments.operands),
        }
    }

    fn put(&mut self, name: &str, rest: &[String]) {
        let arguments = Arguments::new(
            rest,
            if name == "install" { "-t -m -o -g --target-directory" } else { "-S --exclude --target-directory -t" },
        );
        let folder = arguments.get("-t --target-directory").filter(|_| name != "rsync");
        let mut sources = arguments.operands.clone();
        let Some(target) = folder.or_else(|| sources.pop()) else { return };
        let is_folder = folder.is_some() || target.ends_with('/') || sources.len() > 1;
        for source in sources {
            self.add(if name == "mv" { Use::Remove } else { Use::Named }, source);
            // `src/.`, and to rsync `src/`, is what the folder holds.
            let contents = source.ends_with("/.") || name == "rsync" && source.ends_with('/');
            let from = self
                .path(source)
                .map_or_else(|| PathBuf::from("unknown"), |from| if contents { from.join("*") } else { from });
            self.found.uses.extend(self.path(target).map(|to| Use::Put { from, to, is_folder: is_folder || contents }));
        }
    }

    fn git(&mut self, mut words: &[String], input: &str) {
        while let [option, rest @ ..] = words
            && option.starts_with('-')
        {
            let takes_value = matches!(option.as_str(), "-C" | "-c") && !rest.is_empty();
            if option == "-C" && takes_value {
                self.folder = self.path(&rest[0]);
            }
            words = &rest[usize::from(takes_value)..];
        }
        let Some((command, rest)) = words.split_first() else { return };
        let arguments = Arguments::new(rest, "-m -b -B -s --source --message");
        match command.as_str() {
            "rm" if arguments.get("--cached -n").is_none() => self.add_all(Use::Remove, arguments.operands),
            "mv" => self.put("mv", rest),
            "apply" if arguments.get("--check --stat").is_none() => self.patch(patch::unified_uses, input),
            "restore" if arguments.get("--staged -S").is_none() => self.add_all(Use::Write, arguments.operands),
            "checkout" if rest.iter().any(|word| word == "--") => {
                self.add_all(Use::Write, rest.iter().skip_while(|word| *word != "--").skip(1).map(String::as_str))
            }
            _ => self.add_all(Use::Named, arguments.operands),
        }
    }

    fn find(&mut self, words: &[String]) {
        let after =
            |names: &'static [&str]| words.iter().skip_while(move |word| !names.contains(&word.as_str())).skip(1);
        let starts: Vec<&str> =
            words.iter().map(String::as_str).take_while(|word| !word.starts_with(['-', '(', '!'])).collect();
        let name = after(&["-name", "-iname"]).next().map_or("*", String::as_str);
        // With a filter that we do not follow, we would accuse files that `find` leaves alone.
        let is_plain = !words.iter().any(|word| {
            matches!(word.as_str(), "-not" | "!" | "-prune" | "-path" | "-regex" | "-maxdepth" | "-empty" | "-mtime")
        });
        for start in &starts {
            self.add(Use::Named, start);
            let found = format!("{start}/**/{name}");
            if is_plain && words.iter().any(|word| word == "-delete") {
                self.add(Use::Remove, &found);
            }
            let command = after(&["-exec", "-execdir"]).take_while(|word| !matches!(word.as_str(), ";" | "+"));
            let command: Vec<String> = command.map(|word| word.replace("{}", &found)).collect();
            if is_plain
                && self.depth < MAX_NESTING
                && command.first().is_some_and(|program| matches!(program.as_str(), "rm" | "sed" | "perl"))
            {
                self.run(&command, "");
            }
        }
    }

    fn other(&mut self, name: &str, rest: &[String]) {
        let output = match name {
            "sort" | "curl" => "-o --output",
            "wget" => "-O --output-document",
            _ => "",
        };
        let arguments = Arguments::new(rest, output);
        self.add_all(Use::Write, arguments.get(output));
        let values = arguments.options.iter().filter(|(option, _)| option.starts_with("--")).map(|(_, value)| *value);
        let rewrites = arguments.get("--write --fix --in-place --inplace").is_some();
        for word in arguments.operands.iter().copied().chain(values) {
            let is_file = word.rsplit('/').next().is_some_and(|name| name.trim_start_matches('.').contains('.'));
            // `tests/a.py::case` and `src/a.rs:12` name their files.
            let word = word.split_once(':').filter(|(file, _)| file.contains('.')).map_or(word, |(file, _)| file);
            self.add(if rewrites && is_file { Use::Write } else { Use::Named }, word);
        }
    }
}

/// Drops `sudo`, `env A=1`, `timeout 5` and the like from the front of a command.
fn unwrapped(mut words: &[String]) -> &[String] {
    const WRAPPERS: [&str; 12] =
        ["sudo", "doas", "env", "command", "builtin", "exec", "nohup", "nice", "time", "timeout", "stdbuf", "xargs"];
    while words.first().is_some_and(|program| WRAPPERS.contains(&program.rsplit('/').next().unwrap_or(program))) {
        words = &words[1..];
        while let Some(word) = words
            .first()
            .filter(|word| word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('='))
        {
            words = &words[if matches!(word.as_str(), "-u" | "-g" | "-I") { 2.min(words.len()) } else { 1 }..];
        }
    }
    words
}
