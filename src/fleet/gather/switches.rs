//! This module lists the switches of the projects that use a library.

use std::collections::BTreeSet;

use super::checkouts::Checkout;
use super::reach::Reach;
use crate::base::{User, credentials};
use crate::fleet::record::{Label, SwitchOff, SwitchUse};
use crate::hook::library_use;
use crate::ledger::switch_receipts::{self, SwitchReceipt};
use crate::ledger::switches::{Switches, Target};

/// Returns the receipts that may leave the machine, oldest first.
pub fn shared_receipts(user: &User, reach: &Reach) -> Vec<SwitchReceipt> {
    let mut receipts = switch_receipts::all(user);
    receipts.retain(|receipt| reach.covers(&receipt.library_use));
    receipts
}

pub fn as_use(receipt: &SwitchReceipt) -> SwitchUse {
    let may_be_named = receipt.rule.is_none() || receipt.shared_rule.is_some();
    // Only a user who lifts a managed rule is told that others will read the reason.
    let reason = if receipt.until.is_some() { receipt.reason.as_deref() } else { None };
    let what = SwitchOff {
        repository: receipt.library_use.repository.as_deref().map(Label::from),
        switch: if may_be_named { Some(receipt.switch.as_str().into()) } else { None },
        until: receipt.until,
        reason: reason.map(|reason| credentials::masked(reason).into()),
    };
    SwitchUse { at: receipt.at, on: receipt.on, what }
}

pub fn off_now(user: &User, checkouts: &[Checkout], receipts: &[SwitchReceipt]) -> Vec<SwitchOff> {
    let mut off = BTreeSet::new();
    for checkout in checkouts {
        let project = checkout.stack.project.digest();
        // A hook ignores a damaged file too, so nothing is off then.
        let switches = Switches::load(&checkout.stack.project, user).unwrap_or_default().in_effect(&checkout.stack);
        for target in switches.targets().chain(switches.lifted_rules().into_iter().map(Target::Rule)) {
            let name = target.name();
            let last_use = receipts.iter().rfind(|receipt| receipt.project == project && receipt.switch == name);
            off.insert(match last_use {
                Some(receipt) if !receipt.on => as_use(receipt).what,
                _ => without_receipt(&target, checkout),
            });
        }
    }
    off.into_iter().collect()
}

/// Describes a switch that was turned off before the project had a library, or by editing our file.
fn without_receipt(target: &Target, Checkout { stack, library_use }: &Checkout) -> SwitchOff {
    let may_be_named = match target {
        Target::Part(_) => true,
        Target::Rule(id) => {
            stack.rules.iter().any(|rule| rule.id == *id && library_use::as_shared(rule, stack).is_some())
        }
    };
    SwitchOff {
        repository: library_use.repository.as_deref().map(Label::from),
        switch: if may_be_named { Some(target.name().into()) } else { None },
        until: None,
        reason: None,
    }
}
