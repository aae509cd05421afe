//! Every word that we put in front of a model.
//!
//! The frame uses no angle brackets, because two hosts escape them. Each reply stands alone, because
//! a host may run several hook entries at once and take their replies in any order.

use super::{Channel, Entry, Moment, Sent};
use crate::base::{Error, text};
use crate::rules::formats::plain;
use crate::rules::sections::Outline;
use crate::rules::{Guard, Layer, Rule};

/// Starts every line of the frame. [`defused`] keeps it out of all other text.
pub const MARK: &str = "=== inforce";
pub const HOLD: &str = "inforce held this call once, so that you see the project's rules for it first. Nothing was run or changed. \
    Read the rules, then make the call again, adjusted if they require it.";

const OPENING: &str = "=== inforce: rules for this project. Follow them; where two conflict, the later one wins.";
const ESCAPED: &str = " This host writes angle brackets as &lt; and &gt;; read them as the brackets.";
const NOTES: &str = "\n\n=== inforce notes ===";
const CLOSING: &str = "\n\n=== inforce end ===";
const WITHDRAWN: &str = "- No longer applies";

/// The tags in which hosts wrap a hook's text.
const HOST_TAGS: [&str; 4] = ["system-reminder", "system_reminder", "hook_result", "hook_context"];

#[derive(Debug, Default)]
pub struct Draft {
    /// Empty if nothing is owed, or nothing fits.
    pub text: String,
    pub rules: Vec<Sent>,
    pub notes: usize,
}

struct Page {
    text: String,
    channel: Channel,
    room: usize,
}

impl Page {
    fn fits(&self, text: &str) -> bool {
        self.channel.measure(text) <= self.room
    }

    fn push(&mut self, text: &str) {
        self.room = self.room.saturating_sub(self.channel.measure(text));
        self.text += text;
    }
}

/// As much as fits beside `lead`, in order. `earlier` counts the parts that went before.
pub fn draft<'a>(
    owed: impl Iterator<Item = (&'a Rule, &'a Entry)>,
    notes: &[String],
    channel: Channel,
    lead: &str,
    earlier: usize,
) -> Draft {
    let part = format!(" This is part {}; a higher part counts as later.", earlier + 1);
    let frame = [lead, "\n\n", OPENING, ESCAPED, &part, " ===", CLOSING].concat();
    let mut page = Page { text: String::new(), channel, room: channel.room().saturating_sub(channel.measure(&frame)) };
    let mut draft = Draft::default();
    let mut is_cut = false;
    for (rule, entry) in owed {
        let sent = write_rule(&mut page, rule, entry);
        is_cut = sent.blocks < entry.owed.len();
        draft.rules.extend((sent.blocks > 0).then_some(sent));
        if is_cut {
            break;
        }
    }
    for note in notes.iter().take_while(|_| !is_cut) {
        let line = format!("{}\n{}", if draft.notes == 0 { NOTES } else { "" }, defused(note));
        if !page.fits(&line) {
            break;
        }
        page.push(&line);
        draft.notes += 1;
    }
    if !page.text.is_empty() {
        let escaped = if channel.escapes && page.text.contains(['<', '>']) { ESCAPED } else { "" };
        let part = if is_cut || earlier > 0 { &part } else { "" };
        draft.text = [OPENING, escaped, part, " ===", &page.text, CLOSING].concat();
    }
    draft
}

fn write_rule(page: &mut Page, rule: &Rule, entry: &Entry) -> Sent {
    let outline = Outline::new(&rule.text);
    let is_whole = entry.owed.len() + entry.over.len() == outline.blocks.len();
    let extent = match entry.moment {
        _ if is_whole => None,
        Moment::Edit => Some("changed: these paragraphs are new"),
        _ => Some("the parts that you do not have yet"),
    };
    let (key, id, path) = (entry.key.clone(), entry.id.clone(), entry.path.clone());
    let mut sent = Sent { key, id, wording: entry.wording, moment: entry.moment, path, blocks: 0, chars: 0 };
    // Headings wait here, so that a part never ends with one.
    let mut waiting = format!("\n\n{}\n", label(rule, extent));
    let (mut shown, mut previous) = (Vec::new(), None);
    let (mut body, mut room) = (String::new(), page.room);
    for (done, at) in entry.owed.iter().enumerate() {
        let Some(block) = outline.blocks.get(*at) else { break };
        if previous != at.checked_sub(1) {
            waiting += if previous.is_some() { "\n" } else { "" };
            waiting += &headings_above(&outline, *at, &mut shown);
            waiting.extend(block.open_fence.map(|fence| format!("{}\n", defused(fence))));
        }
        waiting += &defused(block.text);
        shown.extend(block.is_heading.then_some(block.section));
        previous = Some(*at);
        // A part that ends inside a fence closes it.
        let size = page.channel.measure(&waiting);
        if size + 100 > room {
            break;
        }
        if !block.is_heading || done + 1 == entry.owed.len() || waiting.len() > 1000 {
            room -= size;
            body += &std::mem::take(&mut waiting);
            sent.blocks = done + 1;
        }
    }
    let next = sent.blocks.checked_sub(1).and_then(|last| outline.blocks.get(entry.owed[last] + 1));
    let fence = next
        .and_then(|block| block.open_fence)
        .map(|fence| fence.trim().chars().take_while(|c| matches!(c, '`' | '~')));
    page.push(body.trim_end());
    page.push(&fence.map(|marks| format!("\n{}", marks.collect::<String>())).unwrap_or_default());
    sent.chars = entry.owed[..sent.blocks].iter().map(|at| outline.blocks[*at].text.chars().count()).sum();
    sent
}

/// The headings that a block stands under and that this part has not shown.
fn headings_above(outline: &Outline<'_>, block: usize, shown: &mut Vec<usize>) -> String {
    let mut headings = String::new();
    for section in outline.lineage(outline.blocks[block].section) {
        let about = &outline.sections[section];
        if about.level > 0 && about.blocks.start != block && !shown.contains(&section) {
            headings +=
                &format!("{} {}\n\n", "#".repeat(about.level), defused(&text::shorten(outline.title(section), 100)));
            shown.push(section);
        }
    }
    headings
}

fn label(rule: &Rule, extent: Option<&str>) -> String {
    let origin = &rule.origin;
    if origin.format.is(&plain::BRIEF) {
        let extent = extent.map(|extent| format!("; {extent}")).unwrap_or_default();
        return format!("{MARK} review {} ({}{extent}) ===", rule.id, brief(&origin.source, 300));
    }
    let is_named = origin.source != rule.id;
    let details = [
        Some(origin.layer.name().to_owned()),
        is_named.then(|| brief(&origin.source, 150)),
        Some(scope(rule)),
        rule.importers.last().map(|importer| format!("imported by {}", brief(&importer.source, 100))),
        origin.format.owner.map(|owner| format!("written for {owner}")),
        (origin.format.has_ids && origin.layer == Layer::Nested)
            .then(|| "replaces any broader rule of this id there".to_owned()),
        rule.is_final.then(|| "final: no later rule overrides it".to_owned()),
        extent.map(str::to_owned),
    ];
    format!(
        "{MARK} rule: {} ({}) ===",
        brief(&rule.id, 200),
        details.into_iter().flatten().collect::<Vec<_>>().join("; ")
    )
}

fn scope(rule: &Rule) -> String {
    let paths = rule.scope.paths();
    if paths.is_empty() { "always".to_owned() } else { format!("for {}", brief(&paths.join(", "), 300)) }
}

/// A name or a description, made fit for one line of the frame.
fn brief(name: &str, most: usize) -> String {
    defused(&text::shorten(&text::printable(&text::one_line(name)), most)).replace("===", "=\\==")
}

/// Text that can neither close a host's wrapper nor pass for a line of our frame.
pub fn defused(text: &str) -> String {
    if !text.contains("==") && !text.contains("</") {
        return text.to_owned();
    }
    let opens = |rest: &str, word: &str| {
        rest.trim_start_matches([' ', '\t']).get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        safe.push(c);
        let forges = text[at..].strip_prefix("===").is_some_and(|rest| opens(rest, "inforce"));
        let closes = text[at..].strip_prefix("</").is_some_and(|rest| HOST_TAGS.iter().any(|tag| opens(rest, tag)));
        safe.extend((forges || closes).then_some('\\'));
    }
    safe
}

/// A guard's text, as the reason for a refusal.
pub fn quoted(rule: &Rule, body: &str) -> String {
    format!("\n\n{}\n{}{CLOSING}", label(rule, None), defused(body))
}

fn show(rule: &Rule) -> String {
    format!("`inforce show {}`", text::shell_word(&brief(&rule.id, 500)))
}

pub fn over_budget(rule: &Rule, is_partly_there: bool) -> String {
    format!(
        "- In force but over the budget, so {} sent: {}",
        if is_partly_there { "not all" } else { "not" },
        show(rule)
    )
}

pub fn withdrawn(id: &str, paragraph: Option<&str>) -> String {
    match paragraph {
        Some(paragraph) => format!("{WITHDRAWN}, in {}: \"{}\"", brief(id, 200), brief(paragraph, 300)),
        None => format!("{WITHDRAWN}: all of {}", brief(id, 200)),
    }
}

pub fn is_withdrawal(note: &str) -> bool {
    note.starts_with(WITHDRAWN)
}

pub fn rescoped(rule: &Rule) -> String {
    format!("- {} now applies {}", brief(&rule.id, 200), scope(rule))
}

pub fn decision(rule: &Rule, in_full: bool) -> String {
    let guard = match rule.guard {
        Some(Guard::Deny) => ", where writes are refused",
        Some(Guard::Ask) => ", where a person decides on writes",
        None => "",
    };
    let summary = if in_full { format!(": {}", brief(&rule.summary(), 300)) } else { String::new() };
    format!("- Decision {} {}{guard}{summary}", brief(&rule.id, 200), scope(rule))
}

pub fn offer(rule: &Rule, in_full: bool) -> String {
    let how = rule
        .origin
        .path
        .as_ref()
        .map_or_else(|| format!("run {}", show(rule)), |path| format!("read {}", brief(path.as_str(), 500)));
    let what = rule.skill_name().map_or_else(|| "On demand".to_owned(), |name| format!("Skill {}", brief(name, 100)));
    let summary =
        rule.description.as_ref().filter(|_| in_full).map(|description| format!(": {}", brief(description, 300)));
    format!("- {what} (when it is relevant, {how}){}", summary.unwrap_or_default())
}

pub fn more(count: usize) -> String {
    format!("- And {} more: `inforce list` names them, `inforce search WORDS` finds one", text::grouped(count))
}

pub fn fault(error: &Error) -> String {
    format!("- Some rules are missing; tell the user: {}", brief(&error.to_string(), 600))
}
