//! Finds text that no longer describes the project: paths that are gone, scripts that are not defined, and versions
//! that the manifests contradict.

mod citations;
mod history;
mod manifests;
mod paths;
mod ranges;
mod scripts;
mod sentence;
mod tasks;
mod versions;

use super::subject::Subject;
use crate::rules::Fault;

pub fn find(subject: &Subject<'_>) -> Vec<Fault> {
    let cited: Vec<_> = subject.rules.iter().map(|rule| citations::Cited::new(rule)).collect();
    [paths::find(subject, &cited), scripts::find(subject, &cited), versions::find(subject, &cited)].concat()
}
