//! These tests cover which pattern the commands of a shell line match, and what their exit status proves.

use std::path::Path;

use inforce::testing::effects::commands::{Patterns, Wrappers};
use inforce::testing::effects::shell::{self, Parsed};
use inforce::testing::effects::{Command, Reach};

fn parsed(line: &str) -> Parsed {
    shell::effects(line, Path::new("/repo"), None)
}

fn names(pattern: &str, command: &Command) -> bool {
    Patterns::new(&[pattern.to_owned()]).find(command, Wrappers::Guessed).is_some()
}

#[track_caller]
fn command(line: &str, pattern: &str) -> Command {
    parsed(line).commands.into_iter().find(|command| names(pattern, command)).expect(line)
}

#[track_caller]
fn expect_match(pattern: &str, matching: &[&str], others: &[&str]) {
    let matches = |line: &str| parsed(line).commands.iter().any(|command| names(pattern, command));
    for line in matching {
        assert!(matches(line), "`{pattern}` should match: {line:.80}");
    }
    for line in others {
        assert!(!matches(line), "`{pattern}` should not match: {line}");
    }
}

#[test]
fn a_pattern_matches_the_command_however_it_is_started() {
    let after_many = format!("{}npm install", "true; ".repeat(30_000));
    let matching = [
        "npm install",
        "CI=1 /usr/bin/npm install x",
        "bash -lc 'cd web && npm install'",
        "timeout -k 5 60 npm install",
        "sudo -u me env A=1 nice -n 5 npm install",
        "npm --prefix web install",
        "'npm' \"install\"",
        "echo \"$(npm install)\"",
        "sh <<EOF\nnpm install\nEOF",
        "cat <<EOF\n$(npm install)\nEOF",
        "echo a b | xargs npm install",
        "find . -name package.json -execdir npm install ';'",
        "tool=npm; $tool install",
        "npm install; fi",
        &after_many,
    ];
    let others = [
        "pnpm install",
        "echo npm install",
        "git commit -m 'npm install'",
        "git commit -m \"$(cat <<'EOF'\nnpm install\nEOF\n)\"",
        "cat > notes.md <<'EOF'\nnpm install\n$(npm install)\nEOF",
        "npm run install",
        "npm install-test",
        "npm --prefix install test",
        "command -v npm install",
        "ls # npm install",
    ];
    expect_match("npm install", &matching, &others);
}

#[test]
fn options_may_stand_anywhere() {
    expect_match("git push", &["git -C . push", "git -c a=b --no-pager push"], &["git stash push", "git -C push log"]);
    expect_match("git push --force", &["git push origin x --force"], &["git push", "git push --force-with-lease"]);
    expect_match("git commit --no-verify", &["git commit -am x --no-verify"], &["git commit -m --no-verify"]);
    expect_match("rm -rf", &["rm -fr a", "rm -r a -f"], &["rm -r a", "rm -f a"]);
    expect_match("rm -rf build", &["rm -rf ./build/"], &["rm -rf /build", "rm -rf build/a"]);
    expect_match("git add .", &["git add ./", "git add -- ."], &["git add ./a", "git add ..", "git add /"]);
    expect_match("cargo test", &["cargo +nightly -q test -p a"], &["cargo build --features test"]);
    expect_match("make gen", &["make -j 4 clean gen"], &["make -C gen", "make generate"]);
    expect_match("terraform apply", &["terraform -chdir=a apply"], &["terraform plan -out apply"]);
    expect_match("docker push", &["docker --context a push b"], &["docker run a push"]);
}

#[test]
fn a_pattern_may_name_a_wrapper_or_a_script() {
    expect_match("pytest", &["uv run pytest -x", "python3 -m pytest", ".venv/bin/pytest"], &["pip install pytest"]);
    expect_match("uv run pytest", &["timeout 5 uv run pytest a"], &["pytest", "uv run ruff"]);
    expect_match("sudo", &["sudo rm a"], &["rm sudo"]);
    expect_match("./scripts/test", &["scripts/test -q", "bash /repo/scripts/test"], &["test -f a", "myscripts/test"]);
    expect_match(" ", &[], &["ls"]);
}

#[test]
fn a_run_counts_if_its_failure_fails_the_line() {
    for line in [
        "cargo test",
        "cargo test;\n",
        "cd a; cargo test 2>&1 > log",
        "cargo test && echo ok",
        "(cd a && timeout 60 cargo test)",
        "bash -c 'cargo test'",
        "echo | cargo test",
        "a || b && cargo test",
        "set -o pipefail; cargo test | tail",
        "set -euo pipefail\ncargo test | tail\necho done",
        "bash -eo pipefail -c 'cargo test | tail; ls'",
        "cargo test || exit 1; ls",
        "cargo test || { echo failed; exit 1; }",
        "cargo test; exit $?",
        "cargo test; exit",
        "cargo test > log; rc=$?; tail log; exit $rc",
        "cargo test > log\nstatus=$?\ntail log\nexit \"${status}\"",
        "rc=0; cargo test || rc=$?; tail log; exit $rc",
        "cargo test | tail; exit ${PIPESTATUS[0]}",
        "cargo test 2>&1 | tee log | tail; rc=${PIPESTATUS[0]}; echo $rc; exit $rc",
        "cargo test | tail; exit $pipestatus[1]",
        "cargo test | tail; test ${PIPESTATUS[0]} -eq 0",
        "cargo test; rc=$?; ls; [ \"$rc\" -eq 0 ]",
        "cargo test; rc=$?; ls; [[ $rc == 0 ]]",
        "cargo test || exit $?; ls",
        "cargo test > log; if [ $? -ne 0 ]; then tail log; exit 1; fi; ls",
        "cargo test; rc=$?; if [ $rc -ne 0 ]; then exit $rc; fi",
        "if ! cargo test > log; then tail log; exit 1; fi; ls",
    ] {
        assert_eq!(command(line, "cargo test").masked_by, None, "{line}");
    }
}

#[test]
fn a_masked_run_says_what_hides_its_status() {
    for (line, reason) in [
        ("cargo test | tail", "a pipe"),
        ("set -o pipefail; set +o pipefail; cargo test | tail", "a pipe"),
        ("set -o pipefail; bash -c 'cargo test | tail'", "a pipe"),
        ("(set -o pipefail); cargo test | tail", "a pipe"),
        ("bash -c 'cargo test' | tail", "a pipe"),
        ("cargo test || true", "`||` hides"),
        ("cargo test && echo ok || echo failed", "`||` hides"),
        ("cargo test || exit 0", "`||` hides"),
        ("cargo test || { echo failed; exit; }", "`||` hides"),
        ("ls || cargo test", "follows `||`"),
        ("cargo test; echo $?", "the command after it"),
        ("cargo test\nls", "the command after it"),
        ("cargo test; ls; rc=$?; exit $rc", "the command after it"),
        ("cargo test; rc=$?; rc=0; exit $rc", "the command after it"),
        ("cargo test; rc=$?; echo $rc", "the command after it"),
        ("cargo test; rc=$?; (exit $rc); ls", "the command after it"),
        ("cargo test; rc=$?; exit 0; exit $rc", "branch"),
        ("cargo test; [ $? -ne 0 ]", "the command after it"),
        ("cargo test; if [ $? -ne 0 ]; then ls; fi", "the command after it"),
        ("cargo test | tail; exit $?", "a pipe"),
        ("cargo test | tail; exit ${PIPESTATUS[1]}", "a pipe"),
        ("cargo test | tail; ls; exit ${PIPESTATUS[0]}", "a pipe"),
        ("cargo test | tail; echo ${PIPESTATUS[0]}", "a pipe"),
        ("set -e; cargo test && ls; ls", "the command after it"),
        ("set -e; { cargo test; ls; } && ls", "the command after it"),
        ("cargo test &", "background"),
        ("if cargo test; then ls; fi", "`if`"),
        ("if ls; then cargo test; fi", "branch"),
        ("! cargo test", "`!`"),
        ("echo $(cargo test)", "`$(...)`"),
        ("for a in 1 2; do cargo test; done", "loop"),
        ("f() { cargo test; }", "function"),
    ] {
        let masked_by = command(line, "cargo test").masked_by.unwrap_or_default();
        assert!(masked_by.contains(reason), "{line}: {masked_by}");
    }
}

#[test]
fn a_command_knows_which_others_have_succeeded_before_it() {
    for (line, follows_the_tests) in [
        ("cargo test && git commit", true),
        ("cargo test && git add -A && git commit; echo done", true),
        ("(cd a && cargo test) && bash -c 'git commit'", true),
        ("set -e; cargo test; git commit", true),
        ("cargo test || exit 1\ngit commit", true),
        ("if cargo test; then git commit; fi", true),
        ("set -o pipefail && cargo test | tail && git commit", true),
        ("cargo test | tail; [ ${PIPESTATUS[0]} -eq 0 ] && git commit", true),
        ("cargo test; rc=$?; if [ $rc -eq 0 ]; then git commit; fi", true),
        ("cargo test; git commit", false),
        ("cargo test || git commit", false),
        ("cargo test || true && git commit", false),
        ("cargo test | tail && git commit", false),
        ("cargo test | git commit", false),
        ("! cargo test && git commit", false),
        ("cargo test & git commit", false),
        ("if cargo test; then ls; else git commit; fi", false),
        ("git commit && cargo test", false),
    ] {
        let commands = parsed(line).commands;
        let earlier = command(line, "git commit").runs_after;
        assert_eq!(earlier.iter().any(|index| names("cargo test", &commands[*index])), follows_the_tests, "{line}");
    }
}

#[test]
fn a_line_may_write_unless_all_of_it_surely_reads() {
    for line in [
        "",
        "cd src && ls -la | sort | uniq -c | head 2>/dev/null",
        "git -C a status; git diff; git stash list; git branch -a",
        "sed -n '/a/,5p' a | awk '{print $1}' >&2",
        "find . -name a -exec grep b {} + | xargs wc -l",
        "bash -c 'cat < a'",
        "for f in *; do /bin/cat $f; done",
    ] {
        assert!(!parsed(line).may_write(), "{line}");
    }
    for line in [
        "make",
        "./cat a",
        "$TOOL a",
        "cat a > \"$OUT\"",
        "> a",
        "{ ls; } >> a",
        "ls | tee a",
        "echo $(make)",
        "cat <<EOF\n`make`\nEOF",
        "cat script | sh",
        "sed -n 'w b' a",
        "awk '{print > \"b\"}' a",
        "sort -o a a",
        "uniq a b",
        "find . -size +1M -delete",
        "find . -exec make ';'",
        "git diff --output=a",
        "git commit",
        "ls; fi",
    ] {
        assert!(parsed(line).may_write(), "{line}");
    }
}

#[test]
fn each_command_says_whether_it_may_change_the_tree() {
    let commands = parsed("git add -A && sed -i s/a/b/ a && echo x > b && echo y && git commit && git pull").commands;
    assert_eq!(commands.iter().map(Command::may_write).collect::<Vec<_>>(), [false, true, true, false, false, true]);
}

#[test]
fn git_brings_files_when_it_moves_between_commits() {
    let brings = |words: &str| command(&format!("git {words}"), "git").reach == Reach::GitBrings;
    for words in
        ["switch a", "checkout feat/a", "checkout -", "-C a pull", "merge a", "rebase a", "stash pop", "reset --hard"]
    {
        assert!(brings(words), "{words}");
    }
    for words in
        ["checkout -- a", "checkout .", "checkout -b a", "apply a", "commit", "stash list", "rm a", "log merge"]
    {
        assert!(!brings(words), "{words}");
    }
}
