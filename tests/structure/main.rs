//! Checks that the shape of the source matches what `ARCHITECTURE.md` says.

mod circles;
mod host_names;
mod order;
mod source;
