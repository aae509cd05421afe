//! Everyday commands are never refused, and bring only the rules for the paths that they name.

use super::Verdict::{Passes, Refused};
use super::*;

const EVERYDAY: [&str; 20] = [
    "git status",
    "git add -A && git commit -am 'Stop rm -rf db > db/migrations/001.sql'",
    "git commit -m \"$(cat <<'EOF'\nDon't edit db/migrations (ever)\n\nrm db/migrations/001.sql\n1) a > db/migrations/001.sql\nEOF\n)\"",
    "git commit -F - <<EOF\nrm -rf db\nEOF",
    "git checkout -b test && git push origin test",
    "git log --oneline | head -n 5",
    "npm test",
    "npm run test -- --watch=false 2>&1 | tail -20",
    "cargo test && make test",
    "rm -rf node_modules && npm ci",
    "rm -rf dist build *.log",
    "grep -rn test src",
    "grep -rn 'db/migrations' src --include='*.ts'",
    "echo test",
    "find . -name '*.pyc' -delete",
    "find . -type d -name __pycache__ -exec rm -rf {} +",
    "git ls-files -o | xargs -I{} rm -rf {}",
    "rm -rf '{}'",
    "mkdir -p out && cp -r src out/",
    "python3 - <<'EOF'\nif a > b: print('db/migrations')\nEOF",
];

fn project() -> Guarded {
    let project = Guarded::new("deny");
    project.write(".inforce/rules/locks.md", guard("**/*.lock", "deny"));
    project.write(
        ".inforce/rules/tests.md",
        "---\npaths: [\"test/**\"]\n---\n# Tests\n\nName a test for its behaviour.\n",
    );
    for file in ["test/a.ts", "yarn.lock", "node_modules/left/yarn.lock", "src/a.pyc"] {
        project.write(file, "");
    }
    project
}

#[test]
fn everyday_commands_pass() {
    project().expect_of_lines(Passes, &EVERYDAY);
}

#[test]
fn everyday_commands_bring_no_rule_of_a_path_that_they_do_not_name() {
    let project = project();
    let brings = |line: &&&str| project.reply("claude", "Bash", json!({ "command": line })).contains("Name a test");
    assert_eq!(EVERYDAY.iter().filter(brings).collect::<Vec<_>>(), [&""; 0]);
    for line in ["grep -rn x test", "npm test test/a.ts", "pytest test"] {
        assert!(brings(&&line), "{line}");
    }
}

#[test]
fn a_guard_that_names_a_generated_folder_keeps_it() {
    let project = project();
    project.write(".inforce/rules/modules.md", guard("node_modules/**", "deny"));
    project.expect_of_lines(Refused, &["rm -rf node_modules", "rm yarn.lock"]);
}

#[test]
fn brackets_in_a_folders_name_are_no_pattern() {
    let project = project();
    project.write("app/[id]/{a}/yarn.lock", "");
    project.expect_of_lines(Refused, &["rm app/[id]/{a}/yarn.lock", "cd 'app/[id]/{a}' && rm *.lock"]);
}
