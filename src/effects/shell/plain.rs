//! This module reads a line that holds nothing but plain commands, without expanding its words.

use brush_parser::ast::{Command, CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, SeparatorOperator};

use super::documents::Documents;
use super::parse;

/// Returns the words of each command as they are written, or `None` if the line holds more than plain commands.
pub fn plain_commands(line: &str) -> Option<Vec<Vec<String>>> {
    let program = parse::line(line, &mut Documents::default()).ok()?;
    let mut commands = Vec::new();
    program.complete_commands.iter().all(|list| gather(list, &mut commands)).then_some(commands)
}

/// Collects each command's words, and returns false if the list holds more than plain commands.
fn gather(list: &CompoundList, commands: &mut Vec<Vec<String>>) -> bool {
    for item in &list.0 {
        if matches!(item.1, SeparatorOperator::Async) {
            return false;
        }
        for (_, pipeline) in &item.0 {
            let is_plain = match &pipeline.seq[..] {
                _ if pipeline.bang || pipeline.timed.is_some() => false,
                [Command::Compound(CompoundCommand::BraceGroup(group), _)] => gather(&group.list, commands),
                [Command::Compound(CompoundCommand::Subshell(subshell), _)] => gather(&subshell.list, commands),
                [Command::Simple(simple)] => {
                    let Some(program) = &simple.word_or_name else { return false };
                    let mut words = vec![program.value.clone()];
                    for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
                        let (Item::Word(word) | Item::AssignmentWord(_, word)) = item else { return false };
                        words.push(word.value.clone());
                    }
                    commands.push(words);
                    true
                }
                _ => false,
            };
            if !is_plain {
                return false;
            }
        }
    }
    true
}
