//! Keeps the manual true: its examples, its figures, its links and its generated pages.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod diagnostics;
mod links;
mod pages;
mod readme;
mod tutorial;
