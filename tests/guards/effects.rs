//! These tests cover the effects that we find in a shell line.

use std::path::Path;

use inforce::testing::effects::Use;
use inforce::testing::effects::shell::{self, Parsed};

use crate::support::slashed;

const DRIVE: &str = if cfg!(windows) { "C:" } else { "" };

fn effects(line: &str) -> Parsed {
    shell::effects(line, Path::new(&format!("{DRIVE}/repo")), Some(Path::new(&format!("{DRIVE}/home"))))
}

fn shown((used, _): &(Use, Option<usize>)) -> String {
    let verb = match used {
        Use::Read(_) => "read".to_owned(),
        Use::Named(_) => "name".to_owned(),
        Use::Write(_) | Use::Edit(..) => "write".to_owned(),
        Use::Rewrite(_) => "rewrite".to_owned(),
        Use::Format(_) => "format".to_owned(),
        Use::Unlink(_) | Use::Remove(_) => "remove".to_owned(),
        Use::Put(put) => format!("put {}", slashed(&put.from)),
    };
    format!("{verb} {}", slashed(used.path())).replace(DRIVE, "").replace("/repo/", "")
}

#[test]
fn a_line_uses_the_paths_that_it_names() {
    for (line, wanted) in [
        ("", ""),
        ("cat a 'b c' d\\ e", "read a, read b c, read d e"),
        ("head -n 5 a | tail -c 3", "read a"),
        ("grep -A 3 -e x a", "read a"),
        ("rg x src -g '*.ts'", "read src"),
        ("sort < a > b 2>&1", "read a, write b"),
        ("ls > /dev/null 2>&-", ""),
        ("sed -i .bak s/a/b/ a", "write a"),
        ("sed -i s/a/b/ .env", "write .env"),
        ("mv a b", "remove a, put a b"),
        ("cp a{,.old}", "name a, put a a.old"),
        ("rm '{a,b}' {c}", "remove {a,b}, remove {c}"),
        ("cd a && cat ../b", "name a, read a/../b"),
        ("cd $X && cat a ~/b", "read /home/b"),
        ("cd; rm ~/a b", "name /home, remove /home/a, remove /home/b"),
        ("a='b c'; rm $a \"$a\" '$a'", "remove b, remove c, remove b c, remove $a"),
        ("a=b cat $a", ""),
        ("touch db/$n.sql", "write db/unknown.sql"),
        ("diff <(cat a) b", "read a, name b"),
        ("pytest tests/a.py::case --cov=src", "name tests/a.py, name src"),
        ("npm run docs", ""),
        ("command -v rm a", ""),
        ("find a -name '*.o' -delete", "name a, remove a/**/*.o"),
        ("git commit -m 'a b' c", "name c"),
        ("git diff HEAD -- a ':!b'", "name HEAD, read a"),
        ("git show HEAD~2:db/a.sql", "read db/a.sql"),
        ("git checkout main", ""),
        ("git checkout main a", "rewrite a"),
        ("npx prettier -w a.ts", "format a.ts"),
        ("prettier --check a.ts", "name a.ts"),
        ("uv run ruff format a.py", "name format, format a.py"),
        ("black --check a.py", "name a.py"),
        ("gen --write a.ts", "rewrite a.ts"),
        ("find a -maxdepth 2 -name '*.o' -delete", "name a, remove a/*.o, remove a/*/*.o"),
        ("rm $(find a -name '*.o')", "name a, remove a/**/*.o"),
        ("env -C a rm b; rm c", "remove a/b, remove c"),
    ] {
        let found = effects(line);
        assert_eq!(found.uses.iter().map(shown).collect::<Vec<_>>().join(", "), wanted, "{line}");
        assert_eq!(found.skimmed, None, "{line}");
    }
}

#[test]
fn only_the_forms_that_claude_code_takes_for_a_read_count_as_a_print() {
    let is_shell_read = inforce::testing::hosts::named("claude").unwrap().about.capabilities.is_shell_read;
    for line in [
        "cat a",
        "X=1 cat 'a b' -n # why",
        &format!("cd {DRIVE}/repo && nl ~/a"),
        "head -5 a; echo ---; (tail --lines 3 b) && sed -n '1,5p' c;",
        "sed -ne 40,50p a",
        "grep -ni -A 3 'a(b*)$' a",
        "rg -S x a",
    ] {
        assert!(is_shell_read(line, &std::path::PathBuf::from(format!("{DRIVE}/repo"))), "{line}");
    }
    for line in [
        "echo cat",
        "cat a b",
        "cat a>b",
        "cat *",
        "cat $a",
        "cat -A a",
        "cat -- a",
        "cat a &",
        "/bin/cat a",
        "timeout 5 cat a",
        "cat a; ls",
        "cd db && cat a",
        "head -c 5 a",
        "tail -n +5 a",
        "head -n 0 a",
        "sed -n -e 1p a",
        "sed -n 40p a; cat b",
        "grep -E 'a|b' a",
        "grep -nA3 x a",
        "grep -v x a",
        "grep x a; echo",
    ] {
        assert!(!is_shell_read(line, &std::path::PathBuf::from(format!("{DRIVE}/repo"))), "{line}");
    }
}

#[test]
fn a_line_that_does_not_parse_is_skimmed() {
    let found = effects("echo 'a > b' 2>&1 > \"c d\"; (cd e; rm f); rm g; fi");
    assert_eq!(found.skimmed, Some(shell::NOT_POSIX));
    assert_eq!(found.uses.iter().map(shown).collect::<Vec<_>>(), ["write c d", "name e", "remove e/f", "remove g"]);
    let programs: Vec<&str> = found.commands.iter().map(|command| command.words[0].as_str()).collect();
    assert_eq!(programs, ["echo", "cd", "rm", "rm", "fi"]);
    assert!(found.commands.iter().all(|command| command.masked_by.is_some()));
}
