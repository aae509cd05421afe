//! Keeps the passwords and tokens in URLs out of what we print, export and send to a model.

const MASK: &str = "***";

/// Replaces the credentials of each URL in a text with `***`.
pub fn masked(text: &str) -> String {
    let is_border = |character: char| character.is_whitespace() || "\"'`".contains(character);
    let mut result = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_border) {
        let word = piece.trim_end_matches(is_border);
        result += &masked_url(word);
        result += &piece[word.len()..];
    }
    result
}

/// Replaces the credentials of one URL with `***`. Any other text is returned unchanged.
///
/// Over HTTP the user name is masked too, since most services accept a token in its place. The query is also masked.
pub fn masked_url(url: &str) -> String {
    let (scheme, address) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    let is_http = ["http://", "https://"].iter().any(|known| scheme.to_ascii_lowercase().ends_with(known));
    let mut address = address.to_owned();
    let user = user_part(&address, !scheme.is_empty()).filter(|user| is_http || user.contains(':'));
    if let Some(user) = user.or_else(|| if scheme.is_empty() { user_of_bare_url(&address) } else { None }) {
        address.replace_range(..user.len(), MASK);
    }
    if is_http && let Some(at) = address.find('?') {
        address.replace_range(at + 1.., MASK);
    }
    format!("{scheme}{address}")
}

/// Returns the part of the address before the `@` and the host.
fn user_part(address: &str, has_scheme: bool) -> Option<&str> {
    let authority = address.split('/').next().unwrap_or_default();
    if let Some((user, host)) = authority.rsplit_once('@') {
        // Without a scheme, git's form is `user@host:path`.
        return if has_scheme || host.contains(':') { Some(user) } else { None };
    }
    // If the text after the colon is not a port, it is a password that contains a slash.
    let (_, port) = authority.rsplit_once(':')?;
    let is_port = port.bytes().all(|digit| digit.is_ascii_digit());
    if has_scheme && !is_port { Some(address.rsplit_once('@')?.0) } else { None }
}

/// Returns the credentials of a URL whose scheme was left out, as in `user:token@host.com/path`.
fn user_of_bare_url(address: &str) -> Option<&str> {
    let (user, rest) = address.rsplit_once('@')?;
    let (host, path) = rest.split_at(rest.find(['/', ':']).unwrap_or(rest.len()));
    let is_domain = host.rsplit_once('.').is_some_and(|(_, top)| top.starts_with(char::is_alphabetic));
    let has_path = path.starts_with('/');
    let is_secret = match user.split_once(':') {
        Some((name, _)) => !name.contains(['/', '@']) && (is_domain || has_path && !user.contains('/')),
        // A token may stand in place of the user's name.
        None => is_domain && has_path && !user.contains('/') && !matches!(user, "" | "git"),
    };
    if is_secret && !user.contains('\\') { Some(user) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_or_a_token_is_masked() {
        let cases = [
            ("https://user:s3cret@host/r.git", "https://***@host/r.git"),
            ("HTTPS://s3cret@host:8443/r.git", "HTTPS://***@host:8443/r.git"),
            ("https://me@corp.com:s3@cret@host/r", "https://***@host/r"),
            ("https://user:s3/cret@host/r.git", "https://***@host/r.git"),
            ("https://host/r.git?private_token=s3cret", "https://host/r.git?***"),
            ("ssh://git:s3cret@host/r.git", "ssh://***@host/r.git"),
            ("u:s3cret@h.invalid/r.git", "***@h.invalid/r.git"),
            ("u:s3/cret@h.invalid/r.git", "***@h.invalid/r.git"),
            ("u:s3cret@host/r.git", "***@host/r.git"),
            ("s3cret@h.invalid/r.git", "***@h.invalid/r.git"),
            ("git:s3cret@host:r.git", "***@host:r.git"),
            ("source = \"https://a:s3cret@host/r\" # why", "source = \"https://***@host/r\" # why"),
        ];
        for (written, shown) in cases {
            assert_eq!(masked(written), shown);
        }
    }

    #[test]
    fn a_source_without_credentials_is_unchanged() {
        let urls = ["git@host:acme/r.git", "ssh://git@host:22/r.git", "https://host:8443/@acme/r.git", "file:///a@b/r"];
        for source in urls.into_iter().chain(["../rules", "node_modules/@acme/rules", r"C:\rules@2", "host:a/@b"]) {
            assert_eq!(masked(source), source);
        }
    }
}
