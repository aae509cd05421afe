//! These tests run the delivery core over arbitrary sequences of events, and compare it with a model of what a
//! conversation holds.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use inforce::testing::base::{Digest, User};
use inforce::testing::delivery::{self, *};
use inforce::testing::effects::{Call, Tool, Touch};
use inforce::testing::repo::{Project, RepoPath};
use inforce::testing::rules::glob::Glob;
use inforce::testing::rules::{Rule, Scope};
use inforce::testing::stack::{Request, Stack};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const FOLDERS: usize = 3;

#[derive(Debug, Clone)]
enum Move {
    Read(usize),
    Write(usize),
    Answer,
    Compact,
    Resume,
    /// Adds a paragraph of this size to a rule.
    Edit(usize, usize),
    SwitchAgent,
}

fn moves() -> impl Strategy<Value = Move> {
    prop_oneof![
        3 => (0..FOLDERS).prop_map(Move::Read),
        3 => (0..FOLDERS).prop_map(Move::Write),
        3 => Just(Move::Answer),
        1 => Just(Move::Compact),
        1 => Just(Move::Resume),
        2 => (0..8_usize, 1..9000_usize).prop_map(|(rule, size)| Move::Edit(rule, size)),
        1 => Just(Move::SwitchAgent),
    ]
}

struct Nothing;

impl Native for Nothing {
    fn at_start(&self) -> Vec<Loaded> {
        Vec::new()
    }

    fn lists(&self, _: &Rule) -> bool {
        false
    }
}

#[derive(Default)]
struct Conversation {
    context: Context,
    /// These fields hold all that was sent, and how much of it the model has responded to.
    sent: String,
    seen: usize,
    touched: BTreeSet<usize>,
}

struct World {
    stack: Stack,
    /// Each rule has an optional folder, and its words.
    rules: Vec<(Option<usize>, Vec<String>)>,
    texts: HashMap<Digest, String>,
    conversations: [Conversation; 2],
    acting: usize,
    channel: Channel,
}

impl World {
    fn grow(&mut self, rule: usize, size: usize) {
        let words = &mut self.rules[rule].1;
        let pair = ["a", "z"].map(|end| format!("[{rule}.{}{end}]", words.len()));
        let heading = if size.is_multiple_of(3) { format!("## Part {size}\n\n") } else { String::new() };
        let text = &mut self.stack.rules[rule].text;
        *text = format!("{text}\n\n{heading}{} {}{}", pair[0], "<é😀> ".repeat(size / 10), pair[1]).trim().to_owned();
        words.extend(pair);
    }

    fn pending(&self, touched: impl Fn(usize) -> bool) -> impl Iterator<Item = &String> {
        self.rules.iter().filter(move |(folder, _)| folder.is_none_or(&touched)).flat_map(|(_, words)| words)
    }

    /// Returns whether the call was held.
    fn send(&mut self, kind: EventKind, touch: Option<(usize, bool)>) -> bool {
        let deny = touch.map(|_| self.channel);
        let event = Event { deny, answer: Answer::Signalled, ..Event::new("", "/", kind).saying(self.channel) };
        let touches = touch.iter().map(|(folder, writes)| Touch {
            tool: Tool::Shell,
            writes: *writes,
            ..Touch::read(RepoPath::new(format!("d{folder}/file")).unwrap(), false)
        });
        let touches: Vec<Touch> = touches.collect();
        let conversation = &mut self.conversations[self.acting];
        let inputs = Inputs {
            host: "claude",
            capabilities: Capabilities::USUAL,
            native: &Nothing,
            home: &Checkout::home(&self.stack, &touches),
            others: &[],
            event: &event,
            findings: &[],
            session: &Session::default(),
            context_name: [MAIN, "subagent"][self.acting],
            parent: None,
            given: None,
            in_view: &[],
            off: &BTreeSet::new(),
            wordings: &|digest| self.texts.get(&digest).cloned(),
            remembers: true,
        };
        let decision = delivery::decide(inputs, conversation.context.clone());
        // Through the ledger's format, so that the records alone must carry the state.
        decision
            .records
            .iter()
            .for_each(|record| conversation.context.apply(serde_json::from_value(serde_json::json!(record)).unwrap()));
        self.texts.extend(decision.texts.into_iter().map(|text| (Digest::of(&text), text)));
        let text = match &decision.reply {
            Reply::Silent => String::new(),
            Reply::Say(text) | Reply::GoOn(text) => text.clone(),
            Reply::Deny { reason, rules } | Reply::Ask { reason, rules } => Reply::joined(reason, rules),
        };
        let as_sent = if self.channel.escapes { text.replace('<', "&lt;").replace('>', "&gt;") } else { text.clone() };
        match self.channel.cap {
            Size::Utf16(cap) => assert!(as_sent.encode_utf16().count() <= cap),
            Size::Bytes(cap) => assert!(as_sent.len() <= cap),
        }
        conversation.sent += &text;
        conversation.touched.extend(touch.map(|(folder, _)| folder));
        conversation.seen = if touch.is_none() { conversation.sent.len() } else { conversation.seen };
        matches!(decision.reply, Reply::Deny { .. })
    }

    fn play(&mut self, step: &Move) {
        match *step {
            Move::Read(folder) => assert!(!self.send(EventKind::Before(Call::Other), Some((folder, false)))),
            Move::Write(folder) => {
                let call = Call::Read(self.conversations[self.acting].context.held.len().to_string());
                if !self.send(EventKind::Before(call), Some((folder, true))) {
                    let conversation = &self.conversations[self.acting];
                    assert!(
                        self.pending(|other| other == folder)
                            .all(|word| conversation.sent[..conversation.seen].contains(word)),
                        "a write landed unread"
                    );
                }
            }
            Move::Answer => _ = self.send(EventKind::Answered, None),
            Move::Resume => _ = self.send(EventKind::Start(Cause::Resume), None),
            Move::Compact => {
                self.send(EventKind::Answered, None);
                self.conversations[self.acting] = Conversation {
                    context: self.conversations[self.acting].context.clone(),
                    ..Conversation::default()
                };
                self.send(EventKind::Start(Cause::Compaction), None);
            }
            Move::Edit(rule, size) => self.grow(rule % self.rules.len(), size),
            Move::SwitchAgent => self.acting = 1 - self.acting,
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(26), failure_persistence: None, max_shrink_iters: 200, ..ProptestConfig::default() })]

    #[test]
    fn each_owed_rule_arrives_once_and_no_reply_passes_its_cap(
        rules in prop::collection::vec((prop::option::of(0..FOLDERS), prop::collection::vec(1..9000_usize, 1..4)), 1..6),
        steps in prop::collection::vec(moves(), 0..25),
        channel in prop::sample::select(vec![Channel::new(Size::Utf16(10_000)), Channel::new(Size::Bytes(10_000)), Channel::escaping(Size::Utf16(45_000))]),
    ) {
        let project = Project { root: PathBuf::from("/nonexistent"), start: RepoPath::ROOT };
        let mut stack = Stack::load(&project, &User::with(Default::default()), &Request::default());
        stack.settings.budget = usize::MAX / 2;
        for (at, (folder, _)) in rules.iter().enumerate() {
            let scope = Scope::new(RepoPath::ROOT, folder.map(|folder| vec![Glob::new(&format!("d{folder}/**")).unwrap()]));
            stack.rules.push(Rule { scope, ..typed::in_session(format!("rule-{at}"), "test", "") });
        }
        let words = rules.iter().map(|(folder, _)| (*folder, Vec::new())).collect();
        let mut world = World { stack, rules: words, texts: HashMap::new(), conversations: Default::default(), acting: 0, channel };
        rules.iter().enumerate().for_each(|(at, (_, sizes))| sizes.iter().for_each(|size| world.grow(at, *size)));
        steps.iter().for_each(|step| world.play(step));
        for acting in 0..2 {
            world.acting = acting;
            while {
                let before = world.conversations[acting].sent.len();
                world.play(&Move::Answer);
                world.conversations[acting].sent.len() > before
            } {}
            let conversation = &world.conversations[acting];
            let pending: Vec<&String> = world.pending(|folder| conversation.touched.contains(&folder)).collect();
            for word in world.pending(|_| true) {
                prop_assert_eq!(conversation.sent.matches(word).count(), usize::from(pending.contains(&word)), "{}", word);
            }
        }
    }
}
