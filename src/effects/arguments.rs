//! Sorts a program's arguments into options and operands, as most programs do.
//!
//! Lists of names are written as one string with spaces between them, such as `"-n --dry-run"`.

/// We read at most this many letters of a cluster such as `-abc`. A longer one is not a list of options.
const MAX_CLUSTER: usize = 20;

pub fn is_among(word: &str, names: &str) -> bool {
    !word.is_empty() && names.split(' ').any(|name| name == word)
}

/// `/usr/bin/npm` and `npm.exe` are both `npm`.
pub fn program_name(program: &str) -> &str {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// Checks whether a word has the form `NAME=value`.
pub fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else { return false };
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Returns the words after the leading options and assignments. `valued` lists the options that take a value.
pub fn after_options<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    while let [word, rest @ ..] = words
        && (word.starts_with('-') || is_assignment(word))
    {
        words = rest;
        if is_among(word, valued) {
            words = rest.get(1..).unwrap_or_default();
        }
    }
    words
}

pub struct Arguments<'a> {
    /// Each option is paired with its value, which is empty if it has none. `-ab` is split into `-a` and `-b`.
    pub options: Vec<(String, &'a str)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists the options that take a value.
    pub fn new(words: &'a [String], valued: &str) -> Self {
        let mut sorted = Self { options: Vec::new(), operands: Vec::new() };
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                sorted.operands.extend(words.by_ref());
            } else if word.starts_with("--") {
                let (name, value) = match word.split_once('=') {
                    Some(pair) => pair,
                    None if is_among(word, valued) => (word, words.next().unwrap_or_default()),
                    None => (word, ""),
                };
                sorted.options.push((name.to_owned(), value));
            } else if word.starts_with('-') && word.len() > 1 {
                sorted.add_cluster(word, valued, &mut words);
            } else {
                sorted.operands.push(word);
            }
        }
        sorted
    }

    fn add_cluster(&mut self, cluster: &'a str, valued: &str, later: &mut impl Iterator<Item = &'a str>) {
        for (at, letter) in cluster.char_indices().skip(1).take(MAX_CLUSTER) {
            let name = format!("-{letter}");
            if !is_among(&name, valued) {
                self.options.push((name, ""));
                continue;
            }
            let attached = &cluster[at + letter.len_utf8()..];
            let value = if attached.is_empty() { later.next().unwrap_or_default() } else { attached };
            self.options.push((name, value));
            return;
        }
    }

    pub fn has(&self, names: &str) -> bool {
        self.value(names).is_some()
    }

    /// Returns the value of the first of these options that was given.
    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).next()
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(name, _)| is_among(name, names)).map(|(_, value)| *value)
    }

    /// Returns the operands without the leading script or pattern. If one of `script_options` gave the script, all
    /// operands are returned.
    pub fn after_script(&self, script_options: &str) -> Vec<&'a str> {
        let scripts = if self.has(script_options) { 0 } else { 1 };
        self.operands.iter().copied().filter(|operand| !operand.is_empty()).skip(scripts).collect()
    }
}
