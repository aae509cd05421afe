pub mod base;
pub mod rules;
pub mod stack;
