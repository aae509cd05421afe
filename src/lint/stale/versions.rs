//! Finds major versions that a rule names, such as "React 17", and that every manifest contradicts.

use super::citations::{CitationKind, Cited};
use super::manifests::{Manifests, Requirement};
use super::ranges::Range;
use crate::lint::subject::Subject;
use crate::rules::{Code, Fault};

/// People spell these names differently from the manifests.
const SPELLINGS: [(&str, &str); 9] = [
    ("angular", "@angular/core"),
    ("nestjs", "@nestjs/core"),
    ("sveltekit", "@sveltejs/kit"),
    ("tailwind", "tailwindcss"),
    ("tailwind css", "tailwindcss"),
    ("mui", "@mui/material"),
    ("playwright", "@playwright/test"),
    ("nodejs", "node"),
    ("nextjs", "next"),
];
/// A bare number after these is a version. After any other name, as in "time 30", it must look like one.
const PRODUCTS: &str = "angular astro babel bootstrap cypress django electron eslint expo express fastify flask jest \
    mocha mui nestjs next.js nextjs node node.js nodejs npm numpy nuxt pandas pnpm prettier prisma pydantic pytest python \
    react redux rollup ruby rxjs sqlalchemy storybook svelte sveltekit tailwind tailwindcss typescript vite vitest vue \
    vue.js webpack yarn zod";
/// A sentence with one of these is about another version than the one in use.
const OTHER_VERSION: &str = "migrate|migrated|migrating|migration|upgrade|upgraded|upgrading|downgrade|since|until|\
    older|earlier|prior|compatible|compatibility|introduced|added in|new in|unlike|versus|vs|future|upcoming|planned|\
    eol|end of life|breaks|broke|bug|unsupported|not supported|not yet|from";
const UNITS: &str = "ms s seconds minutes times x kb mb gb";

/// A claim is a name and the version that follows it.
struct Claim<'a> {
    name: String,
    /// The version is kept as written, including any `v` or `+`.
    version: &'a str,
    /// This is true if the version is a minimum, as in "18 or later" or ">= 18".
    is_least: bool,
}

pub fn find(subject: &Subject<'_>, rules: &[Cited<'_>]) -> Vec<Fault> {
    let manifests = Manifests::read(subject);
    if manifests.is_empty() {
        return Vec::new();
    }
    let mut faults = Vec::new();
    for cited in rules {
        for claim in cited.rule.text.lines().flat_map(claims) {
            let package = &package_of(&claim.name);
            let Some(requirements) = manifests.requirements(package, &cited.rule.origin.folder) else { continue };
            let Some(claimed) = range_of(&claim, package) else { continue };
            let is_allowed =
                |requirement: &Requirement<'_>| requirement.ranges.iter().any(|range| range.meets(claimed));
            if requirements.iter().any(is_allowed) || !is_about_the_present(cited, claim.version) {
                continue;
            }
            let Requirement { manifest, written, .. } = &requirements[0];
            let message =
                format!("the rule says {} {}, but {manifest} has {package} `{written}`", claim.name, claim.version);
            let help = "correct the version, or leave it out: the manifest says it";
            faults.push(cited.at(claim.version, Fault::warning(Code::VersionStale, message, help)));
        }
    }
    faults
}

/// Returns each word of a line that is followed by a number, as in "React 17", "**Node**: >= 18" and `zod@3`.
fn claims(line: &str) -> Vec<Claim<'_>> {
    if !line.contains(|c: char| c.is_ascii_digit()) {
        return Vec::new();
    }
    let is_between_words = |c: char| c.is_whitespace() || "*`:|(),;@\"[]".contains(c);
    let words: Vec<&str> = line.split(is_between_words).filter(|word| !word.is_empty()).collect();
    let mut claims = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let version = word.trim_end_matches('.');
        if !numbers(version).starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        }
        let mut before = words[..at].iter().rev().skip_while(|word| matches!(**word, "version" | ">=" | "≥"));
        let Some(last) = before.next() else { continue };
        let first = before.next();
        // A sentence such as "For Solid v2, ..." describes one case, not the version in use.
        if first.is_some_and(|first| ["For", "In", "if", "If", "when", "When"].contains(first)) {
            continue;
        }
        let name = match first {
            // "Tailwind CSS 3" is a version of Tailwind, but "React Native 0.74" and "Redux Toolkit 2" are not versions
            // of React or Redux.
            Some(first) if first.eq_ignore_ascii_case("tailwind") && *last == "CSS" => format!("{first} {last}"),
            _ => (*last).to_owned(),
        };
        let after: Vec<&str> = words[at + 1..].iter().take(2).map(|word| word.trim_end_matches('.')).collect();
        let is_least = matches!(after[..], ["or" | "and", "later" | "newer" | "higher" | "above" | "up" | "greater"])
            || matches!(words[at - 1], ">=" | "≥");
        if !after.first().is_some_and(|next| UNITS.split(' ').any(|unit| unit.eq_ignore_ascii_case(next))) {
            claims.push(Claim { name, version, is_least });
        }
    }
    claims
}

fn numbers(version: &str) -> &str {
    version.trim_start_matches(['v', '^', '~', '>', '=', '≥']).trim_end_matches('+')
}

fn package_of(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name.strip_suffix(".js").unwrap_or(&name);
    SPELLINGS.iter().find(|(spelling, _)| *spelling == name).map_or(name, |(_, package)| package).to_owned()
}

/// Returns the claimed range, or `None` if the number may not be a version.
fn range_of(claim: &Claim<'_>, package: &str) -> Option<Range> {
    let numbers = numbers(claim.version);
    // A longer number is a port or a year.
    let is_numeric = numbers.split('.').all(|part| part == "x" || part.len() <= 3 && part.parse::<u32>().is_ok());
    let name = claim.name.to_lowercase();
    let is_product = PRODUCTS.split_whitespace().any(|product| product == name) || name == "tailwind css";
    let looks_like_a_version = numbers.contains('.') || claim.version.starts_with(['v', '^']);
    // These names are also ordinary words, as in "node 3" of a graph or "express 2 ideas".
    let is_a_common_word = matches!(claim.name.as_str(), "node" | "express" | "react" | "go") && numbers.len() == 1;
    if !is_numeric || !(looks_like_a_version || is_product && !is_a_common_word) {
        return None;
    }
    let range = Range::of_version(package, numbers)?;
    let is_least = claim.is_least || claim.version.ends_with('+') || claim.version.starts_with(['>', '≥']);
    Some(if is_least { range.and_later() } else { range })
}

/// Checks whether the version appears in prose that describes the project's current state.
fn is_about_the_present(cited: &Cited<'_>, version: &str) -> bool {
    let Some(citation) = cited.citation_of(version).filter(|citation| citation.kind != CitationKind::Fenced) else {
        return false;
    };
    let sentence = cited.sentence(citation, version);
    !(sentence.is_example()
        || sentence.knows_it_is_absent()
        || sentence.is_refused()
        || sentence.mentions(OTHER_VERSION))
}
