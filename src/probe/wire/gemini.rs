//! The Gemini API.

use serde_json::{Value, json};

use super::{Answer, Body};

pub fn body(url: &str, answer: &Answer) -> Body {
    let text = (!answer.text.is_empty()).then(|| json!({ "text": answer.text }));
    let calls = answer.calls.iter().map(|call| json!({ "functionCall": { "name": call.name, "args": call.input } }));
    let parts: Vec<Value> = text.into_iter().chain(calls).collect();
    let response = json!({
        "candidates": [{ "index": 0, "content": { "role": "model", "parts": parts }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": answer.tokens, "candidatesTokenCount": 5, "totalTokenCount": answer.tokens + 5 },
    });
    if url.contains("streamGenerateContent") { Body::Events(vec![response]) } else { Body::Json(response) }
}
