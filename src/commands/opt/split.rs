//! `--split-input-file`: one input as several independent modules.

use accolade_ir_core::Source;

/// The line that separates the parts of an input unless another is named, and always those of the output.
pub(super) const DEFAULT_MARKER: &str = "// -----";

/// The parts of `source` between the lines that hold only `marker`. Each comes with the number of its first line.
pub(super) fn split(source: Source, marker: &str) -> Vec<(u32, Source)> {
    let part = |text: &[u8], line| (line, Source::new(source.name(), text.to_vec()));
    let text = source.text();
    let mut parts = Vec::new();
    let (mut start, mut first_line, mut end) = (0, 1, 0);
    for (line, number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        if line.trim_ascii() == marker.trim_ascii().as_bytes() {
            parts.push(part(&text[start..end], first_line));
            (start, first_line) = (end + line.len(), number + 1);
        }
        end += line.len();
    }
    parts.push(part(&text[start..], first_line));
    parts
}
