//! Interprets the words around a name. They may say that it is an example, is known to be gone, or is yet to be
//! created.

/// We read this many bytes on each side of the name.
const REACH: usize = 300;

const EXAMPLE: &str =
    "e g|eg|example|examples|for instance|such as|like|say|suppose|imagine|sample|hypothetical|bad|wrong";
const PAST: &str = "removed|deleted|renamed|moved|dropped|replaced|retired|deprecated|gone|formerly|former|previously|\
    used to|no longer|legacy|obsolete|was|were|doesn t exist|does not exist|there is no|not exist";
const ELSEWHERE: &str = "that repo|that repository|other repo|another repo|their repo|separate repo|other repository|\
    another repository|separate repository|upstream|downstream|your project|your app|user s project|consumer|consumers|\
    other projects|another project|private|internal only";
const REFUSED: &str = "not|never|no|don t|avoid|instead of|rather than";
const TO_MAKE: &str = "create|creates|creating|created|add|adds|write|writes|written|generate|generates|generated|emit|\
    emits|produce|produces|output|outputs|save|saves|saved|maintain|put|place|copy|new";
const OPTIONAL: &str = "if it exists|if exists|if present|if any|if available|if there is|if one exists|optional|optionally|\
    when present|exists|gitignored|git ignored|ignored|untracked|not committed|not checked in|planned|todo|will be|\
    generated|created|written";

/// Each part is in lower case, with single spaces around its words and without paths and code.
pub struct Sentence {
    heading: String,
    lead_in: String,
    before: String,
    after: String,
}

impl Sentence {
    /// `before` runs from the start of the name's block, and `after` to the end of the text.
    pub fn new(heading: &str, lead_in: &str, before: &str, after: &str) -> Self {
        let after = &after[..after.floor_char_boundary(REACH)];
        let next_block = ["\n\n", "\n-", "\n*", "\n#", "\n|", "\n`", "\n  -", ". ", ".\n"];
        let end = next_block.iter().filter_map(|mark| after.find(mark)).min().unwrap_or(after.len());
        // Only a paragraph that ends in a colon is about what follows.
        let introduces = lead_in.trim_end().trim_end_matches('*').ends_with(':');
        Self {
            heading: words(tail(heading)),
            lead_in: words(if introduces { last_sentence(lead_in) } else { "" }),
            before: words(last_sentence(before)),
            after: words(&after[..end]),
        }
    }

    /// In a fence, the words are those of the comments on the name's line and just above it.
    pub fn in_fence(heading: &str, lead_in: &str, before: &str, after: &str) -> Self {
        let above = tail(before).rsplit('\n').nth(1).filter(|line| line.trim_start().starts_with('#'));
        let line = after[..after.floor_char_boundary(REACH)].lines().next().unwrap_or_default();
        let beside = line.split_once('#').map_or("", |(_, comment)| comment);
        Self::new(heading, lead_in, above.unwrap_or_default(), beside)
    }

    /// Checks whether the name is given as an example. The phrase must come before the name, so "See `a.ts` for an
    /// example" does not count.
    pub fn is_example(&self) -> bool {
        has(&self.before, EXAMPLE) || has(&self.lead_in, EXAMPLE) || has(&self.heading, "example|examples")
    }

    /// Checks whether the writer knows that the thing is elsewhere or no longer exists.
    pub fn knows_it_is_absent(&self) -> bool {
        let is_said = |phrases| [&self.lead_in, &self.before, &self.after].iter().any(|part| has(part, phrases));
        is_said(PAST) || is_said(ELSEWHERE) || has(&last_words(&self.before, 1), "old")
    }

    /// Checks whether the sentence forbids the thing, as in "Never run `npm run x`".
    pub fn is_refused(&self) -> bool {
        has(&last_words(&self.before, 3), REFUSED)
    }

    /// Checks whether the thing is yet to be created, or is optional.
    pub fn may_not_exist_yet(&self) -> bool {
        let is_to_be_made = has(&last_words(&self.before, 8), TO_MAKE) || has(&self.lead_in, TO_MAKE);
        let is_optional = [&self.lead_in, &self.before, &self.after].iter().any(|part| has(part, OPTIONAL));
        is_to_be_made || is_optional || has(&self.heading, "output|outputs|generated")
    }

    /// Checks whether the sentence or its heading contains one of these phrases, which are separated by `|`.
    pub fn mentions(&self, phrases: &str) -> bool {
        [&self.heading, &self.lead_in, &self.before, &self.after].iter().any(|part| has(part, phrases))
    }
}

fn tail(text: &str) -> &str {
    &text[text.floor_char_boundary(text.len().saturating_sub(REACH))..]
}

fn last_sentence(text: &str) -> &str {
    let text = tail(text);
    let ends = text.match_indices('.').map(|(at, _)| at + 1);
    let is_end = |end: &usize| text[*end..].starts_with(char::is_whitespace) && !text[..*end].ends_with("e.g.");
    &text[ends.rev().find(is_end).unwrap_or(0)..]
}

fn words(text: &str) -> String {
    let is_name = |word: &&str| word.contains(['/', '_', '`']);
    let plain = text.split_whitespace().filter(|word| !is_name(word));
    let words = plain.flat_map(|word| word.split(|c: char| !c.is_alphabetic())).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}

fn last_words(words: &str, count: usize) -> String {
    let all: Vec<&str> = words.split_whitespace().collect();
    format!(" {} ", all[all.len().saturating_sub(count)..].join(" "))
}

fn has(words: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| words.contains(&format!(" {phrase} ")))
}
