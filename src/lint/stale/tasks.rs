//! Collects the package scripts, make targets and just recipes that a project defines.
//!
//! A rule seldom says in which folder its command runs, so a task counts wherever it is defined.

use std::collections::HashSet;

use crate::base::parse;
use crate::lint::subject::Subject;
use crate::repo::RepoPath;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Runner {
    Package,
    Make,
    Just,
}

#[derive(Default)]
pub struct Tasks {
    pub names: HashSet<String>,
    /// This holds the text before and after the `%` of each pattern rule.
    patterns: HashSet<(String, String)>,
    /// This many files were read.
    files: usize,
    /// This is true if some tasks come from a place that we cannot read.
    is_open: bool,
}

impl Tasks {
    pub fn read(subject: &Subject<'_>, runner: Runner) -> Self {
        let mut tasks = Self::default();
        for file in subject.files().iter().filter(|file| runner.reads(file.name())) {
            let text = subject.text_of(file.as_str()).unwrap_or_default();
            if text.trim().is_empty() {
                continue;
            }
            tasks.files += 1;
            match runner {
                Runner::Package => tasks.add_package(&text, file),
                Runner::Make => tasks.add_makefile(&text, file, subject),
                Runner::Just => tasks.add_justfile(&text),
            }
        }
        tasks
    }

    /// Returns true only if we are sure that the task is not defined.
    pub fn lacks(&self, name: &str) -> bool {
        let fits = |(start, end): &(String, String)| name.starts_with(start) && name.ends_with(end);
        self.files > 0 && !self.is_open && !self.names.contains(name) && !self.patterns.iter().any(fits)
    }

    fn add_package(&mut self, text: &str, file: &RepoPath) {
        let Ok(package) = parse::jsonc(text) else {
            // A broken `package.json` in a subfolder is probably test data.
            self.is_open |= file.depth() == 1;
            return;
        };
        // Yarn, pnpm and Bun also run the program of a dependency.
        for key in ["scripts", "dependencies", "devDependencies"] {
            self.names.extend(package[key].as_object().into_iter().flat_map(|table| table.keys().cloned()));
        }
    }

    fn add_makefile(&mut self, text: &str, file: &RepoPath, subject: &Subject<'_>) {
        let text = text.replace("\\\n", " ");
        let mut assigned = Vec::new();
        let mut has_computed_targets = false;
        for line in text.lines().filter(|line| !line.starts_with('\t')) {
            let line = line.split('#').next().unwrap_or_default().trim();
            if let Some(included) = line.trim_start_matches(['-', 's']).strip_prefix("include ") {
                self.is_open |= !included.split_whitespace().all(|name| is_seen(name, file, subject));
                continue;
            }
            self.is_open |= line.contains("$(eval") || line.starts_with(".DEFAULT:");
            let Some(at) = line.find([':', '=']) else { continue };
            let (left, right) = line.split_at(at);
            if right.trim_start_matches(':').starts_with('=') {
                assigned.extend(right.split(|c: char| c.is_whitespace() || ":=,()".contains(c)));
                continue;
            }
            has_computed_targets |= left.contains('$');
            for target in left.split_whitespace() {
                match target.split_once('%') {
                    Some((start, end)) => self.patterns.insert((start.to_owned(), end.to_owned())),
                    None => self.names.insert(target.to_owned()),
                };
            }
        }
        // `$(TOOLS):` defines whatever a variable holds.
        if has_computed_targets {
            self.names.extend(assigned.into_iter().map(str::to_owned));
        }
    }

    fn add_justfile(&mut self, text: &str) {
        for line in text.lines().filter(|line| !line.starts_with([' ', '\t', '#', '['])) {
            let mut words = line.trim_start_matches('@').split([' ', ':']).filter(|word| !word.is_empty());
            let name = match words.next() {
                Some("alias" | "mod" | "mod?") => words.next(),
                Some("import" | "import?") => {
                    self.is_open |= !line.contains("just") || line.contains('~');
                    None
                }
                _ if line.contains(":=") => None,
                first => first,
            };
            self.names.extend(name.map(str::to_owned));
        }
    }
}

impl Runner {
    fn reads(self, name: &str) -> bool {
        match self {
            Self::Package => name == "package.json",
            Self::Make => is_makefile(name),
            Self::Just => name.eq_ignore_ascii_case("justfile") || name == ".justfile" || name.ends_with(".just"),
        }
    }
}

fn is_makefile(name: &str) -> bool {
    matches!(name, "makefile" | "GNUmakefile") || name.starts_with("Makefile") || name.ends_with(".mk")
}

/// Checks that an included file cannot define any target that we have not read.
fn is_seen(included: &str, makefile: &RepoPath, subject: &Subject<'_>) -> bool {
    if included.contains(".env") || included.ends_with(".d") {
        return true;
    }
    let path = RepoPath::new(makefile.parent().join(included).as_str());
    path.is_some_and(|path| is_makefile(path.name()) && subject.files().binary_search(&path).is_ok())
}
