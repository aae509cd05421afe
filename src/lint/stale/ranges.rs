//! Works out which major versions a manifest's requirement allows.

/// This is a major version. Its second number matters only before 1.0 and for the packages in `COUNT_BY_MINOR`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Major(u32, u32);

/// The first number of these packages never changes, so people identify a release by the second.
const COUNT_BY_MINOR: [&str; 2] = ["python", "go"];
const LATEST: Major = Major(u32::MAX, u32::MAX);

/// A range includes both its first and its last version.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Range {
    pub first: Major,
    pub last: Major,
}

impl Range {
    pub const ANY: Self = Self { first: Major(0, 0), last: LATEST };

    /// Returns the range that a version such as `19`, `0.8.1` or `3.x` means. Before 1.0, each minor version counts as
    /// a major one.
    pub fn of_version(package: &str, version: &str) -> Option<Self> {
        let mut numbers = version.split('.').map(|number| number.parse::<u32>().ok());
        let major = numbers.next()??;
        let counts_by_minor = major == 0 || COUNT_BY_MINOR.contains(&package);
        Some(match numbers.next().flatten() {
            Some(minor) if counts_by_minor => Self { first: Major(major, minor), last: Major(major, minor) },
            _ => Self { first: Major(major, 0), last: Major(major, u32::MAX) },
        })
    }

    pub fn and_later(self) -> Self {
        Self { last: LATEST, ..self }
    }

    pub fn meets(self, other: Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }
}

/// Returns the ranges of a requirement such as `^18 || >=20 <23`. A requirement that we cannot parse allows every
/// version.
pub fn allowed(package: &str, requirement: &str) -> Vec<Range> {
    requirement.split("||").map(|choice| range(package, choice).unwrap_or(Range::ANY)).collect()
}

fn range(package: &str, requirement: &str) -> Option<Range> {
    if let Some((first, last)) = requirement.split_once(" - ") {
        let first = Range::of_version(package, first.trim())?.first;
        return Some(Range { first, last: Range::of_version(package, last.trim())?.last });
    }
    let mut range = Range::ANY;
    let mut rest = requirement.trim();
    while !rest.is_empty() {
        let version_at = rest.find(|c: char| !"<>=!^~v ".contains(c))?;
        let (operator, after) = rest.split_at(version_at);
        let (version, after) = after.split_once([' ', ',']).unwrap_or((after, ""));
        let named = Range::of_version(package, version)?;
        match operator.trim_matches([' ', 'v']) {
            ">" | ">=" => range.first = named.first,
            "<" => range.last = below(named, version),
            "<=" => range.last = named.last,
            "!=" => {}
            // `^3.9` allows every later Python 3.
            "^" | "~=" if COUNT_BY_MINOR.contains(&package) => {
                range = Range { last: Major(named.last.0, u32::MAX), ..named }
            }
            _ => range = named,
        }
        rest = after.trim_start_matches([' ', ',']);
    }
    Some(range)
}

/// Returns the last major version that `<` allows. `<19` excludes all of 19, but `<19.2` does not.
fn below(named: Range, version: &str) -> Major {
    let numbers_that_count = if named.first == named.last { 2 } else { 1 };
    let is_its_start = version.split('.').skip(numbers_that_count).all(|number| number == "0");
    match named.first {
        _ if !is_its_start => named.last,
        Major(major, 0) => Major(major.saturating_sub(1), u32::MAX),
        Major(major, minor) => Major(major, minor - 1),
    }
}
