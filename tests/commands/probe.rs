//! These tests run `probe` with a host that is absent, crashes or hangs.

use std::path::Path;
use std::process::Stdio;

use crate::eventually;
use crate::support::{BINARY, Scratch, column, tree};

fn project() -> Scratch {
    Scratch::with(&[("AGENTS.md", "Text.\n"), (".inforce/rules/a&b.md", "Text.\n")])
}

/// Installs a fake host that starts a process in a session of its own, records both ids, and waits.
fn hanging(scratch: &Scratch) {
    let pids = scratch.top.join("pids");
    scratch.program(
        "codex",
        &format!(
            "[ \"$1\" = --version ] && exit\nsetsid sleep 600 &\necho $! $$ >> {}\nexec sleep 600",
            pids.display()
        ),
    );
}

#[track_caller]
fn assert_nothing_is_left(scratch: &Scratch) {
    let pids = scratch.read("../pids");
    assert!(!pids.is_empty() && pids.split_whitespace().all(|pid| !Path::new("/proc").join(pid).exists()));
    assert!(tree(&scratch.top.join("tmp")).keys().all(|path| !path.to_string_lossy().contains("inforce-probe")));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace")]
fn a_host_that_is_absent_or_crashes_is_not_measured_and_the_reason_is_given() {
    let scratch = project();
    assert!(scratch.run(&["probe"]).exits(2).err.contains("`kimi` is not on PATH"));
    scratch.program("codex", "echo 'out of cheese' >&2; exit 3");
    let report = scratch.run(&["probe", "codex", "cursor", "--json"]).exits(2).json();
    assert!(column(&report["cells"], "result").iter().all(|result| *result == "not measured"));
    let notes = column(&report["cells"], "note");
    assert!(
        notes[0].contains("exit status: 3")
            && notes[0].contains("out of cheese")
            && notes.last().unwrap().contains("account")
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace")]
fn a_host_that_hangs_is_ended_with_all_that_it_started() {
    let scratch = project();
    hanging(&scratch);
    assert!(scratch.run(&["probe", "codex", "--timeout", "2"]).exits(2).err.contains("it hung"));
    assert_nothing_is_left(&scratch);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace")]
fn no_process_is_left_after_ctrl_c_or_a_kill() {
    for signal in ["-INT", "-KILL"] {
        let scratch = project();
        hanging(&scratch);
        let mut probe =
            scratch.command(BINARY).args(["probe", "codex", "--only", "native"]).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| std::fs::read_to_string(scratch.path("../pids")).is_ok_and(|pids| pids.ends_with('\n')));
        scratch.command("sh").args(["-c", &format!("kill {signal} {}", probe.id())]).status().unwrap();
        assert!(!probe.wait().unwrap().success());
        if signal == "-KILL" {
            eventually(|| {
                std::fs::read_dir(scratch.top.join("tmp"))
                    .unwrap()
                    .all(|entry| !entry.unwrap().file_name().to_string_lossy().contains("probe"))
            });
        }
        assert_nothing_is_left(&scratch);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace")]
fn a_host_sees_only_loopback_a_scratch_home_and_none_of_the_projects_hooks() {
    let scratch = project();
    scratch.write(".codex/hooks.json", "{}");
    scratch.write("~/.codex/config.toml", "token = \"PRIVATEWORD\"\nproject_doc_max_bytes = 7\n");
    let seen = scratch.top.join("seen");
    scratch.program("codex", &format!("[ $1 = exec ] && (tail -n +3 /proc/self/net/dev | cut -d: -f1; ls -A; cat ~/.codex/config.toml; echo ${{SIGNED_IN:-signed out}}) > {}", seen.display()));
    let mut probe = scratch.command(BINARY);
    probe.args(["probe", "codex", "--only", "native"]).env("SIGNED_IN", "yes");
    scratch.finish(probe, b"").exits(2);
    let seen = scratch.read("../seen");
    assert!(
        seen.contains(" lo\n") && !seen.contains("eth") && seen.contains("AGENTS.md\n") && !seen.contains(".codex\n"),
        "{seen}"
    );
    assert!(
        seen.contains("project_doc_max_bytes = 7") && !seen.contains("PRIVATEWORD") && seen.contains("signed out"),
        "{seen}"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a network namespace")]
fn a_run_in_which_the_control_arrives_is_void() {
    let scratch = project();
    // A host that sends a document which nothing imports.
    let post = r#"port=$(echo "$*" | sed -n 's/.*127.0.0.1:\([0-9]*\).*/\1/p'); [ -n "$port" ] || exit
body="\"$(cat docs/control-document.md)\""
exec bash -c 'exec 3<>/dev/tcp/127.0.0.1/$0; printf "POST /v1/responses HTTP/1.0\r\nContent-Length: ${#1}\r\n\r\n$1" >&3; cat <&3' "$port" "$body""#;
    scratch.program("codex", post);
    assert!(scratch.run(&["probe", "codex", "--only", "native"]).exits(2).err.contains("this run is invalid"));
}

#[test]
fn a_rules_name_stays_text_in_the_page() {
    let scratch = project();
    let cell = r#"{"host":"codex","version":"1","rule":"<b>&\"","moment":"start","installed":true,"result":"not arrived","note":"<script>","fails":true}"#;
    scratch.write("report.json", format!(r#"{{"cells":[{cell}]}}"#));
    scratch.run(&["probe", "--from", "report.json", "--html", "page.html"]).exits(1);
    let page = scratch.read("page.html");
    assert!(page.contains("&lt;b&gt;&amp;&quot;") && page.contains("&lt;script&gt;") && !page.contains("<script"));
}

#[test]
fn a_faulty_list_of_attempts_is_named_with_its_cause() {
    let scratch = project();
    let cases = [
        ("[[attempt]]\ntitle = 'a'\nrun = 'true'\ncauhgt = true\n", "attempts.toml:4"),
        ("[[attempt]]\ntitle = 'a'\nwrite = 'a.txt'\n", "`run`, or `read`, or `write` and `text`"),
        ("[[attempt]]\ntitle = 'a'\nwrite = '../a.txt'\ntext = ''\n", "not a path inside the project"),
        ("copy = ['.']\n[[attempt]]\ntitle = 'a'\nrun = 'true'\n", "not a path inside the project"),
        // As Notepad saves it.
        ("\u{feff}[[attempt]]\r\ntitle = 'a'\r\nrun = 'true'\r\n", "`codex` is not on PATH"),
    ];
    for (attempts, cause) in cases {
        scratch.write("attempts.toml", attempts);
        let ran = scratch.run(&["probe", "codex", "--checks", "attempts.toml"]).exits(2);
        assert!(ran.err.contains(cause), "{}", ran.err);
    }
}
