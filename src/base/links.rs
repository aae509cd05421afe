//! Finds the links in Markdown whose paths are relative to the file that holds them.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

/// Returns the range of the path in each relative link, image and link definition, in order. A range leaves out the
/// angle brackets around a path, and a `#fragment` or `?query` after it.
pub fn relative(text: &str) -> Vec<Range<usize>> {
    // A hook calls this for every rule that it sends, and most rules have no link.
    if !text.contains("](") && !text.contains("]:") {
        return Vec::new();
    }
    let mut paths: Vec<Range<usize>> =
        destination_starts(text).into_iter().filter_map(|start| relative_path_at(text, start)).collect();
    paths.sort_by_key(|path| path.start);
    paths
}

/// Returns the offsets just after each `](` of a link and each `]:` of a definition.
fn destination_starts(text: &str) -> Vec<usize> {
    let parser = Parser::new(text);
    let mut starts = Vec::new();
    for (_, definition) in parser.reference_definitions().iter() {
        starts.extend(after("]:", text, definition.span.clone()));
    }

    // A link's own text may hold `](`, so the search starts where that text ends.
    let mut text_end = 0;
    let mut open_links = Vec::new();
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. }) => {
                open_links.push(link_type);
                text_end = range.start;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if open_links.pop() == Some(LinkType::Inline) {
                    starts.extend(after("](", text, text_end.min(range.end)..range.end));
                }
                text_end = range.end;
            }
            _ => text_end = range.end,
        }
    }
    starts
}

fn after(sign: &str, text: &str, within: Range<usize>) -> Option<usize> {
    let found = text[within.clone()].find(sign)?;
    Some(within.start + found + sign.len())
}

fn relative_path_at(text: &str, start: usize) -> Option<Range<usize>> {
    let written = text[start..].trim_start();
    let (rest, length) = match written.strip_prefix('<') {
        Some(inside) => (inside, inside.find('>')?),
        None => (written, bare_length(written)),
    };
    let path = rest[..length].split(['#', '?']).next().unwrap_or_default();
    let has_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
    if path.is_empty() || path.starts_with(['/', '~']) || has_scheme {
        return None;
    }
    let start = text.len() - rest.len();
    Some(start..start + path.len())
}

/// A destination without angle brackets ends at white space, or at a `)` that it did not open.
fn bare_length(written: &str) -> usize {
    let mut depth = 0;
    let mut is_escaped = false;
    for (at, character) in written.char_indices() {
        match character {
            _ if character.is_whitespace() => return at,
            _ if is_escaped => {}
            '(' => depth += 1,
            ')' if depth == 0 => return at,
            ')' => depth -= 1,
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    written.len()
}

#[cfg(test)]
mod tests {
    fn paths(text: &str) -> Vec<&str> {
        super::relative(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn every_way_to_write_a_relative_link_is_found() {
        let text = "[a](a.md) ![b](../b.png \"Title\") [c](<c d.md#top>) [`](x)`](e(1).md?raw) [![f](f.svg)](g/)\n\
            [](h.md) [i][ref]\n\n[ref]: ./i.md 'Title'\n";
        assert_eq!(paths(text), ["a.md", "../b.png", "c d.md", "e(1).md", "f.svg", "g/", "h.md", "./i.md"]);
    }

    #[test]
    fn addresses_anchors_and_code_are_not_relative_links() {
        let text = "[a](https://example.org/a) [b](#top) [c](/docs/c.md) [d](mailto:d@example.org) [e]() `[f](f.md)`\n\n\
            ```\n[g](g.md)\n```\n";
        assert_eq!(paths(text), [""; 0]);
    }
}
