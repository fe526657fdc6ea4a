//! Records of the `routine` directives that name a procedure. flang drops those of procedures with no interface.
//!
//! A record is the name and a word for each clause: ``f none:vector nvidia:bind(`g`)``. A module keeps its records in
//! private constants, so that its `.mod` file has them.

use accolade_dialects::acc::{DeviceType, ParLevel};
use accolade_passes::constructs::{Binding, ExternalRoutine};

/// The start of the names of those constants.
pub(super) const RECORDED: &str = "accolade_routine_";

const LEVELS: [(&str, ParLevel); 7] = [
    ("seq", ParLevel::Seq),
    ("vector", ParLevel::Vector),
    ("worker", ParLevel::Worker),
    ("gang", ParLevel::GangDim1),
    ("gang(dim:1)", ParLevel::GangDim1),
    ("gang(dim:2)", ParLevel::GangDim2),
    ("gang(dim:3)", ParLevel::GangDim3),
];

/// `clauses` are as they are spelled in the source.
pub(super) fn record(name: &str, clauses: &[(DeviceType, Vec<u8>)]) -> String {
    let word = |(device_type, spelled): &(DeviceType, Vec<u8>)| {
        let text = String::from_utf8_lossy(spelled).replace([' ', '\t'], "").replace(['"', '\''], "`");
        let (plain, quoted) = text.split_at(text.find('`').unwrap_or(text.len()));
        format!(" {}:{}{quoted}", device_type.keyword(), plain.to_lowercase())
    };
    clauses.iter().map(word).fold(name.to_owned(), |record, word| record + &word)
}

/// The records in the text of a `.mod` file.
pub(super) fn records_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(RECORDED).skip(1).filter_map(|rest| rest.lines().next()?.split('"').nth(1))
}

/// What a record says for one type of device.
pub(super) fn read(record: &str, device_type: DeviceType) -> ExternalRoutine {
    let (name, words) = record.split_once(' ').unwrap_or((record, ""));
    let written_for = |device_type: DeviceType| {
        words.split(' ').filter_map(move |word| word.strip_prefix(device_type.keyword())?.strip_prefix(':'))
    };
    let own = if written_for(device_type).next().is_some() { device_type } else { DeviceType::Star };
    let clauses = || written_for(own).chain(written_for(DeviceType::None));
    let level = clauses().find(|&clause| clause != "nohost" && !clause.starts_with("bind(")).unwrap_or("seq");
    let bind = clauses().find_map(|clause| clause.strip_prefix("bind(")?.strip_suffix(')'));
    ExternalRoutine {
        name: name.to_owned(),
        level: LEVELS.iter().find(|known| known.0 == level).map(|known| known.1),
        bind: bind.map(|name| match name.strip_prefix('`') {
            Some(label) => Binding::Label(label.trim_end_matches('`').to_owned()),
            None => Binding::Procedure(name.to_owned()),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_keeps_the_clauses_of_each_device() {
        let clauses = [
            (DeviceType::None, "BIND (G)"),
            (DeviceType::Star, "gang( dim: 2 )"),
            (DeviceType::Nvidia, "Bind('Fast')"),
            (DeviceType::Host, "gang(dim:n)"),
        ];
        let record = record("f", &clauses.map(|(device_type, text)| (device_type, text.into())));
        let [nvidia, other, host] =
            [DeviceType::Nvidia, DeviceType::Multicore, DeviceType::Host].map(|it| read(&record, it));
        assert_eq!((nvidia.level, nvidia.bind), (Some(ParLevel::Seq), Some(Binding::Label("Fast".into()))));
        assert_eq!((other.level, other.bind), (Some(ParLevel::GangDim2), Some(Binding::Procedure("g".into()))));
        assert_eq!(host.level, None);
    }
}
