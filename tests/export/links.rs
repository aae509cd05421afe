//! A relative link in a rule leads to the same file from each copy.

use crate::session::{SILENT, Session};
use crate::support::Scratch;
use crate::*;

#[test]
fn each_copy_links_from_its_own_folder() {
    let text = "# Links\n\n[a](../../docs/a.md#top) ![b](<b c.png>) [d](docs/) [e][e] `[f](f.md)` [g](https://example.org/g)\n\n\
        [e]: ../../e.md\n";
    let scoped = format!("---\npaths: [db/**]\n---\n{text}");
    let scratch = exported(&[(ALWAYS.0, text), (DB.0, &scoped), (".inforce/rules/b c.png", ""), AGENTS]);
    for (copy, up) in [("AGENTS.md", ""), (".claude/rules/inforce/db.md", "../../../")] {
        let expected = format!(
            "[a]({up}docs/a.md#top) ![b](<{up}.inforce/rules/b c.png>) [d]({up}docs/) [e][e] `[f](f.md)` \
            [g](https://example.org/g)\n\n[e]: {up}e.md\n"
        );
        assert!(scratch.read(copy).contains(&expected), "{}", scratch.read(copy));
    }
    scratch.run(&["export", "--check"]).exits(0);
}

#[test]
fn links_of_an_import_a_subfolder_and_a_library_start_at_their_own_files() {
    let scratch = Scratch::with(&[
        AGENTS,
        (ALWAYS.0, "@../../docs/my\\ guides/a.md\n"),
        ("docs/my guides/a.md", "[imported](b.md)\n"),
        ("docs/my guides/b.md", ""),
        ("api/.inforce/rules/api.md", "[nested](../../spec.md)\n"),
    ]);
    add_library(&scratch, &[("shared.md", "[library](../documents/c.md)\n")]);
    scratch.run(&["export", "codex"]).exits(0);
    let block = scratch.read("AGENTS.md");
    for link in ["[imported](docs/my%20guides/b.md)", "[nested](api/spec.md)", "[library](../library/documents/c.md)"] {
        assert!(block.contains(link), "{link}: {block}");
    }
}

#[test]
fn a_copy_with_rewritten_links_is_current_and_only_a_changed_paragraph_is_corrected() {
    let scratch = exported(&[(ALWAYS.0, "See [KEPTWORD](../../docs/a.md).\n\nOLDWORD\n"), AGENTS]);
    assert_eq!(Session::new(&scratch, "codex").start(), SILENT);

    replace(&scratch, ALWAYS.0, "OLDWORD", "NEWWORD");
    let said = Session::new(&scratch, "claude").start();
    assert!(said.has("NEWWORD") && said.has("OLDWORD") && !said.has("KEPTWORD"), "{said:?}");
}

#[test]
fn a_label_names_the_rules_file_only_if_a_link_starts_there() {
    let scratch = Scratch::with(&[(ALWAYS.0, "See [a](a.md).\n"), (".inforce/rules/plain.md", "Be brief.\n")]);
    let said = Session::new(&scratch, "codex").start();
    assert!(said.has("rule: style (always; from .inforce/rules/style.md)") && said.has("rule: plain (always) ="));
}
