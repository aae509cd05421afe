//! This module previews what a session would get, using the same code as a hook. Nothing is stored.

use std::collections::BTreeSet;

use crate::base::{Digest, User};
use crate::delivery::{
    self, By, Capabilities, Cause, Channel, Checkout, Context, Entry, Event, EventKind, Inputs, MAIN, Native, Reply,
    Session, Switch,
};
use crate::effects::{Call, Touch};
use crate::hosts::{Host, Place};
use crate::ledger::switches::Switches;
use crate::repo::RepoPath;
use crate::rules::Rule;
use crate::rules::sections::Outline;
use crate::stack::Stack;

#[derive(Default)]
pub struct Preview {
    pub context: Context,
    /// We would send this text at the start.
    pub start_text: String,
    /// We would send this text for the reads.
    pub touch_text: String,
    /// The context refers to these wordings.
    pub texts: Vec<String>,
}

#[derive(Default)]
pub struct Options<'a> {
    /// The model reads these paths after the start. The flag says whether a path is a folder.
    pub reads: &'a [(RepoPath, bool)],
    pub in_view: &'a [RepoPath],
    /// These switches are off. They are spelled as in [`Switches`].
    pub off: BTreeSet<String>,
    /// If this is set, the texts are split into parts that fit the host's channels. Otherwise each text is one reply.
    pub in_parts: bool,
    /// These rules have just been read, whether or not they are in the stack that is previewed.
    pub known_rules: &'a [Rule],
}

/// These inputs stay the same for all events of a preview.
struct Setting<'a> {
    host: &'a Host,
    native: &'a dyn Native,
    stack: &'a Stack,
    in_view: &'a [RepoPath],
    off: BTreeSet<Switch>,
}

impl Preview {
    pub fn new(host: &Host, stack: &Stack, user: &User, options: &Options<'_>) -> Self {
        let native = host.native(Place { known_rules: options.known_rules, ..Place::new(&stack.project, user) });
        let off = Switches { off: options.off.clone(), ..Switches::default() }.parts();
        let setting = Setting { host, native: &*native, stack, in_view: options.in_view, off };
        let protocol = host.protocol;
        let start_channel = if options.in_parts { protocol.start_channel() } else { Channel::UNCAPPED };
        let touch_channel = if options.in_parts { protocol.touch_channel() } else { Channel::UNCAPPED };

        let mut preview = Self::default();
        preview.start_text = preview.play(&setting, EventKind::Start(Cause::New), &[], start_channel).join("\n");
        let mut replies = Vec::new();
        for (path, is_folder) in options.reads {
            let touch = Touch::read(path.clone(), *is_folder);
            replies.extend(preview.play(&setting, EventKind::Before(Call::Other), &[touch], touch_channel));
        }
        preview.touch_text = replies.join("\n");
        preview
    }

    /// Returns the replies to one event, and to as many further events as it takes to send the rest.
    fn play(&mut self, setting: &Setting<'_>, kind: EventKind, touches: &[Touch], channel: Channel) -> Vec<String> {
        let mut replies: Vec<String> = self.reply(setting, kind, touches, channel).into_iter().collect();
        while self.has_more_to_send()
            && let Some(reply) = self.reply(setting, EventKind::Answered, &[], channel)
        {
            replies.push(reply);
        }
        replies
    }

    fn has_more_to_send(&self) -> bool {
        self.context.parts > 0 || !self.context.untold_notes().is_empty()
    }

    fn reply(&mut self, setting: &Setting<'_>, kind: EventKind, touches: &[Touch], channel: Channel) -> Option<String> {
        let event = Event::new("", setting.stack.project.start_folder(), kind).saying(channel);
        let inputs = Inputs {
            host: setting.host.name(),
            capabilities: Capabilities {
                has_request_channel: false,
                only_denial_speaks: false,
                ..setting.host.about.capabilities
            },
            native: setting.native,
            home: &Checkout::home(setting.stack, touches),
            others: &[],
            event: &event,
            findings: &[],
            session: &Session::default(),
            context_name: MAIN,
            parent: None,
            given: None,
            in_view: setting.in_view,
            off: &setting.off,
            wordings: &|digest| self.texts.iter().find(|text| Digest::of(text) == digest).cloned(),
            remembers: true,
        };
        let decision = delivery::decide(inputs, std::mem::take(&mut self.context));
        self.context = decision.context;
        self.texts.extend(decision.texts);
        if let Reply::Say(text) = decision.reply { Some(text) } else { None }
    }

    pub fn entry(&self, rule: &Rule) -> Option<&Entry> {
        self.context.entries.get(&rule.key())
    }

    /// Returns who delivers a rule's text. The host also counts if it loads the same text from another file.
    pub fn by(&self, rule: &Rule) -> Option<By> {
        let entry = self.entry(rule)?;
        if entry.by != By::Inforce || entry.is_offered || !entry.sections.is_empty() || !entry.over.is_empty() {
            return Some(entry.by);
        }
        let outline = Outline::new(&rule.text);
        let hosts = || self.context.entries.values().filter(|entry| entry.by == By::Host);
        let is_hosts = (0..outline.sections.len())
            .map(|at| outline.digest(at))
            .all(|section| hosts().any(|twin| twin.sections.contains(&section)));
        Some(if is_hosts { By::Host } else { By::Inforce })
    }

    /// Checks whether the model is only told where to read a borrowed rule.
    pub fn is_offered(&self, rule: &Rule) -> bool {
        self.entry(rule).is_some_and(|entry| entry.is_offered)
    }

    pub fn is_over_budget(&self, rule: &Rule) -> bool {
        self.entry(rule).is_some_and(|entry| !entry.over.is_empty())
    }
}
