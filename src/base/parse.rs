//! This module parses our settings files and those of the hosts. An error names the line.

use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;
use toml_edit::Document;

use super::{Error, Result, conflict, files, text};

/// Returns the options for plain JSON. With `comments`, they also allow the comments and trailing commas of JSONC.
pub fn json_options(comments: bool) -> ParseOptions {
    ParseOptions {
        allow_comments: comments,
        allow_trailing_commas: comments,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

pub fn json_error(error: &jsonc_parser::errors::ParseError) -> Error {
    Error::new(format!("the file is not valid JSON: {}", error.kind()))
        .at_line(error.line_display())
        .help("correct that line")
}

pub fn jsonc(source: &str) -> Result<Value> {
    jsonc_parser::parse_to_serde_value(source, &json_options(true)).map_err(|error| json_error(&error))
}

pub fn toml(source: &str) -> Result<Document<String>> {
    Document::parse(source.to_owned()).map_err(|error| {
        if let Some(conflict) = conflict::find(source) {
            return Error::new("the file holds the markers of a merge conflict")
                .at_line(conflict.line)
                .help("resolve the conflict");
        }
        let line = text::line_at(source, error.span().map_or(0, |span| span.start));
        let help = source.lines().nth(line - 1).and_then(look_alike).unwrap_or("correct that line");
        Error::new(format!("the file is not valid TOML: {}", text::one_line(error.message()))).at_line(line).help(help)
    })
}

/// Returns advice for a line with look-alike characters, such as curly quotes pasted from a web page.
fn look_alike(line: &str) -> Option<&'static str> {
    line.chars().find_map(|c| match c {
        '“' | '”' | '‘' | '’' => Some("replace the curly quotes on that line with straight ones"),
        '\u{a0}' | '\u{200b}' | '\u{202f}' | '\u{3000}' => {
            Some("retype the spaces on that line: one is not a plain space")
        }
        _ => None,
    })
}

/// Reads a host's JSON or TOML settings. A file that is absent or broken sets nothing.
pub fn settings(path: &Path) -> Value {
    let Ok(Some(source)) = files::read_text(path) else { return Value::Null };
    if path.extension().is_some_and(|ending| ending == "toml") {
        toml_edit::de::from_str(&source).unwrap_or_default()
    } else {
        jsonc(&source).unwrap_or_default()
    }
}

/// Reads a setting that is one string or a list of strings.
pub fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
