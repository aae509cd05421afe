//! Says that a file or a line could not be checked. A hook tells the user, and `verify` fails.

use crate::checks::activity::Moment;
use crate::checks::kinds::Subject;
use crate::checks::state::State;
use crate::checks::tree::Obstacle;
use crate::checks::violation::{Force, Line, Violation};
use crate::repo::RepoPath;
use crate::rules::Code;

const LEAVE_IT_OUT: &str = "if it is data, first commit a line that marks it `binary` in .gitattributes, \
    or a `!` glob in the rule's `paths`";

pub fn unreadable(path: &RepoPath, subject: &Subject<'_>, state: &State<'_>) -> Violation {
    if subject.activity.moment != Moment::Diff {
        return Violation::unchecked(&format!(
            "the lines of {}, which is too large or cannot be read",
            state.show(path)
        ));
    }
    let cause = format!("`{}` was not applied: the file is over 16 MiB, or cannot be read", subject.id());
    in_diff(path, cause, LEAVE_IT_OUT)
}

/// Reports a file whose syntax tree could not be searched, before or after the change.
pub fn unsearched(path: &RepoPath, obstacle: Obstacle, subject: &Subject<'_>, state: &State<'_>) -> Violation {
    if subject.activity.moment != Moment::Diff {
        return Violation::unchecked(&format!("the syntax of {}, which {}", state.show(path), obstacle.clause()));
    }
    let cause = format!("`{}` was not applied: a version of the file {}", subject.id(), obstacle.clause());
    in_diff(path, cause, "if it is generated, first commit a `!` glob for it in the rule's `paths`")
}

/// Reports a file that a turn leaves with a new match which may be an effect of a syntax error.
pub fn left_in_doubt(path: &RepoPath, subject: &Subject<'_>, state: &State<'_>) -> Violation {
    let (file, id) = (state.show(path), subject.id());
    Violation::unchecked(&format!("all of {file} against the rule {id}, because it has a syntax error"))
}

/// Reports such a match in a diff.
pub fn line_in_doubt(path: &RepoPath, line: Line, subject: &Subject<'_>) -> Violation {
    let cause = format!("`{}` may forbid this line, but a syntax error in the file leaves that open", subject.id());
    let advice = "fix the syntax error; if the file is right as it is, see that this line keeps the rule";
    Violation { line: Some(line), ..in_diff(path, cause, advice) }
}

fn in_diff(path: &RepoPath, cause: String, advice: &str) -> Violation {
    Violation {
        path: Some(path.clone()),
        advice: advice.to_owned(),
        code: Some(Code::FileUnjudged),
        ..Violation::remark(Force::Unchecked, cause)
    }
}
