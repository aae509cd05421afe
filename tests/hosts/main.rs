//! These tests run the real, pinned hosts against the stand-in model. `scripts/test` puts them on `PATH`.
//! A host that is missing fails its tests.

#[path = "../support/mod.rs"]
mod support;

/// Makes one test for each host from a function that takes the host's name. Without a list of
/// hosts, it takes the program's, and `and` adds programs that only `Stage` knows by name.
macro_rules! in_hosts {
    ($test:ident: $($host:ident)+) => {
        mod $test {
            use super::$test as test_in_host;
            test_each!($($host),+);
        }
    };
    ($test:ident $(, and $($more:ident)+)?) => {
        mod $test {
            use super::$test as test_in_host;
            inforce::with_measured_hosts!(test_each $($(, $more)+)?);
        }
    };
}

macro_rules! test_each {
    ($($host:ident),*) => {
        $(#[test] fn $host() { test_in_host(stringify!($host)) })*
    };
}

mod administrators;
mod arrival;
mod arrival_counts;
mod channels;
mod checks;
mod claude;
mod cline;
mod codex;
mod every_host;
mod export;
mod grok;
mod kilo;
mod layouts;
mod loading;
mod lost_text;
mod managed;
mod mixed;
mod needs;
mod opencode;
mod others;
mod pi;
mod probe;
mod reading;
mod sessions;
mod short_rules;
mod skills;
mod stage;
mod team;
mod workers;
