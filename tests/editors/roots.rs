//! These tests start the MCP server as Cursor starts a user's server: in the home folder, with the project as a root.

#![expect(deprecated, reason = "the protocol has deprecated roots")]

use std::sync::{Arc, Mutex};

use rmcp::model::{CallToolRequestParams, ClientCapabilities, ClientConfig, ListRootsResult, ProtocolVersion, Root};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext};
use rmcp::transport::TokioChildProcess;
use rmcp::{ClientHandler, ErrorData, RoleClient};
use serde_json::{Value, json};

use crate::support::{BINARY, Scratch};

/// The client has these URIs open. With none, it answers with an error.
#[derive(Clone, Default)]
struct Editor(Arc<Mutex<Vec<String>>>);

impl ClientHandler for Editor {
    fn get_info(&self) -> ClientConfig {
        let mut config = ClientConfig::default().with_protocol_version(ProtocolVersion::V_2025_06_18);
        config.capabilities = ClientCapabilities::builder().enable_roots().build();
        config
    }

    async fn list_roots(&self, _: RequestContext<RoleClient>) -> Result<ListRootsResult, ErrorData> {
        let roots: Vec<Root> = self.0.lock().unwrap().iter().map(Root::new).collect();
        if roots.is_empty() { Err(ErrorData::internal_error("none", None)) } else { Ok(ListRootsResult::new(roots)) }
    }
}

/// Returns the text that `resolve` gives for each list of roots and arguments in turn.
fn resolved(
    scratch: &Scratch,
    folder: &str,
    options: &[&str],
    lifecycle: ClientLifecycleMode,
    calls: &[(&[&str], Value)],
) -> Vec<String> {
    let mut server = scratch.command(BINARY);
    server.current_dir(scratch.path(folder)).args(options).arg("mcp");
    let editor = Editor::default();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let process = TokioChildProcess::new(tokio::process::Command::from(server)).unwrap();
        let client = editor.clone().serve_with_lifecycle(process, lifecycle).await.unwrap();
        let mut texts = Vec::new();
        for (roots, arguments) in calls {
            *editor.0.lock().unwrap() = roots.iter().map(|root| (*root).to_owned()).collect();
            let call = CallToolRequestParams::new("resolve").with_arguments(arguments.as_object().unwrap().clone());
            let result = client.call_tool(call).await.unwrap();
            let answer: Value = serde_json::from_str(&result.content[0].as_text().unwrap().text).unwrap();
            texts.push(crate::support::column(&answer["rules"], "text").join(" "));
        }
        client.cancel().await.unwrap();
        texts
    })
}

fn uri(scratch: &Scratch, folder: &str) -> String {
    let path = inforce::testing::base::files::resolve(&scratch.path(folder)).display().to_string().replace('\\', "/");
    format!("file:///{}", path.trim_start_matches('/').replace(' ', "%20").replace('é', "%C3%A9"))
}

fn projects() -> Scratch {
    Scratch::with(&[("AGENTS.md", "First.\n"), ("pkg/AGENTS.md", "Nested.\n"), ("../an été/AGENTS.md", "Second.\n")])
}

#[test]
fn a_server_in_the_home_folder_serves_the_clients_roots_in_both_kinds_of_protocol() {
    let scratch = projects();
    let (first, second) = (uri(&scratch, ""), uri(&scratch, "../an été"));
    let plain_path = scratch.root.display().to_string();
    let calls: [(&[&str], Value); 5] = [
        (&[&first], json!({ "path": "pkg/a.ts" })),
        (&[&second, &first], json!({})),
        (&[&second, &first], json!({ "path": scratch.path("new.ts") })),
        (&["https://example.invalid/", "file:///no/such/folder", &plain_path], json!({})),
        (&["file:///no/such/folder"], json!({})),
    ];
    let newer = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    for lifecycle in [ClientLifecycleMode::Initialize, newer] {
        let texts = resolved(&scratch, "~/", &[], lifecycle, &calls);
        assert_eq!(texts, ["First. Nested.", "Second.", "First.", "First.", ""]);
    }
}

#[test]
fn a_server_keeps_its_folder_if_that_is_in_a_root_or_was_named_or_the_client_fails() {
    let scratch = projects();
    let (first, second) = (uri(&scratch, ""), uri(&scratch, "../an été"));
    let calls: [(&[&str], Value); 2] = [(&[&second, &first], json!({})), (&[], json!({}))];
    let texts = resolved(&scratch, "pkg", &[], ClientLifecycleMode::Initialize, &calls);
    assert_eq!(texts, ["First. Nested."; 2]);

    let named = ["-C", scratch.root.to_str().unwrap()];
    assert_eq!(
        resolved(&scratch, "~/", &named, ClientLifecycleMode::Initialize, &[(&[&second], json!({}))]),
        ["First."]
    );
}
