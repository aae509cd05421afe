//! These tests run one table of changes through all three producers: the prediction, the snapshot diff and git's diff.

use serde_json::json;

use super::agent::Agent;
use super::support::Scratch;
use super::{GENERATED, NO_LOG, project};

struct Scenario {
    name: &'static str,
    rule: (&'static str, &'static str),
    /// Each file has its path, its committed text and its new text. An empty text stands for no file.
    files: &'static [(&'static str, &'static str, &'static str)],
    /// This is the place of the one violation, as `path` or `path:line`, with its code in `verify`.
    violation: Option<(&'static str, &'static str)>,
}

const KEYS: (&str, &str) = ("keys", "forbid: ['sk-[A-Za-z0-9]{8,}', 'x\\s*=\\s*1']");
const NO_PDB: (&str, &str) = ("no-pdb", "forbid: ['^\\s*import pdb']");
const NO_ANY: (&str, &str) = ("no-any", "syntax: [{kind: predefined_type, regex: '^any$'}, 'console.log($$$)']");
const APPLIED: (&str, &str) = ("applied", "paths: [db/**]\nwrite: deny\nchanges: [edit, delete]");
const SHORT: (&str, &str) = ("short", "paths: [src/**]\nmax_lines: 2");
const HEADER: (&str, &str) = ("header", "paths: [src/**]\nrequire: ['^// SPDX']");
const FORBIDDEN: &str = "forbidden-line";

const SCENARIOS: &[Scenario] = &[
    Scenario {
        name: "a new line",
        rule: NO_LOG,
        files: &[("src/a.ts", "console.log(old)\n", "console.log(old)\nconsole.log(new)\n")],
        violation: Some(("src/a.ts:2", FORBIDDEN)),
    },
    Scenario {
        name: "a new file",
        rule: NO_LOG,
        files: &[("src/a.ts", "", "a()\nconsole.log(1)\n")],
        violation: Some(("src/a.ts:2", FORBIDDEN)),
    },
    Scenario {
        name: "another folder",
        rule: NO_LOG,
        files: &[("tools/a.ts", "", "console.log(1)\n")],
        violation: None,
    },
    Scenario {
        name: "a line that is wrapped and indented",
        rule: NO_LOG,
        files: &[("src/a.ts", "console.log('a', b)\n", "  console.log(\n    \"a\",\n    b,\n  );\n")],
        violation: None,
    },
    Scenario {
        name: "a line that is reworded",
        rule: NO_LOG,
        files: &[("src/a.ts", "console.log(a)\n", "console.log(b)\n")],
        violation: None,
    },
    Scenario {
        name: "a line that moves to another file",
        rule: NO_LOG,
        files: &[("src/a.ts", "a()\nconsole.log(1)\n", "a()\n"), ("src/b.ts", "b()\n", "b()\nconsole.log(1)\n")],
        violation: None,
    },
    Scenario {
        name: "a line that goes while another comes elsewhere",
        rule: NO_LOG,
        files: &[("src/a.ts", "a()\nconsole.log(1)\n", "a()\n"), ("src/b.ts", "b()\n", "b()\nconsole.log(2)\n")],
        violation: Some(("src/b.ts:2", FORBIDDEN)),
    },
    Scenario {
        name: "an exemption",
        rule: NO_LOG,
        files: &[("src/a.ts", "a()\n", "console.log(1) // inforce-allow: no-log\n")],
        violation: Some(("src/a.ts:1", "exemption-added")),
    },
    Scenario {
        name: "a real key in place of an example",
        rule: KEYS,
        files: &[("a.py", "key = 'sk-example00'\n", "key = 'sk-Zr8Qw1Lp5'\n")],
        violation: Some(("a.py:1", FORBIDDEN)),
    },
    Scenario {
        name: "an old key, and other matches that are only formatted",
        rule: KEYS,
        files: &[("a.py", "key = 'sk-example00'\nx = 1\n", "x=1\nthe_key = (\"sk-example00\")\n")],
        violation: None,
    },
    Scenario {
        name: "a line in a notebook's cell",
        rule: NO_PDB,
        files: &[(
            "a.ipynb",
            "{\"cells\": [{\"source\": [\n\"a()\"\n]}]}\n",
            "{\"cells\": [{\"source\": [\n\"a()\\n\",\n\"  import pdb\"\n]}]}\n",
        )],
        violation: Some(("a.ipynb:3", FORBIDDEN)),
    },
    Scenario {
        name: "a line in a notebook's output",
        rule: ("no-pdb", "forbid: pdb"),
        files: &[("a.ipynb", "", "{\"cells\": [{\"source\": \"a()\", \"outputs\": [{\"text\": [\"pdb\"]}]}]}\n")],
        violation: None,
    },
    Scenario {
        name: "new code, beside a comment that only looks like it",
        rule: NO_ANY,
        files: &[("a.ts", "let a: any;\n", "let a: any;\n// Note: any failure\nlet b: Map<string, any>;\n")],
        violation: Some(("a.ts:3", FORBIDDEN)),
    },
    Scenario {
        name: "code that is formatted and moves to another file",
        rule: NO_ANY,
        files: &[
            ("a.ts", "console.log('a', (b:any) => 0XFF)\n", "a()\n"),
            ("b.ts", "", "console\n  .log(\n    \"a\",\n    (b: any) => 0xff,\n  );\n"),
        ],
        violation: None,
    },
    Scenario {
        name: "code that goes while other code comes elsewhere",
        rule: NO_ANY,
        files: &[("a.ts", "let a: any;\n", "let a: 1;\n"), ("b.ts", "", "let b: any;\n")],
        violation: Some(("b.ts:1", FORBIDDEN)),
    },
    Scenario {
        name: "a guarded file that changes",
        rule: GENERATED,
        files: &[("gen/a.ts", "one\n", "two\n")],
        violation: Some(("gen/a.ts", "guarded-change")),
    },
    Scenario {
        name: "a guarded file that is removed",
        rule: GENERATED,
        files: &[("gen/a.ts", "one\n", "")],
        violation: Some(("gen/a.ts", "guarded-change")),
    },
    Scenario {
        name: "an old file under a guard on edits",
        rule: APPLIED,
        files: &[("db/1.sql", "one\n", "two\n")],
        violation: Some(("db/1.sql", "guarded-change")),
    },
    Scenario {
        name: "a new file under a guard on edits",
        rule: APPLIED,
        files: &[("db/2.sql", "", "two\n")],
        violation: None,
    },
    Scenario {
        name: "a file that grows past its limit",
        rule: SHORT,
        files: &[("src/a.ts", "a\nb\n", "a\nb\nc\n")],
        violation: Some(("src/a.ts", "file-too-long")),
    },
    Scenario {
        name: "a long file that is renamed and edited",
        rule: SHORT,
        files: &[("src/a.ts", "a\nb\nc\nd\n", ""), ("src/b.ts", "", "a\nb\nc\ne\n")],
        violation: None,
    },
    Scenario {
        name: "a new file without the required line",
        rule: HEADER,
        files: &[("src/a.ts", "a()\n", ""), ("src/b.ts", "", "b()\n")],
        violation: Some(("src/b.ts", "required-line-missing")),
    },
    Scenario {
        name: "an old file without the required line",
        rule: HEADER,
        files: &[("src/a.ts", "a()\n", "b()\n")],
        violation: None,
    },
    Scenario { name: "a file beside a guard", rule: GENERATED, files: &[("gen.md", "", "one\n")], violation: None },
];

impl Scenario {
    fn committed(&self) -> Scratch {
        let scratch = project(&[self.rule]);
        for (path, old, _) in self.files.iter().filter(|(_, old, _)| !old.is_empty()) {
            scratch.write(path, old);
        }
        scratch.commit();
        scratch
    }

    fn apply(&self, scratch: &Scratch) {
        for (path, _, new) in self.files {
            if new.is_empty() { std::fs::remove_file(scratch.path(path)).unwrap() } else { scratch.write(path, new) }
        }
    }

    /// Returns a shell line that shows all of the new text.
    fn line(&self) -> String {
        let command = |(path, _, new): &(&str, &str, &str)| {
            if new.is_empty() { format!("rm {path}\n") } else { format!("cat > {path} <<'END'\n{new}END\n") }
        };
        self.files.iter().map(command).collect()
    }

    #[track_caller]
    fn expect(&self, producer: &str, is_found: bool, message: &str) {
        assert_eq!(is_found, self.violation.is_some(), "{}, by {producer}: {message}", self.name);
        if let Some((place, _)) = self.violation {
            assert!(message.contains(place), "{}, by {producer}: {message}", self.name);
        }
    }
}

#[test]
fn the_three_producers_agree() {
    for scenario in SCENARIOS {
        let scratch = scenario.committed();
        let agent = Agent::new(&scratch);
        let predicted = agent.tries(&scenario.line());
        scenario.expect("the prediction", predicted.is_stopped(), &predicted.text);

        let observed = agent.script(|| scenario.apply(&scratch));
        scenario.expect("the snapshot", observed.has("inforce found"), &observed.text);

        let report = scratch.run(&["verify", "--json"]).json();
        let findings = report["findings"].as_array().unwrap();
        let places: Vec<String> =
            findings.iter().map(|it| format!("{}:{}", it["file"].as_str().unwrap(), it["line"])).collect();
        scenario.expect("git's diff", !findings.is_empty(), &places.join(" "));
        let codes: Vec<_> = findings.iter().map(|finding| finding["code"].as_str().unwrap()).collect();
        assert_eq!(codes, Vec::from_iter(scenario.violation.map(|(_, code)| code)), "{}", scenario.name);
    }
}

#[test]
fn a_notebooks_own_tool_is_judged_by_the_cells_source() {
    let scratch = project(&[NO_PDB]);
    scratch.write("a.ipynb", "{\"cells\": [{\"source\": [\n\"import pdb\"\n]}]}\n");
    let agent = Agent::new(&scratch);
    let insert = |source: &str| {
        let input = json!({ "notebook_path": scratch.path("a.ipynb"), "edit_mode": "insert", "new_source": source });
        agent.starts("NotebookEdit", input).before.is_stopped()
    };
    assert_eq!([insert("a()\nb()"), insert("a()\n  import pdb")], [false, true]);
}

#[test]
fn a_zero_deep_in_a_file_does_not_make_it_binary() {
    let scratch = project(&[NO_LOG]);
    let text = format!("{}\0\nconsole.log(1)\n", "a();\n".repeat(2000));
    assert!(Agent::new(&scratch).script(|| scratch.write("src/a.ts", text)).has("src/a.ts:2002"));
}

#[test]
fn a_replaced_cell_is_compared_with_its_old_source() {
    let scratch = project(&[NO_PDB]);
    let cells = json!([{ "id": "old", "source": ["import pdb\n", "a()"] }, { "id": "clean", "source": "b()" }]);
    scratch.write("a.ipynb", json!({ "cells": cells }).to_string());
    let agent = Agent::new(&scratch);
    let replace = |id: &str| {
        let input = json!({ "notebook_path": scratch.path("a.ipynb"), "cell_id": id, "new_source": "import pdb\nc()" });
        agent.starts("NotebookEdit", input).before.is_stopped()
    };
    assert_eq!(["old", "cell-0", "clean", "cell-1"].map(replace), [false, false, true, true]);
}
