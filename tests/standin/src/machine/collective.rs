//! What the lanes of a warp do together: shuffles and votes.

use crate::error::{Code, Outcome, fault};
use crate::ptx::{Collective, Poll, Shuffle, Tally};
use crate::registers::{LANES, Mask, Registers, Row, lanes};

/// What a shuffle gives from a lane that takes no part, which is undefined.
const POISON: u64 = 0xFFF5_A5A5;

/// `members` holds the mask that each lane names. All of those that have not ended are in `mask`.
pub(super) fn perform(registers: &Registers<'_>, mask: Mask, members: &Row, action: &Collective) -> Outcome {
    let partners = |lane: usize| members[lane].get() as Mask & mask;
    if let Some(lane) = lanes(mask).find(|&lane| partners(lane) >> lane & 1 == 0) {
        return fault(Code::IllegalInstruction, format_args!("lane {lane} is not in its own mask"));
    }
    match *action {
        Collective::Meet => {}
        Collective::Vote(poll) => {
            let ballot = registers.lanes_where(poll.condition, mask);
            for (lane, partners) in lanes(mask).map(|lane| (lane, partners(lane))) {
                let votes =
                    if poll.tally == Tally::Ballot { ballot & partners } else { (ballot & partners).count_ones() };
                announce(registers, 1 << lane, poll, votes, partners.count_ones());
            }
        }
        Collective::Shuffle { mode, result, is_valid, sources } => {
            let [values, selectors, limits] = sources.map(|source| registers.row(source));
            let values = values.clone();
            for lane in lanes(mask) {
                let source = source_lane(mode, lane, selectors[lane].get() as usize, limits[lane].get() as usize);
                let from = source.unwrap_or(lane);
                registers.row(result)[lane].set(if partners(lane) >> from & 1 == 0 {
                    POISON
                } else {
                    values[from].get()
                });
                registers.row(is_valid)[lane].set(source.is_some().into());
            }
        }
    }
    Ok(())
}

/// Gives lanes the result of a poll in which `votes` of `voters` said yes. For a ballot, `votes` is their mask.
pub(super) fn announce(registers: &Registers<'_>, mask: Mask, poll: Poll, votes: u32, voters: u32) {
    let value = match poll.tally {
        Tally::All => (votes == voters).into(),
        Tally::Any => (votes != 0).into(),
        Tally::Uniform => (votes == 0 || votes == voters).into(),
        Tally::Count | Tally::Ballot => votes.into(),
    };
    lanes(mask).for_each(|lane| registers.row(poll.result)[lane].set(value));
}

/// The lane that `lane` reads, unless that lies outside its segment of the warp.
fn source_lane(mode: Shuffle, lane: usize, selector: usize, limits: usize) -> Option<usize> {
    let (selector, clamp, segment) = (selector % LANES, limits % LANES, (limits >> 8) % LANES);
    let bound = lane & segment | clamp & !segment;
    match mode {
        Shuffle::Up => lane.checked_sub(selector).filter(|&source| source >= bound),
        Shuffle::Down => Some(lane + selector).filter(|&source| source <= bound),
        Shuffle::Butterfly => Some(lane ^ selector).filter(|&source| source <= bound),
        Shuffle::Index => Some(lane & segment | selector & !segment).filter(|&source| source <= bound),
    }
}
