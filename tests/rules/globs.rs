//! These tests cover the ways to write a glob.

use inforce::testing::rules::glob::Glob;

use crate::support::Scratch;
use crate::{NONE, rule, says};

#[test]
fn each_spelling_governs_what_its_author_meant() {
    let cases: [(&str, &[&str], &[&str]); 31] = [
        ("src/*.ts", &["src/a.ts", "src/.a.ts"], &["src/b/a.ts", "lib/src/a.ts", "src/a.tsx"]),
        ("src/**/*.ts", &["src/a.ts", "src/.b/c/a.ts"], &["srcs/a.ts"]),
        ("*.ts", &["a.ts", "b/c/a.ts"], &["a.ts.map"]),
        ("go.mod", &["go.mod", "tools/go.mod"], &["ago.mod"]),
        ("*.{ts,tsx}, docs/*", &["a.ts", "b/a.tsx", "docs/a"], &["a.js"]),
        ("{src,lib/{a,b}}/*.rs", &["src/x.rs", "lib/b/x.rs"], &["lib/x.rs"]),
        ("/Makefile", &["Makefile"], &["a/Makefile"]),
        ("./src/**", &["src/a"], &["a/src/a"]),
        ("docs/", &["docs/a/b.md"], &["docs.md"]),
        ("src/api", &["src/api/a.ts"], &["src/apis/a.ts"]),
        ("**.cs", &["a.cs", "b/c/a.cs"], &["a.css"]),
        ("app/(shop)/**", &["app/(shop)/page.tsx"], &["app/shop/page.tsx"]),
        ("app/[locale]/**", &["app/[locale]/page.tsx", "app/l/page.tsx"], &["app/en/page.tsx"]),
        ("app/[[...slug]]/**", &["app/[[...slug]]/page.tsx"], &["app/slug/page.tsx"]),
        ("src\\**\\*.ts", &["src/b/a.ts"], &["lib/a.ts"]),
        (r"src\api", &["src/api/a.ts"], &["srcapi", "src/apis/a.ts"]),
        (r"src\api\", &["src/api/a.ts"], &["src/a.ts"]),
        (r#""src\new\test.ts""#, &["src/new/test.ts"], &["src/new/a.ts"]),
        (r#""src\\new\\test.ts""#, &["src/new/test.ts"], &["src/new/a.ts"]),
        (r#"["bin\x64\", 'docs\new']"#, &["bin/x64/a", "docs/new/a"], &["bin/a"]),
        ("\n  - \"src\\test\\*.ts\"\n  - lib\\new", &["src/test/a.ts", "lib/new/a"], &["src/a.ts"]),
        (r#""src\new", "lib\test""#, &["src/new/a", "lib/test/a"], &["src/a"]),
        (r".\src\{a,b}\*.ts", &["src/b/x.ts"], &["lib/src/b/x.ts"]),
        (r"app\[id]\page.tsx", &["app/[id]/page.tsx"], &["app/x/page.tsx"]),
        (r"src\api/**/*.ts", &["src/api/v1/a.ts"], &["src/a.ts"]),
        (r"config\.env", &["config/.env"], &[".env"]),
        (r"src/**, !src\gen", &["src/a"], &["src/gen/a"]),
        (r#""app/\[id\]/**""#, &["app/[id]/a"], &["app/i/a"]),
        (r#""caf\u00e9/**""#, &["café/a"], &["caf/a"]),
        ("src/**, !**/*.test.ts", &["src/a.ts"], &["src/a.test.ts", "lib/a.ts"]),
        ("\"!src/**\"", &[], &["src/a.ts", "lib/a.ts"]),
    ];
    for (globs, matches, misses) in cases {
        let scratch = Scratch::with(&[(".inforce/rules/a.md", &rule(&format!("paths: {globs}")))]);
        for path in matches {
            assert_eq!(scratch.ids(&["resolve", "--path", path]), ["a"], "{globs} and {path}");
        }
        for path in misses {
            assert_eq!(scratch.ids(&["resolve", "--path", path]), NONE, "{globs} and {path}");
        }
    }
}

#[test]
fn a_broken_glob_matches_nothing_and_spares_the_others() {
    let scratch = Scratch::with(&[
        (".inforce/rules/some.md", &rule("paths: [\"src/[a\", \"lib/**\"]")),
        (".inforce/rules/none.md", &rule("paths: [\"src/{a\"]")),
    ]);
    assert_eq!(scratch.ids(&["resolve", "--path", "lib/a"]), ["some"]);
    assert_eq!(scratch.ids(&["resolve", "--path", "src/a"]), NONE);
    says(&scratch.faults(), &["some.md:2", "a `[` is never closed", "none.md:2", "a `{` is never closed"]);
}

#[test]
fn a_bracket_in_a_class_opens_no_other() {
    assert!(Glob::new("a[x[]b").unwrap().matches("a[b"));
}

#[test]
fn a_nested_rule_never_reaches_above_its_folder() {
    let scratch = Scratch::with(&[("web/.cursor/rules/a.mdc", &rule("globs: src/**, ../lib/**, *.css"))]);
    for (path, count) in [("web/src/a.ts", 1), ("web/b/a.css", 1), ("src/a.ts", 0), ("lib/a.ts", 0), ("a.css", 0)] {
        assert_eq!(scratch.ids(&["resolve", "--path", path]).len(), count, "{path}");
    }
}

#[test]
fn a_folder_brings_only_the_rules_that_name_it() {
    let scratch = Scratch::with(&[
        (".inforce/rules/api.md", &rule("paths: src/api/**/*.ts")),
        (".inforce/rules/any.md", &rule("paths: \"*.ts\"")),
        ("src/api/a.ts", ""),
    ]);
    assert_eq!(scratch.ids(&["resolve", "--path", "src/api"]), ["api"]);
    assert_eq!(scratch.ids(&["resolve", "--path", "src"]), NONE);
}
