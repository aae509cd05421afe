//! Compares the README's figures and examples with what is measured.

#[path = "../hosts/arrival_counts.rs"]
mod arrival_counts;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::Scratch;
use crate::{pages, tutorial};

/// Returns each host in the arrival readings, and whether it has subagents.
fn measured_hosts() -> BTreeMap<String, bool> {
    let readings: Value = serde_json::from_str(&pages::read("docs/internals/arrival.json")).unwrap();
    let mut hosts = BTreeMap::new();
    for cell in readings["cells"].as_array().unwrap() {
        let has_subagents = hosts.entry(cell["host"].as_str().unwrap().to_owned()).or_default();
        *has_subagents |= cell["moment"] == "subagent" && cell["result"] == "arrived";
    }
    hosts
}

/// Returns the name that people know each host by, such as "Claude Code" for `claude`.
fn titles() -> BTreeMap<String, String> {
    let listed = Scratch::new().run(&["hosts", "--json"]).exits(0).json();
    let field = |host: &Value, name: &str| host[name].as_str().unwrap().to_owned();
    listed["hosts"].as_array().unwrap().iter().map(|host| (field(host, "host"), field(host, "title"))).collect()
}

#[test]
fn the_table_has_the_counts_of_every_measured_host() {
    let titles = titles();
    let mut measured = BTreeSet::new();
    for (host, has_subagents) in measured_hosts() {
        let cases = arrival_counts::cases(has_subagents);
        let alone = arrival_counts::alone(&host);
        let installed = cases - arrival_counts::late(&host);
        measured.insert(format!("| {} | {alone} of {cases} | {installed} of {cases} |", titles[&host]));
    }

    let readme = pages::read("README.md");
    let from_the_header = readme.lines().skip_while(|line| !line.starts_with("| Host |"));
    let rows = from_the_header.skip(2).take_while(|line| line.starts_with('|'));
    assert_eq!(rows.map(str::to_owned).collect::<BTreeSet<_>>(), measured);
}

#[test]
fn the_text_has_the_numbers_of_cases_and_hosts() {
    let readme = pages::read("README.md").replace('\n', " ");
    for claim in
        [format!(" {} cases ", arrival_counts::cases(true)), format!(" {} real hosts ", measured_hosts().len())]
    {
        assert!(readme.contains(&claim), "the README should say \"{}\"", claim.trim());
    }
}

#[test]
fn the_examples_quote_output_that_the_tutorial_tests() {
    let session = tutorial::session_on_the_page();
    let examples = pages::code_blocks(&pages::read("README.md"), "text");
    assert!(!examples.is_empty());
    for example in examples {
        assert!(session.contains(example.trim_end()), "the tutorial does not print:\n{example}");
    }
}

#[test]
fn the_readme_has_at_most_900_words() {
    let words = pages::read("README.md").split_whitespace().count();
    assert!(words <= 900, "the README has {words} words; move something to docs/");
}
