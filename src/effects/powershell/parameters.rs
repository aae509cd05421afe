//! Sorts a cmdlet's words into named and positional values.

use super::lexer::Word;

/// These parameters take no value. The last two come from POSIX shells, since people write them here too.
const SWITCHES: &str = "force recurse append nonewline noclobber passthru whatif confirm verbose raw container \
                        asbytestream notypeinformation noprofile nologo noninteractive quiet simplematch \
                        casesensitive allmatches notmatch rf fr";

#[derive(Default)]
pub struct Parameters<'a> {
    /// Each name is in lower case, without its dash.
    named: Vec<(String, Vec<&'a Word>)>,
    positional: Vec<Vec<&'a Word>>,
}

impl<'a> Parameters<'a> {
    pub fn new(words: &[&'a Word]) -> Self {
        let mut sorted = Self::default();
        let mut values = words.chunk_by(|_, next| next.continues_list);
        while let Some(value) = values.next() {
            let name = match value[0].text.strip_prefix('-') {
                Some(name) if !value[0].is_quoted => name.to_lowercase(),
                _ => {
                    sorted.positional.push(value.to_vec());
                    continue;
                }
            };
            let is_switch = SWITCHES.split(' ').any(|switch| switch.starts_with(&name));
            let value = if is_switch { None } else { values.next() };
            sorted.named.push((name, value.unwrap_or_default().to_vec()));
        }
        sorted
    }

    /// Returns the value under one of these names. The command may abbreviate the name.
    pub fn named(&self, names: &[&str]) -> Option<Vec<&'a Word>> {
        let is_wanted = |written: &str| written.len() > 1 && names.iter().any(|name| name.starts_with(written));
        self.named.iter().find(|(written, _)| is_wanted(written)).map(|(_, value)| value.clone())
    }

    /// Returns the value under one of these names, or else takes the next positional value.
    pub fn take(&mut self, names: &[&str]) -> Vec<&'a Word> {
        match self.named(names) {
            Some(value) => value,
            None if self.positional.is_empty() => Vec::new(),
            None => self.positional.remove(0),
        }
    }
}
