//! Major versions that a rule names, such as "React 17", and that every manifest contradicts.

use super::citations::{CitationKind, Cited};
use super::manifests::{Manifests, Requirement};
use super::ranges::Range;
use crate::lint::subject::Subject;
use crate::rules::{Code, Fault};

/// Names that people write otherwise than the manifests do.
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

/// A name and the version after it.
struct Claim<'a> {
    name: String,
    /// As written, with its `v` or `+`.
    version: &'a str,
    /// It is followed by "or later".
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

/// Each word of a line that is followed by a number, as in "React 17", "**Node**: >= 18" and `zod@3`.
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
        // "For Solid v2, ..." is about that case.
        if first.is_some_and(|first| ["For", "In", "if", "If", "when", "When"].contains(first)) {
            continue;
        }
        let name = match first {
            // "Tailwind CSS 3", but not "React Native 0.74" or "Redux Toolkit 2".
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

/// `None` if the number may be no version.
fn range_of(claim: &Claim<'_>, package: &str) -> Option<Range> {
    let numbers = numbers(claim.version);
    // A longer number is a port or a year.
    let is_numeric = numbers.split('.').all(|part| part == "x" || part.len() <= 3 && part.parse::<u32>().is_ok());
    let name = claim.name.to_lowercase();
    let is_product = PRODUCTS.split_whitespace().any(|product| product == name) || name == "tailwind css";
    let looks_like_a_version = numbers.contains('.') || claim.version.starts_with(['v', '^']);
    // "node 3" of a graph, "express 2 ideas"
    let is_a_common_word = matches!(claim.name.as_str(), "node" | "express" | "react" | "go") && numbers.len() == 1;
    if !is_numeric || !(looks_like_a_version || is_product && !is_a_common_word) {
        return None;
    }
    let range = Range::of_version(package, numbers)?;
    let is_least = claim.is_least || claim.version.ends_with('+') || claim.version.starts_with(['>', '≥']);
    Some(if is_least { range.and_later() } else { range })
}

/// Whether the version stands in prose that describes the project as it is.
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
