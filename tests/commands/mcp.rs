//! These tests call the MCP server through the official SDK's client.

use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use rmcp::transport::TokioChildProcess;
use serde_json::{Value, json};

use crate::support::{BINARY, Scratch, column};

#[test]
fn an_agent_can_search_list_show_and_resolve() {
    let scratch = Scratch::with(&[
        ("AGENTS.md", "# Money\n\nCount in cents.\n\n# Logs\n\nLog no secrets.\n"),
        (".cursor/rules/db.mdc", "---\nglobs: db/**\n---\nNever edit a migration.\n"),
        (".cursor/rules/manual.mdc", "Secrets that only a person calls for.\n"),
    ]);
    let mut server = scratch.command(BINARY);
    server.arg("mcp");
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let client = ().serve(TokioChildProcess::new(tokio::process::Command::from(server)).unwrap()).await.unwrap();
        let tools = client.list_all_tools().await.unwrap();
        assert_eq!(tools.iter().map(|tool| &*tool.name).collect::<Vec<_>>(), ["search", "list", "show", "resolve"]);
        assert!(
            tools[0].description.as_ref().unwrap().starts_with("Start here")
                && tools[3].description.as_ref().unwrap().contains("last resort")
        );
        let call = async |name: &'static str, arguments: Value| {
            let result = client
                .call_tool(CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone()))
                .await
                .unwrap();
            let text = &result.content[0].as_text().unwrap().text;
            if result.is_error == Some(true) { json!({ "error": text }) } else { serde_json::from_str(text).unwrap() }
        };
        assert_eq!(column(&call("search", json!({ "query": "secret" })).await["hits"], "heading"), ["Logs"]);
        assert!(call("search", json!({ "query": "zebra" })).await["note"].as_str().unwrap().contains("`list`"));
        assert_eq!(column(&call("list", json!({})).await["rules"], "id"), [".cursor/rules/db.mdc", "AGENTS.md"]);
        assert_eq!(column(&call("resolve", json!({ "path": "web/a" })).await["rules"], "id"), ["AGENTS.md"]);
        assert!(call("resolve", json!({ "all": true })).await["note"].as_str().unwrap().contains("2 rules"));
        scratch.write("AGENTS.md", "Changed.\n");
        assert_eq!(call("show", json!({ "id": "AGENTS.md" })).await["rules"][0]["text"], "Changed.");
        assert!(
            call("show", json!({ "id": "../home/notes.md" })).await["error"]
                .as_str()
                .unwrap()
                .contains("there is no rule")
        );
        assert!(call("search", json!({})).await["error"].as_str().unwrap().contains("`query` is missing"));
        client.cancel().await.unwrap();
    });
}
