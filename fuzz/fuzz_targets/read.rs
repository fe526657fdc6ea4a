#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| accolade_fuzz::read_and_transform(text));
