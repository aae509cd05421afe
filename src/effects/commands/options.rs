//! These tables describe the arguments of the programs that rules name most often.

use crate::effects::arguments::is_among;

pub struct Options {
    programs: &'static str,
    /// These options take a value. A value is never mistaken for a subcommand, nor a message for an option.
    pub valued: &'static str,
    /// These options name the folder to work in, or a manifest in that folder.
    pub folder: &'static str,
    /// These options choose packages of a workspace.
    pub filter: &'static str,
    /// These options choose all packages of a workspace.
    pub everywhere: &'static str,
}

const fn of(programs: &'static str, valued: &'static str) -> Options {
    Options { programs, valued, folder: "", filter: "", everywhere: "" }
}

const OPTIONS: [Options; 15] = [
    of("git", "-C -c -m -F --git-dir --work-tree --namespace --message --file --grep --author"),
    Options {
        folder: "-C --prefix",
        filter: "-w --workspace",
        everywhere: "--workspaces --ws",
        ..of("npm", "-C -w -p --prefix --workspace --package --registry --loglevel --cache --userconfig")
    },
    Options {
        folder: "-C --dir",
        filter: "-F --filter",
        everywhere: "-r --recursive -w --workspace-root",
        ..of("pnpm", "-C -F --dir --filter --package --reporter --loglevel --workspace-concurrency")
    },
    Options {
        folder: "--cwd",
        filter: "-F --filter --workspace",
        everywhere: "--workspaces -T --top-level",
        ..of(
            "yarn bun turbo",
            "-F -p --cwd --filter --workspace --package --registry --network-timeout --network-concurrency \
             --cache-folder --modules-folder --mutex",
        )
    },
    Options { folder: "-d --working-dir", ..of("composer", "-d --working-dir") },
    Options {
        folder: "-C --manifest-path",
        filter: "-p --package",
        everywhere: "--workspace --all",
        ..of("cargo", "-C -Z -p --color --config --manifest-path --package")
    },
    Options {
        folder: "--directory",
        filter: "--package",
        everywhere: "--all-packages",
        ..of(
            "uv",
            "-p -w --with --with-requirements --python --extra --group --package --project --directory --env-file \
             --index --config-file",
        )
    },
    Options { folder: "-C --directory", ..of("poetry", "-C -P --directory --project") },
    Options { folder: "-C --directory", ..of("make", "-C -f -I --directory --file") },
    Options { folder: "-C", ..of("go", "-C") },
    Options { filter: "--projects", ..of("mvn mvnw", "-f -P -s --file --projects") },
    Options { folder: "-p --project-dir", ..of("gradle gradlew", "-p -x --project-dir --exclude-task --tests") },
    of("gh", "-R -b -t --repo --body --title"),
    of("kubectl helm", "-n -s --namespace --context --kube-context --kubeconfig --cluster --server --user"),
    of("rm cp mv ls", ""),
];

/// Each of these runs all the tasks that it is given.
pub const TAKES_TASKS: &str = "make gradle gradlew mvn mvnw rake turbo";

/// Each row has some programs, the other names of one of their subcommands, and its usual name.
const SUBCOMMAND_ALIASES: [(&str, &str, &str); 13] = [
    ("npm", "i in ins inst add", "install"),
    ("npm", "un remove rm r unlink", "uninstall"),
    ("npm", "x", "exec"),
    ("npm pnpm composer", "run-script", "run"),
    ("npm pnpm", "t tst", "test"),
    ("pnpm bun composer", "i", "install"),
    ("pnpm bun", "rm un uninstall", "remove"),
    ("npm pnpm", "up upgrade", "update"),
    ("cargo", "t", "test"),
    ("cargo", "b", "build"),
    ("cargo", "c", "check"),
    ("cargo", "r", "run"),
    ("git", "stage", "add"),
];

/// Each row has a program with its subcommand, and the spellings of one option.
const OPTION_ALIASES: [(&str, &str); 11] = [
    ("git commit", "-n --no-verify"),
    ("git commit", "-a --all"),
    ("git add", "-A --all"),
    ("git add", "-f --force"),
    ("git clean", "-f --force"),
    ("git push", "-u --set-upstream"),
    ("git push", "-n --dry-run"),
    ("npm install", "-g --global"),
    ("pnpm add", "-g --global"),
    ("rm", "-r -R --recursive"),
    ("rm", "-f --force"),
];

/// Returns `None` for a program whose options we do not know.
pub fn of_program(name: &str) -> Option<&'static Options> {
    OPTIONS.iter().find(|options| is_among(name, options.programs))
}

pub fn valued(program: &str) -> &'static str {
    of_program(program).map_or("", |options| options.valued)
}

pub fn usual_subcommand<'a>(program: &str, subcommand: &'a str) -> &'a str {
    let row = SUBCOMMAND_ALIASES
        .iter()
        .find(|(programs, aliases, _)| is_among(program, programs) && is_among(subcommand, aliases));
    row.map_or(subcommand, |(_, _, usual)| usual)
}

/// Returns all spellings of an option, with spaces between them.
pub fn spellings<'a>(program: &str, subcommand: &str, option: &'a str) -> &'a str {
    let is_for_it = |command: &str| command == program || command.split_once(' ') == Some((program, subcommand));
    let row = OPTION_ALIASES.iter().find(|(command, spellings)| is_for_it(command) && is_among(option, spellings));
    row.map_or(option, |(_, spellings)| spellings)
}
