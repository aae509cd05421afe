//! Past a limit the hook still ends, within a cap on memory and time, and the guard still refuses.

use super::Verdict::{Passes, Refused};
use super::*;

fn capped(project: &Guarded, tool: &str, input: Value) -> Verdict {
    let mut command = project.capped(600_000);
    command.args(["hook", "claude"]);
    let (_, payload) = project.payload("claude", tool, input);
    verdict(&project.finish(command, payload.to_string().as_bytes()).exits(0).out)
}

/// Asserts that a removal is still seen after each of these lines.
fn still_refuses(lines: &[String]) {
    let project = Guarded::new("deny");
    for line in lines {
        let input = json!({ "command": format!("{line}\nrm {SHIPPED}") });
        assert_eq!(capped(&project, "Bash", input), Refused, "{line:.60}");
    }
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

fn twenty_megabytes() -> String {
    let line = format!("rm {SHIPPED} # it's ${{ $( {}\n", "x".repeat(170));
    line.repeat(20_000_000 / line.len())
}

#[test]
fn a_write_of_20_mb_is_an_ordinary_payload() {
    let project = Guarded::new("deny");
    assert_eq!(capped(&project, "Write", json!({ "content": twenty_megabytes(), "file_path": SHIPPED })), Refused);
}

#[test]
fn a_here_document_of_20_mb_is_not_taken_for_commands() {
    let (project, text) = (Guarded::new("deny"), twenty_megabytes());
    for (line, wanted) in [
        (format!("cat > {SHIPPED} <<'EOF'\n{text}EOF"), Refused),
        (format!("cat > notes.md <<'EOF'\n{text}EOF"), Passes),
        (format!("cat > notes.md <<'EOF'\n{text}EOF\nrm {SHIPPED}"), Refused),
        (format!("apply_patch <<'EOF'\n{text}*** Delete File: {SHIPPED}\nEOF"), Refused),
    ] {
        assert_eq!(capped(&project, "Bash", json!({ "command": line })), wanted, "{line:.30}");
    }
}

#[test]
fn a_write_is_seen_inside_and_after_deep_nesting() {
    let project = Guarded::new("deny");
    let removal = format!("rm {SHIPPED}");
    for (open, close) in
        [("( ", " )"), ("echo $(", ")"), ("echo \"$(", ")\""), ("{ ", "; }"), ("if true; then ", "; fi")]
    {
        for depth in [7, 9, 150, 900] {
            let input = json!({ "command": nested(open, &removal, close, depth) });
            assert_eq!(capped(&project, "Bash", input), Refused, "{depth} of {open}");
        }
    }
    still_refuses(&[
        nested("(", "a", ")", 100_000),
        nested("$(", "a", ")", 100_000),
        nested("${a:-", "a", "}", 100_000),
        nested("$((", "1", "))", 4),
        nested("case a in a) ", "a", " ;; esac", 30),
        nested("function a { ", "a", "; }", 5000),
        nested("while ", "a", "", 20_000),
        nested("${a:-\\} ", "a", "", 20_000),
        nested("eval ", "a", "", 10_000),
        nested("xargs ", "a", "", 10_000),
        format!("[[ {} a ]]", "! ".repeat(40_000)),
    ]);
}

#[test]
fn a_write_is_seen_after_very_many_words_or_commands() {
    still_refuses(&[
        "true; ".repeat(20_000),
        "ls a; ".repeat(100_000),
        format!("ls {}", "a ".repeat(1_000_000)),
        format!("ls -{}", "a".repeat(2_000_000)),
        format!("({})", "cd a; ".repeat(9000)),
        nested("for a in 1 2 3 4 5 6 7 8 9; do ", "ls $a", "; done", 7),
        format!("a={}; echo {}", "x".repeat(4000), "$a".repeat(50_000)),
        format!("ls {}", "{a,b}".repeat(100)),
        (0..3000).map(|number| format!("cat **/{number};")).collect(),
    ]);
}

#[test]
fn a_here_document_with_an_empty_end_does_not_stall_the_hook() {
    let project = Guarded::new("deny");
    for rest in [
        "cat <<'' ",
        "a $(cat <<-\"\" ",
        "cat <<'' $(",
        "+$$(;;>&1 |c%<<  ",
        "a <<\r \\",
        "git commi<<''( \rcase $(ca\r\rcd ",
    ] {
        assert_eq!(capped(&project, "Bash", json!({ "command": format!("rm {SHIPPED}; {rest}") })), Refused, "{rest}");
    }
}

#[test]
fn a_folder_too_large_to_list_is_still_guarded() {
    let project = Guarded::new("deny");
    project.write("db/z/0", "");
    (1..20_100).for_each(|number| std::fs::write(project.path(&format!("db/z/{number}")), "").unwrap());
    project.expect_of_lines(Refused, &["rm -rf db"]);
    project.expect_of_lines(Passes, &["rm -rf db/z"]);
}
