//! These tests cover `syntax`: what its items match, how they are read, and what a half-written file does.

use serde_json::json;

use super::agent::Agent;
use super::support::{Scratch, column};
use super::{NOTHING, project};

const NO_LOG: (&str, &str) = ("no-log", "paths: [src/**]\nsyntax: ['console.log($$$)']");
const NO_ANY: (&str, &str) = ("no-any", "paths: [src/**]\nsyntax: [{kind: predefined_type, regex: '^any$'}]");
const CATCH_IT: (&str, &str) =
    ("catch-it", "syntax: [{pattern: 'fetch($$$)', not: {inside: {kind: try_statement, stopBy: end}}}]");

/// Returns the code and the line of each finding of `verify`.
fn verified(scratch: &Scratch) -> Vec<String> {
    let report = scratch.run(&["verify", "--json"]).json();
    let findings = report["findings"].as_array().unwrap();
    findings.iter().map(|it| format!("{} {}", it["code"].as_str().unwrap(), it["line"])).collect()
}

/// Returns the lines of a file that the keys of a rule find.
#[track_caller]
fn lines_found(keys: &str, path: &str, text: &str) -> Vec<u64> {
    let scratch = project(&[("rule", keys)]);
    scratch.write(path, text);
    let ran = scratch.run(&["verify", "--all", "--json"]);
    assert!(ran.code < 2, "{keys}: {ran:?}");
    ran.json()["findings"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()).collect()
}

/// Returns what `check` says of a rule's checks.
fn faults_of(keys: &str) -> String {
    let report = project(&[("rule", keys)]).run(&["check", "--json"]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let about_checks =
        findings.filter(|it| ["check-broken", "syntax-doubtful"].contains(&it["code"].as_str().unwrap()));
    about_checks.map(|it| format!("{}:{} {} {}\n", it["code"], it["line"], it["message"], it["help"])).collect()
}

fn committed(rule: (&str, &str), text: &str) -> Scratch {
    let scratch = project(&[rule]);
    scratch.write("src/a.ts", text);
    scratch.commit();
    scratch
}

#[test]
fn common_patterns_find_code_and_not_comments_in_each_language() {
    let cases = [
        ("a.ts", "console.log($$$)", "// console.log(1)\nconsole.log(\n  1,\n);\n"),
        ("a.tsx", "<img $$$ />", "const a = '<img src />';\nconst b = <img src={a} />;\n"),
        ("a.mjs", "eval($A)", "`eval(a)`;\neval(a);\n"),
        ("a.py", "print($$$)", "# print(1)\nprint(1, 2)\n"),
        ("a.go", "fmt.Println($$$)", "package a // fmt.Println(1)\nfunc f() { fmt.Println(1) }\n"),
        ("a.go", "os.Exit(1)", "package a\nfunc f() { os.Exit(1) }\nfunc g() { os.Exit(0) }\n"),
        ("a.go", "http.DefaultClient", "package a\nfunc f() { http.DefaultClient.Do(r) }\n"),
        ("a.go", "sync.Mutex", "package a\nvar m sync.Mutex\n"),
        ("a.rs", "$A.unwrap()", "/// a.unwrap()\nfn f() { a.unwrap(); }\n"),
        ("A.java", "System.out.println($$$)", "class A {\n  void f() { System.out.println(1); }\n}\n"),
        ("A.java", "Locale.US", "class A {\n  void f() { g(Locale.US); }\n}\n"),
        ("a.php", "var_dump($$$)", "<?php // var_dump($a);\nvar_dump($a);\n"),
        ("a.rb", "binding.pry", "# binding.pry\nbinding.pry\n"),
        ("a.cs", "Console.WriteLine($$$)", "class A {\n  void F() { Console.WriteLine(1); }\n}\n"),
    ];
    for (path, pattern, text) in cases {
        assert_eq!(lines_found(&format!("paths: ['{path}']\nsyntax: ['{pattern}']"), path, text), [2], "{pattern}");
    }
}

#[test]
fn a_file_in_another_language_passes_in_silence() {
    for path in ["src/a.md", "src/a.kt", "src/a.c", "src/a.html", "src/Makefile"] {
        let scratch = committed(NO_LOG, "");
        assert_eq!(Agent::new(&scratch).script(|| scratch.write(path, "console.log(1)\n")).notice, "");
        scratch.run(&["verify", "--strict"]).exits(0);
    }
}

#[test]
fn an_item_is_read_however_people_write_it() {
    let spellings = [
        "console.log($A, $$$)",
        "'console.log($$$)' # why",
        "[\"console.log(\\\"a\\\", $$$)\"]",
        "[console.log($$$)]",
        "[\n  'console.log($$$)', # why\n  debugger,\n]",
        "\n- console.log($A, $$$REST)\n- debugger",
        "|\n  console.log(\n    $$$\n  )",
        "\n  - >\n    console.log($$$)",
        "debugger\nsyntax: console.log($$$)",
        "{pattern: 'console.log($$$)'}",
        "\n  kind: call_expression\n  has:\n    field: function\n    regex: ^console\\.log$",
        "[{pattern: {context: 'a = console.log($$$)', selector: call_expression}}]",
        "[{context: 'a = console.log($$$)', selector: call_expression}]",
        "[{pattern: 'console.$M($$$)', constraints: {M: {regex: log}}}]",
        "\n  - id: no-log\n    language: TypeScript\n    message: No.\n    severity: error\n    fix: ''\n    \
        rule:\n      matches: call\n    utils:\n      call: {pattern: console.$M($$$)}\n    \
        constraints:\n      M: {regex: '^log$'}",
    ];
    for spelling in spellings {
        let text = "console.error('a', 1);\nconsole.log(\"a\", 1);\n";
        assert_eq!(lines_found(&format!("syntax: {spelling}"), "a.ts", text), [2], "{spelling}");
    }
}

#[test]
fn an_item_that_cannot_work_is_explained() {
    let cases = [
        ("syntax: ['console.log(']", "not valid in any language"),
        (r"syntax: ['console\.log\(']", "not valid in any language"),
        ("syntax: [{kind: predefined_typo}]", "predefined_typo"),
        ("paths: ['**/*.py']\nsyntax: [{kind: predefined_type}]", "not valid in Python"),
        ("paths: ['**/*.{ts,tsx}']\nsyntax: ['def $F($$$): $$$']", "not valid in TypeScript or TSX"),
        ("paths: ['**/*.kt']\nsyntax: ['println($A)']", "name no file in"),
        ("syntax: [{language: kotlin, rule: {pattern: a}}]", "not built in"),
        ("syntax: [{regex: a}]", "add a `kind` or a `pattern`"),
        ("syntax: [{kind: identifier, regex: '('}]", "unclosed group"),
        ("syntax: [{kind: identifier, insde: {kind: a}}]", "insde"),
        ("syntax: [{rule: {pattern: a}, files: [a]}]", "`paths`"),
        (r#"syntax: [{kind: identifier, regex: "\bany\b"}]"#, "use single quotes"),
        (r#"syntax: [{kind: identifier, regex: "^\w+"}]"#, "single quotes"),
        ("syntax:\n  - f({a: 1})", "single quotes"),
        ("syntax: #[ignore]", "single quotes"),
        ("syntax: [f($A, $B)]", "single quotes"),
        ("syntax: [‘f($A)’]", "typographic"),
        ("paths: ['*.ts']\nsyntax: |\n  a($A)\n  b($A)", "not one piece of code"),
        ("syntax:\n  - a($A)\n  - '$$$'", "\"check-broken\":4"),
        ("paths: ['*.ts']\nsyntax: ['any']", "predefined_type"),
        ("paths: [main.go]\nsyntax: [{kind: predefined_type}]", "not valid in Go"),
        ("syntax: ['as any']", "$A as any"),
        ("paths: ['*.php']\nsyntax: ['<?php dd($A);']", "leave out"),
    ];
    for (keys, expected) in cases {
        let faults = faults_of(keys);
        assert!(faults.contains(expected), "{keys}: {faults}");
    }
    assert_eq!(faults_of("paths: ['**/*.{py,ts}']\nsyntax: [{kind: predefined_type}, 'f(\")\")']"), "");
}

#[test]
fn check_gives_a_working_item_for_a_pattern_that_ast_grep_misreads() {
    let cases = [
        ("a.js", "strict: false", "f({ strict: false });"),
        ("a.ts", "catch ($E) {}", "try { f(); } catch (e) {}"),
        ("a.ts", "Array<any>", "let b: Array<any>;"),
        ("a.ts", "$A: any", "function f(b: any) {}"),
        ("a.ts", "as any", "f(b as any);"),
        ("a.ts", ": any", "function f(b: any) {}"),
        ("a.tsx", "dangerouslySetInnerHTML={$A}", "<p dangerouslySetInnerHTML={b} />;"),
        ("a.py", "verify=False", "get(url, verify=False)"),
        ("a.py", "except: pass", "try: f()\nexcept: pass"),
        ("a.go", "InsecureSkipVerify: true", "var c = tls.Config{InsecureSkipVerify: true}"),
        ("a.rs", "Box<dyn Error>", "fn f(e: Box<dyn Error>) {}"),
        ("A.java", "catch (Exception $E) {}", "class B { B() { try { f(); } catch (Exception e) {} } }"),
        ("a.cs", "[Obsolete]", "class B { [Obsolete] int a; }"),
        ("a.php", "$_GET[$KEY]", "<?php f($_GET['a']);"),
        ("a.rb", "rescue Exception", "def f\n  g\nrescue Exception\nend"),
    ];
    for (path, pattern, text) in cases {
        let keys = format!("paths: ['{path}']\nsyntax: ['{pattern}']");
        let report = project(&[("rule", &keys)]).run(&["check", "--json"]).json();
        let helps = column(&report["findings"], "help");
        let item = helps.iter().find_map(|help| help.split_once("write `")?.1.split('`').next());
        let item = item.unwrap_or_else(|| panic!("{pattern}: {report}"));
        assert_eq!(lines_found(&format!("paths: ['{path}']\nsyntax: [{item}]"), path, text).len(), 1, "{item}");
    }
}

#[test]
fn check_knows_which_languages_a_folder_holds() {
    let scratch = project(&[NO_ANY]);
    scratch.write("src/a.py", "");
    assert!(scratch.run(&["check"]).exits(1).screen().contains("not valid in Python"));
    scratch.write("src/a.ts", "");
    scratch.run(&["check"]).exits(0);
}

#[test]
fn a_broken_item_fails_verify_and_leaves_the_others_in_force() {
    let scratch = committed(("rule", "syntax: ['console.log(', debugger]"), "");
    scratch.run(&["verify"]).exits(2);
    assert!(Agent::new(&scratch).writes("src/a.ts", "debugger;\n").is_stopped());
}

#[test]
fn a_half_written_file_makes_no_phantom_match() {
    let cases = [
        (NO_LOG, "const a = \"never console.log(1)\n"),
        (NO_LOG, "const a = `\nconsole.log(1)\n"),
        (NO_LOG, "/* Never write\nconsole.log(1)\n"),
        (NO_LOG, "console.log(1)\n*/\n"),
        (NO_LOG, "export function f( {\n  // console.log(1)\n"),
        (NO_ANY, "/**\n * @param a: any\nfunction f(a: string) {}\n"),
        (CATCH_IT, "function f() {\n  try {\n    fetch(a);\n"),
    ];
    for (rule, text) in cases {
        let scratch = committed(rule, "a();\n");
        let agent = Agent::new(&scratch);
        let response = agent.writes("src/a.ts", text);
        assert!(!response.is_stopped() && !response.has("inforce found"), "{text}: {response:?}");
        assert_eq!(agent.sent_back(), None, "{text}");
        assert!(verified(&scratch).iter().all(|finding| finding.starts_with("file-unjudged")), "{text}");
    }
}

#[test]
fn repairing_a_file_does_not_make_its_old_matches_new() {
    let whole = "const a = `x`;\nfunction f(b: any) {\n  console.log(b);\n}\nconst c = `y`;\n";
    let halves = [whole.replacen("x`", "x", 1), whole.replace("any)", "any"), whole.replace("log(b)", "log(b")];
    for (rule, half) in [NO_LOG, NO_ANY].into_iter().flat_map(|rule| halves.iter().map(move |half| (rule, half))) {
        let scratch = committed(rule, whole);
        let agent = Agent::new(&scratch);
        for text in [half, whole] {
            let response = agent.writes("src/a.ts", text);
            assert!(!response.is_stopped() && !response.has("inforce found"), "{half}: {response:?}");
        }
        assert_eq!(agent.sent_back(), None);

        let scratch = committed(rule, half);
        scratch.write("src/a.ts", whole);
        assert_eq!(verified(&scratch), NOTHING, "{half}");
        scratch.write("src/a.ts", format!("{whole}console.log(b as any);\n"));
        assert_eq!(verified(&scratch), ["forbidden-line 6"], "{half}");
    }
}

#[test]
fn a_match_that_is_split_over_two_edits_is_caught_at_the_second() {
    let scratch = committed(CATCH_IT, "a();\n");
    let agent = Agent::new(&scratch);
    assert!(!agent.writes("src/a.ts", "function f() {\n  fetch(a);\n").is_stopped());
    assert!(agent.writes("src/a.ts", "function f() {\n  fetch(a);\n}\n").has("src/a.ts:2 would have `fetch(a)`"));
    assert!(agent.session.stop().to_string().contains("it has a syntax error"));
    assert!(!agent.writes("src/a.ts", "function f() { try {\n  fetch(a);\n} finally {} }\n").is_stopped());
}

#[test]
fn a_new_match_that_an_error_hid_is_caught_when_the_file_is_repaired() {
    let old = "console.log(0);\n";
    for (half, rest) in [("console.log(\n  a,\n", ");\n"), ("const a = `${console.log(1)\n", "}`;\n")] {
        let scratch = committed(NO_LOG, old);
        let agent = Agent::new(&scratch);
        agent.script(|| scratch.write("src/a.ts", format!("{old}{half}")));
        agent.script(|| scratch.write("src/a.ts", format!("// More.\n{old}{half}")));
        agent.script(|| scratch.write("src/a.ts", format!("{old}{half}{rest}")));
        assert!(agent.sent_back().is_some_and(|reason| !reason.contains("a.ts:1")), "{half}");
    }
}

#[test]
fn a_file_on_which_the_grammar_stumbles_is_still_judged() {
    let odd = "function odd() {\n  let a = 1 @ 2;\n}\n";
    for rule in [NO_LOG, NO_ANY, CATCH_IT] {
        let new = format!("{odd}function f(a: any) {{ console.log(fetch(a)); }}\n");
        for old in ["", odd] {
            let scratch = committed(rule, old);
            assert!(Agent::new(&scratch).writes("src/a.ts", &new).has("src/a.ts:4 would have"), "{rule:?}");
            scratch.write("src/a.ts", &new);
            assert_eq!(verified(&scratch), ["forbidden-line 4"]);
        }
    }
}

#[test]
fn an_edit_that_does_not_fit_is_judged_only_once_it_is_made() {
    let scratch = committed(NO_LOG, "const help = `\n  Do not write this:\n`;\n");
    let agent = Agent::new(&scratch);
    let edit = |old: &str| {
        let input = json!({ "file_path": scratch.path("src/a.ts"), "old_string": old, "new_string": "console.log(1)" });
        agent.starts("Edit", input)
    };
    let started = edit("Don't write this:");
    assert!(!started.before.is_stopped());
    scratch.write("src/a.ts", "const help = `\n`;\nconsole.log(1)\n");
    assert!(started.ends(0).has("src/a.ts:3"));
    assert!(agent.sent_back().unwrap().contains("src/a.ts:3"));
}

#[test]
fn a_file_over_a_limit_is_named_and_fails_verify() {
    let nested = |depth: usize| format!("fetch({}1{});\n", "[".repeat(depth), "]".repeat(depth));
    let large = format!("fetch(1); /*{}*/\n", " ".repeat(2 << 20));
    for (text, cause) in [(nested(50_000), "5,000 levels"), (large, "over 2 MiB")] {
        let scratch = committed(CATCH_IT, "");
        let response = Agent::new(&scratch).writes("src/a.ts", &text);
        assert!(!response.is_stopped() && response.has("did not check the syntax of src/a.ts") && response.has(cause));
        assert!(scratch.run(&["verify"]).exits(2).screen().contains(cause));
    }
    // Here ast-grep recurses once for each level.
    let keys = "syntax: [{kind: call_expression, has: {kind: number, stopBy: {kind: string}}}]";
    assert_eq!(lines_found(keys, "a.ts", &nested(4_900)), [1]);
}

#[test]
fn a_file_that_is_renamed_and_edited_keeps_its_old_matches() {
    let rule = ("rule", "syntax: [debugger, {kind: predefined_type, regex: '^any$'}]");
    let scratch = committed(rule, "debugger;\nfunction f(a: any) {\n  debugger;\n}\n");
    std::fs::remove_file(scratch.path("src/a.ts")).unwrap();
    scratch.write("src/b.tsx", "first();\ndebugger;\nfunction g(b: 1, a: any) {\n  more();\n  debugger;\n}\n");
    assert_eq!(verified(&scratch), NOTHING);
}

#[test]
fn show_and_export_name_the_items() {
    let scratch = project(&[("rule", "syntax: ['f($A)', {kind: identifier, regex: '^a$'}]\nallow: never")]);
    let items = "`f($A)` or `{kind: identifier, regex: '^a$'}`";
    let shown = scratch.run(&["show", "rule"]).exits(0).out;
    assert!(shown.contains("`{kind: identifier, regex: '^a$'}`") && shown.contains("No comment exempts"), "{shown}");
    scratch.run(&["export", "cursor"]).exits(0);
    assert!(super::support::tree(&scratch.root).values().any(|text| text.replace('\\', "").contains(items)));
}

#[test]
fn removing_an_item_is_a_weakening_and_rewording_one_is_not() {
    let scratch = committed(("rule", "syntax: ['f($A)', {kind: debugger_statement}]"), "");
    scratch.write(".inforce/rules/rule.md", "---\nsyntax: [{rule: {pattern: 'f($A)'}, id: a}]\n---\nText.\n");
    let report = scratch.run(&["verify", "--json"]).json();
    let messages = column(&report["findings"], "message");
    assert!(
        matches!(messages[..], [only] if only.contains("no longer forbids `{kind: debugger_statement}`")),
        "{report}"
    );
}
