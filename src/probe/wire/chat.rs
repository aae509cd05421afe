//! Formats an answer for OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::{Answer, Body};
use crate::hosts::script::ToolCall;

pub fn body(request: &Value, answer: &Answer, serial: usize) -> Body {
    let calls: Vec<Value> = answer.calls.iter().enumerate().map(|(at, call)| tool_call(call, at, serial)).collect();
    let (message, stop) = if calls.is_empty() {
        (json!({ "role": "assistant", "content": answer.text }), "stop")
    } else {
        (json!({ "role": "assistant", "content": null, "tool_calls": calls }), "tool_calls")
    };
    let usage = json!({ "prompt_tokens": answer.tokens, "completion_tokens": 5, "total_tokens": answer.tokens + 5 });
    let framed = |object: &str, choice: Value, usage: &Value| {
        json!({
            "id": format!("chat_{serial}"),
            "object": object,
            "created": 1,
            "model": request["model"],
            "choices": [choice],
            "usage": usage,
        })
    };
    if request["stream"] != true {
        let choice = json!({ "index": 0, "message": message, "finish_reason": stop });
        return Body::Json(framed("chat.completion", choice, &usage));
    }
    Body::Events(vec![
        framed("chat.completion.chunk", json!({ "index": 0, "delta": message, "finish_reason": null }), &Value::Null),
        framed("chat.completion.chunk", json!({ "index": 0, "delta": {}, "finish_reason": stop }), &usage),
        json!("[DONE]"),
    ])
}

fn tool_call(call: &ToolCall, index: usize, serial: usize) -> Value {
    let (kind, details) = match call.input.as_str() {
        Some(input) => ("custom", json!({ "name": call.name, "input": input })),
        None => ("function", json!({ "name": call.name, "arguments": call.input.to_string() })),
    };
    json!({ "index": index, "id": format!("call_{serial}_{index}"), "type": kind, kind: details })
}
