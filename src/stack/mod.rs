//! A stack holds the rules in force for a project, lowest precedence first. It is the same for every host.
//!
//! The stack is read from the disk each time. A hook asks only for the folders above the paths of its event, so its
//! cost does not grow with the repository.

pub mod allow;
pub mod cache;
pub mod copies;
mod discover;
pub mod exceptions;
pub mod exclude;
pub mod exported;
mod imports;
mod include;
mod include_entry;
pub mod included_imports;
pub mod index;
mod layers;
pub mod library;
mod load;
pub mod lock;
pub mod managed;
mod managed_layer;
pub mod own_library;
mod precedence;
mod reader;
pub mod record;
pub mod relink;
mod request;
mod rule_file;
pub mod search;
pub mod settings;
mod skills;
pub mod source;
mod sparse;
mod tree;
mod unread;
pub mod wildcard;
mod words;

pub use self::layers::{faults_of_library, shared_rules_of};
pub use self::load::Stack;
pub use self::managed_layer::not_in_force;
pub use self::request::Request;
pub use self::rule_file::pointed_at;
pub use self::skills::PERMISSION_FILES as SKILL_PERMISSION_FILES;
