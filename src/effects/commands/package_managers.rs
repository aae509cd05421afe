//! Package managers run a script by its name alone, so `pnpm lint` is `pnpm run lint`.

use super::options;
use crate::effects::arguments::{after_options, is_among};

struct Manager {
    program: &'static str,
    shorthand: Shorthand,
    /// It runs a package's program where there is no script of that name, as in `pnpm eslint`.
    finds_programs: bool,
}

/// This says which scripts a manager runs without the word `run`.
enum Shorthand {
    Only(&'static str),
    /// Any script runs without `run`, except that these commands of the manager win over a script of the same name.
    AllBut(&'static str),
}

const MANAGERS: [Manager; 6] = [
    Manager { program: "npm", shorthand: Shorthand::Only("test start stop restart"), finds_programs: false },
    Manager {
        program: "pnpm",
        shorthand: Shorthand::AllBut(
            "add approve-builds audit bin cache cat-file cat-index ci config create dedupe deploy dlx doctor env exec \
             fetch help import info init install install-test licenses link list login logout ls outdated pack patch \
             patch-commit patch-remove pkg prune publish rebuild remove root run self-update server setup store unlink \
             update version view whoami why",
        ),
        finds_programs: true,
    },
    Manager {
        program: "yarn",
        shorthand: Shorthand::AllBut(
            "add audit autoclean bin cache check config constraints create dedupe dlx exec explain global help import \
             info init install licenses link list login logout node npm outdated owner pack patch patch-commit plugin \
             policies publish rebuild remove run search set tag team unlink unplug up upgrade upgrade-interactive \
             version versions why workspace workspaces",
        ),
        finds_programs: true,
    },
    Manager {
        program: "bun",
        shorthand: Shorthand::AllBut(
            "add audit build create exec help info init install link outdated patch pm publish remove repl run test \
             unlink update upgrade why x",
        ),
        finds_programs: true,
    },
    Manager {
        program: "composer",
        shorthand: Shorthand::AllBut(
            "about archive audit browse bump check-platform-reqs clear-cache config create-project depends diagnose \
             dump-autoload dumpautoload exec fund global help init install licenses list outdated prohibits reinstall \
             remove require run search self-update show status suggests update upgrade validate why why-not",
        ),
        finds_programs: false,
    },
    Manager {
        program: "turbo",
        shorthand: Shorthand::AllBut("daemon gen generate info link login logout ls prune query run unlink watch"),
        finds_programs: false,
    },
];

/// This holds the arguments of a package manager in their normal form.
pub struct Spelled {
    pub arguments: Vec<String>,
    /// If the script may really be a package's program, that program starts at this index.
    pub program_at: Option<usize>,
}

/// Puts `run` before a script's name. The arguments of any other program stay as they are.
pub fn spell_out(program: &str, mut arguments: Vec<String>) -> Spelled {
    let Some(manager) = MANAGERS.iter().find(|manager| manager.program == program) else {
        return Spelled { arguments, program_at: None };
    };
    let at = arguments.len() - after_options(&arguments, options::valued(program)).len();
    let Some(word) = arguments.get(at) else { return Spelled { arguments, program_at: None } };
    let is_script = match manager.shorthand {
        Shorthand::Only(scripts) => is_among(word, scripts),
        Shorthand::AllBut(own_commands) => !is_among(word, own_commands),
    };
    if is_script {
        arguments.insert(at, "run".to_owned());
    }
    // Of these managers, only `pnpm run` insists on a script.
    let may_be_program = manager.finds_programs && arguments[at] == "run" && (is_script || program != "pnpm");
    let has_programs_name = arguments.get(at + 1).is_some_and(|name| name != "test" && !name.starts_with('-'));
    let program_at = if may_be_program && has_programs_name { Some(at + 1) } else { None };
    Spelled { arguments, program_at }
}

/// Spells the subcommands that choose packages as options: `yarn workspace web` is `yarn --workspace web`.
pub fn with_filters_as_options(program: &str, arguments: &[String]) -> Vec<String> {
    let words: Vec<&str> = arguments.iter().take(2).map(String::as_str).collect();
    let (option, replaced) = match (program, &words[..]) {
        ("yarn", ["workspace", _]) => ("--workspace", 1),
        ("yarn", ["workspaces", "foreach"]) => ("--workspaces", 2),
        ("yarn", ["workspaces", "run"]) => ("--workspaces", 1),
        ("pnpm", ["recursive", _]) => ("--recursive", 1),
        _ => return arguments.to_vec(),
    };
    [&[option.to_owned()], &arguments[replaced..]].concat()
}

/// Checks for `yarn` or `bundle` without a subcommand, which installs the packages.
pub fn installs_by_default(program: &str, arguments: &[String]) -> bool {
    is_among(program, "yarn bundle")
        && after_options(arguments, options::valued(program)).is_empty()
        && !arguments.iter().any(|word| is_among(word, "-v --version -h --help"))
}
