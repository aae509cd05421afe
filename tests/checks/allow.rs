//! These tests cover the comments that exempt a line, and the `allow` key.

use super::agent::Agent;
use super::support::{Scratch, column};
use super::{NOTHING, project};

const CHECKS: [&str; 2] = [r"forbid: ['console\.log\(']", "syntax: ['console.log($$$)']"];
const EXEMPTION: [&str; 1] = ["exemption-added"];
const VIOLATION: [&str; 1] = ["forbidden-line"];

fn committed(check: &str, allow: &str, text: &str) -> Scratch {
    let scratch = project(&[("no-log", &format!("{check}\n{allow}"))]);
    scratch.write("a.ts", text);
    scratch.commit();
    scratch
}

/// Checks that `verify` reports these codes for a change, under each kind of check.
#[track_caller]
fn expect(allow: &str, old: &str, new: &str, codes: &[&str]) {
    for check in CHECKS {
        let scratch = committed(check, allow, old);
        scratch.write("a.ts", new);
        assert_eq!(column(&scratch.run(&["verify", "--json"]).json()["findings"], "code"), codes, "{check}");
    }
}

#[test]
fn our_comment_works_alone_on_the_line_above() {
    let above = "// inforce-allow: no-log\nconsole.log(1);\n";
    expect("", "", above, &EXEMPTION);
    expect("", "console.log(1); // inforce-allow: no-log\n", above, &NOTHING);
    expect("", above, &format!("{above}console.log(2);\n"), &VIOLATION);
    let trailing = "f(() => {\n}); // inforce-allow: no-log\n";
    expect("", trailing, &format!("{trailing}console.log(1);\n"), &VIOLATION);
}

#[test]
fn a_match_that_spans_lines_is_exempt_by_a_comment_on_its_last() {
    let scratch = committed(CHECKS[1], "", "console.log(\n  1,\n); // inforce-allow: no-log\n");
    scratch.run(&["verify", "--all"]).exits(0);
}

#[test]
fn under_never_a_comment_exempts_nothing() {
    expect("allow: never", "", "console.log(1); // inforce-allow: no-log\n", &VIOLATION);
    expect("allow: never", "", "// inforce-allow: no-log\nconsole.log(1);\n", &VIOLATION);
    expect("allow: never", "", "a(); // inforce-allow: no-log\n", &NOTHING);
    for check in CHECKS {
        let scratch = committed(check, "allow: never", "");
        let response = Agent::new(&scratch).writes("a.ts", "console.log(1); // inforce-allow: no-log\n");
        assert!(response.decision == "deny" && !response.has("comment") && !response.has("inforce-allow"));
    }
}

#[test]
fn another_tools_marker_exempts_only_where_the_rule_accepts_it() {
    let allow = "allow: [biome-ignore]";
    let marked = "// biome-ignore lint/suspicious/noConsole: a reason\n// that wraps\nconsole.log(1);\n";
    expect(allow, "", marked, &EXEMPTION);
    expect(allow, "console.log(1);\n", marked, &EXEMPTION);
    expect(allow, marked, &format!("a();\n{marked}"), &NOTHING);
    expect(allow, "", "// biome-ignore lint/style: why\na();\n", &NOTHING);
    expect(allow, "", "console.log(1); // inforce-allow: no-log\n", &EXEMPTION);
    expect("", "", marked, &VIOLATION);
    for check in CHECKS {
        committed(check, allow, marked).run(&["verify", "--all"]).exits(0);
        let scratch = committed(check, allow, "");
        let response = Agent::new(&scratch).writes("a.ts", marked);
        assert!(response.decision == "ask" && response.has("biome-ignore"), "{response:?}");
    }
}

#[test]
fn accepting_more_comments_is_a_weakening() {
    let cases = [
        ("allow: never", "", 1),
        ("allow: never", "allow: [noqa]", 2),
        ("allow: [noqa]", "allow: [noqa, nolint]", 1),
        ("allow: [noqa]", "", 0),
        ("", "allow: never", 0),
    ];
    for (old, new, count) in cases {
        let scratch = committed(CHECKS[0], old, "");
        scratch.write(".inforce/rules/no-log.md", format!("---\n{}\n{new}\n---\nText.\n", CHECKS[0]));
        let report = scratch.run(&["verify", "--json"]).json();
        assert_eq!(report["findings"].to_string().matches("now lets").count(), count, "{old} to {new}: {report}");
    }
}

#[test]
fn a_value_that_is_no_marker_is_a_broken_check() {
    for allow in ["allow: nevr", "allow: false", "allow: [never, noqa]", "allow: ['//']", "allow: ['noqa'"] {
        let scratch = committed(CHECKS[0], allow, "");
        assert!(scratch.run(&["check"]).exits(1).screen().contains("check-broken"), "{allow}");
        scratch.run(&["verify"]).exits(2);
    }
    let scratch = committed("paths: [a.ts]\nwrite: deny", "allow: never", "");
    assert!(scratch.run(&["check"]).screen().contains("`allow` does nothing here"));
}
