//! Makes a layout of rule files, links, imports and touches from a seed.

use inforce::testing::effects::Tool;

use super::Layout;

/// `{}` stands for the imported file. The host follows some of these and not others.
pub const IMPORT_FORMS: [&str; 28] = [
    "@{}",
    "See @{}.",
    "See @{}, and more",
    "@{}: the rules",
    "(see @{})",
    "(@{})",
    "\"@{}\"",
    "@{}'s",
    "@{}#part",
    "@{}:12",
    "**@{}**",
    "_@{}_",
    "[@{}](x)",
    "![a @{} b](x)",
    "> @{}",
    "# @{}",
    "- @{}",
    "- see `a @{} b`",
    "`@{}`",
    "```\n@{}\n```",
    "    @{}",
    "<div>\n@{}\n</div>",
    "<rules> @{} </rules>",
    "<!-- @{} -->",
    "<!-- a --> @{}",
    "a <!-- @{} --> b",
    "\\@{}",
    "mail@{}",
];

const FOLDERS: [&str; 4] = ["", "pkg/", "pkg/sub/", "other/"];
const OWN_FILES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
const GLOBS: [&str; 9] = ["**", "**/*", "**/*.ts", "*.py", "pkg/**", "sub/**", "/sub", "pkg/*.{ts,py}", "./pkg/**"];

struct Generator {
    state: u64,
    layout: Layout,
}

pub fn layout(seed: u64) -> Layout {
    let mut generator = Generator { state: seed, layout: Layout::default() };
    generator.layout.start = generator.pick(&["", "", "pkg", "pkg/sub"]);
    generator.add_rule_files();
    generator.add_users_files();
    generator.add_touches();
    generator.layout
}

impl Generator {
    /// Uses SplitMix64, so that a seed means the same layout whatever a crate's next version does.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut mixed = self.state;
        mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % limit as u64) as usize
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn add_rule_files(&mut self) {
        // Any file of the host's own hides AGENTS.md, so some layouts have few of them.
        let own_share = self.pick(&[5, 40]);
        for folder in FOLDERS {
            for name in OWN_FILES {
                if self.chance(own_share) {
                    self.add_file_or_link(&format!("{folder}{name}"), "");
                }
            }
            for (name, share) in [("AGENTS.md", 60), (".claude/AGENTS.md", 20)] {
                if self.chance(share) {
                    self.add_file_or_link(&format!("{folder}{name}"), "");
                }
            }
            self.add_rule_folder(&format!("{folder}.claude/rules"));
        }
        if self.chance(10) {
            self.layout.file("../CLAUDE.md", "", "");
        }
    }

    fn add_rule_folder(&mut self, folder: &str) {
        if self.chance(15) {
            self.add_linked_folder(folder);
            return;
        }
        for name in ["a.md", "b.md", "deep/c.md"] {
            if self.chance(60) {
                let frontmatter = self.frontmatter();
                self.add_file_or_link(&format!("{folder}/{name}"), &frontmatter);
            }
        }
        if self.chance(20) {
            self.add_linked_folder(&format!("{folder}/shared"));
        }
    }

    fn add_linked_folder(&mut self, name: &str) {
        let target = self.new_name("shared");
        for file in ["a.md", "b.md"] {
            let frontmatter = self.frontmatter();
            self.add_file(&format!("{target}/{file}"), &frontmatter);
        }
        self.layout.link(name, &target);
    }

    fn add_users_files(&mut self) {
        if self.chance(50) {
            self.layout.file("~/.claude/CLAUDE.md", "", "@~/notes.md");
            self.layout.file("~/notes.md", "", "");
        }
        for name in ["~/.claude/rules/a.md", "~/.claude/rules/b.md"] {
            let frontmatter = self.frontmatter();
            self.layout.file(name, &frontmatter, "");
        }
        if self.chance(20) {
            let pattern = self.pick(&["**/a.md", "**/CLAUDE.md", "**/pkg/**", "**/doc*"]);
            let settings = format!(r#"{{"claudeMdExcludes": ["{pattern}"]}}"#);
            self.layout.files.push(("~/.claude/settings.json".to_owned(), settings));
        }
    }

    fn add_touches(&mut self) {
        let mut tools = vec![Tool::Mention; self.below(2)];
        tools.extend([0; 3].map(|_| self.pick(&[Tool::Read, Tool::Write, Tool::ShellPrint])));
        for (at, tool) in tools.into_iter().enumerate() {
            let mut folder = self.pick(&FOLDERS).to_owned();
            // Above the start folder, the host would ask before it prints or writes.
            if tool != Tool::Read && !folder.starts_with(self.layout.start) {
                folder = format!("{}/", self.layout.start);
            }
            let ending = self.pick(&["ts", "py"]);
            self.layout.touches.push((tool, format!("{folder}code{at}.{ending}")));
        }
    }

    fn frontmatter(&mut self) -> String {
        if self.chance(40) {
            return String::new();
        }
        format!("---\npaths: \"{}\"\n---\n", self.pick(&GLOBS))
    }

    /// Returns a name that no other file has, in any of the folders.
    fn new_name(&mut self, stem: &str) -> String {
        format!("{}{stem}{}", self.pick(&FOLDERS), self.below(1_000_000))
    }

    fn new_document(&mut self, stem: &str) -> String {
        format!("{}.{}", self.new_name(stem), self.pick(&["md", "md", "md", "txt", "mdc"]))
    }

    fn add_file_or_link(&mut self, name: &str, frontmatter: &str) {
        if self.chance(25) {
            let target = self.new_document("team");
            self.add_file(&target, frontmatter);
            self.layout.link(name, &target);
        } else {
            self.add_file(name, frontmatter);
        }
    }

    fn add_file(&mut self, name: &str, frontmatter: &str) {
        let mut imports = String::new();
        while self.chance(30) {
            let target = self.import_target();
            let written = format!("{}{target}", "../".repeat(name.matches('/').count()));
            let form = if self.chance(60) { "@{}" } else { self.pick(&IMPORT_FORMS) };
            imports += &format!("{}\n\nText.\n\n", form.replace("{}", &written));
        }
        self.layout.file(name, frontmatter, &imports);
    }

    /// Picks a file that is there already, or creates a new document.
    fn import_target(&mut self) -> String {
        if !self.layout.files.is_empty() && self.chance(20) {
            let at = self.below(self.layout.files.len());
            return self.layout.files[at].0.clone();
        }
        let name = self.new_document("doc");
        let frontmatter = if self.chance(15) { self.frontmatter() } else { String::new() };
        self.add_file_or_link(&name, &frontmatter);
        name
    }
}
