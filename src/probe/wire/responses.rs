//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::{Answer, Body};

pub fn body(answer: &Answer, serial: usize) -> Body {
    let content = json!([{ "type": "output_text", "text": answer.text }]);
    let text = (!answer.text.is_empty())
        .then(|| json!({ "type": "message", "role": "assistant", "id": format!("msg_{serial}"), "content": content }));
    let calls = answer.calls.iter().enumerate().map(|(at, call)| {
        let id = format!("call_{serial}_{at}");
        let (namespace, name) = call.name.split_once('.').map_or((None, call.name.as_str()), |(namespace, name)| (Some(namespace), name));
        match call.input.as_str() {
            Some(input) => json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input }),
            None => json!({ "type": "function_call", "call_id": id, "namespace": namespace, "name": name, "arguments": call.input.to_string() }),
        }
    });
    let id = format!("resp_{serial}");
    let usage = json!({ "input_tokens": answer.tokens, "output_tokens": 5, "total_tokens": answer.tokens + 5 });
    let mut events: Vec<Value> = vec![json!({ "type": "response.created", "response": { "id": id } })];
    events
        .extend(text.into_iter().chain(calls).map(|item| json!({ "type": "response.output_item.done", "item": item })));
    events.push(json!({ "type": "response.completed", "response": { "id": id, "usage": usage } }));
    Body::Events(events)
}
