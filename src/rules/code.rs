//! This module lists the code of every diagnostic, with what it means and what to do about it.
//!
//! `docs/reference/diagnostics.md` and the rule descriptions in SARIF are made from this table.

use std::cmp::Ordering;
use std::fmt;

use serde::{Serialize, Serializer};

/// An explanation holds what the manual says about one code. The texts are Markdown.
#[derive(Debug, Clone, Copy)]
pub struct Explanation {
    /// The manual lists the code under this heading.
    pub topic: &'static str,
    /// This says whether the code is an error or a warning, and when.
    pub severity: &'static str,
    pub description: &'static str,
    pub fix: &'static str,
}

macro_rules! codes {
    ($($topic:literal {
        $($variant:ident = $name:literal {
            severity: $severity:literal,
            description: $description:literal,
            fix: $fix:literal,
        })*
    })*) => {
        /// Identifies one kind of diagnostic. Its name appears in terminal output, JSON and SARIF, and never changes.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Code {
            $($(#[doc = $description] $variant,)*)*
        }

        impl Code {
            /// This lists every code, in the order of the manual.
            pub const ALL: &[Self] = &[$($(Self::$variant,)*)*];

            pub fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)*)*
                }
            }

            pub fn explanation(self) -> Explanation {
                match self {
                    $($(Self::$variant => {
                        Explanation { topic: $topic, severity: $severity, description: $description, fix: $fix }
                    })*)*
                }
            }
        }
    };
}

codes! {
    "Reading files" {
        FileUnreadable = "file-unreadable" {
            severity: "Error",
            description: "A rule file or a folder of rules cannot be read, or the file is binary or too large. UTF-16 \
                without a byte order mark counts as binary.",
            fix: "Make it a readable UTF-8 file, or list it under `ignore`.",
        }
        InvalidEncoding = "invalid-encoding" {
            severity: "Warning",
            description: "A rule file or a settings file holds bytes that are not valid UTF-8, as a file saved in \
                Windows-1252 may. The file is still used, with U+FFFD in place of those bytes. A glob or an \
                expression that holds such a byte no longer matches. If it belongs to a check, `verify` and `status` \
                report an error.",
            fix: "Save the file as UTF-8.",
        }
        MergeConflict = "merge-conflict" {
            severity: "Error",
            description: "A rule file holds the markers of a merge conflict.",
            fix: "Resolve the conflict.",
        }
        LinkBroken = "link-broken" {
            severity: "Error",
            description: "A symlink leads nowhere.",
            fix: "Fix the link or remove it.",
        }
        LinkOutside = "link-outside" {
            severity: "Error",
            description: "A symlink leads out of the project or to a git-ignored file, so it is not followed.",
            fix: "Copy the file in, or list it under `include` and run `inforce allow`.",
        }
        SparseCheckout = "sparse-checkout" {
            severity: "Error",
            description: "A sparse checkout leaves out rule files.",
            fix: "Run the `git sparse-checkout add` command that the message gives.",
        }
        SubmoduleMissing = "submodule-missing" {
            severity: "Error",
            description: "`inforce verify` found a submodule that holds rules and is not checked out.",
            fix: "Run `git submodule update --init --recursive`.",
        }
        TooManyRules = "too-many-rules" {
            severity: "Error",
            description: "The rules exceed 50,000 files or 128 MiB. Files past the limit are not read.",
            fix: "List some of them under `ignore`.",
        }
    }

    "Frontmatter" {
        FrontmatterUnclosed = "frontmatter-unclosed" {
            severity: "Error",
            description: "The frontmatter has no closing `---`, so the rule is not delivered.",
            fix: "Add a line `---` after the last key.",
        }
        FrontmatterUnreadable = "frontmatter-unreadable" {
            severity: "Error if the rule is not delivered, otherwise a warning",
            description: "A line or a value in the frontmatter cannot be read.",
            fix: "Correct the line that the message names.",
        }
        FrontmatterTwice = "frontmatter-twice" {
            severity: "Warning",
            description: "An empty frontmatter stands above the real one.",
            fix: "Remove the empty one.",
        }
        FrontmatterMisplaced = "frontmatter-misplaced" {
            severity: "Warning",
            description: "The frontmatter is not at the top of the file, so it is read as text.",
            fix: "Move it to line 1.",
        }
        UnknownKey = "unknown-key" {
            severity: "Error for a misspelling of a check's key other than `run`, otherwise a warning",
            description: "A key in frontmatter or settings is not known, such as `forbids`.",
            fix: "Correct the key or remove it.",
        }
        KeyRepeated = "key-repeated" {
            severity: "Error in a rule with a check, otherwise a warning",
            description: "A key of inforce's own format is set twice, with different values.",
            fix: "Keep one of them.",
        }
        UnknownHost = "unknown-host" {
            severity: "Error",
            description: "A name under `hosts` is not the name of a host.",
            fix: "Correct the name.",
        }
        TriggerMissing = "trigger-missing" {
            severity: "Warning",
            description: "A Windsurf rule has no `trigger`.",
            fix: "Add a `trigger` that says when the rule applies.",
        }
        CommandMissing = "command-missing" {
            severity: "Warning",
            description: "A rule has an empty `commands`, so it never arrives.",
            fix: "List the commands that the rule is for.",
        }
        SupersedeCycle = "supersede-cycle" {
            severity: "Warning",
            description: "Rules supersede each other.",
            fix: "Remove `supersedes` from the older rule.",
        }
        FinalRule = "final-rule" {
            severity: "Warning",
            description: "A rule tries to replace or supersede a final rule.",
            fix: "Change the final rule itself, or let the two rules stand side by side.",
        }
    }

    "Globs" {
        GlobBroken = "glob-broken" {
            severity: "Error",
            description: "A glob cannot be parsed, so it matches nothing.",
            fix: "Correct the glob.",
        }
        GlobMissing = "glob-missing" {
            severity: "Warning",
            description: "A path rule names no paths, so it is manual.",
            fix: "List the paths that the rule is for.",
        }
        GlobNoMatch = "glob-no-match" {
            severity: "Warning",
            description: "A glob matches no file in the project. A glob for git-ignored paths is not reported.",
            fix: "Correct the glob, or remove it if those files are gone.",
        }
        GlobSpelling = "glob-spelling" {
            severity: "Warning",
            description: "A glob probably does not mean what it says. Examples are `*.(ts|js)`, patterns separated by \
                spaces, and an unescaped `[locale]` folder.",
            fix: "Write it as the message suggests, such as `*.{ts,js}`.",
        }
    }

    "Checks and guards" {
        CheckBroken = "check-broken" {
            severity: "Error",
            description: "A value of `forbid`, `run`, `needs` or `via` cannot be read, so it checks nothing. Examples \
                are an unquoted `#include`, two lines folded by `>`, several commands in one item of `needs`, and a \
                shell line used as a command pattern.",
            fix: "Correct the value as the message says.",
        }
        ExampleMissed = "example-missed" {
            severity: "Error",
            description: "A rule's checks do not catch one of its `bad` examples.",
            fix: "Correct the check or the example. The help says how the example was tried.",
        }
        ExampleFalseAlarm = "example-false-alarm" {
            severity: "Error",
            description: "A rule's checks stop one of its `good` examples.",
            fix: "Narrow the check or the rule's paths, or correct the example.",
        }
        ExampleBroken = "example-broken" {
            severity: "Error",
            description: "An example cannot be read or tried. It may have an unknown key or a path outside the \
                project, or its rule may have no check.",
            fix: "Correct it as the message says. Put a text in quotes if it holds a colon or starts with a bracket.",
        }
        CheckIdle = "check-idle" {
            severity: "Warning",
            description: "A manual or on-demand rule has checks, which do not act there.",
            fix: "Make it an always-on rule or a path rule, or remove the checks.",
        }
        SeverityUnused = "severity-unused" {
            severity: "Warning. Error for a misspelling of `warn` or `error`",
            description: "`severity` is neither `warn` nor `error`, or its rule has no check. The rule acts as it does \
                without the key.",
            fix: "Write `severity: warn` or `severity: error` beside a check, or remove the key.",
        }
        ExceptionBroken = "exception-broken" {
            severity: "Error",
            description: "An entry under `exceptions` has no `reason`, an unknown key, a bad date or a broken glob, or \
                has none of `project`, `remote` and `paths`. It grants nothing, and the rule stays in force.",
            fix: "Correct the entry as the message says.",
        }
        ExceptionExpiring = "exception-expiring" {
            severity: "Warning",
            description: "An exception ends within 14 days.",
            fix: "Finish the work that it was granted for, or have the rule's owner move `until`.",
        }
        ExceptionExpired = "exception-expired" {
            severity: "Warning",
            description: "The day under `until` has passed, so the exception no longer applies.",
            fix: "Remove the exception, or have the rule's owner move `until`.",
        }
        ExceptionIdle = "exception-idle" {
            severity: "Warning",
            description: "An exception has `paths`, but its rule is only about commands, so it lifts nothing.",
            fix: "Remove `paths`, and narrow the exception by `project` or `remote`.",
        }
        KeyMisplaced = "key-misplaced" {
            severity: "Error",
            description: "A rule has `run` without `commands`, `via` without `write`, `branches` without a check on \
                commands, or `message` with `paths`. Or the key of a check is not \
                read, because it is indented under another key, or stands in the rule's text outside a code fence.",
            fix: "Add the missing key, or move the key to the frontmatter, which starts with `---` on line 1.",
        }
        ForbidBroken = "forbid-broken" {
            severity: "Error",
            description: "An expression under `forbid` does not compile, or no line can match it, such as `$_GET`.",
            fix: "Correct the expression. A literal `(`, `[`, `{` or `$` needs a backslash, and there is no \
                look-around.",
        }
        ForbidDoubtful = "forbid-doubtful" {
            severity: "Warning",
            description: "An expression under `forbid` looks like a mistake. Examples are `/debugger/`, `exit(1)`, a \
                doubled backslash in single quotes, and a curly quote inside a word. The expression still acts as it \
                is written.",
            fix: "Write it as the message suggests.",
        }
        ForbidEverything = "forbid-everything" {
            severity: "Warning",
            description: "An expression under `forbid` matches every line.",
            fix: "Narrow the expression.",
        }
        SyntaxDoubtful = "syntax-doubtful" {
            severity: "Warning",
            description: "A pattern under `syntax` is valid, but alone it parses as something else than where it is \
                used. Examples are `any`, `strict: false` and Python's `verify=False`.",
            fix: "Write it as the message suggests.",
        }
        GuardWithoutPaths = "guard-without-paths" {
            severity: "Warning",
            description: "A guard at the project's root names no paths, so it guards either every file or none.",
            fix: "List the guarded files under `paths`.",
        }
    }

    "Imports" {
        ImportMissing = "import-missing" {
            severity: "Error if the import has its own line or starts with `./` or `../`, otherwise a warning",
            description: "An `@file` import names no file. Package scopes, handles and decorators are not taken for \
                imports. Kiro's `#[[file:x]]` and imports in a personal file give only a warning.",
            fix: "Correct the path, or put it in backticks if it is not an import.",
        }
        ImportCycle = "import-cycle" {
            severity: "Warning",
            description: "An import leads back to the file that imports it.",
            fix: "Remove one of the imports.",
        }
        ImportOutside = "import-outside" {
            severity: "Error, or a warning in a personal file",
            description: "An import leaves the project, so it is not read.",
            fix: "List the file under `include` and run `inforce allow`.",
        }
        ImportIgnored = "import-ignored" {
            severity: "Error, or a warning in a personal file",
            description: "An import names a git-ignored file, so it is not read.",
            fix: "List the file under `include` and run `inforce allow`.",
        }
        ImportLimit = "import-limit" {
            severity: "Error for a file that is past the limit, or a warning for too many words that start with `@`",
            description: "An import is past one of the limits on imports, so it is not read.",
            fix: "Import fewer files, or nest them less deeply.",
        }
    }

    "Settings and libraries" {
        SettingsBroken = "settings-broken" {
            severity: "Error",
            description: "A settings file cannot be followed.",
            fix: "Correct the line that the message names.",
        }
        IncludeMissing = "include-missing" {
            severity: "Warning",
            description: "An entry under `include` names no file.",
            fix: "Correct the entry or remove it.",
        }
        ProjectUnused = "project-unused" {
            severity: "Warning",
            description: "The settings name a `project`, but the repository has no library here. That is expected if \
                the library is managed on other machines, or is given to `verify --library`.",
            fix: "Add the library, or remove the setting if no library needs it.",
        }
        NotAllowed = "not-allowed" {
            severity: "Error",
            description: "A library or an `include` entry reaches outside the project, and you have not allowed it \
                yet.",
            fix: "If you trust it, run `inforce allow`.",
        }
        LibrarySource = "library-source" {
            severity: "Error",
            description: "A library's source is not a URL that inforce accepts.",
            fix: "Correct its `source` in the settings.",
        }
        LibraryCredentials = "library-credentials" {
            severity: "Warning",
            description: "A library's URL holds what may be a password or a token.",
            fix: "Take it out of the URL and let git sign in. Revoke a token that was shared.",
        }
        LibraryMissing = "library-missing" {
            severity: "Error",
            description: "A library's rules are not in force. It is not fetched, its folder is missing or empty, its \
                cached files are gone, or the lock file cannot be read. A managed library is also left out if its entry \
                is wrong, or if anyone but root can change its files.",
            fix: "Run `inforce library fetch`, or follow the message if the library is a folder or is managed.",
        }
        LibraryBehind = "library-behind" {
            severity: "Error",
            description: "The pinned commit of a library is not fetched. The last fetched commit stays in force.",
            fix: "Run `inforce library fetch`.",
        }
    }

    "Files that do not arrive" {
        WrongName = "wrong-name" {
            severity: "Error if the file's frontmatter has a scope, otherwise a warning",
            description: "A file looks like a rule, but is not read under that name, such as `.cursor/rules/api.md`.",
            fix: "Rename it as the message says.",
        }
        WrongFolder = "wrong-folder" {
            severity: "Error if the file's frontmatter has a scope, otherwise a warning",
            description: "A file looks like a rule or a skill, but is not read in that folder. Examples are \
                `.gemini/GEMINI.md` and `.claude/skills/team/release/SKILL.md`.",
            fix: "Move it as the message says.",
        }
        OnlyMentioned = "only-mentioned" {
            severity: "Warning",
            description: "Nothing delivers a Markdown file, though a rule says to follow it or its name says that it \
                holds rules.",
            fix: "Import it from a rule, or list it under `include`.",
        }
        FolderIgnored = "folder-ignored" {
            severity: "Warning",
            description: "Git ignores `.inforce/rules/`, so teammates do not get those rules.",
            fix: "Take the folder out of `.gitignore`.",
        }
        OverBudget = "over-budget" {
            severity: "Warning",
            description: "The always-on rules, or the rules of one glob or folder, exceed the `budget` setting. A \
                borrowed rule that is only offered does not count. Different globs that overlap are not added up.",
            fix: "Shorten the rules, give them narrower paths, or raise `budget`.",
        }
        UnreadAbove = "unread-above" {
            severity: "Note in `inforce status`",
            description: "A rule file is above the project's root. Some hosts load it, but inforce does not deliver \
                it.",
            fix: "To give it to every host, list it under `include`.",
        }
        UnreadFolder = "unread-folder" {
            severity: "Note in `inforce status`",
            description: "Git tracks rule files in a folder such as `vendor/` or `fixtures/`, which inforce skips.",
            fix: "List the project's own files under `include`, and the others under `ignore`.",
        }
        UnreadSparse = "unread-sparse" {
            severity: "Note in `inforce status`",
            description: "A sparse checkout leaves out a path that may hold rules.",
            fix: "If it does, add it with `git sparse-checkout add`.",
        }
        UnreadTrigger = "unread-trigger" {
            severity: "Note in `inforce status`",
            description: "A file in `.agents/rules/` has no `trigger`, so it is a manual rule.",
            fix: "Add `trigger: always_on`, `glob` or `model_decision`.",
        }
    }

    "What hosts do with a file" {
        FileHidden = "file-hidden" {
            severity: "Warning",
            description: "A host skips one file because of another, as Claude Code skips `AGENTS.md` beside \
                `CLAUDE.md`.",
            fix: "Have the file that the host reads import or link to the other.",
        }
        OverCap = "over-cap" {
            severity: "Warning",
            description: "A host cuts the text at its own size limit. Codex shares 32 KiB among the files from the \
                root down to the folder in which it starts.",
            fix: "Shorten the file, or move parts of it into path rules.",
        }
        TextGarbled = "text-garbled" {
            severity: "Warning",
            description: "Gemini CLI or Qwen Code takes a word such as `@example.org` for an import, and replaces it \
                with an error.",
            fix: "Put the word in backticks.",
        }
        AlwaysOnInOneHost = "always-on-in-one-host" {
            severity: "Warning",
            description: "Some host loads a manual or on-demand rule at every start, as Copilot CLI does with an \
                `.instructions.md` that has no `applyTo`.",
            fix: "Say in the frontmatter when the rule applies.",
        }
        CheckIncomplete = "check-incomplete" {
            severity: "Warning",
            description: "`file-hidden`, `over-cap` or the rules' examples were not checked, because no temporary \
                folder could be made. Or `verify` left out a `message` with `branches`, because it could not tell \
                the branch.",
            fix: "Set `TMPDIR` to a folder that can be written, or name the branch in `BRANCH_NAME`.",
        }
    }

    "Copies" {
        CopiesDrifted = "copies-drifted" {
            severity: "Warning",
            description: "Two files for one folder share most of their lines and differ in some, or the copies of a \
                skill differ. Lines are compared, so a paraphrase is not found.",
            fix: "Merge them. The message names the file that the hosts of both read, and says which copy must stay \
                as an import or a link.",
        }
        CopiesIdentical = "copies-identical" {
            severity: "Warning",
            description: "One host loads the same paragraphs from two files. This is reported from 300 characters, or \
                from 100 if they are half of a file. One file that a host loads by two routes is not reported.",
            fix: "Keep the paragraphs in one file, as the message says.",
        }
        ExportBroken = "export-broken" {
            severity: "Warning",
            description: "A block that `inforce export` wrote has lost one of its marks, or a file holds two such \
                blocks.",
            fix: "Restore the mark or delete the block, then run `inforce export`.",
        }
    }

    "Stale text" {
        PathStale = "path-stale" {
            severity: "Warning",
            description: "A rule names a file or folder that is gone, going by the branch's last 10,000 commits and \
                the staged change. Without the whole history (no git, one commit or a shallow clone), a missing file \
                in a folder that exists is reported too.",
            fix: "Write the new path, or remove the mention.",
        }
        ScriptStale = "script-stale" {
            severity: "Warning",
            description: "A rule names a script for npm, pnpm, Yarn or Bun, a `make` target or a `just` recipe that \
                is not defined. Every `package.json`, Makefile and justfile in the project counts.",
            fix: "Write the current name, or remove the mention.",
        }
        VersionStale = "version-stale" {
            severity: "Warning",
            description: "A rule names a major version that no manifest allows, such as \"React 17\" beside \
                `\"react\": \"^19\"`. The manifests in and below the rule's folder count, or else those below the \
                nearest folder above it that names the package.",
            fix: "Write the current version, or leave the version out.",
        }
    }

    "Hidden characters" {
        InvisibleCharacter = "invisible-character" {
            severity: "Error if the characters can spell hidden text, otherwise a warning",
            description: "A line holds zero-width or control characters. Emoji and scripts that need them are not \
                reported.",
            fix: "Remove the characters.",
        }
        DirectionCharacter = "direction-character" {
            severity: "Error",
            description: "A line holds characters that reorder it, so a reviewer sees other text than the model. \
                Right-to-left text may use all but the overrides.",
            fix: "Remove the characters.",
        }
    }

    "Skills" {
        SkillDropped = "skill-dropped" {
            severity: "Warning",
            description: "A host leaves a skill out of the list that its model gets, for example because it has no \
                `description`.",
            fix: "Fix the flaw that the message names.",
        }
        SkillDoubled = "skill-doubled" {
            severity: "Warning",
            description: "A host lists one skill twice.",
            fix: "Remove one copy, or make its folder a link to the other.",
        }
        SkillListFull = "skill-list-full" {
            severity: "Warning",
            description: "A host has no room for all descriptions, and lists some skills by name only.",
            fix: "Shorten the descriptions, or remove some skills.",
        }
        SkillNotManual = "skill-not-manual" {
            severity: "Warning",
            description: "A skill is manual, but some host still offers it to its model.",
            fix: "Run `inforce skills sync`.",
        }
        SkillConflict = "skill-conflict" {
            severity: "Error",
            description: "`inforce skills sync` left a file or folder alone, because it is in the way or cannot be \
                changed safely.",
            fix: "Follow the message, then sync again.",
        }
    }

    "Changes that `inforce verify` finds" {
        ForbiddenLine = "forbidden-line" {
            severity: "Error",
            description: "A new line matches an expression under a rule's `forbid`, or new code matches its `syntax`.",
            fix: "Change the line as the rule's text says.",
        }
        CommitMessage = "commit-message" {
            severity: "Error",
            description: "A commit's message does not match an expression under a rule's `message`. A commit has no \
                file, so the finding points at the rule.",
            fix: "Reword the commit with `git commit --amend` or `git rebase -i`.",
        }
        RequiredLineMissing = "required-line-missing" {
            severity: "Error",
            description: "A new file has no line that matches an expression under a rule's `require`, or a file has \
                lost that line.",
            fix: "Add the line as the rule's text says.",
        }
        FileTooLong = "file-too-long" {
            severity: "Error",
            description: "A file has grown past a rule's `max_lines`, or was already longer and has grown.",
            fix: "Split the file, or put the new lines into another one.",
        }
        CompanionMissing = "companion-missing" {
            severity: "Error",
            description: "A file has changed, and no file that matches the rule's `with` was added or changed too.",
            fix: "Make the other change as the rule's text says.",
        }
        ExemptionAdded = "exemption-added" {
            severity: "Warning",
            description: "A line has gained `inforce-allow`, which exempts it from a rule.",
            fix: "Have a person agree to the exemption, or remove it.",
        }
        GuardedChange = "guarded-change" {
            severity: "Warning",
            description: "A file under a guard has changed. That may be right, if the rule's `via` command changed \
                it.",
            fix: "Change the file only in the way that the rule allows.",
        }
        CheckWeakened = "check-weakened" {
            severity: "Warning",
            description: "The change removes a check, narrows it, drops a library or pins another commit of one. \
                Renaming a rule does not count.",
            fix: "Have a person agree to the change, or restore the check.",
        }
        FileTurnedBinary = "file-turned-binary" {
            severity: "Warning",
            description: "A text file under `forbid` has become binary, by its bytes or by a new git attribute, so it \
                is no longer checked.",
            fix: "If it is source, remove the NUL bytes near its start or its entry in `.gitattributes`.",
        }
        FileUnjudged = "file-unjudged" {
            severity: "Warning, and exit code 2",
            description: "A text file under `forbid` is over 16 MiB, or it or its folder cannot be read, so it was not \
                checked. Under `syntax`, a file is over the limit of size, depth or time, or a new match may be an \
                effect of a syntax error.",
            fix: "Make it readable, or fix its syntax. If it is data, declare it binary in `.gitattributes`.",
        }
    }
}

impl Code {
    pub fn is_about_library(self) -> bool {
        matches!(self, Self::LibraryBehind | Self::LibraryCredentials | Self::LibraryMissing | Self::LibrarySource)
    }

    pub fn is_about_import(self) -> bool {
        self.is_barred_import() || matches!(self, Self::ImportCycle | Self::ImportLimit | Self::ImportMissing)
    }

    /// Checks whether the code is about an import of a file that a fresh clone of the project would not have.
    pub fn is_barred_import(self) -> bool {
        matches!(self, Self::ImportIgnored | Self::ImportOutside)
    }

    /// Checks whether the code is about a file that is left unread on purpose.
    pub fn is_note(self) -> bool {
        matches!(self, Self::UnreadAbove | Self::UnreadFolder | Self::UnreadSparse | Self::UnreadTrigger)
    }
}

/// Codes sort by name, so that the order of a report does not depend on the order of the manual.
impl Ord for Code {
    fn cmp(&self, other: &Self) -> Ordering {
        self.name().cmp(other.name())
    }
}

impl PartialOrd for Code {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
