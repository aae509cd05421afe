//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Answer, Body};

pub fn body(request: &Value, answer: &Answer, serial: usize) -> Body {
    let text = (!answer.text.is_empty()).then(|| json!({ "type": "text", "text": answer.text }));
    let calls = answer.calls.iter().enumerate().map(|(at, call)| json!({ "type": "tool_use", "id": format!("toolu_{serial}_{at}"), "name": call.name, "input": call.input }));
    let blocks: Vec<Value> = text.into_iter().chain(calls).collect();
    let stop = if answer.calls.is_empty() { "end_turn" } else { "tool_use" };
    let usage = json!({ "input_tokens": answer.tokens, "output_tokens": 5 });
    let message = |content: &[Value], stop: Option<&str>| json!({ "id": format!("msg_{serial}"), "type": "message", "role": "assistant", "model": request["model"], "content": content, "stop_reason": stop, "usage": usage });
    if request["stream"] != true {
        return Body::Json(message(&blocks, Some(stop)));
    }
    let mut events = vec![json!({ "type": "message_start", "message": message(&[], None) })];
    for (index, mut block) in blocks.into_iter().enumerate() {
        let delta = match block["type"].as_str() {
            Some("text") => json!({ "type": "text_delta", "text": std::mem::replace(&mut block["text"], json!("")) }),
            _ => {
                json!({ "type": "input_json_delta", "partial_json": std::mem::replace(&mut block["input"], json!({})).to_string() })
            }
        };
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
