//! These tests cover the paths that a prompt names.

use inforce::testing::base::User;
use inforce::testing::effects;
use inforce::testing::repo::Project;

use super::*;

fn project() -> Scratch {
    let files = ["db/a.sql", "test/a.ts", "docs/my notes.md", "app/(shop)/[id]/page.tsx", "Makefile", "README.md"];
    Scratch::with(&files.map(|file| (file, "")))
}

fn named(scratch: &Scratch, prompt: &str, attached: &[String]) -> Vec<String> {
    let project = Project::find(&scratch.root);
    let touches = effects::in_prompt(prompt, attached, &scratch.root, &project, &User::with([].into()));
    touches.iter().map(|touch| format!("{:?} {}", touch.tool, touch.path)).collect()
}

#[test]
fn a_path_is_found_in_a_sentence() {
    let scratch = project();
    for (prompt, wanted) in [
        ("Look at @db/a.sql, then db/a.sql.", "Mention db/a.sql"),
        ("@db/a.sql#L3-5 is slow", "Mention db/a.sql"),
        ("Read @\"docs/my notes.md\"", "Mention docs/my notes.md"),
        ("What is in @db?", "Mention db"),
        ("Write @db/new.sql", "Mention db/new.sql"),
        ("Drop @db/a.sql's index", "Prompt db/a.sql"),
        ("Read @db/a.sql,too", "Prompt db/a.sql"),
        ("The schema (@db/a.sql) is slow", "Prompt db/a.sql"),
        ("Why is db/a.sql slow?", "Prompt db/a.sql"),
        ("It fails (./db/a.sql:12:3).", "Prompt db/a.sql"),
        ("Don't touch 'db/a.sql'!", "Prompt db/a.sql"),
        ("**db/a.sql**'s index", "Prompt db/a.sql"),
        ("See [this](db/a.sql)", "Prompt db/a.sql"),
        ("见db/a.sql里的表。", "Prompt db/a.sql"),
        ("test/a.ts(3,1): error", "Prompt test/a.ts"),
        ("Read `docs/my notes.md`", "Prompt docs/my notes.md"),
        ("Fix app/(shop)/[id]/page.tsx", "Prompt app/(shop)/[id]/page.tsx"),
        ("Tidy `test` up", "Prompt test"),
        ("Tidy the Makefile", "Prompt Makefile"),
        ("Create api/users/route.ts.", "Prompt api/users/route.ts"),
        ("Put it in db/seeds/", "Prompt db/seeds"),
        ("Add schema.sql", "Prompt schema.sql"),
    ] {
        assert_eq!(named(&scratch, prompt, &[]), [wanted], "{prompt}");
    }
    let absolute = scratch.path("db/a.sql").display().to_string();
    assert_eq!(named(&scratch, &format!("Open {absolute}"), &[]), ["Prompt db/a.sql"]);
    assert_eq!(named(&scratch, "", &[absolute]), ["Attachment db/a.sql"]);
}

#[test]
fn ordinary_words_are_no_paths() {
    let scratch = project();
    for prompt in [
        "Please test the docs and/or the db, e.g. with TCP/IP, i.e. 24/7.",
        "A test/debug cycle on v1.2.3 takes 1/2.5 s...",
        "See https://example.com/db/a.sql, example.com/a.html and me@example.com",
        "Use Node.js, React/Next.js and `console.log`",
        "Ask @alice about @types/node",
        "All `*.sql` files, /review, . and ../outside/a.sql",
    ] {
        assert_eq!(named(&scratch, prompt, &[]), [""; 0], "{prompt}");
    }
}

#[test]
fn a_pasted_log_brings_a_few_paths_and_hides_no_mention() {
    let log: String = (0..50_000).map(|number| format!("  at test/{number}.ts:1\n")).collect();
    let found = named(&project(), &format!("{log}Mend @db/a.sql"), &[]);
    assert_eq!(found[0], "Mention db/a.sql");
    assert_eq!(found.len(), 21);
}
