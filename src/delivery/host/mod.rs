//! These types describe a host in terms that all hosts share: what it tells us, what it can do, and what it loads.

pub mod capabilities;
pub mod event;
pub mod native;
