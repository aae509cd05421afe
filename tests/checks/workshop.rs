//! This module builds a committed workspace with stand-ins for its tools.

use super::support::Scratch;
use super::{project, sh};

pub const BEFORE_COMMIT: (&str, &str) = ("tests", "paths: [src/**]\nneeds: pnpm test\ncommands: [git commit]");
pub const BEFORE_THE_END: (&str, &str) = ("tests", "paths: [src/**]\nneeds: pnpm test");

/// The tests fail while a file under `src` says BROKEN, but `one.test.ts` always passes.
const PNPM: &str = r#"case "$*" in
    *one.test.ts*|*--help*) ;;
    *"test -u") date +%N > src/a.snap ;;
    *test*) ! grep -rqs BROKEN src ;;
    *format*) sed -i 's/  */ /g' src/*.ts ;;
    *generate*) echo generated > gen/a.ts ;;
esac"#;

pub fn workshop(rules: &[(&str, &str)]) -> Scratch {
    workshop_after("", rules)
}

pub fn workshop_after(setup: &str, rules: &[(&str, &str)]) -> Scratch {
    let scratch = project(rules);
    for (path, text) in [
        ("README.md", "Read me.\n"),
        (".gitignore", "log\n"),
        ("package.json", "{}"),
        ("src/a.ts", "a();\n"),
        ("src/b.ts", "b();\n"),
        ("gen/a.ts", "old\n"),
        ("gen.sh", "date +%N > src/made.ts\n"),
    ] {
        scratch.write(path, text);
    }
    scratch.program("pnpm", PNPM);
    sh(&scratch, &format!("{setup}\ngit add -A; git commit -qm First"));
    scratch
}
