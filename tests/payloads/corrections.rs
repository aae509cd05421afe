//! These tests cover the paths that Gemini CLI corrects after our hook.

use std::path::Path;

use super::*;
use crate::support::Scratch;
use crate::support::slashed;

/// Returns the files that a call would write, relative to the project's root.
fn targets(scratch: &Scratch, tool: &str, path: &str, old: &str) -> Vec<String> {
    let input = json!({ "file_path": path, "content": "new", "old_string": old, "new_string": "new" });
    let fields = json!({ "cwd": scratch.root, "tool_name": tool, "tool_input": input });
    let EventKind::Before(Call::Write { paths, .. }) = event("gemini", "BeforeTool", fields).kind else {
        panic!("no write")
    };
    paths.iter().map(|path| slashed(Path::new(path).strip_prefix(&scratch.root).unwrap_or(path.as_ref()))).collect()
}

#[test]
fn a_replacement_goes_to_the_file_whose_path_ends_that_way() {
    let scratch = Scratch::with(&[("src/gen/client.ts", ""), ("src/gen/a.ts", ""), ("a.ts", "")]);
    for (path, target) in [
        ("client.ts", "src/gen/client.ts"),
        ("gen/client.ts", "src/gen/client.ts"),
        ("@client.ts", "src/gen/client.ts"),
        ("app/client.ts", "app/client.ts"),
        ("a.ts", "a.ts"),
    ] {
        assert_eq!(targets(&scratch, "replace", path, "old"), [target], "{path}");
    }
    // These two make a new file where the path says.
    assert_eq!(targets(&scratch, "replace", "client.ts", ""), ["client.ts"]);
    assert_eq!(targets(&scratch, "write_file", "client.ts", ""), ["client.ts"]);
}

#[test]
fn a_mention_and_the_escapes_of_a_url_are_taken_out() {
    let scratch = Scratch::with(&[("@types/a.ts", "")]);
    for (path, target) in [
        ("@src/gen/a.ts", "src/gen/a.ts"),
        ("@/src/gen/a.ts", "src/gen/a.ts"),
        ("src/%67en/a.ts", "src/gen/a.ts"),
        ("src/g\0en/a.ts", "src/gen/a.ts"),
        ("@types/new.ts", "@types/new.ts"),
        ("100%/%67.ts", "100%/%67.ts"),
        ("@", "@"),
    ] {
        assert_eq!(targets(&scratch, "write_file", path, ""), [target], "{path}");
    }
}
