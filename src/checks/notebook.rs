//! This module extracts the source lines of a Jupyter notebook's cells, which the file holds as JSON strings.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use crate::base::parse;
use crate::repo::RepoPath;

pub fn is_notebook(path: &RepoPath) -> bool {
    path.name().ends_with(".ipynb")
}

/// Returns the cells' source, or `None` if the text is not a notebook. Outputs and metadata are left out.
///
/// Jupyter saves each source line on its own line of the file. We insert blank lines so that each keeps that line
/// number.
pub fn source(json: &str) -> Option<String> {
    let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &parse::json_options(false)).ok()?;
    let cells = parsed.value.as_ref()?.as_object()?.get_array("cells")?;
    let mut source = String::new();
    let mut lines_written = 0;
    let mut lines_above = 0;
    let mut counted_to = 0;
    for string in cells.elements.iter().filter_map(Value::as_object).flat_map(strings_of) {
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
