//! Implements just enough of the model APIs that hosts use to send a scripted answer.

mod chat;
mod gemini;
mod messages;
mod responses;

use serde_json::Value;

use crate::hosts::script::{ToolCall, Wire};

pub struct Answer {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The answer reports this many input tokens.
    pub tokens: u64,
}

impl Answer {
    pub fn saying(text: &str, tokens: u64) -> Self {
        Self { text: text.to_owned(), calls: Vec::new(), tokens }
    }

    pub fn calling(calls: Vec<ToolCall>, tokens: u64) -> Self {
        Self { text: String::new(), calls, tokens }
    }
}

pub enum Body {
    Json(Value),
    /// The body is a stream of server-sent events. An event with a `type` gets that as its name.
    Events(Vec<Value>),
}

impl Body {
    /// Returns the content type and the encoded body.
    pub fn encode(self) -> (&'static str, String) {
        let event = |data: &Value| match (data["type"].as_str(), data.as_str()) {
            (Some(name), _) => format!("event: {name}\ndata: {data}\n\n"),
            (None, Some(bare)) => format!("data: {bare}\n\n"),
            (None, None) => format!("data: {data}\n\n"),
        };
        match self {
            Self::Json(value) => ("application/json", value.to_string()),
            Self::Events(events) => ("text/event-stream", events.iter().map(event).collect()),
        }
    }
}

/// Checks whether a request asks the model for an answer, as opposed to a token count or a list of models.
pub fn is_for_model(wire: Wire, url: &str) -> bool {
    let path = url.split('?').next().unwrap_or(url);
    match wire {
        Wire::Messages => path.ends_with("/messages"),
        Wire::Responses => path.ends_with("/responses"),
        Wire::ChatCompletions => path.ends_with("/chat/completions"),
        Wire::Gemini => path.ends_with("enerateContent"),
    }
}

/// Builds the response body for an answer. `serial` makes the answer's ids unique.
pub fn body(wire: Wire, url: &str, request: &Value, answer: &Answer, serial: usize) -> Body {
    match wire {
        Wire::Messages => messages::body(request, answer, serial),
        Wire::Responses => responses::body(answer, serial),
        Wire::ChatCompletions => chat::body(request, answer, serial),
        Wire::Gemini => gemini::body(url, answer),
    }
}
