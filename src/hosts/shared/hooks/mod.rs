//! These modules read a hook's payload with a host's tables, and print the reply.

pub mod logs;
pub mod payload;
pub mod protocol;
pub mod reply;
