//! A short rule is quoted at the start, so a write under it costs no turn.

use crate::stage::*;

in_hosts!(a_write_is_held_for_a_long_rule_and_not_for_a_quoted_one: claude codex copilot gemini kimi opencode);
fn a_write_is_held_for_a_long_rule_and_not_for_a_quoted_one(host: &str) {
    let short = (".inforce/rules/db.md", "---\npaths: [db/**]\n---\nNever edit a SHORTWORD.\n");
    let long = (".inforce/rules/api.md", "---\npaths: [api/**]\n---\n# API\n\nLONGWORD\n");
    let stage = Stage::new(host, &[short, long, ("db/old.sql", ""), ("api/old.py", "")]);
    let steps = vec![stage.create("short", "db/a.sql"), stage.create("long", "api/a.py")];
    let recording = stage.install().steps(steps);
    assert!(recording.first().has("SHORTWORD") && !recording.first().has("LONGWORD"));
    assert_eq!(["short", "long"].map(|tag| recording.next(tag).is_held), [false, true]);
}
