//! Formats an answer for Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Answer, Body};

pub fn body(request: &Value, answer: &Answer, serial: usize) -> Body {
    let mut blocks = Vec::new();
    if !answer.text.is_empty() {
        blocks.push(json!({ "type": "text", "text": answer.text }));
    }
    for (at, call) in answer.calls.iter().enumerate() {
        let id = format!("toolu_{serial}_{at}");
        blocks.push(json!({ "type": "tool_use", "id": id, "name": call.name, "input": call.input }));
    }
    let stop = if answer.calls.is_empty() { "end_turn" } else { "tool_use" };
    let usage = json!({ "input_tokens": answer.tokens, "output_tokens": 5 });
    let message = |content: &[Value], stop: Option<&str>| {
        json!({
            "id": format!("msg_{serial}"),
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": stop,
            "usage": usage,
        })
    };
    if request["stream"] != true {
        return Body::Json(message(&blocks, Some(stop)));
    }
    let mut events = vec![json!({ "type": "message_start", "message": message(&[], None) })];
    for (index, mut block) in blocks.into_iter().enumerate() {
        let delta = take_content(&mut block);
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    events.extend([
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]);
    Body::Events(events)
}

/// Moves a block's content into a delta. In a stream a block starts empty, and its content follows as a delta.
fn take_content(block: &mut Value) -> Value {
    if block["type"] == "text" {
        let text = std::mem::replace(&mut block["text"], json!(""));
        json!({ "type": "text_delta", "text": text })
    } else {
        let input = std::mem::replace(&mut block["input"], json!({}));
        json!({ "type": "input_json_delta", "partial_json": input.to_string() })
    }
}
