//! Checks that the list of codes in `docs/reference/diagnostics.md` matches the enum that it is generated from.

use std::fs;
use std::path::Path;

use inforce::testing::rules::Code;

const PAGE: &str = "docs/reference/diagnostics.md";
const START: &str = "<!-- Generated from src/rules/code.rs. Do not edit until the end mark. -->\n";
const END: &str = "<!-- End of the generated part. -->\n";

fn generated_part() -> String {
    let mut text = String::new();
    for codes in Code::ALL.chunk_by(|one, next| one.explanation().topic == next.explanation().topic) {
        text += &format!("\n## {}\n\n", codes[0].explanation().topic);
        text += "| Code | Severity | Meaning | What to do |\n|---|---|---|---|\n";
        for code in codes {
            let explanation = code.explanation();
            let cells = [explanation.severity, explanation.description, explanation.fix];
            text += &format!("| `{code}` | {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        }
    }
    text + "\n"
}

#[test]
fn the_page_lists_every_code_as_the_enum_explains_it() {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(PAGE);
    let page = fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
    let (before, rest) = page.split_once(START).expect("the page has lost its start mark");
    let (_, after) = rest.split_once(END).expect("the page has lost its end mark");
    let current = [before, START, &generated_part(), END, after].concat();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&file, current).unwrap();
        return;
    }
    assert!(
        page == current,
        "{PAGE} is out of date. Regenerate it with `UPDATE_DOCS=1 cargo test --test docs diagnostics`."
    );
}

#[test]
fn each_variant_is_named_after_its_code() {
    for code in Code::ALL {
        assert_eq!(format!("{code:?}").to_lowercase(), code.name().replace('-', ""));
    }
}
