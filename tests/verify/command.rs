//! These tests cover `inforce verify`.

use super::support::{BINARY, Ran, Scratch};
use super::{GENERATED, NO_LOG, NOTHING, findings, project, sh};

const NEW_LINE: &str = "error forbidden-line src/a.ts:3";

fn committed() -> Scratch {
    let scratch = project(&[NO_LOG, GENERATED]);
    scratch.write("src/a.ts", "a();\nconsole.log(old);\n");
    scratch.write("gen/client.ts", "one\n");
    scratch.commit();
    scratch
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn it_prints_findings_as_check_does_and_exits_as_check_does() {
    let scratch = committed();
    assert!(scratch.run(&["verify", "--strict"]).exits(0).out.starts_with("No findings"));
    sh(&scratch, "echo two > gen/client.ts; echo 'console.log(2) // inforce-allow: no-log' > 'src/né w.ts'");
    scratch.run(&["verify"]).exits(0);
    scratch.run(&["verify", "--strict"]).exits(1);
    sh(&scratch, "echo '  console.log(1);' >> src/a.ts");
    insta::assert_snapshot!(scratch.run(&["verify"]).screen());

    let finding = &scratch.run(&["verify", "--json", "--show-source"]).exits(1).json()["findings"][1];
    assert_eq!([&finding["rule"], &finding["snippet"]], ["no-log", "console.log(1);"]);
    let result = &scratch.run(&["verify", "--sarif"]).exits(1).json()["runs"][0]["results"][1];
    assert_eq!([&result["ruleId"], &result["properties"]["rule"]], ["forbidden-line", "no-log"]);
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 3);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_renamed_reformatted_or_ignored_file_holds_no_new_line() {
    let scratch = committed();
    sh(&scratch, r"git rm -q src/a.ts; mkdir -p src; printf 'console.log(\r\n  old,\r\n)\r\n' > src/b.ts");
    sh(&scratch, "echo '*.log' > .gitignore; echo 'console.log(1)' > src/a.log; ln -s a.log src/link.ts");
    assert_eq!(findings(&scratch, &["verify"]), NOTHING);
    sh(&scratch, "git add -A");
    assert_eq!(findings(&scratch, &["verify", "--staged"]), NOTHING);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn staged_judges_the_index_also_as_the_hook_of_commit_all() {
    let scratch = committed();
    sh(&scratch, "echo 'console.log(1)' >> src/a.ts");
    assert_eq!(findings(&scratch, &["verify", "--staged"]), NOTHING);
    scratch.program("hook", &format!("exec {BINARY} verify --staged"));
    sh(&scratch, "mkdir .git/hooks; cp ../bin/hook .git/hooks/pre-commit");
    sh(&scratch, "if git commit -qam bad; then exit 1; fi");
    sh(&scratch, "git add -A; git restore --source HEAD src/a.ts");
    assert_eq!(findings(&scratch, &["verify", "--staged"]), [NEW_LINE]);
    assert_eq!(findings(&scratch, &["-C", "src", "verify"]), NOTHING);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_change_cannot_loosen_the_rules_that_judge_it_and_the_bases_own_lines_are_not_its() {
    let scratch = committed();
    sh(&scratch, "git switch -qc feature; echo 'console.log(1)' >> src/a.ts; rm -r .inforce/rules");
    let [generated, no_log] =
        ["generated", "no-log"].map(|id| format!("warning check-weakened .inforce/rules/{id}.md:1"));
    let expected = [generated.as_str(), no_log.as_str(), NEW_LINE];
    assert_eq!(findings(&scratch, &["verify"]), expected);
    sh(
        &scratch,
        "git commit -qam bad; git switch -q main; echo > src/a.ts; git commit -qam clean; git switch -q feature",
    );
    assert_eq!(findings(&scratch, &["verify", "--base", "main"]), expected);
    assert!(scratch.run(&["verify"]).exits(0).out.contains("no rule in HEAD"));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn what_a_merge_brings_is_old() {
    let scratch = committed();
    sh(
        &scratch,
        "git switch -qc other; echo 'console.log(1)' >> src/a.ts; echo two > gen/client.ts; git commit -qam other
         git switch -q main; echo 'b()' >> src/a.ts; git commit -qam main; git merge -q other || true",
    );
    assert_eq!(findings(&scratch, &["verify"]), NOTHING);
    sh(&scratch, r"printf 'console.log(old);\nconsole.log(1)\nconsole.log(2)\n' > src/a.ts; git add -A");
    assert_eq!(findings(&scratch, &["verify", "--staged"]), [NEW_LINE]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn all_judges_every_line_by_the_working_trees_rules_and_needs_no_git() {
    let scratch = project(&[NO_LOG, GENERATED, ("todo", "status: proposed\nforbid: TODO")]);
    scratch.write("src/a.ts", "// TODO\nconsole.log(1) // inforce-allow: no-log\nconsole.log(2)\n");
    scratch.write("web/.inforce/rules/alerts.md", "---\nforbid: 'alert'\n---\nNo alert.\n");
    scratch.write("web/a.js", "alert(1)\n");
    scratch.write("gen/a.js", "alert(1)\n");
    assert_eq!(findings(&scratch, &["verify"]), NOTHING, "there is no commit, and so no base");
    sh(&scratch, "rm -r .git");
    assert_eq!(findings(&scratch, &["verify", "--all"]), [NEW_LINE, "error forbidden-line web/a.js:1"]);
    assert_eq!(findings(&scratch, &["verify", "--all", "--proposed"])[0], "error forbidden-line src/a.ts:1");
    assert!(scratch.run(&["verify"]).exits(2).err.contains("not in a git repository"));
}

#[test]
fn a_check_that_cannot_act_is_named_and_stops_no_other() {
    let scratch = project(&[("r", "forbid: ['(', 'TODO']")]);
    scratch.commit();
    assert!(scratch.run(&["verify"]).exits(2).err.contains("the expression `(` is broken"));
    scratch.write("a.txt", "TODO\n");
    assert_eq!(findings(&scratch, &["verify"]), ["error forbidden-line a.txt:1"]);
}

#[test]
fn bad_arguments_are_exit_2() {
    let scratch = committed();
    assert!(scratch.run(&["verify", "--base", "nowhere"]).exits(2).err.contains("shares no commit"));
    scratch.run(&["verify", "--all", "--staged"]).exits(2);
    scratch.run(&["verify", "--json", "--sarif"]).exits(2);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_examples_pass_their_own_checks_and_catch_a_breach() {
    let scratch = Scratch::new();
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    sh(&scratch, &format!("cp -R '{examples}/shop/.' .; cp -R '{examples}/library' ../library"));
    scratch.run(&["library", "add", "../library"]).exits(0);
    scratch.commit();
    sh(&scratch, "sh scripts/generate.sh; sh scripts/test.sh");
    scratch.run(&["verify", "--strict"]).exits(0);
    scratch.run(&["verify", "--strict", "--all"]).exits(0);
    sh(&scratch, "echo /refunds >> api/routes.txt; if sh scripts/test.sh; then exit 1; fi");
    scratch.write("api/debug.py", format!("print(1)\nkey = 'AKIA{}'\n", "Q".repeat(16)));
    assert_eq!(findings(&scratch, &["verify"]), [1, 2].map(|line| format!("error forbidden-line api/debug.py:{line}")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_cannot_be_read_by_its_name_is_named() {
    let scratch = committed();
    sh(&scratch, r#"echo 'console.log(1)' > "src/$(printf '\377').ts""#);
    assert_eq!(findings(&scratch, &["verify"]), ["warning file-unjudged src/\u{fffd}.ts:1"]);
    scratch.run(&["verify"]).exits(2);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn base_says_that_it_left_uncommitted_work_out() {
    let scratch = committed();
    assert_eq!(scratch.run(&["verify", "--base", "main"]).exits(0).err, "");
    sh(&scratch, "echo 'console.log(1)' | tee -a src/a.ts > src/new.ts");
    let ran = scratch.run(&["verify", "--base", "main", "--strict", "--json"]).exits(0);
    assert!(ran.err.contains("uncommitted changes to 2 paths were left out"), "{ran:?}");
    assert_eq!(ran.json()["uncommitted"], 2);
}

#[test]
fn personal_rules_and_settings_count_only_with_user() {
    let scratch = project(&[NO_LOG]);
    scratch.write(".gitignore", "mine.md\n");
    scratch.commit();
    scratch.write("~/.config/inforce/rules/todo.md", "---\nforbid: TODO\n---\nNo.\n");
    scratch.write("~/.config/inforce/config.toml", "ignore = ['.inforce/rules/no-log.md']\n");
    scratch.write(".inforce/rules/mine.md", "---\nforbid: FIXME\n---\nNo.\n");
    scratch.write("src/a.ts", "TODO\nconsole.log(1)\nFIXME\n");
    let [todo, log, fixme] = [1, 2, 3].map(|line| format!("error forbidden-line src/a.ts:{line}"));
    assert_eq!(findings(&scratch, &["verify"]), [log.as_str()]);
    assert_eq!(findings(&scratch, &["verify", "--all"]), [log]);
    assert_eq!(findings(&scratch, &["verify", "--user"]), [todo.as_str()]);
    assert_eq!(findings(&scratch, &["verify", "--user", "--all"]), [todo, fixme]);

    scratch.write("~/.config/inforce/config.toml", "broken = [");
    scratch.run(&["verify"]).exits(1);
}

#[test]
fn what_is_binary_is_gits_view() {
    let scratch = committed();
    scratch.write("src/.gitattributes", "*.min.js -diff\n*.raw diff\n");
    scratch.commit();
    scratch.write("src/deep.ts", format!("{}\n\0\nconsole.log(1)\n", "a".repeat(8000)));
    scratch.write("src/declared.raw", "\0\0\0\0\nconsole.log(1)\n");
    scratch.write("src/image.png", "\0\0\0\0\nconsole.log(1)\n");
    scratch.write("src/video.mp4", vec![0; 17 << 20]);
    scratch.write("src/lib.min.js", "console.log(1)\n");
    scratch.write("src/a.ts", "//\0\nconsole.log(1)\n");
    let forbidden = ["error forbidden-line src/declared.raw:2", "error forbidden-line src/deep.ts:3"];
    assert_eq!(findings(&scratch, &["verify", "--all"]), forbidden);
    let expected = [&["warning file-turned-binary src/a.ts:1"], &forbidden[..]].concat();
    assert_eq!(findings(&scratch, &["verify"]), expected);

    // A change cannot declare its own files binary.
    scratch.write(".gitattributes", "*.ts binary\n");
    scratch.git(&["add", "-A"]);
    assert_eq!(findings(&scratch, &["verify", "--staged"]), expected);

    scratch.commit();
    scratch.write("src/.gitattributes", "*.png binary\n*.raw binary\n");
    assert_eq!(findings(&scratch, &["verify"]), ["warning file-turned-binary src/declared.raw:1"]);
}

/// Runs the entry of our hook `inforce-verify` with the variables that pre-commit sets.
fn under_pre_commit(scratch: &Scratch, variables: &[(&str, &str)]) -> Ran {
    let hooks = include_str!("../../.pre-commit-hooks.yaml");
    let entry = hooks.lines().find_map(|line| line.strip_prefix("  entry: inforce verify")).unwrap();
    let mut command = scratch.command(BINARY);
    command.arg("verify").args(entry.split_whitespace()).env("PRE_COMMIT", "1").envs(variables.iter().copied());
    scratch.finish(command, b"")
}

#[test]
fn under_pre_commit_a_range_is_judged_and_an_idle_run_is_no_pass() {
    let scratch = committed();
    scratch.git(&["switch", "-qc", "topic"]);
    scratch.write("src/b.ts", "console.log(1)\n");
    scratch.commit();
    scratch.git(&["switch", "-q", "main"]);
    let range = [("PRE_COMMIT_FROM_REF", "main"), ("PRE_COMMIT_TO_REF", "topic")];
    assert!(under_pre_commit(&scratch, &range).exits(1).out.contains("src/b.ts:1"));

    let idle = under_pre_commit(&scratch, &[]).exits(0);
    assert!(idle.err.contains("nothing was checked") && idle.err.contains("--from-ref"), "{idle:?}");
    assert_eq!(idle.out, "");
    under_pre_commit(&scratch, &[("CI", "true")]).exits(2);
    // A bot may amend a commit's message.
    under_pre_commit(&scratch, &[("CI", "true"), ("GIT_INDEX_FILE", ".git/index")]).exits(0);
}
