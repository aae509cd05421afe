//! `changes` narrows `write` or `with` to creating, editing or deleting files.

use serde_json::{Value, json};

use super::Check;
use crate::base::text;
use crate::rules::{CheckKeys, Code, Fault, Help, glob};

const KEY: &str = "changes";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    /// A file that is not old is written.
    Create,
    Edit,
    Delete,
}

impl ChangeKind {
    const ALL: [Self; 3] = [Self::Create, Self::Edit, Self::Delete];

    /// Returns `None` for the removal of a file that is not old, which leaves nothing changed.
    pub fn of(is_old: bool, is_removal: bool) -> Option<Self> {
        match (is_old, is_removal) {
            (true, true) => Some(Self::Delete),
            (true, false) => Some(Self::Edit),
            (false, false) => Some(Self::Create),
            (false, true) => None,
        }
    }

    pub fn verb(self) -> &'static str {
        ["create", "edit", "delete"][self as usize]
    }

    pub fn gerund(self) -> &'static str {
        ["creating", "editing", "deleting"][self as usize]
    }

    pub fn participle(self) -> &'static str {
        ["created", "edited", "deleted"][self as usize]
    }
}

/// These are the kinds of change that a rule lists. There is at least one.
pub struct Changes(Vec<ChangeKind>);

/// Reports the faults of `changes`, which is no check by itself.
pub fn read(keys: &CheckKeys, faults: &mut Vec<Fault>) -> Option<Box<dyn Check>> {
    match Changes::of(keys) {
        Err(fault) => faults.push(*fault),
        Ok(Some(_)) if !keys.has("write") && !keys.has("with") => {
            let message = "`changes` narrows `write` or `with`, and this rule has neither";
            let help = Help::new("add one of them, or remove `changes`").until_then("it narrows nothing");
            faults.push(Fault::error(Code::KeyMisplaced, message, help).at_line(keys.front.line(KEY)));
        }
        Ok(_) => {}
    }
    None
}

impl Changes {
    /// Returns `None` if the rule has no `changes`. If the key is broken, the checks that it narrows must be left out,
    /// since they would act more widely than their author meant.
    pub fn of(keys: &CheckKeys) -> Result<Option<Self>, Box<Fault>> {
        if keys.front.field(KEY).is_none() {
            return Ok(None);
        }
        let broken = |message: String| Box::new(keys.broken(KEY, message, "list some of create, edit and delete"));
        let mut faults = Vec::new();
        let words: Vec<String> = keys.list(KEY, &mut faults).iter().flat_map(|item| glob::split_list(item)).collect();
        if let Some(fault) = faults.pop() {
            return Err(Box::new(fault));
        }
        let names = |kind: &ChangeKind, word: &str| word.eq_ignore_ascii_case(kind.verb());
        if let Some(word) = words.iter().find(|word| !ChangeKind::ALL.iter().any(|kind| names(kind, word))) {
            return Err(broken(format!("`{}` is not a kind of change", text::shorten(word, 80))));
        }
        if words.is_empty() {
            return Err(broken("`changes` is empty".to_owned()));
        }
        let is_listed = |kind: &ChangeKind| words.iter().any(|word| names(kind, word));
        Ok(Some(Self(ChangeKind::ALL.into_iter().filter(is_listed).collect())))
    }

    pub fn has(&self, kind: ChangeKind) -> bool {
        self.0.contains(&kind)
    }

    pub fn field(&self) -> (&'static str, Value) {
        (KEY, json!(self.0.iter().map(|kind| kind.verb()).collect::<Vec<_>>()))
    }

    /// Returns words such as "edit or delete".
    pub fn listed(&self, word: fn(ChangeKind) -> &'static str) -> String {
        text::series(self.0.iter().copied().map(word), "or")
    }
}

/// Returns a clause for each kind of change that a check covered, and covers no longer.
pub fn weakenings(covered: impl Fn(ChangeKind) -> bool, covers: impl Fn(ChangeKind) -> bool) -> Vec<String> {
    let lost = ChangeKind::ALL.into_iter().filter(|kind| covered(*kind) && !covers(*kind));
    lost.map(|kind| format!("no longer applies to {} a file", kind.gerund())).collect()
}
