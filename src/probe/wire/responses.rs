//! Formats an answer for OpenAI's Responses API.

use serde_json::{Value, json};

use super::{Answer, Body};
use crate::hosts::script::ToolCall;

pub fn body(answer: &Answer, serial: usize) -> Body {
    let mut items = Vec::new();
    if !answer.text.is_empty() {
        let content = json!([{ "type": "output_text", "text": answer.text }]);
        items
            .push(json!({ "type": "message", "role": "assistant", "id": format!("msg_{serial}"), "content": content }));
    }
    for (at, call) in answer.calls.iter().enumerate() {
        items.push(tool_call(call, &format!("call_{serial}_{at}")));
    }
    let id = format!("resp_{serial}");
    let usage = json!({ "input_tokens": answer.tokens, "output_tokens": 5, "total_tokens": answer.tokens + 5 });
    let mut events = vec![json!({ "type": "response.created", "response": { "id": id } })];
    for item in items {
        events.push(json!({ "type": "response.output_item.done", "item": item }));
    }
    events.push(json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }));
    Body::Events(events)
}

/// Formats a tool call. A dot in the tool's name separates its namespace from the name itself.
fn tool_call(call: &ToolCall, id: &str) -> Value {
    let (namespace, name) = match call.name.split_once('.') {
        Some((namespace, name)) => (Some(namespace), name),
        None => (None, call.name.as_str()),
    };
    match call.input.as_str() {
        Some(input) => json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input }),
        None => json!({
            "type": "function_call",
            "call_id": id,
            "namespace": namespace,
            "name": name,
            "arguments": call.input.to_string(),
        }),
    }
}
