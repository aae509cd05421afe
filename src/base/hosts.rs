//! The one list of hosts. It stands here because rule files and settings name hosts too.

/// Gives the name of each host that runs without an account to another macro, and `$more` among them.
/// The tests in the real hosts are made from it. A new host goes last, since JSON lists keep this order.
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

/// What `hosts:` and the `only` setting may name.
pub const NAMES: [&str; COUNT] = with_host_names!(as_strings);
