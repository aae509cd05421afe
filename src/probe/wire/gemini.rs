//! Formats an answer for the Gemini API.

use serde_json::{Value, json};

use super::{Answer, Body};

pub fn body(url: &str, answer: &Answer) -> Body {
    let mut parts: Vec<Value> = Vec::new();
    if !answer.text.is_empty() {
        parts.push(json!({ "text": answer.text }));
    }
    for call in &answer.calls {
        parts.push(json!({ "functionCall": { "name": call.name, "args": call.input } }));
    }
    let response = json!({
        "candidates": [{ "index": 0, "content": { "role": "model", "parts": parts }, "finishReason": "STOP" }],
        "usageMetadata": {
            "promptTokenCount": answer.tokens,
            "candidatesTokenCount": 5,
            "totalTokenCount": answer.tokens + 5,
        },
    });
    if url.contains("streamGenerateContent") { Body::Events(vec![response]) } else { Body::Json(response) }
}
