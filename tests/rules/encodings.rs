//! Files as people save them.

use crate::support::Scratch;
use crate::{CONFIG, says, utf16};

fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (marked, crlf) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    vec![
        ("UTF-8 with a mark", marked.clone().into()),
        ("UTF-16 LE", utf16(&format!("\u{feff}{crlf}"), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&marked, u16::to_be_bytes)),
        ("UTF-16 without a mark", utf16(text, u16::to_le_bytes)),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(&crlf).0.into()),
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
fn one_windows_line_does_not_garble_the_utf8_around_it() {
    let scratch = Scratch::new();
    scratch.write("AGENTS.md", ["日本語\n".as_bytes(), b"caf\xe9\n"].concat());
    assert_eq!(scratch.texts(&["resolve"]), ["日本語\ncafé"]);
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
