//! This module finds the paths that a person names in a prompt.
//!
//! Mistaking a word for a path sends rules that nobody needs, while missing a path only delays its rules. So a word
//! must name something that exists, or clearly look like a file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::arguments::is_among;
use super::touch::{Tool, Touch};
use crate::base::User;
use crate::repo::Project;

/// We read this many bytes at each end of a longer prompt. People write before or after what they paste.
const END: usize = 16 * 1024;
/// We look up at most this many words on the disk.
const MAX_LOOKUPS: usize = 500;
/// We take at most this many paths from plain words, since a pasted log names many files that the task is not about.
const MAX_PLAIN: usize = 20;
const MAX_PATH: usize = 512;
/// A name with one of these endings is a file even without a folder. `.js` is not here, because of Node.js.
const ENDINGS: &str = "c cc cpp cs css go h html java json jsx kt md php proto py rb rs scss sh sql svelte swift tf toml ts tsx vue yaml yml";

/// Attached files are [`Tool::Attachment`], `@path` is [`Tool::Mention`], and other paths are [`Tool::Prompt`].
pub fn in_prompt(prompt: &str, attached: &[String], cwd: &Path, project: &Project, user: &User) -> Vec<Touch> {
    let mut finder = Finder { cwd, project, user, looked_up: HashSet::new(), touches: Vec::new() };
    for path in attached.iter().take(MAX_LOOKUPS) {
        finder.add(&user.expand(path.strip_prefix("file://").unwrap_or(path), cwd), Tool::Attachment);
    }
    let words: Vec<Word<'_>> = ends(prompt).into_iter().flat_map(words).collect();
    for word in words.iter().filter(|word| word.is_mention) {
        finder.mention(word);
    }
    let most = finder.touches.len() + MAX_PLAIN;
    for word in &words {
        if finder.touches.len() < most {
            finder.plain(word);
        }
    }
    finder.touches
}

/// Returns the whole prompt, or the two ends of a long one. A word that the cut would split is left out.
fn ends(prompt: &str) -> Vec<&str> {
    if prompt.len() <= 2 * END {
        return vec![prompt];
    }
    let start = &prompt[..prompt.floor_char_boundary(END)];
    let end = &prompt[prompt.floor_char_boundary(prompt.len() - END)..];
    let is_in_word = |c: char| !c.is_whitespace();
    vec![start.trim_end_matches(is_in_word), end.trim_start_matches(is_in_word)]
}

struct Word<'a> {
    text: &'a str,
    /// The word follows an `@` that comes after white space or at the start. Hosts treat nothing else as a mention.
    is_mention: bool,
    /// The word stands alone in quotes or backticks.
    is_quoted: bool,
}

fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    for line in text.lines() {
        for quote in ['`', '"', '\''] {
            let parts: Vec<&str> = line.split(quote).collect();
            for around in parts.windows(3).step_by(2) {
                let is_mention = quote == '"' && around[0].split(char::is_whitespace).next_back() == Some("@");
                words.push(Word { text: without_place(around[1]), is_mention, is_quoted: true });
            }
        }
        for chunk in line.split_whitespace() {
            // To a host, a mention runs to the next white space, without its trailing punctuation. So `@a.ts,b.ts` is
            // one name.
            let whole = chunk.trim_end_matches(|c: char| c.is_ascii_punctuation());
            let is_mention = whole.starts_with('@') && !whole.contains(ends_a_word) && !whole.contains(['\'', ']']);
            // `](` is the middle of a Markdown link.
            for word in chunk.split(ends_a_word).flat_map(|word| word.split("](")) {
                let word = word.trim_start_matches(['(', '[', '{', '*', '\'']);
                let text = without_place(word.strip_prefix('@').unwrap_or(word));
                words.push(Word { text, is_mention, is_quoted: false });
                if text.contains(is_written_without_spaces) {
                    let parts = text.split(is_written_without_spaces).map(|part| part.trim_start_matches('@'));
                    words.extend(parts.map(|text| Word { text, is_mention: false, is_quoted: false }));
                }
            }
        }
    }
    words
}

fn ends_a_word(c: char) -> bool {
    let is_other_punctuation = !c.is_ascii() && !c.is_alphanumeric();
    is_other_punctuation || "\"`,;<>|".contains(c)
}

/// Chinese and Japanese put no space around a path, and Korean none after it.
fn is_written_without_spaces(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Drops a sentence's punctuation, and a place in the file: `:12`, `::test`, `#L3` or `(12`.
fn without_place(word: &str) -> &str {
    const PUNCTUATION: [char; 9] = ['.', '!', '?', ':', ')', ']', '}', '*', '\''];
    let word = word.trim_end_matches(PUNCTUATION).trim_end_matches("'s").trim_end_matches(PUNCTUATION);
    if word.contains("://") {
        return "";
    }
    let name = word.rfind(['/', '\\']).unwrap_or(0);
    match word[name..].find([':', '#', '(']) {
        Some(place) if word[name..name + place].contains('.') => &word[..name + place],
        _ => word,
    }
}

struct Finder<'a> {
    cwd: &'a Path,
    project: &'a Project,
    user: &'a User,
    looked_up: HashSet<(&'a str, bool)>,
    touches: Vec<Touch>,
}

impl<'a> Finder<'a> {
    fn mention(&mut self, word: &Word<'a>) {
        if !self.may_look_up(word.text, true) {
            return;
        }
        // `@alice` and `@types/node` name nothing here.
        let path = self.user.expand(word.text, self.cwd);
        if path.exists() || self.new_path(word).is_some_and(|new| new == path) {
            self.add(&path, Tool::Mention);
        }
    }

    fn plain(&mut self, word: &Word<'a>) {
        let text = word.text;
        let has_path_shape = text.contains(['/', '\\', '.']) || word.is_quoted;
        // Names such as `Makefile` and `Dockerfile` count, but `docs` and `test` do not.
        let is_known_name = text.ends_with("file") && text.starts_with(char::is_uppercase);
        if !(has_path_shape || is_known_name) || !self.may_look_up(text, false) {
            return;
        }
        if let Some(path) = self.existing(text) {
            self.add(&path, Tool::Prompt);
        } else if let Some(path) = self.new_path(word) {
            self.add(&path, Tool::Prompt);
        }
    }

    fn may_look_up(&mut self, text: &'a str, is_mention: bool) -> bool {
        let could_be_a_path = text.len() <= MAX_PATH && text.contains(char::is_alphabetic);
        could_be_a_path && self.looked_up.len() < MAX_LOOKUPS && self.looked_up.insert((text, is_mention))
    }

    /// People write a path from where they are, or from the root.
    fn existing(&self, text: &str) -> Option<PathBuf> {
        [self.cwd, &self.project.root].into_iter().map(|base| self.user.expand(text, base)).find(|path| path.exists())
    }

    /// Returns the file or folder that a word would name, if it is clearly a path.
    fn new_path(&self, word: &Word<'_>) -> Option<PathBuf> {
        let text = word.text;
        let is_in_a_name = |c: char| c.is_alphanumeric() || "/._-+~$[]()".contains(c);
        if !text.chars().all(is_in_a_name) || text.contains(is_written_without_spaces) && !word.is_quoted {
            return None;
        }
        let Some((first, below)) = text.split_once('/') else {
            let ending = ending(text)?;
            let is_file = is_among(ending, ENDINGS) || ending == "js" && word.is_quoted;
            // The word may be short for a file that the prompt has named in full.
            let is_known = self.touches.iter().any(|touch| touch.path.name().ends_with(text));
            return if is_file && !is_known { Some(self.cwd.join(text)) } else { None };
        };
        let is_file = ending(text).is_some();
        if let Some(folder) = self.existing(&format!("{first}/")) {
            // `test/debug` is prose, even beside a folder `test`.
            let is_path = is_file || text.ends_with('/') || word.is_quoted;
            return if is_path { Some(folder.join(below)) } else { None };
        }
        // This rules out words such as `example.com/a.html` and `React/Next.js`.
        let is_folder_name = !first.trim_start_matches('.').contains('.') && !first.starts_with(char::is_uppercase);
        if is_file && is_folder_name { Some(self.cwd.join(text)) } else { None }
    }

    fn add(&mut self, path: &Path, tool: Tool) {
        let exists = path.exists();
        let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        for place in self.project.locate(path) {
            if !place.is_root() && !self.touches.iter().any(|touch| touch.path == place) {
                self.touches.push(Touch { tool, exists, ..Touch::read(place, is_folder) });
            }
        }
    }
}

/// Returns what follows the last dot of a file's name, if it is short and in lower case.
fn ending(path: &str) -> Option<&str> {
    let (stem, ending) = path.rsplit_once('.')?;
    let is_ending = ending.len() <= 10
        && ending.starts_with(|c: char| c.is_ascii_lowercase())
        && ending.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if is_ending && !stem.is_empty() { Some(ending) } else { None }
}
