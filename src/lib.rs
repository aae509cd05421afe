pub mod base;
pub mod rules;
pub mod stack;
pub mod delivery;
pub mod ledger;
