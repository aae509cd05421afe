//! This module exports what the tests and fuzz targets need, under the same paths as in the crate.
//!
//! Everything else is private, so that the compiler reports dead code. Add an item here when a test needs it.

pub mod base {
    pub use crate::base::{Digest, Result, User};

    pub mod digest {
        pub use crate::base::digest::sha256;
    }

    pub mod files {
        pub use crate::base::files::{below, resolve};
    }

    pub mod hosts {
        pub use crate::base::hosts::NAMES;
    }

    pub mod parse {
        pub use crate::base::parse::settings;
    }

    pub mod text {
        pub use crate::base::text::decode;
    }
}

pub mod checks {
    pub use crate::checks::{
        Call, Change, Ended, Engine, Memory, State, Violation, ViolationKind, nested_folders, weakenings,
    };

    pub mod producers {
        pub use crate::checks::producers::{Observed, observed, predicted};
    }
}

pub mod delivery {
    pub mod typed {
        pub use crate::delivery::typed::in_session;
    }

    pub use crate::delivery::{
        Agent, Answer, Capabilities, Cause, Channel, Checkout, Context, Event, EventKind, Exit, Inputs, Loaded, MAIN,
        Moment, Native, Reply, Session, Size, decide,
    };

    pub mod render {
        pub use crate::delivery::render::HOLD;

        pub mod stops {
            pub use crate::delivery::render::stops::GO_ON;
        }
    }
}

pub mod effects {
    pub use crate::effects::{
        Call, Command, Edit, Effects, Evidence, Reach, Tool, Touch, Use, in_prompt, predict, shown_in_output,
    };

    pub mod commands {
        pub use crate::effects::commands::{Patterns, Wrappers};
    }

    pub mod patch {
        pub use crate::effects::patch::{Applied, unified_uses, uses};
    }

    pub mod shell {
        pub use crate::effects::shell::{NOT_POSIX, Parsed, effects};
    }

    pub mod snapshot {
        pub use crate::effects::snapshot::{Failure, GitState, Interest, Snapshots};
    }
}

pub mod export {
    pub use crate::export::{Export, Wish};
}

pub mod hosts {
    pub use crate::hosts::{ALL, BORROWERS, Host, Payload, Place, caller, named};

    pub mod edit {
        pub use crate::hosts::edit::{Json, PathPart, Toml};
    }

    pub mod program {
        pub use crate::hosts::program::{Program, Shell};
    }

    pub mod protocol {
        pub use crate::hosts::protocol::Meaning;
    }

    pub mod script {
        pub use crate::hosts::script::{Action, Dialect, Role};
    }

    pub mod setup {
        pub use crate::hosts::setup::{Level, Setup, merged};
    }

    pub mod version {
        pub use crate::hosts::version::of;
    }
}

pub mod ledger {
    pub use crate::ledger::Ledger;
}

pub mod probe {
    pub use crate::probe::{Outcome, Report};

    pub mod attempts {
        pub use crate::probe::attempts::Attempts;
    }

    pub mod checks {
        pub use crate::probe::checks::{Fate, try_in};
    }

    pub mod play {
        pub use crate::probe::play::{PROMPT, Play, Recording, Request, Step, Turn};
    }

    pub mod reference {
        pub use crate::probe::reference::{CONTROL, RECORD, Reference, SWITCHED_OFF};
    }

    pub mod rig {
        pub use crate::probe::rig::{Bench, Rig};
    }

    pub mod table {
        pub use crate::probe::table::page;
    }
}

pub mod query {
    pub use crate::query::Site;
}

pub mod repo {
    pub use crate::repo::{GitFolders, Ignores, Index, ObjectFormat, Project, Refs, RepoPath, Selection};
}

pub mod rules {
    pub use crate::rules::{Code, Key, Layer, Mode, Origin, Rule, Scope};

    pub mod copy {
        pub use crate::rules::copy::{Holder, Marked, Part, find, holds};
    }

    pub mod formats {
        pub use crate::rules::formats::{ALL, read};
    }

    pub mod frontmatter {
        pub use crate::rules::frontmatter::{opens_with_keys, read, split};
    }

    pub mod glob {
        pub use crate::rules::glob::{Glob, expand, matches, matches_name, split_list};
    }

    pub mod imports {
        pub use crate::rules::imports::{in_prose, tokens};
    }

    pub mod sections {
        pub use crate::rules::sections::{Block, Outline};
    }
}

pub mod stack {
    pub use crate::stack::{Request, Stack};

    pub mod index {
        pub use crate::stack::index::Focus;
    }

    pub mod library {
        pub use crate::stack::library::{Library, ROLE, RUBRIC};
    }

    pub mod settings {
        pub use crate::stack::settings::Listed;
    }
}

pub mod verify {
    pub use crate::verify::{Compared, Diff, copy_base_rules};
}

pub mod worker {
    pub mod snapshot {
        pub use crate::worker::snapshot::Snapshot;
    }
}
