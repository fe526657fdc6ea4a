//! Deciding whether a run can have a fault that the state shows, and under which conditions.

use super::Machine;
use crate::check::Kind;
use crate::check::coverage::Reason;
use crate::check::fault::Fault;
use crate::check::logic::{Certainty, Premise, Supposition};
use crate::check::program::Site;
use crate::check::verdicts::Visit;

impl Machine<'_> {
    /// Records whether the event at `site` has a fault, and returns whether it does.
    pub(super) fn judge(&mut self, site: Site, fault: Option<Fault>) -> bool {
        let assessed = fault.map(|fault| (self.logic.assess(fault.risk, fault.within), fault));
        let is_sound = matches!(assessed, None | Some((Certainty::Impossible, _)));
        let verdict = assessed.and_then(|(certainty, fault)| self.weigh_assessed(fault, certainty));
        let has_fault = verdict.is_some();
        match verdict {
            Some((fault, unless_sound)) => self.verdicts.record(fault, unless_sound),
            None if is_sound && !self.loops.is_empty() => self.verdicts.acquit((self.frame().context, site)),
            None => {}
        }
        has_fault
    }

    /// Completes a fault that a run can have. It comes with its visit if that must never be sound.
    pub(super) fn weigh(&mut self, fault: Fault) -> Option<(Fault, Option<Visit>)> {
        let certainty = self.logic.assess(fault.risk, fault.within);
        self.weigh_assessed(fault, certainty)
    }

    fn weigh_assessed(&mut self, mut fault: Fault, certainty: Certainty) -> Option<(Fault, Option<Visit>)> {
        match certainty {
            Certainty::Impossible => return None,
            Certainty::Undecided => return self.leave_undecided(fault),
            Certainty::Possible(premises) => fault.premises = premises,
            Certainty::Certain => fault.is_certain = true,
        }
        let kind = fault.problem.kind();
        let is_absence = matches!(kind, Kind::ExitWithoutEnter | Kind::NotPresent | Kind::PartiallyPresent);
        let is_conditional = self.forks > 0 || self.frames.iter().any(|frame| !frame.waiting.is_empty());
        if is_absence {
            // A condition that we cannot evaluate may be the program's own record of what is mapped, but not for a
            // procedure's own variable that nothing has mapped yet.
            let is_own = self.objects[fault.object].depth == self.frames.len();
            if is_conditional
                && (!is_own || self.leaks.entered.contains(&fault.object))
                && (kind == Kind::ExitWithoutEnter || fault.cause.is_some())
                && self.logic.is_in_obscure_branch()
            {
                return self.leave_undecided(fault);
            }
            self.add_suppositions(&mut fault);
            fault.is_certain &= !is_conditional && fault.premises.is_empty();
        }
        if !fault.is_certain && is_conditional {
            let surroundings: Vec<_> =
                self.logic.surroundings().into_iter().filter(|it| !fault.premises.contains(it)).collect();
            fault.premises.extend(surroundings);
        }
        if fault.calls.is_empty() {
            fault.calls = self.calls();
        }
        let is_picked = self.loops.first().is_some_and(|outermost| self.logic.is_lost_since(outermost.start));
        let visit = (self.frame().context, fault.at);
        Some((fault, (is_picked || self.is_sweep_guarded() && !self.loops.is_empty()).then_some(visit)))
    }

    fn leave_undecided<T>(&mut self, fault: Fault) -> Option<T> {
        self.lose_track(fault.at, Reason::Undecided(fault.name));
        None
    }

    /// What the machine has taken for granted, without which the data might be present.
    fn add_suppositions(&mut self, fault: &mut Fault) {
        let repeating = self.loops.iter().filter(|active| active.passes > 0);
        let mut repeating =
            repeating.filter_map(|it| Some((it.site, it.sampled_trips.filter(|it| it.as_constant().is_none())?)));
        if let Some((site, trips)) = repeating.next_back() {
            fault.premises.push(Premise { site, supposition: Supposition::Repeats });
            fault.series = Some((trips, 0));
        }
        if let Some(site) = self.assumed.filter(|_| self.objects[fault.object].depth == 0) {
            fault.premises.push(Premise { site, supposition: Supposition::MapsNothing });
        }
    }

    /// The calls that lead to the current event, outermost first.
    pub(super) fn calls(&self) -> Vec<Site> {
        self.frames.iter().filter_map(|frame| frame.call).collect()
    }
}
