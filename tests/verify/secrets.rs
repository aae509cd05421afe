//! Nothing leaks by default.

use inforce::testing::repo::RepoPath;
use inforce::testing::verify::{self, Compared, Diff};

use super::closed::{RULE, publish};
use super::support::{self, BINARY, Scratch};
use super::{findings, project, sh};

const SECRET: &str = "hunter2";

fn with_a_key(line: &str) -> Scratch {
    let scratch = project(&[("keys", r"forbid: '\bkey = \w+'")]);
    scratch.commit();
    scratch.write("a.py", format!("{line}\n"));
    scratch
}

#[test]
fn source_text_is_printed_only_when_it_is_asked_for() {
    let scratch = with_a_key(&format!("é.monkey = 1; key = {SECRET}\nkey = {SECRET} # inforce-allow: keys"));
    for form in [&[][..], &["--json"], &["--sarif"], &["--all"]] {
        let hidden = scratch.run(&[&["verify"], form].concat()).exits(1).screen();
        assert!(!hidden.contains(SECRET) && hidden.contains("The text of keys."), "{hidden}");
        assert!(scratch.run(&[&["verify", "--show-source"], form].concat()).out.contains(SECRET));
    }
    assert!(scratch.run(&["verify"]).out.contains(" --> a.py:1:15\n"));
    let finding = &scratch.run(&["verify", "--json"]).json()["findings"][0];
    assert_eq!((finding["snippet"].as_str(), finding["column"].as_u64()), (Some(""), Some(15)));
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_shows_source_text_unless_ci_is_set() {
    let scratch = with_a_key(&format!("key = {SECRET}"));
    for (ci, is_shown) in [("", true), ("true", false)] {
        let mut terminal = scratch.command("script");
        terminal.args(["-qec", &format!("{BINARY} verify"), "/dev/null"]).env("CI", ci);
        assert_eq!(scratch.finish(terminal, b"").exits(1).out.contains(SECRET), is_shown);
    }
}

#[test]
fn sarif_has_what_code_scanning_wants_and_a_fingerprint_that_tells_nothing_of_the_line() {
    let run_of = |text: &str| with_a_key(text).run(&["verify", "--sarif"]).json()["runs"][0].take();
    let run = run_of("  key = 1234\nkey = 1234");
    let rule = &run["tool"]["driver"]["rules"][0];
    assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string());
    let region = serde_json::json!({ "startLine": 1, "startColumn": 3, "endLine": 1, "endColumn": 13 });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"]["region"], region);

    let fingerprint = |run: &serde_json::Value, at: usize| {
        run["results"][at]["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned()
    };
    assert_ne!(fingerprint(&run, 0), fingerprint(&run, 1));
    assert_eq!(fingerprint(&run, 0), fingerprint(&run_of("\n\nkey = 9876"), 0));
}

#[test]
fn a_url_with_credentials_is_refused_and_not_repeated() {
    let scratch = Scratch::new();
    for start in ["https://user:hunter2@", "https://hunter2@", "ssh://git:hunter2@"] {
        let ran = scratch.run(&["library", "add", &format!("{start}example.invalid/rules.git")]).exits(2);
        assert!(ran.err.contains("credential helper") && !ran.screen().contains(SECRET), "{ran:?}");
    }
    assert!(!scratch.path(".inforce").exists());
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn credentials_that_are_already_stored_still_work_and_are_masked() {
    let url = format!("https://user:{SECRET}@example.invalid/rules.git");
    let scratch = Scratch::with(&[(".inforce/config.toml", &format!("[[library]]\nsource = \"{url}\"\n"))]);
    publish(&scratch, &RULE.replace("paths: [src/**]\n", ""));
    // Git reaches the library only if it is given the whole URL.
    scratch.git(&["config", "--global", &format!("url.file://{}/library.insteadOf", scratch.top.display()), &url]);
    let commands = [
        "status",
        "check",
        "check --sarif",
        "allow --dry-run --json",
        "library fetch",
        "library list --json",
        "library update",
        "list",
        "list --json",
        "show no-log",
        "resolve --all",
        "resolve --host codex",
        "search logger",
        "verify --all --json",
        "report --json",
    ];
    for command in commands {
        let screen = scratch.run(&command.split(' ').collect::<Vec<_>>()).screen();
        assert!(!screen.contains(SECRET), "{command}: {screen}");
    }
    assert!(scratch.run(&["list"]).out.contains("https://***@example.invalid/rules.git"));
    let start = serde_json::json!({ "hook_event_name": "SessionStart", "session_id": "s", "source": "startup", "cwd": scratch.root });
    let context = scratch.feed(&["hook", "claude"], start.to_string()).out;
    assert!(context.contains("Use the logger.") && !context.contains(SECRET), "{context}");
    scratch.run(&["export", "claude", "codex"]).exits(0);
    for (file, text) in support::tree(&scratch.root) {
        assert!(!text.contains(SECRET) || file.extension().is_some_and(|ending| ending == "toml"), "{file:?}");
    }
    assert!(scratch.read(".inforce/lock.toml").contains(&url), "the pin keeps the name that it had");

    scratch.commit();
    scratch.write("a.js", "console.log(1)\n");
    assert_eq!(findings(&scratch, &["verify"]), ["error forbidden-line a.js:1"]);
    scratch.run(&["library", "remove", "https://***@example.invalid/rules.git"]).exits(0);
    assert!(support::tree(&scratch.root).values().all(|text| !text.contains(SECRET)));
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_review_copies_the_bases_rules_and_no_other_file() {
    let rules = [
        (".inforce/config.toml", "include = ['guides/*.md', 'notes']\n[[library]]\nsource = 'policy'\n"),
        ("AGENTS.md", "See @docs/style.md\n"),
        ("docs/style.md", "And @more.txt\n"),
        ("docs/more.txt", "More.\n"),
        ("guides/a.md", "A.\n"),
        ("notes/deep/b.md", "B.\n"),
        ("policy/documents/review-criteria.md", "Be right.\n"),
        ("policy/rules/r.md", "R.\n"),
        ("shared/c.mdc", "C.\n"),
        ("web/.claude/rules/d.md", "D.\n"),
    ];
    let scratch = Scratch::with(&rules);
    scratch.link(".cursor/rules", "../shared");
    for other in [".env.production", ".npmrc", "id_rsa", "docs/page.md", ".claude/keys.json", "shared/key", "notes/key"]
    {
        scratch.write(other, SECRET);
    }
    scratch.commit();
    let copy = scratch.top.join("copy");
    verify::copy_base_rules(&scratch.root, &Diff::find(&scratch.root, &Compared::Staged).unwrap(), &copy).unwrap();
    let files = support::tree(&copy).into_iter().filter(|(_, text)| text != "/");
    let names: Vec<String> = files.map(|(file, _)| RepoPath::within(&copy, &file).unwrap().to_string()).collect();
    let mut expected: Vec<&str> = rules.iter().map(|(name, _)| *name).chain([".cursor/rules"]).collect();
    expected.sort_unstable();
    assert_eq!(names, expected);
}

/// A `git` of our own looks at the temporary folder while it is in use, and then sends the signal of Ctrl-C.
#[test]
#[cfg(target_os = "linux")]
fn the_temporary_folder_is_private_and_ctrl_c_does_not_leave_it_behind() {
    let scratch = with_a_key("key = 1");
    sh(&scratch, "echo '*.png binary' > .gitattributes; git add .gitattributes; git commit -qm Attributes");
    let spy = r#"case $* in *check-attr*) stat -c %a "$GIT_WORK_TREE" > ~/mode; kill -INT $PPID ;; esac"#;
    scratch.program("git", &format!("{spy}\nPATH=${{PATH#*:}} exec git \"$@\""));
    assert_eq!(scratch.run(&["verify"]).code, -1, "it ends by the signal");
    assert_eq!(scratch.read("~/mode"), "700\n");
    assert!(support::tree(&scratch.top.join("tmp")).is_empty());
}

#[test]
fn a_report_overwrites_only_a_page_of_ours() {
    let scratch = Scratch::with(&[("README.md", "Ours.\n"), ("index.html", "<!doctype html>\n<title>Shop</title>\n")]);
    for file in ["README.md", "index.html"] {
        let before = scratch.read(file);
        assert!(scratch.run(&["report", "--html", file]).exits(2).err.contains("not a page that inforce wrote"));
        assert_eq!(scratch.read(file), before);
    }
    for _ in 0..2 {
        assert!(scratch.run(&["report", "--html", "report.html"]).err.contains("Wrote report.html"));
    }
}
