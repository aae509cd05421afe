//! Runs the tutorial's commands in a scratch home, and compares their output with the page.

use similar::TextDiff;

use crate::pages;
use crate::support::{BINARY, Scratch};

/// Returns the tutorial's terminal session: each command after `$ `, followed by its output.
pub fn session_on_the_page() -> String {
    pages::code_blocks(&pages::read("docs/tutorial.md"), "console").concat()
}

/// Runs the commands in one shell, and returns the session in the form that the page uses.
fn run_session(commands: &[&str]) -> String {
    let mut script = String::from("exec 2>&1; cd\n");
    for (index, command) in commands.iter().enumerate() {
        let prompt = shlex::try_quote(&format!("$ {command}")).unwrap().into_owned();
        // Printing the prompt would change `$?`, so the previous command's exit code is put back.
        script += &format!("printf '%s\\n' {prompt}; (exit ${{code:-0}})\n{command}\ncode=$?\n");
        let page_shows_exit_code = commands.get(index + 1) == Some(&"echo $?");
        if !page_shows_exit_code {
            script += "[ $code = 0 ] || echo \"[exit $code]\"\n";
        }
    }

    let scratch = Scratch::new();
    scratch.link("../bin/inforce", BINARY);
    scratch.write("~/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n");
    let mut shell = scratch.command("sh");
    shell.args(["-c", &script]);
    scratch.finish(shell, b"").exits(0).out
}

/// Drops the blank lines at the end of each command's output, which the page leaves out.
fn without_trailing_blank_lines(session: &str) -> String {
    let outputs: Vec<_> = session.split("\n$ ").map(str::trim_end).collect();
    outputs.join("\n$ ") + "\n"
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn the_tutorial_shows_what_its_commands_print() {
    let page = session_on_the_page();
    let commands: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    for step in ["inforce install", "inforce rule add", "inforce hook", "inforce verify"] {
        assert!(commands.iter().any(|command| command.contains(step)), "the tutorial no longer runs `{step}`");
    }

    let printed = without_trailing_blank_lines(&run_session(&commands));
    let diff = TextDiff::from_lines(&page, &printed).unified_diff().header("docs/tutorial.md", "printed").to_string();
    assert!(page == printed, "the tutorial is out of date:\n{diff}");
}
