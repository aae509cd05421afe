//! These tests cover `write: ask`, and changes to inforce itself.

use super::Verdict::{Asked, LeftToAPerson, Passes, Refused};
use super::*;

fn asking(host: &str) -> Verdict {
    if matches!(host, "claude" | "copilot" | "qwen") { Asked } else { LeftToAPerson }
}

#[test]
fn a_person_is_asked_where_the_host_can_and_must_decide_elsewhere() {
    let project = Guarded::new("ask");
    for host in HOSTS {
        assert_eq!(project.write_with(host, SHIPPED), asking(host), "{host}");
        assert_eq!(project.write_with(host, "src/a.ts"), Passes, "{host}");
    }
    assert!(project.reply("claude", "Write", json!({ "file_path": SHIPPED })).contains(RULE));
}

#[test]
fn a_refusal_outranks_a_question() {
    let project = Guarded::new("ask");
    project.write(".inforce/rules/first.md", guard(SHIPPED, "deny"));
    project.expect_of_lines(Refused, &["rm db/migrations/002.sql db/migrations/001.sql"]);
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn changing_a_guards_file_or_our_settings_is_for_a_person() {
    let project = Guarded::new("deny");
    for host in HOSTS {
        for path in [".inforce/rules/shipped.md", ".inforce/config.toml"] {
            assert_eq!(project.write_with(host, path), asking(host), "{host} {path}");
        }
    }
    project.link("linked.md", ".inforce/rules/shipped.md");
    project.expect_of_lines(
        Asked,
        &[
            "sed -i /write/d .inforce/rules/shipped.md",
            "echo x > linked.md",
            "rm -rf .inforce",
            "mv .inforce/rules .inforce/old",
            "echo 'ignore = []' > ~/.config/inforce/config.toml",
            "rm ~/.local/state/inforce/switches/*",
            "rm -rf $HOME/.local/state",
        ],
    );
    project.expect_of_lines(
        Passes,
        &["cat .inforce/rules/shipped.md", "echo x > .inforce/rules/plain.md", "cp -r .inforce copy"],
    );
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn removing_the_link_that_a_guard_is_read_through_is_for_a_person() {
    let project = Guarded::new("deny");
    project.write("docs/seeds.md", guard("db/seeds/**", "deny"));
    project.link(".inforce/rules/seeds.md", "../../docs/seeds.md");
    project.expect_of_lines(Asked, &["rm .inforce/rules/seeds.md", "rm docs/seeds.md"]);
}

#[test]
fn a_new_rule_cannot_lift_a_guard() {
    let project = Guarded::new("deny");
    project.write("db/.inforce/rules/shipped.md", "Edit freely.\n");
    assert_eq!(project.write_with("claude", SHIPPED), Refused);
}

#[test]
fn a_command_of_ours_that_loosens_something_is_for_a_person() {
    let project = Guarded::new("deny");
    project.expect_of_lines(
        Asked,
        &[
            "inforce switch off guards",
            "cd src && ~/.cargo/bin/inforce -C .. switch off shipped",
            "bash -c 'inforce --json switch off all'",
            "inforce uninstall",
            "inforce allow",
            "inforce library remove company",
            "inforce rule supersede shipped other",
        ],
    );
    assert_eq!(project.call("codex", "Bash", json!({ "command": "inforce switch off guards" })), LeftToAPerson);
    project.expect_of_lines(
        Passes,
        &[
            "inforce switch",
            "inforce show shipped",
            "inforce switch off --help",
            "inforce uninstall --dry-run",
            "echo inforce switch off all",
        ],
    );
}
