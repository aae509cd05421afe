//! Compares our model of what Claude Code loads with the real host, over seeded layouts of rule files.
//!
//! Each file holds a word of its own. The host runs without inforce, and after the start and after
//! each touch the words in its request must be those that the model names.
//!
//! To try more layouts: `SEEDS=100..300 cargo test --test hosts layouts`.

mod generate;

use std::collections::BTreeSet;

use inforce::testing::effects::{Tool, Touch};
use inforce::testing::hosts::Place;
use inforce::testing::repo::{Project, RepoPath};
use inforce::testing::stack::{self, Stack};

use crate::stage::*;

#[derive(Debug, Default)]
struct Layout {
    files: Vec<(String, String)>,
    /// Each pair holds a link and its target.
    links: Vec<(String, String)>,
    start: &'static str,
    /// A mention goes into the prompt, so it can only come first.
    touches: Vec<(Tool, String)>,
}

/// A file's word is `WORD`, its name, and a full stop.
fn words(text: &str) -> BTreeSet<String> {
    let names = text.split("WORD-").skip(1).filter_map(|rest| rest.split_once(".\n"));
    names.map(|(name, _)| name.to_owned()).collect()
}

impl Layout {
    fn new(start: &'static str) -> Self {
        Self { start, ..Self::default() }
    }

    fn file(&mut self, name: &str, frontmatter: &str, more: &str) {
        self.files.push((name.to_owned(), format!("{frontmatter}WORD-{name}.\n\n{more}\n")));
    }

    fn link(&mut self, name: &str, target: &str) {
        self.links.push((name.to_owned(), target.to_owned()));
    }

    fn stage(&self) -> Stage {
        let stage = Stage::new("claude", &[]);
        for (name, text) in &self.files {
            stage.write(name, text);
        }
        for (name, target) in &self.links {
            stage.link(name, target);
        }
        for (tool, path) in &self.touches {
            if *tool != Tool::Write {
                stage.write(path, "text\n");
            }
        }
        std::fs::create_dir_all(stage.path(self.start)).unwrap();
        stage
    }

    /// Returns the words in the request after the start, and after each touch.
    fn observed(&self, stage: &Stage) -> Vec<BTreeSet<String>> {
        let mut turn = Turn::of(Vec::new());
        for (at, (tool, path)) in self.touches.iter().enumerate() {
            let tag = at.to_string();
            match tool {
                Tool::Mention => turn.prompt = format!("See @{}", stage.path(path).display()),
                Tool::Read => turn.steps.push(stage.read(&tag, path)),
                Tool::Write => turn.steps.push(stage.create(&tag, path)),
                _ => turn.steps.push(shell(&tag, &format!("cat {}", stage.path(path).display()))),
            }
        }
        let recording = stage.play(Play { turns: vec![turn], folder: Some(stage.path(self.start)), ..Play::default() });
        let requests = recording.requests.iter().filter(|request| request.role == Role::Main);
        requests.map(|request| words(&request.text)).collect()
    }

    /// Lists where the model and the host disagree.
    fn differences(&self) -> Vec<String> {
        let stage = self.stage();
        let project = Project::find(&stage.path(self.start));
        let user = stage.rig.user();
        let native = stage.rig.host.native(Place::new(&project, &user));
        let mut rules = Stack::load(&project, &user, &stack::Request { everything: true, ..Default::default() }).rules;
        rules.extend(native.user_rules());
        rules.retain(|rule| rule.is_active() && native.why_withheld(rule, None).is_none());

        let mut believed: BTreeSet<String> = native.at_start().iter().flat_map(|file| words(&file.text)).collect();
        let mut observed = self.observed(&stage).into_iter();
        let mut found = Vec::new();
        let mut seen = observed.next().unwrap();
        // A file that we would not send anyway cannot arrive twice, so on a touch only ours are compared.
        let mut compared = believed.clone();
        if self.touches.first().is_none_or(|(tool, _)| *tool != Tool::Mention) {
            compared.extend(seen.clone());
            found.extend(disagreements("at the start", &believed, &seen, &compared));
        }
        for (tool, path) in &self.touches {
            let read = Touch::read(RepoPath::new(path).unwrap(), false);
            let touch = Touch { tool: *tool, writes: *tool == Tool::Write, exists: *tool != Tool::Write, ..read };
            let before = seen.clone();
            if *tool != Tool::Mention {
                seen = observed.next().unwrap();
                // What came unforeseen with an earlier touch has been reported there, or did not matter.
                believed.extend(before);
            }
            for rule in rules.iter().filter(|rule| rule.scope.governs(&touch.path, false)) {
                let word = words(&format!("{}\n", rule.text));
                compared.extend(word.clone());
                if native.on_touch(rule, &touch) {
                    believed.extend(word);
                }
            }
            found.extend(disagreements(&format!("after {tool:?} {path}"), &believed, &seen, &compared));
        }
        found
    }
}

fn disagreements(
    when: &str,
    believed: &BTreeSet<String>,
    seen: &BTreeSet<String>,
    compared: &BTreeSet<String>,
) -> Vec<String> {
    let lost = believed.difference(seen).map(|name| format!("{when}, {name} would be lost"));
    let unforeseen = seen.difference(believed).filter(|name| compared.contains(*name));
    lost.chain(unforeseen.map(|name| format!("{when}, {name} would arrive twice"))).collect()
}

#[test]
fn the_model_agrees_with_the_host_on_seeded_layouts() {
    let seeds = std::env::var("SEEDS").unwrap_or_else(|_| "0..6".to_owned());
    let (first, end) = seeds.split_once("..").expect("SEEDS is a range, such as 10..20");
    let mut failures = Vec::new();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let layout = generate::layout(seed);
        let differences = layout.differences();
        if !differences.is_empty() {
            failures.push(format!("seed {seed}: {differences:#?}\n{layout:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn started_in_a_subfolder_it_loads_no_rule_that_is_a_link_to_a_file_above() {
    let mut layout = Layout::new("pkg");
    layout.file("team/always.md", "", "");
    layout.file("team/paths.md", "---\npaths: pkg/**\n---\n", "");
    layout.file("pkg/own.md", "", "");
    layout.link(".claude/rules/team.md", "team/always.md");
    layout.link(".claude/rules/paths.md", "team/paths.md");
    layout.link(".claude/rules/own.md", "pkg/own.md");
    layout.touches.push((Tool::Read, "pkg/a.ts".to_owned()));
    assert_eq!(layout.observed(&layout.stage()).last().unwrap(), &BTreeSet::from(["pkg/own.md".to_owned()]));
    assert_eq!(layout.differences(), Vec::<String>::new());
}

#[test]
fn the_model_follows_each_way_to_write_an_import_as_the_host_does() {
    let mut layout = Layout::new("");
    let mut text = String::new();
    let names = generate::IMPORT_FORMS.iter().enumerate().map(|(at, form)| (format!("docs/{at}.md"), *form));
    let odd_names = ["a.mdx", "a.mdc", "a.TXT", "Makefile", "é.md", "docs/é.md", "docs/__init__.py", "docs/a_b_c.md"];
    for (name, form) in names.chain(odd_names.map(|name| (name.to_owned(), "@{}"))) {
        layout.file(&name, "", "");
        text += &format!("{}\n\nText.\n\n", form.replace("{}", &name));
    }
    layout.file("docs/stop.txt", "", "");
    layout.file("CLAUDE.md", "", &format!("{text}See @docs/stop.txt."));
    assert_eq!(layout.differences(), Vec::<String>::new());
}
