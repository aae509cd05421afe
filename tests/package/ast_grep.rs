//! This test compares `syntax` with the real `ast-grep` program, on real source in each language.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::ROOT;
use crate::support::Scratch;

/// Each row has a file ending, which is also one of ast-grep's names for the language, and some rule objects.
const RULES: [(&str, &[&str]); 10] = [
    (
        "ts",
        &[
            "{kind: predefined_type, regex: '^any$'}",
            "{pattern: 'console.$M($$$)'}",
            "{kind: await_expression, inside: {kind: for_in_statement, stopBy: end}}",
        ],
    ),
    ("tsx", &["{pattern: 'useCallback($$$)'}", "{kind: jsx_attribute, has: {regex: '^(style|on)'}}"]),
    (
        "js",
        &[
            "{pattern: 'require($A)', not: {inside: {kind: function_declaration, stopBy: end}}}",
            "{pattern: {context: '({type: $A})', selector: pair}}",
            "{kind: 'if_statement > return_statement'}",
        ],
    ),
    (
        "py",
        &[
            "{pattern: 'print($$$)'}",
            "{kind: except_clause, has: {kind: block, regex: '^pass$'}}",
            "{any: [{pattern: 'os.environ[$A]'}, {pattern: 'os.environ.get($$$)'}]}",
        ],
    ),
    (
        "go",
        &[
            "{pattern: 'if $A != nil { $$$ }'}",
            "{pattern: {context: 'func f() { json.$F($$$) }', selector: call_expression}}",
        ],
    ),
    ("rs", &["{pattern: '$A.unwrap_or_default()'}", "{kind: function_item, follows: {kind: attribute_item}}"]),
    ("java", &["{pattern: 'promise.reject($$$)'}", "{kind: catch_clause}", "{kind: string_literal, nthChild: 2}"]),
    ("php", &["{pattern: 'count($$$)'}", "{kind: return_statement, inside: {kind: if_statement, stopBy: end}}"]),
    ("rb", &["{pattern: 'File.$M($$$)'}", "{kind: call, has: {field: method, regex: '^require'}}"]),
    ("cs", &["{pattern: 'promise.Resolve($A)'}", "{kind: try_statement, has: {kind: await_expression, stopBy: end}}"]),
];

/// Copies the source files below a folder, with `prefix` before each name.
fn copy_sources(folder: &Path, prefix: &str, scratch: &Scratch) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = format!("{prefix}-{}", path.file_name().unwrap().to_str().unwrap());
        if path.is_dir() {
            copy_sources(&path, &name, scratch);
        } else if RULES.iter().any(|(ending, _)| path.extension().is_some_and(|own| own == *ending)) {
            scratch.write(&name, fs::read(&path).unwrap());
        }
    }
}

#[test]
fn syntax_finds_the_same_lines_as_ast_grep() {
    let scratch = Scratch::new();
    let fetched = std::env::var("INFORCE_TEST_SOURCES").expect("scripts/test fetches the source");
    copy_sources(fetched.as_ref(), "src/fetched", &scratch);
    copy_sources(&Path::new(ROOT).join("src/checks"), "src/own", &scratch);
    scratch.write("sgconfig.yml", "ruleDirs: [theirs]\n");
    let mut ids = BTreeSet::new();
    for (ending, rules) in RULES {
        for (number, rule) in rules.iter().enumerate() {
            let id = format!("{ending}-{number}");
            let ours = format!("---\npaths: ['*.{ending}']\nsyntax: [{rule}]\n---\nThe text of {id}.\n");
            scratch.write(&format!(".inforce/rules/{id}.md"), ours);
            scratch.write(&format!("theirs/{id}.yml"), format!("id: {id}\nlanguage: {ending}\nrule: {rule}\n"));
            ids.insert(id);
        }
    }

    let mut ast_grep = scratch.command(which::which("ast-grep").expect("scripts/test fetches ast-grep"));
    // Where npm runs no install scripts, the program is started by a launcher that needs Node.js.
    ast_grep.env("PATH", std::env::var_os("PATH").unwrap()).args(["scan", "--json=compact", "src"]);
    let theirs = scratch.finish(ast_grep, b"").exits(0).json();
    let place = |found: &Value| {
        json!([found["ruleId"], found["file"], found["range"]["start"]["line"].as_u64().unwrap() + 1]).to_string()
    };
    let their_lines: BTreeSet<String> = theirs.as_array().unwrap().iter().map(place).collect();
    let ours = scratch.run(&["verify", "--all", "--json"]).json();
    let place = |found: &Value| json!([found["rule"], found["file"], found["line"]]).to_string();
    let our_lines: BTreeSet<String> = ours["findings"].as_array().unwrap().iter().map(place).collect();

    let differences: Vec<&String> = our_lines.symmetric_difference(&their_lines).collect();
    assert!(differences.is_empty(), "{} of {} lines differ: {differences:#?}", differences.len(), their_lines.len());
    // The JavaScript grammar cannot read one file's Flow types, so a rule with `inside` cannot be sure of it.
    let mut unjudged = ours["findings"].as_array().unwrap().iter().filter(|found| found["code"] != "forbidden-line");
    assert_eq!(unjudged.find(|found| !found["file"].as_str().unwrap().ends_with("FS.common.js")), None);
    ids.retain(|id| !their_lines.iter().any(|line| line.starts_with(&format!("[\"{id}\""))));
    assert!(ids.is_empty(), "these rules found nothing, so they prove nothing: {ids:?}");
}
