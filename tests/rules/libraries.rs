//! These tests cover shared rules, from a folder or from git.

use std::fs;

use inforce::testing::base::User;
use inforce::testing::repo::Project;
use inforce::testing::stack::{Request, Stack};

use crate::support::{Scratch, column, tree};
use crate::{CONFIG, GUARD, NONE, USER_CONFIG, rule, says};

const LOCK: &str = ".inforce/lock.toml";
const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/library");

/// Returns a git repository with one rule, and its URL.
fn remote() -> (Scratch, String) {
    let remote = Scratch::with(&[("rules/style.md", "First.\n")]);
    remote.commit();
    let url = format!("file://{}", remote.root.display());
    (remote, url)
}

fn with_folder(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(files);
    scratch.run(&["library", "add", "../team"]).exits(0);
    scratch
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn the_example_library_loads_without_a_fault() {
    let scratch = Scratch::new();
    scratch.link("../company-rules", EXAMPLE);
    scratch.run(&["library", "add", "../company-rules"]).exits(0);
    insta::assert_snapshot!(scratch.run(&["list", "--project", "payments"]).screen());
    let entry = inforce::testing::stack::settings::Listed::new(EXAMPLE.into(), true);
    let library = inforce::testing::stack::library::Library::at(&entry, EXAMPLE.as_ref(), None);
    for name in [inforce::testing::stack::library::RUBRIC, inforce::testing::stack::library::ROLE] {
        assert!(library.document(name).unwrap().is_some(), "{name}");
    }
}

#[test]
fn a_folder_is_read_live() {
    let scratch = with_folder(&[("../team/rules/a.md", "First.")]);
    assert_eq!(column(&scratch.rules(&["resolve"]), "layer"), ["tenant"]);
    scratch.write("../team/rules/a.md", "Second.");
    assert_eq!(scratch.texts(&["resolve"]), ["Second."]);
    fs::remove_dir_all(scratch.path("../team")).unwrap();
    says(&scratch.faults(), &["config.toml:2", "`../team` is not a folder on this machine"]);
}

#[test]
fn a_folder_named_from_a_subfolder_is_stored_from_the_root() {
    let scratch = Scratch::with(&[("../team/rules/a.md", "A"), ("rules/b.md", "B"), ("src/x", "")]);
    scratch.run(&["-C", "src", "library", "add", "../../team"]).exits(0);
    scratch.run(&["-C", "src", "library", "add", ".."]).exits(0);
    says(&scratch.read(CONFIG), &["source = \"../team\"", "source = \".\""]);
    assert_eq!(scratch.ids(&["list"]), ["a", "b"]);
}

#[test]
fn adding_twice_changes_nothing_and_removing_restores_the_settings() {
    let (_remote, url) = remote();
    let scratch = Scratch::with(&[(CONFIG, "# Ours\nbudget = 9000   # enough\n")]);
    let before = tree(&scratch.root);
    scratch.run(&["library", "add", &url]).exits(0);
    let added = tree(&scratch.root);
    scratch.run(&["library", "add", &url]).exits(0);
    assert_eq!(tree(&scratch.root), added);
    scratch.run(&["library", "remove", &url]).exits(0);
    assert_eq!(tree(&scratch.root), before);
    says(&scratch.run(&["library", "remove", &url]).exits(2).err, &["there is no library"]);
}

#[test]
fn a_library_that_cannot_be_had_leaves_no_trace() {
    let scratch = Scratch::with(&[("../team/rules/a.md", "A")]);
    let gone = format!("file://{}/gone", scratch.top.display());
    let cases = [
        (&["../gone"][..], "not a folder"),
        (&[&gone], "cannot fetch"),
        (&["../team", "--ref", "main"], "has no branch or tag"),
    ];
    for (arguments, cause) in cases {
        says(&scratch.run(&[&["library", "add"], arguments].concat()).exits(2).err, &[cause, "help: "]);
        assert!(tree(&scratch.root).is_empty());
    }
}

#[test]
fn a_git_library_stays_at_its_pin_until_update_shows_what_changes() {
    let ((remote, url), scratch) = (remote(), Scratch::new());
    remote.write("rules/old.md", "Old.\n");
    remote.commit();
    scratch.run(&["library", "add", &url]).exits(0);
    says(&scratch.read(LOCK), &[&remote.git(&["rev-parse", "HEAD"])]);
    remote.write("rules/style.md", "Second.\n");
    remote.write("rules/new.md", "New.\n");
    remote.git(&["rm", "-q", "rules/old.md"]);
    remote.commit();
    scratch.run(&["library", "fetch"]).exits(0);
    let shown = scratch.run(&["library", "update", "--dry-run"]).exits(0).out;
    says(&shown, &["added: rules/new.md", "removed: rules/old.md", "changed: rules/style.md", "-First.\n+Second."]);
    assert_eq!(scratch.texts(&["resolve"]), ["Old.", "First."]);
    let answer = scratch.run(&["library", "update", "--json"]).exits(0).json();
    assert_eq!(column(&answer["changes"], "change"), ["added", "removed", "changed"]);
    assert_eq!(scratch.texts(&["resolve"]), ["New.", "Second."]);
    says(&scratch.read(LOCK), &[&remote.git(&["rev-parse", "HEAD"])]);
}

#[test]
fn a_ref_is_what_update_follows() {
    let ((remote, url), scratch) = (remote(), Scratch::new());
    remote.git(&["tag", "-a", "stable", "-m", "Stable"]);
    remote.write("rules/style.md", "Second.");
    remote.commit();
    scratch.run(&["library", "add", &url, "--ref", "stable"]).exits(0);
    scratch.run(&["library", "update"]).exits(0);
    assert_eq!(scratch.texts(&["resolve"]), ["First."]);
}

#[test]
fn a_teammate_is_told_to_fetch_and_gets_the_pinned_commit() {
    let ((remote, url), author) = (remote(), Scratch::new());
    author.run(&["library", "add", &url]).exits(0);
    remote.write("rules/style.md", "Second.");
    remote.commit();
    let teammate = Scratch::with(&[(CONFIG, &author.read(CONFIG)), (LOCK, &author.read(LOCK))]);
    says(&teammate.faults(), &["not in force", "`inforce library fetch`"]);
    teammate.run(&["library", "fetch"]).exits(0);
    assert_eq!(teammate.texts(&["resolve"]), ["First."]);
    fs::rename(teammate.path("~/.cache"), teammate.path("~/cleared")).unwrap();
    says(&teammate.faults(), &["is not fetched", "`inforce library fetch`"]);
}

#[test]
fn a_failed_fetch_leaves_the_last_good_copy() {
    let ((remote, url), scratch) = (remote(), Scratch::new());
    scratch.run(&["library", "add", &url]).exits(0);
    let before = tree(&scratch.top);
    drop(remote);
    says(&scratch.run(&["library", "update"]).exits(2).err, &["cannot fetch", "last good copy"]);
    assert_eq!(tree(&scratch.top), before);
    assert_eq!(scratch.texts(&["resolve"]), ["First."]);
}

#[test]
fn a_users_library_governs_every_project_and_writes_in_none() {
    let ((_remote, url), scratch) =
        (remote(), Scratch::with(&[("../other/.git/HEAD", ""), ("../team/rules/a.md", "A")]));
    scratch.run(&["library", "add", "--user", &url]).exits(0);
    scratch.run(&["library", "add", "--user", "../team"]).exits(0);
    assert!(tree(&scratch.root).is_empty());
    says(&scratch.read("~/.config/inforce/lock.toml"), &[&url]);
    assert_eq!(scratch.ids(&["-C", "../other", "resolve"]), ["style", "a"]);
    scratch.run(&["library", "add", &url]).exits(0);
    assert_eq!(scratch.ids(&["list"]), ["a", "style"]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn an_unsafe_source_never_reaches_git() {
    let entries = [
        "source = \"ext::sh -c true\"",
        "source = \"fd::3\"",
        "source = \"--upload-pack=true\"",
        "source = \"ssh://-oProxyCommand=true/a\"",
        "source = \"git@-oProxyCommand=true:a\"",
        "source = \"helper://a\"",
        "source = \"file:///a\"\nref = \"--upload-pack=true\"",
        "source = \"vendored.git\"",
    ];
    let scratch = Scratch::with(&[("vendored.git/HEAD", "")]);
    scratch.program("git", "touch \"$HOME/ran\"; exit 1");
    for entry in entries {
        scratch.write(CONFIG, format!("[[library]]\n{entry}\n"));
        for command in ["fetch", "update"] {
            says(&scratch.run(&["library", command]).exits(2).err, &["error: ", "help: "]);
        }
        assert!(!scratch.path("~/ran").exists(), "{entry}");
    }
    scratch.write(CONFIG, "[[library]]\nsource = \"file:///a\"\n");
    scratch.write(LOCK, "[[library]]\nsource = \"file:///a\"\ncommit = \"--upload-pack=true\"\n");
    says(&scratch.run(&["library", "fetch"]).exits(2).err, &["lock.toml", "a whole `commit`"]);
    assert!(!scratch.path("~/ran").exists());
    fs::remove_file(scratch.path(LOCK)).unwrap();
    scratch.run(&["library", "fetch"]).exits(2);
    assert!(scratch.path("~/ran").exists(), "a safe source does reach it");
}

#[test]
#[cfg_attr(windows, ignore = "needs a file name that Windows refuses")]
fn a_folder_named_like_a_url_does_not_stand_in_for_it() {
    let ((_remote, url), scratch) = (remote(), Scratch::new());
    scratch.write(&format!("{url}/HEAD"), "");
    scratch.write(USER_CONFIG, format!("[[library]]\nsource = \"{url}\"\n"));
    scratch.run(&["library", "fetch"]).exits(0);
    assert_eq!(scratch.texts(&["resolve"]), ["First."]);
}

#[test]
fn of_several_projects_the_later_one_wins() {
    let scratch = with_folder(&[
        ("../team/projects/pay/a.md", "Pay."),
        ("../team/projects/php/a.md", "PHP."),
        ("../team/projects/php/b.md", "Only PHP."),
    ]);
    let libraries = scratch.read(CONFIG);
    let texts_with = |names: &str, arguments: &[&str]| {
        scratch.write(CONFIG, format!("project = {names}\n{libraries}"));
        scratch.texts(arguments)
    };
    assert_eq!(texts_with(r#"["php", "pay"]"#, &["resolve"]), ["Only PHP.", "Pay."]);
    assert_eq!(texts_with(r#"["php", "pay", "php"]"#, &["resolve"]), ["PHP.", "Only PHP."]);
    assert_eq!(texts_with(r#"["php"]"#, &["resolve", "--project", "pay"]), ["Pay."]);
    assert_eq!(texts_with("[]", &["resolve"]), NONE);
    for (names, cause) in [(r#"["php", "web"]"#, "no project `web`"), (r#"["php", 1]"#, "a list of strings")] {
        scratch.write(CONFIG, format!("project = {names}\n{libraries}"));
        says(&scratch.run(&["list"]).exits(2).err, &[cause]);
    }
}

#[test]
fn the_project_layer_needs_a_known_name() {
    let scratch = with_folder(&[("../team/projects/pay/a.md", "Pay."), ("../team/projects/web/a.md", "Web.")]);
    assert_eq!(scratch.ids(&["list"]), NONE);
    scratch.write(CONFIG, format!("project = \"pay\"\n{}", scratch.read(CONFIG)));
    assert_eq!(scratch.texts(&["resolve"]), ["Pay."]);
    assert_eq!(scratch.texts(&["resolve", "--project", "web"]), ["Web."]);
    for name in ["shop", "../rules"] {
        says(&scratch.run(&["list", "--project", name]).exits(2).err, &["no project", "known projects are pay, web"]);
    }
}

#[test]
fn a_narrower_rule_of_the_same_id_replaces_one_that_is_not_final() {
    let scratch = with_folder(&[
        ("../team/rules/style.md", "Tenant."),
        ("~/.config/inforce/rules/style.md", "Operator."),
        (".inforce/rules/style.md", "Repository."),
        ("../team/rules/secrets.md", &rule("final: true")),
        (".inforce/rules/secrets.md", "Anything goes."),
        ("../team/rules/guard.md", &rule("paths: gen/**\nwrite: deny")),
        (".inforce/rules/open.md", "---\nsupersedes: guard\n---\nOpen."),
    ]);
    assert_eq!(scratch.texts(&["resolve", "--path", "gen/a"]), ["Text.", "Text.", "Open.", "Repository."]);
    insta::assert_snapshot!(scratch.run(&["list"]).screen());
}

#[test]
fn a_projects_settings_cannot_take_a_final_rule_away() {
    let scratch = with_folder(&[("../team/rules/secrets.md", &rule("final: true"))]);
    scratch.write(CONFIG, format!("ignore = [\"**\"]\nonly = {{ secrets = [] }}\n{}", scratch.read(CONFIG)));
    assert_eq!(scratch.ids(&["resolve", "--host", "claude"]), ["secrets"]);
}

/// Returns the folder of the one cached copy.
fn cached(scratch: &Scratch) -> std::path::PathBuf {
    let files = tree(&scratch.path("~/.cache/inforce/libraries"));
    files.keys().find(|path| path.ends_with("rules")).unwrap().parent().unwrap().to_owned()
}

#[test]
fn the_last_fetched_copy_stays_in_force_when_the_pin_moves() {
    let ((remote, url), author) = (remote(), Scratch::new());
    remote.write("rules/gen.md", GUARD);
    remote.commit();
    author.run(&["library", "add", &url]).exits(0);
    let teammate = Scratch::with(&[(CONFIG, &author.read(CONFIG)), (LOCK, &author.read(LOCK))]);
    teammate.run(&["library", "fetch"]).exits(0);
    remote.write("rules/style.md", "Second.");
    remote.write("projects/pay/a.md", "Pay.");
    remote.commit();
    author.run(&["library", "update"]).exits(0);
    // A commit that was fetched only to be looked at is nobody's last.
    remote.write("rules/style.md", "Third.");
    remote.commit();
    teammate.run(&["library", "update", "--dry-run"]).exits(0);

    teammate.write(LOCK, author.read(LOCK));
    teammate.write(CONFIG, format!("project = \"pay\"\n{}", author.read(CONFIG)));
    assert_eq!(teammate.texts(&["resolve"]), ["First."]);
    assert!(teammate.refuses("src/gen/a.ts"));
    assert_eq!(teammate.findings(), ["library-behind .inforce/config.toml"]);
    says(&teammate.faults(), &["stays in force", "`inforce library fetch`"]);
    teammate.run(&["library", "fetch"]).exits(0);
    assert_eq!(teammate.texts(&["resolve"]), ["Second.", "Pay."]);
    assert_eq!(teammate.faults(), "");
}

#[test]
fn a_project_falls_back_on_its_own_copy_and_not_on_anothers() {
    let ((remote, url), scratch) = (remote(), Scratch::with(&[("../other/.git/HEAD", "")]));
    scratch.run(&["library", "add", &url]).exits(0);
    let first = remote.git(&["rev-parse", "HEAD"]);
    remote.write("rules/style.md", "Second.");
    remote.commit();
    scratch.run(&["-C", "../other", "library", "add", &url]).exits(0);
    scratch.write(LOCK, scratch.read(LOCK).replace(&first, &"1".repeat(40)));
    assert_eq!(scratch.texts(&["resolve"]), ["First."]);
}

#[test]
fn a_librarys_guard_outlives_a_conflict_in_the_lock_file_or_the_settings() {
    let ((remote, url), scratch) = (remote(), Scratch::new());
    remote.write("rules/gen.md", GUARD);
    remote.commit();
    scratch.run(&["library", "add", &url]).exits(0);
    for file in [LOCK, CONFIG] {
        scratch.write(file, format!("<<<<<<< HEAD\n{}=======\n>>>>>>> theirs\n", scratch.read(file)));
        assert!(scratch.refuses("src/gen/a.ts"), "{file}");
        says(&scratch.run(&["list"]).err, &[file, "merge conflict"]);
    }
}

#[test]
fn a_cache_that_lost_files_is_named_and_fetch_mends_it() {
    let ((remote, url), scratch) = (remote(), Scratch::new());
    remote.write("rules/more.md", "More.");
    remote.commit();
    scratch.run(&["library", "add", &url]).exits(0);
    let copy = cached(&scratch);
    let repairs = || {
        scratch.run(&["library", "fetch"]).exits(0);
        assert_eq!(scratch.texts(&["resolve"]), ["More.", "First."]);
        assert_eq!(scratch.faults(), "");
    };
    fs::remove_file(copy.join("rules/more.md")).unwrap();
    says(&scratch.faults(), &["gone from the cache", "`inforce library fetch`"]);
    assert_eq!(scratch.texts(&["resolve"]), ["First."]);
    repairs();
    fs::write(copy.join("rules/more.md"), "").unwrap();
    repairs();
    for file in [copy.join("rules/more.md"), copy.join("rules/style.md"), copy.with_extension("json")] {
        fs::remove_file(file).unwrap();
    }
    says(&scratch.faults(), &["is not fetched"]);
    repairs();
    drop(remote);
    repairs();
}

#[test]
fn update_warns_of_a_broken_rule_in_the_commit_that_it_pins() {
    let ((remote, url), scratch) = (remote(), Scratch::new());
    scratch.run(&["library", "add", &url]).exits(0);
    remote.write("rules/gen.md", GUARD.replace("deny", "never"));
    remote.write("projects/pay/a.md", "---\npaths: src/**\n");
    remote.commit();
    for arguments in [&["library", "update", "--dry-run"][..], &["library", "update"]] {
        let ran = scratch.run(arguments).exits(0);
        says(&ran.err, &["rules/gen.md:3", "`write` cannot be `never`", "projects/pay/a.md:1", "never closed"]);
    }
}

#[test]
fn update_check_exits_1_while_a_pin_is_behind_and_moves_none() {
    let ((remote, url), scratch) = (remote(), Scratch::new());
    scratch.run(&["library", "add", &url]).exits(0);
    scratch.run(&["library", "update", "--check"]).exits(0);
    remote.commit();
    let before = tree(&scratch.root);
    says(&scratch.run(&["library", "update", "--check"]).exits(1).out, &["is behind"]);
    let answer = scratch.run(&["library", "update", "--check", "--json"]).exits(1).json();
    assert_eq!(column(&answer["behind"], "newest"), [remote.git(&["rev-parse", "HEAD"])]);
    assert_eq!(tree(&scratch.root), before);
    scratch.run(&["library", "update"]).exits(0);
    scratch.run(&["library", "update", "--check"]).exits(0);
    drop(remote);
    scratch.run(&["library", "update", "--check"]).exits(2);
}

#[test]
fn add_saves_a_project_that_the_library_has() {
    let (remote, url) = remote();
    remote.write("projects/pay/a.md", "Pay.");
    remote.write("projects/web/a.md", "Web.");
    remote.commit();
    let scratch = Scratch::new();
    says(&scratch.run(&["library", "add", &url, "--project", "shop"]).exits(2).err, &["known projects are pay, web"]);
    assert!(tree(&scratch.root).is_empty());
    scratch.write(CONFIG, "\u{feff}# Ours\r\nbudget = 9000\r\n");
    scratch.run(&["library", "add", &url, "--project", "pay"]).exits(0);
    assert!(scratch.read(CONFIG).starts_with("\u{feff}project = \"pay\"\r\n# Ours\r\nbudget = 9000\r\n"));
    assert_eq!(scratch.texts(&["resolve"]), ["First.", "Pay."]);
    scratch.run(&["library", "add", &url, "--project", "web"]).exits(0);
    assert_eq!(scratch.texts(&["resolve"]), ["First.", "Web."]);
}

#[test]
fn four_libraries_that_are_added_at_once_are_all_kept() {
    let scratch = Scratch::new();
    let remotes = ["a", "b", "c", "d"].map(|id| Scratch::with(&[(&format!("rules/{id}.md"), "Text.")]));
    remotes.iter().for_each(Scratch::commit);
    std::thread::scope(|threads| {
        for remote in &remotes {
            threads.spawn(|| scratch.run(&["library", "add", &format!("file://{}", remote.root.display())]).exits(0));
        }
    });
    let mut ids = scratch.ids(&["list"]);
    ids.sort();
    assert_eq!(ids, ["a", "b", "c", "d"]);
    assert_eq!(scratch.faults(), "");
}

#[test]
fn a_librarys_own_repository_is_known_by_our_keys() {
    let read = |files: &[(&str, &str)]| {
        let scratch = Scratch::with(files);
        let request = Request { own_library: true, ..Request::default() };
        let stack = Stack::load(&Project::find(&scratch.root), &User::with(Default::default()), &request);
        assert!(stack.rules.is_empty());
        let rules = stack.own_library.iter().map(|rule| rule.origin.source.clone());
        rules.chain(stack.faults.iter().map(|fault| format!("{} {}", fault.code, fault.file))).collect::<Vec<_>>()
    };
    let sound = [("rules/gen.md", GUARD), ("projects/pay/a.md", "@../../docs/a.md"), ("docs/a.md", "A")];
    assert_eq!(read(&sound), ["rules/gen.md", "projects/pay/a.md", "docs/a.md"]);
    assert_eq!(read(&[("rules/a.md", "---\nwrite: deny\nText.")]), ["frontmatter-unclosed rules/a.md"]);
    assert_eq!(read(&[("rules/no-var.md", "---\ntitle: no-var\ndescription: A lint\n---\nText.")]), NONE);
}

#[test]
fn a_project_whose_library_only_ci_has_is_a_warning() {
    let scratch = Scratch::new();
    scratch.write(CONFIG, "project = \"pay\"\n");
    scratch.write(".inforce/rules/own.md", "Own.");
    says(&scratch.run(&["check"]).exits(0).out, &["warning[project-unused]", "`pay`", CONFIG]);
    assert_eq!(scratch.ids(&["list"]), ["own"]);
    scratch.run(&["export", "codex"]).exits(0);
    scratch.run(&["export", "--check"]).exits(0);
    says(&scratch.run(&["list", "--project", "pay"]).exits(2).err, &["no project `pay`"]);
}
