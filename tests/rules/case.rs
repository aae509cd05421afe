//! These tests cover disks that ignore letter case. `INFORCE_FOLD_CASE` simulates one on any platform.

use crate::support::{BINARY, Scratch, column};
use crate::{GUARD, rule};

const VARIABLE: &str = "INFORCE_FOLD_CASE";

#[test]
fn a_guard_holds_in_any_letter_case_only_where_the_disk_folds() {
    let scratch = Scratch::with(&[
        (".inforce/rules/gen.md", GUARD),
        ("pkg/.inforce/rules/out.md", &rule("paths: out/**\nwrite: deny")),
    ]);
    for file in ["SRC/Gen/a.ts", "PKG/Out/a.ts"] {
        assert!(scratch.refuses_with(&[(VARIABLE, "1")], file), "{file}");
    }
    assert!(!scratch.refuses_with(&[(VARIABLE, "1")], "PKG/a.ts"));
    assert!(!scratch.refuses_with(&[(VARIABLE, "0")], "SRC/Gen/a.ts"));
}

#[test]
fn a_folder_in_another_letter_case_has_its_rules_once() {
    let scratch = Scratch::with(&[
        ("pkg/AGENTS.md", "Package."),
        (".inforce/rules/style.md", "Root."),
        ("pkg/.inforce/rules/style.md", "Nested."),
    ]);
    let texts = |folds: &str| {
        let mut command = scratch.command(BINARY);
        command.env(VARIABLE, folds).args(["resolve", "--json", "--path", "PKG/a.ts", "--path", "Pkg/b.ts"]);
        column(&scratch.finish(command, b"").exits(0).json()["rules"], "text").join(" ")
    };
    assert_eq!(texts("1"), "Package. Nested.");
    // Elsewhere the system itself would find the folder.
    if cfg!(target_os = "linux") {
        assert_eq!(texts("0"), "Root.");
    }
}
