//! These tests cover `inforce rule accept --warn` and `promote`.

use super::support::{Scratch, tree};
use super::{rule, says, utf16};

const A: &str = ".inforce/rules/a.md";
const ACCEPT: [&str; 4] = ["rule", "accept", "a", "--warn"];
const PROMOTE: [&str; 3] = ["rule", "promote", "a"];

#[test]
fn a_rule_moves_along_and_no_other_byte_changes() {
    let proposed = "---\n# Why\n\"status\":  'proposed'  # soon\nforbid: [\"x\"]  \n---\n\nseverity: warn is prose.  ";
    let staged = proposed.replace("proposed", "active").replace("  \n---", "  \nseverity: warn\n---");
    for (file, mark, ending) in [(A, "", "\n"), (A, "\u{feff}", "\r\n"), (A, "", "\r"), ("rules/a.md", "", "\r\n")] {
        let saved = |text: &str| format!("{mark}{}", text.replace('\n', ending));
        let scratch = Scratch::with(&[(file, &saved(proposed))]);
        says(&scratch.run(&ACCEPT).exits(0).out, &["only warns", "`inforce rule promote a`"]);
        assert_eq!(scratch.read(file), saved(&staged));
        says(&scratch.run(&ACCEPT).exits(0).out, &["Nothing was changed"]);
        scratch.run(&PROMOTE).exits(0);
        assert_eq!(scratch.read(file), saved(&proposed.replace("proposed", "active")));
        says(&scratch.run(&PROMOTE).exits(0).out, &["Nothing was changed"]);
    }
}

#[test]
fn promoting_keeps_the_comments_around_the_key() {
    let scratch = Scratch::with(&[(A, &rule("severity: \"warn\" # until March\n# About the check\nforbid: [x]"))]);
    scratch.run(&PROMOTE).exits(0);
    assert_eq!(scratch.read(A), rule("# until March\n# About the check\nforbid: [x]"));
}

#[test]
fn a_guard_for_people_is_staged_and_comes_back() {
    let keys = "severity: error\npaths: [gen/**]\nwrite: deny";
    let scratch = Scratch::with(&[(A, &rule(&format!("status: proposed\n{keys}")))]);
    says(&scratch.run(&ACCEPT).exits(0).out, &["`inforce rule promote a --error`"]);
    assert_eq!(scratch.rules(&["list"])[0]["severity"], "warn");
    scratch.run(&["rule", "promote", "a", "--error"]).exits(0);
    assert_eq!(scratch.read(A), rule(&format!("status: active\n{keys}")));
}

#[test]
fn a_rule_that_is_lifted_here_can_still_be_accepted() {
    let keys = "status: proposed\nforbid: [x]\nexceptions: [{project: old, reason: Old}]";
    let scratch = Scratch::with(&[(A, &rule(keys)), (super::CONFIG, "project = \"old\"\n")]);
    scratch.run(&ACCEPT).exits(0);
    says(&scratch.read(A), &["status: active", "severity: warn"]);
}

#[test]
fn a_step_that_makes_no_sense_is_refused_and_changes_nothing() {
    let with_error = ["rule", "promote", "a", "--error"];
    for (content, arguments, cause) in [
        (rule("status: proposed").into_bytes(), &ACCEPT[..], "has no check"),
        (rule("forbid: [x]").into_bytes(), &ACCEPT, "already blocks"),
        (rule("status: proposed\nforbid: [x]\nsupersedes: old").into_bytes(), &ACCEPT, "would stop blocking"),
        (rule("paths: [a]").into_bytes(), &PROMOTE, "has no check"),
        (rule("status: proposed\nforbid: [x]\nseverity: warn").into_bytes(), &PROMOTE, "is only proposed"),
        (rule("status: superseded\nforbid: [x]\nseverity: warn").into_bytes(), &PROMOTE, "is superseded"),
        (rule("severity: warn\nforbid: [x]\nseverity: warn").into_bytes(), &PROMOTE, "remove `severity` by hand"),
        (rule("paths: [a]\nwrite: deny\nvia: [make]\nseverity: warn").into_bytes(), &with_error, "has `via`"),
        (utf16(&format!("\u{feff}{}", rule("forbid: [x]\nseverity: warn")), u16::to_le_bytes), &PROMOTE, "not UTF-8"),
    ] {
        let scratch = Scratch::with(&[(".inforce/rules/old.md", &rule("forbid: [y]\nfinal: false"))]);
        scratch.write(A, content);
        let before = tree(&scratch.root);
        says(&scratch.run(arguments).exits(2).err, &[cause]);
        assert_eq!(tree(&scratch.root), before);
    }
}

#[test]
fn a_librarys_rule_is_promoted_only_in_the_library_and_by_its_file_if_the_id_is_shared() {
    let staged = rule("forbid: [x]\nseverity: warn\nfinal: false");
    let scratch = Scratch::with(&[("../team/rules/a.md", &staged), ("../team/projects/pay/a.md", &staged)]);
    scratch.run(&["library", "add", "../team"]).exits(0);
    says(&scratch.run(&PROMOTE).exits(2).err, &["not in this project's record"]);
    says(&scratch.run(&["-C", "../team", "rule", "promote", "a"]).exits(2).err, &["rules/a.md or projects/pay/a.md"]);
    scratch.run(&["-C", "../team", "rule", "promote", "projects/pay/a.md"]).exits(0);
    assert_eq!(scratch.read("../team/rules/a.md"), staged);
    assert_eq!(scratch.read("../team/projects/pay/a.md"), rule("forbid: [x]\nfinal: false"));
}

#[test]
fn in_a_library_the_project_option_picks_that_projects_rule() {
    let proposed = rule("status: proposed\nforbid: [x]");
    let files = ["rules/a.md", "projects/pay/a.md", "projects/web/a.md"];
    let scratch = Scratch::with(&files.map(|file| (file, proposed.as_str())));
    let accepted = scratch.run(&["rule", "accept", "a", "--warn", "--project", "pay"]).exits(0);
    says(&accepted.out, &["`inforce rule promote a --project pay`"]);
    scratch.run(&["rule", "promote", "a", "--project", "pay"]).exits(0);
    assert_eq!(files.map(|file| scratch.read(file)), [proposed.clone(), rule("status: active\nforbid: [x]"), proposed]);
    scratch.run(&["check", "--project", "pay"]).exits(0);
    says(&scratch.run(&["rule", "accept", "a", "--project", "shop"]).exits(2).err, &["projects are pay, web"]);
}

#[test]
fn a_project_that_only_an_exception_names_can_be_chosen() {
    let lifted = rule("forbid: [x]\nexceptions: [{project: legacy, reason: Old}]");
    let scratch = Scratch::with(&[("../team/rules/a.md", &lifted), ("../team/projects/pay/b.md", "Pay.")]);
    says(&scratch.run(&["-C", "../team", "show", "a", "--project", "legacy"]).exits(0).out, &["applies here"]);
    scratch.run(&["library", "add", "../team", "--project", "legacy"]).exits(0);
    assert_eq!(scratch.rules(&["list"])[0]["status"], "excepted");
}

#[test]
fn adding_a_library_keeps_the_list_of_projects() {
    let scratch = Scratch::with(&[("../team/projects/php/a.md", "PHP."), ("../team/projects/pay/b.md", "Pay.")]);
    scratch.write("../team/rules/c.md", "All.");
    scratch.write(super::CONFIG, "project = [\n  'php', # ours\n]\n");
    for name in ["pay", "php"] {
        scratch.run(&["library", "add", "../team", "--project", name]).exits(0);
        assert!(scratch.read(super::CONFIG).starts_with("project = [\n  'php', \"pay\", # ours\n]\n"));
    }
}
