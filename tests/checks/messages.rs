//! These tests cover `message` in a session.

use super::agent::Agent;
use super::support::Scratch;
use super::{project, sh};

fn with_message(value: &str) -> Scratch {
    let scratch = project(&[("subject", &format!("message: {value}"))]);
    sh(&scratch, "git add -A; git commit -qm first");
    scratch
}

const SUBJECT: &str = "'^[a-z]+: .{1,72}$'";

/// These lines give git the message `@`, each in another way.
const WAYS: [&str; 23] = [
    "git commit -m '@'",
    "git add . && git commit -am \"@\"",
    "git commit -m\"@\" -m 'fix: a body'",
    "git commit --message='@' --no-verify",
    "git commit --amend --message '@'",
    "git commit -s -uall -m '@'",
    "git -c user.name=a -C . commit -m '\n\n@  \n\n\nbody'",
    "git commit -m $'@\\n\\nfix: a body'",
    "git commit -m '@' -m \"$BODY\"",
    "M='@'; git commit -m \"$M\"",
    "git commit -m \"$(cat <<'EOF'\n@\n\nIt's a \"body\" (with `code`).\n1) One\n\nCo-Authored-By: A <a@b.invalid>\nEOF\n)\"",
    "git commit -m \"$(cat <<'EOF'\n   \n@\nEOF\n   )\" && git status",
    "git commit -m \"$(printf '%s\\n\\n%s' '@' body)\"",
    "git commit -m \"$(cat <<-EOF\n\t@\n\n\tDon't\n\tEOF\n)\"",
    "M=$(cat <<'EOF'\n@\n\nA 5\" disk :)\nEOF\n)\ngit commit -m \"$M\"",
    "git commit -m \"$(cat <<'EOF'\n@\nEOF\n)\" && gh pr create --body \"$(cat <<'EOF'\nIt's (done\nEOF\n)\"",
    "git commit -F - <<EOF\n@\n\nbody\nEOF",
    "git commit --file=- <<< '@'",
    "echo '@' | git commit -F -",
    "cat > /tmp/message <<'EOF'\n@\nEOF\ngit commit -F /tmp/message",
    "echo '@' > m; echo >> m; echo 'fix: a body' >> m; git commit -F m",
    "bash -c \"git commit -m '@'\"",
    "retry 3 git commit -m '@'",
];

#[test]
fn each_way_to_give_a_message_is_judged() {
    let scratch = with_message(SUBJECT);
    let agent = Agent::new(&scratch);
    let lines = |message: &str| WAYS.map(|way| way.replacen('@', message, 1));
    agent.may(&lines("fix: a thing").each_ref().map(String::as_str));
    agent.may_not(&lines("Fixed a thing").each_ref().map(String::as_str));
    agent.may_not(&[&format!("git commit -m 'fix: {}' -m body", "a".repeat(73))]);

    agent.may(&["git commit -m @'\nfix: a thing\n\nbody\n'@"]);
    agent.may_not(&["git commit -m @'\nFixed a thing\n'@"]);

    scratch.write("good", "fix: a thing\r\n\r\nbody\r\n");
    scratch.write("bad", "A private thing\n");
    agent.may(&["git commit -F good", "sed -i 's/^/fix: /' bad && git commit -F bad", "./write.sh; git commit -F bad"]);
    agent.may_not(&["git commit -F bad", "git commit -F - < bad", "echo 'fix: a' >> other; git commit -F bad"]);
    assert!(!agent.tries("git commit -F bad").has("private"));
}

#[test]
fn what_git_words_itself_and_what_cannot_be_known_passes() {
    let scratch = with_message(SUBJECT);
    let agent = Agent::new(&scratch);
    agent.may(&[
        "git commit --amend --no-edit",
        "git commit --fixup HEAD",
        "git commit --squash=HEAD -m 'More'",
        "git commit -C HEAD",
        "git commit --dry-run -m Try",
        "git commit -m 'fixup! first'",
        "git commit -m 'squash! first'",
        "git commit -m 'amend! first'",
        "git commit -m 'Revert \"first\"'",
        "git commit -m \"Merge branch 'a'\"",
        "git merge -m Together side; git revert HEAD",
        "git merge --no-commit side && git commit -m Together",
        "git commit",
        "git commit -m \"$MESSAGE\"",
        "git commit -m \"$(git log -1 --format=%s; echo More)\"",
        "{ cat head.txt; echo More; } | git commit -F -",
        "git commit -F missing",
        "git init /tmp/try && cd /tmp/try && git commit -m Try",
        "git tag -m Release v1",
    ]);
    agent.may_not(&["git commit -m 'Merge the two parsers'", "git merge --squash side && git commit -m Together"]);

    sh(
        &scratch,
        "git switch -qc side; git commit -qm 'a: b' --allow-empty; git switch -q -; git merge --no-ff --no-commit side",
    );
    agent.may(&["git commit -m Together"]);
    assert!(!agent.runs("git commit -qm \"$(echo Together | cat -s | tr a a)\"").has("inforce found"));
    agent.may(&["git commit --amend -m 'Together again'"]);
}

#[test]
fn an_expression_may_ask_for_a_trailer() {
    for value in
        ["'Signed-off-by: '", "/signed-off-by/i", "'^Signed-off-by: .+ <.+>$'", "['^[A-Z]', '(?m)^Signed-off-by']"]
    {
        let scratch = with_message(value);
        let agent = Agent::new(&scratch);
        agent.may(&[
            "git commit -sm Fix",
            "git commit -m Fix -m 'Signed-off-by: A <a>\nRefs: 1'",
            "git commit -m Fix --trailer 'Signed-off-by=A <a>'",
            "git commit -m Fix -m \"$BODY\"",
        ]);
        agent.may_not(&["git commit -m Fix -m body"]);
    }
}

#[test]
fn a_message_that_could_not_be_known_is_judged_from_the_commit() {
    let scratch = with_message(SUBJECT);
    let agent = Agent::new(&scratch);
    let commit = |options: &str, message: &str| {
        agent.runs(&format!("git commit -q --allow-empty {options} -m \"$(echo '{message}' | tr -d %)\""))
    };
    assert!(!commit("", "fix: a thing").has("inforce found"));
    let told = commit("", "Fixed a thing");
    let hash = scratch.git(&["rev-parse", "--short=10", "HEAD"]);
    assert!(told.has(&format!("the message of commit {hash} does not match `^[a-z]+: .{{1,72}}$`")), "{told:?}");
    assert!(!agent.runs("GIT_EDITOR=true git commit -q --amend --allow-empty --date 2020-01-01").has("inforce found"));
    assert!(!commit("--amend", "fix: the thing").has("inforce found"));
}

#[test]
fn a_git_hook_may_complete_the_message() {
    let scratch = with_message("['^[a-z]+: ', '^Change-Id: ']");
    let agent = Agent::new(&scratch);
    agent.may_not(&["git commit -m 'fix: a'"]);
    scratch.write(".git/hooks/commit-msg", "#!/bin/sh\nprintf '\\nChange-Id: I1\\n' >> $1\n");
    sh(&scratch, "chmod +x .git/hooks/commit-msg");
    assert_eq!(agent.runs("git commit -q --allow-empty -m 'fix: a'").text, "");
    assert!(agent.runs("git commit -q --allow-empty --no-verify -m 'fix: b'").has("does not match `^Change-Id: `"));
    agent.may_not(&["git commit -m Fixed"]);
    scratch.write(".git/hooks/prepare-commit-msg", "");
    agent.may(&["git commit -m Fixed"]);
}

#[test]
fn the_rule_arrives_before_a_commit_and_leaves_its_other_checks_alone() {
    let scratch = with_message(SUBJECT);
    let agent = Agent::new(&scratch);
    let call = |line: &str| serde_json::json!({ "tool_name": "Bash", "tool_input": { "command": line } });
    assert_eq!(agent.session.raw("PreToolUse", call("git status")), "");
    assert!(agent.session.raw("PreToolUse", call("git commit -m 'fix: a'")).contains("The text of subject."));

    let scratch = with_message(&format!("{SUBJECT}\nneeds: make test"));
    let agent = Agent::new(&scratch);
    agent.writes("a.ts", "a");
    agent.may(&["git add . && git commit -m 'fix: a'"]);
    assert!(agent.sent_back().is_some());
}

#[test]
fn branches_narrow_it() {
    let scratch = with_message(&format!("{SUBJECT}\nbranches: [main]"));
    let agent = Agent::new(&scratch);
    agent.may(&["git switch -c topic && git commit -m WIP"]);
    agent.may_not(&["git commit -m WIP"]);
}

#[test]
fn an_expression_keeps_its_typographic_characters() {
    let scratch = with_message("'^[A-Z]+-\\d+ – '");
    let agent = Agent::new(&scratch);
    agent.may(&["git commit -m 'SHOP-1 – Fix it'"]);
    agent.may_not(&["git commit -m 'SHOP-1 -- Fix it'"]);
}
