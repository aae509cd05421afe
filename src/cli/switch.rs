//! This module implements `inforce switch`.

use serde_json::{Value, json};

use super::Exit;
use super::out::{self, BOLD, DIM, GOOD, Out, Span, WARN, plain, span};
use crate::base::{Error, Result, text};
use crate::hook::library_use;
use crate::ledger::switch_receipts::{self, SwitchReceipt};
use crate::ledger::switches::{LIFT_LASTS, RULE, Switches, Target};
use crate::query::Site;
use crate::rules::Rule;
use crate::stack::{Request, Stack, relink};
use crate::{delivery, ledger, repo};

/// A reason is one line of a report.
const MAX_REASON: usize = 300;

/// Turn a feature or a rule off or on
///
/// A switch affects only you, and only in this project. With no arguments, this lists the switches and what each one
/// controls. Each use of a switch is recorded, and `inforce receipts` shows it.
///
/// The final rules of a managed library stay in force, whatever is switched off. With a reason, you can lift one of them
/// for an hour.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce switch                             List the switches
  inforce switch off checks                  Stop applying every check but the guards
  inforce switch off .cursor/rules/api.mdc   Stop sending one rule
  inforce switch off no-keys --reason 'A test key, not a real one'")]
pub struct Switch {
    /// The new state
    #[arg(requires = "name", value_parser = ["on", "off"])]
    state: Option<String>,
    /// A feature (all, start, subagent, touch, hold, edit, guards, checks), or a rule's id or file
    name: Option<String>,
    /// Why you do this. It is recorded, and a managed library's final rule needs it
    #[arg(long, value_name = "TEXT", requires = "name")]
    reason: Option<String>,
}

impl Switch {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        // A false alarm must be liftable in a project whose own settings are broken.
        let everything = self.name.as_deref().is_some_and(|name| delivery::Switch::named(name).is_none());
        let request =
            Request { everything, skills: true, project_name: site.project_name.clone(), ..Request::default() };
        let stack = Stack::load(&site.project, &site.user, &request);
        if let Some(name) = &self.name {
            self.set(name, &stack, site, out)?;
        }
        let switches = site.switches()?.in_effect(&stack);

        let parts_off = switches.parts();
        let parts = delivery::Switch::ALL.map(|part| (Target::Part(part), !parts_off.contains(&part), None));
        let rules = switches.rules().into_iter().map(|id| (Target::Rule(id), false, None));
        let lifts = switches.lifts().map(|(id, until)| (Target::Rule(id.to_owned()), false, Some(until)));
        let all: Vec<(Target, bool, Option<u64>)> = parts.into_iter().chain(rules).chain(lifts).collect();
        let listed: Vec<Value> = all.iter().map(|(target, is_on, until)| as_json(target, *is_on, *until)).collect();
        if !out.as_json(&json!({ "switches": listed })) {
            out.table("", &all.iter().map(|(target, is_on, until)| row(target, *is_on, *until)).collect::<Vec<_>>());
        }
        Ok(Exit::Fine)
    }

    fn set(&self, name: &str, stack: &Stack, site: &Site, out: &mut Out) -> Result<()> {
        let is_on = self.state.as_deref() == Some("on");
        let (target, rule) = target_named(name, &site.switches()?, stack)?;
        let reason = self.reason.as_deref().map(tidy_reason).filter(|reason| !reason.is_empty());
        let forced = rule.filter(|rule| rule.is_forced() && !is_on);
        if let Some(rule) = forced {
            check_lift(rule, reason.is_some())?;
        }

        let at = ledger::now();
        let remotes = site.project.git_folders().map(|git| repo::remotes(&git, &site.user)).unwrap_or_default();
        let library = rule.and_then(|rule| relink::library_of(&rule.origin.source, stack));
        let receipt = SwitchReceipt {
            v: switch_receipts::VERSION,
            at,
            switch: target.name(),
            on: is_on,
            rule: if let Target::Rule(id) = &target { Some(id.clone()) } else { None },
            library: library.map(|library| library.entry.source.clone()),
            reason,
            until: forced.map(|_| at + LIFT_LASTS),
            project: site.project.digest(),
            root: site.project.root.to_string_lossy().as_ref().into(),
            remote: remotes.into_iter().next(),
            library_use: library_use::of(stack, &site.user),
            shared_rule: rule.and_then(|rule| library_use::as_shared(rule, stack)),
        };
        Switches::set(&site.project, &site.user, &target, &receipt)?;

        let note = match (&target, receipt.until) {
            _ if is_on => return Ok(()),
            (_, Some(until)) => format!(
                "`{}` is lifted in this project until {}. Your administrators can see this, with your reason",
                target.name(),
                out::time(until, "%F %R")
            ),
            (Target::Rule(_), None) => "a host that loads this rule by itself will still do so".to_owned(),
            (Target::Part(_), None) if stack.has_forced_rules() => {
                "the final rules of a managed library stay in force".to_owned()
            }
            (Target::Part(_), None) => return Ok(()),
        };
        out.aside(&[span(WARN, "note"), plain(format!(": {note}"))]);
        Ok(())
    }
}

fn tidy_reason(typed: &str) -> String {
    text::shorten(text::one_line(typed).trim(), MAX_REASON)
}

fn check_lift(rule: &Rule, has_reason: bool) -> Result<()> {
    if rule.is_locked {
        return Err(Error::new(format!("`{}` is a final rule of a locked library, so no switch lifts it", rule.id))
            .help("ask the library's owners to change the rule, or to give it an exception"));
    }
    if !has_reason {
        let name = text::shell_word(&Target::Rule(rule.id.clone()).name());
        return Err(Error::new(format!("`{}` is a final rule of a managed library, so it needs a reason", rule.id))
            .help(format!("`inforce switch off {name} --reason TEXT` lifts it for an hour, and is recorded")));
    }
    Ok(())
}

fn target_named<'s>(name: &str, switches: &Switches, stack: &'s Stack) -> Result<(Target, Option<&'s Rule>)> {
    if let Some(part) = delivery::Switch::named(name) {
        return Ok((Target::Part(part), None));
    }
    let id = name.strip_prefix(RULE).unwrap_or(name);
    let rule = stack.find(id).ok();
    // A rule that is off can be switched on again after its file has gone.
    if switches.rules().contains(id) || switches.lifted_rules().contains(id) {
        return Ok((Target::Rule(id.to_owned()), rule.filter(|rule| rule.id == id)));
    }
    if let Some(rule) = rule {
        return Ok((Target::Rule(rule.id.clone()), Some(rule)));
    }
    let parts = delivery::Switch::ALL.map(delivery::Switch::name).join(", ");
    let unknown =
        Error::new(format!("there is no switch or rule `{name}`")).help(format!("use a rule's id, or one of {parts}"));
    Err(stack.failure.clone().unwrap_or(unknown))
}

fn as_json(target: &Target, is_on: bool, until: Option<u64>) -> Value {
    let mut switch = json!({ "name": target.name(), "on": is_on });
    if let Some(until) = until {
        switch["until"] = json!(until);
    }
    switch
}

fn row(target: &Target, is_on: bool, until: Option<u64>) -> Vec<Span> {
    let meaning = match (target, until) {
        (Target::Part(part), _) => part.meaning().to_owned(),
        (Target::Rule(_), None) => "a rule".to_owned(),
        (Target::Rule(_), Some(until)) => format!("a managed rule, until {}", out::time(until, "%R")),
    };
    vec![plain(target.name()), if is_on { span(GOOD, "on") } else { span(WARN, "off") }, span(DIM, meaning)]
}

/// Prints the uses of switches, newest first, for `inforce receipts`.
pub fn print_receipts(receipts: &[SwitchReceipt], out: &mut Out) {
    if receipts.is_empty() {
        return;
    }
    let mut rows = vec![["switch", "turned", "when", "reason"].map(|name| span(BOLD, name)).to_vec()];
    for receipt in receipts.iter().rev() {
        let turned = match receipt.until {
            Some(until) => span(WARN, format!("off until {}", out::time(until, "%R"))),
            None if receipt.on => plain("on"),
            None => span(WARN, "off"),
        };
        let reason = plain(receipt.reason.as_deref().unwrap_or_default());
        rows.push(vec![plain(&receipt.switch), turned, plain(out::time(receipt.at, "%F %R")), reason]);
    }
    out.line("");
    out.table("", &rows);
}
