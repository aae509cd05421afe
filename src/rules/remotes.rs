//! This module matches repositories by their remotes, for a managed library and for a rule's exceptions.

use super::glob::matcher;
use crate::repo::remote_name;

/// Checks whether a pattern such as `example.com/acme/*` covers one of these remote names.
///
/// A pattern also covers everything below what it matches, such as the repositories of a subgroup. It may be written as
/// a URL. Case is ignored, as the forges ignore it.
pub fn covers_a_remote(pattern: &str, remotes: &[String]) -> bool {
    let pattern = remote_name(pattern).unwrap_or_else(|| pattern.trim().trim_matches('/').to_owned());
    let pattern = pattern.strip_suffix(".git").unwrap_or(&pattern).to_lowercase();
    let below = format!("{pattern}/**");
    let mut names = remotes.iter().map(|remote| remote.to_lowercase());
    names.any(|name| matcher::matches(&pattern, &name, false) || matcher::matches(&below, &name, false))
}
