//! This module handles the programs whose output we can predict: `echo`, `printf`, `cat` and `tee`.

use super::ran::Ran;
use crate::effects::Use;
use crate::effects::arguments::Arguments;
use crate::effects::shell::state::State;
use crate::effects::shell::stream::Stream;
use crate::effects::shell::words::unescape;

/// `printf` repeats its format for further arguments. We follow it up to this many bytes.
const MAX_PRINTED: usize = 1 << 20;

pub fn echo(rest: &[String]) -> Ran {
    let is_option = |word: &&String| {
        word.len() > 1 && word.strip_prefix('-').is_some_and(|rest| rest.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = rest.split_at(rest.iter().take_while(is_option).count());
    let has = |letter: char| options.iter().any(|option| option.contains(letter));
    let mut text = words.join(" ");
    if has('e') {
        text = unescape(&text);
    }
    if !has('n') {
        text.push('\n');
    }
    Ran::prints(Stream::text(&text))
}

pub fn printf(rest: &[String]) -> Ran {
    let (format, mut values) = match rest {
        [dashes, format, values @ ..] if dashes == "--" => (format, values),
        [format, values @ ..] if format != "-v" => (format, values),
        _ => return Ran::reads(),
    };
    let format = unescape(format);
    let mut text = String::new();
    loop {
        let left = fill(&format, values, &mut text);
        if left.is_empty() || left.len() == values.len() || text.len() > MAX_PRINTED {
            return Ran::prints(Stream::text(&text));
        }
        values = left;
    }
}

/// Prints the format once, without regard to widths. Returns the values that are left.
fn fill<'a>(format: &str, values: &'a [String], text: &mut String) -> &'a [String] {
    let mut values = values.iter();
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        if c != '%' {
            text.push(c);
            continue;
        }
        match chars.find(|c| c.is_ascii_alphabetic() || *c == '%') {
            Some('%') => text.push('%'),
            Some('b') => text.extend(values.next().map(|value| unescape(value))),
            _ => text.extend(values.next().map(String::as_str)),
        }
    }
    values.as_slice()
}

pub fn cat(state: &mut State, rest: &[String], input: &Stream) -> Ran {
    let files = Arguments::new(rest, "").operands;
    state.add_all(Use::Read, files.iter().copied());
    if files.is_empty() || files.contains(&"-") {
        return Ran::prints(input.clone());
    }
    Ran::prints(Stream::Files(files.iter().filter_map(|file| state.path(file)).collect()))
}

pub fn tee(state: &mut State, rest: &[String], input: &Stream) -> Ran {
    let arguments = Arguments::new(rest, "");
    let appends = arguments.has("-a --append");
    for file in &arguments.operands {
        if let Some(path) = state.path(file) {
            state.save(path, input, appends);
        }
    }
    Ran { printed: input.clone(), ..Ran::writes_named() }
}
