//! OpenAI's Chat Completions API.

use serde_json::{Value, json};

use super::{Answer, Body};

pub fn body(request: &Value, answer: &Answer, serial: usize) -> Body {
    let calls = answer.calls.iter().enumerate().map(|(at, call)| {
        let id = format!("call_{serial}_{at}");
        match call.input.as_str() {
            Some(input) => json!({ "index": at, "id": id, "type": "custom", "custom": { "name": call.name, "input": input } }),
            None => json!({ "index": at, "id": id, "type": "function", "function": { "name": call.name, "arguments": call.input.to_string() } }),
        }
    });
    let (message, stop) = match answer.calls.is_empty() {
        true => (json!({ "role": "assistant", "content": answer.text }), "stop"),
        false => {
            (json!({ "role": "assistant", "content": null, "tool_calls": calls.collect::<Vec<_>>() }), "tool_calls")
        }
    };
    let usage = json!({ "prompt_tokens": answer.tokens, "completion_tokens": 5, "total_tokens": answer.tokens + 5 });
    let framed = |object: &str, choice: Value, usage: &Value| json!({ "id": format!("chat_{serial}"), "object": object, "created": 1, "model": request["model"], "choices": [choice], "usage": usage });
    if request["stream"] != true {
        return Body::Json(framed(
            "chat.completion",
            json!({ "index": 0, "message": message, "finish_reason": stop }),
            &usage,
        ));
    }
    Body::Events(vec![
        framed("chat.completion.chunk", json!({ "index": 0, "delta": message, "finish_reason": null }), &Value::Null),
        framed("chat.completion.chunk", json!({ "index": 0, "delta": {}, "finish_reason": stop }), &usage),
        json!("[DONE]"),
    ])
}
