//! These tests cover the different ways in which people save files.

use crate::support::Scratch;
use crate::{CONFIG, says, utf16};

fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (marked, crlf) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    vec![
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16 LE", utf16(&format!("\u{feff}{crlf}"), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&marked, u16::to_be_bytes)),
        ("CRLF", crlf.into()),
        ("CR", text.replace('\n', "\r").into()),
        ("no final newline", text.trim_end().into()),
    ]
}

#[test]
fn every_encoding_gives_the_same_rule() {
    let text = "---\ndescription: Café\npaths:\n  - café/**\n---\n# Prices\n\nWrite “5 €”.\n";
    let scratch = Scratch::with(&[(".inforce/rules/a.md", text)]);
    let clean = scratch.rules(&["show", "a"]);
    assert_eq!((&clean[0]["paths"][0], &clean[0]["text"]), (&"café/**".into(), &"# Prices\n\nWrite “5 €”.".into()));
    for (name, bytes) in savings(text) {
        scratch.write(".inforce/rules/a.md", bytes);
        assert_eq!(scratch.rules(&["show", "a"]), clean, "{name}");
    }
}

#[test]
fn every_encoding_gives_the_same_settings() {
    let scratch = Scratch::with(&[("AGENTS.md", "Text."), ("café/AGENTS.md", "Text.")]);
    for (name, bytes) in savings("# Settings\nignore = [\"café/**\"]\n") {
        scratch.write(CONFIG, bytes);
        assert_eq!(scratch.ids(&["list"]), ["AGENTS.md"], "{name}");
    }
}

#[test]
fn a_rule_with_invalid_bytes_is_delivered_with_a_warning() {
    let scratch = Scratch::new();
    scratch.write("AGENTS.md", ["日本語\r\n".as_bytes(), b"caf\xe9\r\n"].concat());
    assert_eq!(scratch.texts(&["resolve"]), ["日本語\ncaf\u{fffd}"]);
    says(&scratch.run(&["list"]).exits(0).err, &["AGENTS.md:2", "not valid UTF-8", "save it as UTF-8"]);
    says(&scratch.run(&["check"]).exits(0).out, &["warning[invalid-encoding]"]);

    scratch.write("AGENTS.md", "A real \u{fffd} is valid.\n");
    assert_eq!(scratch.run(&["list"]).exits(0).err, "");
}

#[test]
fn settings_with_invalid_bytes_are_followed_with_a_warning() {
    let scratch = Scratch::with(&[("AGENTS.md", "Text."), ("web/AGENTS.md", "Text.")]);
    scratch.write(CONFIG, b"ignore = [\"web/**\"]\n# caf\xe9\n");
    assert_eq!(scratch.ids(&["list"]), ["AGENTS.md"]);
    says(&scratch.run(&["list"]).exits(0).err, &["config.toml:2", "not valid UTF-8"]);
}

#[test]
fn utf16_without_a_byte_order_mark_is_reported() {
    let scratch = Scratch::new();
    scratch.write("AGENTS.md", utf16("Text.\n", u16::to_le_bytes));
    says(&scratch.run(&["check"]).exits(1).out, &["error[file-unreadable]", "save it as UTF-8"]);
}

#[test]
fn a_character_that_only_looks_right_is_named() {
    for (line, remedy) in [("project = “a”", "curly quotes"), ("budget\u{a0}= 1", "not a plain space")] {
        let scratch = Scratch::with(&[(CONFIG, &format!("\n{line}\n"))]);
        says(&scratch.run(&["list"]).exits(2).err, &["config.toml:2", remedy]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_rule_whose_name_is_not_utf8_is_read() {
    use std::os::unix::ffi::OsStrExt;
    let scratch = Scratch::new();
    crate::support::write(&scratch.path(".claude/rules").join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")), "Text.");
    assert_eq!(scratch.texts(&["resolve"]), ["Text."]);
}
