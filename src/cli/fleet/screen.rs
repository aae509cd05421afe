//! This module prints the merged records in a terminal.

use anstyle::Style;

use super::tables::{self, Cell, Table, Tone};
use super::words;
use crate::base::text::{count, grouped};
use crate::cli::out::{BAD, BOLD, DIM, GOOD, Out, PLAIN, Span, WARN, plain, span};
use crate::fleet::merge::{Fleet, State};

/// Each list shows at most this many items, so that a fleet of any size fits a few screens.
const MAX_ROWS: usize = 12;
/// Up to this many machines are also listed one by one.
const FEW_MACHINES: usize = MAX_ROWS;
const INDENT: &str = "  ";

pub fn print(fleet: &Fleet, out: &mut Out) {
    out.line(words::basis(fleet));
    print_coverage(fleet, out);
    print_problems(fleet, out);
    for table in [tables::switches(fleet), tables::firing_rules(fleet), tables::staged_rules(fleet)] {
        print_table(&table, out);
    }
    print_table(&tables::repositories(fleet), out);
}

fn style_of(tone: Tone) -> Style {
    match tone {
        Tone::Plain => PLAIN,
        Tone::Faint => DIM,
        Tone::Good => GOOD,
        Tone::Warn => WARN,
        Tone::Bad => BAD,
    }
}

fn state_cell(state: State) -> Span {
    let (name, tone) = tables::name_and_tone(state);
    span(style_of(tone), name)
}

fn print_coverage(fleet: &Fleet, out: &mut Out) {
    out.spans(&[span(BOLD, format!("\nCovered: {}", words::some_of(fleet.covered, fleet.machines.len())))]);
    if (2..=FEW_MACHINES).contains(&fleet.machines.len()) {
        let mut rows = Vec::new();
        for machine in &fleet.machines {
            rows.push(vec![plain(&machine.record.machine), plain(&machine.record.user), state_cell(machine.state)]);
        }
        out.table(INDENT, &rows);
        out.line("");
    }

    let remark =
        |behind: usize| span(WARN, if behind > 0 { format!("{} behind", grouped(behind)) } else { String::new() });
    let mut rows = Vec::new();
    for host in fleet.hosts.iter().take(MAX_ROWS) {
        let style = if host.working < host.machines { BAD } else { PLAIN };
        rows.push(vec![
            plain(host.title()),
            span(style, format!("works on {}", words::some_of(host.working, host.machines))),
        ]);
    }
    for library in fleet.libraries.iter().take(MAX_ROWS) {
        let spread = format!("{} on {}", words::commit(library), grouped(library.machines));
        rows.push(vec![plain(library.title()), plain(spread), remark(library.behind)]);
    }
    for version in fleet.versions.iter().take(MAX_ROWS) {
        let spread = format!("{} on {}", version.inforce, grouped(version.machines));
        rows.push(vec![plain("inforce"), plain(spread), remark(if version.is_behind { version.machines } else { 0 })]);
    }
    out.table(INDENT, &rows);
    let lengths = [fleet.hosts.len(), fleet.libraries.len(), fleet.versions.len()];
    print_left_out(lengths.map(left_out_of).iter().sum(), out);
}

fn print_problems(fleet: &Fleet, out: &mut Out) {
    out.spans(&[span(BOLD, format!("\nBroken: {}. Behind: {}", grouped(fleet.broken), grouped(fleet.behind)))]);
    if fleet.problems.is_empty() {
        out.line(format!("{INDENT}{}", words::NO_PROBLEM));
    }
    for problem in fleet.problems.iter().take(MAX_ROWS) {
        out.spans(&[plain(INDENT), state_cell(problem.state), plain(format!("  {}", problem.message))]);
        let machines = count(problem.machines.len(), "machine");
        out.line(format!("{INDENT}        {machines}: {}", words::first_machines_of(problem)));
        out.spans(&[span(DIM, format!("{INDENT}        {}", problem.help))]);
    }
    print_left_out(left_out_of(fleet.problems.len()), out);
}

fn print_table(table: &Table, out: &mut Out) {
    out.spans(&[span(BOLD, format!("\n{}", table.title))]);
    if table.rows.is_empty() {
        return out.line(format!("{INDENT}{}", table.if_empty));
    }
    let cell = |(cell, heading): (&Cell, &&str)| match cell {
        Cell::Text(text, tone) => span(style_of(*tone), text),
        Cell::Number(_) => plain(format!("{:>width$}", cell.text(), width = heading.len())),
    };
    let mut rows = vec![table.headings.iter().map(|heading| span(DIM, heading)).collect()];
    for row in table.rows.iter().take(MAX_ROWS) {
        rows.push(row.iter().zip(table.headings).map(cell).collect());
    }
    out.table(INDENT, &rows);
    print_left_out(left_out_of(table.rows.len()), out);
}

fn left_out_of(length: usize) -> usize {
    length.saturating_sub(MAX_ROWS)
}

fn print_left_out(rows: usize, out: &mut Out) {
    if rows > 0 {
        out.spans(&[span(DIM, format!("{INDENT}--html and --json show {} more.", grouped(rows)))]);
    }
}
