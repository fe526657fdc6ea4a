//! The few lines that an explanation starts with.

use accolade_passes::explain::{Note, Topic};

/// A line for each topic that `notes` have.
pub(super) fn lines(notes: &[Note]) -> Vec<String> {
    let line = |&topic: &Topic| {
        let own = || notes.iter().filter(move |note| note.topic == topic);
        let (count, parallel) = (own().count(), own().filter(|note| note.is_parallel()).count());
        let text = match topic {
            Topic::Implicit => format!("Clauses that the compiler adds: {count}"),
            Topic::Loop => format!("Loops that run in parallel: {parallel} of {count}"),
            Topic::Array => format!("Array statements that run in parallel: {parallel} of {count}"),
            Topic::Repeated => format!("Transfers that a loop repeats: {count}"),
            _ => format!("Data actions: {count}"),
        };
        (count > 0).then_some(text)
    };
    Topic::ALL.iter().filter_map(line).collect()
}
