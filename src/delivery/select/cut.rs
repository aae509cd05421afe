//! This module chooses where to cut a rule that does not fit, so that what is sent makes sense without the rest.
//!
//! Each `blocks` argument lists blocks of the outline by their index, in order.

use crate::rules::sections::{Block, Outline};

/// A line in bold that is no longer than this serves as a heading.
const MAX_BOLD_HEADING: usize = 120;

pub fn size(outline: &Outline<'_>, blocks: &[usize]) -> usize {
    blocks.iter().map(|block| outline.blocks[*block].text.chars().count()).sum()
}

/// Returns how many of the blocks to send when `left` characters remain. `budget` is the whole budget.
pub fn fitting(outline: &Outline<'_>, blocks: &[usize], left: usize, budget: usize) -> usize {
    let mut spent = 0;
    let fits = |block: &&usize| {
        spent += size(outline, &[**block]);
        spent <= left
    };
    let most = blocks.iter().take_while(fits).count();
    let Some(first_over) = blocks.get(most) else { return most };

    let section = &outline.sections[outline.blocks[*first_over].section].blocks;
    let start = blocks.partition_point(|block| *block < section.start);
    let end = blocks.partition_point(|block| *block < section.end);
    let between_sections = without_loose_ends(outline, blocks, start);
    // A section stays whole, unless it exceeds the whole budget or nothing of the rule would be sent.
    let could_fit = size(outline, &blocks[start..end]) <= budget;
    if between_sections > 0 && could_fit { between_sections } else { without_loose_ends(outline, blocks, most) }
}

/// Moves a cut back to where no heading or lead-in is left without its text.
fn without_loose_ends(outline: &Outline<'_>, blocks: &[usize], mut count: usize) -> usize {
    while count > 0 && leads_in(outline, blocks[count - 1]) {
        count -= 1;
    }
    count
}

/// Checks whether a block only makes sense together with the next one.
fn leads_in(outline: &Outline<'_>, at: usize) -> bool {
    let block = &outline.blocks[at];
    let text = block.text.trim();
    let is_bold_heading = text.len() <= MAX_BOLD_HEADING && text.starts_with("**") && text.ends_with("**");
    let is_divider = text.chars().all(|c| "-*_ ".contains(c));
    let ends_in_colon = text.trim_end_matches(['*', '_']).ends_with([':', '：']);
    let next = outline.blocks[at + 1..].iter().find(|next| !next.is_comment());
    let introduces = !is_listing(block) && next.is_some_and(is_listing);
    block.is_heading || is_bold_heading || is_divider || ends_in_colon || introduces
}

/// Checks whether a block is a list item, a table or a code fence.
fn is_listing(block: &Block<'_>) -> bool {
    let text = block.text.trim_start();
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered =
        after_number.len() < text.len() && (after_number.starts_with(". ") || after_number.starts_with(") "));
    let marks = ["- ", "* ", "+ ", "|", "```", "~~~"];
    is_numbered || block.open_fence.is_some() || marks.iter().any(|mark| text.starts_with(mark))
}

/// Removes each heading that has only subsections below it, if none of those subsections is sent.
pub fn drop_empty_headings(outline: &Outline<'_>, blocks: &mut Vec<usize>) {
    let mut has_subsections = vec![false; outline.sections.len()];
    for parent in outline.sections.iter().filter_map(|section| section.parent) {
        has_subsections[parent] = true;
    }
    let is_bare = |section: usize| has_subsections[section] && !outline.has_body(section);
    let mut is_needed = vec![false; outline.sections.len()];
    let mut sections: Vec<usize> = blocks.iter().map(|block| outline.blocks[*block].section).collect();
    sections.dedup();
    for section in sections.into_iter().filter(|section| !is_bare(*section)) {
        for above in outline.lineage(section) {
            is_needed[above] = true;
        }
    }
    blocks.retain(|block| is_needed[outline.blocks[*block].section]);
}
