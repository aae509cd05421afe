//! Serves `search`, `list`, `show` and `resolve` to agents over MCP. Each call reads the rules afresh.
//!
//! Some hosts show the model only the server's instructions, and others only the tool descriptions. So both explain the
//! order in which to try the tools: cheapest first.

mod roots;

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use crate::base::{Error, Result, parse};
use crate::query::{self, Site};
use crate::rules::When;

const INSTRUCTIONS: &str = "This project's rules. Those that apply to your work reach you by themselves. To look one up, use `search` \
    first. If that finds nothing, use `list`, then `show`. `resolve` gives the rules of a path; `resolve` with `all` is the last resort.";

const HITS: usize = 8;

struct Server {
    site: Site,
    /// The user has named no folder, so the client's roots decide.
    follows_client: bool,
}

pub fn serve(site: Site, follows_client: bool) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(format!("the MCP server stopped: {cause}")).help("a host starts it; see `inforce install --mcp`")
    };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(|cause| failed(&cause))?;
    runtime.block_on(async {
        let running =
            Server { site, follows_client }.serve(rmcp::transport::stdio()).await.map_err(|cause| failed(&cause))?;
        running.waiting().await.map(drop).map_err(|cause| failed(&cause))
    })
}

fn tools() -> Vec<Tool> {
    let string = |description: &str| json!({ "type": "string", "description": description });
    let path = || string("A file or folder of the project, which need not exist yet");
    let tool = |name: &'static str, description: &'static str, properties: Value, required: &[&str]| {
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        Tool::new(name, description, Arc::new(schema.as_object().cloned().unwrap_or_default()))
            .annotate(ToolAnnotations::new().read_only(true))
    };
    vec![
        tool(
            "search",
            "Start here. Finds the few sections of the project's rules that best match some words. If it finds nothing, use `list`.",
            json!({ "query": string("A few words, such as `database migrations`"), "path": path() }),
            &["query"],
        ),
        tool(
            "list",
            "Use when `search` finds nothing. Lists every rule's id and scope, without its text. Then use `show`.",
            json!({}),
            &[],
        ),
        tool(
            "show",
            "Returns one rule's whole text, by an id from `search` or `list`.",
            json!({ "id": string("The rule's id") }),
            &["id"],
        ),
        tool(
            "resolve",
            "Returns the whole text of the rules in force for a path. With `all`, every rule: that is the last resort after `search`, `list` and `show`, and costs the most.",
            json!({ "path": path(), "all": { "type": "boolean", "description": "Every rule of the project" } }),
            &[],
        ),
    ]
}

/// Implements the tools for the project that one call is about.
struct Answers {
    site: Site,
}

impl Answers {
    /// Runs a tool. Returns `None` if there is no such tool.
    fn answer(&self, tool: &str, arguments: &Value) -> Option<Result<Value>> {
        match tool {
            "search" => Some(self.search(arguments)),
            "list" => Some(self.list()),
            "show" => Some(self.show(arguments)),
            "resolve" => Some(self.resolve(arguments)),
            _ => None,
        }
    }

    fn search(&self, arguments: &Value) -> Result<Value> {
        let (hits, _) = query::search(&self.site, needed(arguments, "query")?, &paths(arguments), HITS, true)?;
        if hits.is_empty() {
            return Ok(json!({ "hits": hits, "note": "No section matches. Use `list` to see every rule." }));
        }
        Ok(json!({ "hits": hits }))
    }

    fn list(&self) -> Result<Value> {
        let mut rules = query::list(&self.site.whole_stack()?);
        rules.retain(|rule| rule.when != When::Manual);
        Ok(json!({ "rules": rules }))
    }

    fn show(&self, arguments: &Value) -> Result<Value> {
        let id = needed(arguments, "id")?;
        Ok(json!({ "rules": query::show(&self.site.whole_stack()?, id)? }))
    }

    fn resolve(&self, arguments: &Value) -> Result<Value> {
        let wants_all = arguments["all"] == true;
        let (resolution, _) = query::resolve(&self.site, &paths(arguments), None, wants_all)?;
        if wants_all {
            return Ok(json!({ "note": resolution.cost(), "rules": resolution.rules }));
        }
        Ok(json!({ "rules": resolution.rules }))
    }
}

fn needed<'a>(arguments: &'a Value, key: &str) -> Result<&'a str> {
    arguments[key].as_str().ok_or_else(|| Error::new(format!("`{key}` is missing")).help("give it as a string"))
}

/// Returns the paths of a call. Models also send `paths` in place of `path`, or a list in place of a string.
fn paths(arguments: &Value) -> Vec<PathBuf> {
    [&arguments["path"], &arguments["paths"]].into_iter().flat_map(parse::strings).map(PathBuf::from).collect()
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("inforce", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(call.arguments.clone().unwrap_or_default());
        let mut site = self.site.clone();
        if self.follows_client {
            match roots::of_client(&call, &context).await {
                Ok(roots) => site.project = roots::choose(&site.project, &roots, &paths(&arguments)),
                Err(question) => return Ok(CallToolResponse::InputRequired(question)),
            }
        }
        let result = match (Answers { site }).answer(&call.name, &arguments) {
            Some(Ok(answer)) => CallToolResult::success(vec![ContentBlock::text(answer.to_string())]),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
            None => return Err(ErrorData::invalid_params(format!("there is no tool `{}`", call.name), None)),
        };
        Ok(result.into())
    }
}
