//! These modules build the replies that do more than add text: holds, refusals, alerts and prolonged turns.

pub mod findings;
pub mod hold;
pub mod repeat;
pub mod standing;
pub mod stop;
pub mod turn_end;
pub mod warn;
