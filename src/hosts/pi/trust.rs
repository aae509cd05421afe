//! Works out whether Pi trusts a project. Only then does it load the project's extensions and skills.

use super::about::ABOUT;
use crate::base::parse;
use crate::hosts::Place;

/// Returns the trust decision for the nearest folder that has one, or else the user's default.
pub fn is_trusted(place: Place<'_>) -> bool {
    let Some(home) = (ABOUT.home)(place.user) else { return false };
    let decisions = parse::settings(&home.join("trust.json"));
    let start = place.project.start_folder();
    let nearest = start.ancestors().find_map(|folder| decisions[folder.to_str()?].as_bool());
    nearest.unwrap_or_else(|| parse::settings(&home.join("settings.json"))["defaultProjectTrust"] == "always")
}
