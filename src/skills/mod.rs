//! Makes each skill visible to each host.
