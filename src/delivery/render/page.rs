//! Fills one reply with rules and notes, as far as its channel allows.

use super::frame::{CLOSING, Remarks, defused, label};
use crate::base::text;
use crate::delivery::host::event::Channel;
use crate::delivery::moment::Moment;
use crate::delivery::state::entry::Entry;
use crate::delivery::state::rank::Rank;
use crate::delivery::state::record::Sent;
use crate::rules::Rule;
use crate::rules::sections::Outline;

const OPENING: &str = "=== inforce: rules for this project. Follow them; where two conflict, the later one wins.";
/// A borrowed rule may come after the main ones, so there the order alone must not decide.
const OPENING_WITH_BORROWED: &str = "=== inforce: rules for this project. Follow them. A rule that is not marked as \
    borrowed is a main rule, wherever you have it from. Where two rules of one kind conflict, follow the later one.";
const ESCAPED: &str = " This host writes angle brackets as &lt; and &gt;; read them as the brackets.";
const NOTES: &str = "\n\n=== inforce notes ===";

/// This much room is reserved for the line that closes a code fence, in case a reply ends inside one.
const FENCE_ROOM: usize = 100;
/// Headings are held back until the text below them fits, unless they add up to more bytes than this.
const MAX_WAITING: usize = 1000;

#[derive(Debug, Default)]
pub struct Draft {
    /// The text is empty if nothing is pending or nothing fits.
    pub text: String,
    pub rules: Vec<Sent>,
    pub notes: usize,
    pub alerts: usize,
}

struct Page {
    text: String,
    channel: Channel,
    room: usize,
}

impl Page {
    fn has_room_for(&self, text: &str, spare: usize) -> bool {
        self.channel.measure(text) + spare <= self.room
    }

    fn push(&mut self, text: &str) {
        self.room = self.room.saturating_sub(self.channel.measure(text));
        self.text += text;
    }

    fn trim_end(&mut self) {
        let length = self.text.trim_end().len();
        self.room += self.channel.measure(&self.text[length..]);
        self.text.truncate(length);
    }
}

/// Drafts a reply with as many rules and notes as fit beside `lead`, in order. `earlier` counts the parts that were
/// already sent.
pub fn draft(pending: &[(&Rule, &Entry)], notes: &[String], channel: Channel, lead: &str, earlier: usize) -> Draft {
    let part = format!(" This is part {}; a higher part counts as later.", earlier + 1);
    let has_borrowed = pending.iter().any(|(_, entry)| entry.rank == Rank::Borrowed);
    let opening = if has_borrowed { OPENING_WITH_BORROWED } else { OPENING };
    let longest_frame = [lead, "\n\n", opening, ESCAPED, &part, " ===", CLOSING].concat();
    let room = channel.room().saturating_sub(channel.measure(&longest_frame));
    let mut page = Page { text: String::new(), channel, room };

    let mut draft = Draft::default();
    let mut is_full = false;
    for (rule, entry) in pending {
        let sent = write_rule(&mut page, rule, entry);
        is_full = sent.blocks < entry.pending.len();
        if sent.blocks > 0 {
            draft.rules.push(sent);
        }
        if is_full {
            break;
        }
    }
    if !is_full {
        draft.notes = write_notes(&mut page, notes);
    }
    if page.text.is_empty() {
        return draft;
    }

    draft.text += opening;
    if channel.escapes && page.text.contains(['<', '>']) {
        draft.text += ESCAPED;
    }
    if is_full || earlier > 0 {
        draft.text += &part;
    }
    draft.text.extend([" ===", &page.text, CLOSING]);
    draft
}

/// Writes the notes, and returns how many of them fitted.
fn write_notes(page: &mut Page, notes: &[String]) -> usize {
    for (written, note) in notes.iter().enumerate() {
        let heading = if written == 0 { NOTES } else { "" };
        let line = format!("{heading}\n{}", defused(note));
        if !page.has_room_for(&line, 0) {
            return written;
        }
        page.push(&line);
    }
    notes.len()
}

fn write_rule(page: &mut Page, rule: &Rule, entry: &Entry) -> Sent {
    let outline = Outline::new(&rule.text);
    let remarks = Remarks {
        extent: extent(entry, &outline),
        is_borrowed: entry.rank == Rank::Borrowed,
        checkout: entry.checkout.as_ref(),
    };
    // The label and headings wait here for their text, so that a reply never ends with one.
    let mut waiting = format!("\n\n{}\n", label(rule, &remarks));
    let mut shown_headings = Vec::new();
    let mut previous = None;
    let mut written = 0;
    for (index, at) in entry.pending.iter().enumerate() {
        let Some(block) = outline.blocks.get(*at) else { break };
        let follows_a_gap = previous != at.checked_sub(1);
        if follows_a_gap {
            if previous.is_some() {
                waiting += "\n";
            }
            waiting += &headings_above(&outline, *at, &mut shown_headings);
            if let Some(fence) = block.open_fence {
                waiting += &format!("{}\n", defused(fence));
            }
        }
        waiting += &defused(&block.shown());
        if block.is_heading {
            shown_headings.push(block.section);
        }
        previous = Some(*at);

        if !page.has_room_for(&waiting, FENCE_ROOM) {
            break;
        }
        let is_last = index + 1 == entry.pending.len();
        if !block.is_heading || is_last || waiting.len() > MAX_WAITING {
            page.push(&waiting);
            waiting.clear();
            written = index + 1;
        }
    }
    page.trim_end();

    let written = &entry.pending[..written];
    if let Some(last) = written.last() {
        close_fence(page, &outline, *last);
    }
    Sent {
        key: entry.key.clone(),
        id: entry.id.clone(),
        wording: entry.wording,
        moment: entry.moment,
        path: entry.path.clone(),
        blocks: written.len(),
        chars: written.iter().map(|at| outline.blocks[*at].text.chars().count()).sum(),
    }
}

fn extent(entry: &Entry, outline: &Outline<'_>) -> Option<&'static str> {
    let sendable = outline.blocks.iter().filter(|block| !block.is_comment()).count();
    if entry.pending.len() + entry.over.len() >= sendable {
        None
    } else if entry.moment == Moment::Edit {
        Some("changed: these paragraphs are new")
    } else {
        Some("the parts that you do not have yet")
    }
}

/// Closes a code fence that the last written block left open. That can happen because a long fence spans several
/// blocks.
fn close_fence(page: &mut Page, outline: &Outline<'_>, last: usize) {
    if let Some(fence) = outline.blocks.get(last + 1).and_then(|next| next.open_fence) {
        let marks: String = fence.trim().chars().take_while(|c| matches!(c, '`' | '~')).collect();
        page.push(&format!("\n{marks}"));
    }
}

/// Returns the headings above a block that this reply has not shown yet.
fn headings_above(outline: &Outline<'_>, block: usize, shown: &mut Vec<usize>) -> String {
    let mut headings = String::new();
    for at in outline.lineage(outline.blocks[block].section) {
        let section = &outline.sections[at];
        let is_the_block_itself = section.blocks.start == block;
        if section.level > 0 && !is_the_block_itself && !shown.contains(&at) {
            let title = defused(&text::shorten(outline.title(at), 100));
            headings += &format!("{} {title}\n\n", "#".repeat(section.level));
            shown.push(at);
        }
    }
    headings
}
