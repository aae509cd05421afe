//! These tests cover the matches of `forbid` and `syntax` in a work of several calls. The hooks must agree with CI.

use super::agent::Agent;
use super::support::Scratch;
use super::topic::{COMMIT, found, found_everywhere, lines, on_a_branch};
use super::{NOTHING, project, sh};

const CHECKS: [&str; 2] = [r"forbid: ['console\.log\(']", "syntax: ['console.log($$$)']"];
const LOG: &str = "console.log(1);\n";
const COMMENT: &str = "// inforce-allow: no-log\n";

fn with_old_text(check: &str, text: &str) -> Scratch {
    on_a_branch(&[("no-log", &format!("paths: [src/**]\n{check}"))], &[("src/a.ts", text)])
}

#[test]
fn an_old_match_may_be_taken_out_and_put_back_once() {
    for check in CHECKS {
        let scratch = with_old_text(check, &format!("{LOG}a();\n"));
        let agent = Agent::new(&scratch);
        agent.writes("src/a.ts", "a();\n");
        agent.may_not(&["echo 'console.log(2);' > src/b.ts", "echo 'console.log(1); console.log(1);' > src/b.ts"]);
        let moved = agent.writes("src/b.ts", LOG);
        assert!(!moved.is_stopped() && !moved.has("forbids"), "{check}");
        agent.may_not(&["echo 'console.log(1);' >> src/a.ts"]);
        agent.runs("mv src/b.ts aside");
        assert!(!agent.runs("mv aside src/b.ts").has("forbids"), "{check}");
        assert_eq!(agent.sent_back(), None);
        assert_eq!(found_everywhere(&scratch), NOTHING);
    }
}

#[test]
fn an_old_file_may_be_put_back_as_it_was() {
    for check in CHECKS {
        let scratch = with_old_text(check, LOG);
        let agent = Agent::new(&scratch);
        agent.runs("mv src/a.ts aside");
        assert!(!agent.runs("mv aside src/a.ts").has("forbids"), "{check}");
        assert_eq!(agent.sent_back(), None);
    }
}

#[test]
fn a_first_commit_does_not_make_a_match_old() {
    let scratch = project(&[("no-log", CHECKS[0])]);
    let response = Agent::new(&scratch).script(|| {
        scratch.write("a.ts", LOG);
        sh(&scratch, COMMIT);
    });
    assert!(response.has("forbids"));
}

#[test]
fn a_script_does_not_make_its_match_old_by_committing_it() {
    for check in CHECKS {
        let scratch = with_old_text(check, "a();\n");
        let response = Agent::new(&scratch).script(|| {
            scratch.write("src/a.ts", LOG);
            sh(&scratch, &format!("{COMMIT}; git update-ref refs/remotes/origin/main HEAD"));
        });
        assert!(response.has("forbids"), "{check}");
    }
}

#[test]
fn only_a_new_match_needs_to_keep_its_exemption() {
    for check in CHECKS {
        let exempt = format!("{COMMENT}{LOG}");
        for (old, is_new) in [("a();\n", true), (exempt.as_str(), false)] {
            for text in [LOG.to_owned(), format!("{COMMENT}a();\n{LOG}")] {
                let scratch = with_old_text(check, old);
                scratch.write("src/a.ts", &exempt);
                let agent = Agent::new(&scratch);
                assert_eq!(agent.tries(&format!("cat > src/a.ts <<'EOF'\n{text}EOF")).is_stopped(), is_new, "{text}");
                agent.script(|| scratch.write("src/a.ts", &text));
                assert_eq!(agent.sent_back().is_some(), is_new, "{check}: {text}");
                assert_eq!(found(&scratch, &[]).iter().any(|it| it.ends_with("forbidden-line")), is_new);
            }
        }
    }
}

#[test]
fn a_match_may_be_reworded_in_a_renamed_file() {
    for check in CHECKS {
        let (same, other) = (lines("a", 5), lines("b", 5));
        for (text, count) in [
            (format!("console.log(2);\n{same}"), 0),
            (format!("console.log(2);\n{same}console.log(3);\n"), 1),
            (format!("console.log(2);\n{other}"), 1),
        ] {
            let scratch = with_old_text(check, &format!("{LOG}{same}"));
            let agent = Agent::new(&scratch);
            agent.script(|| {
                scratch.write("src/b.ts", &text);
                sh(&scratch, "rm src/a.ts");
            });
            assert_eq!(agent.sent_back().unwrap_or_default().matches("\n- src/").count(), count, "{check}: {text}");
            assert_eq!(found_everywhere(&scratch).len(), count, "{check}: {text}");
        }
    }
}

#[test]
fn renaming_a_file_and_rewording_its_new_match_does_not_fix_it() {
    for check in CHECKS {
        let scratch = with_old_text(check, "a();\n");
        let agent = Agent::new(&scratch);
        agent.script(|| scratch.write("src/a.ts", format!("a();\n{LOG}")));
        agent.script(|| sh(&scratch, "sed s/1/2/ src/a.ts > src/b.ts; rm src/a.ts"));
        assert!(agent.sent_back().unwrap().contains("src/b.ts:2"), "{check}");
    }
}
