//! These tests use the Cursor payloads that other people have reported.

use std::path::Path;

use inforce::testing::base::User;
use inforce::testing::hosts::{self, Payload};
use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{CLIENT, GUARD, send};

fn base(root: &Path) -> Value {
    json!({ "hook_event_name": "preToolUse", "conversation_id": "c1", "cursor_version": "3.20.17", "workspace_roots": [root], "cwd": "" })
}

#[test]
fn a_patch_meets_a_guard_and_a_free_call_gets_no_approval() {
    let scratch = Scratch::with(&[GUARD, CLIENT]);
    for (path, permission) in [(CLIENT.0, json!("deny")), ("free.ts", Value::Null)] {
        let patch = format!("*** Begin Patch\n*** Update File: {path}\n@@\n-old\n+new\n*** End Patch\n");
        for input in [json!({ "patch": patch }), json!({ "input": patch }), json!(patch)] {
            let call = json!({ "tool_name": "ApplyPatch", "tool_input": input });
            let reply = send(&scratch, &["cursor"], base(&scratch.root), &call);
            assert_eq!(reply["permission"], permission, "{call}");
            assert_eq!(reply.is_null(), permission.is_null());
        }
    }
}

#[test]
fn a_root_loses_the_slash_before_its_drive() {
    for (written, meant) in [("/c:/work/a", "c:/work/a"), ("/D:/", "D:/"), ("/c/work", "/c/work"), ("/c:d", "/c:d")] {
        let json = base(Path::new(written));
        let payload = Payload { json: &json, hint: None, user: &User::current() };
        let event = hosts::named("cursor").unwrap().event(&payload).unwrap();
        assert_eq!(event.roots, [Path::new(meant)]);
        assert_eq!(event.cwd, Path::new(meant));
    }
}
