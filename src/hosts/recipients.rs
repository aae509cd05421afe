//! Lists the recipients of an export: every host, and the review bots that read a host's files but run no hook.

use std::sync::LazyLock;

use super::{Host, Model, Place, copilot};
use crate::delivery::Native;
use crate::rules::Rule;

#[derive(Clone, Copy)]
pub struct Recipient {
    pub name: &'static str,
    pub title: &'static str,
    /// This is the host itself or, for a bot, the host whose rules the bot gets.
    pub(super) host: &'static Host,
    pub(super) model: Model,
    /// If this is true, `inforce export` writes for the recipient when none is named.
    pub is_default: bool,
}

pub static ALL: LazyLock<Vec<Recipient>> = LazyLock::new(|| {
    let hosts = super::ALL.into_iter().map(Recipient::of_host);
    hosts.chain([copilot::REVIEW_BOT]).collect()
});

impl Recipient {
    fn of_host(host: &'static Host) -> Self {
        let about = host.about;
        Self { name: about.name, title: about.title, host, model: host.model, is_default: about.is_export_default }
    }

    pub fn native<'a>(&self, place: Place<'a>) -> Box<dyn Native + 'a> {
        (self.model)(place)
    }
}

pub fn named(name: &str) -> Option<&'static Recipient> {
    ALL.iter().find(|recipient| recipient.name == name)
}

/// Checks whether a rule is meant for the recipient with this name.
pub fn is_for(rule: &Rule, name: &str) -> bool {
    named(name).is_some_and(|recipient| rule.is_for_host(recipient.host.name()))
}

pub fn title(name: &str) -> String {
    named(name).map_or(name, |recipient| recipient.title).to_owned()
}
