//! Expands braces, within limits.

/// Claude Code 2.1 has the same cap.
pub const MAX_EXPANSIONS: usize = 1000;
pub const MAX_LENGTH: usize = 4096;
/// This limits the total size of the globs of one rule or one setting. See `Glob::size`.
pub const MAX_SIZE: usize = 256 * 1024;

/// Expands `{a,b}`, including nested braces.
pub fn expand(pattern: &str) -> Result<Vec<String>, &'static str> {
    if pattern.len() > MAX_LENGTH {
        return Err("it is longer than the limit of 4,096 bytes");
    }
    let mut done = Vec::new();
    let mut todo = vec![pattern.to_owned()];
    let mut scanned = 0;
    while let Some(pattern) = todo.pop() {
        scanned += pattern.len();
        if scanned > MAX_SIZE {
            return Err("its braces expand past the limit of 256 KiB");
        }
        let cuts = first_braces(&pattern)?;
        let (Some(&open), Some(&close)) = (cuts.first(), cuts.last()) else {
            done.push(pattern);
            continue;
        };
        for cut in cuts.windows(2).rev() {
            todo.push([&pattern[..open], pattern[cut[0] + 1..cut[1]].trim(), &pattern[close + 1..]].concat());
        }
        if done.len() + todo.len() > MAX_EXPANSIONS {
            return Err("its braces expand past the limit of 1,000 patterns");
        }
    }
    Ok(done)
}

/// Returns the offsets of the first `{`, its commas and its `}`.
fn first_braces(pattern: &str) -> Result<Vec<usize>, &'static str> {
    let mut cuts = Vec::new();
    let mut depth = 0;
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => drop(bytes.next()),
            (b'{', 0) => {
                cuts.push(at);
                depth = 1;
            }
            (b'{', 8) => return Err("its braces nest deeper than the limit of 8"),
            (b'{', _) => depth += 1,
            (b',', 1) => cuts.push(at),
            (b'}', 1) => return Ok([cuts, vec![at]].concat()),
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    if depth == 0 { Ok(cuts) } else { Err("a `{` is never closed") }
}
