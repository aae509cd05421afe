//! These tests cover skills that a host drops, or lists without a description. With inforce, each reaches the model
//! once.

use crate::stage::*;

fn folder(host: &str) -> &'static str {
    inforce::testing::hosts::named(host).unwrap().about.skill_folders[0]
}

/// Returns skills by the name of their folder. `NAME` stands for a name, and `WORD` for a word of the description.
fn flawed_skills() -> Vec<(&'static str, String)> {
    let with = |keys: &str| format!("---\n{keys}\n---\nBody.\n");
    let plain = with("name: NAME\ndescription: WORD");
    vec![
        ("plain", plain.clone()),
        ("crlf", plain.replace('\n', "\r\n")),
        ("mark", format!("\u{feff}{plain}")),
        ("late", format!("\n{plain}")),
        ("spaced", plain.replace("---\n", "--- \n")),
        ("nameless", with("description: WORD")),
        ("bare", "WORD\n".to_owned()),
        ("mute", "---\nname: NAME\n---\nWORD\n".to_owned()),
        ("wordy", with("name: NAME too\ndescription: WORD")),
        ("lengthy", with(&format!("name: NAME-{}\ndescription: WORD", "a".repeat(64)))),
        ("verbose", with(&format!("name: NAME\ndescription: WORD{}", " word".repeat(210)))),
        ("colon", with("name: NAME\ndescription: WORD. Use when: asked")),
        ("brackets", with("name: NAME\ndescription: WORD\nargument-hint: [a] [b]")),
        ("twice", with("name: NAME\ndescription: WORD\na: 1\na: 2")),
        ("typed", with("name: NAME\ndescription: WORD\ntype: guide")),
        (".hidden", plain.clone()),
        ("wide", plain.clone()),
        ("latin", plain.clone()),
        ("linked", plain),
    ]
}

fn word_of(name: &str) -> String {
    format!("WORD{}.", name.trim_start_matches('.'))
}

in_hosts!(a_skill_with_a_flaw_is_named_once: claude codex copilot gemini qwen kimi opencode opencode2 kilo pi);
fn a_skill_with_a_flaw_is_named_once(host: &str) {
    let stage = Stage::new(host, &[]);
    let folder = folder(stage.rig.host.name());
    let skills = flawed_skills();
    for (name, text) in &skills {
        let text =
            text.replace("NAME", &format!("sk-{}", name.trim_start_matches('.'))).replace("WORD", &word_of(name));
        let file = format!("{folder}/{name}/SKILL.md");
        match *name {
            "wide" => {
                let units = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
                stage.write(&file, units);
            }
            "latin" => stage.write(&file, [text.as_bytes(), b"Caf\xe9.\n"].concat()),
            "linked" => {
                stage.write("elsewhere.md", text);
                stage.link(&file, "elsewhere.md");
            }
            _ => stage.write(&file, text),
        }
    }
    let recording = stage.install().steps(Vec::new());
    let request = recording.first();
    let times = |name: &str| match (host, name) {
        // Codex lists a skill's file and no description.
        ("codex", "linked") => request.count("/linked/SKILL.md") + request.count("elsewhere.md"),
        ("codex", _) => request.count(&format!("/{name}/SKILL.md")),
        // A host that takes these describes them by their first line, and we name only their files.
        (_, "bare" | "mute") => request.count(&word_of(name)) + request.count(&format!("/{name}/SKILL.md)")),
        _ => request.count(&word_of(name)),
    };
    let counts = skills.iter().map(|(name, _)| (*name, times(name)));
    assert_eq!(counts.filter(|(_, count)| *count != 1).collect::<Vec<_>>(), []);
}

in_hosts!(a_description_that_does_not_fit_the_hosts_list_still_arrives: claude copilot);
fn a_description_that_does_not_fit_the_hosts_list_still_arrives(host: &str) {
    let stage = Stage::new(host, &[]);
    for at in 0..120 {
        let skill = format!("---\nname: sk-{at:03}\ndescription: WORD{at:03}{}\n---\nBody.\n", " word".repeat(90));
        stage.write(&format!("{}/sk-{at:03}/SKILL.md", folder(host)), skill);
    }
    let recording = stage.install().steps(Vec::new());
    let with_count =
        |times: usize| (0..120).filter(|at| recording.first().count(&format!("WORD{at:03}")) == times).count();
    // Our model leaves room for a few more of the host's own skills.
    assert!(with_count(0) == 0 && with_count(1) >= 117, "{:?}", [0, 1, 2].map(with_count));
    assert!(recording.first().has("- Skill sk-119: WORD119") && stage.inforce(&["check"]).contains("skill-list-full"));
}
