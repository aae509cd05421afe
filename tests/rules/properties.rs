//! These tests compare our matchers with their references, and run our parsers on arbitrary text. The seed is fixed.

use globset::GlobBuilder;
use inforce::testing::base::text;
use inforce::testing::repo::{Ignores, RepoPath};
use inforce::testing::rules::sections::Outline;
use inforce::testing::rules::{Layer, Origin, formats, glob, imports};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::support::Scratch;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn joined(pieces: &'static [&'static str], most: usize, between: &'static str) -> impl Strategy<Value = String> {
    vec(select(pieces), 1..=most).prop_map(move |pieces| pieces.join(between))
}

const SEGMENTS: &[&str] =
    &["**", "*", "a", "b", "a*", "*b", "?", "a?", "*a*", "[ab]", "a[a-c]", "*.{a,b}", "{a,b*}", ".*"];
const NAMES: &[&str] = &["a", "b", "c", "ab", "ba", "aab", ".a", "a.b", "b.a"];

const IGNORE_SEGMENTS: &[&str] =
    &["**", "***", "*", "a", "b", "ab", "a*", "*b", "?", "[!a]", "[a-b]", "[[:alpha:]]", "\\a", "a\\ ", "\\#"];

const MARKDOWN: &[&str] = &[
    "\n", "\n", "\n\n", "# ", "## ", "- ", "1. ", "> ", "```", "~~~", "    ", "\t", "word", "é日", " ", "`", "===",
    "---", "<!--", "-->", "<div>", "|a|b|", "|-|-|", "[a]: b", "@", "@a.md", "\\ ", "\u{a0}",
];

const FRONTMATTER: &[&str] = &[
    "\n",
    "\n",
    "\n  ",
    "\n- ",
    "\npaths: ",
    "\nglobs:",
    "\ndescription: ",
    "\nstatus: ",
    "\n---\n",
    "[",
    "]",
    "{",
    "}",
    ",",
    "\"",
    "'",
    "*",
    "**/",
    "&a",
    "*a",
    "!",
    "|",
    ">",
    "#",
    " ",
    ": ",
    "\\",
    "/",
    "-",
    "é",
    "\u{a0}",
    "\t",
    "a",
    "?",
    "^",
];

fn ignore_line() -> impl Strategy<Value = String> {
    (select(&["", "", "!", "/", "!/"][..]), joined(IGNORE_SEGMENTS, 3, "/"), select(&["", "", "/", " "][..]))
        .prop_map(|(before, pattern, after)| format!("{before}{pattern}{after}\n"))
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn the_matcher_agrees_with_globset(pattern in joined(SEGMENTS, 4, "/"), paths in vec(joined(NAMES, 4, "/"), 20)) {
        // Our `a/**` takes `a` too, so that a touch of the folder brings its rules.
        let pattern = if pattern.ends_with("**") { pattern + "/*" } else { pattern };
        let reference = GlobBuilder::new(&pattern).literal_separator(true).build().unwrap().compile_matcher();
        let ours = glob::expand(&pattern).unwrap();
        for path in paths {
            let is_match = ours.iter().any(|pattern| glob::matches(pattern, &path, false));
            prop_assert_eq!(is_match, reference.is_match(&path), "{} and {}", pattern, path);
        }
    }

    #[test]
    fn the_blocks_of_an_outline_joined_are_the_text(text in joined(MARKDOWN, 40, ""), long in 0..40_usize) {
        let text = if long == 0 { text.replace("word", &"é日 word".repeat(1200)) } else { text };
        let outline = Outline::new(&text);
        prop_assert_eq!(&outline.blocks.iter().map(|block| block.text).collect::<String>(), &text);
        prop_assert_eq!(&(0..outline.sections.len()).map(|at| outline.section_text(at)).collect::<String>(), &text);
        prop_assert!((0..outline.sections.len()).all(|at| outline.section_text(at).contains(outline.title(at))));
    }

    #[test]
    fn any_frontmatter_gives_a_rule_or_an_error(keys in joined(FRONTMATTER, 20, ""), format in select(&formats::ALL[..])) {
        let origin = Origin { layer: Layer::Repository, source: "a".into(), file: "a".into(), path: None, folder: RepoPath::ROOT, format };
        let (text, mut faults) = (format!("---\npaths: {keys}\n---\nText."), Vec::new());
        match formats::read("a".into(), origin, &text, &mut faults) {
            Some(rule) => prop_assert!(rule.text.ends_with("Text.")),
            None => prop_assert!(faults.iter().any(|fault| fault.is_error() && !fault.help.is_empty())),
        }
    }

    #[test]
    fn any_text_is_refused_as_a_glob_or_is_matched_without_a_panic(written in joined(FRONTMATTER, 12, "")) {
        for glob in glob::split_list(&written).iter().filter_map(|part| glob::Glob::new(part).ok()) {
            let is_match = glob.matches(&written);
            prop_assert!(is_match || !glob.matches_everything());
        }
    }

    #[test]
    fn a_sound_glob_has_an_example_that_globset_matches(pattern in joined(SEGMENTS, 4, "/")) {
        let examples: Vec<String> = glob::Glob::new(&format!("/{pattern}/*.x")).unwrap().examples().collect();
        let reference = GlobBuilder::new(&format!("{pattern}/*.x")).literal_separator(true).build().unwrap().compile_matcher();
        prop_assert!(examples.iter().any(|path| reference.is_match(path)), "{:?}", examples);
    }

    #[test]
    fn what_a_glob_says_of_a_folder_holds_for_its_files(
        pattern in joined(SEGMENTS, 4, "/"),
        folder in joined(NAMES, 2, "/"),
        names in vec(joined(NAMES, 2, "/"), 20),
    ) {
        let glob = glob::Glob::new(&pattern).unwrap();
        for path in names.iter().map(|name| format!("{folder}/{name}")) {
            let is_match = glob.matches(&path);
            prop_assert!(glob.may_match_below(&folder) || !is_match, "{}", path);
            prop_assert!(!glob.matches_all_below(&folder) || is_match, "{}", path);
        }
    }

    #[test]
    fn an_import_is_where_its_token_says(text in joined(MARKDOWN, 40, "")) {
        for token in imports::in_prose(&text, imports::tokens(&text), |token| token.offset) {
            prop_assert!(text[token.offset..].starts_with('@') && !token.target.is_empty());
        }
    }

    #[test]
    fn any_bytes_are_refused_or_are_clean_text(bytes in vec(select(&b"a\r\n\0\xff\xfe\xef\xbb\xbf\xe9\xd8"[..]), 0..12)) {
        prop_assert!(!text::decode(bytes).is_ok_and(|text| text.contains(['\r', '\0'])));
    }
}

/// These are ways to name the user's own list, `~/.gi`, in `~/.gitconfig`. The last three name no list that applies
/// here.
const SETTINGS: &[&str] = &[
    "[core]\nexcludesFile = ~/.gi\n",
    "[core]\n\texcludesFile = ~/.gi # mine\n",
    "\u{feff}[Core]\r\n\tEXCLUDESFILE = \"~/.gi\" ; mine\r\n",
    "[core] excludesFile = ~/.\\\ngi\n",
    "[core]\nexcludesFile = ~/other\nexcludesFile = ../home/.gi\n[alias]\nexcludesFile = ~/other\n",
    "[core]\nexcludesFile = ~/other\n[include]\npath = more\n",
    "[includeIf \"gitdir:repo/\"]\npath = ~/more\n",
    "[includeIf \"onbranch:main\"]\npath = more\n",
    "[includeIf \"gitdir:elsewhere/\"]\npath = more\n",
    "[include]\npath = more\n[core]\nexcludesFile = ~/other\n",
    "[core]\n# excludesFile = ~/.gi\n",
];

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a disk that tells case apart")]
fn what_is_ignored_agrees_with_git() {
    let scratch = Scratch::with(&[("~/more", "[core]\nexcludesFile = ~/.gi\n")]);
    let folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"];
    let files = folders.iter().flat_map(|folder| ["ab", "AB", "c", "a ", "#"].map(|name| format!("{folder}{name}")));
    let mut paths: Vec<String> = files.inspect(|file| scratch.write(file, "")).collect();
    paths.extend(folders[1..].iter().map(|folder| folder.trim_end_matches('/').to_owned()));
    scratch.git(&["add", "ab", "a/b/c", "b/a "]);
    let user = scratch.user();
    let own_settings = scratch.read(".git/config");
    let lines = |most| vec(ignore_line(), 0..=most).prop_map(|lines| lines.concat());
    let lists = (lines(3), lines(1), lines(1), lines(2), lines(1));
    proptest!(seeded(400), |((top, nested, exclude, named, default) in lists, settings in select(SETTINGS), folds in any::<bool>())| {
        scratch.write(".gitignore", top);
        scratch.write("a/.gitignore", nested);
        scratch.write(".git/info/exclude", exclude);
        scratch.write("~/.gi", named);
        scratch.write("~/.config/git/ignore", default);
        scratch.write("~/.gitconfig", settings);
        scratch.write(".git/config", format!("{own_settings}[core]\nignoreCase = {folds}\n"));
        let mut git = scratch.command("git");
        git.args(["check-ignore", "--stdin", "-z"]);
        let answer = scratch.finish(git, paths.join("\0").as_bytes());
        prop_assert_eq!(answer.err, "");
        let ignores = Ignores::new(&scratch.root, &user);
        let is_ignored = |path: &&String| ignores.is_ignored(&RepoPath::new(path).unwrap(), scratch.path(path).is_dir());
        prop_assert_eq!(paths.iter().filter(is_ignored).collect::<Vec<_>>(), answer.out.split_terminator('\0').collect::<Vec<_>>());
    });
}
