//! This module shows a company where its rules are in force. Each machine writes one record, the company's own tools
//! collect the records, and one command merges them. inforce itself sends nothing.

pub mod export;
pub mod gather;
mod identity;
pub mod inbox;
pub mod merge;
pub mod record;
