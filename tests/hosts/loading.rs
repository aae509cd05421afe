//! Compares our models of what the hosts load with the real hosts, with inforce installed.
//!
//! A rule that arrives once shows that the model was right. If it credited the host wrongly the rule
//! would be missing, and if it failed to, the rule would be there twice.

use inforce::testing::hosts::script::Dialect;

use crate::stage::*;

fn dialect(host: &str) -> &'static Dialect {
    host_named(host).script.unwrap().dialect()
}

/// Writes a path rule, in the host's own format if it has one.
fn write_path_rule(stage: &Stage, folder: &str) {
    let (file, key) = dialect(stage.rig.host.name()).path_rule.unwrap_or((".claude/rules/path.md", "paths"));
    stage.write(&file.replace("path", folder), format!("---\n{key}: \"{folder}/**\"\n---\nPATH-{folder}.\n"));
}

#[track_caller]
fn assert_each_arrives_once(request: &Request, words: impl IntoIterator<Item = String>) {
    let counts = words.into_iter().map(|word| (request.count(&word), word));
    assert_eq!(counts.filter(|(count, _)| *count != 1).collect::<Vec<_>>(), []);
}

in_hosts!(the_rules_of_a_mentioned_file_arrive_once_and_so_does_each_import, and opencode2);
fn the_rules_of_a_mentioned_file_arrive_once_and_so_does_each_import(host: &str) {
    let stage = Stage::new(host, &[(".gitignore", "/ignored/a.txt\n")]);
    let folders = ["at", "plain", "new", "large", "ignored", "bracket"];
    for folder in folders {
        write_path_rule(&stage, folder);
        stage.write(&format!("{folder}/AGENTS.md"), format!("AGENTS-{folder}.\n"));
        stage.write(&format!("{folder}/GEMINI.md"), format!("GEMINI-{folder}.\n"));
        stage.write(&format!("{folder}/a.txt"), "text\n");
    }
    stage.write("large/a.txt", "text\n".repeat(60_000));
    let prompt = "See @at/a.txt, plain/a.txt, @new/b.txt, @large/a.txt and @ignored/a.txt (@bracket/a.txt)";

    // Hosts differ in which of these they follow.
    let imports = [("a.md", ""), ("b.md", "."), ("c.txt", ","), ("d.md", "#part"), ("e.mdx", ""), ("_f.md", "")];
    let mut importer = String::new();
    for (name, after) in imports {
        importer += &format!("See @{name}{after}\n\n");
        stage.write(name, format!("IMPORT-{name}.\n"));
    }
    // Claude Code would drop every AGENTS.md for a CLAUDE.md.
    stage.write(if host == "gemini" { "GEMINI.md" } else { "AGENTS.md" }, importer);

    let turn = Turn { prompt: prompt.to_owned(), ..Turn::of(Vec::new()) };
    let recording = stage.install().play(Play { turns: vec![turn], ..Play::default() });
    let rules = folders.iter().flat_map(|folder| ["PATH", "AGENTS", "GEMINI"].map(|kind| format!("{kind}-{folder}.")));
    assert_each_arrives_once(recording.first(), rules.chain(imports.map(|(name, _)| format!("IMPORT-{name}."))));
}

#[test]
fn opencode_is_credited_with_the_rules_of_an_attached_file() {
    let stage = Stage::new("opencode", &[("pkg/AGENTS.md", "NESTEDWORD\n"), ("pkg/a.txt", "text\n")]);
    write_path_rule(&stage, "pkg");
    let arguments = vec!["--file".to_owned(), stage.path("pkg/a.txt").display().to_string()];
    let recording =
        stage.install().play(Play { turns: vec![Turn { arguments, ..Turn::of(Vec::new()) }], ..Play::default() });
    assert_eq!(["NESTEDWORD", "PATH-pkg."].map(|word| recording.first().count(word)), [1, 1]);
}

in_hosts!(a_path_rule_of_the_users_arrives_before_a_write_and_once_on_a_read: claude qwen copilot);
fn a_path_rule_of_the_users_arrives_before_a_write_and_once_on_a_read(host: &str) {
    let (file, key) = match host {
        "claude" => ("~/.claude/rules/NAME.md", "paths"),
        "qwen" => ("~/.qwen/rules/NAME.md", "paths"),
        _ => ("~/.copilot/instructions/NAME.instructions.md", "applyTo"),
    };
    let stage = Stage::new(host, &[("read/a.txt", "text\n"), ("new/a.txt", "text\n")]);
    for name in ["read", "new", "untouched"] {
        stage.write(&file.replace("NAME", name), format!("---\n{key}: \"{name}/**\"\n---\nUSER-{name}.\n"));
    }
    let steps = vec![stage.read("read", "read/a.txt"), stage.create("create", "new/b.txt")];
    let recording = stage.install().play(Play { watched: vec![stage.path("new/b.txt")], ..Play::of(steps) });
    assert_eq!([recording.first().count("USER-"), recording.next("read").count("USER-read.")], [0, 1]);
    let held = recording.next("create");
    assert!(held.has("USER-new.") && held.watched[0].is_none());
    assert!(stage.text("new/b.txt").is_some() && !recording.ever("USER-untouched."));
}

#[test]
fn claude_code_is_credited_for_exactly_the_shell_lines_that_it_takes_for_reads() {
    // `@` stands for a file under a rule of its own. The host loads that rule for the first group.
    let taken = [
        "cat @",
        "cat -n '@'",
        "cat free.txt && cat @",
        "echo '--- a ---'; head -n5 @; echo done",
        "(tail --lines=5 @)",
        "nl @ # numbered",
        "sed -n 1,5p free.txt; sed -n '2,30p' @",
        "grep -in -C 2 'TE.*T$' @",
        "cd ROOT && grep text @",
    ];
    let not_taken = [
        "cat free.txt @",
        "cat @ | head -5",
        "cat @ 2>/dev/null",
        "cat @ || true",
        "cat @; cat missing.txt",
        "ls && cat @",
        "cd ROOT; cat @",
        "nl -ba @",
        "tail -n +2 @",
        "sed -n '2,$p' @",
        "sed -n /t/p @",
        "sed -n 500,600p @",
        "sed -n 500,600p @; cat free.txt",
        "grep absent @",
        "grep -c text @",
        "grep -E 'text|more' @",
        "echo hi; grep text @",
        "cat @.missing",
    ];
    let stage = Stage::new("claude", &[("free.txt", "text\n")]);
    let mut steps = Vec::new();
    for (at, line) in taken.iter().chain(&not_taken).enumerate() {
        let folder = format!("d{at}");
        write_path_rule(&stage, &folder);
        stage.write(&format!("{folder}/a.txt"), "text\n".repeat(10));
        let command = line.replace('@', &format!("{folder}/a.txt")).replace("ROOT", stage.rig.root.to_str().unwrap());
        steps.push(shell(line, &command));
    }
    let recording = stage.install().steps(steps);
    let counts = taken.iter().chain(&not_taken).enumerate();
    let counts = counts.map(|(at, line)| (line, recording.next(line).count(&format!("PATH-d{at}."))));
    assert_eq!(counts.filter(|(_, count)| *count != 1).collect::<Vec<_>>(), []);
}

#[test]
fn a_comment_that_claude_code_hides_does_not_reach_its_subagents() {
    let text = "<!-- BLOCKWORD -->\n\nSHOWNWORD <!-- INLINEWORD -->\n\n<!--\nLONGWORD\n\n-->\n\n\
        <!-- FIRSTWORD --> BESIDEWORD\n\n```\n<!-- FENCEDWORD -->\n```\n";
    let stage = Stage::new("claude", &[("CLAUDE.md", text)]);
    let recording = stage.install().steps(vec![Step::delegate("explore", Some("Explore"), Vec::new())]);
    let words = ["SHOWNWORD", "INLINEWORD", "BESIDEWORD", "FENCEDWORD", "BLOCKWORD", "LONGWORD", "FIRSTWORD"];
    // The main agent has the file from the host, and the subagent from us.
    for request in [recording.first(), recording.in_subagent("explore")] {
        assert_eq!(words.map(|word| request.count(word)), [1, 1, 1, 1, 0, 0, 0]);
    }
}
