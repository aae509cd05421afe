//! Records what a worker is told, before it starts. The snapshot holds every text, so it stays valid after the rules
//! change.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::review::Reviewed;
use crate::base::digest;
use crate::delivery::{self, By};
use crate::hook::preview::Preview;
use crate::hosts::{Host, Place, version};
use crate::query::Site;
use crate::rules::formats::plain;
use crate::rules::{Layer, Mode, Rule, When};
use crate::stack::{self, Stack};

/// The snapshot's format has this version.
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    pub created: String,
    pub inforce_version: String,
    pub host: String,
    pub host_version: Option<String>,
    pub root: PathBuf,
    /// This names the selected project layer. If there are several, it is the last.
    pub project: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<String>,
    pub libraries: Vec<Library>,
    /// The rules are ordered from lowest precedence to highest.
    pub rules: Vec<Directive>,
    /// The host's own settings, or a switch, keep these from the host.
    pub withheld: Vec<String>,
    /// These errors say what could not be read.
    pub faults: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Reviewed>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Library {
    pub source: String,
    pub commit: Option<String>,
    pub in_force: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Directive {
    pub id: String,
    pub layer: Layer,
    pub when: When,
    pub paths: Vec<String>,
    pub source: String,
    pub hash: String,
    pub by: By,
    /// This is true if the rule is in the first request. Any other rule waits for a touch, a command, or for the model
    /// to ask.
    pub at_start: bool,
    pub over_budget: bool,
    /// If this is true, the model is only told where to read the rule.
    #[serde(default)]
    pub offered: bool,
    /// The rule arrives before any of these commands.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    pub text: String,
}

impl Snapshot {
    pub fn new(host: &Host, site: &Site, stack: &Stack, preview: &Preview, review: Option<Reviewed>) -> Self {
        let native = host.native(Place::new(&site.project, &site.user));
        let switched_off = site.switches().unwrap_or_default().names();
        let mut withheld: Vec<String> = switched_off.iter().map(|name| format!("the switch {name} is off")).collect();
        let mut rules = Vec::new();
        for rule in stack.rules.iter().filter(|rule| can_arrive(rule, host)) {
            // A review's third input is the stack for the changed paths. A command rule has no paths.
            let is_in_view = preview.entry(rule).is_some() || rule.mode == Mode::Command;
            if review.is_some() && !is_in_view {
                continue;
            }
            if preview.by(rule).is_none()
                && let Some(why) = delivery::why_withheld(&*native, rule, None)
            {
                withheld.push(format!("{}, because {why}", rule.id));
                continue;
            }
            let host_brings_it = match rule.mode {
                Mode::OnDemand => native.lists(rule),
                Mode::Automatic => native.loads_on_read(rule),
                Mode::Command | Mode::Manual => false,
            };
            rules.push(Directive::new(rule, preview, host_brings_it));
        }
        let errors = stack.faults.iter().filter(|fault| fault.is_error());
        Self {
            version: VERSION,
            created: jiff::Timestamp::now().strftime("%FT%TZ").to_string(),
            inforce_version: env!("CARGO_PKG_VERSION").to_owned(),
            host: host.name().to_owned(),
            host_version: version::of(host, &site.user),
            root: site.project.root.clone(),
            project: stack.settings.projects.last().cloned(),
            projects: stack.settings.projects.clone(),
            libraries: stack.libraries.iter().map(Library::new).collect(),
            rules,
            withheld,
            faults: errors.map(|fault| fault.to_error().to_string()).collect(),
            review,
        }
    }
}

/// Checks whether a rule can reach this host's model. A review's briefs are excluded, because they are recorded
/// separately.
fn can_arrive(rule: &Rule, host: &Host) -> bool {
    rule.is_active()
        && rule.mode != Mode::Manual
        && rule.is_for_host(host.name())
        && !rule.text.is_empty()
        && !rule.origin.format.is(&plain::BRIEF)
}

impl Library {
    fn new(library: &stack::library::Library) -> Self {
        Self {
            source: library.entry.source.clone(),
            commit: library.commit.clone(),
            in_force: library.folder.is_some(),
        }
    }
}

impl Directive {
    /// Describes one rule. `host_brings_it` matters only for a rule that is not there at the start.
    fn new(rule: &Rule, preview: &Preview, host_brings_it: bool) -> Self {
        let at_start_by = preview.by(rule);
        let later_by = if host_brings_it { By::Host } else { By::Inforce };
        let offered = preview.is_offered(rule);
        Self {
            id: rule.id.clone(),
            layer: rule.origin.layer,
            when: rule.when(),
            paths: rule.scope.paths(),
            source: rule.origin.source.clone(),
            hash: digest::sha256(&rule.text),
            by: if offered { By::Inforce } else { at_start_by.unwrap_or(later_by) },
            at_start: at_start_by.is_some() && !offered,
            over_budget: preview.is_over_budget(rule),
            offered,
            commands: rule.commands.clone(),
            text: rule.text.clone(),
        }
    }
}
