//! This module extracts the source lines of a Jupyter notebook's cells, which the file holds as JSON strings.

use std::sync::LazyLock;

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use regex::{Captures, Regex};

use crate::base::parse;
use crate::base::surrogates::without_lone_surrogates;
use crate::repo::RepoPath;

pub fn is_notebook(path: &RepoPath) -> bool {
    path.name().ends_with(".ipynb")
}

/// Returns the cells' source, or `None` if the text is not a notebook. Outputs and metadata are left out.
///
/// Jupyter saves each source line on its own line of the file. We insert blank lines so that each keeps that line
/// number.
pub fn source(json: &str) -> Option<String> {
    source_of_valid(json).or_else(|| source_of_valid(&repaired(json)))
}

/// Returns the text that checks read in a notebook's file.
///
/// If the file is damaged, as by a merge conflict, we cannot tell sources from outputs. So we decode every line that is
/// a JSON string.
pub fn checked_text(text: String) -> String {
    let decoded = |line: &str| match serde_json::from_str::<String>(line.trim().trim_end_matches(',')) {
        Ok(string) => string.trim_end_matches('\n').replace('\n', " ") + "\n",
        Err(_) => format!("{line}\n"),
    };
    match source(&text) {
        Some(source) => source,
        None if text.contains("\"cell_type\"") => text.lines().map(decoded).collect(),
        None => text,
    }
}

/// Returns the notebook with a new source in one cell, or `None` if there is no such cell. Hosts call a cell without
/// an id by its index, as in `cell-0`.
pub fn with_cell(json: &str, id: &str, new_source: &str) -> Option<String> {
    let json = repaired(json);
    let cells = cells_of(&json)?;
    let cells: Vec<&Object<'_>> = cells.iter().filter_map(Value::as_object).collect();
    let named = cells.iter().find(|cell| cell.get_string("id").is_some_and(|own| own.value == id));
    let cell = named.or_else(|| cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?))?;
    let old = &cell.get("source")?.value;
    Some(format!("{}{}{}", &json[..old.start()], serde_json::Value::from(new_source), &json[old.end()..]))
}

/// Replaces what Python writes but JSON does not allow: `NaN`, `Infinity` and half of a surrogate pair.
fn repaired(json: &str) -> String {
    static TOKENS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|Infinity"#).expect("the expression is valid"));
    let token = |found: &Captures<'_>| match &found[0] {
        "NaN" | "Infinity" => "0".to_owned(),
        string => without_lone_surrogates(string),
    };
    TOKENS.replace_all(json, token).into_owned()
}

fn cells_of(json: &str) -> Option<Vec<Value<'_>>> {
    let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &parse::json_options(false)).ok()?;
    let Value::Object(mut notebook) = parsed.value? else { return None };
    Some(notebook.take_array("cells")?.elements)
}

fn source_of_valid(json: &str) -> Option<String> {
    let cells = cells_of(json)?;
    let mut source = String::new();
    let mut lines_written = 0;
    let mut lines_above = 0;
    let mut counted_to = 0;
    for string in cells.iter().filter_map(Value::as_object).flat_map(strings_of) {
        let Some(text) = string.as_string_lit() else { continue };
        lines_above += json.get(counted_to..string.start())?.matches('\n').count();
        counted_to = string.start();
        while lines_written < lines_above {
            source.push('\n');
            lines_written += 1;
        }
        for line in text.value.lines() {
            source += line;
            source.push('\n');
            lines_written += 1;
        }
    }
    Some(source)
}

/// A cell's source is one string or a list of them.
fn strings_of<'a, 'text>(cell: &'a Object<'text>) -> &'a [Value<'text>] {
    match cell.get("source").map(|property| &property.value) {
        Some(Value::Array(lines)) => &lines.elements,
        Some(whole) => std::slice::from_ref(whole),
        None => &[],
    }
}
