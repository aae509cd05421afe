//! `inforce resolve`.

use std::path::PathBuf;

use serde_json::json;

use super::out::{BOLD, DIM, Out, WARN, plain, span};
use super::{Exit, host_names};
use crate::base::{Error, Result, text};
use crate::delivery::By;
use crate::hosts::{Host, Place};
use crate::query::{self, Resolved, Site, gap};
use crate::stack::Stack;

/// Print the text in force at the start, or for some paths, lowest precedence first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  inforce resolve --path src/api/orders.ts\n  inforce resolve --host codex --json\n  inforce resolve --host claude --sent"
)]
pub struct Resolve {
    /// A file or folder, which need not exist yet
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Say who delivers each rule in this host
    #[arg(long, value_parser = host_names())]
    host: Option<&'static Host>,
    /// Every path rule and on-demand rule too: the last resort, after `search` and `list`
    #[arg(long)]
    all: bool,
    /// Print only the exact text that inforce would add: at the start, or with --path when that is read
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
            out.aside(&[plain("No rule is in force here. `inforce list` shows all rules.")]);
        }
        Ok(Exit::Fine)
    }

    fn warn(&self, site: &Site, stack: &Stack, out: &mut Out) {
        out.faults(&stack.faults);
        for path in self.paths.iter().filter(|path| site.locate(std::slice::from_ref(path)).is_empty()) {
            out.warning(&Error::new("this path is outside the project, so it brings no rules").in_file(path));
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
