//! These tests cover `inforce rule try`.

use serde_json::{Value, json};

use crate::support::{Scratch, column, tree};
use crate::{GENERATED, NO_LOG, project, sh};

/// Each line makes one commit, and the rule's files are in no commit.
const HISTORY: &str = r#"
    echo .inforce > .gitignore
    c() { git add -A; git commit -q --allow-empty -m "$1"; }
    mkdir -p src gen docs tools
    echo 'console.log(0)' > src/a.ts; echo a > gen/a.ts; c root
    echo 'f()' >> src/a.ts; c clean
    echo 'console.log(1)' >> src/a.ts; c adds
    git mv src/a.ts src/b.ts; c renames
    echo 'console.log(2)' > tools/a.ts; c outside
    git mv tools/a.ts src/moved.ts; c 'moves in'
    git switch -qc side; echo 'console.log(3)' > src/side.ts; c 'on the side'; git switch -q main
    c empty
    git merge -q --no-ff -m merges side
    printf '\0console.log(4)\n' > src/data.bin; c binary
    printf '\0' > src/side.ts; c 'turns binary'
    echo '*.snap binary' > .gitattributes; echo 'console.log(5)' > src/a.snap; c 'declares too late'
    echo 'console.log(6)' >> src/a.snap; c declared
    rm .gitattributes; c undeclares
    echo 'console.log(7)' >> src/a.snap; c 'no longer declared'
    echo 'console.log(8) // inforce-allow: no-log' >> src/b.ts; c exempts
    ln -s 'console.log(9)' src/link.ts; c links
    mkdir gen/module; git update-index --add --cacheinfo 160000,1111111111111111111111111111111111111111,gen/module; c submodule
    rm gen/a.ts; chmod +x src/b.ts; c deletes
    echo 'console.log(10)' > 'src/:odd name é.ts'; c 'odd name'
"#;

fn replay(scratch: &Scratch, arguments: &[&str]) -> Value {
    scratch.run(&[&["rule", "try", "--json"], arguments].concat()).exits(0).json()
}

/// Asserts that each commit but the first gets the findings of `verify`, which reads the rules as a personal library.
#[track_caller]
pub fn agrees_with_verify(scratch: &Scratch, id: &str) -> Value {
    let replayed = replay(scratch, &[id]);
    scratch.write(&format!("~/.config/inforce/rules/{id}.md"), scratch.read(&format!(".inforce/rules/{id}.md")));
    let judged = ["stopped", "warned"].map(|list| replayed[list].as_array().unwrap().clone()).concat();
    for line in scratch.git(&["rev-list", "--first-parent", "--parents", "--min-parents=1", "HEAD"]).lines() {
        let ids: Vec<&str> = line.split(' ').collect();
        let mut verify = scratch.command(crate::support::BINARY);
        verify.args(["verify", "--staged", "--user", "--json", "--rule", id]);
        verify.env("PRE_COMMIT_FROM_REF", ids[1]).env("PRE_COMMIT_TO_REF", ids[0]);
        let ours = judged.iter().find(|it| it["commit"] == ids[0]).map_or(json!([]), |it| it["findings"].clone());
        let theirs = scratch.finish(verify, b"").json()["findings"].to_string();
        assert_eq!(ours.to_string(), theirs.replace("~/.config/inforce", ".inforce"), "{line}");
    }
    replayed
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix shell")]
fn each_commit_is_judged_as_verify_judges_it() {
    let scratch = project(&[NO_LOG, GENERATED]);
    sh(&scratch, HISTORY);
    let no_log = agrees_with_verify(&scratch, "no-log");
    assert_eq!(no_log["commits"], 19);
    let stopped = ["odd name", "no longer declared", "declares too late", "merges", "moves in", "adds", "root"];
    assert_eq!(column(&no_log["stopped"], "subject"), stopped);
    assert_eq!(column(&no_log["warned"], "subject"), ["exempts", "turns binary"]);
    assert_eq!(no_log["stopped"][0]["commit"], scratch.git(&["rev-parse", "HEAD"]));
    assert_eq!(no_log["today"], json!({"findings": 7, "files": 4, "covers": 7}));

    let generated = agrees_with_verify(&scratch, "generated");
    assert_eq!(column(&generated["stopped"], "subject"), ["deletes", "submodule", "root"]);
    assert_eq!(column(&replay(&scratch, &["no-log", "--commits", "6"])["stopped"], "subject"), stopped[..2]);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix shell")]
fn each_kind_that_a_commit_can_show_is_replayed() {
    let cases: [(&str, &str, &[&str]); 7] = [
        ("syntax", "paths: [src/**]\nsyntax: ['eval($$$)']", &["b: evaluates"]),
        ("changes", "paths: [db/**]\nwrite: deny\nchanges: [edit, delete]", &["e: edits a migration"]),
        ("with", "paths: [schema.sql]\nwith: ['db/**']", &["d: alone"]),
        ("require", "paths: [src/**]\nrequire: ['^// SPDX']", &["h: empties", "f: no header"]),
        ("max-lines", "paths: [src/**]\nmax_lines: 3\nseverity: warn", &["g: grows"]),
        ("message", "message: '^[a-z]: '", &["Merge", "No prefix"]),
        ("branches", "message: '^[a-z]: '\nbranches: [release]", &[]),
    ];
    let scratch = project(&cases.map(|(id, keys, _)| (id, keys)));
    let history = r#"
        echo .inforce > .gitignore
        c() { git add -A; git commit -q --allow-empty -m "$1"; }
        mkdir src db; printf '// SPDX\n// eval(a)\n' > src/a.ts; c 'a: root'
        echo 'eval(a)' >> src/a.ts; c 'b: evaluates'
        echo a > schema.sql; echo a > db/1.sql; c 'c: together'
        echo b > schema.sql; c 'd: alone'
        echo b > db/1.sql; c 'e: edits a migration'
        echo 'f()' > src/b.ts; c 'f: no header'
        echo 'g()' >> src/a.ts; c 'g: grows'
        git mv src/a.ts src/c.ts; git mv src/b.ts src/d.ts; c 'No prefix'
        git switch -qc side; c 'On the side'; git switch -q main; git merge -q --no-ff -m Merge side
        : > src/c.ts; echo 'f()' >> src/c.ts; c 'h: empties'
        rm src/d.ts; c 'i: deletes'
    "#;
    sh(&scratch, history);
    for (id, _, stopped) in cases {
        assert_eq!(column(&agrees_with_verify(&scratch, id)["stopped"], "subject"), stopped, "{id}");
    }
}

fn with_three_commits(rules: &[(&str, &str)]) -> Scratch {
    let scratch = project(rules);
    for text in ["f()\n", "f()\nconsole.log(secret)\n", "g()\nconsole.log(secret)\n"] {
        scratch.write("src/a.ts", text);
        scratch.commit();
    }
    scratch
}

#[test]
fn it_changes_nothing_and_keeps_source_out_of_a_log() {
    let scratch = with_three_commits(&[("no-log", "status: proposed\nforbid: ['log\\(\\w+']")]);
    let before = (tree(&scratch.top), tree(&scratch.path(".git")));
    let ran = scratch.run(&["rule", "try", "no-log"]).exits(0);
    assert!(ran.out.contains("would have stopped 1 of 3 commits") && ran.out.contains("src/a.ts:2"), "{ran:?}");
    assert!(ran.out.contains("1 violation stands today") && ran.err.is_empty(), "{ran:?}");
    assert!(!ran.out.contains("log(secret") && !replay(&scratch, &["no-log"]).to_string().contains("secret"));
    assert!(scratch.run(&["rule", "try", "no-log", "--show-source"]).out.contains("console.log(secret)"));
    assert_eq!((tree(&scratch.top), tree(&scratch.path(".git"))), before);
}

#[test]
fn a_rule_file_from_anywhere_is_tried_under_its_own_id() {
    let scratch = with_three_commits(&[]);
    scratch.write("src/b.ts", "console.log(1) // inforce-allow: style/no-log\n");
    scratch.commit();
    scratch.write("../library/rules/style/no-log.md", format!("---\n{}\n---\nText.\n", NO_LOG.1));
    let replayed = replay(&scratch, &["-C", "src", "../../library/rules/style/no-log.md"]);
    assert_eq!(replayed["rule"], "style/no-log");
    assert_eq!(["stopped", "warned"].map(|list| replayed[list].as_array().unwrap().len()), [1, 1]);
    assert!(scratch.run(&["rule", "try", "../library/gone.md"]).exits(2).err.contains("no such rule file"));
}

#[test]
fn it_says_what_it_cannot_judge() {
    let rules = [
        ("push", "commands: [git push]\nrun: deny"),
        ("both", "forbid: [log]\nneeds: npm test"),
        ("broken", "forbid: ['log(']"),
        ("prose", "description: Words"),
    ];
    let scratch = with_three_commits(&rules);
    let push = scratch.run(&["rule", "try", "push"]).exits(0).out;
    assert!(push.contains("cannot be replayed") && push.contains("`run` cannot be judged"), "{push}");
    let both = replay(&scratch, &["both"]);
    assert_eq!((&both["commits"], &both["not_replayed"]), (&json!(3), &json!(["needs"])));
    for id in ["broken", "prose", "unknown"] {
        scratch.run(&["rule", "try", id]).exits(2);
    }
    scratch.run(&["rule", "try", "both", "--commits", "0"]).exits(2);
    assert_eq!(replay(&project(&[NO_LOG]), &["no-log"])["commits"], 0);
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix shell")]
fn a_shallow_clone_is_judged_as_far_as_it_goes() {
    let scratch = with_three_commits(&[NO_LOG]);
    sh(&scratch, "for n in 1 2 3; do git clone -q --depth $n file://$PWD ../depth$n; done");
    for (clone, commits, stopped, shallow) in
        [("../depth1", 0, 0, true), ("../depth2", 1, 0, true), ("../depth3", 3, 1, false)]
    {
        let replayed = replay(&scratch, &["no-log", "-C", clone]);
        assert_eq!((&replayed["commits"], &replayed["shallow"]), (&json!(commits), &json!(shallow)), "{clone}");
        assert_eq!(replayed["stopped"].as_array().unwrap().len(), stopped, "{clone}");
    }
    assert!(scratch.run(&["rule", "try", "no-log", "-C", "../depth2"]).out.contains("shallow"));
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix shell")]
fn a_partial_clone_fetches_once_and_says_so() {
    let scratch = with_three_commits(&[NO_LOG]);
    let more = "for n in 1 2 3 4 5; do echo $n >> src/a.ts; git commit -qam $n; done";
    sh(
        &scratch,
        &format!("{more}; git config uploadpack.allowFilter true; git clone -q --filter=blob:none file://$PWD ../part"),
    );
    let packs = || std::fs::read_dir(scratch.path("../part/.git/objects/pack")).unwrap().flatten();
    let count = || packs().filter(|file| file.path().extension().unwrap() == "pack").count();
    let before = count();
    let ran = scratch.run(&["rule", "try", "no-log", "-C", "../part"]).exits(0);
    assert!(ran.out.contains("1 of 8 commits") && ran.err.contains("partial clone"), "{ran:?}");
    assert_eq!(count(), before + 1);
}
