//! This module implements `inforce switch`.

use serde_json::{Value, json};

use super::Exit;
use super::out::{DIM, GOOD, Out, Span, WARN, plain, span};
use crate::base::{Error, Result};
use crate::delivery;
use crate::ledger::switches::{RULE, Switches, Target};
use crate::query::Site;

/// Turn a feature or a rule off or on
///
/// A switch affects only you, and only in this project. With no arguments, this lists the switches and what each one
/// controls.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce switch                             List the switches
  inforce switch off checks                  Stop applying `forbid`, `run` and `needs`
  inforce switch off .cursor/rules/api.mdc   Stop sending one rule")]
pub struct Switch {
    /// The new state
    #[arg(requires = "name", value_parser = ["on", "off"])]
    state: Option<String>,
    /// A feature (all, start, subagent, touch, hold, edit, guards, checks), or a rule's id or file
    name: Option<String>,
}

impl Switch {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let mut switches = site.switches()?;
        if let Some(name) = &self.name {
            let is_on = self.state.as_deref() == Some("on");
            let target = target_named(name, &switches, site)?;
            if !is_on && matches!(target, Target::Rule(_)) {
                out.aside(&[span(WARN, "note"), plain(": a host that loads this rule by itself will still do so")]);
            }
            switches = Switches::set(&site.project, &site.user, &target, is_on)?;
        }

        let parts_off = switches.parts();
        let parts = delivery::Switch::ALL.map(|part| (Target::Part(part), !parts_off.contains(&part)));
        let rules = switches.rules().into_iter().map(|id| (Target::Rule(id), false));
        let all: Vec<(Target, bool)> = parts.into_iter().chain(rules).collect();
        let listed: Vec<Value> =
            all.iter().map(|(target, is_on)| json!({ "name": target.name(), "on": is_on })).collect();
        if !out.as_json(&json!({ "switches": listed })) {
            out.table("", &all.iter().map(|(target, is_on)| row(target, *is_on)).collect::<Vec<_>>());
        }
        Ok(Exit::Fine)
    }
}

fn target_named(name: &str, switches: &Switches, site: &Site) -> Result<Target> {
    if let Some(part) = delivery::Switch::named(name) {
        return Ok(Target::Part(part));
    }
    let id = name.strip_prefix(RULE).unwrap_or(name);
    // A rule that is off can be switched on again after its file has gone.
    if switches.rules().contains(id) {
        return Ok(Target::Rule(id.to_owned()));
    }
    match site.whole_stack()?.find(id) {
        Ok(rule) => Ok(Target::Rule(rule.id.clone())),
        Err(_) => {
            let parts = delivery::Switch::ALL.map(delivery::Switch::name).join(", ");
            Err(Error::new(format!("there is no switch or rule `{name}`"))
                .help(format!("use a rule's id, or one of {parts}")))
        }
    }
}

fn row(target: &Target, is_on: bool) -> Vec<Span> {
    let meaning = match target {
        Target::Part(part) => part.meaning(),
        Target::Rule(_) => "a rule",
    };
    vec![plain(target.name()), if is_on { span(GOOD, "on") } else { span(WARN, "off") }, span(DIM, meaning)]
}
