//! Choosing the notes to show. The whole program is analysed all the same.

use std::path::{Path, PathBuf};

use accolade_ir_core::Place;
use accolade_passes::explain::{Explanation, Topic};
use clap::builder::PossibleValuesParser;

#[derive(clap::Args)]
pub(super) struct Filter {
    /// Show only the notes on this file, or on those in this folder. The end of a path is enough
    #[arg(long = "file", value_name = "PATH")]
    shown: Vec<PathBuf>,
    /// Show only the notes of these kinds
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = PossibleValuesParser::new(Topic::ALL.iter().map(|it| it.name())))]
    kind: Vec<String>,
}

impl Filter {
    pub(super) fn apply(&self, explanation: &mut Explanation) {
        let real: Vec<_> = self.shown.iter().filter_map(|path| path.canonicalize().ok()).collect();
        let is_shown = |place: &Place| {
            let file = Path::new(&place.file);
            self.shown.is_empty()
                || self.shown.iter().any(|path| file.ends_with(path))
                || file.canonicalize().is_ok_and(|file| real.iter().any(|path| file.starts_with(path)))
        };
        let is_wanted = |topic: Topic| self.kind.is_empty() || self.kind.iter().any(|kind| kind == topic.name());
        explanation.notes.retain(|note| is_wanted(note.topic) && is_shown(&note.place));
        explanation.lifetimes.retain(|lifetime| is_wanted(Topic::Data) && is_shown(&lifetime.begin));
        explanation.transfers.retain(|transfer| is_wanted(Topic::Data) && is_shown(&transfer.place));
    }
}
