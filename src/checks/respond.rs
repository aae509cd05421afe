//! This module decides the response to a violation. No other code knows which moment or severity allows which
//! action.

use std::path::Path;

use super::activity::Moment;
use super::violation::{Force, Standing, Violation, ViolationKind};
use crate::rules::{Rule, Severity};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response {
    /// The call must not run.
    Refuse,
    /// A person decides whether it runs.
    Ask,
    /// It has happened already, so the model can only be told.
    Alert { tells_the_person: bool },
    /// The rule is staged. The model is told after the call, and nothing else happens.
    Warn { found_at: Moment },
    /// The turn goes on, so that the model can fix it.
    Prolong,
    /// A receipt says that it was fixed.
    Resolve,
    /// `verify` prints it.
    Diagnostic(Severity),
}

/// A finding is a violation together with the response to it.
#[derive(Debug)]
pub struct Finding<'a> {
    pub response: Response,
    pub violation: Violation,
    /// This is `None` if the finding comes from inforce itself and not from a rule.
    pub rule: Option<&'a Rule>,
    /// The rule belongs to the checkout with this root.
    pub root: &'a Path,
}

/// Returns `None` if the violation needs no response at this moment.
pub fn respond(violation: &Violation, rule: Option<&Rule>, moment: Moment) -> Option<Response> {
    if violation.standing == Standing::Fixed {
        return Some(Response::Resolve);
    }
    if rule.is_some_and(Rule::is_staged) {
        return respond_staged(violation, moment);
    }
    // An added exemption is no breach of the rule, so it stays a question for a person.
    let binds_people = rule.is_some_and(|rule| rule.severity == Some(Severity::Error))
        && violation.kind.is_some_and(|kind| kind != ViolationKind::Exemption);
    let response = match (moment, violation.force) {
        (Moment::Diff, Force::Deny | Force::Ask) if binds_people => Response::Diagnostic(Severity::Error),
        (Moment::Diff, Force::Fix) => Response::Diagnostic(Severity::Error),
        (Moment::Diff, Force::Deny | Force::Ask | Force::Unchecked) => Response::Diagnostic(Severity::Warning),
        (Moment::Diff, Force::Hint) => return None,

        (_, Force::Hint) => Response::Alert { tells_the_person: false },
        (_, Force::Unchecked) => Response::Alert { tells_the_person: true },

        (Moment::BeforeCall { can_ask: true }, Force::Ask) => Response::Ask,
        (Moment::BeforeCall { .. }, _) => Response::Refuse,

        (Moment::AfterCall, Force::Fix) => Response::Alert { tells_the_person: false },
        (Moment::AfterCall, _) => Response::Alert { tells_the_person: true },

        (Moment::TurnEnd, _) if violation.standing == Standing::Caused => Response::Prolong,
        (Moment::TurnEnd, _) => return None,
    };
    Some(response)
}

fn respond_staged(violation: &Violation, moment: Moment) -> Option<Response> {
    if moment == Moment::Diff {
        return if violation.force == Force::Hint { None } else { Some(Response::Diagnostic(Severity::Warning)) };
    }
    // Hints and doubtful changes would count against the agent, though it has broken nothing.
    let kind = violation.kind?;
    if violation.standing != Standing::Caused {
        return None;
    }
    let was_told_after_its_call = moment == Moment::TurnEnd && kind.shows_in_files();
    if was_told_after_its_call { None } else { Some(Response::Warn { found_at: moment }) }
}
