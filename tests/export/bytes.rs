//! An export changes only our own bytes, however the file was saved.

use std::fs;

use crate::support::Scratch;
use crate::*;

#[test]
fn remove_gives_back_the_same_bytes() {
    let files: [&[u8]; 11] = [
        b"Own.\n",
        b"Own.",
        b"Own.\n\n\n",
        b"",
        b"\n",
        b"Own.\r\nMore.\r\n",
        b"Own.\r\nMore.",
        b"Own.\r\nMixed.\nMore.\r\n  ",
        b"\xef\xbb\xbf",
        b"\xef\xbb\xbf---\ntitle: x\n---\nOwn.\n",
        "Café.\r\n".as_bytes(),
    ];
    for bytes in files {
        let scratch = Scratch::with(&[ALWAYS, DB]);
        scratch.write("AGENTS.md", bytes);
        let before = tree(&scratch);
        for rule in ["STYLEWORD\n", "Other\n\nwords.\n"] {
            scratch.write(ALWAYS.0, rule);
            scratch.run(&["export"]).exits(0);
            assert!(fs::read(scratch.path("AGENTS.md")).unwrap().starts_with(bytes));
        }
        scratch.run(&["export", "--check"]).exits(0);
        scratch.run(&["export", "--remove"]).exits(0);
        scratch.write(ALWAYS.0, ALWAYS.1);
        assert_eq!(tree(&scratch), before, "{}", bytes.escape_ascii());
    }
}

#[test]
fn a_file_that_we_created_goes_again_unless_it_has_gained_text() {
    let scratch = exported(&[ALWAYS]);
    scratch.run(&["export", "--remove"]).exits(0);
    assert!(!scratch.path("AGENTS.md").exists());

    scratch.run(&["export"]).exits(0);
    scratch.write("AGENTS.md", scratch.read("AGENTS.md") + "Later.\n");
    scratch.run(&["export", "--remove"]).exits(0);
    assert_eq!(scratch.read("AGENTS.md"), "Later.\n");
}

#[test]
fn the_block_is_renewed_where_it_stands() {
    let scratch = exported(&[ALWAYS, AGENTS]);
    scratch.write("AGENTS.md", scratch.read("AGENTS.md") + "\nLater.");
    scratch.write(ALWAYS.0, "OTHERWORD\n");
    scratch.run(&["export"]).exits(0);
    assert!(scratch.read("AGENTS.md").ends_with("OTHERWORD\n\n<!-- inforce:end -->\n\nLater."));
    scratch.run(&["export", "--remove"]).exits(0);
    assert_eq!(scratch.read("AGENTS.md"), format!("{}\nLater.", AGENTS.1));
}

#[test]
fn a_checkout_with_crlf_is_current_and_keeps_its_line_ends() {
    let scratch = exported(&[ALWAYS, DB, AGENTS]);
    let names = [ALWAYS.0, DB.0, "AGENTS.md", ".claude/rules/inforce/db.md", ".cursor/rules/inforce/db.mdc"];
    names.iter().for_each(|name| replace(&scratch, name, "\n", "\r\n"));
    scratch.run(&["export", "--check"]).exits(0);

    scratch.write(ALWAYS.0, "Other\n\nwords.\n");
    replace(&scratch, DB.0, "DBWORD", "OTHERWORD");
    scratch.run(&["export"]).exits(0);
    for text in names[2..].iter().map(|name| scratch.read(name)) {
        assert!(text.contains("OTHERWORD\r\n") || text.contains("Other\r\n\r\nwords."), "{text}");
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    }
}

#[test]
fn an_editors_white_space_is_no_edit() {
    let scratch = exported(&[(ALWAYS.0, "One.  \n\n\n\nTwo.\n"), AGENTS]);
    replace(&scratch, "AGENTS.md", "One.  \n\n\n\n", "One.\n\n");
    scratch.run(&["export", "--check"]).exits(0);
}

#[test]
fn a_block_in_a_file_that_is_not_utf8_is_read_but_not_written() {
    let savings: [fn(&str) -> Vec<u8>; 2] = [
        |text| [b"Caf\xe9.\n", text.as_bytes()].concat(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in savings {
        let scratch = exported(&[ALWAYS, AGENTS]);
        scratch.write("AGENTS.md", save(&scratch.read("AGENTS.md")));
        scratch.run(&["export", "--check"]).exits(0);

        scratch.write(ALWAYS.0, "OTHERWORD\n");
        let before = tree(&scratch);
        for arguments in [&["export"][..], &["export", "--remove"]] {
            let error = scratch.run(arguments).exits(2).err;
            assert!(error.contains("AGENTS.md:1") && error.contains("save it as UTF-8"), "{error}");
            assert_eq!(tree(&scratch), before);
        }
    }
}

#[test]
fn git_merges_two_branches_that_exported_different_rules() {
    let other = ".inforce/rules/a.md";
    let scratch = exported(&[ALWAYS, (other, "One.\n"), AGENTS]);
    scratch.commit();
    scratch.git(&["branch", "side"]);
    for (branch, rule) in [("side", other), ("main", ALWAYS.0)] {
        scratch.git(&["checkout", "-q", branch]);
        scratch.write(rule, format!("Changed on {branch}.\n"));
        scratch.run(&["export"]).exits(0);
        scratch.commit();
    }
    scratch.git(&["merge", "-q", "side"]);
    scratch.run(&["export", "--check"]).exits(0);
}

#[test]
fn the_temporary_file_of_a_killed_export_goes_with_the_next_one_and_that_of_a_running_one_stays() {
    let abandoned = [".inforce-a1B2c3.tmp", ".claude/rules/inforce/.inforce-d4E5f6.tmp"];
    let (in_use, users) = (".inforce-g7H8i9.tmp", ".inforce-my-notes.tmp");
    for arguments in [&["export"][..], &["export", "--remove"]] {
        let scratch = exported(&[DB, AGENTS]);
        for name in abandoned.iter().chain([&in_use, &users]) {
            scratch.write(name, "");
        }
        let running = std::fs::File::open(scratch.path(in_use)).unwrap();
        running.lock().unwrap();
        scratch.run(arguments).exits(0);
        assert_eq!(abandoned.map(|name| scratch.path(name).exists()), [false; 2]);
        assert!(scratch.path(in_use).exists() && scratch.path(users).exists());
        assert_eq!(scratch.path(".claude").exists(), arguments == ["export"]);
    }
}
