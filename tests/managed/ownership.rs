//! Files count as managed only if nobody but root can change them.

use std::fs;

use crate::machine::*;

#[test]
fn a_file_that_another_user_can_change_is_not_used_and_the_user_is_told() {
    on_a_machine(|machine| {
        machine.add(&[]);
        let copies = machine.copies().display().to_string();
        let copy = format!("{copies}/{}", machine.library()["commit"].as_str().unwrap());
        let is_refused_for = |path: &str, cause: &str| {
            let start = machine.start();
            assert!(!start.has("CONDUCTWORD") && start.for_person.contains(&format!("{path} {cause}")), "{start:?}");
            machine.run(&["verify"]).exits(2);
        };
        let in_copy =
            ["rules", "rules/style.md", "documents", "documents/more.md"].map(|name| format!("{copy}/{name}"));
        let record = format!("{copies}/record.json");
        let above = [SETTINGS, "/etc/inforce", "/etc", "/var/lib", "/var/lib/inforce", &record, &copy];
        for path in above.into_iter().chain(in_copy.iter().map(String::as_str)) {
            machine.shell(&format!("chmod g+w {path}"));
            is_refused_for(path, "can be written by others than root");
            machine.shell(&format!("chmod g-w {path} && chown {USER} {path}"));
            is_refused_for(path, "is not owned by root");
            machine.shell(&format!("chown 0 {path}"));
        }

        machine.shell(&format!("mkdir /var/lib/a && mv {SETTINGS} /var/lib/a/"));
        machine.shell(&format!("ln -s /var/lib/a/config.toml {SETTINGS}"));
        machine.keeps_the_final_rules("a link that root owns");
        machine.shell("chmod 1777 /var/lib/a");
        is_refused_for("/var/lib/a", "can be written by others than root");
        assert!(machine.update().exits(2).err.contains("/var/lib/a can be written"));
        machine.shell("chmod 700 /var/lib/a");
        assert!(machine.start().for_person.contains("Permission denied"));
    });
}

#[test]
fn a_folder_can_be_managed_if_root_owns_it() {
    on_a_machine(|machine| {
        machine.scratch.write("../mine/rules/a.md", "A.\n");
        assert!(machine.sudo(&["library", "add", "../mine", "--managed"]).exits(2).err.contains("not owned by root"));
        machine.sudo(&["library", "add", LIBRARY, "--managed"]).exits(0);
        machine.keeps_the_final_rules("a folder");
    });
}

#[test]
fn a_wrong_entry_is_named_and_does_not_stop_the_others() {
    on_a_machine(|machine| {
        machine.add(&[]);
        let good = fs::read_to_string(SETTINGS).unwrap();
        let cases = [
            ("source = 'https://me:s3cret@example.com/r'", "contains credentials"),
            ("source = '../rules'", "relative path"),
            ("source = 'ext::sh -c x'", "safe to give to git"),
            ("source = 'host:r'\nlocked = 'yes'", "true or false"),
            ("source = 'host:r'\ndeploy_key = 'key'", "deploy key"),
            ("ref = 'main'", "no `source`"),
            (&format!("source = '{URL}'"), "listed twice"),
        ];
        for (entry, cause) in cases {
            fs::write(SETTINGS, format!("{good}\n[[library]]\n{entry}\n")).unwrap();
            let start = machine.start();
            assert!(start.has("CONDUCTWORD") && start.for_person.contains(cause), "{start:?}");
            let update = machine.update().exits(2);
            assert!(update.err.contains(cause) && !format!("{update:?}{start:?}").contains("s3cret"), "{update:?}");
        }
    });
}
