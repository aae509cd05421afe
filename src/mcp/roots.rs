//! Works out which project a call is about. We ask the client, because Cursor starts a user's servers in the home
//! folder.

// The protocol has deprecated roots without a replacement, and clients still answer requests for them.
#![expect(deprecated)]

use std::path::PathBuf;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult, ProtocolVersion,
};
use rmcp::service::RequestContext;

use crate::base::files;
use crate::repo::Project;

/// We wait this long for a client that offers roots. If it does not answer, it gets the rules of the server's own
/// folder.
const PATIENCE: Duration = Duration::from_secs(5);
const REQUEST_KEY: &str = "roots";

/// Returns the folders that the client has open. They may change, so each call asks again.
///
/// Since the protocol's July 2026 version, a server can ask only by answering a call with a question. That question is
/// returned as the `Err`, and the client then repeats the call with its answer.
pub async fn of_client(
    call: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Result<Vec<PathBuf>, InputRequiredResult> {
    if context.client_capabilities().is_none_or(|capabilities| capabilities.roots.is_none()) {
        return Ok(Vec::new());
    }
    let listed: Option<ListRootsResult> = if let Some(answers) = &call.input_responses {
        answers.get(REQUEST_KEY).and_then(|answer| serde_json::from_value(answer.clone()).ok())
    } else if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
        let question = (REQUEST_KEY.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
        return Err(InputRequiredResult::from_input_requests([question].into()));
    } else {
        tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok().and_then(Result::ok)
    };
    let roots = listed.into_iter().flat_map(|listed| listed.roots);
    Ok(roots.filter_map(|root| folder_of(&root.uri)).collect())
}

/// Converts a root to a folder. It accepts a `file:` URI, or the plain path that some clients send instead.
fn folder_of(uri: &str) -> Option<PathBuf> {
    let path = match uri.strip_prefix("file://") {
        Some(rest) => {
            let path = rest.strip_prefix("localhost").unwrap_or(rest);
            percent_encoding::percent_decode_str(path).decode_utf8().ok()?.into_owned()
        }
        None => uri.to_owned(),
    };
    // A URI has a slash before a drive, as in `/c:/work`.
    let has_drive = cfg!(windows) && path.starts_with('/') && path.get(2..3) == Some(":");
    let folder = PathBuf::from(if has_drive { &path[1..] } else { &path });
    (folder.is_absolute() && folder.is_dir()).then(|| files::resolve(&folder))
}

/// Chooses the project to serve. The innermost root that contains one of the call's paths wins. Failing that, a server
/// that was started inside a root uses its own folder, and any other uses the first root.
pub fn choose(own: &Project, roots: &[PathBuf], paths: &[PathBuf]) -> Project {
    let is_own = |root: &PathBuf| own.start_folder().starts_with(root);
    let holds_a_path =
        |root: &&PathBuf| paths.iter().any(|path| path.is_absolute() && files::resolve(path).starts_with(root));
    let innermost = roots.iter().filter(holds_a_path).max_by_key(|root| root.components().count());
    match innermost.or_else(|| roots.iter().find(|root| is_own(root))).or(roots.first()) {
        Some(root) if !is_own(root) => Project::find(root),
        _ => own.clone(),
    }
}
