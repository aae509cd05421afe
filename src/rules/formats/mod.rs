//! Each format says where one kind of rule file is kept, and how its frontmatter decides when it applies.
//!
//! To add a format, add a file here and a line in `list.rs`, or just an entry in `plain.rs`.

pub mod antigravity;
pub mod augment;
pub mod claude;
pub mod cline;
pub mod continue_dev;
pub mod copilot;
pub mod cursor;
pub mod kiro;
pub mod own;
pub mod plain;
pub mod skill;
pub mod windsurf;

mod both_sides;
mod list;
mod reading;
mod scoping;

pub use self::list::{ALL, classify};
pub use self::reading::read;
use self::scoping::{on_request, require_globs, scope_by};
pub use super::layout::Layout;
pub use super::rule::Format;
