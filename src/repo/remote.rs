//! This module names a repository by its remote, in one way for ssh and https: `example.com/acme/shop`.

use crate::base::credentials;

/// Returns the host and the path of a remote's URL, without user, password, port and `.git`.
///
/// Returns `None` for a folder on this machine, since its path says nothing to anyone else.
pub fn remote_name(url: &str) -> Option<String> {
    // A password may hold a slash, and would then be taken for a part of the path.
    let url = credentials::masked_url(url.trim());
    let (authority, path) = match url.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains(['/', '\\']))?,
    };
    let host_and_port = authority.rsplit('@').next()?;
    let is_port = |(_, port): &(&str, &str)| port.chars().all(|sign| sign.is_ascii_digit());
    let host = host_and_port.rsplit_once(':').filter(is_port).map_or(host_and_port, |(host, _)| host);
    let path = path.split(['?', '#']).next()?.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    if host.is_empty() || path.is_empty() { None } else { Some(format!("{}/{path}", host.to_lowercase())) }
}

#[cfg(test)]
mod tests {
    use super::remote_name;

    #[test]
    fn every_spelling_of_a_remote_has_one_name() {
        for url in [
            "git@example.com:acme/shop.git",
            "example.com:/acme/shop",
            "ssh://git@Example.com:2222/acme/shop.git/",
            "https://user:secret@example.com/acme/shop?token=secret",
            "https://user:sec/ret@example.com/acme/shop",
        ] {
            assert_eq!(remote_name(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        for url in ["../shop", "/srv/a:b/shop.git", "file:///srv/shop.git", r"C:\work\shop", ""] {
            assert_eq!(remote_name(url), None, "{url}");
        }
    }
}
