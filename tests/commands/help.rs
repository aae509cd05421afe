//! These tests cover help, completions and colours.

use crate::support::{BINARY, Scratch};

#[test]
fn every_command_has_an_example_in_its_help() {
    let scratch = Scratch::new();
    let help = scratch.run(&["--help"]).exits(0).out;
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with("   "));
    let names: Vec<&str> =
        commands.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(names.len() > 20 && names.contains(&"hosts"), "{names:?}");
    for name in names {
        assert!(scratch.run(&[name, "--help"]).exits(0).out.contains("Example"), "{name}");
    }
}

#[test]
fn completions_name_the_commands_and_the_hosts() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Scratch::new().run(&["completions", shell]).exits(0).out.contains("receipts"), "{shell}");
    }
    assert!(Scratch::new().run(&["completions", "zsh"]).out.contains("opencode"));
}

#[test]
fn no_color_turns_colours_off() {
    let scratch = Scratch::with(&[("AGENTS.md", "Text.")]);
    let is_coloured = |variables: &[&str]| {
        let mut command = scratch.command(BINARY);
        command.arg("list").envs(variables.iter().map(|name| (name, "1")));
        scratch.finish(command, b"").out.contains('\u{1b}')
    };
    assert_eq!(
        [is_coloured(&[]), is_coloured(&["CLICOLOR_FORCE"]), is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}
