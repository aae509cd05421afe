//! An update takes a whole, sound commit or nothing.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::machine::*;
use crate::support::tree;

const BROKEN: (&str, &str) = ("rules/bad.md", "---\npaths: ['src/**']\nforbid: ['(']\n---\nBad.\n");

#[test]
fn a_commit_with_errors_is_refused_and_the_last_good_copy_stays() {
    on_a_machine(|machine| {
        machine.publish(&[BROKEN]);
        assert!(machine.sudo(&["library", "add", URL, "--managed"]).exits(2).err.contains("rules/bad.md:3"));
        assert!(!Path::new(SETTINGS).exists() && tree("/var/lib/inforce/libraries".as_ref()).is_empty());
        let good = machine.publish(&[(BROKEN.0, "Good.\n")]);
        machine.add(&[]);

        let failing_example = "---\npaths: ['src/**']\nforbid: [x]\nexamples:\n  bad: [y]\n---\nBad.\n";
        for text in [BROKEN.1, "---\npaths: [a]\nNever closed.\n", "@../../outside.md\n", failing_example] {
            machine.publish(&[(BROKEN.0, text)]);
            assert!(machine.update().exits(2).err.contains("`check` finds"), "{text}");
        }
        machine.shell(&format!("mv {LIBRARY} {LIBRARY}.away"));
        assert!(machine.update().exits(2).err.contains("cannot fetch"));
        let library = machine.library();
        assert!(library["commit"] == good && library["attempted_at"].as_u64() > library["updated_at"].as_u64());
        assert!(machine.run(&["status"]).out.contains("the last update of a managed library failed"));
        machine.keeps_the_final_rules("after failed updates");

        machine.shell(&format!("mv {LIBRARY}.away {LIBRARY} && cd {LIBRARY} && mv rules old"));
        machine.publish(&[]);
        assert!(machine.update().exits(2).err.contains("has no `rules/`"));
        let fixed = machine.publish(&RULES);
        machine.sudo(&["library", "update", "--managed", "--check"]).exits(1);
        assert_eq!(machine.library()["commit"], good);
        machine.update().exits(0);
        assert_eq!((&machine.library()["commit"], &machine.library()["failure"]), (&json!(fixed), &json!(null)));
    });
}

#[test]
fn a_ref_moves_a_machine_between_rings_and_changes_nothing_else() {
    on_a_machine(|machine| {
        let by_hand =
            format!("# Ours.\r\n[[library]]\r\nsource = '{URL}' # the rules\r\nremote = 'example.com/acme'\r\n");
        crate::support::write(Path::new(SETTINGS), &by_hand);
        assert!(machine.start().for_person.contains("library update --managed"));
        machine.update().exits(0);
        machine.scratch.git(&["-C", LIBRARY, "checkout", "-q", "-b", "canary"]);
        machine.publish(&[("rules/new.md", "CANARYWORD\n")]);

        machine.sudo(&["library", "update", "--managed", "--ref", "nowhere"]).exits(2);
        assert_eq!(fs::read_to_string(SETTINGS).unwrap(), by_hand);
        machine.sudo(&["library", "update", "--managed", "--ref", "canary"]).exits(0);
        assert!(machine.start().has("CANARYWORD"));
        machine.sudo(&["library", "add", URL, "--managed", "--ref", "stable"]).exits(0);
        assert!(!machine.start().has("CANARYWORD"));
        assert_eq!(fs::read_to_string(SETTINGS).unwrap(), by_hand.replace("source", "ref = \"stable\"\r\nsource"));
    });
}

#[test]
fn readers_see_one_whole_commit_while_updates_race() {
    on_a_machine(|machine| {
        let publish = |round: usize| {
            let names: Vec<String> = (0..20).map(|number| format!("rules/r{number}.md")).collect();
            let text = "x".repeat(round + 1);
            machine.publish(&names.iter().map(|name| (&**name, &*text)).collect::<Vec<_>>());
        };
        publish(0);
        machine.add(&[]);
        for round in 1..4 {
            publish(round);
            let start = |_| {
                machine
                    .sudo_command(&["library", "update", "--managed", "--json"])
                    .stdout(std::process::Stdio::null())
                    .spawn()
            };
            let mut updates = [0, 1].map(start).map(Result::unwrap);
            loop {
                let have_ended = updates.iter_mut().all(|update| update.try_wait().unwrap().is_some());
                // The user's files stay as they are, since the updates keep their temporary files among them.
                let list = machine.scratch.run(&["list", "--json"]).exits(0).json();
                let is_ours = |rule: &&Value| rule["id"].as_str().unwrap().starts_with('r');
                let sizes: Vec<&Value> =
                    list["rules"].as_array().unwrap().iter().filter(is_ours).map(|rule| &rule["chars"]).collect();
                assert_eq!(sizes, [sizes[0]; 20]);
                if have_ended {
                    assert_eq!(sizes[0], round + 1);
                    break;
                }
            }
            assert!(updates.iter_mut().all(|update| update.wait().unwrap().success()));
        }
    });
}

#[test]
fn an_update_repairs_a_copy_and_prunes_only_old_ones() {
    on_a_machine(|machine| {
        machine.add(&[]);
        let copy = |commit: &Value| machine.copies().join(commit.as_str().unwrap());
        let first = machine.library()["commit"].clone();
        // A stray link is no rule, so it must not put the library out of force.
        machine.shell(&format!("ln -s /tmp/notes {LIBRARY}/rules/notes"));
        fs::remove_file(copy(&first).join("rules/no-keys.md")).unwrap();
        fs::create_dir(machine.copies().join(".fetch-killed")).unwrap();
        machine.update().exits(0);
        machine.keeps_the_final_rules("repaired");
        assert!(!machine.copies().join(".fetch-killed").exists());

        machine.publish(&[("rules/new.md", "New.\n")]);
        machine.update().exits(0);
        assert!(copy(&first).exists() && machine.library()["in_force"] == true);
        let file = machine.copies().join("record.json");
        let mut record: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        record["replaced"][first.as_str().unwrap()] = json!(1);
        fs::write(&file, record.to_string()).unwrap();
        machine.update().exits(0);
        assert!(!copy(&first).exists() && copy(&record["commit"]).exists());

        fs::write(&file, "damaged").unwrap();
        assert!(machine.start().for_person.contains("damaged"));
        machine.update().exits(0);
        machine.keeps_the_final_rules("a new record");
    });
}

#[test]
fn a_deploy_key_reaches_ssh_as_one_argument_and_nothing_may_prompt() {
    on_a_machine(|machine| {
        let record = "printf '%s\\n' \"$@\" \"HOME=$HOME\" \"PROMPT=$GIT_TERMINAL_PROMPT\" > /var/lib/scratch/ssh.log";
        machine.scratch.program("ssh", &format!("{record}\nexec git upload-pack {LIBRARY}"));
        let key = "/etc/it's a; key `id`";
        machine.sudo(&["library", "add", "git@keys.example:rules", "--managed", "--deploy-key", key]).exits(0);
        fs::remove_file("/var/lib/scratch/ssh.log").unwrap();
        machine.update().exits(0);
        let log = fs::read_to_string("/var/lib/scratch/ssh.log").unwrap();
        for expected in [&format!("\n-i\n{key}\n"), "BatchMode=yes", "IdentitiesOnly=yes", "HOME=/root\n", "PROMPT=0"] {
            assert!(log.contains(expected), "{expected}: {log}");
        }
        let with_token = machine.sudo(&["library", "add", "https://s3cret@example.com/r", "--managed"]).exits(2);
        assert!(with_token.err.contains("credentials") && !with_token.err.contains("s3cret"));
    });
}

#[test]
fn the_timers_run_a_command_that_works() {
    on_a_machine(|machine| {
        let service = include_str!("../../packaging/systemd/inforce-update.service");
        let line = service.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
        let words: Vec<&str> = line.split(' ').collect();
        let plist = include_str!("../../packaging/launchd/dev.inforce.update.plist");
        let array = plist.split("array>").nth(1).unwrap();
        assert_eq!(
            array.split("<string>").skip(1).filter_map(|rest| rest.split('<').next()).collect::<Vec<_>>(),
            words
        );

        machine.sudo(&words[1..]).exits(0);
        assert!(!Path::new("/var/lib/inforce").exists());
        machine.add(&[]);
        let newest = machine.publish(&[("rules/new.md", "New.\n")]);
        let mut command = machine.sudo_command(&words[1..]);
        command.current_dir("/").env_remove("HOME");
        machine.scratch.finish(command, b"").exits(0);
        assert_eq!(machine.library()["commit"], newest);
    });
}

/// Later versions must open this record.
#[test]
fn a_record_of_format_1_still_opens() {
    on_a_machine(|machine| {
        machine.add(&[]);
        let commit = machine.library()["commit"].clone();
        let record = json!({
            "version": 1, "commit": commit, "committed_at": 1000, "updated_at": 2000, "attempted_at": 3000,
            "failure": "cannot fetch", "replaced": { "0123456789012345678901234567890123456789": 2000 },
        });
        fs::write(machine.copies().join("record.json"), record.to_string()).unwrap();
        let library = machine.library();
        for key in ["commit", "committed_at", "updated_at", "attempted_at", "failure"] {
            assert_eq!(library[key], record[key]);
        }
        machine.keeps_the_final_rules("format 1");
    });
}
