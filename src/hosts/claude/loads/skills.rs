//! Works out which skills Claude Code 2.1 lists without their descriptions because it runs out of room.

use crate::hosts::Place;
use crate::hosts::claude::about::ABOUT;
use crate::hosts::claude::settings::settings;
use crate::hosts::shared::loads;
use crate::rules::Rule;

/// The list gets this many characters for each 1% of the context window. The large window is the default model's
/// million tokens, and the small one is 200,000.
const ROOM_IN_LARGE_WINDOW: f64 = 30_000.0;
const ROOM_IN_SMALL_WINDOW: f64 = 8_000.0;
/// The host's built-in skills come first. They measured 6,450 characters, and an account may add a few more.
const BUILT_IN: usize = 7_000;
const MAX_DESCRIPTION: usize = 1536;

/// Returns the skills whose descriptions do not fit. The host lists every name, and then adds each description in order
/// if it still fits.
pub fn undescribed(place: Place<'_>, skills: &[&Rule]) -> Vec<String> {
    let users_folder = Vec::from_iter((ABOUT.home)(place.user).map(|home| home.join("skills")));
    let listed = loads::listed_skills(&users_folder, skills);
    let names: usize = listed.iter().map(|skill| "- \n".len() + skill.name.len()).sum();
    let mut left = room(place).saturating_sub(BUILT_IN + names);
    let mut undescribed = Vec::new();
    for skill in listed {
        match left.checked_sub(": ".len() + skill.description.min(MAX_DESCRIPTION)) {
            Some(rest) => left = rest,
            None => undescribed.push(skill.name),
        }
    }
    undescribed
}

fn room(place: Place<'_>) -> usize {
    let variable = |name: &str| place.user.variable(name)?.into_string().ok();
    if let Some(characters) = variable("SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|number| number.parse().ok()) {
        return characters;
    }
    let settings = settings(place);
    let setting = |key: &str| settings.iter().rev().map(|(_, content)| &content[key]).find(|value| !value.is_null());
    let model = variable("ANTHROPIC_MODEL").or_else(|| Some(setting("model")?.as_str()?.to_owned()));
    let has_small_window =
        model.is_some_and(|model| (model.contains("-3") || model.contains("-4")) && !model.ends_with("[1m]"));
    let per_hundredth = if has_small_window { ROOM_IN_SMALL_WINDOW } else { ROOM_IN_LARGE_WINDOW };
    let fraction = setting("skillListingBudgetFraction").and_then(|value| value.as_f64()).unwrap_or(0.01);
    (per_hundredth * fraction * 100.0).round() as usize
}
