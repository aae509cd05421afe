//! This module provides the layout and style of the HTML pages that we write. A page needs no other file and no
//! network.

mod pieces;

use std::path::Path;

pub use self::pieces::{escaped, key, number_cell, parts, prose};
use super::{Error, Result, files, text};

/// This policy stops the browser from fetching anything, whatever the page contains.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub struct Page<'a> {
    /// The title is plain text.
    pub title: &'a str,
    /// The body is HTML.
    pub body: &'a str,
    /// The footer is HTML.
    pub footer: &'a str,
    /// Set this if the page has a table of the class `sortable`, so that the sorting script is included.
    pub sorts: bool,
}

impl Page<'_> {
    pub fn html(&self) -> String {
        let Self { body, footer, .. } = self;
        let title = escaped(self.title);
        let style = include_str!("page.css");
        let script = if self.sorts { concat!("<script>\n", include_str!("sort.js"), "</script>\n") } else { "" };
        format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>
{style}</style>
<h1>{title}</h1>
{body}
<footer>{footer}</footer>
{script}</html>
"#
        )
    }
}

/// Writes a page to a file that is new, empty or an earlier page of ours. Any other file belongs to the user, and is an
/// error.
pub fn write(file: &Path, html: &str) -> Result<()> {
    // Every page of every version starts with the same lines, up to its title.
    let opening = html.split_inclusive("<title>").next().unwrap_or_default();
    let is_ours = match files::read(file, u64::MAX) {
        Ok(old) => old.is_empty() || text::decode(old).is_ok_and(|old| old.starts_with(opening)),
        Err(cause) if files::is_absent(&cause) => true,
        Err(cause) => return Err(Error::io("write the page", file, &cause)),
    };
    if !is_ours {
        let error = Error::new("this file exists, and is not a page that inforce wrote").in_file(file);
        return Err(error.help("name another file, or delete this one first"));
    }
    files::write_atomically(file, html)
}
