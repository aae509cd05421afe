//! These tests cover the warning `check-weakened`.

use super::closed::{RULE, publish, with_library};
use super::support::{Scratch, column};
use super::{NO_LOG, NOTHING, findings, project, sh};

fn messages(scratch: &Scratch, mode: &[&str]) -> Vec<String> {
    let report = scratch.run(&[&["verify", "--json"], mode].concat()).exits(0).json();
    column(&report["findings"], "message").into_iter().map(str::to_owned).collect()
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn each_way_to_lose_a_check_is_a_warning_that_fails_strict() {
    let cases = [
        ("rm .inforce/rules/no-log.md", "`no-log` is removed"),
        ("sed -i.old s/console/window/ .inforce/rules/no-log.md", r"`no-log` no longer forbids `console\.log\(`"),
        ("echo \"ignore = ['web/.inforce']\" > .inforce/config.toml", "`alerts` is removed"),
        ("mkdir -p src/a/.inforce; mv .inforce/rules src/a/.inforce/", "`no-log` is removed"),
        ("printf -- '---\\nsupersedes: alerts\\n---\\nNew.\\n' > .inforce/rules/new.md", "`alerts` is now superseded"),
    ];
    for (script, message) in cases {
        let scratch = project(&[NO_LOG]);
        scratch.write("web/.inforce/rules/alerts.md", "---\nforbid: alert\nfinal: false\n---\nNo.\n");
        scratch.commit();
        sh(&scratch, &format!("git switch -qc topic; {script}"));
        assert_eq!(messages(&scratch, &[]), [message]);
        scratch.run(&["verify", "--strict"]).exits(1);
        assert!(messages(&scratch, &["--staged"]).is_empty());
        scratch.commit();
        assert_eq!(messages(&scratch, &["--base", "main"]), [message]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_rule_that_is_renamed_or_reworded_is_not_weakened_nor_by_what_main_added_since() {
    let scratch = project(&[NO_LOG]);
    scratch.commit();
    sh(&scratch, "git switch -qc topic; echo More. >> .inforce/rules/no-log.md; git commit -qam Words");
    sh(&scratch, "git switch -q main");
    scratch.write(".inforce/rules/no-log.md", "---\nforbid: [debugger, 'console\\.log\\(']\n---\nNo.\n");
    sh(&scratch, "git commit -qam Stricter; git switch -q topic");
    assert_eq!(findings(&scratch, &["verify", "--base", "main"]), NOTHING);
    sh(&scratch, "mv .inforce/rules/no-log.md .inforce/rules/logging.md");
    assert_eq!(findings(&scratch, &["verify"]), NOTHING);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_pin_that_moves_to_a_weaker_commit_is_a_warning() {
    let scratch = with_library();
    publish(&scratch, &RULE.replace("src/**", "src/api/**"));
    scratch.run(&["library", "update"]).exits(0);
    scratch.commit();
    assert_eq!(messages(&scratch, &["--base", "main"]), ["`no-log` no longer covers all of `src/**`"]);
}

#[test]
fn a_broken_check_that_the_change_brings_is_a_warning() {
    let scratch = project(&[NO_LOG]);
    scratch.commit();
    scratch.write(".inforce/rules/new.md", "---\nforbid: '('\n---\nNo.\n");
    assert!(scratch.run(&["verify"]).exits(0).err.contains(".inforce/rules/new.md:2"));
    scratch.run(&["verify", "--strict"]).exits(1);
}
