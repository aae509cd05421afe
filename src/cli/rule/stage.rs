//! This module implements `inforce rule accept` and `inforce rule promote`.

use super::written;
use crate::base::{Result, text};
use crate::cli::Exit;
use crate::cli::out::Out;
use crate::query::Site;
use crate::rules::Severity;
use crate::stack::{Request, Stack, own_library, record};

pub fn accept(id: &str, warns: bool, site: &Site, out: &mut Out) -> Result<Exit> {
    let stack = stack_to_edit(site, id)?;
    let files = record::accept(&stack, id, warns)?;
    let exit = written::report(&files, None, site, out);
    if warns && !files.is_empty() && !out.json {
        // The staged rule's `severity` takes the place of this one, which its promotion has to bring back.
        let mut rules = stack.rules.iter().chain(&stack.own_library);
        let bound_people = rules.any(|rule| rule.origin.source == files[0] && rule.severity == Some(Severity::Error));
        let mut command = format!("inforce rule promote {}", text::shell_word(id));
        if let Some(name) = &site.project_name {
            command += &format!(" --project {}", text::shell_word(name));
        }
        if bound_people {
            command += " --error";
        }
        out.line(format!("The rule only warns. When `inforce report` says that it is ready, run `{command}`."));
    }
    Ok(exit)
}

pub fn promote(id: &str, binds_people: bool, site: &Site, out: &mut Out) -> Result<Exit> {
    let files = record::promote(&stack_to_edit(site, id)?, id, binds_people)?;
    let exit = written::report(&files, None, site, out);
    if !files.is_empty() && !out.json {
        out.line("The rule now blocks.");
    }
    Ok(exit)
}

/// Keeps the rules of the project's own library apart, so that an id which several of them share is not guessed at.
fn stack_to_edit(site: &Site, id: &str) -> Result<Stack> {
    let request = Request { everything: true, own_library: true, ..site.request()? };
    let mut stack = Stack::load(&site.project, &site.user, &request).checked()?;
    if let Some(name) = &site.project_name {
        own_library::keep_for(&mut stack.own_library, name, id);
    }
    Ok(stack)
}
