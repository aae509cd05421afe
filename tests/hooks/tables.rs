//! These tests run the core by itself, with each host's real capabilities, channels and model.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use inforce::testing::base::{Digest, User};
use inforce::testing::delivery::{self, *};
use inforce::testing::effects::{Call, Tool, Touch};
use inforce::testing::hosts::protocol::Meaning;
use inforce::testing::hosts::{self, Host, Place};
use inforce::testing::repo::{Project, RepoPath};
use inforce::testing::stack::{Request, Stack};

use crate::support::Scratch;

/// This holds one conversation in one host, and all that its model has been given.
struct Conversation {
    host: &'static Host,
    scratch: Scratch,
    context: Context,
    texts: HashMap<Digest, String>,
    history: String,
    /// This text went with the last request, in a host that has such a channel.
    standing: String,
}

impl Conversation {
    /// Starts a conversation whose rules are in a format that no host loads by itself.
    fn started(host: &'static Host) -> Self {
        let scratch = Scratch::with(&[
            (".inforce/rules/always.md", "ALWAYSWORD\n"),
            (".inforce/rules/db.md", "---\npaths: [db/**]\ndescription: Tables\n---\nDBWORD\n"),
        ]);
        let mut conversation = Self {
            host,
            scratch,
            context: Context::default(),
            texts: HashMap::new(),
            history: String::new(),
            standing: String::new(),
        };
        conversation.receive(Meaning::Start, EventKind::Start(Cause::New), &[]);
        conversation.receive(Meaning::Prompt, EventKind::Prompt("Go.".to_owned()), &[]);
        conversation.request();
        conversation
    }

    /// Returns whether the call was denied. An event that the host's table lacks is ignored.
    fn receive(&mut self, meaning: Meaning, kind: EventKind, touches: &[Touch]) -> bool {
        let Some(row) = self.host.protocol.row(meaning) else { return false };
        let is_request = kind == EventKind::Request;
        let event = Event { say: row.say, deny: row.deny, ..Event::new("", &self.scratch.root, kind) };
        let user = User::with(BTreeMap::new());
        let project = Project::find(&self.scratch.root);
        let stack = Stack::load(&project, &user, &Request::default());
        let inputs = Inputs {
            host: self.host.name(),
            capabilities: self.host.about.capabilities,
            native: &*self.host.native(Place::new(&project, &user)),
            home: &Checkout::home(&stack, touches),
            others: &[],
            event: &event,
            findings: &[],
            session: &Session::default(),
            context_name: MAIN,
            parent: None,
            given: None,
            in_view: &[],
            off: &BTreeSet::new(),
            wordings: &|digest| self.texts.get(&digest).cloned(),
            remembers: true,
        };
        let decision = delivery::decide(inputs, self.context.clone());
        self.context = decision.context;
        self.texts.extend(decision.texts.into_iter().map(|text| (Digest::of(&text), text)));
        let is_denied = matches!(decision.reply, Reply::Deny { .. });
        match decision.reply {
            Reply::Say(text) if is_request => self.standing = text,
            Reply::Say(text) | Reply::Deny { rules: text, .. } => self.history += &text,
            _ => {}
        }
        is_denied
    }

    /// Plays the events between one answer and the next request.
    fn request(&mut self) {
        self.receive(Meaning::Answered, EventKind::Answered, &[]);
        self.receive(Meaning::Request, EventKind::Request, &[]);
    }

    /// Plays one answer with one call. Returns whether it was denied.
    fn call(&mut self, path: &str, writes: bool) -> bool {
        let touch = [Touch { tool: Tool::Shell, writes, ..Touch::read(RepoPath::new(path).unwrap(), false) }];
        let is_denied = self.receive(Meaning::Before, EventKind::Before(Call::Other), &touch);
        if !is_denied {
            self.receive(Meaning::After, EventKind::After(Call::Other), &touch);
        }
        self.request();
        is_denied
    }

    fn times(&self, word: &str) -> usize {
        self.history.matches(word).count() + self.standing.matches(word).count()
    }
}

fn in_each_host(test: impl Fn(Conversation, &str)) {
    hosts::ALL.into_iter().for_each(|host| test(Conversation::started(host), host.name()));
}

#[test]
fn the_first_request_has_the_always_on_rules_and_no_path_rule() {
    in_each_host(|conversation, host| {
        assert_eq!(["ALWAYSWORD", "DBWORD"].map(|word| conversation.times(word)), [1, 0], "{host}")
    });
}

#[test]
fn a_write_is_held_once_and_its_retry_has_the_rule() {
    in_each_host(|mut conversation, host| {
        assert!(conversation.call("db/a.sql", true), "{host}");
        assert_eq!(conversation.times("DBWORD"), 1, "{host}");
        assert!(!conversation.call("db/a.sql", true) && conversation.times("DBWORD") == 1, "{host}");
    });
}

#[test]
fn a_read_brings_the_rule_by_the_next_request_and_spares_the_write_a_hold() {
    in_each_host(|mut conversation, host| {
        let is_held = conversation.call("db/a.sql", false);
        assert_eq!(is_held, conversation.host.about.capabilities.only_denial_speaks, "{host}");
        assert!(conversation.times("DBWORD") == 1 && !conversation.call("db/b.sql", true), "{host}");
    });
}

#[test]
fn an_edit_arrives_once_by_the_request_after_the_next_call() {
    in_each_host(|mut conversation, host| {
        conversation.scratch.write(".inforce/rules/always.md", "ALWAYSWORD\n\nNEWWORD\n");
        conversation.call("a.txt", false);
        assert_eq!(conversation.times("NEWWORD"), 1, "{host}");
        conversation.call("b.txt", false);
        assert_eq!(["ALWAYSWORD", "NEWWORD"].map(|word| conversation.times(word)), [1, 1], "{host}");
    });
}

#[test]
fn after_a_compaction_the_always_on_rules_return_and_a_write_is_held_again() {
    in_each_host(|mut conversation, host| {
        conversation.call("db/a.sql", true);
        conversation.history.clear();
        // Hosts tell of a compaction in several ways, and each comes to this.
        conversation.receive(Meaning::Prompt, EventKind::Compacting, &[]);
        assert!(conversation.call("db/a.sql", true), "{host}");
        assert_eq!(["ALWAYSWORD", "DBWORD"].map(|word| conversation.times(word)), [1, 1], "{host}");
    });
}

#[test]
fn what_did_not_fit_a_touch_holds_the_next_write_and_then_arrives() {
    in_each_host(|mut conversation, host| {
        conversation.scratch.write(".inforce/config.toml", "budget = 150\n");
        let text = format!("---\npaths: [big/**]\n---\nFIRSTPART {0}\n\nLASTPART {0}\n", "x".repeat(100));
        conversation.scratch.write(".inforce/rules/big.md", text);
        conversation.call("big/a", false);
        assert_eq!(conversation.times("LASTPART"), 0, "{host}");
        assert!(conversation.call("big/a", true) && conversation.times("LASTPART") == 1, "{host}");
        assert!(!conversation.call("big/a", true), "{host}");
    });
}
