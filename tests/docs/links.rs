//! Checks that every link to one of our own files or headings leads somewhere.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::pages;
use crate::support::Scratch;

/// Lists the files in a folder and its subfolders, or the file itself.
fn files_in(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files_in(&entry.unwrap().path())).collect()
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn manual(root: &Path) -> Vec<PathBuf> {
    files_in(&root.join("docs")).into_iter().filter(|path| is_markdown(path)).collect()
}

/// Returns the relative targets of a page's links and images. An undefined `[text][label]` gives its label.
fn relative_targets(markdown: &str) -> Vec<String> {
    let undefined = |link: BrokenLink<'_>| {
        let is_a_link = link.link_type != LinkType::Shortcut;
        is_a_link.then(|| (link.reference.to_string().into(), "".into()))
    };
    let mut targets = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for event in Parser::new_with_broken_link_callback(markdown, options, Some(undefined)) {
        if let Event::Start(Tag::Link { dest_url, link_type, .. } | Tag::Image { dest_url, link_type, .. }) = event {
            let is_external = dest_url.contains(':') || link_type == LinkType::Email;
            if !is_external {
                targets.push(dest_url.to_string());
            }
        }
    }
    targets
}

/// Returns the anchors that GitHub makes from a page's headings.
fn anchors(markdown: &str) -> BTreeSet<String> {
    let mut anchors = BTreeSet::new();
    let mut uses: HashMap<String, usize> = HashMap::new();
    let mut heading = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = heading.to_lowercase().replace(' ', "-");
                anchor.retain(|character| character.is_alphanumeric() || "-_".contains(character));
                let earlier = uses.entry(anchor.clone()).or_default();
                anchors.insert(if *earlier == 0 { anchor } else { format!("{anchor}-{earlier}") });
                *earlier += 1;
            }
            _ => {}
        }
    }
    anchors
}

/// Returns the file that a link on this page leads to, or says why it leads nowhere.
fn follow(page: &Path, target: &str) -> Result<PathBuf, &'static str> {
    let target = percent_decode_str(target).decode_utf8_lossy();
    let (path, anchor) = target.split_once('#').unwrap_or((&target, ""));
    let file = if path.is_empty() { page.to_owned() } else { page.parent().unwrap().join(path) };
    let file = dunce::canonicalize(file).map_err(|_| "no such file")?;
    if is_markdown(&file) && !anchor.is_empty() && !anchors(&pages::read(&file)).contains(anchor) {
        return Err("no such heading");
    }
    Ok(file)
}

fn broken_links(page: &Path) -> Vec<String> {
    let mut broken = Vec::new();
    for target in relative_targets(&pages::read(page)) {
        if let Err(cause) = follow(page, &target) {
            broken.push(format!("{target}: {cause}"));
        }
    }
    broken
}

#[test]
fn every_link_in_the_markdown_pages_resolves() {
    let root = pages::root();
    let mut files: Vec<_> = fs::read_dir(root).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.push(root.join(".fuzz/README.md"));
    files.extend(["docs", "examples", "packaging"].iter().flat_map(|folder| files_in(&root.join(folder))));

    let mut broken = Vec::new();
    for page in files.iter().filter(|path| is_markdown(path)) {
        let name = page.strip_prefix(root).unwrap().display();
        broken.extend(broken_links(page).iter().map(|link| format!("{name}: {link}")));
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

/// The source also has paths of made-up projects, in examples and unit tests. These are not pages of ours.
const MADE_UP: [&str; 4] = ["docs/a.md", "docs/control-document.md", "docs/imported.md", "docs/mentioned.md"];

#[test]
fn every_page_that_the_source_or_the_packaging_names_exists() {
    let root = pages::root();
    let mention =
        Regex::new(r"\b(docs/[\w/-]+\.(md|json|png)|(ARCHITECTURE|CHANGELOG|SECURITY)\.md)\b(#[\w-]+)?").unwrap();
    let places = ["src", "scripts", "packaging", ".github", ".ci", "action.yml", "Cargo.toml", "pyproject.toml"];

    let mut mentions = 0;
    let mut broken = Vec::new();
    for file in places.iter().flat_map(|place| files_in(&root.join(place))) {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        let without_unit_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for target in mention.find_iter(without_unit_tests).map(|found| found.as_str()) {
            if MADE_UP.contains(&target) {
                continue;
            }
            mentions += 1;
            if let Err(cause) = follow(&root.join("README.md"), target) {
                broken.push(format!("{}: {target}: {cause}", file.strip_prefix(root).unwrap().display()));
            }
        }
    }
    assert!(mentions > 0);
    assert!(broken.is_empty(), "fix these paths, or add them to MADE_UP:\n{}", broken.join("\n"));
}

#[test]
fn every_page_is_in_an_index() {
    let root = dunce::canonicalize(pages::root()).unwrap();
    let indexes = [root.join("docs/README.md"), root.join("docs/hosts/README.md")];
    let mut listed = BTreeSet::from(indexes.clone());
    for index in &indexes {
        listed.extend(relative_targets(&pages::read(index)).iter().filter_map(|target| follow(index, target).ok()));
    }
    let unlisted: Vec<_> = manual(&root).into_iter().filter(|page| !listed.contains(page)).collect();
    assert!(unlisted.is_empty(), "add these pages to docs/README.md: {unlisted:#?}");
}

#[test]
fn a_missing_file_heading_or_label_is_a_broken_link() {
    let page = "# Top\n\n[a](b%20c.md#codexs-trust) [b](b%20c.md#codexs-trust-1) [c](#top) [d](https://example.org)\n\n\
                `[e](code.md)` [f](gone.md) ![g](gone.png) [h](b%20c.md#fenced) [i](#gone) [j][undefined] [k]\n";
    let other = "# Codex's `trust`\n\n## Codex's trust\n\n```\n# fenced\n```\n";
    let scratch = Scratch::with(&[("a.md", page), ("b c.md", other)]);
    assert_eq!(
        broken_links(&scratch.path("a.md")),
        [
            "gone.md: no such file",
            "gone.png: no such file",
            "b%20c.md#fenced: no such heading",
            "#gone: no such heading",
            "undefined: no such file",
        ]
    );
}
