//! Plays each example of a rule, and compares what happened with what its author expects.

use serde::Serialize;

use super::checkout::Checkout;
use super::example::{self, Example, File, Reader};
use super::paths::{self, Paths};
use super::session;
use super::written::{Examples, Item};
use crate::base::Result;
use crate::checks::{self, Engine, Force, Language, Standing, Violation, ViolationKind};
use crate::rules::frontmatter::EXAMPLES;
use crate::rules::{Code, Fault, Rule, formats};
use crate::stack::Stack;

/// These keys say whether, where and how strictly a rule is applied for now. Its examples are about what it catches.
const LEFT_OUT: [&str; 4] = ["status", "severity", "exceptions", EXAMPLES];

#[derive(Debug, Default, Serialize)]
pub struct Tested {
    pub id: String,
    pub source: String,
    pub bad: usize,
    pub good: usize,
    pub misses: usize,
    pub false_alarms: usize,
    /// There is one fault for each miss, each false alarm and each example that cannot be played.
    #[serde(skip)]
    pub faults: Vec<Fault>,
}

/// Runs a rule's examples. It fails only if no temporary folder can be made.
pub fn test(rule: &Rule, stack: &Stack) -> Result<Tested> {
    let mut tested = Tested { id: rule.id.clone(), source: rule.origin.source.clone(), ..Tested::default() };
    let Some(field) = rule.examples() else { return Ok(tested) };
    match Examples::of(field) {
        Err(fault) => tested.add(fault),
        Ok(examples) => {
            (tested.bad, tested.good) = (examples.bad.len(), examples.good.len());
            if rule.has_checks() {
                play_all(&examples, rule, stack)?.into_iter().for_each(|fault| tested.add(fault));
            } else if tested.bad + tested.good > 0 {
                let help = "add a check such as `forbid`, or move the examples into the rule's text";
                let fault = Fault::error(Code::ExampleBroken, "the rule has no check for its examples to test", help);
                tested.add(fault.at_line(field.line));
            }
        }
    }
    Ok(tested)
}

impl Tested {
    fn add(&mut self, fault: Fault) {
        self.misses += usize::from(fault.code == Code::ExampleMissed);
        self.false_alarms += usize::from(fault.code == Code::ExampleFalseAlarm);
        self.faults.push(fault.in_file(&self.source));
    }
}

fn play_all(examples: &Examples, rule: &Rule, stack: &Stack) -> Result<Vec<Fault>> {
    let rule = &in_full_force(rule);
    let checkout = Checkout::new()?;
    let stack = stack.with_rules(checkout.project.clone(), Vec::new());
    let engine = Engine::new(&stack, [rule]);
    let bad_texts: Vec<&str> = examples.bad.iter().filter_map(|item| text_without_a_path(&item.value)).collect();
    let reader = Reader { rule, engine: &engine, paths: Paths::new(rule, &engine, &bad_texts) };

    let judge = |item: &Item, is_bad: bool| {
        let broken = |(message, help): example::Mistake| Fault::error(Code::ExampleBroken, message, help);
        let mut example = reader.read(item, is_bad).map_err(broken)?;
        let violations = session::play(&mut example, &checkout, &engine).map_err(|cause| {
            broken((format!("this example cannot be set up: {cause}"), "check its paths, and the space in TMPDIR"))
        })?;
        Played { rule, item, example, violations }.compare(is_bad)
    };
    let mut faults = Vec::new();
    for (items, is_bad) in [(&examples.bad, true), (&examples.good, false)] {
        for item in items {
            if let Err(fault) = judge(&item.value, is_bad) {
                faults.push(fault.at_line(item.referenced.line() as usize));
            }
        }
    }
    Ok(faults)
}

/// Reads a rule again from its own keys, so that neither those in [`LEFT_OUT`] nor another rule can narrow it.
fn in_full_force(rule: &Rule) -> Rule {
    let fields = rule.front.fields.iter().filter(|field| !LEFT_OUT.contains(&field.key.as_str()));
    let keys: String = fields.map(|field| format!("{}: {}\n", field.key, field.written)).collect();
    let text = format!("---\n{keys}---\nText.\n");
    formats::read(rule.id.clone(), rule.origin.clone(), &text, &mut Vec::new()).unwrap_or_else(|| rule.clone())
}

fn text_without_a_path(item: &Item) -> Option<&str> {
    match item {
        Item::Text(text) => Some(text),
        Item::Keys(keys) if keys.path.is_none() => keys.text.as_deref(),
        Item::Keys(_) => None,
    }
}

struct Played<'a> {
    rule: &'a Rule,
    item: &'a Item,
    example: Example,
    violations: Vec<Violation>,
}

impl Played<'_> {
    fn compare(&self, is_bad: bool) -> std::result::Result<(), Fault> {
        let id = checks::code(&self.rule.id);
        let is_caught = |it: &&Violation| it.kind.is_some_and(|kind| kind != ViolationKind::Exemption);
        let caught = self.violations.iter().filter(is_caught).find(|it| it.standing != Standing::Fixed);
        // The checks of a manual rule can be evaluated, but no hook does so.
        let caught = caught.filter(|_| self.rule.is_enforced());
        let unchecked = self.violations.iter().find(|violation| violation.force == Force::Unchecked);
        match (caught, unchecked) {
            (Some(_), _) if is_bad => Ok(()),
            (Some(violation), _) => {
                let message = format!("{id} raises a false alarm on {}: {}", self.name("good"), violation.cause);
                let remedy = match violation.kind {
                    Some(ViolationKind::Needs) => "list each right way to run the command, as in `needs: {any: [...]}`",
                    _ => "narrow the check",
                };
                Err(Fault::error(Code::ExampleFalseAlarm, message, self.help(remedy)))
            }
            (None, Some(violation)) if !is_bad => {
                let message = format!("{} was not judged: {}", self.name("good"), violation.cause);
                Err(Fault::error(Code::ExampleBroken, message, self.help("give it another `path` or `text`")))
            }
            (None, _) if is_bad => {
                let reason = unchecked.map(|it| it.cause.clone()).or_else(|| self.reason_for_a_miss());
                let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
                let message = format!("{id} misses {}{reason}", self.name("bad"));
                Err(Fault::error(Code::ExampleMissed, message, self.help("correct the check or the example")))
            }
            (None, _) => Ok(()),
        }
    }

    /// Names the example by what its author wrote, since one line may hold several.
    fn name(&self, list: &str) -> String {
        let words = match self.item {
            Item::Text(text) => Some(text),
            Item::Keys(keys) => {
                [&keys.run, &keys.read, &keys.message, &keys.text, &keys.path].into_iter().flatten().next()
            }
        };
        match words {
            Some(words) => format!("the {list} example {}", example::quoted(words)),
            None => format!("a {list} example"),
        }
    }

    fn help(&self, remedy: &str) -> String {
        format!("{remedy}; it was tried as {}", self.example.description())
    }

    fn reason_for_a_miss(&self) -> Option<String> {
        let rule = self.rule;
        if !rule.is_enforced() {
            return Some(format!("the rule is {}, so its checks never act", rule.when().name()));
        }
        if checks::faults(rule).iter().any(Fault::is_error) {
            return Some("one of its checks is broken".to_owned());
        }
        let mut changed = self.example.changed().map(|file| &file.path).peekable();
        if let Some(&first) = changed.peek()
            && !changed.any(|path| rule.scope.governs(path, false))
        {
            return Some(format!("{first} is not under the rule's paths"));
        }
        if self.violations.iter().any(|violation| violation.kind == Some(ViolationKind::Exemption)) {
            return Some("a comment in it makes it exempt".to_owned());
        }
        if has_check(rule, "syntax")
            && let Some(reason) = self.example.changed().find_map(why_it_is_no_code)
        {
            return Some(reason);
        }
        let judges_calls = !rule.commands.is_empty() || ["read", "message"].iter().any(|key| has_check(rule, key));
        if judges_calls && self.example.call.is_none() && matches!(self.item, Item::Text(_)) {
            return Some("a string is a file's text here, so put a command under `run`".to_owned());
        }
        if has_check(rule, "needs") && !rule.commands.is_empty() && self.example.call.is_none() {
            return Some("`needs` is due only before the rule's `commands`, so add one under `run`".to_owned());
        }
        if let Some(file) = self.example.changed().find(|file| formats::classify(&file.path).is_some()) {
            return Some(format!("{} is a rule file, which may quote what a rule forbids", file.path));
        }
        let only_creates = self.example.files.iter().all(|file| file.before.is_none());
        let changes = rule.front.list("changes").unwrap_or_default();
        if only_creates && !changes.is_empty() && !changes.iter().any(|change| change == "create") {
            return Some("a file is new unless the example gives its old text as `before`".to_owned());
        }
        None
    }
}

fn has_check(rule: &Rule, key: &str) -> bool {
    checks::of(rule).iter().any(|check| check.key() == key)
}

fn why_it_is_no_code(file: &File) -> Option<String> {
    let text = file.after.as_deref()?;
    match Language::of_file(&file.path) {
        Some(language) if paths::parses(text, language) => None,
        Some(language) => Some(format!("it is not valid {}", language.name)),
        None => Some(format!("`syntax` reads no file with the ending of {}", file.path)),
    }
}
