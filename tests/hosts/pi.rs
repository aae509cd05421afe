//! These tests cover what is specific to Pi.

use serde_json::json;

use crate::stage::*;

const ALWAYS: (&str, &str) = (".cursorrules", "ALWAYSWORD\n");

#[test]
fn rules_arrive_although_another_extension_replaces_the_system_prompt() {
    let other =
        "export default (pi) => pi.on('before_agent_start', (e) => ({ systemPrompt: e.systemPrompt + ' OTHERWORD' }))";
    let stage = Stage::new("pi", &[ALWAYS, ("~/.pi/agent/extensions/other.js", other)]);
    stage.inforce(&["install", "pi", "--scope", "project"]);
    let recording = stage.install().steps(vec![Step::idle("idle")]);
    for request in [recording.first(), recording.last()] {
        assert_eq!(["ALWAYSWORD", "OTHERWORD"].map(|word| request.count(word)), [1, 1]);
    }
}

#[test]
fn a_path_that_the_host_corrects_meets_the_guard() {
    let guard = "---\npaths: [gen/**, '@scope/**']\nwrite: deny\n---\nNo.\n";
    let stage = Stage::new("pi", &[(".inforce/rules/generated.md", guard), ("gen/old", "")]);
    let write = |path: String| Step::new(&path, Action::Tool("write".into(), json!({ "path": path, "content": "x" })));
    let url = |folder: &str| format!("file://{}/%62", stage.path(folder).display());
    // Earlier versions take `@gen/a` for `gen/a`. This one writes a path with an `@` as it is.
    let paths = [url("gen"), url("free"), "@gen/a".into(), "@scope/a".into(), "@other/a".into()];
    let recording = stage.install().steps(paths.map(write).to_vec());
    assert_eq!(recording.last().count("inforce refused this call"), 3);
    assert_eq!(
        ["gen/b", "free/b", "@gen", "@scope", "@other/a"].map(|name| stage.path(name).exists()),
        [false, true, false, false, true]
    );
}

#[test]
fn an_untrusted_project_runs_no_extension_and_lists_no_skill() {
    let skill = (".agents/skills/ship/SKILL.md", "---\nname: ship\ndescription: SKILLWORD\n---\nSteps.\n");
    let stage = Stage::new("pi", &[ALWAYS, skill, ("~/.pi/agent/settings.json", "{}")]);
    stage.inforce(&["install", "pi", "--scope", "project"]);
    assert!(!stage.steps(Vec::new()).ever("ALWAYSWORD"));
    let user = stage.rig.user();
    let project = inforce::testing::repo::Project::find(&stage.rig.root);
    let obstacles = || stage.rig.host.obstacles_of_install(inforce::testing::hosts::Place::new(&project, &user)).len();
    assert_eq!(obstacles(), 1);

    stage.write("~/.pi/agent/trust.json", json!({ stage.rig.top.to_str().unwrap(): true }).to_string());
    assert_eq!(obstacles(), 0);
    assert_eq!(stage.steps(Vec::new()).most("ALWAYSWORD"), 1);

    stage.write("~/.pi/agent/trust.json", "{}");
    assert_eq!(stage.install().steps(Vec::new()).most("SKILLWORD"), 1);
}

#[test]
fn started_below_the_root_each_file_arrives_once() {
    let files = [("AGENTS.md", "ROOTWORD\n"), ("CLAUDE.md", "HIDDENWORD\n"), ("pkg/CLAUDE.md", "PKGWORD\n")];
    let stage = Stage::new("pi", &files);
    let recording = stage.install().play(Play { folder: Some(stage.path("pkg")), ..Play::of(Vec::new()) });
    assert_eq!(["ROOTWORD", "HIDDENWORD", "PKGWORD"].map(|word| recording.most(word)), [1; 3]);
}

#[test]
fn a_worktree_inside_its_checkout_hides_that_ones_file_as_our_model_says() {
    let stage = Stage::new("pi", &[("AGENTS.md", "MAINWORD\n")]);
    stage.commit();
    stage.exec("git", &["worktree", "add", "-q", "trees/one"]);
    let folder = stage.path("trees/one");
    let user = stage.rig.user();
    let project = inforce::testing::repo::Project::find(&folder);
    for (name, hides) in [("AGENTS.md", true), ("AGENTS.override.md", false)] {
        stage.write(&format!("trees/one/{name}"), "TREEWORD\n");
        let recording = stage.play(Play { folder: Some(folder.clone()), ..Play::of(Vec::new()) });
        let modelled = stage.rig.host.native(inforce::testing::hosts::Place::new(&project, &user)).at_start();
        assert_eq!([recording.most("TREEWORD"), recording.most("MAINWORD")], [1, usize::from(!hides)], "{name}");
        assert_eq!(modelled.iter().any(|loaded| loaded.text.contains("MAINWORD")), !hides, "{name}");
    }
}
