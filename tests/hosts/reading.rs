//! A file under `read: deny` never reaches the model through a real host's own tools.

use serde_json::json;

use crate::stage::*;

const REFUSAL: &str = "a rule restricts reading";

in_hosts!(no_tool_shows_a_guarded_file, and opencode2);
fn no_tool_shows_a_guarded_file(host: &str) {
    let rule = "---\npaths: ['*.secret']\nread: deny\n---\nKeep out.\n";
    let stage = Stage::new(host, &[(".inforce/rules/secrets.md", rule), ("a.secret", "KEY=hidden-value\n")]);
    stage.commit();
    stage.install();

    let file = stage.path("a.secret");
    let tool = |tag: &str, name: &str, input| Step::new(tag, Action::Tool(name.into(), input));
    let mut refused = vec![stage.read("read", "a.secret"), shell("print", "head a.secret")];
    let mut passing = vec![shell("count", "echo lines-$(grep -c KEY a.secret)")];
    match host {
        // These two return only names unless they are asked for lines.
        "kimi" => {
            refused.push(tool("search", "Grep", json!({ "pattern": "KEY", "path": file, "output_mode": "content" })));
            passing.push(tool("names", "Grep", json!({ "pattern": "KEY", "path": file })));
        }
        "copilot" => {
            refused.push(tool("search", "grep", json!({ "pattern": "KEY", "paths": file, "output_mode": "content" })));
            passing.push(tool("names", "grep", json!({ "pattern": "KEY", "paths": file })));
        }
        "gemini" => {
            refused.push(tool("search", "grep_search", json!({ "pattern": "KEY", "include_pattern": "*.secret" })))
        }
        "qwen" => refused.push(tool("search", "grep_search", json!({ "pattern": "KEY", "glob": "*.secret" }))),
        "opencode" | "opencode2" | "kilo" => {
            refused.push(tool("search", "grep", json!({ "pattern": "KEY", "include": "*.secret" })));
        }
        _ => {}
    }
    let refusals = refused.len();
    let recording = stage.steps(refused.into_iter().chain(passing).collect());
    assert!(!recording.ever("hidden-value"));
    assert!(recording.ever("lines-1"));
    assert_eq!(recording.most(REFUSAL), refusals, "{}", recording.last().text);
}
