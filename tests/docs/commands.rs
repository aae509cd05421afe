//! Generates the reference of commands from `--help`, and checks that the committed page matches.

use crate::pages;
use crate::support::Scratch;

const PAGE: &str = "docs/reference/commands.md";
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test --test docs commands";

/// This holds a command's full name, such as `inforce rule add`, and its `--help`.
struct Help {
    name: String,
    text: String,
}

/// Collects the help of a command, and then that of each visible command below it.
fn collect(scratch: &Scratch, words: &[&str]) -> Vec<Help> {
    let printed = scratch.run(&[words, &["--help"]].concat()).exits(0).out.replace("inforce.exe", "inforce");
    let text = printed.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    let mut helps = vec![Help { name: [&["inforce"], words].concat().join(" "), text: text.clone() }];
    for name in subcommands(&text) {
        helps.extend(collect(scratch, &[words, &[name]].concat()));
    }
    helps
}

fn subcommands(help: &str) -> Vec<&str> {
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    // A description that wraps continues on a line with a deeper indent.
    let first_lines = list.filter(|line| !line.starts_with("   "));
    first_lines.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect()
}

/// Every command repeats the global options, and the page needs them only once.
fn without_global_options(help: &str) -> String {
    let mut kept = Vec::new();
    let mut is_global = false;
    for line in help.lines() {
        let is_heading = !line.is_empty() && !line.starts_with(' ');
        if is_heading {
            is_global = line == "Global options:";
        }
        if !is_global {
            kept.push(line);
        }
    }
    kept.join("\n")
}

fn generate() -> String {
    let helps = collect(&Scratch::new(), &[]);
    let (top, commands) = helps.split_first().unwrap();
    let mut page = format!("<!-- This page is generated from `--help`. To update it, run: {REGENERATE} -->\n\n");
    page += "# Commands\n\nThis is the `--help` of every command. The global options work with all of them.\n\n";
    page += &format!("```text\n{}\n```\n", top.text);
    for Help { name, text } in commands {
        let heading = "#".repeat(name.split(' ').count());
        page += &format!("\n{heading} `{name}`\n\n```text\n{}\n```\n", without_global_options(text).trim_end());
    }
    page
}

#[test]
fn the_page_matches_the_help_of_every_command() {
    let page = generate();
    assert!(page.contains("\n### `inforce rule add`\n"), "the page must cover subcommands");
    assert!(!page.contains("inforce stand-in"), "the page must leave out hidden commands");
    assert!(!page.contains(env!("CARGO_PKG_VERSION")), "a new version must not outdate the page");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(pages::root().join(PAGE), &page).unwrap();
    }
    let committed = pages::read(PAGE);
    let diff = similar::TextDiff::from_lines(&committed, &page).unified_diff().to_string();
    assert!(committed == page, "{PAGE} is out of date. Run `{REGENERATE}`.\n{diff}");
}
