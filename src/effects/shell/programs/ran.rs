//! This module describes what a program does besides using paths.

use std::rc::Rc;

use crate::effects::Reach;
use crate::effects::shell::status::Options;
use crate::effects::shell::stream::Stream;

pub struct Ran {
    /// The reach covers only the program itself. The commands that it starts are recorded separately.
    pub reach: Reach,
    pub printed: Stream,
    pub inner: Inner,
}

/// This says what the walk has to follow next.
pub enum Inner {
    Nothing,
    /// The command is `set`, with these arguments.
    Set(Vec<String>),
    /// The current shell runs this line.
    Eval(Rc<str>),
    /// A new shell runs this line. The line does not read the input if it came from that input itself.
    Script {
        line: Rc<str>,
        options: Options,
        reads_input: bool,
    },
    /// `find` or `xargs` starts these commands.
    Commands(Vec<Vec<String>>),
}

impl Ran {
    pub fn reaching(reach: Reach) -> Self {
        Self { reach, printed: Stream::Unknown, inner: Inner::Nothing }
    }

    pub fn reads() -> Self {
        Self::reaching(Reach::Reads)
    }

    /// Describes a program that changes the paths that it has added to the state, and no others.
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
