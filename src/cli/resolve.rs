//! This module implements `inforce resolve`.

use std::path::PathBuf;

use serde_json::json;

use super::out::{BOLD, DIM, Out, WARN, plain, span};
use super::{Exit, host_names};
use crate::base::{Error, Result, text};
use crate::delivery::By;
use crate::hosts::{Host, Place};
use crate::query::{self, Resolved, Site, gap};
use crate::stack::Stack;

/// Print the rules that apply at the start of a session, or to given paths
///
/// Rules are printed in full, lowest precedence first.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  inforce resolve --path src/api/orders.ts   Which rules apply to this file?
  inforce resolve --host codex               Which rules does Codex load by itself?
  inforce resolve --host claude --sent       What exactly does inforce add?")]
pub struct Resolve {
    /// Print the rules for this file or folder. It does not have to exist
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show whether this host loads each rule by itself, or inforce sends it
    #[arg(long, value_parser = host_names())]
    host: Option<&'static Host>,
    /// Include every path rule and on-demand rule. This can be long, so try `search` first
    #[arg(long)]
    all: bool,
    /// Print the exact text that inforce would add at the start of a session, or with --path when the agent reads that
    /// path
    #[arg(long, requires = "host", conflicts_with = "all")]
    sent: bool,
}

impl Resolve {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        if self.sent
            && let Some(host) = self.host
        {
            let (text, stack) = query::sent(site, &self.paths, host)?;
            self.warn(site, &stack, out);
            if !out.as_json(&json!({ "text": text, "chars": text.chars().count() })) && !text.is_empty() {
                out.line(text);
            }
            return Ok(Exit::Fine);
        }

        let (resolution, stack) = query::resolve(site, &self.paths, self.host, self.all)?;
        self.warn(site, &stack, out);
        if self.all {
            out.aside(&[span(WARN, "note"), plain(format!(": {}", resolution.cost()))]);
        }
        if out.as_json(&resolution) {
            return Ok(Exit::Fine);
        }
        for rule in &resolution.rules {
            out.spans(&[
                span(BOLD, format!("=== {}", text::one_line(&rule.id))),
                span(DIM, format!(" ({})", details(rule))),
            ]);
            out.line(format!("{}\n", rule.text));
        }
        for withheld in &resolution.withheld {
            out.spans(&[span(WARN, "withheld"), plain(format!(": {}, because {}", withheld.id, withheld.reason))]);
        }
        if resolution.rules.is_empty() && resolution.withheld.is_empty() {
            out.aside(&[plain("No rule applies here. `inforce list` shows all rules.")]);
        }
        Ok(Exit::Fine)
    }

    fn warn(&self, site: &Site, stack: &Stack, out: &mut Out) {
        out.faults(&stack.faults);
        for path in self.paths.iter().filter(|path| site.locate(std::slice::from_ref(path)).is_empty()) {
            out.warning(&Error::new("this path is outside the project, so no path rule applies to it").in_file(path));
        }
        let Some(host) = self.host else { return };
        let loaded = host.native(Place::new(&site.project, &site.user)).at_start();
        let title = host.about.title;
        for file in gap::unstoppable(host, stack, &loaded) {
            let message = format!("{title} loads this file by itself; `ignore`, `only` and switches cannot stop that");
            out.warning(
                &Error::new(message).in_file(file).help("move the text to a file that this host does not read"),
            );
        }
    }
}

fn details(rule: &Resolved) -> String {
    let when = if rule.paths.is_empty() { rule.when.name().to_owned() } else { rule.paths.join(", ") };
    let mut details = vec![rule.layer.gloss(), &when];
    if rule.borrowed {
        details.push("borrowed");
    }
    match rule.by {
        _ if rule.offered => details.push("offered, not sent"),
        Some(By::Host) => details.push("by the host"),
        Some(_) => details.push("by inforce"),
        None => {}
    }
    if rule.over_budget {
        details.push("over the budget");
    }
    details.join("; ")
}
