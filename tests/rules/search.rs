//! These tests cover `inforce search`.

use crate::support::{Scratch, column};
use crate::{rule, says};

const HANDBOOK: &str = "\
# Handbook

## Retries

Retry a failed query twice.

## Naming

Call `getUserName`, and set `max_pool_size`.

```sh
# Not a heading
```

## Libraries

Pin each dependency. A query builder is fine.

## Deutsch

Die Größe der Datenbanken prüfen.

## Français

Écrire un résumé.

## Русский

Не изменяйте миграции.

## 日本語

データベースの移行を確認する。
";

fn headings(scratch: &Scratch, arguments: &[&str]) -> Vec<String> {
    let answer = scratch.run(&[&["search", "--json"], arguments].concat()).json();
    column(&answer["hits"], "heading").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_hit_is_a_section_with_its_line_and_the_best_comes_first() {
    let scratch = Scratch::with(&[(".inforce/rules/a.md", &format!("---\nstatus: active\n---\n{HANDBOOK}"))]);
    insta::assert_snapshot!(scratch.run(&["search", "how do I retry queries"]).screen());
    assert_eq!(headings(&scratch, &["retry", "queries", "--limit", "1"]), ["Retries"]);
}

#[test]
fn a_word_is_found_in_its_other_forms_and_in_any_script() {
    let scratch = Scratch::with(&[("AGENTS.md", HANDBOOK)]);
    let cases = [
        ("dependencies", "Libraries"),
        ("library", "Libraries"),
        ("user names", "Naming"),
        ("get_user_name", "Naming"),
        ("maxPoolSize", "Naming"),
        ("POOL", "Naming"),
        ("heading", "Naming"),
        ("Datenbank", "Deutsch"),
        ("grösse", "Deutsch"),
        ("resume", "Français"),
        ("миграция", "Русский"),
        ("移行", "日本語"),
    ];
    for (words, heading) in cases {
        assert_eq!(headings(&scratch, &[words]), [heading], "{words}");
    }
}

#[test]
fn a_section_in_two_files_is_one_hit_and_a_retired_rule_is_none() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "Text."),
        ("CLAUDE.md", "Text."),
        (".inforce/rules/a.md", "---\nstatus: proposed\n---\nOther text."),
    ]);
    assert_eq!(column(&scratch.run(&["search", "text", "--json"]).json()["hits"], "id"), ["AGENTS.md"]);
}

#[test]
fn a_path_keeps_the_rules_that_can_apply_to_it() {
    let scratch = Scratch::with(&[("api/AGENTS.md", "# Api\nErrors."), ("web/AGENTS.md", "# Web\nErrors.")]);
    assert_eq!(headings(&scratch, &["errors", "--path", "web/a.ts"]), ["Web"]);
}

#[test]
fn a_rule_is_found_by_its_name_and_its_description() {
    let scratch = Scratch::with(&[(".inforce/rules/money.md", &rule("description: Rounding"))]);
    for word in ["money", "round"] {
        says(&scratch.run(&["search", word]).exits(0).out, &["Text."]);
    }
}

#[test]
fn an_empty_result_exits_1_and_points_to_list() {
    let scratch = Scratch::with(&[("AGENTS.md", HANDBOOK)]);
    for words in ["kubernetes", "?!", ""] {
        let ran = scratch.run(&["search", words, "--json"]).exits(1);
        assert_eq!(ran.json(), serde_json::json!({ "hits": [] }));
        says(&ran.err, &["`inforce list`"]);
    }
}
