//! Faults in the rule files.
