//! This module shortens a refusal for a host that cuts a denial after a few hundred characters.

use crate::base::text;
use crate::delivery::Channel;
use crate::rules::Rule;

/// A rule's file is named in at most this many characters, which leaves room for the cause.
const MAX_SOURCE: usize = 80;

/// Returns a message with the rules that it quotes, or a short form if the denial's channel would cut them.
pub fn fitted(lead: &str, quotes: &str, rule: Option<&Rule>, denial: Option<Channel>) -> String {
    let whole = format!("{lead}{quotes}");
    match denial {
        // Where a denial has no room at all, the next request carries its text.
        Some(channel) if channel.room() > 0 && channel.measure(&whole) > channel.room() => short(lead, rule, channel),
        _ => whole,
    }
}

/// The message is followed by the first rule's text if that fits, and else by its file.
fn short(lead: &str, rule: Option<&Rule>, channel: Channel) -> String {
    let fits = |message: &str| channel.measure(message) <= channel.room();
    // The lines after the first list further findings, which the next attempt will run into.
    let lead = lead.lines().next().unwrap_or_default().trim_end_matches(" Also:");
    let Some(rule) = rule else { return cut_to_fit(lead, "", fits) };
    let with_text = format!("{lead} The rule: {}", text::one_line(&rule.text));
    if fits(&with_text) {
        return with_text;
    }
    // The file would show the model the rule's examples too.
    if rule.examples().is_some() {
        let id = text::shell_word(&text::shorten(&text::one_line(&rule.id), MAX_SOURCE));
        return cut_to_fit(lead, &format!(" Run `inforce show {id}`"), fits);
    }
    let source = text::shorten(&text::one_line(&rule.origin.source), MAX_SOURCE);
    cut_to_fit(lead, &format!(" The rule is in {source}"), fits)
}

/// Shortens the first sentence, which names a path or a command of any length, and keeps the advice after it.
fn cut_to_fit(lead: &str, ending: &str, fits: impl Fn(&str) -> bool) -> String {
    /// With fewer characters than this, the first sentence would not say what was refused.
    const MIN_CAUSE: usize = 70;

    let (cause, advice) = lead.split_at(lead.find(". ").unwrap_or(lead.len()));
    let length = cause.chars().count();
    let with_advice = (MIN_CAUSE.min(length)..=length).rev().map(|most| (most, advice));
    let without_advice = (1..=length).rev().map(|most| (most, "."));
    let mut messages = with_advice
        .chain(without_advice)
        .map(|(most, advice)| format!("{}{advice}{ending}", text::shorten(cause, most)));
    messages.find(|message| fits(message)).unwrap_or_else(|| lead.to_owned())
}
