#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    accolade_fuzz::write_then_read(text);
    accolade_fuzz::read_without_recall(text);
});
