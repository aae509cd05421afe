//! What differs between hosts is data in `hosts/`, so nothing else needs to know one by its name.

use inforce::testing::hosts;
use proc_macro2::TokenTree;

use crate::source::{is_mark, texts, tokens};

/// A naming is a string in the code that equals a host's name or title.
#[derive(Debug, PartialEq)]
struct Naming {
    name: String,
    /// The string stands beside `==` or `!=`, or is the pattern of a `match` arm.
    is_compared: bool,
}

fn namings(tokens: &[TokenTree]) -> Vec<Naming> {
    let mut found = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let mut inner = namings(&group.stream().into_iter().collect::<Vec<_>>());
            // As in `owner == Some("claude")`.
            if is_compared(&tokens[..at.saturating_sub(1)], &tokens[at + 1..]) {
                inner.iter_mut().for_each(|naming| naming.is_compared = true);
            }
            found.extend(inner);
        } else if let TokenTree::Literal(literal) = token {
            let name = literal.to_string().trim_matches('"').to_owned();
            if hosts::ALL.iter().any(|host| name == host.name() || name == host.about.title) {
                found.push(Naming { name, is_compared: is_compared(&tokens[..at], &tokens[at + 1..]) });
            }
        }
    }
    found
}

fn is_compared(before: &[TokenTree], after: &[TokenTree]) -> bool {
    let is_operator = |pair: &[TokenTree; 2], operators: &[[char; 2]]| {
        operators.iter().any(|[first, second]| is_mark(&pair[0], *first) && is_mark(&pair[1], *second))
    };
    before.last_chunk().is_some_and(|pair| is_operator(pair, &[['=', '='], ['!', '=']]))
        || after.first_chunk().is_some_and(|pair| is_operator(pair, &[['=', '='], ['!', '='], ['=', '>']]))
}

#[test]
fn no_code_outside_hosts_matches_on_a_hosts_name() {
    let mut faults = Vec::new();
    for (file, text) in texts("src") {
        if !file.ends_with(".rs") || file.starts_with("src/hosts/") {
            continue;
        }
        // A format names the tool that it was written for, as data.
        let may_name = file.starts_with("src/rules/formats/");
        for naming in namings(&tokens(&text)) {
            if naming.is_compared || !may_name {
                faults.push(format!("{file}: {}", naming.name));
            }
        }
    }
    assert_eq!(faults, Vec::<String>::new(), "make the difference a field of the host's table");
}

#[test]
fn a_comparison_is_told_from_data() {
    let code = r#"let a = Some("codex"); if a == Some("claude") { match b { "gemini" => "see gemini" } }"#;
    let found: Vec<_> = namings(&tokens(code)).into_iter().map(|naming| (naming.name, naming.is_compared)).collect();
    assert_eq!(found, [("codex".into(), false), ("claude".into(), true), ("gemini".into(), true)]);
}

#[test]
fn no_script_or_workflow_names_a_host() {
    for (file, text) in ["scripts", ".github", ".ci"].into_iter().flat_map(texts) {
        // The benchmark times the payloads of particular hosts.
        if file.starts_with("scripts/bench") {
            continue;
        }
        for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
            let is_host = hosts::ALL.iter().any(|host| host.name() == word);
            assert!(!is_host, "{file} names {word}; ask `inforce hosts`");
        }
    }
}
