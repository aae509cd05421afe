//! Our pages share these pieces of HTML.

use crate::base::text::{self, grouped};

/// Converts one of our messages to HTML, with the text between backticks as code.
pub fn prose(message: &str) -> String {
    let mut html = String::new();
    for (at, part) in escaped(message).split('`').enumerate() {
        if at % 2 == 1 {
            html += &format!("<code>{part}</code>");
        } else {
            html += part;
        }
    }
    html
}

pub fn number_cell(value: u64, shown: &str) -> String {
    let class = if value == 0 { "number faint" } else { "number" };
    format!("<td class=\"{class}\" data-value=\"{value}\">{shown}</td>")
}

/// Returns the coloured parts of a bar or a column. `full` is the value that fills it.
pub fn parts<const N: usize>(key: [(&str, &str); N], values: [usize; N], side: &str, full: usize) -> String {
    let mut html = String::new();
    for ((class, what), value) in key.into_iter().zip(values) {
        if value > 0 {
            let percent = value as f64 * 100.0 / full as f64;
            html += &format!(
                "<i class=\"{class}\" style=\"{side}:{percent:.1}%\" title=\"{} {what}\"></i>",
                grouped(value)
            );
        }
    }
    html
}

pub fn key(parts: &[(&str, &str)]) -> String {
    let items: String =
        parts.iter().map(|(class, what)| format!("<span><i class=\"{class}\"></i>{what}</span>")).collect();
    format!("<p class=\"key\">{items}</p>\n")
}

/// Escapes text for use in an element, or in an attribute between double quotes.
pub fn escaped(words: &str) -> String {
    text::printable(words).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
