//! This module decides the response to a violation. No other code knows which moment allows which action.

use std::path::Path;

use super::activity::Moment;
use super::violation::{Force, Standing, Violation};
use crate::rules::{Rule, Severity};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Response {
    /// The call must not run.
    Refuse,
    /// A person decides whether it runs.
    Ask,
    /// It has happened already, so the model can only be told.
    Alert { tells_the_person: bool },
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
pub fn respond(violation: &Violation, moment: Moment) -> Option<Response> {
    if violation.standing == Standing::Fixed {
        return Some(Response::Resolve);
    }
    let response = match (moment, violation.force) {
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
