//! These tests cover what leaves a machine: `report --machine` and `receipts --machine --otlp`.

use std::fs;

use opentelemetry_proto::tonic::common::v1::any_value::Value::ArrayValue;
use serde_json::json;

use crate::otlp::{by_key, decoded, records, text};
use crate::session::*;
use crate::support::{BINARY, Ran, Scratch, column};
use crate::*;

const LIBRARY: &str = "git.invalid/acme/rules";
const SHOP: &str = "git.invalid/acme/shop";
const NO_LOG: (&str, &str) = ("rules/no-log.md", "---\npaths: [src/**]\nforbid: ['New']\n---\nTEXTWORD\n");
const NO_ANY: (&str, &str) = ("rules/no-any.md", "---\npaths: [web/**]\nforbid: ['any']\nseverity: warn\n---\nNo.\n");
const EXPORT: [&str; 3] = ["receipts", "--machine", "--otlp"];

/// A company's project uses a library, which git finds in a folder.
struct Company {
    shop: Scratch,
    library: Scratch,
}

impl Company {
    fn new(files: &[(&str, &str)]) -> Self {
        let library = Scratch::with(&[NO_LOG, NO_ANY]);
        library.commit();
        let shop = Scratch::with(files);
        let folder = format!("url.file://{}.insteadOf", support::slashed(&library.root));
        shop.git(&["config", "--global", &folder, &format!("https://{LIBRARY}.git")]);
        shop.git(&["remote", "add", "origin", &format!("https://USERWORD:TOKEN/WORD@{SHOP}.git")]);
        shop.run(&["library", "add", &format!("https://{LIBRARY}.git")]).exits(0);
        Self { shop, library }
    }

    fn commit(&self) -> String {
        self.library.git(&["rev-parse", "HEAD"])
    }

    /// Runs a command as `dev-014` on `mac-014`, outside any project.
    fn run(&self, arguments: &[&str]) -> Ran {
        let mut command = self.shop.command(BINARY);
        command.args(arguments).current_dir(self.shop.top.ancestors().last().unwrap());
        command.env("INFORCE_MACHINE", "mac-014").env("USER", "dev-014");
        self.shop.finish(command, b"").exits(0)
    }

    fn record(&self) -> Value {
        self.run(&["report", "--machine", "--json"]).json()
    }

    /// Plays a session in a folder beside the project, which writes one file there.
    fn work_in(&self, folder: &str, id: &'static str, path: &str) {
        let cwd = self.shop.top.join(folder);
        let session = Session { id, ..Session::new(&self.shop, "claude") };
        session.send("SessionStart", json!({ "source": "startup", "cwd": cwd }));
        let input = json!({ "file_path": cwd.join(path), "content": "New." });
        session.send("PreToolUse", json!({ "tool_name": "Write", "tool_input": input, "cwd": cwd }));
    }
}

#[test]
fn a_record_has_the_machine_the_library_and_counts_by_repository_and_rule() {
    let company = Company::new(&[GUARD, ALWAYS]);
    let session = started(&company.shop, "claude", "one");
    session.write("src/a.ts");
    session.write("gen/a.ts");
    session.script("web/a.ts", "any\n");
    session.script("web/a.ts", "unknown\n");
    session.stop();

    let printed = company.run(&["report", "--machine", "--json"]);
    assert_eq!(printed.out.lines().count(), 1);
    let record = printed.json();
    assert_eq!(
        [&record["machine"], &record["user"], &record["inforce"]],
        ["mac-014", "dev-014", env!("CARGO_PKG_VERSION")]
    );
    let library = &record["libraries"][0];
    assert_eq!([&library["name"], &library["commit"], &library["repository"]], [LIBRARY, &company.commit(), SHOP]);
    let committed_at: u64 = company.library.git(&["log", "-1", "--format=%ct000"]).parse().unwrap();
    assert_eq!(numbers(library, ["age_days", "committed_at"]), [0, committed_at]);

    assert_eq!(column(&record["repositories"], "repository"), [SHOP]);
    let shop = &record["repositories"][0];
    assert_eq!(column(&shop["rules"], "id"), ["", "generated", "no-any", "no-log"]);
    assert_eq!(column(&shop["rules"], "library"), ["", "", LIBRARY, LIBRARY]);
    assert_eq!(numbers(row(shop, "no-log"), ["sessions", "refusals", "findings", "stopped"]), [1, 1, 1, 1]);
    assert_eq!(row(shop, "no-any")["staged"], true);
    assert_eq!(numbers(&row(shop, "no-any")["track_record"], ["fired", "fixed"]), [1, 1]);

    let merged = company.shop.feed(&["report", "--merge", "-", "--json"], printed.out).exits(0).json();
    assert_eq!(row(&merged, "no-log")["findings"], 1);
    assert!(company.run(&["report", "--machine"]).out.starts_with("mac-014 (dev-014), with 1 session"));
}

#[test]
fn sessions_count_under_their_remote_after_a_clone_is_gone_and_after_pruning() {
    let company = Company::new(&[("~/.config/inforce/config.toml", "keep_sessions = 1\n")]);
    let shop = &company.shop;
    shop.commit();
    shop.git(&["clone", "-q", ".", "../second"]);
    shop.git(&["-C", "../second", "remote", "set-url", "origin", "git@git.invalid:acme/shop.git"]);
    shop.run(&["-C", "../second", "allow"]).exits(0);
    company.work_in("repo", "one", "src/a.ts");
    company.work_in("second", "two", "src/a.ts");
    let before = company.record()["repositories"].take();
    assert_eq!(column(&before, "repository"), [SHOP]);
    assert_eq!(numbers(row(&before[0], "no-log"), ["sessions", "findings"]), [2, 2]);

    fs::remove_dir_all(shop.top.join("second")).unwrap();
    fs::rename(&shop.root, shop.top.join("renamed")).unwrap();
    fs::create_dir(&shop.root).unwrap();
    for id in ["one", "two"] {
        set_age(&ledger(shop, "claude", id), DAY * 2);
    }
    company.work_in("tmp", "pruner", "a.txt");
    assert!(!ledger(shop, "claude", "one").exists());
    let record = company.record();
    assert_eq!(record["repositories"], before);
    assert_eq!(record["libraries"][0]["commit"], company.commit());
    assert_eq!(company.run(&["report", "--machine", "--json", "--since", "1d"]).json()["repositories"], json!([]));
}

#[test]
fn a_session_that_starts_above_its_repositories_counts_in_those_with_a_library() {
    let company = Company::new(&[("~/.config/inforce/config.toml", "keep_sessions = 1\n")]);
    let shop = &company.shop;
    shop.git(&["init", "-q", "../HOBBYWORD"]);
    shop.write("../HOBBYWORD/.inforce/rules/no-log.md", NO_LOG.1);
    shop.commit();
    shop.git(&["clone", "-q", ".", "../api"]);
    shop.git(&["-C", "../api", "remote", "set-url", "origin", "git@git.invalid:acme/api.git"]);
    shop.run(&["-C", "../api", "allow"]).exits(0);
    for path in ["repo/src/a.ts", "HOBBYWORD/src/a.ts", "api/src/a.ts", "api/src/b.ts"] {
        company.work_in("", "one", path);
    }

    let record = company.record();
    let repositories = &record["repositories"];
    assert_eq!(column(repositories, "repository"), ["git.invalid/acme/api", SHOP]);
    assert_eq!([0, 1].map(|at| numbers(row(&repositories[at], "no-log"), ["sessions", "findings"])), [[1, 2], [1, 1]]);
    assert_eq!(record["libraries"][0]["clone_is_gone"], false);

    let exported = company.run(&EXPORT).out;
    assert!(!exported.contains("WORD") && !exported.contains("/scratch"), "{exported}");
    let requests = decoded(&exported);
    let findings = |request| records(request).iter().filter(|record| record.event_name == "inforce.finding").count();
    assert_eq!(requests.iter().map(findings).collect::<Vec<_>>(), [1, 2]);

    set_age(&ledger(shop, "claude", "one"), DAY * 2);
    company.work_in("tmp", "pruner", "a.txt");
    assert!(!ledger(shop, "claude", "one").exists());
    assert_eq!(company.record()["repositories"], *repositories);
}

#[test]
fn nothing_private_leaves_the_machine() {
    let deny = "---\npaths: ['**']\nwrite: deny\n---\nTEXTWORD\n";
    let company = Company::new(&[
        ("AGENTS.md", "TEXTWORD @docs/IMPORTWORD.md\n"),
        ("docs/IMPORTWORD.md", "TEXTWORD too\n"),
        ("FOLDERWORD/AGENTS.md", "TEXTWORD below\n"),
        ("FOLDERWORD/.inforce/rules/nested.md", "TEXTWORD nested\n"),
        ("~/.claude/CLAUDE.md", "TEXTWORD of mine\n"),
        ("~/.config/inforce/rules/HABITWORD.md", "TEXTWORD habit\n"),
        ("~/MINEWORD/rules/TASTEWORD.md", "TEXTWORD taste\n"),
        ("../TEAMWORD/rules/team.md", "TEXTWORD team\n"),
        ("../HOBBYWORD/.inforce/rules/SECRETWORD.md", deny),
    ]);
    let shop = &company.shop;
    shop.run(&["library", "add", "--user", shop.path("~/MINEWORD").to_str().unwrap()]).exits(0);
    shop.run(&["library", "add", "../TEAMWORD"]).exits(0);
    shop.git(&["switch", "-q", "-c", "BRANCHWORD"]);
    shop.git(&["init", "-q", "../HOBBYWORD"]);
    shop.git(&["-C", "../HOBBYWORD", "remote", "add", "origin", "git@git.invalid:me/HOBBYWORD.git"]);

    let session = started(shop, "claude", "one");
    session.prompt("PROMPTWORD\nrule: TYPEDWORD");
    session.write("FOLDERWORD/PATHWORD.ts");
    session.write("src/PATHWORD.ts");
    assert!(session.write("../HOBBYWORD/PATHWORD.ts").has("SECRETWORD"));
    company.work_in("HOBBYWORD", "SESSIONWORD", "PATHWORD.ts");
    shop.feed(&["hook", "claude"], "ERRORWORD").exits(0);
    for id in ["HABITWORD", "TASTEWORD", "FOLDERWORD/AGENTS.md", "no-log"] {
        shop.run(&["switch", "off", id]).exits(0);
    }
    for id in ["SECRETWORD", "hold"] {
        shop.run(&["-C", "../HOBBYWORD", "switch", "off", id]).exits(0);
    }

    let record = company.record();
    let page = shop.path("page.html");
    let screen = company.run(&["report", "--machine", "--html", page.to_str().unwrap()]).out;
    for sent in [record.to_string(), screen, shop.read("page.html"), company.run(&EXPORT).out] {
        assert!(sent.contains("no-log") && sent.contains(SHOP), "{sent}");
        for private in ["WORD", ".md", "/scratch", "~/", "typed"] {
            assert!(!sent.contains(private), "{private} in {sent}");
        }
    }
    assert_eq!(column(&record["repositories"], "repository"), [SHOP]);
    assert_eq!(record["repositories"][0]["sessions"], 1);
    let rules = &record["repositories"][0]["rules"];
    assert_eq!(column(rules, "id"), ["", "nested", "no-log", "team"]);
    assert_eq!(numbers(&rules[0], ["sessions", "findings"]), [1, 0]);
    assert_eq!(column(&record["switches"], "switch"), ["", "no-log"]);
    assert_eq!(column(&record["switch_uses"], "switch"), ["", "", "", "no-log"]);
}

#[test]
fn a_record_says_whether_each_hosts_hooks_work() {
    let company = Company::new(&[("~/.claude/settings.json", "{}\n")]);
    let claude = || {
        let record = company.record();
        record["hosts"].as_array().unwrap().iter().find(|host| host["host"] == "claude").unwrap().clone()
    };
    let state = |host: Value| json!([host["found"], host["installed"], host["works"], host["obstacle"]]);
    assert_eq!(state(claude()), json!([true, false, false, null]));
    company.shop.run(&["install", "claude"]).exits(0);
    assert_eq!(state(claude()), json!([true, true, true, null]));
    assert_eq!(claude()["last_ran"], Value::Null);

    company.shop.feed(&["hook", "claude"], "not JSON").exits(0);
    assert_eq!(state(claude()), json!([true, true, false, "failing"]));
    started(&company.shop, "claude", "one");
    let later = SystemTime::now() + Duration::from_secs(5);
    File::options().append(true).open(ledger(&company.shop, "claude", "one")).unwrap().set_modified(later).unwrap();
    assert_eq!(state(claude()), json!([true, true, true, null]));
    assert!(claude()["last_ran"].is_u64() && claude()["last_failed"].is_u64());

    let settings = company.shop.read("~/.claude/settings.json").replacen('{', r#"{"disableAllHooks":true,"#, 1);
    company.shop.write("~/.claude/settings.json", settings);
    assert_eq!(state(claude()), json!([true, true, false, "setting"]));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn both_work_in_a_deleted_folder_of_a_machine_that_has_nothing() {
    let scratch = Scratch::new();
    let in_deleted_folder = |words: &str| {
        let mut shell = scratch.command("sh");
        shell.args(["-c", &format!("mkdir gone && cd gone && rmdir ../gone && exec \"$0\" {words}"), BINARY]);
        scratch.finish(shell, b"").exits(0)
    };
    let record = in_deleted_folder("report --machine --json").json();
    assert!(record["machine"] != "" && record["user"] != "");
    assert_eq!([&record["libraries"], &record["repositories"]], [&json!([]); 2]);
    assert_eq!(in_deleted_folder("receipts --machine --otlp").out, "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn a_timer_fails_without_a_home_folder_or_on_a_full_disk() {
    let company = Company::new(&[]);
    started(&company.shop, "claude", "one").write("src/a.ts");
    for words in ["report --machine --json", "receipts --machine --otlp"] {
        for (script, cause) in [("unset HOME; \"$0\" $1", "no home folder"), ("\"$0\" $1 >/dev/full", "cannot write")] {
            let mut shell = company.shop.command("sh");
            shell.args(["-c", script, BINARY, words]);
            assert!(company.shop.finish(shell, b"").exits(2).err.contains(cause), "{words}: {script}");
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn hooks_that_a_project_commits_count_as_installed() {
    let company = Company::new(&[]);
    company.shop.program("inforce", "");
    company.shop.run(&["install", "claude", "--scope", "project"]).exits(0);
    started(&company.shop, "claude", "one");
    let record = company.record();
    let claude = record["hosts"].as_array().unwrap().iter().find(|host| host["host"] == "claude").unwrap();
    assert_eq!((&claude["scope"], &claude["works"]), (&json!("project"), &json!(true)));
}

#[test]
fn a_project_counts_when_the_users_copy_stands_in_and_is_broken_when_none_does() {
    let company = Company::new(&[]);
    let shop = &company.shop;
    shop.commit();
    shop.git(&["clone", "-q", ".", "../fresh"]);
    shop.git(&["-C", "../fresh", "remote", "set-url", "origin", "git@git.invalid:acme/fresh.git"]);
    company.work_in("fresh", "one", "src/a.ts");
    assert!(company.run(&["report", "--machine"]).out.contains("git.invalid/acme/fresh is not in force"));

    shop.run(&["library", "add", "--user", &format!("https://{LIBRARY}.git")]).exits(0);
    company.work_in("fresh", "two", "src/a.ts");
    let record = company.record();
    assert_eq!(column(&record["libraries"], "scope"), ["user"]);
    assert_eq!(row(&record["repositories"][0], "no-log")["findings"], 1);
}

#[test]
fn each_log_record_has_the_machine_the_remote_and_the_commit_of_its_time() {
    let company = Company::new(&[]);
    let session = started(&company.shop, "claude", "one");
    session.write("src/a.ts");
    let first = company.commit();
    company.library.commit();
    company.shop.run(&["library", "update"]).exits(0);
    session.write("src/b.ts");
    company.shop.run(&["switch", "off", "no-log"]).exits(0);

    let mut seen = Vec::new();
    for request in decoded(&company.run(&EXPORT).out) {
        let resource = by_key(&request.resource_logs[0].resource.as_ref().unwrap().attributes);
        assert_eq!([&resource["host.name"], &resource["user.name"]], [&text("mac-014"), &text("dev-014")]);
        assert_eq!(resource["inforce.repository"], text(SHOP));
        assert_eq!(resource["vcs.repository.url.full"], text(&format!("https://{SHOP}")));
        let ArrayValue(libraries) = &resource["inforce.libraries"] else { panic!("{resource:?}") };
        for record in records(&request) {
            let attributes = by_key(&record.attributes);
            if record.event_name == "inforce.finding" {
                assert_eq!(attributes["inforce.library.name"], text(LIBRARY));
                seen.push(attributes["inforce.library.commit"].clone());
            } else if record.event_name == "inforce.switch" {
                assert_eq!(attributes["inforce.switch.name"], text("no-log"));
                seen.push(libraries.values[0].value.clone().unwrap());
            }
        }
    }
    assert_eq!(seen, [text(&first), text(&company.commit()), text(&format!("{LIBRARY}@{}", company.commit()))]);
}

#[test]
fn periods_that_meet_send_each_record_once() {
    let company = Company::new(&[]);
    let session = started(&company.shop, "claude", "one");
    session.write("src/a.ts");
    company.shop.run(&["switch", "off", "hold"]).exits(0);
    session.write("src/b.ts");
    let exported = |options: &[&str]| {
        let requests = decoded(&company.run(&[&EXPORT, options].concat()).out);
        let mut all: Vec<_> = requests.iter().flat_map(records).cloned().collect();
        all.sort_by_key(|record| record.time_unix_nano);
        all
    };
    let whole = exported(&[]);
    for record in &whole {
        let border = jiff::Timestamp::from_nanosecond(record.time_unix_nano.into()).unwrap().to_string();
        assert_eq!([exported(&["--until", &border]), exported(&["--since", &border])].concat(), whole);
    }
    company.shop.run(&["receipts", "--machine"]).exits(2);
}
