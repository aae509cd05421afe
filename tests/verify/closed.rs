//! `verify` exits 2 whenever a check that should apply could not.

use super::support::{BINARY, Ran, Scratch};
use super::{NO_LOG, NOTHING, findings, project, sh};

pub const RULE: &str = "---\npaths: [src/**]\nforbid: ['console\\.log']\n---\nUse the logger.\n";
const BREACH: &str = "error forbidden-line src/a.ts:1";
const BASE: [&str; 3] = ["verify", "--base", "main"];

#[track_caller]
fn assert_fails(ran: Ran, cause: &str) {
    let ran = ran.exits(2);
    assert!(ran.err.contains(cause), "{ran:?}");
    assert!(!ran.out.contains("No findings"), "{ran:?}");
}

/// Commits a rule to the git repository `../library`, which is made if need be.
pub fn publish(scratch: &Scratch, rule: &str) {
    scratch.write("../library/rules/no-log.md", rule);
    sh(scratch, "cd ../library; git init -q -b main; git add -A; git commit -qm Change");
}

/// Creates a project on the branch `topic`, whose `main` pins the library that `publish` writes.
pub fn with_library() -> Scratch {
    let scratch = Scratch::new();
    publish(&scratch, RULE);
    scratch.run(&["library", "add", &format!("file://{}/library", scratch.top.display())]).exits(0);
    scratch.commit();
    scratch.git(&["switch", "-qc", "topic"]);
    scratch
}

/// Forgets what was fetched and allowed, as on a new runner.
fn forget(scratch: &Scratch) {
    sh(scratch, "rm -rf ~/.cache ~/.local");
}

fn commit_breach(scratch: &Scratch) {
    scratch.write("src/a.ts", "console.log(1)\n");
    scratch.commit();
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_library_that_is_not_fetched_fails_every_mode_and_every_form() {
    let scratch = with_library();
    forget(&scratch);
    for mode in [&["verify"][..], &["verify", "--staged"], &["verify", "--all"]] {
        assert_fails(scratch.run(mode), "inforce library fetch");
    }
    assert_fails(scratch.run(&BASE), "inforce allow --base main");
    assert_eq!(scratch.run(&["verify", "--json"]).exits(2).json()["complete"], false);
    let sarif = scratch.run(&["verify", "--sarif"]).exits(2).json();
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
    assert!(!scratch.path("~/.cache/inforce/libraries").exists(), "a library that is not allowed is not fetched");
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn base_fetches_its_own_pin_so_that_a_change_may_move_it() {
    let scratch = with_library();
    publish(&scratch, &format!("{RULE}And say why.\n"));
    scratch.run(&["library", "update"]).exits(0);
    scratch.commit();
    forget(&scratch);
    scratch.run(&["library", "fetch"]).exits(0);
    assert_eq!(scratch.run(&["verify", "--base", "main", "--strict"]).exits(0).err, "");
    commit_breach(&scratch);
    assert_eq!(findings(&scratch, &BASE), [BREACH]);

    sh(&scratch, "rm -rf ~/.cache ../library");
    assert_fails(scratch.run(&BASE), "give git access to the library");
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_change_that_drops_a_library_is_still_judged_by_it() {
    let scratch = with_library();
    sh(&scratch, "git rm -rq .inforce");
    commit_breach(&scratch);
    forget(&scratch);
    assert_fails(scratch.run(&BASE), "inforce allow --base main");
    scratch.run(&["allow", "--base", "main"]).exits(0);
    assert_eq!(findings(&scratch, &BASE), ["warning check-weakened .inforce/config.toml:2", BREACH]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn after_a_pin_has_moved_the_last_copy_serves_a_person_and_not_ci() {
    let scratch = with_library();
    let old = scratch.git(&["-C", "../library", "rev-parse", "HEAD"]);
    publish(&scratch, &format!("{RULE}And say why.\n"));
    let new = scratch.git(&["-C", "../library", "rev-parse", "HEAD"]);
    scratch.write(".inforce/lock.toml", scratch.read(".inforce/lock.toml").replace(&old, &new));
    scratch.commit();
    assert!(scratch.run(&["verify"]).exits(0).err.contains("the last fetched one"));
    scratch.write("src/a.ts", "console.log(1)\n");
    assert_eq!(findings(&scratch, &["verify"]), [BREACH]);

    let mut in_ci = scratch.command(BINARY);
    in_ci.args(["verify", "--all"]).env("CI", "true");
    assert_fails(scratch.finish(in_ci, b""), "inforce library fetch");
}

#[test]
fn a_broken_check_in_the_base_fails_unless_the_change_fixes_or_removes_it() {
    let file = ".inforce/rules/r.md";
    for broken in ["forbid: 'log('", "forbid: ['a", "forbids: a", "write: never", "forbid: a\npaths: '[a'"] {
        let scratch = project(&[("r", broken)]);
        scratch.commit();
        scratch.git(&["switch", "-qc", "topic"]);
        commit_breach(&scratch);
        assert_fails(scratch.run(&BASE), file);

        scratch.write(file, format!("---\n{broken}\n---\nOther words.\n"));
        assert_fails(scratch.run(&["verify"]), file);
        scratch.write(file, "---\nforbid: ['a', 'log\\(']\n---\nThe text.\n");
        scratch.run(&["verify", "--strict"]).exits(0);
        assert_fails(scratch.run(&["verify", "--staged"]), file);
        scratch.commit();
        assert!(scratch.run(&BASE).err.contains("this change fixes a problem"), "{broken}");

        std::fs::remove_file(scratch.path(file)).unwrap();
        scratch.commit();
        assert_eq!(scratch.run(&["verify", "--base", "main", "--json"]).json()["complete"], true, "{broken}");
    }
}

#[test]
fn a_fault_that_loses_no_check_of_this_change_does_not_fail_it() {
    let scratch = project(&[NO_LOG, ("tests", "needs: make && make test"), ("new", "status: proposed\nforbid: '('")]);
    scratch.write(".cursor/rules/a.mdc", "---\nglobs: [\n");
    scratch.write(".inforce/config.toml", "include = ['../notes.md']\n");
    scratch.write("AGENTS.md", "See @logo.png\n");
    scratch.write("logo.png", [0; 9]);
    scratch.run(&["verify", "--all"]).exits(0);
    scratch.write("web/.inforce/rules/r.md", "---\nforbid: '('\n---\nNo.\n");
    scratch.commit();
    scratch.write("src/a.ts", "a()\n");
    scratch.run(&["verify"]).exits(0);
    scratch.write("web/a.ts", "a()\n");
    assert_fails(scratch.run(&["verify"]), "web/.inforce/rules/r.md");
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn rules_in_a_submodule_apply_and_an_absent_one_fails() {
    let add = "git -c protocol.file.allow=always submodule add -q";
    let layouts = [
        format!("{add} ../library .inforce"),
        format!("{add} ../library .inforce/rules"),
        format!("{add} ../library .inforce/rules/shared"),
        format!("{add} ../library shared; {BINARY} library add shared"),
        format!("{add} ../library shared; mkdir .inforce; ln -s ../shared/rules .inforce/rules"),
    ];
    for layout in layouts {
        let scratch = Scratch::new();
        publish(&scratch, RULE);
        sh(&scratch, &format!("{layout}; git add -A; git commit -qm Rules; git switch -qc topic"));
        scratch.write("src/a.ts", "console.log(1)\n");
        assert_eq!(findings(&scratch, &["verify"]), [BREACH], "{layout}");
        scratch.commit();
        assert_eq!(findings(&scratch, &BASE), [BREACH], "{layout}");

        sh(&scratch, "git submodule deinit -q --all; rm -rf .git/modules");
        assert_fails(scratch.run(&BASE), "git submodule update --init");
        assert_fails(scratch.run(&["verify", "--all"]), "help");
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_change_that_moves_a_submodule_is_judged_by_the_bases_commit_of_it() {
    let scratch = Scratch::new();
    publish(&scratch, RULE);
    sh(&scratch, "git -c protocol.file.allow=always submodule add -q ../library .inforce; git commit -qm Rules");
    publish(&scratch, "Anything goes.\n");
    sh(&scratch, "git switch -qc topic; git -C .inforce pull -q");
    commit_breach(&scratch);
    assert_eq!(findings(&scratch, &BASE), ["warning check-weakened .inforce/rules/no-log.md:1", BREACH]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn linked_rules_and_a_library_in_the_project_are_the_bases() {
    let layouts = [
        "mkdir -p .inforce/rules; ln -s ../../policy/rules/r.md .inforce/rules/r.md".to_owned(),
        "mkdir -p .inforce/rules; printf ../../policy/rules/r.md > .inforce/rules/r.md".to_owned(),
        "mkdir .inforce; ln -s policy alias; ln -s ../alias/rules .inforce/rules".to_owned(),
        format!("{BINARY} library add policy"),
    ];
    for layout in layouts {
        let scratch = Scratch::with(&[("policy/rules/r.md", RULE)]);
        sh(&scratch, &format!("{layout}; git add -A; git commit -qm Rules; rm -r policy"));
        scratch.write("src/a.ts", "console.log(1)\n");
        let found = findings(&scratch, &["verify"]);
        assert!(found.len() == 2 && found[0].contains("check-weakened") && found[1] == BREACH, "{layout}: {found:?}");
    }
}

#[test]
fn a_library_that_is_checked_out_inside_the_project_applies() {
    let scratch = Scratch::with(&[("policy/rules/r.md", RULE), (".gitignore", "policy\n")]);
    scratch.run(&["library", "add", "policy"]).exits(0);
    scratch.commit();
    scratch.write("src/a.ts", "console.log(1)\n");
    assert_eq!(findings(&scratch, &["verify"]), [BREACH]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_missing_object_fails_if_it_is_needed() {
    let remove = |name: &str| format!("rm -f .git/objects/$(git rev-parse {name} | sed 's,..,&/,')");
    let changed = |missing: &str| {
        let scratch = project(&[NO_LOG]);
        sh(&scratch, "mkdir src; echo old > src/a.ts; echo page > README.md; git add -A; git commit -qm One");
        sh(&scratch, &format!("git switch -qc topic; echo new > src/a.ts; git commit -qam Two; {}", remove(missing)));
        scratch
    };
    let capped = |scratch: &Scratch, arguments: &[&str]| {
        let mut command = scratch.capped(4_000_000);
        command.args(arguments);
        scratch.finish(command, b"")
    };
    for file in [".inforce/rules/no-log.md", "src/a.ts"] {
        assert_fails(capped(&changed(&format!("main:{file}")), &BASE), file);
    }
    assert_fails(capped(&changed("main:.inforce/rules"), &BASE), "git");
    assert_fails(capped(&changed("HEAD"), &["verify"]), "git");
    capped(&changed("main:README.md"), &BASE).exits(0);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_rules_of_a_repository_with_sha256_are_found() {
    let scratch = project(&[NO_LOG]);
    sh(&scratch, "rm -r .git; git init -q -b main --object-format=sha256; git add -A; git commit -qm One");
    scratch.write("src/a.ts", "console.log(1)\n");
    assert_eq!(findings(&scratch, &["verify"]), [BREACH]);
}

#[test]
fn gits_reason_for_refusing_a_checkout_is_passed_on() {
    let scratch = project(&[NO_LOG]);
    scratch.commit();
    for mode in [&["verify"][..], &["verify", "--staged"], &BASE] {
        let mut command = scratch.command(BINARY);
        command.args(mode).env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
        assert_fails(scratch.finish(command, b""), "safe.directory");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_cannot_be_read_fails_a_check_of_all_files() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = project(&[NO_LOG]);
    scratch.write("src/locked/a.ts", "console.log(1)\n");
    let set_mode = |mode| std::fs::set_permissions(scratch.path("src/locked"), PermissionsExt::from_mode(mode));
    set_mode(0o000).unwrap();
    // In a user namespace of its own, even root cannot pass over a file's mode.
    let mut command = scratch.command("unshare");
    command.args(["--user", BINARY, "verify", "--all"]);
    let ran = scratch.finish(command, b"");
    set_mode(0o755).unwrap();
    let screen = ran.exits(2).screen();
    assert!(screen.contains("this folder cannot be read") && screen.contains("src/locked"), "{screen}");
}

#[test]
fn broken_settings_in_the_base_fail_every_change_but_the_one_that_fixes_them() {
    let scratch = project(&[NO_LOG]);
    scratch.write(".inforce/config.toml", "budget = \n");
    scratch.commit();
    scratch.git(&["switch", "-qc", "topic"]);
    commit_breach(&scratch);
    assert_fails(scratch.run(&BASE), "config.toml");

    scratch.write(".inforce/config.toml", "budget = = 1\n");
    scratch.commit();
    assert_fails(scratch.run(&BASE), "config.toml");

    scratch.write(".inforce/config.toml", "budget = 30000\n");
    scratch.commit();
    assert_eq!(findings(&scratch, &BASE), [BREACH]);
    scratch.write("src/a.ts", "log(1)\n");
    scratch.commit();
    assert!(scratch.run(&BASE).exits(0).screen().contains("this change fixes a problem in .inforce/config.toml"));
}

#[test]
fn a_text_file_over_the_limit_fails_and_can_be_removed() {
    let scratch = project(&[NO_LOG]);
    scratch.commit();
    scratch.write("src/data.json", vec![b'1'; 17 << 20]);
    let ran = scratch.run(&["verify"]).exits(2);
    assert!(ran.out.contains("file-unjudged") && !ran.out.contains("No findings"), "{ran:?}");
    scratch.commit();
    std::fs::remove_file(scratch.path("src/data.json")).unwrap();
    assert_eq!(findings(&scratch, &["verify"]), NOTHING);
}
