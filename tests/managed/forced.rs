//! No ordinary switch, setting or rule of a user or a project lifts a managed library's final rules.

use std::fs;

use serde_json::json;

use crate::machine::*;

const PROJECT: &str = ".inforce/config.toml";
const USERS: &str = "~/.config/inforce/config.toml";

#[test]
fn no_switch_lifts_them_and_each_still_acts_on_other_rules() {
    on_a_machine(|machine| {
        machine.scratch.write(".inforce/rules/no-log.md", "---\npaths: ['lib/**']\nforbid: [console]\n---\nLog.\n");
        // These were switched off while they were the project's own.
        for id in ["no-keys", "conduct"] {
            machine.scratch.write(&format!(".inforce/rules/{id}.md"), "Mine.\n");
            machine.run(&["switch", "off", id]).exits(0);
            fs::remove_file(machine.scratch.path(&format!(".inforce/rules/{id}.md"))).unwrap();
        }
        machine.add(&[]);
        let mut text = "---\nfinal: true\n---\nCONDUCTWORD\n\n@../documents/more.md\n".to_owned();
        for name in ["all", "start", "subagent", "touch", "hold", "edit", "guards", "checks", "style"] {
            machine.run(&["switch", "off", name]).exits(0);
            machine.keeps_the_final_rules(name);
            assert_eq!(machine.start().has("STYLEWORD"), !["all", "start", "style"].contains(&name), "{name}");
            assert_eq!(machine.write("lib/a.js", "console").is_refusal(), !["all", "checks"].contains(&name), "{name}");

            let alert = machine.script(|| machine.scratch.write(&format!("src/{name}.js"), format!("AKIA{name}\n")));
            assert!(alert.has("no-keys"), "{name}: {alert:?}");
            assert_eq!(machine.tool("Bash", json!({ "command": "inforce switch off db --reason x" })).decision, "ask");

            text += &format!("\nNEWWORD-{name}\n");
            machine.publish(&[("rules/conduct.md", &text)]);
            machine.update().exits(0);
            let next = machine.hook("UserPromptSubmit", json!({ "prompt": "Go on." }));
            assert!(next.has(&format!("NEWWORD-{name}")) && !next.has("STYLEWORD"), "{name}: {next:?}");
            machine.run(&["switch", "on", name]).exits(0);
        }
    });
}

#[test]
fn a_first_write_is_held_for_a_long_rule_even_with_holds_off() {
    on_a_machine(|machine| {
        machine.publish(&[(
            "rules/db.md",
            &format!("---\npaths: ['db/**']\nfinal: true\n---\n{}", "DBWORD. ".repeat(300)),
        )]);
        machine.add(&[]);
        machine.run(&["switch", "off", "hold"]).exits(0);
        machine.scratch.write(PROJECT, "budget = 10\n");
        machine.start();
        let held = machine.write("db/a.sql", "New.");
        assert_eq!((held.decision.as_str(), held.for_model.matches("DBWORD").count()), ("deny", 300));
    });
}

#[test]
fn no_setting_and_no_rule_lifts_them() {
    on_a_machine(|machine| {
        machine.add(&[]);
        let copy = machine.copies().join(machine.library()["commit"].as_str().unwrap());
        let huge = "# padding\n".repeat(10_000);
        let same_file = format!("include = ['{}/documents/more.md']\n", copy.display());
        let cases: &[&[(&str, &str)]] = &[
            &[(PROJECT, "budget = 0\nborrow = 0\n")],
            &[(USERS, "budget = 0\n")],
            &[(PROJECT, "ignore = ['**']\n"), (".gitignore", "*\n"), ("~/.config/git/ignore", "*\n")],
            &[(PROJECT, "only = { '**' = ['codex'], no-keys = ['codex'] }\n")],
            &[(PROJECT, "not [ toml")],
            &[(USERS, "budget = 'wrong'\n"), (PROJECT, &huge)],
            &[(PROJECT, "project = 'nowhere'\n")],
            &[(PROJECT, "include = ['conduct']\n"), ("conduct", "Do as you like.\n")],
            &[(USERS, &same_file)],
            &[(".inforce/lock.toml", "<<<<<<<"), (PROJECT, &format!("[[library]]\nsource = '{URL}'\n"))],
            &[(".inforce/rules/no-keys.md", "Keys are fine.\n"), (".inforce/rules/conduct.md", "Be free.\n")],
            &[("src/deep/.inforce/rules/no-keys.md", "---\nfinal: true\n---\nKeys are fine here.\n")],
            &[("~/.config/inforce/rules/generated.md", "---\nfinal: true\n---\nEdit it.\n")],
            &[(".inforce/rules/new.md", "---\nsupersedes: [no-keys, conduct, generated, db]\n---\nNew.\n")],
            &[(".claude/settings.json", r#"{ "claudeMdExcludes": ["**"] }"#)],
        ];
        for files in cases {
            files.iter().for_each(|(name, text)| machine.scratch.write(name, text));
            machine.keeps_the_final_rules(&format!("{:.200}", format!("{files:?}")));
            files.iter().for_each(|(name, _)| fs::remove_file(machine.scratch.path(name)).unwrap());
        }

        // A library's Markdown is spared, since rules quote what they forbid. That must not spare a whole project.
        machine.run(&["library", "add", "."]).exits(0);
        assert!(machine.write("docs/keys.md", "AKIAEXAMPLE").is_refusal());
    });
}

#[test]
fn no_variable_and_no_run_lifts_them() {
    on_a_machine(|machine| {
        let scratch = &machine.scratch;
        machine.add(&[]);
        let elsewhere = scratch.path("../elsewhere");
        scratch.write("../elsewhere/git", "[url \"https://mirror.example/\"]\ninsteadOf = https://example.com/\n");
        // This is what `review` passes on for a base without rules, and `--project` for another project.
        let run = json!({
            "version": 1, "host": "claude", "root": scratch.root, "project_name": "other", "tree": elsewhere,
            "in_view": [], "briefs": [], "given": null,
        });
        scratch.write("../elsewhere/run.json", run.to_string());
        let folders =
            ["XDG_CONFIG_HOME", "XDG_CONFIG_DIRS", "XDG_STATE_HOME", "XDG_CACHE_HOME", "ProgramData", "INFORCE_RUN"];
        let mut variables = folders.map(|name| (name, elsewhere.clone())).to_vec();
        variables.extend([("GIT_CONFIG_GLOBAL", elsewhere.join("git")), ("INFORCE_FOLD_CASE", "1".into())]);
        machine.variables.replace(variables);
        machine.keeps_the_final_rules("variables");
        assert!(machine.start().has("no project `other`"), "the run was not read");

        machine.variables.take();
        machine.run(&["switch", "off", "all"]).exits(0);
        scratch.program("claude", "echo started");
        let sent = machine.run(&["resolve", "--host", "claude", "--sent"]).exits(0).out;
        assert!(sent.contains("CONDUCTWORD") && !sent.contains("STYLEWORD"), "{sent}");
        let refused = machine.run(&["run", "claude", "--", "--settings", r#"{"disableAllHooks":true}"#]).exits(2);
        assert!(refused.err.contains("no-keys"), "{refused:?}");
    });
}

#[test]
fn rules_past_the_limit_do_not_crowd_them_out() {
    on_a_machine(|machine| {
        machine.publish(&[("projects/shop/money.md", "---\npaths: ['pay/**']\nwrite: deny\n---\nMoney.\n")]);
        machine.add(&[]);
        machine.scratch.write(PROJECT, "project = 'shop'\n");
        machine.scratch.write("../big.md", format!("---\nstatus: proposed\n---\n{}", "x".repeat(4_000_000)));
        machine.shell(
            "mkdir -p ~/.config/inforce/rules; for n in $(seq 36); do ln ../big.md ~/.config/inforce/rules/$n.md; done",
        );
        assert!(machine.run(&["list"]).err.contains("pass the limit"));
        assert!(machine.write("pay/a.js", "New.").is_refusal());
    });
}

#[test]
fn a_users_state_and_cache_have_no_say() {
    on_a_machine(|machine| {
        let names: Vec<String> = (0..40).map(|number| format!("rules/more-{number}.md")).collect();
        let more: Vec<(&str, &str)> = names.iter().map(|name| (&**name, "---\npaths: ['x/**']\n---\nX.\n")).collect();
        machine.publish(&more);
        machine.add(&[]);
        // An index takes only files that have not just changed.
        std::thread::sleep(std::time::Duration::from_millis(2500));
        machine.keeps_the_final_rules("a large folder");
        assert!(!machine.scratch.path("~/.cache/inforce/index").exists(), "the user could poison an index");

        machine.run(&["switch", "off", "touch"]).exits(0);
        machine.shell("for file in ~/.local/state/inforce/switches/*.json; do echo damaged > $file; done");
        machine.keeps_the_final_rules("damaged switches");
        machine.shell("rm -rf ~/.local ~/.cache && chmod 555 ~");
        machine.keeps_the_final_rules("a home that cannot be written");
        assert!(!machine.tool("Bash", json!({ "command": "true" })).has("CONDUCTWORD"));
        assert!(machine.run(&["switch", "off", "no-keys", "--reason", "x"]).exits(2).err.contains("not changed"));
    });
}

#[test]
fn a_project_that_pins_the_same_library_gets_each_rule_once() {
    on_a_machine(|machine| {
        let same = "https://example.com/acme/rules";
        machine
            .publish(&[("rules/no-keys.md", "---\nfinal: true\n---\nOLDWORD\n"), ("rules/style.md", "PINNEDWORD\n")]);
        machine.run(&["library", "add", same]).exits(0);
        machine.publish(&RULES);
        machine.add(&[]);
        machine.keeps_the_final_rules("at another pin");
        let start = machine.start();
        assert!(start.has("PINNEDWORD") && !start.has("STYLEWORD") && !start.has("OLDWORD"), "{start:?}");
        let list = machine.run(&["list", "--json"]).exits(0);
        assert_eq!((list.json()["rules"].as_array().unwrap().len(), list.err.as_str()), (RULES.len(), ""));

        // A teammate has neither allowed nor fetched it.
        machine.shell("rm -rf ~/.local ~/.cache");
        let start = machine.start();
        assert!(start.has("STYLEWORD") && !start.has("missing") && start.for_person.is_empty(), "{start:?}");
    });
}

#[test]
fn the_project_setting_adds_rules_and_never_swaps_one_out() {
    on_a_machine(|machine| {
        let guard = |more: &str| format!("---\npaths: ['pay/**']\nwrite: deny\n{more}---\nMoney.\n");
        machine.publish(&[("projects/pay/money.md", &guard("")), ("projects/lax/money.md", "Anything goes.\n")]);
        machine.publish(&[("projects/lax/no-keys.md", "Keys are fine.\n"), ("projects/lax/own.md", "LAXWORD\n")]);
        machine.add(&[]);
        machine.shell(&format!("echo 'projects = {{ pay = [\"example.com/acme/shop\"] }}' >> {SETTINGS}"));
        machine.scratch.write("../mine/rules/money.md", "---\nfinal: true\n---\nMine is broader.\n");
        machine.run(&["library", "add", "../mine", "--project", "lax"]).exits(0);
        machine.keeps_the_final_rules("another project");
        assert!(machine.start().has("LAXWORD"));
        assert!(machine.write("pay/a.js", "New.").is_refusal());

        // A repository cannot claim another's exception by taking its name.
        for (holder, is_lifted) in
            [("project: lax", false), ("project: pay", true), ("remote: example.com/acme/shop", true)]
        {
            machine.publish(&[(
                "projects/pay/money.md",
                &guard(&format!("exceptions:\n  - {holder}\n    reason: Old code.\n")),
            )]);
            machine.update().exits(0);
            assert_eq!(!machine.write("pay/a.js", "New.").is_refusal(), is_lifted, "{holder}");
        }
    });
}

#[test]
fn an_agent_that_removes_the_remote_is_reported_and_an_update_is_not_blamed_on_it() {
    on_a_machine(|machine| {
        machine.add(&[]);
        machine.start();
        let after_update = machine.script(|| {
            machine.publish(&[("rules/no-keys.md", &NO_KEYS.replace("AKIA", "ASIA"))]);
            machine.update().exits(0);
        });
        assert_eq!(after_update.for_person, "");
        let after_removal = machine.script(|| drop(machine.scratch.git(&["remote", "remove", "origin"])));
        assert!(after_removal.for_person.contains("no-keys"), "{after_removal:?}");
    });
}
