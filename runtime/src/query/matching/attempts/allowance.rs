//! Stops combinatorial patterns by counting steps, of about a nanosecond each.

/// The steps for making a partial match, and for comparing or handing out one of its captures. Telling
/// two partial matches apart at a glance is one.
pub(super) const STEPS_PER_PARTIAL: usize = 16;
pub(super) const STEPS_PER_CAPTURE: usize = 8;

const FULL: usize = 1 << 27;
const PER_OFFER: usize = 1024;
/// The same once it has been used up. The results are incomplete by then, so the run had better end soon.
const PER_OFFER_LATER: usize = 32;
/// What one operation may take even if nothing is left, so that other patterns go on.
const FREE: usize = 256;
/// After so many steps the progress callback is due, however few nodes they were for.
const PER_REPORT: usize = 1 << 15;

pub(super) struct Allowance {
    steps: usize,
    income: usize,
    unreported: usize,
}

/// An attempt has used up the allowance.
pub(super) struct Exhausted;

impl Default for Allowance {
    fn default() -> Self {
        Self {
            steps: FULL,
            income: PER_OFFER,
            unreported: 0,
        }
    }
}

impl Allowance {
    /// To be called when a node is offered to an attempt, so that work in proportion to the tree is free.
    pub fn earn(&mut self) {
        self.steps = FULL.min(self.steps + self.income);
    }

    /// The most that can be spent now.
    pub fn available(&self) -> usize {
        self.steps.max(FREE)
    }

    /// Whether many steps have been taken since this was last true.
    pub fn take_report(&mut self) -> bool {
        let is_due = self.unreported >= PER_REPORT;
        if is_due {
            self.unreported = 0;
        }
        is_due
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        let is_affordable = steps <= self.available();
        self.steps = self.steps.saturating_sub(steps);
        self.unreported += steps;
        if !is_affordable {
            self.income = PER_OFFER_LATER;
            return Err(Exhausted);
        }
        Ok(())
    }
}
