//! `inforce resolve`.

use std::path::PathBuf;

use super::out::{BOLD, DIM, Out, WARN, plain, span};
use super::{Exit, host_names};
use crate::base::{Error, Result, text};
use crate::delivery::By;
use crate::hosts::{Host, Place};
use crate::query::{self, Site, gap};

/// Print the text in force at the start, or for some paths, lowest precedence first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  inforce resolve --path src/api/orders.ts\n  inforce resolve --host codex --json")]
pub struct Resolve {
    /// A file or folder, which need not exist yet
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Say who delivers each rule in this host
    #[arg(long, value_parser = host_names())]
    host: Option<&'static dyn Host>,
    /// Every path rule and on-demand rule too: the last resort, after `search` and `list`
    #[arg(long)]
    all: bool,
}

impl Resolve {
    pub fn run(self, site: &Site, out: &mut Out) -> Result<Exit> {
        let (resolution, stack) = query::resolve(site, &self.paths, self.host, self.all)?;
        out.faults(&stack.faults);
        for path in self.paths.iter().filter(|path| site.locate(std::slice::from_ref(path)).is_empty()) {
            out.warning(&Error::new("this path is outside the project, so it brings no rules").in_file(path));
        }
        if let Some(host) = self.host {
            let loaded = host.native(Place::new(&site.project, &site.user)).at_start();
            for file in gap::unstoppable(host, &stack, &loaded) {
                let message = format!(
                    "{} loads this file by itself; `ignore`, `only` and switches cannot stop that",
                    host.about().title
                );
                out.warning(
                    &Error::new(message).in_file(file).help("move the text to a file that this host does not read"),
                );
            }
        }
        if self.all {
            out.aside(&[span(WARN, "note"), plain(format!(": {}", resolution.cost()))]);
        }
        if out.as_json(&resolution) {
            return Ok(Exit::Fine);
        }
        for rule in &resolution.rules {
            let when = if rule.paths.is_empty() { rule.when.name().to_owned() } else { rule.paths.join(", ") };
            let by = rule.by.map_or("", |by| if by == By::Host { "; by the host" } else { "; by inforce" });
            let over = if rule.over_budget { "; over the budget" } else { "" };
            out.spans(&[
                span(BOLD, format!("=== {}", text::one_line(&rule.id))),
                span(DIM, format!(" ({}; {when}{by}{over})", rule.layer.name())),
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
}
