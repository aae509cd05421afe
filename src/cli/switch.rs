//! `inforce switch`.

use serde_json::{Value, json};

use super::Exit;
use super::out::{DIM, GOOD, Out, WARN, plain, span};
use crate::base::{Error, Result};
use crate::delivery;
use crate::ledger::switches::Switches;
use crate::query::Site;

/// Turn a part of delivery, or one rule, off or on for you in this project
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce switch\n  inforce switch off hold\n  inforce switch on .cursor/rules/api.mdc"
)]
pub struct Switch {
    #[arg(requires = "name", value_parser = ["on", "off"])]
    state: Option<String>,
    /// all, start, subagent, touch, hold, edit, guards, or a rule's id
    name: Option<String>,
}

const MEANINGS: [&str; 7] = [
    "everything",
    "always-on rules for the main agent",
    "always-on rules for subagents",
    "path rules when a file is read",
    "holding a call until its rules are seen",
    "telling of rules that change mid-session",
    "refusing, or asking about, guarded writes",
];

impl Switch {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let mut switches = Switches::load(&site.project, &site.user)?;
        let parts = delivery::Switch::ALL.map(delivery::Switch::name);
        if let Some(mut name) = self.name {
            if !parts.contains(&name.as_str()) && !switches.off.contains(&name) {
                let unknown = |_| {
                    Error::new(format!("there is no switch or rule `{name}`"))
                        .help(format!("use a rule's id, or one of {}", parts.join(", ")))
                };
                name = site.whole_stack()?.find(&name).map_err(unknown)?.id.clone();
                if self.state.as_deref() == Some("off") {
                    out.aside(&[span(WARN, "note"), plain(": a host that loads this rule by itself will still do so")]);
                }
            }
            if self.state.as_deref() == Some("off") {
                switches.off.insert(name)
            } else {
                switches.off.remove(&name)
            };
            switches.save(&site.project, &site.user)?;
        }
        let rules =
            switches.off.iter().map(String::as_str).filter(|name| !parts.contains(name)).map(|id| (id, "a rule"));
        let all: Vec<(&str, &str, bool)> = parts
            .into_iter()
            .zip(MEANINGS)
            .chain(rules)
            .map(|(name, meaning)| (name, meaning, !switches.off.contains(name)))
            .collect();
        let listed: Vec<Value> = all.iter().map(|(name, _, on)| json!({ "name": name, "on": on })).collect();
        if !out.as_json(&json!({ "switches": listed })) {
            let row = |(name, meaning, on): &(&str, &str, bool)| {
                vec![plain(name), if *on { span(GOOD, "on") } else { span(WARN, "off") }, span(DIM, meaning)]
            };
            out.table("", &all.iter().map(row).collect::<Vec<_>>());
        }
        Ok(Exit::Fine)
    }
}
