//! Every other folder builds on this one, which provides errors, digests, safe file access and the user's environment.

pub mod conflict;
pub mod credentials;
pub mod digest;
pub mod error;
pub mod files;
pub mod hosts;
pub mod links;
pub mod meaning;
pub mod page;
pub mod parse;
pub mod paths;
pub mod stat;
pub mod stored;
pub mod surrogates;
pub mod temporary;
pub mod text;
pub mod user;

pub use digest::Digest;
pub use error::{Error, Result};
pub use user::User;
