//! What a program does besides using paths.

use std::rc::Rc;

use crate::effects::Reach;
use crate::effects::shell::status::Options;
use crate::effects::shell::stream::Stream;

pub struct Ran {
    /// Of the program itself. What it starts are commands of their own.
    pub reach: Reach,
    pub printed: Stream,
    pub inner: Inner,
}

/// What the walk has to follow next.
pub enum Inner {
    Nothing,
    /// `set`, with its arguments.
    Set(Vec<String>),
    /// A line for this shell.
    Eval(Rc<str>),
    /// A line for a new shell. It does not read the input if the line came from there.
    Script {
        line: Rc<str>,
        options: Options,
        reads_input: bool,
    },
    /// The commands that `find` or `xargs` starts.
    Commands(Vec<Vec<String>>),
}

impl Ran {
    pub fn reaching(reach: Reach) -> Self {
        Self { reach, printed: Stream::Unknown, inner: Inner::Nothing }
    }

    pub fn reads() -> Self {
        Self::reaching(Reach::Reads)
    }

    /// It changes the paths that it has added to the state, and no others.
    pub fn writes_named() -> Self {
        Self::reaching(Reach::WritesNamed)
    }

    pub fn writes() -> Self {
        Self::reaching(Reach::Writes)
    }

    pub fn prints(printed: Stream) -> Self {
        Self { printed, ..Self::reads() }
    }

    pub fn starts(inner: Inner) -> Self {
        Self { inner, ..Self::reads() }
    }
}
