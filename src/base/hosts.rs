//! This module holds the only list of hosts. It is in this layer because rule files and settings name hosts too.

/// Passes the name of each host that runs without an account to another macro, along with the names in `$more`. The
/// tests in the real hosts are generated from this list. A new host goes last, since JSON lists keep this order.
#[macro_export]
macro_rules! with_measured_hosts {
    ($take:ident $(, $more:ident)*) => {
        $take! { claude, codex, opencode, copilot, gemini, qwen, kimi $(, $more)*, pi, cline, kilo }
    };
}

/// Gives the name of each folder in `hosts/` to another macro.
macro_rules! with_host_names {
    ($take:ident) => {
        $crate::with_measured_hosts!($take, cursor)
    };
}
pub(crate) use with_host_names;

macro_rules! as_strings {
    ($($name:ident),*) => {
        [$(stringify!($name)),*]
    };
}

pub const COUNT: usize = with_host_names!(as_strings).len();

/// The `hosts:` key and the `only` setting accept these names.
pub const NAMES: [&str; COUNT] = with_host_names!(as_strings);
