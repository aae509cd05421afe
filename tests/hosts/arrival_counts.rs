//! This module records how many of the 26 cases in `mixed.rs` reach the model in each host.
//!
//! `mixed.rs` compares these counts with the real hosts, and `tests/docs` compares them with the README.

/// Returns the number of cases that apply. Seven of the 26 need a subagent.
pub fn cases(has_subagents: bool) -> usize {
    if has_subagents { 26 } else { 19 }
}

/// Returns the number of cases in which the rule arrives without inforce.
pub fn alone(host: &str) -> usize {
    match host {
        "copilot" => 19,
        "claude" | "qwen" => 6,
        "opencode" | "opencode2" | "kilo" => 5,
        "pi" => 2,
        _ => 3,
    }
}

/// Returns the number of cases in which the rule arrives one request late after `inforce install`.
pub fn late(host: &str) -> usize {
    match host {
        "qwen" => 5,
        "kimi" => 12,
        _ => 0,
    }
}
